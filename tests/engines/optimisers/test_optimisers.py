"""The optimisers and SearchRun, on functions with known minima."""

import copy
import itertools
import math
import random
from typing import Any, NamedTuple

import numpy as np
import pytest

from glassbead.engines.optimisers.analysis import BestTrial, compute_sensitivities, find_best_trial
from glassbead.engines.optimisers.cma_distribution import CmaDistribution
from glassbead.engines.optimisers.cross_entropy import CrossEntropy
from glassbead.engines.optimisers.descent import GradientDescent
from glassbead.engines.optimisers.grid_search import GridSearch
from glassbead.engines.optimisers.registry import METHOD_LABELS
from glassbead.engines.optimisers.search_run import SearchConfig, SearchRun
from glassbead.engines.optimisers.space import Parameter, SearchSpace
from glassbead.engines.optimisers.swarm import ParticleSwarm


class SearchResult(NamedTuple):
    best_values: list[Any]
    best_trial: BestTrial
    run: SearchRun


def make_box_space(dimension_count, low=-5.0, high=5.0):
    return SearchSpace([Parameter(f"x{axis}", low, high) for axis in range(dimension_count)])


def advance_run(run, objective, max_trials=math.inf):
    """Evaluate the points of `run` until it stops or has `max_trials` trials."""
    while True:
        batch = run.ask()
        for point in batch:
            if run.stop_reason or run.batch is not batch or len(run.history) >= max_trials:
                break
            run.tell(objective(*run.space.decode_point(point).values()))
        if run.stop_reason or len(run.history) >= max_trials:
            return run


def run_search(objective, space, method="auto", budget=1000, seed=0, **config_options):
    if method == "bayes":  # Each of its proposals fits a model.
        budget = min(budget, 40)
    run = advance_run(
        SearchRun(method, space, SearchConfig(budget, budget, **config_options), seed), objective
    )
    best_trial = find_best_trial(run.history, len(run.history))
    return SearchResult(list(space.decode_point(best_trial.point).values()), best_trial, run)


def compute_rastrigin(*point):
    return sum((x - 1.3) ** 2 + 10 - 10 * math.cos(2 * math.pi * (x - 1.3)) for x in point)


def compute_rosenbrock(*point):
    return sum(100 * (y - x * x) ** 2 + (1 - x) ** 2 for x, y in itertools.pairwise(point))


@pytest.mark.parametrize("method", METHOD_LABELS)
def test_method_minimises_parabola(method):
    result = run_search(lambda x: (x - 7) ** 2, make_box_space(1, 0, 10), method, 400)
    assert result.best_values == pytest.approx([7], abs=0.05)


@pytest.mark.parametrize("method", METHOD_LABELS)
def test_best_trial_has_minimum_cost_and_seed_reproduces_trials(method):
    best_values, best_trial, run = run_search(compute_rastrigin, make_box_space(2), method, 200)
    assert best_trial.cost == compute_rastrigin(*best_values) == min(run.history.costs)
    assert run_search(compute_rastrigin, make_box_space(2), method, 200).run.history.keys == run.history.keys


@pytest.mark.parametrize("method", METHOD_LABELS)
def test_method_tolerates_failed_trials(method):
    result = run_search(lambda x: math.nan if x < 0 else (x - 1) ** 2, make_box_space(1), method, 400)
    assert result.best_values == pytest.approx([1], abs=0.05)


