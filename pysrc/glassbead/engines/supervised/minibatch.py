"""Passing minibatches through a network: on kernels in WebAssembly, and elsewhere on BLAS, which is faster."""

import sys

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import Network
from glassbead.kernels.backpropagation import propagate_backward, propagate_forward


class BlasPass:
    """Runs a network on `batch_size` rows of `inputs` at a time, with numpy."""

    def __init__(self, network: Network, inputs: Array, batch_size: int) -> None:
        self.network, self.inputs, self.batch_size = network, inputs, batch_size
        self.activations: list[Array] = []

    def compute_outputs(self, rows: Array) -> Array:
        self.activations = self.network.forward(self.inputs.take(rows, axis=0))
        return self.activations[-1]

    def compute_gradient(self, output_gradients: Array, l2_penalty: float) -> Array:
        gradient = self.network.backward(self.activations, output_gradients / self.batch_size)
        gradient += l2_penalty * self.network.parameters
        return gradient


class KernelPass:
    """Runs a float32 network on `batch_size` rows of `inputs` at a time, with one kernel call for each pass."""

    def __init__(self, network: Network, inputs: Array, batch_size: int) -> None:
        if inputs.shape[1] != network.sizes[0]:
            raise ValueError(f"inputs has {inputs.shape[1]} columns; expected sizes[0]={network.sizes[0]}")
        self.inputs, self.batch_size = inputs, batch_size
        self.parameters, self.is_relu = network.parameters, network.activation == "relu"
        self.sizes, self.layer_count = np.array(network.sizes, np.int32), len(network.layers)
        self.activations = np.ones((sum(network.sizes[:-1]) + self.layer_count) * batch_size, np.float32)
        self.sums, self.deltas = np.empty((2, max(network.sizes[1:]), batch_size), np.float32)
        self.output_count = network.sizes[-1]
        self.gradient = np.empty_like(self.parameters)

    def compute_outputs(self, rows: Array) -> Array:
        """Return the outputs for `rows`, which must be valid indices. The next call overwrites the result."""
        propagate_forward(
            self.inputs, rows, self.batch_size, self.sizes, self.layer_count, self.parameters, self.is_relu,
            self.activations, self.sums,
        )  # fmt: skip
        return self.sums[: self.output_count].T

    def compute_gradient(self, output_gradients: Array, l2_penalty: float) -> Array:
        """Return the gradient of the mean loss of the latest rows, plus `l2_penalty * parameters`."""
        self.deltas[: self.output_count] = output_gradients.T
        propagate_backward(
            self.batch_size, self.sizes, self.layer_count, self.parameters, self.parameters.size, self.is_relu,
            self.activations, self.activations.size, self.deltas, self.sums, l2_penalty, self.gradient,
        )  # fmt: skip
        return self.gradient


def create_pass(network: Network, inputs: Array, batch_size: int) -> BlasPass | KernelPass:
    return (KernelPass if sys.platform == "emscripten" else BlasPass)(network, inputs, batch_size)
