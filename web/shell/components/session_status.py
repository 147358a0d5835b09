"""A session's error, notice, consent banner, list of files and busy indicator."""

from shell.components import markup
from shell.components.change_tracker import ChangeTracker
from shell.components.markup import escape_html, render_tag
from shell.dom import Timer, create_options, get_element, set_text
from shell.session_state import AWAITING_CONSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from glassbead.host.protocol import ErrorInfo
    from shell.session import Session

BUSY_INDICATOR_DELAY_SECONDS = 0.25


class SessionStatus:
    def __init__(self, get_session: Callable[[], Session | None]) -> None:
        self._get_session = get_session
        self._tracker = ChangeTracker()
        self._busy_timer = Timer(self._show_busy_indicator)

    def render(self, session: Session) -> None:
        view, tracker = session.view, self._tracker
        if tracker.update_value("error", view.error):
            _show_error(view.error)
        if tracker.update_value("notice", view.notice):
            set_text(get_element("notice"), view.notice)
        if tracker.update_value("state", session.state):
            get_element("gate").hidden = session.state != AWAITING_CONSENT
        if tracker.update_value("is_frame_stale", view.is_frame_stale):
            get_element("lab").classList.toggle("outdated", view.is_frame_stale)
        files = [(file.name, file.id) for file in session.document.files]
        if tracker.update_value("files", files):
            get_element("files").innerHTML = "".join([_render_file(name, file_id) for name, file_id in files])
        is_example = not files and not session.document.changes
        if tracker.update_value("is_example", is_example):
            get_element("fresh").hidden = is_example
        is_waiting = session.is_waiting()
        if tracker.update_value("is_waiting", is_waiting):
            self._busy_timer.cancel()
            if is_waiting:
                self._busy_timer.start(BUSY_INDICATOR_DELAY_SECONDS)
            else:
                set_text(get_element("waiting"), "")
            get_element("lab").dataset.settled = "" if is_waiting else "yes"

    def _show_busy_indicator(self) -> None:
        session = self._get_session()
        if session and session.worker.is_ready:
            set_text(get_element("waiting"), "Working…")
        else:
            set_text(get_element("waiting"), "Starting Python…")
            self._busy_timer.start(BUSY_INDICATOR_DELAY_SECONDS)


def _show_error(error: ErrorInfo | None) -> None:
    container = get_element("error")
    if not error:
        container.innerHTML = ""
        return
    buttons = [[label, "", changes_json, None] for label, changes_json in error["fixes"]]
    content = render_tag("p", escape_html(error["text"])) + markup.render_buttons({"buttons": buttons})
    container.innerHTML = render_tag("div", content, role="alert")
    container.scrollIntoView(create_options(block="nearest"))


def _render_file(name: str, file_id: str) -> str:
    remove_button = render_tag("button", "×", type="button", data_remove=file_id, aria_label="Remove " + name)
    return render_tag("li", render_tag("span", escape_html(name)) + remove_button)