@pytest.mark.parametrize("method", METHOD_LABELS)
def test_trials_respect_bounds_and_budget_for_degenerate_costs(method):
    rng = random.Random(method)
    parameter_pool = [
        Parameter("a", -0.1, 0.3),
        Parameter("b", 1e-9, 1e12),
        Parameter("c", values=range(-3, 9, 4)),
        Parameter("d", values=["u", "v"]),
        Parameter("e", values=[4.0]),
    ]
    cost_functions = [
        lambda call_count: 1.0,
        lambda call_count: -float(call_count),
        lambda call_count: rng.random(),
        lambda call_count: math.nan,
        lambda call_count: rng.choice([math.nan, math.inf, -math.inf, 1e308, -1e308, 0.0]),
    ]
    for cost_function, budget in itertools.product(cost_functions, (1, 2, 9, 21, 150)):
        if method == "bayes" and budget > 21:
            continue
        parameters = rng.sample(parameter_pool, rng.randint(1, 5))
        calls = []

        def record_call(*values, calls=calls, cost_function=cost_function):
            calls.append(values)
            return cost_function(len(calls))

        run = SearchRun(method, SearchSpace(parameters), SearchConfig(budget, budget), seed=budget)
        advance_run(run, record_call)
        assert 0 < len(calls) == len(run.history) <= budget
        for parameter, values in zip(parameters, zip(*calls, strict=True), strict=True):
            assert all(
                value in parameter.values if parameter.values else parameter.low <= value <= parameter.high
                for value in values
            )


def test_auto_minimises_rosenbrock_rastrigin_and_nonsmooth_function():
    def compute_nonsmooth_cost(*point):
        return np.abs(np.cumsum(np.array(point) - 1.3)).sum()

    assert run_search(compute_rosenbrock, make_box_space(5), budget=600).best_trial.cost < 1e-8
    assert run_search(compute_rastrigin, make_box_space(4), budget=800).best_trial.cost < 1e-8
    assert run_search(compute_nonsmooth_cost, make_box_space(4), budget=800).best_trial.cost < 1e-6


def test_auto_minimises_rotated_ill_conditioned_ellipsoid():
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(6, 6)))[0]
    eigenvalues = 10.0 ** np.linspace(0, 6, 6)

    def compute_ellipsoid(*point):
        return 500 + eigenvalues @ (rotation @ (np.array(point) - 1)) ** 2

    assert run_search(compute_ellipsoid, make_box_space(6), budget=600).best_trial.cost < 500 + 1e-8


def test_auto_searches_continuous_integer_and_categorical_parameters():
    space = SearchSpace(
        [Parameter("x", 0, 9), Parameter("n", values=range(10**9)), Parameter("c", values=list("abcde"))]
    )
    result = run_search(
        lambda x, n, c: (x - "abcde".index(c)) ** 2 + abs(n - 123_456) + (c != "d"), space, budget=2000
    )
    assert result.best_values == [pytest.approx(3, abs=1e-3), 123_456, "d"]


def test_auto_is_exhaustive_if_space_fits_budget():
    space = SearchSpace([Parameter("a", values=range(7)), Parameter("b", values=range(9))])
    best_values, _, run = run_search(lambda a, b: float((a, b) != (5, 2)), space, budget=63)
    assert (run.method, best_values, len(run.history.first_index_by_key)) == ("exhaustive", [5, 2], 63)


def test_target_cost_stops_run():
    _, best_trial, run = run_search(compute_rosenbrock, make_box_space(2), target_cost=0.01)
    assert run.stop_reason == "target"
    assert min(run.history.costs[:-2]) > 0.01 >= best_trial.cost


@pytest.mark.parametrize("method", ["auto", "random", "swarm"])
def test_noisy_cost_estimate_is_unbiased(method):
    estimation_errors = []
    for seed in range(8):
        rng = random.Random(seed)
        (x, y), best_trial, run = run_search(
            lambda x, y, rng=rng: x * x + y * y + rng.gauss(0, 1), make_box_space(2), method, 300, seed
        )
        assert best_trial.is_deterministic is False
        assert min(run.history.costs) < -1
        assert x * x + y * y < 2
        estimation_errors.append(x * x + y * y - best_trial.cost)
    assert abs(np.mean(estimation_errors)) < 0.25


