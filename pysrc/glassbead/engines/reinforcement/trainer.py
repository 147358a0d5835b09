"""Trains a policy for any environment, with no settings: DQN for discrete actions, and SAC for continuous ones."""

from typing import Literal

import numpy as np

from glassbead.engines.reinforcement.compiled_network import Array
from glassbead.engines.reinforcement.diagnostics import Diagnostics, compute_diagnostics, is_better
from glassbead.engines.reinforcement.environment import VectorEnvironment
from glassbead.engines.reinforcement.evaluation import Evaluation
from glassbead.engines.reinforcement.policy import Policy
from glassbead.engines.reinforcement.scaling import (
    count_informative_transitions,
    estimate_action_repeat,
    estimate_scaling,
)
from glassbead.engines.reinforcement.selection import (
    FIRST_SELECTION_SEED,
    MIN_TARGET_EPISODES,
    Candidate,
    CurvePoint,
    Race,
)
from glassbead.engines.reinforcement.trainer_state import (
    LEARNING_RATE,
    MAX_EPISODE_LIMIT,
    WARMUP_TRANSITIONS,
    TrainerState,
)

GAMMA = 0.99  # the discount per transition
MIN_N_STEP, DQN_TARGET_STEPS = 3, 6  # a TD target has the rewards of this many transitions, or steps
RATE_HALVING_UPDATES, MIN_RATE_FACTOR = 6000, 0.2  # the learning rate decays hyperbolically
BATCH_SIZE = 64
TAU = 0.02  # the target networks' soft update coefficient, per update
TIME_STEPS_PER_ITERATION, UPDATES_PER_ITERATION = 2, 8
EPSILON_DECAY_UPDATES = 300
# Random play fills the buffer until it has some rewards or terminations to learn from.
MAX_WARMUP_TRANSITIONS, MIN_INFORMATIVE_TRANSITIONS = 65_536, 10

MIN_RACE_INTERVAL = 300  # updates
RACE_STEPS_PER_UPDATE = 4  # limits the share of the time that races take
MIN_PLATEAU_UPDATES = 6000  # doubled while a target, or a lead over random play, is still to be reached
MIN_RELATIVE_GAIN = 0.01  # of the best score's lead over random play

BASELINE_EPISODES, TEST_EPISODES = 20, 100
MAX_EXTENDED_BASELINE_STEPS = 1500  # a baseline that took fewer steps is extended to TEST_EPISODES
FIRST_TEST_SEED = FIRST_SELECTION_SEED + 1000
MIN_EPISODE_LIMIT = 1000
EVALUATION_STEPS_PER_STEP = 128

type Phase = Literal["baseline", "training", "testing", "done"]


