"""The contract between a lab and its drivers: the page, the command and the Python calls."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.settings import Settings, get_controls
from glassbead.views import select_charts

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.models.base import ExportLanguage
    from glassbead.views import Changes, Frame, View

#: The table reader's settings whose change gives the table other columns.
COLUMN_LAYOUT_SETTINGS = ("sheet", "header_row", "separator")


@dataclass(eq=False, repr=False)
class Event:
    """A user interaction with a frame.

    kind              name
    down, move, up    The figure's id. `x` and `y` are in data units, and so is `hit_radius`.
    action, point     The action that was clicked or hovered over; "" when the pointer leaves.
    press, release    The key. A held key sends one press.
    entry             The input form's id. `values` has the text of each field.
    """

    kind: Literal["down", "move", "up", "action", "point", "press", "release", "entry"]
    name: str = ""
    x: float = 0.0
    y: float = 0.0
    hit_radius: Sequence[float] = (0.0, 0.0)
    values: Mapping[str, str] = field(default_factory=dict)


class Presenter[T: Task[Any]](ABC):
    """Turns a task into frames and reports, and user events into changes. It computes no result.

    The page reads `task` before every step, so a presenter may replace it.
    """

    #: The step rate at the page's normal speed; None is unthrottled.
    steps_per_second: float | None = 10.0
    #: Whether the page starts stepping without a click on Run. The page clears it; a handler may set it again.
    autorun: bool = False
    #: Settings and file inputs that are shown in this presenter's tab but do not affect its task.
    ignored_settings: Collection[str] = ()
    #: Whether to receive every "move" event, as painting needs. Otherwise a backlog is reduced to its last.
    needs_every_move: bool = False

    def __init__(self, task: T) -> None:
        self.task = task

    @abstractmethod
    def render_frame(self) -> Frame:
        """Return the views of the current state, without mutating it."""

    @abstractmethod
    def build_report(self) -> Sequence[View]:
        """Return the result as text, metrics, tables and code, for a terminal. The views can be pickled."""

    def build_charts(self) -> Sequence[View]:
        """Return the charts of the result, for `--plot` and notebooks. The views can be pickled."""
        frame = self.render_frame()
        return select_charts([*frame.main_views, *frame.detail_views])

    def handle_event(self, event: Event) -> Changes | None:
        """Respond to `event`. Whatever must survive a reload is returned as changes to the settings."""
        return None

    def on_settings_changed(self, names: Collection[str]) -> None:
        """Apply changes to live settings or file inputs. `task.settings` and `task.inputs` are up to date."""

    def on_activated(self) -> None:
        """Catch up with other tabs. This is called when the user returns to this presenter's tab."""

    def hand_over_result(self) -> Changes:
        """Return the changes that give this tab's result to the others, when the user leaves it stopped."""
        return {}

    def get_override_labels(self) -> Mapping[str, str]:
        """Return, by setting, the label that its menu shows because other settings override its value."""
        return {}

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        """Return the options of settings that depend on the input, such as its column names."""
        return {}

    def get_hidden_settings(self) -> Collection[str]:
        """Return the settings that do not apply now, in addition to those that `when` excludes."""
        return ()

    def build_download(self, file_name: str) -> DataTable | bytes:
        """Return the content of the Download view that has this `file_name`."""
        raise KeyError(file_name)

    def build_export(self, model: Any, language: ExportLanguage) -> File | None:
        """Return the export of `model`, if that is more than one module."""
        return None

    def edit_file(self, edit: Mapping[str, Any], blobs: Sequence[bytes]) -> File:
        """Return the lab's main file with `edit` applied: see `views.images`. The page then stores it."""
        raise NotImplementedError


class ImageEncoderDescription(TypedDict):
    """The side of an image in pixels, the limit on files, and the assets that web/image-input.js loads."""

    size: int
    max_count: int
    assets: Sequence[str]


class TaskLookup(Protocol):
    """Gives a tab access to the tasks of the lab's other tabs."""

    def find_task(self, tab_name: str) -> Task[Any] | None:
        """Return the task of a tab that has been opened or has a checkpoint; otherwise None."""


