"""The marks that draw boards. A cell is one unit, and y increases downward from the top of the board."""

from collections.abc import Sequence

import numpy as np

from glassbead.engines.tetris.board import WIDTH, Array
from glassbead.tasks.tetris.game import Game
from glassbead.views.marks import Extent, Label, Mark, Rectangles, Segments

PIECE_COLOURS = ("teal", "yellow", "purple", "green", "red", "blue", "orange")
HIGHLIGHT_COLOUR = "pink"
CELL_INSET = 0.05


def get_board_extent(height: int, top_padding: float = 0.0) -> Extent:
    return (-0.2, height + 0.2, WIDTH + 0.2, -0.2 - top_padding)


def draw_background(height: int) -> list[Mark]:
    """Draw the empty board with its column lines, walls and floor."""
    columns = np.arange(1, WIDTH)
    return [
        Rectangles(0, 0, WIDTH, height, colour="wash"),
        Segments(columns, 0, columns, height, width=1, colour="paper"),
        Segments([0, 0, WIDTH], [0, height, height], [0, WIDTH, WIDTH], [height, height, 0], colour="muted"),
    ]


def draw_cells(
    cells: Sequence[tuple[int, int]] | Array, colour: str, alpha: float = 1.0, outline_only: bool = False
) -> Mark:
    """Draw a square at each (row, column) in `cells`."""
    y, x = np.reshape(cells, (-1, 2)).T
    start, end = CELL_INSET, 1 - CELL_INSET
    return Rectangles(x + start, y + start, x + end, y + end, hollow=outline_only, colour=colour, alpha=alpha)


def draw_stack(game: Game, alpha: float = 0.8) -> list[Mark]:
    grid = np.array(game.grid)
    return [
        draw_cells(np.argwhere(grid == piece + 1), colour, alpha)
        for piece, colour in enumerate(PIECE_COLOURS)
    ]


def draw_ghost_piece(game: Game, move: int) -> list[Mark]:
    """Draw the piece at the landing position of `move`."""
    cells = game.get_piece_cells(move)
    return [draw_cells(cells, PIECE_COLOURS[game.piece], 0.25), draw_cells(cells, "ink", outline_only=True)]


def draw_game_over(game: Game) -> list[Mark]:
    centre_y = game.height / 2
    return [
        Rectangles(0, centre_y - 1.2, WIDTH, centre_y + 1.2, colour="paper", alpha=0.9),
        Label(WIDTH / 2, centre_y, "Game over", height=1.1, bold=True),
    ]
