from dataclasses import replace

import numpy as np
import pytest

from glassbead.engines.lander import Lander
from glassbead.engines.lander_dqn import (
    FAST_CONFIG,
    LONG_CONFIG,
    TEXTBOOK_CONFIG,
    LanderTrainer,
    mirror_alternate_rows,
)
from glassbead.engines.reinforcement import policy_evaluation
from glassbead.engines.reinforcement.dqn import DQNConfig, DQNTrainer, ProblemSpec
from glassbead.engines.reinforcement.policy_evaluation import (
    FINAL_EPISODES,
    SCREENING_EPISODES,
    PolicySelection,
    run_episode,
)
from glassbead.engines.reinforcement.q_learner import QLearner
from glassbead.engines.reinforcement.replay_buffer import ReplayBuffer, TransitionBatch


def create_constant_learner(target_values, online_values=None):
    learner = QLearner((1, 2, len(target_values)), np.random.default_rng(0), bool(online_values), False)
    for network, q_values in (learner.critic.target, target_values), (learner.critic.online, online_values):
        network.parameters[:] = 0
        network.layers[-1][1][:] = q_values or 0
    return learner


def run_to_completion(trainer):
    while not trainer.done:
        trainer.run_iteration()
    return trainer


@pytest.mark.parametrize(("terminated", "expected_target"), [(False, 10), (True, 1)])
def test_td_target_bootstraps_after_truncation_but_not_termination(terminated, expected_target):
    buffer = ReplayBuffer(10, 1)
    buffer.add_observations([0])
    buffer.record_actions(0, 2, 1.0)
    buffer.add_observations([1], terminated)
    buffer.add_observations([5])  # the next episode's first observation
    batch = buffer.sample_batch(20, 3, 0.9, np.random.default_rng(0))
    td_targets = create_constant_learner([3, 10, 0, 0]).compute_td_targets(batch)
    assert td_targets == pytest.approx([expected_target] * 20)


def test_double_q_selects_with_online_network_and_evaluates_with_target_network():
    batch = TransitionBatch(None, None, np.float32([1]), np.float32([0.5]), np.float32([[0]]))
    assert create_constant_learner([4, 10], [1, 0]).compute_td_targets(batch) == [3]


@pytest.mark.parametrize("capacity", [7, 23, 500])
def test_sample_batch_matches_reference_transitions(capacity):
    rng, buffer = np.random.default_rng(capacity), ReplayBuffer(capacity, 1)
    expected, episode_start = {}, 0
    for _ in range(20):
        rewards, terminated = rng.normal(size=rng.integers(1, 8)), rng.random() < 0.5
        buffer.add_observations([episode_start])
        for index, reward in enumerate(rewards):
            timestep = episode_start + index
            buffer.record_actions(0, index % 4, reward)
            buffer.add_observations([timestep + 1], terminated and index == len(rewards) - 1)
            window = rewards[index : index + 3]
            n_step_return = window @ 0.9 ** np.arange(len(window))
            discount = 0 if terminated and index + 3 >= len(rewards) else 0.9 ** len(window)
            expected[timestep] = index % 4, n_step_return, discount, timestep + len(window)
        episode_start += len(rewards) + 1
    batch = buffer.sample_batch(2000, 3, 0.9, rng)
    timesteps = batch.observations[:, 0].tolist()
    assert set(timesteps) == {timestep for timestep in expected if timestep >= episode_start - capacity}
    actual = np.column_stack([batch.actions, batch.returns, batch.discounts, batch.next_observations])
    np.testing.assert_allclose(actual, [expected[timestep] for timestep in timesteps], atol=1e-5)


def test_mirrored_transition_matches_transition_from_mirrored_state():
    class ConstantGenerator:
        def random(self):
            return 0.5

    def simulate_transition(sign, action):
        lander = Lander()
        lander.reset(seed=0)
        lander.rng = ConstantGenerator()
        lander.x, lander.vx = 10 + 3 * sign, sign
        lander.angle, lander.angular_velocity = 0.3 * sign, -0.2 * sign
        observation, next_observation = lander.step(0)[0], lander.step(action)[0]
        return TransitionBatch(
            np.array([observation]), np.array([action]), None, None, np.array([next_observation])
        )

    for action in range(4):
        mirrored = simulate_transition(1, action)
        mirror_alternate_rows(mirrored)
        expected = simulate_transition(-1, int(mirrored.actions[0]))
        np.testing.assert_allclose(mirrored.observations, expected.observations, atol=1e-9)
        np.testing.assert_allclose(mirrored.next_observations, expected.next_observations, atol=1e-9)


def test_textbook_epsilon_decays_per_episode():
    trainer = LanderTrainer(TEXTBOOK_CONFIG, 0)
    assert trainer.epsilon == 1
    while len(trainer.scores) < 3:
        trainer.run_iteration()
    assert trainer.epsilon == pytest.approx(0.995**3)
    trainer.scores = [0.0] * 1500
    assert trainer.epsilon == 0.01


def test_best_network_uses_unscaled_observations_and_rewards():
    trainer = LanderTrainer(FAST_CONFIG, 0)
    observations = np.random.default_rng(0).normal(size=(5, 8)).astype(np.float32)
    expected = 10 * trainer.learner.critic.target(observations * trainer.observation_scales)
    np.testing.assert_allclose(trainer.get_best_network()(observations), expected, atol=1e-4)


def test_policy_selection_ranks_finalists_by_total_score(monkeypatch):
    def get_mock_score(stage_scores, _, seed):
        return stage_scores[seed % 2**32 >= SCREENING_EPISODES]

    monkeypatch.setattr(policy_evaluation, "run_episode", get_mock_score)
    selection = PolicySelection()
    for stage_scores in (1, 99), (9, 1), (8, 7), (7, 2):
        selection.add_candidate(stage_scores)
    while selection.get_best_candidate() is None:
        selection.step(None)
    assert selection.get_best_candidate() == (8, 7)
    assert (
        list(map(len, selection.scores)) == [SCREENING_EPISODES] + [SCREENING_EPISODES + FINAL_EPISODES] * 3
    )


def test_long_preset_returns_selected_candidate(monkeypatch):
    monkeypatch.setattr(policy_evaluation, "SCREENING_EPISODES", 1)
    monkeypatch.setattr(policy_evaluation, "FINAL_EPISODES", 1)
    trainer = run_to_completion(LanderTrainer(replace(LONG_CONFIG, max_steps=1600, candidate_count=4), 0))
    assert len(trainer.selection.candidates) == 4
    assert trainer.get_best_network() is trainer.selection.get_best_candidate()


def test_trainer_solves_environment_other_than_lander():
    class Bandit:
        def reset(self, *, seed=None):
            return [1.0], {}

        def step(self, action):
            return [1.0], float(action == 2), True, False, {}

    problem = ProblemSpec((1, 8, 3), [1], reward_scale=1, solved_score=0.9, reduced_update_score=1)
    config = DQNConfig(warmup_steps=16, epsilon_decay_steps=100, batch_size=16, max_episodes=1000)
    assert run_to_completion(DQNTrainer(Bandit(), problem, config, 0)).solved_episode is not None


@pytest.mark.native
@pytest.mark.slow
def test_fast_preset_stops_when_solved():
    trainer = run_to_completion(LanderTrainer(replace(FAST_CONFIG, max_episodes=400), 0))
    assert trainer.solved_episode == len(trainer.scores)
    assert np.mean(trainer.scores[-100:]) >= 200 > np.mean(trainer.scores[-101:-1])
    assert np.mean([run_episode(trainer.get_best_network(), Lander(), seed) for seed in range(20)]) > 150
