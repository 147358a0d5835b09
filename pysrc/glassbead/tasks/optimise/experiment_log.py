"""A table of experiments: which columns are the parameters and the result, their ranges, and the trials."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.space import Parameter, SearchSpace
from glassbead.errors import InputError
from glassbead.inputs.objective_function import build_search_space
from glassbead.inputs.objective_function_ranges import SPEC_SYNTAX_HELP, Interval, parse_range_specs
from glassbead.inputs.table import Column, Table, serialise_number
from glassbead.preprocessing.column_filters import is_constant, is_identifier

MAX_ROWS = 5000
MIN_STEP_COUNT = 40  # Rounding leaves at least this many steps in a range.
MAX_INFERRED_CHOICES = 12
MIN_LOG_RATIO = 1000  # An inferred range that spans this factor has a log scale.
FAILURE_PATTERN = re.compile(r"(?i)fail.*|error|crash.*|timeout|x|-?inf")
METADATA_NAME_PATTERN = re.compile(r"(?i)notes?|comments?|remarks?")
#: A column with such a name is an outcome, even if it is not the one being optimised.
RESULT_NAME_PATTERN = re.compile(
    r"(?i)(.*[ _])?(results?|score|rating|outcome|yield|accuracy|taste)( ?[(%].*)?"
)
COUNTER_NAME_PATTERN = re.compile(r"(?i)run|try|trial|batch|attempt|experiment|test|day|evaluation")


@dataclass(eq=False, repr=False)
class ExperimentLog:
    """The rows of `table` as trials.

    Attributes:
        points: Each row's coordinates. NaN marks a cell that is blank or is not a value of its parameter.
        results: Each row's result: NaN if it is blank, and infinity if the experiment failed.
    """

    table: Table
    space: SearchSpace
    result_name: str
    points: Array
    results: Array

    def get_parameters(self, row_index: int) -> dict[str, Any]:
        """Return a usable row's values as they were recorded, without rounding."""
        values = {}
        for parameter, coordinate in zip(self.space.parameters, self.points[row_index].tolist(), strict=True):
            if parameter.is_categorical:
                values[parameter.name] = parameter.decode_coordinate(coordinate)
            else:
                number = float(self.table.column(parameter.name).convert_kind("number").values[row_index])
                values[parameter.name] = int(number) if number.is_integer() else number
        return values


def read_experiment_log(
    table: Table, specs: Sequence[str], result_name: str, parameter_names: Sequence[str]
) -> ExperimentLog:
    """Read `table`. By default, the parameters are those in `specs` and every other column that varies."""
    if table.rows > MAX_ROWS:
        raise InputError(f"The table has {table.rows:,} rows; the limit is {MAX_ROWS:,}. Keep the best.")

    def resolve_name(name: str) -> str:
        column = table.find_column(name)
        return name if column is None else column.name

    ranges = {resolve_name(name): domain for name, domain in parse_range_specs(specs).items()}
    names = list(dict.fromkeys([*ranges, *map(resolve_name, parameter_names)]))
    result_column = (
        table.column(result_name) if result_name and table.columns else _guess_result(table, names)
    )
    result_name = (result_name or "result") if result_column is None else result_column.name
    if result_name in names:
        raise InputError(f"{result_name} is both the result and a setting. Remove its range, or rename it.")
    if not parameter_names:
        names = list(
            dict.fromkeys(
                [
                    *(
                        column.name
                        for column in table.columns
                        if column.name in ranges or (column.name != result_name and _is_parameter(column))
                    ),
                    *ranges,
                ]
            )
        )
    if not names:
        cause = ", since no column but the result has two different values" if table.columns else ""
        raise InputError(f"There are no settings to vary{cause}. Give each a range: {SPEC_SYNTAX_HELP}.")
    space = build_search_space(
        {name: ranges[name] if name in ranges else _infer_range(table.column(name)) for name in names}
    )
    space = SearchSpace([_add_rounding(parameter) for parameter in space.parameters])
    points = np.column_stack([_encode_column(table, parameter) for parameter in space.parameters])
    results = np.full(table.rows, np.nan) if result_column is None else _read_results(result_column)
    return ExperimentLog(table, space, result_name, points, results)


def format_range_spec(parameter: Parameter) -> str:
    """Return `parameter` as NAME=RANGE."""
    if parameter.is_categorical:
        return f"{parameter.name}={','.join(map(str, parameter.values))}"
    low, high = parameter.decode_coordinate(0), parameter.decode_coordinate(1)
    if not parameter.values and parameter.step < 1:
        low, high = parameter.low, parameter.high
    suffix = ":log" if parameter.is_log else ""
    if isinstance(parameter.values, range) and parameter.values.step > 1:
        suffix = f":{parameter.values.step}"
    return f"{parameter.name}={low}..{high}{suffix}"


