"""A table with a target, its splits into training, validation and test rows, and the hyperparameters."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy
from glassbead.engines.supervised.losses import LogLoss, Loss, SquaredError
from glassbead.errors import InputError
from glassbead.inputs.table import Column, Table
from glassbead.model_selection.duplicates import find_original_rows
from glassbead.model_selection.split_plan import MAX_REPEATED_ROWS, REPEAT_COUNT, SplitPlan
from glassbead.model_selection.splitters import (
    TEST,
    Splitter,
    StratifiedSplitter,
    TimeSplitter,
    create_splitter,
)
from glassbead.preprocessing.embedding_selection import (
    find_embeddable_columns,
    fit_embedding_transformers,
    is_encoder_installed,
    select_embedded_columns,
)
from glassbead.preprocessing.preprocessor import Preprocessor
from glassbead.preprocessing.redaction import redact_column
from glassbead.preprocessing.schema import TableSchema, infer_label_type
from glassbead.preprocessing.transformers import compute_mean_and_scale

if TYPE_CHECKING:
    from glassbead.engines.supervised.tree_builder import TreeBuilder

MAX_CLASSES, MAX_COLUMNS = 200, 2000
# The limits on labels for each column, and on tokens in total. Only the network takes dense input.
MAX_SPARSE_LABELS, MAX_SPARSE_TOKENS, MAX_SPARSE_WEIGHTS = 5000, 20_000, 200_000
MAX_TREE_LABELS, MAX_TREE_TOKENS = 254, 2000  # with missing and unknown values, a label's bin fits in a byte
MAX_DENSE_LABELS, MAX_DENSE_TOKENS = 100, 200
MAX_DENSE_CELLS = 40_000_000  # for the labels or the tokens in a dense input
MAX_CROSS_VALIDATED_ROWS = 1000  # up to this size, the score is from cross-validation over all rows


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """The hyperparameters that a user may set. For None, the row count or early stopping decides."""

    round_count: int | None = None
    max_depth: int | None = None
    learning_rate: float | None = None
    hidden_layer_sizes: Sequence[int] = (32, 16)
    activation: str = "relu"
    l2_penalty: float | None = None
    balance_classes: bool = False
    random_start: bool = False  # whether a linear model starts from random weights, for an animation


class SupervisedDataset(SharedOnCopy):
    """The data for predicting `target` from `inputs`: by regression if it is numeric, else by classification.

    Rows with a missing target are dropped. `source_rows` has the original indices of the remaining rows,
    and every other row index refers to those. Duplicates are trained on, but only scored once.

    Args:
        split_plan: How to hold out rows, with a key for each row of `target`. `splitter` overrides it.
        cross_validate: Whether a small table is scored by cross-validation, instead of on its test rows.
        log_target: Whether `target_values` holds logarithms. That does not change the partitions.
        words_only: Whether text columns have no embeddings.
    """

    def __init__(
        self,
        inputs: Sequence[Column],
        target: Column,
        seed: int = 0,
        splitter: Splitter | None = None,
        *,
        split_plan: SplitPlan | None = None,
        cross_validate: bool = False,
        log_target: bool = False,
        words_only: bool = False,
    ) -> None:
        if len(inputs) > MAX_COLUMNS:
            raise InputError(
                f"There are {len(inputs):,} input columns; the limit is {MAX_COLUMNS:,}. Select fewer."
            )
        has_target = np.isfinite(target.values) if target.is_numeric else ~target.missing_mask
        self.source_rows = np.flatnonzero(has_target)
        if not len(self.source_rows):
            raise InputError(f"The target column {target.name!r} is empty. Choose another column to predict.")
        self.table = Table(inputs) if has_target.all() else Table(inputs).select_rows(self.source_rows)
        self.target_name, self.seed, self.row_count = target.name, seed, len(self.source_rows)
        self.classes: list[str] = []
        self.target_values: Array
        if target.is_numeric:
            self.target_values = target.values[has_target]
        else:
            self.classes, self.target_values = _encode_classes(target, target.codes[has_target])
        label_type = infer_label_type(self.classes, target) if self.classes else "string"
        self.schema = TableSchema.from_columns(inputs, label_type)
        columns = self.table.columns
        self._embeddable_columns = [] if words_only else find_embeddable_columns(columns)
        self.is_encoder_missing = bool(self._embeddable_columns) and not is_encoder_installed()
        values = [column.values if column.is_numeric else column.codes.astype(float) for column in columns]
        original_rows = find_original_rows(values, self.target_values, [column.kind for column in columns])
        self.is_original = original_rows == np.arange(self.row_count)
        self.split_plan = (split_plan or SplitPlan()).select_rows(self.source_rows)
        self.splitter = splitter or create_splitter(self.split_plan, seed)
        self.partitions = self.splitter.assign_partitions(
            self.target_values, original_rows, bool(self.classes)
        )
        self.is_log_target = log_target
        if log_target:
            self.target_values = np.log(self.target_values)
        self.test_rows = np.flatnonzero((self.partitions == TEST) & self.is_original)
        self.train_rows = np.flatnonzero(self.partitions != TEST)
        no_rows = self.test_rows[:0]
        self.full_split = Split(self, np.arange(self.row_count), no_rows, no_rows)
        self.test_split = Split(self, self.train_rows, no_rows, self.test_rows)
        #: Each row's fold in each repeat of the cross-validation that gives the score, if there is one.
        self.scoring_folds: list[Array] = []
        #: The rows that the final score is measured on.
        self.scored_rows = self.test_rows
        distinct_count = np.count_nonzero(self.is_original)
        is_small = (
            distinct_count <= MAX_CROSS_VALIDATED_ROWS and self.row_count <= 5 * MAX_CROSS_VALIDATED_ROWS
        )
        if cross_validate and is_small and isinstance(self.splitter, StratifiedSplitter):
            repeats = [
                self.splitter.assign_repeated_folds(
                    self.target_values, original_rows, bool(self.classes), index
                )
                for index in range(REPEAT_COUNT if distinct_count <= MAX_REPEATED_ROWS else 1)
            ]
            if len(scored_rows := np.flatnonzero((repeats[0] >= 0) & self.is_original)):
                self.scoring_folds, self.scored_rows = repeats, scored_rows
        elif cross_validate and is_small and self.classes and isinstance(self.splitter, TimeSplitter):
            periods = self.splitter.assign_periods()  # one short period can hold a single class by chance
            if len(scored_rows := np.flatnonzero((periods >= 0) & self.is_original)):
                self.scoring_folds, self.scored_rows = [periods], scored_rows

    @cached_property
    def redacted_columns(self) -> list[Column]:
        """The input columns without addresses and one-off codes, from which vocabularies are learnt."""
        return [redact_column(column) for column in self.table.columns]

    @cached_property
    def embedded_columns(self) -> list[Column]:
        """The text columns whose embeddings help, by cross-validation on the training rows."""
        if self.is_encoder_missing or not self._embeddable_columns:
            return []
        targets = self.test_split.encode_targets(self.train_rows)
        return select_embedded_columns(self._embeddable_columns, self.train_rows, targets)

    def create_scoring_splits(self) -> list[tuple[int, Split]]:
        """Return each split of the cross-validation that gives the score, with the index of its repeat."""
        rows = self.scored_rows

        def find_train_rows(folds: Array, fold: int) -> Array:
            is_by_time = isinstance(self.splitter, TimeSplitter)
            return np.flatnonzero((folds > fold) | (folds < 0) if is_by_time else folds != fold)

        return [
            (repeat_index, Split(self, find_train_rows(folds, fold), rows[:0], rows[folds[rows] == fold]))
            for repeat_index, folds in enumerate(self.scoring_folds)
            for fold in sorted(set(folds[rows].tolist()))
        ]

    @cached_property
    def checksum(self) -> int:
        """A CRC-32 of the cells and the partitions, which is the same on every platform."""
        names = [self.target_name, *self.classes]
        arrays = [self.target_values, self.partitions]
        for column in self.table.columns:
            names += [column.name, *column.labels]
            arrays.append(column.values if column.is_numeric else column.codes)
        checksum = zlib.crc32(json.dumps(names).encode())
        for array in arrays:
            checksum = zlib.crc32(np.nan_to_num(array.astype("<f8"), nan=-0.0).data, checksum)
        return checksum

    def create_folds(self, min_validation_rows: int) -> list[Split]:
        """Return enough folds to validate on `min_validation_rows` rows. The first also scores the test rows."""
        folds: list[Split] = []
        validation_count = 0
        for train_rows, fold_rows in self.splitter.iterate_folds(self.partitions):
            validation_rows = fold_rows[self.is_original[fold_rows]]
            if len(validation_rows):
                folds.append(
                    Split(self, train_rows, validation_rows, self.test_rows[:0] if folds else self.test_rows)
                )
                validation_count += len(validation_rows)
            if validation_count >= min_validation_rows:
                break
        return folds or [Split(self, self.train_rows, self.train_rows, self.test_rows)]


class Split(SharedOnCopy):
    """The training, validation and test rows of one fit. A learner's input has them in that order."""

    def __init__(
        self, dataset: SupervisedDataset, train_rows: Array, validation_rows: Array, test_rows: Array
    ) -> None:
        self.dataset = dataset
        self.train_rows, self.validation_rows, self.test_rows = train_rows, validation_rows, test_rows
        self.validation_slice = slice(len(train_rows), len(train_rows) + len(validation_rows))
        self.test_slice = slice(self.validation_slice.stop, None)
        self.loss: Loss
        if dataset.classes:
            self.target_mean, self.target_scale = 0.0, 1.0
            self.loss = LogLoss(len(dataset.classes))
        else:
            self.target_mean, self.target_scale = compute_mean_and_scale(dataset.target_values[train_rows])
            self.loss = SquaredError(self.target_mean, self.target_scale)
        self._preprocessors: dict[tuple[int, int, str], Preprocessor] = {}
        #: The binned rows for each `max_bins`, which the tree methods share.
        self.tree_builders: dict[int, TreeBuilder] = {}

    def encode_targets(self, rows: Array) -> Array:
        return self.loss.encode_targets(self.dataset.target_values[rows])

    def get_preprocessor(self, method: str) -> Preprocessor:
        """Return the preprocessor for `method`. It is fitted on the training rows at first use."""
        limits = self._compute_feature_limits(method)
        embedded_columns = self.dataset.embedded_columns
        key = *limits, method if embedded_columns else ""
        if key not in self._preprocessors:
            columns, targets = self.dataset.redacted_columns, self.encode_targets(self.train_rows)
            transformers = Preprocessor.fit(columns, self.train_rows, targets, *limits).transformers
            embeddings = fit_embedding_transformers(method, embedded_columns, self.train_rows, targets)
            self._preprocessors[key] = Preprocessor([*embeddings, *transformers])
        return self._preprocessors[key]

    def _compute_feature_limits(self, method: str) -> tuple[int, int]:
        """Return `max_labels` and `max_tokens`."""
        if method == "linear":
            return MAX_SPARSE_LABELS, min(MAX_SPARSE_TOKENS, MAX_SPARSE_WEIGHTS // self.loss.output_count)
        if method != "network":
            return MAX_TREE_LABELS, MAX_TREE_TOKENS
        max_width = MAX_DENSE_CELLS // self.dataset.row_count
        category_count = sum(column.kind == "category" for column in self.dataset.table.columns)
        labels_per_column = max_width // max(1, category_count)
        return min(MAX_DENSE_LABELS, max(labels_per_column, 12)), min(MAX_DENSE_TOKENS, max(max_width, 20))


def _encode_classes(target: Column, codes: Array) -> tuple[list[str], Array]:
    """Return the sorted labels that occur in `codes`, and each row's index among them."""
    class_codes = np.flatnonzero(np.bincount(codes)).tolist()
    if len(class_codes) == 1:
        raise InputError(
            f"The target column {target.name!r} has only one class, {target.labels[class_codes[0]][:60]!r}; "
            "at least 2 are required. Add rows of another class, or choose another column to predict."
        )
    if len(class_codes) > MAX_CLASSES or len(class_codes) > max(20, 0.6 * len(codes)):
        raise InputError(
            f"The target column {target.name!r} has {len(class_codes):,} distinct values in {len(codes):,} rows: "
            f"too many to be classes (the limit is {MAX_CLASSES}, and most values must repeat). Choose another "
            "column to predict; or, to predict a number, use Fit."
        )
    class_codes.sort(key=lambda code: _get_natural_sort_key(target.labels[code]))
    class_indices = np.zeros(len(target.labels), np.intp)
    class_indices[class_codes] = np.arange(len(class_codes))
    return [target.labels[code] for code in class_codes], class_indices[codes]


def _get_natural_sort_key(label: str) -> tuple[int, str]:
    """Return a key that sorts "2" before "10"."""
    return len(label) if label.isdecimal() else 1000, label.casefold()
