"""Columns as chart axes, and grids of rows along them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.formatting import truncate_text
from glassbead.inputs.table import Column, Table
from glassbead.model_selection.folds import hash_splitmix64, sample_rows
from glassbead.views import Axis

if TYPE_CHECKING:
    from glassbead.engines.supervised.trees import Tree
    from glassbead.model_selection.dataset import SupervisedDataset
    from glassbead.models.learner import LearnerModel
    from glassbead.preprocessing.preprocessor import Preprocessor
    from glassbead.preprocessing.transformers import FeatureValues

MAX_AXIS_LABELS = 12


class FeatureAxis:
    """A column as an axis. A label's coordinate is its code. A nonzero `limit` fixes the range at ±limit."""

    def __init__(self, column: Column, limit: float = 0.0) -> None:
        self.column, self.name = column, column.name
        if limit:
            self.minimum, self.maximum = -limit, limit
        elif column.is_numeric:
            self.minimum, self.maximum = _compute_axis_range(column)
        else:
            self.minimum, self.maximum = -0.5, len(column.labels) - 0.5

    def build_axis(self) -> Axis:
        names = [truncate_text(label, 12) for label in self.column.labels]
        return Axis(
            truncate_text(self.name),
            self.minimum,
            self.maximum,
            categories=names,
            is_date=self.column.kind == "date",
        )

    def get_coordinates(self, rows: Array) -> Array:
        """Return the coordinates of `rows`. Labels are jittered, so that their points do not overlap."""
        if self.column.is_numeric:
            return self.column.values[rows]
        codes = self.column.codes[rows]
        return np.where(codes < 0, np.nan, codes + compute_jitter(rows, seed=sum(self.name.encode())))

    def clamp_coordinate(self, coordinate: float) -> float:
        return min(max(coordinate, self.minimum), self.maximum)

    def create_column(self, coordinates: Array) -> Column:
        """Return a column with a row at each coordinate."""
        if self.column.is_numeric:
            return Column(self.name, self.column.kind, coordinates)
        codes = np.rint(coordinates).clip(0, len(self.column.labels) - 1).astype(np.int32)
        return Column(self.name, "category", codes=codes, labels=self.column.labels)

    def format_coordinate(self, coordinate: float) -> str:
        """Return a coordinate as a cell's text, rounded to suit the range."""
        decimals = 2 - int(np.floor(np.log10(self.maximum - self.minimum)))
        rounded = round(coordinate, min(decimals, 0) if self.column.kind == "date" else decimals)
        return self.create_column(np.array([rounded + 0.0])).cells()[0]

    def locate_row(self, row: Table) -> float:
        """Return the coordinate of a table's first row, or NaN if it is missing or unknown."""
        column = row.column(self.name)
        if self.column.is_numeric:
            return float(column.convert_kind(self.column.kind).values[0])
        code = int(column.match_labels(self.column.labels)[0])
        return code if code >= 0 else np.nan


class MeshGrid:
    """Evenly spaced rows along `axes`; the last varies fastest. Other columns are fixed as in `query_row`."""

    def __init__(self, axes: Sequence[FeatureAxis], resolution: int, query_row: Table) -> None:
        self.shape, self.query_row = (resolution,) * len(axes), query_row
        grids = np.meshgrid(
            *(np.linspace(axis.minimum, axis.maximum, resolution) for axis in axes), indexing="ij"
        )
        self.columns = {
            axis.name: axis.create_column(grid.ravel()) for axis, grid in zip(axes, grids, strict=True)
        }
        self._cached_preprocessor: Preprocessor | None = None
        self._cached_features: list[FeatureValues] = []
        self._cached_trees: tuple[Tree, ...] = ()
        self._cached_scores: Array = np.zeros(1)

    def get_features(self, preprocessor: Preprocessor) -> list[FeatureValues]:
        if self._cached_preprocessor is not preprocessor:
            repeated_rows = np.zeros(int(np.prod(self.shape)), np.intp)
            self._cached_features = [
                transformer.transform(self.columns[transformer.column_name])
                if transformer.column_name in self.columns
                else transformer.transform(self.query_row.column(transformer.column_name)).take(repeated_rows)
                for transformer in preprocessor.transformers
            ]
            self._cached_preprocessor = preprocessor
        return self._cached_features

    def compute_scores(self, model: LearnerModel) -> Array:
        """Return the raw scores. For a growing forest, only trees added since the last call are traversed."""
        features, cached_count = self.get_features(model.preprocessor), len(self._cached_trees)
        trees = model.estimator if isinstance(model.estimator, tuple) else ()
        if not cached_count or trees[:cached_count] != self._cached_trees:
            self._cached_scores = model.compute_scores(features)
        elif new_trees := trees[cached_count:]:
            self._cached_scores = self._cached_scores + replace(model, estimator=new_trees).compute_scores(
                features
            )
        self._cached_trees = trees
        return self._cached_scores


def compute_jitter(rows: Array, seed: int) -> Array:
    """Return a deterministic offset within ±0.3 for each row index."""
    return 0.6 * (hash_splitmix64(rows.astype(np.uint64), seed) / 2.0**64 - 0.5)


def rank_axis_columns(dataset: SupervisedDataset) -> list[str]:
    """Return the columns that can be axes, starting with the numbers that best separate the classes."""
    rows = dataset.train_rows[sample_rows(len(dataset.train_rows), 2000)]

    def compute_separation(column: Column) -> float:
        if not column.is_numeric:
            return -1.0
        finite_rows = rows[np.isfinite(column.values[rows])]
        values, classes = column.values[finite_rows], dataset.target_values[finite_rows]
        ranks = np.sort(values).searchsorted(values).astype(float)
        if not ranks.any():
            return -2.0
        ranks = (ranks - ranks.mean()) / ranks.std()
        between_class_squares = np.bincount(classes, ranks) ** 2 / np.maximum(np.bincount(classes), 1)
        weight = 1 if len(set(ranks.tolist())) > 5 else 0.1
        return float(between_class_squares.sum()) / len(rows) * weight

    columns = filter(_can_be_axis, dataset.table.columns)
    return [column.name for column in sorted(columns, key=compute_separation, reverse=True)]


def _can_be_axis(column: Column) -> bool:
    return column.is_numeric or (column.kind == "category" and 0 < len(column.labels) <= MAX_AXIS_LABELS)


def _compute_axis_range(column: Column) -> tuple[float, float]:
    values = column.values[sample_rows(len(column), 5000)]
    values = np.sort(values[np.isfinite(values)]).clip(-1e150, 1e150)
    if not len(values):
        values = np.zeros(1)
    outlier_count = len(values) // 500
    minimum, maximum = float(values[outlier_count]), float(values[-1 - outlier_count])
    margin = (maximum - minimum) * 0.05 or max(1.0, abs(maximum) * 0.05)
    return minimum - margin, maximum + margin
