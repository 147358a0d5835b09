"""Detection of input columns that give a numeric target away."""

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.inputs.table import Column
from glassbead.tasks.fit.dataset import RegressionDataset

MIN_ROWS = 20
MIN_EXPLAINED_FRACTION = 0.995


def find_leaking_columns(dataset: RegressionDataset) -> list[str]:
    """Return the inputs that each almost determine the target, unless there is no other input."""
    if len(dataset.input_columns) < 2 or dataset.row_count < MIN_ROWS:
        return []
    *columns, target = dataset.sample_table.columns
    names = [column.name for column in columns if _is_leaking(column, target.values)]
    return names if len(names) < len(columns) else []


def _is_leaking(column: Column, target: FloatArray) -> bool:
    mask = ~column.missing_mask
    if column.kind in ("date", "text") or mask.sum() < max(MIN_ROWS, len(mask) / 2):
        return False
    target = target[mask]
    if column.is_numeric:  # a linear function of the target, or any monotonic one
        values = column.values[mask]
        pairs = [(values, target), (_compute_ranks(values), _compute_ranks(target))]
        return any(_compute_r2(*pair) >= MIN_EXPLAINED_FRACTION for pair in pairs)
    codes = column.codes[mask]
    counts = np.bincount(codes)
    label_means = np.bincount(codes, target) / np.maximum(counts, 1)
    return (
        int(np.count_nonzero(counts)) <= len(codes) / 5
        and _compute_r2(label_means[codes], target) >= MIN_EXPLAINED_FRACTION
    )


def _compute_ranks(values: FloatArray) -> FloatArray:
    return np.sort(values).searchsorted(values).astype(float)


def _compute_r2(x: FloatArray, y: FloatArray) -> float:
    if x.min() == x.max() or y.min() == y.max():
        return 0.0
    return float((((x - x.mean()) / x.std()) * ((y - y.mean()) / y.std())).mean() ** 2)
