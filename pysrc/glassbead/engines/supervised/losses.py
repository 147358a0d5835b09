"""The losses for classification and regression, as functions of a learner's raw scores.

Scores and targets are shaped (rows, outputs). For both losses, the gradient with respect to the scores
is `predictions - targets`, so every learner works with either.
"""

from abc import ABC, abstractmethod

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy

MIN_PROBABILITY = 1e-12


class Loss(ABC, SharedOnCopy):
    output_count = 1

    @abstractmethod
    def encode_targets(self, values: Array) -> Array:
        """Return the targets for a vector of class indices or numbers."""

    @abstractmethod
    def apply_inverse_link(self, scores: Array) -> Array:
        """Convert raw scores to predictions, which are on the scale of the targets."""

    @abstractmethod
    def apply_link(self, predictions: Array) -> Array:
        """Convert predictions to raw scores."""

    @abstractmethod
    def compute_hessians(self, predictions: Array) -> Array:
        """Return the loss's second derivative with respect to each score."""

    @abstractmethod
    def compute_losses(self, predictions: Array, targets: Array) -> Array:
        """Return the loss of each row."""


class SquaredError(Loss):
    """Half the squared error of a target that is standardised by `mean` and `scale`."""

    def __init__(self, mean: float, scale: float) -> None:
        self.mean, self.scale = mean, scale

    def encode_targets(self, values: Array) -> Array:
        targets: Array = (values[:, None] - self.mean) / self.scale
        return targets

    def apply_inverse_link(self, scores: Array) -> Array:
        return scores

    def apply_link(self, predictions: Array) -> Array:
        return predictions

    def compute_hessians(self, predictions: Array) -> Array:
        return np.ones_like(predictions)

    def compute_losses(self, predictions: Array, targets: Array) -> Array:
        losses: Array = np.square(predictions - targets)[:, 0] / 2
        return losses


class LogLoss(Loss):
    """Cross-entropy, with a score for each class. With two classes, the first score is fixed at 0."""

    def __init__(self, class_count: int) -> None:
        self.class_count = class_count
        self.output_count = 1 if class_count == 2 else class_count

    def encode_targets(self, values: Array) -> Array:
        return np.eye(self.class_count)[:, -self.output_count :].take(values, axis=0)

    def apply_inverse_link(self, scores: Array) -> Array:
        if self.output_count == 1:
            sigmoid: Array = 1 / (1 + np.exp(-np.maximum(scores, -80)))
            return sigmoid
        softmax = np.array(scores.T, order="C")  # numpy is slow to reduce along a short last axis
        softmax -= softmax.max(axis=0)
        np.exp(softmax, out=softmax)
        softmax /= softmax.sum(axis=0)
        return softmax.T

    def apply_link(self, predictions: Array) -> Array:
        clipped = np.clip(predictions, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        scores: Array = np.log(clipped / (1 - clipped) if self.output_count == 1 else clipped)
        return scores

    def compute_hessians(self, predictions: Array) -> Array:
        hessians: Array = predictions * (1 - predictions)
        return hessians

    def compute_losses(self, predictions: Array, targets: Array) -> Array:
        if self.output_count == 1:
            likelihoods = np.abs(1 - targets - predictions)[:, 0]
        else:
            likelihoods = np.einsum("ij,ij->i", predictions, targets)
        losses: Array = -np.log(np.maximum(likelihoods, MIN_PROBABILITY))
        return losses

    def compute_probabilities(self, scores: Array) -> Array:
        """Return the class probabilities, shaped (rows, class_count)."""
        predictions = self.apply_inverse_link(scores)
        return np.hstack([1 - predictions, predictions]) if self.output_count == 1 else predictions
