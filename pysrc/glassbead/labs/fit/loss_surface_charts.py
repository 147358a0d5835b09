"""A straight line's loss by slope and intercept: as contours, as a 3D surface and as a grid's heatmap.

A point on a LossSurface is (intercept, slope); the charts put the slope on the x axis.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_number
from glassbead.tasks.fit.optimisers import LossSurface, ZoomingGridSearch
from glassbead.views import Axis, Chart, Chart3D
from glassbead.views.marks import (
    Extent,
    Heatmap,
    Label,
    Line,
    Mark,
    Points,
    Polygon,
    Rectangles,
    Segments,
    Surface,
)

SURFACE_COLOUR = "teal"
VIEW_RADIUS = 2.4  # from the minimiser, in multiples of the target's scale


class LossSurfaceCharts:
    """Builds the charts of a descent from `start_point`, whose limits include it and the minimiser."""

    def __init__(self, surface: LossSurface, start_point: FloatArray) -> None:
        self.surface = surface
        # The limits are a contour's bounding box, so that an elongated contour fits too.
        self.circle_to_contour = np.linalg.inv(surface.features)
        half_widths = VIEW_RADIUS * surface.target_scale * np.sqrt((self.circle_to_contour**2).sum(axis=1))
        start_distance = (abs(start_point - surface.minimiser) / half_widths).max()
        if start_distance > 1.001:
            half_widths *= 1.1 * start_distance
        self.low, self.high = surface.minimiser - half_widths, surface.minimiser + half_widths
        self.extent: Extent = (self.low[1], self.low[0], self.high[1], self.high[0])
        self.x_label, self.y_label = _get_axis_labels(surface)
        intercepts, slopes = np.linspace(self.low, self.high, 25).T
        self.loss_grid = _compute_loss_grid(surface, slopes, intercepts)
        self.max_loss = float(self.loss_grid.max())

    @cached_property
    def contour_marks(self) -> list[Mark]:
        """The contours are ellipses, so they are drawn exactly, however elongated."""
        surface, max_radius = self.surface, self.max_loss**0.5
        angles = np.linspace(0, 2 * np.pi, 97)
        if surface.hessian_eigenvalues[0] > 30 * surface.hessian_eigenvalues[-1]:
            radii = np.geomspace(surface.target_scale / 3, max_radius, 11)
            angles = angles - 0.48 * np.sin(2 * angles)  # denser where an elongated ellipse crosses the chart
        else:
            radii = np.linspace(0, max_radius, 12)[1:]
        directions, semi_axes, _ = np.linalg.svd(self.circle_to_contour)
        unit_contour = (directions * semi_axes) @ np.array([np.sin(angles), np.cos(angles)])
        intercepts, slopes = surface.minimiser[:, None, None] + unit_contour[:, None, :] * radii[:, None]
        line_breaks = np.full((len(radii), 1), np.nan)
        line_x, line_y = (np.hstack([values, line_breaks]).ravel() for values in (slopes, intercepts))
        return [
            *(
                Polygon(x, y, colour=SURFACE_COLOUR, alpha=0.055)
                for x, y in zip(slopes, intercepts, strict=True)
            ),
            Line(line_x, line_y, width=1, colour=SURFACE_COLOUR, alpha=0.5),
            Points([surface.minimiser[1]], [surface.minimiser[0]], size=9, shape="cross", colour="ink"),
        ]

    def build_contour_chart(self, path: Sequence[FloatArray], learning_rate: float, span: int) -> Chart:
        intercepts, slopes = self._clip_path(path).T
        next_point = self._clip_path([path[-1] - learning_rate * self.surface.compute_gradient(path[-1])])[0]
        marks = [
            *self.contour_marks,
            Line(slopes, intercepts, width=1.5, colour="purple"),
            Points(slopes[:60], intercepts[:60], size=4, colour="purple"),
        ]
        if 0.05 < (abs(next_point - path[-1]) / (self.high - self.low)).max() < 0.6:
            marks.append(
                Segments(
                    slopes[-1], intercepts[-1], next_point[1], next_point[0], 2, arrow=True, colour="ink"
                )
            )
        marks.append(Points(slopes[-1:], intercepts[-1:], size=20, shape="bead"))
        position = f"slope {format_number(slopes[-1])}, intercept {format_number(intercepts[-1])}"
        return Chart(
            marks,
            Axis(self.x_label, self.low[1], self.high[1]),
            Axis(self.y_label, self.low[0], self.high[0]),
            aspect=1.0,
            title="The cost from above",
            alt=f"Rings of equal cost. The bead is at {position}.",
            note="Click to drop the bead.",
            id="map",
            interaction="click",
            span=span,
        )

    def build_surface_chart(self, path: Sequence[FloatArray], span: int) -> Chart3D:
        points = np.clip(np.nan_to_num(path), self.low, self.high)
        intercepts, slopes = points.T
        losses = self.surface.compute_loss(points)
        shape = "bowl" if self.surface.is_scaled else "long valley"
        return Chart3D(
            [
                Surface(self.loss_grid, self.extent, colour=SURFACE_COLOUR),
                Line(slopes, intercepts, losses, colour="purple"),
                Points(slopes[-1:], intercepts[-1:], losses[-1:], size=20, shape="bead"),
            ],
            Axis(self.x_label.split()[-1], self.low[1], self.high[1]),
            Axis(self.y_label.split()[-1], self.low[0], self.high[0]),
            Axis("cost", 0, self.max_loss),
            aspect=1.05,
            title="The cost as a surface",
            alt=f"The cost is a {shape}. The bead is at {format_number(losses[-1])}.",
            note="Drag to turn it.",
            id="surface",
            span=span,
        )

    def _clip_path(self, path: Sequence[FloatArray]) -> FloatArray:
        """Clip diverged points to finite coordinates that are still outside the chart."""
        margin = 20 * (self.high - self.low)
        clipped: FloatArray = np.clip(np.nan_to_num(path), self.low - margin, self.high + margin)
        return clipped


def compute_grid_intensities(search: ZoomingGridSearch) -> FloatArray:
    """Return the current grid's log loss, rescaled so that its minimum is 1 and its maximum 0."""
    intercepts, slopes = search.optimiser.axes
    losses = _compute_loss_grid(search.surface, slopes, intercepts)
    log_losses = np.log(losses - losses.min() + (1e-5 if search.is_integer_grid else 3e-3) * np.ptp(losses))
    return np.asarray(1 - (log_losses - log_losses.min()) / np.ptp(log_losses))


