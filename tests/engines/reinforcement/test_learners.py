"""The kernels and learners, against numpy's networks and finite differences."""

from copy import deepcopy

import numpy as np
import pytest

from glassbead.engines.reinforcement.compiled_network import TrainableNetwork
from glassbead.engines.reinforcement.q_learner import QLearner
from glassbead.engines.reinforcement.replay_buffer import ReplayBuffer
from glassbead.engines.reinforcement.sac_learner import SACLearner
from glassbead.engines.reinforcement.scaling import estimate_action_repeat
from glassbead.engines.supervised.mlp import Adam, Network


def create_inputs(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def create_network(sizes=(3, 9, 5, 2)):
    return TrainableNetwork(sizes, np.random.default_rng(0))


@pytest.mark.parametrize("row_count", [1, 13, 130])
def test_outputs_match_numpy(kernel_mode, row_count):
    network, inputs = create_network().online, create_inputs(row_count, 3)
    np.testing.assert_allclose(network.compute_outputs(inputs), network(inputs), atol=1e-5)


def test_gradients_match_numpy_and_finite_differences(kernel_mode):
    network, inputs, output_gradients = create_network().online, create_inputs(11, 3), create_inputs(11, 2)
    reference = Network(network.sizes, network.parameters.astype(float))
    gradient, input_gradients = network.compute_gradients(inputs, output_gradients)
    expected = reference.backward(reference.forward(inputs.astype(float)), output_gradients.astype(float))
    np.testing.assert_allclose(gradient, expected, atol=1e-5)
    for column, offset in enumerate(1e-6 * np.eye(3)):
        slopes = (reference(inputs + offset) - reference(inputs - offset)) / 2e-6
        np.testing.assert_allclose(input_gradients[:, column], (slopes * output_gradients).sum(1), atol=1e-5)


@pytest.mark.parametrize("max_error", [0.2, 1e30])
def test_fused_updates_match_separate_updates(kernel_mode, max_error):
    trainable = create_network()
    inputs, weights, targets = create_inputs(30, 3), create_inputs(30, 2), create_inputs(30)
    reference = trainable.online.copy()
    optimiser = Adam(reference.parameters)
    for rows in np.arange(30).reshape(3, 10):
        activations = reference.forward(inputs[rows])
        errors = np.clip((activations[-1] * weights[rows]).sum(1) - targets[rows], -max_error, max_error)
        optimiser.step(
            reference.parameters, reference.backward(activations, errors[:, None] * weights[rows] / 5)
        )
    trainable.online.max_error = max_error
    trainable.online.fit_targets(inputs, weights, targets, 10, trainable.optimiser)
    np.testing.assert_allclose(trainable.online.parameters, reference.parameters, atol=1e-5)
    assert trainable.optimiser.step_count == 3


def test_returns_follow_one_stream_and_stop_at_exploration(kernel_mode):
    buffer = ReplayBuffer(20, 1, stream_count=2)
    for time_step in range(4):
        buffer.add_observations([[time_step], [10 + time_step]])
        buffer.record_actions(np.arange(2), 0, [1, 100], [False, time_step == 2])
    buffer.add_observations([[4], [14]], np.array([True, False]))
    batch = buffer.sample_batch(200, 3, 0.5, np.random.default_rng(0))
    rows = np.column_stack([batch.observations, batch.returns, batch.discounts, batch.next_observations])
    assert set(map(tuple, rows.tolist())) == {
        *((0, 1.75, 0.125, 3), (1, 1.75, 0, 4), (2, 1.5, 0, 4), (3, 1, 0, 4)),
        *((10, 150, 0.25, 12), (11, 100, 0.5, 12), (12, 150, 0.25, 14), (13, 100, 0.5, 14)),
    }


def test_rescaling_preserves_predictions():
    trainable, inputs = create_network(), create_inputs(6, 3)
    expected = 4 * trainable.target(inputs)
    factors, shifts = np.float32([2, 0.1]), np.float32([-1, 3])
    trainable.transform_inputs(factors, shifts)
    trainable.scale_outputs(4)
    inputs[:, :2] = (inputs[:, :2] - shifts) / factors
    np.testing.assert_allclose(trainable.target(inputs), expected, atol=1e-4)


def test_policy_network_folds_dueling_head():
    learner, inputs = QLearner((3, 8, 4), np.random.default_rng(0), True, True), create_inputs(5, 3)
    advantages, values = np.split(learner.critic.target(inputs), [4], axis=1)
    expected = (values + advantages - advantages.mean(axis=1, keepdims=True)) / 0.5
    np.testing.assert_allclose(learner.create_policy_network(0.5)(inputs), expected, atol=1e-5)


def test_actor_gradient_matches_finite_differences():
    learner, observations = SACLearner((3, 6, 2), np.random.default_rng(0)), create_inputs(9, 3)
    learner.temperature = 0.3

    def compute_loss(index, offset):
        perturbed = deepcopy(learner)  # with the same noise
        perturbed.actor.online.parameters[index] += offset
        actions, log_densities, _, _ = perturbed.sample_actions(observations)
        q_values = perturbed.critics[0].online(np.hstack([observations, actions]))[:, 0]
        return float(np.mean(0.3 * log_densities - q_values))

    indices = range(0, learner.actor.online.parameters.size, 3)
    expected = [(compute_loss(index, 1e-3) - compute_loss(index, -1e-3)) / 2e-3 for index in indices]
    np.testing.assert_allclose(learner.compute_actor_gradient(observations)[0][::3], expected, atol=2e-3)


@pytest.mark.parametrize(("radians_per_step", "expected"), [(0.01, 4), (0.25, 2), (2.0, 1)])
def test_action_repeat_follows_rate_of_change(radians_per_step, expected):
    buffer = ReplayBuffer(700, 2)
    for time_step in range(700):
        buffer.add_observations([500 * np.sin(radians_per_step * time_step), 1])
        buffer.record_actions(0, 0, 0)
    buffer.add_observations([0, 1])
    assert estimate_action_repeat(buffer, np.random.default_rng(0)) == expected
