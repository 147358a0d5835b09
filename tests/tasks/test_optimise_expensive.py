"""Optimise with few calls: Bayesian search, programs, JavaScript, `Study` and `suggest`."""

import math
import os
import pickle
import random
import shlex
import signal
import subprocess
import sys

import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.objective_function import build_search_space
from glassbead.inputs.objective_function_command import find_last_number
from tests.support import run_command_json

TRIES_CSV = """\
batch,date,sugar,fat,score,notes
1,2026-01-01,100,butter,6,fine
2,2026-01-02,200,oil,3,too sweet
3,2026-01-03,50,oil,failed,burnt
4,2026-01-04,140,butter,8.5,good
5,2026-01-05,180,butter,7,
6,2026-01-06,120,oil,5,
7,2026-01-07,150,butter,,in the oven
"""


def make_command(source, arguments):
    return f"{shlex.join([sys.executable, '-IS', '-c', f'import os, sys, time; {source}'])} {arguments}"


def test_auto_spends_small_budget_on_distinct_large_steps():
    def compute_cost(lr=(-3, 0), leaves=range(2, 64), rows=range(1, 100)):
        return (lr + 0.5) ** 2 + 0.001 * rows

    result = glassbead.minimise(compute_cost, budget=30)
    assert (result.method, result.evaluations, result.deterministic) == ("bayes", 30, True)
    assert result.best["lr"] == pytest.approx(-0.5, abs=0.05) and result.cost < 0.01
    assert len({round(row["lr"], 3) for row in result.numbers()}) >= 22
    assert "lr" not in result.on_bound and not result.no_effect
    assert result.effects == pytest.approx({"lr": 6.25, "leaves": 0, "rows": 0.098}, rel=0.15, abs=0.01)


def test_minimum_beside_failing_region_is_found():
    def compute_cost(x=(0, 1), y=(0, 1), z=(0, 1)):
        return (x - 0.7) ** 2 + (y - 0.55) ** 2 + (z - 0.2) ** 2 if x + y < 1.3 else math.nan

    result = glassbead.minimise(compute_cost, budget=30)
    assert result.cost < 5e-4 and result.failures < 8


def test_log_scale_choices_and_failures():
    def compute_cost(rate=(1e-6, 1, "log"), mode=["a", "b", "broken"]):  # noqa: B006
        return (math.log10(rate) + 4) ** 2 + {"a": 1, "b": 0}[mode]

    result = glassbead.minimise(compute_cost, budget=30)
    assert result.best == {"rate": pytest.approx(1e-4, rel=0.2), "mode": "b"}
    assert 0 < result.failures < 8


def test_noisy_cost_is_remeasured():
    rng = random.Random(0)
    result = glassbead.minimise(lambda x=(-5, 5): (x - 1) ** 2 + rng.gauss(0, 0.5), budget=40)
    assert (result.deterministic, result.evaluations) == (False, 40)
    assert [row["purpose"] for row in result.numbers()[-4:]] == ["re-measure"] * 4
    assert result.cost == pytest.approx(sum(row["cost"] for row in result.numbers()[-4:]) / 4)
    assert result.best["x"] == pytest.approx(1, abs=0.7)


def test_target_stops_bayesian_search():
    result = glassbead.minimise(lambda x=(-5, 5): (x - 1) ** 2, budget=40, target=0.01)
    assert result.cost <= 0.01 and result.evaluations < 20


def test_auto_is_bayesian_if_few_calls_fit_time_limit(monkeypatch):
    calls = []
    monkeypatch.setattr("glassbead.tasks.optimise.search.perf_counter", lambda: len(calls))
    result = glassbead.minimise(lambda x=(-5, 5): calls.append(x) or (x - 1) ** 2, seconds=12)
    assert (result.method, result.evaluations) == ("bayes", 12)


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("0.0..1.5", [0.0, 0.75, 1.5]),
        ("-1..9", [-1, 4, 9]),
        ("1e-4..1:log", [1e-4, pytest.approx(0.01), 1.0]),
        ("1..1000:log", [1, 32, 1000]),
        ("0..1:0.3", [0.0, 0.6, 1]),
        ("fast, 1.10 ,2", ["fast", "1.10", 2]),
    ],
)
def test_range_spec_values(text, expected_values):
    parameter = build_search_space([f"x={text}"]).parameters[0]
    assert [parameter.decode_coordinate(coordinate) for coordinate in (0, 0.5, 1)] == expected_values