class AgentTrainer(TrainerState):
    """Measures random play, trains while racing snapshots against the best so far, and tests the winner.

    Each plateau halves the action repeat or lowers the learning rate, and training stops at the last one.

    Attributes:
        max_steps, target_score: The optional limits. They may change between steps.
    """

    def __init__(
        self,
        environment: VectorEnvironment,
        seed: int = 0,
        max_steps: int | None = None,
        target_score: float | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        super().__init__(environment, seed)
        self.max_steps, self.target_score = max_steps, target_score
        self.requested_episode_steps = max_episode_steps
        self._race: Race | None = None
        self._evaluation: Evaluation | None = None

    @property
    def phase(self) -> Phase:
        if not self.baseline_scores:
            return "baseline"
        if self.stop_reason is None or self._race:
            return "training"
        return "done" if self.test_scores else "testing"

    @property
    def done(self) -> bool:
        return self.phase == "done"

    @property
    def max_episode_steps(self) -> int:
        """The step at which an episode is truncated: as requested, or derived from those of random play."""
        return self.requested_episode_steps or self.automatic_episode_steps

    @property
    def step_count(self) -> int:
        return self.collector.step_count

    @property
    def update_count(self) -> int:
        return self.learner.networks["critic"].optimiser.step_count

    @property
    def episode_scores(self) -> list[float]:
        return self.collector.episode_scores

    @property
    def episode_end_steps(self) -> list[int]:
        return self.collector.episode_end_steps

    @property
    def baseline_score(self) -> float | None:
        return float(np.mean(self.baseline_scores)) if self.baseline_scores else None

    @property
    def best_score(self) -> float | None:
        return self.best.mean_score if self.best else None

    @property
    def score(self) -> float | None:
        return float(np.mean(self.test_scores)) if self.test_scores else None

    def step(self) -> None:
        match self.phase:
            case "baseline":
                self._advance_baseline()
            case "training" if self._race:
                self._advance_race(self._race)
            case "training":
                self._run_iteration()
            case "testing":
                if evaluation := self._advance_evaluation(self.get_best_policy(), TEST_EPISODES):
                    self.test_scores = evaluation.scores

    def restart_episodes(self) -> None:
        """Abandon the episodes in progress, for when the environments no longer match this trainer's state."""
        self.collector.restart_episodes()
        self._evaluation = None
        if self._race:
            self._start_race()

    def resume_training(self) -> None:
        if self.phase == "testing":
            self._evaluation = None
        self.stop_reason, self.test_scores = None, []
        self.last_gain_update = self.update_count

    def get_progress(self) -> float:
        """Return the largest of the fractions of `max_steps`, of `target_score` and of the time to a plateau."""
        if self.stop_reason:
            return 1.0 if self.done else 0.95
        fractions = [self.update_count / (self.update_count + 3 * MIN_PLATEAU_UPDATES)]
        if self.max_steps:
            fractions.append(self.step_count / self.max_steps)
        target, baseline = self.target_score, self.baseline_score
        if self.best and target is not None and baseline is not None and target > baseline:
            fractions.append((self.best.mean_score - baseline) / (target - baseline))
        return 0.95 * min(1.0, max(fractions))

    def get_current_policy(self) -> Policy:
        offsets, scales, reward_scale, _ = self.scaling
        return Policy(self.spaces, self.learner.create_policy_network(reward_scale), offsets, scales)

    def get_best_policy(self) -> Policy:
        return self.best.policy if self.best else self.get_current_policy()

    def get_diagnostics(self) -> Diagnostics:
        return compute_diagnostics(
            self.collector, self.best, self.baseline_scores, self.test_scores, self.has_diverged
        )

    def _advance_baseline(self) -> None:
        if not (evaluation := self._advance_evaluation(None, BASELINE_EPISODES)):
            return
        if len(evaluation.scores) < TEST_EPISODES and sum(evaluation.lengths) < MAX_EXTENDED_BASELINE_STEPS:
            evaluation.seeds = list(range(FIRST_TEST_SEED, FIRST_TEST_SEED + TEST_EPISODES))
            self._evaluation = evaluation
            return
        self.baseline_scores = evaluation.scores
        limit = max(MIN_EPISODE_LIMIT, 2 * max(evaluation.lengths))
        self.automatic_episode_steps = min(MAX_EPISODE_LIMIT, limit)

    def _advance_evaluation(self, policy: Policy | None, episode_count: int) -> Evaluation | None:
        """Return the evaluation if this call completes it."""
        seeds = range(FIRST_TEST_SEED, FIRST_TEST_SEED + episode_count)
        evaluation = self._evaluation or Evaluation(policy, self.environment, seeds, self.max_episode_steps)
        step_count = 0
        while step_count < EVALUATION_STEPS_PER_STEP and not evaluation.done:
            step_count += evaluation.step() + 4
        self._evaluation = None if evaluation.done else evaluation
        return evaluation if evaluation.done else None

    def _run_iteration(self) -> None:
        if self.max_steps is not None and self.step_count >= self.max_steps:
            self.stop_reason = "steps"
            self._start_race()
            return
        min_epsilon = 1 - self.update_count / EPSILON_DECAY_UPDATES
        select_actions = self._select_actions if self.update_count else None
        for _ in range(TIME_STEPS_PER_ITERATION):
            self.collector.collect_transitions(select_actions, min_epsilon, self.max_episode_steps)
        if self.next_warmup_check:
            self._check_warmup()
            return
        if self.update_count >= self.next_scaling_update:
            self._update_scaling()
        n_step = max(MIN_N_STEP, self.spaces.is_discrete * DQN_TARGET_STEPS // self.collector.action_repeat)
        learning_rate = self.learning_rate * max(
            MIN_RATE_FACTOR, 1 / (1 + self.update_count / RATE_HALVING_UPDATES)
        )
        batch = self.collector.buffer.sample_batch(
            UPDATES_PER_ITERATION * BATCH_SIZE, n_step, GAMMA, self.rng
        )
        for network in self.learner.networks.values():
            network.online.max_error = self.scaling.max_error
        self.learner.update_networks(self.scaling.scale_batch(batch), BATCH_SIZE, learning_rate, TAU)
        interval = max(
            MIN_RACE_INTERVAL, self.update_count // 20, self.race_step_count // RACE_STEPS_PER_UPDATE
        )
        if self.update_count - self.last_race_update >= min(interval, MIN_PLATEAU_UPDATES // 2):
            self._start_race()

    def _select_actions(self, observations: Array) -> Array:
        return self.learner.select_actions(self.scaling.scale_observations(observations))

    def _check_warmup(self) -> None:
        buffer = self.collector.buffer
        if buffer.size < self.next_warmup_check:
            return
        if not self.is_time_scale_set:
            self.is_time_scale_set = True
            if (action_repeat := estimate_action_repeat(buffer, self.rng)) > 1:
                self.collector.set_action_repeat(action_repeat)
                return
        self.next_warmup_check *= 2
        is_at_limit = self.next_warmup_check > min(MAX_WARMUP_TRANSITIONS, buffer.capacity)
        if is_at_limit or count_informative_transitions(buffer) >= MIN_INFORMATIVE_TRANSITIONS:
            self.next_warmup_check = 0

    def _update_scaling(self) -> None:
        """Re-estimate the scaling, and change the networks so that their predictions are preserved."""
        old, new = self.scaling, estimate_scaling(self.collector.buffer, GAMMA, self.rng)
        if self.update_count:
            shifts = old.scale_observations(new.observation_offsets)
            for network in self.learner.networks.values():
                network.transform_inputs(old.observation_scales / new.observation_scales, shifts)
            self.learner.scale_values(new.reward_scale / old.reward_scale)
        self.scaling, self.next_scaling_update = new, max(250, 2 * self.update_count)

    def _start_race(self) -> None:
        challenger = Candidate(self.get_current_policy(), self.step_count)
        if np.isfinite(challenger.policy.network.parameters).all():
            self._race = Race(
                challenger, self.best, self.environment, self.max_episode_steps, self._has_lead()
            )
        else:
            self.has_diverged, self.stop_reason = True, "no_improvement"

    def _advance_race(self, race: Race) -> None:
        limit = race.step_count + EVALUATION_STEPS_PER_STEP
        while race.winner is None and race.step_count < limit:
            race.step(self.target_score)
        if race.winner is None:
            return
        self.best, self._race = race.winner, None
        self.curve.append(CurvePoint(race.challenger.step_count, race.challenger.mean_score))
        self.last_race_update, self.race_step_count = self.update_count, race.step_count
        lead = self.best.mean_score - (self.baseline_score or 0.0)
        if self.best is race.challenger and race.gain > MIN_RELATIVE_GAIN * abs(lead):
            self.last_gain_update = self.update_count
        if self.best.is_above_target(self.target_score):
            self.stop_reason = "target"
        elif self.stop_reason is None:
            self._check_plateau(self.best)

    def _has_lead(self) -> bool:
        return self.best is not None and is_better(self.best.scores, self.baseline_scores)

    def _check_plateau(self, best: Candidate) -> None:
        updates_since_gain = self.update_count - self.last_gain_update
        is_goal_pending = self.target_score is not None or not self._has_lead()
        highest_score = max(best.scores + self.episode_scores)
        is_at_maximum = len(best.scores) >= MIN_TARGET_EPISODES and min(best.scores) == highest_score
        if is_at_maximum and not is_goal_pending and updates_since_gain >= MIN_PLATEAU_UPDATES // 4:
            self.stop_reason = "no_improvement"
            return
        if updates_since_gain < max(MIN_PLATEAU_UPDATES * (1 + is_goal_pending), self.update_count // 5):
            return
        self.last_gain_update = self.update_count
        if self.collector.action_repeat > 1:
            self.collector.set_action_repeat(self.collector.action_repeat // 2)
            self.next_warmup_check = WARMUP_TRANSITIONS
        elif self.learning_rate == LEARNING_RATE:
            self.learning_rate /= 4
        else:
            self.stop_reason = "no_improvement"
