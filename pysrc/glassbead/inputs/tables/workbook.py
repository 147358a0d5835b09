"""Read one sheet of a workbook into a CellIndex."""

import datetime
import io
import re
import zipfile
import zlib
from typing import Any, NamedTuple

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.inputs.tables.cell_index import CellIndex
from glassbead.inputs.tables.column_types import find_name_index
from glassbead.inputs.tables.messages import format_examples, quote_text
from glassbead.inputs.tables.options import IN_BROWSER, MAX_CELLS
from glassbead.inputs.tables.records import index_rows
from glassbead.inputs.tables.workbook_percentages import find_percent_columns

MAX_UNPACKED_BYTES = 400_000_000 if IN_BROWSER else 2_000_000_000
MAX_SHEET_CELLS = MAX_CELLS // 4  # each cell is temporarily a Python object
METADATA_SHEET_REGEX = r"(?i)read ?me|notes?|info|about|cover|contents|instructions|metadata"
DAYS_FROM_1900_TO_1904 = 1462  # between the origins of the two serial date systems
XLS_1904_RECORD = b"\x22\x00\x02\x00\x01\x00"  # DATEMODE, with a length of 2 and the value 1
# The style attribute of an xlsx cell whose value has at least 9 digits or a positive exponent.
LARGE_CELL_STYLE_REGEX = rb' s="\d+"(?=[^<>]*>(<f\b[^<]*(</f>)?)?<v>-?(\d{9}|[\d.]+[eE]\+?\d))'


class Sheet(NamedTuple):
    cell_index: CellIndex
    name: str
    sheet_names: list[str]  # of the whole workbook
    notes: list[str]


