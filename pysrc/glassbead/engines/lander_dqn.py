"""The lander's part of DQN training: presets, input scales, mirror symmetry and random wind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from glassbead.engines.lander import LAYER_SIZES, SOLVED_SCORE, Lander
from glassbead.engines.reinforcement.dqn import DQNConfig, DQNTrainer, ProblemSpec
from glassbead.engines.reinforcement.replay_buffer import TransitionBatch

MAX_RANDOM_WIND = 20.0
# Reflection negates the horizontal and angular components, and swaps the feet and the side engines.
MIRROR_SIGNS = np.array([-1, 1, -1, 1, -1, -1, 1, 1], np.float32)
MIRROR_COLUMNS = np.array([0, 1, 2, 3, 4, 5, 7, 6])
MIRROR_ACTIONS = np.array([0, 3, 2, 1])


@dataclass(frozen=True)
class LanderDQNConfig(DQNConfig):
    """The defaults are the `fast` preset."""

    wind_probability: float = 0.0  # the fraction of episodes with a random wind, up to MAX_RANDOM_WIND


FAST_CONFIG = LanderDQNConfig()
TEXTBOOK_CONFIG = LanderDQNConfig(
    double_q=False,
    action_repeat=1,
    n_step=1,
    mirror_augmentation=False,
    normalise=False,
    step_penalty=0.0,
    huber_threshold=None,
    gamma=0.99,
    learning_rate=5e-4,
    final_learning_rate=5e-4,
    batch_size=100,
    transitions_per_iteration=4,
    updates_per_iteration=1,
    reduced_update_count=1,
    tau=1e-3,
    warmup_steps=100,
    buffer_capacity=100_000,
    epsilon_decay_steps=0,
)
LONG_CONFIG = LanderDQNConfig(
    action_repeat=3,
    step_penalty=0.08,
    huber_threshold=None,
    gamma=0.998,
    final_learning_rate=1e-5,
    transitions_per_iteration=16,
    reduced_update_count=8,
    tau=0.01,
    buffer_capacity=200_000,
    epsilon_decay_steps=10_000,
    wind_probability=0.05,
    max_episodes=20_000,
    max_steps=1_800_000,
    candidate_count=15,
)
PRESETS = {"fast": FAST_CONFIG, "textbook": TEXTBOOK_CONFIG, "long": LONG_CONFIG}


def mirror_alternate_rows(batch: TransitionBatch) -> None:
    """Reflect every second transition in place. The dynamics are symmetric, so it stays valid."""
    for observations in batch.observations, batch.next_observations:
        observations[::2] = observations[::2, MIRROR_COLUMNS] * MIRROR_SIGNS
    batch.actions[::2] = MIRROR_ACTIONS[batch.actions[::2]]


LANDER_PROBLEM = ProblemSpec(
    layer_sizes=LAYER_SIZES,
    observation_scales=(3, 2, 2, 2, 4, 4, 1, 1),
    reward_scale=0.1,
    solved_score=SOLVED_SCORE,
    reduced_update_score=230.0,
    mirror_batch=mirror_alternate_rows,
)


class LanderTrainer(DQNTrainer[Lander]):
    """A DQN trainer whose episodes have a wind of `base_wind` or, at random, a stronger one."""

    config: LanderDQNConfig

    def __init__(self, config: LanderDQNConfig, seed: int, gravity: float = 10.0, wind: float = 0.0) -> None:
        self.base_wind = wind
        super().__init__(Lander(gravity), LANDER_PROBLEM, config, seed)

    def get_evaluation_environment(self) -> Lander:
        return Lander(self.environment.gravity, self.base_wind)

    def reset_environment(self) -> Any:
        """Derive the wind from `episode_seed` too, so that a checkpoint can replay the episode."""
        sample, probability = self.episode_seed % 1000 / 1000, self.config.wind_probability
        random_wind = MAX_RANDOM_WIND * sample / probability if sample < probability else 0.0
        self.environment.wind = max(self.base_wind, random_wind)
        return super().reset_environment()
