"""Fills a replay buffer from several environments, with temporally extended exploration.

A random action is repeated for a heavy-tailed number of transitions (Dabney, Ostrovski and Barreto,
"Temporally-extended epsilon-greedy exploration", 2021), and each environment has its own epsilon (Horgan and
others, "Distributed prioritized experience replay", 2018).
"""

import math
from collections.abc import Callable

import numpy as np

from glassbead.engines.reinforcement.compiled_network import Array
from glassbead.engines.reinforcement.environment import VectorEnvironment
from glassbead.engines.reinforcement.replay_buffer import ReplayBuffer

STREAM_COUNT = 8  # environments
EPSILONS = np.geomspace(0.1, 0.001, STREAM_COUNT)  # the probability of starting a random action, by stream
MAX_RANDOM_STEPS = 64  # for which one random action is repeated
BUFFER_CAPACITY, MAX_BUFFER_VALUES = 100_000, 4_000_000
MIN_TRAINING_SEED, MAX_SEED = 2**30 + 2**20, 2**31 - 1


class Collector:
    """An environment whose episode has ended spends its next time step in the buffer on a reset."""

    def __init__(self, environment: VectorEnvironment, rng: np.random.Generator) -> None:
        self.environment, self.rng, spaces = environment, rng, environment.spaces
        capacity = max(2048, min(BUFFER_CAPACITY, MAX_BUFFER_VALUES // spaces.observation_size))
        self.buffer = ReplayBuffer(capacity, spaces.observation_size, STREAM_COUNT, len(spaces.action_bounds))
        self.action_repeat = 1
        self.step_count = self.truncated_count = 0
        self.reward_range = [math.inf, -math.inf]
        self.episode_scores: list[float] = []
        self.episode_end_steps: list[int] = []
        self._observations = np.zeros((STREAM_COUNT, spaces.observation_size), np.float32)
        self._scores, self._lengths = np.zeros(STREAM_COUNT), np.zeros(STREAM_COUNT, int)
        self._random_actions = self._sample_random_actions(STREAM_COUNT)
        self._random_counts = np.zeros(STREAM_COUNT, int)  # the transitions left of each random action
        self._is_active = np.zeros(STREAM_COUNT, bool)

    def set_action_repeat(self, action_repeat: int) -> None:
        """Discard the transitions, whose duration no longer applies, and restart the episodes."""
        self.action_repeat = action_repeat
        self.buffer.clear_transitions()
        self.restart_episodes()

    def restart_episodes(self) -> None:
        self._is_active[:] = False

    def collect_transitions(
        self, select_actions: Callable[[Array], Array] | None, min_epsilon: float, max_episode_steps: int
    ) -> None:
        """Add one time step to the buffer. Without `select_actions`, every action is random."""
        streams, idle_streams = np.flatnonzero(self._is_active), np.flatnonzero(~self._is_active)
        terminated = np.zeros(STREAM_COUNT, bool)
        if idle_streams.size:
            seeds = self.rng.integers(MIN_TRAINING_SEED, MAX_SEED, idle_streams.size, np.int32)
            self._observations[idle_streams] = self.environment.reset(idle_streams.tolist(), seeds.tolist())
            self._scores[idle_streams] = self._lengths[idle_streams] = self._random_counts[idle_streams] = 0
            self._is_active[idle_streams] = True
        if streams.size:
            actions, is_exploratory = self._select_actions(select_actions, min_epsilon)
            actions, spaces = actions[streams], self.environment.spaces
            action_list = actions.tolist() if spaces.is_discrete else spaces.scale_actions(actions)
            result = self.environment.step(streams.tolist(), action_list, self.action_repeat)
            self.buffer.record_actions(streams, actions, result.rewards, is_exploratory[streams])
            self._observations[streams], terminated[streams] = result.observations, result.terminated
            self._scores[streams] += result.rewards
            self._lengths[streams] += result.step_counts
            self.step_count += int(result.step_counts.sum())
            step_rewards = (result.rewards / result.step_counts).astype(np.float32).tolist()
            self.reward_range = [
                min(self.reward_range[0], *step_rewards),
                max(self.reward_range[1], *step_rewards),
            ]
            has_ended = result.terminated | result.truncated | (self._lengths[streams] >= max_episode_steps)
            for stream in streams[has_ended].tolist():
                self.episode_scores.append(float(self._scores[stream]))
                self.episode_end_steps.append(self.step_count)
                self.truncated_count += not terminated[stream]
                self._is_active[stream] = False
        self.buffer.add_observations(self._observations, terminated)

    def _select_actions(
        self, select_actions: Callable[[Array], Array] | None, min_epsilon: float
    ) -> tuple[Array, Array]:
        """Return each stream's action, and whether it is a random one that the policy would not take."""
        epsilons = np.maximum(EPSILONS, min_epsilon) if select_actions else 1.0
        is_starting = (self._random_counts <= 0) & (self.rng.random(STREAM_COUNT) < epsilons)
        if start_count := np.count_nonzero(is_starting):
            self._random_actions[is_starting] = self._sample_random_actions(int(start_count))
            durations = 1 / (1 - self.rng.random(start_count))  # P(duration >= n) = 1 / n
            self._random_counts[is_starting] = np.minimum(durations, MAX_RANDOM_STEPS // self.action_repeat)
        is_random = self._random_counts > 0
        self._random_counts -= is_random
        if select_actions is None:
            return self._random_actions, is_random
        actions = select_actions(self._observations)
        if actions.ndim == 1:
            is_random &= actions != self._random_actions
        actions[is_random] = self._random_actions[is_random]
        return actions, is_random

    def _sample_random_actions(self, count: int) -> Array:
        spaces = self.environment.spaces
        if spaces.is_discrete:
            return self.rng.integers(spaces.action_count, size=count, dtype=np.int32)
        return self.rng.uniform(-1, 1, (count, spaces.action_size)).astype(np.float32)
