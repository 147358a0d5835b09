"""Binning a table's features, and growing a tree on the bins with the kernel in tree_growth.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy
from glassbead.engines.supervised.mlp import matmul
from glassbead.engines.supervised.trees import SplitValues, Tree
from glassbead.kernels import tree_growth
from glassbead.kernels.tree_nodes import LEFT_CHILD, NODE_SIZE
from glassbead.kernels.tree_rows import IN_SET, MAX_BINS, SET_BYTES, assign_bins, sum_by_leaf

MAX_QUANTILE_ROWS = 50_000  # thresholds come from a sample of at most this size
MAX_HISTOGRAM_BYTES = 200_000_000  # a table so wide that its histograms need more gets fewer leaves
POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(23)])
TOKEN_THRESHOLD = 0.5  # a token's value is 0 or 1


@dataclass(frozen=True, kw_only=True)
class GrowthLimits:
    """The regularisation of one tree. A row's weight is its Hessian.

    Attributes:
        min_gain: A split's gain must exceed it.
        l2_penalty: Added to a node's weight, which shrinks the value of a node with few rows.
        min_weight: The minimum weight of a leaf.
        category_smoothing: The weight of the node's own mean in each category's mean.
        category_penalty: Subtracted from a subset's gain for each category, in units of residual variance.
    """

    max_leaves: int
    max_depth: int
    min_gain: float = 1e-9
    l2_penalty: float = 0.0
    min_weight: float = 1.0
    category_smoothing: float = 10.0
    category_penalty: float = 0.6


@dataclass(eq=False, repr=False, slots=True)
class BinnedTree:
    """A tree whose splits are on bins: the kernel's `nodes`, and each node's flag for each bin."""

    nodes: Array
    goes_left: Array


class TreeBuilder(SharedOnCopy):
    """Grows trees on `values`, whose first `train_count` rows select the bins. It is immutable.

    Bin 0 of each feature has the missing values, and bin b the values up to the feature's threshold b.
    A category's thresholds are its indices, so that each has its own bin.
    """

    def __init__(
        self, values: SplitValues, is_categorical: Sequence[bool], train_count: int, max_bins: int
    ) -> None:
        self.feature_count, self.row_count = values.feature_count, values.row_count
        self.tokens, self.rows_by_token = values.tokens, values.rows_by_token
        self.model_features = np.append(values.model_features, [0]).astype(np.int32)
        self.is_categorical = np.array(is_categorical, np.uint8)
        self.feature_bins = np.empty(values.dense.shape, np.uint8)
        self.bin_counts = np.empty(self.feature_count, np.int32)
        self.thresholds = np.full((self.feature_count + 1, MAX_BINS), np.inf)  # the last row is for tokens
        self.thresholds[:, 0] = -np.inf
        self.thresholds[-1] = TOKEN_THRESHOLD
        for feature, feature_values in enumerate(values.dense):
            if is_categorical[feature]:
                thresholds = np.arange(np.fmax.reduce(feature_values, initial=0) + 1)
                if len(thresholds) >= MAX_BINS:
                    raise ValueError(
                        f"feature {feature} has {len(thresholds)} categories; the limit is {MAX_BINS - 1}"
                    )
                self.bin_counts[feature] = len(thresholds) + 1
            else:
                thresholds = _compute_thresholds(feature_values[:train_count], max_bins)
                self.bin_counts[feature] = len(thresholds) + 2
            self.thresholds[feature, 1 : len(thresholds) + 1] = thresholds
            assign_bins(feature_values, self.row_count, self.thresholds[feature], self.feature_bins[feature])

    def grow_tree(
        self,
        statistics: Array,
        limits: GrowthLimits,
        row_mask: Array | None = None,
        features: Array | None = None,
    ) -> tuple[BinnedTree, Array]:
        """Return a tree for `convert_trees`, and each row's leaf. Nodes are numbered in order of creation.

        Args:
            statistics: For each training row, the residual of each output and then the weight.
            limits: The tree's regularisation.
            row_mask: Which training rows select the splits; by default, all.
            features: The dense features that may be split on; by default, all.
        """
        (train_count, width), row_count = statistics.shape, self.row_count
        is_sampled = np.zeros(row_count, np.uint8)
        is_sampled[:train_count] = True if row_mask is None else row_mask
        features = np.arange(self.feature_count, dtype=np.int32) if features is None else features
        bin_offsets = np.array([*accumulate(self.bin_counts.take(features).tolist(), initial=1)], np.int32)
        histogram_size = (int(bin_offsets[-1]) + self.tokens.width) * width
        max_leaves = max(2, min(limits.max_leaves, train_count, MAX_HISTOGRAM_BYTES // (8 * histogram_size)))
        nodes = np.empty((2 * max_leaves, NODE_SIZE), np.int32)
        goes_left = np.empty((2 * max_leaves, MAX_BINS), np.uint8)
        row_leaves = np.empty(row_count, np.int32)
        node_count = tree_growth.grow_tree(
            row_count, self.feature_count, self.tokens.width, self.feature_bins,
            self.is_categorical, self.tokens.column_indices, self.tokens.row_offsets,
            self.rows_by_token.column_indices, self.rows_by_token.row_offsets,
            statistics, train_count, width, is_sampled, features, bin_offsets, len(features),
            max_leaves, limits.max_depth, limits.min_gain, limits.l2_penalty, limits.min_weight,
            limits.category_smoothing, limits.category_penalty,
            nodes, goes_left, row_leaves,
            np.empty(2 * max_leaves), np.empty(max_leaves * histogram_size), np.empty(row_count, np.int32),
            np.zeros(row_count, np.uint8), np.empty(statistics.size), np.empty(width),
            np.empty(MAX_BINS, np.int32), np.empty(MAX_BINS),
        )  # fmt: skip
        return BinnedTree(nodes[:node_count], goes_left[:node_count]), row_leaves

    def convert_trees(self, trees: Sequence[BinnedTree], values: Sequence[Array]) -> list[Tree]:
        """Convert splits on bins to splits on values. One call for many trees costs little more than for one."""
        nodes = np.concatenate([tree.nodes for tree in trees])
        feature, split_type, split_bin, left_child = nodes.T[: LEFT_CHILD + 1].copy()
        threshold = self.thresholds[np.minimum(feature, self.feature_count), split_bin]
        threshold[split_type == IN_SET] = threshold[left_child == 0] = 0
        category_set = np.zeros((len(nodes), SET_BYTES), np.uint8)
        if len(set_nodes := np.flatnonzero(split_type == IN_SET)):
            goes_left = np.concatenate([tree.goes_left for tree in trees])
            category_set[set_nodes] = np.packbits(goes_left[set_nodes, 1:], axis=1, bitorder="little")
        feature = self.model_features[feature]
        offsets = accumulate((len(tree.nodes) for tree in trees), initial=0)
        return [
            Tree(
                feature[span], split_type[span], threshold[span], left_child[span], value, category_set[span]
            )
            for span, value in zip(starmap(slice, pairwise(offsets)), values, strict=True)
        ]


def compute_leaf_sums(row_leaves: Array, values: Array, node_count: int) -> Array:
    """Return each node's sum of `values`, which is shaped (training rows, width). Only leaves have rows."""
    sums = np.zeros((node_count, values.shape[1]))
    sum_by_leaf(row_leaves, np.ascontiguousarray(values), len(values), values.shape[1], sums)
    return sums


