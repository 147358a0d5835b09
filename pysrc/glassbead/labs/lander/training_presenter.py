"""The Train tab."""

from collections.abc import Collection, Sequence

from glassbead.labs.base import Event, Presenter
from glassbead.labs.lander import charts
from glassbead.labs.lander.report import METHOD_SUMMARY, build_training_summary
from glassbead.labs.lander.scene import build_scene
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.lander.settings import IMPROVEMENT_SETTINGS, LanderSettings
from glassbead.tasks.lander.training import PreviewTrainingTask, TrainingTask
from glassbead.views import Button, ButtonRow, Changes, Frame, View

DESCRIPTION = (
    "A new network knows nothing. As it runs it crashes, then learns to hover, and at last to land. Then "
    "try the textbook recipe, or switch off one improvement under the other settings, and compare the "
    "curves."
)
EVALUATE_BUTTON = ButtonRow(
    [Button("Put this pilot to the test", changes={"mode": "watch", "trained": True})]
)
MAX_PREVIOUS_RUNS = 4
MIN_RECORDED_EPISODES = 20

#: The scores of the training runs that this page has closed, by run label, oldest first.
_previous_run_scores: dict[str, Sequence[float]] = {}


class PreviewTrainingPresenter(Presenter[PreviewTrainingTask]):
    ignored_settings = ("trained", "file")

    def __init__(self, settings: LanderSettings, inputs: TaskInputs) -> None:
        super().__init__(PreviewTrainingTask(settings, inputs, on_close=_record_run))
        self._view_cache: tuple[int, Sequence[View]] | None = None

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        """Unthrottled in training; real time for the final preview."""
        return 50.0 if self.task.trainer.done else None

    def render_frame(self) -> Frame:
        trainer, preview = self.task.trainer, self.task.state.preview
        if not self._view_cache or self._view_cache[0] != len(trainer.scores):
            self._view_cache = len(trainer.scores), [*self._build_charts(), *self.build_report()]
        score_chart, epsilon_chart, *result_views = self._view_cache[1]
        scene = build_scene(preview, id="sky", interaction="click", title="The current pilot", span=6)
        main_views = [scene, score_chart, charts.build_q_value_bars(preview, span=6), epsilon_chart]
        if trainer.done:
            result_views.append(EVALUATE_BUTTON)
        return Frame(DESCRIPTION, METHOD_SUMMARY, main_views, result_views, status=self.task.get_status())

    def build_report(self) -> Sequence[View]:
        return build_training_summary(self.task.trainer)

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "down":
            self.task.state.preview.apply_impulse_from(event.x, event.y)
        return None

    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task.apply_physics_settings()
        if "most_episodes" in names:
            was_done = self.task.trainer.done
            self.task.apply_episode_limit()
            self.autorun = was_done and not self.task.trainer.done
            self._view_cache = None

    def _build_charts(self) -> list[View]:
        trainer, current_label = self.task.trainer, _format_run_label(self.task.settings)
        other_runs = {
            label: scores for label, scores in _previous_run_scores.items() if label != current_label
        }
        return [
            charts.build_score_chart(trainer.scores, other_runs, title="Scores", aspect=1.45, span=6),
            charts.build_epsilon_chart(trainer.epsilons, title="Exploration", aspect=2.4, span=6),
        ]


def _record_run(task: TrainingTask) -> None:
    """Store a closed run's scores, for comparison with later runs."""
    if len(task.trainer.scores) < MIN_RECORDED_EPISODES:
        return
    label = _format_run_label(task.settings)
    _previous_run_scores.pop(label, None)
    _previous_run_scores[label] = task.trainer.scores
    for expired_label in list(_previous_run_scores)[:-MAX_PREVIOUS_RUNS]:
        del _previous_run_scores[expired_label]


def _format_run_label(settings: LanderSettings) -> str:
    """Return the recipe, the disabled improvements and the seed."""
    terms = [settings.recipe]
    if settings.recipe != "textbook":
        terms += [f"no {name}" for name in IMPROVEMENT_SETTINGS if not getattr(settings, name)]
    return ", ".join([*terms, f"seed {settings.seed}"])
