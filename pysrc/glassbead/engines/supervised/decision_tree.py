"""A decision tree, grown best first: each step applies the split with the greatest gain.

Breiman, Friedman, Olshen and Stone, "Classification and regression trees" (1984). Early stopping on
validation rows replaces their pruning. Nodes are numbered in order of creation, so the tree after n
steps is the first 2n + 1 nodes of any larger one. The kernel therefore grows many splits ahead.
"""

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.losses import LogLoss, Loss
from glassbead.engines.supervised.tree_builder import (
    GrowthLimits,
    TreeBuilder,
    compute_leaf_sums,
    sketch_residuals,
)
from glassbead.engines.supervised.trees import Tree

INITIAL_LEAVES, LEAF_GROWTH_FACTOR = 64, 4
MAX_SKETCH_OUTPUTS = 12
MIN_GAIN = -1e-9  # a split with no gain can enable one that has some, as in exclusive or


class DecisionTree:
    def __init__(
        self, builder: TreeBuilder, targets: Array, loss: Loss, max_depth: int, min_leaf_size: int
    ) -> None:
        self.builder, self.targets, self.loss = builder, targets, loss
        self.max_depth, self.min_leaf_size = max_depth, min_leaf_size
        self.node_count = 1
        self._grow_ahead(INITIAL_LEAVES)
        self.current_leaves = np.zeros(self.full_tree.node_count, np.int32)  # for each node of full_tree

    @property
    def done(self) -> bool:
        return self.node_count == self.full_tree.node_count

    def step(self) -> None:
        """Split the leaf with the greatest gain."""
        self.node_count += 2
        if self.node_count == 2 * self.max_leaves - 1:
            self._grow_ahead(LEAF_GROWTH_FACTOR * self.max_leaves)
        # Jumping to ancestors doubles the distance each time, until each node reaches the current tree.
        nodes = np.arange(self.full_tree.node_count)
        ancestors = np.where(nodes < self.node_count, nodes, self.parents)
        while ancestors.max() >= self.node_count:
            ancestors = ancestors[ancestors]
        self.current_leaves = ancestors

    def compute_scores(self, rows: slice) -> Array:
        scores: Array = self.values[self.current_leaves].take(self.row_leaves[rows], axis=0)
        return scores

    def get_parameters(self) -> tuple[Tree, ...]:
        tree, count = self.full_tree, self.node_count
        is_split = (tree.left_child[:count] > 0) & (tree.left_child[:count] < count)
        return (
            Tree(
                tree.feature[:count] * is_split,
                tree.split_type[:count] * is_split,
                np.where(is_split, tree.threshold[:count], 0),
                tree.left_child[:count] * is_split,
                self.values[:count],
                tree.category_set[:count] * is_split[:, None],
            ),
        )

    def _grow_ahead(self, max_leaves: int) -> None:
        """Grow `full_tree`, and compute each of its nodes' parent and value."""
        targets, ones = self.targets, np.ones((len(self.targets), 1))
        residuals = sketch_residuals(targets - targets.mean(axis=0), MAX_SKETCH_OUTPUTS, seed=0)
        limits = GrowthLimits(
            max_leaves=max_leaves, max_depth=self.max_depth, min_weight=self.min_leaf_size, min_gain=MIN_GAIN
        )
        statistics = np.ascontiguousarray(np.hstack([residuals, ones]))
        binned_tree, self.row_leaves = self.builder.grow_tree(statistics, limits)
        (self.full_tree,) = self.builder.convert_trees([binned_tree], [np.zeros(0)])
        self.max_leaves = max_leaves
        left_child, node_count = self.full_tree.left_child, self.full_tree.node_count
        self.parents = np.zeros(node_count, np.int32)
        internal_nodes = np.flatnonzero(left_child)
        self.parents[left_child[internal_nodes]] = self.parents[left_child[internal_nodes] + 1] = (
            internal_nodes
        )
        sums = compute_leaf_sums(self.row_leaves, np.hstack([targets, ones]), node_count)
        for node in range(node_count - 1, 0, -1):
            sums[self.parents[node]] += sums[node]
        # A pseudo-count of the parent's mean keeps a small leaf's probabilities away from 0 and 1.
        pseudo_count = int(isinstance(self.loss, LogLoss))
        means = np.full((node_count, targets.shape[1]), 1 / max(targets.shape[1], 2))
        for node, parent in enumerate(self.parents.tolist()):
            means[node] = (sums[node, :-1] + pseudo_count * means[parent]) / (sums[node, -1] + pseudo_count)
        self.values = self.loss.apply_link(means)
