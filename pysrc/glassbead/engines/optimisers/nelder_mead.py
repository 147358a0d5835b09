"""Nelder and Mead's (1965) simplex method, with Gao and Han's (2012) adaptive coefficients.

A simplex (a triangle, in two dimensions) descends by reflecting its worst vertex through the others.
"""

from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.generator_adapter import evaluate_point

if TYPE_CHECKING:
    from glassbead.engines.optimisers.generator_adapter import SearchGenerator, Solution


def run_nelder_mead(point: Array, cost: float) -> SearchGenerator[Solution]:
    """Search from `point`, in the unit cube, until the vertices or their costs coincide."""
    effective_dimension = max(len(point), 2)
    expansion_factor = 1 + 2 / effective_dimension
    contraction_factor = 0.75 - 0.5 / effective_dimension
    shrink_factor = 1 - 1 / effective_dimension
    offset_points = point + np.diag(np.where(point > 0.5, -0.2, 0.2))
    vertices = np.vstack([point, offset_points])
    costs = np.append(cost, (yield offset_points))
    while True:
        sort_indices = costs.argsort(kind="stable")
        vertices, costs = vertices[sort_indices], costs[sort_indices]
        if costs[0] == costs[-1] or np.abs(vertices[-1] - vertices[0]).max() < 1e-11:
            return vertices[0], float(costs[0])
        centroid = vertices[:-1].sum(axis=0) / len(point)
        direction = centroid - vertices[-1]
        new_vertex = (centroid + direction).clip(0, 1)
        reflected_cost = new_cost = yield from evaluate_point(new_vertex)
        if reflected_cost < costs[0]:
            expanded_vertex = (centroid + expansion_factor * direction).clip(0, 1)
            expanded_cost = yield from evaluate_point(expanded_vertex)
            if expanded_cost < reflected_cost:
                new_vertex, new_cost = expanded_vertex, expanded_cost
        elif reflected_cost >= costs[-2] or (new_vertex == vertices).all(axis=1).any():
            is_outside_contraction = costs[-2] < reflected_cost < costs[-1]
            signed_factor = contraction_factor if is_outside_contraction else -contraction_factor
            new_vertex = (centroid + signed_factor * direction).clip(0, 1)
            new_cost = yield from evaluate_point(new_vertex)
            if new_cost >= (reflected_cost if is_outside_contraction else costs[-1]):
                vertices[1:] = vertices[0] + shrink_factor * (vertices[1:] - vertices[0])
                costs[1:] = yield vertices[1:].copy()
                continue
        vertices[-1], costs[-1] = new_vertex, new_cost
