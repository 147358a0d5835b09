"""The base of Fit's presenters: the frame's layout, the report, point editing and the prediction form."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.formatting import format_number
from glassbead.inputs.table import Column
from glassbead.labs import prediction_form
from glassbead.labs.base import Event, Presenter
from glassbead.labs.fit.examples import PointEditor
from glassbead.labs.fit.forecast_hint import FORECAST_HINT, is_time_column
from glassbead.labs.fit.report import build_metric_views, build_parameter_table, build_prediction_views
from glassbead.labs.split_choices import list_split_choices
from glassbead.labs.tables import build_table_preview
from glassbead.models.regression import RegressionModel
from glassbead.preprocessing.schema import ColumnSchema
from glassbead.tasks.base import DataTable
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.cache import LatestValueCache
from glassbead.tasks.fit.example import PREDICTION_AGE, parse_points
from glassbead.tasks.fit.settings import MODEL_SETTINGS
from glassbead.views import Button, ButtonRow, Changes, Code, FormField, Frame, Group, Paragraph, View

if TYPE_CHECKING:
    from glassbead.labs.fit.charts import FitCharts

COST_NAME = "mean squared error"
#: The settings that are hidden unless a presenter lists them as applicable.
OPTIONAL_SETTINGS = {
    *("method", "stage", "x", "start", "gaps", "scale", "rate", "steps", "grid", "rounds", "depth", "layers"),
    *MODEL_SETTINGS,
}
MAX_LEADING_EQUATION_LINES = 5  # a longer equation follows the metrics
MAX_UNFOLDED_EQUATION_LINES = 20
MAX_FIELD_CHOICES = 50


class FitPresenter[T: FitTask](Presenter[T]):
    def __init__(self, task: T) -> None:
        super().__init__(task)
        self.autorun = self._should_autorun()
        self._cache = LatestValueCache()
        self._point_editor = PointEditor()
        self._prediction_form = prediction_form.PredictionForm(self._build_prediction_views)

    @abstractmethod
    def _get_description(self) -> str:
        """Return the explanation for the learner."""

    @abstractmethod
    def _get_method_summary(self) -> tuple[str, str]:
        """Return the names of the model and of the search."""

    @abstractmethod
    def _get_applicable_settings(self) -> Collection[str]:
        """Return the members of OPTIONAL_SETTINGS to show."""

    @abstractmethod
    def _build_main_views(self) -> list[View]: ...

    @abstractmethod
    def _build_interpretation(self) -> list[View]:
        """Return what the model means, or how the search went, as text."""

    def _build_detail_views(self) -> list[View]:
        """Return the details that follow the prediction form and the parameter table."""
        return []

    def _get_result_cache_key(self) -> Any:
        """Return what the result views depend on, apart from the model."""
        return self.task.done

    def _should_autorun(self) -> bool:
        return True

    @property
    def _charts(self) -> FitCharts:
        from glassbead.labs.fit.charts import FitCharts

        task = self.task
        return self._cache.get_or_compute("charts", None, lambda: FitCharts(task.dataset, task.is_example))

    def render_frame(self) -> Frame:
        task, cache = self.task, self._cache
        model = task.get_model()
        main_views, detail_views = self._build_main_views(), self._build_detail_views()
        if task.is_example and task.settings.points:
            main_views = [
                *main_views,
                ButtonRow([Button("Put the four points back", changes={"points": ()})]),
            ]
        if model:
            fields = cache.get_or_compute("fields", None, self._create_fields)
            form = self._prediction_form.build_view(model, fields, task.settings, task.inputs)
            parameter_views = cache.get_or_compute("parameters", model, self._build_parameter_views)
            detail_views = [form, *parameter_views, *detail_views]
        if not task.is_example:
            detail_views.append(
                cache.get_or_compute("preview", None, lambda: build_table_preview(task.dataset.source_table))
            )
        result_views = cache.get_or_compute(
            "result", (model, self._get_result_cache_key()), self._build_result_views
        )
        model_name, search_name = self._get_method_summary()
        summary = model_name, COST_NAME, search_name
        return Frame(
            self._get_description(), summary, main_views, result_views, detail_views, task.get_status()
        )

    def build_report(self) -> Sequence[View]:
        table_notes = self.task.dataset.source_table.notes
        views = self._build_result_views()
        if table_notes:
            views.insert(self.task.is_target_guessed, Paragraph("\n".join(table_notes), "quiet"))
        views += self._build_parameter_views()
        if prediction := self.task.predict_requested_row():
            row, output = prediction
            row_text = ", ".join(f"{name} = {text}" for name, text in row.items() if text)
            views += [Paragraph(f"At {row_text}:"), *self._build_prediction_views(output)]
        return views

    def build_download(self, file_name: str) -> DataTable:
        model = self.task.get_model()
        if not model or file_name != prediction_form.PREDICTIONS_FILENAME:
            raise KeyError(file_name)
        return prediction_form.build_predictions_table(model, self.task.settings, self.task.inputs)

    def handle_event(self, event: Event) -> Changes | None:
        if self.task.is_example and event.name == "data" and event.kind in ("down", "move", "up"):
            return self._point_editor.handle_event(event, parse_points(self.task.settings))
        return prediction_form.handle_form_event(event)

    def on_settings_changed(self, names: Collection[str]) -> None:
        if self.task.is_example and "points" in names:
            self._cache.clear()
            self.task.reload_example()
            self.autorun = self._should_autorun()

    def on_activated(self) -> None:
        self.autorun = self._should_autorun()

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        dataset = self.task.dataset
        table = dataset.source_table
        return {
            "y": [column.name for column in table.columns if column.kind == "number"],
            "x": [name for name in table.names if name != dataset.target.name],
            "sheet": table.sheets,
            **list_split_choices(table, dataset.target.name),
        }

    def get_hidden_settings(self) -> Collection[str]:
        applicable = set(self._get_applicable_settings())
        if self.task.is_example:
            applicable.add("stage")
        return sorted(OPTIONAL_SETTINGS - applicable)

    def _build_result_views(self) -> list[View]:
        model, metrics, notes = self.task.get_model(), self.task.get_metrics(), self.task.get_notes()
        views = [*self._build_interpretation(), *(build_metric_views(metrics) if metrics else [])]
        if metrics and metrics.test_row_count and not self.task.is_example:
            views.append(Paragraph(self.task.dataset.split_plan.reason))
        if isinstance(model, RegressionModel):
            equation = Code(model.format_equation())
            line_count = equation.text.count("\n") + 1
            if line_count <= MAX_LEADING_EQUATION_LINES:
                views.insert(0, equation)
            elif line_count <= MAX_UNFOLDED_EQUATION_LINES:
                views.append(equation)
            else:
                views.append(
                    Group([equation], collapsed=True, title=f"The equation, of {line_count:,} terms")
                )
        if self.task.is_target_guessed:
            target_name = self.task.dataset.target.name
            views.insert(
                0, Paragraph(f"Predicting {target_name}: a guess, since no target column was named.")
            )
        if all(map(is_time_column, self.task.dataset.input_columns)):
            views.append(Paragraph(FORECAST_HINT, "warn"))
        if notes:
            views.append(Paragraph("\n".join(notes), "quiet"))
        return views

    def _build_parameter_views(self) -> list[View]:
        model = self.task.get_model()
        return build_parameter_table(model) if isinstance(model, RegressionModel) else []

    def _build_prediction_views(self, output: Mapping[str, Any]) -> list[View]:
        target = self.task.dataset.target
        target_std = self._cache.get_or_compute("target_std", None, target.values.std)
        return build_prediction_views(output, target.name, target_std)

    def _build_wide_residual_views(self) -> list[View]:
        model = self.task.get_model()
        if not model:
            return []
        return [
            self._cache.get_or_compute(
                "residuals", model, lambda: self._charts.build_residual_chart(model, 12, 3)
            )
        ]

    def _create_fields(self) -> list[FormField]:
        """Return the prediction form's fields, whose initial values are a typical row."""
        if self.task.is_example:
            return [FormField("age", format_number(PREDICTION_AGE))]
        return [_create_field(column) for column in self.task.dataset.sample_table.columns[:-1]]


def _create_field(column: Column) -> FormField:
    """Return a field whose initial value is the column's mode or median."""
    if column.missing_mask.all():
        return FormField(column.name)
    if not column.is_numeric:
        counts = np.bincount(column.codes[~column.missing_mask])
        frequent_codes = np.argsort(-counts, kind="stable")[:MAX_FIELD_CHOICES].tolist()
        labels = [column.labels[code] for code in frequent_codes if counts[code]]
        return FormField(column.name, labels[0], sorted(labels) if column.kind == "category" else ())
    sorted_indices = np.argsort(column.values)[: np.count_nonzero(~column.missing_mask)]
    median = column.select_rows([sorted_indices[len(sorted_indices) // 2]])
    text = median.cells()[0] if column.kind == "date" else f"{median.values[0]:.10g}"
    return FormField(column.name, ColumnSchema.from_column(column).localise_number(text))
