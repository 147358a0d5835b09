"""Fits a Smoother to a series, within the bounds that define a method."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glassbead.engines.forecasting.decomposition import (
    compute_moving_average,
    estimate_season,
    fill_gaps,
    fit_annual_curve,
)
from glassbead.engines.forecasting.smoother import Smoother, compute_fourier_terms
from glassbead.kernels.runtime import Float64Array
from glassbead.kernels.smoothing import TRACE_WIDTH, WEIGHT_COUNT, evaluate_weights, search_weights

type Bounds = tuple[float, float]
#: The recursion forgets, so it is fitted to the latest values only.
MIN_WINDOW_LENGTH, WINDOW_CYCLES = 750, 8
MIN_YEARS = 1.95  # for an annual curve


class Seasonality(NamedTuple):
    """Up to two season lengths, the shorter first; and the steps in a year, if it is a further season."""

    periods: tuple[int, ...] = ()
    year_length: float = 0.0

    def restrict_to_length(self, count: int) -> Seasonality:
        """Return the seasons that occur twice in `count` values."""
        periods = tuple(period for period in self.periods if 1 < period <= count / 2)
        return Seasonality(periods, self.year_length if count >= MIN_YEARS * self.year_length else 0.0)


class SmootherSpec(NamedTuple):
    """The bounds of each weight (see `decode_weights`), and the initial trend as a fraction of the slope."""

    slope_fraction: float
    alpha: Bounds = (0.02, 1.0)
    beta: Bounds = (0.0, 0.0)
    gamma: Bounds = (0.0, 1.0)
    damping: Bounds = (1.0, 1.0)
    autocorrelation: Bounds = (0.0, 0.0)


@dataclass(eq=False, repr=False)
class SmootherFit:
    """`trace` has the kernel's columns for each fitted value. A lower `deviance` is a better fit."""

    smoother: Smoother
    trace: Float64Array
    loss: float
    deviance: float


class SmoothingProblem:
    """A series prepared for fitting: its window, without the annual curve, and a rough final state."""

    def __init__(self, values: Float64Array, seasonality: Seasonality, multiplicative: bool) -> None:
        self.multiplicative = multiplicative
        self.year_length = seasonality.year_length
        first_period, second_period = (*seasonality.periods, 1, 1)[:2]
        self.periods = first_period, second_period
        longest_period = max(self.periods)
        window_length = max(MIN_WINDOW_LENGTH, WINDOW_CYCLES * longest_period)
        self.first_index = max(0, int(np.flatnonzero(~np.isnan(values))[-1]) + 1 - window_length)
        self.values = np.ascontiguousarray(values[self.first_index :])
        self.annual_coefficients, self.annual_curve = np.empty(0), np.zeros(len(self.values))
        if self.year_length:
            targets = np.log(values) if multiplicative else values
            self.annual_coefficients = fit_annual_curve(targets, longest_period, self.year_length)
            indices = np.arange(self.first_index, len(values), dtype=float)
            terms = compute_fourier_terms(indices, self.year_length, len(self.annual_coefficients))
            self.annual_curve = terms @ self.annual_coefficients
            self.values = (
                self.values / np.exp(self.annual_curve) if multiplicative else self.values - self.annual_curve
            )
        self.is_known = ~np.isnan(self.values)

        filled = adjusted = fill_gaps(self.values, longest_period)
        count, seasons = len(filled), []
        positions = np.arange(count)
        for period in self.periods:
            seasons.append(estimate_season(adjusted, self.first_index, period, multiplicative))
            season = seasons[-1][(positions + self.first_index) % period]
            adjusted = adjusted / season if multiplicative else adjusted - season
        centred = positions - (count - 1) / 2
        self.slope = float(centred @ adjusted / (centred @ centred))
        self._line_end = adjusted.mean() + self.slope * centred[-1]
        self._end_state = np.concatenate([[adjusted[-max(3, longest_period) :].mean(), 0.0, 0.0], *seasons])
        self.error_scales = np.ones(count)
        if multiplicative:
            self.error_scales = (
                adjusted / filled / compute_moving_average(adjusted, min(count, max(5, longest_period)))
            )
        self._log_scale = float(np.log(self.error_scales).mean()) - multiplicative * float(
            self.annual_curve.mean()
        )

    def search_weights(self, spec: SmootherSpec) -> SmootherFit:
        """Return the fit with the lowest one-step loss within the bounds of `spec`."""
        gammas = [spec.gamma if period > 1 else (0.0, 0.0) for period in self.periods]
        bounds = np.array([spec.alpha, spec.beta, *gammas, spec.damping, spec.autocorrelation], float)
        weights, point = np.empty(WEIGHT_COUNT), np.array([0.5, 0.25, 0.25, 0.25, 0.75, 0.5])
        search_weights(*self._build_arguments(spec, weights), bounds, point)
        return self.evaluate(spec, weights)

    def evaluate(self, spec: SmootherSpec, weights: Float64Array) -> SmootherFit:
        """Return the fit that has these weights."""
        arguments = self._build_arguments(spec, weights)
        loss = evaluate_weights(*arguments)
        state, trace = arguments[-2:]
        known_count = int(self.is_known.sum())
        parameter_count = 2 + bool(spec.slope_fraction) + sum(self.periods) - 2
        sigma = float(np.sqrt(loss / max(known_count - parameter_count, known_count / 3)))
        next_index = self.first_index + len(self.values)
        smoother = Smoother(
            self.multiplicative,
            self.periods,
            weights,
            state,
            next_index,
            sigma,
            self.annual_coefficients,
            self.year_length,
        )
        deviance = known_count * (np.log(max(loss, 1e-300) / known_count) - 2 * self._log_scale)
        return SmootherFit(smoother, trace, loss / known_count, float(deviance))

    def _build_arguments(
        self, spec: SmootherSpec, weights: Float64Array
    ) -> tuple[
        Float64Array,
        Float64Array,
        int,
        int,
        int,
        int,
        bool,
        Float64Array,
        Float64Array,
        Float64Array,
        Float64Array,
    ]:
        end_state, count = self._end_state.copy(), len(self.values)
        end_state[1] = spec.slope_fraction * self.slope
        if spec.alpha[0] == 0:  # The level may never adapt, so it starts on the least-squares line.
            end_state[0] = self._line_end
        return (
            self.values,
            self.error_scales,
            count,
            self.first_index,
            *self.periods,
            self.multiplicative,
            weights,
            end_state,
            np.empty_like(end_state),
            np.empty((count, TRACE_WIDTH)),
        )
