"""The timed study of `bench.tuning`. As a script in Pyodide, it prints the median CPU seconds of a proposal."""

import math
import random
import statistics

import glassbead

SPACE = {f"x{axis}": (0, 1) for axis in range(8)}


def compute_cost(parameters):
    x = list(parameters.values())
    return sum((value - 0.3) ** 2 for value in x) + 0.2 * math.sin(9 * x[0] * x[1])


def create_study():
    """Return a study with 100 random trials."""
    study, rng = glassbead.Study(SPACE), random.Random(0)
    for _ in range(100):
        parameters = {name: rng.random() for name in SPACE}
        study.tell(parameters, compute_cost(parameters))
    return study


def run_trial(study, *arguments):
    trial = study.ask(*arguments)
    study.tell(trial, compute_cost(getattr(trial, "params", trial)))


if __name__ == "__main__":
    import js

    def get_cpu_seconds():  # Pyodide's time.process_time is the wall clock.
        usage = js.process.threadCpuUsage()
        return (usage.user + usage.system) / 1e6

    timed_study, durations = create_study(), []
    for _ in range(7):
        start_time = get_cpu_seconds()
        run_trial(timed_study)
        durations.append(get_cpu_seconds() - start_time)
    print(statistics.median(durations))
