"""The presenter of the cannon example."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from glassbead.formatting import format_count
from glassbead.labs.base import Event, Presenter
from glassbead.labs.optimise.examples import STAGE_PRESENTATIONS
from glassbead.labs.optimise.report import build_race_table, describe_method, get_method_label
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.optimise.cannon import HIT_TOLERANCE, PROBLEMS, VALIDATION_SHOT_COUNT, CannonTask
from glassbead.tasks.optimise.settings import MAX_TARGET_DISTANCE, MIN_TARGET_DISTANCE, OptimiseSettings
from glassbead.tasks.optimise.snapshot import SearchSnapshot, find_best_snapshot
from glassbead.views import Button, ButtonRow, Changes, Frame, Metric, MetricRow, Paragraph, View

PREVIEW_SHOT_COUNT = 20  # fired at once after a live change, such as a drag of the target


class CannonPresenter(Presenter[CannonTask]):
    def __init__(self, task: CannonTask) -> None:
        super().__init__(task)
        settings = task.settings
        self.presentation = STAGE_PRESENTATIONS[settings.stage]
        self.autorun = True
        is_exhaustive = _is_exhaustive_stage(settings)
        if is_exhaustive:
            self.ignored_settings = ("method", "racers", "budget", "seed")
        speed_factor = 1 if settings.method == "auto" or is_exhaustive else 3
        self.steps_per_second = self.presentation.shots_per_second * len(task.runs) * speed_factor

    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task = _start_task(self.task.settings, self.task.inputs, PREVIEW_SHOT_COUNT)
        self.autorun = True

    def handle_event(self, event: Event) -> Changes | None:
        if event.name == "field" and event.kind in ("down", "move"):
            distance = round(event.x * 2) / 2
            return {"distance": min(max(distance, MIN_TARGET_DISTANCE), MAX_TARGET_DISTANCE)}
        return None

    def get_hidden_settings(self) -> Collection[str]:
        return self.ignored_settings

    def build_report(self) -> Sequence[View]:
        snapshots = self.task.get_snapshots()
        return [*self._build_summary(snapshots), *build_race_table(snapshots)]

    def render_frame(self) -> Frame:
        from glassbead.labs.optimise.cannon_charts import build_cannon_views

        snapshots, presentation = self.task.get_snapshots(), self.presentation
        next_button = Button(presentation.next_label, changes={"stage": presentation.next_stage})
        return Frame(
            presentation.description,
            (presentation.model_description, "How far it misses the target", describe_method(snapshots)),
            build_cannon_views(self.task, snapshots),
            [*self._build_summary(snapshots), ButtonRow([next_button])],
            build_race_table(snapshots),
            format_count(self.task.trial_count, "shot"),
        )

    def _build_summary(self, snapshots: Sequence[SearchSnapshot]) -> list[View]:
        snapshot = find_best_snapshot(snapshots)
        if snapshot.best_trial is None:
            return [Paragraph("No shot has been fired yet.", "quiet")]
        if snapshot.best_trial.is_noisy:
            metrics, conclusion = self._summarise_noisy_search(snapshot, snapshot.best_trial.sample_count)
        else:
            metrics, conclusion = self._summarise_deterministic_search(snapshot)
        method_note = f"by {get_method_label(snapshot)}" if len(snapshots) > 1 else ""
        shot_count_metric = Metric("Shots", f"{snapshot.trial_count:,}", method_note)
        return [MetricRow([*metrics, shot_count_metric]), Paragraph(conclusion)]

    def _summarise_noisy_search(
        self, snapshot: SearchSnapshot, sample_count: int
    ) -> tuple[list[Metric], str]:
        best_observed_index = snapshot.history.get_improvement_indices(snapshot.trial_count)[-1]
        best_observed_parameters = snapshot.get_trial_parameters(best_observed_index)
        mean_miss = self.task.estimate_mean_miss(best_observed_parameters)
        metrics = [
            Metric(
                "Luckiest shot",
                _format_metres(snapshot.best_observed_value),
                _format_launch(best_observed_parameters),
            ),
            Metric(
                "The same, fired again",
                _format_metres(mean_miss),
                f"the mean of {VALIDATION_SHOT_COUNT} more",
            ),
            Metric(
                "Chosen by repeats",
                _format_metres(snapshot.best_value),
                f"the mean of {format_count(sample_count, 'fresh shot')}",
            ),
        ]
        qualifier = "found" if self.task.done else "so far"
        return (
            metrics,
            f"In this wind, the best aim {qualifier} is {_format_launch(snapshot.best_parameters)}.",
        )

    def _summarise_deterministic_search(self, snapshot: SearchSnapshot) -> tuple[list[Metric], str]:
        task = self.task
        is_hit = snapshot.best_value <= (PROBLEMS[task.settings.stage].target_value or HIT_TOLERANCE)
        metrics = [
            Metric("Best miss", _format_metres(snapshot.best_value), tone="good" if is_hit else ""),
            Metric("First shot", _format_metres(snapshot.history.costs[0]), "for comparison"),
        ]
        launch_text = _format_launch(snapshot.best_parameters)
        if is_hit:
            return metrics, f"A hit, at {launch_text}."
        if not task.done:
            return metrics, f"The closest shot so far is at {launch_text}."
        if task.settings.stage == "angles" and snapshot.trial_count >= task.space.point_count:
            advice = "No search can do better with these five angles."
        else:
            advice = "Another method or more shots may hit."
        return metrics, f"The closest shot is at {launch_text}. {advice}"


def create_cannon_tab(settings: OptimiseSettings, inputs: TaskInputs) -> CannonPresenter:
    initial_shot_count = STAGE_PRESENTATIONS[settings.stage].initial_shot_count
    return CannonPresenter(_start_task(settings, inputs, initial_shot_count))


def _start_task(settings: OptimiseSettings, inputs: TaskInputs, shot_count: int) -> CannonTask:
    """Create the page's task, and fire `shot_count` shots. The page shows `target` only in the user's tab."""
    task = CannonTask(
        settings, inputs, force_exhaustive=_is_exhaustive_stage(settings), ignore_target_setting=True
    )
    for _ in range(shot_count):
        task.step()
    return task


def _is_exhaustive_stage(settings: OptimiseSettings) -> bool:
    return settings.stage == "angles"


def _format_launch(parameters: Mapping[str, Any]) -> str:
    angle_text = f"{parameters['angle']:.4g}°"
    return f"{angle_text} and {parameters['force']:.4g} m/s" if "force" in parameters else angle_text


def _format_metres(distance: float) -> str:
    return f"{distance:.2f} m"
