"""The form field of one setting. Every value is text, or a list of texts.

A field's kind is also its CSS class: "tabs", "code", "lines", "tick" (a checkbox), "ticks" (a group of
checkboxes), "menu", "numbers", "slider", "text" or "number".
"""

import math

from shell.components.markup import escape_html, render_tag
from shell.dom import query_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from glassbead.host.protocol import ControlDescription

LOG_SLIDER_STEP_COUNT = 1000
MIN_LOG_SLIDER_RATIO = 500  # of the maximum to the minimum


class FormField:
    def __init__(self, control: ControlDescription, element: Any) -> None:
        self.control = control
        self.element = element
        self.kind = ""
        self.value: Any = None
        #: For code: None until the editor is requested, and False while it loads.
        self.editor: Any = None
        self._choices: list[list[str]] | None = None
        self._log_range = _get_log_range(control)

    def update_choices(self, dynamic_choices: list[str], value: Any) -> None:
        """Rebuild the element if its choices have changed. `dynamic_choices` depend on the input."""
        control = self.control
        choices = list(control["choices"])
        if dynamic_choices:
            fixed_values = [choice[0] for choice in choices]
            if control["default"] == "" and "" not in fixed_values and "" not in dynamic_choices:
                choices.insert(0, ["", "Automatic"])
            selected_values = value if control["multiple"] else [value]
            unlisted_values = [item for item in selected_values if item and item not in dynamic_choices]
            for item in dynamic_choices + unlisted_values:
                if item not in fixed_values:
                    choices.append([item, item or "Automatic"])
        if choices != self._choices:
            self._choices = choices
            self.value = None
            self.kind = _select_kind(control, bool(choices))
            self.element.className = "setting " + self.kind
            self.element.innerHTML = _render_field(control, self.kind, choices)

    def set_value(self, value: Any) -> None:
        if value == self.value:
            return
        self.value = value
        inputs = query_all(self.element, "input,select,textarea")
        is_multiple = self.control["multiple"]
        if self.kind == "code":
            if self.editor:
                self.editor.setText(value)
        elif self.kind in ("tabs", "ticks"):
            for option in inputs:
                option.checked = option.value in value if is_multiple else option.value == value
        elif self.kind == "tick":
            inputs[0].checked = value == "true"
        elif self.read_value(inputs[0]) != value:
            separator = "\n" if self.kind == "lines" else ", "
            inputs[0].value = separator.join(value) if is_multiple else value
        if self.kind == "slider" and not inputs[1].matches(":active"):
            inputs[1].value = self._compute_slider_position(float(value or self.control["minimum"] or 0))

    def read_value(self, input_element: Any) -> Any:
        if self.kind == "tick":
            return "true" if input_element.checked else "false"
        if self.kind == "ticks":
            return [checkbox.value for checkbox in query_all(self.element, ":checked")]
        text = input_element.value
        if self.control["multiple"]:
            items = text.split("\n") if self.kind == "lines" else text.replace(",", " ").split()
            return [item.strip() for item in items if item.strip()]
        if input_element.type != "range":
            return text
        number = self._compute_slider_value(float(text))
        if self.control["type"] == "int":
            return str(round(number))
        return f"{number:.4g}" if input_element.step == "any" else text

    def _compute_slider_position(self, number: float) -> float:
        if not self._log_range:
            return number
        log_minimum, log_maximum = self._log_range
        return (
            LOG_SLIDER_STEP_COUNT
            * (math.log(max(number, 1e-300)) - log_minimum)
            / (log_maximum - log_minimum)
        )

    def _compute_slider_value(self, position: float) -> float:
        if not self._log_range:
            return position
        log_minimum, log_maximum = self._log_range
        number = math.exp(log_minimum + position / LOG_SLIDER_STEP_COUNT * (log_maximum - log_minimum))
        rounded_number = float(f"{number:.2g}")
        return min(max(rounded_number, float(self.control["minimum"])), float(self.control["maximum"]))


def _select_kind(control: ControlDescription, has_choices: bool) -> str:
    if control["widget"] in ("tabs", "code", "lines"):
        return control["widget"]
    if control["type"] == "bool":
        return "tick"
    if has_choices:
        return "ticks" if control["multiple"] else "menu"
    if control["multiple"]:
        return "lines" if control["type"] == "str" else "numbers"
    if control["widget"] == "slider":
        return "slider"
    return "text" if control["type"] == "str" else "number"


def _get_log_range(control: ControlDescription) -> tuple[float, float] | None:
    """Return the logarithms of the bounds if the control spans orders of magnitude; otherwise None."""
    minimum, maximum = float(control["minimum"] or 0), float(control["maximum"] or 0)
    if minimum > 0 and maximum >= MIN_LOG_SLIDER_RATIO * minimum and not control["step"]:
        return math.log(minimum), math.log(maximum)
    return None


def _render_field(control: ControlDescription, kind: str, choices: list[list[str]]) -> str:
    input_id = "set-" + control["name"]
    label, help_text = escape_html(control["label"]), escape_html(control["help"])
    help_html = render_tag("p", help_text, id=input_id + "-help", class_="help")
    if kind in ("tabs", "ticks"):
        input_type = "radio" if kind == "tabs" else "checkbox"
        options_html = ""
        for value, text in choices:
            input_html = render_tag("input", type=input_type, name=input_id, value=value)
            options_html += render_tag("label", input_html + render_tag("span", escape_html(text)))
        content = render_tag("legend", label) + render_tag("div", options_html)
        return render_tag("fieldset", content + (help_html if kind == "ticks" else ""))
    if kind == "code":
        note = render_tag(
            "p", help_text + " To leave the editor by keyboard, press Escape, then Tab.", class_="note"
        )
        return render_tag("h2", label, class_="title") + render_tag("div", class_="editor") + note
    input_html = _render_input(
        control, kind, choices, {"id": input_id, "aria_describedby": input_id + "-help"}
    )
    if kind == "tick":
        return render_tag("label", input_html + label) + help_html
    return render_tag("label", label, for_=input_id) + input_html + help_html


def _render_input(
    control: ControlDescription, kind: str, choices: list[list[str]], attributes: dict[str, Any]
) -> str:
    if kind == "tick":
        return render_tag("input", type="checkbox", **attributes)
    if kind == "menu":
        options = [render_tag("option", escape_html(text), value=value) for value, text in choices]
        return render_tag("select", "".join(options), **attributes)
    if kind == "lines":
        row_count = 3 if control["widget"] else 2
        placeholder = "One on each line" if control["multiple"] else None
        return render_tag(
            "textarea", rows=row_count, spellcheck="false", placeholder=placeholder, **attributes
        )
    if kind in ("text", "numbers"):
        return render_tag(
            "input", type="text", autocomplete="off", autocapitalize="off", spellcheck="false", **attributes
        )
    step = control["step"] or ("1" if control["type"] == "int" else "any")
    bounds: dict[str, Any] = {"min": control["minimum"] or None, "max": control["maximum"] or None}
    html = render_tag(
        "input",
        type="number",
        step="1" if step == "1" else "any",
        placeholder="Automatic" if control["optional"] else None,
        **dict(attributes, **bounds),
    )
    if kind == "slider":
        if _get_log_range(control):
            bounds = {"min": 0, "max": LOG_SLIDER_STEP_COUNT}
        html += render_tag("input", type="range", step=step, aria_label="Slide " + control["label"], **bounds)
    return html
