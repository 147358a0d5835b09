"""Edit a maze with brush strokes."""

from glassbead.engines.reinforcement.maze import FLOOR, GOAL, PIT, START, WALL, Maze
from glassbead.views import Button, ButtonRow

BRUSH_CELL_TYPES = {"wall": WALL, "pit": PIT, "floor": FLOOR, "start": START, "goal": GOAL}
BRUSH_LABELS = {
    "wall": "Wall",
    "pit": "Pit",
    "floor": "Erase",
    "start": "Move A",
    "goal": "Move B",
    "inspect": "Inspect",
}


def build_toolbar(selected_brush: str) -> ButtonRow:
    buttons = [
        Button(label, changes={"brush": brush}, pressed=brush == selected_brush)
        for brush, label in BRUSH_LABELS.items()
    ]
    return ButtonRow([*buttons, Button("Skip to the end", "hurry")])


def find_cell(maze: Maze, x: float, y: float) -> int | None:
    """Return the index of the cell that contains (x, y), or None outside the maze."""
    is_in_bounds = 0 <= x < maze.column_count and 0 <= y < maze.row_count
    return int(y) * maze.column_count + int(x) if is_in_bounds else None


def get_stroke_cell_type(maze: Maze, first_cell: int, brush: str) -> str:
    """Return the cell type that a stroke writes. A wall or pit stroke erases if it starts on its own type."""
    cell_type = BRUSH_CELL_TYPES[brush]
    return FLOOR if cell_type in (WALL, PIT) and maze.cell_types[first_cell] == cell_type else cell_type


def apply_stroke(maze: Maze, first_cell: int, last_cell: int, cell_type: str) -> list[str]:
    """Return the layout after a straight stroke. The start and the goals are never overwritten."""
    cell_types = list(maze.cell_types)
    if cell_type in (START, GOAL):
        if cell_types[last_cell] not in (START, GOAL):
            cell_types = [FLOOR if old_type == cell_type else old_type for old_type in cell_types]
            cell_types[last_cell] = cell_type
        return maze.split_rows(cell_types)
    first_row, first_column = maze.get_position(first_cell)
    last_row, last_column = maze.get_position(last_cell)
    length = max(abs(last_row - first_row), abs(last_column - first_column), 1)
    for index in range(length + 1):
        row_offset = round((last_row - first_row) * index / length)
        column_offset = round((last_column - first_column) * index / length)
        cell = first_cell + row_offset * maze.column_count + column_offset
        if cell_types[cell] not in (START, GOAL):
            cell_types[cell] = cell_type
    return maze.split_rows(cell_types)
