"""Gaussian-process regression on the unit cube (Rasmussen and Williams, 2006).

The kernel has one length scale per axis. It is a Matérn 5/2 kernel over all axes, plus a rational quadratic
kernel on each axis alone, with which a parameter's effect generalises to unseen values of the others
(Duvenaud et al., 2011). On a categorical axis, two values are either equal or at distance 1. The
hyperparameters maximise their posterior density.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array

if TYPE_CHECKING:
    from numpy.typing import NDArray

FIT_ITERATIONS = 16
MIN_NOISE_VARIANCE = 1e-6
# Each prior is log-normal: (median, standard deviation of the logarithm).
LENGTH_SCALE_PRIOR = (0.25, 0.9)  # The median is multiplied by the square root of the dimension count.
SIGNAL_VARIANCE_PRIOR = (1.0, 1.0)
ADDITIVE_VARIANCE_PRIOR = (0.4, 1.0)
NOISE_VARIANCE_PRIOR = (0.0005, 2.0)
CATEGORICAL_LENGTH_FACTOR = 2.0
ADDITIVE_WEIGHT_FACTOR = 0.8  # A single-axis kernel is 1 / (1 + 4 (difference / length scale)²).


class GaussianProcess:
    """A model of `targets`, which should have about unit variance. The constructor fits it."""

    def __init__(self, points: Array, targets: Array, is_categorical: NDArray[np.bool_]) -> None:
        self.points = points
        self.targets = targets
        self.is_categorical = is_categorical
        self.prior_mean = float(targets.mean())
        hyperparameters = self._fit_hyperparameters()
        self.length_scales = hyperparameters[:-3]
        self.signal_variance, self.additive_variance, noise_variance = hyperparameters[-3:].tolist()
        self.noise_variance = noise_variance + MIN_NOISE_VARIANCE
        self._update_posterior()

    def predict(self, points: Array) -> tuple[Array, Array]:
        """Return the mean and the standard deviation of the noiseless target at each point."""
        covariances = self._compute_covariances(points)
        whitened = covariances @ self._whitening_matrix
        variances = self.signal_variance + self.additive_variance - (whitened * whitened).sum(axis=1)
        return self.prior_mean + covariances @ self._weights, np.sqrt(np.maximum(variances, 1e-12))

    def add_observations(self, points: Array, targets: Array) -> None:
        """Condition on more data, with the same hyperparameters."""
        self.points = np.vstack([self.points, points])
        self.targets = np.append(self.targets, targets)
        self._update_posterior()

    def _update_posterior(self) -> None:
        covariances = self._compute_covariances(self.points) + self.noise_variance * np.eye(len(self.points))
        self._whitening_matrix = np.linalg.inv(np.linalg.cholesky(covariances)).T
        self._weights = self._whitening_matrix @ ((self.targets - self.prior_mean) @ self._whitening_matrix)

    def _compute_squared_differences(self, differences: Array) -> Array:
        squares = differences * differences
        if self.is_categorical.any():
            squares[..., self.is_categorical] = squares[..., self.is_categorical] > 1e-18
        return squares

    def _compute_covariances(self, points: Array) -> Array:
        squares = self._compute_squared_differences(points[:, None] - self.points)
        axis_weights = 5 / self.length_scales**2
        distances = np.sqrt(squares @ axis_weights)
        covariances: Array = self.signal_variance * (1 + distances + distances**2 / 3) * np.exp(-distances)
        covariances += self.additive_variance * _compute_axis_correlations(squares, axis_weights).mean(
            axis=-1
        )
        return covariances

    def _fit_hyperparameters(self) -> Array:
        """Return the length scales and the signal, additive and noise variances, by Rprop on their logarithms."""
        point_count, dimension_count = self.points.shape
        rows, columns = np.triu_indices(point_count, 1)
        squares = self._compute_squared_differences(self.points[rows] - self.points[columns])
        variance_priors = SIGNAL_VARIANCE_PRIOR, ADDITIVE_VARIANCE_PRIOR, NOISE_VARIANCE_PRIOR
        priors = np.array([*[LENGTH_SCALE_PRIOR] * dimension_count, *variance_priors])
        length_factors = np.where(self.is_categorical, CATEGORICAL_LENGTH_FACTOR, 1)
        priors[:-3, 0] *= math.sqrt(dimension_count) * length_factors
        prior_means, prior_variances = np.log(priors[:, 0]), priors[:, 1] ** 2
        logarithms = prior_means.copy()
        step_sizes, previous_signs = np.full(len(priors), 0.3), np.zeros(len(priors))
        residuals = self.targets - self.prior_mean
        matrix = np.empty((point_count, point_count))
        for _ in range(FIT_ITERATIONS):
            axis_weights = 5 * np.exp(-2 * logarithms[:-3])
            variances = np.exp(logarithms[-3:])
            axis_variance = variances[1] / dimension_count
            distances = np.sqrt(squares @ axis_weights)
            decays = variances[0] * np.exp(-distances)
            joint_covariances = (1 + distances + distances**2 / 3) * decays
            axis_correlations = _compute_axis_correlations(squares, axis_weights)
            additive_covariances = axis_correlations @ np.full(dimension_count, axis_variance)
            matrix[rows, columns] = matrix[columns, rows] = joint_covariances + additive_covariances
            np.fill_diagonal(matrix, variances.sum() + MIN_NOISE_VARIANCE)
            inverse = np.linalg.inv(matrix)
            weights = inverse @ residuals
            # The derivatives of the log likelihood by each covariance, and by the whole diagonal.
            pair_gradients = weights[rows] * weights[columns] - inverse[rows, columns]
            diagonal_gradient = (weights @ weights - inverse.trace()) / 2
            joint_gradients = (pair_gradients * decays * (1 + distances) / 3) @ squares * axis_weights
            additive_gradients = pair_gradients @ (axis_correlations * (1 - axis_correlations))
            variance_gradients = [
                pair_gradients @ joint_covariances,
                pair_gradients @ additive_covariances,
                0,
            ]
            gradient = np.append(
                joint_gradients + 2 * axis_variance * additive_gradients,
                diagonal_gradient * variances + variance_gradients,
            )
            signs = np.sign(gradient - (logarithms - prior_means) / prior_variances)
            step_sizes = np.minimum(step_sizes * np.where(signs * previous_signs < 0, 0.5, 1.2), 1)
            logarithms = (logarithms + signs * step_sizes).clip(-16, 7)
            previous_signs = signs
        hyperparameters: Array = np.exp(logarithms)
        return hyperparameters


def _compute_axis_correlations(squares: Array, axis_weights: Array) -> Array:
    """Return each single-axis kernel's value, from squared differences whose last dimension is the axis."""
    correlations: Array = squares * (ADDITIVE_WEIGHT_FACTOR * axis_weights)
    correlations += 1
    return np.reciprocal(correlations, out=correlations)
