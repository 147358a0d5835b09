"""Converts the shapes that a game's `draw` returns to marks. The y axis points down, as on a canvas."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from glassbead.inputs.games.interface import format_value
from glassbead.labs.agent.colours import DEFAULT_COLOUR, map_colour
from glassbead.views.marks import Circles, Label, Line, Mark, Polygon, Rectangles

MAX_SHAPE_COUNT = 2000
MAX_COORDINATE = 1e9
MAX_TEXT_LENGTH = 200
#: By type: the keys of a shape, which are also the order of the values of a shape that is a list.
SHAPE_KEYS = {
    "circle": ("x", "y", "radius"),
    "rect": ("x", "y", "width", "height"),
    "line": ("x1", "y1", "x2", "y2"),
    "text": ("x", "y", "text"),
    "polygon": ("points",),
}
KEY_SYNONYMS = {
    "w": "width",
    "h": "height",
    "r": "radius",
    "cx": "x",
    "cy": "y",
    "colour": "color",
    "fill": "color",
    "stroke": "color",
    "kind": "type",
    "shape": "type",
}

type Bounds = tuple[float, float, float, float]  # left, top, right, bottom


class Shape(NamedTuple):
    """`x` and `y` are its vertices, or the corners of its bounding box; for text, its position."""

    type: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]
    text: str = ""
    size: float = 0.0
    align: str = ""


def parse_shapes(drawing: Any) -> list[Shape]:
    """Raise ValueError, with a sentence for the user, if `drawing` is not a list of shapes."""
    if not isinstance(drawing, list | tuple):
        raise ValueError(f"draw() returned {format_value(drawing)}; expected a list of shapes")
    if len(drawing) > MAX_SHAPE_COUNT:
        raise ValueError(f"draw() returned {len(drawing):,} shapes; the limit is {MAX_SHAPE_COUNT:,}")
    shapes = []
    for index, item in enumerate(drawing):
        try:
            if item is not None and item is not False:
                shapes.append(_parse_shape(item))
        except (TypeError, ValueError, KeyError, IndexError, OverflowError) as error:
            expected = "; ".join(f"{name} with {', '.join(keys)}" for name, keys in SHAPE_KEYS.items())
            raise ValueError(
                f"Shape {index} from draw() is {format_value(item)}; expected finite numbers and a type: {expected}"
            ) from error
    return shapes


def compute_bounds(shapes: Sequence[Shape], previous: Bounds | None) -> Bounds | None:
    """Return the smallest box that holds `shapes` and `previous`."""
    x = [value for shape in shapes for value in shape.x] + list(previous[0::2] if previous else ())
    y = [value for shape in shapes for value in shape.y] + list(previous[1::2] if previous else ())
    return (min(x), min(y), max(x), max(y)) if x else None


def convert_shapes(shapes: Sequence[Shape], bounds: Bounds) -> list[Mark]:
    """Return the marks, in order. A first shape that covers `bounds` is the background, which the theme replaces."""
    background = None
    if shapes and shapes[0].type in ("rect", "polygon"):
        left, top, right, bottom = compute_bounds(shapes[:1], None) or bounds
        if (right - left) * (bottom - top) >= 0.9 * (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]):
            background, shapes = shapes[0].colour, shapes[1:]
    marks: list[Mark] = []
    for (shape_type, css_colour), group in groupby(shapes, lambda shape: shape[:2]):
        colour = map_colour(css_colour, background)
        if shape_type in ("rect", "circle"):  # One mark for a run of them is much faster to lay out.
            x0, x1, y0, y1 = zip(*((*shape.x, *shape.y) for shape in group), strict=True)
            if shape_type == "rect":
                marks.append(Rectangles(x0, y0, x1, y1, colour=colour))
                continue
            radii = [(right - left) / 2 for left, right in zip(x0, x1, strict=True)]
            centres = (
                [edge + radius for edge, radius in zip(edges, radii, strict=True)] for edges in (x0, y0)
            )
            marks.append(Circles(next(centres), next(centres), radii, colour=colour))
        else:
            marks += [_convert_shape(shape, colour) for shape in group]
    return marks


def _convert_shape(shape: Shape, colour: str) -> Mark:
    if shape.type == "line":
        return Line(shape.x, shape.y, colour=colour)
    if shape.type == "polygon":
        return Polygon(shape.x, shape.y, colour=colour)
    anchor: Any = shape.align if shape.align in ("center", "right") else "left"
    return Label(shape.x[0], shape.y[0], shape.text, 14, shape.size, anchor, colour=colour)


def _parse_shape(item: Any) -> Shape:
    if not isinstance(item, Mapping):
        item = dict(zip(("type", *SHAPE_KEYS[item[0]], "color"), item, strict=False))
    fields = {KEY_SYNONYMS.get(key, key): value for key, value in item.items()}
    matching_types = (name for name, keys in SHAPE_KEYS.items() if all(key in fields for key in keys))
    shape_type = str(fields.get("type") or next(matching_types, "")).replace("rectangle", "rect")
    colour = str(fields.get("color") or ("ink" if shape_type == "text" else DEFAULT_COLOUR))[:MAX_TEXT_LENGTH]
    if shape_type in ("line", "polygon") and "points" in fields:
        x, y = zip(*(_read_numbers(point, ("x", "y")) for point in fields["points"]), strict=True)
        return Shape(shape_type, colour, x, y)
    if shape_type == "text":
        left, top, size = _read_numbers({"size": 0} | fields, ("x", "y", "size"))
        text = str(fields["text"])[:MAX_TEXT_LENGTH]
        return Shape("text", colour, [left], [top], text, size, str(fields.get("align")))
    left, top, *rest = _read_numbers(fields, SHAPE_KEYS[shape_type])
    if shape_type == "circle":
        radius = abs(rest[0])
        return Shape("circle", colour, [left - radius, left + radius], [top - radius, top + radius])
    if shape_type == "rect":
        return Shape("rect", colour, [left, left + rest[0]], [top, top + rest[1]])
    return Shape("line", colour, [left, rest[0]], [top, rest[1]])


def _read_numbers(source: Any, keys: Sequence[str]) -> list[float]:
    numbers = [float(source[key if isinstance(source, Mapping) else index]) for index, key in enumerate(keys)]
    if not all(math.isfinite(number) and abs(number) <= MAX_COORDINATE for number in numbers):
        raise ValueError(f"coordinates must be finite; got {numbers}")
    return numbers
