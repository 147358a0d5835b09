"""The Train tab."""

from collections.abc import Collection, Sequence
from time import monotonic

from glassbead.labs.agent.charts import EpisodeRenderer, build_action_bars, build_learning_curve
from glassbead.labs.agent.common_views import build_detail_views, build_example_buttons, is_example
from glassbead.labs.agent.report import build_training_summary, describe_method
from glassbead.labs.base import Event, Presenter
from glassbead.tasks.agent.preview import PreviewTrainingTask
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import TaskInputs
from glassbead.views import Button, ButtonRow, Changes, Frame, Group, View

DESCRIPTION = (
    "The agent knows nothing of the game: it sees a few numbers, acts, and gets a reward. Watch it go from "
    "flailing to playing well. Then edit the code below or paste your own game, in JavaScript or Python, and press Run."
)
WATCH_BUTTON = Button("Watch it play", changes={"mode": "watch"})
CHART_INTERVAL_SECONDS = 0.25


class TrainingPresenter(Presenter[PreviewTrainingTask]):
    ignored_settings = ("model",)

    def __init__(self, settings: AgentSettings, inputs: TaskInputs) -> None:
        super().__init__(PreviewTrainingTask(settings, inputs))
        self.autorun = is_example(self.task)
        self._renderer = EpisodeRenderer(self.task.environment)
        self._curve: tuple[object, View] | None = None
        self._curve_time = 0.0

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        """Unthrottled in training. A rate before it tells the page that the example is animated."""
        has_started = self.task.state.check.round_count or self.task.has_model()
        return None if has_started and not self.task.trainer.done else self.task.runner.fps

    def render_frame(self) -> Frame:
        task = self.task
        episode, policy = task.state.episode, task.get_preview_policy()
        title = "The best policy" if task.trainer.done else "The current policy" if policy else "Random play"
        picture = self._renderer.render_episode(
            episode, id="game", interaction="click", title=title, note="Touch it for a new episode."
        )
        bars = build_action_bars(task.environment.interface, policy, episode)
        return Frame(
            DESCRIPTION,
            describe_method(task.environment.spaces),
            [*build_example_buttons(task), Group(picture, span=6), Group([self._get_curve(), bars], span=6)],
            [*self.build_report(), *self._build_buttons()],
            build_detail_views(task),
            task.get_status(),
        )

    def build_report(self) -> Sequence[View]:
        return build_training_summary(self.task)

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "down":
            self.task.start_next_episode()
        elif event.kind == "action" and event.name == "continue":
            self.task.trainer.resume_training()
            self.autorun = True
        return None

    def on_settings_changed(self, names: Collection[str]) -> None:
        was_done = self.task.trainer.done
        self.task.update_limits()
        self.autorun = was_done and not self.task.trainer.done
        self._curve = None

    def _build_buttons(self) -> list[View]:
        trainer = self.task.trainer
        buttons = [WATCH_BUTTON] if trainer.done or self.task.inputs.get_file("model") else []
        if trainer.done and trainer.stop_reason == "no_improvement":
            buttons.append(Button("Train more", "continue"))
        elif trainer.done and trainer.stop_reason == "steps":
            buttons.append(Button("Train more", changes={"steps": 2 * trainer.step_count}))
        return [ButtonRow(buttons)] if buttons else []

    def _get_curve(self) -> View:
        """Return the same view until the curve has a new point or the interval has passed, to save its layout."""
        trainer, now = self.task.trainer, monotonic()
        cache_key = len(trainer.curve), trainer.phase
        if not self._curve or self._curve[0] != cache_key or now > self._curve_time + CHART_INTERVAL_SECONDS:
            self._curve, self._curve_time = (cache_key, build_learning_curve(trainer, aspect=2.0)), now
        return self._curve[1]
