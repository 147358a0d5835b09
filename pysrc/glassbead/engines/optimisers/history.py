"""The trials of a search, in order. A trial is one evaluation. All other search state derives from them."""

import math
from bisect import bisect_left

import numpy as np

from glassbead.engines.optimisers.base import Array

# The purpose of a trial. Checkpoints store these codes, and the data table shows the labels.
SEARCH, COMPARE, REMEASURE, PROBE = range(4)
PURPOSE_LABELS = ("search", "compare", "re-measure", "probe")
SENTINEL_INDEX = 2**62  # greater than any trial index


class TrialHistory:
    """An append-only log. A point is stored as its bytes, which are hashable. A failed trial costs infinity.

    A query with a `trial_count` reads only that many leading trials, so any earlier state can be inspected.
    """

    def __init__(self, dimension_count: int) -> None:
        self.dimension_count = dimension_count
        self.keys: list[bytes] = []
        self.costs: list[float] = []
        self.purposes: list[int] = []
        #: For each point, its first successful trial; or its first trial, if all have failed.
        self.first_index_by_key: dict[bytes, int] = {}
        #: The trials with a lower cost than every earlier trial.
        self.improvement_indices: list[int] = []
        #: The first trial that repeats a point; and the first that does so with a different cost.
        self.first_repeat_index = SENTINEL_INDEX
        self.first_noisy_index = SENTINEL_INDEX

    def __len__(self) -> int:
        return len(self.costs)

    def add_trial(self, key: bytes, cost: float, purpose: int) -> None:
        index = len(self.costs)
        first_index = self.first_index_by_key.setdefault(key, index)
        self.keys.append(key)
        self.costs.append(cost)
        self.purposes.append(purpose)
        if cost == math.inf:
            return
        if not self.improvement_indices or cost < self.costs[self.improvement_indices[-1]]:
            self.improvement_indices.append(index)
        if self.costs[first_index] == math.inf:
            self.first_index_by_key[key] = index
        elif first_index < index:
            self.first_repeat_index = min(self.first_repeat_index, index)
            if not math.isclose(cost, self.costs[first_index], rel_tol=1e-12):
                self.first_noisy_index = min(self.first_noisy_index, index)

    def get_point(self, index: int) -> Array:
        return np.frombuffer(self.keys[index])

    def get_points(self, indices: slice) -> Array:
        return np.frombuffer(b"".join(self.keys[indices])).reshape(-1, self.dimension_count)

    def get_improvement_indices(self, trial_count: int) -> list[int]:
        return self.improvement_indices[: bisect_left(self.improvement_indices, trial_count)]

    def get_best_index(self, trial_count: int) -> int | None:
        """Return the index of the trial with the lowest cost, or None if every trial failed."""
        improvement_count = bisect_left(self.improvement_indices, trial_count)
        return self.improvement_indices[improvement_count - 1] if improvement_count else None

    def estimate_noise(self, trial_count: int) -> float:
        """Return the median absolute difference in cost between recent consecutive trials of one point."""
        differences = [
            abs(self.costs[index] - self.costs[index - 1])
            for index in range(max(1, trial_count - 200), trial_count)
            if self.keys[index] == self.keys[index - 1] and max(self.costs[index - 1 : index + 1]) < math.inf
        ]
        return sorted(differences)[len(differences) // 2] if differences else 0.0

    def find_remeasurements(self, trial_count: int) -> list[int]:
        """Return the indices of the latest successful REMEASURE trials of one point, newest first.

        The point was selected before these trials, so their costs have no selection bias.
        """
        indices: list[int] = []
        for index in range(trial_count - 1, -1, -1):
            if indices and (self.purposes[index] != REMEASURE or self.keys[index] != self.keys[indices[0]]):
                break
            if self.purposes[index] == REMEASURE and self.costs[index] < math.inf:
                indices.append(index)
        return indices
