"""Normalise the line endings of delimited text, detect its separator, and index its cells."""

import re
from collections import Counter

import numpy as np

from glassbead.inputs.tables.cell_index import UNIT_SEPARATOR, CellIndex
from glassbead.inputs.tables.cells import to_pattern
from glassbead.inputs.tables.dates import infer_date_format
from glassbead.inputs.tables.numbers import infer_number_format
from glassbead.inputs.tables.options import MAX_BYTES
from glassbead.kernels.table_scanner import count_lone_carriage_returns

SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
CANDIDATE_SEPARATORS = "\t;|,"  # the first wins a tie
SAMPLE_BYTES, SAMPLE_LINES = 1 << 17, 300
MAX_DECODED_ROWS, MAX_DECODED_CELLS = 12, 12


def index_text(data: bytes, separator: str = "") -> tuple[CellIndex, str]:
    """Return the cell index of UTF-8 text, and a phrase that describes its separator."""
    if count_lone_carriage_returns(np.frombuffer(data, np.uint8), min(len(data), MAX_BYTES)):
        data = re.sub(rb"\r(?!\n)(?:\r\n)?", b"\n", data)
    separator = separator or detect_separator(data)
    if separator == "\n":
        description = "in one column"
    else:
        description = f"separated by {SEPARATOR_NAMES.get(separator, repr(separator))}"
    if not separator.isascii():
        data, separator = data.replace(separator.encode(), UNIT_SEPARATOR.encode()), UNIT_SEPARATOR
    elif separator == " ":
        data = _collapse_spaces(data)
    return CellIndex(data, separator), description


def detect_separator(data: bytes) -> str:
    """Return the separator that splits the first lines most regularly, or a newline for one column."""
    if declaration := re.match(rb'"?sep=([\t -~])"?[,;]*\r?\n', data, re.IGNORECASE):
        return declaration[1].decode()
    end = data.find(b"\n", SAMPLE_BYTES, 8 * SAMPLE_BYTES)
    lines = data[: end if end > 0 else 8 * SAMPLE_BYTES].split(b"\n", SAMPLE_LINES)[:SAMPLE_LINES]
    lines = [line for line in lines if line.strip() and not line.startswith(b"```")]
    sample = b"\n".join([line for line in lines if not line.startswith((b"##", b"# "))] or lines)
    scores = {
        separator: _score_separator(CellIndex(sample, separator))
        for separator in CANDIDATE_SEPARATORS
        if separator.encode() in sample
    }
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    return " " if b" " in sample and _is_space_separated(sample) else "\n"


def _score_separator(cell_index: CellIndex) -> float:
    """Score equal row widths, and cells that contain no other separator. Return 0 for a single column."""
    widths: list[int] = cell_index.row_widths.tolist()
    split_rows = [row for row, width in enumerate(widths) if width > 1]
    if not split_rows:
        return 0
    modal_width, modal_count = Counter(widths[row] for row in split_rows).most_common(1)[0]
    sample = [cell_index.get_row(row, MAX_DECODED_CELLS) for row in split_rows[-MAX_DECODED_ROWS:]]
    if widths[0] == 1 and _is_single_column(cell_index, split_rows, sample):
        return 0
    cells = [cell for row in sample for cell in row if cell] or [""]
    atomic_count = sum(not re.search(r'[\t;|,"]', cell) or _is_number_or_date(cell) for cell in cells)
    regularity = (modal_count + len(split_rows)) / len(widths)
    return regularity + atomic_count / len(cells) / 2 + (widths[split_rows[0]] == modal_width) / 10


def _is_single_column(cell_index: CellIndex, split_rows: list[int], sample: list[list[str]]) -> bool:
    """Return whether a separator that is absent from the first line occurs only inside values, as in 1,5."""
    row_span = split_rows[-1] + 1 - split_rows[0]
    if len(split_rows) < 0.8 * row_span or (len(split_rows) == 1 and len(cell_index) > 2):
        return True
    if _has_value_lists(cell_index, split_rows, sample):
        return True
    if cell_index.separator != ",":
        return False
    rows = [cell_index.get_row(split_rows[0], 9), *sample]
    if all(_is_number_or_date(",".join(row)) or _is_number_or_date(", ".join(row)) for row in rows):
        return True
    is_prose = cell_index.data.count(b", ") == cell_index.data.count(b",")
    return is_prose and not any(_is_number_or_date(cell) for row in sample for cell in row)


def _has_value_lists(cell_index: CellIndex, split_rows: list[int], sample: list[list[str]]) -> bool:
    """Return whether the split rows list values of one vocabulary, as multiple-choice answers do."""
    first_cells = cell_index.get_row(split_rows[0], MAX_DECODED_CELLS)
    values = {cell for row in sample if row != first_cells for cell in row if cell}
    if any(map(_is_number_or_date, values)):
        return False
    single_values = {cell_index.get_row(row)[0] for row in range(1, split_rows[0])}
    return values.issuperset(first_cells) or (
        not values.isdisjoint(single_values) and not (values | single_values).isdisjoint(first_cells)
    )


def _is_space_separated(sample: bytes) -> bool:
    """Return whether runs of spaces give equally wide rows that contain numbers and are not single values."""
    cell_index = CellIndex(_collapse_spaces(sample), " ")
    row_count = len(cell_index)
    rows = [cell_index.get_row(row) for row in range(row_count // 2, row_count)[-MAX_DECODED_ROWS:]]
    width = len(rows[0]) if rows else 0
    if row_count < 2 or width < 2 or any(len(row) != width for row in rows):
        return False
    if all(_is_number_or_date(" ".join(row)) for row in rows) and cell_index.row_widths[0] != width:
        return False
    numeric_count = sum(_is_number_or_date(cell) for row in rows for cell in row[:MAX_DECODED_CELLS])
    min_numeric_fraction = 0.3 if cell_index.row_widths[0] > 1 else 0.9
    if numeric_count / min(width, MAX_DECODED_CELLS) < len(rows) * min_numeric_fraction:
        return False
    return not infer_date_format(to_pattern(" ".join(rows[0])))


def _collapse_spaces(data: bytes) -> bytes:
    """Replace each run of spaces outside quotes by one space, and strip spaces from each line's ends."""
    if b'"' in data:
        return re.sub(rb'(?m)("[^"\n]*")|^ +| +(?=\r?$)|( ) +', rb"\1\2", data)
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r").strip(b" ")


def _is_number_or_date(text: str) -> bool:
    pattern = to_pattern(text[:100])
    return bool(infer_number_format(pattern) or infer_date_format(pattern))
