"""The real-time tabs: Watch, and Play it yourself."""

from collections.abc import Sequence
from typing import ClassVar

from glassbead.formatting import format_count
from glassbead.labs.agent.charts import EpisodeRenderer, build_action_bars
from glassbead.labs.agent.common_views import build_detail_views, build_example_buttons
from glassbead.labs.agent.controls import KeyboardControls
from glassbead.labs.agent.report import describe_method, format_score
from glassbead.labs.base import Event, Presenter, TaskLookup
from glassbead.models.agent import AgentModel
from glassbead.tasks.agent.base import load_agent_model
from glassbead.tasks.agent.playback import ManualControlTask, PlaybackTask
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import TaskInputs
from glassbead.views import (
    Changes,
    FilePicker,
    Frame,
    Group,
    KeyBinding,
    Metric,
    MetricRow,
    Paragraph,
    View,
)

#: The step rate of a game that states none and has no idle action, such as Snake or a maze.
TURN_BASED_FPS = 6.0
MODEL_PICKER = FilePicker("model")


class PlaybackPresenter(Presenter[PlaybackTask]):
    """Shows the model in the opened file, or else the Train tab's."""

    task_class: ClassVar[type[PlaybackTask]] = PlaybackTask
    runs_on_open = True
    key_bindings: Sequence[KeyBinding] = ()
    description = (
        "The best policy plays episodes that it has never seen. The bars show how it rates its actions at each "
        "step. Touch the game to make it act at random for a moment, and see whether it recovers."
    )

    def __init__(self, settings: AgentSettings, inputs: TaskInputs, tabs: TaskLookup) -> None:
        self._tabs = tabs
        super().__init__(self.task_class(settings, inputs, self._find_model(settings, inputs)))
        self.steps_per_second = self.task.runner.fps
        self.autorun = self.runs_on_open
        self._renderer = EpisodeRenderer(self.task.environment)

    def on_activated(self) -> None:
        """Restart, since the Train tab may have a newer model."""
        self.task.set_model(self._find_model(self.task.settings, self.task.inputs))
        self.autorun = self.runs_on_open

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "down":
            self.task.disturb_agent()
            self.autorun = True
        return None

    def render_frame(self) -> Frame:
        task = self.task
        bars = build_action_bars(
            task.environment.interface, task.model.policy if task.model else None, task.state.episode
        )
        return Frame(
            self.description,
            describe_method(task.environment.spaces),
            [
                *build_example_buttons(task),
                Group(self._render_game(), span=8),
                Group([bars, MODEL_PICKER], span=4),
            ],
            self.build_report(),
            build_detail_views(task),
            f"episode {task.state.episode_count:,}",
            self.key_bindings,
        )

    def build_report(self) -> Sequence[View]:
        task = self.task
        note = f"mean of {format_count(len(task.state.scores), 'episode')}" if task.state.scores else ""
        views: list[View] = [
            MetricRow(
                [Metric("Score", format_score(task.get_result()["score"]), note), *self._list_references()]
            )
        ]
        if not task.model:
            views.append(
                Paragraph("There is no trained agent yet, so this is random play. Train one first.", "quiet")
            )
        elif file := task.inputs.get_file("model"):
            views.append(Paragraph(f"This is the agent in {file.name}.", "quiet"))
        return views

    def _render_game(self) -> list[View]:
        message = "Acting at random" if self.task.state.random_action_count else ""
        return self._renderer.render_episode(self.task.state.episode, message, id="game", interaction="click")

    def _list_references(self) -> list[Metric]:
        if not (model := self.task.model):
            return []
        return [
            Metric("The agent", format_score(model.record.score), "its mean after training"),
            Metric("Random play", format_score(model.record.baseline_score)),
        ]

    def _find_model(self, settings: AgentSettings, inputs: TaskInputs) -> AgentModel | None:
        if model := load_agent_model(inputs):
            return model
        training_task = self._tabs.find_task("train")
        is_same_game = training_task and training_task.settings.code == settings.code
        trained_model = training_task.get_model() if training_task and is_same_game else None
        return trained_model if isinstance(trained_model, AgentModel) else None


class ManualControlPresenter(PlaybackPresenter):
    task: ManualControlTask
    task_class = ManualControlTask
    runs_on_open = False
    description = (
        "Your turn. Use the keys, or the buttons below the game; the bars show what the agent would do in your "
        "place. A lower speed helps. Playing is also the quickest way to check that your game's reward is right."
    )

    def __init__(self, settings: AgentSettings, inputs: TaskInputs, tabs: TaskLookup) -> None:
        super().__init__(settings, inputs, tabs)
        self._controls = KeyboardControls(self.task.environment.interface)
        self.key_bindings = self._controls.bindings
        self.task.held_action = self._controls.get_action()
        if not self._controls.has_idle_action:
            self.steps_per_second = self.task.runner.declared_fps or TURN_BASED_FPS

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind in ("press", "release"):
            self._controls.set_key_state(event.name, event.kind == "press")
            self.task.held_action = self._controls.get_action()
        if event.kind == "press":
            if self.task.done:
                self.task.start_next_episode()
            self.task.pending_action = self.task.held_action
            self.autorun = True
        return None

    def build_report(self) -> Sequence[View]:
        scores = self.task.state.scores
        note = f"your best is {format_score(max(scores))}" if scores else ""
        return [
            MetricRow(
                [Metric("You", format_score(scores[-1] if scores else None), note), *self._list_references()]
            )
        ]

    def _render_game(self) -> list[View]:
        episode = self.task.state.episode
        message = (
            "Press a key to play again"
            if episode.is_over
            else ""
            if episode.actions
            else "Press a key to start"
        )
        return self._renderer.render_episode(episode, message)
