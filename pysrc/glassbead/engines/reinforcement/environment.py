"""The part of Gymnasium's interface that the agents use, for one environment and for many at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_ENVIRONMENT_COUNT = 64  # training and evaluation use only indices below this

type Action = int | list[float]


@dataclass(frozen=True)
class Spaces:
    """The length of an observation, and either the number of discrete actions or the bounds of continuous ones."""

    observation_size: int
    action_count: int = 0
    action_bounds: tuple[tuple[float, float], ...] = ()

    @property
    def is_discrete(self) -> bool:
        return not self.action_bounds

    @property
    def action_size(self) -> int:
        return len(self.action_bounds) or self.action_count

    def scale_actions(self, unit_actions: NDArray[Any]) -> list[Any]:
        """Map rows of continuous actions from [-1, 1] to `action_bounds`."""
        lows, highs = np.array(self.action_bounds, float).T
        actions = lows + (unit_actions.astype(float) + 1) / 2 * (highs - lows)
        return list(np.minimum(actions, highs).tolist())


class Environment(Protocol):
    """An episodic environment with vector observations."""

    @property
    def spaces(self) -> Spaces: ...

    def reset(self, *, seed: int | None = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode. Return the observation and info."""

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take `action`. Return the observation, reward, terminated, truncated and info."""


class VectorStep(NamedTuple):
    """A row for each environment that was stepped. An environment whose episode has ended is not reset."""

    observations: NDArray[np.float32]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    step_counts: NDArray[Any]


class VectorEnvironment(Protocol):
    """Independent instances of an environment. Each is created when its index is first reset."""

    @property
    def spaces(self) -> Spaces: ...

    def reset(self, indices: list[int], seeds: list[int]) -> NDArray[np.float32]:
        """Start an episode in each of these instances. Return their observations."""

    def step(self, indices: list[int], actions: list[Any], repeat_count: int) -> VectorStep:
        """Take each instance's action `repeat_count` times, or until its episode ends."""


class SerialVectorEnvironment:
    """Steps its instances one after another, in this process."""

    def __init__(self, create_environment: Callable[[], Environment]) -> None:
        self._create_environment = create_environment
        self._instances = {0: create_environment()}
        self.spaces = self._instances[0].spaces

    def reset(self, indices: Sequence[int], seeds: Sequence[int]) -> NDArray[np.float32]:
        observations = np.empty((len(indices), self.spaces.observation_size), np.float32)
        for row, (index, seed) in enumerate(zip(indices, seeds, strict=True)):
            if index not in self._instances:
                self._instances[index] = self._create_environment()
            observations[row] = self._instances[index].reset(seed=seed)[0]
        return observations

    def step(self, indices: Sequence[int], actions: Sequence[Any], repeat_count: int) -> VectorStep:
        rows = [
            repeat_action(self._instances[index], action, repeat_count)
            for index, action in zip(indices, actions, strict=True)
        ]
        observations, rewards, terminated, truncated, step_counts = zip(*rows, strict=True)
        return VectorStep(
            np.array(observations, np.float32),
            np.array(rewards, float),
            np.array(terminated, bool),
            np.array(truncated, bool),
            np.array(step_counts),
        )


def repeat_action(environment: Environment, action: Any, count: int) -> tuple[Any, float, bool, bool, int]:
    """Take up to `count` steps. Return the observation, total reward, terminated, truncated and step count."""
    total_reward, step_count = 0.0, 0
    while True:
        observation, reward, terminated, truncated, _info = environment.step(action)
        total_reward += reward
        step_count += 1
        if terminated or truncated or step_count >= count:
            return observation, total_reward, terminated, truncated, step_count
