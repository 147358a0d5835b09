"""A factory for each method, with its default hyperparameters.

Each factory imports its engine on first use, to keep start-up fast.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.supervised.base import Array, Learner
from glassbead.model_selection.dataset import Hyperparameters, Split
from glassbead.models.learner import LearnerModel
from glassbead.preprocessing.transformers import CategoryTransformer, FeatureValues, TextTransformer

if TYPE_CHECKING:
    from glassbead.engines.supervised.tree_builder import TreeBuilder

DEFAULT_NETWORK_LEARNING_RATE = 0.005
DEFAULT_TREE_DEPTH = 16
MAX_SAMPLED_ROWS = 40_000  # for choosing the splits of one boosted tree
#: Pairs of a limit on the training rows and the default learning rate below it.
BOOSTING_RATES = ((5000, 0.1), (50_000, 0.15), (200_000, 0.2), (math.inf, 0.3))
MAX_CACHED_CELLS = 5_000_000  # up to this size, boosting reuses the bins of the decision tree


def create_learner(method: str, split: Split, hyperparameters: Hyperparameters) -> Learner:
    """Return an untrained learner for the rows of `split`."""
    return LEARNER_FACTORIES[method](split, hyperparameters)


def build_model(method: str, split: Split, parameters: Any) -> LearnerModel:
    """Return the model with the `parameters` of a learner that was created for `split`."""
    return LearnerModel(
        method,
        split.dataset.target_name,
        split.get_preprocessor(method),
        parameters,
        split.dataset.classes,
        split.target_mean,
        split.target_scale,
        schema=split.dataset.schema,
    )


def _create_linear_learner(split: Split, hyperparameters: Hyperparameters) -> Learner:
    from glassbead.engines.supervised.logistic import LogisticRegression
    from glassbead.engines.supervised.logistic_prior import PriorLogisticRegression
    from glassbead.preprocessing.embedding_priors import compute_prior_weights

    inputs = split.get_preprocessor("linear").build_matrix(_transform_rows("linear", split))
    targets = _encode_train_targets(split)
    rng = _create_rng(split) if hyperparameters.random_start else None
    dataset, l2_penalty = split.dataset, hyperparameters.l2_penalty
    if dataset.classes and dataset.embedded_columns:
        transformers = split.get_preprocessor("linear").transformers
        labels = dataset.target_values[split.train_rows]
        prior_weights = compute_prior_weights(transformers, inputs.dense, labels, dataset.classes)
        return PriorLogisticRegression(inputs, targets, split.loss, rng, l2_penalty, prior_weights)
    return LogisticRegression(inputs, targets, split.loss, rng, l2_penalty)


def _create_network_learner(split: Split, hyperparameters: Hyperparameters) -> Learner:
    from glassbead.engines.supervised.mlp_trainer import MLPTrainer

    return MLPTrainer(
        split.get_preprocessor("network").build_matrix(_transform_rows("network", split)).to_dense(),
        _encode_train_targets(split),
        split.loss,
        _create_rng(split),
        hyperparameters.hidden_layer_sizes,
        hyperparameters.activation,
        hyperparameters.learning_rate or DEFAULT_NETWORK_LEARNING_RATE,
    )


def _create_tree_learner(split: Split, hyperparameters: Hyperparameters) -> Learner:
    from glassbead.engines.supervised.decision_tree import DecisionTree

    min_leaf_size = max(1, min(round(math.sqrt(_count_reference_rows(split)) / 6), 20))
    max_depth = hyperparameters.max_depth or DEFAULT_TREE_DEPTH
    builder = _create_tree_builder("tree", split, max_bins=255)
    return DecisionTree(builder, _encode_train_targets(split), split.loss, max_depth, min_leaf_size)


def _create_boosting_learner(split: Split, hyperparameters: Hyperparameters) -> Learner:
    from glassbead.engines.supervised.boosting import BoostingParameters, GradientBoosting
    from glassbead.engines.supervised.tree_builder import GrowthLimits

    row_count, output_count = _count_reference_rows(split), split.loss.output_count
    builder = _create_tree_builder("boosting", split, int(np.clip(2.5 * math.sqrt(row_count), 64, 255)))
    # A row's Hessian is 1 for a number, and usually well below 1 / class_count for classes.
    row_weight = 0.2 / max(output_count, 2) if split.dataset.classes else 1.0
    limits = GrowthLimits(
        max_leaves=int(np.clip(math.sqrt(row_count) * 0.5, 6, 63)),
        max_depth=hyperparameters.max_depth or 12,
        l2_penalty=2 / max(output_count, 2),
        min_weight=row_weight * min(5, row_count / 30),
        category_smoothing=10 * row_weight,
        category_penalty=0.8,
    )
    default_learning_rate = next(rate for limit, rate in BOOSTING_RATES if row_count < limit)
    if output_count > 1:
        default_learning_rate *= 1.25
    parameters = BoostingParameters(
        learning_rate=hyperparameters.learning_rate or default_learning_rate,
        limits=limits,
        row_fraction=min(max(0.8, 30 / row_count), MAX_SAMPLED_ROWS / row_count),
        feature_fraction=max(0.7, 4 / max(builder.feature_count, 1)),
    )
    return GradientBoosting(builder, _encode_train_targets(split), split.loss, _create_rng(split), parameters)


LEARNER_FACTORIES: dict[str, Callable[[Split, Hyperparameters], Learner]] = {
    "linear": _create_linear_learner,
    "tree": _create_tree_learner,
    "boosting": _create_boosting_learner,
    "network": _create_network_learner,
}


def _create_tree_builder(method: str, split: Split, max_bins: int) -> TreeBuilder:
    from glassbead.engines.supervised.tree_builder import TreeBuilder

    preprocessor = split.get_preprocessor(method)
    if max_bins in split.tree_builders and preprocessor is split.get_preprocessor("tree"):
        return split.tree_builders[max_bins]
    is_categorical = [
        isinstance(transformer, CategoryTransformer)
        for transformer in preprocessor.transformers
        if not isinstance(transformer, TextTransformer)
    ]
    values = preprocessor.build_split_values(_transform_rows(method, split))
    builder = TreeBuilder(values, is_categorical, len(split.train_rows), max_bins)
    if method == "tree" and values.dense.size <= MAX_CACHED_CELLS:
        split.tree_builders[max_bins] = builder
    return builder


def _transform_rows(method: str, split: Split) -> list[FeatureValues]:
    rows = np.concatenate([split.train_rows, split.validation_rows, split.test_rows])
    return split.get_preprocessor(method).transform(split.dataset.table, rows)


def _encode_train_targets(split: Split) -> Array:
    return split.encode_targets(split.train_rows)


def _count_reference_rows(split: Split) -> int:
    """Return the dataset's training row count, not the split's, so that all splits have the same defaults."""
    return len(split.dataset.train_rows)


def _create_rng(split: Split) -> np.random.Generator:
    seed = [split.dataset.seed, len(split.train_rows), *split.validation_rows[:1].tolist()]
    return np.random.default_rng(seed)
