"""Detection of duplicate rows, which would inflate a score if they were in both training and test sets."""

import math
from collections.abc import Sequence

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.model_selection.folds import hash_splitmix64

MAX_LOW_CARDINALITY = 20  # a column with at most this many distinct values repeats them by chance


def find_original_rows(columns: Sequence[Array], target_values: Array, kinds: Sequence[str]) -> Array:
    """Return, for each row, the index of the first row that it duplicates, or else its own index.

    Rows with equal inputs are duplicates, unless chance explains the collisions. In a table of sex and
    age they are different people, and grouping them would test only on combinations absent from training.
    """
    row_count = len(target_values)
    hashes = np.zeros(row_count, np.uint64)
    for column in columns:
        hashes = hash_splitmix64(hashes ^ (np.nan_to_num(column, nan=-1e308) + 0.0).view(np.uint64), 0)
    _, first_rows, row_groups, group_sizes = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    original_rows: Array = first_rows[row_groups]
    group_count = len(first_rows)
    if group_count == row_count or "text" in kinds:
        return original_rows
    value_counts = [np.unique(column, return_counts=True)[1] for column in columns]
    collision_probability = math.prod(float(np.square(counts / row_count).sum()) for counts in value_counts)
    collision_count = float((group_sizes * (group_sizes - 1.0)).sum())
    is_coincidental = collision_count < 3 * collision_probability * row_count * row_count
    is_low_cardinality = all(
        len(counts) <= MAX_LOW_CARDINALITY or kind == "category"
        for counts, kind in zip(value_counts, kinds, strict=True)
    )
    conflict_count = np.count_nonzero(target_values != target_values[original_rows])
    has_conflicts = conflict_count > 0.05 * (row_count - group_count)
    if is_coincidental and (is_low_cardinality or has_conflicts):
        return np.arange(row_count)
    # Dependent columns, such as a town and its county, collide more often than independent ones.
    is_nested = is_low_cardinality and group_count <= max(MAX_LOW_CARDINALITY, *map(len, value_counts))
    if group_count <= row_count / 10 and (is_nested or has_conflicts):
        return np.arange(row_count)
    return original_rows
