"""Fit's pointer to the Forecast lab, for a model whose only input is time."""

from glassbead.inputs.table import Column, get_name_key
from glassbead.views import Span

TIME_COLUMN_NAMES = ("date", "year", "quarter", "month")
FORECAST_HINT = (
    "The only input is time. To predict what comes next, ",
    Span("open this file in Forecast", "link", "forecast"),
    ", which follows the seasons and the latest level.",
)


def is_time_column(column: Column) -> bool:
    return column.kind == "date" or get_name_key(column.name) in TIME_COLUMN_NAMES
