"""Linear least squares: the weights w that minimise |Xw − y|².

An orthogonal transformation of [X | y] preserves norms, and so preserves every squared error. A QR
factorisation reduces any number of rows to one small triangular factor R, which replaces them in every
later computation. R factors can be merged, so rows can be processed in blocks, and a fold can be held
out at no extra cost (Golub and Van Loan, Matrix Computations, sections 5.3 and 6.5).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]

RANK_TOLERANCE = 1e-9  # a column is dependent if earlier ones explain all but this fraction of its norm


def compute_r_factor(*blocks: FloatArray) -> FloatArray:
    """Return the square R factor of the stacked `blocks`, each of which holds rows or another R factor."""
    matrix = blocks[0] if len(blocks) == 1 else np.vstack(blocks)
    r_factor = np.zeros((matrix.shape[1], matrix.shape[1]))
    if len(matrix):
        r_factor[: len(matrix)] = np.linalg.qr(matrix, mode="r")
    return r_factor


def compute_squared_error(augmented_matrix: FloatArray, weights: FloatArray) -> FloatArray:
    """Return |Xw − y|² from [X | y] or its R factor, for one w or for each row of `weights`."""
    with np.errstate(over="ignore", invalid="ignore"):
        errors = weights @ augmented_matrix[:, :-1].T - augmented_matrix[:, -1]
        squared_error: FloatArray = (errors * errors).sum(axis=-1)
    return squared_error


def find_independent_columns(r_factor: FloatArray) -> list[int]:
    """Return the indices of the columns that are not linear combinations of earlier ones."""
    scaled = r_factor / np.maximum(abs(r_factor).max(axis=0), 1e-300)  # so that no square overflows
    thresholds = RANK_TOLERANCE * np.sqrt((scaled * scaled).sum(axis=0))
    if (abs(scaled.diagonal()) > thresholds).all():
        return list(range(len(thresholds)))
    indices: list[int] = []
    basis = np.zeros(scaled.T.shape)
    for index, residual in enumerate(scaled.T):
        current_basis = basis[: len(indices)]
        for _ in range(2):  # Gram–Schmidt; the second pass removes the rounding error of the first
            residual = residual - (current_basis @ residual) @ current_basis
        norm = math.sqrt(residual @ residual)
        if norm > thresholds[index]:
            basis[len(indices)] = residual / norm
            indices.append(index)
    return indices


@dataclass(eq=False, repr=False)
class LeastSquaresSolution:
    """The optimal `weights`, which are zero outside `independent_indices`.

    `covariance_root` times its transpose is the inverse of XᵀX. Scaled by the residuals' standard
    deviation, it gives every standard error.
    """

    weights: FloatArray
    independent_indices: list[int]
    covariance_root: FloatArray


def solve_least_squares(r_factor: FloatArray) -> LeastSquaresSolution:
    """Return the solution, given the R factor of [X | y]."""
    term_count = len(r_factor) - 1
    indices = find_independent_columns(r_factor[:, :term_count])
    if len(indices) < term_count:
        r_factor = compute_r_factor(r_factor[:, [*indices, term_count]])
    weights = np.zeros(term_count)
    covariance_root = np.zeros((term_count, len(indices)))
    if indices:
        weights[indices] = np.linalg.solve(r_factor[:-1, :-1], r_factor[:-1, -1])
        covariance_root[indices] = np.linalg.inv(r_factor[:-1, :-1])
    return LeastSquaresSolution(weights, indices, covariance_root)


def compute_cross_validation_error(
    fold_factors: Sequence[FloatArray], fold_count: int | None = None
) -> float:
    """Return the total squared error of predicting each of the first `fold_count` folds from all others."""
    fold_errors = []
    for index, test_factor in enumerate(fold_factors[:fold_count]):
        training_factor = compute_r_factor(*fold_factors[:index], *fold_factors[index + 1 :])
        weights = solve_least_squares(training_factor).weights
        fold_errors.append(float(compute_squared_error(test_factor, weights)))
    return sum(fold_errors)


def refine_weights(augmented_matrix: FloatArray, solution: LeastSquaresSolution) -> FloatArray:
    """Return the weights after iterative refinement on the original rows of [X | y].

    This is one Newton step, from a gradient summed in doubled precision (Björck, 1967). It matters where
    the residuals are much larger than the weights, and makes a slope of 2 not 1.9999999999999998.
    """
    residuals, corrections = _multiply_compensated(augmented_matrix, np.append(-solution.weights, 1.0))
    columns = augmented_matrix[:, :-1].T
    negative_gradient = _multiply_compensated(columns, residuals)[0] + columns @ corrections
    root = solution.covariance_root
    weights: FloatArray = solution.weights + root @ (negative_gradient @ root)
    return weights


def _multiply_compensated(matrix: FloatArray, vector: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return matrix @ vector in doubled precision: the rounded result and its rounding error."""
    a_high, a_low = _split_mantissas(matrix)
    b_high, b_low = _split_mantissas(vector)
    addends = matrix * vector
    # The exact error of each product (Dekker, 1971).
    errors = (((a_high * b_high - addends) + a_high * b_low + a_low * b_high) + a_low * b_low).sum(axis=1)
    while addends.shape[1] > 1:
        half = addends.shape[1] // 2
        left, right = addends[:, :half], addends[:, half : 2 * half]
        sums = left + right
        rounded_right = sums - left
        errors += ((left - (sums - rounded_right)) + (right - rounded_right)).sum(axis=1)  # Knuth's two-sum
        addends = np.hstack([sums, addends[:, 2 * half :]])
    total = addends[:, 0] + errors
    return total, errors - (total - addends[:, 0])


def _split_mantissas(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Split each value into high and low parts of 26 bits, whose products are exact."""
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
