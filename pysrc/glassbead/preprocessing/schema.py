"""How a model's columns were written in its training table. New rows are parsed by the same formats."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

import numpy as np

from glassbead.inputs.table import Column, ColumnKind
from glassbead.inputs.tables.labels import LABEL_MISSING_MARKERS
from glassbead.inputs.tables.options import COLUMN_KINDS

type Label = str | int | float | bool
type LabelType = Literal["string", "integer", "number", "boolean"]

LABEL_TYPES = ("string", "integer", "number", "boolean")
INTEGER_LABEL_REGEX = re.compile(r"0|-?[1-9][0-9]{0,14}")  # exact in JavaScript too
NUMBER_LABEL_REGEX = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
MAX_SAMPLED_VALUES = 1000
#: A column of plain numbers whose median magnitude is at most this holds fractions, so that 12% is 0.12.
MAX_FRACTION_MAGNITUDE = 1.0


@dataclass(frozen=True)
class ColumnSchema:
    """One input column. An empty format is one that the training table did not show.

    Attributes:
        decimal_mark: "." or ",", for numbers such as 1,250 that are valid with either.
        unit: The unit or currency of the training cells. A cell with another unit is unreadable.
        date_order: "day-first" or "month-first", for dates such as 03/04/2024.
        missing_markers: The cells that are missing values, besides the reader's defaults.
        not_missing: The reader's default markers that are values in this column.
        magnitude: The median absolute non-zero value to one digit, or 0. It tells 0.12 from 12 percent.
        has_percent_format: Whether the training cells were a workbook's percent cells.
    """

    name: str
    kind: ColumnKind
    decimal_mark: str = ""
    unit: str = ""
    date_order: str = ""
    missing_markers: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    magnitude: float = 0.0
    has_percent_format: bool = False

    @classmethod
    def from_column(cls, column: Column) -> Self:
        magnitude = compute_magnitude(column) if column.kind == "number" else 0.0
        parser, cell_format = column.parser, column.cell_format
        if parser is None:
            return cls(column.name, column.kind, magnitude=magnitude)
        options = parser.options
        decimal_mark = cell_format.decimal_mark or options.decimal or get_only_item(parser.decimal_marks)
        date_order = cell_format.date_order or options.date_order or get_only_item(parser.date_orders)
        return cls(
            column.name,
            column.kind,
            decimal_mark if column.kind == "number" else "",
            cell_format.unit,
            date_order if column.kind == "date" else "",
            tuple(options.missing),
            tuple(sorted({*options.not_missing, *LABEL_MISSING_MARKERS.intersection(column.labels)})),
            magnitude,
            cell_format.has_percent_format,
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            str(stored["name"]),
            cast("ColumnKind", _get_choice(stored, "kind", COLUMN_KINDS)),
            _get_choice(stored, "decimal_mark", ("", ".", ",")),
            str(stored["unit"]),
            _get_choice(stored, "date_order", ("", "day-first", "month-first")),
            tuple(map(str, stored["missing_markers"])),
            tuple(map(str, stored["not_missing"])),
            float(stored["magnitude"]),
            bool(stored["has_percent_format"]),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "decimal_mark": self.decimal_mark,
            "unit": self.unit,
            "date_order": self.date_order,
            "missing_markers": list(self.missing_markers),
            "not_missing": list(self.not_missing),
            "magnitude": self.magnitude,
            "has_percent_format": self.has_percent_format,
        }

    @property
    def holds_fractions(self) -> bool:
        """Whether a cell of 12% means 0.12, as it does for a workbook's percent cells."""
        return not self.unit and (self.has_percent_format or 0 < self.magnitude <= MAX_FRACTION_MAGNITUDE)

    def localise_number(self, text: str) -> str:
        """Convert `text`, which has a decimal point and no grouping, to this column's decimal mark."""
        return text.replace(".", self.decimal_mark or ".")


@dataclass(frozen=True)
class TableSchema:
    """A model's input columns, and the type in which it returns labels."""

    columns: tuple[ColumnSchema, ...]
    label_type: LabelType = "string"

    @classmethod
    def from_columns(cls, inputs: Iterable[Column], label_type: LabelType = "string") -> Self:
        return cls(tuple(map(ColumnSchema.from_column, inputs)), label_type)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(tuple(map(ColumnSchema.from_dict, stored["columns"])), load_label_type(stored))

    def to_dict(self) -> dict[str, Any]:
        return {"columns": [column.to_dict() for column in self.columns], "label_type": self.label_type}

    def select_columns(self, kinds_by_name: Mapping[str, str]) -> Self:
        """Return the schema of the given columns. One that is not in this schema gets no formats."""
        known = {(column.name, column.kind): column for column in self.columns}
        keys = [(name, cast("ColumnKind", kind)) for name, kind in kinds_by_name.items()]
        return type(self)(tuple(known.get(key) or ColumnSchema(*key) for key in keys), self.label_type)


def infer_label_type(labels: Sequence[str], column: Column | None = None) -> LabelType:
    """Return the type of `labels`. If they came from the strings of `column`, they stay strings.

    A text file has no types, so its labels are converted if nothing is lost: 1 and true, but not 01 or 1.10.
    """
    if column is not None and column.has_string_objects:
        return "string"
    label_type: LabelType
    if all(label.lower() in ("true", "false") for label in labels):
        label_type = "boolean"
    elif all(map(INTEGER_LABEL_REGEX.fullmatch, labels)):
        label_type = "integer"
    elif all(map(_is_exact_number, labels)):
        label_type = "number"
    else:
        return "string"
    return label_type if len(set(convert_labels(labels, label_type))) == len(labels) else "string"


def convert_labels(labels: Iterable[str], label_type: LabelType) -> list[Label]:
    if label_type == "boolean":
        return [label.lower() == "true" for label in labels]
    return list(map({"string": str, "integer": int, "number": float}[label_type], labels))


def load_label_type(stored: Mapping[str, Any]) -> LabelType:
    """Return the validated "label_type" of `stored`. Models from release 0.1.0 have none."""
    if "label_type" not in stored:
        return "string"
    return cast("LabelType", _get_choice(stored, "label_type", LABEL_TYPES))


def compute_magnitude(column: Column) -> float:
    """Return the median absolute non-zero value of a number column, to one significant digit; or 0."""
    values = np.abs(column.values[:: len(column) // MAX_SAMPLED_VALUES + 1])
    values = np.sort(values[(values > 0) & (values < 1e300)])
    return float(f"{values[len(values) // 2]:.0e}") if len(values) else 0.0


def get_only_item(items: set[str]) -> str:
    """Return the item of a set that has exactly one, and otherwise ""."""
    return min(items) if len(items) == 1 else ""


def _is_exact_number(label: str) -> bool:
    if not NUMBER_LABEL_REGEX.fullmatch(label):
        return False
    return abs(float(label)) < 1e15 and repr(float(label)) in (label, f"{label}.0")


def _get_choice(stored: Mapping[str, Any], key: str, choices: Sequence[str]) -> str:
    if stored[key] not in choices:
        raise ValueError(f"{key} must be one of {choices}; got {stored[key]!r}")
    return str(stored[key])
