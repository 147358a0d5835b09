"""A linear model: the sum of each column's contribution. Flags: `number`, `date`, `category`, `polynomial`, `log`."""

import math
from collections.abc import Mapping
from typing import Any

from .row_readers import _read_days, _read_level, _read_number

INTERCEPT: float = 0.0  # @value

# @if number
# Each adds a polynomial in (value - centre) / scale, lowest power first; or `missing`.
NUMBERS: list[dict[str, Any]] = []  # @value

# @endif
# @if date
# Each adds a polynomial in (days since 1970 - centre) / scale, lowest power first; or `missing`.
DATES: list[dict[str, Any]] = []  # @value

# @endif
# @if category
# Each adds the weight of its label; or `other` for any other label, or `missing`.
CATEGORIES: list[dict[str, Any]] = []  # @value
# @endif


def predict(row: Mapping[str, Any]) -> float:
    """Return the prediction for `row`, which has values by column name and None for a missing value."""
    total = INTERCEPT
    # @if number
    for column in NUMBERS:
        total += _evaluate_polynomial(column, _read_number(row, column["name"]))
    # @endif
    # @if date
    for column in DATES:
        total += _evaluate_polynomial(column, _read_days(row, column["name"]))
    # @endif
    # @if category
    for column in CATEGORIES:
        index = _read_level(row, column["name"], column["labels"])
        total += column["weights"][index] if index >= 0 else column["missing" if index == -1 else "other"]
    # @endif
    # @if log
    return math.exp(min(total, 300))
    # @endif
    # @if not log
    return total
    # @endif


# @if polynomial
def _evaluate_polynomial(column: Mapping[str, Any], value: float | None) -> float:
    """Return a numeric column's contribution, by Horner's method."""
    if value is None:
        return float(column["missing"])
    total = 0.0
    for weight in reversed(column["weights"]):
        total = (total + weight) * (value - column["centre"]) / column["scale"]
    return total


# @endif
