"""A lab's settings and file inputs as the page's form needs them. The page holds every value as text."""

from typing import TYPE_CHECKING, Any

from glassbead.labs.base import FileInput
from glassbead.tasks.settings import Control, Settings, get_controls

if TYPE_CHECKING:
    from glassbead.host.protocol import ControlDescription, FileInputDescription, SettingText


def format_setting(value: Any) -> SettingText:
    """Return the value of a setting as the page holds it."""
    if isinstance(value, tuple):
        return [_format_scalar(item) for item in value]
    return _format_scalar(value)


def _format_scalar(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def get_page_controls(settings_class: type[Settings]) -> dict[str, Control]:
    """Return the controls of `settings_class` that the page has, by name."""
    return {
        name: control
        for name, control in get_controls(settings_class).items()
        if control.interface != "command"
    }


def get_changed_settings(settings: Settings) -> dict[str, SettingText]:
    """Return the page's settings that differ from their defaults."""
    return {
        name: format_setting(value)
        for name, control in get_page_controls(type(settings)).items()
        if (value := getattr(settings, name)) != control.default
    }


def list_inapplicable_settings(settings: Settings, has_file: bool) -> list[str]:
    """Return the page's settings whose `when` condition is false."""

    def get_value(name: str) -> Any:
        return has_file if name == "file" else getattr(settings, name)

    return [
        name
        for name, control in get_page_controls(type(settings)).items()
        if any(get_value(other_name) not in allowed for other_name, allowed in control.when.items())
    ]


def is_replaced_by_file(control: Control) -> bool:
    """Return whether a setting, such as the choice of example, applies only while no file is open."""
    return True not in control.when.get("file", [True])


def describe_control(control: Control) -> ControlDescription:
    return {
        "name": control.name,
        "label": control.label,
        "help": control.help,
        "type": control.type,
        "widget": control.widget,
        "default": format_setting(control.default),
        "minimum": _format_scalar(control.minimum),
        "maximum": _format_scalar(control.maximum),
        "step": _format_scalar(control.step),
        "choices": [[value, label] for value, label in control.choices.items()],
        "multiple": control.multiple,
        "optional": control.optional,
        "primary": control.primary,
        "live": control.live,
        "file_specific": control.file_specific or is_replaced_by_file(control),
        "private": control.private,
    }


def describe_file_input(file_input: FileInput) -> FileInputDescription:
    return {
        "name": file_input.name,
        "label": file_input.label,
        "summary": file_input.summary,
        "extensions": file_input.extensions,
        "multiple": file_input.multiple,
        "paste_name": file_input.paste_name,
        "target_setting": file_input.target_setting,
        "live": file_input.live,
        "max_megabytes": file_input.max_megabytes[0],
        "image_encoder": file_input.image_encoder,
    }
