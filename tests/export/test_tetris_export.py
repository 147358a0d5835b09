"""The exported Tetris bots, compared with the engine move by move."""

import random
from dataclasses import replace

import pytest

import glassbead
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.features import FEATURES
from glassbead.engines.tetris.presets import PRESETS
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.models.tetris import TetrisBot, load_pretrained
from glassbead.serialization.archive import pack_archive
from tests.engines.tetris.reference import generate_random_board
from tests.support import run_export

EMPTY_BOARD = [[0] * 10] * 20
RANDOM_WEIGHTS = {name: random.Random(name).uniform(-2, 1) for name in FEATURES}
BOTS = {
    "all_features": Bot(RANDOM_WEIGHTS, lookahead_width=2, lookahead_headroom=3),
    "transitions_only": Bot({"transitions": -1.0}),
    "glassbead": PRESETS["glassbead"],
    "dellacherie": PRESETS["dellacherie"],
    "simple": PRESETS["simple"],
}


def generate_positions(model):
    """Return [board, piece] pairs: a game at height 7, random boards of every height, and a lost position."""
    rng = random.Random(1)
    board = EMPTY_BOARD[:7]
    positions = []
    for piece in rng.choices("IOTSZJL", k=25):
        positions.append([board, piece])
        move = model.choose(board, piece)
        board = move["board"] if move else EMPTY_BOARD[:7]
    positions += [[generate_random_board(rng, 4 + index % 21), rng.choice("IOTSZJL")] for index in range(42)]
    return [*positions, [[[1, 0] * 5] * 4, "o"]]


@pytest.mark.parametrize("language", ["js", "py"])
@pytest.mark.parametrize("name", BOTS)
def test_export_matches_engine(name, language, tmp_path):
    model = TetrisBot(BOTS[name])
    positions = generate_positions(model)
    expected = [model.choose(*position) for position in positions]
    assert expected[-1] is None
    assert run_export(model.export(language), language, "choose", positions, tmp_path) == expected


def test_positions_exercise_lookahead():
    model = load_pretrained()
    greedy_model = TetrisBot(replace(model.bot, lookahead_width=1))
    positions = generate_positions(model)
    assert sum(model.choose(*position) != greedy_model.choose(*position) for position in positions) >= 5


def test_custom_feature_is_stored_and_exported_but_not_executed_on_load(tmp_path):
    source = "_score_move = lambda row: row[0]  # the exported module also defines this name\n"
    source += 'def feature(board):\n    """The left column."""\n    return sum(map(_score_move, board))\n'
    result = glassbead.tetris("play", weights="simple", own_feature=source, weight=["own=50"], pieces=1)
    loaded_model = load_model(pack_archive(result.trained.to_archive()))
    with pytest.raises(InputError, match="custom feature 'own', but feature=None"):
        loaded_model.choose(EMPTY_BOARD, "I")
    move = result.choose(EMPTY_BOARD, "I")
    assert (move["rotation"], move["column"]) == (1, 0)
    assert run_export(loaded_model.export("py"), "py", "choose", [[EMPTY_BOARD, "I"]], tmp_path) == [move]
    script = loaded_model.export("js") + "setFeature((board) => board.filter((row) => row[0]).length);"
    assert run_export(script, "js", "choose", [[EMPTY_BOARD, "I"]], tmp_path) == [move]
