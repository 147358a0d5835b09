"""Fit's choice of model: every candidate is cross-validated on the same folds of a sample.

The linear equation is kept unless another model is clearly better. Losses are mean squared errors in the
target's own units, for a log target too.
"""

import math
from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray, compute_r_factor
from glassbead.formatting import format_number
from glassbead.model_selection.candidate import CrossValidation
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.dataset import SupervisedDataset
from glassbead.model_selection.folds import sample_rows
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.tasks.fit.dataset import RegressionDataset
from glassbead.tasks.fit.learner import build_hyperparameters, compute_validation_predictions
from glassbead.tasks.fit.least_squares import create_design
from glassbead.tasks.fit.log_target import is_positive_and_skewed, predict_from_factor
from glassbead.tasks.fit.settings import FitSettings

MAX_SAMPLE_ROWS, MIN_VALIDATION_ROWS = 10_000, 2000
MIN_LEARNER_ROWS = 30  # with fewer rows, only the linear model is tried
#: Pairs of a relative decrease in the loss and a paired t statistic. Reaching both of a pair is clearly better.
CLEAR_IMPROVEMENTS = ((0.04, 1.65), (0.25, 1.0))
SELECTION_TOLERANCE = 0.02  # a simpler rival wins if its loss is within this fraction of the minimum
#: If more than this fraction of the predictions of a positive, skewed target are not positive, they are penalised.
MAX_NEGATIVE_FRACTION, NEGATIVE_PENALTY = 0.002, 1.1
PRUNING_MARGIN = 1.2  # a learner stops when it cannot come within this factor of the linear loss
EXACT_FIT_RATIO = 1e-8  # of the target's variance: a linear fit with a smaller loss has no rival


@dataclass(frozen=True, eq=False, repr=False)
class Candidate:
    method: str
    is_log_target: bool
    squared_errors: FloatArray
    negative_fraction: float
    round_count: int | None = None

    @property
    def loss(self) -> float:
        return float(self.squared_errors.mean())

    @property
    def title(self) -> str:
        return format_model_title(self.method, self.is_log_target)

    def to_dict(self) -> dict[str, Any]:
        transform = "log" if self.is_log_target else "none"
        return {"model": self.method, "transform": transform, "loss": self.loss, "rounds": self.round_count}


def format_model_title(method: str, is_log_target: bool) -> str:
    return LEARNER_SPECS[method].title + (" on the logarithm" if is_log_target else "")


