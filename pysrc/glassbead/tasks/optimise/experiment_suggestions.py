"""Suggests the next experiments from a table of past ones. The table is the only state."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.engines.optimisers.bayesian import (
    CostModel,
    can_fit_model,
    count_initial_points,
    estimate_max_gain,
    propose_points,
)
from glassbead.errors import InputError
from glassbead.inputs.table import Table
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.optimise.experiment_log import read_experiment_log
from glassbead.tasks.settings import define_setting
from glassbead.tasks.tables import TableSettings, load_table

if TYPE_CHECKING:
    from glassbead.models.base import Model

INTERVAL_DEVIATIONS = 1.28  # a central interval of 80%
#: The search has converged when the expected gain is below this fraction of the gain over the median trial.
MIN_RELATIVE_GAIN = 0.01
MAX_NEIGHBOUR_DISTANCE = 0.2  # on every axis, as a fraction of its range


@dataclass(frozen=True, kw_only=True)
class SuggestSettings(TableSettings):
    y: str = define_setting(
        "",
        "Result",
        "The column of results. By default, one named like a result, or else the last that holds numbers.",
    )
    x: tuple[str, ...] = define_setting(
        (), "Settings", "The columns to vary, besides those with a range. By default, every one that varies."
    )
    space: tuple[str, ...] = define_setting(
        (), "Ranges", "NAME=RANGE, such as sugar=50..200. By default, the range that has been tried."
    )
    maximise: bool = define_setting(False, "Maximise", "Look for the highest result, not the lowest.")
    count: int = define_setting(1, "Count", "How many experiments to suggest.", minimum=1, maximum=100)


class Suggestion(NamedTuple):
    """`reason` is "spread" before there is a model; then "refine" near the best trial, or "explore".

    `interval` is the predicted result's 80% interval, if there is a model.
    """

    parameters: dict[str, Any]
    reason: str
    interval: tuple[float, float] | None


class SuggestTask(Task[SuggestSettings]):
    """It has no steps. A row with a blank result is pending, and is not suggested again."""

    def __init__(self, settings: SuggestSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        table = load_table(inputs, settings)
        if table is None and not settings.space:
            raise InputError("There is no table of experiments and no space. Give either, or both.")
        self.log = log = read_experiment_log(table or Table([]), settings.space, settings.y, settings.x)
        self.space = log.space
        self.sign = -1.0 if settings.maximise else 1.0
        is_usable = np.isfinite(log.points).all(axis=1)
        if log.table.rows and not settings.x:  # The name of a range may be misspelt.
            for name in self.space.names:
                log.table.column(name)
        self.skipped_rows = np.flatnonzero(~is_usable)
        self.trial_rows = np.flatnonzero(is_usable & ~np.isnan(log.results))
        self.pending_rows = np.flatnonzero(is_usable & np.isnan(log.results))
        self.pending_points = log.points[self.pending_rows]
        self.points = log.points[self.trial_rows]
        results = log.results[self.trial_rows]
        self.costs = np.where(np.isfinite(results), self.sign * results, np.inf)
        self.best_row = int(self.trial_rows[self.costs.argmin()]) if np.isfinite(self.costs).any() else None

    @property
    def done(self) -> bool:
        return True

    def step(self) -> None:
        """Do nothing."""

    @cached_property
    def cost_model(self) -> CostModel | None:
        if not can_fit_model(self.space, self.costs):
            return None
        return CostModel(self.space, self.points, self.costs, is_descriptive=True)

    @cached_property
    def suggested_points(self) -> Any:
        settings = self.settings
        return propose_points(
            self.space, self.points, self.costs, self.pending_points, settings.count, settings.seed
        )

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        suggestions = []
        for point in self.suggested_points:
            reason, interval = "spread", None
            if model := self.cost_model:
                distances = np.abs(point - self.points[self.costs.argmin()])
                distances = np.where(model.process.is_categorical, distances > 0, distances)
                reason = "refine" if distances.max() <= MAX_NEIGHBOUR_DISTANCE else "explore"
                low, high = sorted(
                    self.sign * float(model.predict_costs(point[None], sign * INTERVAL_DEVIATIONS)[0])
                    for sign in (-1, 1)
                )
                interval = low, high
            suggestions.append(Suggestion(self.space.decode_point(point), reason, interval))
        return suggestions

    @cached_property
    def has_converged(self) -> bool:
        """Whether no untried point is left, or the best of them is expected to gain almost nothing."""
        if not len(self.suggested_points):
            return True
        finite_costs = self.costs[np.isfinite(self.costs)]
        if self.cost_model is None or len(finite_costs) < 2 * count_initial_points(self.space) + 2:
            return False
        expected_gain = estimate_max_gain(self.cost_model, self.settings.seed)
        return bool(expected_gain < MIN_RELATIVE_GAIN * (np.median(finite_costs) - finite_costs.min()))

    @cached_property
    def names_at_bound(self) -> list[str]:
        """The influential parameters whose best trial is at an end of their range."""
        from glassbead.engines.optimisers.analysis import MIN_MODELLED_EFFECT, find_active_bound

        if not self.effects:
            return []
        threshold = MIN_MODELLED_EFFECT * max(self.effects.values())
        return [
            parameter.name
            for parameter, coordinate in zip(
                self.space.parameters, self.points[self.costs.argmin()], strict=True
            )
            if self.effects[parameter.name] > threshold and find_active_bound(parameter, coordinate)
        ]

    @cached_property
    def effects(self) -> dict[str, float]:
        """The modelled change in the result over each parameter's range, with the others at their best."""
        if self.cost_model is None:
            return {}
        effects = self.cost_model.estimate_effects(self.points[self.costs.argmin()])
        return dict(zip(self.space.names, effects, strict=True))

    def get_result(self) -> dict[str, Any]:
        best_row = self.best_row
        return {
            "suggestions": [suggestion.parameters for suggestion in self.suggestions],
            "best": None if best_row is None else self.log.get_parameters(best_row),
            "cost": None if best_row is None else float(self.log.results[best_row]),
            "y": self.log.result_name,
            "trials": len(self.costs),
            "failures": int(np.isinf(self.costs).sum()),
            "skipped_rows": (self.skipped_rows + 1).tolist(),
            "effects": self.effects,
            "converged": self.has_converged,
        }

    def has_model(self) -> bool:
        return self.best_row is not None

    def get_model(self) -> Model | None:
        from glassbead.models.best_parameters import BestParameters

        if self.best_row is None:
            return None
        parameters, result = self.log.get_parameters(self.best_row), float(self.log.results[self.best_row])
        return BestParameters(parameters, result, len(self.costs), self.settings.maximise)

    def get_data_table(self) -> DataTable:
        rows = [[*suggestion.parameters.values(), None] for suggestion in self.suggestions]
        return DataTable.from_rows([*self.space.names, self.log.result_name], rows)
