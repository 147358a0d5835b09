"""Splitters divide a dataset's rows into a test set and cross-validation folds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.model_selection.folds import assign_folds, hash_splitmix64
from glassbead.model_selection.split_plan import SplitPlan, find_latest_rows

# A row's partition is a fold in range(FOLD_COUNT), TEST or TRAIN_ONLY. Checkpoints hold a checksum of them.
FOLD_COUNT = 5
TEST, TRAIN_ONLY = FOLD_COUNT, FOLD_COUNT + 1
SCORING_FOLD_COUNT = 10  # in the cross-validation that scores a small table


class Splitter(ABC):
    @abstractmethod
    def assign_partitions(self, target_values: Array, original_rows: Array, is_classification: bool) -> Array:
        """Return each row's partition.

        Args:
            target_values: Each row's class index or number.
            original_rows: The result of `find_original_rows`. A duplicate must share its original's partition.
            is_classification: Whether `target_values` holds class indices.
        """

    def iterate_folds(self, partitions: Array) -> Iterator[tuple[Array, Array]]:
        """Yield each fold's training and validation row indices. By default, it trains on all other folds."""
        for fold in range(FOLD_COUNT):
            is_validation = partitions == fold
            yield np.flatnonzero(~is_validation & (partitions != TEST)), np.flatnonzero(is_validation)


class StratifiedSplitter(Splitter):
    """A random split, stratified by class or by the rank of a numeric target.

    One row of each class, or the median row, is TRAIN_ONLY, so that every training set contains it.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def assign_partitions(self, target_values: Array, original_rows: Array, is_classification: bool) -> Array:
        rows = np.flatnonzero(original_rows == np.arange(len(original_rows)))
        rows = rows[np.argsort(hash_splitmix64(rows.astype(np.uint64), self.seed))]
        rows = rows[np.argsort(target_values[rows], kind="stable")]
        if is_classification:
            is_train_only = np.diff(target_values[rows], prepend=-1) != 0
        else:
            is_train_only = np.arange(len(rows)) == len(rows) // 2
        rows = rows[~is_train_only]
        is_test = assign_folds(len(rows), 4 if len(rows) < 10_000 else 5, self.seed) == 0
        partitions = np.full(len(original_rows), TRAIN_ONLY)
        partitions[rows[is_test]] = TEST
        partitions[rows[~is_test]] = assign_folds(
            int(np.count_nonzero(~is_test)), FOLD_COUNT, (self.seed + 1) % 2**32
        )
        row_partitions: Array = partitions.take(original_rows)
        return row_partitions

    def find_unit_rows(self, original_rows: Array) -> Array:
        """Return, for each row, the first of the rows that must be on the same side of every split."""
        return original_rows

    def assign_repeated_folds(
        self, target_values: Array, original_rows: Array, is_classification: bool, repeat_index: int
    ) -> Array:
        """Return each row's fold in a stratified cross-validation over all rows.

        The fold is -1 for a row that is never held out, because nothing else represents its class.
        """
        unit_rows = self.find_unit_rows(original_rows)
        rows = np.flatnonzero(unit_rows == np.arange(len(unit_rows)))
        if is_classification:
            rows = rows[np.bincount(target_values[rows])[target_values[rows]] > 1]
        seed = (self.seed + 2 + repeat_index) % 2**32
        rows = rows[np.argsort(hash_splitmix64(rows.astype(np.uint64), seed))]
        rows = rows[np.argsort(target_values[rows], kind="stable")]
        folds = np.full(len(unit_rows), -1)
        if is_classification:
            folds[rows] = np.arange(len(rows)) % SCORING_FOLD_COUNT
        elif len(rows) > 1:
            folds[rows] = assign_folds(len(rows), SCORING_FOLD_COUNT, seed)
        row_folds: Array = folds[unit_rows]
        return row_folds


class GroupSplitter(StratifiedSplitter):
    """A random split of whole groups, stratified by the target of each group's first row."""

    def __init__(self, group_keys: Array, seed: int = 0) -> None:
        super().__init__(seed)
        _, first_rows, group_indices = np.unique(group_keys, return_index=True, return_inverse=True)
        self.first_rows: Array = first_rows[group_indices]

    def assign_partitions(self, target_values: Array, original_rows: Array, is_classification: bool) -> Array:
        return super().assign_partitions(target_values, self.find_unit_rows(original_rows), is_classification)

    def find_unit_rows(self, original_rows: Array) -> Array:
        # A group whose first row duplicates an earlier group's row is merged with that group.
        unit_rows: Array = self.first_rows[original_rows[self.first_rows]]
        while not np.array_equal(unit_rows, unit_rows[unit_rows]):
            unit_rows = unit_rows[unit_rows]
        return unit_rows


@dataclass(frozen=True, eq=False, repr=False)
class TimeSplitter(Splitter):
    """Tests on the latest rows. The folds divide the later half of the rest, and train only on their past."""

    times: Array

    def assign_partitions(self, target_values: Array, original_rows: Array, is_classification: bool) -> Array:
        is_test = find_latest_rows(self.times)
        periods = self.assign_periods(~is_test)
        partitions: Array = np.where(is_test, TEST, np.where(periods >= 0, periods, TRAIN_ONLY))
        return partitions

    def assign_periods(self, rows: Array | slice = slice(None)) -> Array:
        """Divide the later half of `rows` into FOLD_COUNT periods, from 0 for the latest. Other rows get -1."""
        sorted_times = np.sort(self.times[rows])
        later_counts = len(sorted_times) - sorted_times.searchsorted(self.times)
        periods = (later_counts * 2 * FOLD_COUNT - 1) // len(sorted_times)
        return np.where(periods < FOLD_COUNT, periods, -1)

    def iterate_folds(self, partitions: Array) -> Iterator[tuple[Array, Array]]:
        for fold in range(FOLD_COUNT):
            yield (
                np.flatnonzero((partitions > fold) & (partitions != TEST)),
                np.flatnonzero(partitions == fold),
            )


def create_splitter(plan: SplitPlan, seed: int) -> Splitter:
    if plan.keys is None:
        return StratifiedSplitter(seed)
    return TimeSplitter(plan.keys) if plan.kind == "time" else GroupSplitter(plan.keys, seed)
