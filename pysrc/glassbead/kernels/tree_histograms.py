"""Summing the statistics of a node's rows by bin."""

from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array
from glassbead.kernels.tree_splits import clear_sums

FEATURES_PER_PASS = 4  # their bins fit in the first-level cache, and they share each load of a row

#: feature_bins, row_tokens, token_offsets, statistics, is_sampled, row_count, feature_count
type RowData = tuple[UInt8Array, Int32Array, Int32Array, Float64Array, UInt8Array, int, int]
#: features, bin_offsets, is_categorical, sampled_feature_count, token_count. A histogram has the node's
#: totals, then the bins of features[i] from bin_offsets[i], then one bin for the rows with each token.
type Layout = tuple[Int32Array, Int32Array, UInt8Array, int, int]


def add_row(sums: Float64Array, offset: int, statistics: Float64Array, row: int, width: int) -> None:
    for index in range(width):
        sums[offset + index] += statistics[row * width + index]


def count_sampled_rows(rows: Int32Array, start: int, stop: int, is_sampled: UInt8Array) -> int:
    """Return the number of sampled rows in rows[start:stop], by binary search: they precede the others."""
    low = start
    high = stop
    while low < high:
        middle = (low + high) >> 1
        if is_sampled[rows[middle]]:
            low = middle + 1
        else:
            high = middle
    return low - start


def add_features(
    sums: Float64Array, histogram: int, rows: Int32Array, start: int, count: int, gathered: Float64Array,
    data: RowData, layout: Layout, first_index: int, index_count: int, width: int,
) -> None:  # fmt: skip
    """Add `count` rows to the bins of the `index_count` sampled features from `first_index`."""
    feature_bins, _, _, _, _, row_count, _ = data
    features, bin_offsets, _, _, _ = layout
    for position in range(count):
        row = int(rows[start + position])
        for step in range(index_count):
            column = int(features[first_index + step]) * row_count
            bin_index = int(bin_offsets[first_index + step]) + feature_bins[column + row]
            add_row(sums, histogram + bin_index * width, gathered, position, width)


def build_histogram(
    sums: Float64Array, histogram: int, rows: Int32Array, start: int, stop: int, gathered: Float64Array,
    data: RowData, layout: Layout, width: int,
) -> None:  # fmt: skip
    """Sum the statistics of the sampled rows in rows[start:stop]. `gathered` is scratch, for a copy of them."""
    _, row_tokens, token_offsets, statistics, is_sampled, _, _ = data
    _, bin_offsets, _, sampled_feature_count, token_count = layout
    first_token_bin = bin_offsets[sampled_feature_count]
    clear_sums(sums, histogram, (first_token_bin + token_count) * width)
    count = count_sampled_rows(rows, start, stop, is_sampled)
    for position in range(count):
        row = int(rows[start + position])
        for output in range(width):
            gathered[position * width + output] = statistics[row * width + output]
        add_row(sums, histogram, statistics, row, width)
    index = 0
    while index + FEATURES_PER_PASS <= sampled_feature_count:
        add_features(
            sums, histogram, rows, start, count, gathered, data, layout, index, FEATURES_PER_PASS, width
        )
        index += FEATURES_PER_PASS
    while index < sampled_feature_count:
        add_features(sums, histogram, rows, start, count, gathered, data, layout, index, 1, width)
        index += 1
    for position in range(count if token_count else 0):
        row = int(rows[start + position])
        for entry in range(token_offsets[row], token_offsets[row + 1]):
            add_row(
                sums, histogram + (first_token_bin + row_tokens[entry]) * width, gathered, position, width
            )


def is_pure(rows: Int32Array, start: int, stop: int, data: RowData, width: int) -> bool:
    """Return whether the sampled rows in rows[start:stop] have equal statistics, so that no split can help."""
    _, _, _, statistics, is_sampled, _, _ = data
    first_row = int(rows[start])
    for position in range(start, stop):
        row = int(rows[position])
        if not is_sampled[row]:
            break
        for index in range(width):
            if abs(statistics[row * width + index] - statistics[first_row * width + index]) > 1e-12:
                return False
    return True


def estimate_variance(statistics: Float64Array, train_count: int, width: int) -> float:
    """Return the mean squared residual of one output for each unit of weight, from at most 1,000 rows."""
    stride = train_count // 1000 + 1
    squares = 0.0
    weight = 1e-12
    for index in range((train_count + stride - 1) // stride):
        offset = index * stride * width
        for output in range(width - 1):
            squares += statistics[offset + output] * statistics[offset + output]
        weight += statistics[offset + width - 1]
    return squares / (weight * (width - 1))
