"""Tabular Q-learning: an agent with no model of the maze learns each action's value from experience.

Watkins, "Learning from delayed rewards" (1989); Sutton and Barto, "Reinforcement Learning", 6.5.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glassbead.engines.reinforcement.maze import GOAL, Maze
from glassbead.kernels import q_learning as kernels

if TYPE_CHECKING:
    from numpy.typing import NDArray

# It has converged once this many episodes reach a goal while every TD error stays within the tolerance.
CONVERGENCE_EPISODES = 20
MIN_SAMPLE_COUNT = 4096  # random numbers drawn at a time


class QLearningConfig(NamedTuple):
    epsilon: float = 0.2  # the initial probability of a random action
    epsilon_decay: float = 0.98  # per episode
    learning_rate: float = 0.8
    initial_q_value: float = 0.0
    max_episodes: int = 3000
    max_steps: int = 5_000_000


class QUpdate(NamedTuple):
    """One update of the Q-table, with its operands."""

    cell: int
    action: int
    is_exploratory: bool
    next_cell: int
    reward: float
    next_value: float
    td_target: float
    learning_rate: float
    old_value: float
    new_value: float


class QLearning:
    """Runs episodes with `glassbead.kernels.q_learning`, and decays its parameters between them."""

    def __init__(self, maze: Maze, config: QLearningConfig, seed: int) -> None:
        self.maze, self.config = maze, config
        self.rng = np.random.RandomState([seed])  # the sequence of random.Random(seed)
        self.q_table = np.full((maze.cell_count, kernels.ACTION_COUNT), config.initial_q_value, float)
        self.max_episode_steps = 100 + 4 * maze.cell_count
        self.step_count = self.converged_episode_count = 0
        self.episode_lengths: list[int] = []
        self.final_cell_types: list[str] = []  # by episode
        self._state = np.array([maze.start_cell, 0, 0, 0], np.int32)
        self._samples = np.empty(0)
        self._trail = np.full(kernels.TRAIL_LENGTH, maze.start_cell, np.int32)
        self._trail_end = 0
        self._last_update = np.zeros(len(QUpdate._fields))

    @property
    def cell(self) -> int:
        return int(self._state[kernels.CELL])

    @property
    def recent_cells(self) -> list[int]:
        """The last cells of the latest episode, oldest first."""
        steps = range(max(0, self._trail_end - kernels.TRAIL_LENGTH + 1), self._trail_end + 1)
        return [int(self._trail[step % kernels.TRAIL_LENGTH]) for step in steps]

    @property
    def last_update(self) -> QUpdate | None:
        cell, action, is_exploratory, next_cell, *values = self._last_update.tolist()
        update = QUpdate(int(cell), int(action), bool(is_exploratory), int(next_cell), *values)
        return update if self.step_count else None

    @property
    def has_converged(self) -> bool:
        return self.converged_episode_count >= CONVERGENCE_EPISODES

    @property
    def episode_count(self) -> int:
        return len(self.episode_lengths)

    @property
    def done(self) -> bool:
        return (
            self.has_converged
            or self.episode_count >= self.config.max_episodes
            or self.step_count >= self.config.max_steps
        )

    @property
    def epsilon(self) -> float:
        return self.config.epsilon * self.config.epsilon_decay**self.episode_count

    @property
    def learning_rate(self) -> float:
        """With stochastic transitions the rate must decay, or the latest sample would dominate the mean."""
        config = self.config
        if not self.maze.slip_probability:
            return config.learning_rate
        return config.learning_rate * max(0.01, (1 - self.episode_count / config.max_episodes) ** 4)

    def step(self, max_transitions: int = 1) -> None:
        """Take up to `max_transitions` actions in the current episode, updating the table after each."""
        maze, state = self.maze, self._state
        previous_length = int(state[kernels.EPISODE_LENGTH])
        if not previous_length:
            self._trail[0] = maze.start_cell
        step_count = min(max_transitions, self.max_episode_steps - previous_length)
        self._reserve_samples(kernels.MAX_SAMPLES_PER_STEP * step_count)
        kernels.run_steps(
            maze.neighbour_array, maze.reward_array, maze.terminal_array, maze.cell_count,
            maze.slip_probability, maze.rewards.discount, self.q_table, self.epsilon, self.learning_rate,
            step_count, self._samples, state, self._trail, self._last_update,
        )  # fmt: skip
        self._trail_end = int(state[kernels.EPISODE_LENGTH])
        self.step_count += self._trail_end - previous_length
        if maze.is_terminal[self.cell] or self._trail_end == self.max_episode_steps:
            self._end_episode()

    def get_q_values(self) -> NDArray[np.float64]:
        """Return the Q-values, with a row for each cell and a column for each action."""
        return self.q_table.copy()

    def compute_policy(self) -> list[int]:
        policy: list[int] = self.q_table.argmax(axis=1).tolist()
        return policy

    def find_path(self) -> list[int] | None:
        return self.maze.find_likeliest_path(self.compute_policy())

    def _reserve_samples(self, sample_count: int) -> None:
        """Extend the unused random numbers to at least `sample_count`. The sequence depends only on the seed."""
        unused_samples = self._samples[self._state[kernels.SAMPLE_INDEX] :]
        if len(unused_samples) < sample_count:
            self._samples = np.concatenate(
                [unused_samples, self.rng.random(max(sample_count, MIN_SAMPLE_COUNT))]
            )
            self._state[kernels.SAMPLE_INDEX] = 0

    def _end_episode(self) -> None:
        state, cell_type = self._state, self.maze.cell_types[self.cell]
        self.episode_lengths.append(int(state[kernels.EPISODE_LENGTH]))
        self.final_cell_types.append(cell_type)
        if state[kernels.HAS_TD_ERROR]:
            self.converged_episode_count = 0
        elif cell_type == GOAL:
            self.converged_episode_count += 1
        state[kernels.CELL] = self.maze.start_cell
        state[kernels.HAS_TD_ERROR] = state[kernels.EPISODE_LENGTH] = 0
