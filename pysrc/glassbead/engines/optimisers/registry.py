"""The optimisers by method name, configured for a search space. Each is imported on first use."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from glassbead.engines.optimisers.base import Optimiser
    from glassbead.engines.optimisers.space import SearchSpace

METHOD_LABELS = {
    "auto": "Auto",
    "exhaustive": "Exhaustive",
    "random": "Random",
    "descent": "Gradient descent",
    "quasi-newton": "Quasi-Newton",
    "nelder-mead": "Nelder–Mead",
    "swarm": "Particle swarm",
    "cross-entropy": "Cross-entropy",
    "cma": "CMA-ES",
    "bayes": "Bayesian",
}
DEFAULT_BATCH_SIZE = 64  # for methods that can propose any number of points at once


def create_optimiser(
    method: str, space: SearchSpace, rng: np.random.Generator, is_noisy: bool = False, parallelism: int = 1
) -> Optimiser:
    """Create the optimiser for any `method` but "exhaustive" and "bayes".

    Only "auto" uses `is_noisy` and `parallelism`.
    """
    dimension_count = len(space)
    centre = np.full(dimension_count, 0.5)
    if method == "random":
        from glassbead.engines.optimisers.random_search import RandomSearch

        return RandomSearch(dimension_count, rng, DEFAULT_BATCH_SIZE)
    if method == "swarm":
        from glassbead.engines.optimisers.swarm import ParticleSwarm

        particle_count = 2 * min(5 + dimension_count // 2, 20)  # even, so that two workers get equal loads
        return ParticleSwarm(centre, 0.3, rng, population_size=particle_count, inertia=0.6, bounded=True)
    if method == "cross-entropy":
        from glassbead.engines.optimisers.cross_entropy import CrossEntropy

        elite_count = min(5 + dimension_count // 2, 25)
        return CrossEntropy(
            centre,
            0.3,
            rng,
            population_size=4 * elite_count,
            elite_count=elite_count,
            smoothing=0.5,
            bounded=True,
        )

    from glassbead.engines.optimisers.generator_adapter import GeneratorOptimiser, search_with_restarts

    if method == "auto":
        from glassbead.engines.optimisers.portfolio import run_portfolio

        return GeneratorOptimiser(run_portfolio(space.level_counts, rng, is_noisy, parallelism))
    if method == "cma":
        from glassbead.engines.optimisers.cma import run_cma_with_restarts

        return GeneratorOptimiser(run_cma_with_restarts(dimension_count, rng))

    from glassbead.engines.optimisers.descent import run_finite_difference_descent
    from glassbead.engines.optimisers.mixed_integer_search import run_mixed_integer_search
    from glassbead.engines.optimisers.nelder_mead import run_nelder_mead
    from glassbead.engines.optimisers.quasi_newton import run_bfgs

    continuous_searches = {"descent": run_finite_difference_descent, "nelder-mead": run_nelder_mead}
    local_search = partial(
        run_mixed_integer_search, continuous_searches.get(method, run_bfgs), space.level_counts
    )
    return GeneratorOptimiser(search_with_restarts(local_search, centre, rng))
