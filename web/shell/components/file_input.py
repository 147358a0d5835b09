"""Opens the user's files from a picker, a drop or a paste, in a lab or on the home page."""

import js

from shell.components.input_events import TEXT_INPUT_SELECTOR
from shell.document import Attachment, Document
from shell.dom import (
    add_listener,
    create_blob,
    exceeds_size,
    get_element,
    run_in_background,
    show_warning,
    to_list,
)
from shell.lab_schema import BYTES_PER_MEGABYTE, accepts_file
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from typing import Any

    from glassbead.host.protocol import FileInputDescription, LabSummary
    from shell.components.image_editor import ImageEditor
    from shell.components.lab_chooser import LabChooser
    from shell.session import Session
    from shell.workspace import Workspace


class FileInputHandler:
    def __init__(
        self,
        workspace: Workspace,
        lab_summaries: list[LabSummary],
        navigate_to_lab: Callable[[str], Awaitable[Session]],
        wait_for_navigation: Callable[[], Awaitable[None]],
    ) -> None:
        self._workspace = workspace
        self._lab_summaries = lab_summaries
        self._navigate_to_lab = navigate_to_lab
        self._wait_for_navigation = wait_for_navigation
        self._image_editor: ImageEditor | None = None
        self._lab_chooser: LabChooser | None = None
        add_listener(js.document, "change", self._handle_picker_change)
        add_listener(js.document, "dragover dragleave drop", self._handle_drag)
        add_listener(js.document, "paste", self._handle_paste)
        add_listener(get_element("files"), "click", self._handle_remove_click)
        add_listener(get_element("fresh"), "click", self._open_example)
        add_listener(get_element("path-example"), "click", self._open_example)
        add_listener(get_element("lab"), "click", self._handle_lab_link_click)

    async def open_in_suitable_lab(self, files: list[Any]) -> None:
        """Open `files` in the lab that suits the first, or in the one of several that the user chooses."""
        from shell.components.lab_chooser import LabChooser

        await self._wait_for_navigation()
        self._lab_chooser = self._lab_chooser or LabChooser(self._lab_summaries, self._workspace.worker)
        try:
            lab_name = await self._lab_chooser.select_lab(files[0])
        except RequestError as error:
            show_warning(str(error))
            return
        if lab_name:
            await self._open_in_lab(lab_name, files)

    def render_image_view(self, view_element: Any, view: Any) -> None:
        self._load_image_editor().render_view(view_element, view)

    def _load_image_editor(self) -> ImageEditor:
        from shell.components.image_editor import ImageEditor

        self._image_editor = self._image_editor or ImageEditor(self._workspace)
        return self._image_editor

    def _handle_picker_change(self, event: Any) -> None:
        input_name = event.target.getAttribute("data-slot")
        if input_name is not None and (files := to_list(event.target.files)):
            event.target.value = ""
            run_in_background(self._open_files(files, input_name))

    def _handle_drag(self, event: Any) -> None:
        if event.dataTransfer.types.includes("Files"):
            event.preventDefault()
            js.document.body.classList.toggle("dropping", event.type == "dragover")
            if event.type == "drop" and (files := _list_dropped_files(event.dataTransfer)):
                run_in_background(self._open_files(files, "", event.target))

    def _handle_paste(self, event: Any) -> None:
        if event.target.closest(TEXT_INPUT_SELECTOR):
            return
        text = event.clipboardData.getData("text/plain")
        file_name = _get_paste_name(self._workspace.active_session)
        files = to_list(event.clipboardData.files)
        if (
            text.strip() and file_name
        ):  # Text takes precedence: a spreadsheet also copies an image of the cells.
            files = [js.File.new(js.Array.of(text), file_name)]
        if files:
            event.preventDefault()
            run_in_background(self._open_files(files))

    def _handle_remove_click(self, event: Any) -> None:
        session, file_id = self._workspace.active_session, event.target.getAttribute("data-remove")
        if session and file_id:
            files = session.document.files
            input_name = next(file.input_name for file in files if file.id == file_id)
            remaining_files = [file for file in files if file.input_name == input_name and file.id != file_id]
            self._attach_files(session, input_name, remaining_files)

    def _open_example(self, _: Any) -> None:
        if session := self._workspace.active_session:
            self._workspace.open_new_document(session.lab, Document(session.lab.name))

    def _handle_lab_link_click(self, event: Any) -> None:
        """Open the main file in the lab that a link in the result names."""
        session, lab_name = self._workspace.active_session, event.target.getAttribute("data-target-lab")
        if session and lab_name in [lab["name"] for lab in self._lab_summaries]:
            attachments = [file for file in session.document.files if file.input_name == "file"]
            if files := [js.File.new(js.Array.of(file.blob), file.name) for file in attachments]:
                event.preventDefault()
                run_in_background(self._open_in_lab(lab_name, files))

    async def _open_in_lab(self, lab_name: str, files: list[Any]) -> None:
        await self._navigate_to_lab(lab_name)
        await self._open_files(files)

    async def _open_files(self, files: list[Any], input_name: str = "", target: Any = None) -> None:
        """Open `files` in the named file input, or else in the one that accepts the first file's extension."""
        await self._wait_for_navigation()
        session = self._workspace.active_session
        if not session:
            await self.open_in_suitable_lab(files)
            return
        matching_inputs = [
            candidate
            for candidate in session.lab.file_inputs
            if (candidate["name"] == input_name if input_name else accepts_file(candidate, files[0].name))
        ]
        file_input = matching_inputs[0] if matching_inputs else session.lab.main_file_input
        if not file_input:
            return
        if file_input["image_encoder"]:
            self._load_image_editor().open_files(session, files, target)
            return
        try:
            if hasattr(files[0], "isDirectory"):
                raise RequestError(f"{files[0].name} is a folder. Drop a file from it instead.")
            await self._read_files(session, file_input, files if file_input["multiple"] else files[:1])
        except RequestError as error:
            session.show_error(str(error))

    async def _read_files(self, session: Session, file_input: FileInputDescription, files: list[Any]) -> None:
        max_megabytes = file_input["max_megabytes"]
        if exceeds_size(js.Blob.new(js.Array.of(*files)), max_megabytes * BYTES_PER_MEGABYTE):
            raise RequestError(
                f"{files[0].name} is over the page's limit of {max_megabytes:g} MB. "
                "Use a part of it, or the glassbead command, which takes more."
            )
        attachments = []
        for file in files:
            # The content is copied, since a File becomes unreadable when it is modified on disk.
            blob = create_blob(await file.arrayBuffer())
            attachments.append(Attachment(file_input["name"], file.name, blob))
        if not file_input["target_setting"]:
            self._attach_files(session, file_input["name"], attachments)
            return
        text, _ = await self._workspace.worker.run_query(
            {"type": "decode_text", "file_name": files[0].name}, [attachments[0].blob]
        )
        document = _derive_document(session, [])
        self._workspace.open_new_document(session.lab, document, {file_input["target_setting"]: text})

    def _attach_files(self, session: Session, input_name: str, attachments: list[Attachment]) -> None:
        """A new main file starts a new document, so that the old one is kept. Other files join the current one."""
        main_input = session.lab.file_inputs[0]
        if input_name == main_input["name"] and not main_input["live"]:
            self._workspace.open_new_document(session.lab, _derive_document(session, attachments))
        else:
            session.set_files(input_name, attachments)


def _list_dropped_files(data_transfer: Any) -> list[Any]:
    """Return the dropped files, with an entry in place of each directory."""
    files = []
    for item in to_list(data_transfer.items):
        if item.kind == "file":
            entry = item.webkitGetAsEntry()
            files.append(entry if entry and entry.isDirectory else item.getAsFile())
    return files


def _derive_document(session: Session, files: list[Attachment]) -> Document:
    """Return a document with `files`, and with the session's settings that do not depend on its input."""
    return Document(session.lab.name, session.lab.filter_portable_changes(session.document.changes), files)


def _get_paste_name(session: Session | None) -> str:
    """Return the file name for pasted text, or "" if the session's lab does not accept any."""
    if not session:
        return "pasted.txt"
    file_input = session.lab.main_file_input
    if not file_input:
        return ""
    return file_input["paste_name"] or ("pasted.py" if file_input["target_setting"] else "")
