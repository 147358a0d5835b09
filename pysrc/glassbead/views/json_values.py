"""Conversion of results to JSON values."""

import math
from collections.abc import Mapping
from typing import Any


def to_json_value(value: Any) -> Any:
    """Return `value` as lists, dictionaries, strings and numbers. A non-finite number becomes None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else str(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value) if {str, int} >= set(map(type, value)) else [to_json_value(item) for item in value]
    return str(value)
