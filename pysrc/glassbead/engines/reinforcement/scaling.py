"""What the trainer infers from its replay buffer, so that a game needs no tuning: units and time scale."""

from typing import NamedTuple

import numpy as np

from glassbead.engines.reinforcement.compiled_network import Array
from glassbead.engines.reinforcement.replay_buffer import ReplayBuffer, TransitionBatch
from glassbead.kernels.reinforcement import TERMINATED

SAMPLE_SIZE = 2048
MAX_SCALED_DEVIATION = 20.0  # bounds the scale of a component that is usually near its median
SCALED_RETURN = 10.0  # the magnitude of a typical return, or of the largest reward, after scaling
RETURN_STEPS = 100
# The Huber loss's threshold. With dense rewards, large TD errors are outliers; with sparse ones, they are the signal.
DENSE_MAX_ERROR, SPARSE_MAX_ERROR = 0.3, 5.0
MAX_ACTION_REPEAT = 4
MAX_CHANGE_PER_TRANSITION = 0.6  # in standard deviations of a typical observation component


class Scaling(NamedTuple):
    observation_offsets: Array
    observation_scales: Array
    reward_scale: float
    max_error: float = SPARSE_MAX_ERROR

    def scale_observations(self, observations: Array) -> Array:
        scaled: Array = (observations - self.observation_offsets) * self.observation_scales
        return scaled

    def scale_batch(self, batch: TransitionBatch) -> TransitionBatch:
        return TransitionBatch(
            self.scale_observations(batch.observations),
            batch.actions,
            batch.returns * np.float32(self.reward_scale),
            batch.discounts,
            self.scale_observations(batch.next_observations),
        )


def estimate_scaling(buffer: ReplayBuffer, gamma: float, rng: np.random.Generator) -> Scaling:
    """Standardise the observations by their quantiles, and bring the returns to about SCALED_RETURN."""
    batch = buffer.sample_batch(SAMPLE_SIZE, RETURN_STEPS, gamma, rng, is_cut_at_exploration=False)
    observations, all_observations = batch.observations.astype(float), buffer.observations[: buffer.size]
    lows, highs = all_observations.min(axis=0), all_observations.max(axis=0)
    lower, medians, upper = np.sort(observations, axis=0)[
        [SAMPLE_SIZE // 6, SAMPLE_SIZE // 2, -SAMPLE_SIZE // 6]
    ]
    deviations = np.maximum(
        (upper - lower) / 2, np.maximum(highs - medians, medians - lows) / MAX_SCALED_DEVIATION
    )
    deviations = np.where(upper > lower, deviations, highs - lows)
    deviations = np.where((highs > lows) & (deviations > 1e-30), deviations, np.maximum(np.abs(medians), 1))
    typical_return = np.sqrt(np.mean(batch.returns.astype(float) ** 2))
    magnitude = max(float(typical_return), float(np.abs(buffer.rewards[: buffer.size]).max()))
    reward_scale = SCALED_RETURN / magnitude if magnitude > 1e-30 else 1.0
    max_error = (
        DENSE_MAX_ERROR if 2 * count_informative_transitions(buffer) > buffer.size else SPARSE_MAX_ERROR
    )
    return Scaling(medians.astype(np.float32), (1 / deviations).astype(np.float32), reward_scale, max_error)


def estimate_action_repeat(buffer: ReplayBuffer, rng: np.random.Generator) -> int:
    """Return the steps for which to repeat each action in training, given a buffer of single steps.

    Where one step changes little, the actions' values differ by less than the network's error.
    """
    batch = buffer.sample_batch(SAMPLE_SIZE, 1, 1.0, rng)
    observations = batch.observations.astype(float)
    deviations = observations.std(axis=0)
    changes = np.sqrt(np.mean((batch.next_observations - observations) ** 2, axis=0))
    relative_changes = changes[deviations > 0] / deviations[deviations > 0]
    if not relative_changes.any():
        return 1
    typical_change = float(np.median(relative_changes[relative_changes > 0]))
    return max(1, min(MAX_ACTION_REPEAT, int(MAX_CHANGE_PER_TRANSITION / typical_change)))


def count_informative_transitions(buffer: ReplayBuffer) -> int:
    """Return the number of terminations, and of rewards that differ from the median."""
    actions = buffer.actions[: buffer.size]
    rewards = buffer.rewards[: buffer.size][actions >= 0]
    if not rewards.size:
        return 0
    median = np.sort(rewards)[rewards.size // 2]
    return int(np.count_nonzero(rewards != median) + np.count_nonzero(actions == TERMINATED))
