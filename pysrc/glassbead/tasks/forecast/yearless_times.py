"""Reads months, weeks, quarters or days that have no year as a count of steps."""

import numpy as np

from glassbead.engines.forecasting.time_grid import HOUR
from glassbead.formatting import format_list
from glassbead.inputs.table import Column, Table, get_name_key
from glassbead.kernels.runtime import Float64Array
from glassbead.tasks.forecast.columns import CALENDAR_NAMES, find_series_column, select_series
from glassbead.tasks.forecast.timestamps import (
    PERIODS_PER_YEAR,
    Timestamps,
    find_fields,
    read_clock,
    read_field,
)

DAYS_PER_MONTH = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
MAX_DAY_NUMBER = 10**6


def find_yearless_timestamps(table: Table, time_name: str, by_column: Column | None) -> Timestamps | None:
    """Return steps that continue where the calendar wraps, so that two Januaries stay apart; or None."""
    fields = find_fields(table)
    timestamps, cycle_length = _read_steps(fields)
    if timestamps is None:
        return None
    steps, columns, season_length = timestamps.values.copy(), timestamps.columns, timestamps.season_length
    clock = read_clock(fields["hour"]) if "hour" in fields and columns[-1] is fields.get("day") else None
    hours = None if clock is None or np.nansum(clock % HOUR) else clock // HOUR
    if hours is not None:
        columns, season_length = [*columns, fields["hour"]], 24
    if (time_name and table.column(time_name) not in columns) or by_column in columns:
        return None

    def add_hours(days: Float64Array) -> Float64Array:
        return days if hours is None else (days - 1) * 24 + hours

    # With a column that names series, the steps repeat once for each series and not for each year.
    if by_column or not find_series_column(table, Timestamps(add_hours(steps), columns)):
        codes = select_series(by_column, table.rows)[0]
        rows = np.flatnonzero(~np.isnan(steps))
        rows = rows[np.argsort(codes[rows], kind="stable")]
        for series_rows in np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1):
            steps[series_rows] = _unwrap_steps(steps[series_rows], cycle_length)
    note = f"There is no year, so the time is {format_list([column.name for column in columns])}, counted in steps."
    return Timestamps(add_hours(steps), columns, False, note, season_length)


def find_repeating_season(table: Table) -> int | None:
    """Return the number of rows after which a column such as the weekday or the hour repeats exactly."""
    for column in table.columns:
        if get_name_key(column.name) in CALENDAR_NAMES:
            values = column.values if column.is_numeric else column.codes
            length = len(np.unique(values))
            if 1 < length <= table.rows / 2 and np.array_equal(values[length:], values[:-length]):
                return length
    return None


def _read_whole_field(column: Column, limit: int) -> Float64Array | None:
    """Return numbers from 1 to `limit`; or None for a counter that leaves that range, such as month 14."""
    values = read_field(column, limit)
    is_counter = column.is_numeric and ((column.values < 1) | (column.values > limit)).any()
    return None if is_counter else values


def _read_steps(fields: dict[str, Column]) -> tuple[Timestamps | None, int | None]:
    """Return each row's position in the year, and the year's length. Days with no month have no such length."""
    for field, limit in PERIODS_PER_YEAR.items():
        if field not in fields or (steps := _read_whole_field(fields[field], limit)) is None:
            continue
        if field == "week":
            return Timestamps(steps, [fields[field]], season_length=52), 52 + bool((steps == 53).any())
        if (
            field == "month"
            and "day" in fields
            and (days := _read_whole_field(fields["day"], 31)) is not None
        ):
            month_lengths = np.array(DAYS_PER_MONTH)
            month_lengths[1] += ((steps == 2) & (days == 29)).any()
            days += np.interp(steps, np.arange(1, 13), month_lengths.cumsum() - month_lengths)
            return Timestamps(days, [fields[field], fields["day"]], season_length=7), int(month_lengths.sum())
        return Timestamps(steps, [fields[field]], season_length=limit), limit
    if "day" in fields and (days := _read_whole_field(fields["day"], MAX_DAY_NUMBER)) is not None:
        return Timestamps(days, [fields["day"]], season_length=7), None
    return None, None


def _unwrap_steps(steps: Float64Array, cycle_length: int | None) -> Float64Array:
    """Continue the count wherever `steps` wraps. Steps that are in no order are taken to be from one cycle."""
    if cycle_length is None:  # days of a week or a month, whose last day gives its length
        wrap_indices = np.flatnonzero(np.diff(steps) < 0)
        if steps.max() > 31 or (steps[wrap_indices + 1] > steps[wrap_indices] / 4).any():
            return steps
        offsets = np.zeros(len(steps))
        offsets[wrap_indices + 1] = steps[wrap_indices]
        return steps + offsets.cumsum()
    unwrapped = np.unwrap(steps, period=cycle_length)
    changes = np.diff(unwrapped)
    if (changes < 0).any() and (changes > 0).any():
        return steps
    first_year_index = float(unwrapped.min() - 1) // cycle_length
    return unwrapped - first_year_index * cycle_length
