"""Perspective projection of a Chart3D. Surfaces are translucent, so no depth sorting is needed."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.views.layout import paths
from glassbead.views.layout.commands import DrawCommand, draw_markers, draw_path, draw_text, subsample_rows
from glassbead.views.layout.scales import WIDTH, compute_ticks, fit_scale, to_float_array
from glassbead.views.marks import Label, Line, Mark, Points, Surface

if TYPE_CHECKING:
    from glassbead.views import Chart3D
    from glassbead.views.layout.scales import FloatArray

Camera = tuple[float, float]  # azimuth and elevation, in radians
DEFAULT_CAMERA = (0.55, 0.45)
SHADE_COUNT = 8
HALF_HEIGHT = 0.7  # of the bounding box, whose floor has side 2
CAMERA_DISTANCE = 9.0


class Projection:
    """Normalises a chart's data to a bounding box from -1 to 1, and projects that box for a camera."""

    def __init__(self, chart: Chart3D, camera: Camera, height: float) -> None:
        point_marks = [mark for mark in chart.marks if isinstance(mark, Line | Points)]
        surfaces = [mark for mark in chart.marks if isinstance(mark, Surface)]
        heights = [mark.z for mark in (*point_marks, *surfaces) if mark.z is not None]
        self.scales = (
            fit_scale(
                chart.x,
                (mark.x for mark in point_marks),
                (edge for surface in surfaces for edge in surface.extent[0::2]),
                -1,
                1,
            ),
            fit_scale(
                chart.y,
                (mark.y for mark in point_marks),
                (edge for surface in surfaces for edge in surface.extent[1::2]),
                -1,
                1,
            ),
            fit_scale(chart.z, heights, (), -HALF_HEIGHT, HALF_HEIGHT),
        )
        self.azimuth, self.elevation = camera
        self.height = height
        projected_height = math.sqrt(2) * abs(math.sin(self.elevation)) + HALF_HEIGHT * math.cos(
            self.elevation
        )
        self.zoom = min(WIDTH / 3.7, height / (2 * projected_height + 0.55))

    def normalise_points(self, *data: Any) -> list[FloatArray]:
        """Return x, y and z in the bounding box's coordinates, with NaN for points outside it."""
        normalised = [scale.to_canvas(values) for scale, values in zip(self.scales, data, strict=True)]
        return [
            np.where(abs(array) <= side * 1.001, array, np.nan)
            for array, side in zip(normalised, (1, 1, HALF_HEIGHT), strict=True)
        ]

    def project_points(self, x: Any, y: Any, z: Any) -> tuple[FloatArray, FloatArray]:
        x, y, z = to_float_array(x), to_float_array(y), to_float_array(z)
        right = x * math.cos(self.azimuth) + y * math.sin(self.azimuth)
        depth = y * math.cos(self.azimuth) - x * math.sin(self.azimuth)
        up = z * math.cos(self.elevation) + depth * math.sin(self.elevation)
        perspective = (
            self.zoom
            * CAMERA_DISTANCE
            / (CAMERA_DISTANCE + depth * math.cos(self.elevation) - z * math.sin(self.elevation))
        )
        return WIDTH / 2 + right * perspective, self.height * 0.45 - up * perspective


def draw_chart_3d(chart: Chart3D, camera: Camera, height: float, sample_fraction: float) -> list[DrawCommand]:
    projection = Projection(chart, camera, height)
    return _draw_axes(chart, projection) + [
        command for mark in chart.marks for command in draw_mark_3d(mark, projection, sample_fraction)
    ]


def draw_mark_3d(mark: Mark, projection: Projection, sample_fraction: float = 1.0) -> list[DrawCommand]:
    match mark:
        case Line():
            return [
                draw_path(
                    mark,
                    paths.format_polyline(
                        *projection.project_points(*projection.normalise_points(mark.x, mark.y, mark.z))
                    ),
                    mark.width,
                    mark.dash,
                )
            ]
        case Points():
            return [
                draw_markers(
                    mark,
                    *projection.project_points(
                        *projection.normalise_points(*subsample_rows(sample_fraction, mark.x, mark.y, mark.z))
                    ),
                )
            ]
        case Surface():
            return _draw_surface(mark, projection)
    raise TypeError(f"a {type(mark).__name__} cannot be drawn in a Chart3D")


