"""The Undo and Redo buttons, and their keyboard shortcuts."""

import js

from shell.components.change_tracker import ChangeTracker
from shell.components.input_events import TEXT_INPUT_SELECTOR
from shell.dom import add_listener, get_element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from shell.history import History


class HistoryControls:
    """`restore_revision` receives True for Redo, and False for Undo."""

    def __init__(self, restore_revision: Callable[[bool], object]) -> None:
        self._restore_revision = restore_revision
        self._tracker = ChangeTracker()
        add_listener(get_element("undo"), "click", lambda _: restore_revision(False))
        add_listener(get_element("redo"), "click", lambda _: restore_revision(True))
        add_listener(js.document, "keydown", self._handle_key)

    def render(self, history: History) -> None:
        for verb, stack in (("Undo", history.undo_stack), ("Redo", history.redo_stack)):
            tooltip = verb + ": " + stack[-1].label if stack else ""
            if self._tracker.update_value(verb, tooltip):
                button = get_element(verb.lower())
                button.title = tooltip
                button.setAttribute("aria-disabled", "false" if stack else "true")
                button.classList.toggle("idle", not stack)

    def _handle_key(self, event: Any) -> None:
        is_shortcut = (event.ctrlKey or event.metaKey) and getattr(event, "key", "").lower() == "z"
        if is_shortcut and not get_element("lab").hidden and not event.target.matches(TEXT_INPUT_SELECTOR):
            event.preventDefault()
            self._restore_revision(bool(event.shiftKey))
