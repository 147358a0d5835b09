"""What every benchmark shares: a row of results, and timing of calls and of whole processes.

A benchmark is a module here with `run_timings()` and optionally `run_studies()`, generators of Measurement.
Ours and the peer's figures in a row
come from the same run.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

PYTHON = [sys.executable]
COMMAND = [sys.executable, "-m", "glassbead"]
REFERENCE_DATA = Path(os.environ.get("GLASSBEAD_REFERENCE_DATA", "no-reference-data"))


@dataclass
class Measurement:
    description: str
    interface: str  # page, command or Python
    value: float
    unit: str = "s"
    peer: str = ""
    peer_value: float | None = None
    higher_is_better: bool = False
    target: str = ""
    megabytes: float | None = None
    peer_megabytes: float | None = None

    @property
    def ratio(self):
        """How many times better than the peer; below 1, the peer wins."""
        if not self.peer_value or not self.value:
            return None
        return self.value / self.peer_value if self.higher_is_better else self.peer_value / self.value


def measure_seconds(call, repeats=3):
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure_interleaved(ours, theirs, repeats=3):
    """The median wall times of two calls interleaved so that both see the same load."""
    samples = [(measure_seconds(ours, 1), measure_seconds(theirs, 1)) for _ in range(repeats)]
    return tuple(map(statistics.median, zip(*samples, strict=True)))


def measure_peak_megabytes(call):
    """The peak memory that a call adds, numpy's arrays included."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


# A child's peak memory starts from its parent's, so a small launcher process launches and measures it.
LAUNCHER_SCRIPT = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
sys.exit(bool(status))
"""


def measure_process(arguments, repeats=3):
    """The median wall time and the peak megabytes of a whole process, on one thread."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command_line = [sys.executable, "-S", "-c", LAUNCHER_SCRIPT, *map(str, arguments)]
    runs = [
        [float(word) for word in subprocess.check_output(command_line, env=environment, text=True).split()]
        for _ in range(repeats)
    ]
    return statistics.median(run[0] for run in runs), max(run[1] for run in runs)


def compare_processes(description, arguments, peer, script, *script_arguments, target="", repeats=3):
    """The command with these arguments against a peer's Python script, as interleaved whole processes."""
    commands = [*COMMAND, *arguments], [*PYTHON, "-c", script, *script_arguments]
    samples = [
        [value for command in commands for value in measure_process(command, 1)] for _ in range(repeats)
    ]
    ours, our_mb, theirs, their_mb = map(statistics.median, zip(*samples, strict=True))
    return Measurement(
        description,
        "command",
        ours,
        "s",
        peer,
        theirs,
        target=target,
        megabytes=our_mb,
        peer_megabytes=their_mb,
    )


_temporary_directory = tempfile.TemporaryDirectory(prefix="glassbead-bench-")


def get_temporary_path(name):
    """A path for an input file, which lasts until the benchmarks end."""
    return Path(_temporary_directory.name) / name
