"""Two maze solvers that are given the model: breadth-first search and value iteration."""

from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from glassbead.engines.reinforcement.maze import GOAL, PIT, Maze, reconstruct_path

if TYPE_CHECKING:
    from numpy.typing import NDArray


class BreadthFirstSearch:
    """Expand the frontier one layer at a time, avoiding pits, so that the first path found is the shortest.

    Moore, "The shortest path through a maze" (1959). It ignores rewards and `slip_probability`.
    """

    def __init__(self, maze: Maze, source_cells: list[int] | None = None) -> None:
        self.maze = maze
        self.frontier = source_cells or [maze.start_cell]
        self.predecessors = {cell: cell for cell in self.frontier}
        self.distances = np.full(maze.cell_count, -1)
        self.distances[self.frontier] = 0
        self.step_count = 0
        self.goal_cell: int | None = None

    @property
    def done(self) -> bool:
        return self.goal_cell is not None or not self.frontier

    def step(self) -> None:
        """Visit every unvisited neighbour of the frontier."""
        next_frontier = []
        for cell in self.frontier:
            for neighbour in self.maze.neighbours[cell]:
                if neighbour not in self.predecessors and self.maze.cell_types[neighbour] != PIT:
                    self.predecessors[neighbour] = cell
                    next_frontier.append(neighbour)
                    if self.maze.cell_types[neighbour] == GOAL:
                        self.goal_cell = neighbour
        self.frontier = next_frontier
        self.step_count += 1
        self.distances[next_frontier] = self.step_count

    def run_to_completion(self) -> Self:
        while not self.done:
            self.step()
        return self

    def find_path(self) -> list[int] | None:
        return None if self.goal_cell is None else reconstruct_path(self.predecessors, self.goal_cell)

    def compute_policy(self) -> list[int]:
        """Follow the path. In any other cell, follow the tree of a backward search from the goals."""
        maze, path = self.maze, self.find_path() or []
        goal_cells = [cell for cell, cell_type in enumerate(maze.cell_types) if cell_type == GOAL]
        backward_search = BreadthFirstSearch(maze, goal_cells).run_to_completion()
        successors = backward_search.predecessors | dict(pairwise(path))
        return [
            neighbours.index(successors[cell]) if maze.has_actions[cell] and cell in successors else 0
            for cell, neighbours in enumerate(maze.neighbours)
        ]


class ValueIteration:
    """Apply the Bellman optimality update to every cell until the values converge.

    Bellman, "Dynamic Programming" (1957). Values are stored relative to `baseline_value`, the return of
    an episode that never ends. Far from the goal the difference is tiny, and adding the two would round
    it away.
    """

    RELATIVE_TOLERANCE = 1e-9
    MAX_SWEEPS = 50_000

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self.baseline_value = maze.rewards.step / (1 - maze.rewards.discount)
        self.terminal_values = np.where(
            maze.is_terminal, np.array(maze.cell_rewards) - self.baseline_value, 0.0
        )
        self.relative_q_values = np.zeros(maze.next_cells.shape)
        self.relative_values = np.zeros(maze.cell_count)
        self.step_count = 0
        self.done = False

    def step(self) -> None:
        """Do one sweep over every cell."""
        maze, previous_values = self.maze, self.relative_values
        q_values = (self.terminal_values + maze.rewards.discount * previous_values).take(maze.next_cells)
        if maze.slip_probability:
            vertical_slip, horizontal_slip = maze.slip_probability / 2 * (q_values[:2] + q_values[2:])
            q_values *= 1 - maze.slip_probability
            q_values[0::2] += horizontal_slip
            q_values[1::2] += vertical_slip
        self.relative_q_values = q_values
        self.relative_values = values = q_values.max(axis=0) * maze.has_actions
        self.step_count += 1
        has_converged = np.abs(values - previous_values) <= self.RELATIVE_TOLERANCE * np.abs(values)
        self.done = bool(has_converged.all()) or self.step_count >= self.MAX_SWEEPS

    def get_q_values(self) -> NDArray[np.float64]:
        """Return the Q-values, with a row for each cell and a column for each action."""
        return self.relative_q_values.T + self.baseline_value

    def compute_policy(self) -> list[int]:
        actions: list[int] = self.relative_q_values.argmax(axis=0).tolist()
        return actions

    def find_path(self) -> list[int] | None:
        return self.maze.find_likeliest_path(self.compute_policy())
