"""The real-time tabs: Watch, Early to late, and Fly it yourself."""

from collections.abc import Callable, Collection, Sequence
from time import monotonic
from typing import ClassVar, cast

from glassbead.engines.lander import LEFT, MAIN, RIGHT
from glassbead.formatting import format_count
from glassbead.labs.base import Event, Presenter, TaskLookup
from glassbead.labs.lander import charts
from glassbead.labs.lander.report import METHOD_SUMMARY, build_episode_table, build_evaluation_summary
from glassbead.labs.lander.scene import ENDING_LABELS, build_scene
from glassbead.models.lander import LanderModel
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.lander.episode import Episode
from glassbead.tasks.lander.playback import COUNTDOWN_STEPS, ComparisonTask, ManualControlTask, PlaybackTask
from glassbead.tasks.lander.settings import LanderSettings
from glassbead.views import Button, ButtonRow, Changes, Frame, Group, KeyBinding, Metric, MetricRow, View

IMPULSE_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1)}
IMPULSE_BUTTONS = ButtonRow(
    [
        *(Button(f"Shove {direction}", direction) for direction in IMPULSE_DIRECTIONS),
        Button("New hills", "next"),
    ]
)
RESTART_BUTTONS = ButtonRow([Button("Try again", "again"), Button("New hills", "next")])
KEY_ACTIONS = {"ArrowLeft": LEFT, "ArrowUp": MAIN, "ArrowRight": RIGHT}
TELEMETRY_INTERVAL_SECONDS = 0.1  # numbers that update more often are unreadable


class PlaybackPresenter(Presenter[PlaybackTask]):
    """Shows the pretrained model, the file's or, if `trained` is set, the Train tab's."""

    steps_per_second = 50.0
    task_class: ClassVar[type[PlaybackTask]] = PlaybackTask
    runs_on_open = True
    keys: Sequence[KeyBinding] = ()
    description = (
        "Nobody told this network how to fly. Fifty times a second it turns eight numbers into a value for "
        "each action, and takes the best. Touch the sky to shove the craft, or turn up the wind, and see "
        "it recover."
    )

    def __init__(self, settings: LanderSettings, inputs: TaskInputs, tabs: TaskLookup) -> None:
        self._tabs = tabs
        self._start_task(settings, inputs)

    def _start_task(self, settings: LanderSettings, inputs: TaskInputs) -> None:
        """Replace the task with one for the model that `settings` selects."""
        training_task = self._tabs.find_task("train")
        trained_model = training_task.get_model() if training_task and training_task.has_model() else None
        selected_model = cast(LanderModel | None, trained_model) if settings.trained else None
        self.task = self.task_class(settings, inputs, selected_model)
        self.autorun = self.runs_on_open
        self._uses_trained_model = selected_model is not None
        self._model_selector = [_build_model_selector(settings, inputs)] if trained_model else []
        self._view_cache: dict[str, tuple[object, Sequence[View]]] = {}
        self._last_frame_key: object = None
        self._telemetry_key: object = None
        self._telemetry_time = -TELEMETRY_INTERVAL_SECONDS

    def on_activated(self) -> None:
        """Restart, since the Train tab may have a newer model."""
        self._start_task(self.task.settings, self.task.inputs)

    def on_settings_changed(self, names: Collection[str]) -> None:
        if "trained" in names:
            self._start_task(self.task.settings, self.task.inputs)
        else:
            self.task.apply_physics_settings()

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "action" and event.name == "next":
            self.task.start_episodes(self.task.state.seed + 1)
        for episode in self.task.state.episodes:
            if event.kind == "down":
                episode.apply_impulse_from(event.x, event.y)
            elif event.kind == "action" and event.name in IMPULSE_DIRECTIONS:
                episode.apply_impulse(*IMPULSE_DIRECTIONS[event.name])
        self.autorun = event.kind in ("down", "action")
        return None

    def render_frame(self) -> Frame:
        return Frame(
            self.description,
            METHOD_SUMMARY,
            [*self._model_selector, *self._build_main_views()],
            self._get_result_views(),
            self._get_cached_views("details", None, self._build_detail_views),
            f"seed {self.task.state.seed}",
            self.keys,
        )

    def build_report(self) -> Sequence[View]:
        return [*build_episode_table(self.task), *self._build_summary()]

    def _build_summary(self) -> Sequence[View]:
        return build_evaluation_summary(self.task, self._uses_trained_model)

    def _build_main_views(self) -> Sequence[View]:
        episode = self.task.state.episodes[0]
        scene = build_scene(
            episode, id="sky", interaction="click", note="Touch beside the craft to shove it away."
        )
        return [Group([scene, IMPULSE_BUTTONS], span=8), *self._get_telemetry_views(episode)]

    def _build_detail_views(self) -> Sequence[View]:
        scores = self.task.model.scores.tolist()
        return [charts.build_score_chart(scores, {}, title="How this pilot learnt", aspect=2.4)]

    def _get_result_views(self) -> Sequence[View]:
        results = self.task.state.results
        cache_key = results[-1:], len(results), self.task.settings.gravity
        return self._get_cached_views("result", cache_key, self._build_summary)

    def _get_telemetry_views(self, episode: Episode) -> Sequence[View]:
        """Return the bar charts. While the episode advances, they update once per interval."""
        frame_key, now = (episode, episode.lander.step_count), monotonic()
        is_stationary = frame_key == self._last_frame_key or episode.lander.ending
        if is_stationary or now - self._telemetry_time >= TELEMETRY_INTERVAL_SECONDS:
            self._telemetry_key, self._telemetry_time = frame_key, now
        self._last_frame_key = frame_key
        return self._get_cached_views(
            "telemetry", self._telemetry_key, lambda: [charts.build_telemetry_group(episode, span=4)]
        )

    def _get_cached_views(
        self, name: str, cache_key: object, build_views: Callable[[], Sequence[View]]
    ) -> Sequence[View]:
        """Return the same view objects until `cache_key` changes, so that they are not sent again."""
        if name not in self._view_cache or self._view_cache[name][0] != cache_key:
            self._view_cache[name] = cache_key, build_views()
        return self._view_cache[name][1]


