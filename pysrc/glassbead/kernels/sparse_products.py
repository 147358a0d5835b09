"""The products of a sparse binary matrix, for a linear model on words or on many categories.

Row r has the value row_scales[r] in each of the columns column_indices[row_offsets[r]:row_offsets[r + 1]].
"""

from glassbead.kernels.runtime import Float64Array, Int32Array, kernel


@kernel(
    column_indices="row_offsets[row_count]",
    row_offsets="row_count + 1",
    row_scales="row_count",
    weights="width * output_count",
    scores="row_count * output_count",
)
def add_product(
    column_indices: Int32Array, row_offsets: Int32Array, row_scales: Float64Array, row_count: int, width: int,
    weights: Float64Array, output_count: int, scores: Float64Array,
) -> None:  # fmt: skip
    """scores += matrix @ weights"""
    for row in range(row_count):
        for entry in range(row_offsets[row], row_offsets[row + 1]):
            column = int(column_indices[entry])
            for output in range(output_count):
                scores[row * output_count + output] += (
                    row_scales[row] * weights[column * output_count + output]
                )


@kernel(
    column_indices="row_offsets[row_count]",
    row_offsets="row_count + 1",
    row_scales="row_count",
    errors="row_count * output_count",
    gradient="width * output_count",
)
def add_transposed_product(
    column_indices: Int32Array, row_offsets: Int32Array, row_scales: Float64Array, row_count: int, width: int,
    errors: Float64Array, output_count: int, gradient: Float64Array,
) -> None:  # fmt: skip
    """gradient += matrix[:row_count].T @ errors"""
    for row in range(row_count):
        for entry in range(row_offsets[row], row_offsets[row + 1]):
            column = int(column_indices[entry])
            for output in range(output_count):
                gradient[column * output_count + output] += (
                    row_scales[row] * errors[row * output_count + output]
                )
