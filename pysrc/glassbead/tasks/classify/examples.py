"""The example tables. All except the penguins are synthetic, and generated from the seed."""

from functools import cache

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.errors import InputError
from glassbead.inputs.table import Column, Table

REQUEST_COLUMNS = (
    "lines changed",
    "files changed",
    "days to deadline",
    "description words",
    "reviewer's queue",
    "hour of day",
)
POINT_EXAMPLES = ("circles", "xor", "spirals", "paint")
POINT_CLASSES = ("A", "B", "C")
MAX_COORDINATE = 5.0
MAX_POINTS = 3000
INITIAL_POINTS = "-3,2,0;-2.4,2.8,0;-2.1,1.6,0;-3.3,3,0;2.2,-2,1;3,-2.7,1;2.8,-1.4,1;1.9,-3,1"


def create_example_table(name: str, seed: int, points_text: str) -> Table:
    """Return an example's table. For POINT_EXAMPLES, a non-empty `points_text` replaces its points."""
    if name == "penguins":
        return _load_penguins()
    rng = np.random.default_rng(seed)
    if name == "requests":
        return _generate_requests(rng)
    if points_text or name == "paint":
        points = parse_points(points_text or INITIAL_POINTS)
    else:
        points = _generate_points(name, rng).round(2)
    x, y, class_indices = points.T
    target = Column("class", "category", codes=class_indices.astype(np.int32), labels=POINT_CLASSES)
    return Table([Column("x", "number", x.copy()), Column("y", "number", y.copy()), target])


def parse_points(text: str) -> Array:
    """Return an array with a row of (x, y, class index) for each point."""
    try:
        points = np.array([[*map(float, point.split(","))] for point in text.split(";", MAX_POINTS)])
        if (
            points.shape[1] == 3
            and (abs(points[:, :2]) <= MAX_COORDINATE).all()
            and {*points[:, 2]} <= {0, 1, 2}
        ):
            return points
    except ValueError:
        pass
    raise InputError(
        f"The painted points must be at most {MAX_POINTS:,} triples of x,y,class, with coordinates within "
        f"±{MAX_COORDINATE:g} and class 0, 1 or 2; got {text[:60]!r}.",
        {"Start again": {"points": ""}},
    )


def format_points(points: Array) -> str:
    return ";".join(f"{x:g},{y:g},{class_index:g}" for x, y, class_index in points.round(2).tolist())


@cache
def _load_penguins() -> Table:
    from glassbead.inputs.examples import load_example
    from glassbead.inputs.table_reader import read_table

    species, *input_columns, _year = read_table(load_example("penguins.csv")).columns
    return Table([*input_columns, species])


def _generate_requests(rng: np.random.Generator, row_count: int = 400) -> Table:
    """The odds of "LGTM" rise with size, a near deadline and a long queue. The hour of day has no effect."""
    size = rng.beta(1.6, 2.2, row_count)
    lines = np.rint(5 + 900 * size)
    files = np.rint(1 + 12 * size + 26 * rng.beta(1.4, 2.2, row_count))
    days, words = rng.integers(0, 21, row_count), rng.integers(0, 160, row_count)
    queue_length, hour = rng.integers(0, 13, row_count), rng.integers(8, 19, row_count)
    logits = (
        0.016 * (lines - 385)
        + 0.42 * (files - 16)
        - 0.4 * (days - 10)
        - 0.018 * (words - 80)
        + 0.3 * (queue_length - 6)
    )
    is_reviewed = logits + rng.logistic(0, 0.6, row_count) < 0
    input_columns = [
        Column(name, "number", values.astype(float))
        for name, values in zip(REQUEST_COLUMNS, (lines, files, days, words, queue_length, hour), strict=True)
    ]
    target = Column("review", "category", codes=is_reviewed.astype(np.int32), labels=["LGTM", "reviewed"])
    return Table([*input_columns, target])


def _generate_points(name: str, rng: np.random.Generator, row_count: int = 400) -> Array:
    is_positive = np.arange(row_count) % 2 == 1
    if name == "xor":
        x, y = rng.uniform(0.2, 4.5, (2, row_count)) * rng.choice([-1, 1], (2, row_count))
        is_positive = x * y > 0
    else:
        fraction = np.sqrt(rng.random(row_count))
        if name == "circles":
            radius = np.where(is_positive, 3 + 1.3 * fraction, 2.1 * fraction)
            angle = rng.uniform(0, 2 * np.pi, row_count)
        else:
            radius = 0.3 + 4.1 * fraction
            angle = np.pi * (2.6 * fraction + is_positive)
        x, y = radius * np.cos(angle), radius * np.sin(angle)
    noise = rng.normal(0, 0.16 if name == "spirals" else 0.25, (2, row_count))
    x, y = (np.array([x, y]) + noise).clip(-MAX_COORDINATE, MAX_COORDINATE)
    return np.column_stack([x, y, is_positive])
