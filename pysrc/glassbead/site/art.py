"""The icon, and the home page's picture of a bead that finds the bottom of a cost surface."""

import numpy as np
from numpy.typing import NDArray

from glassbead.views import Chart3D
from glassbead.views.layout.images import encode_png
from glassbead.views.layout.projection import Projection, draw_mark_3d
from glassbead.views.layout.scales import WIDTH
from glassbead.views.marks import Line, Surface

FloatArray = NDArray[np.float64]
HEIGHT = 3000


def render_icon(size: int, maskable: bool = False) -> bytes:
    """Return the icon as a PNG. A maskable icon is opaque, with the bead inside the safe zone."""
    half_width = 1.6 if maskable else 1.04
    y, x = np.meshgrid(*[np.linspace(-half_width, half_width, size)] * 2, indexing="ij")

    def compute_highlight(centre_x: float, centre_y: float, radius: float) -> FloatArray:
        intensity: FloatArray = np.exp(-(((x - centre_x) ** 2 + (y - centre_y) ** 2) / radius**2))
        return intensity[..., None]

    fill = np.array([20.0, 66, 150]) + compute_highlight(0.3, 0.5, 0.75) * np.array([70, 135, 100])
    fill += (255 - fill) * np.minimum(
        1, 1.5 * compute_highlight(-0.36, -0.42, 0.2) + 0.25 * compute_highlight(-0.3, -0.35, 0.55)
    )
    opacity = np.clip((1 - np.hypot(x, y)) * size / 2 / half_width + 0.5, 0, 1)[..., None]
    if maskable:
        fill, opacity = fill * opacity + np.array([251, 250, 247]) * (1 - opacity), np.ones_like(opacity)
    return encode_png(np.dstack([fill, 255 * opacity]).astype(np.uint8), compression_level=9)


def _compute_cost(x: FloatArray, y: FloatArray) -> FloatArray:
    hill = 0.55 * np.exp(-((x + 0.2) ** 2 + (y - 0.55) ** 2) * 7)
    cost: FloatArray = (
        0.25 * (x * x + y * y) + 0.3 * y + hill - 0.9 * np.exp(-((x - 0.15) ** 2 + (y + 0.15) ** 2) * 3)
    )
    return cost


def _compute_trajectory() -> FloatArray:
    """Return the x and y coordinates of gradient descent with momentum."""
    position, velocity, offsets = np.array([-0.88, 0.9]), np.zeros(2), np.eye(2) * 1e-5
    path = []
    for _ in range(260):
        path.append(position)
        velocity = (
            0.965 * velocity
            - 0.0016
            * (_compute_cost(*(position + offsets).T) - _compute_cost(*(position - offsets).T))
            / 2e-5
        )
        position = position + velocity
    return np.array(path).T


def render_hero_svg() -> str:
    """Return the home page's figure as inline SVG, which is visible before any script runs."""
    coordinates = np.linspace(-1, 1, 27)
    surface = Surface(_compute_cost(*np.meshgrid(coordinates, coordinates)), (-1, -1, 1, 1))
    x, y = _compute_trajectory()
    trajectory = Line(x, y, _compute_cost(x, y))
    projection = Projection(Chart3D([surface], alt=""), (0.45, 0.52), HEIGHT)
    projection.zoom *= 1.3
    *tiles, mesh = draw_mark_3d(surface, projection)
    path = draw_mark_3d(trajectory, projection)[0][1]
    fill = "".join(f'<path d="{tile[1]}" opacity="{tile[-1] * 0.8:.2f}"/>' for tile in tiles)
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT * 0.82:.0f}" role="img" '
        'aria-label="A bead rolls down a curved surface, and comes to rest at its lowest point.">'
        '<radialGradient id="glass" cx=".35" cy=".3"><stop stop-color="#fff"/>'
        '<stop offset=".35" stop-color="#f7b267"/><stop offset="1" stop-color="#d9691a"/>'
        f'</radialGradient><g fill="var(--blue)">{fill}</g><g fill="none" stroke-linejoin="round">'
        f'<path d="{mesh[1]}" stroke="var(--blue)" stroke-width="4" opacity=".55"/>'
        f'<path class="trail" d="{path}" pathLength="1" stroke="var(--orange)" stroke-width="16"/></g>'
        f'<circle class="bead" r="85" fill="url(#glass)" style="offset-path:path(\'{path}\')"/></svg>'
    )
