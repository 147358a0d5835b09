"""A CSV writer that prevents formula injection in spreadsheets."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, islice
from types import NoneType
from typing import Any, TextIO

# A spreadsheet evaluates a cell with this prefix. Signed numbers and bare signs are harmless.
FORMULA_PREFIX = re.compile(
    r"\s*[=@]|\s*[+-](?![-+\d.,%$€£¥ ]*$|[\d.]+[eE][+-]?\d+$)|\s*[+-]+[\d.,% ]+[+-]|[\t\r]"
)
NEEDS_QUOTES = re.compile(r'[,"\r\n]')  # RFC 4180
CELLS_PER_CHUNK = 20_000


def write_csv(
    stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], raw: bool = False
) -> None:
    """Write `header` and `rows`. Text that starts like a formula is prefixed with an apostrophe, unless `raw`."""
    for width, same_width_rows in chain(groupby([header], len), groupby(rows, len)):
        while chunk := list(islice(same_width_rows, 1 + CELLS_PER_CHUNK // max(width, 1))):
            columns = [_format_column(values, raw) for values in zip(*chunk, strict=True)]
            # A row of one empty cell is quoted, to distinguish it from a blank line.
            lines = [",".join(cells) or '""' for cells in zip(*columns, strict=True)] or [""] * len(chunk)
            stream.write("\n".join(lines) + "\n")


def _format_column(values: Sequence[Any], raw: bool) -> list[str]:
    """Apply `_format_cell` to each value, with fast paths for all-numeric and all-text columns."""
    types = set(map(type, values))
    if types <= {float, int, NoneType}:
        text = repr([*values, 0])[1:]
        return text.replace(".0,", ",").replace("None", "").replace("nan", "").split(", ")[:-1]
    if types <= {str, NoneType}:
        cells = {value: _format_cell(value, raw) for value in set(values)}
        return [cells[value] for value in values]
    return [_format_cell(value, raw) for value in values]


def _format_cell(value: Any, raw: bool) -> str:
    if isinstance(value, str):
        text = f"'{value}" if not raw and FORMULA_PREFIX.match(value) else value
    elif isinstance(value, float):
        return "" if value != value else float.__repr__(value).removesuffix(".0")
    elif hasattr(value, "item"):
        return _format_cell(value.item(), raw)
    else:
        text = "" if value is None else str(value)
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
