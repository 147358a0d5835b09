"""A transformer for each kind of column. It is fitted on training rows only, and stored in the model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.sparse_matrix import SparseRows
from glassbead.inputs.table import MISSING_CODE
from glassbead.preprocessing.tokens import select_tokens_by_chi_squared, tokenise_column

if TYPE_CHECKING:
    from glassbead.inputs.table import Column

#: One number for each row, with NaN for missing; or each row's tokens.
type FeatureValues = Array | SparseRows

#: The period of each date part. They count from 0: Monday, January, midnight.
DATE_PART_PERIODS = {"weekday": 7, "month": 12, "hour": 24}
#: The span of the training dates, in days, above which a date part has repeated and becomes a feature.
MIN_DATE_SPANS = {"weekday": 14, "month": 400, "hour": 1}
MAX_Z_SCORE = 100.0
#: A category with more labels is sparse. Sparse features come last, and saved models depend on that order.
MAX_DENSE_LABELS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Transformer(ABC):
    """Extracts one feature from a column. Each subclass has a `fit` class method.

    Attributes:
        feature_type: The stored type: number, date, label, words, or a key of DATE_PART_PERIODS.
        has_missing: Whether training had missing values, which then have an indicator input of their own.
    """

    column_name: str
    feature_type: str
    has_missing: bool = False

    @property
    def feature_name(self) -> str:
        return self.column_name

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns that the feature has in a FeatureMatrix."""

    @property
    def is_sparse(self) -> bool:
        return False

    @abstractmethod
    def transform(self, column: Column, rows: Array | slice = slice(None)) -> FeatureValues:
        """Return the feature's values for `rows` of `column`."""

    def encode_values(self, values: Any) -> list[Array] | SparseRows:
        """Convert the result of `transform` to FeatureMatrix columns. By default, one-hot encode it."""
        if not self.is_sparse:
            return [values == np.arange(self.width)[:, None]]
        is_present = ~np.isnan(values)
        return SparseRows(values[is_present].astype(np.intp), is_present.astype(np.intp), self.width)

    def to_archive(self) -> dict[str, Any]:
        """Return the JSON values for a model file, which has the same keys for every feature type."""
        return {
            "column": self.column_name,
            "part": self.feature_type,
            "gaps": self.has_missing,
            "centre": 0.0,
            "spread": 1.0,
            "labels": [],
            "seen": [],
        }


@dataclass(frozen=True, eq=False, repr=False)
class NumberTransformer(Transformer):
    """Standardises a number, or a date as days since 1970. `training_range` is (min, max), or empty."""

    mean: float = 0.0
    scale: float = 1.0
    training_range: Sequence[float] = ()

    @classmethod
    def fit(cls, column: Column, rows: Array) -> Self:
        values = _select_finite(column.values[rows])
        training_range = (float(values.min()), float(values.max())) if len(values) else ()
        mean, scale = compute_mean_and_scale(values)
        return cls(column.name, column.kind, len(values) < len(rows), mean, scale, training_range)

    @property
    def width(self) -> int:
        return 1 + self.has_missing

    def transform(self, column: Column, rows: Array | slice = slice(None)) -> Array:
        return _read_numeric_values(column, self.feature_type, rows)

    def encode_values(self, values: Array) -> list[Array]:
        is_missing = np.isnan(values)
        with np.errstate(over="ignore"):
            z_scores = ((values - self.mean) / self.scale).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
        imputed = np.where(is_missing, 0, z_scores)
        return [imputed, is_missing] if self.has_missing else [imputed]

    def to_archive(self) -> dict[str, Any]:
        fitted = {"centre": self.mean, "spread": self.scale, "seen": list(self.training_range)}
        return super().to_archive() | fitted


@dataclass(frozen=True, eq=False, repr=False)
class DatePartTransformer(Transformer):
    """Extracts the weekday, month or hour of a date."""

    @classmethod
    def fit(cls, column: Column, rows: Array) -> list[Self]:
        """Return a transformer for each date part that varies and repeats within `rows`."""
        days = _select_finite(column.values[rows])
        return [
            cls(column.name, date_part)
            for date_part, min_span in MIN_DATE_SPANS.items()
            if len(days) and np.ptp(days) > min_span and np.ptp(extract_date_part(days, date_part))
        ]

    @property
    def feature_name(self) -> str:
        return f"{self.feature_type} of {self.column_name}"

    @property
    def width(self) -> int:
        return DATE_PART_PERIODS[self.feature_type] + self.has_missing

    def transform(self, column: Column, rows: Array | slice = slice(None)) -> Array:
        return extract_date_part(_read_numeric_values(column, "date", rows), self.feature_type)


