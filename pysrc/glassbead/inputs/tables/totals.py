"""Recognise rows that total or average the rows above them."""

import re
from typing import Any

import numpy as np

from glassbead.inputs.tables.cells import CellPatterns, Cells
from glassbead.inputs.tables.numbers import infer_number_format, parse_numbers
from glassbead.inputs.tables.row_profile import Row, RowProfile

TOTAL_WORD_REGEX = (
    r"((grand|sub)[- ]?)?(totals?|sum|summe|gesamt|insgesamt|gesamtergebnis|totale?|totaal|total général"
    r"|suma|合計|合计|итого|average|mean|mittelwert|moyenne)"
)
TOTAL_REGEX = rf"(?i){TOTAL_WORD_REGEX}( ?\(.*\))?:?"
MAX_CHECKED_COLUMNS = 10
SAMPLE_ROWS = 200
MIN_ADDENDS = 3


def is_labelled_aggregate(row: Row, data_rows: Any, profile: RowProfile) -> bool:
    """Return whether `row` has only a label and numbers, of which one is a sum or all are means."""
    if row.kinds.count("text") > 1 or "date" in row.kinds:
        return False
    if profile.compare_kinds(row).mismatches:
        return True
    is_mean = []
    for column in _list_number_columns(row):
        values, last_value = _parse_values(row, data_rows, column)
        if len(values) > 1 and np.isclose(last_value, values.sum(), rtol=0.01):
            return True
        is_mean.append(np.isclose(last_value, values.sum() / max(len(values), 1), rtol=0.01))
    return bool(is_mean) and all(is_mean)


def is_sum_row(row: Row, data_rows: Any, profile: RowProfile) -> bool:
    """Return whether `row` holds the exact sums of `data_rows`, whatever its label, and not by chance."""
    columns = _list_number_columns(row)
    if len(data_rows) < MIN_ADDENDS or not columns or len(profile.kinds) < 2:
        return False
    # A row that is laid out unlike the data needs one sum. Any other needs sums in most columns.
    is_distinct = (
        row.index > data_rows[-1] + 1
        or (bool(profile.kinds[0]) and row.kinds[0] != profile.kinds[0])
        or any(re.search(rf"(?i)\b{TOTAL_WORD_REGEX}\b", cell) for cell in row.non_empty_cells[:1])
    )
    if not is_distinct:
        if "date" in row.kinds:
            return False
        candidates = [column for column in columns if _exceeds_sample(row, data_rows, column)]
        if 2 * len(candidates) < len(columns):
            return False
    addend_counts = [_count_addends(row, data_rows, column) for column in columns]
    sum_count = sum(count >= MIN_ADDENDS for count in addend_counts)
    if is_distinct or not sum_count:
        return sum_count > 0
    if 2 * sum_count < len(columns) or _has_recurring_labels(row, data_rows):
        return False
    # One short sum, such as 1 + 2 + 3 = 6, can be a coincidence.
    digit_count = max(
        sum(map(str.isdigit, row.cells[column]))
        for column, count in zip(columns, addend_counts, strict=True)
        if count
    )
    return sum_count > 1 or ("text" in row.kinds and (max(addend_counts) > 4 or digit_count > 2))


def _list_number_columns(row: Row) -> list[int]:
    return [column for column, kind in enumerate(row.kinds) if kind == "number"][:MAX_CHECKED_COLUMNS]


def _parse_values(row: Row, data_rows: Any, column: int) -> tuple[Any, float]:
    """Return the numbers of `column` in `data_rows`, without missing values, and its number in `row`."""
    patterns = CellPatterns(Cells(row.cell_index, np.concatenate([data_rows, [row.index]]), column))
    formats = list(map(infer_number_format, patterns.texts, patterns.has_numeric_prefix, strict=True))
    unambiguous_marks = {
        decimal_mark
        for number_format in filter(None, formats)
        if len(number_format.fraction_digits) == 1
        for decimal_mark in number_format.fraction_digits
    }
    default_mark = "," if row.cell_index.separator == ";" else "."
    values = parse_numbers(patterns, formats, max(unambiguous_marks, default=default_mark))
    return values[:-1][np.isfinite(values[:-1])], float(values[-1])


def _exceeds_sample(row: Row, data_rows: Any, column: int) -> bool:
    """Return whether the number in `row` is large enough to be a sum. This saves parsing a long column."""
    values, last_value = _parse_values(row, data_rows[-SAMPLE_ROWS:], column)
    has_one_sign = (values >= 0).all() or (values <= 0).all()
    if not has_one_sign and len(data_rows) <= SAMPLE_ROWS and sum(map(str.isdigit, row.cells[column])) > 3:
        return True  # mixed signs can have a small sum, and so many digits do not match by chance
    min_magnitude = 0.9 * abs(values.sum()) if has_one_sign else np.abs(values).max()
    return bool(abs(last_value) > min_magnitude)


def _count_addends(row: Row, data_rows: Any, column: int) -> int:
    """Return the count of non-zero values in `column` if `row` holds their sum, and otherwise 0."""
    values, last_value = _parse_values(row, data_rows, column)
    with np.errstate(over="ignore"):
        is_sum = np.isclose(last_value, values.sum(), rtol=1e-9, atol=0)
    return int(np.count_nonzero(values)) if is_sum else 0


def _has_recurring_labels(row: Row, data_rows: Any) -> bool:
    """Return whether `row` has labels, all of which also occur in `data_rows`."""
    columns = [column for column, kind in enumerate(row.kinds) if kind == "text"]
    return bool(columns) and all(
        row.cells[column] in Cells(row.cell_index, data_rows, column).factorise()[1] for column in columns
    )
