"""The capture panel: shows the camera, the drawing pad or one file, to classify it or to add it to a class."""

import asyncio
import json

import js

from shell.components.camera import Camera
from shell.components.drawing_pad import DrawingPad
from shell.components.image_markup import CAPTURE_HTML
from shell.components.markup import render_tag
from shell.dom import add_listener, create_element, query_all, set_text, to_list
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shell.components.image_editor import ImageEditor
    from shell.session import Session

FRAME_PAUSE_SECONDS = 0.05
HINTS = {
    "": "Use the camera, draw, or paste an image. A folder or zip needs a folder for each class.",
    "camera": "Hold a class's button to record into it. Move the object as you do.",
    "pad": "Draw to see the prediction. Press a class's button to add the drawing to it.",
    "file": "Press a class's button to add this image to it.",
}


class ImageCapture:
    def __init__(self, editor: ImageEditor) -> None:
        self._editor = editor
        self._element = create_element("div")
        self._element.innerHTML = CAPTURE_HTML
        self._view: Any = None
        self._source_name = ""
        self._camera: Camera | None = None
        self._facing_mode = "user"
        self._pad = DrawingPad(self._classify_drawing)
        self._file: Any = None
        self._query = ""
        #: The samples of the burst whose button is held.
        self._held_burst: Any = None
        add_listener(self._element, "click", self._handle_click)
        add_listener(self._element, "pointerdown keydown", self._handle_press)
        add_listener(self._find(".targets"), "contextmenu", lambda event: event.preventDefault())
        add_listener(js.window, "pointerup pointercancel keyup blur", self._handle_release)
        add_listener(js.window, "hashchange pagehide", lambda _: self._select_source(""))
        add_listener(js.document, "visibilitychange", self._handle_visibility_change)
        self._select_source("")

    def mount_controls(self, parent: Any, view: Any) -> None:
        """Show the panel in `parent`. Its buttons are reused, since one of them may be held."""
        self._view = view
        if not parent.contains(self._element):
            parent.append(self._element)
        targets, names = self._find(".targets"), view["class_names"]
        if targets.childElementCount != len(names):
            buttons = [render_tag("button", type="button", data_target=index) for index in range(len(names))]
            targets.innerHTML = "".join(buttons)
        for index, button in enumerate(query_all(targets, "button")):
            set_text(button, str(names[index]))
            button.setAttribute("aria-label", "Add to " + str(names[index]))

    def show_progress(self, done_count: int, total_count: int) -> None:
        """Show how many files are embedded. A `total_count` of 0 hides the bar."""
        self._find(".import").hidden = not total_count
        self._find("progress").value = done_count / max(total_count, 1)
        set_text(self._find(".import span"), f"{done_count} of {total_count}" if done_count else "")

    async def show_file(self, session: Session, file: Any) -> None:
        module = await self._editor.load_encoder(session)
        try:
            sample = await module.embedImage(file)
        except Exception:
            raise RequestError(
                f"This browser cannot read {file.name}. If it is not damaged, convert it to JPEG or PNG."
            ) from None
        image = create_element("img")
        image.src, image.alt = js.URL.createObjectURL(file), file.name
        self._select_source("file", image)
        self._file = file
        self._send_query(module.encodeEmbedding(sample))

    def resend_query(self) -> None:
        """Have a new model classify the current image."""
        if self._query:
            self._send_query(self._query)

    def _find(self, selector: str) -> Any:
        return self._element.querySelector(selector)

    def _send_query(self, query: str) -> None:
        self._query = query
        if session := self._editor.get_session():
            session.send_command(
                {"type": "event", "kind": "point", "name": "capture", "values": {"embedding": query}}
            )

    def _select_source(self, name: str, element: Any = None) -> None:
        if self._camera:
            self._camera.stop()
        if self._source_name == "file":
            js.URL.revokeObjectURL(self._find("img").src)
        self._source_name = name
        self._camera = self._held_burst = self._file = None
        preview = self._find(".preview")
        label = {"camera": "Switch camera", "pad": "Clear"}.get(name)
        preview.innerHTML = render_tag("button", label, type="button", data_tool=name) if label else ""
        if element:
            preview.prepend(element)
        self._find(".targets").hidden = not name
        set_text(self._find(".hint"), HINTS[name])
        for button in query_all(self._element, "[data-source]"):
            button.setAttribute("aria-pressed", "true" if button.dataset.source == name else "false")
        if self._query:
            self._send_query("")

    def _handle_visibility_change(self, _: Any) -> None:
        if js.document.hidden and self._camera:
            self._select_source("")

    def _handle_click(self, event: Any) -> None:
        event.stopPropagation()
        target, session = event.target, self._editor.get_session()
        if not session:
            return
        source_name, tool = target.getAttribute("data-source"), target.getAttribute("data-tool")
        if source_name == self._source_name:
            self._select_source("")
        elif source_name == "camera" or tool == "camera":
            if tool:
                self._facing_mode = "environment" if self._facing_mode == "user" else "user"
            self._editor.start_action(session, self._run_camera(session))
        elif source_name == "pad" or tool == "pad":
            self._pad.clear()
            self._select_source("pad", self._pad.element)
            self._editor.start_action(session, self._editor.load_encoder(session))
        elif target.hasAttribute("data-cancel"):
            js.glassbead.importImageInput().then(lambda module: module.cancelFiles())
        elif target.hasAttribute("data-target") and not (self._camera and event.detail):
            # The camera records from a press. A click without one comes from assistive technology.
            self._editor.start_action(session, self._add_images(session, target, js.Array.new()))

    def _handle_press(self, event: Any) -> None:
        target, session = event.target, self._editor.get_session()
        if not (session and self._camera and target.hasAttribute("data-target")):
            return
        if event.type == "keydown":
            if event.key not in ("Enter", " "):
                return
            event.preventDefault()
        elif event.button:
            return
        if self._held_burst is None:
            self._held_burst = js.Array.new()
            self._editor.start_action(session, self._add_images(session, target, self._held_burst))

    def _handle_release(self, event: Any) -> None:
        if self._held_burst is not None and event.type == "keyup":
            event.preventDefault()  # Releasing the space bar would click the button.
        self._held_burst = None

    def _classify_drawing(self) -> None:
        async def send_drawing(session: Session) -> None:
            module = await self._editor.load_encoder(session)
            sample = await module.embedImage(self._pad.element)
            if self._source_name == "pad" and not self._pad.is_blank:
                self._send_query(module.encodeEmbedding(sample))

        if session := self._editor.get_session():
            self._editor.start_action(session, send_drawing(session))

    async def _run_camera(self, session: Session) -> None:
        """Classify frames until the camera stops, or until another page or source is shown."""
        camera = Camera()
        self._select_source("camera", camera.element)
        self._camera = camera
        self._find(".targets").hidden = True
        try:
            await camera.start(self._facing_mode)
            if not camera.is_active():
                return
            if self._view["camera_edit"]:
                await self._editor.apply_edit(session, json.loads(self._view["camera_edit"]))
            module = await self._editor.load_encoder(session)
            self._find(".targets").hidden = not self._source_name
            while camera.is_active() and self._editor.get_session():
                if self._held_burst is None:
                    sample = await module.embedImage(camera.element)
                    if camera.is_active():
                        self._send_query(module.encodeEmbedding(sample))
                await asyncio.sleep(FRAME_PAUSE_SECONDS)
        finally:
            if self._camera is camera:
                self._select_source("")

    async def _add_images(self, session: Session, button: Any, samples: Any) -> None:
        """Add the current image to the class of `button`, with more frames while `samples` is the held burst."""
        if self._source_name == "pad" and self._pad.is_blank:
            raise RequestError("The pad is blank. Draw something first.")
        source = self._camera.element if self._camera else self._file or self._pad.element
        source_name, class_index = self._source_name, int(button.dataset.target)
        module = await self._editor.load_encoder(session)
        button.classList.add("recording")
        try:
            while not samples.length or self._held_burst is samples:
                samples.push(await module.embedImage(source))
                button.dataset.count = samples.length
        finally:
            button.classList.remove("recording")
        if source_name == "pad":
            self._pad.clear()
        edit = {"type": "add", "class_index": class_index, "is_burst": True}
        await self._editor.apply_edit(session, edit, to_list(module.packBatch(samples)))
