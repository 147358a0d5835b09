"""BFGS (Nocedal and Wright, Numerical Optimization, chapter 6) in the unit cube, by finite differences.

It approximates the Hessian from changes in the gradient, so it converges on ill-conditioned functions.
Unlike the book, it takes differences along the Hessian's eigenvectors, each with a step size that suits
its eigenvalue. Along the coordinate axes, the error of the large derivatives would hide the small ones.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.generator_adapter import evaluate_point

if TYPE_CHECKING:
    from glassbead.engines.optimisers.generator_adapter import SearchGenerator, Solution

RELATIVE_TOLERANCE = 3e-15  # A smaller relative change in the cost may be rounding error.


def run_bfgs(
    point: Array, cost: float, should_prune: Callable[[float, float], bool] | None = None
) -> SearchGenerator[Solution]:
    """Descend from `point` until no step reduces the cost, or `should_prune(cost, predicted_decrease)`."""
    dimension_count = len(point)
    hessian: Array | None = None
    step = previous_gradient = np.zeros(dimension_count)
    while True:
        gradient = yield from estimate_gradient(point, cost, hessian)
        is_free = ~(((point <= 0) & (gradient > 0)) | ((point >= 1) & (gradient < 0)))
        gradient_norm = math.sqrt(gradient[is_free] @ gradient[is_free])
        if not 0 < gradient_norm < math.inf:
            break
        is_first_iteration = hessian is None
        if hessian is None:
            hessian = np.eye(dimension_count) * gradient_norm / 2
        else:
            hessian = update_hessian(hessian, step, gradient - previous_gradient)
        eigenvalues, eigenvectors = _decompose_hessian(hessian[is_free][:, is_free])
        direction = np.zeros(dimension_count)
        direction[is_free] = -eigenvectors @ (gradient[is_free] @ eigenvectors / eigenvalues)
        predicted_decrease = -float(gradient @ direction)
        if predicted_decrease < RELATIVE_TOLERANCE * abs(cost) + 1e-300:
            break
        if not is_first_iteration and should_prune and should_prune(cost, predicted_decrease):
            break
        new_point, new_cost = yield from run_line_search(point, cost, direction, gradient)
        if not new_cost < cost:
            break
        step, previous_gradient = new_point - point, gradient
        point, cost = new_point, new_cost
    return point, cost


def estimate_gradient(point: Array, cost: float, hessian: Array | None) -> SearchGenerator[Array]:
    """Return the gradient at `point`, from one forward difference per dimension."""
    dimension_count = len(point)
    offsets = np.eye(dimension_count) * 1e-8
    is_interior = (point > 0) & (point < 1)
    if hessian is not None and is_interior.any():
        eigenvalues, eigenvectors = _decompose_hessian(hessian[is_interior][:, is_interior])
        step_sizes = np.sqrt(RELATIVE_TOLERANCE * abs(cost) / eigenvalues).clip(1e-12, 1e-5)
        offsets[np.ix_(is_interior, is_interior)] = (eigenvectors * step_sizes).T
    offsets[((point + offsets < 0) | (point + offsets > 1)).any(axis=1)] *= -1
    offset_points = (point + offsets).clip(0, 1)
    differences = (yield offset_points) - cost
    try:
        return np.linalg.solve(offset_points - point, np.where(np.isfinite(differences), differences, 0))
    except np.linalg.LinAlgError:
        return np.zeros(dimension_count)


def update_hessian(hessian: Array, step: Array, gradient_change: Array) -> Array:
    """Return the BFGS update of `hessian`, which maps `step` to `gradient_change`."""
    predicted_change = hessian @ step
    predicted_curvature = float(step @ predicted_change)
    observed_curvature = float(step @ gradient_change)
    if not (0 < observed_curvature < math.inf and predicted_curvature > 0):
        return hessian
    # Self-scaling, because BFGS corrects overestimated curvature slowly (Al-Baali, 1998).
    scale = min(1, max(observed_curvature / predicted_curvature, 0.01))
    projected_hessian = hessian - np.outer(predicted_change, predicted_change / predicted_curvature)
    secant_term = np.outer(gradient_change, gradient_change / observed_curvature)
    new_hessian: Array = scale * projected_hessian + secant_term
    return new_hessian if np.isfinite(new_hessian).all() else hessian


def run_line_search(
    point: Array, cost: float, direction: Array, gradient: Array
) -> SearchGenerator[Solution]:
    """Return an approximate minimum along `direction`, by successive parabolic interpolation."""
    initial_slope = float(gradient @ direction)
    costs_by_step = {0.0: cost}
    best_point, best_step = point, 0.0
    step_size = min(1.0, 0.5 / float(np.abs(direction).max()))
    for iteration in range(14):
        trial_point = (point + step_size * direction).clip(0, 1)
        if (trial_point == best_point).all():
            break
        costs_by_step[step_size] = yield from evaluate_point(trial_point)
        if costs_by_step[step_size] < costs_by_step[best_step]:
            best_point, best_step = trial_point, step_size
        step_sizes = sorted(costs_by_step)
        best_index = step_sizes.index(best_step)
        if best_index == 0:  # No step has reduced the cost: backtrack.
            shortest_step = step_sizes[1]
            vertex = _find_parabola_vertex(initial_slope, shortest_step, costs_by_step[shortest_step] - cost)
            step_size = min(max(vertex, 0.02 * shortest_step), 0.5 * shortest_step)
            continue
        if best_index == len(step_sizes) - 1:  # The longest step is the best: extrapolate.
            vertex = _find_parabola_vertex(initial_slope, best_step, costs_by_step[best_step] - cost)
            step_size = min(vertex, 6 * best_step)
        else:
            step_size = _interpolate_bracket(costs_by_step, *step_sizes[best_index - 1 : best_index + 2])
        if abs(step_size - best_step) < 0.25 * best_step or step_size in costs_by_step or iteration >= 8:
            break
    return best_point, costs_by_step[best_step]


def _interpolate_bracket(
    costs_by_step: dict[float, float], lower: float, middle: float, upper: float
) -> float:
    """Return the vertex of the parabola through three step sizes, of which `middle` has the lowest cost."""
    left_slope = (costs_by_step[lower] - costs_by_step[middle]) / (middle - lower)
    right_slope = (costs_by_step[upper] - costs_by_step[middle]) / (upper - middle)
    if left_slope + right_slope > 0:
        return (lower + middle) / 2 + (upper - lower) / 2 * left_slope / (left_slope + right_slope)
    return middle


def _find_parabola_vertex(initial_slope: float, step_size: float, cost_change: float) -> float:
    """Return the minimiser of the parabola with `initial_slope` at 0 and `cost_change` at `step_size`."""
    quadratic_term = cost_change - initial_slope * step_size
    if quadratic_term > 0:
        return -initial_slope * step_size * step_size / (2 * quadratic_term)
    return math.inf


def _decompose_hessian(hessian: Array) -> tuple[Array, Array]:
    """Return the eigenvalues, with the condition number limited to 1e16, and the eigenvectors."""
    eigenvalues, eigenvectors = np.linalg.eigh(hessian)
    return np.maximum(eigenvalues, 1e-16 * eigenvalues[-1]), eigenvectors
