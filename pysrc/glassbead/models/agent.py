"""A policy for a user's game, with the translation of the game's observations and actions."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

from glassbead.engines.reinforcement.policy import Policy
from glassbead.errors import InputError
from glassbead.inputs.games.interface import GameInterface, format_value
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_EPISODE_STEPS = 100_000


class TrainingRecord(NamedTuple):
    """A score is None if training stopped before it was measured."""

    step_count: int
    max_episode_steps: int
    score: float | None
    baseline_score: float | None


class AgentModel(Model):
    kind = "agent"

    def __init__(self, policy: Policy, interface: GameInterface, record: TrainingRecord) -> None:
        self.policy = policy
        self.interface = interface
        self.record = record

    def predict(self, observation: Any) -> Any:
        """Return what the game's `step` takes: an index or a name, or a list of continuous values."""
        action = self.policy.predict(self._encode_observation(observation))
        return self.interface.action_values[action] if isinstance(action, int) else action

    def values(self, observation: Any) -> list[float]:
        """Return each discrete action's expected discounted return, or the continuous action itself."""
        return self.policy.compute_action_values(self._encode_observation(observation))

    def verify_game(self, game_interface: GameInterface) -> None:
        """Raise InputError unless the game has the observations and actions that the model was trained on."""
        if (expected := _describe_interface(self.interface)) != (
            actual := _describe_interface(game_interface)
        ):
            expected_text, actual_text = (
                " and ".join(f"{key} {format_value(value)}" for key, value in description.items())
                for description in (expected, actual)
            )
            raise InputError(
                f"The model was trained with {expected_text}; this game has {actual_text}. "
                "Use the game that it was trained on, or train again."
            )

    def to_archive(self) -> Archive:
        header = {
            "interface": self.interface.to_dict(),
            "steps": self.record.step_count,
            "episode_steps": self.record.max_episode_steps,
            "score": self.record.score,
            "baseline": self.record.baseline_score,
        }
        return Archive(self.kind, header, self.policy.to_arrays())

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header = archive.header
        policy, interface = Policy.from_arrays(archive.arrays), GameInterface.from_dict(header["interface"])
        if policy.spaces != interface.spaces:
            raise ValueError(f"the network has {policy.spaces}, but interface has {interface.spaces}")
        score, baseline_score = (
            None if header[key] is None else float(header[key]) for key in ("score", "baseline")
        )
        record = TrainingRecord(int(header["steps"]), int(header["episode_steps"]), score, baseline_score)
        if not 1 <= record.max_episode_steps <= MAX_EPISODE_STEPS:
            raise ValueError(
                f"episode_steps must be 1 to {MAX_EPISODE_STEPS:,}; got {record.max_episode_steps}"
            )
        return cls(policy, interface, record)

    def _encode_observation(self, observation: Any) -> NDArray[np.float32]:
        try:
            encoded: NDArray[np.float32] = self.interface.encode_observations([observation])[0]
        except ValueError as error:
            raise InputError(f"observation {error}.") from None
        return encoded


def _describe_interface(interface: GameInterface) -> dict[str, Any]:
    description: dict[str, Any] = {"observation length": interface.observation_length}
    if interface.observation_categories:
        description["categories"] = list(interface.observation_categories)
    return description | {"actions": list(interface.action_bounds or interface.action_names)}
