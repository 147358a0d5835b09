"""Downloads, the link, and "Show the code"."""

import json

import js

from shell.components.figure import compose_figures
from shell.components.markup import escape_html, render_tag
from shell.dom import (
    add_listener,
    create_blob,
    download_blob,
    get_element,
    query_all,
    run_in_background,
    set_text,
)
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shell.components.frame_renderer import FrameRenderer
    from shell.session import Session
    from shell.workspace import Workspace

# A sandboxed worker chooses the file name, so any other extension gets ".txt" appended.
ALLOWED_EXTENSIONS = ("csv", "js", "json", "npz", "py", "ts", "txt", "zip")


class DownloadPanel:
    def __init__(self, workspace: Workspace, frame_renderer: FrameRenderer) -> None:
        self._workspace = workspace
        self._frame_renderer = frame_renderer
        add_listener(get_element("lab"), "click", self._handle_click)
        add_listener(get_element("own-input"), "change", lambda _: self._start_export("link"))
        add_listener(get_element("show-code"), "toggle", self._handle_source_toggle)

    def _handle_click(self, event: Any) -> None:
        if item := event.target.getAttribute("data-take"):
            self._start_export(item)

    def _handle_source_toggle(self, event: Any) -> None:
        if event.target.open:
            self._start_export("source")

    def _start_export(self, item: str) -> None:
        if session := self._workspace.active_session:
            run_in_background(self._export_item(session, item))

    async def _export_item(self, session: Session, item: str) -> None:
        try:
            if item == "picture":
                self._download_figures(session.lab.name + ".png")
            elif item == "source":
                await self._show_source(session.lab.name)
            elif session.is_blocked_by_link():
                raise RequestError("There is nothing to download until the link has been opened and run.")
            elif item == "link":
                await _copy_link(session)
            else:
                await _download_file(session, item)
        except RequestError as error:
            session.show_error(str(error))

    def _download_figures(self, file_name: str) -> None:
        """Download the visible main figures as one PNG file; if there are none, every visible figure."""
        for key_prefix in ("stage", ""):
            figures = [
                figure for figure in self._frame_renderer.list_figures(key_prefix) if figure.available_width
            ]
            if figures:
                compose_figures(figures).toBlob(lambda png: download_blob(file_name, png))
                return
        raise RequestError("There is no chart here to save. The numbers can be saved as CSV.")

    async def _show_source(self, lab_name: str) -> None:
        container = get_element("source")
        container.textContent = "Fetching it from the running engine…"
        files, _ = await self._workspace.worker.run_query({"type": "read_source", "lab_name": lab_name})
        html = ""
        for index, (path, source) in enumerate(files):
            content = render_tag("summary", escape_html(path)) + render_tag(
                "pre", escape_html(source), tabindex=0
            )
            html += render_tag("details", content, open=index == 0)
        container.innerHTML = html
        editor_module = await js.glassbead.importEditor()
        for code_element in query_all(container, "pre"):
            editor_module.highlightElement(code_element)


async def _download_file(session: Session, item: str) -> None:
    result, buffers = await session.run_query({"type": "download", "item": item})
    file_name = str(result)
    if file_name.rsplit(".", 1)[-1] not in ALLOWED_EXTENSIONS:
        file_name += ".txt"
    download_blob(file_name, create_blob(buffers[0]))


def hide_outdated_link(session: Session) -> None:
    """Hide the copied link if the settings or the files have changed since it was written."""
    panel = get_element("link-box")
    if (
        not panel.hidden
        and get_element("link").value
        and panel.dataset.source != _serialise_link_source(session)
    ):
        panel.hidden = True


def _serialise_link_source(session: Session) -> str:
    return json.dumps(
        [sorted(session.document.changes.items()), [file.id for file in session.document.files]]
    )


async def _copy_link(session: Session) -> None:
    panel, note = get_element("link-box"), get_element("link-note")
    link_input, checkbox = get_element("link"), get_element("own-input")
    if panel.hidden:
        checkbox.checked = False
    panel.hidden = False
    link_input.value = ""
    set_text(note, "")
    query_string, _ = await session.run_query({"type": "write_link", "include_user_input": checkbox.checked})
    panel.dataset.source = _serialise_link_source(session)
    link_input.value = js.location.href.split("#")[0] + "#/" + session.lab.name + "?" + query_string
    if checkbox.checked:
        description = "It holds your settings, the seed and your own input."
    else:
        description = "It holds the settings and the seed, but no file, code or typed input of yours."
    try:
        await js.navigator.clipboard.writeText(link_input.value)
        set_text(note, "Copied. " + description)
    except Exception:  # Plain HTTP has no Clipboard API.
        link_input.select()
        set_text(note, "Copy it from the box. " + description)
