"""What a game observes and which actions it takes, as its own code expresses them."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.reinforcement.environment import Spaces

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_OBSERVATION_SIZE = 1024  # after one-hot encoding
MAX_ACTION_COUNT = 256
MAX_CONTINUOUS_ACTION_COUNT = 32
MAX_MAGNITUDE = 1e15  # of an observation or a reward, whose square must be finite in float32
ACTIONS_HELP = 'a count such as 3, names such as ["left", "right"], or ranges such as [[-1, 1]]'

type ActionValue = str | int | float | bool


@dataclass(frozen=True, kw_only=True)
class GameInterface:
    """The translation between a game's values and the learner's arrays.

    Attributes:
        observation_length: How many numbers an observation has, after flattening.
        observation_categories: For a discrete observation, the first value and the count of values of
            each number. The learner receives them one-hot encoded.
        action_names: The label of each discrete action.
        action_values: What `step` takes for each discrete action.
        action_bounds: The range of each continuous action.
    """

    observation_length: int = 0
    observation_categories: tuple[tuple[int, int], ...] = ()
    action_names: tuple[str, ...] = ()
    action_values: tuple[ActionValue, ...] = ()
    action_bounds: tuple[tuple[float, float], ...] = ()

    @property
    def spaces(self) -> Spaces:
        encoded_size = sum(count for _, count in self.observation_categories) or self.observation_length
        return Spaces(encoded_size, len(self.action_values), self.action_bounds)

    def encode_observations(self, observations: Sequence[Any]) -> NDArray[np.float32]:
        """Return a row for each observation. The ValueError for a bad one continues "the observation …"."""
        try:
            rows = np.array(observations, np.float64).reshape(len(observations), self.observation_length)
        except TypeError, ValueError, OverflowError:
            rows = None
        if rows is None or not np.abs(rows).max(initial=0) <= MAX_MAGNITUDE:
            rows = np.array([self._validate_observation(observation) for observation in observations])
        return self._encode_one_hot(rows) if self.observation_categories else rows.astype(np.float32)

    def _validate_observation(self, observation: Any) -> list[float]:
        values = flatten_observation(observation)
        if len(values) != self.observation_length:
            raise ValueError(f"has length {len(values):,}; expected length {self.observation_length:,}")
        return values

    def _encode_one_hot(self, rows: NDArray[np.float64]) -> NDArray[np.float32]:
        starts, counts = np.array(self.observation_categories).T
        positions = rows - starts
        if (is_invalid := (positions < 0) | (positions >= counts) | (positions % 1 != 0)).any():
            row, column = np.argwhere(is_invalid)[0]
            last_value = starts[column] + counts[column] - 1
            raise ValueError(
                f"has {rows[row, column]:g} at index {column}; "
                f"expected an integer from {starts[column]} to {last_value}"
            )
        encoded = np.zeros((len(rows), counts.sum()), np.float32)
        encoded[np.arange(len(rows))[:, None], positions.astype(np.intp) + counts.cumsum() - counts] = 1
        return encoded

    def to_dict(self) -> dict[str, Any]:
        return {
            "observation_length": self.observation_length,
            "observation_categories": [list(pair) for pair in self.observation_categories],
            "action_names": list(self.action_names),
            "action_values": list(self.action_values),
            "action_bounds": [list(pair) for pair in self.action_bounds],
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        interface = cls(
            observation_length=int(stored["observation_length"]),
            observation_categories=tuple(
                (int(start), int(count)) for start, count in stored["observation_categories"]
            ),
            action_names=tuple(map(str, stored["action_names"])),
            action_values=tuple(stored["action_values"]),
            action_bounds=tuple((float(low), float(high)) for low, high in stored["action_bounds"]),
        )
        if len(interface.action_names) != len(interface.action_values):
            raise ValueError("action_names and action_values must have the same length")
        if not all(map(_is_action_value, interface.action_values)):
            raise ValueError("action_values must be strings, finite numbers or booleans")
        categories = interface.observation_categories
        if len(categories) not in (0, interface.observation_length) or any(
            pair[1] < 1 for pair in categories
        ):
            raise ValueError("observation_categories must have a positive count for each number")
        return interface


def flatten_observation(observation: Any) -> list[float]:
    """Return the numbers in a possibly nested observation, or raise ValueError as `encode_observations` does."""
    if observation is None or isinstance(observation, str | Mapping):
        raise ValueError(f"is {format_value(observation)}; expected a list of numbers")
    values: list[float] = []
    pending = [observation]
    while pending:
        item = pending.pop()
        item = item.tolist() if hasattr(item, "tolist") else item
        if isinstance(item, Sequence) and not isinstance(item, str):
            pending += reversed(item)
        elif isinstance(item, Real) and abs(item) <= MAX_MAGNITUDE:  # type: ignore[operator]
            values.append(float(item))
        else:
            raise ValueError(
                f"has {format_value(item)} at index {len(values)}; "
                f"expected a finite number of magnitude at most {MAX_MAGNITUDE:g}"
            )
        if len(values) > MAX_OBSERVATION_SIZE:
            raise ValueError(f"has more than the limit of {MAX_OBSERVATION_SIZE:,} numbers")
    return values


def parse_actions(actions: Any) -> GameInterface:
    """Return the interface for a game's `actions` member. The ValueError for a bad one is a sentence."""
    actions = actions.tolist() if hasattr(actions, "tolist") else actions
    error = ValueError(f"actions is {format_value(actions)}; expected {ACTIONS_HELP}")
    if isinstance(actions, Integral):
        _check_action_count(int(actions), 2, MAX_ACTION_COUNT)
        actions = range(int(actions))
    if not isinstance(actions, Sequence) or isinstance(actions, str) or not actions:
        raise error
    if all(map(_is_action_value, actions)):
        _check_action_count(len(actions), 2, MAX_ACTION_COUNT)
        return GameInterface(action_names=tuple(map(str, actions)), action_values=tuple(actions))
    _check_action_count(len(actions), 1, MAX_CONTINUOUS_ACTION_COUNT)
    try:
        bounds = tuple((float(low), float(high)) for low, high in actions)
    except TypeError, ValueError:
        raise error from None
    for index, (low, high) in enumerate(bounds):
        if not -MAX_MAGNITUDE <= low < high <= MAX_MAGNITUDE:
            raise ValueError(
                f"actions[{index}] is the range [{low:g}, {high:g}]; expected finite bounds with low < high. "
                "For a choice among moves, list their names"
            )
    return GameInterface(action_bounds=bounds)


def format_value(value: Any) -> str:
    """Return a short description of a value that a game produced."""
    if value is None:
        return "no value"
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    return reprlib.repr(value.tolist() if hasattr(value, "tolist") else value)


def _is_action_value(value: Any) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _check_action_count(count: int, minimum: int, maximum: int) -> None:
    if not minimum <= count <= maximum:
        raise ValueError(f"The count of actions is {count:,}; expected {minimum} to {maximum}")
