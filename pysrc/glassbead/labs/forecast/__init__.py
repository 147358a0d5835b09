"""Forecast: what comes next in a dated table."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from glassbead.labs.base import Lab
from glassbead.labs.forecast.presenter import ForecastPresenter
from glassbead.labs.tables import TABLE_INPUT, load_dropped_table
from glassbead.tasks.forecast.detection import is_time_series
from glassbead.tasks.forecast.interactive import InteractiveForecastTask
from glassbead.tasks.forecast.settings import ForecastSettings
from glassbead.tasks.forecast.task import ForecastTask

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.views import Changes


def score_file_match(file: File) -> float:
    """Score a time series above any table of Fit's or Classify's. Any numbers can be forecast in row order."""
    table = load_dropped_table(file)
    if table and is_time_series(table):
        return 0.97
    return 0.08 if table and any(column.kind == "number" for column in table.columns) else 0.0


def derive_settings(settings: ForecastSettings, changed_names: Collection[str]) -> Changes:
    """Reset the settings that describe one series, or count its periods, when the series changes."""
    changes: dict[str, object] = {}
    if any(name in changed_names for name in ("y", "time", "by", "series", "frequency", "period")):
        changes |= {"alpha": None, "beta": None, "gamma": None}
    if "frequency" in changed_names or "time" in changed_names:
        changes |= {"rewind": 0, "horizon": None, "period": None}
    if "by" in changed_names:
        changes["series"] = ""
    return changes


LAB = Lab(
    name="forecast",
    category="predict",
    question="What comes next? Forecast sales, traffic or anything else with a date.",
    try_this="Drag today into the past, and compare the forecast with what really happened.",
    lesson=(
        "When the rows are in time order, the only honest test is the future. A forecast is judged by "
        "going back, forecasting from what was known then, and comparing with simply repeating last season."
    ),
    settings_class=ForecastSettings,
    create_task=ForecastTask,
    create_presenter=ForecastPresenter,
    create_tab=lambda settings, inputs, _: ForecastPresenter(InteractiveForecastTask(settings, inputs)),
    source_modules=[
        "glassbead.kernels.smoothing",
        "glassbead.engines.forecasting.methods",
        "glassbead.engines.forecasting.fitting",
        "glassbead.engines.forecasting.smoother",
        "glassbead.engines.forecasting.decomposition",
        "glassbead.model_selection.backtest",
    ],
    file_inputs=[TABLE_INPUT],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
)
