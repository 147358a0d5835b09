"""Infer each column's kind, decimal mark and date order, and parse its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.tables.cell_index import UNIT_SEPARATOR
from glassbead.inputs.tables.cells import MAX_EXACT_DIGITS, CellPatterns, Cells, to_pattern
from glassbead.inputs.tables.column_types import MISSING_CODE, CellFormat, ColumnKind
from glassbead.inputs.tables.dates import convert_numbers_to_dates, infer_date_format, parse_dates
from glassbead.inputs.tables.labels import (
    find_canonical_labels,
    find_missing_markers,
    is_missing_marker,
    is_text_column,
    remap_codes,
)
from glassbead.inputs.tables.messages import MAX_EXAMPLES, format_examples, format_line_numbers, quote_text
from glassbead.inputs.tables.numbers import (
    NumberFormat,
    infer_number_format,
    parse_missing_numbers,
    parse_numbers,
)
from glassbead.inputs.tables.options import ReaderOptions

if TYPE_CHECKING:
    from numpy.typing import NDArray

SAMPLE_SIZE = 256  # cells sampled to rule out numbers and dates in a long column
MAX_UNPARSED_FRACTION = 0.2
MAX_ORDINAL_LEVELS = 10
DATE_NAME_REGEX = r"(?i)(?<![a-z])(date|datum|fecha)(?![a-z])"
TOTAL_LABELS = ("Total", "TOTAL", "Grand Total", "Insgesamt", "Gesamt")
DECIMAL_MARK_FIXES = {"Decimal point": {"decimal": "point"}, "Decimal comma": {"decimal": "comma"}}
DATE_ORDER_FIXES = {"Day first": {"date_order": "day-first"}, "Month first": {"date_order": "month-first"}}


class AmbiguousFormatError(InputError):
    """A column has two valid interpretations. The table's other columns may resolve the ambiguity."""


@dataclass(eq=False, repr=False)
class ParsedColumn:
    """The parser's output. The fields are those of `glassbead.inputs.table.Column`."""

    kind: ColumnKind
    values: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    codes: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    labels: Sequence[str] = ()
    unparsed_rows: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    cell_format: CellFormat = field(default_factory=CellFormat)


