"""A discrete distribution as weights, probabilities and a cumulative distribution function (CDF).

Weights are normalised to probabilities that sum to one. Their cumulative sums divide [0, 1) into
intervals, and a uniform number selects the outcome whose interval contains it. This is inversion by
binary search (Devroye, "Non-Uniform Random Variate Generation", 1986, chapter III).
"""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Distribution:
    """Probabilities proportional to `weights`, which are finite, non-negative and not all zero."""

    def __init__(self, weights: ArrayLike) -> None:
        self.weights = np.asarray(weights, float)
        # Scaling by a power of two is exact, and keeps the sum of very large weights finite.
        scaled_weights = np.ldexp(self.weights, -np.frexp(self.weights.max())[1])
        cumulative_weights = scaled_weights.cumsum()
        self.probabilities: NDArray[np.float64] = scaled_weights / cumulative_weights[-1]
        self.cdf: NDArray[np.float64] = cumulative_weights / cumulative_weights[-1]

    def sample(self, uniforms: ArrayLike) -> NDArray[np.intp]:
        """Return the outcome index for each uniform number in [0, 1)."""
        return invert_cdf(self.cdf, uniforms)

    def count_outcomes(self, outcomes: NDArray[np.intp]) -> NDArray[np.int64]:
        """Return the number of occurrences of each outcome index."""
        return np.bincount(outcomes, minlength=len(self.weights)).astype(np.int64)

    def compute_max_deviation(self, counts: NDArray[np.int64]) -> float:
        """Return the largest absolute difference between an outcome's relative frequency and probability."""
        return float(np.abs(counts / counts.sum() - self.probabilities).max())

    def find_top_outcomes(self, max_count: int) -> list[int]:
        """Return the indices of the `max_count` most probable outcomes, in ascending order."""
        return sorted(np.argsort(-self.weights, kind="stable")[:max_count].tolist())


def invert_cdf(cdf: NDArray[np.float64], uniforms: ArrayLike) -> NDArray[np.intp]:
    """Return the first index at which `cdf` exceeds each number. An empty interval is never selected."""
    indices: NDArray[np.intp] = cdf.searchsorted(np.asarray(uniforms), "right")
    return indices
