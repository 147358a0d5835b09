"""The choice between a random split, a split by time and a split by group."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.errors import InputError
from glassbead.formatting import format_count
from glassbead.inputs.table import Column, Table
from glassbead.model_selection.folds import assign_folds, hash_splitmix64
from glassbead.preprocessing.column_filters import is_repeated_identifier

if TYPE_CHECKING:
    from glassbead.engines.supervised.base import Array

MIN_AUTO_ROWS = 20  # a smaller table is split at random, unless the user chooses
MIN_AUTO_TIMES, MIN_KEY_COUNT = 8, 3  # the distinct values that a key column needs: if detected, and if named
MIN_SORTED_FRACTION = 0.9  # of the changes between adjacent rows; a table of several series has a few resets
MIN_DEPENDENCE_Z_SCORE = 4.0
TIME_TEST_FRACTION = 0.2
MAX_REPEATED_ROWS, REPEAT_COUNT = 300, 3  # up to this size, cross-validation is repeated with other folds
NUMERIC_TIME_NAME_REGEX = re.compile(r"(?i)^(year|timestamp|unix[\W_]?time(stamp)?)$")
GENERIC_TIME_NAME_REGEX = re.compile(r"(?i)^(time|date|period)$")  # may also be a duration
BIRTH_DATE_NAME_REGEX = re.compile(r"(?i)birth|born|(^|[\W_])dob($|[\W_])")


@dataclass(frozen=True, eq=False, repr=False)
class SplitPlan:
    """How rows are held out.

    Attributes:
        kind: "random", "time" or "group".
        reason: A sentence that says which rows are held out, and why.
        keys: For each row, its time or its group's code. It is None for a random split.
    """

    kind: str = "random"
    reason: str = "Rows are held out at random."
    column_name: str = ""
    keys: Array | None = None

    @property
    def group_name(self) -> str:
        """The name of the group column, or "" for another kind of split."""
        return self.column_name if self.kind == "group" else ""

    def select_rows(self, rows: Any) -> Self:
        return self if self.keys is None else replace(self, keys=self.keys[rows])

    def assign_folds(self, row_count: int, fold_count: int, seed: int) -> tuple[Array, int]:
        """Return each row's fold, and how many of the first folds are scored by training on all others."""
        if self.keys is None:
            return assign_folds(row_count, fold_count, seed), fold_count
        if self.kind == "time":
            return (~find_latest_rows(self.keys)).astype(np.uint8), 1
        group_keys, group_indices = np.unique(self.keys, return_inverse=True)
        if len(group_keys) < 2:
            return np.ones(row_count, np.uint8), 1  # the scored fold is empty
        return assign_folds(len(group_keys), fold_count, seed)[group_indices], fold_count

    def to_dict(self) -> dict[str, Any]:
        return {"split": self.kind, "split_column": self.column_name or None, "split_reason": self.reason}


def find_latest_rows(times: Array) -> Array:
    """Return a mask of about the latest TIME_TEST_FRACTION of the rows. Equal times stay together."""
    cutoff = np.sort(times)[int((1 - TIME_TEST_FRACTION) * len(times))]
    mask: Array = times >= cutoff if cutoff > times.min() else times > cutoff
    return mask


def plan_split(
    table: Table, target: Column, kind: str = "auto", group_name: str = "", time_name: str = ""
) -> SplitPlan:
    """Return the plan for every row of `table`. A `group_name` or `time_name` implies its `kind`."""
    named_kinds = [name for name, column_name in (("group", group_name), ("time", time_name)) if column_name]
    if len(named_kinds) == 2:
        raise InputError(
            f"Rows can be held out by the group {group_name!r} or by the time {time_name!r}, but not by both.",
            {"Split by group": {"time": ""}, "Split by time": {"group": ""}},
        )
    if kind != "auto" and named_kinds and kind not in named_kinds:
        raise InputError(
            f"The {kind} split does not use the {named_kinds[0]} column {group_name or time_name!r}.",
            {f"Split by {named_kinds[0]}": {"split": named_kinds[0]}, "Clear it": {named_kinds[0]: ""}},
        )
    kind = named_kinds[0] if kind == "auto" and named_kinds else kind
    columns = [column for column in table.columns if column is not target]
    if kind == "random":
        return SplitPlan(reason="Rows are held out at random, as requested.")
    if kind == "group":
        column = table.column(group_name) if group_name else _find_group_column(columns)
        if column is None:
            raise InputError(
                "A split by group needs a group column, and no identifier repeats. Name the column.",
                {"Choose the split for me": {"split": "auto"}},
            )
        return _plan_group_split(_require_keys(column, target, "group"), "as requested")
    if kind == "time":
        dates = [column for column in columns if column.kind == "date"]
        column = table.column(time_name) if time_name else next(filter(_is_sorted, dates), None)
        if column := column or next(iter(dates), None):
            return _plan_time_split(_require_keys(column, target, "time"), "as requested")
        reason = "The last rows of the table are held out, since it has no date column."
        return SplitPlan("time", reason, keys=np.arange(float(table.rows)))
    return _detect_split(
        table.select_rows(~target.missing_mask) if target.missing_mask.any() else table, table, target
    )


