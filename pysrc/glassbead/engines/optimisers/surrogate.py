"""A quadratic surrogate model that ranks points without evaluating them (after Hansen's lq-CMA-ES, 2019)."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.optimisers.base import Array

if TYPE_CHECKING:
    from numpy.typing import NDArray

_get_triu_indices = cache(np.triu_indices)


def count_coefficients(dimension_count: int) -> int:
    """Return the number of coefficients of a full quadratic."""
    return (dimension_count + 1) * (dimension_count + 2) // 2


def build_features(points: Array, training_size: int) -> Array:
    """Return one row per point: linear terms, plus squares and cross terms if `training_size` allows."""
    point_count, dimension_count = points.shape
    columns = [np.ones((point_count, 1)), points]
    if training_size > 1.1 * count_coefficients(dimension_count):
        first_axes, second_axes = _get_triu_indices(dimension_count)
        columns.append(points[:, first_axes] * points[:, second_axes])
    elif training_size > 2 * dimension_count + 2:
        columns.append(points * points)
    return np.concatenate(columns, axis=1)


def predict_costs(training_features: Array, training_costs: Array, query_features: Array) -> Array:
    """Predict a cost for each row of `query_features`, by least squares weighted towards low costs."""
    finite_costs = training_costs[np.isfinite(training_costs)]
    if not len(finite_costs):
        return np.zeros(len(query_features))
    weights = 20 - 19 * compute_ranks(training_costs) / len(training_costs)
    weighted_features = training_features * weights[:, None]
    gram_matrix = weighted_features.T @ weighted_features
    gram_matrix.flat[:: len(gram_matrix) + 1] *= 1 + 1e-12
    gram_matrix.flat[:: len(gram_matrix) + 1] += 1e-12
    targets = np.minimum(training_costs, finite_costs.max()) - finite_costs.min()
    try:
        coefficients = np.linalg.solve(gram_matrix, (targets * weights) @ weighted_features)
    except np.linalg.LinAlgError:
        return np.zeros(len(query_features))
    predictions: Array = np.nan_to_num(query_features @ coefficients)
    return predictions


def compute_ranks(costs: Array) -> NDArray[np.intp]:
    """Return ranks from 0 for the lowest cost. The sort is stable, so ties rank alike on every platform."""
    return costs.argsort(kind="stable").argsort()


def compute_kendall_tau(first_scores: Array, second_scores: Array) -> float:
    """Return the rank correlation: 1 for the same order, and -1 for the reverse order."""
    first_signs = np.sign(first_scores[:, None] - first_scores)
    second_signs = np.sign(second_scores[:, None] - second_scores)
    pair_count = len(first_scores) * (len(first_scores) - 1)
    return float(np.nan_to_num((first_signs * second_signs).sum())) / pair_count
