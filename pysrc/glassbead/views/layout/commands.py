"""Marks as draw commands, of the four kinds that the page's canvas renderer executes.

["path", text, fill, outline, width, dashed, alpha]
["points", text, fill, outline, size, shape, alpha]     each "|" in the text stands for the marker
["text", text, x, y, colour, pixels, units, anchor, bold, alpha]
["image", png, x, y, width, height, smooth, alpha]      the PNG is in base 64
"""

import binascii
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.views.layout import paths
from glassbead.views.layout.scales import Scale, to_float_array
from glassbead.views.marks import (
    Circles,
    Contours,
    DecisionRegions,
    Heatmap,
    Label,
    Line,
    Mark,
    Points,
    Polygon,
    Rectangles,
    Segments,
    Thumbnail,
)

if TYPE_CHECKING:
    from glassbead.views.layout.scales import FloatArray

DrawCommand = list[Any]
MAX_POINTS = 4000
MAX_ARROWHEAD_LENGTH = 70


def get_sample_fraction(marks: Sequence[Mark]) -> tuple[float, str]:
    """Return the fraction of points to draw, and a caption if it is less than 1."""
    sizes = [np.size(mark.x) for mark in marks if isinstance(mark, Points)]
    if sum(sizes) <= MAX_POINTS:
        return 1.0, ""
    sample_fraction = MAX_POINTS / sum(sizes)
    shown_count = sum(_get_sample_size(size, sample_fraction) for size in sizes)
    return sample_fraction, f"A sample of {shown_count:,} of the {sum(sizes):,} points is shown."


def subsample_rows(sample_fraction: float, *columns: Any) -> list[FloatArray]:
    """Return the same rows of each column, jittered by the golden ratio to avoid aliasing."""
    arrays = [value.ravel() for value in np.broadcast_arrays(*map(to_float_array, columns))]
    size = arrays[0].size
    if (sample_size := _get_sample_size(size, sample_fraction)) == size:
        return arrays
    steps = np.arange(sample_size)
    rows = ((steps + steps * 0.6180339887 % 1) * (size / sample_size)).astype(np.intp)
    return [column[rows] for column in arrays]


def _get_sample_size(size: int, sample_fraction: float) -> int:
    return min(size, max(50, round(size * sample_fraction)))


def draw_path(mark: Mark, path: str, width: float, dashed: bool = False) -> DrawCommand:
    return ["path", path, "", mark.colour, width, dashed, mark.alpha]


def draw_markers(mark: Points, x: FloatArray, y: FloatArray) -> DrawCommand:
    stroked = mark.hollow or mark.shape in ("cross", "plus")
    colours = ("", mark.colour) if stroked else (mark.colour, "paper" if x.size <= 400 else "")
    return ["points", paths.repeat_pattern("M%d %d|", x, y), *colours, mark.size, mark.shape, mark.alpha]


def draw_text(mark: Label, x: float, y: float, units: float = 0) -> DrawCommand:
    x, y = (round(value) if value == value else -(10**6) for value in (x, y))
    return ["text", mark.text, x, y, mark.colour, mark.size, round(units), mark.anchor, mark.bold, mark.alpha]


