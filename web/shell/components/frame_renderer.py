"""Keeps the DOM in sync with a frame, updating only the parts that have changed.

A part's key is either the name of a text ("story"), or the path of a view ("details.2.1").
"""

import json

import js

from shell.components import markup
from shell.components.figure import FigureElement
from shell.components.markup import escape_html, render_tag
from shell.dom import create_element, create_options, get_element, query_all, set_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from glassbead.host.protocol import FileInputDescription

FOCUSABLE_SELECTOR = "button,input,[tabindex]"
# During an animation, views of these types skip frames so as to use a limited fraction of the time.
THROTTLED_VIEW_TYPES = ("grid", "bars")
MAX_THROTTLED_TIME_FRACTION = 0.05
MAX_THROTTLE_INTERVAL_MS = 200


class ViewElement:
    """The DOM element of one view."""

    def __init__(self, key: str, view_type: str, parent: Any) -> None:
        self.view_type = view_type
        self.view_json = ""
        #: The properties of the view that must be unchanged for its child elements to be reused.
        self.structure: Any = None
        self.column_spans = (0, 0)
        #: For a group, the element that holds its views.
        self.container: Any = None
        self.element = create_element("div")
        self.element.className = "view " + markup.sanitise_identifier(view_type)
        self.element.dataset.key = key
        parent.insertBefore(self.element, parent.children.item(int(key.rsplit(".", 1)[1])))
        self.figure = FigureElement(self.element) if view_type == "picture" else None

    def set_column_spans(self, span: int, phone_span: int) -> None:
        if self.column_spans != (span, phone_span):
            self.column_spans = (span, phone_span)
            self.element.classList.toggle("narrow", phone_span < 12)
            self.element.style.cssText = f"--span:{span};--phone-span:{phone_span}"

    def update_group(self, view: Any) -> None:
        is_folded = view["folded"]
        if self.container is None:
            self.structure = is_folded
            container_html = render_tag("div", class_="views")
            if is_folded:
                self.element.innerHTML = render_tag("details", render_tag("summary") + container_html)
            else:
                self.element.innerHTML = render_tag("h2", class_="heading") + container_html
            self.container = self.element.querySelector(".views")
        heading = self.container.previousSibling
        set_text(heading, view["title"] or ("More" if is_folded else ""))
        heading.hidden = not (view["title"] or is_folded)

    def update_input_form(self, view: Any) -> None:
        """If the fields are the same, set only their values, except in the field that has the focus."""
        fields = [(name, choices, hint) for name, _, choices, hint in view["fields"]]
        structure = (view["id"], view["title"], fields)
        if self.structure != structure:
            self.structure = structure
            self.replace_content(markup.render_view(view))
            return
        for input_element, field in zip(query_all(self.element, "input"), view["fields"]):  # noqa: B905
            if not input_element.matches(":focus"):
                input_element.value = field[1]

    def replace_content(self, html: str) -> None:
        """Set the element's HTML, preserving the focus and the scroll position."""
        element = self.element
        focused_index = None
        if element.contains(js.document.activeElement):
            for index, candidate in enumerate(query_all(element, FOCUSABLE_SELECTOR)):
                if candidate.matches(":focus"):
                    focused_index = index
        scroller = element.querySelector(".scroll[data-scrolled]")
        scroll_position = scroller and (scroller.scrollLeft, scroller.scrollTop)
        element.innerHTML = html
        if scroll_position and (scroller := element.querySelector(".scroll")):
            scroller.dataset.scrolled = ""
            scroller.scrollTo(*scroll_position)
        if focused_index is not None:
            target = element.querySelectorAll(FOCUSABLE_SELECTOR).item(focused_index)
            if target:
                target.focus(create_options(preventScroll=True))


