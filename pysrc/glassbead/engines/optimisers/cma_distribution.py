"""The search distribution of CMA-ES, with the active covariance update.

The equations and constants are those of Hansen, "The CMA Evolution Strategy: A Tutorial" (2016).
"""

import math

import numpy as np

from glassbead.engines.optimisers.base import Array


class CmaDistribution:
    """A Gaussian with `mean` and the covariance `sigma`² × `covariance`.

    `axes` holds the eigenvectors of `covariance` as columns, and `axis_lengths` the square roots of
    its eigenvalues.
    """

    def __init__(self, mean: Array, sigma: float, population_size: int) -> None:
        size = len(mean)
        self.mean = mean.copy()
        self.sigma = sigma
        self.covariance, self.axes, self.axis_lengths = np.eye(size), np.eye(size), np.ones(size)
        self.sigma_path, self.covariance_path = np.zeros(size), np.zeros(size)
        self.generation_count = 0

        weights = math.log((population_size + 1) / 2) - np.log(np.arange(1, population_size + 1))
        self.parent_count = population_size // 2
        positive, negative = weights[: self.parent_count], weights[self.parent_count :]
        self.mu_eff = mu_eff = float(positive.sum() ** 2 / (positive**2).sum())
        self.sigma_rate = (mu_eff + 2) / (size + mu_eff + 5)
        self.sigma_damping = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (size + 1)) - 1) + self.sigma_rate
        self.path_rate = (4 + mu_eff / size) / (size + 4 + 2 * mu_eff / size)
        self.rank_one_rate = 2 / ((size + 1.3) ** 2 + mu_eff)
        self.rank_mu_rate = min(
            1 - self.rank_one_rate, 2 * (mu_eff - 1.75 + 1 / mu_eff) / ((size + 2) ** 2 + mu_eff)
        )
        negative_total = min(
            1 + self.rank_one_rate / self.rank_mu_rate,
            1 + 2 * negative.sum() ** 2 / (negative**2).sum() / (mu_eff + 2),
            (1 - self.rank_one_rate - self.rank_mu_rate) / (size * self.rank_mu_rate),
        )
        self.weights = np.append(positive / positive.sum(), -negative_total * negative / negative.sum())
        #: The expected norm of a standard normal vector.
        self.expected_norm = math.sqrt(size) * (1 - 1 / (4 * size) + 1 / (21 * size**2))

    def update(self, samples: Array, costs: Array) -> None:
        """Adapt to one generation. Only the order of `costs` matters."""
        size = len(self.mean)
        self.generation_count += 1
        steps = (samples[costs.argsort(kind="stable")] - self.mean) / self.sigma
        whitened_steps = steps @ (self.axes / self.axis_lengths) @ self.axes.T
        parent_weights = self.weights[: self.parent_count]
        mean_step = parent_weights @ steps[: self.parent_count]
        self.mean = self.mean + self.sigma * mean_step

        rate = self.sigma_rate
        self.sigma_path = (1 - rate) * self.sigma_path + math.sqrt(rate * (2 - rate) * self.mu_eff) * (
            parent_weights @ whitened_steps[: self.parent_count]
        )
        relative_norm = math.sqrt(self.sigma_path @ self.sigma_path) / self.expected_norm
        self.sigma *= math.exp(min(1, rate / self.sigma_damping * (relative_norm - 1)))

        # While sigma grows quickly, the covariance path only decays.
        bias_correction = math.sqrt(1 - (1 - rate) ** (2 * self.generation_count))
        is_path_stalled = relative_norm / bias_correction >= 1.4 + 2 / (size + 1)
        path_variance = self.path_rate * (2 - self.path_rate)
        self.covariance_path *= 1 - self.path_rate
        if not is_path_stalled:
            self.covariance_path += math.sqrt(path_variance * self.mu_eff) * mean_step

        # Normalising the steps that have negative weights keeps the covariance positive definite.
        squared_norms = (whitened_steps * whitened_steps).sum(axis=1)
        weights = np.where(self.weights < 0, self.weights * size / (squared_norms + 1e-12), self.weights)
        decay = self.rank_one_rate * (1 - is_path_stalled * path_variance)
        decay += self.rank_mu_rate * self.weights.sum()
        self.covariance = (
            (1 - decay) * self.covariance
            + self.rank_one_rate * self.covariance_path[:, None] * self.covariance_path
            + self.rank_mu_rate * (steps.T * weights) @ steps
        )
        eigenvalues, self.axes = np.linalg.eigh(self.covariance)
        self.axis_lengths = np.sqrt(np.maximum(eigenvalues, 1e-30))
