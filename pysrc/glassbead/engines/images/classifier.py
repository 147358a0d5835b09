"""Logistic regression on embeddings, with float32 products."""

import copy
from typing import Self

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.logistic import LogisticRegression
from glassbead.engines.supervised.mlp import matmul
from glassbead.engines.supervised.sparse_matrix import FeatureMatrix


class EmbeddingMatrix(FeatureMatrix):
    """Both products have a long last axis, along which the WebAssembly kernel is vectorised."""

    def multiply_weights(self, weights: Array) -> Array:
        scores: Array = matmul(weights.T.astype(np.float32), self._dense_transposed).T.astype(float)
        return scores

    def multiply_transposed(self, values: Array) -> Array:
        products: Array = matmul(values.T.astype(np.float32), self.dense[: len(values)]).T.astype(float)
        return products

    def sum_squares(self, row_count: int) -> Array:
        return super().sum_squares(row_count).astype(float)


class EmbeddingClassifier(LogisticRegression):
    def extend_targets(self, targets: Array) -> Self:
        """Return a copy that continues on the first `len(targets)` rows, from this one's weights and curvature."""
        learner, ratio = copy.copy(self), len(targets) / len(self.targets)
        learner.targets, learner.done = targets, False
        learner.column_squares = ratio * self.column_squares
        learner.history = [(weight_change, ratio * change) for weight_change, change in self.history]
        learner.total_loss, predictions = learner._evaluate_loss(self.scores)
        learner.loss_gradient = learner._compute_loss_gradient(predictions)
        return learner
