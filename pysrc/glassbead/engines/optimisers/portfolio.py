"""An algorithm portfolio: no method is best on every function, so several run in sequence.

1. BFGS from the centre, which is sufficient for a smooth unimodal function.
2. Coordinate search, if the function is separable.
3. Then, indefinitely: surrogate-assisted CMA-ES for rugged functions, and BFGS restarts for
   multimodal ones. The one with the lower cost so far gets more of the evaluations.

The schedule does not depend on the budget, so a larger budget extends the same sequence of points.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.cma import compute_default_population_size, run_cma, run_cma_with_restarts
from glassbead.engines.optimisers.coordinate_search import is_separable, run_coordinate_search
from glassbead.engines.optimisers.generator_adapter import evaluate_point, evaluate_points
from glassbead.engines.optimisers.mixed_integer_search import run_mixed_integer_search
from glassbead.engines.optimisers.quasi_newton import run_bfgs

if TYPE_CHECKING:
    from glassbead.engines.optimisers.generator_adapter import SearchGenerator, Solution


def run_portfolio(
    level_counts: Array, rng: np.random.Generator, is_noisy: bool = False, parallelism: int = 1
) -> SearchGenerator[None]:
    """Search indefinitely.

    `level_counts` is defined in `mixed_integer_search`. `parallelism` is the number of points that
    can be evaluated concurrently.
    """
    if is_noisy:  # Gradients and parabolas would fit the noise; a large population averages it out.
        return run_cma_with_restarts(len(level_counts), rng, population_factor=2.5)
    return Portfolio(level_counts, rng, parallelism).run_schedule()


class Portfolio:
    """The state that the portfolio's methods share: the best solution and the evaluation count."""

    def __init__(self, level_counts: Array, rng: np.random.Generator, parallelism: int) -> None:
        self.level_counts = level_counts
        self.rng = rng
        self.parallelism = parallelism
        self.dimension_count = len(level_counts)
        self.best_point = np.full(self.dimension_count, 0.5)
        self.best_cost = math.inf
        self.evaluation_count = 0

    def run_schedule(self) -> SearchGenerator[None]:
        yield from self.run_initial_phase()
        best_local_cost = self.best_cost
        mean = self.best_point
        population_size = 2.0 * compute_default_population_size(self.dimension_count)
        while True:
            start_count = self.evaluation_count
            yield from self.run_cma_phase(mean, population_size)
            is_rugged = self.best_cost < best_local_cost - 1e-9 * abs(best_local_cost)
            restart_budget = (self.evaluation_count - start_count) * (0.25 if is_rugged else 2)
            end_count = self.evaluation_count + restart_budget
            while self.evaluation_count < end_count:
                best_local_cost = min(best_local_cost, (yield from self.restart_local_search()))
            mean = self.rng.uniform(0.1, 0.9, self.dimension_count)
            population_size = min(1.5 * population_size, 200)

    def run_initial_phase(self) -> SearchGenerator[None]:
        """Find a point with a finite cost, and then apply the methods that need few evaluations."""
        while (yield from self.track_search(evaluate_point(self.best_point))) == math.inf:
            self.best_point = self.rng.random(self.dimension_count)
        is_continuous = not self.level_counts.any()
        if self.dimension_count > 1 or not is_continuous:
            yield from self.run_local_search(self.best_point, self.best_cost)
        if not is_continuous:
            return
        if self.dimension_count == 1 or (
            yield from self.track_search(is_separable(self.best_point, self.best_cost, self.rng))
        ):
            yield from self.track_search(run_coordinate_search(self.best_point, self.best_cost))
            yield from self.run_local_search(self.best_point, self.best_cost)
        if self.dimension_count <= 4:  # Restarts are cheap in few dimensions.
            yield from self.restart_local_search()
            yield from self.restart_local_search()

    def run_cma_phase(self, mean: Array, population_size: float) -> SearchGenerator[None]:
        """Run CMA-ES once, and refine its solution if that is the best so far."""
        incumbent_cost = self.best_cost
        cma_search = run_cma(
            mean,
            0.25,
            max(int(population_size), self.parallelism),
            self.rng,
            min_evaluations=max(self.parallelism, round(population_size / 10)),
            incumbent_cost=incumbent_cost,
            level_counts=self.level_counts,
        )
        point, cost = yield from self.track_search(cma_search)
        if cost < incumbent_cost:
            yield from self.run_local_search(point, cost)

    def restart_local_search(self) -> SearchGenerator[float]:
        """Run a local search from the best of several random start points, and return its cost."""
        start_points = np.array([self.sample_start_point() for _ in range(max(8, self.parallelism))])
        costs = yield from self.track_search(evaluate_points(start_points))
        return (yield from self.run_local_search(start_points[costs.argmin()], float(costs.min())))

    def sample_start_point(self) -> Array:
        """Return a uniform sample, or `best_point` with two coordinates resampled."""
        random_point = self.rng.random(self.dimension_count)
        if self.rng.random() < 0.5:
            return random_point
        return np.where(self.rng.permutation(self.dimension_count) < 2, random_point, self.best_point)

    def run_local_search(self, point: Array, cost: float) -> SearchGenerator[float]:
        """Return the cost at the local minimum near `point`, or at the point where the search was pruned."""
        if math.isfinite(cost):
            _, cost = yield from self.track_search(
                run_mixed_integer_search(self.run_pruned_bfgs, self.level_counts, point, cost, max_rounds=2)
            )
        return cost

    def run_pruned_bfgs(self, point: Array, cost: float) -> SearchGenerator[Solution]:
        """Run BFGS until it converges, or until it improves too slowly to reach the best cost so far."""
        incumbent_cost = self.best_cost
        cost_history = [cost]

        def should_prune(current_cost: float, predicted_decrease: float) -> bool:
            cost_history.append(current_cost)
            if len(cost_history) <= 3:
                return False
            recent_decrease = cost_history[-3] - current_cost
            return current_cost - 10 * max(predicted_decrease, recent_decrease) > incumbent_cost

        return run_bfgs(point, cost, should_prune)

    def track_search[T](self, generator: SearchGenerator[T]) -> SearchGenerator[T]:
        """Delegate to `generator`, and update the evaluation count and the best solution."""
        try:
            points = next(generator)
            while True:
                costs = yield points
                self.evaluation_count += len(costs)
                if costs.min() < self.best_cost:
                    self.best_point, self.best_cost = points[costs.argmin()], float(costs.min())
                points = generator.send(costs)
        except StopIteration as stop_iteration:
            result: T = stop_iteration.value
            return result
