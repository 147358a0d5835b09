"""Exception-safe calls of an objective function.

Workers import this module, so it must not import numpy, which cannot load in a subinterpreter.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from glassbead.inputs.user_code import UserFunction, format_exception


class CallError(Exception):
    """A failed call of JavaScript or of a program. Its message is complete."""


class SafeObjective:
    """A picklable wrapper that returns (cost, ""), or (NaN, error message) if the function fails."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, arguments: Mapping[str, Any]) -> tuple[float, str]:
        try:
            return_value = self.function(**arguments)
        except CallError as error:
            return math.nan, str(error)
        except (Exception, SystemExit) as error:
            return math.nan, self._format_exception(error)
        try:
            cost = return_value if type(return_value) is float else _convert_to_float(return_value)
        except Exception:
            hint = " Is a return missing?" if return_value is None else ""
            return math.nan, f"It returned {format_value(return_value)}, which is not one number.{hint}"
        if not math.isfinite(cost):
            return math.nan, f"It returned {cost}, which is not a finite number."
        return cost, ""

    def _format_exception(self, error: BaseException) -> str:
        if isinstance(self.function, UserFunction):
            return self.function.format_exception(error)
        callee_traceback = error.__traceback__ and error.__traceback__.tb_next
        return format_exception(
            error, callee_traceback.tb_frame.f_code.co_filename if callee_traceback else ""
        )


def _convert_to_float(value: Any) -> float:
    scalar = value.item() if hasattr(value, "item") else value
    if isinstance(scalar, str | bytes):
        raise TypeError(f"value must be a number; got {type(scalar).__name__}")
    return float(scalar)


def format_value(value: Any) -> str:
    import reprlib

    return reprlib.repr(value)
