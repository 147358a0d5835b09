"""The lab page. It renders the current session at most once per animation frame."""

import js
from jsffi import create_proxy

from shell.components import markup
from shell.components.canvas_renderer import clear_colour_cache
from shell.components.downloads import hide_outdated_link
from shell.components.form import SettingsForm
from shell.components.frame_renderer import FrameRenderer
from shell.components.history_controls import HistoryControls
from shell.components.input_events import InputHandler
from shell.components.playback_controls import PlaybackControls
from shell.components.session_status import SessionStatus
from shell.components.usage_examples import UsageExamples
from shell.dom import Timer, add_listener, get_element, set_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from shell.lab_schema import LabSchema
    from shell.session import Session

URL_UPDATE_DELAY_SECONDS = 0.3  # Browsers limit the rate of history.replaceState calls.
DEFERRED_RENDER_DELAY_SECONDS = 0.1


class LabPage:
    def __init__(self, restore_revision: Callable[[bool], object]) -> None:
        self.frame_renderer = FrameRenderer()
        self._session: Session | None = None
        self._form = SettingsForm(self.get_session)
        self._playback_controls = PlaybackControls(self.get_session)
        self._history_controls = HistoryControls(restore_revision)
        self._session_status = SessionStatus(self.get_session)
        self._usage_examples = UsageExamples(self.get_session)
        self._input_handler = InputHandler(self.get_session, self.frame_renderer)
        #: The fragment and the state of the browser's history entry that shows the session.
        self._history_entry: tuple[str, str | None] = ("", None)
        self._is_render_scheduled = False
        self._render_proxy = create_proxy(self._render)
        self._deferred_render_timer = Timer(lambda: self.schedule_render(self._session))
        self._url_timer = Timer(self._update_url)
        add_listener(js.window, "resize", lambda _: self._redraw_all_figures())
        add_listener(js.matchMedia("(prefers-color-scheme: dark)"), "change", self._handle_theme_change)
        get_element("lab").addEventListener("toggle", lambda _: self.frame_renderer.draw_figures(), True)

    def get_session(self) -> Session | None:
        return self._session

    def show_session(self, session: Session) -> None:
        if not self._session or self._session.lab is not session.lab:
            self._build_layout(session.lab)
        self._session = session
        if not session.is_blocked_by_link():
            js.history.replaceState(session.document.id, "")
        self._history_entry = _get_history_entry()
        session.view.is_form_dirty = True
        get_element("link-box").hidden = True
        self._playback_controls.reset_speed_slider(session)
        self._render()

    def schedule_render(self, session: Session | None) -> None:
        if session is self._session and not self._is_render_scheduled:
            self._is_render_scheduled = True
            js.requestAnimationFrame(self._render_proxy)

    def _build_layout(self, lab: LabSchema) -> None:
        description = lab.description
        self.frame_renderer.reset(lab.file_inputs)
        self._form.build_fields(description["controls"])
        set_text(get_element("lab-title"), description["title"])
        set_text(get_element("lab-summary"), description["summary"])
        set_text(get_element("caution"), description["export_warning"])
        get_element("show-code").open = get_element("more").open = False
        picker_html = drop_hint = ""
        if file_input := lab.main_file_input:
            picker_html = markup.render_file_picker(file_input, "Open a file")
            verbs = "drop or paste" if file_input["paste_name"] or file_input["target_setting"] else "drop"
            extensions = " ".join(file_input["extensions"][:4])
            drop_hint = f"Or {verbs} one here ({extensions}). It stays on this device."
        get_element("picker").innerHTML = picker_html
        set_text(get_element("drop-hint"), drop_hint)

    def _render(self, *_: Any) -> None:
        self._is_render_scheduled = False
        session = self._session
        if not session or get_element("lab").hidden:
            return
        view = session.view
        session.worker.acknowledge_frames()
        if view.is_form_dirty:
            view.is_form_dirty = False
            self._form.render(session)
            hide_outdated_link(session)
            self._url_timer.start(URL_UPDATE_DELAY_SECONDS)
        self._session_status.render(session)
        self._playback_controls.render(session)
        self._usage_examples.render_examples(session)
        self._history_controls.render(session.history)
        part_keys = view.part_keys
        if view.is_frame_stale:  # The example's result must not be mistaken for that of the user's input.
            part_keys = [key for key in part_keys if not key.startswith(("result", "details"))]
        if not self.frame_renderer.render(part_keys, view.part_json, view.playback["running"]):
            self._deferred_render_timer.start(DEFERRED_RENDER_DELAY_SECONDS)

    def _update_url(self) -> None:
        """Make the address bar a link to the current settings, unless the user has just navigated away."""
        session = self._session
        if not session or session.is_blocked_by_link() or _get_history_entry() != self._history_entry:
            return
        query_string = session.document.query_string
        fragment = "#/" + session.lab.name + ("?" + query_string if query_string else "")
        js.history.replaceState(session.document.id, "", fragment)
        self._history_entry = _get_history_entry()

    def _handle_theme_change(self, _: Any) -> None:
        clear_colour_cache()
        self._redraw_all_figures()

    def _redraw_all_figures(self) -> None:
        self.frame_renderer.draw_figures(self.frame_renderer.list_figures())


def _get_history_entry() -> tuple[str, str | None]:
    """Two entries may have the same fragment, so the state, which is a document's id, is included."""
    return js.location.hash, js.history.state
