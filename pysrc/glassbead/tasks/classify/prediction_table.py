"""Each row's label and prediction, as `--numbers` writes them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.tasks.base import DataTable

if TYPE_CHECKING:
    from glassbead.model_selection.metrics import ClassificationMetrics
    from glassbead.models.learner import LearnerModel


class PredictionTable(DataTable):
    """Predicts on first access to `columns`. A scored row has the prediction that was made without it."""

    def __init__(self, model: LearnerModel, metrics: ClassificationMetrics) -> None:
        dataset = metrics.dataset
        self.header = [*dataset.table.names, dataset.target_name, "prediction", "probability", "used for"]
        self._table, self._true_classes = dataset.table, dataset.target_values
        self._model, self._scored_rows, self._scored_probabilities = (
            model,
            metrics.rows,
            metrics.probabilities,
        )

    @cached_property
    def columns(self) -> Sequence[Any]:  # type: ignore[override]
        table, is_test = self._table, np.zeros(self._table.rows, bool)
        probabilities = self._model.predict_array(table)
        probabilities[self._scored_rows], is_test[self._scored_rows] = self._scored_probabilities, True
        labels = np.array(self._model.classes, object)
        return [
            *(column.values if column.kind == "number" else column.cells() for column in table.columns),
            labels[self._true_classes],
            labels[probabilities.argmax(axis=1)],
            probabilities.max(axis=1),
            np.where(is_test, "testing", "training"),
        ]
