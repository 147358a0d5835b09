"""Growing one tree, leaf by leaf: Ke and others, "LightGBM" (2017).

Each feature is binned beforehand. One pass sums a node's rows into a histogram, which gives the gain of
every split. Only the smaller child of a split needs that pass: its sibling is the parent minus it.
"""

from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array, kernel
from glassbead.kernels.tree_histograms import Layout, RowData, build_histogram, estimate_variance, is_pure
from glassbead.kernels.tree_nodes import (
    DEPTH,
    FEATURE,
    HISTOGRAM,
    LEFT_CHILD,
    NO_GAIN,
    NODE_SIZE,
    START,
    STOP,
    Penalties,
    Scratch,
    create_leaf,
    find_best_split,
    set_left_bins,
    set_split,
)
from glassbead.kernels.tree_rows import LESS_EQUAL, MAX_BINS, append_right_rows, fill_rows, route_row


def partition_rows(
    rows: Int32Array, right_rows: Int32Array, start: int, stop: int, bins: UInt8Array, column: int,
    goes_left: UInt8Array, node: int,
) -> int:  # fmt: skip
    """Move the rows that go left to the front of rows[start:stop], in order, and return where they end."""
    middle = start
    for position in range(start, stop):
        is_left = int(goes_left[node * MAX_BINS + bins[column + rows[position]]])
        middle = route_row(rows, right_rows, position, middle, is_left)
    append_right_rows(rows, right_rows, middle, stop)
    return middle


def evaluate_leaves(
    nodes: Int32Array, gains: Float64Array, goes_left: UInt8Array, smaller: int, larger: int, sums: Float64Array,
    rows: Int32Array, gathered: Float64Array, data: RowData, layout: Layout, width: int, penalties: Penalties,
    scratch: Scratch,
) -> None:  # fmt: skip
    """Find the best splits of two new siblings, of which `larger` has their parent's histogram; or of the root."""
    histogram = int(nodes[smaller * NODE_SIZE + HISTOGRAM])
    start = int(nodes[smaller * NODE_SIZE + START])
    stop = int(nodes[smaller * NODE_SIZE + STOP])
    build_histogram(sums, histogram, rows, start, stop, gathered, data, layout, width)
    if larger != smaller:
        _, bin_offsets, _, sampled_feature_count, token_count = layout
        parent_histogram = int(nodes[larger * NODE_SIZE + HISTOGRAM])
        for index in range((bin_offsets[sampled_feature_count] + token_count) * width):
            sums[parent_histogram + index] -= sums[histogram + index]
    for node in range(min(smaller, larger), max(smaller, larger) + 1):
        gains[node] = NO_GAIN
        start = int(nodes[node * NODE_SIZE + START])
        if not is_pure(rows, start, int(nodes[node * NODE_SIZE + STOP]), data, width):
            gains[node] = find_best_split(
                nodes, goes_left, node, sums, layout, data[6], width, penalties, scratch
            )


def select_leaf(gains: Float64Array, node_count: int) -> int:
    best_node = 0
    for node in range(node_count):
        if gains[node] > gains[best_node]:
            best_node = node
    return best_node


def order_sampled_first(
    rows: Int32Array, right_rows: Int32Array, row_count: int, is_sampled: UInt8Array, goes_left: UInt8Array
) -> None:
    for row in range(row_count):
        rows[row] = row
    set_left_bins(goes_left, 0, 1, 2)
    partition_rows(rows, right_rows, 0, row_count, is_sampled, 0, goes_left, 0)


def assign_leaves(row_leaves: Int32Array, rows: Int32Array, nodes: Int32Array, node_count: int) -> None:
    for node in range(node_count):
        if nodes[node * NODE_SIZE + LEFT_CHILD] == 0:
            set_split(nodes, node, 0, LESS_EQUAL, 0)
            for position in range(nodes[node * NODE_SIZE + START], nodes[node * NODE_SIZE + STOP]):
                row_leaves[rows[position]] = node


