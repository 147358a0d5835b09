"""Selection of the target column, the input columns and the rows, with a note for each exclusion."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from glassbead.errors import InputError
from glassbead.formatting import format_count, format_list
from glassbead.inputs.table import Column, Table
from glassbead.model_selection.folds import sample_rows
from glassbead.model_selection.split_plan import SplitPlan, plan_split
from glassbead.preprocessing.column_filters import is_constant, is_identifier
from glassbead.preprocessing.schema import TableSchema
from glassbead.tasks.fit.settings import FitSettings

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_SAMPLE_ROWS = 1500
MAX_MAGNITUDE = 1e100  # sums of squares of larger values would overflow
CALENDAR_COLUMN_NAMES = ("year", "month")  # common as inputs, and rare as targets
IDENTIFIER_REASON = "only naming the rows"
MAX_SKIPPED_FRACTION = 0.25  # of the rows, when gaps="auto"


@dataclass(eq=False, repr=False)
class RegressionDataset:
    """The selected columns and rows. `row_indices` has each row's index in `source_table`."""

    source_table: Table
    target: Column
    input_columns: Sequence[Column]
    row_indices: NDArray[np.intp]
    notes: list[str]
    split_plan: SplitPlan
    is_log_target: bool = False  # whether `target` holds the logarithms of the user's values

    @property
    def row_count(self) -> int:
        return len(self.target)

    @cached_property
    def schema(self) -> TableSchema:
        return TableSchema.from_columns(self.input_columns)

    def select_rows(self, rows: NDArray[np.intp]) -> RegressionDataset:
        *input_columns, target = self.to_table().select_rows(rows).columns
        return replace(
            self,
            target=target,
            input_columns=input_columns,
            row_indices=self.row_indices[rows],
            split_plan=self.split_plan.select_rows(rows),
        )

    def to_table(self) -> Table:
        """Return the input columns followed by the target."""
        return Table([*self.input_columns, self.target])

    @cached_property
    def sample_table(self) -> Table:
        """`to_table`, limited to a sample of MAX_SAMPLE_ROWS rows."""
        return self.to_table().select_rows(sample_rows(self.row_count, MAX_SAMPLE_ROWS))


def find_target_candidates(table: Table) -> list[Column]:
    """Return the numeric columns that are plausible targets, the most likely last."""
    numeric = [
        column for column in table.columns if column.kind == "number" and not column.missing_mask.all()
    ]
    non_identifiers = [column for column in numeric if not is_identifier(column)]
    non_calendar = [column for column in non_identifiers if column.name.lower() not in CALENDAR_COLUMN_NAMES]
    informative = [
        column for column in non_calendar if column.missing_mask.mean() <= 0.5 and not is_constant(column)
    ]
    if len(non_identifiers) > 2 and informative:
        return informative
    return non_calendar or non_identifiers or numeric


def select_target(table: Table, target_name: str, input_columns: Collection[Column]) -> Column:
    """Return the column `target_name` or, if that is "", the last candidate that is not an input."""
    if table.rows < 2:
        raise InputError(f"Fit needs at least 2 rows below the header; the table has {table.rows}.")
    if target_name:
        target = table.column(target_name)
    else:
        unused_columns = [column for column in table.columns if column not in input_columns]
        candidates = find_target_candidates(Table(unused_columns))
        if not candidates:
            raise InputError(
                f"Fit needs a numeric target column, and there is none{' left' * bool(input_columns)} among "
                f"{format_list(table.names)}. To predict a label, use Classify."
            )
        target = candidates[-1]
    if target.kind != "number":
        content = "dates" if target.kind == "date" else "words"
        raise InputError(
            f"The target {target.name} holds {content}, and Fit predicts numbers. "
            "Choose another column, or use Classify."
        )
    if target in input_columns:
        raise InputError(
            f"The target {target.name} cannot be predicted from itself. "
            "Remove it from the input columns or the formula."
        )
    if target.missing_mask.all():
        raise InputError(f"The target {target.name} is empty. Choose another column to predict.")
    return target


def select_dataset(table: Table, settings: FitSettings, for_linear_model: bool) -> RegressionDataset:
    """Return the dataset for a linear model, or for a learner, which also accepts text and missing values."""
    input_columns = list(dict.fromkeys(table.column(name) for name in settings.x))
    if settings.y and len(input_columns) > 1:  # `x` may list every column, the target included
        input_columns = [column for column in input_columns if column is not table.find_column(settings.y)]
    target = select_target(table, settings.y, input_columns)
    notes: list[str] = []
    split_plan = plan_split(table, target, settings.split, settings.group, settings.time)
    if not input_columns:
        input_columns, notes = _select_default_inputs(
            table, target, for_linear_model, settings.intercept, split_plan.group_name
        )
    if not input_columns:
        raise InputError(" ".join([f"There is no column to predict {target.name} from.", *notes, "Add one."]))
    return select_rows(
        table, target, input_columns, settings.gaps if for_linear_model else "fill", notes, split_plan
    )


