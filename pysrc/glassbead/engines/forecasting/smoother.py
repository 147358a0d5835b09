"""A fitted smoothing model. Every method is this recursion, with other weights and another initial state."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from glassbead.kernels.runtime import Float64Array
from glassbead.kernels.smoothing import SEASON_OFFSET, TRACE_WIDTH, filter_values


def compute_fourier_terms(indices: Float64Array, year_length: float, term_count: int) -> Float64Array:
    """Return one row per index: the sine and cosine of each harmonic of the year, in turn."""
    angles = np.outer(indices * (2 * np.pi / year_length), np.arange(1, term_count // 2 + 1))
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(indices), term_count)


@dataclass(eq=False, repr=False)
class Smoother:
    """Level, damped trend, two seasons, a fixed annual curve and autocorrelated errors.

    Attributes:
        multiplicative: Whether the seasons and the errors are proportional to the level.
        periods: The lengths of the two seasons; 1 for an absent one.
        weights: See `glassbead.kernels.smoothing`, which also describes `state`.
        next_index: The index in the series of the next value.
        sigma: The standard deviation of the one-step error; relative, if `multiplicative`.
        annual_coefficients: The Fourier coefficients of the annual curve, or of its logarithm.
        year_length: The number of steps in a year.
    """

    multiplicative: bool
    periods: tuple[int, int]
    weights: Float64Array
    state: Float64Array
    next_index: int
    sigma: float
    annual_coefficients: Float64Array
    year_length: float

    def observe_values(self, values: Float64Array) -> tuple[Self, Float64Array]:
        """Return the smoother after `values`, and its prediction of each. NaN is a missing value."""
        count, annual = len(values), None
        if len(self.annual_coefficients):
            indices = np.arange(count, dtype=float) + self.next_index
            terms = compute_fourier_terms(indices, self.year_length, len(self.annual_coefficients))
            annual = terms @ self.annual_coefficients
            values = values / np.exp(annual) if self.multiplicative else values - annual
        state = self.state.copy()
        predictions = self._run_filter(values, self.multiplicative, state)
        if annual is not None:
            predictions = predictions * np.exp(annual) if self.multiplicative else predictions + annual
        return replace(self, state=state, next_index=self.next_index + count), predictions

    def forecast(self, horizon: int) -> tuple[Float64Array, Float64Array]:
        """Return the mean and the variance of each of the next `horizon` values."""
        values = np.full(horizon, np.nan)
        means = self.observe_values(values)[1]
        # The variance accumulates the squared response to one unit error.
        values[0] = 1.0
        response = self._run_filter(values, False, np.zeros(SEASON_OFFSET + sum(self.periods)))
        response[0] = 1.0
        variances = np.cumsum(response**2) * self.sigma**2
        return means, variances * means**2 if self.multiplicative else variances

    def _run_filter(self, values: Float64Array, multiplicative: bool, state: Float64Array) -> Float64Array:
        trace = np.empty((len(values), TRACE_WIDTH))
        filter_values(
            values, len(values), self.next_index, *self.periods, multiplicative, self.weights, state, trace
        )
        return trace[:, 0]