@kernel(
    feature_bins="row_count * feature_count",
    is_categorical="feature_count",
    row_tokens="token_offsets[row_count]",
    token_offsets="row_count + 1",
    token_rows="row_offsets[token_count]",
    row_offsets="token_count + 1",
    statistics="train_count * width",
    is_sampled="row_count",
    features="sampled_feature_count",
    bin_offsets="sampled_feature_count + 1",
    nodes="(2 * max_leaves - 1) * NODE_SIZE",
    goes_left="(2 * max_leaves - 1) * MAX_BINS",
    row_leaves="row_count",
    gains="2 * max_leaves - 1",
    sums="max_leaves * (int(bin_offsets[sampled_feature_count]) + token_count) * width",
    rows="row_count",
    has_token="row_count",
    gathered="train_count * width",
    left="width",
    order="MAX_BINS",
    means="MAX_BINS",
)
def grow_tree(
    # The binned table, by feature. The rows of token t are token_rows[row_offsets[t]:row_offsets[t + 1]].
    row_count: int, feature_count: int, token_count: int, feature_bins: UInt8Array,
    is_categorical: UInt8Array, row_tokens: Int32Array, token_offsets: Int32Array, token_rows: Int32Array,
    row_offsets: Int32Array,
    # The sample that selects the splits, from the first `train_count` rows. Each has `width` statistics.
    statistics: Float64Array, train_count: int, width: int, is_sampled: UInt8Array, features: Int32Array,
    bin_offsets: Int32Array, sampled_feature_count: int,
    # The limits and the penalties.
    max_leaves: int, max_depth: int, min_gain: float, l2_penalty: float, min_weight: float,
    category_smoothing: float, category_penalty: float,
    # The outputs.
    nodes: Int32Array, goes_left: UInt8Array, row_leaves: Int32Array,
    # Scratch arrays. `has_token` must be zero.
    gains: Float64Array, sums: Float64Array, rows: Int32Array, has_token: UInt8Array, gathered: Float64Array,
    left: Float64Array, order: Int32Array, means: Float64Array,
) -> int:  # fmt: skip
    """Split the leaf with the greatest gain until a limit is reached, and return the node count."""
    data = (feature_bins, row_tokens, token_offsets, statistics, is_sampled, row_count, feature_count)
    layout = (features, bin_offsets, is_categorical, sampled_feature_count, token_count)
    variance = estimate_variance(statistics, train_count, width)
    penalties = (l2_penalty, min_weight, category_smoothing, category_penalty * variance)
    scratch = (left, order, means)
    histogram_size = (bin_offsets[sampled_feature_count] + token_count) * width
    order_sampled_first(rows, row_leaves, row_count, is_sampled, goes_left)
    create_leaf(nodes, 0, 0, 0, row_count, 0)
    node_count = 1
    smaller = 0
    larger = 0
    depth = 0
    for leaf_count in range(1, max_leaves):
        if depth == max_depth:
            gains[smaller] = NO_GAIN
            gains[larger] = NO_GAIN
        elif width == 2:  # a constant width lets the compiler add a whole bin in one instruction
            evaluate_leaves(
                nodes,
                gains,
                goes_left,
                smaller,
                larger,
                sums,
                rows,
                gathered,
                data,
                layout,
                2,
                penalties,
                scratch,
            )
        elif width == 4:
            evaluate_leaves(
                nodes,
                gains,
                goes_left,
                smaller,
                larger,
                sums,
                rows,
                gathered,
                data,
                layout,
                4,
                penalties,
                scratch,
            )
        elif width == 6:
            evaluate_leaves(
                nodes,
                gains,
                goes_left,
                smaller,
                larger,
                sums,
                rows,
                gathered,
                data,
                layout,
                6,
                penalties,
                scratch,
            )
        else:
            evaluate_leaves(
                nodes,
                gains,
                goes_left,
                smaller,
                larger,
                sums,
                rows,
                gathered,
                data,
                layout,
                width,
                penalties,
                scratch,
            )
        parent = select_leaf(gains, node_count)
        if gains[parent] <= min_gain:
            break
        gains[parent] = NO_GAIN
        start = int(nodes[parent * NODE_SIZE + START])
        stop = int(nodes[parent * NODE_SIZE + STOP])
        feature = int(nodes[parent * NODE_SIZE + FEATURE])
        if feature < feature_count:
            middle = partition_rows(
                rows, row_leaves, start, stop, feature_bins, feature * row_count, goes_left, parent
            )
        else:
            token = feature - feature_count
            fill_rows(has_token, token_rows, row_offsets[token], row_offsets[token + 1], 1)
            middle = partition_rows(rows, row_leaves, start, stop, has_token, 0, goes_left, parent)
            fill_rows(has_token, token_rows, row_offsets[token], row_offsets[token + 1], 0)
        depth = int(nodes[parent * NODE_SIZE + DEPTH]) + 1
        nodes[parent * NODE_SIZE + LEFT_CHILD] = node_count
        create_leaf(nodes, node_count, depth, start, middle, leaf_count * histogram_size)
        create_leaf(nodes, node_count + 1, depth, middle, stop, leaf_count * histogram_size)
        smaller = node_count if middle - start <= stop - middle else node_count + 1
        larger = 2 * node_count + 1 - smaller
        nodes[larger * NODE_SIZE + HISTOGRAM] = nodes[parent * NODE_SIZE + HISTOGRAM]
        node_count += 2
    assign_leaves(row_leaves, rows, nodes, node_count)
    return node_count
