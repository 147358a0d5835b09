"""What the random walks through the host and through the page have in common."""

import os
import re

WALK_SEED = os.environ.get("GLASSBEAD_WALK_SEED", "0")
FLAG_PATTERN = re.compile(r"(?<![\w-])--[a-z]{2,}|(?<![\w-])--[xy]\b")
TEXT_VALUES = ("", "", "2", "a=1\nb=3", "one two one three", "x")


def get_walk_length(default_step_count):
    return int(os.environ.get("GLASSBEAD_WALK_STEPS", default_step_count))


def choose_value(rng, control, dynamic_choices=()):
    """Return a value, as the page holds it, for a `ControlDescription`. Numbers stay small, to bound the work."""
    if choices := [value for value, _ in control["choices"]] + list(dynamic_choices):
        return (
            rng.sample(choices, rng.randint(0, min(3, len(choices))))
            if control["multiple"]
            else rng.choice(choices)
        )
    if control["type"] == "bool":
        return rng.choice(["true", "false"])
    if control["type"] == "str":
        text = rng.choice(TEXT_VALUES)
        return text.splitlines() if control["multiple"] else text
    default = 0 if control["multiple"] else float(control["default"] or 0)
    number = rng.choice([0, 1, 2, 5, default / 2, default + 1])
    number = min(max(number, float(control["minimum"] or "-inf")), float(control["maximum"] or "inf"))
    text = str(int(number) if control["type"] == "int" else number)
    return [text] if control["multiple"] else text
