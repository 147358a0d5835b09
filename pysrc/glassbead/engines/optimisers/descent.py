"""Gradient descent: repeated steps in the direction of the negative gradient (Cauchy, 1847)."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array, Optimiser

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from glassbead.engines.optimisers.generator_adapter import SearchGenerator, Solution

FINITE_DIFFERENCE_STEP = 1e-7


class GradientDescent(Optimiser):
    """Unbounded descent with an exact `gradient`. It diverges if `learning_rate` is too high.

    `ask` returns the single point `position`, and `tell` takes one step. It is done only on overflow.
    """

    def __init__(
        self, start_point: ArrayLike, gradient: Callable[[Array], Array], learning_rate: float
    ) -> None:
        super().__init__()
        self.position = np.array(start_point, dtype=float)
        self.gradient = gradient
        self.learning_rate = learning_rate

    @property
    def done(self) -> bool:
        return not math.isfinite(self.position.sum())

    def propose_points(self) -> Array:
        return self.position[None]

    def update_state(self, points: Array, costs: Array) -> None:
        with np.errstate(all="ignore"):
            self.position = self.position - self.learning_rate * self.gradient(self.position)


def run_finite_difference_descent(point: Array, cost: float) -> SearchGenerator[Solution]:
    """Descend in the unit cube, with gradients estimated by forward differences.

    The step size is halved until a step reduces the cost, and grows after each accepted step.
    """
    step_size = 0.1
    while True:
        offsets = np.where(
            point + FINITE_DIFFERENCE_STEP > 1, -FINITE_DIFFERENCE_STEP, FINITE_DIFFERENCE_STEP
        )
        offset_costs = yield point + np.diag(offsets)
        gradient = (offset_costs - cost) / offsets
        is_bound_active = ((point <= 0) & (gradient > 0)) | ((point >= 1) & (gradient < 0))
        gradient[~np.isfinite(gradient) | is_bound_active] = 0
        gradient_norm = math.hypot(*gradient)
        while True:
            if step_size < FINITE_DIFFERENCE_STEP / 10 or not 0 < gradient_norm < math.inf:
                return point, cost
            trial_point = (point - step_size * gradient / gradient_norm).clip(0, 1)
            (trial_cost,) = yield trial_point[None]
            if trial_cost < cost:
                break
            step_size /= 2
        point, cost = trial_point, float(trial_cost)
        step_size = min(1.5 * step_size, 0.5)
