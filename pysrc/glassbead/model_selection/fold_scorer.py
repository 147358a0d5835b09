"""The losses of one fold's learner after a round."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from glassbead.engines.supervised.base import Array, Learner, SharedOnCopy
from glassbead.model_selection.dataset import Split

TRAINING_LOSS_SAMPLE_SIZE = 500


@dataclass(frozen=True, eq=False, repr=False)
class LearnerState(SharedOnCopy):
    """A learner's parameters after one round, and its raw scores for the test rows."""

    parameters: Any
    test_scores: Array

    @classmethod
    def from_learner(cls, learner: Learner, test_slice: slice) -> Self:
        return cls(learner.get_parameters(), learner.compute_scores(test_slice))


@dataclass(eq=False, repr=False)
class RoundTotals:
    """Sums over one or more folds that have run a round.

    Attributes:
        is_converged: Whether every one of their learners is done.
        learner_state: The first fold's state after the round, if a job has since advanced its learner.
    """

    training_loss: float = 0.0
    validation_loss: float = 0.0
    correct_count: int = 0
    row_count: int = 0
    validation_predictions: list[Array] = field(default_factory=list)
    is_converged: bool = True
    learner_state: LearnerState | None = None

    def add_fold(self, fold_totals: RoundTotals) -> None:
        self.training_loss += fold_totals.training_loss
        self.validation_loss += fold_totals.validation_loss
        self.correct_count += fold_totals.correct_count
        self.row_count += fold_totals.row_count
        self.validation_predictions += fold_totals.validation_predictions
        self.is_converged &= fold_totals.is_converged
        self.learner_state = self.learner_state or fold_totals.learner_state


class FoldScorer(SharedOnCopy):
    """Scores the learners of `split`. It has no reference to the dataset, so a job can carry it."""

    def __init__(self, split: Split, record_training_loss: bool) -> None:
        self.loss, self.is_classification = split.loss, bool(split.dataset.classes)
        self.target_mean, self.target_scale = split.target_mean, split.target_scale
        self.validation_slice, self.test_slice = split.validation_slice, split.test_slice
        self.validation_targets = split.encode_targets(split.validation_rows)
        train_count = len(split.train_rows)
        self.sample_slice = slice(0, train_count, train_count // TRAINING_LOSS_SAMPLE_SIZE + 1)
        self.sample_targets = (
            split.encode_targets(split.train_rows[self.sample_slice]) if record_training_loss else None
        )

    def score_learner(self, learner: Learner) -> RoundTotals:
        loss, targets = self.loss, self.validation_targets
        predictions = loss.apply_inverse_link(learner.compute_scores(self.validation_slice))
        totals = RoundTotals(
            validation_loss=float(loss.compute_losses(predictions, targets).sum()),
            row_count=len(targets),
            is_converged=learner.done,
        )
        if self.is_classification:
            totals.correct_count = _count_correct(predictions, targets)
        else:
            totals.validation_predictions = [
                self.target_mean + self.target_scale * predictions[:, 0].astype(float)
            ]
        if self.sample_targets is not None:
            predictions = loss.apply_inverse_link(learner.compute_scores(self.sample_slice))
            totals.training_loss = float(loss.compute_losses(predictions, self.sample_targets).mean())
        return totals


def _count_correct(predictions: Array, targets: Array) -> int:
    if targets.shape[1] == 1:
        return int(np.count_nonzero((predictions > 0.5) == (targets > 0.5)))
    return int(np.count_nonzero(predictions.argmax(axis=1) == targets.argmax(axis=1)))
