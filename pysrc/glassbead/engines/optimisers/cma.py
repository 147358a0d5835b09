"""CMA-ES (Hansen and Ostermeier, 2001): a Gaussian search distribution that adapts its covariance.

`cma_distribution` updates the distribution. This module adds bound handling, restarts, and a
surrogate model that reduces the number of evaluations.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.cma_distribution import CmaDistribution
from glassbead.engines.optimisers.mixed_integer_search import snap_to_levels
from glassbead.engines.optimisers.surrogate import (
    build_features,
    compute_kendall_tau,
    compute_ranks,
    count_coefficients,
    predict_costs,
)

if TYPE_CHECKING:
    from glassbead.engines.optimisers.generator_adapter import SearchGenerator, Solution

MAX_SURROGATE_DIMENSIONS = 16  # Fitting a quadratic is too slow in more dimensions.


def compute_default_population_size(dimension_count: int) -> int:
    return 4 + int(3 * math.log(dimension_count))


def run_cma_with_restarts(
    dimension_count: int, rng: np.random.Generator, population_factor: float = 1
) -> SearchGenerator[None]:
    """Restart with twice the population size after each convergence (Auger and Hansen, 2005)."""
    mean = np.full(dimension_count, 0.5)
    population_size = int(population_factor * compute_default_population_size(dimension_count))
    while True:
        yield from run_cma(mean, 0.25, population_size, rng)
        mean = rng.uniform(0.1, 0.9, dimension_count)
        population_size = min(2 * population_size, 500)


def run_cma(
    mean: Array,
    sigma: float,
    population_size: int,
    rng: np.random.Generator,
    *,
    min_evaluations: int | None = None,
    incumbent_cost: float = math.inf,
    level_counts: Array | None = None,
) -> SearchGenerator[Solution]:
    """Run until the distribution converges, or is converging to a cost above `incumbent_cost`.

    With `min_evaluations`, as few as that many points per generation are evaluated, and a surrogate
    ranks the others. `level_counts` is defined in `mixed_integer_search`.
    """
    dimension_count = len(mean)
    strategy = CmaDistribution(mean, sigma, population_size)
    if not min_evaluations or dimension_count > MAX_SURROGATE_DIMENSIONS:
        min_evaluations = population_size
    surrogate_filter = SurrogateFilter(dimension_count, population_size, min_evaluations)
    best_point, best_cost = mean, math.inf
    recent_costs: list[float] = []
    window_size = 5 + dimension_count
    while True:
        eigenvectors, scales = strategy.axes, strategy.axis_lengths * strategy.sigma
        if not (1e-11 < scales.max() < 10 and scales.min() > 1e-7 * scales.max()):
            break
        normal_samples = rng.standard_normal((population_size, dimension_count))
        samples = strategy.mean + normal_samples @ (eigenvectors * scales) @ eigenvectors.T
        clipped_samples = samples.clip(0, 1)
        points = clipped_samples
        if level_counts is not None and level_counts.any():
            points = snap_to_levels(level_counts, clipped_samples)
        # This maps the distribution to a ball of radius 1.
        whitening_matrix = (eigenvectors / scales) @ eigenvectors.T / math.sqrt(dimension_count)
        evaluated_points, costs, scores = yield from surrogate_filter.score_generation(
            points, strategy.mean, whitening_matrix
        )
        if costs.min() < best_cost:
            best_point, best_cost = evaluated_points[costs.argmin()], float(costs.min())
        bound_violations = (((samples - clipped_samples) @ whitening_matrix) ** 2).sum(axis=1)
        penalised_ranks = compute_ranks(scores) + 0.5 * population_size * bound_violations
        strategy.update(samples, penalised_ranks)
        recent_costs = [*recent_costs[-window_size:], float(costs.min())]
        cost_range = max(recent_costs) - min(recent_costs)
        has_converged = cost_range <= 1e-12 * abs(best_cost)
        should_prune = best_cost - 10 * cost_range > incumbent_cost or best_cost == math.inf
        if (has_converged or should_prune) and len(recent_costs) > window_size:
            break
    return best_point, best_cost


class SurrogateFilter:
    """Evaluates only the points with the lowest predicted costs: fewer when the predictions are accurate."""

    def __init__(self, dimension_count: int, population_size: int, min_evaluations: int) -> None:
        self.archive_points = np.zeros((0, dimension_count))
        self.archive_costs = np.zeros(0)
        self.population_size = population_size
        self.min_evaluations = min(min_evaluations, population_size)
        self.training_size = int(1.4 * count_coefficients(dimension_count)) + 10
        self.rank_correlation = 1.0  # a moving average of Kendall's tau

    def score_generation(
        self, points: Array, mean: Array, whitening_matrix: Array
    ) -> SearchGenerator[tuple[Array, Array, Array]]:
        """Return the evaluated points, their costs, and a score by which to rank each of `points`."""
        if self.min_evaluations == self.population_size or len(self.archive_costs) < len(mean) + 3:
            costs = yield points
            self.archive_points, self.archive_costs = points, costs
            return points, costs, costs
        whitened_archive = (self.archive_points - mean) @ whitening_matrix
        squared_distances = (whitened_archive * whitened_archive).sum(axis=1)
        nearest_indices = squared_distances.argsort(kind="stable")[: self.training_size]
        training_features = build_features(whitened_archive[nearest_indices], len(nearest_indices))
        training_costs = self.archive_costs[nearest_indices]
        query_features = build_features((points - mean) @ whitening_matrix, len(nearest_indices))
        prior_scores = predict_costs(training_features, training_costs, query_features)

        uncertainty = min(max(0.7 * (0.9 - self.rank_correlation), 0), 1)
        extra_count = round((self.population_size - self.min_evaluations) * uncertainty)
        selected_indices = prior_scores.argsort(kind="stable")[: self.min_evaluations + extra_count]
        costs = yield points[selected_indices]

        scores = predict_costs(
            np.vstack([training_features, query_features[selected_indices]]),
            np.append(training_costs, costs),
            query_features,
        )
        # The evaluated points are ordered by their true costs.
        scores[selected_indices] = np.sort(scores[selected_indices])[compute_ranks(costs)]
        self.rank_correlation += 0.3 * (compute_kendall_tau(prior_scores, scores) - self.rank_correlation)
        archive_size = 4 * self.training_size
        self.archive_points = np.vstack([self.archive_points[-archive_size:], points[selected_indices]])
        self.archive_costs = np.append(self.archive_costs[-archive_size:], costs)
        return points[selected_indices], costs, scores
