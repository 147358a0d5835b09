"""Logistic regression: each class's score is a weighted sum of the inputs.

The objective is the loss plus `l2_penalty` times half the sum of the squared weights. The optimiser is
L-BFGS (Nocedal and Wright, "Numerical optimization", algorithm 7.4): gradient descent, preconditioned
by the curvature that the last few steps measured.
"""

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.losses import Loss
from glassbead.engines.supervised.mlp import Network
from glassbead.engines.supervised.sparse_matrix import FeatureMatrix

HISTORY_SIZE = 8
INITIAL_PENALTY, PENALTY_DECAY, MIN_PENALTY = 30.0, 0.85, 0.003


class LogisticRegression:
    """With `l2_penalty=None`, the penalty starts at INITIAL_PENALTY and decays each round.

    Early stopping on validation rows then selects the penalty too. With `rng=None`, the weights start at 0.
    """

    def __init__(
        self,
        inputs: FeatureMatrix,
        targets: Array,
        loss: Loss,
        rng: np.random.Generator | None,
        l2_penalty: float | None = None,
    ) -> None:
        self.inputs, self.targets, self.loss = inputs, targets, loss
        self.l2_penalty = INITIAL_PENALTY if l2_penalty is None else l2_penalty
        self.min_penalty = MIN_PENALTY if l2_penalty is None else l2_penalty
        self.weights = np.zeros((inputs.width + 1, loss.output_count))  # the last row is the biases
        if rng:  # the objective is convex, so any start converges
            random_count = min(2, inputs.dense.shape[1])
            self.weights[:random_count] = rng.normal(0, 0.5, (random_count, loss.output_count))
        self.penalty_factors = np.append(inputs.compute_penalty_factors(len(targets)), 0)[:, None]
        self.column_squares = np.append(inputs.sum_squares(len(targets)), len(targets))[:, None]
        self.scores = self._apply_weights(self.weights)
        self.total_loss, predictions = self._evaluate_loss(self.scores)
        self.loss_gradient = self._compute_loss_gradient(predictions)
        self.history: list[tuple[Array, Array]] = []  # recent changes in the weights and in loss_gradient
        self.done = False

    def step(self) -> None:
        self.l2_penalty = max(self.min_penalty, self.l2_penalty * PENALTY_DECAY)
        penalties = self.l2_penalty * self.penalty_factors
        gradient = self.loss_gradient + penalties * self.weights
        direction = -self._apply_inverse_hessian(gradient, penalties)
        score_change = self._apply_weights(direction)
        derivative = _dot(gradient, direction)
        objective = self.total_loss + _dot(penalties * self.weights, self.weights) / 2
        for step_size in 0.5 ** np.arange(30):  # backtrack until the Armijo condition holds
            weights = self.weights + step_size * direction
            scores = self.scores + step_size * score_change
            total_loss, predictions = self._evaluate_loss(scores)
            if (
                total_loss + _dot(penalties * weights, weights) / 2
                <= objective + 1e-4 * step_size * derivative
            ):
                break
        loss_gradient = self._compute_loss_gradient(predictions)
        changes = weights - self.weights, loss_gradient - self.loss_gradient
        self.history = [*self.history[1 - HISTORY_SIZE :], changes]
        self.weights, self.scores = weights, scores
        self.total_loss, self.loss_gradient = total_loss, loss_gradient
        self.done = self.l2_penalty == self.min_penalty and -derivative <= 1e-10 * objective

    def compute_scores(self, rows: slice) -> Array:
        return self.scores[rows]

    def get_parameters(self) -> Network:
        """Return the weights as a network with no hidden layer."""
        return Network((self.inputs.width, self.loss.output_count), self.weights.ravel())

    def _apply_weights(self, weights: Array) -> Array:
        scores: Array = self.inputs.multiply_weights(weights[:-1]) + weights[-1]
        return scores

    def _evaluate_loss(self, scores: Array) -> tuple[float, Array]:
        """Return the total loss and the predictions of the training rows."""
        predictions = self.loss.apply_inverse_link(scores[: len(self.targets)])
        return float(self.loss.compute_losses(predictions, self.targets).sum()), predictions

    def _compute_loss_gradient(self, predictions: Array) -> Array:
        errors = predictions - self.targets
        return np.vstack([self.inputs.multiply_transposed(errors), errors.sum(axis=0)])

    def _apply_inverse_hessian(self, gradient: Array, penalties: Array) -> Array:
        """Multiply `gradient` by the estimated inverse Hessian, with the two-loop recursion."""
        corrections = []
        for weight_change, loss_gradient_change in self.history:
            gradient_change = loss_gradient_change + penalties * weight_change
            curvature = _dot(weight_change, gradient_change)
            if curvature > 1e-300:
                corrections.append((weight_change, gradient_change, curvature))
        result, alphas = gradient.copy(), []
        for weight_change, gradient_change, curvature in reversed(corrections):
            alphas.append(_dot(weight_change, result) / curvature)
            result -= alphas[-1] * gradient_change
        # A rare token's weight has far less curvature than a dense column's.
        preconditioner = 1 / (penalties + self.column_squares / 10 + 1e-9)
        if corrections:
            _, gradient_change, curvature = corrections[-1]
            result *= preconditioner * (curvature / _dot(gradient_change, preconditioner * gradient_change))
        else:
            result *= preconditioner / 4
        for weight_change, gradient_change, curvature in corrections:
            result += (alphas.pop() - _dot(gradient_change, result) / curvature) * weight_change
        return result


def _dot(left: Array, right: Array) -> float:
    return float(np.vdot(left, right))
