"""One open lab in the worker: its settings, files and tabs, and what the shell is told about them."""

from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.host.form import get_changed_settings, list_inapplicable_settings
from glassbead.host.playback import Player
from glassbead.inputs.file import File
from glassbead.labs.base import Event, Lab
from glassbead.labs.tabs import TabSet
from glassbead.tasks.base import TaskInputs
from glassbead.views.layout import FrameEncoder, encode_json

if TYPE_CHECKING:
    from glassbead.host.protocol import EventKind, FormState, PlaybackState

REPLAY_TIMEOUT_SECONDS = 1.0
# While a task runs, frames (if it is unthrottled) and checkpoints are limited in rate and in share of time.
MIN_FRAME_INTERVAL_SECONDS = 0.03
MAX_FRAME_TIME_FRACTION = 0.15
MIN_CHECKPOINT_INTERVAL_SECONDS = 0.25
MAX_CHECKPOINT_TIME_FRACTION = 0.03


class Session:
    """Drives a lab as the page does.

    Attributes:
        player: The player of the active tab; None if its task could not be created.
        frame_dirty: Whether the task has changed since the last frame.
        checkpoint_dirty: Whether the task has changed since the last checkpoint.
    """

    def __init__(self, lab: Lab, reduced_motion: bool = False) -> None:
        self.lab = lab
        self.reduced_motion = reduced_motion
        self.settings = lab.settings_class()
        self.files: dict[str, list[File]] = {}
        self.tabs = TabSet(lab)
        self.player: Player | None = None
        self.speed = 1.0
        self.layout = FrameEncoder()
        self.frame_dirty = True
        self.checkpoint_dirty = False
        self._players_by_tab: dict[str, Player] = {}
        self._next_frame_time = 0.0
        self._next_checkpoint_time = 0.0
        self._last_form_json = ""

    @property
    def active_player(self) -> Player:
        """The active player. If there is none, this retries creating the task, and so raises its error."""
        return self.player or self._activate_tab()

    def restart_task(self, autorun: bool = True) -> Player:
        """Give the active tab a new task."""
        return self._activate_tab(autorun, restart=True)

    def restore_progress(self, checkpoint: bytes | None, step_count: int, done: bool) -> None:
        """Restore saved progress from `checkpoint`, or else by replaying `step_count` steps."""
        if checkpoint is not None:
            from glassbead.serialization.archive import translate_load_errors, unpack_archive

            with translate_load_errors("The saved progress"):
                self.tabs.load_checkpoint(unpack_archive(checkpoint, "The saved progress"), self.settings)
        player = self._activate_tab(autorun=not step_count)
        self.checkpoint_dirty = checkpoint is None
        if self.tabs.active_name in self.tabs.restored_names:
            player.step_count = step_count
        elif step_count and player.task.deterministic:
            player.replay_steps(step_count, REPLAY_TIMEOUT_SECONDS)
            if done and not player.task.done:
                player.unthrottled = True
                player.play()

    def close(self) -> None:
        self.tabs.close()
        self.player = None

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        """Apply `changes` to the settings, with the changes that the lab derives from them."""
        previous_settings = self.settings
        presenter = self.player.presenter if self.player else None
        overridden_names = presenter.get_override_labels() if presenter else {}
        self.settings = self.lab.resolve_settings(previous_settings, changes, overridden_names)
        is_tab_switch = self.tabs.get_tab_name(self.settings) != self.tabs.active_name
        if is_tab_switch and self.player and not self.player.running:
            self.settings = self.settings.with_changes(
                {**self.player.presenter.hand_over_result(), **changes}
            )
        if self.settings != previous_settings or not self.player:
            self._activate_tab()

    def set_files(self, input_name: str, files: list[File]) -> None:
        """Replace the files of one file input."""
        self.files = self.files | {input_name: files}  # a copy, since each task's inputs hold the old dict
        if not files:
            del self.files[input_name]
        self._activate_tab()

    def dispatch_event(
        self, kind: EventKind, name: str, position: Sequence[float], values: Mapping[str, str]
    ) -> None:
        """Pass an event to the presenter. `position` is empty, or x, y and two radii in figure units."""
        player = self.active_player
        event = Event(kind, name, values=values)
        if position and not self._locate_event(event, position):
            return
        changes = player.presenter.handle_event(event)
        if kind not in ("point", "entry"):
            player.clear_history()
            self.checkpoint_dirty = True
        self._apply_autorun()
        if changes:
            self.change_settings(changes)

    def is_frame_due(self) -> bool:
        player = self.player
        if player is None or not self.frame_dirty:
            return False
        is_unthrottled = player.running and player.step_rate is None
        return not is_unthrottled or perf_counter() >= self._next_frame_time

    def render_frame(self) -> list[tuple[str, str]]:
        """Render the current frame, and return it as a patch to the previous one."""
        start_time = perf_counter()
        self.frame_dirty = False
        patch = self.layout.create_patch(self.active_player.presenter.render_frame())
        interval = (perf_counter() - start_time) / MAX_FRAME_TIME_FRACTION
        self._next_frame_time = start_time + max(MIN_FRAME_INTERVAL_SECONDS, interval)
        return patch

    def is_checkpoint_due(self) -> bool:
        if self.player is None or not self.checkpoint_dirty:
            return False
        return not self.player.running or perf_counter() >= self._next_checkpoint_time

    def create_checkpoint(self) -> bytes | None:
        """Return the checkpoints of all tabs as one file, or None if no tab has one."""
        start_time = perf_counter()
        self.checkpoint_dirty = False
        data = None
        if archive := self.tabs.create_checkpoint():
            from glassbead.serialization.archive import pack_archive

            data = pack_archive(archive)
        interval = (perf_counter() - start_time) / MAX_CHECKPOINT_TIME_FRACTION
        self._next_checkpoint_time = start_time + max(MIN_CHECKPOINT_INTERVAL_SECONDS, interval)
        return data

    def get_playback_state(self) -> PlaybackState:
        """Return the state that the playback controls show."""
        player = self.player
        progress = player.task.get_progress() if player else None
        return {
            "running": bool(player and player.running),
            "done": bool(player and player.task.done),
            "can_step_back": bool(player and player.can_step_back),
            "has_model": bool(player and player.task.has_model()),
            "progress": round(float(progress), 3) if progress is not None and 0 <= progress <= 1 else None,
            "steps": player.step_count if player else 0,
        }

    def serialise_form(self, skip_unchanged: bool = False) -> str:
        """Return the `FormState` as JSON. With `skip_unchanged`, return "" if it equals the previous one."""
        changes = get_changed_settings(self.settings)
        form: FormState = {
            "changes": changes,
            "hidden": list_inapplicable_settings(self.settings, "file" in self.files),
            "choices": None,
            "override_labels": {},
            "query": self._build_query_string() if changes else "",
        }
        if self.player:
            presenter = self.player.presenter
            form["hidden"] += presenter.get_hidden_settings()
            form["override_labels"] = dict(presenter.get_override_labels())
            form["choices"] = {name: list(values) for name, values in presenter.get_choices().items()}
        previous_json, self._last_form_json = self._last_form_json, encode_json(form)
        return "" if skip_unchanged and self._last_form_json == previous_json else self._last_form_json

    def _build_query_string(self) -> str:
        from glassbead.host.links import write_query

        try:
            return write_query(self.lab, self.settings, self.files)
        except InputError:
            return ""

    def _locate_event(self, event: Event, position: Sequence[float]) -> bool:
        """Set the event's position and hit radius in data units. Return False if its figure does not exist."""
        viewports = self.layout.viewports
        if event.name not in viewports.scales:
            # The page has been showing a stored frame, so this session has no scales for the figure yet.
            self.layout.create_patch(self.active_player.presenter.render_frame())
            self.layout.clear_cache()
        if event.name not in viewports.scales:
            return False
        x_scale, y_scale = viewports.scales[event.name]
        x, y, x_radius, y_radius = position
        event.x, event.y = x_scale.to_data(x), y_scale.to_data(y)
        event.hit_radius = (
            abs(x_scale.to_data(x + x_radius) - event.x),
            abs(y_scale.to_data(y + y_radius) - event.y),
        )
        viewports.dragged_figure_id = event.name if event.kind == "move" else ""
        return True

    def _activate_tab(self, autorun: bool = True, restart: bool = False) -> Player:
        """Update the tab that the settings select, and return its player. If that raises, `player` is None."""
        previous_player, self.player = self.player, None
        presenter = self.tabs.activate(self.settings, TaskInputs(self.files), restart)
        tab_name = self.tabs.get_tab_name(self.settings)
        player = self._players_by_tab.get(tab_name)
        if player is None or player.presenter is not presenter:
            player = self._players_by_tab[tab_name] = Player(presenter)
        if player is not previous_player:
            player.pause()
        player.speed = self.speed
        player.clear_history()
        self.player = player
        self.frame_dirty = self.checkpoint_dirty = True
        if autorun:
            self._apply_autorun()
        presenter.autorun = False
        return player

    def _apply_autorun(self) -> None:
        """Start the player if the presenter requests it.

        With reduced motion, an animated example stays paused, and a user's file is processed unthrottled.
        """
        player = self.active_player
        if not player.presenter.autorun:
            return
        player.presenter.autorun = False
        if self.reduced_motion and player.presenter.steps_per_second is not None and not player.step_count:
            if "file" not in self.files:
                return
            player.unthrottled = True
        player.play()