@dataclass(frozen=True, eq=False, repr=False)
class CategoryTransformer(Transformer):
    """Maps a label to its index in `labels`, and an unknown label to NaN.

    A missing value maps to `len(labels)` if `has_missing`, and otherwise to NaN.
    """

    labels: Sequence[str] = ()

    @classmethod
    def fit(cls, column: Column, rows: Array, max_labels: int) -> Self:
        """Select the `max_labels` most frequent labels."""
        counts = np.bincount(column.codes[rows] + 1, minlength=1)
        missing_count, label_counts = counts[0], counts[1:]
        frequent_codes = np.argsort(-label_counts, kind="stable")[:max_labels].tolist()
        labels = [column.labels[code] for code in frequent_codes if label_counts[code]]
        return cls(column.name, "label", bool(missing_count), labels)

    @property
    def width(self) -> int:
        return len(self.labels) + self.has_missing

    @property
    def is_sparse(self) -> bool:
        return len(self.labels) > MAX_DENSE_LABELS

    def transform(self, column: Column, rows: Array | slice = slice(None)) -> Array:
        codes = column.match_labels(self.labels)[rows]
        fallback = np.where((codes == MISSING_CODE) & self.has_missing, len(self.labels), np.nan)
        return np.where(codes >= 0, codes, fallback)

    def to_archive(self) -> dict[str, Any]:
        return super().to_archive() | {"labels": list(self.labels)}


@dataclass(frozen=True, eq=False, repr=False)
class TextTransformer(Transformer):
    """Maps a text to a binary bag of the tokens in `vocabulary`."""

    vocabulary: Sequence[str] = ()

    @classmethod
    def fit(cls, column: Column, rows: Array, targets: Array, max_tokens: int) -> Self:
        vocabulary = select_tokens_by_chi_squared(column, rows, targets, max_tokens)
        return cls(column.name, "words", vocabulary=vocabulary)

    @property
    def width(self) -> int:
        return len(self.vocabulary)

    @property
    def is_sparse(self) -> bool:
        return True

    def transform(self, column: Column, rows: Array | slice = slice(None)) -> SparseRows:
        documents, column_vocabulary = tokenise_column(column)
        new_indices = np.full(documents.width + 1, -1)  # the last item absorbs tokens that the column lacks
        new_indices[[column_vocabulary.get(token, -1) for token in self.vocabulary]] = np.arange(self.width)
        return documents.take(np.arange(len(column))[rows]).remap_columns(new_indices, self.width)

    def encode_values(self, values: SparseRows) -> SparseRows:
        return values

    def to_archive(self) -> dict[str, Any]:
        return super().to_archive() | {"labels": list(self.vocabulary)}


def load_transformer(entry: Mapping[str, Any]) -> Transformer:
    """Return the transformer whose `to_archive` gave `entry`. Raise ValueError if it is invalid."""
    column_name, feature_type, has_missing = str(entry["column"]), entry["part"], bool(entry["gaps"])
    mean, scale = float(entry["centre"]), float(entry["spread"])
    labels, training_range = [str(label) for label in entry["labels"]], entry["seen"]
    if not math.isfinite(mean):
        raise ValueError(f"centre must be finite; got {mean}")
    if not 0 < scale < math.inf:
        raise ValueError(f"spread must be positive and finite; got {scale}")
    if len(training_range) not in (0, 2) or not np.isfinite(training_range).all():
        raise ValueError(f"seen must be empty or two finite numbers; got {training_range}")
    if feature_type == "label":
        return CategoryTransformer(column_name, feature_type, has_missing, labels)
    if feature_type == "words":
        if has_missing:
            raise ValueError("gaps must be false for part='words'; got true")
        return TextTransformer(column_name, feature_type, vocabulary=labels)
    if labels:
        raise ValueError(f"labels must be empty for part={feature_type!r}; got {len(labels)} labels")
    if feature_type in ("number", "date"):
        return NumberTransformer(column_name, feature_type, has_missing, mean, scale, training_range)
    if feature_type in DATE_PART_PERIODS:
        return DatePartTransformer(column_name, feature_type, has_missing)
    raise ValueError(f"part must be number, date, label, words, weekday, month or hour; got {feature_type!r}")


def extract_date_part(days: Array, date_part: str) -> Array:
    """Return the weekday, month or hour of each of `days`, counted from 0, with NaN for missing."""
    is_missing = np.isnan(days)
    hours = np.floor(np.where(is_missing, 0, days) * 24 + 1e-7).astype(np.int64)  # 13:00, not 12:59.999…
    if date_part == "month":
        elapsed = (hours // 24).view("M8[D]").astype("M8[M]").view(np.int64)
    elif date_part == "weekday":
        elapsed = hours // 24 + 3  # 1970-01-01 was a Thursday
    else:
        elapsed = hours
    values: Array = np.where(is_missing, np.nan, elapsed % DATE_PART_PERIODS[date_part])
    return values


def compute_mean_and_scale(values: Array) -> tuple[float, float]:
    """Return the mean and the standard deviation. The scale of constant `values` is 1."""
    magnitude = float(np.abs(values).max(initial=0))
    if not magnitude:
        return 0.0, 1.0
    if values.min() == values.max():
        return float(values[0]), 1.0
    normalised = values / magnitude  # so that no square overflows
    return float(normalised.mean()) * magnitude, float(normalised.std()) * magnitude or 1.0


def _select_finite(values: Array) -> Array:
    finite_values: Array = values[np.isfinite(values)]
    return finite_values


def _read_numeric_values(column: Column, kind: str, rows: Array | slice) -> Array:
    values = column.convert_kind(kind).values[rows]
    return np.where(np.isfinite(values), values, np.nan)
