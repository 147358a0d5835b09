"""Loads outcomes and their weights from an example, typed weights, typed observations or a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.probability.markov import count_transitions
from glassbead.errors import InputError
from glassbead.formatting import format_count
from glassbead.inputs.table import Column, Table
from glassbead.inputs.weights import parse_observations, parse_outcome_weights, validate_weights
from glassbead.models.chance import ChanceModel
from glassbead.preprocessing.column_filters import is_constant
from glassbead.preprocessing.schema import LabelType, infer_label_type
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.chance.examples import EXAMPLE_SEQUENCES, LOADED_DIE_WEIGHTS
from glassbead.tasks.chance.settings import ChanceSettings
from glassbead.tasks.tables import load_table

if TYPE_CHECKING:
    from numpy.typing import NDArray

    IntArray = NDArray[np.integer[Any]]

MAX_STATES = 200
#: Rows with repeated dates are taken as stacked series if their sorted runs have this mean length.
MIN_SERIES_LENGTH = 5


class ConflictingSourcesError(InputError):
    """More than one of a file, weights and observed outcomes was given."""


@dataclass(eq=False)
class OutcomeData:
    """Outcomes and their weights.

    Attributes:
        sequence: If the outcomes were observed in order, each observation's index; -1 if it is missing.
        example_name: The example's name; "" for the user's data.
        column: The column of `table` that has the outcomes.
    """

    outcomes: Sequence[str]
    weights: NDArray[np.float64]
    sequence: IntArray | None = None
    example_name: str = ""
    table: Table | None = None
    notes: list[str] = field(default_factory=list)
    column: Column | None = None

    @property
    def label_type(self) -> LabelType:
        return infer_label_type(self.outcomes, self.column)

    @property
    def is_observed(self) -> bool:
        """Whether the weights are counts of observations."""
        return self.sequence is not None

    def create_model(self) -> ChanceModel:
        return ChanceModel(self.outcomes, self.weights, label_type=self.label_type)

    def create_markov_model(self) -> ChanceModel:
        """Return a chain that starts at the last observed outcome."""
        suggested_fixes = {"Draw without a chain": {"chain": False}}
        if self.sequence is None:
            raise InputError(
                "A Markov chain needs a sequence of observed outcomes; got only their weights.",
                suggested_fixes,
            )
        if len(self.outcomes) > MAX_STATES:
            raise InputError(
                f"A Markov chain can have up to {MAX_STATES} states; got {len(self.outcomes):,} distinct "
                "outcomes. Choose a column with fewer, or use Write for words.",
                suggested_fixes,
            )
        transition_counts = count_transitions(self.sequence, len(self.outcomes))
        if not transition_counts.any():
            raise InputError(
                "A Markov chain needs at least two consecutive outcomes with no missing value between them; "
                "the sequence has 0 such pairs.",
                suggested_fixes,
            )
        last_state = int(self.sequence[self.sequence >= 0][-1])
        return ChanceModel(self.outcomes, self.weights, transition_counts, last_state, self.label_type)


def load_outcome_data(settings: ChanceSettings, inputs: TaskInputs) -> OutcomeData:
    table = load_table(inputs, settings)
    observations = parse_observations("\n".join(settings.observed))
    has_weights = any(entry.strip() for entry in settings.weights)
    sources = {"a file": table is not None, "weights": has_weights, "observed outcomes": bool(observations)}
    source_names = [name for name, is_present in sources.items() if is_present]
    if len(source_names) > 1:
        raise ConflictingSourcesError(
            f"Give just one of a file, weights and observed outcomes; got {' and '.join(source_names)}."
        )
    if table is not None:
        return _load_table(table, settings)
    if column_name := settings.column or settings.counts:
        raise InputError(
            f"The column {column_name!r} was selected, but there is no table. Give the file too."
        )
    if has_weights:
        weights = parse_outcome_weights(settings.weights)
        return OutcomeData(list(weights), np.array(list(weights.values())))
    if observations:
        return _count_observations(observations, list(dict.fromkeys(observations)))
    if settings.example == "dice":
        return OutcomeData(list("123456"), np.array(LOADED_DIE_WEIGHTS, float), example_name="dice")
    outcomes_by_letter, letters = EXAMPLE_SEQUENCES[settings.example]
    observations = [outcomes_by_letter[letter] for letter in letters]
    return _count_observations(observations, list(outcomes_by_letter.values()), settings.example)


def _count_observations(
    observations: Sequence[str], outcomes: Sequence[str], example_name: str = ""
) -> OutcomeData:
    indices = {outcome: index for index, outcome in enumerate(outcomes)}
    sequence = np.array([indices[observation] for observation in observations])
    return OutcomeData(outcomes, np.bincount(sequence).astype(float), sequence, example_name)


def _load_table(table: Table, settings: ChanceSettings) -> OutcomeData:
    is_numeric_row = table.rows == 1 < len(table.columns) and all(
        column.kind == "number" for column in table.columns
    )
    if is_numeric_row and not (settings.column or settings.counts):
        return _load_weight_row(table)

    column = (
        table.column(settings.column) if settings.column else _infer_outcome_column(table, settings.counts)
    )
    outcomes, codes = _encode_outcomes(column)
    if not outcomes:
        raise InputError(f"The column {column.name!r} is empty. Choose another column.")
    notes = []
    if not settings.column and len(table.columns) != 1:
        notes.append(f"The outcomes are from the column {column.name!r}.")
    if missing_count := np.count_nonzero(codes < 0):
        notes.append(f"Left out {format_count(int(missing_count), 'row')} with no {column.name!r}.")

    weight_column = table.column(settings.counts) if settings.counts and not settings.chain else None
    numeric_columns = [other for other in table.columns if other.kind == "number" and other is not column]
    if weight_column is None and numeric_columns and not settings.chain and len(outcomes) == table.rows:
        if not settings.column and len(table.columns) == 2:
            weight_column = numeric_columns[0]
            notes.append(f"Each is listed once, so {weight_column.name!r} is taken as its count.")
        else:
            notes.append(
                f"Each outcome is listed once. If {numeric_columns[-1].name!r} says how often, "
                "choose it as the counts."
            )
    if weight_column is not None:
        weights = np.bincount(
            codes[codes >= 0], _read_row_weights(weight_column, outcomes, codes), len(outcomes)
        )
        validate_weights(weights.tolist())
        return OutcomeData(outcomes, weights.astype(float), table=table, notes=notes, column=column)

    counts = np.bincount(codes[codes >= 0], minlength=len(outcomes))
    date_column = next((other for other in table.columns if other.kind == "date"), None)
    if settings.chain and date_column is not None:
        codes = _sort_by_date(codes, date_column, notes)
    return OutcomeData(outcomes, counts.astype(float), codes, table=table, notes=notes, column=column)


def _load_weight_row(table: Table) -> OutcomeData:
    """Read a table of one numeric row, whose column names are the outcomes."""
    codes = np.zeros(1, np.intp)
    weights = np.concatenate([_read_row_weights(column, [column.name], codes) for column in table.columns])
    validate_weights(weights.tolist())
    note = "There is one row of numbers, so each is taken as the weight of the name above it."
    return OutcomeData([column.name for column in table.columns], weights, table=table, notes=[note])


def _infer_outcome_column(table: Table, weight_column_name: str) -> Column:
    """Return the last category column; or else the last text column; or else that of lowest cardinality."""
    weight_column = table.find_column(weight_column_name)
    columns = [
        column for column in table.columns if not column.missing_mask.all() and column is not weight_column
    ]
    if not columns:
        raise InputError(
            "The table has no non-empty column of outcomes. Check that it has rows below its header."
        )
    columns = [column for column in columns if not is_constant(column)] or columns
    for kind in ("category", "text"):
        if label_columns := [column for column in columns if column.kind == kind]:
            return label_columns[-1]
    return min(columns, key=lambda column: (column.kind == "date", len(np.unique(column.values))))


def _encode_outcomes(column: Column) -> tuple[list[str], IntArray]:
    """Return the distinct values of `column`, numbers in ascending order, and each row's index or -1."""
    if column.is_numeric and len(column.unparsed_rows):  # 1, 2, 3 and "many" are four outcomes.
        column = column.convert_kind("category")
    if not column.is_numeric:
        is_used = np.bincount(column.codes + 1, minlength=len(column.labels) + 1)[1:] > 0
        new_codes = np.append(is_used.cumsum() - 1, -1)
        return list(compress(column.labels, is_used.tolist())), new_codes[column.codes]
    present_rows = np.flatnonzero(~column.missing_mask)
    values, codes = np.unique(column.values[present_rows]), np.full(len(column), -1)
    if len(values) and np.abs(values).max() >= 2**53:  # Distinct integers this large can be equal as floats.
        return _encode_outcomes(column.convert_kind("category"))
    codes[present_rows] = values.searchsorted(column.values[present_rows])
    return Column(column.name, column.kind, values).cells(), codes


