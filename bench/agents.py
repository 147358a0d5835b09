"""Benchmarks for Maze and Lander: each solver, the physics, evaluation and training."""

import statistics
import time
from random import Random

import glassbead
from bench.measure import (
    COMMAND,
    Measurement,
    compare_processes,
    get_temporary_path,
    measure_process,
    measure_seconds,
)
from glassbead.engines.lander import Lander
from glassbead.engines.reinforcement.maze import generate_layout
from glassbead.engines.reinforcement.policy_evaluation import run_episode

MAZE_SIZE, LARGE_MAZE_SIZE = 30, 95
HELD_OUT_SEEDS = range(20_000, 20_200)

# The maze as a Gymnasium FrozenLake, with holes instead of walls.
FROZEN_LAKE_SCRIPT = """
import sys
import gymnasium, numpy as np
layout, method, step_count = open(sys.argv[1]).read().split(), sys.argv[2], int(sys.argv[3])
desc = [row.replace(".", "F").replace("#", "H").replace("O", "H") for row in layout]
environment = gymnasium.make("FrozenLake-v1", desc=desc, is_slippery=False)
q_table = np.zeros((environment.observation_space.n, 4))
if method == "value":
    transitions = environment.unwrapped.P
    outcomes = [[transitions[cell][action][0] for action in range(4)] for cell in transitions]
    _, next_cells, rewards, terminated = np.array(outcomes).T
    next_cells, previous_table = next_cells.T.astype(int), None
    while previous_table is None or (q_table != previous_table).any():
        previous_table, q_table = q_table, rewards.T + 0.99 * (1 - terminated.T) * q_table.max(axis=1)[next_cells]
else:
    rng, (cell, _) = np.random.default_rng(0), environment.reset(seed=0)
    for _ in range(step_count):
        action = int(rng.integers(4) if rng.random() < 0.2 else q_table[cell].argmax())
        next_cell, reward, terminated, truncated, _ = environment.step(action)
        td_target = reward + 0.99 * (not terminated) * q_table[next_cell].max()
        q_table[cell, action] += 0.8 * (td_target - q_table[cell, action])
        cell = environment.reset()[0] if terminated or truncated else next_cell
"""
SCIPY_SEARCH_SCRIPT = """
import sys
import numpy as np
from scipy.sparse import coo_array, csgraph
layout = np.array([list(row) for row in open(sys.argv[1]).read().split()])
cells, is_free = np.arange(layout.size).reshape(layout.shape), ~np.isin(layout, ["#", "O"])
left_cells, upper_cells = cells[:, :-1][is_free[:, :-1] & is_free[:, 1:]], cells[:-1][is_free[:-1] & is_free[1:]]
edges = np.r_[left_cells, upper_cells], np.r_[left_cells + 1, upper_cells + layout.shape[1]]
graph = coo_array((np.ones(len(edges[0])), edges), (layout.size, layout.size))
csgraph.breadth_first_order(graph, 0, directed=False)
"""
LUNAR_LANDER_SCRIPT = """
import sys
import gymnasium, numpy as np
parameters, layers = np.load(sys.argv[1])["parameters"], []
for input_size, output_size in (8, 64), (64, 64), (64, 4):
    block_size = (input_size + 1) * output_size
    block, parameters = parameters[:block_size].reshape(-1, output_size), parameters[block_size:]
    layers += [block[:-1], block[-1]]
w1, b1, w2, b2, w3, b3 = layers
environment = gymnasium.make("LunarLander-v3")
for seed in range(int(sys.argv[2])):
    observation, done = environment.reset(seed=seed)[0], False
    while not done:
        q_values = np.maximum(np.maximum(observation @ w1 + b1, 0) @ w2 + b2, 0) @ w3 + b3
        observation, _, terminated, truncated, _ = environment.step(int(q_values.argmax()))
        done = terminated or truncated
"""
#: By method: its title, and its baseline's name and script.
MAZE_METHODS = {
    "bfs": ("search", "SciPy", SCIPY_SEARCH_SCRIPT),
    "value": ("value iteration", "numpy on FrozenLake", FROZEN_LAKE_SCRIPT),
    "q": ("Q-learning", "as many moves on FrozenLake", FROZEN_LAKE_SCRIPT),
}


