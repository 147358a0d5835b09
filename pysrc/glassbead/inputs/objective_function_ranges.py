"""Ranges as text, such as `rate=1e-5..1:log`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from glassbead.errors import InputError

SPEC_SYNTAX_HELP = (
    "x=0.0..1.5 is a real number, n=1..9 is whole numbers, rate=1e-5..1:log is on a log scale, "
    "and mode=fast,small is a choice"
)
NUMBER_PATTERN = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
INTEGER_PATTERN = r"[-+]?\d{1,18}"
INTERVAL_PATTERN = re.compile(
    rf"({NUMBER_PATTERN})\s*(?:\.\.(?!\.)| to )\s*({NUMBER_PATTERN})\s*(?::\s*(log|{NUMBER_PATTERN}))?"
)
MALFORMED_INTERVAL_PATTERN = re.compile(
    r"\d\s*\.\.|\.\.\s*[-+\d]|^[\d.]+ ?[-–:] ?[\d.]+$|^(range)?[(\[]|\d.* to \d"
)


@dataclass(frozen=True)
class Interval:
    """An interval whose values are rounded to multiples of `step`, which a tuple cannot express."""

    low: float
    high: float
    is_log: bool
    step: float


def parse_range_specs(specs: Iterable[str]) -> dict[str, Any]:
    """Return the range of each name in `specs`, which are written NAME=RANGE."""
    ranges = {}
    for spec in specs:
        name, separator, text = (part.strip() for part in spec.partition("="))
        if not (name and separator):
            raise InputError(f"{spec[:100]!r} is not NAME=RANGE: {SPEC_SYNTAX_HELP}.")
        if name in ranges:
            raise InputError(f"{name} has two ranges. Remove one.")
        ranges[name] = parse_range_text(name, text)
    return ranges


def parse_range_text(name: str, text: str) -> Any:
    """Return an Interval, a range or a list."""
    if match := INTERVAL_PATTERN.fullmatch(text.strip()):
        *bound_texts, suffix = match.groups()
        is_integer = all(re.fullmatch(INTEGER_PATTERN, bound) for bound in bound_texts)
        if is_integer and not suffix:
            return range(min(map(int, bound_texts)), max(map(int, bound_texts)) + 1)
        step = int(is_integer) if suffix in (None, "log") else abs(float(suffix))
        return Interval(float(bound_texts[0]), float(bound_texts[1]), suffix == "log", step)
    choices = [choice.strip() for choice in text.split(",")]
    is_malformed_interval = MALFORMED_INTERVAL_PATTERN.search(text)
    if is_malformed_interval or not all(choices):
        raise InputError(f"{name}={text[:100]} is not a range: {SPEC_SYNTAX_HELP}.")
    return [_parse_choice(choice) for choice in dict.fromkeys(choices)]


def _parse_choice(text: str) -> Any:
    """Return a number if it prints as `text` again, and otherwise `text`, so that 1.10 and 007 are unchanged."""
    if not re.fullmatch(NUMBER_PATTERN, text):
        return text
    number = int(text) if re.fullmatch(INTEGER_PATTERN, text) else float(text)
    return number if str(number) == text else text
