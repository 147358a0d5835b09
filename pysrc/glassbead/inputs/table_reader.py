"""Read a Table from a file or from Python objects. docs/tables.md specifies what is inferred, and how."""

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.decode import decode_file, resolve_encoding
from glassbead.inputs.file import File
from glassbead.inputs.table import Column, Table, make_unknown_column_error
from glassbead.inputs.tables.cell_index import CellIndex
from glassbead.inputs.tables.cells import Cells
from glassbead.inputs.tables.column_parser import ColumnParser
from glassbead.inputs.tables.column_types import ColumnKind, find_name_index
from glassbead.inputs.tables.data_rows import DataRows
from glassbead.inputs.tables.dialect import index_text
from glassbead.inputs.tables.header import find_header
from glassbead.inputs.tables.messages import format_examples, quote_text
from glassbead.inputs.tables.options import (
    JSON_PADDING_REGEX,
    ReaderOptions,
    check_size,
    parse_kind,
    parse_options,
)

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # zip (xlsx and ods), and OLE (xls)
JSON_START_REGEX = rb'(\{\s*["}]|\[\s*(\{|\[|\]\s*$|"[^"\n]*"\s*[,\]]|-?[\d.]+\s*,))'
HTML_TABLE_REGEX = rb"(?i)</t[dh]>\s*(<t[dhr]\b|</tr>)|<tr>\s*<t[dh]\b"
DOCUMENT_START_REGEX = rb"(?i)\s*(%PDF-|<(!doctype|!--|html|\?xml|table|(div|meta|head|body|style)[\s>]))"
ENCODING_NAMES = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-32": "UTF-32",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "big5hkscs": "Big5",
    "euc_jis_2004": "EUC-JP",
    **{f"cp{number}": f"Windows-{number}" for number in (874, 949, *range(1250, 1259))},
}


def read_table(file: File, **options: Any) -> Table:
    """Read CSV, TSV, JSON, HTML or a workbook. The format is detected from the content."""
    reader_options = parse_options(options)
    if file.data.startswith(WORKBOOK_SIGNATURES):
        return _read_workbook(file, reader_options)
    data, encoding_name = _transcode_to_utf8(file, reader_options.encoding)
    if not reader_options.separator and _is_json(data, file.name):
        return _read_json(data, file.name, reader_options)
    if re.match(rb"\s*<", data) and re.search(HTML_TABLE_REGEX, data) and not reader_options.separator:
        return _read_html(data, encoding_name, reader_options)
    if re.match(DOCUMENT_START_REGEX, data):
        raise InputError(
            f"{file.name} is a document, not a table. Copy its cells and paste them, or save it as CSV."
        )
    cell_index, separator_description = index_text(data, reader_options.separator)
    return _read_cell_index(cell_index, reader_options, f"{encoding_name} text, {separator_description}.")


