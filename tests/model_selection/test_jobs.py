"""Fit and Classify on the page's pool of workers, simulated by running each pickled job in this process."""

import copy
import pickle

import numpy as np
import pytest

from glassbead.host.job_scheduler import run_job
from glassbead.model_selection import jobs
from glassbead.tasks import fit
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.classify.settings import ClassifySettings
from glassbead.tasks.classify.task import ClassifyTask
from glassbead.tasks.fit.settings import FitSettings
from glassbead.views.json_values import to_json_value


def generate_table(row_count):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, row_count))
    kinds = rng.choice(["red", "green", "blue"], row_count)
    amounts = np.exp((a > 0) + (abs(b) < 0.5) + (kinds == "red") + rng.normal(0, 0.6, row_count))
    labels = np.array(["low", "middle", "high"])[np.digitize(amounts, [2, 5])]
    return {"a": a, "b": b, "kind": kinds.tolist(), "amount": amounts, "label": labels.tolist()}


def create_task(lab_name, row_count, **changes):
    inputs = TaskInputs(objects={"file": generate_table(row_count)})
    changes |= {"x": ("a", "b", "kind"), "workers": 1}
    if lab_name == "fit":
        return fit.create_task(FitSettings(y="amount", **changes), inputs)
    return ClassifyTask(ClassifySettings(y="label", **changes), inputs, record_history=True)


def run_batch(task, worker_count):
    """Run one batch of jobs, if there is one, and return the results."""
    batch = task.create_jobs(worker_count) if worker_count else ()
    results = [pickle.loads(run_job(pickle.dumps(job))) for job in batch]
    if results:
        task.apply_job_results(results)
    return results


def run_task(task, worker_count):
    """Return the result with the model's arrays, and the jobs' keys. A local step follows each batch."""
    keys = []
    while not task.done:
        keys += [result.key for result in run_batch(task, worker_count)]
        if not task.done:
            task.step()
    return to_json_value([task.get_result(), task.get_model().to_archive().arrays]), keys


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lab_name", "row_count", "changes"),
    [
        ("classify", 2000, {}),
        ("classify", 320, {"model": "tree"}),
        ("classify", 320, {"model": "linear", "penalty": 1.0}),
        ("fit", 1100, {}),
        ("fit", 1100, {"model": "network", "rounds": 12}),
    ],
)
def test_result_is_independent_of_worker_count_and_speed(lab_name, row_count, changes, monkeypatch):
    expected, _ = run_task(create_task(lab_name, row_count, **changes), 0)
    for worker_count, batch_seconds in (2, 0.002), (4, 60):
        monkeypatch.setattr(jobs, "BATCH_SECONDS", batch_seconds)
        result, keys = run_task(create_task(lab_name, row_count, **changes), worker_count)
        assert result == expected
        assert {key.candidate_index is None for key in keys} == {False, True}  # both folds and refits


def test_batch_can_be_undone_and_shares_constants(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_ROUNDS_AHEAD", 3)
    task = create_task("classify", 320, model="boosting")
    run_batch(task, 2)
    saved_state = copy.deepcopy(task.state)
    run_batch(task, 2)
    (candidate,), (saved_candidate,) = task.state.selection.candidates, saved_state.selection.candidates
    assert (saved_candidate.round_index, candidate.round_index) == (3, 6)
    assert candidate.learners[0].builder is saved_candidate.learners[0].builder
    task.state = saved_state
    for _ in range(3):
        task.step()
    assert saved_candidate.validation_curve == candidate.validation_curve
    assert saved_candidate.training_curve == candidate.training_curve


def test_large_input_is_not_sent_to_workers(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_JOB_CELLS", 1000)
    assert not create_task("classify", 320).create_jobs(4)
