"""The example mazes."""

from collections.abc import Mapping
from typing import NamedTuple


class Example(NamedTuple):
    """`layout` has a space between rows, and is empty for a generated maze."""

    label: str
    layout: str
    settings: Mapping[str, float]


EXAMPLES = {
    "rooms": Example(
        "Walls and pits", "S..#..... ...#.##.. .#...#O.. .#.###..# .#..O#.#. .##...... ...#.O#.G", {}
    ),
    "stuck": Example(
        "Stuck without exploring",
        "......... ......... ...###... S.......G ...###... ......... .........",
        {"exploration": 0.0, "decay": 0.999, "hope": 0.0, "step_reward": 0.0},
    ),
    "cliff": Example(
        "A slippery cliff", "......... ......... ......... ......... S.OOOOO.G", {"slip": 0.2, "decay": 0.998}
    ),
    "generated": Example("Generated", "", {}),
}
