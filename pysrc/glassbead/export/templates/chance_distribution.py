"""Sampling from a discrete distribution."""

from itertools import accumulate
from typing import Any

from .prng import create_rng, sample_index

OUTCOMES: list[Any] = []  # @value

PROBABILITIES: list[float] = []  # @value

CDF = list(accumulate(PROBABILITIES))


def draw(options: dict[str, Any] | None = None, **overrides: Any) -> list[Any]:
    """Return `count` independent outcomes. The options are `count` and `seed`."""
    options = {"count": 1, "seed": None, **(options or {}), **overrides}
    rng = create_rng(options["seed"])
    return [OUTCOMES[sample_index(CDF, rng())] for _ in range(options["count"])]


def probabilities() -> dict[Any, float]:
    """Return the probability of each outcome."""
    return dict(zip(OUTCOMES, PROBABILITIES, strict=True))
