"""The worked example's data: synthetic ages and heights of four children, which the user can edit."""

import math

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.table import Column, Table
from glassbead.tasks.fit.settings import FitSettings

Point = tuple[float, float]
DEFAULT_POINTS: list[Point] = [(10, 131), (11, 135), (12, 139), (13, 145)]
AGE_RANGE, HEIGHT_RANGE = (8.5, 15.0), (110.0, 160.0)  # also the chart's limits
PREDICTION_AGE = 14.0
MIN_DISTINCT_AGES, MAX_POINTS = 2, 60


def parse_points(settings: FitSettings) -> list[Point]:
    """Return the points in `settings.points`, or the default points if it is empty."""
    points = []
    try:
        for text in settings.points[: MAX_POINTS + 1]:
            age, height = map(float, text.split())
            points.append((age, height))
    except ValueError:
        points = [(math.nan, math.nan)]
    if points and not are_points_valid(points):
        raise InputError(
            f"The points must be {MIN_DISTINCT_AGES} to {MAX_POINTS} pairs of an age and a height, with ages "
            f"in {list(AGE_RANGE)} that are not all equal and heights in {list(HEIGHT_RANGE)}.",
            {"Use the first four": {"points": ()}},
        )
    return points or list(DEFAULT_POINTS)


def are_points_valid(points: list[Point]) -> bool:
    are_in_range = all(
        AGE_RANGE[0] <= age <= AGE_RANGE[1] and HEIGHT_RANGE[0] <= height <= HEIGHT_RANGE[1]
        for age, height in points
    )
    return are_in_range and len(points) <= MAX_POINTS and len({age for age, _ in points}) >= MIN_DISTINCT_AGES


def create_example_table(settings: FitSettings) -> Table:
    ages, heights = np.array(parse_points(settings), dtype=float).T.copy()
    return Table([Column("age", "number", ages), Column("height", "number", heights)])
