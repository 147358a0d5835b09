"""The folds, candidates and refits of model selections, as jobs for the page's pool of workers.

A job trains a copy of one learner ahead, and scores each round. The selection then consumes those rounds in
its usual order and discards any surplus, so its result does not depend on the workers or on their speed.
"""

import io
import math
import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from glassbead.engines.supervised.base import Learner, SharedOnCopy
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.dataset import Split
from glassbead.model_selection.fold_scorer import FoldScorer, LearnerState, RoundTotals
from glassbead.model_selection.learners import create_learner

BATCH_SECONDS = 0.6
MAX_ROUNDS_AHEAD = 64  # bounds the rounds that early stopping wastes, and the size of a result
MAX_JOB_CELLS = 12_000_000  # copying a larger input to a worker for each batch would cost more than it saves


class LearnerKey(NamedTuple):
    """Identifies a candidate's fold; or, if `candidate_index` is None, a pending refit."""

    selection_index: int
    candidate_index: int | None
    split_index: int


class PlannedJob(NamedTuple):
    key: LearnerKey
    method: str
    split: Split
    learner: Learner | None  # None if it has not been created
    max_rounds: int


class JobResult(NamedTuple):
    """`payload` is the pickled learner and its scored rounds, without the constants that the job was given."""

    key: LearnerKey
    round_count: int
    payload: bytes


@dataclass(eq=False, repr=False)
class TrainingJob:
    """Runs at least one round of `learner`, and up to `max_rounds` within `timeout_seconds`."""

    key: LearnerKey
    learner: Learner
    is_new: bool
    max_rounds: int
    timeout_seconds: float
    scorer: FoldScorer | None  # None for a refit

    def __call__(self) -> JobResult:
        learner, deadline = self.learner, time.monotonic() + self.timeout_seconds
        constants = _list_constants(None if self.is_new else learner)
        rounds = self._score_round() if self.is_new else []
        round_count = 0
        while round_count < self.max_rounds and (self.scorer or not learner.done):
            if not learner.done:  # a converged fold is still scored, until the other folds converge
                learner.step()
            rounds += self._score_round()
            round_count += 1
            if time.monotonic() > deadline:
                break
        return JobResult(self.key, round_count, _dump_without_constants((learner, rounds), constants))

    def _score_round(self) -> list[RoundTotals]:
        if self.scorer is None:
            return []
        totals = self.scorer.score_learner(self.learner)
        if self.key.split_index == 0:
            totals.learner_state = LearnerState.from_learner(self.learner, self.scorer.test_slice)
        return [totals]


def create_jobs(selections: Sequence[ModelSelection], worker_count: int) -> list[TrainingJob]:
    """Return a job for each learner that can advance; or none, if fewer than two can."""
    plans = [
        plan
        for index, selection in enumerate(selections)
        for plan in _plan_jobs(selection, index, worker_count)
        if _count_input_cells(plan) <= MAX_JOB_CELLS
    ]
    if len(plans) < 2:
        return []
    timeout_seconds = BATCH_SECONDS / math.ceil(len(plans) / worker_count)
    jobs = []
    for key, method, split, learner, max_rounds in plans:
        selection = selections[key.selection_index]
        scorer = None if key.candidate_index is None else selection.scorers[key.split_index]
        job_learner = learner or create_learner(method, split, selection.hyperparameters)
        jobs.append(TrainingJob(key, job_learner, learner is None, max_rounds, timeout_seconds, scorer))
    return jobs


def apply_job_results(selections: Sequence[ModelSelection], results: Sequence[JobResult]) -> None:
    """Advance `selections`, which must not have changed since `create_jobs`."""
    for (selection_index, candidate_index, split_index), round_count, payload in results:
        selection = selections[selection_index]
        if candidate_index is None:
            refit = selection.pending_refits[split_index]
            refit.learner, _ = _load_with_constants(payload, _list_constants(refit.learner))
            refit.round_index += round_count
        else:
            candidate = selection.candidates[candidate_index]
            constants = _list_constants(candidate.learners.get(split_index))
            candidate.learners[split_index], rounds = _load_with_constants(payload, constants)
            candidate.queued_rounds.setdefault(split_index, []).extend(rounds)
    for selection in selections:
        selection.consume_finished_work()


def _plan_jobs(selection: ModelSelection, selection_index: int, worker_count: int) -> Iterator[PlannedJob]:
    if selection.active_candidate is None:
        for index, refit in enumerate(selection.pending_refits[:worker_count]):
            key, method = LearnerKey(selection_index, None, index), selection.best_candidate.method
            max_rounds = selection.count_refit_rounds(refit.split) - refit.round_index
            yield PlannedJob(key, method, refit.split, refit.learner, max_rounds)
        return
    runnable_candidates = selection.list_runnable_candidates()
    for candidate in runnable_candidates[: max(1, worker_count // len(selection.folds) + 1)]:
        for index, split in enumerate(selection.folds):
            key = LearnerKey(selection_index, selection.candidates.index(candidate), index)
            max_rounds = MAX_ROUNDS_AHEAD - len(candidate.queued_rounds.get(index, ()))
            if max_rounds > 0:
                yield PlannedJob(key, candidate.method, split, candidate.learners.get(index), max_rounds)


def _count_input_cells(plan: PlannedJob) -> int:
    """Return the approximate number of values in a learner. Only the network's labels and tokens are dense."""
    dataset = plan.split.dataset
    is_dense = plan.method == "network"
    width = plan.split.get_preprocessor(plan.method).width if is_dense else len(dataset.table.columns)
    return dataset.row_count * (width + 2 * plan.split.loss.output_count)


def _list_constants(learner: Learner | None) -> list[Any]:
    """Return the learner's immutable parts, which a result references by index instead of duplicating."""
    constants = []
    for name, value in vars(learner).items() if learner else ():
        items = value if isinstance(value, list) else [value]
        constants += [
            item for item in items if isinstance(item, SharedOnCopy) or name in ("inputs", "targets")
        ]
    return constants


def _dump_without_constants(value: Any, constants: Sequence[Any]) -> bytes:
    indices = {id(constant): index for index, constant in enumerate(constants)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: Any) -> int | None:
            return indices.get(id(item))

    buffer = io.BytesIO()
    Pickler(buffer).dump(value)
    return buffer.getvalue()


def _load_with_constants(payload: bytes, constants: Sequence[Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return constants[index]

    return Unpickler(io.BytesIO(payload)).load()
