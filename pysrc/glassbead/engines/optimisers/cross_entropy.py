"""The cross-entropy method (Rubinstein, 1999), with Szita and Lőrincz's (2006) added noise."""

from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array, Optimiser

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class CrossEntropy(Optimiser):
    """Samples a population from a diagonal Gaussian, and refits the Gaussian to the elite samples.

    `noise` is added to each variance, and `smoothing` is the weight of the previous variance. Both
    prevent premature convergence. With noisy costs, `mean` is a better estimate than `best_point`.
    """

    def __init__(
        self,
        mean: ArrayLike,
        standard_deviation: ArrayLike,
        rng: np.random.Generator,
        *,
        population_size: int = 100,
        elite_count: int = 10,
        noise: float = 0.0,
        smoothing: float = 0.0,
        bounded: bool = False,
    ) -> None:
        super().__init__()
        self.mean = np.array(mean, dtype=float)
        self.standard_deviation = np.zeros_like(self.mean) + np.asarray(standard_deviation, dtype=float)
        self.rng = rng
        self.population_size = population_size
        self.elite_count = elite_count
        self.noise = noise
        self.smoothing = smoothing
        self.bounded = bounded

    def propose_points(self) -> Array:
        normal_samples = self.rng.standard_normal((self.population_size, len(self.mean)))
        points: Array = self.mean + self.standard_deviation * normal_samples
        return points.clip(0, 1) if self.bounded else points

    def update_state(self, points: Array, costs: Array) -> None:
        elite_indices = costs.argsort(kind="stable")[: self.elite_count]
        elite_points = points[elite_indices[np.isfinite(costs[elite_indices])]]
        if len(elite_points):
            variance = self.smoothing * self.standard_deviation**2 + (1 - self.smoothing) * elite_points.var(
                axis=0
            )
            self.mean = elite_points.mean(axis=0)
            self.standard_deviation = np.sqrt(variance + self.noise)
