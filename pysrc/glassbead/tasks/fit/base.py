"""The base of Fit's tasks: the dataset, the result, and the table of residuals."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy, deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glassbead.formatting import format_number
from glassbead.inputs.table import Table
from glassbead.models.regression import RegressionModel
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.fit.cache import LatestValueCache
from glassbead.tasks.fit.dataset import RegressionDataset
from glassbead.tasks.fit.example import PREDICTION_AGE, create_example_table
from glassbead.tasks.fit.metrics import RegressionMetrics
from glassbead.tasks.fit.settings import FitSettings
from glassbead.tasks.prediction import parse_assignments, predict_row
from glassbead.tasks.tables import load_table, to_data_table

if TYPE_CHECKING:
    from glassbead.models.base import TableModel


class FitTask(Task[FitSettings]):
    """Fits the table in `inputs`, or the worked example if there is none."""

    dataset: RegressionDataset
    #: Replaces the line breaks of the equation in the result.
    equation_separator = " "

    def __init__(self, settings: FitSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        table = load_table(inputs, settings)
        self.is_example = table is None
        self._cache = LatestValueCache()
        self._initialise_state(table or create_example_table(settings))

    def __deepcopy__(self: Any, memo: dict[int, Any]) -> Any:
        """Copy `state` and share the constants, so that a task can be part of another task's state."""
        clone = copy(self)
        clone.state = deepcopy(self.state, memo)
        return clone

    @abstractmethod
    def _initialise_state(self, table: Table) -> None:
        """Set `dataset` and `state` for a new fit to `table`."""

    @abstractmethod
    def get_model(self) -> TableModel | None:
        """Return the best model so far: the identical object for as long as it is unchanged."""

    @abstractmethod
    def get_metrics(self) -> RegressionMetrics | None:
        """Return the metrics of `get_model`, or None if there is no model yet."""

    @abstractmethod
    def _get_search_fields(self) -> dict[str, Any]:
        """Return the result's keys that depend on the kind of model and search."""

    def reload_example(self) -> None:
        """Restart on the worked example's current points."""
        self._cache.clear()
        self._initialise_state(create_example_table(self.settings))

    def has_model(self) -> bool:
        return self.get_model() is not None

    def get_notes(self) -> list[str]:
        return self.dataset.notes

    @property
    def is_target_guessed(self) -> bool:
        return not self.is_example and not self.settings.y

    def get_input_names(self) -> list[str]:
        return ["age"] if self.is_example else [column.name for column in self.dataset.input_columns]

    def validate_prediction_row(self) -> None:
        """Raise InputError if `settings.at` names a column that is not an input."""
        parse_assignments(self.settings.at, self.get_input_names(), "column")

    def predict_requested_row(self) -> tuple[dict[str, str], dict[str, Any]] | None:
        """Return the row in `settings.at`, or the worked example's default row, and the model's output."""
        model = self.get_model()
        if not model or not (self.settings.at or self.is_example):
            return None
        if self.settings.at:
            names = self.get_input_names()
            row = dict.fromkeys(names, "") | parse_assignments(self.settings.at, names)
        else:
            row = {"age": format_number(PREDICTION_AGE)}
        return row, predict_row(model, row)

    def get_result(self) -> dict[str, Any]:
        model, metrics, dataset = self.get_model(), self.get_metrics(), self.dataset
        result: dict[str, Any] = {
            "parameters": model.get_parameters() if isinstance(model, RegressionModel) else []
        }
        if metrics:
            result |= metrics.to_dict()
        else:
            result |= {"loss": None, "r2": None, "rows": dataset.row_count, "held_out": None}
        result |= dataset.split_plan.to_dict()
        result["transform"] = "log" if self.settings.transform == "log" else "none"
        result |= {"giveaways": [], "without_giveaways": None}
        result["target"] = dataset.target.name
        result["columns"] = [column.name for column in dataset.input_columns]
        if isinstance(model, RegressionModel):
            result["equation"] = model.format_equation().replace("\n  ", self.equation_separator)
        result |= self._get_search_fields()
        if prediction := self.predict_requested_row():
            row, output = prediction
            result["at"] = {"row": row, **output}
        result["notes"] = [*dataset.source_table.notes, *self.get_notes()]
        return result

    def get_data_table(self) -> DataTable | None:
        model = self.get_model()
        return ResidualTable(model, self.dataset.to_table(), self.dataset.row_indices) if model else None


class ResidualTable(DataTable):
    """Each fitted row with its prediction and residual. The columns are computed on first access."""

    def __init__(self, model: TableModel, table: Table, row_indices: Any) -> None:
        self.header = ["row", *table.names, "prediction", "residual"]
        self._model = model
        self._table = table
        self._row_indices = row_indices

    @cached_property
    def columns(self) -> Sequence[Any]:  # type: ignore[override]
        predictions = self._model.predict_columns(self._table)["prediction"]
        residuals = self._table.columns[-1].values - predictions
        return [self._row_indices + 1, *to_data_table(self._table).columns, predictions, residuals]
