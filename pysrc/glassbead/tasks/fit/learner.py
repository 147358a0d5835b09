"""The task that fits a tree, boosted trees or a network to a numeric target."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.errors import InputError
from glassbead.inputs.table import Table
from glassbead.model_selection.candidate import CrossValidation
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.dataset import Hyperparameters, SupervisedDataset
from glassbead.models.learner_intervals import ConformalIntervals
from glassbead.models.linear import MAX_LOG_PREDICTION
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.dataset import select_dataset
from glassbead.tasks.fit.log_target import require_positive_target
from glassbead.tasks.fit.metrics import RegressionMetrics, select_median_repeat
from glassbead.tasks.fit.settings import FitSettings

if TYPE_CHECKING:
    from glassbead.models.learner import LearnerModel
    from glassbead.serialization.archive import Archive

MAX_HIDDEN_LAYERS = 6
MAX_RETRANSFORMATION_RATIO = 3.0


class LearnerTask(FitTask):
    """Trains the learner that `settings.model` names, with early stopping.

    Args:
        record_curves: Whether to record the training loss and the latest model of each round.
        max_evaluated_rows: If set, the training loss is estimated from the dataset's sample, both during
            training and for a dataset with more rows than this.
        min_validation_rows: See ModelSelection.
        finished_run: The model's cross-validation on the same folds, if a comparison has already run it.
    """

    state: ModelSelection
    supports_jobs = True

    def __init__(
        self,
        settings: FitSettings,
        inputs: TaskInputs,
        record_curves: bool = False,
        max_evaluated_rows: int | None = None,
        min_validation_rows: int | None = None,
        finished_run: CrossValidation | None = None,
    ) -> None:
        self.min_validation_rows = min_validation_rows
        self.record_curves = record_curves
        self.max_evaluated_rows = max_evaluated_rows
        super().__init__(settings, inputs)
        if finished_run:
            self.state.candidates = [finished_run]

    def _initialise_state(self, table: Table) -> None:
        settings, hyperparameters = self.settings, build_hyperparameters(self.settings)
        self.dataset = dataset = select_dataset(table, settings, for_linear_model=False)
        if settings.transform == "log":
            require_positive_target(dataset.target)
        self.supervised_dataset = SupervisedDataset(
            dataset.input_columns,
            dataset.target,
            settings.seed,
            split_plan=dataset.split_plan,
            cross_validate=not self.is_example,
            log_target=settings.transform == "log",
            words_only=settings.words_only,
        )
        worker_count = 1 if self.record_curves else settings.workers  # replayed steps must be reproducible
        self.state = ModelSelection(
            self.supervised_dataset,
            [settings.model],
            hyperparameters,
            self.record_curves,
            worker_count,
            self.min_validation_rows,
        )

    @property
    def done(self) -> bool:
        return self.state.done

    def step(self) -> None:
        self.state.step()

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        from glassbead.model_selection.jobs import create_jobs

        return create_jobs([self.state], worker_count)

    def apply_job_results(self, results: Sequence[Any]) -> None:
        from glassbead.model_selection.jobs import apply_job_results

        apply_job_results([self.state], results)

    def get_progress(self) -> float:
        return self.state.get_progress()

    def get_status(self) -> str:
        return self.state.get_status()

    def has_model(self) -> bool:
        return self.state.best_snapshot is not None

    def get_model(self) -> LearnerModel | None:
        selection = self.state
        if not (snapshot := selection.best_snapshot):
            return None
        key = snapshot, selection.evaluated_snapshot, selection.done
        return self._cache.get_or_compute("model", key, lambda: self._calibrate_model(snapshot.model))

    def get_current_model(self) -> LearnerModel | None:
        """Return the latest round's model while it trains, without intervals; and then the best model."""
        snapshot = self.state.current_snapshot
        if not snapshot or snapshot is self.state.best_snapshot:
            return self.get_model()
        return replace(snapshot.model, is_log_target=self.supervised_dataset.is_log_target)

    def get_metrics(self) -> RegressionMetrics | None:
        model = self.get_model()
        return (
            self._cache.get_or_compute("metrics", model, lambda: self._compute_metrics(model))
            if model
            else None
        )

    def create_checkpoint(self) -> Archive | None:
        from glassbead.model_selection.checkpoint import create_selection_checkpoint

        return create_selection_checkpoint(self.state)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        from glassbead.model_selection.checkpoint import load_selection_checkpoint

        load_selection_checkpoint(self.state, checkpoint)

    def _get_search_fields(self) -> dict[str, Any]:
        return {"model": self.settings.model, "rounds": self.state.best_candidate.best_round}

    def _compute_metrics(self, model: LearnerModel) -> RegressionMetrics:
        max_rows = self.max_evaluated_rows
        use_all_rows = max_rows is None or (self.done and self.dataset.row_count <= max_rows)
        table = self.dataset.to_table() if use_all_rows else self.dataset.sample_table
        targets = table.columns[-1].values
        metrics = RegressionMetrics.from_loss(
            targets, float(((model.predict_array(table) - targets) ** 2).mean())
        )
        rows, repeats = self._get_held_out_predictions()
        if not len(rows):
            return metrics
        splits, targets = self.supervised_dataset, self.dataset.target.values
        if self.state.is_cross_validated:
            folds = splits.scoring_folds[0]
            baselines = np.array([targets[folds != fold].mean() for fold in range(folds.max() + 1)])[
                folds[rows]
            ]
        else:
            baselines = np.full(len(rows), targets[splits.train_rows].mean())
        baseline_loss = float(np.square(baselines - targets[rows]).mean())
        losses = np.square((np.exp(repeats) if splits.is_log_target else repeats) - targets[rows]).mean(
            axis=1
        )
        return select_median_repeat(
            [
                replace(metrics, test_row_count=len(rows), test_loss=loss, test_baseline_loss=baseline_loss)
                for loss in losses.tolist()
            ]
        )

    def _get_log_offset(self) -> float:
        return compute_validation_predictions(self.state, self.state.best_candidate)[1]

    def _get_held_out_predictions(self) -> tuple[Array, Array]:
        """Return the scored rows, and each repeat's predictions for them, on the scale that is fitted."""
        selection, splits = self.state, self.supervised_dataset
        if selection.is_cross_validated:
            return splits.scored_rows, selection.scoring_predictions + self._get_log_offset()
        assert selection.evaluated_snapshot
        return splits.test_rows, selection.evaluated_snapshot.test_predictions[None] + self._get_log_offset()

    def _calibrate_model(self, model: LearnerModel) -> LearnerModel:
        """Return `model` in the target's units, with intervals from its errors on the held-out rows."""
        splits = self.supervised_dataset
        rows, repeats = self._get_held_out_predictions()
        return replace(
            model,
            target_mean=model.target_mean + self._get_log_offset(),
            is_log_target=splits.is_log_target,
            intervals=ConformalIntervals.fit(repeats[0], splits.target_values[rows]) if len(rows) else None,
        )


def build_hyperparameters(settings: FitSettings) -> Hyperparameters:
    if not 1 <= len(settings.layers) <= MAX_HIDDEN_LAYERS:
        raise InputError(
            f"A network needs 1 to {MAX_HIDDEN_LAYERS} hidden layers; got {len(settings.layers)}.",
            {"Use two": {"layers": (32, 16)}},
        )
    return Hyperparameters(
        round_count=settings.rounds, max_depth=settings.depth, hidden_layer_sizes=settings.layers
    )


def compute_validation_predictions(selection: ModelSelection, run: CrossValidation) -> tuple[Array, float]:
    """Return the validation predictions of `run` in the target's units, and the offset of a log prediction.

    The exponential of a mean logarithm is below the mean. The offset makes the totals equal (Snowdon, 1991).
    """
    if not selection.dataset.is_log_target:
        return run.validation_predictions, 0.0
    predictions = np.exp(np.minimum(run.validation_predictions, MAX_LOG_PREDICTION))
    targets = np.exp(selection.dataset.target_values[selection.validation_rows])
    ratio = float(np.clip(targets.sum() / predictions.sum(), 1, MAX_RETRANSFORMATION_RATIO))
    return ratio * predictions, math.log(ratio)
