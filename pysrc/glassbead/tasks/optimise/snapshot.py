"""A read-only view of a search run after a number of trials, and the trials as a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from glassbead.engines.optimisers.analysis import (
    BestTrial,
    Sensitivity,
    compute_sensitivities,
    estimate_sensitivities,
    find_best_trial,
)
from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.history import PURPOSE_LABELS, TrialHistory
from glassbead.engines.optimisers.search_run import SearchRun
from glassbead.engines.optimisers.space import Parameter
from glassbead.tasks.base import DataTable


@dataclass(eq=False, repr=False)
class SearchSnapshot:
    """The first `trial_count` trials of `run`.

    Attributes:
        method: The requested method. `run.method` differs if "auto" resolved to "exhaustive".
        sign: The factor from the run's costs to the function's values: -1 when maximising.
    """

    method: str
    run: SearchRun
    trial_count: int
    sign: float

    @property
    def history(self) -> TrialHistory:
        return self.run.history

    @cached_property
    def best_trial(self) -> BestTrial | None:
        return find_best_trial(self.history, self.trial_count)

    @property
    def best_parameters(self) -> dict[str, Any]:
        return self.run.space.decode_point(self.best_trial.point) if self.best_trial else {}

    @property
    def best_value(self) -> float:
        """The function's value at the best point; with noise, its estimated mean."""
        return self.sign * self.best_trial.cost + 0.0 if self.best_trial else math.nan  # -0.0 becomes 0.0

    @property
    def best_observed_value(self) -> float:
        """The best value of any single trial."""
        best_index = self.history.get_best_index(self.trial_count)
        return math.nan if best_index is None else self.sign * self.history.costs[best_index]

    @property
    def failure_count(self) -> int:
        return self.history.costs[: self.trial_count].count(math.inf)

    @cached_property
    def sensitivities(self) -> list[Sensitivity]:
        if self.best_trial is None:
            return []
        find_sensitivities = estimate_sensitivities if self.run.method == "bayes" else compute_sensitivities
        return find_sensitivities(self.run.space, self.history, self.trial_count, self.best_trial)

    def get_trial_parameters(self, trial_index: int) -> dict[str, Any]:
        return self.run.space.decode_point(self.history.get_point(trial_index))


def find_best_snapshot(snapshots: Sequence[SearchSnapshot]) -> SearchSnapshot:
    """Return the snapshot with the lowest cost. A tie goes to the one that reached it in the fewest trials."""

    def get_sort_key(snapshot: SearchSnapshot) -> tuple[float, int]:
        best_index = snapshot.history.get_best_index(snapshot.trial_count)
        if snapshot.best_trial is None or best_index is None:
            return math.inf, snapshot.trial_count
        return snapshot.best_trial.cost, best_index

    return min(snapshots, key=get_sort_key)


def build_trial_table(snapshots: Sequence[SearchSnapshot]) -> DataTable:
    """Return one row per trial: its number, parameters, value (None if it failed), method and purpose."""
    space = snapshots[0].run.space
    trial_numbers: list[int] = []
    values: list[float | None] = []
    methods: list[str] = []
    purposes: list[str] = []
    for snapshot in snapshots:
        history, trial_count, sign = snapshot.history, snapshot.trial_count, snapshot.sign
        trial_numbers += range(1, trial_count + 1)
        values += [sign * cost if cost < math.inf else None for cost in history.costs[:trial_count]]
        methods += [snapshot.method] * trial_count
        purposes += [PURPOSE_LABELS[purpose] for purpose in history.purposes[:trial_count]]
    points = np.vstack([snapshot.history.get_points(slice(snapshot.trial_count)) for snapshot in snapshots])
    parameter_columns = map(_decode_column, space.parameters, points.T, strict=True)
    number_header, *trailing_headers = (
        f"{name}_" if name in space.names else name for name in ("evaluation", "cost", "method", "purpose")
    )
    return DataTable(
        [number_header, *space.names, *trailing_headers],
        [trial_numbers, *parameter_columns, values, methods, purposes],
    )


def _decode_column(parameter: Parameter, coordinates: Array) -> Array | list[Any]:
    """Return the values at `coordinates`, as numbers or JSON types."""
    if not (parameter.values or parameter.step):
        return parameter.decode_coordinates(coordinates)
    from glassbead.inputs.objective_function import to_builtin

    unique_coordinates, inverse_indices = np.unique(coordinates, return_inverse=True)
    unique_values = [
        to_builtin(parameter.decode_coordinate(coordinate)) for coordinate in unique_coordinates.tolist()
    ]
    return [unique_values[index] for index in inverse_indices.tolist()]
