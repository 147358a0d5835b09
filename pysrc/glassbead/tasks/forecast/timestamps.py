"""Finds a table's time, which may be spread over several columns, and reads it as wall-clock seconds."""

import re
from typing import NamedTuple

import numpy as np

from glassbead.engines.forecasting.time_grid import DAY, HOUR, to_month_start
from glassbead.formatting import format_list
from glassbead.inputs.table import Column, Table, get_name_key
from glassbead.inputs.tables.dates import MONTH_NAMES, convert_numbers_to_dates
from glassbead.kernels.runtime import Float64Array

FIELD_NAMES = {
    "year": ("year", "yr", "jahr", "année", "annee", "año", "ano", "anno", "jaar"),
    "quarter": ("quarter", "qtr", "quartal", "trimestre"),
    "month": ("month", "mon", "mnth", "monat", "mois", "mes", "mês", "mese", "maand"),
    "week": ("week", "wk", "woche", "semaine", "semana"),
    "day": ("day", "tag", "jour", "día", "dia", "giorno", "dag"),
    "hour": ("hour", "hr", "time", "stunde", "uhrzeit", "heure", "hora"),
}
PERIODS_PER_YEAR = {"month": 12, "week": 53, "quarter": 4}  # at most
TIME_NAME = re.compile(r"date|time|period|month|year|quarter|week|^(day|ds|ts|t)$")
ZONE_SUFFIX = re.compile(r":\d\d(?:[.,]\d+)? ?(?:utc|gmt)?([-+])(\d\d):?(\d\d)?$", re.IGNORECASE)
CLOCK_TIME = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?(?:([ap])m)?")
#: Labels of a year and its quarter, month or week: 2024-Q1, Q1 2024, 2024M01, 2024-W05.
PERIOD_LABELS = (
    re.compile(r"(?P<year>\d{4})[-/ ]?(?P<unit>[qmw])(?P<number>\d\d?)"),
    re.compile(r"(?P<unit>[qmw])(?P<number>\d\d?)[-/ ](?P<year>\d{4})"),
)


class Timestamps(NamedTuple):
    """Each row's time, or NaN: seconds since 1970 if `is_calendar`, else a plain number."""

    values: Float64Array
    columns: list[Column]
    is_calendar: bool = True
    note: str = ""
    season_length: int | None = None  # in steps, for times that are not on the calendar


def find_fields(table: Table) -> dict[str, Column]:
    """Return the first column that is named as each field of a time."""
    return {
        field: column
        for column in reversed(table.columns)
        for field, names in FIELD_NAMES.items()
        if get_name_key(column.name) in names
    }


def find_timestamps(table: Table, time_name: str = "") -> Timestamps | None:
    """Return the times in the column `time_name` or, if that is "", in the likeliest columns; or None."""
    fields = find_fields(table)
    if time_name:
        column = table.column(time_name)
        timestamps = _combine_fields(fields) if column.kind != "date" and column in fields.values() else None
        return timestamps or _read_column(column, fields) or _read_counter(column)
    dates = [column for column in table.columns if column.kind == "date" and not column.missing_mask.all()]
    if dates:
        return _read_column(min(dates, key=lambda column: column.missing_mask.mean() > 0.1), fields)
    named = [column for column in table.columns if TIME_NAME.search(get_name_key(column.name))]
    labelled = [column for column in table.columns[:1] if not column.is_numeric]
    readers = (_read_column(column, fields) for column in [*named, *labelled])
    return (
        _combine_fields(fields)
        or next(filter(None, readers), None)
        or next(filter(None, map(_read_counter, named)), None)
    )


def unpivot_months(table: Table) -> Table | None:
    """Return a table with a row per year and a column per month as year, month and value; or else None."""
    months = {_parse_month(column.name): column for column in table.columns if column.kind == "number"}
    years = next((column for column in table.columns if _is_year_column(column)), None)
    if years is None or not months.keys() >= set(range(1, 13)):
        return None
    values = np.column_stack([months[month].values for month in range(1, 13)]).ravel()
    columns = {
        "year": years.values.repeat(12),
        "month": np.tile(np.arange(1.0, 13), table.rows),
        "value": values,
    }
    return Table([Column(name, "number", array) for name, array in columns.items()])