class ModelComparison:
    """The linear candidates are solved by the constructor, and `step` trains the others.

    Args:
        dataset: The columns and rows for the learners.
        linear_names: The input columns of the linear model.
    """

    def __init__(
        self, dataset: RegressionDataset, linear_names: list[str], settings: FitSettings, record_history: bool
    ) -> None:
        self.is_sampled = dataset.row_count > MAX_SAMPLE_ROWS
        self.requires_positive = is_positive_and_skewed(dataset.target.values)
        log_options = {"none": [False], "log": [True]}.get(
            settings.transform, [False, True][: 1 + self.requires_positive]
        )
        sample = (
            dataset.select_rows(sample_rows(dataset.row_count, MAX_SAMPLE_ROWS))
            if self.is_sampled
            else dataset
        )
        self.selections: list[ModelSelection] = []
        for is_log in log_options:
            methods = ["boosting"] if self.selections else ["tree", "boosting", "network"]
            splits = SupervisedDataset(
                sample.input_columns,
                sample.target,
                settings.seed,
                split_plan=sample.split_plan,
                log_target=is_log,
                words_only=settings.words_only,
            )
            worker_count = 1 if record_history else settings.workers
            self.selections.append(
                ModelSelection(
                    splits,
                    methods,
                    build_hyperparameters(settings),
                    record_history,
                    worker_count,
                    MIN_VALIDATION_ROWS,
                )
            )
        first_selection = self.selections[0]
        self.targets = sample.target.values[first_selection.validation_rows]
        columns = [column for column in sample.input_columns if column.name in linear_names]
        self.linear_candidates = self._solve_linear_candidates(sample, columns, settings, log_options)
        min_loss = min(candidate.loss for candidate in self.linear_candidates)
        if dataset.row_count < MIN_LEARNER_ROWS or min_loss <= EXACT_FIT_RATIO * self.targets.var():
            self.selections = []

    def __deepcopy__(self, memo: dict[int, Any]) -> ModelComparison:
        clone = copy(self)
        clone.selections = deepcopy(self.selections, memo)
        return clone

    @property
    def active_selection(self) -> ModelSelection | None:
        return next(iter(self._list_active_selections()), None)

    def step(self) -> None:
        if selection := self.active_selection:
            selection.step()

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        from glassbead.model_selection.jobs import create_jobs

        return create_jobs(self._list_active_selections(), worker_count)

    def apply_job_results(self, results: Sequence[Any]) -> None:
        from glassbead.model_selection.jobs import apply_job_results

        apply_job_results(self._list_active_selections(), results)

    def get_progress(self) -> float:
        fractions = [min(selection.get_progress() / 0.8, 1) for selection in self.selections]
        return sum(fractions) / len(fractions) if fractions else 1.0

    def list_candidates(self) -> list[Candidate]:
        """Return the finished candidates, from the simplest to the most complex."""
        candidates = [
            self._create_candidate(
                run.method,
                selection.dataset.is_log_target,
                compute_validation_predictions(selection, run)[0],
                run.best_round,
            )
            for selection in self.selections
            for run in selection.candidates
            if run.done and run.best_snapshot
        ]
        methods = list(LEARNER_SPECS)
        candidates.sort(key=lambda candidate: (methods.index(candidate.method), not candidate.is_log_target))
        return [*self.linear_candidates, *candidates]

    def find_run(self, candidate: Candidate) -> CrossValidation | None:
        """Return the cross-validation of `candidate`, if that was on every row and so need not be repeated."""
        for selection in [] if self.is_sampled else self.selections:
            for run in selection.candidates:
                if (run.method, selection.dataset.is_log_target) == (
                    candidate.method,
                    candidate.is_log_target,
                ):
                    return run
        return None

    def select_candidate(self) -> tuple[Candidate, str]:
        """Return the winner, and the reason."""
        linear, *rivals = candidates = self.list_candidates()
        if not rivals:
            cause = (
                "it fits exactly"
                if len(self.targets) >= MIN_LEARNER_ROWS
                else "there are too few rows for another"
            )
            return linear, f"The linear model was kept, since {cause}."
        winners = [rival for rival in rivals if self._is_clearly_better(rival, linear)]
        if not winners:
            rival = min(rivals, key=lambda candidate: candidate.loss)
            return linear, (
                "The linear equation was kept, since no model is clearly better in cross-validation: "
                f"{_format_losses(linear, rival)}."
            )
        min_loss = min(map(self._get_penalised_loss, winners))
        best = next(
            item for item in winners if self._get_penalised_loss(item) <= (1 + SELECTION_TOLERANCE) * min_loss
        )
        log_linear = candidates[1]
        if (
            log_linear.method == "linear"
            and log_linear in winners
            and not self._is_clearly_better(best, log_linear)
        ):
            best = log_linear
        cause = "it is clearly better than the linear model in cross-validation"
        if self._predicts_negatives(linear):
            cause = "it is better in cross-validation than the linear model, which predicts impossible negative values"
        return best, f"{best.title} was chosen because {cause}: {_format_losses(best, linear)}."

    def _list_active_selections(self) -> list[ModelSelection]:
        """Return the selections that are still cross-validating. A comparison runs no refit."""
        return [selection for selection in self.selections if selection.active_candidate]

    def _predicts_negatives(self, candidate: Candidate) -> bool:
        return self.requires_positive and candidate.negative_fraction > MAX_NEGATIVE_FRACTION

    def _get_penalised_loss(self, candidate: Candidate) -> float:
        return candidate.loss * (NEGATIVE_PENALTY if self._predicts_negatives(candidate) else 1)

    def _is_clearly_better(self, rival: Candidate, incumbent: Candidate) -> bool:
        if not rival.loss < incumbent.loss:
            return False
        if self._predicts_negatives(incumbent) and rival.is_log_target:
            return True
        differences = (incumbent.squared_errors - rival.squared_errors) / incumbent.loss
        improvement, standard_error = differences.mean(), differences.std() / math.sqrt(len(differences))
        return any(
            improvement >= min_improvement and improvement >= min_t * standard_error
            for min_improvement, min_t in CLEAR_IMPROVEMENTS
        )

    def _solve_linear_candidates(
        self, sample: RegressionDataset, columns: list[Any], settings: FitSettings, log_options: list[bool]
    ) -> list[Candidate]:
        columns = [column for column in columns if not column.missing_mask.all()]
        design = create_design(replace(sample, input_columns=columns), settings, check_size=False)
        feature_values = [
            feature.read_values(column) for feature, column in zip(design.features, columns, strict=True)
        ]
        matrix, candidates = design.build_matrix(feature_values, sample.target.values), []
        for is_log, selection in zip(log_options, self.selections, strict=True):
            matrix[:, -1] = np.log(sample.target.values) if is_log else sample.target.values
            predictions = [
                predict_from_factor(
                    compute_r_factor(matrix[fold.train_rows]),
                    len(fold.train_rows),
                    matrix[fold.validation_rows, :-1],
                    is_log,
                )
                for fold in self.selections[0].folds
            ]
            values = np.concatenate(predictions)
            candidates.append(self._create_candidate("linear", is_log, values))
            errors = (np.log(np.maximum(values, 1e-300)) if is_log else values) - matrix[
                selection.validation_rows, -1
            ]
            scaled_errors = (errors / selection.folds[0].target_scale).clip(-1e100, 1e100)
            selection.external_loss = PRUNING_MARGIN * float(np.square(scaled_errors).mean()) / 2
        return candidates

    def _create_candidate(
        self, method: str, is_log_target: bool, predictions: FloatArray, round_count: int | None = None
    ) -> Candidate:
        squared_errors = np.square((predictions - self.targets).clip(-1e150, 1e150))
        return Candidate(method, is_log_target, squared_errors, float((predictions <= 0).mean()), round_count)


def _format_losses(selected: Candidate, other: Candidate) -> str:
    selected_rmse, other_rmse = (format_number(math.sqrt(item.loss), 3) for item in (selected, other))
    return f"it typically misses by {selected_rmse}, against {other_rmse} for {other.title.lower()}"
