"""Reads a Gymnasium environment's spaces. It does not import Gymnasium, which is optional."""

from typing import Any

from glassbead.errors import InputError
from glassbead.inputs.games.interface import MAX_ACTION_COUNT, MAX_OBSERVATION_SIZE
from glassbead.inputs.games.runner import GameDescription


def is_gymnasium_environment(game: Any) -> bool:
    return hasattr(game, "action_space") and hasattr(game, "observation_space")


def describe_environment(environment: Any) -> GameDescription:
    return GameDescription(
        _list_actions(environment.action_space),
        is_gymnasium=True,
        observation_categories=_list_observation_categories(environment.observation_space),
    )


def _list_actions(space: Any) -> list[Any]:
    match type(space).__name__:
        case "Discrete" if space.n <= MAX_ACTION_COUNT:
            return list(range(int(space.start), int(space.start + space.n)))
        case "Box" if space.is_bounded() and len(space.shape) == 1 and space.dtype.kind == "f":
            return list(zip(space.low.tolist(), space.high.tolist(), strict=True))
    raise InputError(
        f"action_space is {space!s:.100}; expected a Discrete of at most {MAX_ACTION_COUNT} actions, or a "
        "bounded, one-dimensional Box of floats. Convert it with a gymnasium.ActionWrapper."
    )


def _list_observation_categories(space: Any) -> tuple[tuple[int, int], ...]:
    """Return the first value and the count of each discrete component; none for a vector of numbers."""
    categories: list[tuple[int, int]] = []
    match type(space).__name__:
        case "Box" | "MultiBinary":
            return ()
        case "Discrete":
            categories = [(int(space.start), int(space.n))]
        case "MultiDiscrete":
            categories = list(zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True))
        case "Tuple" if all(type(item).__name__ == "Discrete" for item in space.spaces):
            categories = [(int(item.start), int(item.n)) for item in space.spaces]
    if not 0 < sum(count for _, count in categories) <= MAX_OBSERVATION_SIZE:
        raise InputError(
            f"observation_space is {space!s:.100}; expected a vector, or discrete values with at most "
            f"{MAX_OBSERVATION_SIZE:,} categories. Convert it with gymnasium.wrappers.FlattenObservation or "
            "another ObservationWrapper."
        )
    return tuple(categories)
