"""Optimise's tasks, directly and through the Python calls and the command."""

import math
import pickle
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.serialization.archive import pack_archive, unpack_archive
from glassbead.serialization.checkpoint import CheckpointMismatchError
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.optimise import create_task
from glassbead.tasks.optimise.settings import OptimiseSettings
from tests.optimise_support import SHOT_SOURCE, compute_quadratic, run_until_done, write_script
from tests.support import run_command_json

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "samples"
EXPECTED_SHOT_PARAMETERS = {"angle": pytest.approx(31), "gear": 4, "shell": "heavy"}


def make_task(stage="own", **settings):
    return create_task(OptimiseSettings(stage=stage, **settings), TaskInputs())


def test_command_prints_only_json_and_saves_model(tmp_path):
    model_path = tmp_path / "best.npz"
    result = run_command_json(
        "optimise", write_script(tmp_path, SHOT_SOURCE), "--budget", 300, "--save", model_path
    )
    assert result["best"] == EXPECTED_SHOT_PARAMETERS
    assert result["cost"] < 1e-9
    assert result["evaluations"] <= 300
    assert glassbead.load(model_path).best == result["best"]


def test_annotations_may_be_undefined_names():
    source = b"def cost(n: Gear = range(9)) -> Metres:\n  return abs(n - 6)"
    assert glassbead.optimise(source).best == {"n": 6}


def test_optimise_accepts_callable():
    assert glassbead.optimise(lambda n=range(9): abs(n - 6)).best == {"n": 6}


@pytest.mark.parametrize("source", [42, [], {"x": (0, 1)}])
def test_optimise_rejects_other_source_types(source):
    with pytest.raises(InputError, match="must be a function"):
        glassbead.optimise(source)


@pytest.mark.parametrize(
    ("return_value", "expected_message"),
    [
        (math.nan, "not a finite"),
        (None, "return missing"),
        ("3", "not one number"),
        ([1, 2], "not one number"),
    ],
)
def test_invalid_return_value_raises_input_error(return_value, expected_message):
    with pytest.raises(InputError, match=expected_message):
        glassbead.minimise(lambda x=(0, 1): return_value, budget=30)


def test_failed_trials_are_tolerated_and_counted():
    calls = []

    def compute_cost(x=(-5, 5)):
        calls.append(x)
        return (math.sqrt(x) - 1) ** 2 if x > -4 else sys.exit()

    result = glassbead.minimise(compute_cost, budget=200)
    assert result.best["x"] == pytest.approx(1, abs=1e-4)
    assert (result.failures, result.evaluations) == (sum(x < 0 for x in calls), len(calls))
    assert result.failures