class ColumnParser:
    """Parses the columns of one table, and accumulates evidence of the file's formats.

    Attributes:
        decimal_marks: The decimal marks that the parsed columns used unambiguously.
        date_orders: The date orders that they used.
        is_final_pass: Whether the evidence is complete, so that an ambiguous column may rely on it.
        preferred_format: The decimal mark and date order for a column whose own cells do not decide them.
    """

    def __init__(
        self, options: ReaderOptions, is_final_pass: bool = False, preferred_format: CellFormat | None = None
    ) -> None:
        self.preferred_format = preferred_format or CellFormat()
        self.options = options
        self.is_final_pass = is_final_pass
        self.notes: list[str] = []
        self.decimal_marks: set[str] = set()
        self.date_orders: set[str] = set()
        self.missing_marker_counts: Counter[str] = Counter()
        self.units: set[str] = set()

    def parse_columns(self, columns: Sequence[tuple[str, Cells, ColumnKind | None]]) -> list[ParsedColumn]:
        """Parse each (name, cells, forced kind). Ambiguous columns are retried after all the others."""
        if self.options.verbatim:  # placeholders, whose cells are in `Column.source`
            return [
                ParsedColumn("text", codes=np.broadcast_to(np.int32(MISSING_CODE), len(cells)))
                for _, cells, _ in columns
            ]
        results: list[ParsedColumn | None] = []
        for column in columns:
            try:
                results.append(self.parse_column(*column))
            except AmbiguousFormatError:
                results.append(None)
        self.is_final_pass = True
        return [result or self.parse_column(*column) for result, column in zip(results, columns, strict=True)]

    def parse_column(self, name: str, cells: Cells, kind: ColumnKind | None = None) -> ParsedColumn:
        """Parse `cells` as `kind`, or as the inferred kind if it is None."""
        column = None
        is_forced = kind is not None
        if kind in ("number", "date") or not (is_forced or _is_clearly_non_numeric(cells)):
            patterns = CellPatterns(cells)
            if kind != "date":
                column = self._parse_numbers(name, patterns, is_forced)
            if column is not None and not is_forced and re.search(DATE_NAME_REGEX, name):
                days = convert_numbers_to_dates(column.values, cells.cell_index.serial_date_offset)
                is_missing = np.isnan(column.values)
                if np.array_equal(np.isnan(days), is_missing) and not is_missing.all():
                    self.notes.append(f"Read the numbers in {quote_text(name)} as dates.")
                    column = ParsedColumn("date", days, unparsed_rows=column.unparsed_rows)
            if kind != "number" and column is None:
                column = self._parse_dates(name, patterns, is_forced)
        return column or self._parse_labels(name, cells, kind)

    def copy_formats(self) -> ColumnParser:
        """Return a final-pass parser with the same options, decimal marks and date orders, and no notes."""
        parser = ColumnParser(self.options, is_final_pass=True)
        parser.decimal_marks = set(self.decimal_marks)
        parser.date_orders = set(self.date_orders)
        return parser

    def describe_formats(self) -> str:
        """Describe the decimal mark, date order, units and missing-value markers of the parsed columns."""
        sentences = []
        decimal_marks = {self.options.decimal} if self.options.decimal else self.decimal_marks
        if decimal_marks == {","}:
            sentences.append("The decimal mark is a comma.")
        if len(self.date_orders) == 1:
            sentences.append(f"Dates have the {min(self.date_orders).replace('-', ' ')}.")
        if self.units:
            sentences.append(f"Numbers are read without their {format_examples(sorted(self.units))}.")
        if marker_counts := self.missing_marker_counts.most_common():
            markers = [f"{quote_text(marker)} ({count:,})" for marker, count in marker_counts]
            sentences.append(f"Read as gaps: {format_examples(markers)}.")
        return " ".join(sentences)

    def _parse_numbers(self, name: str, patterns: CellPatterns, is_forced: bool) -> ParsedColumn | None:
        formats = list(map(infer_number_format, patterns.texts, patterns.has_numeric_prefix, strict=True))
        if self.options.decimal:
            formats = [
                number_format
                if number_format and self.options.decimal in number_format.fraction_digits
                else None
                for number_format in formats
            ]
        if not is_forced and (
            not self._has_enough_matches(patterns, formats)
            or self._detect_identifiers(name, patterns, formats)
        ):
            return None
        units = sorted({number_format.unit for number_format in filter(None, formats) if number_format.unit})
        if len(units) > 1 and not is_forced:
            self.notes.append(
                f"{quote_text(name)} mixes {format_examples(units)}, so it is not read as numbers."
            )
            return None
        observed_marks = {
            decimal_mark
            for number_format in filter(None, formats)
            if len(number_format.fraction_digits) == 1
            for decimal_mark in number_format.fraction_digits
        }
        decimal_mark = self._resolve_decimal_mark(name, patterns, formats, observed_marks)
        values = parse_numbers(patterns, formats, decimal_mark)
        for missing_number in parse_missing_numbers(self.options.missing):
            values[values == missing_number] = np.inf
        column = self._build_numeric_column(name, "number", patterns, values, is_forced)
        if column is not None:
            observed_mark = min(observed_marks) if len(observed_marks) == 1 else ""
            column.cell_format = CellFormat(
                decimal_mark or observed_mark,
                units[0] if len(units) == 1 else "",
                has_percent_format=patterns.cells.column in patterns.cells.cell_index.percent_columns,
            )
            self.decimal_marks |= observed_marks
            self.units.update(units)
            if len(observed_marks) > 1:
                self.notes.append(
                    f"{quote_text(name)} has both decimal points and decimal commas. Both are read."
                )
        return column

    def _resolve_decimal_mark(
        self, name: str, patterns: CellPatterns, formats: list[NumberFormat | None], observed_marks: set[str]
    ) -> str:
        """Return the decimal mark for numbers such as 1.234: from the options, the column, or the file."""
        ambiguous_codes = [
            code for code, number_format in enumerate(formats) if number_format and number_format.is_ambiguous
        ]
        if self.options.decimal or not ambiguous_codes:
            return self.options.decimal
        if len(observed_marks) == 1:
            return min(observed_marks)
        if self.preferred_format.decimal_mark:
            return self.preferred_format.decimal_mark
        if not observed_marks and self.is_final_pass:
            separator = patterns.cells.cell_index.separator
            has_only_points = not any("," in patterns.texts[code] for code in ambiguous_codes)
            has_decimal_commas = self.decimal_marks == {","}
            # In a comma-separated file, only the `decimal` option can make 1.309 an integer.
            if len(self.decimal_marks) == 1 and not (
                has_only_points and separator == "," and has_decimal_commas
            ):
                return min(self.decimal_marks)
            decimal_point_separators = (",\n " if has_only_points else ",") + UNIT_SEPARATOR
            if not has_decimal_commas and separator in decimal_point_separators:
                return "."
        example = quote_text(patterns.get_example(ambiguous_codes[0]))
        raise AmbiguousFormatError(
            f"{example} in the column {quote_text(name)} could have "
            "a decimal mark or a thousands separator. Set the decimal mark to point or comma.",
            DECIMAL_MARK_FIXES,
        )

    def _detect_identifiers(
        self, name: str, patterns: CellPatterns, formats: list[NumberFormat | None]
    ) -> bool:
        """Return True, and add a note, if floats would lose leading zeros (007) or precision."""
        number_codes = [code for code, number_format in enumerate(formats) if number_format]
        texts, counts = patterns.texts, patterns.counts
        if not all(texts[code].lstrip("+").isdecimal() for code in number_codes):
            return False
        padded_codes = [code for code in number_codes if texts[code][0] == "0" and len(texts[code]) > 1]
        long_codes = [code for code in number_codes if len(texts[code]) > MAX_EXACT_DIGITS]
        long_count = sum(counts[code] for code in long_codes)
        if not padded_codes and 2 * long_count <= sum(counts[code] for code in number_codes):
            return False
        example = quote_text(patterns.get_example((padded_codes or long_codes)[0]))
        self.notes.append(f"{quote_text(name)} holds codes such as {example}, so it is kept as written.")
        return True

    def _parse_dates(self, name: str, patterns: CellPatterns, is_forced: bool) -> ParsedColumn | None:
        formats = list(map(infer_date_format, patterns.texts))
        if not is_forced and not self._has_enough_matches(patterns, formats):
            return None
        date_order = self.options.date_order
        values = parse_dates(patterns, formats, day_first=date_order != "month-first")
        separators = {
            date_format.text_fields["separator"]
            for date_format in filter(None, formats)
            if date_format.depends_on_order
        }
        observed_orders = set()
        if separators and not date_order:
            day_first, month_first = values, parse_dates(patterns, formats, day_first=False)
            if (np.isnan(month_first) & ~np.isnan(day_first)).any():
                observed_orders.add("day-first")
            if (np.isnan(day_first) & ~np.isnan(month_first)).any():
                observed_orders.add("month-first")
            merged = np.fmax(day_first, month_first)
            parsed_count = np.count_nonzero(~np.isnan(merged))
            if not is_forced and not _is_within_tolerance(parsed_count, self._count_non_missing(patterns)):
                return None
            ambiguous_rows = np.flatnonzero(np.abs(day_first - month_first) > 0)
            if len(ambiguous_rows):
                example = patterns.cells.select_rows(ambiguous_rows[:1])
                date_order = self._resolve_date_order(name, example, observed_orders, separators)
            values = {"day-first": day_first, "month-first": month_first}.get(date_order, merged)
        if is_forced:
            numbers = parse_numbers(patterns, list(map(infer_number_format, patterns.texts)), ".")
            days = convert_numbers_to_dates(numbers, patterns.cells.cell_index.serial_date_offset)
            values = np.where(np.isnan(values), days, values)
        if self.options.missing:
            codes, texts = patterns.cells.factorise()
            values[np.isin(texts, self.options.missing)[codes]] = np.inf
        column = self._build_numeric_column(name, "date", patterns, values, is_forced)
        if column is not None and separators:
            self.date_orders |= {date_order} if date_order else observed_orders
            observed_order = min(observed_orders) if len(observed_orders) == 1 else ""
            column.cell_format = CellFormat(date_order=date_order or observed_order)
        return column

    def _resolve_date_order(
        self, name: str, example: Cells, observed_orders: set[str], separators: set[str]
    ) -> str:
        """Return the order for dates such as 01/02/2024. Dot-separated dates default to day first."""
        if len(observed_orders) == 1:
            return min(observed_orders)
        if self.preferred_format.date_order:
            return self.preferred_format.date_order
        if not observed_orders and self.is_final_pass:
            if len(self.date_orders) == 1:
                return min(self.date_orders)
            if separators == {"."}:
                return "day-first"
        reason = "the column has dates in both orders" if observed_orders else "no other date shows which"
        raise AmbiguousFormatError(
            f"The date {quote_text(example.get_texts()[0])} in the column {quote_text(name)} could "
            f"have the day or the month first, and {reason}. Set the date order.",
            DATE_ORDER_FIXES,
        )

    def _is_missing(self, text: str) -> bool:
        return text in self.options.missing or (
            is_missing_marker(text) and text not in self.options.not_missing
        )

    def _count_non_missing(self, patterns: CellPatterns) -> int:
        pairs = zip(patterns.texts, patterns.counts, strict=True)
        return sum(count for text, count in pairs if not self._is_missing(text))

    def _has_enough_matches(self, patterns: CellPatterns, formats: Sequence[object]) -> bool:
        """Return whether enough non-missing cells have a pattern with a format."""
        match_count = sum(compress(patterns.counts, formats))
        return match_count > 0 and _is_within_tolerance(match_count, self._count_non_missing(patterns))

    def _build_numeric_column(
        self, name: str, kind: ColumnKind, patterns: CellPatterns, values: NDArray[Any], is_forced: bool
    ) -> ParsedColumn | None:
        """Return a number or date column, or None if too many cells failed to parse.

        In `values`, infinity marks a cell that matched the `missing` option.
        """
        pattern_is_missing = list(map(self._is_missing, patterns.texts))
        nan_rows = np.flatnonzero(np.isnan(values))
        unparsed_rows = nan_rows[~np.array(pattern_is_missing, bool)[patterns.codes[nan_rows]]]
        if self.options.missing:
            values[np.isinf(values)] = np.nan
        if len(unparsed_rows):
            cells = patterns.cells.select_rows(unparsed_rows)
            texts = list(dict.fromkeys(cells.factorise()[1]))
            parsed_count = len(values) - len(nan_rows)
            if not is_forced and not _is_within_tolerance(parsed_count, parsed_count + len(unparsed_rows)):
                return None
            if not is_forced and kind == "number" and _is_ordinal_scale(values, texts, len(unparsed_rows)):
                return None
            examples = format_examples([quote_text(text) for text in texts[:MAX_EXAMPLES]], len(texts))
            self.notes.append(
                f"{quote_text(name)} has cells that are not {kind}s, which are read as gaps: "
                f"{examples} ({format_line_numbers(cells.cell_index, cells.rows)})."
            )
        for text, count, is_missing in zip(patterns.texts, patterns.counts, pattern_is_missing, strict=True):
            if is_missing and text:
                self.missing_marker_counts[text] += count
        return ParsedColumn(kind, values, unparsed_rows=unparsed_rows)

    def _parse_labels(self, name: str, cells: Cells, kind: ColumnKind | None) -> ParsedColumn:
        codes, texts = cells.factorise()
        counts = dict.fromkeys(texts, 0)
        for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
            counts[text] += count
        counts.pop("", 0)
        for marker in sorted(find_missing_markers(list(counts), self.options) - {""}):
            self.missing_marker_counts[marker] += counts.pop(marker)
        if kind is None:
            if not counts:
                return ParsedColumn("number", np.full(len(cells), np.nan))
            kind = "text" if is_text_column(len(counts), sum(counts.values())) else "category"
        labels = list(counts)
        for label in filter(counts.get, TOTAL_LABELS):
            self.notes.append(
                f"Kept the rows whose {quote_text(name)} is {quote_text(label)}. They may count others twice."
            )
        if kind == "category":
            canonical_labels = {} if self.options.exact_labels else find_canonical_labels(counts)
            texts = [canonical_labels.get(text, text) for text in texts]
            labels = sorted(counts.keys() - canonical_labels.keys())
            if canonical_labels:
                examples = [
                    f"{quote_text(variant)} as {quote_text(canonical)}"
                    for variant, canonical in islice(canonical_labels.items(), MAX_EXAMPLES)
                ]
                self.notes.append(
                    f"In {quote_text(name)}, read {format_examples(examples, len(canonical_labels))}."
                )
        return ParsedColumn(kind, codes=remap_codes(codes, texts, labels), labels=labels)


