"""The scene of an episode: sky, terrain, flags, and the craft with its legs and flames."""

import cmath
import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.lander import HULL_VERTICES, IDLE, MAIN, PAD_HEIGHT, PAD_LEFT, PAD_RIGHT, WIDTH
from glassbead.tasks.lander.episode import Episode
from glassbead.views import Scene
from glassbead.views.marks import Circles, Label, Line, Mark, Points, Polygon, Rectangles, Segments

if TYPE_CHECKING:
    from numpy.typing import NDArray

Y_MIN, Y_MAX = 0.6, 15.5
FLAGPOLE_TOP = PAD_HEIGHT + 1.6
IMPULSE_ARROW_STEPS = 15
ENDING_LABELS = {"landed": "Landed", "crashed": "Crashed", "lost": "Flew away", "timed out": "Out of time"}

# A vertex is the complex number x + iy, relative to the hinge, so that one multiplication rotates a shape.
HULL_SHAPE = np.array([complex(*vertex) for vertex in HULL_VERTICES])
STRIPE_SHAPE = np.array([-17 - 10j, 17 - 10j, 17 - 2j, -17 - 2j]) / 30
NOZZLE_SHAPES = np.array([
    [-3 - 10j, 3 - 10j, 6 - 16j, -6 - 16j],
    [-15 + 12j, -15 + 8j, -20 + 7j, -20 + 13j],
    [15 + 12j, 15 + 8j, 20 + 7j, 20 + 13j],
]) / 30  # fmt: skip
LEG_SHAPE = np.array([6 - 8j, 20 - 11j, 20 - 25j, 17 - 25.5j, 24 - 26j, math.nan]) / 30
FLAME_SHAPE = np.array([-0.9j, 0.3 - 1.2j, 0.65 - 0.6j, 1, 0.65 + 0.6j, 0.3 + 1.2j, 0.9j])  # along +x
# Quasi-random numbers in [0, 1), for the stars, wind particles and debris.
QUASI_RANDOM_X = np.arange(1, 41) * 0.754878 % 1
QUASI_RANDOM_Y = np.arange(1, 41) ** 2 * 0.569840 % 1


def build_scene(
    episode: Episode, *, reference_episode: Episode | None = None, message: str = "", **view_options: Any
) -> Scene:
    """Draw `episode`. The craft of `reference_episode`, which has the same terrain, is translucent."""
    lander = episode.lander
    marks = [*_draw_landscape(tuple(lander.terrain.heights)), _draw_flags(lander.wind_force)]
    marks += _draw_wind(episode)
    if reference_episode:
        marks += _draw_craft(reference_episode, alpha=0.3)
    trajectory = np.array(episode.trajectory)
    marks.append(Points(trajectory[:, 0], trajectory[:, 1], size=2.5, colour="blue", alpha=0.8))
    marks += _draw_craft(episode)
    marks += _draw_impulse(episode)
    marks.append(Label(0.5, Y_MAX - 1, f"{episode.score:.0f} points", size=13, anchor="left"))
    if message := message or ENDING_LABELS.get(lander.ending, ""):
        colour = "ink" if not lander.ending else "green" if lander.ending == "landed" else "red"
        text_height = 1.3 if view_options.get("span", 12) < 6 else 0.8
        marks.append(Label(WIDTH / 2, 9.5, message, height=text_height, bold=True, colour=colour))
    alt_text = f"A lunar lander and a pad between two flags. {ENDING_LABELS.get(lander.ending, 'In flight')}."
    return Scene(marks, (0, Y_MIN, WIDTH, Y_MAX), alt=alt_text, **view_options)


@lru_cache(maxsize=4)
def _draw_landscape(heights: tuple[float, ...]) -> list[Mark]:
    terrain_x = np.arange(0, WIDTH + 1, 2)
    ridge_x = np.linspace(0, WIDTH, 17)
    ridge_y = (
        5 + 0.9 * np.sin(0.55 * ridge_x + 7 * heights[0]) + 0.45 * np.sin(1.7 * ridge_x + 5 * heights[-1])
    )
    flagpole_x = [PAD_LEFT, PAD_RIGHT]
    return [
        Rectangles(0, Y_MIN, WIDTH, Y_MAX, colour="blue", alpha=0.1),
        Points(WIDTH * QUASI_RANDOM_X, 6.6 + 8.6 * QUASI_RANDOM_Y, size=2, colour="muted", alpha=0.7),
        Circles([17.2], [13.2], 0.8, colour="teal", alpha=0.4),
        Polygon([0, *ridge_x, WIDTH], [Y_MIN, *ridge_y, Y_MIN], colour="muted", alpha=0.14),
        Polygon([0, *terrain_x, WIDTH], [Y_MIN, *heights, Y_MIN], colour="faint"),
        Line(terrain_x, heights, width=1.5, colour="muted"),
        Rectangles(PAD_LEFT, PAD_HEIGHT - 0.14, PAD_RIGHT, PAD_HEIGHT, colour="muted"),
        Segments(flagpole_x, PAD_HEIGHT, flagpole_x, FLAGPOLE_TOP, colour="ink"),
    ]


