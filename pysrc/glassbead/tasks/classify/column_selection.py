"""Selection of the target and input columns, and warnings about the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from glassbead.errors import InputError
from glassbead.formatting import format_count, format_list
from glassbead.inputs.table import Column, Table, get_label_key, get_name_key
from glassbead.model_selection.dataset import MAX_CLASSES, SupervisedDataset
from glassbead.model_selection.folds import hash_splitmix64, sample_rows
from glassbead.model_selection.split_plan import plan_split
from glassbead.preprocessing.column_filters import is_constant, is_identifier, is_personal
from glassbead.preprocessing.tokens import tokenise_column
from glassbead.tasks.classify.settings import ClassifySettings

TARGET_COLUMN_NAMES = ("label", "class", "target", "y", "outcome")
MAX_INTEGER_CLASSES = 12  # an integer column with at most this many distinct values may hold classes
MAX_LISTED_NAMES = 8
IDENTIFIER_REASON = "an identifier"


class ColumnSelection:
    """The dataset for a table. An empty `settings.y` or `input_names` is selected automatically.

    Attributes:
        exclusion_reasons: The reason for each automatically excluded column, by name.
        merged_labels: A description of each label that was merged into another spelling.
        leaking_columns: The names of the input columns that almost determine the target by themselves.
    """

    def __init__(
        self, table: Table, settings: ClassifySettings, input_names: Sequence[str], cross_validate: bool
    ) -> None:
        self.table = table
        self.exclusion_reasons: dict[str, str] = {}
        self.merged_labels: list[str] = []
        target = table.column(settings.y) if settings.y else _find_default_target(table)
        self.split_plan = plan_split(table, target, settings.split, settings.group, settings.time)
        inputs = self._select_inputs(target, input_names)
        if target.is_numeric:
            target = target.convert_kind("category")
        if not settings.exact_labels:
            target = self._merge_label_spellings(target)
        self.create_dataset = partial(
            SupervisedDataset,
            target=target,
            seed=settings.seed,
            split_plan=self.split_plan,
            cross_validate=cross_validate,
            words_only=settings.words_only,
        )
        self.input_columns = [*map(_promote_to_text, inputs)]
        self.dataset = self.create_dataset(self.input_columns)
        if not input_names and (identifiers := _find_duplicated_identifiers(self.dataset)):
            self.exclusion_reasons |= dict.fromkeys(identifiers, IDENTIFIER_REASON)
            self.input_columns = [column for column in self.input_columns if column.name not in identifiers]
            self.dataset = self.create_dataset(self.input_columns)
        self.leaking_columns = [
            column.name
            for column in self.dataset.table.columns
            if len(inputs) > 1 and _leaks_target(column, self.dataset)
        ]

    def create_dataset_without_leaks(self) -> SupervisedDataset | None:
        """Return the dataset without `leaking_columns`, or None if that removes no column or every column."""
        columns = [column for column in self.input_columns if column.name not in self.leaking_columns]
        return self.create_dataset(columns) if columns and self.leaking_columns else None

    def iterate_notes(self) -> Iterator[str]:
        """Yield a sentence about each column, row or class that was excluded, merged or not tested."""
        dataset = self.dataset
        for reason in dict.fromkeys(self.exclusion_reasons.values()):
            names = [name for name in self.exclusion_reasons if self.exclusion_reasons[name] == reason]
            yield f"Left out as {reason}: {format_list(names)}."
        if dataset.is_encoder_missing:
            yield "The text encoder could not be loaded, so text is matched by its exact words only."
        if self.merged_labels:
            yield f"Labels that differ only in letter case are one class: {format_list(self.merged_labels)}."
        if unlabelled_count := self.table.rows - dataset.row_count:
            yield f"Left out {format_count(unlabelled_count, 'row')} with no {dataset.target_name}."
        if duplicate_count := dataset.row_count - int(dataset.is_original.sum()):
            yield (
                f"Found {format_count(duplicate_count, 'duplicate row')}. Copies are kept on the same side of the "
                "test and scored once, so they cannot inflate the score."
            )
        class_counts = np.bincount(dataset.target_values).tolist()
        test_counts = np.bincount(dataset.target_values[dataset.scored_rows], minlength=len(class_counts))
        untested_classes = np.flatnonzero(test_counts == 0).tolist()
        for index in untested_classes[:MAX_LISTED_NAMES]:
            size_text = (
                "one row" if class_counts[index] == 1 else f"only {format_count(class_counts[index], 'row')}"
            )
            if self.split_plan.kind == "random":
                yield f"{dataset.classes[index]} has {size_text} and cannot be tested, though it is learnt."
            else:
                yield f"{dataset.classes[index]} is in no held-out row and cannot be tested, though it is learnt."
        if (unlisted_count := len(untested_classes) - MAX_LISTED_NAMES) > 0:
            yield f"The same goes for {format_count(unlisted_count, 'more class', 'more classes')}."

    def _select_inputs(self, target: Column, input_names: Sequence[str]) -> list[Column]:
        table = self.table
        if input_names:
            inputs = list(dict.fromkeys(table.column(name) for name in input_names))
            if target in inputs:
                raise InputError(
                    f"{target.name!r} is the target column, so it cannot also be an input column.",
                    {"Leave it out": {"x": [column.name for column in inputs if column is not target]}},
                )
            return inputs
        candidates = [column for column in table.columns if column is not target]
        for column in candidates:
            if column.name == self.split_plan.group_name and len(candidates) > 1:
                self.exclusion_reasons[column.name] = IDENTIFIER_REASON
            elif reason := _get_exclusion_reason(column, table):
                self.exclusion_reasons[column.name] = reason
        inputs = [column for column in candidates if column.name not in self.exclusion_reasons]
        if not inputs:
            exclusions = list(self.exclusion_reasons.items())[:MAX_LISTED_NAMES]
            details = "".join(f" {name} is {reason}." for name, reason in exclusions)
            raise InputError(
                f"There is no input column for target {target.name!r}.{details} Add columns that describe "
                "each row.",
                {"Use them anyway": {"x": list(self.exclusion_reasons)}} if exclusions else {},
            )
        return inputs

    def _merge_label_spellings(self, column: Column) -> Column:
        """Merge labels with equal `label_key` into their most frequent spelling, unless one class remains.

        The table reader keeps short labels distinct, for AA, Aa and aa; but Y, y, N and n are two classes.
        """
        labels = column.labels
        counts = np.bincount(column.codes + 1, minlength=len(labels) + 1)[1:]
        canonical_codes = {
            get_label_key(labels[code]): code for code in np.argsort(counts, kind="stable").tolist()
        }
        if not 1 < len(canonical_codes) < len(labels):
            return column
        new_codes = [canonical_codes[get_label_key(label)] for label in labels]
        self.merged_labels = [
            f"{label} as {labels[code]}"
            for label, code in zip(labels, new_codes, strict=True)
            if label != labels[code]
        ]
        return replace(column, codes=np.array([*new_codes, -1], np.int32)[column.codes])


def is_label_column(column: Column) -> bool:
    """Return whether `column` has a few repeated values that could be classes."""
    if column.kind in ("date", "text") or column.missing_mask.mean() > 0.75:
        return False
    values = (column.values if column.is_numeric else column.codes)[~column.missing_mask]
    distinct_values = np.array(list(set(values[:1000].tolist())))
    if len(distinct_values) <= MAX_CLASSES:
        distinct_values = np.array(list(set(values.tolist())))
    if column.is_numeric:
        is_integer = distinct_values == np.rint(distinct_values)
        is_year = (distinct_values >= 1900) & (distinct_values <= 2100)
        if not is_integer.all() or is_year.any():
            return False
    max_classes = MAX_INTEGER_CLASSES if column.is_numeric else MAX_CLASSES
    return 2 <= len(distinct_values) <= min(max_classes, max(2, 0.6 * len(values)))


def _find_default_target(table: Table) -> Column:
    """Return the last label column. A column named like a target counts too, so that its error is reported."""
    for column in reversed(table.columns):
        has_target_name = get_name_key(column.name) in TARGET_COLUMN_NAMES
        if is_label_column(column) or (has_target_name and (not column.is_numeric or is_constant(column))):
            return column
    last_column = table.columns[-1]
    if (not last_column.is_numeric or is_constant(last_column)) and not last_column.missing_mask.all():
        return last_column
    raise InputError(
        "No column has a few repeated values that could be class labels. Name the column to predict; or, to "
        f"predict a number, use Fit. The columns are: {format_list(table.names)}.",
        {f"Predict {last_column.name}": {"y": last_column.name}},
    )


def _get_exclusion_reason(column: Column, table: Table) -> str:
    """Return why `column` is not an input by default, or "" if it is one."""
    is_missing = column.missing_mask
    if is_missing.all():
        return "empty"
    if is_constant(column):
        return "" if is_missing.any() else "always the same"
    if column is table.columns[0] and column.kind == "number" and len(table.columns) > 3 and table.rows > 10:
        is_row_number = (np.diff(column.values) == 1).all()
        return IDENTIFIER_REASON if is_row_number or is_identifier(column) else ""
    if (
        column.kind == "text"
        and not is_personal(column)
        and tokenise_column(column)[0].width < len(column.labels) / 2
    ):
        return ""  # each text is unique, but its tokens repeat
    return IDENTIFIER_REASON if is_identifier(column) else ""


def _find_duplicated_identifiers(dataset: SupervisedDataset) -> list[str]:
    """Return the columns that are identifiers once duplicate rows are removed, unless all columns are."""
    if dataset.is_original.all():
        return []
    table = dataset.table.select_rows(dataset.is_original)
    if table.rows <= 20:
        return []
    names = [
        column.name for column in table.columns if _get_exclusion_reason(column, table) == IDENTIFIER_REASON
    ]
    return names if len(names) < len(table.columns) else []


def _promote_to_text(column: Column) -> Column:
    """Read a category of varied, multi-word labels as text, since its tokens are more informative.

    The table reader takes messages for categories if they repeat, or if there are few of them.
    """
    sampled_labels = column.labels[:200]
    is_varied = len(column.labels) > min(20, len(column) / 2)
    is_multiword = sum(label.count(" ") for label in sampled_labels) >= 2 * len(sampled_labels)
    return (
        replace(column, kind="text") if column.kind == "category" and is_varied and is_multiword else column
    )


def _leaks_target(column: Column, dataset: SupervisedDataset) -> bool:
    """Return whether rows that are adjacent when sorted by `column` almost never differ in class."""
    rows = np.flatnonzero(dataset.is_original)
    rows = rows[sample_rows(len(rows), 2000)]
    if column.kind == "text" or len(rows) < 20:
        return False
    values = np.nan_to_num(column.values[rows], nan=np.inf) if column.is_numeric else column.codes[rows]
    order = np.lexsort((hash_splitmix64(rows.astype(np.uint64), 0), values))
    values, classes = values[order], dataset.target_values[rows[order]]
    is_class_change, is_tie = classes[1:] != classes[:-1], values[1:] == values[:-1]
    priors = np.bincount(classes) / len(rows)
    expected_changes = len(rows) * (1 - np.square(priors).sum())
    if expected_changes < 8:
        return False
    if is_tie.mean() > 0.8 and (not column.is_numeric or np.count_nonzero(~is_tie) <= 2 * len(priors)):
        return bool(is_class_change[is_tie].sum() <= 0.08 * expected_changes)
    return column.is_numeric and bool(is_class_change.sum() - (len(priors) - 1) <= 0.03 * expected_changes)
