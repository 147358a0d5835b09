"""Runs Python games and Gymnasium environments in this process."""

import random
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.games.gymnasium_spaces import describe_environment, is_gymnasium_environment
from glassbead.inputs.games.runner import (
    CONTRACT_HELP,
    GameDescription,
    GameRunner,
    GameTimeoutError,
    make_call_error,
)
from glassbead.inputs.games.source import GameSource
from glassbead.inputs.user_code import format_exception

NUMBER_TYPES = (float, int, np.number, np.bool_)
SEED_MULTIPLIER, SEED_INCREMENT = 1_664_525, 1_013_904_223  # a linear congruential generator modulo 2**32


class _CallTimeout(BaseException):
    """Not an Exception, so that a game's own `except Exception` does not catch it."""


class PythonRunner(GameRunner):
    """Seeds the global generators of `random` and numpy before each call, and restores them on closing.

    Args:
        create_game: Returns a new instance.
        timeout_seconds: The limit on the CPU time of a batch. It needs the main thread and interval timers.
    """

    def __init__(self, create_game: Callable[[], Any], source: GameSource, timeout_seconds: float) -> None:
        self.source = source
        self._create_game = create_game
        self._timeout_seconds = timeout_seconds
        self._games: dict[int, Any] = {}
        self._seeds: dict[int, int] = {}
        self._saved_random_states = random.getstate(), np.random.get_state()  # noqa: NPY002
        self._saved_signal_handler: Any = None
        with suppress(AttributeError, ValueError):
            if hasattr(signal, "setitimer"):
                self._saved_signal_handler = signal.signal(signal.SIGVTALRM, _raise_timeout)
        try:
            self._games[0] = self._create_instance(0)
            self.description = _describe_game(self._games[0])
        except BaseException:
            self.close()
            raise

    def reset_games(self, indices: Sequence[int], seeds: Sequence[int]) -> list[Any]:
        observations = []
        for index, seed in zip(indices, seeds, strict=True):
            if index not in self._games:
                self._games[index] = self._create_instance(seed)
            self._seeds[index] = seed
            with self._guard_call("reset", seed):
                if self.description.is_gymnasium:
                    observation, _ = self._games[index].reset(seed=seed)
                else:
                    observation = self._games[index].reset()
            has_info = type(observation) is tuple and len(observation) == 2 and type(observation[1]) is dict
            observations.append(observation[0] if has_info else observation)
        return observations

    def step_games(self, indices: Sequence[int], actions: Sequence[Any], repeat_count: int) -> list[Any]:
        if self.description.is_gymnasium and isinstance(actions[0], list):
            space = self._games[0].action_space
            actions = list(np.array(actions, space.dtype).reshape(len(actions), *space.shape))
        seed = self._seeds[indices[0]] = (self._seeds[indices[0]] * SEED_MULTIPLIER + SEED_INCREMENT) % 2**32
        results, arguments = [], [None]
        with self._guard_call("step", seed, arguments):
            for index, action in zip(indices, actions, strict=True):
                arguments[0] = action
                results.append(_repeat_action(self._games[index].step, action, repeat_count))
        return results

    def draw_game(self, index: int) -> Any:
        with self._guard_call("draw", self._seeds[index]):
            shapes = self._games[index].draw()
            return list(shapes) if isinstance(shapes, Iterator) else shapes

    def close(self) -> None:
        games, self._games = self._games, {}
        for game in filter(is_gymnasium_environment, games.values()):
            with suppress(Exception):
                game.close()
        random.setstate(self._saved_random_states[0])
        np.random.set_state(self._saved_random_states[1])  # noqa: NPY002
        if self._saved_signal_handler is not None:
            signal.signal(signal.SIGVTALRM, self._saved_signal_handler)
            self._saved_signal_handler = None

    def _create_instance(self, seed: int) -> Any:
        with self._guard_call("Game", seed):
            return self._create_game()

    @contextmanager
    def _guard_call(self, function_name: str, seed: int, arguments: Sequence[Any] = ()) -> Iterator[None]:
        """Seed the generators, enforce the timeout, and convert the game's exceptions."""
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        has_timer = self._saved_signal_handler is not None and function_name != "Game"  # Imports may be slow.
        try:
            try:
                if has_timer:
                    signal.signal(signal.SIGVTALRM, _raise_timeout)  # Another runner may have been closed.
                    signal.setitimer(signal.ITIMER_VIRTUAL, self._timeout_seconds)
                yield
            finally:
                if has_timer:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except InputError:
            raise
        except _CallTimeout as error:
            location = self._format_exception(error).removeprefix(_CallTimeout.__name__) or "."
            raise GameTimeoutError(
                f"The game's {function_name}() exceeded the timeout of {self._timeout_seconds:g} seconds. "
                f"It may be in an endless loop{location}"
            ) from None
        except (Exception, SystemExit) as error:
            raise make_call_error(function_name, arguments, self._format_exception(error)) from error

    def _format_exception(self, error: BaseException) -> str:
        return format_exception(error, self.source.filename, self.source.text)


def _raise_timeout(signal_number: int, frame: object) -> None:
    raise _CallTimeout


def _repeat_action(step: Callable[[Any], Any], action: Any, repeat_count: int) -> tuple[Any, ...]:
    total_reward, step_count = 0.0, 0
    while True:
        result = step(action)
        match result:
            case (observation, reward, terminated) | (observation, reward, terminated, Mapping()):
                truncated = False
            case (observation, reward, terminated, truncated) | (
                observation,
                reward,
                terminated,
                truncated,
                _,
            ):
                pass
            case {"observation": observation, "reward": reward, "done": terminated}:
                truncated = False
            case _:
                return (result,)
        if isinstance(reward, np.ndarray) and reward.size == 1:
            reward = reward.item()
        if not isinstance(reward, NUMBER_TYPES):
            return (result,)
        total_reward += float(reward)
        step_count += 1
        if terminated or truncated or step_count == repeat_count:
            return observation, total_reward, bool(terminated), bool(truncated), step_count


def _describe_game(game: Any) -> GameDescription:
    if is_gymnasium_environment(game):
        return describe_environment(game)
    for name in ("reset", "step"):
        if not callable(getattr(game, name, None)):
            raise InputError(
                f"Game() returned a {type(game).__name__}, which has no {name} method. {CONTRACT_HELP}"
            )
    return GameDescription(
        getattr(game, "actions", None),
        callable(getattr(game, "draw", None)),
        getattr(game, "width", None),
        getattr(game, "height", None),
        getattr(game, "fps", None),
    )
