"""Edits the collection of images that is a lab's main file: adds files, and sends the edits of galleries.

The worker applies each edit and returns the new file, so the shell never parses it.
"""

import asyncio
import json

import js

from shell.components.image_capture import ImageCapture
from shell.components.image_markup import render_gallery
from shell.document import Attachment
from shell.dom import add_listener, create_blob, create_options, get_element, run_in_background, to_list
from shell.session_state import CONNECTED
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Sequence
    from typing import Any

    from shell.session import Session
    from shell.workspace import Workspace


class ImageEditor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._capture = ImageCapture(self)
        self._edit_lock = asyncio.Lock()
        self._import_lock = asyncio.Lock()
        add_listener(get_element("lab"), "click", self._handle_click)
        add_listener(get_element("lab"), "change", self._handle_change)

    def get_session(self) -> Session | None:
        """Return the active session, if its lab takes images."""
        session = self._workspace.active_session
        file_input = session and session.lab.main_file_input
        return session if file_input and file_input["image_encoder"] else None

    def render_view(self, view_element: Any, view: Any) -> None:
        if view["type"] == "gallery":
            view_element.replace_content(render_gallery(view))
            if view["scrolls_into_view"]:
                view_element.element.scrollIntoView(create_options(block="nearest"))
        else:
            self._capture.mount_controls(view_element.element, view)

    def start_action(self, session: Session, action: Awaitable[object]) -> None:
        """Run `action` in the background, and show any failure as the session's error."""

        async def run_action() -> None:
            try:
                await action
            except RequestError as error:
                session.show_error(str(error))
            except Exception as error:  # A JavaScript error's last argument is its message.
                session.show_error(str(error.args[-1] if error.args else error))

        run_in_background(run_action())

    async def load_encoder(self, session: Session) -> Any:
        """Return the module web/image-input.js, once its encoder is ready."""
        description = session.lab.file_inputs[0]["image_encoder"]
        assert description
        module = await js.glassbead.importImageInput()
        await module.loadEncoder(description["size"], *description["assets"])
        return module

    async def apply_edit(self, session: Session, edit: dict[str, Any], blobs: Sequence[Any] = ()) -> None:
        async with self._edit_lock:  # Each edit must see the file that the previous one returned.
            if session.lab.name not in self._workspace.sessions:
                return
            session = self._workspace.sessions[session.lab.name]  # Undo replaces the session.
            if session.state != CONNECTED:
                session.request_frame()  # This opens the document in the worker.
            file_name, buffers = await session.worker.run_query(
                {"type": "edit_file", "edit": edit}, blobs, session.lab.name
            )
            input_name = session.lab.file_inputs[0]["name"]
            session.set_files(input_name, [Attachment(input_name, str(file_name), create_blob(buffers[0]))])
            active_session = self._workspace.active_session
            if active_session and active_session is not session:
                active_session.request_frame()  # The worker steps only the lab of its latest command.
            if hasattr(js.navigator, "storage") and blobs:
                js.navigator.storage.persist()
        self._capture.resend_query()

    def open_files(self, session: Session, sources: list[Any], target: Any = None) -> None:
        """Add files and directories to the gallery that contains `target`, or else by their paths.

        A single image outside any gallery is classified instead.
        """
        gallery = target and target.closest("[data-class-index]")
        first = sources[0]
        is_single_image = (
            len(sources) == 1
            and getattr(first, "type", "").startswith("image/")
            and not first.webkitRelativePath
        )
        if is_single_image and not gallery:
            self.start_action(session, self._capture.show_file(session, first))
        else:
            class_index = int(gallery.dataset.classIndex) if gallery else None
            self.start_action(session, self._import_files(session, sources, class_index))

    async def _import_files(self, session: Session, sources: list[Any], class_index: int | None) -> None:
        description = session.lab.file_inputs[0]["image_encoder"]
        assert description
        async with self._import_lock:
            self._capture.show_progress(0, 1)
            try:
                module = await self.load_encoder(session)
                files = js.Array.new()
                for source in sources:
                    files.push(source)
                blobs = await module.embedFiles(files, description["max_count"], self._capture.show_progress)
                await self.apply_edit(session, {"type": "add", "class_index": class_index}, to_list(blobs))
            finally:
                self._capture.show_progress(0, 0)

    def _handle_click(self, event: Any) -> None:
        edit_json, session = event.target.getAttribute("data-edit"), self.get_session()
        if edit_json and session:
            question = event.target.getAttribute("data-confirm")
            if not question or js.confirm(question):
                self.start_action(session, self.apply_edit(session, json.loads(edit_json)))

    def _handle_change(self, event: Any) -> None:
        field, session = event.target, self.get_session()
        gallery = field.closest("[data-class-index]")
        if not gallery or not session:
            return
        if field.type != "file":
            edit = {"type": "rename", "class_index": int(gallery.dataset.classIndex), "name": field.value}
            self.start_action(session, self.apply_edit(session, edit))
        elif files := to_list(field.files):
            field.value = ""
            self.open_files(session, files, field)
