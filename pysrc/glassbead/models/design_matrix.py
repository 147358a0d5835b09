"""The encoding of a table's columns as the terms of a regression model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_number
from glassbead.inputs.table import MISSING_CODE, UNKNOWN_CODE, Column, format_iso_dates
from glassbead.preprocessing.column_filters import find_one_off_codes

MAX_DEGREE = 20
MAX_STORED_LABELS = 5000
type RowWarnings = Iterator[tuple[Any, str]]  # a row mask or row indices, and the message for those rows


@dataclass(eq=False, repr=False)
class NumericFeature:
    """A column of numbers or dates, encoded as the powers of (value − centre) / scale.

    Powers of the raw values would be ill-conditioned. `scale` is a power of two and `centre` a multiple
    of scale / 16, so that the shift loses little precision. A missing value is imputed as `mean`, or has
    an indicator term if `has_missing_indicator`. Reported parameters count dates from `origin`.
    """

    name: str
    kind: str
    minimum: float
    maximum: float
    mean: float
    origin: float
    centre: float
    scale: float
    degree: int
    has_missing_indicator: bool

    @classmethod
    def from_column(cls, column: Column, degree: int = 1, centred: bool = True) -> Self:
        missing_mask = column.missing_mask
        has_missing = bool(missing_mask.any())
        values = column.values[~missing_mask] if has_missing else column.values
        minimum, maximum, mean = float(values.min()), float(values.max()), float(values.mean())
        origin = float(math.floor(minimum)) if column.kind == "date" else 0.0
        centre = (mean if minimum < maximum else minimum) if centred else origin
        scale = 2.0 ** math.frexp(max(maximum - centre, centre - minimum))[1]
        if centred and minimum < maximum:
            centre = round(centre / scale * 16) * scale / 16
        return cls(
            column.name, column.kind, minimum, maximum, mean, origin, centre, scale, degree, has_missing
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        name, kind, degree = str(stored["name"]), stored["kind"], stored["degree"]
        statistics = {key: float(stored[key]) for key in ("low", "high", "mean", "origin", "centre", "scale")}
        minimum, maximum, mean, origin, centre, scale = statistics.values()
        if kind not in ("number", "date"):
            raise ValueError(f"kind of input {name!r} must be number, date or category; got {kind!r}")
        if not math.isfinite(sum(statistics.values())):
            raise ValueError(f"statistics of input {name!r} must be finite; got {statistics}")
        if scale <= 0:
            raise ValueError(f"scale of input {name!r} must be positive; got {scale}")
        if not 1 <= degree <= MAX_DEGREE:
            raise ValueError(f"degree of input {name!r} must be 1 to {MAX_DEGREE}; got {degree}")
        return cls(
            name, kind, minimum, maximum, mean, origin, centre, scale, int(degree), bool(stored["gap"])
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "low": self.minimum,
            "high": self.maximum,
            "mean": self.mean,
            "origin": self.origin,
            "centre": self.centre,
            "scale": self.scale,
            "degree": self.degree,
            "gap": self.has_missing_indicator,
        }

    @cached_property
    def term_names(self) -> list[str]:
        variable = base = self.name
        if self.kind == "date":
            variable = f"days from {self.format_value(self.origin)} to {self.name}"
            base = f"({variable})"
        names = [variable, *(f"{base}^{power}" for power in range(2, self.degree + 1))]
        return [*names, f"{self.name} is missing"] if self.has_missing_indicator else names

    def format_value(self, value: float) -> str:
        return format_iso_dates(np.array([value]))[0] if self.kind == "date" else format_number(value, 6)

    def read_values(self, column: Column) -> FloatArray:
        return column.convert_kind(self.kind).values

    def write_terms(self, values: FloatArray, output: FloatArray) -> None:
        """Write one term to each row of `output`."""
        missing_mask = np.isnan(values)
        imputed = np.where(missing_mask, self.mean, values) if missing_mask.any() else values
        output[0] = (imputed - self.centre) / self.scale
        for power in range(1, self.degree):
            output[power] = output[power - 1] * output[0]
        if self.has_missing_indicator:
            output[:-1, missing_mask] = 0.0
            output[-1] = missing_mask

    def compute_unscaling_matrix(self) -> FloatArray:
        """Return the matrix from weights on [1, the terms] to weights on [1, the raw value's powers]."""
        matrix = np.eye(len(self.term_names) + 1)
        # Each power is the previous one times (value − centre) / scale.
        for power in range(1, self.degree + 1):
            previous = matrix[:, power - 1]
            matrix[:, power] = (np.roll(previous, 1) - (self.centre - self.origin) * previous) / self.scale
        if self.has_missing_indicator:  # for a missing value, both the scaled and the raw powers are zero
            matrix[-1, 1:-1] = -matrix[0, 1:-1]
        return matrix

    def find_warnings(self, column: Column, values: FloatArray) -> RowWarnings:
        training_range = f"{self.format_value(self.minimum)} to {self.format_value(self.maximum)}"
        outside_mask = (values < self.minimum) | (values > self.maximum)
        yield outside_mask, f"{self.name} is outside {training_range}, so this extrapolates"
        missing_mask = np.isnan(values)
        if missing_mask.any():
            unparsed_rows = column.convert_kind(self.kind).unparsed_rows
            missing_mask[unparsed_rows] = False
            suffix = "" if self.has_missing_indicator else ", so its mean is used"
            yield unparsed_rows, f"{self.name} is not a {self.kind}{suffix}"
            yield missing_mask, f"{self.name} is missing{suffix}"


@dataclass(eq=False, repr=False)
class CategoricalFeature:
    """A one-hot encoded column of labels. With `drop_first`, the intercept represents the first level.

    `frequencies` has the fraction of rows with each label, then with an infrequent label, then with a
    missing value. The last two levels have terms if they occurred; otherwise they are encoded as the
    frequency-weighted mean of the labels.
    """

    name: str
    labels: Sequence[str]
    frequencies: Sequence[float]
    drop_first: bool
    kind: str = "category"

    @classmethod
    def from_column(cls, column: Column, max_labels: int, drop_first: bool) -> Self:
        counts = np.bincount(column.codes + 1, minlength=len(column.labels) + 1)
        missing_count, counts = int(counts[0]), counts[1:]
        one_off_codes = set(find_one_off_codes(column))  # these must stay out of the model
        commonest_codes = np.argsort(-counts, kind="stable")[:max_labels].tolist()
        codes = [code for code in commonest_codes if counts[code] and code not in one_off_codes]
        codes.sort(key=column.labels.__getitem__)
        infrequent_count = counts.sum() - counts[codes].sum()
        frequencies = np.array([*counts[codes], infrequent_count, missing_count]) / len(column)
        return cls(column.name, [column.labels[code] for code in codes], frequencies.tolist(), drop_first)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        name = str(stored["name"])
        labels = [str(label) for label in stored["labels"]]
        frequencies = [float(frequency) for frequency in stored["shares"]]
        if len(labels) > MAX_STORED_LABELS:
            raise ValueError(f"input {name!r} has {len(labels)} labels; the limit is {MAX_STORED_LABELS}")
        if len(frequencies) != len(labels) + 2:
            raise ValueError(f"input {name!r} has {len(frequencies)} shares; expected {len(labels) + 2}")
        for frequency in frequencies:
            if not 0 <= frequency <= 1:
                raise ValueError(f"shares of input {name!r} must be in [0, 1]; got {frequency}")
        return cls(name, labels, frequencies, bool(stored["baseline"]))

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "labels": self.labels,
            "shares": self.frequencies,
            "baseline": self.drop_first,
        }

    @cached_property
    def encoded_levels(self) -> list[int]:
        """The indices in `frequencies` of the levels that have a term."""
        return [index for index, frequency in enumerate(self.frequencies) if frequency][self.drop_first :]

    @cached_property
    def term_names(self) -> list[str]:
        level_names = [*self.labels, "any other", "missing"]
        return [f"{self.name} is {level_names[index]}" for index in self.encoded_levels]

    @cached_property
    def encoding_matrix(self) -> FloatArray:
        """A column of terms for each level. The negative codes of unknown and missing values index it."""
        frequencies = np.array(self.frequencies)
        matrix = np.where(frequencies > 0, np.eye(len(frequencies)), frequencies[:, None])
        encoded: FloatArray = matrix[self.encoded_levels]
        return encoded

    def read_values(self, column: Column) -> Any:
        return column.match_labels(self.labels)

    def write_terms(self, values: Any, output: FloatArray) -> None:
        output[:] = self.encoding_matrix[:, values]

    def compute_unscaling_matrix(self) -> FloatArray:
        return np.eye(len(self.term_names) + 1)

    def find_warnings(self, column: Column, values: Any) -> RowWarnings:
        suffix = ", so the average label is used"
        description = "a rare or new label" if self.frequencies[UNKNOWN_CODE] else f"a new label{suffix}"
        yield values == UNKNOWN_CODE, f"{self.name} is {description}"
        yield (
            values == MISSING_CODE,
            f"{self.name} is missing{'' if self.frequencies[MISSING_CODE] else suffix}",
        )