@dataclass(eq=False, repr=False)
class FileInput:
    """A named input for the user's files. The one named "file" is "Open a file" and the command's FILE.

    Attributes:
        extensions: The accepted extensions, which also route a file that is dropped on the home page.
        summary: Replaces the lab's summary where the page offers this input for a dropped file.
        multiple: Whether it takes several files.
        paste_name: The file name for pasted text; "" disables pasting.
        target_setting: The setting into which the page copies the file's text, instead of storing the file.
        live: Whether a new file goes to `Presenter.on_settings_changed` instead of restarting the task.
        has_flag: Whether the command takes it as `--NAME FILE`.
        accepts_objects: Whether a Python caller may pass data or a function instead of a file.
        reference_prefix: A path with this prefix names no file, and reaches the task as an object.
        max_megabytes: The size limits in the page and in the command.
        image_encoder: Makes it take images and directories. The page embeds them and passes them to
            `Presenter.edit_file`; in the command, a File on disk has its path but no data.
    """

    name: str
    label: str
    extensions: Sequence[str]
    multiple: bool = False
    paste_name: str = ""
    target_setting: str = ""
    live: bool = False
    has_flag: bool = False
    accepts_objects: bool = True
    reference_prefix: str = ""
    max_megabytes: tuple[float, float] = (50, 1000)
    image_encoder: ImageEncoderDescription | None = None
    summary: str = ""


@dataclass(eq=False, repr=False)
class Argument:
    """A subcommand's optional positional argument, which fills a file input. `name` is its Python keyword."""

    name: str
    input_name: str
    help: str


@dataclass(eq=False, repr=False)
class Subcommand:
    """A subcommand such as `tetris play`, with the settings that it fixes and those that it has flags for."""

    name: str
    help: str
    fixed_settings: Changes
    flags: Sequence[str]
    arguments: Sequence[Argument] = ()


@dataclass(eq=False, repr=False, kw_only=True)
class Lab:
    """The description of a lab, which its package defines as LAB.

    Attributes:
        category: The group on the home page.
        question: The user's question, for the home page's card.
        lesson: The idea that the lab teaches, for the learner's path.
        try_this: An exercise, for the learner's path.
        create_task: Creates the task that the command and the Python calls run to completion.
        create_presenter: Creates the presenter of such a task.
        create_tab: Creates the presenter and task of the page's current tab. By default, the page
            uses `create_task` and `create_presenter`.
        tab_setting: The setting whose values are tabs that each own a task; "" for a single task.
        checkpoint_tab: The tab that owns a stored checkpoint which names no tab; by default, the active one.
        source_modules: The modules for "Show the code".
        derive_settings: Returns the changes that follow from changes to the named settings.
        score_file_match: Returns how well a file that is dropped on the home page suits the lab, from 0 to 1.
            The page offers every lab that scores above 0, but 1 means the lab's own format and excludes
            lower scores. A lab without this function is offered only if every other scores 0.
        export_warning: What to know before sharing a model of this lab.
    """

    name: str
    category: Literal["predict", "decide", "generate"]
    question: str
    lesson: str = ""
    try_this: str
    settings_class: type[Settings]
    create_task: Callable[[Any, TaskInputs], Task[Any]]
    create_presenter: Callable[[Any], Presenter[Any]]
    create_tab: Callable[[Any, TaskInputs, TaskLookup], Presenter[Any]] | None = None
    tab_setting: str = ""
    checkpoint_tab: str = ""
    source_modules: Sequence[str] = ()
    file_inputs: Sequence[FileInput] = ()
    subcommands: Sequence[Subcommand] = ()
    derive_settings: Callable[[Any, Collection[str]], Changes] | None = None
    score_file_match: Callable[[File], float] | None = None
    export_warning: str = ""

    def resolve_settings(
        self, settings: Settings, changes: Changes, overridden_names: Collection[str] = ()
    ) -> Settings:
        """Return `settings` with `changes` applied, and with the changes that follow from them.

        A setting in `overridden_names` counts as changed even if `changes` repeats its value.
        """
        updated = settings.with_changes(changes)
        changed_names = [
            name
            for name in changes
            if name in overridden_names or getattr(updated, name) != getattr(settings, name)
        ]
        derived = _reset_column_settings(self.settings_class, changed_names)
        if self.derive_settings:
            derived |= self.derive_settings(updated, changed_names)
        return updated.with_changes({name: value for name, value in derived.items() if name not in changes})


def _reset_column_settings(settings_class: type[Settings], changed_names: Collection[str]) -> dict[str, Any]:
    """Return the defaults of the settings that describe a table which `changed_names` have replaced."""
    if not any(name in changed_names for name in COLUMN_LAYOUT_SETTINGS):
        return {}
    controls = [control for control in get_controls(settings_class).values() if control.file_specific]
    if "sheet" not in changed_names:  # The cells are the same, so only the column names are outdated.
        controls = [control for control in controls if control.primary and control.type == "str"]
    return {control.name: control.default for control in controls if control.widget != "tabs"}
