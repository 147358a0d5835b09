"""The search for a node's best split, from the histogram of its rows.

A histogram has `width` sums for each bin: the residuals of each output, and then the weight. A node's
score is (sum of residuals)² / (weight + l2_penalty), added over the outputs, which is the decrease in
the loss from giving it a value of its own. A split's gain is its children's scores minus its node's:
Chen and Guestrin, "XGBoost" (2016). With one-hot targets and equal weights, it is the decrease in Gini
impurity. The offset `histogram` locates one feature's bins in `sums`, and `totals` the node's own sums.
"""

from glassbead.kernels.runtime import Float64Array, Int32Array

MISSING_BIN = 0
EMPTY_WEIGHT = 1e-9  # histogram subtraction leaves rounding errors in empty bins
NO_SCORE = -1.0


def add_bin(left: Float64Array, sums: Float64Array, offset: int, width: int) -> None:
    for index in range(width):
        left[index] += sums[offset + index]


def clear_sums(sums: Float64Array, offset: int, size: int) -> None:
    for index in range(size):
        sums[offset + index] = 0.0


def sum_squares(left: Float64Array, sums: Float64Array, totals: int, width: int) -> tuple[float, float]:
    """Return each child's squared sums of residuals, added over the outputs."""
    left_squares = 0.0
    right_squares = 0.0
    for output in range(width - 1):
        right = sums[totals + output] - left[output]
        left_squares += left[output] * left[output]
        right_squares += right * right
    return left_squares, right_squares


def score_children(
    left: Float64Array, sums: Float64Array, totals: int, width: int, l2_penalty: float, min_weight: float
) -> float:
    """Return the sum of both children's scores, given the left child's sums."""
    left_weight = left[width - 1]
    right_weight = sums[totals + width - 1] - left_weight
    if left_weight < min_weight or right_weight < min_weight:
        return NO_SCORE
    left_squares, right_squares = sum_squares(left, sums, totals, width)
    return float(left_squares / (left_weight + l2_penalty) + right_squares / (right_weight + l2_penalty))


def may_exceed_score(
    left: Float64Array, sums: Float64Array, totals: int, width: int, l2_penalty: float, score: float
) -> bool:
    """Compare `score_children` with `score` by cross-multiplication, because division is slow."""
    left_weight = left[width - 1] + l2_penalty
    right_weight = sums[totals + width - 1] + l2_penalty - left[width - 1]
    left_squares, right_squares = sum_squares(left, sums, totals, width)
    return bool(
        left_squares * right_weight + right_squares * left_weight > score * left_weight * right_weight
    )


def find_threshold(
    left: Float64Array, sums: Float64Array, histogram: int, totals: int, bin_count: int, width: int,
    l2_penalty: float, min_weight: float, is_missing_left: bool, best_score: float,
) -> tuple[float, int]:  # fmt: skip
    """Move a number's bins to the left child in order. Return the new `best_score`, and its last left bin."""
    clear_sums(left, 0, width)
    best_bin = 0
    for bin_index in range(0 if is_missing_left else 1, bin_count - 1):
        add_bin(left, sums, histogram + bin_index * width, width)
        if sums[totals + width - 1] - left[width - 1] < min_weight:
            break
        if may_exceed_score(left, sums, totals, width, l2_penalty, best_score):
            score = score_children(left, sums, totals, width, l2_penalty, min_weight)
            if score > best_score:
                best_score = score
                best_bin = bin_index
    return best_score, best_bin


def centre_threshold(sums: Float64Array, histogram: int, bin_count: int, width: int, split_bin: int) -> int:
    """Return the middle one of the thresholds that divide the node's rows as `split_bin` does."""
    weights = histogram + width - 1
    first = split_bin
    last = split_bin
    while first > MISSING_BIN and sums[weights + first * width] < EMPTY_WEIGHT:
        first -= 1
    while last < bin_count - 2 and sums[weights + (last + 1) * width] < EMPTY_WEIGHT:
        last += 1
    return MISSING_BIN if first == MISSING_BIN else (first + last) >> 1


def find_single_bin(
    left: Float64Array, sums: Float64Array, histogram: int, totals: int, first_bin: int, bin_count: int,
    width: int, l2_penalty: float, min_weight: float,
) -> tuple[float, int]:  # fmt: skip
    """Try each category or token against all the other rows. Return the best score and its bin."""
    best_score = NO_SCORE
    best_bin = 0
    for bin_index in range(first_bin, bin_count):
        clear_sums(left, 0, width)
        add_bin(left, sums, histogram + bin_index * width, width)
        score = score_children(left, sums, totals, width, l2_penalty, min_weight)
        if score > best_score + 1e-9:
            best_score = score
            best_bin = bin_index
    return best_score, best_bin


def select_output(sums: Float64Array, histogram: int, totals: int, bin_count: int, width: int) -> int:
    """Return the output whose mean residual varies most between the categories."""
    best_variance = 0.0
    best_output = 0
    for output in range(width - 1):
        mean = sums[totals + output] / sums[totals + width - 1]
        variance = 0.0
        for bin_index in range(1, bin_count):
            weight = sums[histogram + bin_index * width + width - 1]
            deviation = sums[histogram + bin_index * width + output] - mean * weight
            variance += deviation * deviation / (weight + 1.0)
        if variance > best_variance:
            best_variance = variance
            best_output = output
    return best_output


def sort_categories(
    order: Int32Array, means: Float64Array, sums: Float64Array, histogram: int, totals: int, bin_count: int,
    width: int, smoothing: float,
) -> int:  # fmt: skip
    """Insert the categories that have rows into `order`, by mean residual, and return their count.

    The best subset is then a prefix or a suffix: Fisher, "On grouping for maximum homogeneity" (1958).
    Each mean is shrunk toward the node's, so that a rare category is not sorted to an end by chance.
    """
    output = select_output(sums, histogram, totals, bin_count, width) if width > 2 else 0
    node_mean = sums[totals + output] / sums[totals + width - 1]
    count = 0
    for bin_index in range(1, bin_count):
        weight = sums[histogram + bin_index * width + width - 1]
        if weight > EMPTY_WEIGHT:
            mean = (sums[histogram + bin_index * width + output] + smoothing * node_mean) / (
                weight + smoothing
            )
            position = count
            while position > 0 and means[position - 1] > mean:
                means[position] = means[position - 1]
                order[position] = order[position - 1]
                position -= 1
            means[position] = mean
            order[position] = bin_index
            count += 1
    return count


def find_subset(
    left: Float64Array, order: Int32Array, category_count: int, sums: Float64Array, histogram: int,
    totals: int, width: int, l2_penalty: float, min_weight: float,
) -> tuple[float, int, int]:  # fmt: skip
    """Return the best score of a prefix or a suffix of `order`, with its start and stop.

    The subset is the lighter child, so a category that the node has not seen joins the heavier one.
    """
    best_score = NO_SCORE
    best_start = 0
    best_stop = 0
    for is_suffix in range(2):
        clear_sums(left, 0, width)
        for size in range(1, category_count + 1):
            position = category_count - size if is_suffix else size - 1
            add_bin(left, sums, histogram + order[position] * width, width)
            if 2.0 * left[width - 1] > sums[totals + width - 1] + EMPTY_WEIGHT:
                break
            score = score_children(left, sums, totals, width, l2_penalty, min_weight)
            if score > best_score:
                best_score = score
                best_start = position if is_suffix else 0
                best_stop = best_start + size
    return best_score, best_start, best_stop
