"""Soft actor-critic (SAC), for continuous actions in [-1, 1].

Haarnoja and others, "Soft actor-critic algorithms and applications" (2018). Unlike them, it updates the
actor once for every few updates of the critics, and by the gradient of one critic at a time.
"""

import math
from collections.abc import Sequence

import numpy as np

from glassbead.engines.reinforcement.compiled_network import Array, TrainableNetwork
from glassbead.engines.reinforcement.replay_buffer import TransitionBatch
from glassbead.engines.supervised.mlp import Network

MIN_LOG_STD, MAX_LOG_STD = -4.0, 1.0
INITIAL_TEMPERATURE = 0.02
TEMPERATURE_RATE = 0.01  # the change in its logarithm per actor update, for an entropy error of 1 or more
CRITIC_UPDATES_PER_ACTOR_UPDATE = 2


class SACLearner:
    """The actor outputs a mean and an unbounded log standard deviation for each action component.

    An action is the tanh of a sample. Observations and rewards must already be scaled.
    """

    def __init__(self, layer_sizes: Sequence[int], rng: np.random.Generator) -> None:
        observation_size, *hidden_sizes, self.action_size = layer_sizes
        self.rng = rng
        self.actor = TrainableNetwork([observation_size, *hidden_sizes, 2 * self.action_size], rng)
        critic_sizes = [observation_size + self.action_size, *hidden_sizes, 1]
        self.critics = [TrainableNetwork(critic_sizes, rng) for _ in range(2)]
        self.networks = {"actor": self.actor, "critic": self.critics[0], "twin_critic": self.critics[1]}
        self.temperature = INITIAL_TEMPERATURE  # the weight of entropy, in scaled reward units

    def select_actions(self, observations: Array) -> Array:
        """Return a sample of the actor's distribution for each observation."""
        return self.sample_actions(observations)[0]

    def sample_actions(self, observations: Array) -> tuple[Array, Array, Array, Array]:
        """Return actions, their log densities, their offsets before tanh, and d(log_std) / d(output)."""
        outputs = self.actor.online.compute_outputs(observations)
        squashed, half_range = np.tanh(outputs[:, self.action_size :]), (MAX_LOG_STD - MIN_LOG_STD) / 2
        log_stds = MIN_LOG_STD + half_range * (squashed + 1)
        noise = self.rng.standard_normal(log_stds.shape, np.float32)
        offsets = np.exp(log_stds) * noise
        actions = np.tanh(outputs[:, : self.action_size] + offsets)
        terms = 0.5 * noise * noise + log_stds + np.log(1.000001 - actions * actions)
        log_densities = -terms.sum(axis=1) - self.action_size * math.log(2 * math.pi) / 2
        return actions, log_densities, offsets, half_range * (1 - squashed * squashed)

    def update_networks(
        self, batch: TransitionBatch, batch_size: int, learning_rate: float, tau: float
    ) -> None:
        """Fit the critics to the soft TD targets of each minibatch, then improve the actor."""
        update_count = len(batch.returns) // batch_size
        next_actions, log_densities, _, _ = self.sample_actions(batch.next_observations)
        next_inputs = np.concatenate([batch.next_observations, next_actions], axis=1)
        first_values, second_values = (critic.target.compute_outputs(next_inputs) for critic in self.critics)
        next_values = np.minimum(first_values, second_values)[:, 0] - self.temperature * log_densities
        td_targets = batch.returns + batch.discounts * next_values
        inputs = np.concatenate([batch.observations, batch.actions], axis=1)
        for network in self.networks.values():
            network.optimiser.learning_rate = learning_rate
        for critic in self.critics:
            critic.online.fit_targets(
                inputs, np.ones_like(td_targets), td_targets, batch_size, critic.optimiser
            )
        for start in range(0, len(inputs), batch_size * CRITIC_UPDATES_PER_ACTOR_UPDATE):
            self._update_actor(batch.observations[start : start + batch_size])
        for network in self.networks.values():
            network.update_target(tau, update_count)

    def compute_actor_gradient(self, observations: Array) -> tuple[Array, float]:
        """Return the gradient of the mean of `temperature * log_density - q_value`, and the mean entropy."""
        actions, log_densities, offsets, log_std_slopes = self.sample_actions(observations)
        critic = self.critics[self.actor.optimiser.step_count % 2].online
        inputs = np.concatenate([observations, actions], axis=1)
        q_gradients = critic.compute_gradients(inputs, np.ones(len(inputs), np.float32))[1]
        q_slopes = q_gradients[:, -self.action_size :] * (1 - actions * actions)
        mean_gradients = 2 * self.temperature * actions - q_slopes
        log_std_gradients = (mean_gradients * offsets - self.temperature) * log_std_slopes
        output_gradients = np.concatenate([mean_gradients, log_std_gradients], axis=1) / len(inputs)
        gradient = self.actor.online.compute_gradients(observations, output_gradients)[0]
        return gradient, -float(log_densities.sum()) / len(inputs)

    def scale_values(self, factor: float) -> None:
        self.temperature *= factor
        for critic in self.critics:
            critic.scale_outputs(factor)

    def create_policy_network(self, reward_scale: float) -> Network:
        """Return the moving average of the actor, with only the means as outputs."""
        target = self.actor.target
        output_layer = np.vstack(target.layers[-1])
        mean_layer = output_layer[:, : self.action_size]
        parameters = np.concatenate([target.parameters[: -output_layer.size], mean_layer.ravel()])
        return Network([*target.sizes[:-1], self.action_size], parameters)

    def _update_actor(self, observations: Array) -> None:
        """Take one step, and adjust the temperature towards an entropy of -1 for each action component."""
        gradient, entropy = self.compute_actor_gradient(observations)
        self.actor.optimiser.step(self.actor.online.parameters, gradient)
        entropy_error = max(-1.0, min(1.0, entropy / self.action_size + 1))
        self.temperature = max(
            1e-6, min(10.0, self.temperature * math.exp(-TEMPERATURE_RATE * entropy_error))
        )