def measure_maze():
    path = get_temporary_path("maze.txt")
    path.write_text("\n".join(generate_layout(MAZE_SIZE, seed=77)))
    for method, (title, baseline_name, script) in MAZE_METHODS.items():
        label, arguments = (
            f"Maze: {title}, {MAZE_SIZE} × {MAZE_SIZE}",
            ["maze", path, "--method", method, "--json"],
        )
        step_count, target = glassbead.maze(path, method=method).steps, "under 2 s" if method == "q" else ""
        yield compare_processes(
            label,
            arguments,
            baseline_name,
            script,
            path,
            method,
            step_count,
            target=target,
            repeats=1 if method == "q" else 3,
        )
    path.write_text("\n".join(generate_layout(LARGE_MAZE_SIZE, seed=77)))
    seconds = measure_seconds(lambda: glassbead.maze(path, method="q"))
    label = f"Maze: Q-learning, {LARGE_MAZE_SIZE} × {LARGE_MAZE_SIZE}"
    yield Measurement(label, "Python", seconds, target="195 ms")


def measure_step_rate(environment, step_count=40_000):
    def run_random_policy():
        rng = Random(0)
        environment.reset(seed=0)
        for _ in range(step_count):
            if any(environment.step(int(4 * rng.random()))[2:4]):
                environment.reset()

    return step_count / measure_seconds(run_random_policy)


def measure_lander():
    import gymnasium

    step_rate, baseline_rate = (
        measure_step_rate(Lander()),
        measure_step_rate(gymnasium.make("LunarLander-v3")),
    )
    yield Measurement(
        "Lander: physics", "Python", step_rate, "steps/s", "Gymnasium", baseline_rate, higher_is_better=True
    )
    path = get_temporary_path("pilot.npz")
    glassbead.load("lander").save(path)
    arguments = ["lander", "fly", "--episodes", 100, "--json"]
    yield compare_processes(
        "Lander: fly 100", arguments, "numpy on Gymnasium", LUNAR_LANDER_SCRIPT, path, 100
    )
    duration, peak_megabytes = measure_process([*COMMAND, "lander", "train", "--seed", 11, "--json"])
    yield Measurement("Lander: train until solved", "command", duration, megabytes=peak_megabytes)


def run_timings():
    """Commands are timed as whole processes, against a script that solves the same maze or flies the same weights.

    The physics is timed under random actions.
    """
    yield from measure_maze()
    yield from measure_lander()


def measure_shipped_pilot():
    import gymnasium

    network = glassbead.load("lander").network
    for name, environment, target in (
        ("Gymnasium", gymnasium.make("LunarLander-v3"), "280 or more"),
        ("our physics", Lander(), "within 10"),
    ):
        mean_score = statistics.mean(run_episode(network, environment, seed) for seed in HELD_OUT_SEEDS)
        label = f"Lander: the shipped pilot's mean score, 200 seeds, in {name}"
        yield Measurement(label, "Python", mean_score, "points", higher_is_better=True, target=target)


def time_training(train_agent, seeds):
    """Return the result of `train_agent` for each seed, and the median CPU time."""
    results, durations = [], []
    for seed in seeds:
        start_time = time.process_time()
        results.append(train_agent(seed))
        durations.append(time.process_time() - start_time)
    return results, statistics.median(durations)


def run_studies():
    """The mazes are generated, of sizes 5 to 30. The lander is solved at a mean of 200 over 100 training episodes."""
    maze_results = [
        glassbead.maze(example="generated", size=size, seed=seed)
        for size in range(5, 31, 5)
        for seed in range(100, 120)
    ]
    optimal_count = sum(len(result.methods["q"]["path"] or ()) == len(result.path) for result in maze_results)
    label = f"Maze: Q-learning's route is as short as value iteration's, of {len(maze_results)} mazes"
    yield Measurement(label, "Python", optimal_count, "mazes", higher_is_better=True, target="all")

    yield from measure_shipped_pilot()
    fast_results, cpu_time = time_training(lambda seed: glassbead.lander("train", seed=seed), range(10))
    solved_count = sum(result.solved for result in fast_results)
    yield Measurement(
        "Lander: seeds that solve, of 10",
        "Python",
        solved_count,
        "seeds",
        higher_is_better=True,
        target="all",
    )
    median_episodes = statistics.median(result.episodes for result in fast_results)
    label = "Lander: episodes to solve, median of 10 seeds"
    yield Measurement(label, "Python", median_episodes, "episodes", target="200")
    yield Measurement("Lander: CPU time to solve, median of 10 seeds", "Python", cpu_time)
