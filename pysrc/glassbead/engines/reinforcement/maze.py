"""A maze as a Markov decision process: cells, four actions, stochastic transitions and rewards.

A cell's index is row × column_count + column. An action into a wall or off the edge leaves the agent
in its cell. With probability `slip_probability` the agent moves perpendicular to its action; two thirds
gives Gymnasium's FrozenLake. Goals and pits are terminal.
"""

import heapq
import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

START, GOAL, WALL, PIT, FLOOR = "SG#O."
ACTION_NAMES = ("up", "right", "down", "left")
ACTION_OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # (row, column)
MAX_MAZE_SIZE = 200  # rows, and columns

Policy = Sequence[int]  # an action for each cell


class Rewards(NamedTuple):
    """The reward for entering each type of cell, and the discount per step."""

    step: float = -1.0
    goal: float = 100.0
    pit: float = -100.0
    discount: float = 0.99


class PolicyEvaluation(NamedTuple):
    """A policy's probability of reaching a goal from the start, and its expected discounted return."""

    goal_probability: float
    expected_return: float


class Maze:
    """An immutable maze. `layout` has a string for each row, with a character for each cell."""

    def __init__(
        self, layout: Sequence[str], slip_probability: float = 0.0, rewards: Rewards | None = None
    ) -> None:
        self.layout = tuple(layout)
        self.slip_probability = slip_probability
        self.rewards = rewards or Rewards()
        self.row_count, self.column_count = len(layout), len(layout[0])
        self.cell_types = "".join(layout)
        self.cell_count = len(self.cell_types)
        self.start_cell = self.cell_types.index(START)
        self.is_terminal = [cell_type in (GOAL, PIT) for cell_type in self.cell_types]
        self.has_actions = np.array([cell_type in (START, FLOOR) for cell_type in self.cell_types])
        terminal_rewards = {GOAL: self.rewards.goal, PIT: self.rewards.pit}
        self.cell_rewards = [
            terminal_rewards.get(cell_type, self.rewards.step) for cell_type in self.cell_types
        ]

        cells = np.arange(self.cell_count).reshape(self.row_count, self.column_count)
        padded_cells = np.pad(cells, 1, mode="edge")
        adjacent_cells = np.stack([
            padded_cells[1 + row_offset :, 1 + column_offset :][: self.row_count, : self.column_count]
            for row_offset, column_offset in ACTION_OFFSETS
        ])  # fmt: skip
        is_wall = np.array([cell_type == WALL for cell_type in self.cell_types])
        #: The next cell without a slip, indexed [action, cell]; `neighbours` is the same as [cell][action].
        self.next_cells = np.where(is_wall[adjacent_cells], cells, adjacent_cells).reshape(4, -1)
        self.neighbours: list[list[int]] = self.next_cells.T.tolist()
        # The same tables, as the Q-learning kernel takes them.
        self.neighbour_array = np.ascontiguousarray(self.next_cells.T, np.int32)
        self.reward_array = np.array(self.cell_rewards, float)
        self.terminal_array = np.array(self.is_terminal, np.uint8)

    def __deepcopy__(self, memo: object) -> Maze:
        return self

    def get_position(self, cell: int) -> tuple[int, int]:
        """Return a cell's row and column."""
        return divmod(cell, self.column_count)

    def split_rows(self, cells: Sequence[str]) -> list[str]:
        """Join a character for each cell into a string for each row."""
        width = self.column_count
        return ["".join(cells[start : start + width]) for start in range(0, self.cell_count, width)]

    def get_slip_distribution(self) -> list[tuple[int, float]]:
        """Return each possible rotation of an action, in clockwise quarter turns, with its probability."""
        slip = self.slip_probability
        rotations = [(0, 1 - slip), (1, slip / 2), (3, slip / 2)]
        return [(rotation, probability) for rotation, probability in rotations if probability]

    def find_likeliest_path(self, policy: Policy) -> list[int] | None:
        """Return the most probable path from the start to a goal under `policy`, if any (Dijkstra, 1959)."""
        edge_costs = [
            (rotation, 1e-9 - math.log(probability)) for rotation, probability in self.get_slip_distribution()
        ]
        predecessors: dict[int, int] = {}
        queue = [(0.0, self.start_cell, self.start_cell)]
        while queue:
            cost, cell, previous_cell = heapq.heappop(queue)
            if cell in predecessors:
                continue
            predecessors[cell] = previous_cell
            if self.cell_types[cell] == GOAL:
                return reconstruct_path(predecessors, cell)
            if not self.is_terminal[cell]:
                for rotation, edge_cost in edge_costs:
                    next_cell = self.neighbours[cell][(policy[cell] + rotation) % 4]
                    heapq.heappush(queue, (cost + edge_cost, next_cell, cell))
        return None

    def evaluate_policy(self, policy: Policy) -> PolicyEvaluation:
        """Evaluate `policy` by propagating the probability distribution over cells from the start."""
        step_reward, discount = self.rewards.step, self.rewards.discount
        if not self.slip_probability:
            return self._evaluate_deterministic_policy(policy)
        path = self.find_likeliest_path(policy) or []
        cells, cell_rewards = np.arange(self.cell_count), np.array(self.cell_rewards)
        is_goal = np.array([cell_type == GOAL for cell_type in self.cell_types], float)
        transitions = [
            (self.next_cells[(np.array(policy) + rotation) % 4, cells], probability)
            for rotation, probability in self.get_slip_distribution()
        ]
        occupancy = (cells == self.start_cell) * 1.0
        goal_probability, expected_return, weight = 0.0, 0.0, 1.0
        for _ in range(2000 + 10 * len(path)):
            previous_occupancy, occupancy = occupancy, np.zeros(self.cell_count)
            for next_cells, probability in transitions:
                occupancy += probability * np.bincount(next_cells, previous_occupancy, self.cell_count)
            goal_probability += occupancy @ is_goal
            expected_return += weight * (occupancy @ cell_rewards)
            weight *= discount
            occupancy *= self.has_actions
            if np.abs(occupancy - previous_occupancy).sum() < 1e-9:
                break
        tail_return = weight * occupancy.sum() * step_reward / (1 - discount)
        return PolicyEvaluation(float(goal_probability), float(expected_return + tail_return))

    def _evaluate_deterministic_policy(self, policy: Policy) -> PolicyEvaluation:
        """Follow `policy` until it ends or enters a cycle, in which every later reward is the step's."""
        discount, cell = self.rewards.discount, self.start_cell
        visited_cells: set[int] = set()
        rewards: list[float] = []
        while not self.is_terminal[cell] and cell not in visited_cells:
            visited_cells.add(cell)
            cell = self.neighbours[cell][policy[cell]]
            rewards.append(self.cell_rewards[cell] * discount ** len(rewards))
        if not self.is_terminal[cell]:
            rewards.append(self.rewards.step * discount ** len(rewards) / (1 - discount))
        return PolicyEvaluation(float(self.cell_types[cell] == GOAL), sum(rewards))


