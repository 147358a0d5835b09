"""A lab's description from the build, with queries about its settings."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from glassbead.host.protocol import ControlDescription, FileInputDescription, LabDescription, SettingText

BYTES_PER_MEGABYTE = 2**20
MAX_DESCRIBED_SETTINGS = 3
MAX_EXCERPT_LENGTH = 40


class LabSchema:
    def __init__(self, description: LabDescription) -> None:
        self.description = description
        self.name = description["name"]
        self.file_inputs = description["file_inputs"]
        self.main_file_input = self.file_inputs[0] if self.file_inputs else None
        self._controls = {control["name"]: control for control in description["controls"]}

    def includes_code(self, setting_names: Iterable[str]) -> bool:
        return any(control["widget"] == "code" for control in self._get_controls(setting_names))

    def includes_user_input(self, setting_names: Iterable[str]) -> bool:
        return any(_holds_user_input(control) for control in self._get_controls(setting_names))

    def requires_restart(self, setting_names: Iterable[str]) -> bool:
        """Return whether changing these settings replaces the task."""
        return any(name not in self._controls or not self._controls[name]["live"] for name in setting_names)

    def is_continuous(self, setting_names: Iterable[str]) -> bool:
        """Return whether one gesture can change these settings many times."""
        return all(control["widget"] == "slider" for control in self._get_controls(setting_names))

    def get_labels(self, setting_names: Iterable[str]) -> str:
        return ", ".join([control["label"] for control in self._get_controls(setting_names)])

    def describe_changes(self, changes: dict[str, SettingText]) -> str:
        """Return a short description of `changes`, which starts with any input that the user has entered."""
        controls = [control for control in self.description["controls"] if control["name"] in changes]
        input_controls = [control for control in controls if _holds_user_input(control)]
        other_controls = [
            control
            for control in controls
            if not _holds_user_input(control) and control["widget"] != "hidden"
        ]
        controls = (input_controls + other_controls)[:MAX_DESCRIBED_SETTINGS]
        return " · ".join([_describe_setting(control, changes[control["name"]]) for control in controls])

    def filter_portable_changes(self, changes: dict[str, SettingText]) -> dict[str, SettingText]:
        """Return those of `changes` that remain meaningful with a different input."""
        return {
            control["name"]: changes[control["name"]]
            for control in self._get_controls(changes)
            if not control["file_specific"] and not _holds_user_input(control)
        }

    def _get_controls(self, setting_names: Iterable[str]) -> list[ControlDescription]:
        return [self._controls[name] for name in setting_names if name in self._controls]


def accepts_file(file_input: FileInputDescription, file_name: str) -> bool:
    return _get_extension(file_name) in [_get_extension(extension) for extension in file_input["extensions"]]


def _get_extension(file_name: str) -> str:
    return file_name.lower().rsplit(".", 1)[-1]


def _describe_setting(control: ControlDescription, value: SettingText) -> str:
    text = value if isinstance(value, str) else ", ".join(value)
    if control["widget"] == "hidden" or text == "true" or not text:
        return control["label"]
    if control["widget"] == "code":  # The last top-level line usually declares the function.
        lines = [line for line in text.split("\n") if line[:1].isalpha()]
        text = lines[-1] if lines else text
    for choice, label in control["choices"]:
        if choice == text:
            text = label
    text = " ".join(text[: 4 * MAX_EXCERPT_LENGTH].split())
    if len(text) > MAX_EXCERPT_LENGTH:
        text = text[:MAX_EXCERPT_LENGTH] + "…"
    if control["widget"] in ("tabs", "code", "lines"):
        return text
    return control["label"] + ": " + ("off" if text == "false" else text)


def _holds_user_input(control: ControlDescription) -> bool:
    return control["private"] or control["widget"] == "code"
