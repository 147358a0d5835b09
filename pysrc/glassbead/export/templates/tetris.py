"""A Tetris bot. Each feature has a flag with its name."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from operator import sub
from typing import Any

WEIGHTS: dict[str, float] = {}  # @value
SHAPES: dict[str, list[list[str]]] = {}  # @value
# @if lookahead
# The maximum number of moves that the lookahead expands.
SHORTLIST: int = 1  # @value
# The lookahead applies when at most this many rows are free above the stack.
HEADROOM: int = 0  # @value
# A move that scores more than this below the best is not expanded.
MARGIN: float = 0.0  # @value
# The penalty for a next piece with no valid placement.
DEAD_END: float = 0.0  # @value
# The weight of the lowest-scoring next piece in the mean over all seven.
WORST_COUNTS: int = 1  # @value
# The features of the move itself. All others are functions of the resulting board.
OF_THE_MOVE: list[str] = []  # @value
# @endif
# @if own

# The custom feature runs in a separate namespace, so that its names cannot shadow this module's.
OWN_SOURCE: list[str] = []  # @value
_custom_namespace: dict[str, Any] = {"__name__": __name__}
exec("\n".join(OWN_SOURCE), _custom_namespace)
# @endif


class _Grid:
    """The bit masks for one size of board.

    A board is one integer. Its rows start at the bottom, `stride` bits apart, and each ends with a wall's bit.
    """

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.stride = stride = width + 1
        self.floor = (1 << width) - 1
        self.first_column = sum(1 << y * stride for y in range(height))
        self.cells = self.first_column * self.floor
        self.walls = self.first_column << width
        self.fill_shifts = [stride << power for power in range(height.bit_length())]
        self.shapes = {piece: [*map(self._encode_shape, shapes)] for piece, shapes in SHAPES.items()}

    def _encode_shape(self, shape: list[str]) -> tuple[int, list[int], int]:
        """Return a shape's bits at the origin, the lowest row of each of its columns, and its height."""
        rows = shape[::-1]
        bits = sum(
            1 << y * self.stride + x
            for y, row in enumerate(rows)
            for x, cell in enumerate(row)
            if cell == "#"
        )
        return bits, [column.index("#") for column in zip(*rows, strict=True)], len(rows)

    def fill_downward(self, bits: int) -> int:
        for shift in self.fill_shifts:
            bits |= bits >> shift
        return bits

    def decode_board(self, bits: int) -> list[list[int]]:
        """Return rows of zeros and ones, top row first."""
        rows = [bits >> y * self.stride & self.floor for y in reversed(range(self.height))]
        return [[row >> x & 1 for x in range(self.width)] for row in rows]


_get_grid = cache(_Grid)


class _Move:
    """A placement and its resulting board. `stack` has the cells at or below the top of each column."""

    def __init__(
        self, grid: _Grid, board: int, piece: int, rotation: int, column: int, centre: float
    ) -> None:
        self.grid = grid
        self.piece = piece
        self.rotation = rotation
        self.column = column
        self.centre = centre
        self.line_count = self.cleared_cell_count = 0
        board |= piece
        full_rows = (board + grid.first_column) & grid.walls  # Only a full row carries into its wall.
        while full_rows:
            end = full_rows.bit_length()
            start = end - grid.stride
            self.line_count += 1
            self.cleared_cell_count += (piece >> start & grid.floor).bit_count()
            board = board >> end << start | board & (1 << start) - 1
            full_rows ^= 1 << end - 1
        self.board = board
        self.stack = grid.fill_downward(board)
        self.holes = self.stack ^ board


# @if overhang
def _compute_hole_depth(move: _Move) -> int:
    """Count the filled cells with a hole anywhere below them."""
    above_holes = move.holes
    for shift in move.grid.fill_shifts:
        above_holes |= above_holes << shift
    return (above_holes & move.board).bit_count()


# @endif
# @if counts_row_transitions
def _count_row_transitions(move: _Move) -> int:
    """Count the changes between filled and empty cells along the rows. The walls are filled."""
    filled = move.board | move.grid.walls
    return (filled ^ (filled << 1 | 1)).bit_count() - 1  # The last wall is shifted past the board.


# @endif
# @if counts_column_transitions
def _count_column_transitions(move: _Move) -> int:
    """Count the changes between filled and empty cells along the columns. The floor is filled."""
    return (move.board ^ (move.board << move.grid.stride | move.grid.floor)).bit_count()


# @endif
# @if bends
def _count_corners(move: _Move) -> int:
    """Count the right angles in the boundary between filled and empty cells."""
    grid, stride = move.grid, move.grid.stride
    # The board gains a floor, an empty top row and a first wall. Each bit is then the corner of a 2 × 2 window.
    lower_left = (move.board | grid.walls | grid.walls << stride) << stride + 1 | (2 << stride) - 1
    lower_right, upper_left, upper_right = lower_left >> 1, lower_left >> stride, lower_left >> stride + 1
    windows = (1 << (grid.height + 1) * stride) - 1
    is_odd = lower_left ^ lower_right ^ upper_left ^ upper_right
    is_diagonal = (lower_left ^ lower_right) & (lower_left ^ upper_left) & ~is_odd
    return (is_odd & windows).bit_count() + 2 * (is_diagonal & windows).bit_count()


# @endif
# @if wells
def _compute_cumulative_wells(move: _Move) -> int:
    """Return the sum of 1 + 2 + … + depth over all wells, which are one column wide."""
    grid = move.grid
    filled, empty = move.board | grid.walls, move.board ^ grid.cells
    wells = empty & (filled << 1 | 1) & filled >> 1
    while (extended := wells | wells >> grid.stride & empty) != wells:
        wells = extended
    total = 0
    while wells:
        total += wells.bit_count()
        wells &= wells >> grid.stride
    return total


