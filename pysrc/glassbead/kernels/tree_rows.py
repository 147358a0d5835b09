"""The passes of trees over rows: binning a feature, summing by leaf, updating scores, and prediction."""

from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array, kernel

# The split types. Model files and exported code hold these values.
LESS_EQUAL = 0
LESS_EQUAL_OR_MISSING = 1
EQUAL = 2
IN_SET = 3
MAX_BINS = 256
SET_BYTES = 32  # a set of categories has a bit for each index below MAX_BINS


@kernel(values="row_count", thresholds="MAX_BINS", bins="row_count")
def assign_bins(values: Float64Array, row_count: int, thresholds: Float64Array, bins: UInt8Array) -> None:
    """Find the first threshold that is not below each value, by binary search.

    `thresholds` starts with -inf and is padded with inf. So only NaN, which exceeds nothing, gets bin 0.
    """
    for row in range(row_count):
        bin_index = 0
        for level in range(8):
            step = 128 >> level
            bin_index += step * int(values[row] > thresholds[bin_index + step - 1])
        bins[row] = bin_index


def add_by_leaf(
    row_leaves: Int32Array, values: Float64Array, row_count: int, width: int, sums: Float64Array
) -> None:
    for row in range(row_count):
        for index in range(width):
            sums[row_leaves[row] * width + index] += values[row * width + index]


def add_leaf_values(
    row_leaves: Int32Array, leaf_values: Float64Array, row_count: int, width: int, scores: Float64Array
) -> None:
    for row in range(row_count):
        for index in range(width):
            scores[row * width + index] += leaf_values[row_leaves[row] * width + index]


@kernel(row_leaves="row_count", values="row_count * width", sums="width")
def sum_by_leaf(
    row_leaves: Int32Array, values: Float64Array, row_count: int, width: int, sums: Float64Array
) -> None:
    """Add each row of `values` to its leaf's row of `sums`."""
    add_by_leaf(row_leaves, values, row_count, width, sums)


@kernel(
    row_leaves="row_count",
    derivatives="train_count * 2 * output_count",
    sums="node_count * 2 * output_count",
    leaf_values="node_count * output_count",
    scores="row_count * output_count",
)
def apply_newton_step(
    row_leaves: Int32Array, derivatives: Float64Array, train_count: int, row_count: int, output_count: int,
    node_count: int, learning_rate: float, l2_penalty: float, max_value: float, sums: Float64Array,
    leaf_values: Float64Array, scores: Float64Array,
) -> None:  # fmt: skip
    """Set each leaf's value to a damped Newton step for its training rows, and add it to all its rows' scores.

    A row of `derivatives` has each output's residual, and then each output's Hessian. `sums` must be zero.
    """
    width = 2 * output_count
    if output_count == 1:  # a constant width lets the compiler remove the inner loops
        add_by_leaf(row_leaves, derivatives, train_count, 2, sums)
    else:
        add_by_leaf(row_leaves, derivatives, train_count, width, sums)
    for node in range(node_count):
        for output in range(output_count):
            weight = sums[node * width + output_count + output] + l2_penalty + 1e-12
            value = learning_rate * sums[node * width + output] / weight
            leaf_values[node * output_count + output] = min(max(value, -max_value), max_value)
    if output_count == 1:
        add_leaf_values(row_leaves, leaf_values, row_count, 1, scores)
    else:
        add_leaf_values(row_leaves, leaf_values, row_count, output_count, scores)


def route_row(rows: Int32Array, right_rows: Int32Array, position: int, middle: int, is_left: int) -> int:
    """Append rows[position] to the left rows, which end at `middle`, or to `right_rows`. Return the new end."""
    row = rows[position]
    rows[middle] = row  # writing to both sides avoids a branch that the processor cannot predict
    right_rows[position - middle] = row
    return middle + is_left


def append_right_rows(rows: Int32Array, right_rows: Int32Array, middle: int, stop: int) -> None:
    for index in range(stop - middle):
        rows[middle + index] = right_rows[index]


