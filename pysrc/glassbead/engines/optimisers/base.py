"""The ask/tell interface of every optimiser. An optimiser never calls the objective function:

    while not optimiser.done:
        points = optimiser.ask()
        optimiser.tell([objective(point) for point in points])

The caller therefore controls the budget, and can evaluate a batch in parallel or pause to draw it.
A `bounded` optimiser proposes only points in the unit cube, [0, 1] on every axis.
"""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]


class Optimiser(ABC):
    """A minimiser. `best_point` is the point with the lowest cost so far, or None until a cost is finite."""

    def __init__(self) -> None:
        self.best_point: Array | None = None
        self.best_cost = math.inf
        self.evaluation_count = 0
        self._pending_points: Array | None = None

    @property
    def done(self) -> bool:
        """Whether no point is left to propose. Most optimisers never finish."""
        return False

    def ask(self) -> Array:
        """Return the next points to evaluate, one per row. Repeated calls return them again until `tell`."""
        if self._pending_points is None:
            self._pending_points = self.propose_points()
        return self._pending_points

    def tell(self, costs: ArrayLike) -> None:
        """Record one cost for each pending point. A non-finite cost is treated as infinity."""
        points = self.ask()
        self._pending_points = None
        batch_costs = np.asarray(costs, dtype=float).reshape(len(points))
        batch_costs = np.where(np.isfinite(batch_costs), batch_costs, math.inf)
        self.evaluation_count += len(batch_costs)
        best_index = int(batch_costs.argmin())
        if batch_costs[best_index] < self.best_cost:
            self.best_point = points[best_index].copy()
            self.best_cost = float(batch_costs[best_index])
        self.update_state(points, batch_costs)

    @abstractmethod
    def propose_points(self) -> Array:
        """Return a new batch of points."""

    @abstractmethod
    def update_state(self, points: Array, costs: Array) -> None:
        """Update the search state from the `costs` of the proposed `points`."""