def _draw_surface(mark: Surface, projection: Projection) -> list[DrawCommand]:
    heights = to_float_array(mark.z)
    left, bottom, right, top = mark.extent
    grid = np.meshgrid(np.linspace(left, right, heights.shape[1]), np.linspace(bottom, top, heights.shape[0]))
    box_x, box_y, box_z = projection.normalise_points(*grid, heights)
    x, y = projection.project_points(box_x, box_y, box_z)

    def get_tile_corners(values: FloatArray) -> FloatArray:
        corners = (values[:-1, :-1], values[:-1, 1:], values[1:, 1:], values[1:, :-1])
        return np.stack(corners, axis=-1).reshape(-1, 4)

    def get_mesh_lines(values: FloatArray) -> FloatArray:
        lines = (
            np.pad(array, ((0, 0), (0, 1)), constant_values=np.nan).ravel() for array in (values, values.T)
        )
        return np.concatenate(list(lines))

    tile_x, tile_y = get_tile_corners(x), get_tile_corners(y)
    shade = np.floor(
        np.clip((get_tile_corners(box_z).mean(axis=1) + HALF_HEIGHT) / (2 * HALF_HEIGHT), 0, 0.999)
        * SHADE_COUNT
    )
    commands: list[DrawCommand] = []
    for level in range(SHADE_COUNT):
        path = paths.format_polygons(tile_x[shade == level], tile_y[shade == level])
        commands.append(
            ["path", path, mark.colour, "", 0, False, mark.alpha * (0.08 + 0.4 * level / SHADE_COUNT)]
        )
    mesh = paths.format_polyline(get_mesh_lines(x), get_mesh_lines(y))
    return [*commands, ["path", mesh, "", mark.colour, 0.6, False, mark.alpha * 0.6]]


def _draw_axes(chart: Chart3D, projection: Projection) -> list[DrawCommand]:
    """Draw the floor and the z axis, with labels along the edges nearest to the camera."""
    front_y = -1 if math.cos(projection.azimuth) > 0 else 1
    front_x = 1 if math.sin(projection.azimuth) > 0 else -1
    z_axis_corner = min(
        ((x, y) for x in (-1, 1) for y in (-1, 1)),
        key=lambda corner: projection.project_points(corner[0], corner[1], 0)[0][0],
    )
    floor = projection.project_points([-1, 1, 1, -1], [-1, -1, 1, 1], -HALF_HEIGHT)
    commands: list[DrawCommand] = [
        ["path", paths.format_polygons(*floor), "wash", "faint", 1, False, 1],
        [
            "path",
            paths.format_polyline(
                *projection.project_points(z_axis_corner[0], z_axis_corner[1], [-HALF_HEIGHT, HALF_HEIGHT])
            ),
            "",
            "faint",
            1,
            False,
            1,
        ],
    ]

    def add_label(text: str, *point: float, is_title: bool = False, anchor: Any = "center") -> None:
        x, y = projection.project_points(point[0], point[1], point[2])
        mark = Label(0, 0, text, 11 + is_title, anchor=anchor, bold=is_title, colour="muted")
        commands.append(draw_text(mark, x[0], y[0]))

    for index, (axis, scale) in enumerate(zip((chart.x, chart.y, chart.z), projection.scales, strict=True)):
        scale = type(scale)(scale.low, scale.high, -1000, 1000, scale.log)
        for position, text in compute_ticks(axis, scale, 3):
            offset = position / 1000
            if abs(offset) < 0.92:
                tick_points = (
                    (offset, front_y * 1.16, -HALF_HEIGHT),
                    (front_x * 1.16, offset, -HALF_HEIGHT),
                    (*z_axis_corner, offset * HALF_HEIGHT),
                )
                add_label(
                    text + " " * (index == 2), *tick_points[index], anchor="right" if index == 2 else "center"
                )
    add_label(chart.x.label, 0, front_y * 1.55, -HALF_HEIGHT, is_title=True)
    add_label(chart.y.label, front_x * 1.55, 0, -HALF_HEIGHT, is_title=True)
    add_label(chart.z.label, *z_axis_corner, HALF_HEIGHT + 0.14, is_title=True, anchor="left")
    return commands
