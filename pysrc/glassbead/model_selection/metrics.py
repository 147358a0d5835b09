"""A classifier's metrics on the test rows."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.model_selection.confidence_intervals import compute_wilson_interval
from glassbead.model_selection.folds import hash_splitmix64, sample_rows

if TYPE_CHECKING:
    from glassbead.model_selection.dataset import SupervisedDataset
    from glassbead.model_selection.snapshot import Snapshot
    from glassbead.preprocessing.transformers import FeatureValues

MAX_WORST_ERRORS = 8
IMPORTANCE_SAMPLE_SIZE = 250
TIME_BLOCK_COUNT = 8


class ClassificationMetrics:
    """The metrics of `snapshot`, which was not trained on the test rows. An undefined metric is NaN.

    `scoring_predictions` replaces its predictions with those of a cross-validation over all rows. The
    metrics are then those of the repeat with the median accuracy.
    """

    def __init__(
        self, dataset: SupervisedDataset, snapshot: Snapshot, scoring_predictions: Array | None = None
    ) -> None:
        self.dataset, self.snapshot = dataset, snapshot
        self.repeat_count = 0 if scoring_predictions is None else len(scoring_predictions)
        self.rows = dataset.scored_rows if self.repeat_count else dataset.test_rows
        self.true_classes = dataset.target_values[self.rows]
        self.probabilities = snapshot.test_predictions
        if scoring_predictions is not None:
            correct_counts = (scoring_predictions.argmax(axis=2) == self.true_classes).sum(axis=1)
            median_index = np.argsort(correct_counts, kind="stable")[self.repeat_count // 2]
            self.probabilities = scoring_predictions[median_index]
        self.predicted_classes = self.probabilities.argmax(axis=1)
        self.test_count = len(self.true_classes)
        class_count = len(dataset.classes)
        counts = np.bincount(
            self.true_classes * class_count + self.predicted_classes, minlength=class_count**2
        )
        self.confusion_matrix = counts.reshape(class_count, -1)
        distinct_train_rows = dataset.train_rows[dataset.is_original[dataset.train_rows]]
        baseline_rows = self.rows if self.repeat_count else distinct_train_rows
        self.majority_class = int(np.bincount(dataset.target_values[baseline_rows]).argmax())
        self.support = self.confusion_matrix.sum(axis=1)
        self.correct_count = int(self.confusion_matrix.trace())
        self.accuracy = float(_divide_counts(self.correct_count, self.test_count))
        self.baseline_accuracy = float(_divide_counts(self.support[self.majority_class], self.test_count))
        self.accuracy_interval = (
            compute_wilson_interval(self.accuracy, self._count_effective_rows())
            if self.test_count
            else (math.nan, math.nan)
        )
        self.recall = _divide_counts(self.confusion_matrix.diagonal(), self.support)
        self.precision = _divide_counts(self.confusion_matrix.diagonal(), self.confusion_matrix.sum(axis=0))

    @property
    def mean_recall(self) -> float:
        return float(np.nanmean(self.recall))

    @cached_property
    def worst_errors(self) -> list[dict[str, Any]]:
        """The misclassified test rows with the least probability for the true class. `row` counts from 1."""
        dataset, probabilities = self.dataset, self.probabilities
        errors = np.flatnonzero(self.true_classes != self.predicted_classes)
        order = np.argsort(probabilities[errors, self.true_classes[errors]], kind="stable")
        return [
            {
                "row": int(dataset.source_rows[self.rows[index]]) + 1,
                "label": dataset.classes[self.true_classes[index]],
                "prediction": dataset.classes[self.predicted_classes[index]],
                "probability": float(probabilities[index].max()),
            }
            for index in errors[order[:MAX_WORST_ERRORS]]
        ]

    def compute_permutation_importance(self, column_name: str) -> float:
        """Return the decrease in the true class's mean probability when a column is permuted."""
        model = self.snapshot.model
        features, true_classes, reference_probability = self._importance_sample
        permutation = hash_splitmix64(
            np.arange(len(true_classes), dtype=np.uint64), self.dataset.seed
        ).argsort()
        permuted_features = [
            values.take(permutation) if transformer.column_name == column_name else values
            for transformer, values in zip(model.preprocessor.transformers, features, strict=True)
        ]
        probabilities = model.apply_inverse_link(model.compute_scores(permuted_features))
        return reference_probability - float(probabilities[np.arange(len(true_classes)), true_classes].mean())

    def _count_effective_rows(self) -> int:
        """Return the number of independent rows with the same variance: errors cluster by group and in time."""
        plan = self.dataset.split_plan
        if plan.keys is None:
            return self.test_count
        keys = plan.keys[self.rows]
        if plan.kind == "time":
            keys = np.sort(keys).searchsorted(keys) // -(-self.test_count // TIME_BLOCK_COUNT)
        deviations = (self.true_classes == self.predicted_classes) - self.accuracy
        cluster_sums = np.bincount(np.unique(keys, return_inverse=True)[1], deviations)
        if not deviations.any() or len(cluster_sums) < 2:
            return len(cluster_sums) if plan.kind == "group" else self.test_count
        design_effect = float(cluster_sums @ cluster_sums) / float(deviations @ deviations)
        return max(1, round(self.test_count / max(design_effect, 1)))

    @cached_property
    def _importance_sample(self) -> tuple[Sequence[FeatureValues], Array, float]:
        """The sampled test rows' features, true classes, and mean probability of the true class."""
        # A small test set is repeated, so that each row is permuted several times.
        test_rows = self.dataset.test_rows
        indices = np.resize(sample_rows(len(test_rows), IMPORTANCE_SAMPLE_SIZE), IMPORTANCE_SAMPLE_SIZE)
        true_classes = self.dataset.target_values[test_rows[indices]]
        features = self.snapshot.model.preprocessor.transform(self.dataset.table, test_rows[indices])
        return features, true_classes, float(self.snapshot.test_predictions[indices, true_classes].mean())


def _divide_counts(numerator: Any, denominator: Any) -> Array:
    """Return the ratio, or NaN where `denominator` is 0."""
    ratio: Array = np.where(denominator, numerator / np.maximum(denominator, 1), np.nan)
    return ratio
