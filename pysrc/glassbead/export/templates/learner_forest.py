"""Gradient-boosted trees."""

from collections.abc import Mapping
from typing import Any

from .learner_features import FEATURES, _read_feature

LESS_EQUAL, LESS_EQUAL_OR_MISSING, EQUAL, IN_SET = 0, 1, 2, 3
# A leaf is [scores]. Any other node is [feature_index, split_type, operand, left, right].
# The operand is a threshold, the index of a label, or a list of such indices.
TREES: list[Any] = []  # @value


def _evaluate_forest(row: Mapping[str, Any]) -> list[float]:
    """Return the raw scores: the sum of the leaves that the row reaches."""
    split_values: list[Any] = []
    for feature in FEATURES:
        value = _read_feature(row, feature)
        if feature["type"] == "words":
            indicators = [0] * feature["width"]
            for index in value:
                indicators[index] = 1
            split_values += indicators
        else:
            split_values.append(value)
    leaves = []
    for node in TREES:
        while len(node) > 1:
            feature_index, split_type, operand, left, right = node
            value = split_values[feature_index]
            if value is None:
                node = left if split_type == LESS_EQUAL_OR_MISSING else right
            elif split_type < EQUAL:
                node = left if value <= operand else right
            else:
                node = left if (value in operand if split_type == IN_SET else value == operand) else right
        leaves += node
    return [sum(scores) for scores in zip(*leaves, strict=True)]
