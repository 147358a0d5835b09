"""The forecasting methods. Each is the mean of one or more smoothers."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from glassbead.engines.forecasting.decomposition import fill_gaps, find_outliers
from glassbead.engines.forecasting.fitting import Seasonality, SmootherSpec, SmoothingProblem
from glassbead.engines.forecasting.smoother import Smoother
from glassbead.kernels.runtime import Float64Array

# The bounds, and the members of the combination, were selected on the M3 competition's series.
DAMPED_TREND = SmootherSpec(1.0, beta=(0.0, 1.0), damping=(0.8, 0.98))
AUTOCORRELATED = SmootherSpec(1.0, beta=(0.0, 0.3), damping=(0.9, 0.98), autocorrelation=(-0.5, 0.9))
ADAPTIVE_SEASON = SmootherSpec(1.0, alpha=(0.05, 0.6), gamma=(0.3, 1.0))
#: Theta is simple smoothing of the seasonally adjusted series, with half of its slope as drift.
THETA = SmootherSpec(0.5, alpha=(0.1, 1.0), gamma=(0.0, 0.0))
#: The least-squares trend and fixed calendar terms, with a correction for persistent residuals.
REGRESSION = SmootherSpec(1.0, alpha=(0.0, 0.05), gamma=(0.0, 0.0), autocorrelation=(0.0, 0.98))
METHOD_SPECS = {
    "combination": (DAMPED_TREND, AUTOCORRELATED, ADAPTIVE_SEASON, THETA, REGRESSION),
    "smoothing": (DAMPED_TREND, AUTOCORRELATED, ADAPTIVE_SEASON),
    "theta": (THETA,),
    "regression": (REGRESSION,),
}
BASELINE_METHOD = "last-season"
MIN_VALUE_COUNT = 7  # for any method but the baseline
NORMAL_QUANTILE = 1.96


class Forecast(NamedTuple):
    """The expected values and their 95% interval."""

    value: Float64Array
    low: Float64Array
    high: Float64Array


@dataclass(eq=False, repr=False)
class Forecaster:
    """A fitted method. `interval_scale` multiplies the width of the intervals."""

    method: str
    smoothers: list[Smoother]
    non_negative: bool
    interval_scale: float = 1.0

    def observe_values(self, values: Float64Array) -> Self:
        """Return the forecaster after the next `values`, with the same weights."""
        smoothers = [smoother.observe_values(values)[0] for smoother in self.smoothers]
        return replace(self, smoothers=smoothers, non_negative=self.non_negative and not (values < 0).any())

    def compute_moments(self, horizon: int) -> tuple[Float64Array, Float64Array]:
        """Return the mean and the standard deviation of the mixture of the smoothers' forecasts."""
        means, variances = np.array([smoother.forecast(horizon) for smoother in self.smoothers]).swapaxes(
            0, 1
        )
        return means.mean(axis=0), np.sqrt(variances.mean(axis=0) + means.var(axis=0))

    def forecast(self, horizon: int) -> Forecast:
        mean, deviation = self.compute_moments(horizon)
        margin = NORMAL_QUANTILE * self.interval_scale * deviation
        if self.non_negative:
            mean = np.maximum(mean, 0)
            return Forecast(mean, np.maximum(mean - margin, 0), mean + margin)
        return Forecast(mean, mean - margin, mean + margin)


def fit_forecaster(values: Float64Array, seasonality: Seasonality, method: str) -> Forecaster:
    """Fit `method`, or the baseline if the series is too short. At least one value must be known."""
    if method == BASELINE_METHOD or is_too_short(values, seasonality):
        return fit_baseline(values, seasonality)
    problem = prepare_problem(values, seasonality)
    smoothers = [problem.search_weights(spec).smoother for spec in METHOD_SPECS[method]]
    return Forecaster(method, smoothers, not (values < 0).any())


def prepare_problem(values: Float64Array, seasonality: Seasonality) -> SmoothingProblem:
    """Remove the outliers, and return the additive or the multiplicative problem, whichever fits better."""
    seasonality = seasonality.restrict_to_length(len(values))
    values = values.copy()
    values[find_outliers(values, max(seasonality.periods, default=1))] = np.nan
    modes = [False, True] if np.nanmin(values) > 0 else [False]
    problems = [SmoothingProblem(values, seasonality, multiplicative) for multiplicative in modes]
    probe = SmootherSpec(0.5, alpha=(0.1, 1.0))
    return min(problems, key=lambda problem: problem.search_weights(probe).deviance)


def is_too_short(values: Float64Array, seasonality: Seasonality) -> bool:
    """Return whether there are too few values to fit, or a visible season that has not yet occurred twice."""
    if np.count_nonzero(~np.isnan(values)) < MIN_VALUE_COUNT:
        return True
    period = min(seasonality.periods, default=1)
    if not period + 1 < len(values) < 2 * period:
        return False
    filled = fill_gaps(values)
    lags = np.linspace(1, period, min(period, 24)).round().astype(int)
    errors = [np.abs(filled[period:] - filled[period - lag : -lag]).mean() for lag in lags]
    return bool(errors[-1] < 0.8 * np.mean(errors))


def fit_baseline(values: Float64Array, seasonality: Seasonality) -> Forecaster:
    """Repeat the longest complete season or, if there is none, the last value."""
    period = max((period for period in seasonality.periods if period <= len(values)), default=1)
    filled = fill_gaps(values, period)
    errors = (filled[period:] - filled[:-period]) if len(values) > period + 1 else np.diff(filled)
    sigma = float(np.sqrt(np.mean(errors**2))) if len(errors) else abs(float(filled[0]))
    sigma *= 1 + 2 / max(1, len(errors))  # approximates Student's t
    weights = np.array([0.0, 0.0, 1.0, 0.0, 1.0, 0.0])  # each value replaces its seasonal term
    state = np.concatenate([np.zeros(3), filled[:period], [0.0]])
    smoother = Smoother(False, (period, 1), weights, state, 0, sigma, np.empty(0), 0.0).observe_values(
        values
    )[0]
    return Forecaster(BASELINE_METHOD, [smoother], not (values < 0).any())
