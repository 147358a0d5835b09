"""Fit's settings."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from glassbead.errors import InputError
from glassbead.models.design_matrix import MAX_DEGREE
from glassbead.tasks.prediction import parse_assignments
from glassbead.tasks.settings import define_setting, get_controls
from glassbead.tasks.supervised import SupervisedSettings

#: The settings that can select a model other than a straight line.
MODEL_SETTINGS = ("degree", "intercept", "formula", "model")
#: Any of these that differs from its default selects the linear model instead of a comparison.
LINEAR_SETTINGS = ("method", "degree", "intercept", "start", "gaps", "scale", "rate", "steps", "grid")
WHEN_GUESS_STAGE: dict[str, list[object]] = {"file": [False], "stage": ["guess"]}
WHEN_FILE_OPEN = {"file": [True]}


@dataclass(frozen=True, kw_only=True)
class FitSettings(SupervisedSettings):
    stage: str = define_setting(
        "guess",
        "Stage",
        "Four ways to find the same line, from the slowest to the surest.",
        choices={
            "guess": "1. Guess",
            "grid": "2. Try everything",
            "descent": "3. Roll the bead",
            "exact": "4. Solve exactly",
        },
        widget="tabs",
        when={"file": [False]},
        interface="page",
    )
    method: str = define_setting(
        "exact",
        "Method",
        "How to find the linear model's parameters: by algebra, by gradient descent or on a grid.",
        choices={"exact": "Solve exactly", "descent": "Roll the bead", "grid": "Try everything"},
        widget="tabs",
        when=WHEN_FILE_OPEN,
        file_specific=True,
    )
    k: float = define_setting(
        10.0,
        "Slope k",
        "How much taller the line says a child grows each year.",
        minimum=-5,
        maximum=15,
        step=0.1,
        widget="slider",
        primary=True,
        live=True,
        when=WHEN_GUESS_STAGE,
        interface="page",
    )
    b: float = define_setting(
        15.0,
        "Intercept b",
        "The line's height at age 0.",
        minimum=0,
        maximum=200,
        step=0.2,
        widget="slider",
        primary=True,
        live=True,
        when=WHEN_GUESS_STAGE,
        interface="page",
    )
    y: str = define_setting(
        "",
        "Predict",
        "The column to predict. Unless named, the last of numbers.",
        primary=True,
        when=WHEN_FILE_OPEN,
        file_specific=True,
    )
    x: tuple[str, ...] = define_setting(
        (),
        "From",
        "The columns to predict it from. Unless named, all that suit.",
        primary=True,
        when=WHEN_FILE_OPEN,
        file_specific=True,
    )
    model: str = define_setting(
        "auto",
        "Model",
        "Linear gives an equation, and the others find bends by themselves. Auto keeps the equation unless "
        "another model is clearly better.",
        choices={
            "auto": "Auto: compare them",
            "linear": "Linear",
            "tree": "Tree",
            "boosting": "Boosting",
            "network": "Network",
        },
        primary=True,
    )
    transform: str = define_setting(
        "auto",
        "Target scale",
        "Fit the target or its logarithm. With the auto model, a positive and skewed target is tried both ways.",
        choices={"auto": "Automatic", "none": "As it is", "log": "Logarithm"},
        when=WHEN_FILE_OPEN,
        file_specific=True,
    )
    degree: int = define_setting(
        1,
        "Degree",
        "The highest power of each column: 1 is a straight line, and 2 a parabola.",
        minimum=1,
        maximum=MAX_DEGREE,
        primary=True,
        file_specific=True,
    )
    formula: str = define_setting(
        "",
        "Formula",
        "Your own model, such as a*exp(-b*x)+c. The names that are not columns are fitted.",
        primary=True,
        file_specific=True,
    )
    start: tuple[str, ...] = define_setting(
        (),
        "Start values",
        "NAME=VALUE, for a formula or for descent. The rest are found for you.",
        primary=True,
        file_specific=True,
    )
    intercept: bool = define_setting(
        True, "Intercept", "Without one, the line goes through zero.", file_specific=True
    )
    gaps: str = define_setting(
        "auto",
        "Rows with gaps",
        "Skip them, or fill them by learning what a gap means. Automatic skips up to a quarter of the rows, "
        "and none for a gap in a category.",
        choices={"auto": "Automatic", "skip": "Skip them", "fill": "Fill them"},
        when=WHEN_FILE_OPEN,
    )
    scale: bool = define_setting(
        True,
        "Scale the data",
        "Centre each column and give it a spread of 1 before descent.",
        primary=True,
        live=True,
    )
    rate: float | None = define_setting(
        None,
        "Learning rate",
        "Each step of descent is this times the gradient. Left empty, a safe rate is chosen.",
        minimum=1e-30,
        maximum=1e6,
        primary=True,
        live=True,
    )
    steps: int = define_setting(
        200_000, "Most steps", "Descent gives up after this many.", minimum=1, maximum=10**8
    )
    grid: str = define_setting(
        "auto",
        "Grid",
        "The whole numbers from 1 to 100, as for the worked example, or a grid that suits the data and "
        "zooms in.",
        choices={"auto": "Automatic", "whole": "1 to 100", "zoom": "Zoom in"},
    )
    rounds: int | None = define_setting(
        None,
        "Rounds",
        "Splits, trees or rounds of training. Left empty, held-out rows decide.",
        minimum=1,
        maximum=5000,
    )
    depth: int | None = define_setting(
        None, "Depth", "The most questions that a tree may ask of a row.", minimum=1, maximum=30
    )
    layers: tuple[int, ...] = define_setting(
        (32, 16), "Layers", "The neurons in each of the network's hidden layers.", minimum=1, maximum=256
    )
    bead: tuple[float, ...] = define_setting(
        (),
        "Bead",
        "Where the bead was dropped.",
        widget="hidden",
        live=True,
        interface="page",
        file_specific=True,
    )
    points: tuple[str, ...] = define_setting(
        (),
        "Points",
        "The worked example's points, once moved.",
        widget="hidden",
        live=True,
        interface="page",
        private=True,
    )


def has_linear_option(settings: FitSettings) -> bool:
    controls = get_controls(FitSettings)
    return any(getattr(settings, name) != controls[name].default for name in LINEAR_SETTINGS)


def parse_start_values(settings: FitSettings, parameter_names: Sequence[str]) -> dict[str, float]:
    """Return the start values by parameter name. One item may hold several, as in "a=1, b=2"."""
    assignments = [
        assignment
        for item in settings.start
        for assignment in re.sub(r"(=\s*[-+−\d.eE]+)[,;\s]+(?=[^=]+=)", r"\1\n", item).split("\n")
    ]
    values = {}
    for name, text in parse_assignments(assignments, parameter_names, "parameter").items():
        try:
            values[name] = float(text.replace("−", "-"))
        except ValueError:
            values[name] = math.nan
        if not math.isfinite(values[name]):
            raise InputError(f"The start value of {name} must be a number such as 0.5; got {text.strip()!r}.")
    return values