class FrameRenderer:
    def __init__(self) -> None:
        #: The keyboard keys that the frame handles.
        self.game_keys: list[str] = []
        #: Renders a gallery or a capture panel.
        self.render_image_view: Callable[[ViewElement, Any], object] = lambda *_: None
        self._view_elements: dict[str, ViewElement] = {}
        self._text_json: dict[str, str] = {}
        self._file_inputs: list[FileInputDescription] = []
        self._next_throttled_render_ms = 0.0

    def reset(self, file_inputs: list[FileInputDescription]) -> None:
        """Remove every view, in preparation for a lab with these file inputs."""
        self.render([], {})
        self._file_inputs = file_inputs

    def render(self, part_keys: list[str], part_json: dict[str, str], is_animating: bool = False) -> bool:
        """Show the parts in `part_keys`. Return False if throttling deferred some of them."""
        visible_keys = set(part_keys)
        for key in list(self._view_elements):
            if key not in visible_keys:
                self._remove_view(key)
        changed_figures = []
        throttled_keys = []
        for key in part_keys:
            view_element = self._view_elements.get(key)
            if "." not in key:
                self._render_text(key, part_json[key])
            elif view_element and view_element.view_json == part_json[key]:
                continue
            elif (
                is_animating
                and view_element
                and view_element.view_type in THROTTLED_VIEW_TYPES
                and key + ".0" not in visible_keys  # A group that replaces it must exist before its children.
            ):
                throttled_keys.append(key)
            else:
                changed_figures.append(self._render_view(key, part_json[key]).figure)
        if throttled_keys and (start_ms := js.performance.now()) >= self._next_throttled_render_ms:
            changed_figures += [self._render_view(key, part_json[key]).figure for key in throttled_keys]
            throttled_keys = []
            interval_ms = (js.performance.now() - start_ms) / MAX_THROTTLED_TIME_FRACTION
            self._next_throttled_render_ms = start_ms + min(MAX_THROTTLE_INTERVAL_MS, interval_ms)
        self.draw_figures(changed_figures)
        return not throttled_keys

    def get_figure(self, key: str) -> FigureElement | None:
        view_element = self._view_elements.get(key)
        return view_element.figure if view_element else None

    def list_figures(self, key_prefix: str = "") -> list[FigureElement]:
        return [
            view_element.figure
            for key, view_element in self._view_elements.items()
            if view_element.figure and key.startswith(key_prefix)
        ]

    def draw_figures(self, changed_figures: Sequence[FigureElement | None] = ()) -> None:
        """Draw `changed_figures` and any resized figure. All are measured first, to force only one layout."""
        figures = [
            figure for figure in self.list_figures() if figure.measure_width() or figure in changed_figures
        ]
        for figure in figures:
            figure.draw_figure()

    def _render_text(self, key: str, text_json: str) -> None:
        if self._text_json.get(key) == text_json:
            return
        self._text_json[key] = text_json
        value = json.loads(text_json)
        if key == "parts":
            for name, text in zip(("model", "cost", "search"), value):  # noqa: B905
                set_text(get_element("part-" + name), str(text))
        elif key == "keys":
            self.game_keys = [str(name) for name, _ in value]
            buttons = [
                render_tag("button", escape_html(label), type="button", data_press=name)
                for name, label in value
            ]
            get_element("pad").innerHTML = "".join(buttons)
        elif key in ("story", "status"):
            set_text(get_element(key), str(value))

    def _remove_view(self, key: str) -> None:
        """Remove a view and its descendants."""
        for candidate_key in list(self._view_elements):
            if candidate_key == key or candidate_key.startswith(key + "."):
                self._view_elements.pop(candidate_key).element.remove()

    def _get_parent_element(self, key: str) -> Any:
        parent_key = key.rsplit(".", 1)[0]
        if "." in parent_key:
            return self._view_elements[parent_key].container
        return get_element(parent_key if parent_key in ("stage", "result") else "details")

    def _render_view(self, key: str, view_json: str) -> ViewElement:
        view = json.loads(view_json)
        view_type = view["type"]
        view_element = self._view_elements.get(key)
        if view_element and (
            view_element.view_type != view_type
            or (view_type == "group" and view_element.structure != view["folded"])
        ):
            self._remove_view(key)
            view_element = None
        if not view_element:
            view_element = self._view_elements[key] = ViewElement(
                key, view_type, self._get_parent_element(key)
            )
        view_element.view_json = view_json
        view_element.set_column_spans(int(view["span"]), int(view["phone_span"]))
        if view_element.figure:
            view_element.figure.set_view(view)
        elif view_type == "group":
            view_element.update_group(view)
        elif view_type == "entry":
            view_element.update_input_form(view)
        elif view_type in ("gallery", "capture"):
            self.render_image_view(view_element, view)
        elif view_type == "opener":
            view_element.element.innerHTML = self._render_file_picker(view["slot"])
        else:
            view_element.replace_content(markup.render_view(view))
        return view_element

    def _render_file_picker(self, input_name: str) -> str:
        for file_input in self._file_inputs:
            if file_input["name"] == input_name:
                return markup.render_file_picker(file_input, file_input["label"])
        return ""
