"""Classify's frames and report. Charts are imported on first use, since the command draws none."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glassbead.formatting import format_count
from glassbead.labs import prediction_form
from glassbead.labs.base import Event, Presenter
from glassbead.labs.classify import report
from glassbead.labs.classify.examples import describe_task
from glassbead.labs.split_choices import list_split_choices
from glassbead.labs.tables import build_table_preview
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.tasks.classify.column_selection import is_label_column
from glassbead.tasks.classify.task import ClassifyTask
from glassbead.views import Changes, Frame, Group, Paragraph, View

if TYPE_CHECKING:
    from glassbead.labs.classify.charts import ClassifyCharts
    from glassbead.tasks.base import DataTable

EXAMPLE_STEPS_PER_SECOND = {"linear": 6.0, "tree": 3.0, "boosting": 15.0, "network": 40.0}
COST_DESCRIPTION = "log loss: how little it believed the right answers"


class ClassifyPresenter(Presenter[ClassifyTask]):
    autorun = True
    needs_every_move = True

    def __init__(self, task: ClassifyTask) -> None:
        super().__init__(task)
        self._prediction_form = prediction_form.PredictionForm(self._build_prediction_views)
        self._evaluation_key: Any = None
        self._evaluation_views: list[View] = []

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        """An example is throttled while the active candidate is the one that is drawn."""
        selection = self.task.state.selection
        candidate = selection.active_candidate
        if not self.task.example_name or candidate not in (selection.best_candidate, selection.candidates[0]):
            return None
        assert candidate
        speedup = 3 if self.task.settings.points or len(selection.candidates) > 1 else 1
        return EXAMPLE_STEPS_PER_SECOND[candidate.method] * speedup * (1 + candidate.round_index / 40)

    def render_frame(self) -> Frame:
        task, selection = self.task, self.task.state.selection
        snapshot = selection.current_snapshot
        method = snapshot.raw_model.method if snapshot else selection.candidates[0].method
        model_description, search_description = LEARNER_SPECS[method].descriptions
        return Frame(
            describe_task(task.example_name, task.dataset.target_name, len(task.dataset.table.columns)),
            (model_description, COST_DESCRIPTION, search_description),
            self._charts.build_views(selection, task.settings),
            list(self._iterate_summary_views()),
            list(self._iterate_detail_views()),
            task.get_status(),
        )

    def build_report(self) -> Sequence[View]:
        task, model = self.task, self.task.get_model()
        views: list[View] = []
        if task.example_name:
            source = "the Palmer penguins" if task.example_name == "penguins" else "made-up rows"
            views.append(Paragraph(f"No file was given, so this is a worked example, on {source}.", "quiet"))
        views += self._iterate_summary_views()
        if reader_notes := task.column_selection.table.notes:
            views.append(Paragraph("\n".join(reader_notes), "warn"))
        if prediction := task.predict_query_row():
            views.append(Group(self._build_prediction_views(prediction), title="Prediction"))
        if len(task.state.selection.candidates) > 1:
            views.append(report.build_comparison_table(task.state.selection))
        views += self._iterate_evaluation_views()
        if model and model.method == "linear":
            from glassbead.labs.classify.model_inspection import build_weights_view

            views.append(build_weights_view(model))
        return views

    def build_download(self, file_name: str) -> DataTable:
        model = self.task.get_model()
        if model is None:
            raise KeyError(file_name)
        return prediction_form.build_predictions_table(model, self.task.settings, self.task.inputs)

    def handle_event(self, event: Event) -> Changes | None:
        return prediction_form.handle_form_event(event) or self._charts.handle_event(
            event, self.task.settings
        )

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        table, axis_names = self.task.column_selection.table, self._charts.axis_names
        return {
            "y": self._target_choices,
            "x": [name for name in table.names if name != self.task.dataset.target_name],
            "across": axis_names,
            "up": axis_names,
            "sheet": table.sheets,
            **list_split_choices(table, self.task.dataset.target_name),
        }

    def get_hidden_settings(self) -> Collection[str]:
        names = []
        if self._charts.point_editor:
            names += ["y", "x"]
        elif self.task.example_name == "requests":
            names.append("y")
        if len(self._charts.axis_names) < 3:
            names += ["across", "up"]
        return names

    @cached_property
    def _charts(self) -> ClassifyCharts:
        from glassbead.labs.classify.charts import ClassifyCharts

        return ClassifyCharts(self.task.column_selection, self.task.example_name)

    @cached_property
    def _target_choices(self) -> list[str]:
        columns, target_name = self.task.column_selection.table.columns, self.task.dataset.target_name
        return [column.name for column in columns if column.name == target_name or is_label_column(column)]

    @cached_property
    def _table_notes(self) -> list[View]:
        notes = list(self.task.column_selection.iterate_notes())
        return [Paragraph("\n".join(notes), "quiet")] if notes else []

    @cached_property
    def _table_preview(self) -> View:
        return build_table_preview(self.task.column_selection.table)

    def _iterate_summary_views(self) -> Iterator[View]:
        task, selection, metrics = self.task, self.task.state.selection, self.task.get_metrics()
        size_text = format_count(task.dataset.row_count, "row")
        if not task.example_name and not task.settings.y:
            yield Paragraph(
                f"Predicting {task.dataset.target_name}: a guess, since no target column was named."
            )
        if metrics is None:
            yield Paragraph(f"Starting to learn {task.dataset.target_name} from {size_text}.")
        else:
            yield from report.iterate_accuracy_views(metrics)
            if not task.example_name and metrics.test_count:
                yield Paragraph(task.dataset.split_plan.reason)
            if selection.done:
                model_text = f"The model to take away has since learnt from all {size_text}."
            else:
                model_text = "This is the best so far, from part of the rows."
            yield Paragraph(f"{task.explain_selection()} {model_text}".strip())
            if selection.done:
                yield from report.iterate_diagnostics(metrics, selection)
        if not task.example_name:
            yield from report.iterate_leak_warnings(task.column_selection, task.get_leak_free_metrics())
            yield from self._table_notes

    def _iterate_evaluation_views(self) -> Iterator[View]:
        task = self.task
        if metrics := task.get_metrics():
            yield from report.iterate_class_tables(metrics)
            if task.done:
                yield from report.iterate_error_analysis(
                    metrics, task.state.importances, task.column_selection.table
                )
        if (model := task.get_model()) and model.method == "tree":
            from glassbead.labs.classify.model_inspection import build_tree_rules

            yield build_tree_rules(model)

    def _iterate_detail_views(self) -> Iterator[View]:
        task, selection = self.task, self.task.state.selection
        if len(selection.candidates) > 1:
            yield report.build_comparison_table(selection)
        if model := task.get_model():
            yield self._prediction_form.build_view(model, self._charts.fields, task.settings, task.inputs)
        cache_key = selection.evaluated_snapshot, selection.best_snapshot, selection.done, task.done
        if self._evaluation_key != cache_key:
            self._evaluation_key, self._evaluation_views = cache_key, list(self._iterate_evaluation_views())
        yield from self._evaluation_views
        if not task.example_name:
            yield self._table_preview

    def _build_prediction_views(self, prediction: Mapping[str, Any]) -> list[View]:
        return report.build_prediction_views(self.task.dataset, prediction)
