"""The views that make up a frame, as plain data. Presenters build them; the page and the terminal draw them.

Text is never interpreted as markup. Treat a view as immutable: a view that is the same object as in the
previous frame is not laid out or sent again, so a presenter should cache the expensive ones.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from glassbead.formatting import format_cell

if TYPE_CHECKING:
    from glassbead.views.marks import Extent, Mark

NUMERIC_TEXT = re.compile(r"[-+−–<>±]? ?[\d.,]*(e[-+]?\d+)?[%×]?|\d{4}-\d\d-\d\d[ T\d:]*")
Tone = Literal["", "good", "warn", "bad", "quiet"]
Changes = Mapping[str, Any]  # new values for settings, by name


@dataclass(eq=False, repr=False)
class View:
    """`span` is the width in a 12-column grid. `phone_span` defaults to 6 if `span` is at most 3, else 12."""

    _: KW_ONLY
    title: str = ""
    span: int = 12
    phone_span: int = 0


@dataclass(eq=False, repr=False)
class CustomView(View):
    """A view whose module only some labs load, so that it must serialise itself. A terminal ignores it."""

    def serialise(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class Axis:
    """A limit of None is fitted to the marks. `categories` label 0, 1, 2…; dates are days since 1970."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    log: bool = False
    categories: Sequence[str] = ()
    is_date: bool = False


@dataclass(eq=False, repr=False)
class Figure(View):
    """Marks, drawn in order. `alt` is the text alternative, and `note` the caption.

    With `interaction`, the presenter receives "down" events named by `id`, from the mouse, touch or the
    keyboard's crosshair. "drag" adds "move" and "up" events.
    """

    marks: Sequence[Mark]
    _: KW_ONLY
    alt: str
    note: str = ""
    id: str = ""
    interaction: Literal["", "click", "drag"] = ""


@dataclass(eq=False, repr=False)
class Chart(Figure):
    """A figure with axes. `aspect` is width over height."""

    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    aspect: float = 1.5


@dataclass(eq=False, repr=False)
class Scene(Figure):
    """A figure with no axes and equal units, such as a game or a diagram, scaled to fit the viewport.

    If the bottom of `extent` is greater than its top, y increases downward.
    """

    extent: Extent


@dataclass(eq=False, repr=False)
class Chart3D(Figure):
    """Surfaces, Lines and Points in three dimensions. Dragging rotates the camera, which needs an `id`."""

    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    z: Axis = field(default_factory=Axis)
    aspect: float = 1.3


@dataclass(eq=False, repr=False)
class Span:
    """A styled run of text. With an `action` it is clickable, and sends an "action" event.

    With the style "link", `action` is instead the name of a lab, in which a click opens the main file.
    """

    text: str
    style: Literal["", "strong", "code", "mark", "quiet", "link"] = ""
    action: str = ""


@dataclass(eq=False, repr=False)
class Paragraph(View):
    """Text whose line breaks are preserved. `quote` styles it as a block quotation."""

    text: str | Sequence[str | Span]
    tone: Tone = ""
    quote: bool = False


@dataclass(eq=False, repr=False)
class Metric:
    label: str
    value: str
    note: str = ""
    tone: Tone = ""


@dataclass(eq=False, repr=False)
class MetricRow(View):
    """A row of headline numbers."""

    metrics: Sequence[Metric]