def partition_by_split(
    rows: Int32Array, right_rows: Int32Array, start: int, stop: int, values: Float64Array, column: int,
    split_type: int, threshold: float, category_sets: UInt8Array, node: int,
) -> int:  # fmt: skip
    """Move the rows that satisfy a split to the front of rows[start:stop], and return where they end."""
    middle = start
    for position in range(start, stop):
        value = values[column + rows[position]]
        is_left = 0
        if split_type == LESS_EQUAL:
            is_left = int(value <= threshold)
        elif split_type == LESS_EQUAL_OR_MISSING:
            is_left = 1 - int(value > threshold)  # every comparison with NaN is false
        elif split_type == EQUAL:
            is_left = int(value == threshold)
        elif value >= 0.0 and value < MAX_BINS:
            is_left = (int(category_sets[node * SET_BYTES + (int(value) >> 3)]) >> (int(value) & 7)) & 1
        middle = route_row(rows, right_rows, position, middle, is_left)
    append_right_rows(rows, right_rows, middle, stop)
    return middle


def fill_rows(
    has_token: Float64Array | UInt8Array, token_rows: Int32Array, start: int, stop: int, value: int
) -> None:
    for entry in range(start, stop):
        has_token[token_rows[entry]] = value


@kernel(
    values="feature_count * row_count",
    token_rows="row_offsets[-1]",
    row_offsets="1",
    roots="tree_count + 1",
    features="roots[tree_count]",
    split_types="roots[tree_count]",
    thresholds="roots[tree_count]",
    category_sets="int(roots[tree_count]) * SET_BYTES",
    left_children="roots[tree_count]",
    leaf_values="int(roots[tree_count]) * output_count",
    scores="row_count * output_count",
    rows="row_count",
    right_rows="row_count",
    starts="roots[tree_count]",
    stops="roots[tree_count]",
    has_token="row_count",
)
def add_forest_scores(
    # The table, by feature. Token t is the feature `feature_count + t`.
    row_count: int, feature_count: int, values: Float64Array, token_rows: Int32Array, row_offsets: Int32Array,
    # The trees, concatenated. A child's index is relative to its root, and exceeds its parent's.
    tree_count: int, roots: Int32Array, features: Int32Array, split_types: Int32Array, thresholds: Float64Array,
    category_sets: UInt8Array, left_children: Int32Array, leaf_values: Float64Array, output_count: int,
    # The output, and scratch arrays. `has_token` must be zero.
    scores: Float64Array, rows: Int32Array, right_rows: Int32Array, starts: Int32Array, stops: Int32Array,
    has_token: Float64Array,
) -> None:  # fmt: skip
    """Each node divides its rows between its children, and each leaf adds its value to its rows' scores."""
    for tree in range(tree_count):
        root = int(roots[tree])
        for row in range(row_count):
            rows[row] = row
        starts[root] = 0
        stops[root] = row_count
        for node in range(root, roots[tree + 1]):
            start = int(starts[node])
            stop = int(stops[node])
            if left_children[node] == 0:
                for output in range(output_count):
                    for position in range(start, stop):
                        scores[rows[position] * output_count + output] += leaf_values[
                            node * output_count + output
                        ]
                continue
            token = features[node] - feature_count
            if token < 0:
                middle = partition_by_split(
                    rows,
                    right_rows,
                    start,
                    stop,
                    values,
                    features[node] * row_count,
                    split_types[node],
                    thresholds[node],
                    category_sets,
                    node,
                )
            else:
                fill_rows(has_token, token_rows, row_offsets[token], row_offsets[token + 1], 1)
                middle = partition_by_split(
                    rows,
                    right_rows,
                    start,
                    stop,
                    has_token,
                    0,
                    split_types[node],
                    thresholds[node],
                    category_sets,
                    node,
                )
                fill_rows(has_token, token_rows, row_offsets[token], row_offsets[token + 1], 0)
            child = root + left_children[node]
            starts[child] = start
            stops[child] = middle
            starts[child + 1] = middle
            stops[child + 1] = stop
