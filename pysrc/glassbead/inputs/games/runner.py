"""The calls into a game's code, which each language implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from glassbead.errors import InputError
from glassbead.inputs.games.source import GameSource

CONTRACT_HELP = "A game has actions, reset() and step(action)."


class GameTimeoutError(InputError):
    """A call into the game did not return, or its process ended."""


class GameDescription(NamedTuple):
    """A game's members, unvalidated. A missing one is None."""

    actions: Any
    has_draw: bool = False
    width: Any = None
    height: Any = None
    fps: Any = None
    #: Set for a Gymnasium environment, whose `step` takes `actions` as they are.
    is_gymnasium: bool = False
    observation_categories: tuple[tuple[int, int], ...] = ()


class GameRunner(ABC):
    """Instances of a game by index, which share no state. An exception in the game becomes an InputError."""

    source: GameSource
    description: GameDescription

    @abstractmethod
    def reset_games(self, indices: Sequence[int], seeds: Sequence[int]) -> list[Any]:
        """Return what each `reset` returned. An instance is created when it is first reset."""

    @abstractmethod
    def step_games(self, indices: Sequence[int], actions: Sequence[Any], repeat_count: int) -> list[Any]:
        """Take each action up to `repeat_count` times, or until its episode ends.

        Each result is (observation, summed reward, terminated, truncated, step count); or, if `step`
        returned anything but a numeric reward in the expected position, a 1-tuple of what it returned.
        """

    @abstractmethod
    def draw_game(self, index: int) -> Any:
        """Return what `draw` returned."""

    @abstractmethod
    def close(self) -> None:
        """Release the instances, and any process."""


def make_call_error(function_name: str, arguments: Sequence[Any], message: str) -> InputError:
    return InputError(f"The game's {function_name}({', '.join(map(repr, arguments))}) failed. {message}")
