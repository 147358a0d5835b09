"""The regular times at which a series has values, and their inference from timestamps."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glassbead.engines.forecasting.fitting import Seasonality

type Int64Array = NDArray[np.int64]
type TimeUnit = Literal["second", "month", "count"]

HOUR, DAY, WEEK = 3600, 86_400, 604_800
DAYS_PER_YEAR = 365.25
MONDAY = 4 * DAY  # 1970-01-05
FREQUENCIES: dict[str, tuple[TimeUnit, int]] = {
    "hour": ("second", HOUR),
    "day": ("second", DAY),
    "week": ("second", WEEK),
    "month": ("month", 1),
    "quarter": ("month", 3),
    "year": ("month", 12),
}
STANDARD_STEPS = np.array(
    [60, 120, 300, 600, 900, 1800, HOUR, 2 * HOUR, 3 * HOUR, 4 * HOUR, 6 * HOUR, DAY / 2]
)
MIN_WEEKS_FOR_SLOTS = 2


@dataclass(frozen=True)
class TimeGrid:
    """Tick `k` is at `origin + k * step`, in seconds or months since 1970, or in plain numbers.

    Of each `cycle` ticks, only the `slots` have values: (0, 1, 2, 3, 4) of 7 are the working days. An index
    counts those ticks only. A monthly time is on `day_of_month`, or on the last day of a shorter month.
    """

    unit: TimeUnit
    step: int
    origin: int = 0
    cycle: int = 1
    slots: tuple[int, ...] = (0,)
    day_of_month: int = 1

    def to_ticks(self, times: Int64Array) -> Int64Array:
        """Return the tick whose interval holds each of `times`, which are in seconds unless plain numbers."""
        return ((to_months(times) if self.unit == "month" else times) - self.origin) // self.step

    def to_indices(self, times: Int64Array) -> tuple[Int64Array, NDArray[np.bool_]]:
        """Return the index of each time, and a mask of those that are in a slot."""
        cycles, offsets = np.divmod(self.to_ticks(times), self.cycle)
        slots = np.array(self.slots)
        positions = np.minimum(np.searchsorted(slots, offsets), len(slots) - 1)
        return cycles * len(slots) + positions, slots[positions] == offsets

    def to_times(self, first_index: int, count: int) -> Int64Array:
        """Return the times of `count` consecutive indices."""
        cycles, positions = np.divmod(np.arange(count, dtype=np.int64) + first_index, len(self.slots))
        times: Int64Array = (
            self.origin + (cycles * self.cycle + np.array(self.slots)[positions.astype(np.intp)]) * self.step
        )
        if self.unit != "month":
            return times
        return np.minimum(
            to_month_start(times) + (self.day_of_month - 1) * DAY, to_month_start(times + 1) - DAY
        )

    @property
    def has_time_of_day(self) -> bool:
        return self.unit == "second" and self.step % DAY != 0

    def format_times(self, first_index: int, count: int) -> list[str] | list[int]:
        """Return the times as ISO 8601 text, or as integers if they are plain numbers."""
        times = self.to_times(first_index, count)
        if self.unit == "count":
            return [int(time) for time in times]
        labels: list[str] = np.datetime_as_string(
            times.view("M8[s]"), "s" if self.has_time_of_day else "D"
        ).tolist()
        return labels

    def get_name(self) -> str:
        """Return what one period is called: "month", "working day", "30 minutes"."""
        if self.unit == "count":
            return "step"
        if self.step == DAY and self.cycle > 1:
            return "working day"
        for name, frequency in FREQUENCIES.items():
            if frequency == (self.unit, self.step):
                return name
        sizes = (
            {"weeks": WEEK, "days": DAY, "hours": HOUR, "minutes": 60, "seconds": 1}
            if self.unit == "second"
            else {"years": 12, "months": 1}
        )
        name, size = next(item for item in sizes.items() if self.step % item[1] == 0)
        return f"{self.step // size} {name}" if self.step > size else name.removesuffix("s")

    def get_seasonality(self) -> Seasonality:
        if self.unit == "month":
            return Seasonality((12 // self.step,) if self.step in (1, 2, 3, 4, 6) else ())
        if self.unit == "count":
            return Seasonality()
        per_week = len(self.slots) * WEEK / (self.cycle * self.step)
        if self.step >= WEEK:
            return Seasonality((round(52 * per_week),) if per_week >= 1 / 13 else ())
        per_day = len({slot * self.step % DAY for slot in self.slots}) if self.cycle > 1 else DAY / self.step
        periods = sorted({int(period) for period in (per_day, per_week) if period > 1 and period % 1 == 0})
        return Seasonality(tuple(periods), per_week * DAYS_PER_YEAR / 7)


class InferredGrid(NamedTuple):
    """`times` are the timestamps, moved to the nearest tick if they jitter. `is_coarser` is whether a tick
    spans several timestamps, so that the first and last can be incomplete."""

    grid: TimeGrid
    times: Int64Array
    is_coarser: bool = False


def to_months(seconds: Int64Array) -> Int64Array:
    return seconds.view("M8[s]").astype("M8[M]").view(np.int64)


def to_month_start(months: Int64Array) -> Int64Array:
    return months.view("M8[M]").astype("M8[s]").view(np.int64)


def find_distinct(values: Int64Array) -> Int64Array:
    ordered = np.sort(values)
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]


def find_mode(values: Int64Array) -> int:
    distinct = find_distinct(values)
    return int(distinct[np.bincount(np.searchsorted(distinct, values)).argmax()])


def infer_grid(seconds: Int64Array, frequency: str = "auto") -> InferredGrid:
    """Return the grid of two or more distinct timestamps, or the one that `frequency` names."""
    inferred = _infer_intraday_grid(seconds) or _infer_date_grid(seconds)
    if frequency != "auto" and FREQUENCIES[frequency] != (inferred.grid.unit, inferred.grid.step):
        inferred = InferredGrid(_create_standard_grid(frequency), seconds, True)
    return inferred._replace(grid=_restrict_to_slots(inferred.grid, inferred.times))


def _create_standard_grid(frequency: str) -> TimeGrid:
    unit, step = FREQUENCIES[frequency]
    return TimeGrid(unit, step, MONDAY if unit == "second" else 0)


def _infer_intraday_grid(seconds: Int64Array) -> InferredGrid | None:
    distinct = find_distinct(seconds)
    gaps = np.diff(distinct)
    typical_gap = int(np.sort(gaps)[(len(gaps) - 1) // 2])
    if typical_gap > 0.6 * DAY:
        return None
    step = int(STANDARD_STEPS[np.abs(np.log(STANDARD_STEPS / typical_gap)).argmin()])
    if np.mean(gaps == typical_gap) >= 0.7 and abs(typical_gap - step) > step / 50:
        step = typical_gap
    if np.mean(np.abs(gaps - step) <= step / 10) >= 0.7:
        origin = MONDAY + find_mode((distinct - MONDAY) % step)
        if np.mean((distinct - origin) % step == 0) < 0.5:  # jitter: take the offset to the nearest minute
            origin = MONDAY + (round((origin - MONDAY) / 60) * 60) % step
        return InferredGrid(TimeGrid("second", step, origin), seconds + step // 2)
    frequency = "hour" if distinct[-1] - distinct[0] < WEEK else ""
    return InferredGrid(_create_standard_grid(frequency), seconds, True) if frequency else None


def _infer_date_grid(seconds: Int64Array) -> InferredGrid:
    distinct = find_distinct(seconds)
    days = find_distinct(distinct // DAY) * DAY
    gaps = np.diff(days) // DAY
    typical_gap = int(np.sort(gaps)[(len(gaps) - 1) // 2]) if len(gaps) else 1
    if (
        typical_gap > 1
        and np.mean(gaps % typical_gap == 0) >= 0.8
        and (typical_gap % 7 == 0 or gaps.min() == gaps.max() < 28)
    ):
        step = typical_gap * DAY
        return InferredGrid(
            TimeGrid("second", step, find_mode(days % step)), seconds // DAY * DAY + step // 2
        )
    if typical_gap >= 26:
        months = to_months(days)
        step = max(1, find_mode(np.diff(months)))
        is_month_end = to_months(days + DAY) != months
        day = 31 if is_month_end.mean() > 0.5 else find_mode((days - to_month_start(months)) // DAY) + 1
        return InferredGrid(TimeGrid("month", step, find_mode(months % step), day_of_month=day), seconds)
    for frequency in ("day", "week", "month"):
        grid = _restrict_to_slots(_create_standard_grid(frequency), seconds)
        indices = find_distinct(grid.to_indices(days)[0])
        if len(indices) >= (0.5 if frequency == "day" else 0.7) * (indices[-1] - indices[0] + 1):
            break
    return InferredGrid(grid, seconds, frequency != "day" or len(distinct) > 1.5 * len(days))


def _restrict_to_slots(grid: TimeGrid, times: Int64Array) -> TimeGrid:
    """Leave out the days of the week, and the times of day, that never have a value."""
    if grid.unit != "second" or DAY % grid.step or grid.step < 60:
        return grid
    ticks, per_day = find_distinct(grid.to_ticks(times)), DAY // grid.step
    if ticks[-1] - ticks[0] < (MIN_WEEKS_FOR_SLOTS * 7 - 3) * per_day:
        return grid
    is_used = np.zeros(7 * per_day, bool)
    is_used[(ticks % len(is_used)).astype(np.intp)] = True
    table = is_used.reshape(7, per_day)
    slots = np.flatnonzero(np.outer(table.any(axis=1), table.any(axis=0)))
    return (
        grid if len(slots) == len(is_used) else replace(grid, cycle=len(is_used), slots=tuple(slots.tolist()))
    )
