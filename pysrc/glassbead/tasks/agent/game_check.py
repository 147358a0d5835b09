"""Random play before training, to find out whether a game's episodes end and its reward varies."""

import numpy as np

from glassbead.errors import InputError
from glassbead.formatting import format_number
from glassbead.inputs.games.environment import GameEnvironment

#: The mean number of steps for which each instance holds an action. Long holds reach distant goals.
MEAN_HOLD_STEPS = np.array([1, 1, 1, 1, 2, 2, 4, 4, 8, 16, 16, 32, 32, 32, 64, 64])
MIN_ROUNDS, MAX_ROUNDS = 100, 10_000  # A round is one step of each instance.
ROUNDS_PER_STEP = 10
SUGGESTED_EPISODE_STEPS = 1000


class GameCheck:
    """Stops as soon as an episode has ended and the score has been seen to depend on the play.

    The score does so if the reward varies, or if it is a non-zero constant and the episode length varies.
    """

    def __init__(self, environment: GameEnvironment, seed: int, check_reward: bool) -> None:
        self.environment = environment
        self.round_count = 0
        self.done = False
        self._check_reward = check_reward
        self._rng = np.random.default_rng(seed)
        self._unit_actions = self._draw_unit_actions()
        self._episode_steps = np.zeros(len(MEAN_HOLD_STEPS), np.int64)
        self._needs_reset = np.ones(len(MEAN_HOLD_STEPS), bool)
        self._episode_lengths: set[int] = set()
        self._min_reward, self._max_reward = np.inf, -np.inf

    def step(self) -> None:
        for _ in range(ROUNDS_PER_STEP):
            self._play_round()
        has_signal = self._min_reward < self._max_reward or (
            self._min_reward != 0 and len(self._episode_lengths) > 1
        )
        if self._episode_lengths and (has_signal or not self._check_reward):
            self.done = self.round_count >= MIN_ROUNDS
        elif self.round_count >= max(MAX_ROUNDS, self.environment.max_episode_steps or 0):
            raise self._make_reward_error() if self._episode_lengths else self._make_endless_episode_error()

    def restart_episodes(self) -> None:
        self._needs_reset[:] = True

    def _play_round(self) -> None:
        environment, spaces, count = self.environment, self.environment.spaces, len(MEAN_HOLD_STEPS)
        if indices := self._needs_reset.nonzero()[0].tolist():
            environment.reset(indices, self._rng.integers(2**30, 2**31, len(indices), np.int64).tolist())
            self._episode_steps[indices] = 0
        is_changed = self._rng.random(count) * MEAN_HOLD_STEPS < 1
        self._unit_actions[is_changed] = self._draw_unit_actions()[is_changed]
        if spaces.is_discrete:
            actions = ((self._unit_actions[:, 0] + 1) / 2 * spaces.action_count).astype(int).tolist()
        else:
            actions = spaces.scale_actions(self._unit_actions)
        result = environment.step(list(range(count)), actions)
        self.round_count += 1
        self._episode_steps += 1
        self._needs_reset = result.terminated | result.truncated
        self._episode_lengths.update(self._episode_steps[self._needs_reset].tolist())
        self._min_reward = min(self._min_reward, result.rewards.min())
        self._max_reward = max(self._max_reward, result.rewards.max())

    def _draw_unit_actions(self) -> np.ndarray:
        return self._rng.uniform(
            -1, 1, (len(MEAN_HOLD_STEPS), len(self.environment.spaces.action_bounds) or 1)
        )

    def _make_endless_episode_error(self) -> InputError:
        summary = (
            f"An episode never ends: done stayed false for {self.round_count:,} steps of random play, in each of "
            f"{len(MEAN_HOLD_STEPS)} games. Return done as true when the game is won, lost or out of time"
        )
        return InputError(
            self.environment.source.quote_returns(summary, "step"),
            {
                f"End each episode after {SUGGESTED_EPISODE_STEPS:,} steps": {
                    "episode_steps": SUGGESTED_EPISODE_STEPS
                }
            },
        )

    def _make_reward_error(self) -> InputError:
        lengths = (
            f", and every episode lasted {max(self._episode_lengths):,} steps" if self._min_reward else ""
        )
        summary = (
            f"The reward never varies: it was {format_number(self._min_reward)} in all "
            f"{self.round_count * len(MEAN_HOLD_STEPS):,} steps of random play{lengths}, so no action scores "
            "better than another. Return a higher reward for progress, or a lower one for a mistake"
        )
        return InputError(
            self.environment.source.quote_returns(summary, "step"), {"Train anyway": {"check_reward": False}}
        )