class ComparisonPresenter(PlaybackPresenter):
    task_class = ComparisonTask
    description = (
        "One network at three ages, over the same hills. Early on it knows almost nothing; later it has "
        "learnt that crashing hurts; at last it lands quickly and saves fuel. Shove all three and see who "
        "copes."
    )

    def _build_main_views(self) -> Sequence[View]:
        stages = self.task.model.get_training_stages()
        scenes = [
            build_scene(
                episode,
                id=name,
                interaction="click",
                title=name.title(),
                note="At the end of training."
                if name == "late"
                else f"After {format_count(step_count, 'step')}.",
                span=12 // len(stages),
            )
            for (name, (step_count, _)), episode in zip(stages.items(), self.task.state.episodes, strict=True)
        ]
        return [*scenes, IMPULSE_BUTTONS]


class ManualControlPresenter(PlaybackPresenter):
    task: ManualControlTask
    task_class = ManualControlTask
    runs_on_open = False
    keys = (
        KeyBinding("ArrowLeft", "◀ Left"),
        KeyBinding("ArrowUp", "▲ Main engine"),
        KeyBinding("ArrowRight", "Right ▶"),
    )
    description = (
        "Your turn, on the same hills; the faint craft is the network. Hold ▲ for the main engine, and ◀ "
        "or ▶ to lean that way. Come down between the flags at under 2 metres a second. A lower speed or "
        "gravity helps."
    )

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "action":
            self.task.start_episodes(self.task.state.seed + (event.name == "next"))
        elif action := KEY_ACTIONS.get(event.name):
            if event.kind == "press":
                self.task.hold_action(action)
            else:
                self.task.release_action(action)
        self.autorun = event.kind in ("press", "action")
        return None

    def _build_main_views(self) -> Sequence[View]:
        model_episode, user_episode = self.task.state.episodes
        elapsed_steps = self.task.state.countdown_step_count
        countdown = f" ({3 - elapsed_steps // 50})" if 0 < elapsed_steps < COUNTDOWN_STEPS else ""
        message = "" if user_episode.lander.step_count else f"Press ▲ to start{countdown}"
        scene = build_scene(user_episode, reference_episode=model_episode, message=message)
        return [Group([scene, RESTART_BUTTONS], span=8), *self._get_telemetry_views(user_episode)]

    def _get_result_views(self) -> Sequence[View]:
        model_episode, user_episode = self.task.state.episodes
        metric_fields = [
            (label, f"{episode.score:z.0f}", ENDING_LABELS[episode.lander.ending])
            if episode.lander.ending
            else (label, "…", "")
            for label, episode in (("You", user_episode), ("The network", model_episode))
        ]
        return self._get_cached_views(
            "result", metric_fields, lambda: [MetricRow([Metric(*fields) for fields in metric_fields])]
        )


PRESENTER_CLASSES = {
    "watch": PlaybackPresenter,
    "compare": ComparisonPresenter,
    "play": ManualControlPresenter,
}


def _build_model_selector(settings: LanderSettings, inputs: TaskInputs) -> View:
    default_label = "The pilot in your file" if inputs.get_file() else "The shipped pilot"
    return ButtonRow([
        Button(default_label, "", {"trained": False}, not settings.trained),
        Button("The pilot you trained", "", {"trained": True}, settings.trained),
    ])  # fmt: skip