def build_grid_chart(search: ZoomingGridSearch, intensities: FloatArray) -> Chart:
    """Return a heatmap of the rows of `intensities` that the search has evaluated."""
    intercepts, slopes = search.optimiser.axes
    half_width, half_height = (slopes[1] - slopes[0]) / 2, (intercepts[1] - intercepts[0]) / 2
    left, right = slopes[0] - half_width, slopes[-1] + half_width
    bottom, top = intercepts[0] - half_height, intercepts[-1] + half_height
    row_count = search.optimiser.evaluation_count // len(slopes)
    frontier = bottom + 2 * half_height * row_count
    marks: list[Mark] = []
    if row_count:
        extent = left, bottom, right, frontier
        marks.append(
            Heatmap(intensities[:row_count], extent, limits=(0, 1), smooth=False, colour=SURFACE_COLOUR)
        )
    if row_count < len(intercepts):
        marks.append(Rectangles(left, frontier, right, top, colour="wash"))
        marks.append(Line([left, right], [frontier, frontier], colour="purple"))
    if row_count < 0.8 * len(intercepts):
        marks.append(Label((left + right) / 2, (frontier + top) / 2, "not tried yet", 14, colour="muted"))
    if search.best_point is not None:
        intercept, slope = search.best_point
        marks.append(Points([slope], [intercept], size=16, shape="bead"))
        if search.is_integer_grid and slope < 50:
            text = f"best: k = {format_number(slope)}, b = {format_number(intercept)}"
            marks.append(Label(slope + 6, min(max(intercept - 4, 4), 96), text, 13, anchor="left"))
    x_label, y_label = _get_axis_labels(search.surface)
    return Chart(
        marks,
        Axis(x_label, left, right),
        Axis(y_label, bottom, top),
        1.25,
        title="The cost of every line",
        alt=f"A map of the cost by slope and intercept, with {search.evaluation_count:,} points tried.",
        note="Each cell is one line. Stronger colour means lower cost.",
        span=6,
    )


def _compute_loss_grid(surface: LossSurface, slopes: FloatArray, intercepts: FloatArray) -> FloatArray:
    """Return the loss, with a row for each intercept and a column for each slope."""
    points = np.stack(np.meshgrid(intercepts, slopes, indexing="ij"), axis=-1)
    return surface.compute_loss(points.reshape(-1, 2)).reshape(points.shape[:2])


def _get_axis_labels(surface: LossSurface) -> tuple[str, str]:
    return ("scaled slope k′", "middle height b′") if surface.is_scaled else ("slope k", "intercept b")
