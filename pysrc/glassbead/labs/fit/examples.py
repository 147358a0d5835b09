"""Editing the worked example's points with a pointer."""

import math

from glassbead.labs.base import Event
from glassbead.tasks.fit.example import AGE_RANGE, DEFAULT_POINTS, HEIGHT_RANGE, Point, are_points_valid
from glassbead.views import Changes

DRAG_THRESHOLD = 0.3  # in hit radii


class PointEditor:
    """A press on empty space adds a point, a drag moves one, and a tap removes one."""

    def __init__(self) -> None:
        self.selected_index: int | None = None
        self.press_position: Point | None = None  # None once the drag has started

    def handle_event(self, event: Event, points: list[Point]) -> Changes | None:
        """Apply `event` to `points`, and return the new `points` setting if they are valid."""
        position = (
            round(min(max(event.x, AGE_RANGE[0]), AGE_RANGE[1]), 1),
            round(min(max(event.y, HEIGHT_RANGE[0]), HEIGHT_RANGE[1]), 1),
        )
        if event.kind == "down":
            nearest_index = min(range(len(points)), key=lambda index: _compute_distance(event, points[index]))
            if _compute_distance(event, points[nearest_index]) <= 1:
                self.selected_index, self.press_position = nearest_index, (event.x, event.y)
                return None
            self.selected_index, self.press_position = len(points), None
            points.append(position)
        elif self.selected_index is None or self.selected_index >= len(points):
            return None
        elif self.press_position is None or _compute_distance(event, self.press_position) > DRAG_THRESHOLD:
            self.press_position = None
            points[self.selected_index] = position
        elif event.kind == "up":
            del points[self.selected_index]
        if event.kind == "up":
            self.selected_index = None
        if not are_points_valid(points):
            return None
        if points == DEFAULT_POINTS:
            return {"points": ()}
        return {"points": tuple(f"{age:g} {height:g}" for age, height in points)}


def _compute_distance(event: Event, point: Point) -> float:
    """Return the distance from the pointer to `point`, in hit radii."""
    x_radius, y_radius = event.hit_radius
    return math.hypot((event.x - point[0]) / (x_radius or 0.1), (event.y - point[1]) / (y_radius or 1.0))
