"""The exported lander policy."""

from collections.abc import Iterable
from math import isfinite
from typing import Any

from .mlp import _run_network


def predict(observation: Iterable[float]) -> int:
    """Return the best action: 0 to do nothing, 1 to push left, 2 for the main engine, 3 to push right."""
    q_values = values(observation)
    return q_values.index(max(q_values))


def values(observation: Iterable[float]) -> list[float]:
    """Return each action's Q-value, which is its expected discounted return."""
    inputs = [float(value) for value in observation]
    if len(inputs) != 8 or not all(map(isfinite, inputs)):
        raise ValueError(f"observation must be 8 finite numbers; got {inputs}.")
    return _run_network(LAYERS, inputs, lambda value: max(0.0, value))


# Each layer has a row of weights for each input, and a bias for each output.
LAYERS: list[dict[str, Any]] = []  # @value
