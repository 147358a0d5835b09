"""Parse a new table's cells by a model's schema. export/templates/row_readers.* apply the same rules."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.table import Column, Table
from glassbead.inputs.tables.cells import CellPatterns
from glassbead.inputs.tables.column_parser import AmbiguousFormatError, ColumnParser
from glassbead.inputs.tables.column_types import CellFormat
from glassbead.inputs.tables.labels import LABEL_MISSING_MARKERS, remap_codes
from glassbead.inputs.tables.messages import quote_text
from glassbead.inputs.tables.numbers import get_unit_key, infer_number_format, parse_missing_numbers
from glassbead.inputs.tables.options import ReaderOptions
from glassbead.preprocessing.schema import ColumnSchema, TableSchema, compute_magnitude, get_only_item

MAX_EVIDENCE_ROWS = 5000


@dataclass(eq=False, repr=False)
class ParsedRows:
    """A model's input columns. `errors` has each row's unreadable cells as one message, or ""."""

    table: Table
    errors: np.ndarray

    def raise_first_error(self) -> None:
        if message := next(filter(None, self.errors), ""):
            raise InputError(f"{message}.")


def parse_rows(table: Table, schema: TableSchema) -> ParsedRows:
    """Parse the columns of `schema` from the cells of `table`. An unreadable cell is a missing value.

    The decimal mark or date order of an ambiguous cell comes from the first of: the reader's options, the
    other cells in its column, the other input columns if they differ from their schema, and its own schema.
    """
    pairs = [(table.column(column_schema.name), column_schema) for column_schema in schema.columns]
    changed_formats = _find_changed_formats(pairs) if table.rows > 1 or table.format else CellFormat()
    columns, errors = [], np.full(table.rows, "", object)
    for original, column_schema in pairs:
        if column_schema.kind in ("category", "text"):
            columns.append(_parse_labels(original, column_schema))
            continue
        preferred_format = CellFormat(
            decimal_mark=changed_formats.decimal_mark or column_schema.decimal_mark,
            date_order=changed_formats.date_order or column_schema.date_order,
        )
        column = _parse_values(original, column_schema, preferred_format, table)
        if table.sheets and column_schema.magnitude and not column_schema.holds_fractions:
            _scale_workbook_fractions(column, column_schema)
        for row, message in [
            *_find_unparsed_cells(column, column_schema),
            *_apply_unit(column, column_schema),
        ]:
            errors[row] = f"{errors[row]}; {message}" if errors[row] else message
        columns.append(column)
    return ParsedRows(Table(columns), errors)


def _merge_options(column: Column, schema: ColumnSchema) -> ReaderOptions:
    """Return the options that `column` was read with, plus the missing-value markers of `schema`."""
    options = column.parser.options if column.parser else ReaderOptions()
    return replace(
        options,
        missing=[*options.missing, *(set(schema.missing_markers) - set(options.not_missing))],
        not_missing=[*options.not_missing, *(set(schema.not_missing) - set(options.missing))],
    )


def _find_changed_formats(pairs: list[tuple[Column, ColumnSchema]]) -> CellFormat:
    """Return the decimal mark and date order that input columns show, if they differ from their schema."""
    decimal_marks, date_orders = set(), set()
    for column, schema in pairs:
        if column.source is not None and (schema.decimal_mark or schema.date_order):
            parser = ColumnParser(ReaderOptions())
            with suppress(AmbiguousFormatError):
                parser.parse_column("", column.source.select_rows(slice(MAX_EVIDENCE_ROWS)), schema.kind)
            decimal_marks |= {get_only_item(parser.decimal_marks)} - {schema.decimal_mark, ""}
            date_orders |= {get_only_item(parser.date_orders)} - {schema.date_order, ""}
    return CellFormat(decimal_mark=get_only_item(decimal_marks), date_order=get_only_item(date_orders))


def _parse_labels(column: Column, schema: ColumnSchema) -> Column:
    """Return the cells as labels. No spellings are merged, so that no row's label depends on other rows."""
    options, source = _merge_options(column, schema), column.get_source()
    markers = (LABEL_MISSING_MARKERS | {"", *options.missing}) - set(options.not_missing)
    codes, texts = source.factorise()
    labels = [text for text in dict.fromkeys(texts) if text not in markers]
    return Column(
        schema.name, schema.kind, codes=remap_codes(codes, texts, labels), labels=labels, source=source
    )


def _parse_values(column: Column, schema: ColumnSchema, preferred_format: CellFormat, table: Table) -> Column:
    options = _merge_options(column, schema)
    if column.source is None and column.kind == schema.kind:
        is_missing = np.isin(column.values, parse_missing_numbers(options.missing)) & (
            schema.kind == "number"
        )
        return replace(column, name=schema.name, values=np.where(is_missing, np.nan, column.values))
    source = column.get_source()
    parser = ColumnParser(options, preferred_format=preferred_format)
    try:
        parsed = parser.parse_column(schema.name, source, schema.kind)
    except AmbiguousFormatError:  # the schema has no format for it, so every column is evidence
        for other in table.columns:
            if other.source is not None:
                with suppress(AmbiguousFormatError):
                    parser.parse_column(other.name, other.source)
        parser.is_final_pass = True
        parsed = parser.parse_column(schema.name, source, schema.kind)
    return Column.from_parsed(schema.name, parsed, source, parser)


def _find_unparsed_cells(column: Column, schema: ColumnSchema) -> Iterator[tuple[int, str]]:
    rows = column.unparsed_rows
    texts = ["infinity"] * len(rows) if column.source is None else column.source.select_rows(rows).get_texts()
    for row, text in zip(rows.tolist(), texts, strict=True):
        if text not in schema.missing_markers:
            yield row, f"{quote_text(text)} in the column {quote_text(schema.name)} is not a {schema.kind}"


def _apply_unit(column: Column, schema: ColumnSchema) -> Iterator[tuple[int, str]]:
    """Convert percentages in place if `schema` holds fractions. Yield the cells that have another unit."""
    if schema.kind != "number" or column.source is None or not (column.parser and column.parser.units):
        return
    patterns = CellPatterns(column.source)
    units = [
        number_format.unit if number_format else ""
        for number_format in map(infer_number_format, patterns.texts)
    ]
    if schema.holds_fractions:
        column.values[patterns.find_rows([unit == "%" for unit in units])] /= 100
    if schema.unit:
        rows = patterns.find_rows(
            [get_unit_key(unit) not in ("", get_unit_key(schema.unit)) for unit in units]
        )
        column.values[rows] = np.nan
        for row, text in zip(rows.tolist(), column.source.select_rows(rows).get_texts(), strict=True):
            yield (
                row,
                f"{quote_text(text)} in the column {quote_text(schema.name)} is in "
                f"{units[patterns.codes[row]]}, but the model was trained on {schema.unit}",
            )


def _scale_workbook_fractions(column: Column, schema: ColumnSchema) -> None:
    """Convert a workbook's percent cells, which store 12% as 0.12, to percentages in place.

    Only xlsx reports its number formats. Otherwise, values far below the training percentages are fractions.
    """
    patterns = CellPatterns(column.get_source())
    rows = patterns.find_rows(patterns.has_numeric_prefix)
    are_fractions = schema.unit == "%" and compute_magnitude(column.select_rows(rows)) * 10 < schema.magnitude
    if column.cell_format.has_percent_format or are_fractions:
        column.values[rows] = [float(f"{value * 100:.15g}") for value in column.values[rows].tolist()]
