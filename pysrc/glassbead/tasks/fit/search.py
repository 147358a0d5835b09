"""The tasks that find a linear model by search. Their model is the best point so far."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.errors import InputError
from glassbead.formatting import format_count, format_number
from glassbead.models.linear import LinearModel
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit.linear import LinearTask
from glassbead.tasks.fit.metrics import RegressionMetrics
from glassbead.tasks.fit.optimisers import DescentSearch, LossSurface, ZoomingGridSearch
from glassbead.tasks.fit.settings import FitSettings, parse_start_values

MAX_START_MAGNITUDE = 1e100


class SearchTask(LinearTask):
    @abstractmethod
    def get_best_point(self) -> tuple[LossSurface, FloatArray]:
        """Return the surface that is searched, and the best point on it so far."""

    @property
    def converged(self) -> bool:
        """Whether the model equals the exact fit, whose standard errors and test metrics then apply."""
        return False

    def get_surface(self, is_scaled: bool) -> LossSurface:
        return self._cache.get_or_compute(
            "surface", is_scaled, lambda: LossSurface(self.exact_fit, is_scaled)
        )

    def get_model(self) -> LinearModel:
        if self.is_factorising:
            return self.exact_fit.model
        surface, point = self.get_best_point()
        return self._cache.get_or_compute(
            "model", (surface, point.tolist()), lambda: surface.create_model(point, self.converged)
        )

    def get_metrics(self) -> RegressionMetrics:
        metrics = self.exact_fit.compute_training_metrics(self.get_model().weights)
        return (
            replace(self.exact_fit.metrics, loss=metrics.loss, r2=metrics.r2) if self.converged else metrics
        )


class GradientDescentTask(SearchTask):
    """With `raise_on_divergence` false, a diverging descent ends and keeps its best point."""

    def __init__(
        self,
        settings: FitSettings,
        inputs: TaskInputs,
        fixed_settings: Mapping[str, Any] | None = None,
        raise_on_divergence: bool = True,
    ) -> None:
        self.raise_on_divergence = raise_on_divergence
        super().__init__(settings, inputs, fixed_settings)

    @property
    def converged(self) -> bool:
        return not self.is_factorising and bool(self.state.search.converged)

    def step(self) -> None:
        super().step()
        descent = self.state.search
        if descent and descent.diverged and self.raise_on_divergence:
            safe_rate = descent.surface.get_safe_rate()
            raise InputError(self.describe_divergence(), {"Use a safe rate": {"rate": safe_rate}})

    def get_best_point(self) -> tuple[LossSurface, FloatArray]:
        descent: DescentSearch = self.state.search
        return descent.surface, descent.get_best_point()

    def get_notes(self) -> list[str]:
        descent = self.state.search
        if descent and descent.done and not descent.converged:
            return [*super().get_notes(), "Descent did not converge, so this is not the best fit."]
        return super().get_notes()

    def describe_divergence(self) -> str:
        descent: DescentSearch = self.state.search
        return (
            f"The learning rate {format_number(descent.learning_rate)} is too high: each step overshoots the bottom "
            "by at least as much as the last, so descent diverges. Here it must be below "
            f"{format_number(descent.surface.max_stable_rate, 3)}."
        )

    def _create_search(self) -> DescentSearch:
        surface = self.get_surface(self.settings.scale)
        start_point = self._get_start_point(surface)
        learning_rate = self.settings.rate or surface.get_safe_rate()
        return DescentSearch(surface, start_point, learning_rate, self.settings.steps)

    def _get_start_point(self, surface: LossSurface) -> FloatArray:
        settings, term_names = self.effective_settings, self.design.term_names
        if len(settings.bead) == len(term_names):
            parameters = np.array(settings.bead)
        elif self.is_example and self.is_straight_line:
            parameters = np.array([settings.b, settings.k])
        else:
            parameters = surface.to_parameters(surface.get_default_start())
        if not settings.bead:
            names = [*term_names, "b", "k"] if self.is_straight_line else term_names
            for name, value in parse_start_values(settings, names).items():
                parameters[names.index(name) % len(term_names)] = value
        point = surface.to_point(np.clip(parameters, -MAX_START_MAGNITUDE, MAX_START_MAGNITUDE))
        return np.clip(point, -MAX_START_MAGNITUDE, MAX_START_MAGNITUDE)

    def _get_search_status(self) -> str:
        descent: DescentSearch = self.state.search
        if descent.converged or descent.diverged:
            outcome = "Converged" if descent.converged else "Diverged"
            return f"{outcome} after {format_count(descent.iteration_count, 'step')}"
        return f"Step {descent.iteration_count:,}"

    def _get_search_fields(self) -> dict[str, Any]:
        descent = self.state.search
        return super()._get_search_fields() | {
            "steps": descent.iteration_count if descent else 0,
            "rate": descent.learning_rate if descent else None,
            "converged": self.converged,
        }


class GridSearchTask(SearchTask):
    def get_best_point(self) -> tuple[LossSurface, FloatArray]:
        """Before the first evaluation, the best point is the grid's first."""
        search: ZoomingGridSearch = self.state.search
        if search.best_point is None:
            return search.surface, np.array([axis[0] for axis in search.optimiser.axes])
        return search.surface, search.best_point

    def get_progress(self) -> float | None:
        search: ZoomingGridSearch | None = self.state.search
        if search and search.is_integer_grid:
            return search.evaluation_count / search.optimiser.point_count
        return super().get_progress()

    def _create_search(self) -> ZoomingGridSearch:
        grid = self.settings.grid
        is_integer_grid = grid == "whole" or (grid == "auto" and self.is_example and self.is_straight_line)
        return ZoomingGridSearch(self.get_surface(is_scaled=not is_integer_grid), is_integer_grid)

    def _get_search_status(self) -> str:
        search: ZoomingGridSearch = self.state.search
        if search.is_integer_grid:
            return f"Tried {search.evaluation_count:,} of {search.optimiser.point_count:,}"
        return f"Tried {search.evaluation_count:,} on grid {search.grid_count}"

    def _get_search_fields(self) -> dict[str, Any]:
        search = self.state.search
        return super()._get_search_fields() | {"tries": search.evaluation_count if search else 0}
