"""The table reader's options and size limits."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, cast

from glassbead.errors import InputError
from glassbead.inputs.tables.column_types import ColumnKind

IN_BROWSER = sys.maxsize < 2**32
MAX_BYTES = 2**31 - 2**10  # byte offsets are int32
MAX_CELLS = 30_000_000 if IN_BROWSER else 200_000_000
MAX_COLUMNS = 20_000
JSON_PADDING_REGEX = r"(?:\s|(?://|```|#).*+)*+"  # whitespace, comments and Markdown code fences
COLUMN_KINDS = ("number", "date", "category", "text")
DECIMAL_MARKS_BY_NAME = {"": "", ".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
SEPARATORS_BY_NAME = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "pipe": "|",
    "space": " ",
    "none": "\n",
}


@dataclass(eq=False, repr=False)
class ReaderOptions:
    """The user's overrides. The reader infers each empty option. See docs/tables.md.

    Attributes:
        verbatim: Keep every row and leave the cells unparsed, for a model to parse by its schema.
    """

    sheet: str = ""
    header_row: int | None = None
    separator: str = ""
    decimal: str = ""
    date_order: str = ""
    encoding: str = ""
    kind: Sequence[str] = ()
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()
    long_rows: str = ""
    keep_rows: bool = False
    exact_labels: bool = False
    verbatim: bool = False


def parse_options(arguments: Mapping[str, Any]) -> ReaderOptions:
    """Validate and normalise the reader's keyword arguments."""
    valid_names = [field.name for field in fields(ReaderOptions)]
    for name in arguments:
        if name not in valid_names:
            raise InputError(
                f"The table reader has no option {name!r}. Valid options: {', '.join(valid_names)}."
            )
    options = ReaderOptions(**{name: value for name, value in arguments.items() if value is not None})
    options.keep_rows = options.keep_rows or options.verbatim
    options.sheet = str(options.sheet)
    options.separator = SEPARATORS_BY_NAME.get(options.separator.lower(), options.separator)
    if len(options.separator) > 1 or options.separator == '"':
        raise InputError(
            f"The separator must be one character, tab, space or none, not {options.separator!r}."
        )
    decimal = _parse_choice(options.decimal, [*DECIMAL_MARKS_BY_NAME], "The decimal mark", "point or comma")
    options.decimal = DECIMAL_MARKS_BY_NAME[decimal]
    options.date_order = _parse_choice(options.date_order, ["", "day-first", "month-first"], "The date order")
    options.long_rows = _parse_choice(options.long_rows, ["", "keep", "skip"], "The long rows setting")
    options.kind = _to_string_list(options.kind)
    options.missing = _to_string_list(options.missing)
    options.not_missing = _to_string_list(options.not_missing)
    header_row = options.header_row
    if header_row is not None and not (isinstance(header_row, int) and header_row >= 0):
        raise InputError(f"The header row must be a line number, or 0 for none, not {header_row!r}.")
    return options


def parse_kind(kind: str) -> ColumnKind:
    """Validate and normalise the name of a column kind."""
    return cast("ColumnKind", _parse_choice(kind, COLUMN_KINDS, "A column's kind"))


def check_size(row_count: int, column_count: int) -> None:
    """Raise InputError if a table of this shape exceeds MAX_COLUMNS or MAX_CELLS."""
    if column_count > MAX_COLUMNS:
        raise InputError(
            f"The table has {column_count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Check the separator, or remove some columns."
        )
    if row_count * column_count > MAX_CELLS:
        advice = "Use the command, or fewer rows." if IN_BROWSER else "Use fewer rows or columns."
        raise InputError(
            f"The table has at least {row_count * column_count:,} cells, "
            f"and the limit is {MAX_CELLS:,} cells. {advice}"
        )


def _parse_choice(text: str, choices: Sequence[str], option_label: str, choices_text: str = "") -> str:
    choice = text.strip().lower()
    if choice not in choices:
        choices_text = choices_text or " or ".join(filter(None, choices))
        raise InputError(f"{option_label} must be {choices_text}, not {text!r}.")
    return choice


def _to_string_list(value: Any) -> list[str]:
    """Convert a scalar, an iterable or a mapping (as NAME=VALUE items) to a list of strings."""
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    items = [value] if isinstance(value, str | int | float) else value
    return [str(item).strip() for item in items]
