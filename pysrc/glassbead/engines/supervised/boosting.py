"""Gradient boosting: a sum of small trees, each fitted to the residuals of the trees before it.

Friedman, "Greedy function approximation" (2001) and "Stochastic gradient boosting" (2002). Each tree has
an output for every class. Its splits come from a sample of the rows and features, which is faster and
decorrelates the trees; its leaf values come from all the training rows.
"""

import math
from dataclasses import dataclass

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.losses import Loss
from glassbead.engines.supervised.tree_builder import (
    BinnedTree,
    GrowthLimits,
    TreeBuilder,
    sketch_residuals,
)
from glassbead.engines.supervised.trees import Tree
from glassbead.kernels.tree_rows import SET_BYTES, apply_newton_step

MAX_SKETCH_OUTPUTS = 5
MAX_PENDING_TREES = 32  # trees are converted from bins to values in batches of this size, or on demand
MAX_LEAF_VALUE = 2.0  # for classes, a Newton step overshoots where the Hessian is near 0


@dataclass(frozen=True, kw_only=True)
class BoostingParameters:
    learning_rate: float
    limits: GrowthLimits
    row_fraction: float = 1.0
    feature_fraction: float = 1.0


class GradientBoosting:
    done = False

    def __init__(
        self,
        builder: TreeBuilder,
        targets: Array,
        loss: Loss,
        rng: np.random.Generator,
        parameters: BoostingParameters,
    ) -> None:
        self.builder, self.targets, self.loss = builder, targets, loss
        self.rng, self.parameters = rng, parameters
        base_score = loss.apply_link((targets.sum(axis=0, keepdims=True) + 0.5) / (len(targets) + 1))
        zero = np.zeros(1, np.int32)
        self.trees = [Tree(zero, zero, np.zeros(1), zero, base_score, np.zeros((1, SET_BYTES), np.uint8))]
        self.pending_trees: list[BinnedTree] = []
        self.pending_values: list[Array] = []
        # Freeing a large block raises glibc's mmap threshold, so that it reuses memory between trees.
        np.empty(4_000_000)
        self.scores = base_score.repeat(builder.row_count, axis=0)

    def step(self) -> None:
        """Add a tree. Each leaf's value is a damped Newton step for the training rows that reach it."""
        parameters, (train_count, output_count) = self.parameters, self.targets.shape
        predictions = self.loss.apply_inverse_link(self.scores[:train_count])
        residuals, hessians = self.targets - predictions, self.loss.compute_hessians(predictions)
        statistics = derivatives = _stack_columns(residuals, hessians)
        if output_count > 1:
            sketch = sketch_residuals(
                residuals, MAX_SKETCH_OUTPUTS, seed=len(self.trees) + len(self.pending_trees)
            )
            statistics = _stack_columns(sketch, hessians.mean(axis=1, keepdims=True))
        row_mask = np.asarray(self.rng.random(train_count, dtype=np.float32) < parameters.row_fraction)
        feature_count = self.builder.feature_count
        features = self.rng.permutation(feature_count)[
            : math.ceil(parameters.feature_fraction * feature_count)
        ]
        tree, row_leaves = self.builder.grow_tree(
            statistics, parameters.limits, row_mask, features.astype(np.int32)
        )

        node_count = len(tree.nodes)
        value = np.empty((node_count, output_count))
        apply_newton_step(
            row_leaves, derivatives, train_count, len(self.scores), output_count, node_count,
            parameters.learning_rate, parameters.limits.l2_penalty, MAX_LEAF_VALUE,
            np.zeros(2 * value.size), value, self.scores,
        )  # fmt: skip
        self.pending_trees.append(tree)
        self.pending_values.append(value)
        if len(self.pending_trees) == MAX_PENDING_TREES:
            self._convert_pending_trees()

    def compute_scores(self, rows: slice) -> Array:
        return self.scores[rows].copy()

    def get_parameters(self) -> tuple[Tree, ...]:
        self._convert_pending_trees()
        return tuple(self.trees)

    def _convert_pending_trees(self) -> None:
        if self.pending_trees:
            self.trees += self.builder.convert_trees(self.pending_trees, self.pending_values)
            self.pending_trees, self.pending_values = [], []


def _stack_columns(left: Array, right: Array) -> Array:
    """Return a C-contiguous array with the columns of `left` and then those of `right`."""
    result = np.empty((len(left), left.shape[1] + right.shape[1]))
    result[:, : left.shape[1]], result[:, left.shape[1] :] = left, right
    return result
