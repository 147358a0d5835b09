"""A deep Q-network (DQN): Q-learning with a neural network instead of a table.

Mnih and others, "Human-level control through deep reinforcement learning" (2015), with double Q-learning
(van Hasselt, Guez and Silver, 2016) and a dueling head (Wang and others, 2016). Unlike them, it computes
the targets of several updates at once, so that one kernel call makes all of those updates.
"""

from collections.abc import Sequence

import numpy as np

from glassbead.engines.reinforcement.compiled_network import Array, TrainableNetwork
from glassbead.engines.reinforcement.replay_buffer import TransitionBatch
from glassbead.engines.supervised.mlp import Network, matmul


class QLearner:
    """Learns the value of each discrete action. Observations and rewards must already be scaled.

    Attributes:
        head: For each action, the weight of each network output in its Q-value. A dueling head has one more
            output, the state's value, to which the others add their differences from their mean.
    """

    def __init__(
        self, layer_sizes: Sequence[int], rng: np.random.Generator, is_double: bool, is_dueling: bool
    ) -> None:
        self.action_count, self.is_double, self.is_dueling = layer_sizes[-1], is_double, is_dueling
        self.head = np.eye(self.action_count, self.action_count + is_dueling, dtype=np.float32)
        if is_dueling:
            self.head -= 1 / self.action_count
            self.head[:, -1] = 1
        self.critic = TrainableNetwork([*layer_sizes[:-1], self.head.shape[1]], rng)
        self.networks = {"critic": self.critic}

    def select_actions(self, observations: Array) -> Array:
        """Return the online network's greedy actions."""
        actions: Array = self.critic.online.compute_outputs(observations)[:, : self.action_count].argmax(1)
        return actions

    def compute_td_targets(self, batch: TransitionBatch) -> Array:
        """Return each transition's n-step return, plus the discounted Q-value of the best next action."""
        outputs = self.critic.target.compute_outputs(batch.next_observations)
        if self.is_double:
            best_actions = self.select_actions(batch.next_observations)
        else:
            best_actions = outputs[:, : self.action_count].argmax(1)
        next_values = np.einsum("ij,ij->i", outputs, self.head.take(best_actions, axis=0))
        td_targets: Array = batch.returns + batch.discounts * next_values
        return td_targets

    def update_networks(
        self, batch: TransitionBatch, batch_size: int, learning_rate: float, tau: float
    ) -> None:
        """Minimise the TD errors of each minibatch, then soft-update the target network."""
        critic, output_weights = self.critic, self.head.take(batch.actions, axis=0)
        critic.optimiser.learning_rate = learning_rate
        td_targets = self.compute_td_targets(batch)
        critic.online.fit_targets(
            batch.observations, output_weights, td_targets, batch_size, critic.optimiser
        )
        critic.update_target(tau, len(td_targets) // batch_size)

    def scale_values(self, factor: float) -> None:
        self.critic.scale_outputs(factor)

    def create_policy_network(self, reward_scale: float) -> Network:
        """Return the target network, which is the less noisy one, with an unscaled Q-value for each action."""
        target = self.critic.target
        output_layer = np.vstack(target.layers[-1])
        q_layer = matmul(output_layer, self.head.T) / np.float32(reward_scale)
        parameters = np.concatenate([target.parameters[: -output_layer.size], q_layer.ravel()])
        return Network([*target.sizes[:-1], self.action_count], parameters)