def get_cell_texts(column: Column) -> list[str]:
    """Return numbers and dates in normalised form, and every other cell as it was written."""
    cells = column.cells()
    if column.source is None:
        return cells
    return [cell or text for cell, text in zip(cells, column.source.get_texts(), strict=True)]


def _guess_result(table: Table, parameter_names: Sequence[str]) -> Column | None:
    """Return the last column of numbers that is not a parameter, with a preference for RESULT_NAME_PATTERN."""
    named_columns = [column for column in table.columns if RESULT_NAME_PATTERN.fullmatch(column.name)]
    for column in reversed([*table.columns, *named_columns]):
        if (
            column.name in parameter_names
            or column.kind == "date"
            or METADATA_NAME_PATTERN.fullmatch(column.name)
        ):
            continue
        numbers = column.convert_kind("number")
        if len(_find_invalid_cells(numbers)) <= np.isfinite(numbers.values).sum():
            return column
    return None


def _find_invalid_cells(numbers: Column) -> list[tuple[int, str]]:
    texts = get_cell_texts(numbers)
    return [
        (row, texts[row])
        for row in numbers.unparsed_rows.tolist()
        if not FAILURE_PATTERN.fullmatch(texts[row])
    ]


def _read_results(column: Column) -> Array:
    numbers = column.convert_kind("number")
    for row_index, text in _find_invalid_cells(numbers):
        raise InputError(
            f"{column.name} is {text[:50]!r} in row {row_index + 1}. "
            'A result is a number, "failed", or blank if it is not known yet.'
        )
    has_failed = [bool(FAILURE_PATTERN.fullmatch(text)) for text in get_cell_texts(numbers)]
    return np.where(has_failed, np.inf, numbers.values)


def _is_parameter(column: Column) -> bool:
    if column.kind not in ("number", "category") or METADATA_NAME_PATTERN.fullmatch(column.name):
        return False
    if column.kind == "number" and RESULT_NAME_PATTERN.fullmatch(column.name):
        return False
    if is_constant(column) or column.missing_mask.mean() > 0.5:
        return False
    if column.kind == "category":
        return len(column.labels) <= MAX_INFERRED_CHOICES and (len(column) < 4 or not is_identifier(column))
    is_counter = COUNTER_NAME_PATTERN.fullmatch(column.name) and (np.diff(column.values) == 1).all()
    return not (is_counter or is_identifier(column))


def _infer_range(column: Column) -> Any:
    """Return the labels that were tried, or the interval from the lowest to the highest value."""
    if column.missing_mask.all():
        raise InputError(f"{column.name} has no values yet, so give it a range: {SPEC_SYNTAX_HELP}.")
    if column.kind != "number":
        return list(dict.fromkeys(filter(None, column.cells())))
    values = column.values[~column.missing_mask]
    low, high = float(values.min()), float(values.max())
    is_integer = bool((values == np.rint(values)).all()) and max(-low, high) < 1e14
    if low > 0 and high >= MIN_LOG_RATIO * low:
        return Interval(low, high, is_log=True, step=int(is_integer))
    return range(int(low), int(high) + 1) if is_integer else (low, high)


def _add_rounding(parameter: Parameter) -> Parameter:
    """Round to 1, 2 or 5 times a power of ten; on a log scale, to two significant digits."""
    if parameter.is_log:
        return replace(parameter, significant_digits=2)
    if parameter.is_categorical or parameter.step:
        return parameter
    low, high = parameter.decode_coordinate(0), parameter.decode_coordinate(1)
    max_step = (high - low) / MIN_STEP_COUNT
    if parameter.values and max_step < 2:
        return parameter
    power = 10.0 ** math.floor(math.log10(max_step) + 1e-9)
    step = max(factor for factor in (1, 2, 5) if factor * power <= max_step * (1 + 1e-6)) * power
    return Parameter(parameter.name, float(low), float(high), step=step)


def _encode_column(table: Table, parameter: Parameter) -> Array:
    column = table.find_column(parameter.name)
    if column is None:
        return np.full(table.rows, np.nan)
    if parameter.is_categorical:
        labels = [
            serialise_number(value) if isinstance(value, float) else str(value) for value in parameter.values
        ]
        codes = column.match_labels(labels)
        if column.kind == "number":  # 2.0 in the table is the choice 2.
            codes = np.array(
                [
                    labels.index(cell) if cell in labels else code
                    for cell, code in zip(column.cells(), codes, strict=True)
                ]
            )
        return np.where(codes >= 0, (codes + 0.5) / len(labels), np.nan)
    values = column.convert_kind("number").values
    is_valid = (np.abs(values) < 1e300) & ((values > 0) | (not parameter.is_log))
    return parameter.encode_numbers(np.where(is_valid, values, np.nan)).clip(-100, 100)
