"""Painting and erasing the points of a two-dimensional example."""

from typing import TYPE_CHECKING

import numpy as np

from glassbead.tasks.classify.examples import MAX_POINTS, POINT_CLASSES, format_points
from glassbead.views import Button, ButtonRow, Changes
from glassbead.views.marks import Mark, Points, get_series_colour, get_series_marker

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.tasks.classify.settings import ClassifySettings

QUERY_BRUSH, ERASER_BRUSH = -1, -2  # any other value of the `brush` setting is a class index
POINT_SPACING, ERASER_RADIUS = 0.4, 0.6


class PointEditor:
    """A stroke is only drawn until it ends. It then changes the `points` setting, which restarts training."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._stroke: list[tuple[float, float]] = []

    def extend_stroke(self, event_kind: str, x: float, y: float, brush: int) -> Changes | None:
        if event_kind == "down" or not self._stroke:
            self._stroke = [(x, y)]
        last_x, last_y = self._stroke[-1]
        interval_count = float(np.hypot(x - last_x, y - last_y)) / POINT_SPACING
        for index in range(1, int(interval_count) + 1):  # interpolate, since pointer events can be far apart
            self._stroke.append(
                (
                    last_x + (x - last_x) * index / interval_count,
                    last_y + (y - last_y) * index / interval_count,
                )
            )
        return self._apply_stroke(brush) if event_kind == "up" else None

    def build_stroke_marks(self, brush: int) -> list[Mark]:
        if not self._stroke:
            return []
        x, y = np.array(self._stroke).T
        if brush == ERASER_BRUSH:
            return [Points(x, y, size=44, colour="paper", alpha=0.8)]
        return [Points(x, y, shape=get_series_marker(brush), colour=get_series_colour(brush))]

    def build_buttons(self, settings: ClassifySettings) -> ButtonRow:
        brushes = {f"Paint {label}": index for index, label in enumerate(POINT_CLASSES)}
        brushes |= {"Erase": ERASER_BRUSH, "Place a bead": QUERY_BRUSH}
        buttons = [
            Button(label, "", {"brush": brush}, brush == settings.brush) for label, brush in brushes.items()
        ]
        if settings.points:
            buttons.append(Button("Start again", changes={"points": ""}))
        return ButtonRow(buttons)

    def _apply_stroke(self, brush: int) -> Changes | None:
        stroke, self._stroke = np.array(self._stroke), []
        x_column, y_column, class_column = self.table.columns
        points = np.column_stack([x_column.values, y_column.values, class_column.codes])
        if brush == ERASER_BRUSH:
            squared_distances = np.square(points[:, None, :2] - stroke).sum(axis=2).min(axis=1)
            points = points[squared_distances > ERASER_RADIUS**2]
        else:
            points = np.vstack([points, np.column_stack([stroke, np.full(len(stroke), brush)])])
        points = points[-MAX_POINTS:]
        # Classes 0 and 1 must remain: training needs two, and a class's colour depends on those before it.
        return {"points": format_points(points)} if {0, 1} <= {*points[:, 2]} else None
