"""The chart of a cumulative distribution, on which Chance and Write both show a sample."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from glassbead.formatting import truncate_text
from glassbead.views import Scene
from glassbead.views.marks import Label, Mark, Points, Rectangles, Segments, get_series_colour

if TYPE_CHECKING:
    from glassbead.engines.probability.distribution import Distribution

MAX_INTERVALS = 40
BAR_WIDTH_CHARACTERS = 40  # on a phone
BAR_HEIGHT = 0.1
MIN_OUTLINED_WIDTH = 0.004


def clip_to_unit_interval(x: float) -> float:
    """Return `x` clipped to [0, 1)."""
    return min(max(x, 0.0), 1 - 1e-12)


def build_cumulative_chart(
    distribution: Distribution,
    get_label: Callable[[int], str],
    uniform: float | None,
    previous_uniforms: Sequence[float] = (),
    *,
    id: str = "",
    title: str = "",
    note: str = "",
    span: int = 12,
) -> Scene:
    """Return a bar of the outcomes' intervals in [0, 1), with markers at `uniform` and `previous_uniforms`."""
    selected_outcome = None if uniform is None else int(distribution.sample(uniform))
    marks = _draw_intervals(distribution, get_label, selected_outcome)
    ticks = np.linspace(0, 1, 5)
    marks.append(Segments(ticks, 0, ticks, -0.008, colour="muted", width=1))
    marks += [Label(tick, -0.03, f"{tick:g}", size=11, colour="muted") for tick in ticks.tolist()]
    if len(previous_uniforms):
        marks.append(Points(previous_uniforms, BAR_HEIGHT + 0.012, size=5, colour="muted", alpha=0.6))
    alt = f"A bar from 0 to 1, shared among {len(distribution.cdf):,} outcomes by their probabilities."
    if uniform is not None and selected_outcome is not None:
        uniform_text, label = (
            f"{np.floor(uniform * 1000) / 1000:.3f}",
            truncate_text(get_label(selected_outcome)),
        )
        anchor: Literal["left", "center", "right"] = (
            "left" if uniform < 0.2 else "right" if uniform > 0.8 else "center"
        )
        marks.append(Points(uniform, BAR_HEIGHT + 0.016, size=15, shape="bead"))
        marks.append(
            Label(uniform, BAR_HEIGHT + 0.062, f"{uniform_text} → {label}", size=14, bold=True, anchor=anchor)
        )
        alt += f" The number drawn is {uniform_text} which falls on {label}."
    bounds = (-0.025, -0.055, 1.025, BAR_HEIGHT + 0.09)
    return Scene(
        marks, bounds, alt=alt, note=note, id=id, interaction="click" if id else "", title=title, span=span
    )


def _draw_intervals(
    distribution: Distribution, get_label: Callable[[int], str], selected_outcome: int | None
) -> list[Mark]:
    """Return the marks of the MAX_INTERVALS widest intervals, and of the selected one."""
    outcomes = set(np.argsort(-distribution.probabilities, kind="stable")[:MAX_INTERVALS].tolist())
    if selected_outcome is not None:
        outcomes.add(selected_outcome)
    marks: list[Mark] = [Rectangles(0, 0, 1, BAR_HEIGHT, colour="wash")]
    for outcome in sorted(outcomes):
        right = distribution.cdf[outcome]
        left = right - distribution.probabilities[outcome]
        is_selected = outcome == selected_outcome
        if right > left:
            alpha = 0.6 if is_selected else 0.28
            outline = "paper" if right - left > MIN_OUTLINED_WIDTH else ""
            marks.append(
                Rectangles(
                    left,
                    0,
                    right,
                    BAR_HEIGHT,
                    colour=get_series_colour(outcome),
                    alpha=alpha,
                    outline=outline,
                )
            )
        label, max_characters = get_label(outcome), int((right - left) * BAR_WIDTH_CHARACTERS)
        if max_characters >= min(4, len(label)):
            marks.append(
                Label(
                    (left + right) / 2, BAR_HEIGHT / 2, truncate_text(label, max_characters), bold=is_selected
                )
            )
    return marks
