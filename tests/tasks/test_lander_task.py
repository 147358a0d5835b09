from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.serialization.archive import pack_archive, unpack_archive
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.lander import create_task
from glassbead.tasks.lander.settings import IMPROVEMENT_SETTINGS, LanderSettings
from glassbead.tasks.lander.training import PreviewTrainingTask
from tests.support import run_command

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"
CHECKPOINT_PATH = SAMPLE_DIRECTORY / "lander-training-v1.npz"


def run_steps(task, step_count):
    for _ in range(step_count):
        task.step()
    return task


def create_training_task(**settings):
    return create_task(LanderSettings(mode="train", **settings), TaskInputs())


def test_fly_rejects_other_model_kind():
    process = run_command("lander", "fly", "--weights", SAMPLE_DIRECTORY / "maze-v1.npz")
    assert process.returncode == 2 and "another lab's model" in process.stderr


@pytest.mark.parametrize("recipe", ["fast", "textbook", "long"])
def test_resumed_training_matches_uninterrupted_training(recipe):
    original_task = run_steps(create_training_task(recipe=recipe, wind=5), 75)
    resumed_task = create_training_task(recipe=recipe, wind=5)
    resumed_task.load_checkpoint(unpack_archive(pack_archive(original_task.create_checkpoint())))
    expected = pack_archive(run_steps(original_task, 20).create_checkpoint())
    assert pack_archive(run_steps(resumed_task, 20).create_checkpoint()) == expected


def test_copied_training_matches_original_training():
    task = run_steps(create_training_task(), 35)
    copied_task = deepcopy(task)
    expected = pack_archive(run_steps(task, 5).create_checkpoint())
    assert pack_archive(run_steps(copied_task, 5).create_checkpoint()) == expected


def test_preview_does_not_change_training():
    task = create_training_task()
    preview_task = PreviewTrainingTask(task.settings, task.inputs, on_close=lambda _: None)
    assert pack_archive(run_steps(preview_task, 50).create_checkpoint()) == pack_archive(
        run_steps(task, 50).create_checkpoint()
    )


def test_v1_checkpoint_resumes():
    task = create_training_task()
    task.load_checkpoint(unpack_archive(CHECKPOINT_PATH.read_bytes()))
    stored_scores = task.get_result()["scores"]
    assert len(stored_scores) == 15
    result = run_steps(task, 40).get_result()
    assert result["scores"][:15] == stored_scores and result["episodes"] > 15


@pytest.mark.parametrize(
    ("kind", "expected_message"),
    [("lander-training", "seed=0; current seed=1"), ("lander", "is not a checkpoint")],
)
def test_mismatched_checkpoint_is_rejected_and_unmodified(kind, expected_message, tmp_path):
    path, data = tmp_path / "progress.npz", (SAMPLE_DIRECTORY / f"{kind}-v1.npz").read_bytes()
    path.write_bytes(data)
    with pytest.raises(InputError, match=expected_message):
        glassbead.lander("train", seed=1, checkpoint=path)
    assert path.read_bytes() == data


@pytest.mark.parametrize("array_name", ["network", "adam_square", "seen", "actions", "rewards", "scores"])
def test_corrupt_checkpoint_is_rejected(array_name, tmp_path):
    path, checkpoint = tmp_path / "progress.npz", unpack_archive(CHECKPOINT_PATH.read_bytes())
    checkpoint.arrays[array_name][:] = 9 if array_name == "actions" else np.nan
    path.write_bytes(pack_archive(checkpoint))
    with pytest.raises(InputError, match="damaged"):
        glassbead.lander("train", checkpoint=path)


def test_disabling_each_improvement_changes_parameters():
    tasks = [
        create_training_task(),
        *(create_training_task(**{name: False}) for name in IMPROVEMENT_SETTINGS),
    ]
    assert len({run_steps(task, 36).get_model().network.parameters.tobytes() for task in tasks}) == len(tasks)
