"""Particle swarm optimisation (Kennedy and Eberhart, 1995), with Clerc and Kennedy's (2002) constants."""

import math
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array, Optimiser

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class ParticleSwarm(Optimiser):
    """Each particle has inertia, and accelerates towards its personal best and the global best.

    The initial positions are Gaussian, with `mean` and `standard_deviation`; if `bounded`, they are
    uniform in the unit cube.
    """

    def __init__(
        self,
        mean: ArrayLike,
        standard_deviation: ArrayLike,
        rng: np.random.Generator,
        *,
        population_size: int = 30,
        inertia: float = 0.73,
        acceleration: float = 1.5,
        bounded: bool = False,
    ) -> None:
        super().__init__()
        self.rng = rng
        self.inertia = inertia
        self.acceleration = acceleration
        self.bounded = bounded
        centre = np.asarray(mean, dtype=float)
        scale = np.asarray(standard_deviation, dtype=float)
        shape = (population_size, len(centre))
        self.positions = rng.random(shape) if bounded else centre + scale * rng.standard_normal(shape)
        self.velocities = 0.5 * scale * rng.standard_normal(shape)
        self.personal_best_points = self.positions.copy()
        self.personal_best_costs = np.full(population_size, math.inf)

    def propose_points(self) -> Array:
        return self.positions

    def update_state(self, points: Array, costs: Array) -> None:
        has_improved = costs <= self.personal_best_costs
        self.personal_best_points[has_improved] = points[has_improved]
        self.personal_best_costs[has_improved] = costs[has_improved]
        if self.best_point is None and self.bounded:  # No cost has been finite, so there is no global best.
            self.positions = self.rng.random(points.shape)
            return
        global_best_point = self.personal_best_points[self.personal_best_costs.argmin()]
        cognitive_weights, social_weights = self.acceleration * self.rng.random((2, *points.shape))
        self.velocities = (
            self.inertia * self.velocities
            + cognitive_weights * (self.personal_best_points - points)
            + social_weights * (global_best_point - points)
        )
        self.positions = points + self.velocities
        if self.bounded:  # At a bound, clip the position, and reverse and halve the velocity.
            self.velocities[(self.positions < 0) | (self.positions > 1)] *= -0.5
            self.positions = self.positions.clip(0, 1)
