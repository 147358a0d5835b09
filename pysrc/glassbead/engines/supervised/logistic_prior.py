"""Logistic regression for few rows of many features: a prior mean on the weights, and a temperature.

Such rows are separable, so validation by log loss selects a penalty near zero, only to make the model
confident. That costs accuracy. Here the penalty stops at MIN_PENALTY, and later rounds multiply the scores
instead. Early stopping then selects that factor, as in temperature scaling (Guo and others, 2017).
"""

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.logistic import LogisticRegression
from glassbead.engines.supervised.losses import Loss
from glassbead.engines.supervised.mlp import Network
from glassbead.engines.supervised.sparse_matrix import FeatureMatrix

MIN_PENALTY = 0.2
SCORE_SCALE_GROWTH, MAX_SCORE_SCALE = 1.05, 2.5
#: The factor on the penalty of the weights that have a prior.
PRIOR_PENALTY_FACTOR = 0.55


class PriorLogisticRegression(LogisticRegression):
    """`prior_weights` is the prior mean of the first rows of weights. `weights` holds the deviations from it."""

    def __init__(
        self,
        inputs: FeatureMatrix,
        targets: Array,
        loss: Loss,
        rng: np.random.Generator | None,
        l2_penalty: float | None,
        prior_weights: Array,
    ) -> None:
        super().__init__(inputs, targets, loss, rng, l2_penalty)
        self.min_penalty = MIN_PENALTY if l2_penalty is None else l2_penalty
        self.score_scale, self.max_score_scale = 1.0, MAX_SCORE_SCALE if l2_penalty is None else 1.0
        self.penalty_factors[: len(prior_weights)] *= PRIOR_PENALTY_FACTOR
        self.prior_weights = np.pad(prior_weights, ((0, len(self.weights) - len(prior_weights)), (0, 0)))
        self.scores = self._apply_weights(self.weights + self.prior_weights)
        self.total_loss, predictions = self._evaluate_loss(self.scores)
        self.loss_gradient = self._compute_loss_gradient(predictions)

    def step(self) -> None:
        if self.l2_penalty == self.min_penalty:
            self.score_scale = min(self.score_scale * SCORE_SCALE_GROWTH, self.max_score_scale)
        super().step()
        self.done = self.done and self.score_scale == self.max_score_scale

    def compute_scores(self, rows: slice) -> Array:
        return self.score_scale * super().compute_scores(rows)

    def get_parameters(self) -> Network:
        weights = self.score_scale * (self.weights + self.prior_weights)
        return Network((self.inputs.width, self.loss.output_count), weights.ravel())
