"""The nodes of a growing tree, and the choice of a node's split among all the features."""

from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array
from glassbead.kernels.tree_histograms import Layout
from glassbead.kernels.tree_rows import EQUAL, IN_SET, LESS_EQUAL, LESS_EQUAL_OR_MISSING, MAX_BINS
from glassbead.kernels.tree_splits import (
    EMPTY_WEIGHT,
    MISSING_BIN,
    centre_threshold,
    find_single_bin,
    find_subset,
    find_threshold,
    sort_categories,
)

# The fields of a node. It has rows[START:STOP], and its histogram is at the offset HISTOGRAM in `sums`.
FEATURE = 0
SPLIT_TYPE = 1
SPLIT_BIN = 2
LEFT_CHILD = 3
DEPTH = 4
START = 5
STOP = 6
HISTOGRAM = 7
NODE_SIZE = 8
NO_GAIN = -1e30

#: l2_penalty, min_weight, category_smoothing, category_penalty
type Penalties = tuple[float, float, float, float]
#: left, order, means
type Scratch = tuple[Float64Array, Int32Array, Float64Array]


def set_split(nodes: Int32Array, node: int, feature: int, split_type: int, split_bin: int) -> None:
    nodes[node * NODE_SIZE + FEATURE] = feature
    nodes[node * NODE_SIZE + SPLIT_TYPE] = split_type
    nodes[node * NODE_SIZE + SPLIT_BIN] = split_bin


def set_left_bins(goes_left: UInt8Array, node: int, start: int, stop: int) -> None:
    """Make the node send exactly the bins in range(start, stop) to its left child."""
    for bin_index in range(MAX_BINS):
        goes_left[node * MAX_BINS + bin_index] = 0
    for bin_index in range(start, stop):
        goes_left[node * MAX_BINS + bin_index] = 1


def create_leaf(nodes: Int32Array, node: int, depth: int, start: int, stop: int, histogram: int) -> None:
    set_split(nodes, node, 0, LESS_EQUAL, 0)
    nodes[node * NODE_SIZE + LEFT_CHILD] = 0
    nodes[node * NODE_SIZE + DEPTH] = depth
    nodes[node * NODE_SIZE + START] = start
    nodes[node * NODE_SIZE + STOP] = stop
    nodes[node * NODE_SIZE + HISTOGRAM] = histogram


def search_number(
    nodes: Int32Array, goes_left: UInt8Array, node: int, best_score: float, feature: int, sums: Float64Array,
    histogram: int, bin_count: int, width: int, penalties: Penalties, left: Float64Array,
) -> float:  # fmt: skip
    """Record a number's best threshold if it beats `best_score`, and return the new best score."""
    l2_penalty, min_weight, _, _ = penalties
    totals = int(nodes[node * NODE_SIZE + HISTOGRAM])
    has_missing = sums[histogram + width - 1] > EMPTY_WEIGHT
    for direction in range(2 if has_missing else 1):
        is_missing_left = direction == 1
        score, split_bin = find_threshold(
            left,
            sums,
            histogram,
            totals,
            bin_count,
            width,
            l2_penalty,
            min_weight,
            is_missing_left,
            best_score,
        )
        if score > best_score:
            best_score = score
            split_bin = centre_threshold(sums, histogram, bin_count, width, split_bin)
            if not has_missing:  # then a missing value will join the heavier child
                left_weight = 0.0
                for bin_index in range(split_bin + 1):
                    left_weight += sums[histogram + bin_index * width + width - 1]
                is_missing_left = 2.0 * left_weight >= sums[totals + width - 1]
            set_split(
                nodes, node, feature, LESS_EQUAL_OR_MISSING if is_missing_left else LESS_EQUAL, split_bin
            )
            set_left_bins(goes_left, node, MISSING_BIN if is_missing_left else 1, split_bin + 1)
    return best_score


def search_category(
    nodes: Int32Array, goes_left: UInt8Array, node: int, best_score: float, feature: int, sums: Float64Array,
    histogram: int, bin_count: int, width: int, penalties: Penalties, scratch: Scratch,
) -> float:  # fmt: skip
    """Record the best category or subset if it beats `best_score`, and return the new best score."""
    l2_penalty, min_weight, category_smoothing, category_penalty = penalties
    left, order, means = scratch
    totals = int(nodes[node * NODE_SIZE + HISTOGRAM])
    score, split_bin = find_single_bin(
        left, sums, histogram, totals, 1, bin_count, width, l2_penalty, min_weight
    )
    if score > best_score:
        best_score = score
        set_split(nodes, node, feature, EQUAL, split_bin)
        set_left_bins(goes_left, node, split_bin, split_bin + 1)
    count = sort_categories(order, means, sums, histogram, totals, bin_count, width, category_smoothing)
    subset_score, start, stop = find_subset(
        left, order, count, sums, histogram, totals, width, l2_penalty, min_weight
    )
    subset_score -= category_penalty * count  # sorting fits noise, in proportion to the count
    if subset_score > best_score and stop - start > 1:
        best_score = subset_score
        set_split(nodes, node, feature, IN_SET, 0)
        set_left_bins(goes_left, node, 0, 0)
        for position in range(start, stop):
            goes_left[node * MAX_BINS + order[position]] = 1
    return best_score


def find_best_split(
    nodes: Int32Array, goes_left: UInt8Array, node: int, sums: Float64Array, layout: Layout, feature_count: int,
    width: int, penalties: Penalties, scratch: Scratch,
) -> float:  # fmt: skip
    """Record the node's best split, and return its gain. Token t is the feature `feature_count + t`."""
    features, bin_offsets, is_categorical, sampled_feature_count, token_count = layout
    l2_penalty, min_weight, _, _ = penalties
    left = scratch[0]
    totals = int(nodes[node * NODE_SIZE + HISTOGRAM])
    if sums[totals + width - 1] < 2.0 * min_weight:
        return NO_GAIN
    best_score = -0.5
    for index in range(sampled_feature_count):
        feature = int(features[index])
        histogram = totals + bin_offsets[index] * width
        bin_count = int(bin_offsets[index + 1] - bin_offsets[index])
        if is_categorical[feature]:
            best_score = search_category(
                nodes,
                goes_left,
                node,
                best_score,
                feature,
                sums,
                histogram,
                bin_count,
                width,
                penalties,
                scratch,
            )
        else:
            best_score = search_number(
                nodes,
                goes_left,
                node,
                best_score,
                feature,
                sums,
                histogram,
                bin_count,
                width,
                penalties,
                left,
            )
    token_bins = totals + bin_offsets[sampled_feature_count] * width
    score, token = find_single_bin(
        left, sums, token_bins, totals, 0, token_count, width, l2_penalty, min_weight
    )
    if score > best_score:
        best_score = score
        set_split(nodes, node, feature_count + token, LESS_EQUAL, 0)
        set_left_bins(goes_left, node, 0, 1)
    squares = 0.0
    for output in range(width - 1):
        squares += sums[totals + output] * sums[totals + output]
    return best_score - squares / (sums[totals + width - 1] + l2_penalty) if best_score >= 0.0 else NO_GAIN
