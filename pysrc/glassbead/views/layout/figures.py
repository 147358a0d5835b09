"""Lays out a figure as draw commands, ticks and a legend, independently of its size on screen."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from glassbead.views import Chart, Chart3D, Figure, Scene
from glassbead.views.layout.commands import draw_mark, get_sample_fraction
from glassbead.views.layout.scales import WIDTH, Scale, compute_ticks, fit_scale
from glassbead.views.marks import Circles, Label, Line, Mark, Points, Segments


class ViewportState:
    """The most recent scales, or the camera, of each figure by id."""

    def __init__(self) -> None:
        self.scales: dict[str, tuple[Scale, Scale]] = {}
        self.cameras: dict[str, tuple[float, float]] = {}
        self.dragged_figure_id = ""  # a figure's scales are frozen during a drag

    def rotate_camera(self, figure_id: str, dx: float, dy: float) -> None:
        """Rotate a Chart3D's camera by a drag of (`dx`, `dy`) canvas units."""
        from glassbead.views.layout.projection import DEFAULT_CAMERA

        azimuth, elevation = self.cameras.get(figure_id, DEFAULT_CAMERA)
        elevation = min(1.5, max(0.0, elevation + 4 * dy / WIDTH))
        self.cameras[figure_id] = (azimuth - 4 * dx / WIDTH, elevation)


def lay_out_figure(view: Figure, viewports: ViewportState) -> dict[str, Any]:
    sample_fraction, sample_note = get_sample_fraction(view.marks)
    layout: dict[str, Any] = {
        "alt": view.alt,
        "note": f"{view.note} {sample_note}".strip(),
        "id": view.id,
        "touch": view.interaction,
        "legend": list(_iterate_legend(view.marks)),
        # Whether the aspect ratio is fixed.
        "rigid": not isinstance(view, Chart)
        or any(
            isinstance(mark, Circles) or (isinstance(mark, Label) and mark.height > 0) for mark in view.marks
        ),
        "axes": None,
    }
    with np.errstate(all="ignore"):
        if isinstance(view, Chart3D):
            from glassbead.views.layout.projection import DEFAULT_CAMERA, draw_chart_3d

            height = round(WIDTH / view.aspect)
            commands = draw_chart_3d(
                view, viewports.cameras.get(view.id, DEFAULT_CAMERA), height, sample_fraction
            )
            return layout | {"height": height, "strokes": commands, "touch": "turn"}
        x_scale, y_scale = (
            viewports.scales[view.id]
            if view.id and view.id == viewports.dragged_figure_id
            else _fit_scales(view)
        )
        viewports.scales[view.id] = x_scale, y_scale
        if isinstance(view, Chart):
            layout["axes"] = [
                view.x.label,
                compute_ticks(view.x, x_scale, 6),
                view.y.label,
                compute_ticks(view.y, y_scale, 5),
            ]
        commands = [draw_mark(mark, x_scale, y_scale, sample_fraction) for mark in view.marks]
    return layout | {
        "height": round(y_scale.start),
        "strokes": [command for command in commands if command[1]],
    }


def _fit_scales(view: Figure) -> tuple[Scale, Scale]:
    if isinstance(view, Scene):
        left, bottom, right, top = view.extent
        return Scale(left, right, 0, WIDTH), Scale(
            bottom, top, WIDTH * abs((top - bottom) / (right - left)), 0
        )
    assert isinstance(view, Chart)

    def iterate_data(axis: str) -> Iterator[Any]:
        names = (axis, f"{axis}0", f"{axis}1")
        return (getattr(mark, name) for mark in view.marks for name in names if hasattr(mark, name))

    extents = [mark.extent for mark in view.marks if hasattr(mark, "extent")]
    return (
        fit_scale(view.x, iterate_data("x"), (edge for extent in extents for edge in extent[0::2]), 0, WIDTH),
        fit_scale(
            view.y,
            iterate_data("y"),
            (edge for extent in extents for edge in extent[1::2]),
            WIDTH / view.aspect,
            0,
        ),
    )


def _iterate_legend(marks: Sequence[Mark]) -> Iterator[list[Any]]:
    """Yield each distinct label with its colour, swatch shape and fill style."""
    for mark in {mark.label: mark for mark in marks if mark.label}.values():
        if isinstance(mark, Points):
            yield [mark.label, mark.colour, mark.shape, "hollow" if mark.hollow else ""]
        elif isinstance(mark, Line | Segments):
            yield [mark.label, mark.colour, "dash" if mark.dash else "line", "hollow"]
        else:
            fill_style = "hollow" if getattr(mark, "hollow", False) else "pale" if mark.alpha < 0.6 else ""
            yield [mark.label, mark.colour, "circle" if isinstance(mark, Circles) else "square", fill_style]
