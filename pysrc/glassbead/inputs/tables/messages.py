"""Formatting shared by the reader's notes and error messages."""

from collections.abc import Sequence
from typing import Any

from glassbead.formatting import format_list, truncate_text
from glassbead.inputs.tables.cell_index import CellIndex

MAX_EXAMPLES = 3


def quote_text(text: str) -> str:
    """Quote a user's text on one line, truncated to 60 characters."""
    text = "".join(character if character.isprintable() else " " for character in text[:61])
    return f"“{truncate_text(text, 60)}”"


def format_examples(items: Sequence[str], total_count: int | None = None) -> str:
    """Format a list as "a, b and c", or as "a, b, c and 4 more"."""
    return format_list(items, max_items=MAX_EXAMPLES, total_count=total_count)


def format_line_numbers(cell_index: CellIndex, rows: Any) -> str:
    """Format row indices as "line 4" or "lines 4, 9 and 12"; for a sheet, as "row 4"."""
    noun = "line" if cell_index.newline == "\n" else "row"
    suffix = "s" if len(rows) > 1 else ""
    line_numbers = [str(cell_index.get_line_number(row)) for row in rows[:MAX_EXAMPLES]]
    return f"{noun}{suffix} {format_examples(line_numbers, len(rows))}"


def quote_row(cell_index: CellIndex, row: int) -> str:
    """Quote the first non-empty cells of a row."""
    return quote_text(", ".join(filter(None, cell_index.get_row(row, 30))))


def describe_dropped_rows(cell_index: CellIndex, rows: Any, reason: str) -> list[str]:
    """Return one note that names `rows` and `reason`, or no note if `rows` is empty."""
    if not len(rows):
        return []
    return [f"Left out {format_line_numbers(cell_index, rows)}, {reason}: {quote_row(cell_index, rows[0])}."]
