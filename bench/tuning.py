"""Optimise with few calls: regret on real tuning jobs, and the time to choose a point, against Optuna."""

import json
import math
import subprocess
import tempfile
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import optuna

import glassbead
from bench import tuning_page
from bench.measure import Measurement, measure_interleaved
from bench.tuning_jobs import DEVELOPMENT_JOBS, HELD_OUT_JOBS, get_ranges

SEED_COUNT = 10
SLOW_PEER_SEED_COUNTS = {"Optuna, Gaussian process": 4}
BUDGETS = (30, 60)
PEER_SAMPLERS = {
    "random search": optuna.samplers.RandomSampler,
    "Optuna, default": optuna.samplers.TPESampler,
    "Optuna, Gaussian process": optuna.samplers.GPSampler,
}
#: The peers' costs are cached here. Delete it after changing a job.
CACHE_DIRECTORY = Path(tempfile.gettempdir()) / f"glassbead-tuning-optuna-{version('optuna')}"

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.simplefilter("ignore")


def suggest_value(trial, name, domain):
    if isinstance(domain, list):
        return trial.suggest_categorical(name, domain)
    if isinstance(domain, range):
        return trial.suggest_int(name, domain[0], domain[-1])
    return trial.suggest_float(name, *domain[:2], log=len(domain) == 3)


def run_peer(peer_name, job, seed):
    """Return the cost of each call. Optuna's samplers ignore the budget, so one run serves every budget."""
    path = CACHE_DIRECTORY / f"{peer_name}-{job.__name__}-{seed}.json"
    if not path.exists():
        study = optuna.create_study(sampler=PEER_SAMPLERS[peer_name](seed=seed))
        study.optimize(
            lambda trial: job(
                **{name: suggest_value(trial, name, domain) for name, domain in get_ranges(job).items()}
            ),
            max(BUDGETS),
            catch=Exception,
        )
        CACHE_DIRECTORY.mkdir(exist_ok=True)
        path.write_text(
            json.dumps([math.inf if trial.value is None else trial.value for trial in study.trials])
        )
    return json.loads(path.read_text())


def run_glassbead(job, seed):
    """Return the cost of each call. For a deterministic job, a smaller budget makes the same first calls."""
    rows = glassbead.minimise(job, budget=max(BUDGETS), seed=seed).numbers()
    return [math.inf if row["cost"] is None else row["cost"] for row in rows]


def compute_regrets(job):
    """Return the mean regret in percent by (optimiser, budget)."""
    costs = {"auto": np.array([run_glassbead(job, seed) for seed in range(SEED_COUNT)])}
    for name in PEER_SAMPLERS:
        seeds = range(SLOW_PEER_SEED_COUNTS.get(name, SEED_COUNT))
        costs[name] = np.array([run_peer(name, job, seed) for seed in seeds])
    lowest_cost = min(map(np.min, costs.values()))
    random_costs = costs["random search"]
    scale = np.median(random_costs[np.isfinite(random_costs)]) - lowest_cost
    return {
        (name, budget): float(100 * (run_costs[:, :budget].min(axis=1).mean() - lowest_cost) / scale)
        for name, run_costs in costs.items()
        for budget in BUDGETS
    }


def run_studies():
    """Ten jobs tune small real models and a compressor, with 4 to 7 mixed parameters; five were held out.

    Regret is 0% at the best cost that any run found, and 100% at the median random call. Each figure is
    the mean of 10 seeds, or of 4 for Optuna's Gaussian process.
    """
    regrets = {job: compute_regrets(job) for job in DEVELOPMENT_JOBS + HELD_OUT_JOBS}
    for budget in BUDGETS:
        for label, jobs in {"all ten jobs": list(regrets), "the five held out": HELD_OUT_JOBS}.items():
            description = f"regret after {budget} calls, {label}"
            for name, target in {"Optuna, default": "2×", "Optuna, Gaussian process": "1×"}.items():
                regret, peer_regret = (
                    float(np.mean([regrets[job][key, budget] for job in jobs])) for key in ("auto", name)
                )
                yield Measurement(description, "Python", regret, "%", name, peer_regret, target=target)
        job = max(
            regrets, key=lambda job: regrets[job]["auto", budget] / regrets[job]["random search", budget]
        )
        regret, random_regret = (regrets[job][name, budget] for name in ("auto", "random search"))
        description = f"regret after {budget} calls, worst job ({job.__name__[5:].replace('_', ' ')})"
        yield Measurement(description, "Python", regret, "%", "random search", random_regret, target="1×")


def run_timings():
    """The median of seven proposals after 100 random trials. The page's row is CPU time in Pyodide on Node."""
    study = tuning_page.create_study()
    distributions = dict.fromkeys(tuning_page.SPACE, optuna.distributions.FloatDistribution(0, 1))
    peer_study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=0))
    for trial in study.trials:
        peer_study.add_trial(
            optuna.trial.create_trial(params=dict(trial), distributions=distributions, value=trial.cost)
        )
    calls = partial(tuning_page.run_trial, study), partial(tuning_page.run_trial, peer_study, distributions)
    seconds, peer_seconds = measure_interleaved(*calls, repeats=7)
    description = "choose a point, 100 trials of 8 parameters"
    yield Measurement(
        description, "Python", seconds, "s", "Optuna, Gaussian process", peer_seconds, target="2×"
    )
    command = ["node", "tools/pyodide.mjs", "bench/tuning_page.py"]
    page_seconds = float(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    yield Measurement(description, "page", page_seconds, "s", target="200 ms")
