"""An independent line search on each axis, for a separable cost: a sum of one term per parameter.

This is Brent-STEP (Baudiš and Pošík, 2015). It evaluates a parabola's vertex where that predicts a new
minimum, and otherwise bisects the interval in which a new minimum would need the least curvature.
It therefore finds the global minimum of a multimodal term.
"""

from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.generator_adapter import evaluate_point

if TYPE_CHECKING:
    from glassbead.engines.optimisers.generator_adapter import SearchGenerator, Solution

MAX_ROUNDS = 200
MAX_STALLED_ROUNDS = 45  # consecutive rounds without an improvement on any axis


def is_separable(point: Array, cost: float, rng: np.random.Generator) -> SearchGenerator[bool]:
    """Return whether the effects of changing two disjoint sets of coordinates are additive."""
    for _ in range(2):
        random_point = rng.random(len(point))
        mask = rng.permutation(len(point)) % 2 == 0
        costs = yield np.array(
            [random_point, np.where(mask, random_point, point), np.where(mask, point, random_point)]
        )
        joint_effect, first_effect, second_effect = costs - cost
        interaction = abs(joint_effect - first_effect - second_effect)
        if not interaction < 1e-9 * (abs(first_effect) + abs(second_effect)) < np.inf:
            return False
    return True


def run_coordinate_search(point: Array, cost: float) -> SearchGenerator[Solution]:
    """In each round, evaluate one new coordinate on every axis, and then the best coordinates combined."""
    dimension_count = len(point)
    axis_indices = np.arange(dimension_count)
    # Both arrays have one row per axis, sorted by coordinate.
    coordinates, costs = point[:, None], np.full((dimension_count, 1), cost)
    best_point, best_cost = point, cost
    stalled_rounds = 0
    for round_index in range(MAX_ROUNDS):
        if round_index < 2:
            new_coordinates = (point + (round_index + 1) / 3) % 1
        elif round_index < 4:  # the lower bound, then the upper bound
            new_coordinates = np.full(dimension_count, round_index - 2.0)
        else:
            new_coordinates = select_next_coordinates(coordinates, costs, bisect_only=round_index % 3 == 0)
        new_costs = yield np.where(np.eye(dimension_count, dtype=bool), new_coordinates, point)
        new_costs = np.where(np.isfinite(new_costs), new_costs, costs.max(axis=1))
        min_costs = costs.min(axis=1)
        tolerances = 1e-6 * (np.median(costs, axis=1) - min_costs)
        stalled_rounds = 0 if (new_costs < min_costs - tolerances).any() else stalled_rounds + 1
        coordinates = np.column_stack([coordinates, new_coordinates])
        costs = np.column_stack([costs, new_costs])
        sort_indices = axis_indices[:, None], coordinates.argsort(axis=1)
        coordinates, costs = coordinates[sort_indices], costs[sort_indices]
        if (new_costs < min_costs).any():
            combined_point = coordinates[axis_indices, costs.argmin(axis=1)]
            combined_cost = yield from evaluate_point(combined_point)
            if combined_cost < best_cost:
                best_point, best_cost = combined_point, combined_cost
        if stalled_rounds >= MAX_STALLED_ROUNDS:
            break
    return best_point, best_cost


def select_next_coordinates(coordinates: Array, costs: Array, bisect_only: bool) -> Array:
    """Return, for each axis, the coordinate that is most likely to improve on its lowest cost."""
    axis_indices = np.arange(len(coordinates))
    excess_costs = costs - costs.min(axis=1, keepdims=True)
    median_excess = np.median(excess_costs, axis=1, keepdims=True)
    widths = np.diff(coordinates)
    square_roots = np.sqrt(excess_costs + 0.01 * median_excess + 1e-300)
    interval_indices = (widths / (square_roots[:, :-1] + square_roots[:, 1:])).argmax(axis=1)
    midpoints: Array = (
        coordinates[axis_indices, interval_indices] + widths[axis_indices, interval_indices] / 2
    )
    if bisect_only:
        return midpoints
    slopes = np.diff(excess_costs) / widths
    left_slopes, right_slopes = slopes[:, :-1], slopes[:, 1:]
    curvatures = (right_slopes - left_slopes) / (widths[:, :-1] + widths[:, 1:])
    vertex_offsets = -(left_slopes + curvatures * widths[:, :-1]) / (2 * curvatures)
    brackets_minimum = (left_slopes < 0) & (right_slopes > 0)
    vertex_costs = np.where(brackets_minimum, excess_costs[:, 1:-1] - curvatures * vertex_offsets**2, np.inf)
    vertex_indices = np.nan_to_num(vertex_costs, nan=np.inf).argmin(axis=1)
    predicts_improvement = vertex_costs[axis_indices, vertex_indices] < -1e-10 * median_excess[:, 0]
    vertices = coordinates[axis_indices, vertex_indices + 1] + vertex_offsets[axis_indices, vertex_indices]
    return np.where(predicts_improvement, vertices, midpoints).clip(0, 1)
