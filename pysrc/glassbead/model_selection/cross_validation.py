"""Stepwise model selection among a linear model, a tree, boosted trees and a network.

The test rows are held out first. Cross-validation on the other rows selects each method's round count,
and the best method. That method is refitted without the test rows, to be scored on them, and then on
all rows, to give the final model. A small table is then scored again, by cross-validation over all rows.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from glassbead.engines.supervised.base import Array, Learner
from glassbead.formatting import format_count
from glassbead.model_selection.candidate import CrossValidation
from glassbead.model_selection.dataset import Hyperparameters, Split, SupervisedDataset
from glassbead.model_selection.fold_scorer import FoldScorer, LearnerState, RoundTotals
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.model_selection.learners import build_model, create_learner
from glassbead.model_selection.snapshot import Snapshot
from glassbead.model_selection.stopping_rules import MIN_PRUNING_ROUND, StoppingRules
from glassbead.model_selection.threads import TIME_SLICE_SECONDS, get_thread_count, map_on_threads

MIN_RELATIVE_IMPROVEMENT = 0.003  # a smaller decrease in the loss does not reset early stopping
LARGE_ROW_COUNT = 30_000  # from this size, the first fold's model is scored on the test rows, with no refit
CELLS_PER_STEP = 60_000
ROUND_OVERHEAD_CELLS = 8_000  # the fixed cost of a round, in cells
REFIT_DESCRIPTIONS = {"test": "for the test", "final": "from every row", "scoring": "to score every row"}


@dataclass(eq=False, repr=False)
class Refit:
    """A training run of the selected method. `purpose` is "test", "final" or "scoring"."""

    purpose: str
    split: Split
    repeat_index: int = 0
    learner: Learner | None = None
    round_index: int = 0


class ModelSelection:
    """The state of one model selection, which can be deep-copied.

    With `record_history`, each candidate also records its training loss and its latest model, for
    charts. That changes no other value, and nor does `worker_count`, for which None is every core.
    """

    def __init__(
        self,
        dataset: SupervisedDataset,
        methods: Sequence[str],
        hyperparameters: Hyperparameters | None = None,
        record_history: bool = False,
        worker_count: int | None = 1,
        min_validation_rows: int | None = None,
    ) -> None:
        self.dataset, self.record_history = dataset, record_history
        self.hyperparameters = hyperparameters or Hyperparameters()
        self.rules = StoppingRules(self.hyperparameters, loss_tolerance=2e-3 if dataset.classes else 2e-5)
        self.folds = dataset.create_folds(min_validation_rows or (1500 if len(methods) > 1 else 600))
        self.scorers = [FoldScorer(split, record_history) for split in self.folds]
        self.candidates = [CrossValidation(method) for method in methods]
        #: The validation loss of a model from outside this selection. Candidates that are far behind it stop.
        self.external_loss = math.inf
        self.thread_count = get_thread_count(worker_count, dataset.row_count * len(dataset.table.columns))
        self.pending_refits = [Refit("final", dataset.full_split)]
        if len(dataset.test_rows) and dataset.row_count < LARGE_ROW_COUNT:
            self.pending_refits.insert(0, Refit("test", dataset.test_split))
        self.pending_refits += [
            Refit("scoring", split, index) for index, split in dataset.create_scoring_splits()
        ]
        self.refit_count = len(self.pending_refits)
        self.test_refit: Snapshot | None = None
        self.final_refit: Snapshot | None = None
        #: For each repeat of the scoring cross-validation, the prediction for each of `dataset.scored_rows`.
        shape = (len(dataset.scoring_folds), len(dataset.scored_rows), len(dataset.classes))
        self.scoring_predictions: Array = np.zeros(shape if dataset.classes else shape[:2])

    @property
    def done(self) -> bool:
        return not self.pending_refits

    @property
    def validation_rows(self) -> Array:
        return np.concatenate([split.validation_rows for split in self.folds])

    @property
    def is_cross_validated(self) -> bool:
        """Whether `scoring_predictions` is complete, and so replaces the score on the test rows."""
        return self.done and bool(self.dataset.scoring_folds)

    @property
    def active_candidate(self) -> CrossValidation | None:
        """The candidate that is being cross-validated."""
        return next((candidate for candidate in self.candidates if not candidate.done), None)

    @property
    def best_candidate(self) -> CrossValidation:
        """The simplest candidate whose loss is within tolerance of the minimum so far."""
        return self.rules.select_candidate(self.candidates)

    @property
    def evaluated_snapshot(self) -> Snapshot | None:
        """The best model so far that was not trained on the test rows."""
        return self.test_refit or self.best_candidate.best_snapshot

    @property
    def best_snapshot(self) -> Snapshot | None:
        """The best model so far; once done, the one that was trained on all rows."""
        return self.final_refit or self.evaluated_snapshot

    @property
    def current_snapshot(self) -> Snapshot | None:
        """The best candidate's latest model while it trains, and otherwise the best model."""
        return (
            self.best_candidate.latest_snapshot
            if self.active_candidate is self.best_candidate
            else self.best_snapshot
        )

    def step(self) -> None:
        """Run one round on every fold; or, for a large table, on as many as fit in CELLS_PER_STEP."""
        if self.thread_count > 1:
            self._run_time_slice()
            return
        round_cost = self.dataset.row_count * len(self.dataset.table.columns) + ROUND_OVERHEAD_CELLS
        for _ in range(max(1, CELLS_PER_STEP // round_cost)):
            candidate = self.active_candidate
            if candidate is None:
                if self._step_refit(self.pending_refits[0]):
                    del self.pending_refits[0]
            else:
                self._add_fold_totals(candidate, self._step_fold(candidate, candidate.fold_index))
            if self.done or (candidate and candidate.fold_index == 0):
                break

    def get_progress(self) -> float:
        """Return an estimate of the completed fraction; the early stopping round is unknown beforehand."""
        if self.done:
            return 1.0
        if self.active_candidate is None:
            refit = self.pending_refits[0]
            fraction = min(refit.round_index / (self.count_refit_rounds(refit.split) + 1), 1)
            return 1 - 0.2 * (len(self.pending_refits) - fraction) / self.refit_count
        costs = [LEARNER_SPECS[candidate.method].relative_cost for candidate in self.candidates]
        fractions = map(self.rules.estimate_progress, self.candidates)
        return 0.8 * math.sumprod(costs, fractions) / sum(costs)

    def get_status(self) -> str:
        candidate = self.active_candidate or self.best_candidate
        spec = LEARNER_SPECS[candidate.method]
        if self.active_candidate:
            return f"{spec.title}: {format_count(candidate.round_index, spec.round_noun)}"
        if self.done:
            return f"{spec.title}: {format_count(candidate.best_round, spec.round_noun)}"
        return f"{spec.title}: learning again, {REFIT_DESCRIPTIONS[self.pending_refits[0].purpose]}"

    def list_runnable_candidates(self) -> list[CrossValidation]:
        """Return the candidates that can run a round now, in any order, with no effect on the result."""
        first_candidate = self.active_candidate
        return [candidate for candidate in self.candidates if _can_advance(candidate, first_candidate)]

    def count_refit_rounds(self, split: Split) -> int:
        """Return the maximum number of rounds for which the best candidate is trained on `split`."""
        row_ratio = len(split.train_rows) / len(self.folds[0].train_rows)
        return self.rules.count_refit_rounds(self.best_candidate, row_ratio)

    def consume_finished_work(self) -> None:
        """Record the rounds and the refits that jobs have finished."""
        for candidate in self.candidates:
            while _can_advance(candidate, self.active_candidate) and (
                queue := candidate.queued_rounds.get(candidate.fold_index)
            ):
                self._add_fold_totals(candidate, queue.pop(0))
        self.pending_refits = [refit for refit in self.pending_refits if not self._finish_refit(refit)]

    def _run_time_slice(self) -> None:
        """Advance the unfinished candidates, or else the refits, on threads for TIME_SLICE_SECONDS."""
        deadline = time.monotonic() + TIME_SLICE_SECONDS
        first_candidate = self.active_candidate

        def advance_candidate(candidate: CrossValidation) -> None:
            step_fold, fold_indices = partial(self._step_fold, candidate), range(len(self.folds))
            while _can_advance(candidate, first_candidate):
                for totals in map_on_threads(step_fold, fold_indices, self.thread_count // len(candidates)):
                    self._add_fold_totals(candidate, totals)
                if time.monotonic() > deadline:
                    break

        def advance_refit(refit: Refit) -> bool:
            while time.monotonic() < deadline or refit is self.pending_refits[0]:
                if self._step_refit(refit):
                    return True
                if time.monotonic() > deadline:
                    break
            return False

        if candidates := self.list_runnable_candidates()[: self.thread_count]:
            map_on_threads(advance_candidate, candidates, self.thread_count)
        else:
            are_done = map_on_threads(advance_refit, self.pending_refits, self.thread_count)
            self.pending_refits = [
                refit for refit, is_done in zip(self.pending_refits, are_done, strict=True) if not is_done
            ]

    def _step_fold(self, candidate: CrossValidation, index: int) -> RoundTotals:
        """Run one round of a fold's learner, and return its losses. Folds can run concurrently."""
        if queue := candidate.queued_rounds.get(index):
            return queue.pop(0)
        learner = candidate.learners.get(index)
        if learner is None:
            learner = create_learner(candidate.method, self.folds[index], self.hyperparameters)
            candidate.learners[index] = learner
        elif not learner.done:
            learner.step()
        return self.scorers[index].score_learner(learner)

    def _add_fold_totals(self, candidate: CrossValidation, fold_totals: RoundTotals) -> None:
        candidate.totals.add_fold(fold_totals)
        candidate.fold_index += 1
        if candidate.fold_index == len(self.folds):
            self._finish_round(candidate)

    def _finish_round(self, candidate: CrossValidation) -> None:
        totals, candidate.totals, candidate.fold_index = candidate.totals, RoundTotals(), 0
        loss = totals.validation_loss / totals.row_count
        candidate.training_curve.append(totals.training_loss / len(self.folds))
        candidate.validation_curve.append(loss)
        is_warmup = candidate.round_index <= LEARNER_SPECS[candidate.method].min_rounds
        is_best = is_warmup or loss < candidate.best_loss or not self.rules.uses_early_stopping(candidate)
        if math.isfinite(loss) and (is_best or self.record_history):
            split = self.folds[0]
            state = totals.learner_state or LearnerState.from_learner(candidate.learners[0], split.test_slice)
            snapshot = self._create_snapshot(candidate.method, split, state)
            candidate.latest_snapshot = snapshot
            if is_best:
                candidate.best_snapshot, candidate.best_round = snapshot, candidate.round_index
                candidate.best_loss, candidate.accuracy = loss, totals.correct_count / totals.row_count
                if totals.validation_predictions:
                    candidate.validation_predictions = np.concatenate(totals.validation_predictions)
        threshold = (
            candidate.last_improvement_loss * (1 - MIN_RELATIVE_IMPROVEMENT) - self.rules.loss_tolerance
        )
        if is_warmup or loss < threshold:
            candidate.last_improvement_loss, candidate.last_improvement_round = loss, candidate.round_index
        if (
            not math.isfinite(loss)
            or totals.is_converged
            or self.rules.should_stop(candidate)
            or self.rules.cannot_reach_loss(candidate, self.external_loss)
            or self.rules.should_prune(candidate, self.candidates)
        ):
            candidate.mark_done()

    def _step_refit(self, refit: Refit) -> bool:
        """Run one round of `refit`, and return whether it is complete. Refits can run concurrently."""
        if refit.learner is None:
            refit.learner = create_learner(self.best_candidate.method, refit.split, self.hyperparameters)
        else:
            refit.learner.step()
            refit.round_index += 1
        return self._finish_refit(refit)

    def _finish_refit(self, refit: Refit) -> bool:
        """If `refit` has run all its rounds, store its result and return True."""
        learner, split = refit.learner, refit.split
        if learner is None or (not learner.done and refit.round_index < self.count_refit_rounds(split)):
            return False
        state = LearnerState.from_learner(learner, split.test_slice)
        snapshot = self._create_snapshot(self.best_candidate.method, split, state)
        refit.learner = None
        if refit.purpose == "test":
            self.test_refit = snapshot
        elif refit.purpose == "final":
            self.final_refit = snapshot
        else:
            indices = self.dataset.scored_rows.searchsorted(refit.split.test_rows)
            self.scoring_predictions[refit.repeat_index, indices] = snapshot.test_predictions
        return True

    def _create_snapshot(self, method: str, split: Split, state: LearnerState) -> Snapshot:
        score_offset: Array | float = 0.0
        if self.hyperparameters.balance_classes:  # by Bayes' rule, this makes the class priors uniform
            priors = split.encode_targets(split.train_rows).mean(axis=0)
            min_prior = 0.5 / len(split.train_rows)  # a split by time or group can lack a class
            score_offset = -split.loss.apply_link(priors.clip(min_prior, 1 - min_prior))
        return Snapshot(build_model(method, split, state.parameters), state.test_scores, score_offset)


def _can_advance(candidate: CrossValidation, first_candidate: CrossValidation | None) -> bool:
    """Pruning compares a candidate with the earlier ones, so it waits until their losses are final."""
    is_waiting = candidate is not first_candidate and candidate.round_index >= MIN_PRUNING_ROUND - 1
    return not candidate.done and not is_waiting
