"""The task that runs up to three solvers on one maze."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glassbead.engines.reinforcement.maze import (
    ACTION_NAMES,
    Maze,
    PolicyEvaluation,
    Rewards,
    generate_layout,
)
from glassbead.engines.reinforcement.maze_planning import BreadthFirstSearch, ValueIteration
from glassbead.engines.reinforcement.q_learning import QLearning, QLearningConfig
from glassbead.formatting import format_count
from glassbead.inputs.maze import MazeLayout, parse_grid, parse_maze, read_maze
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.maze.examples import EXAMPLES
from glassbead.tasks.maze.settings import MazeSettings

if TYPE_CHECKING:
    from glassbead.models.maze import MazeModel

Solver = BreadthFirstSearch | ValueIteration | QLearning

METHODS = ("bfs", "value", "q")
MAX_TRANSITIONS_PER_STEP = 3000
MAX_UNREACHABLE_EPISODES = 10  # Q-learning's episode limit when no goal is reachable


class Solution(NamedTuple):
    policy: list[int]
    path: list[int] | None
    evaluation: PolicyEvaluation


@dataclass
class MazeState:
    solvers: dict[str, Solver]  # by method
    transitions_per_step: int
    step_count: int = 0
    is_stopped: bool = False


class MazeTask(Task[MazeSettings]):
    """A step is one search layer, one sweep, and up to `transitions_per_step` Q-learning updates.

    Attributes:
        notes: The corrections that the parser made to the input.
        shortest_path_length: The number of actions on the shortest path; None if no goal is reachable.
    """

    state: MazeState

    def __init__(
        self, settings: MazeSettings, inputs: TaskInputs, transitions_per_step: int = MAX_TRANSITIONS_PER_STEP
    ) -> None:
        super().__init__(settings, inputs)
        layout = load_layout(settings, inputs)
        rewards = Rewards(settings.step_reward, settings.goal_reward, settings.pit_reward, settings.discount)
        self.maze = Maze(layout.rows, settings.slip, rewards)
        self.notes = layout.notes
        shortest_path = BreadthFirstSearch(self.maze).run_to_completion().find_path()
        self.shortest_path_length = len(shortest_path) - 1 if shortest_path else None
        methods = METHODS if settings.method == "all" else [settings.method]
        solvers = {method: self._create_solver(method) for method in methods}
        self.state = MazeState(solvers, transitions_per_step)
        self._solution_cache: dict[str, tuple[int, Solution]] = {}

    @property
    def done(self) -> bool:
        return all(solver.done for solver in self.state.solvers.values())

    @property
    def primary_method(self) -> str:
        """The method that gives the result and the model. When all three run, it is the exact one."""
        return "value" if self.settings.method == "all" else self.settings.method

    def step(self) -> None:
        state = self.state
        state.step_count += 1
        state.is_stopped = False
        for solver in state.solvers.values():
            if solver.done:
                continue
            if isinstance(solver, QLearning):
                solver.step(state.transitions_per_step)
            else:
                solver.step()

    def stop(self) -> None:
        self.state.is_stopped = True

    def get_solution(self, method: str) -> Solution:
        """Return a solver's current solution, which is cached until the solver takes a step."""
        solver = self.state.solvers[method]
        if method not in self._solution_cache or self._solution_cache[method][0] != solver.step_count:
            policy = solver.compute_policy()
            solution = Solution(policy, solver.find_path(), self.maze.evaluate_policy(policy))
            self._solution_cache[method] = solver.step_count, solution
        return self._solution_cache[method][1]

    def get_final_solutions(self) -> dict[str, Solution]:
        """Return the solution of each solver that is done or stopped, by method."""
        return {
            method: self.get_solution(method)
            for method, solver in self.state.solvers.items()
            if solver.done or self.state.is_stopped
        }

    def get_status(self) -> str:
        return format_solver_progress(list(self.state.solvers.values())[-1])

    def get_result(self) -> dict[str, Any]:
        method_results = {method: self._get_method_result(method) for method in self.state.solvers}
        return {
            **method_results[self.primary_method],
            "method": self.primary_method,
            "reachable": self.shortest_path_length is not None,
            "maze": list(self.maze.layout),
            "methods": method_results,
            "notes": self.notes,
        }

    def has_model(self) -> bool:
        return self.shortest_path_length is not None

    def get_model(self) -> MazeModel | None:
        from glassbead.models.maze import MazeModel

        if not self.has_model():
            return None
        return MazeModel(self.maze, self.get_solution(self.primary_method).policy, self.primary_method)

    def get_data_table(self) -> DataTable:
        cells = np.flatnonzero(self.maze.has_actions)
        row_indices, column_indices = np.divmod(cells, self.maze.column_count)
        columns: dict[str, Any] = {"row": row_indices, "column": column_indices}
        for method, solver in self.state.solvers.items():
            if isinstance(solver, BreadthFirstSearch):
                distances = solver.distances[cells].tolist()
                columns["moves from start"] = [None if distance < 0 else distance for distance in distances]
            else:
                for action_name, q_values in zip(ACTION_NAMES, solver.get_q_values()[cells].T, strict=True):
                    columns[f"{method} {action_name}"] = q_values
        return DataTable(list(columns), list(columns.values()))

    def _create_solver(self, method: str) -> Solver:
        if method == "bfs":
            return BreadthFirstSearch(self.maze)
        if method == "value":
            return ValueIteration(self.maze)
        settings = self.settings
        max_episodes = settings.walks
        if self.shortest_path_length is None:
            max_episodes = min(max_episodes, MAX_UNREACHABLE_EPISODES)
        config = QLearningConfig(
            epsilon=settings.exploration,
            epsilon_decay=settings.decay,
            learning_rate=settings.rate,
            initial_q_value=settings.goal_reward if settings.hope is None else settings.hope,
            max_episodes=max_episodes,
            max_steps=settings.moves,
        )
        return QLearning(self.maze, config, settings.seed)

    def _get_method_result(self, method: str) -> dict[str, Any]:
        _, path, evaluation = self.get_solution(method)
        return {
            "path": [list(self.maze.get_position(cell)) for cell in path] if path else None,
            "arrival": evaluation.goal_probability,
            "score": evaluation.expected_return,
            "steps": self.state.solvers[method].step_count,
        }


def load_layout(settings: MazeSettings, inputs: TaskInputs) -> MazeLayout:
    """Return the first that exists of the edited maze, a Python caller's grid, the file and the example."""
    if settings.painted:
        return parse_maze(settings.painted.replace("/", "\n"), "The painted maze")
    if (rows := inputs.objects.get("file")) is not None:
        return parse_grid(rows)
    if file := inputs.get_file():
        return read_maze(file, settings.encoding)
    example_rows = EXAMPLES[settings.example].layout.split()
    return MazeLayout(example_rows or generate_layout(settings.size, settings.seed), [])


def format_solver_progress(solver: Solver) -> str:
    """Return the amount of work that `solver` has done, in its own units."""
    if isinstance(solver, BreadthFirstSearch):
        return f"{format_count(len(solver.predecessors), 'cell')} reached"
    if isinstance(solver, ValueIteration):
        return format_count(solver.step_count, "sweep")
    return f"{format_count(solver.episode_count, 'walk')} and {format_count(solver.step_count, 'move')}"
