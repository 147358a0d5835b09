"""The task that runs Fit's stages: a first fit, the choice of model, and a score without leaking columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.formatting import format_list
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.fit.base import FitTask
from glassbead.tasks.fit.dataset import select_dataset
from glassbead.tasks.fit.leaks import find_leaking_columns
from glassbead.tasks.fit.settings import FitSettings, has_linear_option
from glassbead.tasks.prediction import parse_assignments

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.models.base import TableModel
    from glassbead.serialization.archive import Archive
    from glassbead.tasks.fit.comparison import ModelComparison
    from glassbead.tasks.fit.metrics import RegressionMetrics

MIN_COMPARED_ROWS = 12
CHECKPOINT_KIND = "learning"
#: Creates the task for settings whose model is not "auto". It passes keyword arguments to a LearnerTask.
type TaskFactory = Callable[..., FitTask]


@dataclass(eq=False, repr=False)
class PipelineState:
    """`changes` turns the user's settings into those of `task`. `choice` is None until the model is chosen."""

    task: FitTask
    changes: dict[str, Any]
    choice: dict[str, Any] | None = None
    comparison: ModelComparison | None = None
    leak_free_task: FitPipelineTask | None = None


class FitPipelineTask(Task[FitSettings]):
    """With `model="auto"`, the result is the linear fit until the comparison has chosen another model.

    Args:
        record_history: Whether the learners record their curves, and run on one thread, as the page needs.
    """

    state: PipelineState
    supports_jobs = True
    __deepcopy__ = FitTask.__deepcopy__

    def __init__(
        self,
        settings: FitSettings,
        inputs: TaskInputs,
        create_task: TaskFactory,
        record_history: bool = False,
    ) -> None:
        super().__init__(settings, inputs)
        self.create_task, self.record_history = create_task, record_history
        self.is_auto = settings.model == "auto" and not has_linear_option(settings)
        changes: dict[str, Any] = {"model": "linear"} if self.is_auto else {}
        choice: dict[str, Any] | None = None if self.is_auto else {}
        try:
            task = create_task(replace(settings, **changes), inputs)
        except InputError as error:
            if not self.is_auto:
                raise
            task, changes = self._create_fallback_task(error), {"model": "boosting"}
            choice = {"compared": [], "reason": f"Boosting was chosen, since no linear model fits. {error}"}
        if choice is None and task.dataset.row_count < MIN_COMPARED_ROWS:
            choice = {
                "compared": [],
                "reason": "The linear model was kept, since there are too few rows for another.",
            }
        if choice is None:
            self._request_text_encoder(task.dataset.source_table)
        self.state = PipelineState(task, changes, choice)
        self.leaking_columns = find_leaking_columns(task.dataset)

    @property
    def current_task(self) -> FitTask:
        """The task whose model is the result so far, with the current live settings and inputs."""
        task = self.state.task
        task.settings, task.inputs = replace(self.settings, **self.state.changes), self.inputs
        return task

    @property
    def done(self) -> bool:
        state = self.state
        is_scored = not self.leaking_columns or bool(state.leak_free_task and state.leak_free_task.done)
        return state.task.done and state.choice is not None and is_scored

    def step(self) -> None:
        state = self.state
        if not state.task.done:
            state.task.step()
        elif state.choice is None:
            self._step_comparison()
        elif state.leak_free_task:
            state.leak_free_task.step()
        else:
            dataset = state.task.dataset
            names = [
                column.name for column in dataset.input_columns if column.name not in self.leaking_columns
            ]
            settings = replace(self.settings, x=tuple(names), y=dataset.target.name, at=())
            state.leak_free_task = FitPipelineTask(
                settings, self.inputs, self.create_task, self.record_history
            )
            state.leak_free_task.leaking_columns = []

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        stage = self._get_active_stage()
        return stage.create_jobs(worker_count) if stage else ()

    def apply_job_results(self, results: Sequence[Any]) -> None:
        stage = self._get_active_stage()
        assert stage
        stage.apply_job_results(results)

    def validate_prediction_row(self) -> None:
        """Raise InputError if `settings.at` names a column that no candidate model reads."""
        if not self.is_auto:
            self.state.task.validate_prediction_row()
        elif self.settings.at:
            dataset = select_dataset(
                self.state.task.dataset.source_table, self.settings, for_linear_model=False
            )
            parse_assignments(self.settings.at, [column.name for column in dataset.input_columns], "column")

    def get_progress(self) -> float | None:
        state = self.state
        if state.comparison:
            return state.comparison.get_progress()
        return (state.leak_free_task or state.task).get_progress()

    def get_status(self) -> str:
        state = self.state
        if state.comparison and (selection := state.comparison.active_selection):
            return f"Comparing models. {selection.get_status()}"
        if state.leak_free_task and not state.leak_free_task.done:
            return f"Scoring without {format_list(self.leaking_columns)}"
        return state.task.get_status()

    def has_model(self) -> bool:
        return self.state.task.has_model()

    def get_model(self) -> TableModel | None:
        return self.state.task.get_model()

    def get_data_table(self) -> DataTable | None:
        return self.state.task.get_data_table()

    def get_choice(self) -> dict[str, Any]:
        """Return the result's "compared" and "reason"; or no keys, if the user named the model."""
        if self.state.choice is None:
            return {"compared": [], "reason": "Linear is the best so far. Not every model has been tried."}
        return self.state.choice

    def get_leak_free_metrics(self) -> RegressionMetrics | None:
        """Return the metrics without the columns that give the answer away, once they are final."""
        task = self.state.leak_free_task
        return task.state.task.get_metrics() if task and task.done else None

    def get_result(self) -> dict[str, Any]:
        metrics = self.get_leak_free_metrics()
        leaks = {
            "giveaways": self.leaking_columns,
            "without_giveaways": metrics.to_dict() if metrics else None,
        }
        return self.current_task.get_result() | self.get_choice() | leaks

    def create_checkpoint(self) -> Archive | None:
        """Return the choice of model and the chosen learner's progress. A linear fit is quick to repeat."""
        checkpoint = self.state.task.create_checkpoint()
        if self.state.choice is None or (checkpoint and not self.is_auto):
            return checkpoint
        from glassbead.serialization.archive import Archive

        checkpoint = checkpoint or Archive(CHECKPOINT_KIND, {})
        choice = {
            "choice": self.state.choice,
            "changes": self.state.changes,
            "identity": self._build_identity(),
        }
        return replace(checkpoint, header=checkpoint.header | choice, format_version=2)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        from glassbead.serialization.checkpoint import verify_checkpoint

        if "choice" in checkpoint.header:
            verify_checkpoint(checkpoint, CHECKPOINT_KIND, "identity", self._build_identity())
            if self.state.choice is None:
                changes = checkpoint.header["changes"]
                self._switch_task({name: str(changes[name]) for name in ("model", "transform")})
                self.state.choice = checkpoint.header["choice"]
            if "trials" not in checkpoint.header:
                return
        self.state.task.load_checkpoint(checkpoint)

    def _get_active_stage(self) -> Task[FitSettings] | ModelComparison | None:
        """Return what `step` would advance; or None, if it would start the next stage."""
        state = self.state
        if not state.task.done:
            return state.task
        return state.comparison if state.choice is None else state.leak_free_task

    def _request_text_encoder(self, table: Table) -> None:
        """Let the page download the encoder now, since it cannot when a later step starts the comparison."""
        if not self.settings.words_only and any(column.kind == "text" for column in table.columns):
            from glassbead.preprocessing.embedding_selection import (
                find_embeddable_columns,
                is_encoder_installed,
            )

            if find_embeddable_columns(select_dataset(table, self.settings, False).input_columns):
                is_encoder_installed()

    def _build_identity(self) -> dict[str, Any]:
        from glassbead.model_selection.dataset import SupervisedDataset

        settings = self.settings
        dataset = select_dataset(self.state.task.dataset.source_table, settings, for_linear_model=False)
        splits = SupervisedDataset(
            dataset.input_columns,
            dataset.target,
            settings.seed,
            split_plan=dataset.split_plan,
            words_only=True,
        )
        return {"rows": splits.checksum, "transform": settings.transform}

    def _create_fallback_task(self, linear_error: InputError) -> FitTask:
        """Return boosting's task, for a table of free text or of more terms than a linear model can have."""
        from glassbead.tasks.fit.comparison import MIN_LEARNER_ROWS

        task = self.create_task(replace(self.settings, model="boosting"), self.inputs)
        if task.dataset.row_count < MIN_LEARNER_ROWS:
            raise linear_error
        return task

    def _step_comparison(self) -> None:
        from glassbead.tasks.fit.comparison import ModelComparison

        state, comparison = self.state, self.state.comparison
        if comparison is None:
            dataset = select_dataset(state.task.dataset.source_table, self.settings, for_linear_model=False)
            linear_names = state.task.get_input_names()
            comparison = state.comparison = ModelComparison(
                dataset, linear_names, self.settings, self.record_history
            )
        comparison.step()
        if comparison.active_selection:
            return
        winner, reason = comparison.select_candidate()
        state.choice = {
            "compared": [item.to_dict() for item in comparison.list_candidates()],
            "reason": reason,
        }
        self._switch_task(
            {"model": winner.method, "transform": winner.to_dict()["transform"]}, comparison.find_run(winner)
        )
        state.comparison = None

    def _switch_task(self, changes: dict[str, Any], finished_run: Any = None) -> None:
        from glassbead.tasks.fit.comparison import MIN_VALIDATION_ROWS

        state, settings = self.state, replace(self.settings, **changes)
        if settings.model != "linear":
            state.task = self.create_task(
                settings, self.inputs, min_validation_rows=MIN_VALIDATION_ROWS, finished_run=finished_run
            )
        elif (settings.transform == "log") != (self.settings.transform == "log"):
            state.task = self.create_task(settings, self.inputs)
        state.changes = changes
