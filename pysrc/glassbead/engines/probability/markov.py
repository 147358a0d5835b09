"""A Markov chain estimated from a sequence: the next state depends only on the current state.

Each row of the transition matrix is a distribution, and a random walk samples one row after another
(Grinstead and Snell, "Introduction to Probability", chapter 11).
"""

from bisect import bisect_right
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.probability.distribution import Distribution

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import NDArray

MAX_SQUARINGS = 64
CONVERGENCE_TOLERANCE = 1e-14


def count_transitions(sequence: NDArray[np.integer[Any]], state_count: int) -> NDArray[np.float64]:
    """Return the matrix of transition counts. A negative value is missing, and breaks the sequence."""
    sources, targets = sequence[:-1], sequence[1:]
    is_valid = (sources >= 0) & (targets >= 0)
    counts = np.bincount(sources[is_valid] * state_count + targets[is_valid], minlength=state_count**2)
    return counts.reshape(state_count, state_count).astype(float)


class MarkovChain:
    """A state with no observed outgoing transition uses `fallback_weights` as its row of `counts`."""

    def __init__(self, counts: NDArray[np.float64], fallback_weights: NDArray[np.float64]) -> None:
        self.counts = counts
        self.distributions = [Distribution(row if row.any() else fallback_weights) for row in counts]
        self.transition_matrix = np.array([row.probabilities for row in self.distributions])

    def sample_path(self, state: int, uniforms: Iterable[float]) -> list[int]:
        """Return the states visited after `state`, one for each uniform number in [0, 1)."""
        cdfs = [distribution.cdf.tolist() for distribution in self.distributions]
        return [state := bisect_right(cdfs[state], uniform) for uniform in uniforms]

    def compute_forecasts(self, state: int, horizon: int) -> NDArray[np.float64]:
        """Return the state probabilities 0, 1, ... `horizon` steps after `state`, one row for each."""
        probabilities = np.zeros((horizon + 1, len(self.distributions)))
        probabilities[0, state] = 1
        for step in range(horizon):
            probabilities[step + 1] = probabilities[step] @ self.transition_matrix
        return probabilities

    def compute_limiting_distributions(self) -> NDArray[np.float64]:
        """Return the fraction of time that an infinite walk spends in each state, one row for each start.

        The lazy chain, which stays in its state with probability 1/2, has the same fractions but is
        aperiodic, so its powers converge. Squaring the matrix doubles the number of steps.
        """
        matrix: NDArray[np.float64] = (self.transition_matrix + np.eye(len(self.distributions))) / 2
        for _ in range(MAX_SQUARINGS):
            squared: NDArray[np.float64] = matrix @ matrix
            squared /= squared.sum(axis=1, keepdims=True)
            if np.abs(squared - matrix).max() < CONVERGENCE_TOLERANCE:
                break
            matrix = squared
        return squared

    def compute_training_accuracy(self) -> tuple[float, float]:
        """Return the accuracy of the most probable next state on `counts`, and that of the majority state."""
        total = self.counts.sum()
        return self.counts.max(axis=1).sum() / total, self.counts.sum(axis=0).max() / total