@pytest.mark.parametrize(
    "spec", ["x", "x=", "x=1..", "x=1...5", "x=1-5", "x=(0, 1)", "x=0..1:log", "x=0,5..1,5"]
)
def test_malformed_range_spec_is_refused(spec):
    with pytest.raises(InputError, match="x"):
        build_search_space([spec])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("step 1\nloss=-2.5e-3\n", -0.0025),
        ("took 12ms on x86 with v1.2.3", 12),
        ("size: 1,234,567 bytes.", 1234567),
        ("1,2,345", 345),
        ("epoch 3 loss inf", math.inf),
        ("info: none", None),
    ],
)
def test_last_number_of_output(output, expected):
    assert find_last_number(output) == expected


def test_command_passes_values_as_arguments_and_resumes(tmp_path):
    source = "print(len(sys.argv), (float(sys.argv[1][4:]) - 2) ** 2 + (sys.argv[2] != 'a b; $HOME'))"
    options = {
        "command": make_command(source, "--x={x} {mode}"),
        "space": ["x=0.0..5.0", "mode=plain,a b; $HOME"],
        "checkpoint": tmp_path / "run.npz",
        "workers": 2,
    }
    first_rows = glassbead.optimise(budget=6, **options).numbers()
    result = glassbead.optimise(budget=18, **options)
    assert result.numbers()[:6] == first_rows
    assert result.best == {"x": pytest.approx(2, abs=0.3), "mode": "a b; $HOME"}


@pytest.mark.parametrize(
    ("command", "expected_message"),
    [
        (make_command("print(1); sys.exit('no such model')", "{x}"), "status 1:\n    no such model"),
        (make_command("print('done')", "{x}"), "printed no number"),
        (make_command("pass", "{x} | tail"), "no shell"),
        (make_command("pass", "{x} {y}"), "no range for y"),
        (make_command("pass", ""), "has no {x}"),
        ("no-such-program {x}", "not on PATH"),
    ],
)
def test_command_error_names_cause(command, expected_message):
    with pytest.raises(InputError, match=expected_message):
        glassbead.optimise(command=command, space=["x=1..9"], budget=2)


def test_command_sets_leading_environment_variables():
    command = "OFFSET={x} " + make_command("print(abs(int(os.environ['OFFSET']) - 2))", "")
    assert glassbead.optimise(command=command, space=["x=1..3"]).best == {"x": 2}


def test_command_timeout_is_failure():
    with pytest.raises(InputError, match=r"timeout of 0\.1 seconds"):
        glassbead.optimise(
            command=make_command("time.sleep(60)", "{x}"), space=["x=1..9"], budget=1, timeout=0.1
        )


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_no_descendant_outlives_run(tmp_path, signal_number):
    os.mkfifo(pipe_path := tmp_path / "pipe")
    source = (
        f"pipe = open({str(pipe_path)!r}, 'w'); os.fork(); print(1, file=pipe, flush=True); time.sleep(999)"
    )
    arguments = [
        "optimise",
        "--command",
        make_command(source, "{x}"),
        "--space",
        "x=0.0..1",
        "--workers",
        "2",
    ]
    with (
        subprocess.Popen(
            [sys.executable, "-m", "glassbead", *arguments], stdout=subprocess.DEVNULL
        ) as process,
        pipe_path.open() as pipe,
    ):
        assert [pipe.readline() for _ in range(4)] == ["1\n"] * 4
        process.send_signal(signal_number)
        assert pipe.read() == ""  # It returns once all four processes have ended.


def test_javascript_cost_with_space_override_and_workers(tmp_path):
    path = tmp_path / "job.mjs"
    path.write_text(
        'export const space = { x: [0, 5], n: "1..3", fast: [true, false] };\n'
        "export function cost({ x, n, fast }) { console.log(x); return (x - 2) ** 2 + n + (fast === false) }"
    )
    result = run_command_json("optimise", path, "--space", "n=4..6", "--workers", 2, "--budget", 200)
    assert result["best"] == {"x": pytest.approx(2, abs=1e-3), "n": 4, "fast": True}