def convert_to_table(source: Any, **options: Any) -> Table:
    """Convert a Table, a File, a path, an open file, records, rows, columns or a data frame to a Table."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as stream:
                source = File(os.path.basename(source), stream.read())
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"Cannot read {os.fspath(source)[:200]}: {cause}.") from None
    elif isinstance(source, bytes) or callable(getattr(source, "read", None)):
        content = source if isinstance(source, bytes) else source.read()
        if isinstance(content, str):
            content = content.encode(errors="replace")
            options["encoding"] = "utf-8"
        source = File("The file", content)
    if isinstance(source, File):
        return read_table(source, **options)
    return _read_objects(source, parse_options(options))


def _transcode_to_utf8(file: File, requested_encoding: str) -> tuple[bytes, str]:
    """Return the file's text as UTF-8, usually without a copy, and its encoding's display name."""
    encoding = resolve_encoding(file, requested_encoding)
    codec_name = codecs.lookup(encoding).name
    if codec_name == "utf-8":
        data = file.data.removeprefix(codecs.BOM_UTF8)
    else:
        data = decode_file(file, encoding).encode(errors="replace")
    return data, ENCODING_NAMES.get(codec_name, codec_name)


def _is_json(data: bytes, filename: str) -> bool:
    has_json_extension = filename.lower().endswith((".json", ".jsonl", ".ndjson"))
    start_regex = rb"[\[{]" if has_json_extension else JSON_START_REGEX
    return bool(re.match(JSON_PADDING_REGEX.encode() + start_regex, data))


def _read_json(data: bytes, filename: str, options: ReaderOptions) -> Table:
    from glassbead.inputs.tables.records import extract_table, parse_json

    notes: list[str] = []
    table = _read_objects(extract_table(parse_json(data, filename), notes), options)
    return replace(table, notes=[*notes, *table.notes], format=f"JSON. {table.format}".strip())


def _read_html(data: bytes, encoding_name: str, options: ReaderOptions) -> Table:
    from glassbead.inputs.tables.html_table import extract_html_rows
    from glassbead.inputs.tables.records import index_rows

    notes: list[str] = []
    cell_index = index_rows(extract_html_rows(data.decode(), notes))
    table = _read_cell_index(cell_index, options, f"A table in {encoding_name} HTML.")
    return replace(table, notes=[*notes, *table.notes])


def _read_workbook(file: File, options: ReaderOptions) -> Table:
    from glassbead.inputs.tables.workbook import read_sheet

    sheet = read_sheet(file, options.sheet)
    table = _read_cell_index(sheet.cell_index, options, f"The sheet {quote_text(sheet.name)} of a workbook.")
    return replace(table, notes=[*sheet.notes, *table.notes], sheets=sheet.sheet_names)


def _read_cell_index(cell_index: CellIndex, options: ReaderOptions, format_description: str) -> Table:
    header = find_header(cell_index, options.header_row)
    data_rows = DataRows(cell_index, header, options)
    check_size(len(data_rows.rows), data_rows.column_count)
    raw_names, sources = [], []
    for column in range(data_rows.column_count):
        name = header.names[column] if column < len(header.names) else ""
        cells = Cells(cell_index, data_rows.rows, column)
        if name or not cells.get_blank_mask().all():
            raw_names.append(name)
            sources.append(cells)
    notes = header.notes + data_rows.notes
    table = _parse_table(_deduplicate_names(raw_names, notes), sources, options)
    return Table(table.columns, [*notes, *table.notes], f"{format_description} {table.format}".strip())


def _read_objects(source: Any, options: ReaderOptions) -> Table:
    from glassbead.inputs.tables.frames import CategoryValues
    from glassbead.inputs.tables.records import index_column, index_rows, to_columns_or_rows, to_float_array

    content = to_columns_or_rows(source)
    if not content:
        raise InputError("There is no table here: it has no columns.")
    if isinstance(content, list):
        return _read_cell_index(index_rows(content), options, "")
    notes: list[str] = []
    names = _deduplicate_names(list(content), notes)
    columns_by_name, cells_by_name = {}, {}
    kind_overrides = list(options.kind)
    for name, raw_values in zip(names, content.values(), strict=True):
        is_category = isinstance(raw_values, CategoryValues)
        if is_category:
            kind_overrides.insert(0, f"{name}=category")  # a later override, the user's, wins
        values = None if is_category or options.kind or options.missing else to_float_array(raw_values)
        if values is None:
            cells_by_name[name] = index_column(raw_values)
        else:
            infinite_rows = np.flatnonzero(np.isinf(values))
            values[infinite_rows] = np.nan
            columns_by_name[name] = Column(name, "number", values, unparsed_rows=infinite_rows)
            if len(infinite_rows):
                notes.append(f"{quote_text(name)} has infinite values, which are read as gaps.")
    options = replace(options, kind=kind_overrides)
    table = _parse_table(list(cells_by_name), list(cells_by_name.values()), options)
    columns_by_name.update(zip(cells_by_name, table.columns, strict=True))
    return Table([columns_by_name[name] for name in names], [*notes, *table.notes], table.format)


def _parse_table(names: list[str], sources: Sequence[Cells], options: ReaderOptions) -> Table:
    kinds = _parse_kind_overrides(names, options.kind)
    parser = ColumnParser(options)
    parsed_columns = parser.parse_columns(list(zip(names, sources, kinds, strict=True)))
    columns = [
        Column.from_parsed(name, parsed, source, parser)
        for name, parsed, source in zip(names, parsed_columns, sources, strict=True)
    ]
    return Table(columns, parser.notes, parser.describe_formats())


def _parse_kind_overrides(names: list[str], overrides: Sequence[str]) -> list[ColumnKind | None]:
    """Return the kind that the COLUMN=KIND `overrides` assign to each of `names`, or None."""
    kinds: list[ColumnKind | None] = [None] * len(names)
    for override in overrides:
        name, equals_sign, kind = override.rpartition("=")
        if not equals_sign:
            raise InputError(f"A column's kind must be COLUMN=KIND, such as zip=category, not {override!r}.")
        index = find_name_index(names, name)
        if index is None:
            raise make_unknown_column_error(names, name)
        kinds[index] = parse_kind(kind)
    return kinds


def _deduplicate_names(raw_names: list[str], notes: list[str]) -> list[str]:
    """Return unique, non-empty, single-line names. Append a note to `notes` if any got a numeric suffix."""
    raw_names = [" ".join(name.split()) for name in raw_names]
    used_names = set(raw_names)
    last_suffixes: dict[str, int] = {}
    names, suffixed_names = [], []
    for column_number, name in enumerate(raw_names, 1):
        if name and name not in last_suffixes:
            last_suffixes[name] = 1
        else:
            name = stem = name or f"column {column_number}"
            while name in used_names:
                last_suffixes[stem] = last_suffixes.get(stem, 1) + 1
                name = f"{stem} {last_suffixes[stem]}"
            used_names.add(name)
            if name != stem:
                suffixed_names.append(quote_text(name))
        names.append(name)
    if suffixed_names:
        notes.append(f"Numbered the columns whose name was already taken: {format_examples(suffixed_names)}.")
    return names
