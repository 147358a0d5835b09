"""Read a row's cells by the rules of `glassbead.preprocessing.schema_reader`.

Flags: `number`, `date`, `category`. The values come from `glassbead.export.schema`.
"""

import math
import re
import unicodedata
from collections.abc import Mapping

# @if date
from datetime import datetime

# @endif
from typing import Any

# How each column was written in the training table.
SCHEMA: dict[str, dict[str, Any]] = {}  # @value

LABEL_MISSING_MARKERS: list[str] = []  # @value
NUMERIC_MISSING_MARKERS: list[str] = []  # @value
NUMERIC_MISSING_PATTERN = ""  # @value


def _normalise_text(text: object) -> str:
    """Return a comparison key that ignores letter case and whitespace."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).lower().split())


def _find_value(row: Any, name: str) -> Any:
    """Return the value of column `name`, which is dotted for a nested mapping; or ... if there is no such key."""
    if not hasattr(row, "keys"):
        return ...
    if name in row:
        return row[name]
    name_key = _normalise_text(name).casefold()
    for key, value in row.items():
        candidate = _normalise_text(key).casefold()
        if candidate == name_key:
            return value
        if isinstance(value, Mapping) and name_key.startswith(f"{candidate}."):
            return _find_value(value, name_key[len(candidate) + 1 :])
    return ...


def _read_text(row: Mapping[str, Any], name: str) -> str:
    """Return the text of column `name`: "" for None, NaN or an absent key. Raise if `row` has no known key."""
    value = _find_value(row, name)
    if value is ... and all(_find_value(row, other) is ... for other in SCHEMA):
        raise ValueError(f"row must be a mapping with the keys {', '.join(SCHEMA)}; got {row!r}.")
    if value is ... or value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return unicodedata.normalize("NFC", str(value)).strip()


def _read_cell(row: Mapping[str, Any], name: str) -> str | None:
    """Return the text of column `name`, or None if it is empty or a missing-value marker."""
    column, text = SCHEMA[name], _read_text(row, name)
    if not text or text in column.get("missingMarkers", ()):
        return None
    if text in column.get("notMissing", ()):
        return text
    if column["kind"] in ("category", "text"):
        return None if text in LABEL_MISSING_MARKERS else text
    key = text.lower()
    return None if key in NUMERIC_MISSING_MARKERS or re.fullmatch(NUMERIC_MISSING_PATTERN, key) else text


# @if tree
def _validate_row(row: Mapping[str, Any]) -> None:
    """Raise if any cell is unreadable, including those that a row's branch of the tree does not test."""
    for name in SCHEMA:
        _read_cell(row, name)
        # @if number
        if SCHEMA[name]["kind"] == "number":
            _read_number(row, name)
        # @endif
        # @if date
        if SCHEMA[name]["kind"] == "date":
            _read_days(row, name)
        # @endif


# @endif
# @if number
NUMBER_PATTERN = ""  # @value
INTEGER_PART_PATTERN = r"\d*|[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}"


def _read_number(row: Mapping[str, Any], name: str) -> float | None:
    """Parse a number, or text such as "$1,250.50". Return None if it is missing, and raise if unreadable."""
    value = _find_value(row, name)
    if type(value) not in (int, float) or not math.isfinite(value):
        text = _read_cell(row, name)
        if text is None:
            return None
        is_number = hasattr(value, "as_integer_ratio") and not isinstance(value, bool)
        value = float(value) if is_number else _parse_number(text, name)
        if not math.isfinite(value):
            raise ValueError(f"{text!r} in the column {name!r} is not a number.")
    return None if value in SCHEMA[name].get("missingNumbers", ()) else float(value)


def _parse_number(text: str, name: str) -> float:
    """Return the value of `text`, or NaN. The column's decimal mark decides only if both marks are valid."""
    column = SCHEMA[name]
    match = re.fullmatch(NUMBER_PATTERN, re.sub(r"\s", " ", re.sub("[−–‐‑]", "-", text)).replace("’", "'"))
    if not match:
        return math.nan
    leading_sign, prefix, inner_sign, mantissa, exponent, suffix, trailing_sign = match.groups("")
    sign, unit = leading_sign + inner_sign + trailing_sign, prefix or suffix
    if (prefix and suffix) or sign not in ("", "+", "-", "()"):
        return math.nan
    if unit and unit not in column.get("units", [unit]):
        raise ValueError(
            f"{text!r} in the column {name!r} is in {unit}, but the model was trained on {column['units'][0]}."
        )
    for mark in ",." if column.get("decimalMark") == "," else ".,":
        integer_part, _, fraction = mantissa.partition(mark)
        ungrouped_part = integer_part + fraction if exponent else fraction
        if re.fullmatch(INTEGER_PART_PATTERN, integer_part) and not re.search(r"\D", ungrouped_part):
            magnitude = float("0" + re.sub(r"\D", "", integer_part) + f".{fraction}e{exponent or 0}")
            divisor = 100 if unit == "%" and column.get("holdsFractions") else 1
            return (-magnitude if sign in ("-", "()") else magnitude) / divisor
    return math.nan


