"""Optimise: the main methods' speed against their peers, the speed-up from two workers, and BBOB."""

import contextlib
import math
from functools import partial

import numpy as np

import glassbead
from bench.measure import (
    COMMAND,
    Measurement,
    compare_processes,
    get_temporary_path,
    measure_interleaved,
    measure_peak_megabytes,
    measure_process,
)

BBOB_TARGETS = 10.0 ** np.linspace(2, -8, 51)
BBOB_INSTANCES = range(11, 16)  # "auto" was tuned on instances 1 to 3.
PROBLEM_SIZES = {"small": (2, 200), "usual": (8, 1000), "ten times": (8, 10_000)}  # parameters, evaluations

OBJECTIVE_SOURCE = """
import math
def compute_multimodal_cost(x):
    return sum((a - 0.7 * b - 1) ** 2 + 1 - math.cos(3 * a) for a, b in zip(x, [*x[1:], x[0]]))
"""
DUAL_ANNEALING_SOURCE = """
import sys
from scipy.optimize import dual_annealing
bounds = [(-5, 5)] * int(sys.argv[1])
print(dual_annealing(compute_multimodal_cost, bounds, maxfun=int(sys.argv[2]), maxiter=10**6, seed=0))
"""
SLOW_OBJECTIVE_SOURCE = """
import time
def cost(x=(-5, 5), y=(-5, 5)):
    deadline = time.process_time() + 0.05
    while time.process_time() < deadline:
        pass
    return (x - 1) ** 2 + y**2
"""


def compute_multimodal_cost(x):
    return sum((a - 0.7 * b - 1) ** 2 + 1 - math.cos(3 * a) for a, b in zip(x, [*x[1:], x[0]], strict=True))


# Every solver takes (objective, dimension_count, budget, seed), where `objective` is a function of a point.


def run_glassbead(method, objective, dimension_count, budget, seed):
    space = {f"x{axis}": (-5, 5) for axis in range(dimension_count)}
    return glassbead.minimise(
        lambda **parameters: objective(list(parameters.values())),
        space,
        method=method,
        budget=budget,
        seed=seed,
    )


def run_dual_annealing(objective, dimension_count, budget, seed, start_point=None):
    from scipy.optimize import dual_annealing

    dual_annealing(
        objective, [(-5, 5)] * dimension_count, maxfun=budget, maxiter=10**6, seed=seed, x0=start_point
    )


def run_dual_annealing_from_centre(objective, dimension_count, budget, seed):
    run_dual_annealing(objective, dimension_count, budget, seed, np.zeros(dimension_count))


def run_pycma(objective, dimension_count, budget, seed):
    import cma

    options = {"bounds": [-5, 5], "maxfevals": budget, "seed": seed + 1, "verbose": -9}
    cma.fmin2(objective, np.zeros(dimension_count), 2.5, options, restarts=9)


def run_pyswarms(objective, dimension_count, budget, seed):
    with contextlib.chdir(get_temporary_path("")):  # pyswarms writes a log file to the working directory.
        from pyswarms.single import GlobalBestPSO

        np.random.seed(seed)  # noqa: NPY002
        coefficients = {"c1": 1.5, "c2": 1.5, "w": 0.73}
        bounds = np.full(dimension_count, -5.0), np.full(dimension_count, 5.0)
        swarm = GlobalBestPSO(20, dimension_count, coefficients, bounds)
        swarm.optimize(lambda points: np.array([objective(x) for x in points]), budget // 20, verbose=False)


PEER_SOLVERS = {
    "auto": ("SciPy dual annealing", run_dual_annealing),
    "swarm": ("pyswarms", run_pyswarms),
    "cma": ("pycma", run_pycma),
}


def benchmark_method(method, size_label, dimension_count, budget):
    peer_name, peer_solver = PEER_SOLVERS[method]
    arguments = compute_multimodal_cost, dimension_count, budget, 0
    calls = partial(run_glassbead, method, *arguments), partial(peer_solver, *arguments)
    seconds, peer_seconds = measure_interleaved(*calls)
    peak_megabytes, peer_peak_megabytes = map(measure_peak_megabytes, calls)
    return Measurement(
        f"optimise, {method}, {size_label}",
        "Python",
        seconds,
        "s",
        peer_name,
        peer_seconds,
        megabytes=peak_megabytes,
        peer_megabytes=peer_peak_megabytes,
    )


def benchmark_command(size_label, dimension_count, budget):
    names = [f"x{axis}" for axis in range(dimension_count)]
    signature = ", ".join(f"{name}=(-5, 5)" for name in names)
    cost_source = f"def cost({signature}):\n    return compute_multimodal_cost([{', '.join(names)}])\n"
    path = get_temporary_path(f"multimodal{dimension_count}.py")
    path.write_text(f"{OBJECTIVE_SOURCE}\n{cost_source}")
    arguments = ["optimise", path, "--budget", budget, "--json"]
    peer_source = OBJECTIVE_SOURCE + DUAL_ANNEALING_SOURCE
    return compare_processes(
        f"optimise, auto, {size_label}",
        arguments,
        "SciPy dual annealing",
        peer_source,
        dimension_count,
        budget,
    )


def benchmark_workers():
    path = get_temporary_path("slow.py")
    path.write_text(SLOW_OBJECTIVE_SOURCE)
    command_line = [*COMMAND, "optimise", path, "--method", "swarm", "--budget", 300, "--json"]
    parallel_seconds, serial_seconds = (
        measure_process([*command_line, "--workers", worker_count], repeats=1)[0] for worker_count in (2, 1)
    )
    label = "particle swarm on a 50 ms function, two workers"
    return Measurement(label, "command", parallel_seconds, "s", "one worker", serial_seconds, target="1.8×")


def run_timings():
    """Small is 2 parameters and 200 evaluations, usual is 8 and 1,000, and ten times is 8 and 10,000.

    The function takes microseconds, so these rows time the optimisers' own overhead.
    """
    for size_label, size in PROBLEM_SIZES.items():
        yield benchmark_method("auto", size_label, *size)
    for method in ("swarm", "cma"):
        yield benchmark_method(method, "usual", *PROBLEM_SIZES["usual"])
    yield benchmark_command("usual", *PROBLEM_SIZES["usual"])
    yield benchmark_workers()


def compute_bbob_score(solver, budget_per_dimension=200, instances=BBOB_INSTANCES):
    """Return the fraction of BBOB_TARGETS that `solver` reaches within its budget."""
    import ioh

    success_rates = []
    for dimension_count in (2, 5, 10):
        budget = budget_per_dimension * dimension_count
        for function_id in range(1, 25):
            for instance in instances:
                problem = ioh.get_problem(function_id, instance, dimension_count)
                costs = []

                def evaluate_point(x, problem=problem, costs=costs):
                    costs.append(problem(x))
                    return costs[-1]

                solver(evaluate_point, dimension_count, budget, 100 * function_id + instance)
                success_rates.append(np.mean(min(costs[:budget]) - problem.optimum.y <= BBOB_TARGETS))
    return float(np.mean(success_rates))


def run_studies():
    """BBOB is 24 noiseless functions in 2, 5 and 10 dimensions, with 200 evaluations a dimension.

    The score is the share of 51 targets reached, from 100 down to 1e-8 above the optimum, on five
    instances that were not used in tuning. The peer outscores pycma, pyswarms and differential evolution.
    """
    peer = "SciPy dual annealing, from the middle", compute_bbob_score(run_dual_annealing_from_centre)
    score = compute_bbob_score(partial(run_glassbead, "auto"))
    yield Measurement("BBOB, auto", "Python", score, "share of targets", *peer, True, "0.68")
