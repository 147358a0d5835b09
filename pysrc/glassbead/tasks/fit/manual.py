"""The line that the user sets with two sliders, and a random search as its baseline."""

import numpy as np

from glassbead.engines.optimisers.random_search import RandomSearch
from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_count
from glassbead.tasks.fit.optimisers import LossSurface
from glassbead.tasks.fit.search import SearchTask
from glassbead.tasks.fit.settings import FitSettings
from glassbead.tasks.settings import get_controls

MAX_EVALUATIONS = 100


class RandomSearchBaseline:
    """Uniform random search between `lower_bounds` and `upper_bounds`, rounded to one decimal place."""

    def __init__(
        self, surface: LossSurface, lower_bounds: FloatArray, upper_bounds: FloatArray, seed: int
    ) -> None:
        self.surface = surface
        self.lower_bounds = lower_bounds
        self.upper_bounds = upper_bounds
        self.seed = seed
        self.optimiser: RandomSearch | None = None
        self.latest_point = self.best_point = lower_bounds

    @property
    def evaluation_count(self) -> int:
        return self.optimiser.evaluation_count if self.optimiser else 0

    @property
    def done(self) -> bool:
        return self.evaluation_count >= MAX_EVALUATIONS

    def step(self) -> None:
        # Created on first use, because importing numpy.random would delay the first frame.
        self.optimiser = self.optimiser or RandomSearch(2, np.random.default_rng(self.seed))
        self.latest_point = self._scale_to_bounds(self.optimiser.ask()[0])
        self.optimiser.tell([self.surface.compute_loss(self.latest_point)])
        self.best_point = self._scale_to_bounds(self.optimiser.best_point)

    def _scale_to_bounds(self, unit_point: FloatArray | None) -> FloatArray:
        assert unit_point is not None
        return np.round(self.lower_bounds + unit_point * (self.upper_bounds - self.lower_bounds), 1)


class ManualFitTask(SearchTask):
    """The model is the line with the settings `k` and `b`. Steps advance only the baseline."""

    def get_best_point(self) -> tuple[LossSurface, FloatArray]:
        return self.get_surface(is_scaled=False), np.array([self.settings.b, self.settings.k])

    def _create_search(self) -> RandomSearchBaseline:
        sliders = [get_controls(FitSettings)[name] for name in ("b", "k")]
        lower_bounds, upper_bounds = np.array(
            [[slider.minimum, slider.maximum] for slider in sliders], dtype=float
        ).T
        surface = self.get_surface(is_scaled=False)
        return RandomSearchBaseline(surface, lower_bounds, upper_bounds, self.settings.seed)

    def _get_search_status(self) -> str:
        evaluation_count = self.state.search.evaluation_count
        return format_count(evaluation_count, "blind guess", "blind guesses") if evaluation_count else ""
