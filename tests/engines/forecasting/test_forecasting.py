import numpy as np
import pytest

from glassbead.engines.forecasting.decomposition import find_outliers
from glassbead.engines.forecasting.fitting import Seasonality, SmootherSpec, SmoothingProblem
from glassbead.engines.forecasting.methods import METHOD_SPECS, fit_forecaster
from glassbead.engines.forecasting.smoother import Smoother
from glassbead.engines.forecasting.time_grid import infer_grid
from glassbead.model_selection.backtest import fit_and_backtest, select_origins

MONTHLY = Seasonality((12,))


def create_monthly_values(count, seed=0, noise=2.0):
    steps = np.arange(count)
    return 100 + steps + 20 * np.sin(steps * np.pi / 6) + np.random.default_rng(seed).normal(0, noise, count)


def run_textbook_holt_winters(values, level, trend, season, multiplicative):
    """The component form, with alpha 0.3, beta* 0.2, gamma 0.1 and damping 0.9."""
    season, predictions = list(season), []
    for value in values:
        base, term = level + 0.9 * trend, season.pop(0)
        predictions.append(base * term if multiplicative else base + term)
        new_level = 0.3 * (value / term if multiplicative else value - term) + 0.7 * base
        trend, level = 0.2 * (new_level - level) + 0.8 * 0.9 * trend, new_level
        season.append(0.1 * (value / base if multiplicative else value - base) + 0.9 * term)
    return predictions


@pytest.mark.parametrize("multiplicative", [False, True])
def test_recursion_matches_textbook_holt_winters(kernel_mode, multiplicative):
    values, season = create_monthly_values(30), [0.9, 1.2, 0.8, 1.1]
    state = np.array([100, 1, 0, *season, float(multiplicative)])
    smoother = Smoother(
        multiplicative, (4, 1), np.array([0.3, 0.06, 0.1, 0, 0.9, 0]), state, 0, 1, np.empty(0), 0
    )
    expected = run_textbook_holt_winters(values, 100, 1, season, multiplicative)
    assert smoother.observe_values(values)[1] == pytest.approx(expected)
    assert smoother.observe_values(values[:7])[0].observe_values(values[7:])[1] == pytest.approx(expected[7:])


def test_variance_matches_closed_form_of_simple_smoothing():
    smoother = Smoother(False, (1, 1), np.array([0.4, 0, 0, 0, 1, 0]), np.zeros(5), 0, 3, np.empty(0), 0)
    assert smoother.forecast(5)[1] == pytest.approx(9 * (1 + 0.4**2 * np.arange(5)))


def test_search_matches_a_fine_grid(kernel_mode):
    rng = np.random.default_rng(1)
    problem = SmoothingProblem(np.cumsum(rng.normal(size=80)) + rng.normal(size=80), Seasonality(), False)
    spec = SmootherSpec(0)
    losses = [
        problem.evaluate(spec, np.array([alpha, 0, 0, 0, 1, 0])).loss for alpha in np.linspace(0.02, 1, 99)
    ]
    assert problem.search_weights(spec).loss == pytest.approx(min(losses), rel=1e-3)


@pytest.mark.parametrize("method", METHOD_SPECS)
def test_method_recovers_trend_and_season_despite_gaps_and_an_outlier(method):
    values = create_monthly_values(96)
    values[[20, 21, 70]], values[90] = np.nan, 5000
    assert find_outliers(values, 12).tolist() == [90]
    forecast = fit_forecaster(values, MONTHLY, method).forecast(12)
    assert np.abs(forecast.value - create_monthly_values(108, noise=0)[96:]).mean() < 5


def test_recurring_peak_is_not_an_outlier():
    values = create_monthly_values(60)
    values[11::12] *= 4
    assert find_outliers(values, 12).tolist() == []


def test_daily_forecast_follows_weekly_and_annual_seasons():
    days = np.arange(1500 + 180)
    expected = 100 + 20 * (days % 7 > 4) + 40 * np.sin(2 * np.pi * days / 365.25)
    values = expected[:1500] + np.random.default_rng(0).normal(0, 3, 1500)
    forecast = fit_forecaster(values, Seasonality((7,), 365.25), "combination").forecast(180)
    assert np.abs(forecast.value - expected[1500:]).mean() < 3


def test_backtest_scores_only_forecasts_from_the_past():
    values = create_monthly_values(72)
    score = fit_and_backtest(values, MONTHLY, "theta", 12)[1]
    assert select_origins(values, MONTHLY, 12) == ([60, 54, 48, 42], 12)
    errors, baseline_errors = [], []
    for origin in (60, 54, 48, 42):
        actual = values[origin : origin + 12]
        errors.append(actual - fit_forecaster(values[:origin], MONTHLY, "theta").forecast(12).value)
        baseline_errors.append(actual - values[origin - 12 : origin])
    assert (score.error, score.baseline) == pytest.approx(
        (np.abs(errors).mean(), np.abs(baseline_errors).mean())
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_irregular_series_gets_finite_ordered_non_negative_forecast(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.choice([1, 2, 3, 7, 13, 24, 25, 60]))
    values = [
        rng.poisson(0.3, count), np.full(count, 5), np.zeros(count), np.arange(count)[::-1], np.exp(rng.normal(0, 6, count)),
    ][seed % 5].astype(float)  # fmt: skip
    values[1:][rng.random(count - 1) < rng.choice([0, 0.2, 0.7])] = np.nan
    value, low, high = fit_and_backtest(values, MONTHLY, "combination", 12)[0].forecast(30)
    assert np.isfinite(high).all() and (low >= 0).all() and (low <= value).all() and (value <= high).all()


def test_times_beyond_32_bits_round_trip():
    seconds = np.datetime64("2040-01-02T00:00:00").astype(np.int64) + 3600 * np.arange(400, dtype=np.int64)
    grid, times, _ = infer_grid(seconds)
    assert grid.get_seasonality().periods == (24, 168)
    assert grid.format_times(int(grid.to_indices(times)[0][0]), 1) == ["2040-01-02T00:00:00"]
