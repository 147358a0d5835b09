"""The rolling-origin backtest: refit on the past alone, and score the forecast against what followed."""

from typing import NamedTuple

import numpy as np

from glassbead.engines.forecasting.fitting import Seasonality
from glassbead.engines.forecasting.methods import (
    MIN_VALUE_COUNT,
    NORMAL_QUANTILE,
    Forecaster,
    fit_baseline,
    fit_forecaster,
)
from glassbead.kernels.runtime import Float64Array

MAX_ORIGIN_COUNT = 4
# The interval's variance factor is a weighted mean of a prior and the backtest's. Both were tuned on M3.
PRIOR_VARIANCE_FACTOR = 1.3
BACKTEST_WEIGHT = 0.25
MAX_STANDARD_ERROR = 6.0  # limits the effect of an outlier


class BacktestScore(NamedTuple):
    """Mean absolute errors of the method and the baseline; NaN if the series is too short to test.

    `coverage` is the share of the values that were inside the interval before it was calibrated.
    """

    error: float = np.nan
    baseline: float = np.nan
    coverage: float = np.nan
    origin_count: int = 0
    horizon: int = 0


def select_origins(values: Float64Array, seasonality: Seasonality, horizon: int) -> tuple[list[int], int]:
    """Return the lengths of the training sets, longest first, and the horizon that fits after them."""
    known = np.flatnonzero(~np.isnan(values))
    count = int(known[-1]) + 1
    longest_period = max(seasonality.restrict_to_length(count - 1).periods, default=1)
    min_length = max(2 * longest_period, count // 2, min(MIN_VALUE_COUNT, count - 1), int(known[0]) + 1, 2)
    horizon = min(horizon, count - min_length)
    if horizon < 1:
        return [], 0
    stride = max(1, horizon // 2)
    return list(range(count - horizon, min_length - 1, -stride)[:MAX_ORIGIN_COUNT]), horizon


def fit_and_backtest(
    values: Float64Array, seasonality: Seasonality, method: str, horizon: int
) -> tuple[Forecaster, BacktestScore]:
    """Return the method fitted to all of `values`, with intervals calibrated by its backtest."""
    forecaster = fit_forecaster(values, seasonality, method)
    forecaster.interval_scale = PRIOR_VARIANCE_FACTOR**0.5
    origins, horizon = select_origins(values, seasonality, horizon)
    if not origins:
        return forecaster, BacktestScore()
    columns = []
    for origin in origins:
        past, actual = values[:origin], values[origin : origin + horizon]
        fitted = fit_forecaster(past, seasonality, forecaster.method)
        mean, deviation = fitted.compute_moments(horizon)
        mean = np.maximum(mean, 0) if fitted.non_negative else mean
        baseline = fit_baseline(past, seasonality).compute_moments(horizon)[0]
        columns.append(np.array([actual - mean, actual - baseline, deviation])[:, ~np.isnan(actual)])
    errors, baseline_errors, deviations = np.abs(np.concatenate(columns, axis=1))
    standard_errors = errors / np.maximum(deviations, 1e-9 * np.nanmax(np.abs(values)) + 1e-200)
    variance_factor = np.mean(np.minimum(standard_errors, MAX_STANDARD_ERROR) ** 2)
    coverage = float(np.mean(standard_errors <= NORMAL_QUANTILE * forecaster.interval_scale))
    forecaster.interval_scale = float(
        np.sqrt((1 - BACKTEST_WEIGHT) * PRIOR_VARIANCE_FACTOR + BACKTEST_WEIGHT * variance_factor)
    )
    score = BacktestScore(
        float(errors.mean()), float(baseline_errors.mean()), coverage, len(origins), horizon
    )
    return forecaster, score
