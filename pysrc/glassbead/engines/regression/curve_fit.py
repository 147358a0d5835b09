"""Non-linear least squares, by the method of Levenberg (1944) and Marquardt (1963).

Near the current parameters, a formula is approximately linear in them, and a linear problem has an
exact solution. Each step solves that problem. Damping shortens a step that fails to reduce the cost.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glassbead.engines.regression.expression import Expression, evaluate_expression
from glassbead.engines.regression.least_squares import FloatArray, compute_r_factor

ROWS_PER_BLOCK = 8192  # keeps the working set in the processor's cache
# The solver has converged when the predicted reduction is below this fraction of the cost.
STRICT_TOLERANCE, LOOSE_TOLERANCE = 1e-16, 1e-9
MIN_SENSITIVITY_RATIO = 1e-4  # a step is rejected if it shrinks a Jacobian column below this ratio
MAX_DAMPING = 1e16


@dataclass(eq=False, repr=False)
class CurveFitProblem:
    """Find the values of `parameter_names` for which `expression`, on `columns`, best predicts `target`."""

    expression: Expression
    parameter_names: Sequence[str]
    columns: Mapping[str, FloatArray]
    target: FloatArray

    def take_rows(self, rows: Any) -> CurveFitProblem:
        columns = {name: column[rows] for name, column in self.columns.items()}
        return CurveFitProblem(self.expression, self.parameter_names, columns, self.target[rows])

    def evaluate_formula(
        self, parameters: Any, with_respect_to: Sequence[str] = ()
    ) -> tuple[Any, dict[str, Any]]:
        """Return the predictions, and their partial derivative for each name in `with_respect_to`."""
        values = {**self.columns, **dict(zip(self.parameter_names, parameters, strict=True))}
        return evaluate_expression(self.expression, values, with_respect_to)

    def compute_cost(self, parameters: FloatArray) -> float:
        """Return the sum of squared residuals, or infinity if the formula is undefined on any row."""
        with np.errstate(all="ignore"):
            residuals = self.target - self.evaluate_formula(parameters)[0]
            cost = float(residuals @ residuals)
        return cost if math.isfinite(cost) else math.inf

    def compute_augmented_jacobian(self, parameters: FloatArray) -> FloatArray:
        """Return [Jacobian | residuals]: the linearised problem at `parameters`."""
        predictions, derivatives = self.evaluate_formula(parameters, self.parameter_names)
        columns = np.empty((len(self.parameter_names) + 1, len(self.target)))
        for index, name in enumerate(self.parameter_names):
            columns[index] = derivatives[name]
        with np.errstate(all="ignore"):
            columns[-1] = self.target - predictions
        columns[~np.isfinite(columns)] = 0.0  # as for x^b at x = 0, where the value is constant in b
        return columns.T

    def factorise_jacobian(self, parameters: FloatArray) -> FloatArray:
        """Return the R factor of the augmented Jacobian."""
        if len(self.target) <= ROWS_PER_BLOCK:
            return compute_r_factor(self.compute_augmented_jacobian(parameters))
        starts = range(0, len(self.target), ROWS_PER_BLOCK)
        blocks = (self.take_rows(slice(start, start + ROWS_PER_BLOCK)) for start in starts)
        return compute_r_factor(*(block.factorise_jacobian(parameters) for block in blocks))


class LevenbergMarquardt:
    """The solver's state. It has `converged` when no step can reduce the cost."""

    def __init__(
        self, problem: CurveFitProblem, initial_guess: FloatArray, tolerance: float = STRICT_TOLERANCE
    ) -> None:
        self.tolerance = tolerance
        self.parameters = np.array(initial_guess, dtype=float)
        self.cost = problem.compute_cost(self.parameters)
        self.r_factor = problem.factorise_jacobian(self.parameters)
        self.damping = 1e-3
        self.max_sensitivities = np.zeros(len(self.parameters))  # the parameters' scaling (Moré, 1978)
        self.step_count = 0
        self.converged = self.cost in (0, math.inf)

    def step(self, problem: CurveFitProblem) -> None:
        """Take one step that reduces the cost."""
        self.step_count += 1
        with np.errstate(all="ignore"):
            self.converged = not self._update_parameters(problem)

    def _update_parameters(self, problem: CurveFitProblem) -> bool:
        """Return whether a further step may reduce the cost."""
        jacobian, residuals = self.r_factor[:-1, :-1], self.r_factor[:-1, -1]
        sensitivities = _compute_sensitivities(self.r_factor)
        self.max_sensitivities = np.maximum(self.max_sensitivities, sensitivities)
        if not np.isfinite(self.r_factor).all() or residuals @ residuals <= self.tolerance * self.cost:
            return False
        scales = np.where(self.max_sensitivities > 0, self.max_sensitivities, 1.0)
        left_vectors, singular_values, right_vectors = np.linalg.svd(jacobian / scales)
        projected_residuals = residuals @ left_vectors
        min_sensitivities = MIN_SENSITIVITY_RATIO * sensitivities
        damping_growth = 2.0
        while self.damping < MAX_DAMPING:
            damped_inverses = singular_values / (singular_values**2 + self.damping)
            candidate = self.parameters + (damped_inverses * projected_residuals) @ right_vectors / scales
            cost = problem.compute_cost(candidate)
            r_factor = problem.factorise_jacobian(candidate) if cost < self.cost else None
            # A lower cost may be on a plateau, such as exp(−b·x) with a huge b, where the gradient vanishes.
            if r_factor is not None and (_compute_sensitivities(r_factor) >= min_sensitivities).all():
                # Reduce the damping more, the better the linear model predicted the gain (Nielsen, 1999).
                filter_factors = damped_inverses * singular_values
                predicted_gain = float(projected_residuals**2 @ (filter_factors * (2 - filter_factors)))
                gain_ratio = min((self.cost - cost) / max(predicted_gain, 1e-300), 1.0)
                self.damping = max(self.damping * max(0.1, 1 - (2 * gain_ratio - 1) ** 3), 1e-30)
                self.parameters, self.cost, self.r_factor = candidate, cost, r_factor
                return cost > 0
            self.damping *= damping_growth
            damping_growth *= 2
        return False


def fit_curve(
    problem: CurveFitProblem, initial_guess: FloatArray, max_steps: int, tolerance: float = STRICT_TOLERANCE
) -> LevenbergMarquardt:
    """Return the solver after it has converged or taken `max_steps` steps."""
    solver = LevenbergMarquardt(problem, initial_guess, tolerance)
    while not solver.converged and solver.step_count < max_steps:
        solver.step(problem)
    return solver


def _compute_sensitivities(r_factor: FloatArray) -> FloatArray:
    """Return the largest magnitude in each parameter's column of the factorised Jacobian."""
    sensitivities: FloatArray = abs(r_factor[:-1, :-1]).max(axis=0)
    return sensitivities
