"""The Gaussian process and Bayesian proposals."""

import math

import numpy as np
import pytest

from glassbead.engines.optimisers import gaussian_process
from glassbead.engines.optimisers.bayesian import CostModel, propose_points
from glassbead.engines.optimisers.gaussian_process import GaussianProcess
from glassbead.engines.optimisers.space import Parameter, SearchSpace

SQUARE = SearchSpace([Parameter("x"), Parameter("y")])


def make_data(count=25):
    rng = np.random.default_rng(0)
    points = rng.random((count, 2))
    return points, np.sin(6 * points[:, 0]) + 0.05 * rng.normal(size=count)


@pytest.mark.native
@pytest.mark.slow
def test_posterior_and_hyperparameters_match_scikit_learn(monkeypatch):
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    monkeypatch.setattr(gaussian_process, "FIT_ITERATIONS", 200)
    for name in ("LENGTH_SCALE", "SIGNAL_VARIANCE", "ADDITIVE_VARIANCE", "NOISE_VARIANCE"):
        monkeypatch.setattr(gaussian_process, f"{name}_PRIOR", (0.3, 1e6))
    points, targets = make_data(40)
    targets += np.cos(5 * points[:, 1]) + 0.5 * np.sin(9 * points.prod(axis=1))
    process = GaussianProcess(points, targets, np.zeros(2, bool))

    def fit_oracle(hyperparameters):
        *length_scales, signal_variance, additive_variance, noise_variance = hyperparameters

        def compute_additive_covariance(first, second, **_):
            return additive_variance * np.mean(1 / (1 + 4 * ((first - second) / length_scales) ** 2))

        kernel = signal_variance * kernels.Matern(length_scales, nu=2.5)
        kernel += kernels.PairwiseKernel(metric=compute_additive_covariance)
        oracle = GaussianProcessRegressor(kernel, alpha=noise_variance, optimizer=None)
        return oracle.fit(points, targets - process.prior_mean)

    hyperparameters = np.array(
        [*process.length_scales, process.signal_variance, process.additive_variance, process.noise_variance]
    )
    oracle = fit_oracle(hyperparameters)
    query_points = np.random.default_rng(1).random((9, 2))
    expected_means, expected_deviations = oracle.predict(query_points, return_std=True)
    means, deviations = process.predict(query_points)
    assert means == pytest.approx(expected_means + process.prior_mean)
    assert deviations == pytest.approx(expected_deviations)
    for step in np.vstack([np.eye(5), -np.eye(5)]):
        neighbour = fit_oracle(hyperparameters * np.exp(0.02 * step))
        assert neighbour.log_marginal_likelihood_value_ < oracle.log_marginal_likelihood_value_ + 1e-6


def test_expected_improvement_matches_sampling():
    points, costs = make_data(8)
    model = CostModel(SQUARE, points, costs)
    query_points = np.random.default_rng(1).random((20, 2))
    means, deviations = model.process.predict(query_points)
    samples = means + deviations * np.random.default_rng(2).normal(size=(50_000, 1))
    expected = np.maximum(model.process.predict(points)[0].min() - samples, 0).mean(axis=0)
    assert np.exp(model.compute_log_improvement(query_points)) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("is_descriptive", [False, True])
def test_predicted_costs_invert_warping(is_descriptive):
    points = np.random.default_rng(0).random((30, 2))
    costs = np.exp(5 * points[:, 0])
    model = CostModel(SQUARE, points, costs, is_descriptive=is_descriptive)
    assert model.predict_costs(points) == pytest.approx(costs, rel=0.1, abs=0.1)


@pytest.mark.parametrize("outlier_cost", [1e12, math.inf])
def test_diverged_or_failed_trial_does_not_hide_minimum(outlier_cost):
    points = np.random.default_rng(0).random((20, 2))
    costs = np.where(points[:, 0] > 0.8, outlier_cost, ((points - 0.4) ** 2).sum(axis=1))
    assert propose_points(SQUARE, points, costs, points[:0], 1, seed=0)[0] == pytest.approx(0.4, abs=0.1)


def test_single_successful_trial_is_modelled():
    points = np.random.default_rng(0).random((6, 2))
    costs = np.array([3.0] + [math.inf] * 5)
    assert np.isfinite(propose_points(SQUARE, points, costs, points[:0], 3, seed=0)).sum() == 6


def test_effects_distinguish_unused_parameter():
    points, costs = make_data()
    used_effect, unused_effect = CostModel(SQUARE, points, costs).estimate_effects(points[costs.argmin()])
    assert used_effect == pytest.approx(2, abs=0.4) and unused_effect < 0.2


def test_batch_points_are_separated():
    points, costs = make_data(8)
    batch = propose_points(SQUARE, points, costs, points[:0], 4, seed=0)
    assert (np.linalg.norm(batch[:, None] - batch, axis=2) + np.eye(4)).min() > 0.02


@pytest.mark.parametrize("cost_scale", [0, 1, math.inf])
def test_discrete_space_is_exhausted_without_repeats(cost_scale):
    space = SearchSpace([Parameter("n", values=range(5)), Parameter("c", values=["a", "b", "c"])])
    points = np.zeros((0, 2))
    while len(batch := propose_points(space, points, cost_scale * points[:, 0], points[:0], 4, seed=0)):
        points = np.vstack([points, batch])
    assert len(points) == len({tuple(space.decode_point(point).values()) for point in points}) == 15
