"""The product of two matrices, each of which starts at an offset in a flat array."""

import numpy as np

from glassbead.kernels.runtime import Float32Array

#: Eight numbers, which compile to two SIMD registers. The x86 ABI would split a tuple of four into halves.
type Vector = tuple[np.float32, ...]


def read_vector(values: Float32Array, start: int) -> Vector:
    return (
        values[start], values[start + 1], values[start + 2], values[start + 3],
        values[start + 4], values[start + 5], values[start + 6], values[start + 7],
    )  # fmt: skip


def write_vector(values: Float32Array, start: int, vector: Vector) -> None:
    values[start], values[start + 1], values[start + 2] = vector[0], vector[1], vector[2]
    values[start + 3], values[start + 4], values[start + 5] = vector[3], vector[4], vector[5]
    values[start + 6], values[start + 7] = vector[6], vector[7]


def add_scaled(total: Vector, weight: np.float32, vector: Vector) -> Vector:
    return (
        total[0] + weight * vector[0], total[1] + weight * vector[1],
        total[2] + weight * vector[2], total[3] + weight * vector[3],
        total[4] + weight * vector[4], total[5] + weight * vector[5],
        total[6] + weight * vector[6], total[7] + weight * vector[7],
    )  # fmt: skip


def multiply_blocks(
    left: Float32Array, left_start: int, right: Float32Array, right_start: int, result: Float32Array,
    result_start: int, row_count: int, inner_count: int, column_count: int, is_left_transposed: bool,
) -> None:  # fmt: skip
    """Store left @ right, in tiles of 4 rows by 8 columns whose sums stay in registers.

    A tile at the edge repeats a row, or overlaps the previous tile. With fewer than 8 columns, a tile has one.
    """
    row_stride = 1 if is_left_transposed else inner_count
    inner_stride = row_count if is_left_transposed else 1
    zero = np.float32(0)
    for row_a in range(0, row_count, 4):
        row_b = row_a + 1 if row_a + 1 < row_count else row_a
        row_c = row_a + 2 if row_a + 2 < row_count else row_a
        row_d = row_a + 3 if row_a + 3 < row_count else row_a
        left_a, left_b = left_start + row_a * row_stride, left_start + row_b * row_stride
        left_c, left_d = left_start + row_c * row_stride, left_start + row_d * row_stride
        if column_count < 8:
            for column in range(column_count):
                sum_a = sum_b = sum_c = sum_d = zero
                for inner in range(inner_count):
                    value = right[right_start + inner * column_count + column]
                    sum_a += left[left_a + inner * inner_stride] * value
                    sum_b += left[left_b + inner * inner_stride] * value
                    sum_c += left[left_c + inner * inner_stride] * value
                    sum_d += left[left_d + inner * inner_stride] * value
                result[result_start + row_a * column_count + column] = sum_a
                result[result_start + row_b * column_count + column] = sum_b
                result[result_start + row_c * column_count + column] = sum_c
                result[result_start + row_d * column_count + column] = sum_d
            continue
        for tile_start in range(0, column_count, 8):
            first = tile_start if tile_start + 8 <= column_count else column_count - 8
            zeros: Vector = zero, zero, zero, zero, zero, zero, zero, zero
            sums_a = sums_b = sums_c = sums_d = zeros
            for inner in range(inner_count):
                vector = read_vector(right, right_start + inner * column_count + first)
                sums_a = add_scaled(sums_a, left[left_a + inner * inner_stride], vector)
                sums_b = add_scaled(sums_b, left[left_b + inner * inner_stride], vector)
                sums_c = add_scaled(sums_c, left[left_c + inner * inner_stride], vector)
                sums_d = add_scaled(sums_d, left[left_d + inner * inner_stride], vector)
            write_vector(result, result_start + row_a * column_count + first, sums_a)
            write_vector(result, result_start + row_b * column_count + first, sums_b)
            write_vector(result, result_start + row_c * column_count + first, sums_c)
            write_vector(result, result_start + row_d * column_count + first, sums_d)
