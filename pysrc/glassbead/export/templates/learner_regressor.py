"""The entry template of a LearnerModel with a numeric target. Flags: one of `tree`, `network` and `forest`."""

import math
from collections.abc import Mapping
from typing import Any

# @if forest
from .learner_forest import _evaluate_forest

# @endif
# @if network
from .learner_network import _evaluate_network

# @endif
# @if tree
from .learner_tree import _evaluate_tree

# @endif

# @if not tree
TARGET_MEAN = 0.0  # @value
TARGET_SCALE = 1.0  # @value
IS_LOG_TARGET = False  # @value


def _to_target(score: float) -> float:
    """Convert a raw score to the target's units."""
    value = TARGET_MEAN + TARGET_SCALE * score
    return math.exp(min(value, 300)) if IS_LOG_TARGET else value


# @endif


def predict(row: Mapping[str, Any]) -> float:
    """Return the predicted value of the target."""
    # @if tree
    return float(_evaluate_tree(row))
    # @endif
    # @if network
    return _to_target(_evaluate_network(row)[0])
    # @endif
    # @if forest
    return _to_target(_evaluate_forest(row)[0])
    # @endif
