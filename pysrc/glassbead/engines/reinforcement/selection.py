"""Keeps the best of a series of policies, by racing each against it on the same seeds.

A race doubles its number of episodes until the difference is clear (Maron and Moore, "Hoeffding races",
1994), so that a lucky episode does not decide it, and a poor policy costs few episodes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from glassbead.engines.reinforcement.environment import VectorEnvironment
from glassbead.engines.reinforcement.evaluation import Evaluation
from glassbead.engines.reinforcement.policy import Policy

FIRST_SELECTION_SEED = 2**30
MIN_RACE_EPISODES, MAX_RACE_EPISODES = 4, 64
MIN_WIN_EPISODES = 8
MIN_DEFENCE_EPISODES = 16  # that an incumbent must have played to win a close race
MIN_TARGET_EPISODES, MAX_TARGET_EPISODES = 32, 128
TARGET_MARGIN = 1.5  # standard errors by which a mean must exceed the target


class CurvePoint(NamedTuple):
    step_count: int
    score: float


@dataclass
class Candidate:
    """A policy, the training step count at which it was taken, and its scores from FIRST_SELECTION_SEED up."""

    policy: Policy
    step_count: int
    scores: list[float] = field(default_factory=list)

    @property
    def mean_score(self) -> float:
        return float(np.mean(self.scores))

    def is_above_target(self, target_score: float | None) -> bool:
        if target_score is None or len(self.scores) < MIN_TARGET_EPISODES:
            return False
        return self.mean_score - TARGET_MARGIN * compute_standard_error(self.scores) >= target_score


class Race:
    """Decides whether `challenger` is better than `incumbent`, or reaches the target.

    Attributes:
        is_tie_extended: Whether identical scores lead to more episodes, up to MIN_TARGET_EPISODES.
        winner: None until the race is decided.
        gain: The challenger's mean advantage on the seeds that both have played, less one standard error.
        step_count: The environment steps taken.
    """

    def __init__(
        self,
        challenger: Candidate,
        incumbent: Candidate | None,
        environment: VectorEnvironment,
        max_episode_steps: int,
        is_tie_extended: bool,
    ) -> None:
        self.is_tie_extended = is_tie_extended
        self.challenger, self.incumbent = challenger, incumbent
        self.environment, self.max_episode_steps = environment, max_episode_steps
        self.winner: Candidate | None = None
        self.gain, self.step_count = math.inf, 0
        self._start_evaluation(challenger, MIN_RACE_EPISODES)

    def step(self, target_score: float | None) -> None:
        self.step_count += self._evaluation.step()
        if self._evaluation.done:
            self._player.scores += self._evaluation.scores
            self._advance_race(target_score)

    def _start_evaluation(self, candidate: Candidate, episode_count: int) -> None:
        seeds = range(FIRST_SELECTION_SEED + len(candidate.scores), FIRST_SELECTION_SEED + episode_count)
        self._player = candidate
        self._evaluation = Evaluation(candidate.policy, self.environment, seeds, self.max_episode_steps)

    def _advance_race(self, target_score: float | None) -> None:
        challenger, incumbent, count = self.challenger, self.incumbent, len(self.challenger.scores)
        if challenger.is_above_target(target_score):
            self.winner = challenger
        elif (
            target_score is not None and challenger.mean_score >= target_score and count < MAX_TARGET_EPISODES
        ):
            self._start_evaluation(challenger, 2 * count)
        elif incumbent is None:
            self.winner = challenger
        else:
            shared_count = min(count, len(incumbent.scores))
            differences = np.subtract(challenger.scores[:shared_count], incumbent.scores[:shared_count])
            advantage, error = float(differences.mean()), compute_standard_error(differences)
            self.gain = advantage - error
            is_tied = self.is_tie_extended and not differences.any() and shared_count < MIN_TARGET_EPISODES
            # The incumbent was selected by its first seeds, so it may have been lucky on exactly those.
            is_behind = advantage <= 0 and (
                challenger.mean_score <= incumbent.mean_score or shared_count >= MAX_RACE_EPISODES
            )
            if is_behind and advantage + error > 0 and len(incumbent.scores) < MIN_DEFENCE_EPISODES:
                self._start_evaluation(incumbent, 2 * len(incumbent.scores))
            elif is_behind and not is_tied:
                self.winner = incumbent
            elif (
                advantage > 2 * error and shared_count >= MIN_WIN_EPISODES
            ) or shared_count >= MAX_RACE_EPISODES:
                self.winner = challenger
            else:
                self._start_evaluation(challenger if count == shared_count else incumbent, 2 * shared_count)


def compute_standard_error(scores: Sequence[float] | np.ndarray) -> float:
    return float(np.std(scores, ddof=1)) / math.sqrt(len(scores)) if len(scores) > 1 else 0.0
