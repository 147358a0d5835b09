"""A table of named columns, each of numbers, dates, categories or text.

Exported models read a row by the same two rules:
- A date is days since 1970-01-01 in UTC, with the time of day as a fraction. Its text is ISO 8601,
  and is taken as UTC if it has no time zone.
- A value matches the label that it equals, or else the first label with the same comparison key.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.errors import InputError
from glassbead.formatting import format_list

# "x as x" re-exports a name: the other packages import these from here.
from glassbead.inputs.tables.column_types import MISSING_CODE as MISSING_CODE
from glassbead.inputs.tables.column_types import UNKNOWN_CODE as UNKNOWN_CODE
from glassbead.inputs.tables.column_types import CellFormat
from glassbead.inputs.tables.column_types import ColumnKind as ColumnKind
from glassbead.inputs.tables.column_types import find_name_index as find_name_index
from glassbead.inputs.tables.column_types import get_label_key as get_label_key
from glassbead.inputs.tables.column_types import get_name_key as get_name_key

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.inputs.tables.cells import Cells
    from glassbead.inputs.tables.column_parser import ColumnParser, ParsedColumn

MAX_LISTED_NAMES = 30  # in an error message
MILLISECONDS_PER_DAY = 86_400_000


def serialise_number(value: float) -> str:
    """Return the shortest text that parses back to `value`: 3, 0.1, 1e+21."""
    return repr(value).removesuffix(".0")


def infer_date_unit(days: NDArray[np.float64]) -> Any:
    """Return the coarsest numpy unit ("D", "s" or "ms") that represents all of `days`."""
    milliseconds = _to_milliseconds(days)
    if (milliseconds % 1000).any():
        return "ms"
    return "s" if (milliseconds % MILLISECONDS_PER_DAY).any() else "D"


def format_iso_dates(days: NDArray[np.float64], unit: Any = None) -> list[str]:
    """Format `days` as ISO 8601 in `unit` (by default the coarsest exact one), and NaN as ""."""
    iso_dates = np.datetime_as_string(_to_milliseconds(days).view("M8[ms]"), unit or infer_date_unit(days))
    texts: list[str] = np.where(np.isnan(days), "", iso_dates).tolist()
    return texts


def _to_milliseconds(days: NDArray[np.float64]) -> Any:
    return np.rint(np.where(np.isnan(days), 0, days) * MILLISECONDS_PER_DAY).astype(np.int64)


@dataclass(eq=False, repr=False)
class Column:
    """A named column of one kind.

    Attributes:
        values: For numbers and dates, each row's value; NaN if it is missing.
        codes: For categories and text, each row's index in `labels`; -1 if it is missing.
        strays: The rows that are missing because the cell is neither a valid number (or date) nor a
            missing-value marker.
        source: The original cells, if the column was parsed from text.
        parser: The parser that read `source`, which holds the file's decimal mark and date order.
        cell_format: The column's own decimal mark, unit and date order.
    """

    name: str
    kind: ColumnKind
    values: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    codes: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    labels: Sequence[str] = ()
    unparsed_rows: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    source: Cells | None = None
    parser: ColumnParser | None = None
    cell_format: CellFormat = field(default_factory=CellFormat)

    @classmethod
    def from_parsed(cls, name: str, parsed: ParsedColumn, source: Cells, parser: ColumnParser) -> Column:
        """Wrap the result of parsing `source` with `parser`."""
        return cls(
            name,
            parsed.kind,
            parsed.values,
            parsed.codes,
            parsed.labels,
            parsed.unparsed_rows,
            source,
            parser,
            parsed.cell_format,
        )

    def __len__(self) -> int:
        return len(self.values if self.is_numeric else self.codes)

    def __repr__(self) -> str:
        return f"<Column {self.name!r}: {self.kind}, {len(self):,} rows>"

    @property
    def is_numeric(self) -> bool:
        """Whether the column uses `values` rather than `codes`."""
        return self.kind in ("number", "date")

    @property
    def missing_mask(self) -> NDArray[np.bool_]:
        """A mask of the rows with a missing value."""
        return np.isnan(self.values) if self.is_numeric else self.codes < 0

    @property
    def has_string_objects(self) -> bool:
        """Whether any value arrived as a string from a source with types: Python, JSON or a workbook."""
        from glassbead.inputs.tables.cell_index import NUMERIC_PREFIX, UNIT_SEPARATOR

        if self.source is None or self.source.cell_index.separator != UNIT_SEPARATOR:
            return False
        starts, _ = self.source.select_rows(~self.missing_mask).get_spans()
        return bool(
            (np.frombuffer(self.source.cell_index.data, np.uint8)[starts] != ord(NUMERIC_PREFIX)).any()
        )

    def cells(self) -> list[str]:
        """Return each row's normalised text: a plain number, an ISO date, a label, or "" if missing."""
        if self.kind == "date":
            return format_iso_dates(self.values)
        if self.kind == "number":
            return [serialise_number(value) if value == value else "" for value in self.values.tolist()]
        return [self.labels[code] if code >= 0 else "" for code in self.codes.tolist()]

    def select_rows(self, rows: Any) -> Column:
        """Select `rows`: indices, a mask or a slice."""
        source = None if self.source is None else self.source.select_rows(rows)
        if not self.is_numeric:
            return replace(self, codes=self.codes[rows], source=source)
        is_unparsed = np.zeros(len(self), bool)
        is_unparsed[self.unparsed_rows] = True
        column = replace(self, values=self.values[rows], source=source)
        column.unparsed_rows = np.flatnonzero(is_unparsed[rows])
        return column

    def drop_unused_labels(self) -> Column:
        """Return the column with only the labels that its rows have."""
        if self.is_numeric:
            return self
        used_codes, codes = np.unique(np.append(self.codes, np.int32(MISSING_CODE)), return_inverse=True)
        labels = [self.labels[code] for code in used_codes[1:].tolist()]
        return replace(self, codes=(codes[:-1] - 1).astype(np.int32), labels=labels)

    def convert_kind(self, kind: str) -> Column:
        """Parse the original cells again as `kind`. Cells that fail become missing, unparsed rows."""
        if kind == self.kind:
            return self
        # Imported lazily, because loading a model needs Column but not the parser.
        from glassbead.inputs.tables.column_parser import ColumnParser
        from glassbead.inputs.tables.options import ReaderOptions, parse_kind

        source = self.get_source()
        parser = (self.parser or ColumnParser(ReaderOptions())).copy_formats()
        parsed = parser.parse_column(self.name, source, parse_kind(kind))
        return Column.from_parsed(self.name, parsed, source, parser)

    def get_source(self) -> Cells:
        """Return the original cells; or, if there are none, cells that parse back to the values."""
        from glassbead.inputs.tables.records import index_column

        if self.source is not None:
            return self.source
        return index_column(self.values.tolist() if self.kind == "number" else self.cells())

    def match_labels(self, labels: Sequence[str]) -> NDArray[np.int32]:
        """Return each row's index in a model's `labels`: -1 if it is missing, and -2 if it is unknown.

        The column can be of any kind.
        """
        column = self.convert_kind("category") if self.is_numeric else self
        codes_by_label = {label: code for code, label in enumerate(labels)}
        codes_by_key = {get_label_key(label): code for code, label in reversed(list(enumerate(labels)))}
        code_map = [
            codes_by_label.get(label, codes_by_key.get(get_label_key(label), UNKNOWN_CODE))
            for label in column.labels
        ]
        codes = np.array([*code_map, MISSING_CODE], np.int32)[column.codes]
        if self.source is not None:  # a missing-value marker in this file, such as NA, can be a model's label
            missing_rows = np.flatnonzero(codes == MISSING_CODE)
            marker_codes, markers = self.source.select_rows(missing_rows).factorise()
            code_map = [
                codes_by_label.get(marker, MISSING_CODE) if marker else MISSING_CODE for marker in markers
            ]
            codes[missing_rows] = np.array(code_map, np.int32)[marker_codes]
        return codes


