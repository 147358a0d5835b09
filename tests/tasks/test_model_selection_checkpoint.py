"""Checkpoints of trained trees, forests and networks, for a page reload or for --checkpoint."""

from pathlib import Path

import pytest

import glassbead
from glassbead import InputError, labs
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.serialization.archive import pack_archive, unpack_archive
from glassbead.tasks.base import TaskInputs
from glassbead.views.layout import encode_json

RELEASED_CHECKPOINT_PATH = Path(__file__).parents[1] / "samples/learning-v1.npz"
CASES = [
    ("classify", {"y": "label"}),
    ("classify", {"y": "label", "model": "boosting", "rounds": 6, "balance": True}),
    ("fit", {"y": "amount", "model": "network", "rounds": 6}),
    ("fit", {"y": "amount", "model": "tree"}),
]


def create_table_file(row_count=90):
    """Use no random generator, so that the rows stay those of the released checkpoint."""
    lines = ["size,kind,amount,label"]
    for row in range(row_count):
        size, kind = row * 37 % 101, "abc"[row % 3]
        amount = size + 9 * (row % 3) + row * 7 % 23
        lines.append(f"{size if row % 11 else ''},{kind},{amount},{'yes' if size + row % 30 > 75 else 'no'}")
    return File("made-up.csv", "\n".join(lines).encode())


def create_task(lab_name, changes):
    lab = labs.load_lab(lab_name)
    return lab.create_task(
        lab.settings_class().with_changes(changes), TaskInputs({"file": [create_table_file()]})
    )


def run_to_completion(task):
    """Return the step count, and the result with the exported model."""
    step_count = 0
    while not task.done:
        task.step()
        step_count += 1
    return step_count, (encode_json(task.get_result()), task.get_model().export("py"))


@pytest.mark.slow
@pytest.mark.parametrize(("lab_name", "changes"), CASES)
def test_resumed_task_matches_uninterrupted_task(lab_name, changes):
    task, checkpoints = create_task(lab_name, changes), {}
    while not task.done:
        task.step()
        if checkpoint := task.create_checkpoint():
            checkpoints[pack_archive(checkpoint)] = None
    _, expected = run_to_completion(task)
    step_counts = []
    for data in checkpoints:
        resumed_task = create_task(lab_name, changes)
        resumed_task.load_checkpoint(unpack_archive(data))
        step_count, actual = run_to_completion(resumed_task)
        assert actual == expected
        step_counts.append(step_count)
    assert len(step_counts) > 1
    assert step_counts == sorted(step_counts, reverse=True)
    assert step_counts[-1] == 0


@pytest.mark.parametrize(("lab_name", "changes"), CASES)
def test_session_restores_model_without_training(lab_name, changes):
    first, second = Session(labs.load_lab(lab_name)), Session(labs.load_lab(lab_name))
    for session in first, second:
        session.settings, session.files = (
            session.settings.with_changes(changes),
            {"file": [create_table_file()]},
        )
    step_count, expected = run_to_completion(first.active_player.task)
    second.restore_progress(first.create_checkpoint(), step_count, True)
    assert run_to_completion(second.active_player.task) == (0, expected)
    assert second.render_frame() == first.render_frame()


def test_released_checkpoint_resumes():
    task = create_task(*CASES[0])
    task.load_checkpoint(unpack_archive(RELEASED_CHECKPOINT_PATH.read_bytes()))
    restored_refit = task.state.selection.final_refit
    while not task.done:  # The release stored no cross-validated score.
        task.step()
    assert restored_refit and task.state.selection.final_refit is restored_refit
    assert task.get_model().predict({"size": 100, "kind": "a", "amount": 115}) == "yes"


@pytest.mark.parametrize(
    ("row_count", "changes", "key"),
    [(89, {}, "rows"), (90, {"seed": 1}, "rows"), (90, {"balance": True}, "recipe")],
)
def test_mismatched_checkpoint_is_rejected_and_unchanged(row_count, changes, key, tmp_path):
    checkpoint_path, table_path = tmp_path / "checkpoint.npz", tmp_path / "table.csv"
    checkpoint_path.write_bytes(RELEASED_CHECKPOINT_PATH.read_bytes())
    table_path.write_bytes(create_table_file(row_count).data)
    with pytest.raises(InputError, match=f"The checkpoint has {key}="):
        glassbead.classify(table_path, checkpoint=checkpoint_path, **CASES[0][1] | changes)
    assert checkpoint_path.read_bytes() == RELEASED_CHECKPOINT_PATH.read_bytes()
