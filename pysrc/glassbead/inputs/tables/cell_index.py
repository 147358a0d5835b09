"""The byte offsets of every cell in a file. No cell is copied out of the file's buffer."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.tables.options import MAX_BYTES, MAX_CELLS, check_size
from glassbead.kernels import table_scanner

if TYPE_CHECKING:
    from numpy.typing import NDArray

CHUNK_BYTES = 1 << 17  # small enough that the temporary arrays fit in the CPU cache
CAPACITY_FACTOR = 1.1  # the margin on the cell count that is extrapolated from the chunks so far
QUOTE = ord('"')
# Cells that arrive as Python objects are joined with the ASCII unit and record separators.
UNIT_SEPARATOR, RECORD_SEPARATOR = "\x1f", "\x1e"
# Marks a cell that arrived as a number, so that it is parsed with a decimal point in any file.
NUMERIC_PREFIX = "\x1d"
PADDING = " \t\r\n\0\x1a\xa0\u2009\u200b\u200e\u200f\u202f\u3000\ufeff" + NUMERIC_PREFIX
# Exports write ="007", bare or quoted, so that a spreadsheet keeps the text as it is.
TEXT_FORMULA_REGEX = re.compile(r'="((?:[^"]|"")*+)"|"=""([^"]*)"""')


class CellIndex:
    """Rows of cells in a UTF-8 buffer.

    Attributes:
        offsets: The delimiters' byte offsets. Cell k lies between `offsets[k]` and `offsets[k + 1]`.
        row_bounds: The index of each row's first cell, and then the cell count.
        row_starts: The index of each row's first cell.
        row_widths: The number of cells in each row.
        serial_date_offset: The days from the usual origin of a spreadsheet's serial dates to this file's.
        percent_columns: The columns whose numbers a workbook shows as percentages.
    """

    serial_date_offset = 0
    percent_columns: frozenset[int] = frozenset()

    def __init__(self, data: bytes, separator: str, newline: str = "\n") -> None:
        if len(data) > MAX_BYTES:
            raise InputError(
                f"The table has {len(data):,} bytes, and the limit is 2 GB. Use fewer rows or columns."
            )
        self.separator = separator
        self.newline = newline
        self.has_quotes = newline == "\n" and b'"' in data
        delimiters = ord(separator), ord(newline)
        result = _find_delimiters(data, *delimiters, self.has_quotes)
        if result is None:
            result = _find_delimiters(_mask_quoted_cells(data, separator), *delimiters, False)
        assert result is not None
        self.offsets, self.row_bounds = result
        self.row_starts = self.row_bounds[:-1]
        self.row_widths = np.diff(self.row_bounds)
        self.data = data
        self.buffer = np.frombuffer(data, np.uint8)

    @classmethod
    def from_rows(cls, rows: Iterable[Iterable[str]]) -> CellIndex:
        """Index rows of cells, which must not contain UNIT_SEPARATOR or RECORD_SEPARATOR."""
        return cls.from_column(map(UNIT_SEPARATOR.join, rows))

    @classmethod
    def from_column(cls, cells: Iterable[str]) -> CellIndex:
        data = RECORD_SEPARATOR.join([*cells, ""]).encode(errors="replace")
        return cls(data, UNIT_SEPARATOR, RECORD_SEPARATOR)

    def __len__(self) -> int:
        return len(self.row_starts)

    def get_row(self, row: int, max_cells: int | None = None) -> list[str]:
        """Return the decoded cells of a row, up to `max_cells`."""
        first_cell, width = int(self.row_starts[row]), int(self.row_widths[row])
        offsets = self.offsets[first_cell : first_cell + min(width, max_cells or width) + 1].tolist()
        return [self.decode_cell(self.data[start + 1 : end]) for start, end in pairwise(offsets)]

    def decode_cell(self, cell: bytes) -> str:
        """Return a cell's text without padding, enclosing quotes or quote escapes."""
        text = cell.decode(errors="replace").strip(PADDING)
        if not text.isascii():  # macOS writes decomposed accents, and web pages use no-break spaces
            text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
        if self.has_quotes and (formula := TEXT_FORMULA_REGEX.fullmatch(text)):
            return (formula[1] or formula[2] or "").replace('""', '"').strip(PADDING)
        if self.has_quotes and len(text) > 1 and text[0] == '"' == text[-1]:
            content = text[1:-1]
            if '"' in content:
                has_doubled_quotes = '"' not in content.replace('""', "")
                if not has_doubled_quotes and '"' in content.replace('\\"', ""):
                    return text
                content = content.replace('""' if has_doubled_quotes else '\\"', '"')
            return content.replace("\r\n", "\n").strip(PADDING)
        return text

    def get_first_bytes(self, rows: NDArray[Any]) -> Any:
        """Return the first byte of each of `rows`."""
        return self._first_bytes.take(rows)

    def get_line_number(self, row: int) -> int:
        """Return a row's 1-based line number in a text file, or its row number in a sheet."""
        start = int(self.offsets[self.row_starts[row]]) + 1
        return int(np.searchsorted(self._newline_offsets, start)) + 1

    def find_row(self, line_number: int) -> int:
        """Return the index of the row that contains a line, or `len(self)` if the line is past the end."""
        if line_number > len(self._newline_offsets) + 1:
            return len(self)
        start = self._newline_offsets[line_number - 2] + 1 if line_number > 1 else 0
        return int(np.searchsorted(self.offsets[self.row_starts + self.row_widths], start))

    @cached_property
    def _first_bytes(self) -> NDArray[np.uint8]:
        return self.buffer.take(self.offsets.take(self.row_starts) + 1, mode="clip")

    @cached_property
    def _newline_offsets(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.buffer == ord(self.newline))


