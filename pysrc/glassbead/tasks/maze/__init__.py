"""Solve a maze by breadth-first search, value iteration or Q-learning."""

from glassbead.tasks.base import TaskInputs
from glassbead.tasks.maze.settings import MazeSettings
from glassbead.tasks.maze.task import MazeTask


def create_task(settings: MazeSettings, inputs: TaskInputs) -> MazeTask:
    return MazeTask(settings, inputs)