def read_sheet(file: File, requested_sheet: str) -> Sheet:
    """Read `requested_sheet` (a name or a 1-based number), or the first sheet with a table if it is empty."""
    try:
        _check_archive_size(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        candidates = [_resolve_sheet_name(names, requested_sheet)] if requested_sheet else names
        sheet = _select_sheet(workbook, candidates)
        _check_sheet_size(sheet.total_height + 1, sheet.total_width + 1)
        rows = _read_rows(sheet, file.data)
        notes = _fill_merged_cells(workbook, sheet.name, rows)
        has_1904_dates = _has_1904_dates(file.data)
    except (
        CalamineError,
        OverflowError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        NotImplementedError,
    ) as error:
        raise InputError(
            f"{file.name} cannot be opened as a workbook ({error}). "
            "If it is one, remove any password and save it again, or save it as CSV."
        ) from None
    other_names = [quote_text(name) for name in names if name != sheet.name]
    if other_names and not requested_sheet:
        notes.insert(
            0,
            f"Read the sheet {quote_text(sheet.name)}, and not {format_examples(other_names)}. "
            "Set the sheet to read another.",
        )
    if any(datetime.timedelta in map(type, row) for row in rows):
        notes.append("Durations are read as seconds.")
    cell_index = index_rows(rows)
    cell_index.serial_date_offset = DAYS_FROM_1900_TO_1904 if has_1904_dates else 0
    cell_index.percent_columns = find_percent_columns(file.data, sheet.name)
    return Sheet(cell_index, sheet.name, names, notes)


def _read_rows(sheet: CalamineSheet, data: bytes) -> list[list[Any]]:
    """Return the sheet's values. In xlsx, a duration too large for `timedelta` gives its stored number."""
    try:
        return sheet.to_python(skip_empty_area=False)
    except OverflowError:
        buffer = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(buffer, "w") as copy:
            for name in original.namelist():
                copy.writestr(name, re.sub(LARGE_CELL_STYLE_REGEX, b"", original.read(name)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(buffer.getvalue()))
        return workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )


def _has_1904_dates(data: bytes) -> bool:
    """Return whether serial dates count from 1904. calamine applies this only to cells formatted as dates."""
    if not data.startswith(b"PK"):
        globals_start = max(data.find(b"\x09\x08\x10\x00\x00\x06\x05\x00"), 0)  # the BOF record
        return XLS_1904_RECORD in data[globals_start : globals_start + 2048]
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in {"xl/workbook.xml", "content.xml"}.intersection(archive.namelist()):
            with archive.open(name) as stream:
                regex = rb"date1904=[\"'](1|true)|null-date [^>]*date-value=[\"']1904"
                return bool(re.search(regex, stream.read(1 << 20)))
    return False


def _select_sheet(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Return the first sheet of at least 2 × 2 cells, or else the tallest.

    Hidden sheets and metadata sheets are tried last.
    """
    hidden_names = {
        sheet.name for sheet in workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible
    }
    names = sorted(
        names, key=lambda name: (name in hidden_names, bool(re.fullmatch(METADATA_SHEET_REGEX, name)))
    )
    small_sheets = []
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if sheet.height:
            small_sheets.append(sheet)
    if not small_sheets:
        raise InputError(
            f"There is no table here: the {'sheet' if len(names) == 1 else 'workbook'} is empty."
        )
    return max(small_sheets, key=lambda sheet: sheet.height)


def _fill_merged_cells(workbook: CalamineWorkbook, sheet_name: str, rows: list[list[Any]]) -> list[str]:
    """Copy each vertically merged cell into all of its `rows`, in place. Return a note if there were any."""
    if not any("" in row for row in rows[1:]):  # loading the merged ranges parses the sheet again
        return []
    try:
        merged_ranges = (
            workbook.get_sheet_by_name(sheet_name, load_merged_cells=True).merged_cell_ranges or []
        )
    except MergedCellsNotSupported:
        return []
    filled_count = 0
    for (top, left), (bottom, right) in merged_ranges:
        if left == right and top < len(rows) and left < len(rows[top]) and rows[top][left] != "":
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
            filled_count += 1
    return ["Cells that are merged down a column count for each of their rows."] if filled_count else []


def _resolve_sheet_name(names: list[str], requested_sheet: str) -> str:
    index = find_name_index(names, requested_sheet)
    if index is None and requested_sheet.strip() in map(str, range(1, len(names) + 1)):
        index = int(requested_sheet) - 1
    if index is None:
        raise InputError(
            f"There is no sheet called {quote_text(requested_sheet)}. "
            f"The sheets are: {', '.join(names[:30])}.",
            {f"Read {name}": {"sheet": name} for name in names[:10]},
        )
    return names[index]


def _check_archive_size(file: File) -> None:
    """Reject a zipped workbook that would not fit in memory.

    calamine stores a sheet densely, so one value far from A1 costs as much memory as a full sheet.
    """
    if not file.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        if unpacked_bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{file.name} unpacks to {unpacked_bytes / 10**6:,.0f} MB, over the limit of "
                f"{MAX_UNPACKED_BYTES // 10**6:,} MB. Save the sheet as CSV."
            )
        for member in archive.infolist():
            is_encrypted = member.flag_bits & 1
            if is_encrypted or not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                continue
            with archive.open(member) as stream:
                dimension = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', stream.read(4096))
            if dimension and _parse_column_letters(dimension[1]) * int(dimension[2]) > MAX_SHEET_CELLS:
                # Formatting alone can enlarge the declared dimension, so measure the cells with content.
                row_count = column_count = 0
                for cell in re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*><[vfi]', archive.read(member)):
                    row_count = max(row_count, int(cell[2]))
                    column_count = max(column_count, _parse_column_letters(cell[1]))
                    _check_sheet_size(row_count, column_count)


def _check_sheet_size(row_count: int, column_count: int) -> None:
    if row_count * column_count > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet extends to row {row_count:,} and column {column_count:,}, over the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any cells far outside the table, or save it as CSV."
        )


def _parse_column_letters(letters: bytes) -> int:
    """Return a spreadsheet column's number: 1 for A, and 27 for AA."""
    return sum((letter - 64) * 26**exponent for exponent, letter in enumerate(reversed(letters)))
