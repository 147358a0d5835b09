"""The layout of the page's charts, and their pointer events."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.errors import InputError
from glassbead.formatting import format_number, format_percent, truncate_text
from glassbead.inputs.table import Column, Table, find_name_index
from glassbead.labs.classify import model_inspection
from glassbead.labs.classify.decision_boundary import CHART_ID, DecisionBoundary, build_confidence_chart
from glassbead.labs.classify.feature_axis import FeatureAxis, rank_axis_columns
from glassbead.labs.classify.point_editor import QUERY_BRUSH, PointEditor
from glassbead.labs.loss_chart import build_loss_chart
from glassbead.labs.prediction_form import get_input_row
from glassbead.model_selection.folds import sample_rows
from glassbead.preprocessing.schema import ColumnSchema
from glassbead.tasks.classify.examples import MAX_COORDINATE, POINT_EXAMPLES, REQUEST_COLUMNS
from glassbead.tasks.prediction import parse_input_row
from glassbead.views import Button, ButtonRow, Changes, FormField, Group, Scene, TableView, View
from glassbead.views.marks import Mark, Points

if TYPE_CHECKING:
    from glassbead.labs.base import Event
    from glassbead.model_selection.cross_validation import ModelSelection
    from glassbead.model_selection.snapshot import Snapshot
    from glassbead.tasks.classify.column_selection import ColumnSelection
    from glassbead.tasks.classify.settings import ClassifySettings

MAX_FIELD_CHOICES = 50
REQUEST_COLUMN_COUNTS = {"2 columns: line": 2, "3: plane": 3, "6: hyperplane": 6}


class ClassifyCharts:
    """The query row is the row under Predict. It is drawn as a marker, and the slice passes through it."""

    def __init__(self, column_selection: ColumnSelection, example_name: str) -> None:
        self.dataset, self.example_name = column_selection.dataset, example_name
        table = self.dataset.table
        self.fields = [_create_field(column) for column in table.columns]
        is_editable = example_name in POINT_EXAMPLES and table.names == ["x", "y"]
        self.point_editor = PointEditor(column_selection.table) if is_editable else None
        self.axis_names = rank_axis_columns(self.dataset)
        if example_name and example_name != "penguins":
            self.axis_names = [name for name in table.names if name in self.axis_names]
        self._boundary_key: Any = None
        self._boundary: DecisionBoundary | None = None
        self._inspection_key: Any = None
        self._inspection_views: Sequence[View] = []
        self._query_cache: tuple[Mapping[str, str], Table] | None = None

    def build_views(self, selection: ModelSelection, settings: ClassifySettings) -> list[View]:
        snapshot, query_cells = selection.current_snapshot, get_input_row(settings, self.fields)
        boundary = self._get_boundary(query_cells, settings)
        if self._inspection_key != (snapshot, boundary):
            self._inspection_key = snapshot, boundary
            self._inspection_views = _build_inspection_views(snapshot, boundary) if snapshot else []
        bottom_views: list[View] = [
            view for view in self._inspection_views if isinstance(view, Scene | TableView)
        ]
        side_views = [view for view in self._inspection_views if view not in bottom_views]
        side_views.insert(0, build_loss_chart(selection, aspect=2.1 if side_views else 1.4))
        main_view: View
        if boundary is None:
            main_view = build_confidence_chart(self.dataset, selection.evaluated_snapshot, span=7)
        else:
            query_row = self._parse_query_row(query_cells)
            if editor := self._get_active_editor(settings):
                overlay, hint = editor.build_stroke_marks(settings.brush), "Drag to paint or erase."
            else:
                overlay, hint = (
                    [self._build_query_marker(boundary, snapshot, query_row)],
                    "Touch to move the bead.",
                )
            note = (
                f"{hint} Hollow marks are test rows. {_describe_fixed_columns(query_cells, boundary)}".strip()
            )
            if boundary.z_axis:
                bottom_views = [*(replace(view, span=6) for view in side_views), *bottom_views]
                side_views = [boundary.build_chart(snapshot, overlay, note, span=12)]
                main_view = boundary.build_chart_3d(snapshot, query_row, span=7)
            else:
                main_view = boundary.build_chart(snapshot, overlay, note, span=7)
        return [main_view, Group([*self._build_buttons(settings), *side_views], span=5), *bottom_views]

    def handle_event(self, event: Event, settings: ClassifySettings) -> Changes | None:
        if event.name != CHART_ID or event.kind not in ("down", "move", "up"):
            return None
        query_cells = get_input_row(settings, self.fields)
        boundary = self._get_boundary(query_cells, settings)
        if boundary is None:
            return None
        x, y = boundary.x_axis.clamp_coordinate(event.x), boundary.y_axis.clamp_coordinate(event.y)
        if editor := self._get_active_editor(settings):
            return editor.extend_stroke(event.kind, x, y, settings.brush)
        for axis, coordinate in (boundary.x_axis, x), (boundary.y_axis, y):
            column_schema = ColumnSchema.from_column(axis.column)
            query_cells[axis.name] = column_schema.localise_number(axis.format_coordinate(coordinate))
        return {"at": tuple(f"{name}={text}" for name, text in query_cells.items())}

    def _get_active_editor(self, settings: ClassifySettings) -> PointEditor | None:
        return None if settings.brush == QUERY_BRUSH else self.point_editor

    def _select_axis_names(self, settings: ClassifySettings) -> list[str]:
        """Return the x and y columns: those in `settings`, or else the first unused ones. "" means none."""
        indices = [find_name_index(self.axis_names, name) for name in (settings.across, settings.up)]
        x_name, y_name = ("" if index is None else self.axis_names[index] for index in indices)
        unused_names = (name for name in self.axis_names if name not in (x_name, y_name))
        return [
            x_name or next(unused_names, ""),
            y_name if y_name not in ("", x_name) else next(unused_names, ""),
        ]

    def _parse_query_row(self, cells: Mapping[str, str]) -> Table:
        """Return the query row. If it is invalid, return the default row; the Predict form shows the error."""
        if self._query_cache is None or self._query_cache[0] != cells:
            try:
                row = parse_input_row(cells, self.dataset.schema)
            except InputError:
                row = parse_input_row({field.name: field.value for field in self.fields}, self.dataset.schema)
            self._query_cache = dict(cells), row
        return self._query_cache[1]

    def _get_boundary(
        self, query_cells: Mapping[str, str], settings: ClassifySettings
    ) -> DecisionBoundary | None:
        names = self._select_axis_names(settings)
        cache_key = names, [text for name, text in query_cells.items() if name not in names]
        if all(names) and self._boundary_key != cache_key:
            table, limit = self.dataset.table, MAX_COORDINATE if self.point_editor else 0.0
            x_axis, y_axis = (FeatureAxis(table.column(name), limit) for name in names)
            z_axis = None
            if len(table.columns) == 3 and all(column.is_numeric for column in table.columns):
                z_axis = FeatureAxis(
                    table.column(next(name for name in self.axis_names if name not in names))
                )
            query_row = self._parse_query_row(query_cells)
            self._boundary = DecisionBoundary(self.dataset, x_axis, y_axis, z_axis, query_row)
            self._boundary_key = cache_key
        return self._boundary

    def _build_query_marker(
        self, boundary: DecisionBoundary, snapshot: Snapshot | None, query_row: Table
    ) -> Mark:
        x, y = boundary.x_axis.locate_row(query_row), boundary.y_axis.locate_row(query_row)
        marker = Points([x], [y], shape="bead", size=20, colour="purple")
        if snapshot:
            model = snapshot.raw_model
            scores = model.compute_scores(model.preprocessor.transform(query_row)) + snapshot.score_offset
            probabilities = model.apply_inverse_link(scores)[0]
            label = truncate_text(model.classes[probabilities.argmax()], 20)
            marker.label = f"new: {label}, {format_percent(probabilities.max())} sure"
        return marker

    def _build_buttons(self, settings: ClassifySettings) -> list[View]:
        if self.example_name != "requests":
            return [self.point_editor.build_buttons(settings)] if self.point_editor else []
        buttons = [
            Button(
                label,
                changes={"x": REQUEST_COLUMNS[:column_count], "y": ""},
                pressed=column_count == len(self.fields),
            )
            for label, column_count in REQUEST_COLUMN_COUNTS.items()
        ]
        return [ButtonRow(buttons)]


def _build_inspection_views(snapshot: Snapshot, boundary: DecisionBoundary | None) -> Sequence[View]:
    model = snapshot.raw_model
    if model.method == "linear":
        return [model_inspection.build_weights_view(model)]
    if model.method == "tree":
        return [model_inspection.build_tree_diagram(snapshot.model)]
    if boundary is None:
        return []
    if model.method == "network":
        return [model_inspection.build_neuron_diagram(model, boundary)]
    if len(model.preprocessor.column_names) > 3:
        return []  # with many columns, one tree seldom splits on the two that are drawn
    return [model_inspection.build_latest_tree_chart(model, boundary)]


def _create_field(column: Column) -> FormField:
    choices = column.labels[:MAX_FIELD_CHOICES] if column.kind == "category" else ()
    value = ColumnSchema.from_column(column).localise_number(_format_default_value(column))
    return FormField(column.name, value, choices, column.kind)


def _format_default_value(column: Column) -> str:
    """Return a column's median, or its most frequent label, as text."""
    rows = np.flatnonzero(~column.missing_mask)
    rows = rows[sample_rows(len(rows), 2000)]
    if not len(rows):
        return ""
    if not column.is_numeric:
        return column.labels[int(np.bincount(column.codes[rows]).argmax())]
    median = column.select_rows([rows[np.argsort(column.values[rows])[len(rows) // 2]]])
    text = median.cells()[0]
    return (
        text
        if column.kind == "date" or len(text) < 10
        else format_number(median.values[0], 6).replace(",", "")
    )


def _describe_fixed_columns(query_cells: Mapping[str, str], boundary: DecisionBoundary) -> str:
    descriptions = [
        f"{truncate_text(name, 24)} {truncate_text(text, 16) or 'empty'}"
        for name, text in query_cells.items()
        if name not in (boundary.x_axis.name, boundary.y_axis.name)
    ]
    if len(descriptions) > 4:
        return "The other columns are held as they are under Predict."
    return f"The slice is at {', '.join(descriptions)}." if descriptions else ""