def _detect_split(labelled_table: Table, table: Table, target: Column) -> SplitPlan:
    if labelled_table.rows < MIN_AUTO_ROWS:
        return SplitPlan(reason="Rows are held out at random, since there are too few to split another way.")
    columns = [column for column in labelled_table.columns if column.name != target.name]
    target = labelled_table.column(target.name) if labelled_table.find_column(target.name) else target
    group_column, time_choice = _find_group_column(columns), _find_time_column(columns, target)
    if group_column and (not time_choice or _is_constant_within_groups(target, group_column)):
        cause = "since that identifier repeats, and rows that share it are likely to be alike"
        return _plan_group_split(table.column(group_column.name), cause)
    if time_choice:
        return _plan_time_split(table.column(time_choice[0].name), time_choice[1])
    return SplitPlan(
        reason="Rows are held out at random, since no date orders them and no identifier repeats."
    )


def _plan_group_split(column: Column, cause: str) -> SplitPlan:
    codes = np.unique(_get_values(column), return_inverse=True)[1]
    keys = np.where(column.missing_mask, -1 - np.arange(len(column)), codes)  # such a row is its own group
    reason = f"Whole groups of {column.name} are held out, {cause}. The score is for a new {column.name}."
    return SplitPlan("group", reason, column.name, keys)


def _plan_time_split(column: Column, cause: str) -> SplitPlan:
    keys = np.where(column.missing_mask, -np.inf, column.values)  # a row with no time is never tested
    reason = f"The latest rows by {column.name} are held out, {cause}. The score is for the future."
    return SplitPlan("time", reason, column.name, keys)


def _require_keys(column: Column, target: Column, setting_name: str) -> Column:
    """Return `column`, or raise InputError if it cannot order or group the rows."""
    fixes = {"Choose the split for me": {"split": "auto", setting_name: ""}}
    if column.name == target.name:
        raise InputError(f"The target {target.name} cannot also be the {setting_name} column.", fixes)
    if setting_name == "time" and not column.is_numeric:
        raise InputError(f"The time column must hold dates or numbers; {column.name} holds words.", fixes)
    key_count = len(np.unique(_get_values(column)[~column.missing_mask & ~target.missing_mask]))
    if key_count < MIN_KEY_COUNT:
        raise InputError(
            f"The {setting_name} column {column.name} has {format_count(key_count, 'distinct value')}; "
            f"at least {MIN_KEY_COUNT} are required.",
            fixes,
        )
    return column


def _find_group_column(columns: list[Column]) -> Column | None:
    """Return the repeated identifier with the fewest groups: of patients and their visits, the patients."""
    return min(
        filter(is_repeated_identifier, columns),
        key=lambda column: len(np.unique(_get_values(column))),
        default=None,
    )


def _find_time_column(columns: list[Column], target: Column) -> tuple[Column, str] | None:
    """Return the column that orders the rows in time, and the evidence for it."""
    candidates = [
        column
        for column in columns
        if _holds_times(column)
        and not BIRTH_DATE_NAME_REGEX.search(column.name)
        and column.missing_mask.mean() < 0.2
        and len(np.unique(column.values[~column.missing_mask])) >= MIN_AUTO_TIMES
    ]
    for column in filter(_is_sorted, candidates):
        return column, "since the table is in that order"
    for column in candidates:
        if column.kind == "date" and _is_serially_dependent(target, column):
            return column, f"since rows that are close in time have a similar {target.name}"
    return None


def _holds_times(column: Column) -> bool:
    if column.kind != "number":
        return column.kind == "date"
    if GENERIC_TIME_NAME_REGEX.search(column.name):  # years, perhaps with a fraction
        return not ((column.values < 1500) | (column.values >= 2300)).any()
    return bool(NUMERIC_TIME_NAME_REGEX.search(column.name))


def _is_sorted(column: Column) -> bool:
    changes = np.diff(column.values[~column.missing_mask])
    monotonic_count = max(np.count_nonzero(changes > 0), np.count_nonzero(changes < 0))
    return bool(monotonic_count >= MIN_SORTED_FRACTION * np.count_nonzero(changes))


def _is_serially_dependent(target: Column, time_column: Column) -> bool:
    """Return whether the target's lag-1 autocorrelation in time order is clearly positive."""
    order = np.lexsort((hash_splitmix64(np.arange(len(target), dtype=np.uint64), 0), time_column.values))
    values = _get_values(target)[order]
    if target.is_numeric:
        ranks = np.sort(values).searchsorted(values).astype(float)
        ranks -= ranks.mean()
        correlation = float(ranks[1:] @ ranks[:-1]) / (float(ranks @ ranks) or 1.0)
    else:
        chance = float(np.square(np.bincount(values) / len(values)).sum())
        correlation = (float((values[1:] == values[:-1]).mean()) - chance) / (1 - chance or 1.0)
    return bool(correlation > max(0.1, MIN_DEPENDENCE_Z_SCORE / np.sqrt(len(values))))


def _is_constant_within_groups(target: Column, group_column: Column) -> bool:
    """Return whether the target describes the group, as a diagnosis does, rather than the row."""
    order = np.argsort(_get_values(group_column), kind="stable")
    groups, values = _get_values(group_column)[order], _get_values(target)[order]
    is_same_group, is_change = groups[1:] == groups[:-1], values[1:] != values[:-1]
    chance = 1 - float(np.square(np.unique(values, return_counts=True)[1] / len(values)).sum())
    return bool(is_change[is_same_group].mean() < 0.25 * chance)


def _get_values(column: Column) -> Array:
    return column.values if column.is_numeric else column.codes