def _read_column(column: Column, fields: dict[str, Column]) -> Timestamps | None:
    if column.kind == "date":
        seconds, columns, note = np.rint(column.values * DAY), [column], ""
        if (offsets := _read_zone_offsets(column)) is not None:
            seconds, note = seconds + offsets, "Times are on the local clock, as written."
        if "hour" in fields and fields["hour"] is not column and not np.nansum(seconds % DAY):
            clock = read_clock(fields["hour"])
            if clock is not None:
                seconds, columns = seconds + clock, [column, fields["hour"]]
        return Timestamps(seconds, columns, note=note)
    if column.missing_mask.all():
        return None
    if column.kind != "number":
        seconds = _map_labels(column, [_parse_period_label(label) for label in column.labels])
        return Timestamps(seconds, [column]) if np.isnan(seconds).mean() < 0.2 else None
    values, low, high = column.values, np.nanmin(column.values), np.nanmax(column.values)
    if low >= 1500 and high < 2300:  # years, possibly with the month as a fraction
        months = (values - 1970) * 12
        return (
            Timestamps(_convert_months(np.rint(months)), [column])
            if np.nanmax(np.abs(months - np.rint(months))) < 0.1
            else None
        )
    if low >= 180001 and high <= 219912 and np.nanmax(values % 100) <= 12:
        return Timestamps(_convert_months((values // 100 - 1970) * 12 + values % 100 - 1), [column])
    if low >= 3e8 and high < 5e12:  # Unix time, in seconds or milliseconds
        return Timestamps(
            np.rint(values / (1000 if low > 1e11 else 1)), [column], note="Unix times are read in UTC."
        )
    seconds = np.rint(convert_numbers_to_dates(values) * DAY)
    return Timestamps(seconds, [column]) if np.isnan(seconds).mean() < 0.2 else None


def _read_counter(column: Column) -> Timestamps | None:
    known = column.values[~np.isnan(column.values)]
    is_counter = (
        column.kind == "number" and len(known) and not (known % 1).any() and np.abs(known).max() < 1e15
    )
    return Timestamps(column.values, [column], is_calendar=False) if is_counter else None


def _combine_fields(fields: dict[str, Column]) -> Timestamps | None:
    """Return the times from a year column and whichever finer columns there are."""
    if "year" not in fields or not _is_year_column(fields["year"]):
        return None
    years, columns = fields["year"].values, [fields["year"]]
    for field, limit in PERIODS_PER_YEAR.items():
        if field in fields and (numbers := read_field(fields[field], limit)) is not None:
            seconds = _convert_periods(years, field[0], numbers)
            columns.append(fields[field])
            if field == "month" and "day" in fields and (days := read_field(fields["day"], 31)) is not None:
                seconds += (days - 1) * DAY
                columns.append(fields["day"])
                if "hour" in fields and (clock := read_clock(fields["hour"])) is not None:
                    seconds += clock
                    columns.append(fields["hour"])
            return Timestamps(
                seconds,
                columns,
                note=f"The time is {format_list([column.name for column in columns])} together.",
            )
    return Timestamps(_convert_months((years - 1970) * 12), columns)


def _is_year_column(column: Column) -> bool:
    known = column.values[~np.isnan(column.values)]
    return (
        column.kind == "number"
        and len(known) > 0
        and bool(((known >= 1500) & (known < 2300) & (known % 1 == 0)).all())
    )


def read_field(column: Column, limit: int) -> Float64Array | None:
    """Return numbers from 1 to `limit`, given as such, as month names or as Q1; or None if most are not."""
    values = column.values
    if not column.is_numeric:
        digits = [re.fullmatch(r"[qmw]? ?(\d\d?)", label.lower()) for label in column.labels]
        values = _map_labels(
            column,
            [
                int(match[1]) if match else _parse_month(label) * (limit == 12)
                for match, label in zip(digits, column.labels, strict=True)
            ],
        )
    values = np.where((values >= 1) & (values <= limit) & (values % 1 == 0), values, np.nan)
    return values if np.isnan(values).mean() < 0.2 else None


def read_clock(column: Column) -> Float64Array | None:
    """Return the seconds since midnight, from hours or from text such as 14:30; or None if most are not."""
    if column.is_numeric:
        seconds = np.where(
            (column.values >= 0) & (column.values <= 24) & (column.values % 1 == 0),
            column.values * HOUR,
            np.nan,
        )
    else:
        seconds = _map_labels(column, [_parse_clock(label) for label in column.labels])
    return seconds if np.isnan(seconds).mean() < 0.05 else None


def _parse_clock(label: str) -> float:
    if not (match := CLOCK_TIME.fullmatch(label.lower())):
        return np.nan
    hour = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
    return hour * HOUR + int(match[2]) * 60 + int(match[3] or 0)


def _read_zone_offsets(column: Column) -> Float64Array | None:
    """Return the UTC offset in seconds that the reader subtracted from each cell, or None if there is none."""
    first_row = np.flatnonzero(~column.missing_mask)[:1]
    if column.source is None or not any(
        map(ZONE_SUFFIX.search, column.source.select_rows(first_row).get_texts())
    ):
        return None
    matches = map(ZONE_SUFFIX.search, column.source.get_texts())
    return np.array(
        [
            int(f"{match[1]}1") * (int(match[2]) * HOUR + int(match[3] or 0) * 60) if match else 0
            for match in matches
        ],
        float,
    )


def _parse_month(name: str) -> int:
    """Return 1 to 12 for a month's name or its first three or more letters, and otherwise 0."""
    prefix = " " + name.lower().strip(". ")
    return next(
        (month for month, names in enumerate(MONTH_NAMES, 1) if len(prefix) > 3 and prefix in f" {names}"), 0
    )


def _parse_period_label(label: str) -> float:
    for pattern in PERIOD_LABELS:
        if match := pattern.fullmatch(label.lower()):
            year, number = (np.array([float(match[name])]) for name in ("year", "number"))
            return float(_convert_periods(year, match["unit"], number)[0])
    return np.nan


def _convert_periods(years: Float64Array, unit: str, numbers: Float64Array) -> Float64Array:
    """Return the start of each year's quarter ("q"), month ("m") or ISO week ("w")."""
    if unit != "w":
        return _convert_months((years - 1970) * 12 + (numbers - 1) * (3 if unit == "q" else 1))
    january_4 = _convert_months((years - 1970) * 12) / DAY + 3
    return (january_4 - (january_4 + 3) % 7 + 7 * (numbers - 1)) * DAY


def _convert_months(months: Float64Array) -> Float64Array:
    is_missing = np.isnan(months)
    return np.where(is_missing, np.nan, to_month_start(np.where(is_missing, 0, months).astype(np.int64)))


def _map_labels(column: Column, values_by_code: list[float]) -> Float64Array:
    values: Float64Array = np.array([*values_by_code, np.nan])[column.codes]
    return values
