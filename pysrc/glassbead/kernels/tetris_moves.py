"""Tetris moves: dropping a piece, and clearing the rows that it fills.

A move is rotation × WIDTH + the piece's leftmost column. Its afterstate, the board that it leaves, is
written directly after the board in `boards`.
"""

from glassbead.kernels.bits import count_bits
from glassbead.kernels.runtime import Float64Array, Int32Array
from glassbead.kernels.tetris_features import (
    BOARD_SIZE,
    ERODED_CELLS,
    LANDING_HEIGHT,
    LINES,
    WIDTH,
    count_free_rows,
)

PIECE_COUNT = 7
MOVE_COUNT = 40

# A pose is a piece in one rotation, at (4 × piece + rotation) × POSE_SIZE in `poses`: its width (0 if there
# is no such rotation) and height, the masks of its four columns, and the depths of their lowest cells.
# An unused column is empty, so that loops over the columns can have a fixed length.
POSE_SIZE = 10
POSE_HEIGHT = 1
POSE_MASKS = 2
POSE_DEPTHS = 6


def locate_pose(piece: int, rotation: int) -> int:
    return (4 * piece + rotation) * POSE_SIZE


def find_top_row(boards: Int32Array, board: int, poses: Int32Array, pose: int, left: int) -> int:
    """Return the row of the piece's top edge after the drop. It is negative if the piece does not fit."""
    top_row = 31
    for offset in range(4):
        free_rows = count_free_rows(boards[board + min(1 + left + offset, WIDTH)])
        top_row = min(top_row, free_rows - poses[pose + POSE_DEPTHS + offset])
    return top_row


def compute_landing_height(poses: Int32Array, pose: int, top_row: int, height: int) -> float:
    return float(height - top_row - (poses[pose + POSE_HEIGHT] + 1) * 0.5)


def remove_rows(boards: Int32Array, board: int, rows: int) -> None:
    """Remove `rows`, from the top down. The cells above each move down by one."""
    while rows:
        rows_above = (rows - 1) & ~rows
        for index in range(board + 1, board + WIDTH + 1):
            boards[index] = (boards[index] & rows_above) << 1 | boards[index] & ~(2 * rows_above + 1)
        rows &= rows - 1


def make_move(
    boards: Int32Array,
    board: int,
    poses: Int32Array,
    piece: int,
    move: int,
    height: int,
    features: Float64Array,
) -> int:
    """Write a valid move's afterstate and the features of the move itself. Return the rows that it clears."""
    pose, left = locate_pose(piece, move // WIDTH), move % WIDTH
    top_row = find_top_row(boards, board, poses, pose, left)
    afterstate = board + BOARD_SIZE
    full_rows = (1 << height) - 1
    for index in range(BOARD_SIZE):
        boards[afterstate + index] = boards[board + index]
    for offset in range(4):
        boards[afterstate + min(1 + left + offset, WIDTH)] |= poses[pose + POSE_MASKS + offset] << top_row
    for index in range(1, WIDTH + 1):
        full_rows &= boards[afterstate + index]
    features[LANDING_HEIGHT] = compute_landing_height(poses, pose, top_row, height)
    features[LINES] = features[ERODED_CELLS] = 0.0
    if full_rows:
        remove_rows(boards, afterstate, full_rows)
        features[LINES] = count_bits(full_rows)
        for offset in range(4):
            cleared_cells = poses[pose + POSE_MASKS + offset] << top_row & full_rows
            features[ERODED_CELLS] += features[LINES] * count_bits(cleared_cells)
    return int(full_rows)
