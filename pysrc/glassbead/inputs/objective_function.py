"""A user's objective function: the search space that its defaults define."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from glassbead.engines.optimisers.space import Parameter, SearchSpace
from glassbead.errors import InputError
from glassbead.inputs.objective_function_call import format_value
from glassbead.inputs.objective_function_ranges import Interval, parse_range_specs, parse_range_text
from glassbead.inputs.user_code import UserFunction

MAX_PARAMETERS = 100
MAX_LEVELS = 10**15  # Above this, a float coordinate cannot distinguish consecutive levels.
RANGE_SYNTAX_HELP = (
    'a pair such as (0, 90) is an interval of real numbers, (1e-5, 1, "log") is one on a log scale, '
    "range(1, 6) is integers, and a list is a choice"
)


def parse_search_space(function: Any, ranges: Any = None) -> SearchSpace:
    """Return the space that `ranges` defines; by default, the parameters whose defaults are ranges."""
    if not callable(function):
        raise InputError(f"cost must be a function; got {format_value(function)}.")
    signature = _get_signature(function)
    space = build_search_space(get_default_ranges(function) if ranges is None else ranges)
    ranges = space.names
    if signature:
        try:
            signature.bind(**dict.fromkeys(ranges))
        except TypeError as error:
            raise InputError(
                f"The function cannot be called with only the parameters that have ranges: {error}. "
                f"Give each parameter a range as its default: {RANGE_SYNTAX_HELP}."
            ) from error
    if not ranges:
        raise InputError(
            "The function has no parameter with a range, so there is nothing to search. "
            f"Give a parameter a range as its default: {RANGE_SYNTAX_HELP}."
        )
    return space


def get_default_ranges(function: Callable[..., Any]) -> dict[str, Any]:
    signature = _get_signature(function)
    return {
        name: parameter.default
        for name, parameter in (signature.parameters.items() if signature else ())
        if isinstance(parameter.default, tuple | list | range)
    }


def build_search_space(ranges: Any) -> SearchSpace:
    """Return the space of a mapping from names to ranges, or of a list of NAME=RANGE texts."""
    if isinstance(ranges, list | tuple) and all(isinstance(spec, str) for spec in ranges):
        ranges = parse_range_specs(ranges)
    if not isinstance(ranges, Mapping):
        raise InputError(
            f'space must map names to ranges, as in {{"x": (0, 1)}}; got {format_value(ranges)}.'
        )
    if len(ranges) > MAX_PARAMETERS:
        raise InputError(f"There are {len(ranges):,} parameters; the limit is {MAX_PARAMETERS}.")
    return SearchSpace([_parse_parameter(name, domain) for name, domain in ranges.items()])


def _get_signature(function: Callable[..., Any]) -> inspect.Signature | None:
    unwrapped_function = function.function if isinstance(function, UserFunction) else function
    try:
        return inspect.signature(unwrapped_function, annotation_format=Format.FORWARDREF)
    except TypeError, ValueError:  # Some built-in functions have no signature.
        return None


def _parse_parameter(name: Any, domain: Any) -> Parameter:
    if not isinstance(name, str):
        raise InputError(f"A parameter name must be a string; got {format_value(name)}.")
    if isinstance(domain, str) and ".." in domain:
        domain = parse_range_text(name, domain)
    if isinstance(domain, np.ndarray):
        domain = domain.tolist()
    if isinstance(domain, list | range):
        return _parse_discrete_parameter(name, domain)
    is_log = isinstance(domain, tuple) and len(domain) == 3 and str(domain[2]) == "log"
    step = 0.0
    if isinstance(domain, Interval):
        domain, is_log, step = (domain.low, domain.high), domain.is_log, domain.step
    elif is_log:
        domain = domain[:2]
    is_pair = isinstance(domain, tuple) and len(domain) == 2
    if not (is_pair and all(isinstance(bound, Real) for bound in domain)):
        raise InputError(f"{name}={format_value(domain)} is not a range: {RANGE_SYNTAX_HELP}.")
    if isinstance(domain[0], bool):
        return Parameter(name, values=list(domain))
    if not all(abs(bound) < 1e300 for bound in domain):
        raise InputError(
            f"{name}={format_value(domain)} must have two finite bounds. Use the widest plausible interval."
        )
    low, high = sorted(map(float, domain))
    if is_log and low <= 0:
        raise InputError(f"{name} has a log scale, so its bounds must be above 0; got {low:g}.")
    return (
        Parameter(name, low, high, is_log=is_log, step=step) if low < high else Parameter(name, values=[low])
    )


def _parse_discrete_parameter(name: str, values: list[Any] | range) -> Parameter:
    if not values:
        raise InputError(f"{name}={values!r} has no values. Give it at least one.")
    is_descending = isinstance(values, range) and values.step < 0
    parameter = Parameter(name, values=values[::-1] if is_descending else values[:])
    if parameter.level_count > MAX_LEVELS:
        raise InputError(
            f"{name}={format_value(values)} has more than {MAX_LEVELS:.0e} values. "
            "Make it a pair, and round it in the function."
        )
    return parameter


def to_builtin(value: Any) -> Any:
    """Convert a parameter value to JSON types. A function or other object is represented by its name."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [to_builtin(item) for item in value]
    if isinstance(value, dict):
        return {str(key): to_builtin(item) for key, item in value.items()}
    text = getattr(value, "__name__", None) or str(value)
    return type(value).__name__ if " at 0x" in text else text  # A memory address differs between runs.
