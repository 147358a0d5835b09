"""Exports a Forecast model, with each smoother's weights and final state."""

from typing import TYPE_CHECKING, Any

from glassbead.export.literals import format_union
from glassbead.export.renderer import ModuleSpec
from glassbead.kernels.smoothing import SEASON_OFFSET

if TYPE_CHECKING:
    from glassbead.engines.forecasting.smoother import Smoother
    from glassbead.models.base import Language
    from glassbead.models.forecast import ForecastModel

USAGE = {
    "js": ["  forecast(6);", "  forecast(6, { observations: [120, null, 131] });"],
    "py": ["    forecast(6)", "    forecast(6, observations=[120, None, 131])"],
}


def describe_module(model: ForecastModel, language: Language) -> ModuleSpec:
    grid = model.grid
    values = {
        "DEFAULT_HORIZON": model.horizon,
        "GRID": {
            "step": grid.step,
            "origin": grid.origin,
            "cycle": grid.cycle,
            "slots": grid.slots,
            "day": grid.day_of_month,
            "next": model.next_index,
        },
        "SERIES": {
            name: {
                "floor": 0.0 if forecaster.non_negative else -float("inf"),
                "scale": forecaster.interval_scale,
                "smoothers": list(map(_describe_smoother, forecaster.smoothers)),
            }
            for name, forecaster in model.forecasters.items()
        },
    }
    start = grid.format_times(model.next_index, 1)[0]
    header = [
        f"Forecasts {model.target_name} by {grid.get_name()}, from {start}.",
        "",
        *USAGE[language],
    ]
    types = {
        "SeriesName": format_union(model.forecasters),
        "Time": "number" if grid.unit == "count" else "string",
    }
    return ModuleSpec("forecast", header, values, flags=[grid.unit], types=types)


def _describe_smoother(smoother: Smoother) -> dict[str, Any]:
    split = SEASON_OFFSET + smoother.periods[0]
    return {
        "multiplicative": smoother.multiplicative,
        "weights": smoother.weights,
        "state": smoother.state[:SEASON_OFFSET],
        "seasons": [smoother.state[SEASON_OFFSET:split], smoother.state[split:]],
        "annual": smoother.annual_coefficients,
        "year": smoother.year_length,
        "index": smoother.next_index,
        "sigma": smoother.sigma,
    }
