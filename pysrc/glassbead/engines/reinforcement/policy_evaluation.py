"""Evaluation of a Q-network's greedy policy, and selection of the best of several networks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from glassbead.engines.reinforcement.environment import Environment
    from glassbead.engines.supervised.mlp import Network

SCORE_WINDOW = 100  # the number of consecutive episodes whose mean score must reach the solved score
MIN_TRAINING_SEED = 2**32  # training and selection use seeds from here up, so lower seeds are held out
SCREENING_EPISODES, FINALIST_COUNT, FINAL_EPISODES = 20, 3, 100


def select_greedy_action(network: Network, observation: ArrayLike) -> int:
    """Return the action with the highest Q-value."""
    return int(network(np.array(observation, np.float32)).argmax())


def run_episode(network: Network, environment: Environment, seed: int) -> float:
    """Return the score, or undiscounted return, of one episode under the greedy policy."""
    observation, _ = environment.reset(seed=seed)
    score, terminated, truncated = 0.0, False, False
    while not (terminated or truncated):
        action = select_greedy_action(network, observation)
        observation, reward, terminated, truncated, _ = environment.step(action)
        score += reward
    return score


def compute_moving_average(scores: Sequence[float]) -> NDArray[np.float64]:
    """Return, for each episode, the mean of up to SCORE_WINDOW scores that end with it."""
    totals = np.cumsum(scores, dtype=float)
    totals[SCORE_WINDOW:] = totals[SCORE_WINDOW:] - totals[:-SCORE_WINDOW]
    totals /= np.minimum(np.arange(1, len(totals) + 1), SCORE_WINDOW)
    return totals


class PolicySelection:
    """Every candidate runs the same SCREENING_EPISODES; the best FINALIST_COUNT run FINAL_EPISODES more."""

    def __init__(self) -> None:
        self.candidates: list[Network] = []
        self.scores: list[list[float]] = []  # by candidate

    @property
    def done(self) -> bool:
        return self._find_next_index() is None

    def add_candidate(self, network: Network) -> None:
        self.candidates.append(network)
        self.scores.append([])

    def step(self, environment: Environment) -> None:
        """Run one episode for the next candidate that needs one."""
        if (index := self._find_next_index()) is not None:
            seed = MIN_TRAINING_SEED + len(self.scores[index])
            self.scores[index].append(run_episode(self.candidates[index], environment, seed))

    def get_best_candidate(self) -> Network | None:
        """Return the finalist with the highest total score, or None until the selection is done."""
        if not self.candidates or not self.done:
            return None
        return self.candidates[max(self._get_finalist_indices(), key=lambda index: sum(self.scores[index]))]

    def _find_next_index(self) -> int | None:
        for index, scores in enumerate(self.scores):
            if len(scores) < SCREENING_EPISODES:
                return index
        for index in self._get_finalist_indices():
            if len(self.scores[index]) < SCREENING_EPISODES + FINAL_EPISODES:
                return index
        return None

    def _get_finalist_indices(self) -> list[int]:
        totals = [sum(scores[:SCREENING_EPISODES]) for scores in self.scores]
        return sorted(range(len(totals)), key=lambda index: -totals[index])[:FINALIST_COUNT]