def _find_delimiters(
    data: bytes, separator: int, newline: int, has_quotes: bool
) -> tuple[NDArray[np.int32], NDArray[np.int32]] | None:
    """Return the delimiters' offsets and each row's first cell index, or None if a quote violates RFC 4180.

    A delimiter is inside a quoted cell if an odd number of quotes precede it.
    """
    buffer = np.frombuffer(data, np.uint8)
    offsets = np.full(1, -1, np.int32)
    row_bounds = [np.zeros(1, np.int32)]
    is_token = np.zeros(256, np.uint8)
    is_token[[separator, newline, QUOTE if has_quotes else newline]] = 1
    chunk_offsets, row_ends = np.empty((2, min(CHUNK_BYTES, len(data))), np.int32)
    state = np.zeros(3, np.int32)
    is_quoted = cell_count = 0
    for start in range(0, len(data), CHUNK_BYTES):
        end = min(start + CHUNK_BYTES, len(data))
        count = table_scanner.find_delimiters(
            buffer, len(data), start, end, is_token, newline, chunk_offsets, row_ends, state
        )
        if count < 0:
            return None
        is_quoted, cell_count, row_count = state.tolist()
        if cell_count > MAX_CELLS:
            check_size(cell_count, 1)
        if cell_count + 2 > len(offsets):  # The leading -1 and the end of the file need an entry each.
            estimated_count = min(int(cell_count / end * len(data) * CAPACITY_FACTOR), MAX_CELLS)
            previous_offsets, offsets = offsets, np.empty(estimated_count + 2, np.int32)
            offsets[: cell_count - count + 1] = previous_offsets[: cell_count - count + 1]
        offsets[cell_count - count + 1 : cell_count + 1] = chunk_offsets[:count]
        row_bounds.append(row_ends[:row_count].copy())
    if is_quoted:
        return None
    if data and data[-1] != newline:
        cell_count += 1
        offsets[cell_count] = len(data)
        row_bounds.append(np.full(1, cell_count, np.int32))
    return offsets[: cell_count + 1], np.concatenate(row_bounds)


def _mask_quoted_cells(data: bytes, separator: str) -> bytes:
    """Overwrite each well-formed quoted cell with underscores. Other quotes, as in 5" nail, are literal."""
    delimiters = re.escape(separator.encode()) + rb"\n"
    content = rb'(?:(?:[^"]++|"")*+|(?:[^"\\]++|\\.)*+)'
    quoted_cell = re.compile(rb'(?<![^%b]) *+=?"%b"[ \r]*+(?![^%b])' % (delimiters, content, delimiters))
    masked = bytearray(data)
    for match in quoted_cell.finditer(data):
        start, end = match.span()
        masked[start:end] = b"_" * (end - start)
    return bytes(masked)
