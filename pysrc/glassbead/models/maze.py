"""A maze policy: the action to take in every cell."""

from typing import Self

import numpy as np

from glassbead.engines.reinforcement.maze import ACTION_NAMES, Maze, Policy
from glassbead.errors import InputError
from glassbead.inputs.maze import parse_maze
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive

METHOD_NAMES = {"bfs": "breadth-first search", "value": "value iteration", "q": "Q-learning"}


class MazeModel(Model):
    """A maze, its policy, and the key of the method that computed the policy."""

    kind = "maze"

    def __init__(self, maze: Maze, policy: Policy, method: str) -> None:
        self.maze, self.policy, self.method = maze, list(policy), method

    def predict(self, row: int, column: int) -> str | None:
        """Return "up", "right", "down" or "left"; or None for a wall, a pit, a goal or outside the maze."""
        maze = self.maze
        cell = row * maze.column_count + column
        is_in_bounds = 0 <= row < maze.row_count and 0 <= column < maze.column_count
        return ACTION_NAMES[self.policy[cell]] if is_in_bounds and maze.has_actions[cell] else None

    def to_archive(self) -> Archive:
        header = {"plan": list(self.maze.layout), "slip": self.maze.slip_probability, "method": self.method}
        return Archive(self.kind, header, {"policy": np.array(self.policy, np.uint8)})

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        try:
            layout = parse_maze("\n".join(archive.header["plan"]))
        except InputError as error:
            raise ValueError(f"plan is not a valid maze: {error}") from error
        maze = Maze(layout.rows, float(archive.header["slip"]))
        policy, method = archive.arrays["policy"], archive.header["method"]
        if policy.shape != (maze.cell_count,):
            raise ValueError(f"policy must have shape ({maze.cell_count},); got {policy.shape}")
        if policy.dtype != np.uint8:
            raise ValueError(f"policy must have dtype uint8; got {policy.dtype}")
        if policy.max() >= len(ACTION_NAMES):
            raise ValueError(f"policy actions must be below {len(ACTION_NAMES)}; got {policy.max()}")
        if method not in METHOD_NAMES:
            raise ValueError(f"method must be one of {', '.join(METHOD_NAMES)}; got {method!r}")
        return cls(maze, policy.tolist(), method)