@dataclass(eq=False, repr=False)
class TableView(View):
    """A table of up to a few hundred rows. Numbers are rounded and right-aligned; None is a missing value.

    With `actions`, one per row, a click on a row sends an "action" event and hovering a "point" event.
    `shades`, from 0 to 1 for each cell, tint the table as a heatmap.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    note: str = ""
    highlighted_rows: Sequence[int] = ()
    actions: Sequence[str] = ()
    shades: Sequence[Sequence[float]] = ()

    def find_numeric_columns(self) -> list[bool]:
        """Return for each column whether it holds only numbers or dates, formatted or not."""
        columns = list(zip(*self.rows, strict=True)) or [()] * len(self.header)
        return [
            all(not isinstance(value, str) or NUMERIC_TEXT.fullmatch(value) for value in column)
            for column in columns
        ]


@dataclass(eq=False, repr=False)
class BarList(View):
    """Labelled horizontal bars, whose values may be negative.

    `value_labels` replace the formatted values, `max_value` is the value of a full-length bar, and
    `centred` puts zero in the middle. `highlighted_rows` and `actions` work as in a TableView.
    """

    labels: Sequence[str]
    values: Sequence[float]
    value_labels: Sequence[str] = ()
    max_value: float | None = None
    centred: bool = False
    colours: Sequence[str] = ()
    note: str = ""
    highlighted_rows: Sequence[int] = ()
    actions: Sequence[str] = ()

    def get_value_labels(self) -> Sequence[str]:
        return self.value_labels or [format_cell(value) for value in self.values]

    def compute_lengths(self) -> list[float]:
        """Return each bar's length, from -1 to 1."""
        values = [float(value) if math.isfinite(value) else 0.0 for value in self.values]
        full_length = self.max_value or max(map(abs, values), default=0) or 1
        return [max(-1.0, min(1.0, value / full_length)) for value in values]


@dataclass(eq=False, repr=False)
class Code(View):
    """Source code, an equation, or other monospaced text."""

    text: str


@dataclass(eq=False, repr=False)
class Button:
    """Sends an "action" event, or changes settings."""

    label: str
    action: str = ""
    changes: Changes | None = None
    pressed: bool | None = None


@dataclass(eq=False, repr=False)
class ButtonRow(View):
    buttons: Sequence[Button]


@dataclass(eq=False, repr=False)
class FormField:
    """A text input of an InputForm. `choices` are suggestions. The hint "text" widens it."""

    name: str
    value: str = ""
    choices: Sequence[str] = ()
    hint: str = ""


@dataclass(eq=False, repr=False)
class InputForm(View):
    """Text inputs, such as a row to predict. Each edit sends an "entry" event named `id`."""

    id: str
    fields: Sequence[FormField]
    submit_action: str = ""  # the "action" event that Enter sends


@dataclass(eq=False, repr=False)
class Download(View):
    """A button that saves the content from the presenter's `build_download(file_name)`."""

    label: str
    file_name: str


@dataclass(eq=False, repr=False)
class FilePicker(View):
    """The picker for one of the lab's secondary file inputs."""

    input_name: str


@dataclass(eq=False, repr=False)
class Group(View):
    """Related views in a nested 12-column grid. `collapsed` hides them until the user expands the group."""

    views: Sequence[View]
    collapsed: bool = False


def select_charts(
    views: Sequence[View], parent_span: int = 12, group_title: str = ""
) -> list[Figure | BarList]:
    """Return the figures and bars that are neither collapsed nor part of a form, with spans in the outermost grid.

    A group's title is added to that of its first chart.
    """
    charts: list[Figure | BarList] = []
    for view in views:
        span = view.span * parent_span // 12
        if isinstance(view, Group):
            if not view.collapsed and not any(isinstance(member, InputForm) for member in view.views):
                charts += select_charts(view.views, span, view.title)
        elif (isinstance(view, Figure) and view.marks) or (isinstance(view, BarList) and len(view.labels)):
            title = ": ".join(filter(None, ["" if charts else group_title, view.title]))
            charts.append(replace(view, span=span, title=title))
    return charts


@dataclass(eq=False, repr=False)
class KeyBinding:
    """A game control: a KeyboardEvent.key, and the label of its on-screen button."""

    key: str
    label: str


@dataclass(eq=False, repr=False)
class Frame:
    """Everything that the page shows for one state of a lab.

    Attributes:
        description: Two or three sentences on what to look at and what to try.
        method_summary: The names of the model, the cost and the search.
        main_views: The figures.
        result_views: The outcome in plain words, beside a baseline.
        detail_views: Secondary information.
        status: A short progress label.
    """

    description: str
    method_summary: tuple[str, str, str]
    main_views: Sequence[View]
    result_views: Sequence[View]
    detail_views: Sequence[View] = ()
    status: str = ""
    key_bindings: Sequence[KeyBinding] = ()
