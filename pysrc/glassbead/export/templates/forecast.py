"""The mean of several exponential smoothers, with a 95% interval."""

import math
from collections.abc import Sequence
from typing import Any

from .forecast_time import format_time

DEFAULT_HORIZON = 1  # @value

SERIES: dict[str, Any] = {}  # @value


def forecast(
    horizon: int = DEFAULT_HORIZON, options: dict[str, Any] | None = None, **overrides: Any
) -> list[dict[str, Any]]:
    """Return the `time`, `value`, `low` and `high` of each of the next `horizon` periods.

    The option `observations` has the values of all periods since the model was fitted, with None for
    a gap. The option `series` is a series' name, if there are several.
    """
    options = {**(options or {}), **overrides}
    name = options.get("series", next(iter(SERIES)) if len(SERIES) == 1 else None)
    if name is None or str(name) not in SERIES:
        raise ValueError(f"series must be one of {list(SERIES)[:20]}; got {name!r}")
    if not isinstance(horizon, int) or horizon < 1:
        raise ValueError(f"horizon must be a positive integer; got {horizon!r}")
    model = SERIES[str(name)]
    observed = [math.nan if value is None else float(value) for value in options.get("observations", ())]
    if any(map(math.isinf, observed)):
        raise ValueError("observations must be finite numbers, with None for a gap")
    floor = -math.inf if any(value < 0 for value in observed) else model["floor"]
    members = [compute_moments(smoother, observed, horizon) for smoother in model["smoothers"]]
    rows = []
    for step, moments in enumerate(zip(*members, strict=True)):
        mean = sum(value for value, _ in moments) / len(moments)
        variance = sum(own + (value - mean) ** 2 for value, own in moments) / len(moments)
        margin, value = 1.96 * model["scale"] * math.sqrt(variance), max(floor, mean)
        time = format_time(len(observed) + step)
        rows.append({"time": time, "value": value, "low": max(floor, value - margin), "high": value + margin})
    return rows


def compute_moments(
    smoother: dict[str, Any], observed: list[float], horizon: int
) -> list[tuple[float, float]]:
    """Return the mean and the variance of each future value."""
    means = run_smoother(smoother, observed + [math.nan] * horizon)[len(observed) :]
    # The variance accumulates the squared response to one unit error.
    seasons = [[0.0] * len(season) for season in smoother["seasons"]]
    zeroed = smoother | {"multiplicative": False, "state": [0.0] * 3, "seasons": seasons, "annual": []}
    responses = [1.0, *run_smoother(zeroed, [1.0] + [math.nan] * (horizon - 1))[1:]]
    moments, variance = [], 0.0
    for mean, response in zip(means, responses, strict=True):
        variance += (response * smoother["sigma"]) ** 2
        moments.append((mean, variance * mean**2 if smoother["multiplicative"] else variance))
    return moments


def run_smoother(smoother: dict[str, Any], values: Sequence[float]) -> list[float]:
    """Return the prediction of each value from those before it. A NaN is replaced by its prediction."""
    alpha, beta, gamma, second_gamma, damping, autocorrelation = smoother["weights"]
    level, trend, error = smoother["state"]
    firsts, seconds = map(list, smoother["seasons"])
    multiplicative, predictions = smoother["multiplicative"], []
    for index, value in enumerate(values, smoother["index"]):
        annual = 0.0
        for term, coefficient in enumerate(smoother["annual"]):
            angle = 2 * math.pi * (term // 2 + 1) * index / smoother["year"]
            annual += coefficient * (math.cos(angle) if term % 2 else math.sin(angle))
        phase, second_phase = index % len(firsts), index % len(seconds)
        first, second = firsts[phase], seconds[second_phase]
        trend *= damping
        level += trend
        season = first * second if multiplicative else first + second
        expected = level * season if multiplicative else level + season
        prediction = expected + autocorrelation * error
        predictions.append(prediction * math.exp(annual) if multiplicative else prediction + annual)
        adjusted = value / math.exp(annual) if multiplicative else value - annual
        error = (prediction if math.isnan(value) else adjusted) - expected
        if not multiplicative:
            firsts[phase] += gamma * error
            seconds[second_phase] += second_gamma * error
        elif level > 0:
            firsts[phase] = max(0.001, first + gamma * error / (level * second))
            seconds[second_phase] = max(0.001, second + second_gamma * error * second / expected)
        level_error = error / season if multiplicative else error
        level += alpha * level_error
        trend += beta * level_error
    return predictions