@dataclass(eq=False, repr=False)
class Table:
    """Equally long columns.

    Attributes:
        notes: What the reader dropped or changed.
        format: A description of the file's encoding, separator and value formats.
        sheets: The names of all sheets, if the file is a workbook.
    """

    columns: Sequence[Column]
    notes: Sequence[str] = ()
    format: str = ""
    sheets: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<Table of {self.rows:,} rows: {', '.join(self.names)}>"

    @property
    def rows(self) -> int:
        """The row count."""
        return len(self.columns[0]) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find_column(self, name: str) -> Column | None:
        """Return the column called `name`, ignoring letter case and whitespace, or None."""
        index = find_name_index(self.names, name)
        return None if index is None else self.columns[index]

    def column(self, name: str) -> Column:
        """Return the column called `name`, ignoring letter case and whitespace, or raise InputError."""
        column = self.find_column(name)
        if column is None:
            raise make_unknown_column_error(self.names, name)
        return column

    def select_rows(self, rows: Any) -> Table:
        """Select `rows`: indices, a mask or a slice."""
        return replace(self, columns=[column.select_rows(rows) for column in self.columns])

    def iterate_batches(self, batch_size: int) -> Iterator[tuple[slice, Table]]:
        """Yield each batch of rows with its slice. An empty table has one empty batch."""
        for start in range(0, max(self.rows, 1), batch_size):
            rows = slice(start, start + batch_size)
            yield rows, Table([column.select_rows(rows).drop_unused_labels() for column in self.columns])


def make_unknown_column_error(names: Sequence[str], name: str) -> InputError:
    """Return the error for a column `name` that is not in `names`."""
    return InputError(
        f"There is no column called {name!r}. There are: {format_list(names, max_items=MAX_LISTED_NAMES)}."
    )
