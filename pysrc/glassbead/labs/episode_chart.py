"""The chart of the outcomes of a batch of games or episodes."""

from collections.abc import Sequence

import numpy as np

from glassbead.formatting import format_count, format_number
from glassbead.views import Axis, Chart
from glassbead.views.marks import Line, Points, Rectangles

MAX_BAR_COUNT = 30


def build_episode_chart(
    values: Sequence[float], episode_noun: str, value_label: str, span: int = 12
) -> Chart:
    """Return each episode's value, and their mean."""
    count = len(values)
    numbers, mean = np.arange(1, count + 1), sum(values) / max(1, count)
    has_bars = count <= MAX_BAR_COUNT
    return Chart(
        [
            Rectangles(numbers - 0.35, 0, numbers + 0.35, values)
            if has_bars
            else Points(numbers, values, size=5),
            Line(
                [0, count + 1], [mean, mean], dash=True, colour="orange", label=f"mean: {format_number(mean)}"
            ),
        ],
        Axis(episode_noun, 0, count + 1, categories=["", *map(str, numbers), ""] if has_bars else ()),
        Axis(value_label),
        alt=f"The {value_label} of {format_count(count, episode_noun)}, whose mean is {format_number(mean)}.",
        title=f"The {value_label} of each {episode_noun}",
        span=span,
    )