def _draw_flags(wind_force: float) -> Mark:
    """Draw two triangles that point downwind."""
    tip_offset = 0.75 * math.tanh(wind_force) if wind_force else 0.75
    x = [[pole_x, pole_x + tip_offset, pole_x] for pole_x in (PAD_LEFT, PAD_RIGHT)]
    y = [[FLAGPOLE_TOP, FLAGPOLE_TOP - 0.22, FLAGPOLE_TOP - 0.44]] * 2
    return Polygon(x, y, colour="yellow")


def _draw_wind(episode: Episode) -> list[Mark]:
    if not episode.lander.wind_force:
        return []
    x = (WIDTH * QUASI_RANDOM_Y[:18] + episode.wind_displacement) % WIDTH
    y = 6 + 9 * QUASI_RANDOM_X[:18]
    end_x = np.clip(x + 0.08 * episode.lander.wind_force, 0, WIDTH)
    return [Segments(x, y, end_x, y, width=1, colour="muted", alpha=0.6)]


def _draw_craft(episode: Episode, alpha: float = 1.0) -> list[Mark]:
    lander = episode.lander
    hinge, rotation = complex(*lander.get_hinge_position()), cmath.exp(1j * lander.angle)

    def transform_shape(shape: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        vertices = hinge + rotation * shape
        return vertices.real, vertices.imag

    marks: list[Mark] = []
    if episode.action != IDLE:
        origin, flame = _compute_flame(episode.action, lander.step_count)
        marks.append(Polygon(*transform_shape(origin + flame), colour="orange", alpha=0.85 * alpha))
        marks.append(Polygon(*transform_shape(origin + 0.55 * flame), colour="yellow", alpha=alpha))
    right_leg, left_leg = (LEG_SHAPE * cmath.exp(1j * leg.angle) for leg in lander.legs)
    has_crashed = lander.ending == "crashed"
    marks += [
        Line(
            *transform_shape(np.concatenate([right_leg, -left_leg.conj()])),
            width=2,
            colour="ink",
            alpha=alpha,
        ),
        Polygon(*transform_shape(NOZZLE_SHAPES), colour="muted", alpha=alpha),
        Polygon(*transform_shape(HULL_SHAPE), colour="red" if has_crashed else "blue", alpha=alpha),
        Polygon(*transform_shape(STRIPE_SHAPE), colour="yellow", alpha=alpha),
        Circles(*transform_shape(np.array([0.25j])), 0.17, colour="paper", alpha=alpha),
    ]
    if has_crashed:
        marks.append(_draw_debris(hinge, episode.post_episode_step_count, alpha))
    return marks


def _compute_flame(action: int, step_count: int) -> tuple[complex, NDArray[Any]]:
    """Return the nozzle's position, and the flame's vertices relative to it. The length varies by step."""
    if action == MAIN:
        origin, direction, length, width = -0.5j, -1j, 1.5, 0.19
    else:
        origin, direction, length, width = 0.66 * (MAIN - action) + 0.33j, MAIN - action, 0.65, 0.09
    length *= 0.8 + 0.4 * (step_count * 0.618 % 1)
    return origin, direction * (length * FLAME_SHAPE.real + 1j * width * FLAME_SHAPE.imag)


def _draw_debris(origin: complex, elapsed_steps: int, alpha: float) -> Mark:
    progress = min(1.0, (elapsed_steps + 3) / 45)
    directions = np.exp(1j * math.pi * QUASI_RANDOM_X)
    debris = origin + (1 + 3 * QUASI_RANDOM_Y) * progress * directions - 0.9j * progress**2
    return Points(
        debris.real, debris.imag, size=4, shape="diamond", colour="orange", alpha=alpha * (1 - progress)
    )


def _draw_impulse(episode: Episode) -> list[Mark]:
    if episode.last_impulse is None:
        return []
    dx, dy, impulse_step = episode.last_impulse
    if episode.lander.step_count + episode.post_episode_step_count - impulse_step >= IMPULSE_ARROW_STEPS:
        return []
    x, y = episode.lander.get_hinge_position()
    endpoints = [x - 2.6 * dx], [y - 2.6 * dy], [x - 1.1 * dx], [y - 1.1 * dy]
    return [Segments(*endpoints, width=4, arrow=True, colour="red")]
