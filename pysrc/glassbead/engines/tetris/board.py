"""Bitboards, and the placements of a piece on one.

A batch of boards has shape (column, game), with a filled wall column at both ends. A column is one unsigned
integer: bit 0 is its top row, a set bit is a filled cell, and all bits after the last row are set.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.engines.tetris.pieces import PIECE_COUNT, SHAPES, list_cells
from glassbead.kernels import tetris as kernels
from glassbead.kernels.tetris_features import BOARD_SIZE, FEATURE_COUNT, PROFILE_SIZE
from glassbead.kernels.tetris_features import WIDTH as WIDTH
from glassbead.kernels.tetris_moves import MOVE_COUNT, POSE_DEPTHS, POSE_MASKS, POSE_SIZE

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]

MIN_HEIGHT = 4
MAX_HEIGHT = 24


def _build_pose_table() -> Array:
    """Return the `poses` array that `glassbead.kernels.tetris_moves` describes."""
    poses = np.zeros((PIECE_COUNT, 4, POSE_SIZE), np.int32)
    poses[..., POSE_DEPTHS:] = -MAX_HEIGHT
    for piece, shapes in enumerate(SHAPES):
        for pose, shape in zip(poses[piece], shapes, strict=False):
            pose[:2] = len(shape[0]), len(shape)
            for row, column in list_cells(shape):
                pose[POSE_MASKS + column] |= 1 << row
                pose[POSE_DEPTHS + column] = row + 1
    return poses


POSES = _build_pose_table()


class Workspace(NamedTuple):
    """The scratch arrays of the Tetris kernels, in the order of their parameters."""

    boards: Array
    profile: Array
    poses: Array
    features: Array


def create_workspace() -> Workspace:
    return Workspace(
        np.zeros(3 * BOARD_SIZE, np.int32), np.zeros(PROFILE_SIZE, np.int32), POSES, np.zeros(FEATURE_COUNT)
    )


def create_empty_boards(board_count: int, height: int) -> Array:
    boards = ~np.zeros((BOARD_SIZE, board_count), np.uint32)
    boards[1:-1] <<= height
    return boards


def encode_grid(grid: ArrayLike) -> Array:
    """Return a batch of one bitboard for `grid`, which has rows of truth values, top row first."""
    filled = np.asarray(grid, bool)
    board = create_empty_boards(1, len(filled))
    board[1:-1, 0] |= (filled.T << np.arange(len(filled))).sum(axis=1).astype(board.dtype)
    return board


def decode_columns(columns: Array, height: int) -> Array:
    """Convert masks with shape (column, ...) to zeros and ones with shape (..., row, column)."""
    rows = np.arange(height, dtype=columns.dtype)[:, None]
    grid: Array = np.moveaxis(columns, 0, -1)[..., None, :] >> rows & 1
    return grid.astype(np.uint8)


def count_filled_cells(boards: Array, height: int) -> Array:
    empty_counts: Array = np.add.reduce(np.bitwise_count(~boards[1:-1]), axis=0, dtype=np.uint8)
    return WIDTH * height - empty_counts


class Placements:
    """Every move of one piece on one board. A move is rotation × WIDTH + the piece's leftmost column.

    Attributes:
        top_rows: By move, the row of the piece's top edge after the drop. It is negative for an invalid move.
        full_rows: By move, a mask of the rows that it clears.
        afterstates: The resulting boards, with shape (column, move).
        features: The built-in features, with shape (move, feature).
    """

    def __init__(self, board: Array, piece: int, height: int) -> None:
        self.height = height
        self.top_rows = np.full(MOVE_COUNT, -1, np.int32)
        self.full_rows = np.zeros(MOVE_COUNT, np.int32)
        self.afterstates = create_empty_boards(MOVE_COUNT, height)
        self.features = np.zeros((MOVE_COUNT, FEATURE_COUNT))
        outputs = (self.top_rows, self.full_rows, self.afterstates, self.features)
        kernels.enumerate_placements(board, piece, height, *create_workspace(), *outputs)

    def count_lines(self, move: int) -> int:
        return int(self.full_rows[move]).bit_count()

    def decode_afterstate(self, move: int) -> list[list[int]]:
        """Return the resulting board as rows of zeros and ones, top row first."""
        grid: list[list[int]] = decode_columns(self.afterstates[1:-1, move], self.height).tolist()
        return grid