# @endif
# @if date
DATE_PATTERNS: list[str] = []  # @value
TIME_PATTERN = ""  # @value
MONTH_NAMES: list[str] = []  # @value
ZONE_NAMES: list[str] = []  # @value
# In hours.
ZONE_OFFSETS: list[float] = []  # @value


def _read_days(row: Mapping[str, Any], name: str) -> float | None:
    """Parse a date, or text such as "2024-03-31", as days since 1970 in UTC.

    Return None if it is missing, and raise if it is unreadable.
    """
    text = _read_cell(row, name)
    if text is None:
        return None
    days = math.nan
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        days = _convert_number_to_days(float(text))
    elif time := re.fullmatch(TIME_PATTERN, _normalise_text(text), re.ASCII):
        days = (_parse_date(time["date"], text, name) * 86400 + _parse_seconds(time.groupdict(""))) / 86400
    if math.isnan(days):
        raise ValueError(f"{text!r} in the column {name!r} is not a date.")
    return days


def _parse_date(date_text: str, text: str, name: str) -> float:
    """Return days since 1970, or NaN. The column's date order decides only if both orders are valid."""
    match = next(filter(None, (re.fullmatch(pattern, date_text) for pattern in DATE_PATTERNS)), None)
    if not match:
        return math.nan
    fields, year = match.groupdict(""), int(match["year"])
    if len(fields["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "first" not in fields:
        prefix = f" {fields.get('month_name')}"
        months = [month for month, names in enumerate(MONTH_NAMES, 1) if prefix in f" {names}"]
        month = int(fields.get("month", months[0] if len(months) == 1 else 0))
        return _count_days(year, month, int(fields.get("day") or 1))
    day_first = _count_days(year, int(fields["second"]), int(fields["first"]))
    month_first = _count_days(year, int(fields["first"]), int(fields["second"]))
    if math.isnan(day_first) or day_first == month_first:
        return month_first
    date_order = SCHEMA[name].get("dateOrder", "day-first" if fields["separator"] == "." else "")
    if math.isnan(month_first) or date_order == "day-first":
        return day_first
    if date_order:
        return month_first
    raise ValueError(
        f"{text!r} in the column {name!r} could have the day or the month first. Use YYYY-MM-DD."
    )


def _parse_seconds(fields: Mapping[str, str]) -> float:
    """Return the seconds from midnight in UTC, or NaN."""
    hour, minute, seconds, zone_hour, zone_minute = (
        int(fields[key] or 0) for key in ("hour", "minute", "seconds", "zone_hour", "zone_minute")
    )
    if hour > (12 if fields["meridiem"] else 24) or minute > 59 or seconds > 60:
        return math.nan
    if fields["meridiem"]:
        hour = hour % 12 + 12 * (fields["meridiem"] == "p")
    offset_minutes = ZONE_OFFSETS[ZONE_NAMES.index(fields["zone_name"] or "utc")] * 60
    if fields["zone_sign"]:
        offset_minutes = (zone_hour * 60 + zone_minute) * (-1 if fields["zone_sign"] == "-" else 1)
    return (hour * 60 + minute - offset_minutes) * 60 + seconds + float(f"0.{fields['fraction']}")


def _convert_number_to_days(value: float) -> float:
    """Convert YYYYMMDD or a spreadsheet's serial number to days since 1970. Any other number is NaN."""
    if 10_000 <= value < 80_000:
        return value - 25569
    if not (value.is_integer() and 18000101 <= value <= 21991231):
        return math.nan
    return _count_days(int(value) // 10000, int(value) // 100 % 100, int(value) % 100)


def _count_days(year: int, month: int, day: int) -> float:
    """Return days since 1970, or NaN if there is no such date."""
    try:
        return (datetime(year, month, day) - datetime(1970, 1, 1)).days
    except ValueError:
        return math.nan


# @endif
# @if category
def _normalise_label(label: object) -> str:
    """Return a comparison key that also ignores a trailing full stop and trailing decimal zeros."""
    text = re.sub(r"([^.0-9])\.$", r"\1", _normalise_text(label))
    return text.rstrip("0").rstrip(".") if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) else text


def _read_level(row: Mapping[str, Any], name: str, labels: list[str]) -> int:
    """Return the cell's index in `labels`: -1 if it is missing, and -2 if it is an unknown label."""
    text = _read_text(row, name)
    if text and text in labels:
        return labels.index(text)
    if _read_cell(row, name) is None:
        return -1
    key = _normalise_label(text)
    return next((index for index, label in enumerate(labels) if _normalise_label(label) == key), -2)


# @endif
