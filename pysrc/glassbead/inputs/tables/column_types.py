"""The column kinds, reserved codes and comparison keys that the parser and `Table` share."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

ColumnKind = Literal["number", "date", "category", "text"]
MISSING_CODE = -1  # the code of a missing value
UNKNOWN_CODE = -2  # the code of a label that a model was not trained on


class CellFormat(NamedTuple):
    """How a column's numbers or dates were written. A field is "" if the cells did not show it."""

    decimal_mark: str = ""
    unit: str = ""
    date_order: str = ""
    has_percent_format: bool = False  # a workbook shows 0.12 as 12%


def get_label_key(text: str) -> str:
    """Return a label's comparison key: NFKC, lower case, single spaces, "No." as "no", 2.50 as 2.5."""
    key = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    if key.endswith("."):
        key = re.sub(r"([^.0-9])\.$", r"\1", key)
    return key.rstrip("0").rstrip(".") if re.fullmatch(r"-?[0-9]+\.[0-9]+", key) else key


def get_name_key(name: str) -> str:
    """Return a column name's comparison key, which ignores letter case and whitespace."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name_index(names: Sequence[str], name: str) -> int | None:
    """Return the index of `name` in `names`, or of the first with the same comparison key, or None."""
    if name in names:
        return names.index(name)
    key = get_name_key(name)
    return next((index for index, candidate in enumerate(names) if get_name_key(candidate) == key), None)
