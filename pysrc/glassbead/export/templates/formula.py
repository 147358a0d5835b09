"""A fitted formula. Flags: `number`, `date`, and those of `ieee_math`."""

import math
from collections.abc import Mapping
from typing import Any

from .ieee_math import _divide
from .row_readers import _read_number

a = 1.0  # @code constants


def predict(row: Mapping[str, Any]) -> float | None:
    """Return the prediction for `row`, which has values by column name and None for a missing value.

    A missing value is replaced by its column's mean. The result is None where the formula is undefined.
    """
    x = _read_number(row, "x") or 0.0  # @code variables
    try:
        result = _divide(a, x)  # @code result
    except ValueError:
        return None
    return result if math.isfinite(result) else None
