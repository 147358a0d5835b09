"""Scales between data and canvas coordinates, and their ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from glassbead.formatting import truncate_text

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from glassbead.views import Axis

    FloatArray = NDArray[np.float64]

WIDTH = 4000  # of every figure, in canvas units; y increases downward
MARGIN = 0.05
MAX_COORDINATE = 1e7  # larger canvas coordinates are clipped
MAX_MAGNITUDE = 1e300


def to_float_array(values: ArrayLike) -> FloatArray:
    return np.atleast_1d(np.asarray(values, dtype=np.float64))


@dataclass(eq=False, repr=False)
class Scale:
    """Maps `low` to `start` and `high` to `end`. On a log scale, `low` and `high` are exponents."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False

    @property
    def slope(self) -> float:
        return (self.end - self.start) / (self.high - self.low)

    def to_canvas(self, values: ArrayLike) -> FloatArray:
        data = to_float_array(values)
        if self.log:
            data = np.log10(np.maximum(data, 1e-250))
        return np.minimum(
            np.maximum((data - self.low) * self.slope + self.start, -MAX_COORDINATE), MAX_COORDINATE
        )

    def to_data(self, position: float) -> float:
        value = self.low + (position - self.start) / self.slope
        return 10 ** min(value, 300) if self.log else value


def fit_scale(
    axis: Axis, data: Iterable[ArrayLike], edges: Iterable[float], start: float, end: float
) -> Scale:
    """Return a scale over the axis's limits, or else over `data` with a margin and `edges` without one."""
    data_min, data_max = math.inf, -math.inf
    if axis.low is None or axis.high is None:
        for values in map(to_float_array, data):
            valid_values = values[(values > (0 if axis.log else -MAX_MAGNITUDE)) & (values < MAX_MAGNITUDE)]
            if valid_values.size:
                data_min, data_max = (
                    min(data_min, float(valid_values.min())),
                    max(data_max, float(valid_values.max())),
                )

    def to_linear(value: float) -> float:
        return math.log10(max(value, 1e-250)) if axis.log else value

    bounds = [to_linear(edge) for edge in edges]
    if axis.categories:
        bounds += [-0.5, len(axis.categories) - 0.5]
    if data_min <= data_max:
        data_min, data_max = to_linear(data_min), to_linear(data_max)
        margin = (data_max - data_min) * MARGIN or abs(data_max) * MARGIN or 0.5
        edge_range = min(bounds, default=math.inf), max(bounds, default=-math.inf)
        bounds += [data_min - margin] * (data_min < edge_range[0]) + [data_max + margin] * (
            data_max > edge_range[1]
        )
    low = min(bounds, default=0.0) if axis.low is None else to_linear(axis.low)
    high = max(bounds, default=low + 1) if axis.high is None else to_linear(axis.high)
    if not (abs(low) < MAX_MAGNITUDE and abs(high) < MAX_MAGNITUDE):
        low, high = 0.0, 1.0
    if abs(high - low) <= max(abs(low) * 1e-14, 1e-300) or (high < low and None in (axis.low, axis.high)):
        high = low + max(abs(low) * MARGIN, 0.5)
    return Scale(float(low), float(high), start, end, axis.log)


def compute_ticks(axis: Axis, scale: Scale, target_count: int) -> list[tuple[int, str]]:
    """Return the canvas positions and labels of about `target_count` round values."""
    low, high = sorted((scale.low, scale.high))
    if axis.categories:
        names = (truncate_text(name, 18) for name in axis.categories)
        ticks = [(float(index), name) for index, name in enumerate(names) if low <= index <= high]
    elif axis.is_date and max(-low, high) < 2e6:
        ticks = _compute_date_ticks(low, high, target_count)
    elif scale.log and high - low >= 1:
        stride = math.ceil((high - low) / target_count)
        multiples = (1, 2, 5) if high - low < 2 else (1,)
        powers = range(math.floor(low / stride) * stride, math.floor(high) + 1, stride)
        values = [multiple * 10.0**power for power in powers if abs(power) < 300 for multiple in multiples]
        ticks = [
            (value, _format_tick(value, value, value)) for value in values if low <= math.log10(value) <= high
        ]
    else:
        ticks = (
            _compute_round_ticks(10**low, 10**high, target_count)
            if scale.log
            else _compute_round_ticks(low, high, target_count)
        )
    positions = scale.to_canvas([value for value, _ in ticks]).tolist()
    return [(round(position), text) for position, (_, text) in zip(positions, ticks, strict=True)]


def _choose_step(low: float, high: float, target_count: int) -> float:
    raw_step = (high - low) / target_count
    unit = 10.0 ** math.floor(math.log10(raw_step))
    return next((multiple * unit for multiple in (1, 2, 5) if multiple * unit >= raw_step * 0.75), 10 * unit)


def _compute_round_ticks(low: float, high: float, target_count: int) -> list[tuple[float, str]]:
    step = _choose_step(low, high, target_count)
    values = [
        index * step for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    return [(value, _format_tick(value, step, max(-low, high))) for value in values]


def _format_tick(value: float, step: float, largest: float) -> str:
    if value == 0:
        return "0"
    if largest >= 1e12 or largest < 1e-3:
        digits = max(1, math.ceil(math.log10(largest / step)) + 1)
        text = f"{value:.{digits}g}".replace("e-0", "e-").replace("e+", "e")
    else:
        units = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
        unit, suffix = next(
            ((size, suffix) for size, suffix in units if largest >= max(size, 1e4) and step * 10 >= size),
            (1, ""),
        )
        decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
        text = f"{value / unit:{',' * (largest >= 1e4)}.{decimals}f}{suffix}"
    return text.replace("-", "−")


def _compute_date_ticks(low: float, high: float, target_count: int) -> list[tuple[float, str]]:
    unit, days = ("Y", 365.25) if high - low > 1100 else ("M", 30.4) if high - low > 100 else ("D", 1.0)
    step = max(1, round(_choose_step(low / days, high / days, target_count)))
    counts = np.arange(math.floor(low / days / step) * step, high / days + 1, step).astype(np.int64)
    dates = counts.astype(f"datetime64[{unit}]")
    ticks = zip(dates.astype("datetime64[D]").astype(np.float64).tolist(), map(str, dates), strict=True)
    return [(day, text) for day, text in ticks if low <= day <= high]