def reconstruct_path(predecessors: dict[int, int], last_cell: int) -> list[int]:
    """Return the path to `last_cell` from the source, which is its own predecessor."""
    path = [last_cell]
    while predecessors[path[-1]] != path[-1]:
        path.append(predecessors[path[-1]])
    return path[::-1]


def generate_layout(size: int, seed: int) -> list[str]:
    """Return a square maze from a randomised depth-first search, with some walls changed to floor or pits."""
    rng = Random(seed)
    odd_size = size - 1 + size % 2
    grid = [[WALL] * odd_size for _ in range(odd_size)]
    grid[0][0], stack = FLOOR, [(0, 0)]
    while stack:
        row, column = stack[-1]
        neighbours = [(row + 2 * dy, column + 2 * dx) for dy, dx in ACTION_OFFSETS]
        unvisited = [
            (y, x) for y, x in neighbours if 0 <= y < odd_size and 0 <= x < odd_size and grid[y][x] == WALL
        ]
        if not unvisited:
            stack.pop()
            continue
        next_row, next_column = unvisited[int(rng.random() * len(unvisited))]
        grid[next_row][next_column] = grid[(row + next_row) // 2][(column + next_column) // 2] = FLOOR
        stack.append((next_row, next_column))
    for row in range(odd_size):
        for column in range(1 - row % 2, odd_size, 2):
            if grid[row][column] == WALL and (sample := rng.random()) < 0.25:
                grid[row][column] = PIT if sample < 0.08 else FLOOR
    grid[0][0], grid[-1][-1] = START, GOAL
    # An even size repeats one row and one column.
    indices = sorted([*range(odd_size), *[odd_size - 2] * (size - odd_size)])
    return ["".join(grid[row][column] for column in indices) for row in indices]
