"""Export a Tetris bot. The templates work cell by cell, and sum the terms in the engine's order."""

from typing import TYPE_CHECKING

from glassbead.engines.tetris.features import MOVE_FEATURES
from glassbead.engines.tetris.pieces import PIECE_NAMES, SHAPES
from glassbead.export.renderer import ModuleSpec
from glassbead.kernels.tetris import GAME_OVER_PENALTY, PRUNING_MARGIN, WORST_PIECE_WEIGHT

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.tetris import TetrisBot

HEADER = """\
A Tetris bot, which scores each placement by the features in WEIGHTS.

choose(board, piece) returns a move, or {null} if the piece has no valid placement.
  board  rows of cells, top row first; an empty cell is 0, {false}, {null} or ''
  piece  'I', 'O', 'T', 'S', 'Z', 'J' or 'L'
The piece drops vertically from above the board. The move has:
  rotation  clockwise quarter turns from the piece's first shape in SHAPES
  column    the piece's leftmost column, from 0
  cells     the four [row, column] pairs that the piece fills
  lines     the number of cleared rows
  board     the resulting board, as zeros and ones"""
KEYWORDS = {"js": {"null": "null", "false": "false"}, "py": {"null": "None", "false": "False"}}


def describe_module(model: TetrisBot, language: Language) -> ModuleSpec:
    """Return a module that contains only the features, and the lookahead, that `model` uses."""
    bot = model.bot
    flags = set(bot.weights)
    if flags & {"transitions", "row_transitions"}:
        flags.add("counts_row_transitions")
    if flags & {"transitions", "column_transitions"}:
        flags.add("counts_column_transitions")
    if bot.lookahead_width > 1:
        flags.add("lookahead")
    # The JavaScript module exports these constants, so their names are fixed.
    values = {
        "WEIGHTS": model.weights,
        "SHAPES": dict(zip(PIECE_NAMES, SHAPES, strict=True)),
        "SHORTLIST": bot.lookahead_width,
        "HEADROOM": bot.lookahead_headroom,
        "MARGIN": PRUNING_MARGIN * bot.weight_norm,
        "DEAD_END": GAME_OVER_PENALTY * bot.weight_norm,
        "WORST_COUNTS": WORST_PIECE_WEIGHT,
        "OF_THE_MOVE": [name for name in bot.weights if name in MOVE_FEATURES],
        "OWN_SOURCE": model.feature_source.replace("\r\n", "\n").split("\n"),
    }
    header = HEADER.format_map(KEYWORDS[language]).split("\n")
    return ModuleSpec("tetris", header, values, flags=flags)
