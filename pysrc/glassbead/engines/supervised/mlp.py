"""A multilayer perceptron, trained by backpropagation and Adam.

Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors" (1986).
Kingma and Ba, "Adam: a method for stochastic optimization" (2015).
"""

import math
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.kernels.mlp import ADAM_BETA_1, ADAM_BETA_2, ADAM_EPSILON, apply_adam_step, multiply_matrices

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from glassbead.engines.supervised.base import Array

ACTIVATIONS = ("relu", "tanh")
MIN_KERNEL_PRODUCTS = 16_000  # below this, calling the kernel costs more than it saves


def multiply_without_blas(left: Array, right: Array, out: Array | None = None) -> Array:
    """Return left @ right, for WebAssembly, where numpy has neither BLAS nor SIMD."""
    (row_count, inner_count), column_count = left.shape, right.shape[1]
    is_float32 = left.dtype == right.dtype == np.float32
    if not is_float32 or left.size * column_count < MIN_KERNEL_PRODUCTS:
        result: Array = np.einsum(
            "ij,kj->ik", np.ascontiguousarray(left), np.ascontiguousarray(right.T), out=out
        )
        return result
    result = np.empty((row_count, column_count), np.float32) if out is None else out
    is_transposed = left.flags.f_contiguous
    rows = left.T if is_transposed else np.ascontiguousarray(left)
    multiply_matrices(
        rows, np.ascontiguousarray(right), result, row_count, inner_count, column_count, is_transposed
    )
    return result


matmul: Any = multiply_without_blas if sys.platform == "emscripten" else np.dot


class Network:
    """Fully connected layers. Every layer except the last applies `activation` to its weighted sums.

    All weights and biases are in one flat vector, `parameters`, so that an optimiser step or a copy to
    another network takes a few whole-array operations. Update it in place: `layers` holds views of it.
    """

    def __init__(self, sizes: Sequence[int], parameters: Array, activation: str = "relu") -> None:
        expected_shape = (count_parameters(sizes),)
        if parameters.shape != expected_shape:
            raise ValueError(f"parameters has shape {parameters.shape}; sizes={sizes} needs {expected_shape}")
        if activation not in ACTIVATIONS:
            raise ValueError(f"activation must be one of {ACTIVATIONS}; got {activation!r}")
        self.sizes = tuple(int(size) for size in sizes)
        self.activation = activation
        self.parameters = parameters
        self.layers = _create_layer_views(self.sizes, parameters)
        self._gradient = np.zeros_like(parameters)
        self._layer_gradients = _create_layer_views(self.sizes, self._gradient)
        self._zero = parameters.dtype.type(0)

    @classmethod
    def create_random(
        cls,
        sizes: Sequence[int],
        rng: np.random.Generator,
        activation: str = "relu",
        dtype: DTypeLike = np.float32,
        gain: float = 1.0,
    ) -> Network:
        """Create a network whose weights and biases are uniform within ±gain / sqrt(fan_in)."""
        blocks = [
            rng.uniform(-1, 1, (fan_in + 1) * fan_out) * gain / math.sqrt(max(fan_in, 1))
            for fan_in, fan_out in pairwise(sizes)
        ]
        return cls(sizes, np.concatenate(blocks).astype(dtype), activation)

    def copy(self) -> Network:
        return Network(self.sizes, self.parameters.copy(), self.activation)

    def __reduce__(self) -> tuple[Any, ...]:
        """Rebuild the views on a deep copy; otherwise `layers` would not share memory with `parameters`."""
        return Network, (self.sizes, self.parameters, self.activation)

    def __call__(self, inputs: Array) -> Array:
        """Return the outputs for a batch shaped (rows, inputs), or for a single row."""
        return self.forward(inputs)[-1] if inputs.ndim == 2 else self.forward(inputs[None])[-1][0]

    def forward(self, inputs: Array) -> list[Array]:
        """Return every layer's activations for a batch, from the inputs to the outputs."""
        activations = [inputs]
        for weights, biases in self.layers:
            outputs = matmul(activations[-1], weights)
            outputs += biases
            if len(activations) < len(self.layers):
                if self.activation == "relu":
                    np.maximum(outputs, self._zero, out=outputs)
                else:
                    np.tanh(outputs, out=outputs)
            activations.append(outputs)
        return activations

    def backward(self, activations: Sequence[Array], output_gradient: Array) -> Array:
        """Return the loss's gradient with respect to `parameters`. The next call overwrites the result.

        `activations` comes from `forward`. Both arguments must have the dtype of `parameters`.
        """
        delta = output_gradient
        ones = np.ones((1, len(delta)), delta.dtype)
        for layer_index in reversed(range(len(self.layers))):
            weight_gradient, bias_gradient = self._layer_gradients[layer_index]
            inputs = activations[layer_index]
            matmul(inputs.T, delta, weight_gradient)
            matmul(ones, delta, bias_gradient[None])
            if layer_index:
                delta = matmul(delta, self.layers[layer_index][0].T)
                delta *= inputs > self._zero if self.activation == "relu" else 1 - inputs * inputs
        return self._gradient


class Adam:
    """Gradient descent by the gradient's first moment over the square root of its second moment."""

    def __init__(self, parameters: Array, learning_rate: float = 1e-3) -> None:
        self.learning_rate = learning_rate
        self.step_count = 0
        self.first_moment = np.zeros_like(parameters)
        self.second_moment = np.zeros_like(parameters)

    def step(self, parameters: Array, gradient: Array) -> None:
        """Update `parameters`, which are float32, in place."""
        self.step_count += 1
        # Both moments start at zero, so each needs a bias correction.
        bias_correction = math.sqrt(1 - ADAM_BETA_2**self.step_count)
        step_size = self.learning_rate * bias_correction / (1 - ADAM_BETA_1**self.step_count)
        moments = self.first_moment, self.second_moment
        apply_adam_step(
            parameters, gradient, *moments, parameters.size, step_size, ADAM_EPSILON * bias_correction
        )


def count_parameters(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes))


def _create_layer_views(sizes: Sequence[int], vector: Array) -> list[tuple[Array, Array]]:
    """Return views of `vector` as each layer's weights, shaped (fan_in, fan_out), and biases."""
    layers, offset = [], 0
    for fan_in, fan_out in pairwise(sizes):
        block = vector[offset : offset + (fan_in + 1) * fan_out].reshape(fan_in + 1, fan_out)
        layers.append((block[:-1], block[-1]))
        offset += block.size
    return layers
