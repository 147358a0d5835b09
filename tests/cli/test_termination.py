"""SIGTERM and a dead worker stop a run as Ctrl-C does."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import run_command_json

pytestmark = pytest.mark.slow
OBJECTIVE = """import os, time
def cost(x=(0, 10)):
    with open("calls", "a") as stream:
        print(os.getpid(), file=stream)
    time.sleep(0.01)
    return (x - 7) ** 2
"""
ARGUMENTS = ["optimise", "job.py", "--method", "random", "--workers", "2", "--checkpoint", "checkpoint"]


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process_id):
    status = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True
    ).stdout
    return bool(status.strip()) and not status.startswith("Z")


@pytest.mark.parametrize("victim", ["command", "worker"])
def test_termination_keeps_the_best_result_and_leaves_no_process(victim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job.py").write_text(OBJECTIVE)
    Path("calls").touch()
    command_line = [sys.executable, "-m", "glassbead", *ARGUMENTS, "--budget", "99999", "--json"]
    with subprocess.Popen(command_line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(Path("calls").read_text().split()) > 150)
        process_ids = [int(line) for line in Path("calls").read_text().split()]
        if victim == "command":
            process.terminate()
        else:
            os.kill(next(pid for pid in reversed(process_ids) if pid != process.pid), signal.SIGKILL)
        stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == 0 and "Stopped early" in stderr
    result = json.loads(stdout)
    assert result["cost"] == pytest.approx((result["best"]["x"] - 7) ** 2)
    wait_until(lambda: not any(map(is_running, set(process_ids))), 10)
    Path("calls").write_text("")
    resumed = run_command_json(*ARGUMENTS, "--budget", result["evaluations"] + 20)
    assert resumed["cost"] <= result["cost"]
    assert len(Path("calls").read_text().split()) < 30
