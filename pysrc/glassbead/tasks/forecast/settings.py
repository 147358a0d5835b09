"""The Forecast lab's settings."""

from dataclasses import dataclass
from typing import Any

from glassbead.engines.forecasting.time_grid import FREQUENCIES
from glassbead.models.forecast import MAX_HORIZON
from glassbead.tasks.executor import WorkerSettings
from glassbead.tasks.settings import define_setting
from glassbead.tasks.tables import TableSettings

METHOD_LABELS = {
    "combination": "Combination",
    "smoothing": "Exponential smoothing",
    "theta": "Theta",
    "regression": "Calendar regression",
    "last-season": "Last season",
}


def _define_column(label: str, help: str, primary: bool = True) -> str:
    return define_setting("", label, help, primary=primary, file_specific=True, when={"file": [True]})


def _define_weight(label: str, help: str) -> Any:
    return define_setting(
        None, label, help, minimum=0, maximum=1, live=True, interface="page", file_specific=True
    )


@dataclass(frozen=True, kw_only=True)
class ForecastSettings(WorkerSettings, TableSettings):
    y: str = _define_column("Forecast", "The column to forecast. By default, the last column of numbers.")
    time: str = _define_column("Time", "The column of dates. By default, it is detected.", primary=False)
    by: str = _define_column(
        "One forecast for each", "The column that names each series, such as a product. By default, none."
    )
    series: str = define_setting(
        "",
        "Series",
        "The series to draw.",
        primary=True,
        live=True,
        interface="page",
        file_specific=True,
        private=True,
    )
    horizon: int | None = define_setting(
        None,
        "Periods ahead",
        "How many periods to forecast. By default, it depends on the frequency.",
        minimum=1,
        maximum=MAX_HORIZON,
        primary=True,
        file_specific=True,
    )
    method: str = define_setting(
        "combination",
        "Method",
        "The combination is the mean of the next three.",
        choices=METHOD_LABELS,
        primary=True,
    )
    period: int | None = define_setting(
        None,
        "Season length",
        "The periods in a season, or 1 for none. By default, it follows from the frequency.",
        minimum=1,
        maximum=20_000,
        file_specific=True,
    )
    frequency: str = define_setting(
        "auto",
        "Frequency",
        "The length of a period. Rows in the same period are combined.",
        choices={"auto": "Automatic"} | {name: name.title() for name in FREQUENCIES},
        file_specific=True,
    )
    aggregate: str = define_setting(
        "auto",
        "Combine rows by",
        "By default, the mean for a column named like a price, rate or temperature; otherwise the sum.",
        choices={"auto": "Automatic", "sum": "Sum", "mean": "Mean"},
        file_specific=True,
        when={"file": [True]},
    )
    gaps: str = define_setting(
        "auto",
        "A period with no row is",
        "By default, zero in a table of transactions or small counts; otherwise unknown.",
        choices={"auto": "Automatic", "zero": "Zero", "unknown": "Unknown"},
        file_specific=True,
        when={"file": [True]},
    )
    rewind: int = define_setting(
        0,
        "Periods to rewind",
        "Also draw the forecast that would have been made this many periods ago.",
        minimum=0,
        maximum=1_000_000,
        live=True,
        interface="page",
        file_specific=True,
    )
    alpha: float | None = _define_weight("Level weight", "How far the level moves toward each miss.")
    beta: float | None = _define_weight("Trend weight", "How far the trend follows the level's moves.")
    gamma: float | None = _define_weight("Season weight", "How much of the remaining miss the season takes.")
