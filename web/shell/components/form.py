"""A lab's settings as a form."""

import js

from shell.components.form_field import FormField
from shell.dom import Timer, add_listener, create_element, get_element, run_in_background
from shell.session_state import AWAITING_CONSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from glassbead.host.protocol import ControlDescription
    from shell.session import Session

CONTAINER_IDS = ("tabs", "editors", "lower-editors", "main-settings", "more-settings")
DEBOUNCE_SECONDS = 0.6


class SettingsForm:
    def __init__(self, get_session: Callable[[], Session | None]) -> None:
        self._get_session = get_session
        self._fields: dict[str, FormField] = {}
        self._debounce_timer = Timer(self._flush_drafts)
        for container_id in CONTAINER_IDS:
            add_listener(get_element(container_id), "input change", self._handle_edit)
        for container_id in ("editors", "lower-editors"):
            add_listener(get_element(container_id), "focusout", lambda _: self._flush_drafts())

    def build_fields(self, controls: list[ControlDescription]) -> None:
        for field in self._fields.values():
            if field.editor:
                field.editor.destroy()
        for container_id in CONTAINER_IDS:
            get_element(container_id).replaceChildren()
        self._fields = {}
        for control in controls:
            if control["widget"] != "hidden":
                element = create_element("div")
                element.dataset.setting = control["name"]
                get_element(_select_container_id(control)).append(element)
                self._fields[control["name"]] = FormField(control, element)

    def render(self, session: Session) -> None:
        changes = session.document.changes
        for name, field in self._fields.items():
            # Every setting of a link is shown before the user consents to its code.
            needs_review = session.state == AWAITING_CONSENT and name in changes
            is_hidden = name in session.view.hidden_settings and not needs_review
            field.element.hidden = is_hidden
            if is_hidden:
                continue
            value = changes.get(name, field.control["default"])
            choices = [str(choice) for choice in session.view.choices.get(name, ())]
            if name in session.view.override_labels:
                value = str(session.view.override_labels[name])
                choices.append(value)
            field.update_choices(choices, value)
            field.set_value(value)
            if field.kind == "code" and field.editor is None:
                field.editor = False
                run_in_background(self._mount_editor(name, field))

    async def _mount_editor(self, name: str, field: FormField) -> None:
        def handle_input(text: str) -> None:
            field.value = text
            if session := self._get_session():
                session.set_draft(name, text)

        editor_module = await js.glassbead.importEditor()
        parent = field.element.querySelector(".editor")
        field.editor = editor_module.createEditor(parent, field.value, field.control["label"], handle_input)

    def _flush_drafts(self) -> None:
        self._debounce_timer.cancel()
        if session := self._get_session():
            session.flush_drafts()

    def _handle_edit(self, event: Any) -> None:
        input_element, session = event.target, self._get_session()
        name = input_element.closest("[data-setting]").dataset.setting
        field = self._fields[name]
        if not session or field.kind == "code":
            return
        value = field.read_value(input_element)
        if event.type == "input" and input_element.tagName == "TEXTAREA":
            field.value = value
            session.set_draft(name, value)
            self._debounce_timer.cancel()
            self._debounce_timer.start(DEBOUNCE_SECONDS)
        elif (event.type == "change" or input_element.type == "range") and value != field.value:
            field.set_value(value)
            session.change_settings({name: value})


def _select_container_id(control: ControlDescription) -> str:
    if control["widget"] == "tabs":
        return "tabs"
    if control["widget"] == "code":
        return "editors" if control["primary"] else "lower-editors"
    return "main-settings" if control["primary"] else "more-settings"
