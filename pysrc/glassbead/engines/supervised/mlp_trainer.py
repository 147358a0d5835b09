"""Training a multilayer perceptron on a table, with one Adam step for each random minibatch."""

from collections.abc import Sequence

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.losses import Loss
from glassbead.engines.supervised.minibatch import create_pass
from glassbead.engines.supervised.mlp import Adam, Network

BATCHES_PER_ROUND = 8
MAX_SCORING_BATCH_SIZE = 400  # small enough for the activations to stay in the cache
L2_PENALTY = 4.0  # the coefficient of half the sum of the squared parameters
AVERAGING_RATE = 0.3
MIN_PARAMETER_MAGNITUDE = 1e-12  # smaller values are zeroed before they decay to slow subnormal numbers


class MLPTrainer:
    """Its result is an exponential moving average of the network, which has less variance than the latest."""

    done = False

    def __init__(
        self,
        inputs: Array,
        targets: Array,
        loss: Loss,
        rng: np.random.Generator,
        hidden_layer_sizes: Sequence[int],
        activation: str,
        learning_rate: float,
    ) -> None:
        self.inputs, self.targets = np.ascontiguousarray(inputs, np.float32), targets.astype(np.float32)
        self.loss, self.rng = loss, rng
        sizes = (inputs.shape[1], *hidden_layer_sizes, loss.output_count)
        self.network = Network.create_random(sizes, rng, activation, gain=1.5)
        self.averaged_network = self.network.copy()
        self.optimiser = Adam(self.network.parameters, learning_rate)
        self.batch_size = min(max(len(targets) // 16, 48), 256)

    def step(self) -> None:
        parameters, train_count = self.network.parameters, len(self.targets)
        minibatch = create_pass(self.network, self.inputs, self.batch_size)
        batches = self.rng.integers(train_count, size=(BATCHES_PER_ROUND, self.batch_size), dtype=np.int32)
        for rows, targets in zip(batches, self.targets.take(batches, axis=0), strict=True):
            errors = self.loss.apply_inverse_link(minibatch.compute_outputs(rows)) - targets
            gradient = minibatch.compute_gradient(errors, L2_PENALTY / max(train_count, 1000))
            self.optimiser.step(parameters, gradient)
        parameters[np.abs(parameters) < MIN_PARAMETER_MAGNITUDE] = 0
        previous_average = self.averaged_network.parameters
        average = previous_average + AVERAGING_RATE * (parameters - previous_average)
        average[np.abs(average) < MIN_PARAMETER_MAGNITUDE] = 0
        self.averaged_network = Network(self.network.sizes, average, self.network.activation)

    def compute_scores(self, rows: slice) -> Array:
        indices = np.arange(*rows.indices(len(self.inputs)), dtype=np.int32)
        batch_count = len(indices) // MAX_SCORING_BATCH_SIZE + 1
        batches = np.resize(indices, (batch_count, -(-len(indices) // batch_count)))  # the last wraps around
        minibatch = create_pass(self.averaged_network, self.inputs, batches.shape[1])
        scores = np.empty((*batches.shape, self.loss.output_count))
        for batch, batch_scores in zip(batches, scores, strict=True):
            batch_scores[:] = minibatch.compute_outputs(batch)
        return scores.reshape(-1, self.loss.output_count)[: len(indices)]

    def get_parameters(self) -> Network:
        return self.averaged_network
