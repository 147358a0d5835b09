"""A game as the learner's vector environment. Everything that the game returns is validated here."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.reinforcement.environment import MAX_ENVIRONMENT_COUNT, VectorStep
from glassbead.errors import InputError
from glassbead.inputs.games.interface import (
    MAX_MAGNITUDE,
    ActionValue,
    GameInterface,
    flatten_observation,
    format_value,
    parse_actions,
)
from glassbead.inputs.games.runner import GameRunner, GameTimeoutError
from glassbead.inputs.output_tail import MAX_OUTPUT_LENGTH, OutputTail

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: The indices of the instances that the learner does not use.
PROBE_INDEX, DISPLAY_INDEX = MAX_ENVIRONMENT_COUNT, MAX_ENVIRONMENT_COUNT + 1
PROBE_STEP_COUNT = 40
MAX_PROBED_ACTIONS = 8


class GameOutput(OutputTail):
    """What a game prints. The start of it is passed on to standard output, and the end is kept in `text`."""

    def __init__(self) -> None:
        super().__init__()
        self._stream = sys.stdout
        self._length = 0

    def write(self, text: str) -> int:
        if self._length <= MAX_OUTPUT_LENGTH:
            self._stream.write(text[: MAX_OUTPUT_LENGTH - self._length])
            self._length += len(text)
            if self._length > MAX_OUTPUT_LENGTH:
                self._stream.write("\n[The rest of the game's output is not shown.]\n")
        return super().write(text)


class GameEnvironment:
    """A VectorEnvironment that raises InputError, with the user's line, for any fault in the game.

    The constructor calls `reset` but never `step`, so that a game with an endless loop can be reopened.

    Attributes:
        max_episode_steps: Truncates the episodes, if it is not None.
        longest_episode_steps: Among the learner's instances.
    """

    def __init__(self, create_runner: Callable[[], GameRunner]) -> None:
        self.output = GameOutput()
        self.max_episode_steps: int | None = None
        self.longest_episode_steps = 0
        self._step_counts = np.zeros(DISPLAY_INDEX + 1, np.int64)
        with redirect_stdout(self.output):
            self._runner = create_runner()
        self.source, self.description = self._runner.source, self._runner.description
        try:
            self.interface = self._read_interface()
        except BaseException:
            self.close()
            raise
        self.spaces = self.interface.spaces
        indices = tuple(range(self.spaces.action_count))
        self._is_action_form_known = self.description.is_gymnasium or self.interface.action_values == indices

    def reset(self, indices: Sequence[int], seeds: Sequence[int]) -> NDArray[np.float32]:
        with redirect_stdout(self.output):
            observations = self._runner.reset_games(indices, seeds)
        self._step_counts[indices] = 0
        return self._encode_observations(observations, indices, "reset")

    def step(self, indices: Sequence[int], actions: Sequence[Any], repeat_count: int = 1) -> VectorStep:
        if self.spaces.is_discrete:
            action_values = self.resolve_interface().action_values
            actions = [action_values[action] for action in actions]
        return self._step_games(indices, actions, repeat_count)

    def draw_game(self, index: int) -> Any:
        with redirect_stdout(self.output):
            return self._runner.draw_game(index)

    def resolve_interface(self) -> GameInterface:
        """Return `interface`, after finding out whether `step` takes an entry of `actions` or its index.

        The form under which more actions have distinct effects wins, and the source decides a tie.
        """
        if not self._is_action_form_known:
            entries, indices = self.interface.action_values, tuple(range(self.spaces.action_count))
            forms = (entries, indices) if self._does_source_use_entries() else (indices, entries)
            self.set_action_values(max(forms, key=self._count_distinct_effects))
        return self.interface

    def set_action_values(self, action_values: Sequence[ActionValue]) -> None:
        self.interface = replace(self.interface, action_values=tuple(action_values))
        self._is_action_form_known = True

    def close(self) -> None:
        self._runner.close()

    def __deepcopy__(self, memo: Any) -> GameEnvironment:
        return self

    def _read_interface(self) -> GameInterface:
        try:
            interface = parse_actions(self.description.actions)
        except ValueError as error:
            raise InputError(self.source.quote_assignment(str(error), "actions")) from None
        with redirect_stdout(self.output):
            [observation] = self._runner.reset_games([0], [0])
        try:
            if not (length := len(flatten_observation(observation))):
                raise ValueError("is empty; expected a list of numbers")
        except ValueError as error:
            raise self._make_observation_error(error, "reset", 0) from None
        categories = self.description.observation_categories
        return replace(interface, observation_length=length, observation_categories=categories)

    def _step_games(self, indices: Sequence[int], actions: Sequence[Any], repeat_count: int) -> VectorStep:
        with redirect_stdout(self.output):
            results = self._runner.step_games(indices, actions, repeat_count)
        for result in results:
            if len(result) == 1:
                summary = _describe_malformed_step(result[0])
                raise InputError(self.source.quote_returns(summary, "step"))
        observations, rewards, terminated, truncated, step_counts = zip(*results, strict=True)
        step_count_array, reward_array = np.array(step_counts), np.array(rewards, np.float64)
        episode_steps = self._step_counts[indices] = self._step_counts[indices] + step_count_array
        if indices[0] < MAX_ENVIRONMENT_COUNT:
            self.longest_episode_steps = max(self.longest_episode_steps, *episode_steps.tolist())
        if not np.abs(reward_array).max() <= MAX_MAGNITUDE:
            row = int(np.argmin(np.abs(reward_array) <= MAX_MAGNITUDE))
            summary = (
                f"The reward at step {episode_steps[row]:,} of an episode is "
                f"{format_value(rewards[row])}; expected a finite number of magnitude at most {MAX_MAGNITUDE:g}"
            )
            raise InputError(self.source.quote_returns(summary, "step"))
        truncated_array = np.array(truncated)
        if self.max_episode_steps:
            truncated_array |= episode_steps >= self.max_episode_steps
        encoded = self._encode_observations(observations, indices, "step")
        return VectorStep(encoded, reward_array, np.array(terminated), truncated_array, step_count_array)

    def _encode_observations(
        self, observations: Sequence[Any], indices: Sequence[int], function_name: str
    ) -> NDArray[np.float32]:
        try:
            return self.interface.encode_observations(observations)
        except ValueError:
            for index, observation in zip(indices, observations, strict=True):
                try:
                    self.interface.encode_observations([observation])
                except ValueError as error:
                    raise self._make_observation_error(error, function_name, index) from None
            raise

    def _make_observation_error(self, error: ValueError, function_name: str, index: int) -> InputError:
        step_count = self._step_counts[index]
        origin = f"at step {step_count:,} of an episode" if function_name == "step" else "from reset()"
        summary = f"The observation {origin} {error}"
        return InputError(self.source.quote_returns(summary, function_name, follow_calls=True))

    def _does_source_use_entries(self) -> bool:
        text, entries = self.source.text, self.interface.action_values
        if re.search(r"\bactions\[", text, re.IGNORECASE):
            return False
        return any(
            not isinstance(entry, str) or len(re.findall(rf"""["']{re.escape(entry)}["']""", text)) > 1
            for entry in entries
        )

    def _count_distinct_effects(self, action_values: Sequence[ActionValue]) -> int:
        """Return how many different episodes result from holding each action; 0 if the game fails."""
        trajectories = set()
        try:
            for action in action_values[:MAX_PROBED_ACTIONS]:
                self.reset([PROBE_INDEX], [0])
                trajectory = b""
                for _ in range(PROBE_STEP_COUNT):
                    result = self._step_games([PROBE_INDEX], [action], 1)
                    trajectory += result.observations.tobytes() + result.rewards.tobytes()
                    if result.terminated[0] or result.truncated[0]:
                        break
                trajectories.add(trajectory)
        except GameTimeoutError:
            raise
        except InputError:
            return 0
        return len(trajectories)


def _describe_malformed_step(result: Any) -> str:
    if isinstance(result, list | tuple) and 3 <= len(result) <= 5 and not isinstance(result[1], Real):
        return f"step() returned {format_value(result[1])} as the reward; expected a number"
    kind = "the keys" if isinstance(result, Mapping) else "a list of"
    return f"step() returned {format_value(result)}; expected {kind} observation, reward and done"