def _is_within_tolerance(parsed_count: Any, non_missing_count: int) -> bool:
    """Return whether the unparsed cells are few enough for a number or date column."""
    max_unparsed_count = max(MAX_UNPARSED_FRACTION * non_missing_count, 1 if parsed_count >= 3 else 0)
    return bool(non_missing_count - parsed_count <= max_unparsed_count)


def _is_ordinal_scale(values: NDArray[Any], unparsed_texts: list[str], unparsed_count: int) -> bool:
    """Return whether a few numbers and a few recurring labels are the levels of one scale: 0, 1, 2, 3+."""
    labels_recur = unparsed_count > max(2 * len(unparsed_texts), len(values) / 50)
    return labels_recur and len(set(values[~np.isnan(values)][:10_000].tolist())) <= MAX_ORDINAL_LEVELS


def _is_clearly_non_numeric(cells: Cells) -> bool:
    """Return whether most cells in a sample of a long column are neither numbers nor dates."""
    if len(cells) <= SAMPLE_SIZE:
        return False
    if len(cells) <= 4 * SAMPLE_SIZE and infer_number_format(to_pattern(cells.get_middle_text())):
        return False  # parsing a short, probably numeric column once is faster than sampling it first
    sample_rows = (np.arange(SAMPLE_SIZE) * 0.6180339887 % 1 * len(cells)).astype(np.intp)  # golden ratio
    patterns = CellPatterns(cells.select_rows(sample_rows))
    label_count = sum(
        count
        for text, count in zip(patterns.texts, patterns.counts, strict=True)
        if not (infer_number_format(text) or is_missing_marker(text) or infer_date_format(text))
    )
    return label_count > 0.6 * SAMPLE_SIZE
