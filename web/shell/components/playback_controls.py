"""The playback buttons, the speed slider and the progress bar."""

from shell.components.change_tracker import ChangeTracker
from shell.dom import Timer, add_listener, announce_text, get_element, query_all, set_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from glassbead.host.protocol import PlaybackState
    from shell.session import Session

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 5, 20, 0)  # by slider position; 0 is unthrottled
MAX_ANNOUNCEMENT_LENGTH = 300


class PlaybackControls:
    def __init__(self, get_session: Callable[[], Session | None]) -> None:
        self._get_session = get_session
        self._tracker = ChangeTracker()
        add_listener(get_element("transport"), "click", self._handle_click)
        add_listener(get_element("gate"), "click", self._handle_click)
        add_listener(get_element("speed"), "input", self._handle_speed_input)

    def reset_speed_slider(self, session: Session) -> None:
        get_element("speed").value = SPEEDS.index(session.speed)

    def render(self, session: Session) -> None:
        playback = session.view.playback
        flags = (playback["running"], playback["done"], playback["can_step_back"], playback["has_model"])
        if self._tracker.update_value("flags", flags):
            _render_buttons(playback)
        if self._tracker.update_value("steps", playback["steps"]):
            get_element("lab").dataset.steps = playback["steps"]
        if self._tracker.update_value("progress", playback["progress"]):
            percentage = 100 * (playback["progress"] or 0)
            get_element("progress").style.width = f"{percentage:.1f}%"
        if self._tracker.update_value("speed", session.speed):
            label = f"{session.speed:g}" + "×" if session.speed else "full"
            set_text(get_element("speed-shown"), label)
            get_element("speed").setAttribute("aria-valuetext", label)

    def _handle_click(self, event: Any) -> None:
        button, session = event.target.closest("[data-do]"), self._get_session()
        if not button or not session:
            return
        action = button.dataset.do
        if action == "stop":
            session.stop()
        else:
            session.send_command({"type": "step_back" if action == "back" else action})

    def _handle_speed_input(self, event: Any) -> None:
        if session := self._get_session():
            session.set_speed(SPEEDS[int(event.target.value)])


def _render_buttons(playback: PlaybackState) -> None:
    page = get_element("lab")
    was_running = page.getAttribute("data-state") == "running"
    status = "running" if playback["running"] else "done" if playback["done"] else "paused"
    page.dataset.state = status
    get_element("step").classList.toggle("idle", playback["done"])
    get_element("back").classList.toggle("idle", not playback["can_step_back"])
    for button in query_all(get_element("take"), "[data-model]"):
        button.disabled = not playback["has_model"]
    if was_running and not playback["running"]:
        Timer(lambda: _announce_result(status)).start(0.1)


def _announce_result(status: str) -> None:
    announce_text(status + ". " + get_element("result").textContent[:MAX_ANNOUNCEMENT_LENGTH])
