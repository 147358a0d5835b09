"""Optimisers with sequential control flow are written as generators, in which

    costs = yield points

is both ask and tell. The algorithm then reads from top to bottom, and can delegate to another.
A generator cannot be copied. It is restored by sending the same costs to a new one.
"""

import math
from collections.abc import Callable, Generator

import numpy as np

from glassbead.engines.optimisers.base import Array, Optimiser

type SearchGenerator[T] = Generator[Array, Array, T]
type Solution = tuple[Array, float]  # a point and its cost
type LocalSearch = Callable[[Array, float], SearchGenerator[Solution]]  # from a start point and its cost


class GeneratorOptimiser(Optimiser):
    """Adapts an infinite search generator to the ask/tell interface."""

    def __init__(self, generator: SearchGenerator[None]) -> None:
        super().__init__()
        self.generator = generator
        self.last_costs: Array | None = None

    def propose_points(self) -> Array:
        # Failed points cost infinity. The generators check for the non-finite values that result.
        with np.errstate(all="ignore"):
            if self.last_costs is None:
                return next(self.generator)
            return self.generator.send(self.last_costs)

    def update_state(self, points: Array, costs: Array) -> None:
        self.last_costs = costs


def evaluate_point(point: Array) -> SearchGenerator[float]:
    """Return the cost of one point."""
    costs = yield point[None]
    return float(costs[0])


def evaluate_points(points: Array) -> SearchGenerator[Array]:
    """Return the costs of one batch."""
    return (yield points)


def search_with_restarts(
    local_search: LocalSearch, start_point: Array, rng: np.random.Generator
) -> SearchGenerator[None]:
    """Run `local_search` from `start_point`, and restart it from a random point whenever it converges."""
    while True:
        cost = yield from evaluate_point(start_point)
        if math.isfinite(cost):
            yield from local_search(start_point, cost)
        start_point = rng.random(len(start_point))
