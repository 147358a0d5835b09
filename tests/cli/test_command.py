"""What every command shares."""

import csv
import json
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

import glassbead
from glassbead import labs
from glassbead.cli import main
from glassbead.cli.commands import UTILITY_SUMMARIES
from tests.support import run_command, run_command_json

LINEAR_CSV = "x,y\n1,3\n2,5\n3,7\n4,9\n"
COMMAND = [sys.executable, "-m", "glassbead"]


@pytest.mark.parametrize("name", [*labs.LAB_SUMMARIES, *UTILITY_SUMMARIES])
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit) as exit_info:
        main([name, "--help"])
    assert exit_info.value.code == 0
    assert f"usage: glassbead {name}" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("name", labs.LAB_SUMMARIES)
def test_command_and_python_agree_for_the_same_seed(name):
    steps = {"agent": {"steps": 2000}}.get(name, {})
    result = getattr(glassbead, name)(seed=3, **steps)
    assert (
        run_command_json(name, "--seed", 3, *[f"--steps={count}" for count in steps.values()])
        == result.to_dict()
    )
    assert len(str(result)) > 40


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["fit", "nowhere.csv"], "Cannot read nowhere.csv"),
        (["fit", "."], "Cannot read ."),
        (["fit", "-", "--y", "z"], "'z'"),
        (["fit", "--degree", "two"], "whole number"),
        (["fit", "--save", "no/such/directory/m.npz"], "Cannot write"),
        (["export", __file__, "--to", "js"], "not a glassbead model"),
        (["predict", "lander", "-"], "does not predict from a table"),
        (["tetris", "juggle"], "play, rate, tune"),
        (["tetris", "play", "--weights", "nobody"], "not a file, nor one of"),
        (["juggle"], "no command called"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(arguments, expected_message):
    process = run_command(*arguments, stdin=LINEAR_CSV)
    assert (process.returncode, process.stdout) == (2, "")
    assert expected_message in process.stderr.replace('"', "'").replace("“", "'").replace("”", "'")
    assert "Traceback" not in process.stderr


def test_ambiguous_file_error_suggests_flags():
    process = run_command("table", "-", stdin="day,y\n01/02/2024,1\n03/04/2024,2\n")
    assert process.returncode == 2
    assert "--day-first" in process.stderr and "--month-first" in process.stderr


def test_predict_preserves_rows_and_escapes_formulas(tmp_path):
    run_command_json("fit", "-", "--save", tmp_path / "m.npz", stdin=LINEAR_CSV)
    lines = run_command(
        "predict", tmp_path / "m.npz", "-", stdin="who,X\n=evil(),-3\nb,2.5\n"
    ).stdout.splitlines()
    rows = [command_line.split(",") for command_line in lines]
    assert [row[:2] for row in rows] == [["who", "X"], ["'=evil()", "-3"], ["b", "2.5"]]
    assert [float(row[rows[0].index("prediction")]) for row in rows[1:]] == pytest.approx([-5, 6])
    assert [path.name for path in tmp_path.iterdir()] == ["m.npz"]


def test_numbers_agree_between_command_and_python(tmp_path):
    (tmp_path / "job.py").write_text("def cost(x=range(3)):\n    return -x\n")
    run_command_json("optimise", tmp_path / "job.py", "--numbers", tmp_path / "calls.csv")
    with (tmp_path / "calls.csv").open(encoding="utf-8-sig") as stream:
        written = [(int(row["x"]), int(row["cost"])) for row in csv.DictReader(stream)]
    assert set(written) == {(0, 0), (1, -1), (2, -2)}
    assert written == [(row["x"], row["cost"]) for row in glassbead.optimise(tmp_path / "job.py").numbers()]


def test_json_and_help_avoid_unneeded_imports():
    def get_imported_packages(*arguments):
        command_line = [sys.executable, "-X", "importtime", "-m", "glassbead", *arguments]
        return set(
            re.findall(r"\| +(\w+)", subprocess.run(command_line, capture_output=True, text=True).stderr)
        )

    assert get_imported_packages("fit", "--json") & {"numpy", "rich"} == {"numpy"}
    assert get_imported_packages("--help") & {"glassbead", "numpy", "rich"} == {"glassbead"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "delay_statement", ["time.sleep(0.01)", "while calls > 20: pass", "time.sleep(999 * (calls > 20))"]
)
def test_sigint_prints_and_saves_the_best_result(delay_statement, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import pathlib, time\ncalls = 0\ndef cost(x=(0, 10)):\n    global calls\n    calls += 1\n"
        f"    if calls == 21: pathlib.Path('started').touch()\n    {delay_statement}\n    return (x - 7) ** 2\n"
    )
    command_line = [
        *COMMAND,
        "optimise",
        "slow.py",
        "--method",
        "random",
        "--budget",
        "99999",
        "--json",
        "--save",
        "m.npz",
    ]
    with subprocess.Popen(command_line, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert 0 < result["evaluations"] < 99999
    assert result["cost"] == pytest.approx((result["best"]["x"] - 7) ** 2)
    assert repr(result["best"]["x"]) in glassbead.load(tmp_path / "m.npz").export("py")


def test_serve_exposes_only_the_site_on_loopback():
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", "--no-open"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())
            files = json.load(urllib.request.urlopen(url[0] + "build.json"))["files"]
            for extension, mime_type in ((".wasm", "application/wasm"), (".mjs", "text/javascript")):
                name = next(name for name in files if name.endswith(extension))
                assert urllib.request.urlopen(url[0] + name).headers["Content-Type"] == mime_type
            for path in ("../errors.py", "%2e%2e/errors.py", "app/"):
                with pytest.raises(urllib.error.HTTPError, match="404"):
                    urllib.request.urlopen(url[0] + path)
            assert "--port" in run_command("serve", "--port", url[1], "--no-open").stderr
        finally:
            server.terminate()


def test_build_replaces_only_a_previous_build(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "of its own" in run_command("build", tmp_path).stderr
    assert (tmp_path / "index.html").read_text() == "mine"
    (tmp_path / "old.js").touch()
    (tmp_path / "notes.txt").touch()
    (tmp_path / "build.json").write_text('{"files": ["index.html", "old.js", "build.json"]}')
    assert run_command("build", tmp_path).returncode == 0
    names = {path.name for path in tmp_path.iterdir()}
    assert {"notes.txt", ".nojekyll", "manifest.json"} <= names and "old.js" not in names


def test_shell_source_names_no_lab():
    lab_name_pattern = re.compile(f"[\"'/]({'|'.join(labs.LAB_SUMMARIES)})[\"'?]")
    sources = [path for path in (Path(__file__).parents[2] / "web").rglob("*.*") if path.suffix != ".pyc"]
    assert len(sources) > 20
    assert [path.name for path in sources if lab_name_pattern.search(path.read_text(encoding="utf-8"))] == []
