"""The features of a Tetris board, on bit masks.

A column is one integer: bit 0 is its top row, a set bit is a filled cell, and the bit after the last row
is set for the floor. A board is 12 consecutive columns of an array, of which the first and last are walls.

The published features follow Thiery and Scherrer (2009), and Gabillon, Ghavamzadeh and Scherrer
(NeurIPS 2013), who added diversity.
"""

from glassbead.kernels.bits import count_bits
from glassbead.kernels.runtime import Float64Array, Int32Array

WIDTH = 10
BOARD_SIZE = 12

# Indices into `features`. The first three describe a move, and the others its afterstate.
LINES = 0
LANDING_HEIGHT = 1
ERODED_CELLS = 2
MAX_HEIGHT = 3
AGGREGATE_HEIGHT = 4
HOLES = 5
OVERHANG = 6
ROW_TRANSITIONS = 7
COLUMN_TRANSITIONS = 8
TRANSITIONS = 9
WELLS = 10
ROWS_WITH_HOLES = 11
DIVERSITY = 12
CORNERS = 13
CUSTOM = 14
FEATURE_COUNT = 15

# Offsets into `profile`, which has three values for each column of the three boards in a workspace.
FREE_ROWS = 0
WELL_DEPTHS = 3 * BOARD_SIZE
COLUMN_HOLES = 6 * BOARD_SIZE
PROFILE_SIZE = 9 * BOARD_SIZE


def find_uncovered_cells(column: int) -> int:
    """Return the empty cells with no filled cell above them."""
    return (column - 1) & ~column


def count_free_rows(column: int) -> int:
    """Return the number of rows above the column's highest filled cell."""
    return count_bits(find_uncovered_cells(column))


def find_holes(column: int, cell_mask: int) -> int:
    """Return the empty cells with a filled cell anywhere above them."""
    return cell_mask & ~(column | (column - 1))


def find_overhang(column: int, holes: int) -> int:
    """Return the filled cells with a hole anywhere below them."""
    holes |= holes >> 1
    holes |= holes >> 2
    holes |= holes >> 4
    holes |= holes >> 8
    holes |= holes >> 16
    return column & holes


def find_top_edges(column: int, cell_mask: int) -> int:
    """Return the cells, and the floor, that differ from the cell above them."""
    return (column ^ (column << 1)) & (2 * cell_mask + 1)


def find_well_cells(left: int, column: int, right: int, cell_mask: int) -> int:
    """Return the empty cells between two filled ones, and the empty cells directly below those."""
    empty = cell_mask & ~column
    well_tops = left & right & empty
    # The addition's carry runs from a well's top to the next filled cell.
    return (((empty + well_tops) ^ empty) | well_tops) & empty


def sum_well_depths(well_cells: int) -> int:
    """Return the sum of 1 + 2 + … + depth over a column's wells."""
    total = 0
    while (
        True
    ):  # Most columns have no well or one, and both take one iteration, so the branch is predictable.
        lower_wells = well_cells & (well_cells + (well_cells & -well_cells))
        depth = count_bits(well_cells ^ lower_wells)
        total += depth * (depth + 1) >> 1
        well_cells = lower_wells
        if not well_cells:
            return total


def find_corners(left: int, right: int, boundary_index: int, cell_mask: int) -> tuple[int, int]:
    """Return the vertices between two columns at which the outline has one right angle, and two."""
    upper_left = left << 1 | int(boundary_index == 0)  # The walls extend above the board.
    upper_right = right << 1 | int(boundary_index == WIDTH)
    edges = left ^ right
    upper_edges = (upper_left ^ upper_right) & (2 * cell_mask + 1)
    return edges ^ upper_edges, edges & upper_edges & (right ^ upper_right)


def count_corners(boards: Int32Array, board: int, cell_mask: int) -> int:
    """Count the right angles in the boundary between filled and empty cells."""
    total = 0
    for index in range(WIDTH + 1):
        single, double = find_corners(boards[board + index], boards[board + index + 1], index, cell_mask)
        total += count_bits(single) + 2 * count_bits(double)
    return total


def measure_board(
    boards: Int32Array, board: int, height: int, features: Float64Array, profile: Int32Array
) -> None:
    """Store the profile and the features of a board, except CORNERS, which is slow and which few bots use."""
    cell_mask = (1 << height) - 1
    free_row_sum = hole_count = overhang = left_edges = wells = 0
    top_edges = WIDTH
    filled_rows = hole_rows = height_differences = 0
    left_free_rows = 31  # A wall has no height to compare with.
    for index in range(board + 1, board + WIDTH + 1):
        left, column, right = boards[index - 1], boards[index], boards[index + 1]
        profile[FREE_ROWS + index] = free_rows = count_free_rows(column)
        profile[WELL_DEPTHS + index] = sum_well_depths(find_well_cells(left, column, right, cell_mask))
        free_row_sum += free_rows
        filled_rows |= column
        left_edges += count_bits(left & ~column)
        wells += profile[WELL_DEPTHS + index]
        height_differences |= (4 << free_rows) >> left_free_rows  # Bits 0 to 4 are -2 to 2.
        left_free_rows = free_rows
        profile[COLUMN_HOLES + index] = holes = find_holes(column, cell_mask)
        hole_count += count_bits(holes)
        if holes:
            hole_rows |= holes
            overhang += count_bits(find_overhang(column, holes))
            top_edges += count_bits(find_top_edges(column, cell_mask)) - 1

    features[MAX_HEIGHT] = height - count_free_rows(filled_rows)
    features[AGGREGATE_HEIGHT] = WIDTH * height - free_row_sum
    features[HOLES] = hole_count
    features[OVERHANG] = overhang
    features[ROW_TRANSITIONS] = 2 * left_edges  # Every run of empty cells in a row has two ends.
    features[COLUMN_TRANSITIONS] = top_edges
    features[TRANSITIONS] = 2 * left_edges + top_edges
    features[WELLS] = wells
    features[ROWS_WITH_HOLES] = count_bits(hole_rows)
    features[DIVERSITY] = count_bits(height_differences & 31)
    # Compiled code cannot call a user's function. Interpreted, `features` evaluates it on this board.
    features[CUSTOM] = board
