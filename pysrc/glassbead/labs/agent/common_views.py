"""The views that every tab has: the choice of example, the contract, and the game's output."""

from functools import cache

from glassbead.tasks.agent.base import GameTask
from glassbead.tasks.agent.examples import EXAMPLE_LANGUAGES, EXAMPLE_NAMES, EXAMPLE_SOURCES
from glassbead.views import Button, ButtonRow, Code, Group, TableView, View

EXAMPLES_BY_SOURCE = {source: filename for filename, source in EXAMPLE_SOURCES.items()}
CONTRACT_ROWS = [
    (
        "actions",
        'A count, names such as ["left", "right"], or ranges such as [[-1, 1]] for continuous actions.',
    ),
    ("reset()", "Starts an episode, and returns the observation: a list of numbers, in any units."),
    ("step(action)", "Returns [observation, reward, done]."),
    (
        "draw()",
        'Optional. Returns shapes such as {type: "rect", x, y, width, height, color}. A circle has x, y and radius, '
        "a line x1, y1, x2 and y2, a polygon points, and text x, y and text. In JavaScript, draw(context) can "
        "paint as on a canvas instead.",
    ),
    (
        "width, height, fps",
        "Optional: the size of the picture, and the steps per second at which to show it.",
    ),
]
CONTRACT_VIEW = Group(
    [TableView(["Member", "Meaning"], CONTRACT_ROWS)], collapsed=True, title="What a Game needs"
)


def is_example(task: GameTask) -> bool:
    return task.settings.code in EXAMPLES_BY_SOURCE


def build_example_buttons(task: GameTask) -> list[View]:
    """The buttons replace the code, so they are hidden once the user has edited it."""
    return [_build_example_row(EXAMPLES_BY_SOURCE[task.settings.code])] if is_example(task) else []


def build_detail_views(task: GameTask) -> list[View]:
    output = task.environment.output.text
    return [CONTRACT_VIEW, Code(output, title="What it printed last")] if output else [CONTRACT_VIEW]


@cache
def _build_example_row(filename: str) -> ButtonRow:
    current_name, current_extension = filename.split(".")
    filenames = {name.title(): f"{name}.{current_extension}" for name in EXAMPLE_NAMES}
    filenames |= {label: f"{current_name}.{extension}" for extension, label in EXAMPLE_LANGUAGES.items()}
    return ButtonRow(
        [
            Button(label, changes={"code": EXAMPLE_SOURCES[other]}, pressed=other == filename)
            for label, other in filenames.items()
        ]
    )
