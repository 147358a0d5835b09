"""The forward pass of a multilayer perceptron."""

from collections.abc import Callable, Sequence
from typing import Any


def _run_network(
    layers: Sequence[dict[str, Any]], inputs: Sequence[float], activation: Callable[[float], float]
) -> list[float]:
    """Return the last layer's outputs. A layer has `biases`, and a row of `weights` for each input."""
    outputs = list(inputs)
    for layer_index, layer in enumerate(layers):
        values = [activation(output) for output in outputs] if layer_index else outputs
        outputs = layer["biases"]
        for value, weights in zip(values, layer["weights"], strict=True):
            if value:
                outputs = [total + value * weight for total, weight in zip(outputs, weights, strict=True)]
    return list(outputs)
