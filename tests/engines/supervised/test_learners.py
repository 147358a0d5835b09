"""The losses, logistic regression and the learners' interface, against naive versions and scikit-learn."""

import copy

import numpy as np
import pytest

from glassbead.engines.supervised.boosting import BoostingParameters, GradientBoosting
from glassbead.engines.supervised.decision_tree import DecisionTree
from glassbead.engines.supervised.logistic import LogisticRegression
from glassbead.engines.supervised.losses import LogLoss, SquaredError
from glassbead.engines.supervised.mlp_trainer import MLPTrainer
from glassbead.engines.supervised.sparse_matrix import FeatureMatrix, SparseRows
from glassbead.engines.supervised.tree_builder import GrowthLimits, TreeBuilder
from glassbead.engines.supervised.trees import SplitValues

ALL_ROWS = slice(None)
IS_CATEGORICAL = [False, False, False, True]


def generate_features(row_count, class_count, seed=0):
    """Return two numbers, a count and a category, and a class for each row. Features 1 and 3 have NaNs."""
    rng = np.random.default_rng(seed)
    values = np.vstack([rng.normal(size=(2, row_count)).round(2), rng.integers(0, 5, (2, row_count))])
    score = values[0] * values[1] + (values[3] == 2) + values[2] / 4 + rng.normal(0, 0.2, row_count)
    values[1, rng.random(row_count) < 0.15] = values[3, rng.random(row_count) < 0.1] = np.nan
    return values, np.argsort(np.argsort(score)) * class_count // row_count


@pytest.mark.parametrize("loss", [LogLoss(2), LogLoss(4), SquaredError(1, 2)])
def test_loss_derivatives_match_finite_differences(loss):
    scores = np.random.default_rng(0).normal(size=(6, loss.output_count))
    targets, predictions = loss.encode_targets(np.arange(6) % 2), loss.apply_inverse_link(scores)
    for output, delta in enumerate(np.eye(loss.output_count) * 1e-4):
        lower, middle, upper = (
            loss.compute_losses(loss.apply_inverse_link(scores + sign * delta), targets)
            for sign in (-1, 0, 1)
        )
        assert (upper - lower) / 2e-4 == pytest.approx((predictions - targets)[:, output], abs=1e-6)
        hessians = loss.compute_hessians(predictions)[:, output]
        assert (upper - 2 * middle + lower) / 1e-8 == pytest.approx(hessians, abs=1e-5)


def test_sparse_products_match_dense_products(kernel_mode):
    rng = np.random.default_rng(0)
    block = SparseRows(np.array([0, 3, 1, 0, 1, 2]), np.array([0, 2, 1, 0, 3, 0]), 5)
    matrix = FeatureMatrix(rng.normal(size=(6, 2)), [block, block.take(np.array([4, 4, 0, 1, 2, 3]))])
    dense, weights, errors = matrix.to_dense(), rng.normal(size=(12, 3)), rng.normal(size=(4, 3))
    assert dense[0, 7:] == pytest.approx(np.array([1, 1, 1, 0, 0]) / 3**0.5)
    assert matrix.multiply_weights(weights) == pytest.approx(dense @ weights, abs=1e-5)
    assert matrix.multiply_transposed(errors) == pytest.approx(dense[:4].T @ errors, abs=1e-5)


@pytest.mark.parametrize("method", ["linear", "tree", "boosting", "network"])
def test_deep_copy_of_learner_steps_identically(method):
    values, classes = generate_features(200, 3)
    loss, rng = LogLoss(3), np.random.default_rng(0)
    targets = loss.encode_targets(classes)
    matrix, builder = (
        FeatureMatrix(np.nan_to_num(values.T)),
        TreeBuilder(SplitValues(values), IS_CATEGORICAL, 200, 16),
    )
    parameters = BoostingParameters(
        learning_rate=0.1, limits=GrowthLimits(max_leaves=8, max_depth=3), row_fraction=0.6
    )
    learner = {
        "linear": lambda: LogisticRegression(matrix, targets, loss, rng),
        "tree": lambda: DecisionTree(builder, targets, loss, 9, 1),
        "boosting": lambda: GradientBoosting(builder, targets, loss, rng, parameters),
        "network": lambda: MLPTrainer(matrix.to_dense(), targets, loss, rng, [5], "relu", 0.01),
    }[method]()
    learner.step()
    clone, initial_scores = copy.deepcopy(learner), learner.compute_scores(ALL_ROWS)
    for instance in learner, learner, clone, clone:
        instance.step()
    assert (clone.compute_scores(ALL_ROWS) == learner.compute_scores(ALL_ROWS)).all()
    assert (initial_scores != learner.compute_scores(ALL_ROWS)).any()


@pytest.mark.native
@pytest.mark.parametrize("class_count", [2, 4])
def test_logistic_regression_matches_scikit_learn(class_count):
    from sklearn import linear_model

    values, classes = generate_features(300, class_count)
    inputs, loss = np.nan_to_num(values.T), LogLoss(class_count)
    learner = LogisticRegression(
        FeatureMatrix(inputs), loss.encode_targets(classes), loss, np.random.default_rng(0), 2.0
    )
    for _ in range(150):
        learner.step()
    reference = linear_model.LogisticRegression(alpha=2.0, tol=1e-10, max_iter=1000).fit(inputs, classes)
    assert learner.done
    actual = loss.compute_probabilities(learner.get_parameters()(inputs))
    assert actual == pytest.approx(reference.predict_proba(inputs), abs=1e-4)
