"""The main chart: the rows, and the model's predictions over a slice through two or three columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.formatting import format_count, truncate_text
from glassbead.labs.classify.feature_axis import MAX_AXIS_LABELS, FeatureAxis, MeshGrid, compute_jitter
from glassbead.model_selection.folds import sample_rows
from glassbead.model_selection.splitters import TEST
from glassbead.views import Axis, Chart, Chart3D
from glassbead.views.marks import (
    Contours,
    DecisionRegions,
    Line,
    Mark,
    Points,
    Surface,
    get_series_colour,
    get_series_marker,
)

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.model_selection.dataset import SupervisedDataset
    from glassbead.model_selection.snapshot import Snapshot

CHART_ID = "slice"
MAX_DRAWN_POINTS, MAX_LEGEND_CLASSES = 700, 10
UNIT_SQUARE_PATH = ((0, 0), (0, 1), (1, 1), (1, 0), (0, 0))


class DecisionBoundary:
    """The charts of one slice. The columns that are not axes are fixed as in `query_row`."""

    def __init__(
        self,
        dataset: SupervisedDataset,
        x_axis: FeatureAxis,
        y_axis: FeatureAxis,
        z_axis: FeatureAxis | None,
        query_row: Table,
    ) -> None:
        self.dataset, self.x_axis, self.y_axis, self.z_axis = dataset, x_axis, y_axis, z_axis
        self.extent = x_axis.minimum, y_axis.minimum, x_axis.maximum, y_axis.maximum
        self.grid = MeshGrid([y_axis, x_axis], 56 if len(dataset.table.columns) <= 12 else 36, query_row)
        self.thumbnail_grid = MeshGrid([y_axis, x_axis], 20, query_row)
        self.volume_grid = MeshGrid([z_axis, y_axis, x_axis], 14, query_row) if z_axis else None
        self._point_marks = list(self._iterate_point_marks([x_axis, y_axis]))
        self._cached_snapshot: Snapshot | None = None
        self._region_marks: list[Mark] = []
        self._contour_marks: list[Mark] = []

    def build_chart(self, snapshot: Snapshot | None, overlay: Sequence[Mark], note: str, span: int) -> Chart:
        if snapshot and self._cached_snapshot is not snapshot:
            self._update_regions(snapshot)
        return Chart(
            [*self._region_marks, *self._point_marks, *self._contour_marks, *overlay],
            x=self.x_axis.build_axis(),
            y=self.y_axis.build_axis(),
            aspect=1.15,
            id=CHART_ID,
            interaction="drag",
            note=note,
            alt=f"{format_count(self.dataset.row_count, 'row')} by {self.x_axis.name} and {self.y_axis.name}, marked by "
            f"{self.dataset.target_name}, over the regions where the model predicts each class.",
            span=span,
        )

    def build_chart_3d(self, snapshot: Snapshot | None, query_row: Table, span: int) -> Chart3D:
        """Return all three columns, with the surface at which the prediction first changes along z."""
        assert self.z_axis
        axes = self.x_axis, self.y_axis, self.z_axis
        marks = list(self._iterate_surface_marks(snapshot)) if snapshot else []
        marks += self._iterate_point_marks(axes, size=6)
        query_x, query_y, query_z = (axis.locate_row(query_row) for axis in axes)
        marks.append(Points(query_x, query_y, query_z, shape="bead", size=16, colour="purple"))
        x, y, z = (axis.build_axis() for axis in axes)
        alt = "The rows in three dimensions, and the surface between the classes."
        return Chart3D(
            marks, x=x, y=y, z=z, aspect=1.1, id="space", alt=alt, note="Drag to turn it.", span=span
        )

    def _iterate_point_marks(self, axes: Sequence[FeatureAxis], size: float = 7.5) -> Iterator[Mark]:
        dataset = self.dataset
        rows = sample_rows(dataset.row_count, MAX_DRAWN_POINTS)
        classes, is_test = dataset.target_values[rows], dataset.partitions[rows] == TEST
        for (class_index, label), is_hollow in product(enumerate(dataset.classes), (False, True)):
            class_rows = rows[(classes == class_index) & (is_test == is_hollow)]
            if not len(class_rows):
                continue
            x, y, *z = (axis.get_coordinates(class_rows) for axis in axes)
            legend = truncate_text(label) if not is_hollow and class_index < MAX_LEGEND_CLASSES else ""
            colour = get_series_colour(class_index)
            yield Points(
                x,
                y,
                z[0] if z else None,
                size,
                get_series_marker(class_index),
                is_hollow,
                colour=colour,
                label=legend,
            )

    def _update_regions(self, snapshot: Snapshot) -> None:
        model = snapshot.raw_model
        scores = self.grid.compute_scores(model) + snapshot.score_offset
        probabilities = model.apply_inverse_link(scores).reshape(*self.grid.shape, -1)
        predicted_classes = sorted(set(probabilities.argmax(axis=-1).ravel().tolist()))
        self._cached_snapshot = snapshot
        self._region_marks = [DecisionRegions(probabilities, self.extent)]
        self._contour_marks = [
            Contours(
                _compute_signed_margin(probabilities, class_index), self.extent, [0.0], 2.0, colour="ink"
            )
            for class_index in predicted_classes[:-1]
        ]

    def _iterate_surface_marks(self, snapshot: Snapshot) -> Iterator[Mark]:
        grid, z_axis, model = self.volume_grid, self.z_axis, snapshot.raw_model
        assert grid and z_axis
        scores, last_index = grid.compute_scores(model) + snapshot.score_offset, grid.shape[0] - 1
        if model.method == "linear" and scores.shape[1] == 1:
            corner_scores = scores.reshape(grid.shape)[::last_index, ::last_index, ::last_index].T
            yield self._intersect_plane(corner_scores, product((0, 2), np.linspace(0, 1, 25)), "purple", 1)
            yield self._intersect_plane(corner_scores, product(range(3), (0, 1)), "ink", 1.5)
            return
        probabilities = model.apply_inverse_link(scores).reshape(*grid.shape, -1)
        margins = _compute_signed_margin(probabilities, int(probabilities[0].mean(axis=(0, 1)).argmax()))
        is_crossing = (margins[1:] > 0) != (margins[:-1] > 0)
        first_crossing = is_crossing.argmax(axis=0)[None]
        lower_margin = np.take_along_axis(margins, first_crossing, 0)[0]
        upper_margin = np.take_along_axis(margins, first_crossing + 1, 0)[0]
        margin_change = np.where(is_crossing.any(axis=0), lower_margin - upper_margin, np.nan)
        z_indices = first_crossing[0] + lower_margin / margin_change
        heights = z_axis.minimum + z_indices / last_index * (z_axis.maximum - z_axis.minimum)
        yield Surface(heights, self.extent, colour="purple")

    def _intersect_plane(
        self, corner_scores: Array, sections: Iterable[tuple[int, float]], colour: str, width: float
    ) -> Line:
        """Return the lines where a linear model's score is 0 in cross-sections of the bounding box.

        Each section is (axis index, fraction along that axis), and is perpendicular to that axis.
        """
        assert self.z_axis
        intercept = float(corner_scores[0, 0, 0])
        slopes = (corner_scores[tuple(np.eye(3, dtype=int))] - intercept).tolist()
        path: list[Sequence[float]] = []
        for axis_index, fraction in sections:
            vertices = [(*corner[:axis_index], fraction, *corner[axis_index:]) for corner in UNIT_SQUARE_PATH]
            scores = [intercept + sum(map(mul, slopes, vertex, strict=True)) for vertex in vertices]
            for (start, start_score), (end, end_score) in pairwise(zip(vertices, scores, strict=True)):
                if (start_score > 0) != (end_score > 0):
                    offset = np.subtract(end, start) * start_score / (start_score - end_score)
                    path.append((start + offset).tolist())
            path.append([np.nan] * 3)
        x, y, z = (
            axis.minimum + fractions * (axis.maximum - axis.minimum)
            for axis, fractions in zip((self.x_axis, self.y_axis, self.z_axis), np.array(path).T, strict=True)
        )
        return Line(x, y, z, colour=colour, width=width, alpha=0.6)


def build_confidence_chart(dataset: SupervisedDataset, snapshot: Snapshot | None, span: int) -> Chart:
    """Return each test row's probability for its true class. It is for tables with under two axis columns."""
    indices = sample_rows(len(dataset.test_rows) if snapshot else 0, MAX_DRAWN_POINTS)
    true_classes = dataset.target_values[dataset.test_rows[indices]]
    probabilities = snapshot.test_predictions[indices, true_classes] if snapshot else np.zeros(0)
    heights = true_classes + compute_jitter(indices, seed=0)
    labels = [truncate_text(label, 12) for label in dataset.classes[:MAX_AXIS_LABELS]]
    marks: list[Mark] = [Line([0.5, 0.5], [-0.5, len(labels) - 0.5], colour="faint", dash=True)]
    for index in range(len(labels)):
        mask = true_classes == index
        marks.append(
            Points(
                probabilities[mask],
                heights[mask],
                size=7,
                shape=get_series_marker(index),
                colour=get_series_colour(index),
                alpha=0.7,
            )
        )
    return Chart(
        marks,
        x=Axis("probability given to the true class", -0.02, 1.02),
        y=Axis("", -0.5, len(labels) - 0.5, categories=labels),
        aspect=1.15,
        alt="Each test row, by its class and the probability that the model gives that class.",
        note="Each mark is a test row. The further right, the surer the model is of the right answer.",
        span=span,
    )


def _compute_signed_margin(probabilities: Array, class_index: int) -> Array:
    """Return the log odds of the two most probable classes, negated where `class_index` is not predicted.

    The zero contours of two adjacent classes then coincide.
    """
    top_two = np.log(np.sort(probabilities, axis=-1)[..., -2:] + 1e-15)
    margins = top_two[..., 1] - top_two[..., 0] + 1e-9
    signed_margins: Array = np.where(probabilities.argmax(axis=-1) == class_index, margins, -margins)
    return signed_margins
