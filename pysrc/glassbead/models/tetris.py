"""The Tetris model: a bot's weights, its lookahead parameters, and the source of its custom feature."""

from dataclasses import replace
from typing import Any, Self

from glassbead.engines.tetris.board import (
    MAX_HEIGHT,
    MIN_HEIGHT,
    WIDTH,
    Placements,
    encode_grid,
)
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.features import CUSTOM_FEATURE_NAME, FEATURES, CustomFeature
from glassbead.engines.tetris.pieces import PIECE_NAMES, SHAPES, list_cells
from glassbead.engines.tetris.presets import PRESETS
from glassbead.errors import InputError
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive

MAX_ABS_WEIGHT = 1e9
MAX_LOOKAHEAD_WIDTH = 34  # the maximum number of valid moves of any piece


class TetrisBot(Model):
    """A bot that can be saved and exported. Loading a model file never executes `feature_source`."""

    kind = "tetris"

    def __init__(self, bot: Bot, feature_source: str = "") -> None:
        self.bot = bot
        self.feature_source = feature_source if CUSTOM_FEATURE_NAME in bot.weights else ""

    @property
    def weights(self) -> dict[str, float]:
        return dict(self.bot.weights)

    def choose(self, board: Any, piece: str, feature: CustomFeature | None = None) -> dict[str, Any] | None:
        """Return the bot's move, or None if the piece has no valid placement.

        Args:
            board: Rows of 10 cells, top row first. An empty cell is falsy.
            piece: One of I, O, T, S, Z, J and L.
            feature: The function for the weight named "own", if the bot has one.

        Returns:
            `rotation` (clockwise quarter turns), `column` (the leftmost), `cells` (the four [row, column]
            pairs that the piece fills), `lines` (the number of cleared rows) and the resulting `board`.
        """
        bot = replace(self.bot, custom_feature=feature) if feature else self.bot
        if CUSTOM_FEATURE_NAME in bot.weights and not bot.custom_feature:
            raise InputError(
                f"The bot has a weight for the custom feature {CUSTOM_FEATURE_NAME!r}, but feature=None. "
                "Pass the function as `feature`."
            )
        if str(piece).upper() not in list(PIECE_NAMES):
            raise InputError(f"piece must be one of {', '.join(PIECE_NAMES)}; got {piece!r}.")
        piece_index = PIECE_NAMES.index(piece.upper())
        grid = _parse_board(board)
        boards = encode_grid(grid)
        placements = Placements(boards, piece_index, len(grid))
        move = bot.score_moves(boards, piece_index, len(grid)).best_move
        top_row = int(placements.top_rows[move])
        if top_row < 0:
            return None
        rotation, left_column = divmod(move, WIDTH)
        cells = list_cells(SHAPES[piece_index][rotation])
        return {
            "rotation": rotation,
            "column": left_column,
            "cells": [[top_row + row, left_column + column] for row, column in cells],
            "lines": placements.count_lines(move),
            "board": placements.decode_afterstate(move),
        }

    def to_archive(self) -> Archive:
        header = {
            "weights": self.weights,
            "look_ahead": self.bot.lookahead_width,
            "headroom": self.bot.lookahead_headroom,
            "source": self.feature_source,
        }
        return Archive(self.kind, header)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header = archive.header
        weights = {name: float(weight) for name, weight in header["weights"].items()}
        lookahead_width = int(header["look_ahead"])
        headroom = int(header["headroom"])
        source = header["source"]
        if not weights:
            raise ValueError("weights must have at least one feature; got {}")
        for name, weight in weights.items():
            if name not in FEATURES and name != CUSTOM_FEATURE_NAME:
                raise ValueError(f"weights has the unknown feature {name!r}")
            if not abs(weight) <= MAX_ABS_WEIGHT:
                raise ValueError(f"weights[{name!r}] must have abs <= {MAX_ABS_WEIGHT:g}; got {weight}")
        if not 1 <= lookahead_width <= MAX_LOOKAHEAD_WIDTH:
            raise ValueError(f"look_ahead must be in [1, {MAX_LOOKAHEAD_WIDTH}]; got {lookahead_width}")
        if not 0 <= headroom <= MAX_HEIGHT:
            raise ValueError(f"headroom must be in [0, {MAX_HEIGHT}]; got {headroom}")
        if not isinstance(source, str):
            raise ValueError(f"source must be a string; got {type(source).__name__}")
        return cls(Bot(weights, lookahead_width, headroom), source)


def load_pretrained() -> TetrisBot:
    return TetrisBot(PRESETS["glassbead"])


def _parse_board(board: Any) -> list[list[bool]]:
    try:
        if not MIN_HEIGHT <= len(board) <= MAX_HEIGHT:
            description = f"{len(board)} rows"
        elif invalid_rows := [row for row in board if isinstance(row, str) or len(row) != WIDTH]:
            description = f"the row {invalid_rows[0]!r:.80}"
        else:
            return [[bool(cell) for cell in row] for row in board]
    except TypeError, ValueError:
        description = f"{board!r:.80}"
    raise InputError(
        f"board must be a list of {MIN_HEIGHT} to {MAX_HEIGHT} rows, top row first, each a list of "
        f"{WIDTH} cells with 0 for empty; got {description}."
    )
