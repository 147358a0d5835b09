"""Parallel evaluation in processes, a caller's executor and a Dask cluster, through Optimise."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.tasks.executor import WorkerPool, WorkerSettings
from tests.optimise_support import SHOT_SOURCE, compute_quadratic, write_script
from tests.support import run_command, run_command_json

SCRIPT_TEMPLATE = """
import glassbead
def cost(x=(0, 5)):
    return (x - 2) ** 2
{guard}
    print(glassbead.minimise(cost, method="cma", budget=200, workers=2).best["x"])
"""


def test_parallelism_is_workers_or_cpu_count_for_executor(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 12)
    assert WorkerPool(WorkerSettings()).parallelism == 1
    assert WorkerPool(WorkerSettings(workers=5)).parallelism == 5
    with ThreadPoolExecutor(3) as executor:
        assert WorkerPool(WorkerSettings(), executor).parallelism == 12
        assert WorkerPool(WorkerSettings(workers=5), executor).parallelism == 5


@pytest.mark.slow
def test_result_is_independent_of_worker_count(tmp_path):
    arguments = ["optimise", write_script(tmp_path, SHOT_SOURCE), "--method", "swarm", "--budget", 150]
    assert run_command_json(*arguments, "--workers", 1) == run_command_json(*arguments, "--workers", 3)


def test_workers_are_subprocesses_that_import_sibling_modules(tmp_path):
    (tmp_path / "sibling_of_job.py").write_text("from multiprocessing import parent_process")
    source = "from sibling_of_job import *\ndef cost(x=(0, 1)):\n    return 1 if parent_process() else 2"
    assert (
        run_command_json("optimise", write_script(tmp_path, source), "--budget", 4, "--workers", 2)["cost"]
        == 1
    )


@pytest.mark.parametrize("method", ["cma", "quasi-newton", "cross-entropy", "exhaustive"])
def test_executor_runs_calls_without_changing_result(method):
    threads = set()

    def compute_cost(**parameters):
        threads.add(threading.current_thread())
        return compute_quadratic(**parameters)

    with ThreadPoolExecutor(3) as executor:
        result = glassbead.minimise(
            compute_cost, {"x": (-5, 5), "y": (-5, 5)}, method=method, budget=120, executor=executor
        )
    assert result.to_dict() == glassbead.minimise(compute_quadratic, method=method, budget=120).to_dict()
    assert threading.main_thread() not in threads


@pytest.mark.slow
def test_dask_cluster_matches_serial_result(tmp_path):
    from distributed import Client, LocalCluster

    arguments = ["optimise", write_script(tmp_path, SHOT_SOURCE), "--method", "swarm", "--budget", 60]
    expected_result = run_command_json(*arguments)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert run_command_json(*arguments, "--scheduler", cluster.scheduler_address) == expected_result
        with Client(cluster) as client:
            call_counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(call_counts.values()) == expected_result["evaluations"]


def test_unpicklable_function_raises_input_error():
    with pytest.raises(InputError, match="top level"):
        glassbead.minimise(lambda x=(0, 1): x, workers=2)


@pytest.mark.slow
def test_script_with_workers_requires_main_guard(tmp_path):
    def run_script(guard):
        path = write_script(tmp_path, SCRIPT_TEMPLATE.format(guard=guard))
        return subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=60)

    guarded_process = run_script('if __name__ == "__main__":')
    assert float(guarded_process.stdout) == pytest.approx(2, abs=0.01)
    assert not guarded_process.stderr
    assert any("died" in line and "__main__" in line for line in run_script("if True:").stderr.splitlines())


def test_exception_in_worker_reports_source_line(tmp_path):
    path = write_script(tmp_path, "def cost(x=(0, 1)):\n    y = 2\n    return x / undefined\n")
    process = run_command("optimise", path, "--workers", 2, "--budget", 20)
    assert process.returncode == 2
    assert all(text in process.stderr for text in ("NameError", "line 3 of job.py", "return x / undefined"))
    assert "Traceback" not in process.stderr


@pytest.mark.slow
def test_sigint_kills_workers_in_infinite_loop(tmp_path):
    source = (
        "import os, time\ndef cost(x=(0, 1)):\n"
        "    os.write(2, b'%d\\n' % os.getpid())\n    while True: time.sleep(1)"
    )
    arguments = ["optimise", write_script(tmp_path, source), "--workers=2", "--method=swarm"]
    with subprocess.Popen(
        [sys.executable, "-m", "glassbead", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        worker_pid = int(process.stderr.readline())
        process.send_signal(signal.SIGINT)
        try:
            assert "Traceback" not in process.communicate(timeout=30)[1]
        finally:
            process.kill()
    with pytest.raises(ProcessLookupError):
        os.kill(worker_pid, 0)


@pytest.mark.slow
def test_dask_client_is_accepted_as_executor():
    from distributed import Client

    options = {"method": "swarm", "budget": 30}
    with Client(
        processes=False, n_workers=1, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as client:
        result = glassbead.minimise(compute_quadratic, executor=client, **options)
    assert result.to_dict() == glassbead.minimise(compute_quadratic, **options).to_dict()


def test_interpreter_pool_matches_serial_result(tmp_path):
    path = write_script(
        tmp_path,
        "def cost(x=(0, 5)):\n    return (x - 2) ** 2\n"
        'if __name__ == "__main__":\n'
        "    import glassbead\n"
        "    from concurrent.futures import InterpreterPoolExecutor\n"
        "    with InterpreterPoolExecutor(2) as executor:\n"
        '        print(glassbead.minimise(cost, method="swarm", budget=30, executor=executor).cost)\n',
    )
    process = subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=60)
    expected_cost = glassbead.minimise(lambda x=(0, 5): (x - 2) ** 2, method="swarm", budget=30).cost
    assert process.stdout.strip() == str(expected_cost), process.stderr


def test_worker_count_is_limited_on_windows(monkeypatch):
    worker_counts = []

    def create_pool(worker_count, initializer):
        worker_counts.append(worker_count)
        return ThreadPoolExecutor(1)

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", create_pool)
    monkeypatch.setattr(sys, "platform", "win32")
    assert list(WorkerPool(WorkerSettings(workers=100)).map(abs, [-1])) == [1]
    assert worker_counts == [61]