def select_rows(
    table: Table,
    target: Column,
    input_columns: Sequence[Column],
    missing_policy: str,
    notes: list[str],
    split_plan: SplitPlan,
) -> RegressionDataset:
    """Return the rows that have a target value and, if `missing_policy` skips incomplete rows, every input.

    `missing_policy` is "skip", "fill" or "auto", for which a gap in a category is a label of its own.
    Notes about excluded rows are appended to `notes`.
    """
    row_mask = ~target.missing_mask
    labelled_count = int(row_mask.sum())
    if labelled_count < table.rows:
        notes.append(f"Left out: {format_count(table.rows - labelled_count, 'row')} with no {target.name}.")
    incomplete_columns = [column for column in input_columns if (column.missing_mask & row_mask).any()]
    if missing_policy == "auto":
        if names := [column.name for column in incomplete_columns if not column.is_numeric]:
            notes.append(f"A gap in {format_list(names, 'or')} counts as a label of its own.")
        incomplete_columns = [column for column in incomplete_columns if column.is_numeric]
    if incomplete_columns:
        complete_mask = row_mask.copy()
        for column in incomplete_columns:
            complete_mask &= ~column.missing_mask
        incomplete_count = labelled_count - int(complete_mask.sum())
        column_names = format_list([column.name for column in incomplete_columns], "or")
        description = f"{format_count(incomplete_count, 'row')} with a gap in {column_names}"
        can_skip = incomplete_count <= MAX_SKIPPED_FRACTION * labelled_count or len(input_columns) == 1
        if missing_policy == "skip" or (missing_policy == "auto" and can_skip):
            row_mask = complete_mask
            notes.append(f"Left out: {description}.")
        else:
            notes.append(f"Kept: {description}. The model learns what each gap means.")
    if row_mask.sum() < 2:
        raise InputError(" ".join([f"Fit needs at least 2 rows; got {int(row_mask.sum())}.", *notes]))
    columns = [target, *input_columns]
    if not row_mask.all():
        columns = [replace(column, source=None).select_rows(row_mask) for column in columns]
    for column in columns:
        _validate_column(column, target.name)
    return RegressionDataset(
        table, columns[0], columns[1:], np.flatnonzero(row_mask), notes, split_plan.select_rows(row_mask)
    )


def _validate_column(column: Column, target_name: str) -> None:
    if column.missing_mask.all():
        raise InputError(
            f"The column {column.name} is empty on every row that has {target_name}. Exclude it."
        )
    magnitude = max(np.nanmax(column.values), -np.nanmin(column.values)) if column.is_numeric else 0
    if magnitude and not 1 / MAX_MAGNITUDE <= magnitude <= MAX_MAGNITUDE:
        raise InputError(
            f"The largest magnitude in {column.name} is {magnitude:g}, which is beyond the limits of "
            f"{1 / MAX_MAGNITUDE:g} to {MAX_MAGNITUDE:g}. Change the column's units."
        )


def _select_default_inputs(
    table: Table, target: Column, for_linear_model: bool, has_intercept: bool, group_name: str
) -> tuple[list[Column], list[str]]:
    """Return the input columns to use when the user names none, and notes about the excluded ones."""
    candidates = [column for column in table.columns if column is not target]
    reasons = {
        column: _get_exclusion_reason(column, target, for_linear_model, has_intercept)
        for column in candidates
    }
    if _has_index_column(table):
        reasons[table.columns[0]] = IDENTIFIER_REASON
    if group_name:
        reasons[table.column(group_name)] = "only naming the groups"
    selected = [column for column in candidates if not reasons[column]]
    selected = (
        selected or [column for column in candidates if column.is_numeric and not is_constant(column)][:1]
    )
    notes = []
    for reason in dict.fromkeys(reasons.values()):
        names = [column.name for column in candidates if reasons[column] == reason and column not in selected]
        if names:
            notes.append(f"Left out, {reason}: {format_list(names)}.")
    return selected, notes


def _has_index_column(table: Table) -> bool:
    """Return whether only the first column is unnamed and it increments by 1, as pandas and R write it."""
    first_column = table.columns[0]
    is_unnamed = first_column.name == "column 1" and "column 2" not in table.names
    return is_unnamed and first_column.kind == "number" and bool((np.diff(first_column.values) == 1).all())


def _get_exclusion_reason(column: Column, target: Column, for_linear_model: bool, has_intercept: bool) -> str:
    """Return why `column` is excluded unless the user names it, or "" if it is included."""
    value_count = np.count_nonzero(~(column.missing_mask | target.missing_mask))
    if not value_count:
        return "being empty"
    has_missing_label = column.kind == "category" and (column.missing_mask & ~target.missing_mask).any()
    if has_intercept and is_constant(column) and not has_missing_label:
        return "never varying"
    if is_identifier(column):
        return IDENTIFIER_REASON
    if not for_linear_model:
        return ""
    if not has_missing_label and value_count < np.count_nonzero(~target.missing_mask) / 2:
        return "being mostly gaps"
    if not column.is_numeric and (column.kind == "text" or len(column.labels) > max(2, value_count * 0.6)):
        return "being words that seldom repeat"
    return ""
