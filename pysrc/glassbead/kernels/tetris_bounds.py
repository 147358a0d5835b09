"""Upper bounds on the scores of Tetris moves, so that only the few moves that can win are scored in full.

If a move clears no row, the change in most features follows from the piece's own columns. The wells, the
diversity and the corners are replaced by their most favourable possible values.
"""

from glassbead.kernels.bits import count_bits
from glassbead.kernels.runtime import Float64Array, Int32Array
from glassbead.kernels.tetris_features import (
    AGGREGATE_HEIGHT,
    COLUMN_HOLES,
    COLUMN_TRANSITIONS,
    CORNERS,
    CUSTOM,
    DIVERSITY,
    FREE_ROWS,
    HOLES,
    LANDING_HEIGHT,
    MAX_HEIGHT,
    OVERHANG,
    ROW_TRANSITIONS,
    ROWS_WITH_HOLES,
    TRANSITIONS,
    WELL_DEPTHS,
    WELLS,
    WIDTH,
    count_corners,
    count_free_rows,
    find_uncovered_cells,
    measure_board,
)
from glassbead.kernels.tetris_moves import (
    MOVE_COUNT,
    POSE_DEPTHS,
    POSE_HEIGHT,
    POSE_MASKS,
    compute_landing_height,
    locate_pose,
)

INVALID_SCORE = -1e300
UNBOUNDED = 1e300
MAX_DIVERSITY = 5
PIECE_CELLS = 4
MAX_PIECE_CORNERS = 8
ROUNDING_TOLERANCE = 1e-9  # as a multiple of the L1 norm of the weights

#: The weights by feature, the offset of one bot's, and their L1 norm.
type Weights = tuple[Float64Array, int, float]
#: The part of the bound that all moves share; the number of free rows; and the masks of the rows that have
#: a hole, and of those that have several runs of empty cells, which no piece can fill.
type BoardSummary = tuple[float, int, int, int]
#: The first five arguments of `summarise_board`, and its result.
type Position = tuple[Int32Array, int, int, Weights, Int32Array, BoardSummary]


def summarise_board(
    boards: Int32Array, board: int, height: int, bot: Weights, profile: Int32Array, features: Float64Array
) -> BoardSummary:
    """Measure `board`, and return what the bounds of all its moves have in common."""
    weights, first, weight_norm = bot
    cell_mask = (1 << height) - 1
    measure_board(boards, board, height, features, profile)
    filled_rows = hole_rows = open_rows = split_rows = 0
    for index in range(board + 1, board + WIDTH + 1):
        filled_rows |= boards[index]
        hole_rows |= profile[COLUMN_HOLES + index]
        run_starts = boards[index - 1] & ~boards[index]
        split_rows |= open_rows & run_starts
        open_rows |= run_starts

    bound = ROUNDING_TOLERANCE * weight_norm + max(0.0, weights[first + DIVERSITY] * MAX_DIVERSITY)
    bound += weights[first + AGGREGATE_HEIGHT] * PIECE_CELLS
    for feature in range(AGGREGATE_HEIGHT, WELLS + 1):
        bound += weights[first + feature] * features[feature]
    if weights[first + CORNERS]:
        bound += weights[first + CORNERS] * count_corners(boards, board, cell_mask)
        bound += abs(weights[first + CORNERS]) * MAX_PIECE_CORNERS
    if weights[first + WELLS] > 0 or weights[first + CUSTOM] or open_rows != cell_mask:
        bound = UNBOUNDED  # The last condition is a board that already has a full row.
    return bound, count_free_rows(filled_rows), int(hole_rows), int(split_rows)


def bound_pose(
    position: Position, poses: Int32Array, pose: int, width: int, bounds: Float64Array, first_move: int
) -> None:
    """Write the bounds of a pose's valid moves, from `bounds[first_move]`."""
    boards, board, height, bot, profile, summary = position
    weights, first, _ = bot
    shared_bound, board_free_rows, hole_rows, split_rows = summary
    for left in range(WIDTH + 1 - width):
        top_row = 31
        for offset in range(width):
            top_row = min(
                top_row, profile[FREE_ROWS + board + 1 + left + offset] - poses[pose + POSE_DEPTHS + offset]
            )
        if top_row < 0:
            continue
        new_holes = gap_count = new_overhang = covered_wells = 0
        new_hole_rows = left_contacts = right_contacts = 0  # masks whose bit 0 is the piece's top row
        for offset in range(width):
            index = board + 1 + left + offset
            cells = poses[pose + POSE_MASKS + offset]
            gap = profile[FREE_ROWS + index] - poses[pose + POSE_DEPTHS + offset] - top_row
            new_holes += gap
            gap_count += int(gap > 0)
            new_overhang += count_bits(cells) * int((gap | profile[COLUMN_HOLES + index]) > 0)
            new_hole_rows |= find_uncovered_cells(boards[index]) >> top_row & -(
                1 << poses[pose + POSE_DEPTHS + offset]
            )
            covered_wells += profile[WELL_DEPTHS + index]  # The wells of other columns can only deepen.
            left_contacts |= cells & boards[index - 1] >> top_row
            right_contacts |= cells & boards[index + 1] >> top_row
        # In each of its rows, the piece adds two edges, and each side that touches a filled cell removes two.
        new_side_edges = 2 * (
            poses[pose + POSE_HEIGHT] - count_bits(left_contacts) - count_bits(right_contacts)
        )
        bound = (
            shared_bound
            + weights[first + LANDING_HEIGHT] * compute_landing_height(poses, pose, top_row, height)
            + weights[first + MAX_HEIGHT] * (height - min(top_row, board_free_rows))
            + (weights[first + AGGREGATE_HEIGHT] + weights[first + HOLES]) * new_holes
            + weights[first + OVERHANG] * new_overhang
            + (weights[first + TRANSITIONS] + weights[first + ROW_TRANSITIONS]) * new_side_edges
            + (weights[first + TRANSITIONS] + weights[first + COLUMN_TRANSITIONS]) * 2 * gap_count
            - weights[first + WELLS] * covered_wells
            + weights[first + ROWS_WITH_HOLES] * count_bits(hole_rows | new_hole_rows << top_row)
        )
        clears_rows = left_contacts & right_contacts & ~split_rows >> top_row
        bounds[first_move + left] = UNBOUNDED if clears_rows else bound


def bound_moves(position: Position, poses: Int32Array, piece: int, bounds: Float64Array) -> None:
    """Write an upper bound on the score of each move of `piece`, or INVALID_SCORE for an invalid move."""
    for move in range(MOVE_COUNT):
        bounds[move] = INVALID_SCORE
    for rotation in range(4):
        pose = locate_pose(piece, rotation)
        # With a constant width, the compiler unrolls the loops over the piece's columns.
        if poses[pose] == 1:
            bound_pose(position, poses, pose, 1, bounds, rotation * WIDTH)
        elif poses[pose] == 2:
            bound_pose(position, poses, pose, 2, bounds, rotation * WIDTH)
        elif poses[pose] == 3:
            bound_pose(position, poses, pose, 3, bounds, rotation * WIDTH)
        elif poses[pose] == 4:
            bound_pose(position, poses, pose, 4, bounds, rotation * WIDTH)
