"""Split conformal prediction intervals (Lei and others, 2018), which assume nothing about the model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from glassbead.engines.supervised.base import Array

COVERAGE = 0.95
MIN_ROWS_PER_BIN, MAX_BINS = 200, 8


@dataclass(frozen=True)
class ConformalIntervals:
    """The half-width of a 95% interval, for each bin of predictions. `edges` separates the bins."""

    edges: Sequence[float]
    margins: Sequence[float]

    @classmethod
    def fit(cls, predictions: Array, targets: Array) -> Self:
        """Calibrate on held-out rows. Given enough of them, the width varies with the prediction."""
        bin_count = min(max(len(targets) // MIN_ROWS_PER_BIN, 1), MAX_BINS)
        sorted_predictions, edges, start = np.sort(predictions), [], 0
        for index in range(1, bin_count):
            edge = float(sorted_predictions[index * len(targets) // bin_count])
            end = int(sorted_predictions.searchsorted(edge))  # a tree's predictions have many ties
            if end - start >= MIN_ROWS_PER_BIN:
                edges.append(edge)
                start = end
        bins, errors = np.searchsorted(edges, predictions, side="right"), abs(targets - predictions)
        return cls(edges, [_compute_margin(errors[bins == index]) for index in range(len(edges) + 1)])

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        edges, margins = [*map(float, stored["edges"])], [*map(float, stored["margins"])]
        if len(margins) != len(edges) + 1:
            raise ValueError(f"margins has length {len(margins)}; expected {len(edges) + 1}")
        if not all(0 <= margin < math.inf for margin in margins):
            raise ValueError(f"margins must be finite and non-negative; got {margins}")
        return cls(edges, margins)

    def to_dict(self) -> dict[str, Any]:
        return {"edges": list(self.edges), "margins": list(self.margins)}

    def build_columns(self, predictions: Array, is_log_target: bool) -> dict[str, list[float]]:
        """Return the "low" and "high" columns. With `is_log_target`, the calibration was on logarithms."""
        values = np.log(np.maximum(predictions, 1e-300)) if is_log_target else predictions
        margins = np.array(self.margins)[np.searchsorted(self.edges, values, side="right")]
        bounds = np.array([values - margins, values + margins])
        low, high = np.exp(bounds.clip(max=700)) if is_log_target else bounds
        return {"low": low.tolist(), "high": high.tolist()}


def _compute_margin(errors: Array) -> float:
    """Return the conformal quantile of `errors`. Fewer than 19 have none, so Chebyshev's bound stands in."""
    rank = math.ceil(COVERAGE * (len(errors) + 1))
    if rank > len(errors):
        return math.sqrt(float(np.square(errors).mean()) / (1 - COVERAGE))
    return float(np.sort(errors)[rank - 1])
