"""Turns a table into regular series on one time grid, with a note for each change."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from glassbead.engines.forecasting.decomposition import compute_outlier_scores
from glassbead.engines.forecasting.fitting import Seasonality
from glassbead.engines.forecasting.time_grid import (
    DAY,
    HOUR,
    WEEK,
    InferredGrid,
    Int64Array,
    TimeGrid,
    find_distinct,
    find_mode,
    infer_grid,
    to_month_start,
    to_months,
)
from glassbead.errors import InputError
from glassbead.formatting import format_count, format_list, format_number
from glassbead.inputs.table import Column, Table
from glassbead.kernels.runtime import Float64Array
from glassbead.tasks.forecast.columns import find_series_column, select_series, select_target
from glassbead.tasks.forecast.settings import ForecastSettings
from glassbead.tasks.forecast.timestamps import Timestamps, find_fields, find_timestamps, unpivot_months
from glassbead.tasks.forecast.yearless_times import find_repeating_season, find_yearless_timestamps

MAX_PERIOD_COUNT = 1_000_000
MAX_CELL_COUNT = 20_000_000  # periods times series
AVERAGED_NAME = re.compile(
    r"(?<![a-z])(price|rate|ratio|percent(age)?|pct|temp(erature)?|humidity|pressure|speed|level|index|score"
    r"|rating|latency|balance|avg|average|mean)(?![a-z])|[%°]"
)
UNFINISHED_SIGMAS = 4.0
UNFINISHED_FRACTION = 0.75  # of the same period one season earlier


@dataclass(eq=False, repr=False)
class SeriesDataset:
    """`values` has a row per series and a column per period, from `first_index` of `grid`. NaN is unknown."""

    target_name: str
    grid: TimeGrid
    first_index: int
    values: Float64Array
    series_names: list[str]
    seasonality: Seasonality
    notes: list[str] = field(default_factory=list)

    @property
    def next_index(self) -> int:
        return self.first_index + int(self.values.shape[1])

    def get_series(self, series_index: int) -> Float64Array:
        """Return a series from its first known value."""
        row: Float64Array = self.values[series_index]
        return row[np.isnan(row).argmin() :]


def build_dataset(table: Table, settings: ForecastSettings) -> SeriesDataset:
    notes: list[str] = []
    if not (settings.y or settings.time or settings.by) and (long_table := unpivot_months(table)):
        table = long_table
        notes.append("Read the twelve month columns as one series.")
    by_column = table.column(settings.by) if settings.by else None
    timestamps = _select_timestamps(table, settings.time, by_column)
    notes = notes or list(filter(None, [timestamps.note]))
    target = select_target(table, settings.y, [*timestamps.columns, *filter(None, [by_column])])
    codes, series_names = select_series(by_column, table.rows)

    is_located = ~np.isnan(timestamps.values) & (codes >= 0)
    if not is_located.all():
        lacking = f"no time or no {by_column.name}" if by_column else "no time"
        notes.append(f"Left out {format_count(int((~is_located).sum()), 'row')} with {lacking}.")
    is_known = is_located & ~target.missing_mask
    times = timestamps.values[is_known].astype(np.int64)
    if not len(times) or times.min() == times.max():
        raise InputError(
            f"A forecast needs values of {target.name} at two or more different times. Add rows, or choose other columns."
        )
    if not by_column and (np.diff(times) < 0).any():
        notes.append("Sorted the rows by time.")
    if timestamps.is_calendar:
        inferred = infer_grid(times, settings.frequency)
    else:
        step = int(np.gcd.reduce(np.diff(find_distinct(times))))
        inferred = InferredGrid(TimeGrid("count", step, int(times.min())), times)
    grid = inferred.grid
    indices = grid.to_indices(inferred.times)[0]
    first_index, period_count = int(indices.min()), int(indices.max() - indices.min()) + 1
    shape = len(series_names), period_count
    _check_size(grid, first_index, shape, len(find_distinct(indices)))
    cells = codes[is_known].astype(np.intp) * period_count + (indices - first_index).astype(np.intp)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    sums = np.bincount(cells, target.values[is_known], counts.size).reshape(shape)

    period = settings.period or (timestamps.season_length if grid.step == 1 else None)
    seasonality = grid.get_seasonality() if period is None else Seasonality((period,))
    dataset = SeriesDataset(target.name, grid, first_index, sums, series_names, seasonality, notes)
    is_sum = settings.aggregate == "sum" or (
        settings.aggregate == "auto" and not AVERAGED_NAME.search(target.name.lower())
    )
    is_transactions = _combine_rows(dataset, counts, is_sum)
    if is_transactions and not by_column and (column := find_series_column(table, timestamps)):
        notes.append(
            f"This covers every {column.name} together. To separate them, forecast by {column.name}."
        )
    is_zero = settings.gaps == "zero" or (
        settings.gaps == "auto" and is_sum and (_is_sparse_log(counts) or _is_small_count(target))
    )
    is_blank = np.zeros(shape, bool)  # The row exists, but its value is missing.
    blank_rows = np.flatnonzero(is_located & ~is_known)
    blank_indices, in_slot = grid.to_indices(timestamps.values[blank_rows].astype(np.int64))
    in_range = in_slot & (blank_indices >= first_index) & (blank_indices < dataset.next_index)
    is_blank[codes[blank_rows[in_range]], (blank_indices[in_range] - first_index).astype(np.intp)] = True
    _mark_gaps(dataset, counts == 0, is_blank, is_zero)
    if is_sum and grid.unit != "count":
        _drop_incomplete_periods(dataset, times, inferred.is_coarser)
    _drop_empty_series(dataset)
    return dataset


def _select_timestamps(table: Table, time_name: str, by_column: Column | None) -> Timestamps:
    timestamps = find_timestamps(table, time_name)
    if timestamps is None or not timestamps.is_calendar:
        yearless = find_yearless_timestamps(table, time_name, by_column)
        if yearless and (timestamps is None or timestamps.columns[0] in find_fields(table).values()):
            timestamps = yearless
    if timestamps is None and time_name:
        name = table.column(time_name).name
        raise InputError(f"{name} holds neither dates nor whole numbers. Choose another time column.")
    note = "There is no column of dates, so the rows are taken as equally spaced, in order."
    return timestamps or Timestamps(
        np.arange(1.0, table.rows + 1), [], False, note, find_repeating_season(table)
    )


def _check_size(grid: TimeGrid, first_index: int, shape: tuple[int, int], used_period_count: int) -> None:
    series_count, period_count = shape
    start, end = (grid.format_times(index, 1)[0] for index in (first_index, first_index + period_count - 1))
    span = f"From {start} to {end} there are {period_count:,} periods"
    if period_count > MAX_PERIOD_COUNT or series_count * period_count > MAX_CELL_COUNT:
        raise InputError(
            f"{span} for {series_count:,} series. The limits are {MAX_PERIOD_COUNT:,} periods and "
            f"{MAX_CELL_COUNT:,} values. Check for a mistyped date, or choose a lower frequency."
        )
    if used_period_count < period_count / 5:
        raise InputError(
            f"{span}, and only {used_period_count:,} have a value. Check for a mistyped date, or choose a lower frequency."
        )


def _combine_rows(dataset: SeriesDataset, counts: NDArray[np.intp], is_sum: bool) -> bool:
    """Turn the sums in `dataset.values` into each period's value. Return whether any has several rows."""
    grid, divisors = dataset.grid, np.ones(counts.shape)
    if grid.has_time_of_day and grid.step <= HOUR and counts.max() > 1:
        # Clocks go back on a weekend night in spring or autumn, which doubles the rows of one hour.
        times = grid.to_times(dataset.first_index, counts.shape[1])
        is_night = (times - 2 * DAY - 22 * HOUR) % WEEK < 6 * HOUR  # from Saturday 22:00
        is_season = np.array([month in (3, 4, 10, 11) for month in range(1, 13)])[
            (to_months(times) % 12).astype(np.intp)
        ]
        is_repeated = is_night & is_season & (counts == 2 * find_mode(counts[counts > 0].astype(np.int64)))
        if is_repeated.any():
            divisors[is_repeated], counts = 2, np.where(is_repeated, counts // 2, counts)
            dataset.notes.append("Averaged the hour that occurs twice when daylight saving ends.")
    dataset.values /= divisors if is_sum else divisors * np.maximum(counts, 1)
    if combined_count := int((counts > 1).sum()):
        dataset.notes.append(
            f"{'Summed' if is_sum else 'Averaged'} {format_count(int(counts[counts > 1].sum()), 'row')} "
            f"that share a period into {format_count(combined_count, 'value')}."
        )
    return combined_count > 0


def _is_sparse_log(counts: NDArray[np.intp]) -> bool:
    """Return whether the rows per period vary as those of events do, so that none means no event."""
    used = counts[counts > 0].astype(np.int64)
    return bool(np.mean(used == find_mode(used)) < 0.8)


def _is_small_count(target: Column) -> bool:
    """Return whether the values are counts that are often 1 but never 0, so that zeros were left out."""
    known = target.values[~target.missing_mask]
    return bool(
        known.min() == 1 and not (known % 1).any() and np.mean(known == 1) >= 0.05 and (known == 1).sum() > 1
    )


def _mark_gaps(
    dataset: SeriesDataset, is_empty: NDArray[np.bool_], is_blank: NDArray[np.bool_], is_zero: bool
) -> None:
    has_started = np.logical_or.accumulate(~is_empty, axis=1)
    is_unknown = is_empty & (is_blank | (not is_zero))
    dataset.values[is_unknown | ~has_started] = np.nan
    if zero_count := int((is_empty & ~is_unknown & has_started).sum()):
        dataset.notes.append(f"Counted {format_count(zero_count, 'period')} with no row as zero.")
    if unknown_count := int((is_unknown & has_started).sum()):
        first_gap = dataset.first_index + int((is_unknown & has_started).any(axis=0).argmax())
        dataset.notes.append(
            f"Treated {format_count(unknown_count, 'period')} with no value as unknown, not as zero, "
            f"from {dataset.grid.format_times(first_gap, 1)[0]}."
        )


def _drop_incomplete_periods(dataset: SeriesDataset, times: Int64Array, is_coarser: bool) -> None:
    """Drop a first or last period that the rows cover only in part, and a last total that is far too low."""
    grid, distinct = dataset.grid, find_distinct(times)
    if dataset.values.shape[1] < 4:
        return
    reason = ""
    if is_coarser:
        # Each period's first and last row, as offsets from the period's edges, are compared with the others'.
        ticks = grid.to_ticks(distinct)
        starts, ends = (grid.origin + (ticks + shift) * grid.step for shift in (0, 1))
        if grid.unit == "month":
            starts, ends = to_month_start(starts), to_month_start(ends)
        boundaries = np.flatnonzero(np.diff(ticks))
        leads = (distinct - starts)[np.concatenate([[0], boundaries + 1])]
        lags = (ends - distinct)[np.concatenate([boundaries, [-1]])]
        tolerance = (ends[-1] - starts[-1]) / 50
        if leads[0] > _get_upper_decile(leads[1:]) + tolerance:
            dataset.notes.append(
                f"Left out the first period, {grid.format_times(dataset.first_index, 1)[0]}, which is incomplete."
            )
            dataset.values, dataset.first_index = dataset.values[:, 1:], dataset.first_index + 1
        if lags[-1] > _get_upper_decile(lags[:-1]) + tolerance:
            reason = "its rows stop early"
    elif (
        grid.unit == "month"
        and grid.day_of_month == 31
        and distinct[-1] < grid.to_times(dataset.next_index - 1, 1)[0] - 4 * DAY
    ):
        reason = "it is dated before the period's end"
    if not reason and not grid.has_time_of_day and _is_last_total_low(dataset):
        reason = (
            f"its total, {format_number(float(np.nansum(dataset.values[:, -1])))}, is far below the pattern"
        )
    if reason:
        dataset.values = dataset.values[:, :-1]
        label = grid.format_times(dataset.next_index, 1)[0]
        dataset.notes.append(f"The last period, {label}, looks unfinished: {reason}. It is forecast instead.")


def _get_upper_decile(values: Int64Array) -> int:
    return int(np.sort(values)[len(values) * 9 // 10])


def _is_last_total_low(dataset: SeriesDataset) -> bool:
    totals = np.where(np.isnan(dataset.values).all(axis=0), np.nan, np.nansum(dataset.values, axis=0))
    period = max(dataset.seasonality.restrict_to_length(len(totals) - 1).periods, default=1)
    if (totals < 0).any() or not totals[-1] < UNFINISHED_FRACTION * totals[-1 - period]:
        return False
    return bool(compute_outlier_scores(totals, period)[-1] < -UNFINISHED_SIGMAS)


def _drop_empty_series(dataset: SeriesDataset) -> None:
    is_empty = np.isnan(dataset.values).all(axis=1)
    if is_empty.any():
        names = np.array(dataset.series_names, object)
        dataset.notes.append(
            f"There is no value to forecast from for {format_list(names[is_empty].tolist())}."
        )
        dataset.values, dataset.series_names = dataset.values[~is_empty], names[~is_empty].tolist()
