"""A multi-start search for the initial values of a formula's parameters.

In a·exp(−b·x) + c, fixing b leaves a problem that is linear in a and c, with an exact solution
(variable projection: Golub and Pereyra, 1973). So only b is sampled. Each round samples it hundreds of
times, at scales derived from the data, and optimises the best few candidates locally. Rounds repeat
until several candidates have converged to the best minimum.
"""

import math
from collections.abc import Mapping

import numpy as np

from glassbead.engines.regression.curve_fit import LOOSE_TOLERANCE, CurveFitProblem, fit_curve
from glassbead.engines.regression.expression import Expression, compute_degree
from glassbead.engines.regression.least_squares import FloatArray

MAX_CELLS_PER_ROUND = 60_000  # candidates times rows
LOCAL_SEARCHES_PER_ROUND = 3
MAX_LOCAL_STEPS = 25
MIN_HIT_COUNT = 4  # the number of local searches that must reach the best minimum for an early stop


class InitialGuessSearch:
    """`best_parameters` has the lowest cost so far. Parameters in `start_values` are not sampled."""

    def __init__(self, problem: CurveFitProblem, start_values: Mapping[str, float], seed: int) -> None:
        self.start_values = dict(start_values)
        self.linear_names = find_linear_parameters(problem, start_values)
        self.rng = np.random.default_rng(seed)
        self.best_parameters: FloatArray | None = None
        self.best_cost = math.inf
        self.hit_count = 0
        self.round_count = 0
        self.pending_candidates: list[FloatArray] = []
        fixed_names = {*self.linear_names, *start_values}
        self.sampled_indices = [
            index for index, name in enumerate(problem.parameter_names) if name not in fixed_names
        ]
        self.min_rounds = min(1 + len(self.sampled_indices) ** 2, 12)
        self.max_rounds = min(1 + 8 * len(self.sampled_indices), 40)

    @property
    def done(self) -> bool:
        required_rounds = self.min_rounds if self.hit_count >= MIN_HIT_COUNT else self.max_rounds
        return not self.pending_candidates and self.round_count >= required_rounds

    def step(self, problem: CurveFitProblem) -> None:
        """Sample a round of candidates, or optimise one pending candidate."""
        if not self.pending_candidates:
            self.round_count += 1
            with np.errstate(all="ignore"):
                candidates, costs = self._solve_linear_parameters(problem, self._sample_candidates(problem))
            best_indices = costs.argsort()[:LOCAL_SEARCHES_PER_ROUND]
            self.pending_candidates = [candidates[index] for index in best_indices if costs[index] < math.inf]
            return
        solver = fit_curve(problem, self.pending_candidates.pop(0), MAX_LOCAL_STEPS, LOOSE_TOLERANCE)
        tolerance = 1e-6 * solver.cost + 1e-22 * float(problem.target @ problem.target)
        parameters = _normalise_signs(problem, solver.parameters, tolerance)
        if self.best_parameters is None or solver.cost < self.best_cost - tolerance:
            self.best_parameters, self.best_cost, self.hit_count = parameters, solver.cost, 1
        elif solver.cost <= self.best_cost + tolerance:
            self.hit_count += 1
            self.best_parameters = min(self.best_parameters, parameters, key=_compute_tie_penalty)

    def _sample_candidates(self, problem: CurveFitProblem) -> FloatArray:
        """Return an array of shape (parameters, candidates), from a mixture of priors for typical roles."""
        rng, columns = self.rng, list(problem.columns.values())
        row_count = len(problem.target)
        candidate_count = min(MAX_CELLS_PER_ROUND // row_count, 1 + 200 * len(self.sampled_indices) ** 2)
        shape = (len(problem.parameter_names), candidate_count)
        column_indices = rng.integers(len(columns), size=shape)
        x_range = np.array([np.ptp(column) or 1.0 for column in columns])[column_indices]
        x_magnitude = np.array([abs(column).max() or 1.0 for column in columns])[column_indices]
        x_sample = np.array(columns)[column_indices, rng.integers(row_count, size=shape)]

        def sample_log_uniform(min_exponent: float, max_exponent: float) -> FloatArray:
            signs = rng.choice([1.0, 1.0, -1.0], shape)
            return np.asarray(signs * 10 ** rng.uniform(min_exponent, max_exponent, shape))

        priors = [
            sample_log_uniform(-1.5, 1),  # an exponent, a phase or a dimensionless factor
            sample_log_uniform(-1, 1.3) / x_range,  # a rate
            rng.uniform(0, 300, shape) / x_range,  # a frequency
            x_sample,  # the location of a peak or a step
            abs(sample_log_uniform(-2, 0.5)) * x_range,  # its width, or a period
            # the coefficient of a power of x
            sample_log_uniform(-1, 1) * x_magnitude ** rng.choice([-3, -2, -1, 1, 2], shape),
            sample_log_uniform(-1, 0.5) * abs(problem.target).max(),  # an amplitude
            sample_log_uniform(-6, 6),  # any other role
        ]
        candidates: FloatArray = np.choose(rng.integers(len(priors), size=shape), priors)
        if constants := _find_extreme_constants(problem.expression):  # a parameter may have to cancel one
            factors = np.array([1.0, *constants, *(1 / constant for constant in constants)])
            candidates *= rng.choice(factors, shape)
        best = self.best_parameters
        # In even rounds, half the candidates inherit each best parameter with probability 0.5.
        crossover_mask = (np.arange(candidate_count) % 2 == 0) & (self.round_count % 2 == 0)
        for index, name in enumerate(problem.parameter_names):
            if best is not None:
                candidates[index, (rng.random(candidate_count) < 0.5) & crossover_mask] = best[index]
            if name in self.start_values or name in self.linear_names:
                candidates[index] = self.start_values.get(name, 0.0)
        if best is not None:  # a duplicate of the best candidate would inflate `hit_count`
            is_new = (candidates[self.sampled_indices] != best[self.sampled_indices, None]).any(axis=0)
            candidates = candidates[:, is_new]
        return candidates

    def _solve_linear_parameters(
        self, problem: CurveFitProblem, candidates: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return the candidates, one per row and with optimal linear parameters, and their costs."""
        shape = (candidates.shape[1], len(problem.target))
        offsets, derivatives = problem.evaluate_formula(candidates[:, :, None], self.linear_names)
        residuals = np.broadcast_to(problem.target - offsets, shape)
        if self.linear_names:
            terms = np.stack(
                [np.broadcast_to(derivatives[name], shape) for name in self.linear_names], axis=1
            )
            norms = np.sqrt((terms * terms).sum(axis=2))
            terms = np.nan_to_num(terms / norms[:, :, None], posinf=0, neginf=0)
            gram_matrices = terms @ terms.transpose(0, 2, 1) + 1e-10 * np.eye(len(self.linear_names))
            weights = np.linalg.solve(gram_matrices, terms @ residuals[:, :, None])
            residuals = residuals - (terms * weights).sum(axis=1)
            linear_indices = [problem.parameter_names.index(name) for name in self.linear_names]
            candidates[linear_indices] = (weights[:, :, 0] / norms).T
            residuals[~np.isfinite(norms + candidates.sum(axis=0)[:, None]).all(axis=1)] = math.inf
        return candidates.T, np.nan_to_num((residuals * residuals).sum(axis=1), nan=math.inf, posinf=math.inf)


def find_linear_parameters(problem: CurveFitProblem, start_values: Mapping[str, float]) -> list[str]:
    """Return parameters that are not in `start_values`, and in which the formula is jointly linear."""
    linear_names: list[str] = []
    for name in problem.parameter_names:
        if name not in start_values and compute_degree(problem.expression, [*linear_names, name]) <= 1:
            linear_names.append(name)
    return linear_names


def _find_extreme_constants(expression: Expression) -> list[float]:
    """Return the formula's constants that are far from 1, as physical constants are."""
    if isinstance(expression, tuple):
        return [constant for operand in expression[1:] for constant in _find_extreme_constants(operand)]
    if isinstance(expression, str) or not expression:
        return []
    return [expression] if abs(math.log10(abs(expression))) > 4 else []


def _normalise_signs(problem: CurveFitProblem, parameters: FloatArray, tolerance: float) -> FloatArray:
    """Remove the minus signs that do not affect the cost, as on a width that is only squared."""
    cost = problem.compute_cost(parameters)
    for flip_mask in (parameters < 0, *np.diag(parameters < 0)):
        flipped = np.where(flip_mask, abs(parameters), parameters)
        if flip_mask.any() and problem.compute_cost(flipped) <= cost + tolerance:
            parameters = flipped
    return parameters


def _compute_tie_penalty(parameters: FloatArray) -> float:
    """Among equal fits, such as a frequency and its aliases, prefer small and positive parameters."""
    return float(np.log1p(abs(parameters)).sum() + 0.5 * (parameters < 0).sum())
