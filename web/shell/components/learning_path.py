"""The learner's path: the labs in the registry's order, and the user's position, which is in localStorage.

`#/path/LAB` moves the position to a lab, `#/path` resumes, and `#/path/end` clears the position.
"""

import json

import js

from shell.dom import add_listener, call_method, get_element, query_all, set_text
from shell.store import DATABASE_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from glassbead.host.protocol import LabDescription, LabSummary

STORAGE_KEY = DATABASE_NAME + " path"
END_POSITION = "end"


class LearningPath:
    def __init__(self, lab_summaries: list[LabSummary]) -> None:
        self._names = [lab["name"] for lab in lab_summaries]
        self._titles = [lab["title"] for lab in lab_summaries]
        #: The name of the lab at the user's position, END_POSITION, or "" before the path is started.
        self._position = ""
        #: Whether each lab shows its step of the path.
        self._is_active = False
        add_listener(get_element("path-leave"), "click", self._handle_leave_click)

    def move_to(self, position: str) -> str:
        """Set the position, or resume if `position` is unknown. Return the route to show."""
        self._load_state()
        if position not in self._names and position != END_POSITION:
            position = self._position if self._position in self._names else self._names[0]
        self._position, self._is_active = position, position != END_POSITION
        self._save_state()
        return position if self._is_active else ""

    def render_step(self, lab: LabDescription) -> None:
        self._load_state()
        get_element("path-step").hidden = not self._is_active
        next_index = self._names.index(lab["name"]) + 1
        is_last = next_index == len(self._names)
        set_text(get_element("path-position"), f"Step {next_index} of {len(self._names)}: the idea")
        set_text(get_element("path-lesson"), lab["lesson"])
        set_text(get_element("path-exercise"), lab["try_this"])
        link = get_element("path-next")
        link.href = "#/path/" + (END_POSITION if is_last else self._names[next_index])
        set_text(link, "Finish" if is_last else "Next: " + self._titles[next_index])

    def render_overview(self) -> None:
        """Mark the position on the home page, and offer to resume from it."""
        self._load_state()
        link = get_element("path-continue")
        link.hidden = self._position not in self._names
        completed_count = len(self._names) if self._position == END_POSITION else 0
        if not link.hidden:
            completed_count = self._names.index(self._position)
            set_text(link, "Continue the path: " + self._titles[completed_count])
        for index, anchor in enumerate(query_all(get_element("curriculum"), "a")):
            anchor.classList.toggle("completed", index < completed_count)
            anchor.setAttribute("aria-current", "step" if self._names[index] == self._position else "false")

    def _handle_leave_click(self, _: Any) -> None:
        self._is_active = False
        self._save_state()
        get_element("path-step").hidden = True
        get_element("main").focus()

    def _load_state(self) -> None:
        """Read the state, which another tab may have changed. Without storage, it lasts until a reload."""
        try:
            state = json.loads(call_method(js.window, "localStorage.getItem", STORAGE_KEY) or "{}")
            self._position, self._is_active = state["position"], state["active"]
        except Exception:  # The storage is refused, or has no valid state.
            return

    def _save_state(self) -> None:
        state = json.dumps({"position": self._position, "active": self._is_active})
        try:
            call_method(js.window, "localStorage.setItem", STORAGE_KEY, state)
        except OSError:
            return
