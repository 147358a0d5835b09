"""The forward and backward passes of a small network over one minibatch.

A layer's activations are shaped (units + 1, batch_size), so that the inner loops run along the batch. The
last row is all ones: it multiplies the biases, which are the last row of the layer's weights.
"""

import math

import numpy as np

from glassbead.kernels.matrix_product import multiply_blocks
from glassbead.kernels.runtime import Float32Array, Int32Array, kernel


def apply_activation(
    activations: Float32Array, start: int, sums: Float32Array, size: int, is_relu: bool
) -> None:
    if is_relu:
        for index in range(size):
            activations[start + index] = sums[index] if sums[index] > 0 else np.float32(0)
    else:
        for index in range(size):
            activations[start + index] = math.tanh(sums[index])


def apply_derivative(
    deltas: Float32Array, sums: Float32Array, activations: Float32Array, start: int, size: int, is_relu: bool
) -> None:
    if is_relu:
        for index in range(size):
            value = sums[index]
            deltas[index] = value if activations[start + index] > 0 else np.float32(0)
    else:
        for index in range(size):
            value = activations[start + index]
            deltas[index] = sums[index] * (np.float32(1) - value * value)


def transpose_matrix(source: Float32Array, result: Float32Array, row_count: int, column_count: int) -> None:
    for row in range(row_count):
        for column in range(column_count):
            result[column * row_count + row] = source[row * column_count + column]


def propagate_layers(
    batch_size: int, sizes: Int32Array, layer_count: int, parameters: Float32Array, is_relu: bool,
    activations: Float32Array, sums: Float32Array,
) -> None:  # fmt: skip
    """Compute each layer from the inputs, which are the first `activations`."""
    weights = 0
    start = 0
    for layer in range(layer_count):
        fan_in = int(sizes[layer]) + 1
        fan_out = int(sizes[layer + 1])
        multiply_blocks(parameters, weights, activations, start, sums, 0, fan_out, fan_in, batch_size, True)
        weights += fan_in * fan_out
        start += fan_in * batch_size
        if layer < layer_count - 1:
            apply_activation(activations, start, sums, fan_out * batch_size, is_relu)


def propagate_deltas(
    batch_size: int, sizes: Int32Array, layer_count: int, parameters: Float32Array, parameter_count: int,
    is_relu: bool, activations: Float32Array, activation_count: int, deltas: Float32Array, sums: Float32Array,
    gradient: Float32Array,
) -> None:  # fmt: skip
    """Store the gradient of the summed loss, and leave the first layer's deltas in `deltas`."""
    weights = int(parameter_count)
    start = int(activation_count)
    for layer in range(layer_count - 1, -1, -1):
        fan_in = int(sizes[layer]) + 1
        fan_out = int(sizes[layer + 1])
        weights -= fan_in * fan_out
        start -= fan_in * batch_size
        transpose_matrix(deltas, sums, fan_out, batch_size)
        multiply_blocks(activations, start, sums, 0, gradient, weights, fan_in, batch_size, fan_out, False)
        if layer > 0:
            multiply_blocks(parameters, weights, deltas, 0, sums, 0, fan_in - 1, fan_out, batch_size, False)
            apply_derivative(deltas, sums, activations, start, (fan_in - 1) * batch_size, is_relu)


@kernel(
    inputs="sizes[0]",
    rows="batch_size",
    sizes="layer_count + 1",
    parameters="sizes[0] + 1",
    activations="(sizes[0] + 1) * batch_size",
    sums="sizes[layer_count] * batch_size",
)
def propagate_forward(
    inputs: Float32Array, rows: Int32Array, batch_size: int, sizes: Int32Array, layer_count: int,
    parameters: Float32Array, is_relu: bool, activations: Float32Array, sums: Float32Array,
) -> None:  # fmt: skip
    """Store the activations for `inputs[rows]`, and leave the last layer's outputs at the start of `sums`."""
    input_count = int(sizes[0])
    for column in range(batch_size):
        row_start = int(rows[column]) * input_count
        for unit in range(input_count):
            activations[unit * batch_size + column] = inputs[row_start + unit]
    propagate_layers(batch_size, sizes, layer_count, parameters, is_relu, activations, sums)


@kernel(
    sizes="layer_count + 1",
    parameters="parameter_count",
    activations="activation_count",
    deltas="sizes[layer_count] * batch_size",
    sums="sizes[layer_count] * batch_size",
    gradient="parameter_count",
)
def propagate_backward(
    batch_size: int, sizes: Int32Array, layer_count: int, parameters: Float32Array, parameter_count: int,
    is_relu: bool, activations: Float32Array, activation_count: int, deltas: Float32Array, sums: Float32Array,
    l2_penalty: float, gradient: Float32Array,
) -> None:  # fmt: skip
    """Store the gradient of the penalised mean loss. `deltas` starts as each row's gradient at the outputs."""
    propagate_deltas(
        batch_size, sizes, layer_count, parameters, parameter_count, is_relu, activations, activation_count,
        deltas, sums, gradient,
    )  # fmt: skip
    scale = np.float32(1.0 / batch_size)
    for index in range(parameter_count):
        gradient[index] = scale * gradient[index] + np.float32(l2_penalty) * parameters[index]