def test_study_takes_results_in_any_order_and_unasked_trials():
    study = glassbead.Study({"x": (-5, 5), "mode": ["a", "b"]}, maximise=True)
    assert study.best is None
    study.tell({"x": 4, "mode": "a"}, None)
    for _ in range(7):
        trials = [study.ask() for _ in range(3)]
        assert len({trial["x"] for trial in trials}) > 1
        study = pickle.loads(pickle.dumps(study))
        for trial in reversed(trials):
            study.tell(trial, -((trial["x"] - 1) ** 2) - (trial["mode"] == "a"))
    assert len(study.trials) == 22
    assert study.best == {"x": pytest.approx(1, abs=0.2), "mode": "b"}
    study.tell(0, 7)
    assert (study.best, study.best.cost) == ({"x": 4, "mode": "a"}, 7)
    with pytest.raises(InputError, match="mode='c'"):
        study.tell({"x": 0, "mode": "c"}, 1)


def test_study_recognises_changed_copy_of_trial():
    study = glassbead.Study({"rate": "1e-3..1:log"})
    trial = pickle.loads(pickle.dumps(study.ask()))
    trial["rate"] = 0.03
    study.tell(trial, 1)
    assert study.trials == [{"rate": 0.03}] and study.best.cost == 1


def test_suggest_takes_ranges_as_mapping():
    space = {"sugar": range(50, 251, 25), "fat": ["oil", "butter"]}
    result = glassbead.suggest(TRIES_CSV.encode(), space=space, count=4)
    assert [row["sugar"] % 25 for row in result.suggestions] == [0] * 4


def test_suggest_does_not_vary_outcome_columns():
    text = b"Score (1-10),heat,total yield,salt\n3,100,7,1\n5,120,9,4\n4,150,8,2\n"
    assert glassbead.suggest(text, y="Score (1-10)", maximise=True).best == {"heat": 120, "salt": 4}
    assert glassbead.suggest(text.replace(b"total yield", b"time")).y == "Score (1-10)"


def test_suggest_advises_wider_range_at_bound():
    assert "range of heat. A wider" in str(glassbead.suggest(b"heat,y\n10,9\n20,7\n30,5\n50,1\n"))


def test_suggest_reads_csv_and_rounds(tmp_path):
    path = tmp_path / "tries.csv"
    path.write_text(TRIES_CSV)
    result = run_command_json("suggest", path, "--maximise", "--space", "sugar=50..250", "--count", 3)
    assert result == glassbead.suggest(path, maximise=True, space=["sugar=50..250"], count=3).to_dict()
    assert (result["best"], result["cost"], result["failures"]) == ({"sugar": 140, "fat": "butter"}, 8.5, 1)
    suggestions = {(row["sugar"], row["fat"]) for row in result["suggestions"]}
    assert len(suggestions - {(150, "butter"), (140, "butter")}) == 3
    assert all(type(sugar) is int and sugar % 5 == 0 and 50 <= sugar <= 250 for sugar, _ in suggestions)
    assert [entry.name for entry in tmp_path.iterdir()] == ["tries.csv"]


def test_suggest_converges_from_empty_table():
    text = "x,y,cost\n"
    for _ in range(30):
        result = glassbead.suggest(text.encode(), space=["x=0.0..1.0", "y=0..100"])
        if result.converged:
            break
        x, y = result.suggestions[0].values()
        text += f"{x},{y},{(x - 0.3) ** 2 + (y / 100 - 0.8) ** 2}\n"
    assert result.converged and result.cost < 0.005


@pytest.mark.parametrize(
    ("text", "space", "expected_message"),
    [
        (TRIES_CSV, ["suger=1..9"], "no column called 'suger'"),
        (TRIES_CSV.replace("8.5", "tasty"), [], "'tasty' in row 4"),
        ("a,b\n", [], "no settings"),
    ],
)
def test_suggest_error_names_cause(text, space, expected_message):
    with pytest.raises(InputError, match=expected_message):
        glassbead.suggest(text.encode(), space=space)
