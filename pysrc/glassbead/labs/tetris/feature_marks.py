"""Highlights the positions that a feature counts, with the masks that the kernels count."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from glassbead.engines.tetris.board import WIDTH, Array, Placements, decode_columns
from glassbead.engines.tetris.features import FEATURES
from glassbead.kernels import tetris_features as masks
from glassbead.labs.tetris.board_view import HIGHLIGHT_COLOUR, draw_cells
from glassbead.views.marks import Circles, Label, Mark, Rectangles, Segments


def draw_feature(name: str, placements: Placements, move: int) -> list[Mark]:
    height = placements.height
    cell_mask = (1 << height) - 1
    board: list[int] = (placements.afterstates[:, move] & 2 * cell_mask + 1).tolist()
    columns = board[1:-1]
    holes = [masks.find_holes(column, cell_mask) for column in columns]
    match name:
        case "lines" | "eroded_cells":
            return _draw_rows([int(placements.full_rows[move])], height)
        case "rows_with_holes":
            return _draw_rows(holes, height)
        case "greatest_height" | "landing_height":
            y = height - placements.features[move, FEATURES[name]] - 0.5 * (name == "landing_height")
            return [Segments(0, y, WIDTH, y, width=3, dash=True, colour=HIGHLIGHT_COLOUR)]
        case "summed_height":
            return _draw_cell_masks(
                [cell_mask ^ masks.find_uncovered_cells(column) for column in columns], height
            )
        case "holes":
            return _draw_cell_masks(holes, height)
        case "overhang":
            return _draw_cell_masks(list(map(masks.find_overhang, columns, holes, strict=True)), height)
        case "wells":
            wells = [
                masks.find_well_cells(board[x], board[x + 1], board[x + 2], cell_mask) for x in range(WIDTH)
            ]
            return _draw_cell_masks(wells, height)
        case "row_transitions":
            return [_draw_left_edges(board, height)]
        case "column_transitions":
            return [_draw_top_edges(columns, height)]
        case "transitions":
            return [_draw_left_edges(board, height), _draw_top_edges(columns, height)]
        case "bends":
            corners = (masks.find_corners(board[x], board[x + 1], x, cell_mask) for x in range(WIDTH + 1))
            y, x = _find_set_bits([single | double for single, double in corners], height + 1).T
            return [Circles(x, y, 0.2, "paper", colour=HIGHLIGHT_COLOUR)]
        case "diversity":
            return _draw_height_differences(columns)
    return []


def _find_set_bits(column_masks: Sequence[int], row_count: int) -> Array:
    """Return the (row, column) of each set bit."""
    return np.argwhere(decode_columns(np.array(column_masks, np.uint32), row_count))


def _draw_cell_masks(column_masks: Sequence[int], height: int) -> list[Mark]:
    cells = _find_set_bits(column_masks, height)
    y, x = cells.T
    return [draw_cells(cells, HIGHLIGHT_COLOUR, 0.85), Circles(x + 0.5, y + 0.5, 0.13, colour="paper")]


def _draw_rows(column_masks: Sequence[int], height: int) -> list[Mark]:
    y = _find_set_bits([int(np.bitwise_or.reduce(column_masks))], height)[:, 0]
    return [
        Rectangles(0, y, WIDTH, y + 1, colour=HIGHLIGHT_COLOUR, alpha=0.4),
        Rectangles(0, y, WIDTH, y + 1, hollow=True, colour=HIGHLIGHT_COLOUR),
    ]


def _draw_left_edges(board: Sequence[int], height: int) -> Mark:
    y, x = _find_set_bits([left ^ right for left, right in pairwise(board)], height).T
    return Segments(x, y + 0.12, x, y + 0.88, width=4, colour=HIGHLIGHT_COLOUR)


def _draw_top_edges(columns: Sequence[int], height: int) -> Mark:
    y, x = _find_set_bits(
        [masks.find_top_edges(column, (1 << height) - 1) for column in columns], height + 1
    ).T
    return Segments(x + 0.12, y, x + 0.88, y, width=4, colour=HIGHLIGHT_COLOUR)


def _draw_height_differences(columns: Sequence[int]) -> list[Mark]:
    """Label each height difference from -2 to 2 between adjacent columns."""
    free_rows = [masks.count_free_rows(column) for column in columns]
    marks: list[Mark] = []
    for x, (left, right) in enumerate(pairwise(free_rows), 1):
        if abs(left - right) <= 2:
            text = f"{left - right:+}" if left != right else "0"
            y = max(0.4, min(left, right) - 0.5)
            marks.append(Label(x, y, text, height=0.65, bold=True, colour=HIGHLIGHT_COLOUR))
    return marks
