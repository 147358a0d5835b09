"""Mirrors `glassbead.models.learner_familiarity`. Flags: `evidence` or `distance`."""

# @if evidence
import math

# @endif
# @if distance
from collections.abc import Mapping

# @endif
from typing import Any

# @if distance
from .row_readers import _read_number

# @endif

DETECTOR: dict[str, Any] = {}  # @value


# @if evidence
def _lacks_evidence(class_probabilities: list[float]) -> bool:
    """Return whether the probabilities are too like the class frequencies, or like an empty row's."""
    logarithms = [math.log(max(value, DETECTOR["minProbability"])) for value in class_probabilities]
    for baseline, threshold in zip(DETECTOR["baselines"], DETECTOR["thresholds"], strict=True):
        ratios = [value - offset for value, offset in zip(logarithms, baseline, strict=True)]
        if max(ratios) - sum(ratios) / len(ratios) < threshold:
            return True
    return False


# @endif
# @if distance
def _is_distant(row: Mapping[str, Any]) -> bool:
    """Return whether the sum of the row's squared z-scores is above the threshold for every class."""
    values = [_read_number(row, name) for name in DETECTOR["columns"]]
    distances = [
        sum(
            min(abs(value - mean) / scale, DETECTOR["maxZScore"]) ** 2
            for value, mean, scale in zip(values, means, scales, strict=True)
            if value is not None
        )
        for means, scales in zip(DETECTOR["means"], DETECTOR["scales"], strict=True)
    ]
    return bool(min(distances) > DETECTOR["threshold"])


# @endif
