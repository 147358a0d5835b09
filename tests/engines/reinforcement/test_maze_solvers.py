from collections import Counter
from random import Random

import numpy as np
import pytest

from glassbead.engines.reinforcement.maze import Maze, Rewards, generate_layout
from glassbead.engines.reinforcement.maze_planning import BreadthFirstSearch, ValueIteration
from glassbead.engines.reinforcement.q_learning import QLearning, QLearningConfig
from glassbead.kernels.runtime import interpret_kernels

CLIFF_LAYOUT = [".......", ".......", ".......", "SOOOOOG"]


def run_search(maze):
    return BreadthFirstSearch(maze).run_to_completion()


def run_value_iteration(maze):
    planner = ValueIteration(maze)
    while not planner.done:
        planner.step()
    return planner


def run_q_learning(maze, **config_fields):
    agent = QLearning(maze, QLearningConfig(initial_q_value=maze.rewards.goal, **config_fields), 0)
    while not agent.done:
        agent.step(10_000)
    return agent


def compute_bellman_ford_distance(layout):
    """Return the length of the shortest path to a goal, or infinity."""
    cell_types = {
        (y, x): cell_type
        for y, row in enumerate(layout)
        for x, cell_type in enumerate(row)
        if cell_type not in "#O"
    }
    distances = {position: 0 if cell_type == "S" else np.inf for position, cell_type in cell_types.items()}
    for _ in cell_types:
        for y, x in cell_types:
            neighbours = [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]
            min_distance = min(distances.get(neighbour, np.inf) for neighbour in neighbours)
            distances[y, x] = min(distances[y, x], 1 + min_distance)
    return min(distances[position] for position, cell_type in cell_types.items() if cell_type == "G")


def test_tie_breaking_is_uniform_and_deterministic():
    def sample_action(seed):
        agent = QLearning(Maze(["S.G"]), QLearningConfig(epsilon=0), seed)
        agent.step()
        return agent.last_update.action

    actions = [sample_action(seed) for seed in range(1000)]
    assert actions[:20] == [sample_action(seed) for seed in range(20)]
    assert all(210 < Counter(actions)[action] < 290 for action in range(4))


def test_result_is_independent_of_step_size_and_of_compilation(kernel_mode):
    batched, stepwise = (QLearning(Maze(CLIFF_LAYOUT, 0.2), QLearningConfig(), 3) for _ in range(2))
    with interpret_kernels():
        while batched.episode_count < 40:
            batched.step(10_000)
    while stepwise.episode_count < 40:
        stepwise.step()
    assert stepwise.episode_lengths == batched.episode_lengths
    assert stepwise.recent_cells == batched.recent_cells
    np.testing.assert_array_equal(stepwise.q_table, batched.q_table)


@pytest.mark.parametrize(("row", "expected_target"), [("S.#G", 10), ("SG", 1), ("SO#G", 1)])
def test_final_update_bootstraps_only_after_truncation(row, expected_target):
    agent = QLearning(Maze([row], rewards=Rewards(1, 1, 1, 0.9)), QLearningConfig(initial_q_value=10), 0)
    agent.step(10_000)
    assert agent.episode_count == 1
    assert agent.last_update.td_target == pytest.approx(expected_target)


def test_last_update_matches_q_table_change():
    agent = QLearning(Maze(CLIFF_LAYOUT, 0.2), QLearningConfig(), 1)
    for _ in range(200):
        expected = agent.get_q_values()
        agent.step()
        update = agent.last_update
        assert update.td_target == pytest.approx(update.reward + 0.99 * update.next_value)
        expected[update.cell, update.action] += update.learning_rate * (update.td_target - update.old_value)
        np.testing.assert_allclose(agent.get_q_values(), expected)


