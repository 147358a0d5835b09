"""A ReLU network whose passes and updates each take one kernel call, and a trainable one with its target."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.supervised.mlp import Adam, Network
from glassbead.kernels.reinforcement import MAX_BATCH_SIZE, compute_gradients, compute_outputs, fit_targets

if TYPE_CHECKING:
    from numpy.typing import NDArray

type Array = NDArray[Any]


class Workspace:
    """The kernels' scratch arrays for networks with these layer sizes."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes, self.layer_count = np.array(sizes, np.int32), len(sizes) - 1
        self.activations = np.empty((sum(sizes) + len(sizes)) * MAX_BATCH_SIZE, np.float32)
        self.sums, self.deltas = np.empty((2, max(sizes) * MAX_BATCH_SIZE), np.float32)


class CompiledNetwork(Network):
    """Takes contiguous float32 batches. Its scratch arrays make it unsafe to share between threads."""

    max_error = 1e30  # where the loss of `fit_targets` changes from quadratic to linear

    @classmethod
    def from_network(cls, network: Network) -> Self:
        return cls(network.sizes, network.parameters.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledNetwork, (self.sizes, self.parameters), {"max_error": self.max_error}

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.sizes)

    def compute_outputs(self, inputs: Array) -> Array:
        space, row_count = self.workspace, len(inputs)
        outputs = np.empty((row_count, self.sizes[-1]), np.float32)
        compute_outputs(
            inputs, row_count, self.sizes[0], self.sizes[-1], space.sizes, space.layer_count, self.parameters,
            space.activations, space.sums, outputs,
        )  # fmt: skip
        return outputs

    def compute_gradients(self, inputs: Array, output_gradients: Array) -> tuple[Array, Array]:
        """Return the gradients of the parameters and of `inputs`. The next call overwrites both."""
        space, batch_size = self.workspace, _validate_batch_size(len(inputs))
        space.deltas[: output_gradients.size] = output_gradients.T.ravel()
        compute_gradients(
            inputs, batch_size, space.sizes, space.layer_count, self.parameters, self.parameters.size,
            space.activations, space.sums, space.deltas, self._gradient,
        )  # fmt: skip
        return self._gradient, space.sums[: inputs.size].reshape(-1, batch_size).T

    def fit_targets(
        self, inputs: Array, output_weights: Array, targets: Array, batch_size: int, optimiser: Adam
    ) -> None:
        """Move each row's weighted sum of outputs towards its target, with one update for each minibatch."""
        space, update_count = self.workspace, len(targets) // _validate_batch_size(batch_size)
        fit_targets(
            inputs, output_weights, targets, update_count, batch_size, space.sizes, space.layer_count,
            self.parameters, self.parameters.size, space.activations, space.sums, space.deltas, self._gradient,
            optimiser.first_moment, optimiser.second_moment, optimiser.step_count, optimiser.learning_rate,
            self.max_error,
        )  # fmt: skip
        optimiser.step_count += update_count


class TrainableNetwork:
    """An online network, its optimiser, and a target network that is its exponential moving average."""

    def __init__(self, sizes: Sequence[int], rng: np.random.Generator) -> None:
        initial_network = Network.create_random(sizes, rng)
        self.online = CompiledNetwork.from_network(initial_network)
        self.target = CompiledNetwork.from_network(initial_network)
        self.optimiser = Adam(self.online.parameters)

    def update_target(self, tau: float, update_count: int) -> None:
        """Apply `update_count` soft updates with the coefficient `tau`."""
        compound_tau = 1 - (1 - tau) ** update_count
        self.target.parameters += compound_tau * (self.online.parameters - self.target.parameters)

    def transform_inputs(self, factors: Array, shifts: Array) -> None:
        """Preserve the outputs, given that old_input = new_input * factors + shifts for the first inputs."""
        for network in self.online, self.target:
            weights, biases = network.layers[0]
            biases += (shifts[:, None] * weights[: len(shifts)]).sum(axis=0)
            weights[: len(factors)] *= factors[:, None]

    def scale_outputs(self, factor: float) -> None:
        for network in self.online, self.target:
            for parameters in network.layers[-1]:
                parameters *= factor

    def get_vectors(self) -> dict[str, Array]:
        """Return each array that has one value per parameter, by stored key."""
        return {
            "network": self.online.parameters,
            "target": self.target.parameters,
            "adam_mean": self.optimiser.first_moment,
            "adam_square": self.optimiser.second_moment,
        }


def _validate_batch_size(batch_size: int) -> int:
    if not 0 < batch_size <= MAX_BATCH_SIZE:
        raise ValueError(f"batch_size must be in [1, {MAX_BATCH_SIZE}]; got {batch_size}")
    return batch_size