type Feature = NumericFeature | CategoricalFeature


def load_feature(stored: Mapping[str, Any]) -> Feature:
    """Return the feature whose `to_dict` is `stored`. Invalid content raises an exception."""
    feature_class = CategoricalFeature if stored["kind"] == "category" else NumericFeature
    return feature_class.from_dict(stored)


class DesignMatrix:
    """The terms of a linear model: the intercept, then the terms of each feature in order."""

    def __init__(self, features: Sequence[Feature], has_intercept: bool) -> None:
        self.features = features
        self.has_intercept = has_intercept
        self.term_names = ["intercept"] if has_intercept else []
        self.term_slices: list[slice] = []
        for feature in features:
            start = len(self.term_names)
            self.term_names += feature.term_names
            self.term_slices.append(slice(start, len(self.term_names)))

    def build_matrix(self, feature_values: Sequence[Any], target: FloatArray | None = None) -> FloatArray:
        """Return X for each feature's values, or [X | y] if `target` is given."""
        columns = np.empty((len(self.term_names) + (target is not None), len(feature_values[0])))
        columns[: self.has_intercept] = 1.0
        with np.errstate(over="ignore", invalid="ignore"):
            for feature, term_slice, values in zip(
                self.features, self.term_slices, feature_values, strict=True
            ):
                feature.write_terms(values, columns[term_slice])
        if target is not None:
            columns[-1] = target
        return columns.T

    @cached_property
    def unscaling_matrix(self) -> FloatArray:
        """The matrix from weights on the scaled terms to coefficients in the columns' own units."""
        matrix = np.eye(len(self.term_names))
        for feature, term_slice in zip(self.features, self.term_slices, strict=True):
            with np.errstate(all="ignore"):
                block = feature.compute_unscaling_matrix()
            matrix[term_slice, term_slice] = block[1:, 1:]
            if self.has_intercept:
                matrix[0, term_slice] = block[0, 1:]
        return matrix
