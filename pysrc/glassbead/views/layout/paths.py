"""Coordinates as SVG path data, which a canvas draws in one call."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from glassbead.views.layout.scales import FloatArray

MAX_LINE_POINTS = 3000


def repeat_pattern(pattern: str, *columns: FloatArray) -> str:
    """Format `pattern` once for each row of `columns` that has no NaN."""
    table = np.empty((max(column.size for column in columns) * all(c.size for c in columns), len(columns)))
    if not table.size:
        return ""
    for index, column in enumerate(columns):
        table[:, index] = column.ravel()
    if (is_missing := np.isnan(table)).any():
        table = table[~is_missing.any(axis=1)]
    return (pattern * len(table)) % tuple(np.rint(table).astype(np.int32).ravel().tolist())


def format_polyline(x: FloatArray, y: FloatArray) -> str:
    """Return a path through the points in order. NaN starts a new subpath."""
    x, y = (array.ravel() for array in np.broadcast_arrays(x, y))
    if x.size > MAX_LINE_POINTS:
        selection = _decimate_line(y, np.isnan(x + y))
        x, y = x[selection], y[selection]
    is_missing = np.isnan(x + y)
    starts_subpath = np.concatenate([[True], is_missing[:-1]])[: x.size][~is_missing]
    pattern = "".join(["M%d %d" if is_start else "L%d %d" for is_start in starts_subpath.tolist()])
    return pattern % tuple(np.rint(np.column_stack([x, y])[~is_missing]).astype(np.int32).ravel().tolist())


def _decimate_line(y: FloatArray, is_missing: np.typing.NDArray[np.bool_]) -> np.typing.NDArray[np.intp]:
    """Return the indices that preserve a long line's shape: each bucket's extremes, and the breaks."""
    bucket_size = -(-2 * y.size // MAX_LINE_POINTS)
    buckets = y[: y.size // bucket_size * bucket_size].reshape(-1, bucket_size)
    starts = np.arange(len(buckets)) * bucket_size
    selection = is_missing | np.roll(is_missing, 1) | np.roll(is_missing, -1)
    selection[starts + buckets.argmin(axis=1)] = selection[starts + buckets.argmax(axis=1)] = True
    selection[0] = selection[-1] = True
    return np.flatnonzero(selection)


def format_polygons(x: FloatArray, y: FloatArray) -> str:
    """Return one closed subpath per row, all with the same winding so that overlaps do not cancel."""
    x, y = np.broadcast_arrays(np.atleast_2d(x), np.atleast_2d(y))
    if len(x) == 1:
        return format_polyline(x, y) + "Z" if x.size else ""
    is_reversed = (
        (x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]).sum(1) + x[:, -1] * y[:, 0] < x[:, 0] * y[:, -1]
    )[:, None]
    x, y = np.where(is_reversed, x[:, ::-1], x), np.where(is_reversed, y[:, ::-1], y)
    corners = (column for pair in zip(x.T, y.T, strict=True) for column in pair)
    return repeat_pattern("M%d %d" + "L%d %d" * (x.shape[1] - 1) + "Z", *corners)


def trace_contours(values: FloatArray, levels: FloatArray) -> FloatArray:
    """Marching squares: segments as rows of (column, row, column, row), in fractions of a cell."""
    rows, columns = np.indices((values.shape[0] - 1, values.shape[1] - 1)).reshape(2, -1)
    row_offsets, column_offsets = (
        np.array([0, 0, 1, 1]),
        np.array([0, 1, 1, 0]),
    )  # a cell's corners, in cyclic order
    corners = values[rows[:, None] + row_offsets, columns[:, None] + column_offsets]
    level, cell = np.nonzero((corners.min(1) <= levels[:, None]) & (corners.max(1) > levels[:, None]))
    start_values = corners[cell] - levels[level, None]
    end_values = np.roll(start_values, -1, axis=1)
    crossing, side = np.nonzero(
        (start_values > 0) != (end_values > 0)
    )  # two or four sides a cell, so they pair up
    fraction = start_values[crossing, side] / (start_values[crossing, side] - end_values[crossing, side])
    next_side = (side + 1) % 4
    column = (
        columns[cell[crossing]]
        + column_offsets[side]
        + fraction * (column_offsets[next_side] - column_offsets[side])
    )
    row = rows[cell[crossing]] + row_offsets[side] + fraction * (row_offsets[next_side] - row_offsets[side])
    return np.column_stack([column, row]).reshape(-1, 4)
