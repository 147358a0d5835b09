"""The two loops in which a neural network's training spends its time."""

import math

import numpy as np

from glassbead.kernels.matrix_product import multiply_blocks
from glassbead.kernels.runtime import Float32Array, kernel

ADAM_BETA_1 = 0.9
ADAM_BETA_2 = 0.999
ADAM_EPSILON = 1e-8


@kernel(left="row_count * inner_count", right="inner_count * column_count", result="row_count * column_count")
def multiply_matrices(
    left: Float32Array,
    right: Float32Array,
    result: Float32Array,
    row_count: int,
    inner_count: int,
    column_count: int,
    is_left_transposed: bool,
) -> None:
    """Store left @ right."""
    multiply_blocks(left, 0, right, 0, result, 0, row_count, inner_count, column_count, is_left_transposed)


def descend_with_adam(
    parameters: Float32Array, gradient: Float32Array, first_moment: Float32Array, second_moment: Float32Array,
    size: int, step_size: float, epsilon: float,
) -> None:  # fmt: skip
    """Update the moving averages of the gradient and of its square, and descend by their ratio."""
    for index in range(size):
        value = gradient[index]
        mean = first_moment[index] + (value - first_moment[index]) * np.float32(1 - ADAM_BETA_1)
        square = second_moment[index] + (value * value - second_moment[index]) * np.float32(1 - ADAM_BETA_2)
        # An inactive unit's moments would decay to subnormal numbers, on which arithmetic is slow.
        first_moment[index] = mean if mean > np.float32(1e-24) or mean < np.float32(-1e-24) else np.float32(0)
        second_moment[index] = square if square > np.float32(1e-30) else np.float32(0)
        scale = np.float32(math.sqrt(second_moment[index])) + np.float32(epsilon)
        parameters[index] -= first_moment[index] / scale * np.float32(step_size)


@kernel(parameters="size", gradient="size", first_moment="size", second_moment="size")
def apply_adam_step(
    parameters: Float32Array,
    gradient: Float32Array,
    first_moment: Float32Array,
    second_moment: Float32Array,
    size: int,
    step_size: float,
    epsilon: float,
) -> None:
    descend_with_adam(parameters, gradient, first_moment, second_moment, size, step_size, epsilon)
