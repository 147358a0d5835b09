"""The entry template of a LearnerModel with classes. Flags: one of `tree`, `network` and `forest`."""

# @if not tree
import math

# @endif
from collections.abc import Mapping
from typing import Any

# @if detector
from .learner_familiarity import _is_distant, _lacks_evidence

# @endif
# @if forest
from .learner_forest import _evaluate_forest

# @endif
# @if network
from .learner_network import _evaluate_network

# @endif
# @if tree
from .learner_tree import _evaluate_tree

# @endif

CLASSES: list[Any] = []  # @value


def predict(row: Mapping[str, Any]) -> Any:
    """Return the most probable class."""
    values = _compute_probabilities(row)
    return CLASSES[values.index(max(values))]


def probabilities(row: Mapping[str, Any]) -> dict[Any, float]:
    """Return the probability of each class."""
    return dict(zip(CLASSES, _compute_probabilities(row), strict=True))


# @if detector
def is_unfamiliar(row: Mapping[str, Any]) -> bool:
    """Return whether the row is "none of these": unlike the examples of every class."""
    # @if evidence
    return _lacks_evidence(_compute_probabilities(row))
    # @endif
    # @if distance
    return _is_distant(row)
    # @endif


# @endif
def _compute_probabilities(row: Mapping[str, Any]) -> list[float]:
    # @if tree
    return list(_evaluate_tree(row))
    # @endif
    # @if network
    return _apply_softmax(_evaluate_network(row))
    # @endif
    # @if forest
    return _apply_softmax(_evaluate_forest(row))
    # @endif


# @if not tree
def _apply_softmax(scores: list[float]) -> list[float]:
    """Convert scores to probabilities. With two classes, the first score is fixed at 0."""
    logits = [0.0, *scores] if len(CLASSES) == 2 else scores
    exponentials = [math.exp(logit - max(logits)) for logit in logits]
    return [value / sum(exponentials) for value in exponentials]


# @endif
