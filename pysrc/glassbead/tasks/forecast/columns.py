"""Selection of the column to forecast, and of the column that names each series."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from glassbead.errors import InputError
from glassbead.formatting import format_list
from glassbead.inputs.table import Column, Table, get_name_key
from glassbead.tasks.forecast.timestamps import FIELD_NAMES, Timestamps

MAX_SERIES_COUNT = 10_000
MAX_MAGNITUDE = 1e100  # sums of squares of larger values would overflow
CALENDAR_NAMES = {name for names in FIELD_NAMES.values() for name in names} | {"weekday"}


def list_target_candidates(table: Table, excluded: Collection[Column]) -> list[Column]:
    """Return the columns of numbers that are plausible to forecast, the likeliest last."""
    numeric = [
        column
        for column in table.columns
        if column.kind == "number" and column not in excluded and not column.missing_mask.all()
    ]
    keys = {column: get_name_key(column.name).replace("_", " ") for column in numeric}
    measured = [
        column for column, key in keys.items() if key not in CALENDAR_NAMES and key.split()[-1:] != ["id"]
    ]
    varying = [column for column in measured if np.nanmin(column.values) < np.nanmax(column.values)]
    return varying or measured or numeric


def select_target(table: Table, target_name: str, excluded: Collection[Column]) -> Column:
    if target_name:
        target = table.column(target_name)
    elif candidates := list_target_candidates(table, excluded):
        target = candidates[-1]
    else:
        raise InputError(
            f"There is no column of numbers to forecast among {format_list(table.names)}. Add one."
        )
    if target in excluded:
        raise InputError(f"{target.name} is the time or names the series. Choose another column to forecast.")
    if target.kind != "number":
        raise InputError(f"{target.name} does not hold numbers. Choose another column to forecast.")
    if (np.abs(target.values) > MAX_MAGNITUDE).any():
        raise InputError(f"{target.name} has values beyond the limit of {MAX_MAGNITUDE:g}. Rescale it.")
    return target


def select_series(column: Column | None, row_count: int) -> tuple[NDArray[np.int32], list[str]]:
    """Return each row's series index, or -1, and the series' names. With no column there is one, named ""."""
    if column is None:
        return np.zeros(row_count, np.int32), [""]
    column = column.convert_kind("category") if column.is_numeric else column
    if len(column.labels) > MAX_SERIES_COUNT:
        raise InputError(
            f"{column.name} names {len(column.labels):,} series, and the limit is {MAX_SERIES_COUNT:,}. "
            "Split the file, or choose another column."
        )
    return column.codes, list(column.labels)


def find_series_column(table: Table, timestamps: Timestamps) -> Column | None:
    """Return a column of labels that has at most one row for each time and label, or None."""
    for column in table.columns:
        if (
            column.kind == "category"
            and column not in timestamps.columns
            and 1 < len(column.labels) <= table.rows / 2
        ):
            order = np.lexsort([column.codes, timestamps.values])
            same_time = np.diff(timestamps.values[order]) == 0
            if same_time.any() and not (same_time & (np.diff(column.codes[order]) == 0)).any():
                return column
    return None
