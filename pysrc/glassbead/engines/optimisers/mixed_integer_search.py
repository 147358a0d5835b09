"""Local search in a space with integer or categorical parameters, which have no gradient.

`level_counts` holds the number of values on each axis, or 0 for a continuous axis.
Level i of n has the coordinate (i + ½) / n.
"""

from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.engines.optimisers.generator_adapter import LocalSearch, SearchGenerator, Solution

MAX_ENUMERATED_LEVELS = 32  # On an axis with at most this many levels, every level is evaluated.


def snap_to_levels(level_counts: Array, points: Array) -> Array:
    """Move each discrete coordinate to the centre of its level, so that equal values have equal bytes."""
    divisors = np.maximum(level_counts, 1)
    level_indices = np.minimum(np.floor(points * divisors), divisors - 1)
    return np.where(level_counts > 0, (level_indices + 0.5) / divisors, points)


def run_mixed_integer_search(
    continuous_search: LocalSearch, level_counts: Array, point: Array, cost: float, max_rounds: int = 1000
) -> SearchGenerator[Solution]:
    """Alternate `continuous_search` with a sweep of the discrete axes, until a sweep does not improve."""
    is_continuous = level_counts == 0
    if is_continuous.all():
        return (yield from continuous_search(point, cost))
    point, cost = yield from sweep_discrete_axes(level_counts, point, cost)
    for _ in range(max_rounds):
        if is_continuous.any():
            subspace_search = continuous_search(point[is_continuous], cost)
            subspace_point, cost = yield from search_subspace(is_continuous, point, subspace_search)
            point = point.copy()
            point[is_continuous] = subspace_point
        point, new_cost = yield from sweep_discrete_axes(level_counts, point, cost)
        if not new_cost < cost:
            break
        cost = new_cost
    return point, cost


def sweep_discrete_axes(level_counts: Array, point: Array, cost: float) -> SearchGenerator[Solution]:
    """On each discrete axis in turn, move to the best level: of all, or of those at offsets ±1, 2, 4…"""
    for axis in np.flatnonzero(level_counts > 1):
        level_count = level_counts[axis]
        current_level = min(np.floor(point[axis] * level_count), level_count - 1)
        if level_count <= MAX_ENUMERATED_LEVELS:
            offsets = np.arange(1, level_count)
        else:
            offsets = 2.0 ** np.arange(np.log2(level_count))
        trial_levels = np.concatenate([current_level - offsets, current_level + offsets])
        trial_levels = trial_levels[(trial_levels >= 0) & (trial_levels < level_count)]
        trial_points = np.tile(point, (len(trial_levels), 1))
        trial_points[:, axis] = (trial_levels + 0.5) / level_count
        costs = yield trial_points
        if costs.min() < cost:
            point, cost = trial_points[costs.argmin()], float(costs.min())
    return point, cost


def search_subspace[T](
    axis_mask: NDArray[np.bool_], point: Array, generator: SearchGenerator[T]
) -> SearchGenerator[T]:
    """Run `generator` on the axes in `axis_mask`, with the other coordinates fixed at those of `point`."""
    try:
        subspace_points = next(generator)
        while True:
            full_points = np.tile(point, (len(subspace_points), 1))
            full_points[:, axis_mask] = subspace_points
            subspace_points = generator.send((yield full_points))
    except StopIteration as stop_iteration:
        result: T = stop_iteration.value
        return result