def test_single_noisy_trial_does_not_reach_target():
    rng = random.Random(0)
    run = run_search(lambda x: x * x + rng.gauss(0, 1), make_box_space(1), budget=300, target_cost=-1).run
    assert min(run.history.costs) < -1
    assert run.stop_reason == "budget"


def test_noise_is_detected_outside_initial_region():
    rng = random.Random(0)
    result = run_search(lambda x: 5 if x < 0.5 else 5 - x + rng.gauss(0, 0.1), make_box_space(1), budget=200)
    assert result.best_trial.is_deterministic is False


def test_sensitivities_report_effects_and_active_bounds():
    space = SearchSpace(
        [
            Parameter("periodic", 0, 2 * math.pi),
            Parameter("linear", 2, 3),
            Parameter("unused"),
            Parameter("integer", values=range(4)),
        ]
    )
    _, best_trial, run = run_search(
        lambda periodic, linear, unused, integer: -math.cos(periodic) + linear - integer, space, budget=300
    )
    periodic, linear, unused, integer = compute_sensitivities(
        space, run.history, len(run.history), best_trial
    )
    assert (periodic.is_significant, unused.is_significant, unused.active_bound) == (True, False, "")
    assert (linear.active_bound, linear.effect) == ("low", pytest.approx(1))
    assert (integer.active_bound, integer.effect) == ("high", pytest.approx(3))


@pytest.mark.parametrize("method", METHOD_LABELS)
def test_resumed_run_matches_uninterrupted_run(method):
    budget = 25 if method == "bayes" else 250

    def create_run():
        return SearchRun(method, make_box_space(3), SearchConfig(budget, budget), seed=0)

    expected_keys = advance_run(create_run(), compute_rosenbrock).history.keys
    resumed_run = create_run()
    resumed_run.history = advance_run(create_run(), compute_rosenbrock, max_trials=budget * 4 // 9).history
    assert advance_run(resumed_run, compute_rosenbrock).history.keys == expected_keys


def test_grid_search_uses_row_major_order():
    optimiser = GridSearch([[1, 2, 3], [10, 20]], batch_size=4)
    points = []
    while not optimiser.done:
        points += map(tuple, optimiser.ask())
        optimiser.tell(optimiser.ask().sum(axis=1))
    assert points == list(itertools.product([1, 2, 3], [10, 20]))


def test_gradient_descent_converges_geometrically_on_parabola():
    optimiser = GradientDescent([8.0], lambda x: 2 * x, learning_rate=0.25)
    for _ in range(3):
        optimiser.tell(optimiser.ask()[:, 0] ** 2)
    assert (optimiser.position[0], optimiser.best_cost) == (1, 4)


@pytest.mark.parametrize("optimiser_class", [ParticleSwarm, CrossEntropy])
def test_unbounded_population_converges_and_supports_deepcopy(optimiser_class):
    optimiser = optimiser_class(np.zeros(3), 10, np.random.default_rng(0))
    for _ in range(100):
        optimiser.tell(((optimiser.ask() - 6) ** 2).sum(axis=1))
    assert optimiser.best_point == pytest.approx([6, 6, 6], abs=0.05)
    assert (copy.deepcopy(optimiser).ask() == optimiser.ask()).all()


def test_cma_covariance_converges_to_inverse_hessian():
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(5, 5)))[0]
    hessian = rotation * np.logspace(0, 6, 5) @ rotation.T
    distribution = CmaDistribution(np.ones(5), 0.5, 8)
    for _ in range(250):
        steps = rng.normal(size=(8, 5)) @ (distribution.axes * distribution.axis_lengths).T
        samples = distribution.mean + distribution.sigma * steps
        distribution.update(samples, (samples @ hessian * samples).sum(axis=1))
    eigenvalues = np.linalg.eigvals(distribution.covariance @ hessian).real
    assert eigenvalues.max() / eigenvalues.min() < 20
    assert distribution.mean @ hessian @ distribution.mean < 1e-10
