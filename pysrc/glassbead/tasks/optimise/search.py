"""The base of both Optimise tasks: one search run per method, advanced by one evaluation per step.

The runs' histories are append-only, and `state` is the number of visible trials in each. Step back
therefore only lowers a count, and stepping forward again does not repeat an evaluation.
"""

import math
from abc import abstractmethod
from collections.abc import Generator, Iterator, Mapping
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.search_run import SearchConfig, SearchRun
from glassbead.engines.optimisers.space import SearchSpace
from glassbead.errors import InputError
from glassbead.formatting import format_count, format_number
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.optimise.settings import DEFAULT_BUDGET, MAX_BUDGET, OptimiseSettings
from glassbead.tasks.optimise.snapshot import SearchSnapshot, build_trial_table, find_best_snapshot

if TYPE_CHECKING:
    from glassbead.models.base import Model

MAX_HISTORY_VALUES = 20_000_000  # evaluations times parameters

type EvaluationResults = Generator[tuple[float, str]]  # (value, "") or (NaN, error message)


class PendingBatch(NamedTuple):
    points: Array
    results: EvaluationResults


class SearchTask(Task[OptimiseSettings]):
    """Searches `space` with `method`; if that is "race", with each method in `settings.racers`."""

    state: list[int]

    def __init__(
        self, settings: OptimiseSettings, inputs: TaskInputs, space: SearchSpace, method: str
    ) -> None:
        """A subclass's constructor must also call `create_runs`."""
        super().__init__(settings, inputs)
        self.space = space
        self.methods = list(dict.fromkeys(settings.racers)) if method == "race" else [method]
        if not self.methods:
            raise InputError("The method is race, but racers is empty. Choose two or more methods.")
        #: The factor from the function's values to the costs that the runs minimise.
        self.sign = 1.0

    def create_runs(
        self,
        budget: int | None,
        *,
        timeout_seconds: float | None = None,
        target_value: float | None = None,
        repeat_count: int = 1,
        parallelism: int = 1,
    ) -> None:
        """Create an empty run for each method. They share `budget` and `timeout_seconds` equally."""
        max_budget = min(MAX_BUDGET, MAX_HISTORY_VALUES // len(self.space))
        if budget and budget > max_budget:
            raise InputError(
                f"With {len(self.space)} parameters, budget must be at most {max_budget:,}; got {budget:,}.",
                {"Use that": {"budget": max_budget}},
            )
        run_count = len(self.methods)
        total_budget = budget or (DEFAULT_BUDGET if timeout_seconds is None else max_budget)
        run_budget = total_budget // run_count
        if run_budget < repeat_count:
            raise InputError(
                f"budget={total_budget:,} is too small: evaluating one point with each method takes "
                f"{run_count * repeat_count:,} evaluations."
            )
        grid_budget = run_budget if budget else min(run_budget, DEFAULT_BUDGET)
        if "exhaustive" in self.methods:
            grid_budget = max(
                grid_budget, self._compute_min_grid_budget(run_budget, repeat_count, max_budget)
            )
        self.config = SearchConfig(
            run_budget,
            grid_budget,
            timeout_seconds=math.inf if timeout_seconds is None else timeout_seconds / run_count,
            target_cost=-math.inf if target_value is None else self.sign * target_value,
            repeat_count=repeat_count,
            parallelism=parallelism,
        )
        self.runs = [
            SearchRun(method, self.space, self.config, self.settings.seed) for method in self.methods
        ]
        self.state = [0] * run_count
        self.first_error_message = ""
        self._pending_batches: list[PendingBatch | None] = [None] * run_count

    def _compute_min_grid_budget(self, run_budget: int, repeat_count: int, max_budget: int) -> int:
        """Return the evaluations for every level and both bounds of every interval, if `run_budget` allows.

        A smaller grid would cover only one corner of the space.
        """
        min_budget = (self.space.combination_count << self.space.continuous_count) * repeat_count
        if min_budget <= run_budget:
            return min_budget
        required_budget = min_budget * len(self.methods)
        fixes: dict[str, Mapping[str, Any]] = {"Use auto": {"method": "auto"}}
        if required_budget <= max_budget:
            fixes["Raise the budget"] = {"budget": required_budget}
            requirement = f"at least {required_budget:,}"
        else:
            requirement = f"more than the limit of {max_budget:,}"
        raise InputError(
            f"An exhaustive search would take {requirement} evaluations, "
            f"but the budget allows {run_budget * len(self.methods):,}.",
            fixes,
        )

    @abstractmethod
    def evaluate_batch(self, batch: Iterator[dict[str, Any]], run_index: int) -> EvaluationResults:
        """Lazily yield the result for each set of parameters that `runs[run_index]` has proposed."""

    @property
    def done(self) -> bool:
        return self._find_next_run_index() is None

    @property
    def trial_count(self) -> int:
        """The number of visible trials in all runs."""
        return sum(self.state)

    def _find_next_run_index(self) -> int | None:
        """Return the run with the fewest visible trials, among those with trials to evaluate or to show."""
        next_index = None
        for index, run in enumerate(self.runs):
            is_active = not run.stop_reason or self.state[index] < len(run.history)
            if is_active and (next_index is None or self.state[index] < self.state[next_index]):
                next_index = index
        return next_index

    def step(self) -> None:
        run_index = self._find_next_run_index()
        if run_index is None:
            return
        run = self.runs[run_index]
        if self.state[run_index] == len(run.history):
            self._evaluate_next_point(run_index)
        self.state[run_index] = min(self.state[run_index] + 1, len(run.history))
        if run.stop_reason and all(map(_has_failed, self.runs)):
            raise self.make_all_failed_error()

    def _evaluate_next_point(self, run_index: int) -> None:
        run = self.runs[run_index]
        points = run.ask()
        if run.stop_reason:
            return
        start_time = perf_counter()
        batch = self._pending_batches[run_index]
        if batch is None or batch.points is not points:
            results = self.evaluate_batch(map(self.space.decode_point, points), run_index)
            batch = self._pending_batches[run_index] = PendingBatch(points, results)
        value, error_message = next(batch.results)
        self.first_error_message = self.first_error_message or error_message
        # `tell` checks the timeout, so the evaluation's time is added before it.
        evaluation_end_time = perf_counter()
        run.elapsed_seconds += evaluation_end_time - start_time
        run.tell(self.sign * value)
        run.elapsed_seconds += perf_counter() - evaluation_end_time
        if run.stop_reason or run.batch is not points:
            batch.results.close()

    def make_all_failed_error(self) -> InputError:
        trial_count = sum(len(run.history) for run in self.runs)
        return InputError(
            f"The function failed at every evaluated point ({trial_count:,}). {self.first_error_message}"
        )

    def get_snapshots(self) -> list[SearchSnapshot]:
        return [
            SearchSnapshot(method, run, trial_count, self.sign)
            for method, run, trial_count in zip(self.methods, self.runs, self.state, strict=True)
        ]

    def get_result(self) -> dict[str, Any]:
        snapshots = self.get_snapshots()
        best_snapshot = find_best_snapshot(snapshots)
        best_trial = best_snapshot.best_trial
        sensitivities = dict(zip(self.space.names, best_snapshot.sensitivities, strict=False))
        result: dict[str, Any] = {
            "best": self.convert_parameters(best_snapshot.best_parameters) if best_trial else None,
            "cost": best_snapshot.best_value,
            "evaluations": self.trial_count,
            "method": best_snapshot.run.method,
            "error": best_trial.standard_error if best_trial else math.nan,
            "failures": sum(snapshot.failure_count for snapshot in snapshots),
            "deterministic": best_trial.is_deterministic if best_trial else None,
            "effects": {name: sensitivity.effect for name, sensitivity in sensitivities.items()},
            "no_effect": [
                name for name, sensitivity in sensitivities.items() if sensitivity.is_significant is False
            ],
            "on_bound": {
                name: sensitivity.active_bound
                for name, sensitivity in sensitivities.items()
                if sensitivity.active_bound
            },
        }
        if len(snapshots) > 1:
            result["race"] = [
                {
                    "method": snapshot.method,
                    "best": self.convert_parameters(snapshot.best_parameters),
                    "cost": snapshot.best_value,
                    "evaluations": snapshot.trial_count,
                }
                for snapshot in snapshots
            ]
        return result

    def convert_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Return `parameters` as they appear in the result."""
        return parameters

    def get_progress(self) -> float:
        if self.done:
            return 1.0
        budget_fraction = self.trial_count / self.config.budget
        time_fraction = sum(run.elapsed_seconds for run in self.runs) / self.config.timeout_seconds
        return min(1.0, max(budget_fraction, time_fraction) / len(self.runs))

    def get_status(self) -> str:
        best_snapshot = find_best_snapshot(self.get_snapshots())
        summary = (
            f"best {format_number(best_snapshot.best_value)}"
            if best_snapshot.best_trial
            else "none has worked yet"
        )
        return f"{format_count(self.trial_count, 'evaluation')}, {summary}"

    def has_model(self) -> bool:
        return any(
            run.history.get_best_index(trial_count) is not None
            for run, trial_count in zip(self.runs, self.state, strict=True)
        )

    def get_model(self) -> Model | None:
        from glassbead.inputs.objective_function import to_builtin
        from glassbead.models.best_parameters import BestParameters

        best_snapshot = find_best_snapshot(self.get_snapshots())
        if best_snapshot.best_trial is None:
            return None
        parameters = to_builtin(best_snapshot.best_parameters)
        return BestParameters(parameters, best_snapshot.best_value, self.trial_count, maximise=self.sign < 0)

    def get_data_table(self) -> DataTable:
        return build_trial_table(self.get_snapshots())

    def close(self) -> None:
        for batch in self._pending_batches:
            if batch:
                batch.results.close()


def _has_failed(run: SearchRun) -> bool:
    """Return whether `run` has ended without a successful trial."""
    return bool(run.stop_reason) and not run.history.improvement_indices
