"""Calibrates a classifier's "none of these"."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from glassbead.inputs.table import MISSING_CODE, Column, Table
from glassbead.models.learner_familiarity import DistanceDetector, EvidenceDetector

if TYPE_CHECKING:
    from glassbead.engines.supervised.base import Array
    from glassbead.model_selection.dataset import SupervisedDataset
    from glassbead.models.learner import LearnerModel


class DetectorFitter:
    """Gives each classifier of `dataset` a detector for its numbers, or else for its texts, if it has either."""

    def __init__(self, dataset: SupervisedDataset) -> None:
        self._dataset = dataset

    def add_detector(self, model: LearnerModel, held_out_probabilities: Array | None) -> LearnerModel:
        """Return `model` with a detector. Without held-out rows, the training rows calibrate it."""
        table = self._dataset.table
        if self._distance_detector or "text" not in model.get_input_kinds().values():
            return replace(model, detector=self._distance_detector)
        if held_out_probabilities is None or not len(held_out_probabilities):
            held_out_probabilities = model.predict_array(table)
        frequencies = np.bincount(self._dataset.target_values) / table.rows
        empty_row = Table([_create_missing_cell(column) for column in table.columns])
        detector = EvidenceDetector.fit(
            frequencies, model.predict_array(empty_row)[0], held_out_probabilities
        )
        return replace(model, detector=detector)

    @cached_property
    def _distance_detector(self) -> DistanceDetector | None:
        dataset = self._dataset
        if names := [column.name for column in dataset.table.columns if column.kind == "number"]:
            return DistanceDetector.fit(dataset.table, names, dataset.target_values, len(dataset.classes))
        return None


def _create_missing_cell(column: Column) -> Column:
    if column.is_numeric:
        return Column(column.name, column.kind, np.array([np.nan]))
    return replace(column.select_rows(slice(1)), codes=np.array([MISSING_CODE], np.int32), source=None)