def sketch_residuals(residuals: Array, max_outputs: int, seed: int) -> Array:
    """Return `residuals`; or, above `max_outputs` outputs, that many random projections of them.

    The projections rank splits almost identically (Iosipoi and Vakhrushev, "SketchBoost", 2022).
    """
    output_count = residuals.shape[1]
    if output_count <= max_outputs:
        return residuals
    projection = np.random.default_rng(seed).normal(0, max_outputs**-0.5, (output_count, max_outputs))
    sketch: Array = matmul(residuals, projection)
    return sketch


def _compute_thresholds(values: Array, max_bins: int) -> Array:
    """Return midpoints between adjacent distinct values that divide `values` into bins of similar size."""
    if len(values) > MAX_QUANTILE_ROWS:
        values = values[
            np.random.default_rng(0).integers(len(values), size=MAX_QUANTILE_ROWS, dtype=np.int32)
        ]
    sorted_values = np.sort(values[~np.isnan(values)])
    boundaries = np.flatnonzero(sorted_values[1:] > sorted_values[:-1])
    if len(boundaries) >= max_bins:
        # Capping each value's count stops a frequent value, such as 0, from using up the bins.
        counts: Array = np.diff(boundaries, prepend=-1, append=len(sorted_values) - 1)
        for _ in range(3):
            counts = np.minimum(counts, counts.sum() / max_bins)
        ranks = counts.cumsum()
        quantiles = np.floor(ranks * (max_bins / ranks[-1]) - 1e-9)
        boundaries = boundaries[quantiles[1:] > quantiles[:-1]][: max_bins - 1]
    lower, upper = sorted_values[boundaries], sorted_values[boundaries + 1]
    midpoints = lower / 2 + upper / 2
    # Round to 15 digits: 42.35, not 42.349999… Powers of 10 are exact up to 10**22.
    scales = POWERS_OF_TEN[
        np.clip(14 - np.floor(np.log10(np.abs(midpoints) + 1e-300)), 0, 22).astype(np.intp)
    ]
    thresholds = lower
    for candidates in midpoints, np.rint(midpoints * scales) / scales:
        thresholds = np.where((lower <= candidates) & (candidates < upper), candidates, thresholds)
    return thresholds
