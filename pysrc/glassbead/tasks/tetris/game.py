"""A single interactive game. Unlike the bitboard, it records which piece filled each cell."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from glassbead.engines.tetris.board import WIDTH, Array, Placements, encode_grid
from glassbead.engines.tetris.bot import Bot, MoveScores
from glassbead.engines.tetris.pieces import PIECE_COUNT, SHAPES, list_cells, sample_pieces

PIECE_BUFFER_SIZE = 256


@dataclass(eq=False)
class Game:
    """`grid` has rows of cells: 0 for empty, or 1 + the index of the piece that filled the cell."""

    grid: list[list[int]]
    seed: int
    game_index: int = 0
    turn: int = 0
    line_count: int = 0
    is_lost: bool = False
    board: Array = field(init=False)
    placements: Placements = field(init=False)
    piece: int = field(init=False)
    _piece_buffer: list[int] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        self.board = encode_grid(self.grid)
        self._spawn_piece()

    @classmethod
    def create_empty(cls, height: int, seed: int, game_index: int = 0) -> Self:
        return cls([[0] * WIDTH for _ in range(height)], seed, game_index)

    @classmethod
    def from_record(cls, record: dict[str, Any], height: int, seed: int) -> Self:
        """Restore the output of `to_record`. Raise ValueError if its grid does not have `height` rows."""
        grid = np.array(record["colours"], np.uint8).reshape(height, WIDTH).clip(0, PIECE_COUNT)
        return cls(
            grid.tolist(),
            seed,
            game_index=abs(int(record["number"])),
            turn=abs(int(record["turn"])),
            line_count=abs(int(record["lines"])),
            is_lost=bool(record["lost"]),
        )

    def to_record(self) -> dict[str, Any]:
        return {
            "colours": self.grid,
            "number": self.game_index,
            "turn": self.turn,
            "lines": self.line_count,
            "lost": self.is_lost,
        }

    @property
    def height(self) -> int:
        return len(self.grid)

    def score_moves(self, bot: Bot) -> MoveScores:
        return bot.score_moves(self.board, self.piece, self.height)

    def get_landing_row(self, move: int) -> int:
        """Return the row of the piece's top edge after the drop. It is negative for an invalid move."""
        return int(self.placements.top_rows[move])

    def get_cleared_line_count(self, move: int) -> int:
        return self.placements.count_lines(move)

    def get_piece_cells(self, move: int, top_row: int | None = None) -> list[tuple[int, int]]:
        """Return the piece's (row, column) pairs with its top edge at `top_row`; by default, after the drop."""
        rotation, left_column = divmod(move, WIDTH)
        if top_row is None:
            top_row = self.get_landing_row(move)
        return [
            (top_row + row, left_column + column) for row, column in list_cells(SHAPES[self.piece][rotation])
        ]

    def compute_next_grid(self, move: int) -> list[list[int]]:
        rows = [row[:] for row in self.grid]
        for row, column in self.get_piece_cells(move):
            rows[row][column] = self.piece + 1
        remaining_rows = [row for row in rows if not all(row)]
        return [[0] * WIDTH for _ in range(self.height - len(remaining_rows))] + remaining_rows

    def apply_move(self, move: int) -> None:
        """Drop the piece and spawn the next one. An invalid `move` loses the game."""
        if self.get_landing_row(move) < 0:
            self.is_lost = True
            return
        self.grid = self.compute_next_grid(move)
        self.board = self.placements.afterstates.take([move], axis=1)
        self.line_count += self.get_cleared_line_count(move)
        self.turn += 1
        self._spawn_piece()

    def _spawn_piece(self) -> None:
        if not self._piece_buffer:
            turns = self.turn + np.arange(PIECE_BUFFER_SIZE, dtype=np.int64)
            self._piece_buffer = sample_pieces(self.seed, self.game_index, turns).tolist()[::-1]
        self.piece = self._piece_buffer.pop()
        self.placements = Placements(self.board, self.piece, self.height)
        self.is_lost = self.is_lost or bool(self.placements.top_rows.max() < 0)
