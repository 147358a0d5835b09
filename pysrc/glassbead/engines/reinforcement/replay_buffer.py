"""Experience replay: a buffer of observations, actions and rewards, sampled in random order.

Lin, "Self-improving reactive agents based on reinforcement learning, planning and teaching" (1992).
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.kernels.reinforcement import TERMINATED, TRUNCATED, accumulate_returns

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class TransitionBatch(NamedTuple):
    """n-step transitions, one a row.

    An action's target is `returns` plus `discounts` times the value of `next_observations`.
    The discount is zero after termination, but not after truncation.
    """

    observations: NDArray[Any]
    actions: NDArray[Any]
    returns: NDArray[Any]
    discounts: NDArray[Any]
    next_observations: NDArray[Any]


class ReplayBuffer:
    """A ring buffer in time order, so that each observation is stored only once.

    Each time step has `stream_count` consecutive entries, one for each environment. An entry without an
    action has TRUNCATED or TERMINATED in `actions`. A continuous action is 0 there, and is in `action_vectors`.
    """

    def __init__(
        self, capacity: int, observation_size: int, stream_count: int = 1, action_vector_size: int = 0
    ) -> None:
        self.capacity, self.stream_count = capacity - capacity % stream_count, stream_count
        self.observations = np.zeros((self.capacity, observation_size), np.float32)
        self.actions = np.full(self.capacity, TRUNCATED, np.int16)
        self.action_vectors = np.zeros((self.capacity, action_vector_size), np.float32)
        self.rewards = np.zeros(self.capacity, np.float32)
        self.is_exploratory = np.zeros(self.capacity, np.uint8)
        self.clear_transitions()

    def clear_transitions(self) -> None:
        self.latest_index = -self.stream_count  # of the first entry of the latest time step
        self.size = 0

    @property
    def latest_entries(self) -> slice:
        return slice(self.latest_index, self.latest_index + self.stream_count)

    def add_observations(self, observations: ArrayLike, terminated: Any = False) -> None:
        """Append a time step. It overwrites the oldest one if the buffer is full."""
        self.latest_index = (self.latest_index + self.stream_count) % self.capacity
        entries = self.latest_entries
        self.size = max(self.size, entries.stop)
        self.observations[entries] = observations
        self.actions[entries] = TRUNCATED + (TERMINATED - TRUNCATED) * terminated
        self.rewards[entries] = 0

    def record_actions(self, streams: Any, actions: Any, rewards: Any, is_exploratory: Any = False) -> None:
        """Store the actions that `streams` took at their latest observations, and their rewards."""
        indices = self.latest_index + streams
        if self.action_vectors.size:
            self.action_vectors[indices], actions = actions, 0
        self.actions[indices] = actions
        self.rewards[indices] = rewards
        self.is_exploratory[indices] = is_exploratory

    def sample_batch(
        self,
        size: int,
        n_step: int,
        gamma: float,
        rng: np.random.Generator,
        is_cut_at_exploration: bool = True,
    ) -> TransitionBatch:
        """Return `size` random transitions, each of up to `n_step` actions."""
        start_indices = rng.integers(self.size, size=size, dtype=np.int32)
        while (invalid_rows := np.flatnonzero(self.actions.take(start_indices) < 0)).size:
            start_indices[invalid_rows] = rng.integers(self.size, size=invalid_rows.size, dtype=np.int32)
        end_indices = start_indices.copy()
        returns, discounts = np.empty(size, np.float32), np.empty(size, np.float32)
        is_cut = self.is_exploratory if is_cut_at_exploration else np.zeros_like(self.is_exploratory)
        accumulate_returns(
            self.actions, self.rewards, is_cut, self.capacity, self.stream_count, n_step, gamma,
            end_indices, size, returns, discounts,
        )  # fmt: skip
        actions = self.action_vectors if self.action_vectors.size else self.actions
        return TransitionBatch(
            self.observations.take(start_indices, axis=0),
            actions.take(start_indices, axis=0),
            returns,
            discounts,
            self.observations.take(end_indices, axis=0),
        )
