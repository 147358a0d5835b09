"""The facts from which a report explains why training failed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glassbead.engines.reinforcement.collector import Collector
from glassbead.engines.reinforcement.selection import Candidate, compute_standard_error


class Diagnostics(NamedTuple):
    """`rewarded_fraction` and `constant_observation_indices` cover the transitions in the replay buffer.

    Attributes:
        is_still_improving: Whether the best policy is from the last third of training.
        min_reward, max_reward: Per step, averaged over the steps of a transition.
        rewarded_fraction: The fraction of transitions whose reward differs from the most common one.
        truncated_fraction: The fraction of training episodes that a time limit ended.
        has_diverged: Whether the network's parameters became infinite or NaN.
    """

    is_better_than_random: bool
    is_still_improving: bool
    min_reward: float
    max_reward: float
    rewarded_fraction: float
    episode_count: int
    truncated_fraction: float
    constant_observation_indices: list[int]
    has_diverged: bool


def is_better(scores: Sequence[float], other_scores: Sequence[float]) -> bool:
    """Return whether the mean of `scores` is the higher by more than two standard errors."""
    if not scores or not other_scores:
        return False
    error = math.hypot(compute_standard_error(scores), compute_standard_error(other_scores))
    return bool(np.mean(scores) - np.mean(other_scores) > 2 * error)


def compute_diagnostics(
    collector: Collector,
    best: Candidate | None,
    baseline_scores: Sequence[float],
    test_scores: Sequence[float],
    has_diverged: bool,
) -> Diagnostics:
    buffer, episode_count = collector.buffer, len(collector.episode_scores)
    rewards = buffer.rewards[: buffer.size][buffer.actions[: buffer.size] >= 0]
    rewards = rewards if rewards.size else np.zeros(1, np.float32)
    observations = buffer.observations[: buffer.size]
    is_constant = (observations == observations[:1]).all(axis=0) & (buffer.size > 0)
    return Diagnostics(
        is_better_than_random=is_better(test_scores or (best.scores if best else []), baseline_scores),
        is_still_improving=best is not None and 3 * best.step_count > 2 * collector.step_count,
        min_reward=collector.reward_range[0] if collector.step_count else 0.0,
        max_reward=collector.reward_range[1] if collector.step_count else 0.0,
        rewarded_fraction=1 - int(np.unique(rewards, return_counts=True)[1].max()) / rewards.size,
        episode_count=episode_count,
        truncated_fraction=collector.truncated_count / max(1, episode_count),
        constant_observation_indices=np.flatnonzero(is_constant).tolist(),
        has_diverged=has_diverged,
    )