@pytest.mark.parametrize(
    ("code", "expected_message"),
    [
        ("def cost(x=(0, 1))\n    return x", "line 1 of your code"),
        ("import no_such_module", "ModuleNotFoundError"),
        ("def loss(x=(0, 1)): return x", "defines loss"),
        ("def cost(x, y=(0, 1)): return x", "'x'"),
        ("def cost(x=3): return x", "nothing to search"),
        ("def cost(x=(1, 2, 3)): return x", "not a range"),
        ("def cost(x=(0, float('inf'))): return x", "finite"),
        ("def cost(x=[]): return x", "no values"),
        ("def cost(x=range(10**20)): return x", "Make it a pair"),
        ("def cost(" + ",".join(f"x{index}=(0,1)" for index in range(101)) + "): return 0", "limit is 100"),
        ("x = " + "(" * 5000, "could not be loaded"),
        ("\0", "could not be loaded"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_invalid_code_raises_input_error(code, expected_message):
    with pytest.raises(InputError, match=expected_message):
        make_task(code=code)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_source_encoding_is_detected(encoding):
    code = 'def cost(town=["León", "Cádiz"], x=(3, -1)):\r\n\treturn len(town) + x\r\n'
    assert glassbead.optimise(code.encode(encoding), budget=60).best == {"town": "León", "x": -1}


def test_space_overrides_defaults_and_preserves_choice_objects():
    result = glassbead.minimise(
        lambda f, x, data=(1, 2): f(x) + sum(data), {"f": [math.exp, math.cos], "x": (0, 4)}
    )
    assert result.best == {"f": math.cos, "x": pytest.approx(math.pi)}
    assert result.trained.best["f"] == "cos"


def test_maximise_stops_at_target():
    result = glassbead.minimise(lambda x=(0, 10): 50 - (x - 7) ** 2, maximise=True, target=49.9)
    assert 49.9 <= result.cost <= 50
    assert result.evaluations < 20


def test_timeout_overrides_default_budget(monkeypatch):
    current_time = 0.0
    monkeypatch.setattr("glassbead.tasks.optimise.search.perf_counter", lambda: current_time)

    def compute_cost(x=(0, 1)):
        nonlocal current_time
        current_time += 1
        return x

    assert 1490 <= glassbead.minimise(compute_cost, method="random", seconds=1500).evaluations <= 1500


def test_exhaustive_search_over_budget_suggests_required_budget():
    with pytest.raises(InputError, match="at least 10,000") as error_info:
        glassbead.minimise(lambda a=range(100), b=range(100): a + b, method="exhaustive")
    assert {"budget": 10_000} in error_info.value.suggested_fixes.values()


def test_race_splits_budget_and_reports_best_method():
    result = glassbead.minimise(
        compute_quadratic, method="race", racers=["random", "quasi-newton"], budget=200
    )
    random_result, bfgs_result = result.race
    assert random_result["cost"] > 1e-4 > bfgs_result["cost"] == result.cost
    assert max(random_result["evaluations"], bfgs_result["evaluations"]) <= 100


def test_result_lists_unused_parameters_and_active_bounds():
    result = glassbead.minimise(lambda x=(1, 2), unused=(0, 1), y=(-1, 2): x + y * y, budget=200)
    assert (result.deterministic, result.no_effect, result.on_bound) == (True, ["unused"], {"x": "low"})
    assert "does nothing" in repr(result)


def test_sigint_returns_best_trial_and_checkpoint_resumes(tmp_path):
    calls = []

    def compute_cost(x=(-5, 5), y=(-5, 5)):
        calls.append((x, y))
        if len(calls) == 70:
            signal.raise_signal(signal.SIGINT)
        return compute_quadratic(x, y)

    options = {"method": "swarm", "budget": 200, "checkpoint": tmp_path / "run.npz"}
    interrupted_result = glassbead.minimise(compute_cost, **options)
    assert interrupted_result.finished is False
    assert interrupted_result.cost == min(compute_quadratic(*call) for call in calls)
    resumed_result = glassbead.minimise(compute_cost, **options)
    assert (
        resumed_result.to_dict()
        == glassbead.minimise(compute_quadratic, method="swarm", budget=200).to_dict()
    )
    assert glassbead.minimise(compute_cost, **options).evaluations == resumed_result.evaluations == 200
    assert len(calls) == 202  # Each of the two resumptions verifies the function with one call.
    assert glassbead.minimise(compute_cost, **options | {"budget": 400}).cost < resumed_result.cost
    with pytest.raises(CheckpointMismatchError, match="different aim"):
        glassbead.minimise(compute_cost, **options, maximise=True)


def test_data_table_has_row_for_each_trial():
    task = run_until_done(make_task(code="def cost(cost=range(3)):\n    return 6 / cost", maximise=True))
    table = task.get_data_table()
    assert table.header == ["evaluation", "cost", "cost_", "method", "purpose"]
    assert [row[:3] for row in table.iterate_rows()] == [(1, 0, None), (2, 1, 6), (3, 2, 3), (4, 1, 6)]


def test_pickled_data_table_matches_function_arguments():
    calls = []

    def record_call(x=(0.1, 0.3), n=range(10**30, 10**30 + 9, 2), activation=[abs, round]):  # noqa: B006
        calls.append((x, n, activation.__name__))
        return -x

    task = run_until_done(create_task(OptimiseSettings(budget=80), TaskInputs(objects={"file": record_call})))
    table = pickle.loads(pickle.dumps(task.get_data_table()))
    assert [row[1:4] for row in table.iterate_rows()] == calls


def test_load_checkpoint_rejects_other_source():
    checkpoint = unpack_archive(
        pack_archive(run_until_done(make_task(code=SHOT_SOURCE, budget=20)).create_checkpoint())
    )
    with pytest.raises(CheckpointMismatchError, match="different function"):
        make_task(code=SHOT_SOURCE.replace("31", "32")).load_checkpoint(checkpoint)


def test_v1_checkpoint_and_model_load():
    task = make_task(code=SHOT_SOURCE, budget=200)
    task.load_checkpoint(unpack_archive((SAMPLE_DIRECTORY / "optimise-run-v1.npz").read_bytes()))
    assert task.get_result()["evaluations"] == 9
    assert run_until_done(task).get_result()["cost"] < 1e-9
    assert glassbead.load(SAMPLE_DIRECTORY / "settings-v1.npz").best == EXPECTED_SHOT_PARAMETERS


def test_discrete_cannon_selects_closest_angle():
    result = run_until_done(make_task("angles")).get_result()
    assert (result["evaluations"], result["best"]) == (5, {"angle": 25})
    assert result["cost"] == pytest.approx(31**2 * math.sin(math.radians(50)) / 9.81 - 70)


@pytest.mark.parametrize("stage", ["aim", "wall"])
@pytest.mark.parametrize("distance", [10, 45, 70, 95])
def test_continuous_cannon_hits_target(stage, distance):
    assert run_until_done(make_task(stage, distance=distance)).get_result()["cost"] <= 0.05


def test_noisy_cannon_reports_mean_instead_of_minimum():
    task = run_until_done(make_task("wind"))
    assert task.get_result()["cost"] > 10 * min(row[3] for row in task.get_data_table().iterate_rows())


def test_tied_race_is_won_by_method_that_reached_cost_first():
    def compute_cost(x=(0, 1)):
        return float(abs(x - 0.5) > 0.1)

    for racers in (["random", "nelder-mead"], ["nelder-mead", "random"]):
        result = glassbead.minimise(compute_cost, method="race", racers=racers, budget=100)
        assert [entry["cost"] for entry in result.race] == [0, 0]
        assert result.method == "nelder-mead"


@pytest.mark.parametrize(("noise", "budget"), [(0, 60), (0, 5), (0.01, 60), (0.01, 5)])
def test_checkpoint_of_another_callable_is_refused(tmp_path, noise, budget):
    rng = np.random.default_rng(0)

    def minimise_distance(centre):
        def compute_cost(x=(0, 10)):
            return (x - centre) ** 2 + noise * rng.normal()

        return glassbead.minimise(compute_cost, budget=budget, checkpoint=tmp_path / "run.npz")

    first_result = minimise_distance(2)
    assert minimise_distance(2).best == first_result.best
    with pytest.raises(InputError, match="another function"):
        minimise_distance(8)
