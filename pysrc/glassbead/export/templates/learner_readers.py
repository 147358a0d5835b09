"""Readers for the parts of a date and the tokens of a text. They mirror `glassbead.preprocessing`."""

# @if date
import math

# @endif
import re
from collections.abc import Mapping

# @if date
from datetime import datetime

# @endif
from typing import Any

from .row_readers import _normalise_text, _read_cell, _read_days

# @if text
TOKEN_PATTERN = ""  # @value


def _read_tokens(row: Mapping[str, Any], name: str) -> set[str]:
    """Return the distinct tokens of a text."""
    text = _read_cell(row, name)
    return set() if text is None else set(re.findall(TOKEN_PATTERN, _normalise_text(text)))


# @endif
# @if date
def _read_date_part(row: Mapping[str, Any], name: str, date_part: str) -> int | None:
    """Return the weekday, month or hour, counted from 0: Monday, January, midnight."""
    days = _read_days(row, name)
    if days is None:
        return None
    day, hour = divmod(math.floor(days * 24 + 1e-7), 24)
    date = datetime.fromordinal(datetime(1970, 1, 1).toordinal() + day)
    return {"weekday": date.weekday(), "month": date.month - 1, "hour": hour}[date_part]


# @endif
