"""A lab's Settings dataclass is the only description of its controls.

The form, the link, the command's flags, the Python call and the reference page derive from it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

from glassbead.errors import InputError

Widget = Literal["", "tabs", "slider", "lines", "code", "hidden"]
VALUE_TYPES = {"bool": bool, "int": int, "float": float, "str": str}
BOOLEAN_WORDS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
MAX_TEXT_LENGTH = 1_000_000


@dataclass(eq=False, repr=False)
class Control:
    """The arguments of `define_setting` for one field, with the field's name and type."""

    default: Any
    label: str
    help: str
    minimum: float | None
    maximum: float | None
    step: float | None
    choices: Mapping[str, str]
    widget: Widget
    primary: bool
    live: bool
    when: Mapping[str, Sequence[Any]]
    interface: Literal["", "page", "command"]
    file_specific: bool
    private: bool
    choices_as_flags: bool
    file_input_name: str
    name: str = ""
    type: str = "str"
    multiple: bool = False
    optional: bool = False

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def parse_value(self, value: Any) -> Any:
        """Validate and convert a Python value, or the text from a link or a flag."""
        if self.multiple:
            items = [value] if isinstance(value, str) else () if value is None else value
            if isinstance(items, Mapping):
                items = [f"{name}={_format_item(item)}" for name, item in items.items()]
            if not hasattr(items, "__iter__"):
                raise InputError(f"{self.label} must be a list, not {value!r}.")
            return tuple(self._parse_item(item) for item in items if item != "")
        if self.optional and (value is None or value == ""):
            return None
        return self._parse_item(value)

    def _parse_item(self, value: Any) -> Any:
        if self.type == "bool":
            if str(value).lower() not in BOOLEAN_WORDS:
                raise InputError(f"{self.label} must be true or false, not {value!r}.")
            return BOOLEAN_WORDS[str(value).lower()]
        if self.type == "str":
            return self._parse_text("" if value is None else str(value))
        return self._parse_number(value)

    def _parse_text(self, text: str) -> str:
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"{self.label} is longer than the limit of {MAX_TEXT_LENGTH:,} characters.")
        if not self.choices or text in self.choices:
            return text
        for choice in self.choices:
            if choice.lower() == text.strip().lower():
                return choice
        raise InputError(f"{self.label} must be one of {', '.join(self.choices)}; {text!r} is not.")

    def _parse_number(self, value: Any) -> float:
        kind = "a whole number" if self.type == "int" else "a number"
        try:
            number = float(value)
        except TypeError, ValueError, OverflowError:
            number = math.nan
        if not math.isfinite(number) or (self.type == "int" and number != int(number)):
            raise InputError(f"{self.label} must be {kind}, not {value!r}.")
        if self.minimum is not None and number < self.minimum:
            raise InputError(f"{self.label} must be at least {self.minimum:,}, not {value}.")
        if self.maximum is not None and number > self.maximum:
            raise InputError(f"{self.label} must be at most {self.maximum:,}, not {value}.")
        return int(number) if self.type == "int" else number


def _format_item(value: Any) -> str:
    """Return `value` as text. The float 1.125 gets a fourth decimal, so that it cannot be read as 1,125."""
    text = str(value)
    return f"{text}0" if not isinstance(value, str) and text[-4:-3] == "." and text[-3:].isdecimal() else text


def define_setting[T](
    default: T,
    label: str,
    help: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    step: float | None = None,
    choices: Mapping[str, str] | Sequence[str] = (),
    widget: Widget = "",
    primary: bool = False,
    live: bool = False,
    when: Mapping[str, Sequence[Any]] | None = None,
    interface: Literal["", "page", "command"] = "",
    file_specific: bool = False,
    private: bool = False,
    choices_as_flags: bool = False,
    file_input_name: str = "",
) -> T:
    """Define a field of type bool, int, float or str, `X | None` or `tuple[X, ...]`.

    Args:
        choices: The allowed values, or a mapping of them to labels. `Presenter.get_choices` can add more.
        widget: "tabs" are shown above the figures. "code" is a code editor, whose content the page runs
            only in the sandbox and, from a link, only after a click. A "hidden" setting is changed by
            events. By default, the type selects the widget.
        primary: Show it beside the figures, instead of under More settings. Code is above them if
            it is primary, and otherwise below.
        live: Pass a change to `Presenter.on_settings_changed`, instead of restarting the task.
        when: Show it only while each named setting has one of the listed values. The name "file" is
            whether a file is open: {"file": [False], "stage": ["guess"]}.
        interface: Offer it only in the page, or only in the command and Python.
        file_specific: Reset it when another file is opened.
        private: It holds the user's data, so a link includes it only on request.
        choices_as_flags: Make each choice a flag: --day-first, --month-first.
        file_input_name: In the command and Python, read a value that is not a choice into this file input.
    """
    labels = dict(choices) if isinstance(choices, Mapping) else {choice: choice for choice in choices}
    control = Control(
        default=default,
        label=label,
        help=help,
        minimum=minimum,
        maximum=maximum,
        step=step,
        choices=labels,
        widget=widget,
        primary=primary,
        live=live,
        when=when or {},
        interface=interface,
        file_specific=file_specific,
        private=private,
        choices_as_flags=choices_as_flags,
        file_input_name=file_input_name,
    )
    return field(default=default, metadata={"control": control})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Subclass as `@dataclass(frozen=True, kw_only=True)`, with each field made by `define_setting`."""

    seed: int = define_setting(
        0, "Seed", "The same seed gives the same result.", minimum=0, maximum=2**32 - 1
    )

    def with_changes(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy with `changes` validated and applied."""
        known_controls = get_controls(type(self))
        for name in changes:
            if name not in known_controls:
                raise InputError(
                    f"There is no setting called {name!r}. There are: {', '.join(known_controls)}."
                )
        return replace(
            self, **{name: known_controls[name].parse_value(value) for name, value in changes.items()}
        )


_controls_cache: dict[type, dict[str, Control]] = {}


def get_controls(settings: type[Settings]) -> dict[str, Control]:
    """Return the controls of a Settings class by name: its own first, then the inherited ones."""
    if settings in _controls_cache:
        return _controls_cache[settings]
    controls_by_name = {}
    for item in fields(settings):
        hint = item.type.__name__ if item.type in VALUE_TYPES.values() else str(item.type)  # type: ignore[union-attr]
        kind = next(name for name in VALUE_TYPES if name in hint)
        controls_by_name[item.name] = replace(
            item.metadata["control"],
            name=item.name,
            type=kind,
            multiple="tuple" in hint,
            optional="None" in hint,
        )
    order = [name for base in settings.__mro__[:-1] for name in base.__annotations__]
    return _controls_cache.setdefault(
        settings, {name: controls_by_name[name] for name in order if name in controls_by_name}
    )