# @endif
# @if diversity
def _compute_pattern_diversity(move: _Move) -> int:
    """Count the distinct height differences in [-2, 2] between adjacent columns."""
    stride = move.grid.stride
    surface = (move.stack << stride | move.grid.floor) ^ move.stack
    neighbours = surface >> 1
    count = 1 if surface & neighbours else 0
    for shift in stride, 2 * stride:
        count += (surface & neighbours >> shift != 0) + (surface >> shift & neighbours != 0)
    return count


# @endif
FEATURES: dict[str, Callable[[_Move], float]] = {
    # @if lines
    # The number of cleared rows.
    "lines": lambda move: move.line_count,
    # @endif
    # @if greatest_height
    "greatest_height": lambda move: (move.board.bit_length() + move.grid.width) // move.grid.stride,
    # @endif
    # @if summed_height
    "summed_height": lambda move: move.stack.bit_count(),
    # @endif
    # @if holes
    # The number of empty cells with a filled cell anywhere above them.
    "holes": lambda move: move.holes.bit_count(),
    # @endif
    # @if overhang
    "overhang": _compute_hole_depth,
    # @endif
    # @if transitions
    "transitions": lambda move: _count_row_transitions(move) + _count_column_transitions(move),
    # @endif
    # @if bends
    "bends": _count_corners,
    # @endif
    # @if landing_height
    # The height of the piece's vertical centre after the drop.
    "landing_height": lambda move: move.centre,
    # @endif
    # @if eroded_cells
    # The number of cleared rows × the number of the piece's cells in those rows.
    "eroded_cells": lambda move: move.line_count * move.cleared_cell_count,
    # @endif
    # @if row_transitions
    "row_transitions": _count_row_transitions,
    # @endif
    # @if column_transitions
    "column_transitions": _count_column_transitions,
    # @endif
    # @if wells
    "wells": _compute_cumulative_wells,
    # @endif
    # @if rows_with_holes
    "rows_with_holes": lambda move: ((move.holes + move.grid.cells) & move.grid.walls).bit_count(),
    # @endif
    # @if diversity
    "diversity": _compute_pattern_diversity,
    # @endif
    # @if own
    "own": lambda move: _custom_namespace["feature"](move.grid.decode_board(move.board)),
    # @endif
}


def _generate_moves(grid: _Grid, board: int, piece: str) -> Iterator[_Move]:
    """Yield every placement of `piece` that is inside the board."""
    stack = grid.fill_downward(board)
    heights = [(stack >> x & grid.first_column).bit_count() for x in range(grid.width)]
    for rotation, (bits, lowest_rows, shape_height) in enumerate(grid.shapes[piece]):
        for column in range(grid.width - len(lowest_rows) + 1):
            y = max(map(sub, heights[column:], lowest_rows, strict=False))
            if y + shape_height <= grid.height:
                yield _Move(
                    grid,
                    board,
                    bits << y * grid.stride + column,
                    rotation,
                    column,
                    y + (shape_height - 1) / 2,
                )


def _score_move(move: _Move, feature_names: Iterable[str] = WEIGHTS) -> float:
    score = 0.0
    for name in feature_names:  # sum() uses compensated summation, which would round differently
        score += WEIGHTS[name] * FEATURES[name](move)
    return score


# @if lookahead
def _compute_lookahead_value(move: _Move) -> float:
    """Return the score of the move's own features plus a weighted mean over the seven next pieces."""
    game_over_score = _score_move(move) - DEAD_END
    next_scores = [
        max(map(_score_move, _generate_moves(move.grid, move.board, piece)), default=game_over_score)
        for piece in SHAPES
    ]
    total = 0.0
    for score in next_scores:
        total += score
    mean_score = (total + (WORST_COUNTS - 1) * min(next_scores)) / (6 + WORST_COUNTS)
    return _score_move(move, OF_THE_MOVE) + mean_score


def _select_with_lookahead(grid: _Grid, board: int, moves: list[_Move]) -> _Move:
    """Select the top-scoring move or, if the stack is high, the candidate with the best lookahead value."""
    top_moves = sorted(moves, key=_score_move, reverse=True)[:SHORTLIST]
    threshold = _score_move(top_moves[0]) - MARGIN
    candidates = [move for move in top_moves if _score_move(move) >= threshold]
    has_headroom = grid.height > HEADROOM and not board >> (grid.height - HEADROOM - 1) * grid.stride
    if len(candidates) == 1 or has_headroom:
        return top_moves[0]
    return max((move for move in moves if move in candidates), key=_compute_lookahead_value)


# @endif
def choose(board: Iterable[Iterable[object]], piece: str) -> dict[str, Any] | None:
    """Return the best move for `piece` on `board`, or None if it has no valid placement."""
    rows = [list(row) for row in board][::-1]
    grid = _get_grid(len(rows[0]), len(rows))
    bits = sum(1 << y * grid.stride + x for y, row in enumerate(rows) for x, cell in enumerate(row) if cell)
    if piece.upper() not in SHAPES:
        raise ValueError(f"piece must be one of {', '.join(SHAPES)}; got {piece!r}.")
    moves = list(_generate_moves(grid, bits, piece.upper()))
    if not moves:
        return None
    # @if lookahead
    move = _select_with_lookahead(grid, bits, moves)
    # @endif
    # @if not lookahead
    move = max(moves, key=_score_move)
    # @endif
    return {
        "rotation": move.rotation,
        "column": move.column,
        "cells": [
            [y, x]
            for y, row in enumerate(grid.decode_board(move.piece))
            for x, cell in enumerate(row)
            if cell
        ],
        "lines": move.line_count,
        "board": grid.decode_board(move.board),
    }
