"""Whether a table is a time series, for the home page's choice of lab."""

from glassbead.errors import InputError
from glassbead.inputs.table import Table
from glassbead.tasks.forecast.columns import find_series_column, list_target_candidates
from glassbead.tasks.forecast.dataset import build_dataset
from glassbead.tasks.forecast.settings import ForecastSettings
from glassbead.tasks.forecast.timestamps import find_timestamps, unpivot_months


def is_time_series(table: Table) -> bool:
    """Return whether `table` has dates and either one column of numbers or one row for each period."""
    if unpivot_months(table):
        return True
    timestamps = find_timestamps(table)
    if timestamps is None or not timestamps.is_calendar:
        return False
    series_column = find_series_column(table, timestamps)
    others = [
        column
        for column in table.columns
        if column not in (*timestamps.columns, series_column) and not column.missing_mask.all()
    ]
    targets = list_target_candidates(table, timestamps.columns)
    if not targets or not others:
        return False
    is_label = others[-1].kind != "number" or set(others[-1].values[:2000].tolist()) <= {0, 1}
    if is_label and len(others) > 1 and (len(targets) > 1 or others[-1].kind != "text"):
        return False  # The last column is a label to predict from the others.
    try:
        dataset = build_dataset(table, ForecastSettings())
    except InputError:
        return False
    if (
        series_column
        or 0.9 <= table.rows / (dataset.values.shape[1] + 1) <= 1.05
        or table.rows <= dataset.values.shape[1] + 1 <= 20
    ):
        return True
    return len(targets) == 1 and dataset.grid.get_name() != "year"
