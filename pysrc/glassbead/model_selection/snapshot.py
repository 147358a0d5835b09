"""A model at one round of its training."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from glassbead.engines.supervised.base import Array, SharedOnCopy

if TYPE_CHECKING:
    from glassbead.models.learner import LearnerModel


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(SharedOnCopy):
    """A model after one round, and its raw scores for the test rows if it was not trained on them."""

    raw_model: LearnerModel
    test_scores: Array
    score_offset: Array | float

    @cached_property
    def model(self) -> LearnerModel:
        return self.raw_model.finalise_parameters(self.score_offset)

    @cached_property
    def test_predictions(self) -> Array:
        return self.raw_model.apply_inverse_link(self.test_scores + self.score_offset)
