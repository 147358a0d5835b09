"""Export a maze policy."""

from typing import TYPE_CHECKING

from glassbead.export.renderer import ModuleSpec, SourceCode
from glassbead.models.maze import METHOD_NAMES, MazeModel

if TYPE_CHECKING:
    from glassbead.models.base import Language

ACTION_ARROWS = "^>v<"


def describe_module(model: MazeModel, language: Language) -> ModuleSpec:
    maze = model.maze
    cells = [
        ACTION_ARROWS[action] if has_actions else cell_type
        for cell_type, action, has_actions in zip(
            maze.cell_types, model.policy, maze.has_actions, strict=True
        )
    ]
    # `format_literal` would wrap the rows and escape "<"; this keeps the grid aligned. A row holds no user text.
    indent = "  " if language == "js" else "    "
    grid_lines = ["[", *(f'{indent}"{row}",' for row in maze.split_rows(cells)), "]"]
    header = [
        f"A maze policy, computed by {METHOD_NAMES[model.method]}.",
        "",
        "An arrow is the action to take. G is a goal, # a wall and O a pit. Rows and columns count from 0.",
    ]
    values = {"START": maze.get_position(maze.start_cell), "ARROWS": SourceCode("\n".join(grid_lines))}
    return ModuleSpec("maze", header, values)