def test_solvers_match_bellman_ford_on_random_mazes():
    rng, reachable_count = Random(0), 0
    for _ in range(40):
        row_count, column_count = rng.randint(1, 6), rng.randint(3, 6)
        cells = ["S", "G", *rng.choices(".#OG", [24, 10, 4, 1], k=row_count * column_count - 2)]
        rng.shuffle(cells)
        layout = ["".join(cells[row * column_count :][:column_count]) for row in range(row_count)]
        maze, expected_length = Maze(layout), compute_bellman_ford_distance(layout)
        reachable_count += expected_length < np.inf
        for solver in run_search(maze), run_value_iteration(maze), run_q_learning(maze, max_episodes=150):
            path = solver.find_path()
            assert (len(path) - 1 if path else np.inf) == expected_length, layout
    assert 15 < reachable_count < 38


@pytest.mark.parametrize("size", [3, 4, 9, 16, 23, 29, 30])
def test_q_learning_matches_value_iteration_on_generated_mazes(size):
    layout = generate_layout(size, seed=size)
    assert (len(layout), {len(row) for row in layout}) == (size, {size})
    maze = Maze(layout)
    agent = run_q_learning(maze)
    assert len(agent.find_path()) == len(run_value_iteration(maze).find_path())
    assert agent.has_converged and agent.step_count < 300_000


def test_value_iteration_keeps_precision_on_long_path():
    wall_rows = ["#" * 89 + ".", "." + "#" * 89]
    layout = [wall_rows[row // 2 % 2] if row % 2 else "." * 90 for row in range(89)]
    maze = Maze(["S" + layout[0][1:], *layout[1:-1], layout[-1][:-1] + "G"])
    assert len(run_value_iteration(maze).find_path()) == len(run_search(maze).find_path()) > 4000


def test_evaluate_policy_matches_value_iteration_and_simulation():
    maze, rng = Maze(CLIFF_LAYOUT, 0.3), Random(0)
    planner, policy = run_value_iteration(maze), run_search(maze).compute_policy()
    start_value = planner.get_q_values()[maze.start_cell].max()
    assert maze.evaluate_policy(planner.compute_policy()).expected_return == pytest.approx(start_value)
    success_count = 0
    for _ in range(3000):
        cell, terminated = maze.start_cell, False
        while not terminated:
            rotation = rng.choices([0, 1, 3], [0.7, 0.15, 0.15])[0]
            cell = maze.neighbours[cell][(policy[cell] + rotation) % 4]
            terminated = maze.is_terminal[cell]
        success_count += maze.cell_types[cell] == "G"
    assert success_count / 3000 == pytest.approx(maze.evaluate_policy(policy).goal_probability, abs=0.03)


@pytest.mark.native
@pytest.mark.parametrize("map_name", ["4x4", "8x8"])
@pytest.mark.parametrize("is_slippery", [False, True])
def test_q_values_match_gymnasium_frozen_lake(map_name, is_slippery):
    import gymnasium

    reference = gymnasium.make("FrozenLake-v1", map_name=map_name, is_slippery=is_slippery).unwrapped
    cell_count = len(reference.P)
    transitions, rewards = np.zeros((cell_count, 4, cell_count)), np.zeros((cell_count, 4))
    for cell, outcomes_by_action in reference.P.items():
        for action, outcomes in outcomes_by_action.items():
            for probability, next_cell, reward, terminated in outcomes:
                transitions[cell, action, next_cell] += probability * (not terminated)
                rewards[cell, action] += probability * reward
    expected = np.zeros((cell_count, 4))
    for _ in range(3000):
        expected = rewards + 0.99 * transitions @ expected.max(axis=1)
    layout = [row.tobytes().decode().replace("F", ".").replace("H", "O") for row in reference.desc]
    maze = Maze(layout, 2 / 3 * is_slippery, Rewards(0, 1, 0, 0.99))
    actual = run_value_iteration(maze).get_q_values()
    np.testing.assert_allclose(actual[maze.has_actions], expected[maze.has_actions, ::-1], atol=1e-7)
