"""The scores of a policy, or of random play, over a list of seeds."""

from collections.abc import Sequence

import numpy as np

from glassbead.engines.reinforcement.environment import MAX_ENVIRONMENT_COUNT, VectorEnvironment
from glassbead.engines.reinforcement.policy import Policy

BATCH_SIZE = 32  # episodes at a time
FIRST_INDEX = MAX_ENVIRONMENT_COUNT - BATCH_SIZE  # training has the instances below it


class Evaluation:
    """Runs one episode for each seed, in batches. With `policy=None`, the actions are uniformly random.

    Attributes:
        scores, lengths: Of the episodes of the completed batches, in the order of `seeds`.
    """

    def __init__(
        self,
        policy: Policy | None,
        environment: VectorEnvironment,
        seeds: Sequence[int],
        max_episode_steps: int,
    ) -> None:
        self.policy, self.environment = policy, environment
        self.seeds, self.max_episode_steps = list(seeds), max_episode_steps
        self.scores: list[float] = []
        self.lengths: list[int] = []
        self._rng = np.random.default_rng(self.seeds[:1]) if policy is None else None
        self._active_rows, self._step_count = np.arange(0), 0
        self._batch_scores, self._batch_lengths = np.zeros(0), np.zeros(0, int)

    @property
    def done(self) -> bool:
        return len(self.scores) == len(self.seeds)

    def step(self) -> int:
        """Take a step in each episode of the current batch. Return the number of those steps."""
        if self.done:
            return 0
        if not self._active_rows.size:
            self._start_batch()
        rows = self._active_rows
        result = self.environment.step((rows + FIRST_INDEX).tolist(), self._select_actions(), 1)
        self._batch_scores[rows] += result.rewards
        self._step_count += 1
        self._observations = result.observations
        has_ended = result.terminated | result.truncated | (self._step_count >= self.max_episode_steps)
        if has_ended.any():
            self._batch_lengths[rows[has_ended]] = self._step_count
            self._active_rows, self._observations = rows[~has_ended], result.observations[~has_ended]
            if not self._active_rows.size:
                self.scores += self._batch_scores.tolist()
                self.lengths += self._batch_lengths.tolist()
        return len(rows)

    def _start_batch(self) -> None:
        seeds = self.seeds[len(self.scores) :][:BATCH_SIZE]
        rows = np.arange(len(seeds))
        self._observations = self.environment.reset((rows + FIRST_INDEX).tolist(), seeds)
        self._batch_scores, self._batch_lengths = np.zeros(len(seeds)), np.zeros(len(seeds), int)
        self._active_rows, self._step_count = rows, 0

    def _select_actions(self) -> list[object]:
        if self.policy is not None:
            return self.policy.predict_batch(self._observations)
        assert self._rng
        spaces, count = self.environment.spaces, len(self._active_rows)
        if spaces.is_discrete:
            return list(self._rng.integers(spaces.action_count, size=count, dtype=np.int32).tolist())
        return spaces.scale_actions(self._rng.uniform(-1, 1, (count, spaces.action_size)))


def evaluate_policy(
    policy: Policy | None, environment: VectorEnvironment, seeds: Sequence[int], max_episode_steps: int
) -> list[float]:
    """Return the score, or undiscounted return, of an episode for each seed."""
    evaluation = Evaluation(policy, environment, seeds, max_episode_steps)
    while not evaluation.done:
        evaluation.step()
    return evaluation.scores
