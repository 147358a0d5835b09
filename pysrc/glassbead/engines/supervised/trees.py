"""Binary decision trees, their input, and prediction with a sum of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy
from glassbead.engines.supervised.sparse_matrix import SparseRows
from glassbead.kernels.tree_rows import add_forest_scores


@dataclass(frozen=True, eq=False, repr=False)
class Tree(SharedOnCopy):
    """Arrays indexed by node; the root is node 0. `value` is shaped (nodes, outputs).

    A row that satisfies a node's split goes to `left_child`, and any other row to `left_child + 1`.
    A leaf has `left_child == 0`. For a split of type IN_SET, `category_set` has a bit for each category
    that goes left, in a row of SET_BYTES bytes.
    """

    feature: Array
    split_type: Array
    threshold: Array
    left_child: Array
    value: Array
    category_set: Array

    @property
    def node_count(self) -> int:
        return len(self.left_child)

    def get_categories(self, node: int) -> list[int]:
        """Return the indices of the categories in a node's set."""
        indices: list[int] = np.flatnonzero(
            np.unpackbits(self.category_set[node], bitorder="little")
        ).tolist()
        return indices


class SplitValues(SharedOnCopy):
    """The input of trees: `dense`, shaped (features, rows) with NaN for missing, and each row's `tokens`.

    Kernels number the dense features first, and then the tokens. `model_features` has the index that a
    Tree uses for each of them.
    """

    def __init__(
        self, dense: Array, tokens: SparseRows | None = None, model_features: Array | None = None
    ) -> None:
        self.dense = np.ascontiguousarray(dense, float)
        self.feature_count, self.row_count = dense.shape
        self.tokens = tokens or SparseRows(np.zeros(0, np.int32), np.zeros(self.row_count, np.int32), 0)
        self.rows_by_token = self.tokens.transpose()
        if model_features is None:
            model_features = np.arange(self.feature_count + self.tokens.width)
        self.model_features = model_features.astype(np.int32)


def concatenate_trees(trees: Sequence[Tree]) -> Tree:
    """Concatenate the trees' arrays. Each `left_child` stays relative to its own root."""
    return Tree(
        np.concatenate([tree.feature for tree in trees], dtype=np.int32),
        np.concatenate([tree.split_type for tree in trees], dtype=np.int32),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([tree.left_child for tree in trees], dtype=np.int32),
        np.concatenate([tree.value for tree in trees]),
        np.concatenate([tree.category_set for tree in trees]),
    )


def compute_forest_scores(trees: Sequence[Tree], values: SplitValues) -> Array:
    """Return the sum of each row's leaf values, shaped (rows, outputs)."""
    forest, row_count = concatenate_trees(trees), values.row_count
    scores = np.zeros((row_count, forest.value.shape[1]))
    # The last item is for the leaves of a model that has no features.
    kernel_features = np.append(np.argsort(values.model_features), [0]).astype(np.int32)
    add_forest_scores(
        row_count=row_count,
        feature_count=values.feature_count,
        values=values.dense,
        token_rows=values.rows_by_token.column_indices,
        row_offsets=values.rows_by_token.row_offsets,
        tree_count=len(trees),
        roots=np.cumsum([0, *(tree.node_count for tree in trees)], dtype=np.int32),
        features=kernel_features[forest.feature],
        split_types=forest.split_type,
        thresholds=forest.threshold,
        category_sets=forest.category_set,
        left_children=forest.left_child,
        leaf_values=np.ascontiguousarray(forest.value),
        output_count=scores.shape[1],
        scores=scores,
        rows=np.empty(row_count, np.int32),
        right_rows=np.empty(row_count, np.int32),
        starts=np.zeros(forest.node_count, np.int32),
        stops=np.zeros(forest.node_count, np.int32),
        has_token=np.zeros(row_count),
    )
    return scores
