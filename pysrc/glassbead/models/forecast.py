"""A fitted forecaster for each series of a table, with their time grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from glassbead.engines.forecasting.methods import Forecaster
from glassbead.engines.forecasting.smoother import Smoother
from glassbead.engines.forecasting.time_grid import TimeGrid
from glassbead.errors import InputError
from glassbead.formatting import format_list
from glassbead.kernels.smoothing import SEASON_OFFSET, WEIGHT_COUNT
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive

MAX_HORIZON = 10_000


@dataclass(eq=False, repr=False)
class ForecastModel(Model):
    """`forecasters` are by series name, which is "" for a single series. `next_index` is on `grid`."""

    kind: ClassVar[str] = "forecast"

    target_name: str
    grid: TimeGrid
    next_index: int
    horizon: int
    forecasters: dict[str, Forecaster]

    def predict(
        self,
        horizon: int | None = None,
        *,
        observations: Sequence[float | None] = (),
        series: str | None = None,
    ) -> list[dict[str, Any]]:
        """Return the `time`, `value`, `low` and `high` of each of the next `horizon` periods.

        Args:
            horizon: The number of periods. By default, as many as in the run that made the model.
            observations: The values of the periods since the model was fitted, in order; None for a gap.
            series: The series' name, if the model has several.
        """
        horizon = self.horizon if horizon is None else horizon
        if not isinstance(horizon, Integral) or not 1 <= horizon <= MAX_HORIZON:
            raise InputError(f"horizon must be a whole number from 1 to {MAX_HORIZON:,}; got {horizon!r}.")
        name = next(iter(self.forecasters)) if series is None and len(self.forecasters) == 1 else str(series)
        if name not in self.forecasters:
            raise InputError(
                f"series must be one of {format_list(list(map(repr, self.forecasters)), 'or')}; got {series!r}."
            )
        try:
            values = np.array(observations, float)
        except TypeError, ValueError:
            values = np.array(np.inf)
        if values.ndim != 1 or np.isinf(values).any():
            raise InputError("observations must be a list of finite numbers, with None for a gap.")
        forecast = self.forecasters[name].observe_values(values).forecast(horizon)
        times = self.grid.format_times(self.next_index + len(values), horizon)
        return [
            {"time": time, "value": value, "low": low, "high": high}
            for time, value, low, high in zip(times, *(array.tolist() for array in forecast), strict=True)
        ]

    def to_archive(self) -> Archive:
        grid = self.grid
        header = {
            "target": self.target_name,
            "next_index": self.next_index,
            "horizon": self.horizon,
            "names": list(self.forecasters),
            "grid": {
                "unit": grid.unit,
                "step": grid.step,
                "origin": grid.origin,
                "cycle": grid.cycle,
                "slots": grid.slots,
                "day_of_month": grid.day_of_month,
            },
        }
        return pack_forecasters(self.kind, header, list(self.forecasters.values()))

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header, stored = archive.header, archive.header["grid"]
        slots = tuple(map(int, stored["slots"]))
        grid = TimeGrid(
            stored["unit"],
            int(stored["step"]),
            int(stored["origin"]),
            int(stored["cycle"]),
            slots,
            int(stored["day_of_month"]),
        )
        if grid.unit not in ("second", "month", "count") or min(grid.step, grid.cycle, len(slots)) < 1:
            raise ValueError(f"the time grid is invalid: unit={grid.unit!r}, step={grid.step}")
        forecasters = dict(zip(map(str, header["names"]), unpack_forecasters(archive), strict=True))
        return cls(
            str(header["target"]), grid, int(header["next_index"]), int(header["horizon"]), forecasters
        )


def pack_forecasters(kind: str, header: dict[str, Any], forecasters: Sequence[Forecaster]) -> Archive:
    """Return an archive with a row of "layout" for each smoother, and all their values in "numbers"."""
    smoothers = [smoother for forecaster in forecasters for smoother in forecaster.smoothers]
    layout = [
        (item.multiplicative, *item.periods, item.next_index, len(item.annual_coefficients))
        for item in smoothers
    ]
    numbers = [
        array
        for item in smoothers
        for array in (
            np.array([item.sigma, item.year_length]),
            item.weights,
            item.state,
            item.annual_coefficients,
        )
    ]
    entries = [
        [item.method, len(item.smoothers), item.non_negative, item.interval_scale] for item in forecasters
    ]
    arrays = {
        "layout": np.array(layout, np.int32).reshape(-1, 5),
        "numbers": np.concatenate([np.empty(0), *numbers]),
    }
    return Archive(kind, header | {"forecasters": entries}, arrays)


def unpack_forecasters(archive: Archive) -> list[Forecaster]:
    """Return what `pack_forecasters` stored. The periods are validated, since the kernel indexes by them."""
    numbers, offset, smoothers = archive.arrays["numbers"].astype(float), 0, []
    if not np.isfinite(numbers).all():
        raise ValueError("numbers has a value that is not finite")
    for multiplicative, period, second_period, next_index, term_count in archive.arrays["layout"].tolist():
        state_start = offset + 2 + WEIGHT_COUNT
        state_end = state_start + SEASON_OFFSET + period + second_period
        if (
            min(period, second_period) < 1
            or not 0 <= next_index < 2**30
            or term_count % 2
            or not state_end <= state_end + term_count <= len(numbers)
        ):
            raise ValueError(f"a smoother has periods={period, second_period}, next_index={next_index}")
        sigma, year_length = numbers[offset : offset + 2].tolist()
        if term_count and year_length <= 0:
            raise ValueError(f"a smoother has year_length={year_length}")
        weights, state = numbers[offset + 2 : state_start], numbers[state_start:state_end]
        offset = state_end + term_count
        smoothers.append(
            Smoother(
                bool(multiplicative),
                (period, second_period),
                weights,
                state,
                next_index,
                sigma,
                numbers[state_end:offset],
                year_length,
            )
        )
    forecasters, start = [], 0
    for method, count, non_negative, interval_scale in archive.header["forecasters"]:
        if not start < start + count <= len(smoothers):
            raise ValueError(f"a forecaster has {count} smoothers, of {len(smoothers) - start} left")
        forecasters.append(
            Forecaster(
                str(method), smoothers[start : start + count], bool(non_negative), float(interval_scale)
            )
        )
        start += count
    return forecasters
