"""Grid search: evaluate every combination. The work grows exponentially with the number of axes."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array, Optimiser

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class GridSearch(Optimiser):
    """Proposes the Cartesian product of `axes` in row-major order, `batch_size` points at a time."""

    def __init__(self, axes: Sequence[ArrayLike], batch_size: int = 1) -> None:
        super().__init__()
        self.axes = [np.asarray(axis, dtype=float) for axis in axes]
        self.point_count = math.prod(len(axis) for axis in self.axes)
        self.batch_size = batch_size

    @property
    def done(self) -> bool:
        return self.evaluation_count >= self.point_count

    def propose_points(self) -> Array:
        end_index = min(self.evaluation_count + self.batch_size, self.point_count)
        flat_indices = np.arange(self.evaluation_count, end_index, dtype=np.int64)
        columns = []
        for axis in reversed(self.axes):  # Each flat index is a mixed-radix number.
            flat_indices, value_indices = np.divmod(flat_indices, len(axis))
            columns.append(axis[value_indices])
        return np.column_stack(columns[::-1])

    def update_state(self, points: Array, costs: Array) -> None:
        """Do nothing: the order of the points does not depend on their costs."""
