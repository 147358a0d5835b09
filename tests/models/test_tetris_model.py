"""The Tetris model's file format and input validation."""

import pickle
from pathlib import Path

import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.models.tetris import TetrisBot, load_pretrained
from glassbead.serialization.archive import pack_archive

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"
EMPTY_BOARD = [[0] * 10] * 20


def test_released_model_file_loads():
    model = glassbead.load(SAMPLE_DIRECTORY / "tetris-v1.npz")
    assert (model.weights["holes"], model.bot.lookahead_width) == (-8.31, 6)
    assert model.choose(EMPTY_BOARD[:16] + [[1] * 9 + [0]] * 4, "I")["lines"] == 4


def test_model_survives_pickling():
    model = load_pretrained()
    assert pickle.loads(pickle.dumps(model)).choose(EMPTY_BOARD, "T") == model.choose(EMPTY_BOARD, "T")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"weights": {}}, "at least one feature"),
        ({"weights": {"luck": 1}}, "unknown feature 'luck'"),
        ({"weights": {"holes": "nan"}}, "holes.*got nan"),
        ({"look_ahead": 99}, "look_ahead.*got 99"),
        ({"headroom": -1}, "headroom.*got -1"),
        ({"source": 3}, "source.*got int"),
    ],
)
def test_from_archive_rejects_invalid_header(overrides, message):
    archive = load_pretrained().to_archive()
    archive.header.update(overrides)
    with pytest.raises(ValueError, match=message):
        TetrisBot.from_archive(archive)
    with pytest.raises(InputError, match="damaged"):
        load_model(pack_archive(archive))


@pytest.mark.parametrize(
    ("board", "piece"), [(EMPTY_BOARD, "IO"), ([[0] * 9] * 20, "I"), (["." * 10] * 20, "I"), (3, "I")]
)
def test_choose_rejects_invalid_arguments(board, piece):
    with pytest.raises(InputError):
        load_pretrained().choose(board, piece)