def _read_row_weights(column: Column, outcomes: Sequence[str], codes: IntArray) -> NDArray[np.float64]:
    """Return the value of `column` in each row that has an outcome."""
    values = column.convert_kind("number").values
    invalid_rows = np.flatnonzero(~(np.isfinite(values) & (values >= 0)) & (codes >= 0))
    if len(invalid_rows):
        row = invalid_rows[0]
        reason = f"negative ({values[row]:g})" if values[row] < 0 else "missing or not a number"
        raise InputError(
            f"The weight of {outcomes[codes[row]]!r} in the column {column.name!r} is {reason}. "
            "A weight must be a number, zero or more."
        )
    return values[codes >= 0]


def _sort_by_date(codes: IntArray, date_column: Column, notes: list[str]) -> IntArray:
    """Return `codes` in date order, and append a note to `notes` if that differs from the row order."""
    dated_rows = np.flatnonzero(~date_column.missing_mask)
    dates = date_column.values[dated_rows]
    intervals = np.diff(dates)
    ascent_count, descent_count = np.count_nonzero(intervals > 0), np.count_nonzero(intervals < 0)
    if not descent_count:
        return codes
    run_count = min(ascent_count, descent_count) + 1
    has_repeated_dates = 2 * len(np.unique(dates)) <= len(dates) + 1
    # Sorting would interleave series that are stacked one after another, such as one for each city.
    if run_count == 1 or (has_repeated_dates and len(dates) >= MIN_SERIES_LENGTH * run_count):
        if ascent_count > descent_count:
            return codes
        notes.append("The dates run from newest to oldest, so the rows were read from the bottom up.")
        return codes[::-1]
    notes.append(f"The rows were not in order of {date_column.name!r}, so they were sorted by it.")
    if undated_count := len(codes) - len(dated_rows):
        notes.append(f"Left {format_count(undated_count, 'row')} with no date out of the sequence.")
    return codes[dated_rows[np.argsort(dates, kind="stable")]]
