"""The Maze lab: breadth-first search, value iteration and Q-learning on one maze."""

from glassbead.inputs.file import File
from glassbead.labs.base import FileInput, Lab
from glassbead.labs.maze.presenter import MazePresenter, create_interactive_task
from glassbead.tasks.maze import create_task
from glassbead.tasks.maze.settings import MazeSettings, derive_settings


def score_file_match(file: File) -> float:
    """Return 1 if most lines have only maze characters, so that a maze with an invalid cell still matches."""
    lines = file.data[:200_000].upper().translate(None, b' \t,;"\0').split()
    rows = [line for line in lines if not line.translate(None, b"SG#O.")]
    return float(2 * len(rows) > len(lines) and any(b"S" in row or b"G" in row for row in rows))


LAB = Lab(
    name="maze",
    category="decide",
    question="What is the best way from here to there?",
    try_this="Paint a wall across the route, and see which of the three needs the longest to find another.",
    lesson=(
        "Following a rule, planning from known odds and learning from experience can reach the same answer. "
        "Only the last needs no map: it fills in a table, with a row for each cell, from rewards alone."
    ),
    settings_class=MazeSettings,
    create_task=create_task,
    create_presenter=MazePresenter,
    create_tab=lambda settings, inputs, _: MazePresenter(create_interactive_task(settings, inputs)),
    source_modules=[
        "glassbead.kernels.q_learning",
        "glassbead.engines.reinforcement.q_learning",
        "glassbead.engines.reinforcement.maze_planning",
        "glassbead.engines.reinforcement.maze",
    ],
    file_inputs=[
        FileInput(
            "file", "Open a file", [".txt", ".maze", ".csv"], paste_name="maze.txt", max_megabytes=(1, 1)
        )
    ],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
)
