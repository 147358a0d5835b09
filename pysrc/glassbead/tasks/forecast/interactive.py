"""The page's task: the forecast, a replay of one smoother's fit, and a forecast from an earlier origin."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glassbead.engines.forecasting.fitting import SmootherFit, SmoothingProblem
from glassbead.engines.forecasting.methods import (
    DAMPED_TREND,
    Forecast,
    fit_baseline,
    fit_forecaster,
    is_too_short,
    prepare_problem,
)
from glassbead.kernels.runtime import Float64Array
from glassbead.model_selection.backtest import PRIOR_VARIANCE_FACTOR
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.forecast.settings import ForecastSettings
from glassbead.tasks.forecast.task import ForecastTask

if TYPE_CHECKING:
    from glassbead.serialization.archive import Archive

MAX_REPLAY_STEPS = 120
WEIGHT_NAMES = ("alpha", "beta", "gamma")
CURVE_POSITIONS = np.linspace(0, 1, 21)


class RewoundForecast(NamedTuple):
    """A forecast from the first `origin` values, and its mean absolute error beside the baseline's."""

    origin: int
    forecast: Forecast
    error: float
    baseline_error: float


class SmoothingExperiment:
    """The combination's first smoother, with weights that the user can override.

    Its weights are fractions: beta of alpha, and gamma of 1 - alpha. So all of the unit cube is stable.
    """

    def __init__(self, problem: SmoothingProblem) -> None:
        self.problem = problem
        self.best_fit = problem.search_weights(DAMPED_TREND)
        alpha, beta, gamma = self.best_fit.smoother.weights[:3].tolist()
        self.best_fractions = {"alpha": alpha, "beta": beta / alpha}
        if problem.periods[0] > 1:
            self.best_fractions["gamma"] = gamma / (1 - alpha) if alpha < 1 else 0.0

    def resolve_fractions(self, settings: ForecastSettings) -> dict[str, float]:
        overrides = {name: getattr(settings, name) for name in self.best_fractions}
        return self.best_fractions | {name: value for name, value in overrides.items() if value is not None}

    def evaluate(self, fractions: dict[str, float]) -> SmootherFit:
        weights, alpha = self.best_fit.smoother.weights.copy(), fractions["alpha"]
        weights[:3] = alpha, fractions["beta"] * alpha, fractions.get("gamma", 0) * (1 - alpha)
        weights[3] = min(weights[3], 1 - alpha)
        return self.problem.evaluate(DAMPED_TREND, weights)

    def compute_cost_curve(self, fractions: dict[str, float], name: str) -> Float64Array:
        """Return the root mean squared one-step error with the weight `name` at each of CURVE_POSITIONS."""
        return np.sqrt([self.evaluate(fractions | {name: value}).loss for value in CURVE_POSITIONS.tolist()])


class InteractiveForecastTask(ForecastTask):
    """The first series is ready at once. After the last series, each step advances the replay."""

    def __init__(self, settings: ForecastSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        self.replay_step_count = min(MAX_REPLAY_STEPS, self.dataset.values.shape[1])
        self.get_experiment = lru_cache(1)(self._create_experiment)
        super().step()

    @property
    def is_fitting(self) -> bool:
        return self.state.completed_count < self.series_count

    @property
    def done(self) -> bool:
        return not self.is_fitting and self.state.replay_step >= self.replay_step_count

    def step(self) -> None:
        if self.is_fitting:
            super().step()
        else:
            self.state.replay_step += 1

    def get_progress(self) -> float:
        return super().get_progress() if self.is_fitting else self.state.replay_step / self.replay_step_count

    def get_status(self) -> str:
        return (
            super().get_status()
            if self.is_fitting
            else f"Replay: step {self.state.replay_step} of {self.replay_step_count}"
        )

    def create_checkpoint(self) -> Archive | None:
        return super().create_checkpoint() if self.series_count > 1 else None

    def get_selected_index(self) -> int:
        names = self.dataset.series_names
        return names.index(self.settings.series) if self.settings.series in names else 0

    def compute_rewound_forecast(self, series_index: int) -> RewoundForecast | None:
        """Return the forecast from `settings.rewind` periods ago, fitted to the values before then alone."""
        values, seasonality = self.dataset.get_series(series_index), self.dataset.seasonality
        origin = max(2, len(values) - self.settings.rewind)
        if origin >= len(values):
            return None
        past, actual = values[:origin], values[origin : origin + self.horizon]
        forecaster = fit_forecaster(past, seasonality, self.settings.method)
        forecaster.interval_scale = PRIOR_VARIANCE_FACTOR**0.5
        forecast, baseline = (
            forecaster.forecast(self.horizon),
            fit_baseline(past, seasonality).forecast(self.horizon),
        )
        is_known = ~np.isnan(actual)
        error, baseline_error = (
            float(np.abs(actual - item.value[: len(actual)])[is_known].mean()) if is_known.any() else np.nan
            for item in (forecast, baseline)
        )
        return RewoundForecast(origin, forecast, error, baseline_error)

    def _create_experiment(self, series_index: int) -> SmoothingExperiment | None:
        values, seasonality = self.dataset.get_series(series_index), self.dataset.seasonality
        return (
            None
            if is_too_short(values, seasonality)
            else SmoothingExperiment(prepare_problem(values, seasonality))
        )
