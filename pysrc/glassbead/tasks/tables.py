"""The table reader's settings, and tables as task inputs and outputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.inputs.table import Column, Table
from glassbead.inputs.table_reader import convert_to_table
from glassbead.inputs.tables.cell_index import NUMERIC_PREFIX, CellIndex
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.settings import Settings, define_setting, get_controls

MAX_EXACT_INTEGER = 2**53  # from here on, float64 cannot represent every integer


def _define_reader_setting(default: Any, label: str, help: str, **options: Any) -> Any:
    """Return a setting that overrides the reader. It applies to one file, and is hidden without one."""
    return define_setting(default, label, help, file_specific=True, when={"file": [True]}, **options)


@dataclass(frozen=True, kw_only=True)
class TableSettings(Settings):
    """An override for each property that the table reader infers."""

    sheet: str = _define_reader_setting("", "Sheet", "The workbook's sheet, by name or number.")
    header_row: int | None = _define_reader_setting(
        None, "Header row", "The line that holds the column names, from 1; 0 if there is none.", minimum=0
    )
    separator: str = _define_reader_setting(
        "", "Separator", "What comes between cells: one character, or tab, space or none."
    )
    decimal: str = _define_reader_setting("", "Decimal mark", "A point (1,234.5) or a comma (1.234,5).")
    date_order: str = _define_reader_setting(
        "",
        "Date order",
        "Whether 01/02/2024 is in February (day first) or January (month first).",
        choices={"": "Automatic", "day-first": "Day first", "month-first": "Month first"},
        choices_as_flags=True,
    )
    encoding: str = _define_reader_setting(
        "", "Encoding", "For text not in UTF-8, UTF-16 or Windows-1252, such as cp1251."
    )
    kind: tuple[str, ...] = _define_reader_setting(
        (), "Column kinds", "COLUMN=KIND, as number, date, category or text."
    )
    missing: tuple[str, ...] = _define_reader_setting(
        (), "Missing marks", "More cells to read as gaps, such as -999."
    )
    not_missing: tuple[str, ...] = _define_reader_setting(
        (), "Not missing", "Cells to keep as labels, such as NA."
    )
    long_rows: str = _define_reader_setting(
        "",
        "Rows with extra cells",
        "What to do with a row that has more cells than the header.",
        choices={"": "Automatic", "keep": "Keep them", "skip": "Leave them out"},
    )
    keep_rows: bool = _define_reader_setting(
        False, "Keep every row", "Read units, totals, notes and repeated headers below the header as data."
    )
    exact_labels: bool = _define_reader_setting(
        False, "Exact labels", "Keep labels apart that differ only in letter case."
    )


_table_cache: WeakKeyDictionary[File, tuple[dict[str, Any], Table]] = WeakKeyDictionary()


def load_table(
    inputs: TaskInputs, settings: TableSettings, input_name: str = "file", **overrides: Any
) -> Table | None:
    """Return the table of an input, or None. A file is cached until the reader's options change.

    `overrides` are reader options that take precedence over `settings`.
    """
    options = {
        name: getattr(settings, name)
        for name in get_controls(TableSettings)
        if name not in get_controls(Settings)
    }
    options |= overrides
    read_source: Callable[..., Table] = (
        convert_to_table if input_name == "file" else partial(_read_secondary_table, overrides)
    )
    if inputs.objects.get(input_name) is not None:
        return read_source(inputs.objects[input_name], **options)
    file = inputs.get_file(input_name)
    if file is None:
        return None
    if file not in _table_cache or _table_cache[file][0] != options:
        _table_cache.pop(file, None)  # free the stale table before reading the new one
        _table_cache[file] = options, read_source(file, **options)
    return _table_cache[file][1]


def _read_secondary_table(overrides: Mapping[str, Any], source: Any, **primary_options: Any) -> Table:
    """Read a table other than the primary one, which `primary_options` describe.

    `overrides` and the missing-value and label options always apply. Any other option applies only if
    reading fails without it.
    """
    options = {name: primary_options[name] for name in ("missing", "not_missing", "exact_labels", *overrides)}
    while True:
        try:
            return convert_to_table(source, **options)
        except InputError as error:
            required_names = {name for changes in error.suggested_fixes.values() for name in changes} or {
                "encoding"
            }
            extra_options = {
                name: primary_options[name]
                for name in required_names - options.keys()
                if primary_options.get(name)
            }
            if not extra_options:
                raise
            options |= extra_options


def summarise_table(table: Table) -> dict[str, Any]:
    """Return the output of `glassbead table --json`."""
    with np.errstate(over="ignore", invalid="ignore"):
        columns = [
            {
                "name": column.name,
                "kind": column.kind,
                "missing": int(column.missing_mask.sum()),
                "sum": float(np.nansum(column.values)) if column.kind == "number" else None,
            }
            for column in table.columns
        ]
    return {"rows": table.rows, "columns": columns, "notes": list(table.notes), "format": table.format}


def get_written_cells(column: Column) -> list[Any]:
    """Return each cell as the file has it, with only CSV's quoting removed."""
    if column.source is None:
        return _to_builtin_values(column)
    codes, raw_cells = column.source.factorise_bytes()
    texts = [_unquote_cell(cell, column.source.cell_index) for cell in raw_cells]
    return [texts[code] for code in codes.tolist()]


def _unquote_cell(cell: bytes, cell_index: CellIndex) -> str:
    text = cell.decode(errors="replace").removeprefix(NUMERIC_PREFIX).removesuffix("\r")
    if cell_index.separator in " |":  # these layouts pad cells to align them
        return cell_index.decode_cell(cell)
    if not (cell_index.has_quotes and text.lstrip().startswith('"')):
        return text
    is_standard = text[0] == '"' == text[-1] and '"' not in text[1:-1].replace('""', "")
    return text[1:-1].replace('""', '"') if is_standard and len(text) > 1 else cell_index.decode_cell(cell)


def to_data_table(table: Table) -> DataTable:
    """Convert a table to built-in values: numbers, ISO dates, labels, and None for a missing value.

    No data is lost: unparsed cells, and integers too long for a float, keep their original values.
    """
    return DataTable(table.names, [_to_builtin_values(column) for column in table.columns])


def _to_builtin_values(column: Column) -> list[Any]:
    cells: list[Any]
    if column.kind == "number":
        values = column.values
        is_integer = (values == np.rint(values)) & (np.abs(values) < MAX_EXACT_INTEGER)
        objects = values.astype(object)
        objects[is_integer] = values[is_integer].astype(np.int64)
        objects[column.missing_mask] = None
        cells = objects.tolist()
    else:
        cells = [cell or None for cell in column.cells()]
    if column.is_numeric and column.source is not None:
        inexact_rows = np.flatnonzero(np.abs(column.values) >= MAX_EXACT_INTEGER)
        for row, text in zip(inexact_rows, column.source.select_rows(inexact_rows).get_texts(), strict=True):
            if text.removeprefix("-").isdecimal():
                cells[row] = int(text)
        for row, text in zip(
            column.unparsed_rows, column.source.select_rows(column.unparsed_rows).get_texts(), strict=True
        ):
            cells[row] = text
    return cells
