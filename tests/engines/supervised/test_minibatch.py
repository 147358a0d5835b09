import numpy as np
import pytest

from glassbead.engines.supervised.losses import LogLoss
from glassbead.engines.supervised.minibatch import BlasPass, KernelPass
from glassbead.engines.supervised.mlp import ACTIVATIONS, Network
from glassbead.engines.supervised.mlp_trainer import MLPTrainer


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sizes", [(3, 1), (0, 2, 1), (9, 5, 6, 3), (2, 3, 7)])
@pytest.mark.parametrize("pass_type", [BlasPass, KernelPass])
def test_passes_match_numpy_network(sizes, activation, pass_type, kernel_mode):
    rng = np.random.default_rng(0)
    network = Network.create_random(sizes, rng, activation)
    inputs = rng.normal(size=(20, sizes[0])).astype(np.float32)
    minibatch = pass_type(network, inputs, batch_size=11)
    for rows in rng.integers(20, size=(2, 11), dtype=np.int32):
        activations = network.forward(inputs[rows])
        np.testing.assert_allclose(minibatch.compute_outputs(rows), activations[-1], atol=1e-5)
        errors = rng.normal(size=(11, sizes[-1])).astype(np.float32)
        expected = network.backward(activations, errors / 11) + 0.1 * network.parameters
        np.testing.assert_allclose(minibatch.compute_gradient(errors, 0.1), expected, atol=1e-5)


@pytest.mark.parametrize("rows", [slice(None), slice(5, 5), slice(3, 900, 7), slice(100, None)])
def test_trainer_scores_match_its_network(rows):
    rng, loss = np.random.default_rng(0), LogLoss(3)
    inputs = rng.normal(size=(1001, 4)).astype(np.float32)
    trainer = MLPTrainer(inputs, loss.encode_targets(rng.integers(3, size=500)), loss, rng, [8], "relu", 0.01)
    trainer.step()
    np.testing.assert_allclose(
        trainer.compute_scores(rows), trainer.get_parameters()(inputs[rows]), atol=1e-5
    )
