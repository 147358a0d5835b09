import copy

import numpy as np
import pytest

from glassbead.engines.supervised import mlp
from glassbead.engines.supervised.mlp import Adam, Network


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("sizes", [(3, 2), (3, 5, 1), (4, 6, 5, 3)])
def test_gradients_match_finite_differences(sizes, activation):
    rng = np.random.default_rng(0)
    network = Network.create_random(sizes, rng, activation, np.float64, gain=2)
    inputs, targets = rng.normal(size=(7, sizes[0])), rng.normal(size=(7, sizes[-1]))

    def compute_loss(delta):
        return ((Network(sizes, network.parameters + delta, activation)(inputs) - targets) ** 2).sum() / 2

    activations = network.forward(inputs)
    deltas = np.eye(network.parameters.size) * 1e-6
    expected = [(compute_loss(delta) - compute_loss(-delta)) / 2e-6 for delta in deltas]
    assert network.backward(activations, activations[-1] - targets) == pytest.approx(expected, abs=1e-6)


def test_adam_matches_published_update_rule(kernel_mode):
    rng = np.random.default_rng(1)
    actual = np.zeros(5, np.float32)
    expected, first_moment, second_moment = np.zeros((3, 5))
    optimiser = Adam(actual, 0.01)
    for step in range(1, 300):
        gradient = rng.normal(size=5).astype(np.float32)
        optimiser.step(actual, gradient)
        first_moment = 0.9 * first_moment + 0.1 * gradient
        second_moment = 0.999 * second_moment + 0.001 * gradient**2
        expected -= (
            0.01 * (first_moment / (1 - 0.9**step)) / (np.sqrt(second_moment / (1 - 0.999**step)) + 1e-8)
        )
    assert actual == pytest.approx(expected, abs=1e-5)


def test_deep_copy_trains_independently_in_float32():
    original = Network.create_random((2, 8, 1), np.random.default_rng(0), "tanh")
    initial_parameters = original.parameters.copy()
    network = copy.deepcopy(original)
    inputs, targets = np.float32([[0, 0], [0, 1], [1, 0], [1, 1]]), np.float32([[0], [1], [1], [0]])
    optimiser = Adam(network.parameters, 0.05)
    for _ in range(400):
        activations = network.forward(inputs)
        optimiser.step(network.parameters, network.backward(activations, activations[-1] - targets))
    assert network(inputs) == pytest.approx(targets, abs=0.02)
    assert network(inputs[1]).shape == (1,)
    assert network(inputs).dtype == np.float32
    assert (original.parameters == initial_parameters).all()


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 4, 8), (5, 7, 3), (6, 9, 21), (3, 0, 2)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_kernel_product_matches_numpy(shape, order, kernel_mode, monkeypatch):
    monkeypatch.setattr(mlp, "MIN_KERNEL_PRODUCTS", 0)
    rng = np.random.default_rng(2)
    left = rng.normal(size=shape[:2]).astype(np.float32, order=order)
    right = rng.normal(size=shape[1:]).astype(np.float32, order=order)
    np.testing.assert_allclose(mlp.multiply_without_blas(left, right), left.astype(float) @ right, atol=1e-5)
