"""DQN training on one environment with explicit hyperparameters, which the Lander lab lets the user compare.

It adds n-step returns (Sutton and Barto, chapter 7) to `QLearner`; `DQNConfig` lists the other improvements.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glassbead.engines.reinforcement.environment import Environment, repeat_action
from glassbead.engines.reinforcement.policy_evaluation import MIN_TRAINING_SEED, SCORE_WINDOW, PolicySelection
from glassbead.engines.reinforcement.q_learner import QLearner
from glassbead.engines.reinforcement.replay_buffer import ReplayBuffer, TransitionBatch
from glassbead.engines.supervised.mlp import Network

FIRST_SNAPSHOT_STEP = 2048  # each later snapshot is taken at twice the step count of the previous one
RECENT_EPISODE_COUNT = 10


@dataclass(frozen=True)
class DQNConfig:
    """The hyperparameters. A step is one environment step; a transition is `action_repeat` steps."""

    double_q: bool = True  # the online network selects the next action, and the target network evaluates it
    action_repeat: int = 4  # steps per action, so that its effect exceeds the network's error
    n_step: int = 2  # transitions whose observed rewards enter each target
    mirror_augmentation: bool = True  # half of each batch is reflected
    normalise: bool = True  # observations and rewards are scaled to a magnitude near 1
    step_penalty: float = 0.2  # subtracted from each step's reward in training, to discourage stalling
    huber_threshold: float | None = 5.0  # the TD error, in reward units, above which the loss is linear
    gamma: float = 0.995  # the discount per step
    learning_rate: float = 1e-3
    final_learning_rate: float = 1e-3  # reached at `max_steps`, by linear decay
    batch_size: int = 128
    transitions_per_iteration: int = 8
    updates_per_iteration: int = 8
    reduced_update_count: int = 3  # replaces `updates_per_iteration` while recent scores are high
    tau: float = 0.02  # the target network's soft update coefficient, per update
    warmup_steps: int = 1000  # before the first update
    buffer_capacity: int = 25_000  # in transitions
    epsilon_decay_steps: int = 4000  # epsilon decays linearly over these; with 0, by `epsilon_decay` instead
    epsilon_decay: float = 0.995  # per episode
    min_epsilon: float = 0.01
    max_episodes: int = 2000
    max_steps: int = 2_000_000
    candidate_count: int = 0  # snapshots from the second half to select from; with 0, it stops once solved


@dataclass(frozen=True)
class ProblemSpec:
    """The constants that depend on the environment.

    Attributes:
        layer_sizes: The Q-network's sizes, from the observation size to the action count.
        observation_scales: The factor for each observation component, if `normalise` is set.
        reward_scale: The factor for rewards, if `normalise` is set.
        solved_score: The mean over SCORE_WINDOW episodes at which the environment is solved.
        reduced_update_score: The mean over RECENT_EPISODE_COUNT episodes at which `reduced_update_count` applies.
        mirror_batch: Reflects half of a batch in place; None if the environment has no such symmetry.
    """

    layer_sizes: Sequence[int]
    observation_scales: Sequence[float]
    reward_scale: float
    solved_score: float
    reduced_update_score: float
    mirror_batch: Callable[[TransitionBatch], None] | None = None


class DQNTrainer[E: Environment]:
    """An online network, its target network, a replay buffer, and the current episode."""

    def __init__(self, environment: E, problem: ProblemSpec, config: DQNConfig, seed: int) -> None:
        self.environment, self.problem, self.config = environment, problem, config
        self.rng = np.random.default_rng(seed)
        observation_size, self.action_count = problem.layer_sizes[0], problem.layer_sizes[-1]
        self.learner = QLearner(problem.layer_sizes, self.rng, config.double_q, is_dueling=False)
        self.buffer = ReplayBuffer(config.buffer_capacity, observation_size)
        observation_scales = problem.observation_scales if config.normalise else [1] * observation_size
        self.observation_scales = np.array(observation_scales, np.float32)
        self.reward_scale = problem.reward_scale if config.normalise else 1.0
        if config.huber_threshold:
            self.learner.critic.online.max_error = config.huber_threshold * self.reward_scale
        self.step_count = 0
        self.scores: list[float] = []  # by episode
        self.epsilons: list[float] = []  # at the end of each episode
        self.solved_episode: int | None = None
        self.snapshots: dict[int, Network] = {}  # by step count
        self.selection = PolicySelection()
        self._start_episode()

    @property
    def is_learning_done(self) -> bool:
        """Whether the updates have ended. Policy selection may still follow."""
        config = self.config
        if self.step_count >= config.max_steps or len(self.scores) >= config.max_episodes:
            return True
        return not config.candidate_count and self.solved_episode is not None

    @property
    def done(self) -> bool:
        return self.is_learning_done and self.selection.done

    @property
    def update_count(self) -> int:
        return self.learner.critic.optimiser.step_count

    @property
    def epsilon(self) -> float:
        """The probability of a random action."""
        config = self.config
        if config.epsilon_decay_steps:
            return max(config.min_epsilon, 1 - self.step_count / config.epsilon_decay_steps)
        return max(config.min_epsilon, config.epsilon_decay ** len(self.scores))

    def run_iteration(self) -> None:
        """Collect transitions and update the networks; or, after learning, run one selection episode."""
        config = self.config
        if self.is_learning_done:
            self.selection.step(self.get_evaluation_environment())
            return
        for _ in range(config.transitions_per_iteration):
            self._collect_transition()
            if self.is_learning_done:
                break
        if self.step_count >= config.warmup_steps:
            self._update_networks()
        if self.step_count >= FIRST_SNAPSHOT_STEP << len(self.snapshots):
            self.snapshots[self.step_count] = self._create_snapshot()
        second_half_progress = 2 * self.step_count / config.max_steps - 1
        if len(self.selection.candidates) + 1 <= second_half_progress * config.candidate_count:
            self.selection.add_candidate(self._create_snapshot())

    def get_best_network(self) -> Network:
        """Return the selected candidate if there is one; otherwise a snapshot of the current network."""
        best_candidate = self.selection.get_best_candidate() if self.is_learning_done else None
        return best_candidate or self._create_snapshot()

    def get_evaluation_environment(self) -> E:
        """Return the environment for a policy selection episode."""
        return self.environment

    def reset_environment(self) -> Any:
        """Start the episode that `episode_seed` determines, and return its first observation."""
        self.episode_score, self.episode_step_count = 0.0, 0
        return self.environment.reset(seed=self.episode_seed)[0]

    def repeat_action(self, action: int) -> tuple[Any, float, bool, bool]:
        """Take up to `action_repeat` steps. Return the observation, total reward, terminated and truncated."""
        observation, total_reward, terminated, truncated, step_count = repeat_action(
            self.environment, action, self.config.action_repeat
        )
        self.episode_step_count += step_count
        self.episode_score += total_reward
        return observation, total_reward, terminated, truncated

    def _create_snapshot(self) -> Network:
        """Copy the target network, which is the less noisy one, for unscaled observations and rewards."""
        network = self.learner.create_policy_network(self.reward_scale)
        network.layers[0][0][:] *= self.observation_scales[:, None]
        return network

    def _start_episode(self) -> None:
        self.episode_seed = MIN_TRAINING_SEED + int(self.rng.integers(2**32, dtype=np.int64))
        self.buffer.add_observations(self.reset_environment())

    def _collect_transition(self) -> None:
        """Take an epsilon-greedy action, and store the transition."""
        config, buffer = self.config, self.buffer
        if self.rng.random() < self.epsilon:
            action = int(self.rng.random() * self.action_count)
        else:
            inputs = buffer.observations[buffer.latest_entries] * self.observation_scales
            action = int(self.learner.select_actions(inputs)[0])
        previous_step_count = self.episode_step_count
        observation, reward, terminated, truncated = self.repeat_action(action)
        buffer.record_actions(
            0, action, (reward - config.step_penalty * config.action_repeat) * self.reward_scale
        )
        buffer.add_observations(observation, terminated)
        self.step_count += self.episode_step_count - previous_step_count
        if terminated or truncated:
            self._record_episode()
            self._start_episode()

    def _record_episode(self) -> None:
        self.scores.append(self.episode_score)
        self.epsilons.append(self.epsilon)
        if self.solved_episode is not None or len(self.scores) < SCORE_WINDOW:
            return
        if sum(self.scores[-SCORE_WINDOW:]) >= self.problem.solved_score * SCORE_WINDOW:
            self.solved_episode = len(self.scores)

    def _update_networks(self) -> None:
        """Minimise the TD errors of sampled transitions, then soft-update the target network."""
        config = self.config
        recent_total = sum(self.scores[-RECENT_EPISODE_COUNT:])
        has_high_scores = recent_total >= RECENT_EPISODE_COUNT * self.problem.reduced_update_score
        update_count = config.reduced_update_count if has_high_scores else config.updates_per_iteration
        batch = self._sample_transitions(update_count * config.batch_size)
        rate_change = config.final_learning_rate - config.learning_rate
        learning_rate = config.learning_rate + rate_change * self.step_count / config.max_steps
        self.learner.update_networks(batch, config.batch_size, learning_rate, config.tau)

    def _sample_transitions(self, size: int) -> TransitionBatch:
        """Return a batch from the replay buffer, augmented and scaled."""
        config = self.config
        batch = self.buffer.sample_batch(size, config.n_step, config.gamma**config.action_repeat, self.rng)
        if config.mirror_augmentation and self.problem.mirror_batch:
            self.problem.mirror_batch(batch)
        batch.observations[:] *= self.observation_scales
        batch.next_observations[:] *= self.observation_scales
        return batch
