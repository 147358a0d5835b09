"""The Tetris tasks, through the command and the Python calls."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.tetris.factory import create_task
from glassbead.tasks.tetris.settings import TetrisSettings
from tests.support import run_command, run_command_json

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"
FAST_TUNING = {"budget": 12_000, "generations": 3, "population": 20, "practice_height": 6}
FEATURE_SOURCE = "def feature(board):\n    return sum(row[4] for row in board)\n"


def test_play_stops_at_piece_limit():
    result = run_command_json("tetris", "play", "--games", 3, "--pieces", 50)
    assert (len(result["lines"]), result["pieces"], len(result["weights"])) == (3, 150, 9)


def test_play_without_piece_limit_completes_all_games():
    result = glassbead.tetris("play", weights="simple", games=300)
    assert all(result.lost)
    assert 20 < np.mean(result.lines) < 30


def test_tuned_weights_load_from_model_file_and_json(tmp_path):
    flags = ["--features", "Hole depth", "landing-height", "--budget", 5000, "--generations", 2]
    tuned = run_command_json("tetris", "tune", *flags, "--look-ahead", 3, "--save", tmp_path / "bot.npz")
    assert list(tuned["weights"]) == ["overhang", "landing_height"]
    (tmp_path / "bot.json").write_text(json.dumps(tuned), encoding="utf-16")
    for file_name in ("bot.npz", "bot.json"):
        result = glassbead.tetris("play", weights=tmp_path / file_name, pieces=1)
        assert (result.weights, result.look_ahead) == (tuned["weights"], 3)


@pytest.mark.parametrize("method", ["cross-entropy", "swarm"])
def test_tuning_is_independent_of_worker_count(method):
    settings = FAST_TUNING | {"budget": 2000, "method": method, "own_feature": FEATURE_SOURCE}
    serial = glassbead.tetris("tune", **settings)
    parallel = glassbead.tetris("tune", workers=2, **settings)
    assert parallel.to_dict() == serial.to_dict()
    assert serial.weights["own"] != 0


@pytest.mark.parametrize("method", ["cross-entropy", "swarm", "random"])
def test_tuning_finds_negative_weights_for_height_and_holes(method):
    result = glassbead.tetris("tune", method=method, features=["landing_height", "holes"], **FAST_TUNING)
    assert max(result.weights.values()) < 0


def test_rate_reports_estimate_with_interval():
    result = glassbead.tetris("rate", weights="dt10", height=4, budget=1000)
    assert result.interval[0] < result.lines < result.interval[1]
    assert "Estimated lines" in repr(result)


@pytest.mark.parametrize("mode", ["play", "rate", "tune"])
def test_model_and_data_table_survive_pickling(mode):
    task = create_task(TetrisSettings(mode=mode, height=4, own_feature=FEATURE_SOURCE), TaskInputs())
    model, table = pickle.loads(pickle.dumps((task.get_model(), task.get_data_table())))
    assert model.feature_source == FEATURE_SOURCE
    assert list(table.iterate_rows()) == list(task.get_data_table().iterate_rows())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": ["luck"]}, "Unknown feature 'luck'"),
        ({"features": ["own"]}, "requires Python code"),
        ({"weight": ["holes=lots"]}, "holes=-4.5"),
        ({"weight": ["holes=inf"]}, "holes=-4.5"),
        ({"weights": b"[1, 2]"}, "not a bot"),
        ({"weights": b'{"holes": null}'}, "got 'holes=None'"),
        ({"own_feature": "def feature(board):\n    return board[99]"}, r"IndexError.*line 2"),
        ({"own_feature": "def feature(board):\n    pass"}, "must return a number"),
        ({"weights": b'{"holes": -4,}'}, "line 1 column"),
        ({"code": b" "}, "no function .*feature"),
        ({"code": lambda board: float("nan")}, "must return a number"),
    ],
)
def test_invalid_input_raises_input_error(settings, message):
    with pytest.raises(InputError, match=message):
        glassbead.tetris("play", pieces=2, **settings)


def test_source_in_model_file_is_not_executed_unless_passed_as_code(tmp_path):
    code_path = tmp_path / "feature.py"
    model_path = tmp_path / "bot.npz"
    code_path.write_text("print('it ' + 'ran')\n" + FEATURE_SOURCE)
    glassbead.tetris("play", code=code_path, pieces=1).save(model_path)
    process = run_command("tetris", "play", "--weights", model_path, "--pieces", 1)
    assert process.returncode == 2
    assert "never executed automatically" in process.stderr
    assert "it ran" not in process.stdout + process.stderr
    assert "own" in glassbead.tetris("play", weights=model_path, code=code_path, pieces=1).weights


@pytest.mark.parametrize(
    ("mode", "settings"),
    [
        ("play", {"weights": "dt10", "height": 6, "games": 20}),
        ("rate", {"weights": "dt10", "height": 4, "budget": 1000}),
        ("tune", FAST_TUNING),
    ],
)
def test_released_checkpoint_resumes_to_same_result(mode, settings, tmp_path):
    checkpoint_path = tmp_path / "checkpoint.npz"
    checkpoint_path.write_bytes((SAMPLE_DIRECTORY / f"tetris-{mode}-v1.npz").read_bytes())
    resumed = glassbead.tetris(mode, checkpoint=checkpoint_path, **settings)
    assert resumed.to_dict() == glassbead.tetris(mode, **settings).to_dict()
    with pytest.raises(InputError, match="has seed=0; current seed=1"):
        glassbead.tetris(mode, checkpoint=checkpoint_path, seed=1, **settings)
    with pytest.raises(InputError, match=r"The checkpoint has (weights|features)="):
        glassbead.tetris(mode, checkpoint=checkpoint_path, features=["lines"], **settings)
