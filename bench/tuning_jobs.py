"""Ten real tuning jobs, each small enough that a call takes a few milliseconds.

A job is a deterministic function whose defaults are its ranges. The data sets ship with scikit-learn.
"""
# ruff: noqa: B006

import inspect
import lzma
from functools import cache

import lightgbm
import numpy as np
from sklearn import (
    datasets,
    decomposition,
    kernel_ridge,
    linear_model,
    metrics,
    neighbors,
    neural_network,
    preprocessing,
    svm,
    tree,
)


@cache
def load_split(name, training_count):
    """Return standardised training inputs, their targets, and the same for up to 300 other rows."""
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))[: training_count + 300]
    x, y = preprocessing.scale(x)[order], y[order]
    return x[:training_count], y[:training_count], x[training_count:], y[training_count:]


def compute_test_error(model, name, training_count):
    """Return the RMSE of a regressor, or the error rate of a classifier."""
    x, y, test_x, test_y = load_split(name, training_count)
    predictions = model.fit(x, y).predict(test_x)
    if name == "diabetes":
        return float(np.sqrt(np.mean((predictions - test_y) ** 2)))
    return float(np.mean(predictions != test_y))


def predict_with_lightgbm(name, **options):
    x, y, test_x, test_y = load_split(name, 200)
    options |= {"verbose": -1, "num_threads": 1, "max_bin": 15, "force_col_wise": True}
    booster = lightgbm.train(options, lightgbm.Dataset(x, y), 20, keep_training_booster=True)
    return booster.predict(test_x, num_threads=1), test_y


def tune_boosted_regressor(
    eta=(1e-3, 1, "log"),
    num_leaves=range(2, 32),
    min_data=range(1, 80),
    feature_fraction=(0.1, 1),
    lambda_l2=(1e-3, 1e3, "log"),
):
    predictions, expected = predict_with_lightgbm("diabetes", **locals())
    return float(np.sqrt(np.mean((predictions - expected) ** 2)))


def tune_support_vector_classifier(
    C=(1e-3, 1e3, "log"),
    gamma=(1e-5, 10, "log"),
    kernel=["rbf", "poly", "sigmoid"],
    degree=range(2, 6),
    coef0=(-1, 2),
):
    return compute_test_error(svm.SVC(**locals(), max_iter=2000), "digits", 120)


def tune_decision_tree(
    max_depth=range(1, 16),
    min_samples_leaf=range(1, 60),
    max_features=(0.1, 1),
    ccp_alpha=(1e-2, 1e3, "log"),
    splitter=["best", "random"],
):
    return compute_test_error(tree.DecisionTreeRegressor(**locals(), random_state=0), "diabetes", 250)


def tune_stochastic_gradient_descent(
    alpha=(1e-6, 10, "log"),
    eta0=(1e-5, 1, "log"),
    l1_ratio=(0, 1),
    learning_rate=["constant", "invscaling", "optimal"],
    loss=["squared_error", "huber", "epsilon_insensitive"],
    max_iter=range(1, 30),
):
    model = linear_model.SGDRegressor(**locals(), penalty="elasticnet", tol=None, random_state=0)
    return compute_test_error(model, "diabetes", 200)


def tune_kernel_ridge(
    alpha=(1e-5, 1e3, "log"),
    gamma=(1e-4, 10, "log"),
    kernel=["rbf", "laplacian", "poly"],
    degree=range(1, 5),
):
    return compute_test_error(kernel_ridge.KernelRidge(**locals()), "diabetes", 120)


def tune_boosted_classifier(
    eta=(1e-2, 2, "log"),
    max_depth=range(1, 7),
    min_data=range(1, 80),
    feature_fraction=(0.05, 1),
    lambda_l1=(1e-3, 30, "log"),
    lambda_l2=(1e-3, 100, "log"),
    extra_trees=[False, True],
):
    probabilities, expected = predict_with_lightgbm("breast_cancer", **locals(), objective="binary")
    return metrics.log_loss(expected, probabilities)


def tune_support_vector_regressor(
    C=(1e-2, 1e4, "log"),
    gamma=(1e-4, 10, "log"),
    epsilon=(0.1, 100, "log"),
    kernel=["rbf", "sigmoid", "poly"],
):
    return compute_test_error(svm.SVR(**locals(), max_iter=3000), "diabetes", 150)


def tune_nearest_neighbours(
    components=range(2, 60),
    whiten=[False, True],
    neighbour_count=range(1, 40),
    weights=["uniform", "distance"],
    metric=["euclidean", "manhattan", "cosine"],
):
    x, y, test_x, test_y = load_split("digits", 150)
    projection = decomposition.PCA(components, whiten=whiten, svd_solver="full").fit(x)
    model = neighbors.KNeighborsClassifier(neighbour_count, weights=weights, metric=metric, algorithm="brute")
    return 1 - model.fit(projection.transform(x), y).score(projection.transform(test_x), test_y)


def tune_neural_network(
    hidden_layer_sizes=range(2, 48),
    learning_rate_init=(1e-4, 1, "log"),
    alpha=(1e-5, 10, "log"),
    beta_1=(0, 0.99),
    activation=["relu", "tanh", "logistic"],
):
    model = neural_network.MLPClassifier(**locals(), max_iter=8, random_state=0)
    x, y, test_x, test_y = load_split("digits", 150)
    return metrics.log_loss(test_y, model.fit(x, y).predict_proba(test_x))


def tune_compression(
    lc=range(5),
    lp=range(5),
    pb=range(5),
    nice_len=range(4, 274),
    mf=[lzma.MF_HC3, lzma.MF_HC4, lzma.MF_BT2, lzma.MF_BT4],
    mode=[lzma.MODE_FAST, lzma.MODE_NORMAL],
):
    """Return the size of a table under LZMA. The call fails where lc + lp is above 4."""
    filters = [{**locals(), "id": lzma.FILTER_LZMA2, "dict_size": 1 << 16}]
    data = load_split("wine", 178)[0].astype("f4").tobytes()
    return len(lzma.compress(data, lzma.FORMAT_RAW, filters=filters))


def get_ranges(job):
    return {name: parameter.default for name, parameter in inspect.signature(job).parameters.items()}


#: The optimiser's constants were chosen on these.
DEVELOPMENT_JOBS = [
    tune_boosted_regressor,
    tune_support_vector_classifier,
    tune_decision_tree,
    tune_stochastic_gradient_descent,
    tune_kernel_ridge,
]
HELD_OUT_JOBS = [
    tune_boosted_classifier,
    tune_support_vector_regressor,
    tune_nearest_neighbours,
    tune_neural_network,
    tune_compression,
]
