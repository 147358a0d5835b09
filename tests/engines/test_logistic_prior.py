"""Logistic regression with a prior mean and a temperature."""

import numpy as np

from glassbead.engines.supervised.logistic_prior import (
    MAX_SCORE_SCALE,
    PRIOR_PENALTY_FACTOR,
    PriorLogisticRegression,
)
from glassbead.engines.supervised.losses import LogLoss
from glassbead.engines.supervised.sparse_matrix import FeatureMatrix


def train_learner(l2_penalty):
    rng, loss = np.random.default_rng(0), LogLoss(3)
    inputs, prior_weights = rng.normal(size=(30, 5)), rng.normal(size=(4, 3))
    targets = loss.encode_targets(np.arange(24) % 3)
    learner = PriorLogisticRegression(FeatureMatrix(inputs), targets, loss, rng, l2_penalty, prior_weights)
    while not learner.done:
        learner.step()
    return learner, inputs, prior_weights


def test_weights_minimise_the_loss_plus_the_distance_from_the_prior():
    learner, inputs, prior_weights = train_learner(2.0)
    ((weights, biases),) = learner.get_parameters().layers
    exponentials = np.exp(inputs[:24] @ weights + biases)
    errors = exponentials / exponentials.sum(axis=1, keepdims=True) - learner.targets
    penalty_gradient = 2.0 * np.vstack([PRIOR_PENALTY_FACTOR * (weights[:4] - prior_weights), weights[4:]])
    np.testing.assert_allclose(inputs[:24].T @ errors, -penalty_gradient, atol=1e-3)


def test_parameters_include_the_temperature():
    learner, inputs, _ = train_learner(None)
    assert learner.score_scale == MAX_SCORE_SCALE
    np.testing.assert_allclose(
        learner.get_parameters()(inputs), learner.compute_scores(slice(None)), atol=1e-9
    )
