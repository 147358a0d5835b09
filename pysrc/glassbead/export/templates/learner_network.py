"""A linear model or a multilayer perceptron. Flags: `relu` or `tanh`."""

import math
from collections.abc import Mapping
from typing import Any

from .learner_features import FEATURES, _read_feature
from .mlp import _run_network

MAX_Z_SCORE = 0.0  # @value
LAYERS: list[dict[str, Any]] = []  # @value


def _evaluate_network(row: Mapping[str, Any]) -> list[float]:
    """Return the raw scores."""
    inputs = []
    for feature in FEATURES:
        inputs += _encode_feature(row, feature)
    # @if relu
    return _run_network(LAYERS, inputs, lambda value: max(value, 0.0))
    # @endif
    # @if tanh
    return _run_network(LAYERS, inputs, math.tanh)
    # @endif


def _encode_feature(row: Mapping[str, Any], feature: dict[str, Any]) -> list[float]:
    """Return a feature's inputs: a z-score and a missing indicator, a one-hot vector, or a bag of tokens."""
    value = _read_feature(row, feature)
    inputs: list[float] = [0.0] * feature["width"]
    if feature["type"] == "words":
        for index in value:
            inputs[index] = 1 / math.sqrt(len(value))
    elif "scale" not in feature:
        if value is not None:
            inputs[value] = 1.0
    elif value is not None:
        inputs[0] = max(-MAX_Z_SCORE, min(MAX_Z_SCORE, (value - feature["mean"]) / feature["scale"]))
    elif feature["hasMissing"]:
        inputs[1] = 1.0
    return inputs
