"""AgentTrainer, on environments whose optimal policies are known."""

from copy import deepcopy
from random import Random

import numpy as np
import pytest

from glassbead.engines.reinforcement import trainer as trainer_module
from glassbead.engines.reinforcement.environment import SerialVectorEnvironment, Spaces
from glassbead.engines.reinforcement.evaluation import evaluate_policy
from glassbead.engines.reinforcement.policy import Policy
from glassbead.engines.reinforcement.trainer import AgentTrainer


class SideGame:
    """Each of five steps is rewarded for naming the side on which a point is."""

    spaces = Spaces(2, action_count=2)

    def __init__(self, offset=0.0, width=1.0, reward=1.0):
        self.offset, self.width, self.reward = offset, width, reward

    def reset(self, *, seed=None):
        self.rng, self.step_count = Random(seed), 0
        return self.create_observation(), {}

    def create_observation(self):
        self.position = self.rng.uniform(-1, 1)
        return [self.offset + self.width * self.position, 7.0]

    def compute_reward(self, action):
        return self.reward * (action == (self.position > 0))

    def step(self, action):
        reward = self.compute_reward(action)
        self.step_count += 1
        return self.create_observation(), reward, self.step_count == 5, False, {}


class AimGame(SideGame):
    """The optimal action is 20 + 5 * position."""

    spaces = Spaces(2, action_bounds=((10.0, 30.0),))

    def compute_reward(self, action):
        assert 10 <= action[0] <= 30
        return -abs(action[0] - 20 - 5 * self.position)


def create_trainer(create_game=SideGame, **options):
    return AgentTrainer(SerialVectorEnvironment(create_game), **options)


def run_to_completion(trainer):
    while not trainer.done:
        trainer.step()
    return trainer


def assert_same_arrays(actual, expected):
    assert actual.keys() == expected.keys()
    for key in expected:
        np.testing.assert_array_equal(actual[key], expected[key], key)


@pytest.mark.parametrize(("offset", "width", "reward"), [(0, 1, 1), (4000, 300, 1e6), (0, 1e-4, 1e-5)])
def test_discrete_training_reaches_target_in_any_units(offset, width, reward):
    trainer = create_trainer(
        lambda: SideGame(offset, width, reward), target_score=4.7 * reward, max_steps=8000
    )
    run_to_completion(trainer)
    assert trainer.stop_reason == "target" and len(trainer.test_scores) == 100
    assert trainer.score > 4.5 * reward and trainer.baseline_score == pytest.approx(2.5 * reward, rel=0.3)
    policy = trainer.get_best_policy()
    assert [policy.predict([offset + width * position, 7]) for position in (-0.5, 0.5)] == [0, 1]
    left_value, right_value = policy.compute_action_values([offset + width / 2, 7])
    assert right_value - left_value == pytest.approx(reward, rel=0.7)
    diagnostics = trainer.get_diagnostics()
    assert diagnostics.is_better_than_random and diagnostics.constant_observation_indices == [1]


def test_continuous_training_reaches_target():
    trainer = run_to_completion(create_trainer(AimGame, target_score=-4, max_steps=8000))
    assert trainer.stop_reason == "target" and trainer.baseline_score < -20
    assert trainer.get_best_policy().predict([0.4, 7]) == pytest.approx([22], abs=1.5)


def test_constant_reward_stops_without_improvement(monkeypatch):
    monkeypatch.setattr(trainer_module, "MIN_PLATEAU_UPDATES", 16)
    monkeypatch.setattr(trainer_module, "MIN_RACE_INTERVAL", 8)
    trainer = run_to_completion(create_trainer(lambda: SideGame(reward=0)))
    diagnostics = trainer.get_diagnostics()
    assert trainer.stop_reason == "no_improvement" and not diagnostics.is_better_than_random
    assert diagnostics.min_reward == diagnostics.max_reward == diagnostics.rewarded_fraction == 0


def test_step_limit_can_be_raised():
    trainer = run_to_completion(create_trainer(max_steps=100))
    assert trainer.stop_reason == "steps" and 100 <= trainer.step_count < 130
    trainer.max_steps = 1000
    trainer.resume_training()
    assert trainer.score is None and run_to_completion(trainer).step_count >= 1000


def test_episodes_are_truncated_at_requested_length():
    trainer = run_to_completion(create_trainer(max_steps=200, max_episode_steps=2))
    assert max(trainer.baseline_scores + trainer.episode_scores + trainer.test_scores) == 2
    assert trainer.get_diagnostics().truncated_fraction == 1


def test_test_seeds_are_not_used_in_training_or_selection():
    seeds_by_phase = {"baseline": set(), "training": set(), "testing": set()}

    class RecordingGame(SideGame):
        def reset(self, *, seed=None):
            seeds_by_phase[trainer.phase].add(seed)
            return super().reset(seed=seed)

    trainer = create_trainer(RecordingGame, max_steps=1000)
    run_to_completion(trainer)
    assert (
        len(seeds_by_phase["testing"]) == 100 and not seeds_by_phase["testing"] & seeds_by_phase["training"]
    )
    assert min(seeds_by_phase["training"]) >= 2**30


@pytest.mark.parametrize("game_class", [SideGame, AimGame])
def test_restored_trainer_matches_trainer_with_restarted_episodes(game_class):
    original = run_to_completion(create_trainer(game_class, seed=3, max_steps=1000))
    restored = create_trainer(game_class, seed=3)
    restored.load_arrays(original.to_arrays())
    assert restored.done and restored.score == original.score and restored.update_count > 0
    copied = deepcopy(original)
    for trainer in original, restored, copied:
        trainer.max_steps = 1200
        trainer.resume_training()
        trainer.restart_episodes()
        run_to_completion(trainer)
    assert_same_arrays(restored.to_arrays(), original.to_arrays())
    assert_same_arrays(copied.to_arrays(), original.to_arrays())


def test_invalid_state_is_rejected():
    arrays = run_to_completion(create_trainer(max_steps=1000)).to_arrays()
    with pytest.raises(ValueError, match="action_bounds"):
        create_trainer(AimGame).load_arrays(arrays)
    for key, array in arrays.items():
        if array.size and key != "is_exploratory":
            invalid_array = np.full_like(array, np.nan if array.dtype.kind == "f" else 99)
            with pytest.raises(ValueError):
                create_trainer().load_arrays(arrays | {key: invalid_array})


@pytest.mark.parametrize("game_class", [SideGame, AimGame])
def test_batched_evaluation_matches_serial_episodes(game_class):
    policy = Policy.from_arrays(create_trainer(game_class).get_current_policy().to_arrays())
    expected = []
    for seed in range(40):
        game, score, terminated = game_class(), 0.0, False
        observation, _ = game.reset(seed=seed)
        while not terminated:
            observation, reward, terminated, _, _ = game.step(policy.predict(observation))
            score += reward
        expected.append(score)
    assert evaluate_policy(policy, SerialVectorEnvironment(game_class), range(40), 99) == pytest.approx(
        expected
    )


def test_training_stops_early_at_maximum_score(monkeypatch):
    class SignGame(SideGame):
        def create_observation(self):
            self.position = self.rng.choice([-1, 1])
            return [self.position, 7.0]

    monkeypatch.setattr(trainer_module, "MIN_RACE_INTERVAL", 100)
    trainer = run_to_completion(create_trainer(SignGame))
    assert (trainer.stop_reason, trainer.score) == ("no_improvement", 5)
    assert trainer.update_count < trainer_module.MIN_PLATEAU_UPDATES
