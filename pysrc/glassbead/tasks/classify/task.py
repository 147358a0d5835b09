"""Select and train a classifier, score it on the test rows, and measure each column's importance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from glassbead.formatting import format_list
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.model_selection.metrics import ClassificationMetrics
from glassbead.preprocessing.schema import convert_labels
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.classify.column_selection import ColumnSelection
from glassbead.tasks.classify.familiarity import DetectorFitter
from glassbead.tasks.classify.prediction_table import PredictionTable
from glassbead.tasks.classify.settings import ClassifySettings, build_hyperparameters
from glassbead.tasks.prediction import parse_assignments, predict_row
from glassbead.tasks.tables import load_table

if TYPE_CHECKING:
    from glassbead.models.learner import LearnerModel
    from glassbead.serialization.archive import Archive


@dataclass
class ClassifyState:
    """`leak_free_selection` repeats `selection` without the columns that give the answer away, if any do."""

    selection: ModelSelection
    leak_free_selection: ModelSelection | None
    importances: dict[str, float] = field(default_factory=dict)


class ClassifyTask(Task[ClassifySettings]):
    """Classifies the input table; or, without one, the example in `settings.example`.

    Args:
        record_history: Whether to record training losses and the latest model, for charts.
        predict_at: Whether to validate `settings.at` and add its prediction to the result.
        checkpoint_unfinished_examples: If false, an example has no checkpoint until it is done. Replaying
            its steps is fast, and restores the exact step.
    """

    state: ClassifyState
    supports_jobs = True

    def __init__(
        self,
        settings: ClassifySettings,
        inputs: TaskInputs,
        *,
        record_history: bool = False,
        predict_at: bool = True,
        checkpoint_unfinished_examples: bool = True,
    ) -> None:
        super().__init__(settings, inputs)
        self.checkpoint_unfinished_examples = checkpoint_unfinished_examples
        table, input_names = load_table(inputs, settings), settings.x
        self.example_name = "" if table else settings.example
        if table is None:
            from glassbead.tasks.classify.examples import REQUEST_COLUMNS, create_example_table

            table = create_example_table(self.example_name, settings.seed, settings.points)
            if self.example_name == "requests" and not input_names and not settings.y:
                input_names = REQUEST_COLUMNS[:2]
        self.column_selection = ColumnSelection(
            table, settings, input_names, cross_validate=not self.example_name
        )
        self.dataset = self.column_selection.dataset
        methods = list(LEARNER_SPECS) if settings.model == "auto" else [settings.model]
        hyperparameters = build_hyperparameters(settings, bool(self.example_name))
        worker_count = 1 if record_history else settings.workers  # replayed steps must be reproducible
        leak_free_dataset = (
            None if self.example_name else self.column_selection.create_dataset_without_leaks()
        )
        self.state = ClassifyState(
            ModelSelection(self.dataset, methods, hyperparameters, record_history, worker_count),
            ModelSelection(leak_free_dataset, methods, hyperparameters, False, worker_count)
            if leak_free_dataset
            else None,
        )
        column_names = self.dataset.table.names
        self._importance_columns = column_names if len(self.dataset.test_rows) > 1 else []
        self._metrics: ClassificationMetrics | None = None
        self._metrics_key: Any = None
        self._model: LearnerModel | None = None
        self._model_key: Any = None
        self._detector_fitter = DetectorFitter(self.dataset)
        self._query_row: dict[str, str] = {}
        if predict_at and settings.at:  # parsed now, so that an error is reported before training
            self._query_row = dict.fromkeys(column_names, "") | parse_assignments(
                settings.at, column_names, "column"
            )

    @property
    def done(self) -> bool:
        state = self.state
        is_scored = state.selection.done and (not state.leak_free_selection or state.leak_free_selection.done)
        return is_scored and len(state.importances) == len(self._importance_columns)

    def step(self) -> None:
        state = self.state
        if not state.selection.done:
            state.selection.step()
        elif state.leak_free_selection and not state.leak_free_selection.done:
            state.leak_free_selection.step()
        elif metrics := self.get_metrics():
            column_name = self._importance_columns[len(state.importances)]
            state.importances[column_name] = metrics.compute_permutation_importance(column_name)

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        from glassbead.model_selection.jobs import create_jobs

        return create_jobs(self._list_selections(), worker_count)

    def apply_job_results(self, results: Sequence[Any]) -> None:
        from glassbead.model_selection.jobs import apply_job_results

        apply_job_results(self._list_selections(), results)

    def get_progress(self) -> float:
        state = self.state
        progress = state.selection.get_progress()
        if state.leak_free_selection:
            progress = (progress + state.leak_free_selection.get_progress()) / 2
        return 0.95 * progress + 0.05 * len(state.importances) / len(self.dataset.table.columns)

    def get_status(self) -> str:
        selection, leak_free_selection = self.state.selection, self.state.leak_free_selection
        if selection.done and leak_free_selection and not leak_free_selection.done:
            return f"Scoring without {format_list(self.column_selection.leaking_columns)}"
        return selection.get_status()

    def get_metrics(self) -> ClassificationMetrics | None:
        """Return the test metrics of the best model so far, or None before the first round."""
        selection = self.state.selection
        key = selection.evaluated_snapshot, selection.is_cross_validated
        if self._metrics_key != key:
            self._metrics_key, self._metrics = key, _compute_metrics(selection)
        return self._metrics

    def get_leak_free_metrics(self) -> ClassificationMetrics | None:
        """Return the metrics without the columns that give the answer away, once they are final."""
        selection = self.state.leak_free_selection
        return _compute_metrics(selection) if selection and selection.done else None

    def has_model(self) -> bool:
        return self.state.selection.best_snapshot is not None

    def get_model(self) -> LearnerModel | None:
        snapshot = self.state.selection.best_snapshot
        metrics = self.get_metrics()
        if self._model_key != (snapshot, metrics):
            held_out = metrics.probabilities if metrics else None
            self._model = self._detector_fitter.add_detector(snapshot.model, held_out) if snapshot else None
            self._model_key = snapshot, metrics
        return self._model

    def predict_query_row(self) -> dict[str, Any] | None:
        """Return the prediction for `settings.at`, or None if there is no such row or no model yet."""
        model = self.get_model() if self._query_row else None
        return predict_row(model, self._query_row) if model else None

    def get_result(self) -> dict[str, Any]:
        selection, dataset, metrics = self.state.selection, self.dataset, self.get_metrics()
        column_selection = self.column_selection
        result: dict[str, Any] = {
            "model": selection.best_candidate.method,
            "accuracy": metrics.accuracy if metrics else None,
            "baseline": metrics.baseline_accuracy if metrics else None,
            "rows": dataset.row_count,
            "test_rows": metrics.test_count if metrics else len(dataset.scored_rows),
            **dataset.split_plan.to_dict(),
            "repeats": metrics.repeat_count if metrics else 0,
            "without_giveaways": None,
            "target": dataset.target_name,
            "classes": convert_labels(dataset.classes, dataset.schema.label_type),
            "columns": dataset.table.names,
            "embedded": model.embedded_column_names if (model := self.get_model()) else [],
            "left_out": column_selection.exclusion_reasons,
            "giveaways": column_selection.leaking_columns,
            "notes": [*column_selection.table.notes, *column_selection.iterate_notes()],
            "reason": self.explain_selection(),
            "compared": [
                {
                    "model": candidate.method,
                    "loss": candidate.best_loss,
                    "accuracy": candidate.accuracy,
                    "rounds": candidate.best_round,
                }
                for candidate in selection.candidates
            ],
            "importance": self.state.importances,
        }
        if leak_free := self.get_leak_free_metrics():
            result["without_giveaways"] = {
                "model": leak_free.snapshot.raw_model.method,
                "accuracy": leak_free.accuracy,
                "interval": list(leak_free.accuracy_interval),
            }
        if metrics:
            result |= {
                "interval": list(metrics.accuracy_interval),
                "confusion": metrics.confusion_matrix.tolist(),
                "precision": dict(zip(dataset.classes, metrics.precision.tolist(), strict=True)),
                "recall": dict(zip(dataset.classes, metrics.recall.tolist(), strict=True)),
                "worst": metrics.worst_errors,
            }
        if prediction := self.predict_query_row():
            (label,) = convert_labels([prediction["prediction"]], dataset.schema.label_type)
            result["at"] = prediction | {"prediction": label}
        return result

    def explain_selection(self) -> str:
        """Return why the best candidate was selected, or "" if there is only one candidate."""
        selection = self.state.selection
        if len(selection.candidates) == 1:
            return ""
        best = selection.best_candidate
        title = LEARNER_SPECS[best.method].title
        alternatives = [
            candidate
            for candidate in selection.candidates
            if candidate is not best and candidate.best_snapshot
        ]
        if selection.active_candidate or not alternatives:
            return f"{title} is the best so far. Not every model has been tried in full."
        alternative = min(alternatives, key=lambda candidate: candidate.best_loss)
        losses = f"{best.best_loss:.3f}, against {alternative.best_loss:.3f} for {alternative.method}"
        if best.best_loss <= alternative.best_loss:
            return f"{title} was chosen because it has the least log loss in cross-validation: {losses}."
        return f"{title} was chosen as it is simpler, and about as low in cross-validated log loss: {losses}."

    def get_data_table(self) -> DataTable | None:
        model, metrics = self.get_model(), self.get_metrics()
        return PredictionTable(model, metrics) if model and metrics else None

    def create_checkpoint(self) -> Archive | None:
        from glassbead.model_selection.checkpoint import create_selection_checkpoint

        if self.example_name and not self.done and not self.checkpoint_unfinished_examples:
            return None
        return create_selection_checkpoint(self.state.selection, importance=self.state.importances)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        from glassbead.model_selection.checkpoint import load_selection_checkpoint

        load_selection_checkpoint(self.state.selection, checkpoint)
        if self.state.selection.final_refit:
            self.state.importances = {
                name: float(value) for name, value in checkpoint.header["importance"].items()
            }

    def _list_selections(self) -> list[ModelSelection]:
        return [
            selection for selection in (self.state.selection, self.state.leak_free_selection) if selection
        ]


def _compute_metrics(selection: ModelSelection) -> ClassificationMetrics | None:
    if not (snapshot := selection.evaluated_snapshot):
        return None
    scoring_predictions = selection.scoring_predictions if selection.is_cross_validated else None
    return ClassificationMetrics(selection.dataset, snapshot, scoring_predictions)
