"""A cell-by-cell reference implementation of Tetris. A board is rows of 0 and 1, top row first."""

from itertools import pairwise

PIECES = [
    [(0, 0), (0, 1), (0, 2), (0, 3)],
    [(0, 0), (0, 1), (1, 0), (1, 1)],
    [(0, 1), (1, 0), (1, 1), (1, 2)],
    [(0, 1), (0, 2), (1, 0), (1, 1)],
    [(0, 0), (0, 1), (1, 1), (1, 2)],
    [(0, 0), (1, 0), (1, 1), (1, 2)],
    [(0, 2), (1, 0), (1, 1), (1, 2)],
]


def enumerate_placements(board, piece):
    """Return (afterstate, the piece's cells, the full rows) by move."""
    placements = {}
    rotations = []
    shape = PIECES[piece]
    while sorted(shape) not in rotations:
        for left in range(10 - max(x for _, x in shape)):
            top = -4
            while all(y + top + 1 < 0 or not is_filled(board, y + top + 1, x + left) for y, x in shape):
                top += 1
            if top >= 0:
                cells = [(y + top, x + left) for y, x in shape]
                rows = [list(row) for row in board]
                for y, x in cells:
                    rows[y][x] = 1
                full_rows = [y for y, row in enumerate(rows) if all(row)]
                afterstate = [[0] * 10 for _ in full_rows] + [row for row in rows if not all(row)]
                placements[10 * len(rotations) + left] = afterstate, cells, full_rows
        rotations.append(sorted(shape))
        shape = [(x, max(row for row, _ in shape) - y) for y, x in shape]
    return placements


def is_filled(board, y, x):
    return x < 0 or x > 9 or y >= len(board) or (y >= 0 and board[y][x] == 1)


def compute_heights(board):
    return [next((len(board) - y for y, row in enumerate(board) if row[x]), 0) for x in range(10)]


def find_holes(board):
    top_rows = [len(board) - height for height in compute_heights(board)]
    return [(y, x) for x in range(10) for y in range(top_rows[x], len(board)) if not board[y][x]]


def compute_hole_depth(board):
    return len({(row, x) for y, x in find_holes(board) for row in range(y) if board[row][x]})


def count_row_transitions(board):
    return sum(left != right for row in board for left, right in pairwise([1, *row, 1]))


def count_column_transitions(board):
    columns = zip(*board, strict=True)
    return sum(upper != lower for column in columns for upper, lower in pairwise([0, *column, 1]))


def count_corners(board):
    total = 0
    for y in range(len(board) + 1):
        for x in range(11):
            cells = [
                is_filled(board, *position) for position in ((y - 1, x - 1), (y - 1, x), (y, x), (y, x - 1))
            ]
            total += 2 if cells[0] == cells[2] != cells[1] == cells[3] else sum(cells) % 2
    return total


def compute_cumulative_wells(board):
    total = 0
    for x in range(10):
        depth = 0
        for y in range(len(board) + 1):
            if is_filled(board, y, x):
                total += depth * (depth + 1) // 2
                depth = 0
            elif depth or (is_filled(board, y, x - 1) and is_filled(board, y, x + 1)):
                depth += 1
    return total


def compute_landing_height(board, cells, _):
    heights = [len(board) - 1 - y for y, _ in cells]
    return min(heights) + (max(heights) - min(heights)) / 2


def compute_pattern_diversity(board):
    return len({right - left for left, right in pairwise(compute_heights(board))} & {-2, -1, 0, 1, 2})


FEATURES = {
    "lines": lambda board, cells, full_rows: len(full_rows),
    "greatest_height": lambda board, *_: max(compute_heights(board)),
    "summed_height": lambda board, *_: sum(compute_heights(board)),
    "holes": lambda board, *_: len(find_holes(board)),
    "overhang": lambda board, *_: compute_hole_depth(board),
    "transitions": lambda board, *_: count_row_transitions(board) + count_column_transitions(board),
    "bends": lambda board, *_: count_corners(board),
    "landing_height": compute_landing_height,
    "eroded_cells": lambda board, cells, full_rows: len(full_rows) * sum(y in full_rows for y, _ in cells),
    "row_transitions": lambda board, *_: count_row_transitions(board),
    "column_transitions": lambda board, *_: count_column_transitions(board),
    "wells": lambda board, *_: compute_cumulative_wells(board),
    "rows_with_holes": lambda board, *_: len({y for y, _ in find_holes(board)}),
    "diversity": lambda board, *_: compute_pattern_diversity(board),
}


def score_placement(placement, weights):
    score = 0.0
    for name, weight in weights.items():
        score += weight * FEATURES[name](*placement)
    return score


def play_game(weights, pieces, height):
    """Return the line count and the piece count of a game that ends at a loss or at the end of `pieces`."""
    board = [[0] * 10 for _ in range(height)]
    line_count = 0
    for turn, piece in enumerate(pieces):
        if not (placements := enumerate_placements(board, piece)):
            return line_count, turn
        board, _, full_rows = max(
            placements.values(), key=lambda placement: score_placement(placement, weights)
        )
        line_count += len(full_rows)
    return line_count, len(pieces)


def generate_random_board(rng, height):
    """Return an uneven stack with holes and nearly full rows. One empty column prevents full rows."""
    board = [[0] * 10 for _ in range(height)]
    top_row = rng.randrange(height + 1)
    empty_column = rng.randrange(10)
    max_offset = rng.choice([0, 2, 6])
    hole_probability = rng.choice([0, 0.05, 0.4])
    for x in range(10):
        for y in range(max(0, top_row + rng.randint(-max_offset, max_offset)), height):
            board[y][x] = int(x != empty_column and rng.random() >= hole_probability)
    return board
