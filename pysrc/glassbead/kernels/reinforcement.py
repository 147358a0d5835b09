"""The loops of off-policy learning: n-step returns, and whole passes and updates of a small ReLU network."""

import math

import numpy as np

from glassbead.kernels.backpropagation import propagate_deltas, propagate_layers
from glassbead.kernels.matrix_product import multiply_blocks
from glassbead.kernels.mlp import ADAM_BETA_1, ADAM_BETA_2, ADAM_EPSILON, descend_with_adam
from glassbead.kernels.runtime import Float32Array, Int16Array, Int32Array, UInt8Array, kernel

# An episode's last observation has no action. One of these sentinels is stored instead.
TRUNCATED = -1
TERMINATED = -2
MAX_BATCH_SIZE = 128  # `activations`, `sums` and `deltas` have room for this many rows


@kernel(
    actions="capacity",
    rewards="capacity",
    is_exploratory="capacity",
    indices="row_count",
    returns="row_count",
    discounts="row_count",
)
def accumulate_returns(
    actions: Int16Array, rewards: Float32Array, is_exploratory: UInt8Array, capacity: int, stride: int,
    n_step: int, gamma: float, indices: Int32Array, row_count: int, returns: Float32Array,
    discounts: Float32Array,
) -> None:  # fmt: skip
    """Advance each of `indices` by up to `n_step` transitions, and store their discounted rewards.

    It stops at the end of an episode, and before a later exploratory action, whose reward is not the policy's.
    """
    for row in range(row_count):
        index = int(indices[row])
        total = 0.0
        discount = 1.0
        for step in range(n_step):
            if actions[index] < 0 or (step > 0 and is_exploratory[index] != 0):
                break
            total += discount * rewards[index]
            discount *= gamma
            index = (index + stride) % capacity
        indices[row] = index
        returns[row] = total
        discounts[row] = 0.0 if actions[index] == TERMINATED else discount


def run_forward_pass(
    inputs: Float32Array, first_row: int, batch_size: int, sizes: Int32Array, layer_count: int,
    parameters: Float32Array, activations: Float32Array, sums: Float32Array,
) -> int:  # fmt: skip
    """Leave the outputs for `batch_size` rows of `inputs` in `sums`. Return the number of activations."""
    input_count = int(sizes[0])
    for column in range(batch_size):
        for unit in range(input_count):
            activations[unit * batch_size + column] = inputs[(first_row + column) * input_count + unit]
    end = 0
    for layer in range(layer_count):
        end += (int(sizes[layer]) + 1) * batch_size
        for index in range(end - batch_size, end):
            activations[index] = 1.0
    propagate_layers(batch_size, sizes, layer_count, parameters, True, activations, sums)
    return end


@kernel(
    inputs="row_count * input_count",
    sizes="layer_count + 1",
    parameters="0",
    activations="0",
    sums="0",
    outputs="row_count * output_count",
)
def compute_outputs(
    inputs: Float32Array, row_count: int, input_count: int, output_count: int, sizes: Int32Array,
    layer_count: int, parameters: Float32Array, activations: Float32Array, sums: Float32Array,
    outputs: Float32Array,
) -> None:  # fmt: skip
    """Store a row of outputs for each row of `inputs`."""
    for first_row in range(0, row_count, MAX_BATCH_SIZE):
        batch_size = MAX_BATCH_SIZE if first_row + MAX_BATCH_SIZE <= row_count else row_count - first_row
        run_forward_pass(inputs, first_row, batch_size, sizes, layer_count, parameters, activations, sums)
        for column in range(batch_size):
            for unit in range(output_count):
                outputs[(first_row + column) * output_count + unit] = sums[unit * batch_size + column]


@kernel(
    inputs="batch_size * sizes[0]",
    sizes="layer_count + 1",
    parameters="parameter_count",
    activations="0",
    sums="0",
    deltas="sizes[layer_count] * batch_size",
    gradient="parameter_count",
)
def compute_gradients(
    inputs: Float32Array, batch_size: int, sizes: Int32Array, layer_count: int, parameters: Float32Array,
    parameter_count: int, activations: Float32Array, sums: Float32Array, deltas: Float32Array,
    gradient: Float32Array,
) -> None:  # fmt: skip
    """Backpropagate `deltas`. Store the parameters' `gradient`, and leave that of the inputs in `sums`."""
    count = run_forward_pass(inputs, 0, batch_size, sizes, layer_count, parameters, activations, sums)
    propagate_deltas(
        batch_size, sizes, layer_count, parameters, parameter_count, True, activations, count, deltas, sums,
        gradient,
    )  # fmt: skip
    multiply_blocks(parameters, 0, deltas, 0, sums, 0, int(sizes[0]), int(sizes[1]), batch_size, False)


@kernel(
    inputs="update_count * batch_size * sizes[0]",
    output_weights="update_count * batch_size * sizes[layer_count]",
    targets="update_count * batch_size",
    sizes="layer_count + 1",
    parameters="parameter_count",
    activations="0",
    sums="0",
    deltas="0",
    gradient="parameter_count",
    first_moment="parameter_count",
    second_moment="parameter_count",
)
def fit_targets(
    inputs: Float32Array, output_weights: Float32Array, targets: Float32Array, update_count: int,
    batch_size: int, sizes: Int32Array, layer_count: int, parameters: Float32Array, parameter_count: int,
    activations: Float32Array, sums: Float32Array, deltas: Float32Array, gradient: Float32Array,
    first_moment: Float32Array, second_moment: Float32Array, previous_update_count: int, learning_rate: float,
    max_error: float,
) -> None:  # fmt: skip
    """Take an Adam step on the Huber loss of each minibatch: the squared error up to `max_error`, then linear.

    A row's prediction is the dot product of its outputs and its `output_weights`.
    """
    output_count = int(sizes[layer_count])
    for update in range(update_count):
        first_row = update * batch_size
        count = run_forward_pass(
            inputs, first_row, batch_size, sizes, layer_count, parameters, activations, sums
        )
        for column in range(batch_size):
            start = (first_row + column) * output_count
            error = -targets[first_row + column]
            for unit in range(output_count):
                error += output_weights[start + unit] * sums[unit * batch_size + column]
            error = min(max(error, np.float32(-max_error)), np.float32(max_error)) * np.float32(
                2.0 / batch_size
            )
            for unit in range(output_count):
                deltas[unit * batch_size + column] = error * output_weights[start + unit]
        propagate_deltas(
            batch_size, sizes, layer_count, parameters, parameter_count, True, activations, count, deltas,
            sums, gradient,
        )  # fmt: skip
        exponent = float(previous_update_count + update + 1)
        correction = math.sqrt(1 - math.pow(ADAM_BETA_2, exponent))
        step_size = learning_rate * correction / (1 - math.pow(ADAM_BETA_1, exponent))
        descend_with_adam(
            parameters, gradient, first_moment, second_moment, parameter_count, step_size,
            ADAM_EPSILON * correction,
        )  # fmt: skip
