"""A decision tree as if and else statements, which call the imported readers."""

import math
from collections.abc import Mapping
from typing import Any

from .learner_readers import _read_date_part, _read_tokens  # noqa: F401
from .row_readers import _read_days, _read_level, _read_number, _validate_row  # noqa: F401

# @if category
LABELS: dict[str, list[str]] = {}  # @value
# @endif


def _evaluate_tree(row: Mapping[str, Any]) -> Any:
    """Return the prediction of the leaf that the row reaches."""
    _validate_row(row)
    return 0.0  # @code branches


def _fill_missing(value: float | None, fill_value: float = math.inf) -> float:
    return fill_value if value is None else value


# @if category
def _read_label(row: Mapping[str, Any], name: str) -> str | None:
    """Return the label as the model spells it: "" if it is missing, and None if it is unknown."""
    index = _read_level(row, name, LABELS[name])
    if index >= 0:
        return LABELS[name][index]
    return "" if index == -1 else None


# @endif