def draw_mark(mark: Mark, x_scale: Scale, y_scale: Scale, sample_fraction: float) -> DrawCommand:
    """Return the draw command for a two-dimensional mark."""
    match mark:
        case Line():
            return draw_path(
                mark,
                paths.format_polyline(x_scale.to_canvas(mark.x), y_scale.to_canvas(mark.y)),
                mark.width,
                mark.dash,
            )
        case Points():
            x, y = subsample_rows(sample_fraction, mark.x, mark.y)
            return draw_markers(mark, x_scale.to_canvas(x), y_scale.to_canvas(y))
        case Label():
            return draw_text(
                mark,
                x_scale.to_canvas(mark.x)[0],
                y_scale.to_canvas(mark.y)[0],
                abs(mark.height * y_scale.slope),
            )
        case Segments():
            ends = (
                x_scale.to_canvas(mark.x0),
                y_scale.to_canvas(mark.y0),
                x_scale.to_canvas(mark.x1),
                y_scale.to_canvas(mark.y1),
            )
            path = _format_arrows(*ends) if mark.arrow else paths.repeat_pattern("M%d %dL%d %d", *ends)
            return draw_path(mark, path, mark.width, mark.dash)
        case Rectangles():
            x0, y0, x1, y1 = (
                x_scale.to_canvas(mark.x0),
                y_scale.to_canvas(mark.y0),
                x_scale.to_canvas(mark.x1),
                y_scale.to_canvas(mark.y1),
            )
            path = paths.repeat_pattern("M%d %dH%dV%dH%dZ", *np.broadcast_arrays(x0, y0, x1, y1, x0))
            if mark.hollow:
                return ["path", path, "", mark.outline or mark.colour, 2, False, mark.alpha]
            return _fill_path(mark, path)
        case Polygon():
            return _fill_path(
                mark, paths.format_polygons(x_scale.to_canvas(mark.x), y_scale.to_canvas(mark.y))
            )
        case Circles():
            radius = np.rint(to_float_array(mark.radius) * abs(x_scale.slope))
            halves = (radius, radius, 2 * radius, radius, radius, -2 * radius)
            pattern = "M%d %da%d %d 0 1 0 %d 0a%d %d 0 1 0 %d 0"
            return _fill_path(
                mark,
                paths.repeat_pattern(
                    pattern, x_scale.to_canvas(mark.x) - radius, y_scale.to_canvas(mark.y), *halves
                ),
            )
        case Contours():
            return draw_path(mark, _format_contours(mark, x_scale, y_scale), mark.width)
        case Thumbnail():
            left, right = map(round, x_scale.to_canvas(mark.extent[0::2]).tolist())
            bottom, top = map(round, y_scale.to_canvas(mark.extent[1::2]).tolist())
            data = binascii.b2a_base64(mark.data, newline=False).decode()
            return ["image", data, left, top, right - left, bottom - top, True, mark.alpha]
        case Heatmap() | DecisionRegions():
            return _draw_image(mark, x_scale, y_scale)
    raise TypeError(f"a {type(mark).__name__} cannot be drawn in a two-dimensional figure")


def _fill_path(mark: Rectangles | Polygon | Circles, path: str) -> DrawCommand:
    return ["path", path, mark.colour, mark.outline, 1, False, mark.alpha]


def _format_arrows(x0: FloatArray, y0: FloatArray, x1: FloatArray, y1: FloatArray) -> str:
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    head = np.minimum(0.4, MAX_ARROWHEAD_LENGTH / np.maximum(np.hypot(x1 - x0, y1 - y0), 1))
    dx, dy = (x0 - x1) * head, (y0 - y1) * head
    arrowheads = (x1 + dx - dy * 0.6, y1 + dy + dx * 0.6, x1, y1, x1 + dx + dy * 0.6, y1 + dy - dx * 0.6)
    return paths.repeat_pattern("M%d %dL%d %dM%d %dL%d %dL%d %d", x0, y0, x1, y1, *arrowheads)


def _format_contours(mark: Contours, x_scale: Scale, y_scale: Scale) -> str:
    values = to_float_array(mark.values)
    values = np.where(np.isfinite(values), values, np.nan)
    if np.isnan(values).all() or min(values.shape) < 2:
        return ""
    levels = mark.levels
    if isinstance(levels, int):
        levels = np.linspace(np.nanmin(values), np.nanmax(values), levels + 2)[1:-1].tolist()
    segments = paths.trace_contours(values, to_float_array(levels))
    left, right = x_scale.to_canvas(mark.extent[0::2])
    bottom, top = y_scale.to_canvas(mark.extent[1::2])
    x = left + segments[:, 0::2] * (right - left) / (values.shape[1] - 1)
    y = bottom + segments[:, 1::2] * (top - bottom) / (values.shape[0] - 1)
    return paths.repeat_pattern("M%d %dL%d %d", x[:, 0], y[:, 0], x[:, 1], y[:, 1])


def _draw_image(mark: Heatmap | DecisionRegions, x_scale: Scale, y_scale: Scale) -> DrawCommand:
    from glassbead.views.layout import images

    smooth = isinstance(mark, DecisionRegions) or mark.smooth
    left, right = x_scale.to_canvas(mark.extent[0::2]).tolist()
    bottom, top = y_scale.to_canvas(mark.extent[1::2]).tolist()
    pixels = (
        images.render_heatmap(mark) if isinstance(mark, Heatmap) else images.render_decision_regions(mark)
    )
    png = images.encode_png_base64(pixels[::-1] if bottom > top else pixels)
    return [
        "image",
        png,
        round(left),
        round(top),
        round(right - left),
        round(bottom - top),
        smooth,
        mark.alpha,
    ]
