"""Derives command-line flags from a lab's controls."""

import argparse
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glassbead.errors import InputError
    from glassbead.tasks.settings import Control

# Every control that has a flag, so that an error's suggested fixes can be formatted as flags.
_flag_controls: dict[str, Control] = {}


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str) -> None:
        super().__init__(f"glassbead {name}", description=description, allow_abbrev=False)
        self.controls: list[Control] = []

    def add_force_flag(self) -> None:
        self.add_argument(
            "--force", action="store_true", help="Replace an output file that glassbead did not write."
        )

    def add_controls(self, controls: Iterable[Control]) -> None:
        for control in controls:
            if control.interface != "page":
                self.controls.append(control)
                _flag_controls[control.name] = control
                self._add_control(control)

    def _add_control(self, control: Control) -> None:
        common_options: dict[str, Any] = {"dest": control.name, "default": argparse.SUPPRESS}
        help_text = format_help(control).replace("%", "%%")
        if control.choices_as_flags:
            for choice, label in control.choices.items():
                if choice != control.default:
                    choice_help = f"{label}. {help_text}"
                    self.add_argument(
                        f"--{choice}", action="store_const", const=choice, help=choice_help, **common_options
                    )
        elif control.type == "bool":
            self.add_argument(
                control.flag, action=argparse.BooleanOptionalAction, help=help_text, **common_options
            )
        else:
            list_options: dict[str, Any] = {"nargs": "+", "action": "extend"} if control.multiple else {}
            self.add_argument(
                control.flag, metavar=get_metavar(control), help=help_text, **common_options | list_options
            )

    def parse_arguments(self, arguments: Sequence[str]) -> tuple[argparse.Namespace, dict[str, Any]]:
        """Return the parsed options, and the changes to settings among them."""
        single_value_flags = {
            control.flag for control in self.controls if not (control.multiple or control.type == "bool")
        }
        joined_arguments: list[str] = []
        for argument in arguments:  # argparse would take "-1e-3" or "-a*x" for a flag
            if (
                joined_arguments
                and joined_arguments[-1] in single_value_flags
                and re.match("-[^-]", argument)
            ):
                joined_arguments[-1] += f"={argument}"
            else:
                joined_arguments.append(argument)
        options = self.parse_intermixed_args(joined_arguments)
        return options, {
            control.name: getattr(options, control.name)
            for control in self.controls
            if control.name in options
        }


def get_metavar(control: Control) -> str:
    if control.file_input_name:
        return "NAME|FILE" if control.choices else "FILE"
    return "NAME" if control.choices else {"int": "N", "float": "X", "str": "TEXT"}[control.type]


def format_help(control: Control) -> str:
    """Return a control's help, with its choices, range and default."""
    details = []
    if control.choices and not control.choices_as_flags:
        details.append(", ".join(choice for choice in control.choices if choice))
    if control.minimum is not None and control.maximum is not None and control.name != "seed":
        details.append(f"{control.minimum:,} to {control.maximum:,}")
    if (
        control.default not in (None, "", ())
        and control.default is not False
        and not control.choices_as_flags
    ):
        default = " ".join(map(str, control.default)) if control.multiple else control.default
        details.append(f"default {'on' if default is True else default}" if len(str(default)) < 40 else "")
    return control.help + (f" ({'; '.join(filter(None, details))})" if any(details) else "")


def format_error(error: InputError) -> str:
    """Return an error's message, with its suggested fixes as flags."""
    import shlex

    def format_flag(name: str, value: Any) -> str:
        control = _flag_controls[name]
        if control.choices_as_flags:
            return f"--{value}"
        if control.type == "bool":
            return control.flag if value else f"--no-{control.flag[2:]}"
        return shlex.join([control.flag, *map(str, value if isinstance(value, list | tuple) else [value])])

    fixes = [
        f"  {label}: {' '.join(format_flag(name, value) for name, value in changes.items())}"
        for label, changes in error.suggested_fixes.items()
        if changes.keys() <= _flag_controls.keys()
    ]
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "�", "\n".join([f"glassbead: {error}", *fixes]))
