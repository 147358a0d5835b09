"""The state of one method's cross-validation."""

import math

import numpy as np

from glassbead.engines.supervised.base import Array, Learner
from glassbead.model_selection.fold_scorer import RoundTotals
from glassbead.model_selection.snapshot import Snapshot


class CrossValidation:
    """One method, with a learner for each fold. Its curves hold the mean loss of each round, from 0."""

    def __init__(self, method: str) -> None:
        self.method = method
        self.learners: dict[int, Learner] = {}
        #: By fold, the rounds that jobs have run ahead of the selection.
        self.queued_rounds: dict[int, list[RoundTotals]] = {}
        self.fold_index = 0
        self.totals = RoundTotals()
        self.training_curve: list[float] = []
        self.validation_curve: list[float] = []
        self.best_round = self.last_improvement_round = 0
        self.best_loss = self.last_improvement_loss = math.inf
        self.accuracy = math.nan
        #: For a numeric target, the best round's prediction for each of `ModelSelection.validation_rows`.
        self.validation_predictions: Array = np.zeros(0)
        self.best_snapshot: Snapshot | None = None
        self.latest_snapshot: Snapshot | None = None
        self.done = False

    @property
    def round_index(self) -> int:
        return max(len(self.validation_curve) - 1, 0)

    def mark_done(self) -> None:
        self.done, self.learners, self.queued_rounds = True, {}, {}
