"""Decoded rows near either end of a table, and the profile of a typical data row."""

import re
from collections import Counter
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from glassbead.inputs.tables.cell_index import CellIndex
from glassbead.inputs.tables.cells import to_pattern
from glassbead.inputs.tables.dates import infer_date_format
from glassbead.inputs.tables.labels import is_missing_marker
from glassbead.inputs.tables.numbers import infer_number_format

MAX_PROFILE_ROWS = 16
MAX_DECODED_COLUMNS = 100
UNIT_PLACEHOLDERS = {"", "unit", "units", "text", "string", "none"}  # a units row's cells in text columns
HORIZONTAL_RULE_REGEX = re.compile(r"```.*|[-=_*~+:| ]{3,}")
ANNOTATION_REGEX = re.compile(
    r"©|\(c\) |sep=|.*:$|\(?\d+ rows?\b|\*+ ?\w"
    r"|(source|notes?|quelle|stand|fuente|date|title|report|user|author|filters?)\b[^:]{0,20}: "
    r"|copyright\b.|(generated|exported|downloaded|printed|last updated)(:| by| on| at| from| with| \d)",
    re.IGNORECASE,
)


def infer_cell_kind(text: str) -> str:
    """Return "number", "date", "text", or "" for a missing value."""
    if is_missing_marker(text):
        return ""
    pattern = to_pattern(text[:100])
    if infer_number_format(pattern):
        return "number"
    return "date" if infer_date_format(pattern) else "text"


class Row:
    """The first MAX_DECODED_COLUMNS cells of one row, decoded on demand."""

    def __init__(self, cell_index: CellIndex, index: int) -> None:
        self.cell_index = cell_index
        self.index = index

    @cached_property
    def cells(self) -> list[str]:
        return self.cell_index.get_row(self.index, MAX_DECODED_COLUMNS)

    @cached_property
    def non_empty_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def non_empty_count(self) -> int:
        return len(self.non_empty_cells)

    @cached_property
    def width(self) -> int:
        """The cell count without trailing empty cells."""
        return max((column for column, cell in enumerate(self.cells, 1) if cell), default=0)

    @cached_property
    def kinds(self) -> list[str]:
        return list(map(infer_cell_kind, self.cells))

    @property
    def is_horizontal_rule(self) -> bool:
        """Whether the row is a line of dashes or a code fence."""
        cells = self.non_empty_cells
        return bool(cells) and all(HORIZONTAL_RULE_REGEX.fullmatch(cell) for cell in cells)

    @property
    def is_comment(self) -> bool:
        """Whether the row starts with a # that is neither a column name nor part of a value."""
        first_cell = self.cells[0]
        return first_cell.startswith(("# ", "##")) or (first_cell == "#" and self.cell_index.separator == " ")

    @property
    def is_annotation(self) -> bool:
        """Whether the row is a horizontal rule or a comment, or starts like metadata or a footnote."""
        if self.is_horizontal_rule or self.is_comment:
            return True
        return bool(self.non_empty_cells and ANNOTATION_REGEX.match(self.non_empty_cells[0][:200]))


class KindCounts(NamedTuple):
    """How many of a row's cells in number and date columns have, and do not have, the column's kind."""

    matches: int
    mismatches: int


class RowProfile(NamedTuple):
    """A typical data row: each column's most frequent cell kind, and the median count of non-empty cells."""

    kinds: list[str]
    non_empty_count: int

    @property
    def is_first_column_numeric(self) -> bool:
        return self.kinds[0] in ("number", "date")

    @property
    def is_all_text(self) -> bool:
        return not {"number", "date"}.intersection(self.kinds)

    def compare_kinds(self, row: Row) -> KindCounts:
        is_match = [
            expected == actual
            for expected, actual in zip(self.kinds, row.kinds, strict=False)
            if expected in ("number", "date") and actual
        ]
        return KindCounts(is_match.count(True), is_match.count(False))

    def is_full_width(self, row: Row) -> bool:
        """Return whether `row` has enough non-empty cells to be a header or data, rather than a title."""
        count = row.non_empty_count
        has_unnamed_index = count > 0 and count == self.non_empty_count - 1 and not row.cells[0]
        return (2 * count > self.non_empty_count or has_unnamed_index) and not row.is_horizontal_rule

    def is_header_like(self, row: Row) -> bool:
        """Return whether `row` is full width and has only text in the number and date columns."""
        matches, mismatches = self.compare_kinds(row)
        return self.is_full_width(row) and not matches and mismatches > 0

    def is_units_row(self, row: Row) -> bool:
        """Return whether `row` has short text in numeric columns, and placeholders in text columns."""
        matches, mismatches = self.compare_kinds(row)
        # These are also missing-value markers: "-", and one or two letters in brackets, such as (kg).
        has_only_markers = bool(row.non_empty_cells) and all(
            cell == "-" or cell[0] + cell[-1] in ("()", "[]") for cell in row.non_empty_cells
        )
        if matches or "date" in row.kinds or not (mismatches or has_only_markers):
            return False
        return all(
            not cell_kind
            or cell[0] + cell[-1] in ("()", "[]")
            or (cell.lower() in UNIT_PLACEHOLDERS if column_kind == "text" else len(cell) <= 20)
            for column_kind, cell, cell_kind in zip(self.kinds, row.cells, row.kinds, strict=False)
        )


def build_profile(rows: list[Row]) -> RowProfile:
    """Profile the last rows of the first contiguous block that is about as wide as the median row."""
    rows = [row for row in rows if not row.is_annotation] or rows
    multi_cell_rows = [row for row in rows if row.non_empty_count > 1]
    if len(multi_cell_rows) > 1 or rows[0] in multi_cell_rows:
        rows = multi_cell_rows
    median_width = _compute_median_width(rows)
    for _, group in groupby(enumerate(rows), lambda pair: pair[1].index - pair[0]):
        block = [row for _, row in group]
        if len(block) > 3 and 2 * _compute_median_width(block) > median_width:
            rows = block
            break
    sample = rows[max(1, min(len(rows) // 2, len(rows) - 3)) :][-MAX_PROFILE_ROWS:] or rows
    kinds = []
    for column in range(max(len(row.cells) for row in sample)):
        counts = Counter(row.kinds[column] for row in sample if column < len(row.cells) and row.kinds[column])
        kinds.append(max(("number", "date", "text"), key=counts.__getitem__) if counts else "")
    return RowProfile(kinds, _compute_median_width(sample))


def _compute_median_width(rows: list[Row]) -> int:
    """Return the upper median of the rows' non-empty cell counts."""
    return sorted(row.non_empty_count for row in rows)[len(rows) // 2]
