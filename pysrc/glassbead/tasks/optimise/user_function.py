"""Optimisation of the user's function, from the page's editor, a file or a Python caller."""

from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any

from glassbead.engines.optimisers.search_run import get_max_bayesian_budget
from glassbead.errors import InputError
from glassbead.inputs.objective_function import to_builtin
from glassbead.inputs.objective_function_call import SafeObjective
from glassbead.inputs.user_code import UserFunction
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.executor import WorkerPool
from glassbead.tasks.optimise.checkpoint import (
    create_search_checkpoint,
    load_search_checkpoint,
    verify_stored_cost,
)
from glassbead.tasks.optimise.search import EvaluationResults, SearchTask
from glassbead.tasks.optimise.settings import DEFAULT_BAYESIAN_BUDGET, OptimiseSettings
from glassbead.tasks.optimise.user_function_loader import load_objective

if TYPE_CHECKING:
    from typing import TextIO

    from glassbead.serialization.archive import Archive


class UserFunctionTask(SearchTask):
    """If there is an `output_stream`, the function's stdout and stderr are redirected to it."""

    def __init__(
        self, settings: OptimiseSettings, inputs: TaskInputs, *, output_stream: TextIO | None = None
    ) -> None:
        self._output_stream = output_stream
        function, space = self._call_redirected(load_objective, settings, inputs)
        self._objective = SafeObjective(function)
        is_callers_object = "file" in inputs.objects
        self._source = "" if is_callers_object else function.source
        #: A program or JavaScript, whose processes `close` kills.
        self._external_function = (
            None if is_callers_object or isinstance(function, UserFunction) else function
        )
        self._workers = WorkerPool(
            settings, inputs.objects.get("executor"), use_threads=self._external_function is not None
        )
        super().__init__(settings, inputs, space, settings.method)
        self.sign = -1.0 if settings.maximise else 1.0
        self._reset_runs()

    def _reset_runs(self) -> None:
        settings = self.settings
        budget = settings.budget
        if budget is None and settings.seconds is None:
            if settings.method == "bayes":
                budget = DEFAULT_BAYESIAN_BUDGET * settings.repeats
            elif settings.command and settings.method == "auto":
                max_budget = get_max_bayesian_budget(self.space) or DEFAULT_BAYESIAN_BUDGET
                budget = min(DEFAULT_BAYESIAN_BUDGET, max_budget) * settings.repeats
        self.create_runs(
            budget,
            timeout_seconds=settings.seconds,
            target_value=settings.target,
            repeat_count=settings.repeats,
            parallelism=self._workers.parallelism,
        )
        self._applied_limits = self._get_limits()

    def _get_limits(self) -> list[float | None]:
        """Return the settings that end a search, in the order in which checkpoints store them."""
        return [self.settings.budget, self.settings.seconds, self.settings.target]

    def update_limits(self) -> None:
        """Apply a new `budget`, `seconds` or `target` from `settings`, and continue from the existing trials."""
        if self._applied_limits == self._get_limits():
            return
        checkpoint = self.create_checkpoint()
        self._reset_runs()
        if checkpoint:
            load_search_checkpoint(self, checkpoint, self._source, self._applied_limits)

    def _call_redirected[R](self, function: Callable[..., R], *arguments: Any) -> R:
        if self._output_stream is None:
            return function(*arguments)
        with redirect_stdout(self._output_stream), redirect_stderr(self._output_stream):
            return function(*arguments)

    def evaluate_batch(self, batch: Iterator[dict[str, Any]], run_index: int) -> EvaluationResults:
        if not self._workers.is_parallel:
            for parameters in batch:
                yield self._call_redirected(self._objective, parameters)
            return
        try:
            yield from self._workers.map(self._objective, batch)
        except InputError:
            raise
        except Exception as error:  # SafeObjective catches the function's own exceptions in the worker.
            raise InputError(
                f"The workers could not run the function: {error}. For worker processes, "
                "define it with def at the top level of a module, and install glassbead where they run."
            ) from error

    def convert_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Return the original choice objects to a caller who passed a callable, and JSON types otherwise."""
        return parameters if "file" in self.inputs.objects else to_builtin(parameters)

    def create_checkpoint(self) -> Archive | None:
        if not any(run.history.improvement_indices for run in self.runs):
            return None
        return create_search_checkpoint(self, self._source, self._applied_limits)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        load_search_checkpoint(self, checkpoint, self._source, self._applied_limits)
        if not self._source:
            verify_stored_cost(self)

    def close(self) -> None:
        super().close()
        if self._external_function is not None:
            self._external_function.close()
        self._workers.close()
