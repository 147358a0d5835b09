"""First estimates of a series' seasons, annual curve and outliers. NaN is a missing value."""

import numpy as np
from numpy.typing import NDArray

from glassbead.engines.forecasting.smoother import compute_fourier_terms
from glassbead.kernels.runtime import Float64Array

ANNUAL_TERM_COUNT = 20
MAX_REGRESSION_YEARS = 6
MAD_TO_SIGMA = 1.4826
OUTLIER_SIGMAS = 8.0
MIN_OUTLIER_SAMPLE = 12
MAX_OUTLIER_FRACTION = 0.05  # More extreme values than this belong to the distribution.


def fill_gaps(values: Float64Array, period: int = 1) -> Float64Array:
    """Return `values` with each NaN interpolated, after allowing for the mean of its phase."""
    is_missing = np.isnan(values)
    if not is_missing.any():
        return values
    indices = np.arange(len(values))
    known = indices[~is_missing]
    centred = values[known] - values[known].mean()
    counts = np.bincount(known % period, minlength=period)
    season = (np.bincount(known % period, centred, period) / np.maximum(counts, 1))[indices % period]
    estimates = np.interp(indices, known, (values - season)[known]) + season
    return np.where(is_missing, np.clip(estimates, values[known].min(), values[known].max()), values)


def compute_moving_average(values: Float64Array, window: int) -> Float64Array:
    """Return the centred moving average, held constant over the first and last half window."""
    sums = np.concatenate([[0.0], np.cumsum(values)])
    means = (sums[window:] - sums[:-window]) / window
    if window % 2 == 0 and len(means) > 1:
        means = (means[1:] + means[:-1]) / 2
    centred: Float64Array = means[np.clip(np.arange(len(values)) - window // 2, 0, len(means) - 1)]
    return centred


def estimate_season(
    values: Float64Array, first_index: int, period: int, multiplicative: bool
) -> Float64Array:
    """Return each phase's term by classical decomposition, shrunk by the share that noise explains."""
    neutral = float(multiplicative)
    if period == 1:
        return np.full(1, neutral)
    trend = compute_moving_average(values, period)
    deviations = values / trend - 1 if multiplicative else values - trend
    interior = slice(period // 2, len(values) - period // 2) if len(values) >= 3 * period else slice(None)
    phases, deviations = ((np.arange(len(values)) + first_index) % period)[interior], deviations[interior]
    terms = np.bincount(phases, deviations, period) / np.bincount(phases, minlength=period)
    noise = np.square(deviations - terms[phases]).sum() / max(1, len(phases) - period)
    terms -= terms.mean()
    signal = np.square(terms).sum() / (period - 1) * len(phases) / period
    terms *= max(0.0, 1 - noise / signal) if signal > 0 else 0.0  # James-Stein
    return np.maximum(terms + neutral, 0.001) if multiplicative else terms


def fit_annual_curve(values: Float64Array, period: int, year_length: float) -> Float64Array:
    """Return the Fourier coefficients from a regression on them, the phase and a piecewise linear trend."""
    indices = np.flatnonzero(~np.isnan(values))
    indices = indices[indices > indices[-1] - MAX_REGRESSION_YEARS * year_length]
    targets = values[indices] - values[indices].mean()
    phases = indices % period
    targets -= (np.bincount(phases, targets) / np.maximum(np.bincount(phases), 1))[phases]
    stride = round(year_length / 365) | 1  # About one value a day is enough; an odd stride varies the hour.
    indices, targets = indices[::stride], targets[::stride]
    years = (indices[-1] - indices) / year_length
    hinges = np.maximum(years[:, None] - np.arange(max(1, int(years[0]))), 0)
    fourier = compute_fourier_terms(indices.astype(float), year_length, ANNUAL_TERM_COUNT)
    design = np.column_stack([fourier, np.ones(len(indices)), hinges])
    gram = design.T @ design + 1e-3 * np.eye(design.shape[1])
    coefficients = np.linalg.solve(gram, design.T @ targets)
    # Each harmonic is shrunk by the residuals' power at nearby frequencies, so a random walk gets no curve.
    residuals = targets - design @ coefficients
    harmonics = coefficients[:ANNUAL_TERM_COUNT].reshape(-1, 2)
    angles = np.outer(np.arange(len(harmonics) + 1) + 0.5, indices * (2 * np.pi / year_length))
    noise = ((np.sin(angles) @ residuals) ** 2 + (np.cos(angles) @ residuals) ** 2) * (2 / len(indices)) ** 2
    power = np.maximum(np.square(harmonics).sum(axis=1), 1e-300)
    shrunk: Float64Array = harmonics * np.maximum(0, 1 - (noise[1:] + noise[:-1]) / 2 / power)[:, None]
    return shrunk.ravel()


def compute_outlier_scores(values: Float64Array, period: int) -> Float64Array:
    """Return each value's signed distance from a robust trend and season, in robust standard deviations.

    The score is 0 where the previous or next season has a similar deviation, and if there is too little data.
    """
    count, is_missing = len(values), np.isnan(values)
    if count - is_missing.sum() < max(MIN_OUTLIER_SAMPLE, 2 * period + 1):
        return np.zeros(count)
    filled = fill_gaps(values, period)
    if np.mean(filled == 0) > 0.2:  # intermittent demand
        return np.zeros(count)
    if filled.min() >= 0:
        filled = np.log(filled + 0.05 * filled.mean())
    if period > 1:
        deviations = filled - compute_moving_average(filled, period)
        cycles = np.concatenate([deviations, np.full(-count % period, np.nan)]).reshape(-1, period)
        cycles.sort(axis=0)
        sizes, phases = (~np.isnan(cycles)).sum(axis=0), np.arange(period)
        filled = filled - np.resize(
            (cycles[(sizes - 1) // 2, phases] + cycles[sizes // 2, phases]) / 2, count
        )
    sigma = MAD_TO_SIGMA * np.quantile(np.abs(np.diff(filled)), 0.75) / 1.7 / np.sqrt(2)
    if sigma <= 1e-9 * np.abs(filled).max():
        return np.zeros(count)
    scores = np.where(is_missing, 0, filled - _compute_running_median(filled, 2)) / sigma
    # The median lags behind a trend at each end, so the end values are compared with their neighbours.
    for end, neighbour in ((0, 1), (-1, -2)):
        scores[end] = np.sign(scores[end]) * min(
            abs(scores[end]), abs(filled[end] - filled[neighbour]) / sigma
        )
    if period > 1:
        padded = np.concatenate([np.zeros(period), scores, np.zeros(period)])
        recurs = np.maximum(padded[: -2 * period] * scores, padded[2 * period :] * scores) > scores**2 / 3
        scores[recurs] = 0
    return scores


def find_outliers(values: Float64Array, period: int) -> NDArray[np.intp]:
    """Return the indices of isolated extreme values."""
    indices = np.flatnonzero(np.abs(compute_outlier_scores(values, period)) > OUTLIER_SIGMAS)
    return indices if len(indices) <= max(1, MAX_OUTLIER_FRACTION * len(values)) else indices[:0]


def _compute_running_median(values: Float64Array, radius: int) -> Float64Array:
    padded = np.concatenate([values[radius:0:-1], values, values[-2 : -radius - 2 : -1]])
    windows = np.stack([padded[offset : offset + len(values)] for offset in range(2 * radius + 1)], axis=1)
    medians: Float64Array = np.sort(windows, axis=1)[:, radius]
    return medians
