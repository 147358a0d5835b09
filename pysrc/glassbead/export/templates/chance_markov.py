"""Sampling and forecasting with a Markov chain."""

from itertools import accumulate
from typing import Any

from .prng import create_rng, sample_index

OUTCOMES: list[Any] = []  # @value

# For each state, the probabilities of the next state.
TRANSITIONS: list[list[float]] = []  # @value

# The default start state.
START: Any = ""  # @value

CDFS = [list(accumulate(row)) for row in TRANSITIONS]


def _find_state(name: object) -> int:
    for state, outcome in enumerate(OUTCOMES):
        if name == outcome or str(name) == str(outcome):
            return state
    raise ValueError(f"start must be one of {', '.join(map(str, OUTCOMES))}; got {name}.")


def draw(options: dict[str, Any] | None = None, **overrides: Any) -> list[Any]:
    """Return the next `count` states of a random walk. The options are `count`, `seed` and `start`."""
    options = {"count": 1, "seed": None, "start": START, **(options or {}), **overrides}
    rng = create_rng(options["seed"])
    state = _find_state(options["start"])
    return [OUTCOMES[state := sample_index(CDFS[state], rng())] for _ in range(options["count"])]


def probabilities(start: object = START, ahead: int = 1) -> dict[Any, float]:
    """Return the probability of each state, `ahead` steps after `start`."""
    start_state = _find_state(start)
    forecast = [float(state == start_state) for state in range(len(OUTCOMES))]
    for _ in range(ahead):
        forecast = [
            sum(probability * row[target] for probability, row in zip(forecast, TRANSITIONS, strict=True))
            for target in range(len(OUTCOMES))
        ]
    return dict(zip(OUTCOMES, forecast, strict=True))
