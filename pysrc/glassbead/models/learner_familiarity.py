"""Detects a row that is unlike every class: "none of these". A detector holds no training row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.preprocessing.transformers import MAX_Z_SCORE, compute_mean_and_scale

if TYPE_CHECKING:
    from glassbead.inputs.table import Table

UNFAMILIAR_COLUMN_NAME = "none of these"
MIN_PROBABILITY = 1e-30
#: For each baseline. They reject mostly the same texts, so about 10% in all.
REJECTED_TEXT_FRACTIONS = (0.1, 0.03)
#: The limit on each threshold, as a fraction of the median evidence. It applies if held-out texts hardly vary.
MAX_EVIDENCE_FRACTIONS = (0.7, 0.5)
REJECTED_NUMBER_FRACTION, DISTANCE_MARGIN = 0.01, 1.5
MAX_FITTED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class EvidenceDetector:
    """Rejects a text whose probabilities differ too little from either baseline.

    Attributes:
        baselines: Each class's log frequency; and its log probability for an empty row.
        thresholds: The minimum evidence against each baseline.
    """

    baselines: Array
    thresholds: Array

    @classmethod
    def fit(cls, class_frequencies: Array, empty_probabilities: Array, held_out_probabilities: Array) -> Self:
        baselines = np.log(np.maximum([class_frequencies, empty_probabilities], MIN_PROBABILITY))
        evidence = _compute_evidence(held_out_probabilities, baselines)
        limits = np.multiply(MAX_EVIDENCE_FRACTIONS, np.median(evidence, axis=0))
        quantiles = np.quantile(evidence, REJECTED_TEXT_FRACTIONS, axis=0, method="weibull").diagonal()
        return cls(baselines, np.minimum(quantiles, limits).clip(min=1e-6))

    def detect_unfamiliar(self, table: Table, probabilities: Array) -> Array:
        return np.asarray((_compute_evidence(probabilities, self.baselines) < self.thresholds).any(axis=1))

    def to_dict(self) -> dict[str, Any]:
        return {
            "type": "evidence",
            "baselines": self.baselines.tolist(),
            "thresholds": self.thresholds.tolist(),
        }


@dataclass(frozen=True, eq=False)
class DistanceDetector:
    """Rejects a row whose numbers are far from every class. `means` and `scales` are (classes, columns)."""

    column_names: Sequence[str]
    means: Array
    scales: Array
    max_distance: float

    @classmethod
    def fit(cls, table: Table, column_names: Sequence[str], labels: Array, class_count: int) -> Self:
        means, scales = np.zeros((2, class_count, len(column_names)))
        for index, name in enumerate(column_names):
            values = table.column(name).values
            is_finite = np.isfinite(values)
            mean, scale = compute_mean_and_scale(values[is_finite])
            z_scores, classes = values[is_finite] / scale - mean / scale, labels[is_finite]
            # Each class has one more row, from the whole column, so a small class reveals no row exactly.
            counts = np.bincount(classes, minlength=class_count) + 1
            offsets = np.bincount(classes, z_scores, class_count) / counts
            variances = (np.bincount(classes, (z_scores - offsets[classes]) ** 2, class_count) + 1) / counts
            means[:, index], scales[:, index] = mean + scale * offsets, scale * np.sqrt(variances)
        sample = table.select_rows(slice(None, None, table.rows // MAX_FITTED_ROWS + 1))
        distances = cls(column_names, means, scales, 0.0).compute_distances(sample)
        levels = np.linspace(0, 1, len(distances))  # np.quantile would import numpy.ma, which is slow
        quantile = float(np.interp(1 - REJECTED_NUMBER_FRACTION, levels, np.sort(distances)))
        return cls(column_names, means, scales, DISTANCE_MARGIN * max(quantile, len(column_names) + 5))

    def compute_distances(self, table: Table) -> Array:
        """Return each row's sum of squared z-scores for the nearest class. A missing number adds nothing."""
        distances = np.zeros((table.rows, len(self.means)))
        for name, means, scales in zip(self.column_names, self.means.T, self.scales.T, strict=True):
            values = table.column(name).convert_kind("number").values[:, None]
            with np.errstate(over="ignore"):
                z_scores = ((values - means) / scales).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
            distances += np.where(np.isfinite(values), z_scores**2, 0)
        return np.asarray(distances.min(axis=1))

    def detect_unfamiliar(self, table: Table, probabilities: Array) -> Array:
        return self.compute_distances(table) > self.max_distance

    def to_dict(self) -> dict[str, Any]:
        return {
            "type": "distance",
            "columns": list(self.column_names),
            "means": self.means.tolist(),
            "scales": self.scales.tolist(),
            "threshold": self.max_distance,
        }


type Detector = EvidenceDetector | DistanceDetector


def load_detector(entry: Mapping[str, Any], class_count: int, column_names: Sequence[str]) -> Detector:
    """Return the detector whose `to_dict` gave `entry`. Raise ValueError if it is invalid."""
    if entry["type"] == "evidence":
        return EvidenceDetector(
            _read_array(entry, "baselines", (2, class_count)), _read_array(entry, "thresholds", (2,))
        )
    names = [str(name) for name in entry["columns"]]
    means, scales = (_read_array(entry, key, (class_count, len(names))) for key in ("means", "scales"))
    if not set(names) <= set(column_names) or (scales <= 0).any():
        raise ValueError(f"columns must be inputs of the model, with positive scales; got {names}")
    return DistanceDetector(names, means, scales, float(_read_array(entry, "threshold", ())))


def _compute_evidence(probabilities: Array, baselines: Array) -> Array:
    """Return, for each row and baseline, the largest log probability ratio minus the mean ratio."""
    ratios = np.log(np.maximum(probabilities, MIN_PROBABILITY))[:, None] - baselines
    evidence: Array = ratios.max(axis=2) - ratios.mean(axis=2)
    return evidence


def _read_array(entry: Mapping[str, Any], key: str, shape: tuple[int, ...]) -> Array:
    array = np.array(entry[key], float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{key} must be finite, with shape {shape}; got shape {array.shape}")
    return array
