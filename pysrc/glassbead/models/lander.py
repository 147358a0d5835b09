"""A lander policy: a Q-network from the eight observation components to the four action values."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.lander import LAYER_SIZES, OBSERVATION_SIZE
from glassbead.engines.supervised.mlp import Network
from glassbead.errors import InputError
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive, unpack_archive

if TYPE_CHECKING:
    from numpy.typing import NDArray

PRETRAINED_PATH = Path(__file__).with_name("lander.npz")
MAX_SNAPSHOTS = 40
MAX_PARAMETER_MAGNITUDE = 1e9
MAX_RECIPE_NAME_LENGTH = 40


class LanderModel(Model):
    """A trained Q-network and its training history.

    Attributes:
        snapshots: Earlier copies of the network, by training step count.
        scores: The score of each training episode.
        metadata: The seed, settings and totals of the training run.
    """

    kind = "lander"

    def __init__(
        self,
        network: Network,
        snapshots: Mapping[int, Network],
        scores: Sequence[float],
        metadata: dict[str, Any],
    ) -> None:
        self.network = network
        self.snapshots = dict(snapshots)
        self.scores = np.array(scores, np.float32)
        self.metadata = metadata

    def values(self, observation: Any) -> list[float]:
        """Return each action's Q-value, which is its expected discounted return, as exported code does."""
        try:
            inputs = np.array(observation, np.float32)
        except TypeError, ValueError:
            inputs = np.zeros(0, np.float32)
        if inputs.shape != (OBSERVATION_SIZE,) or not np.isfinite(inputs).all():
            raise InputError(
                "observation must be 8 finite numbers (x, y, their velocities, angle, angular velocity "
                f"and two contact flags); got {observation!r:.80}."
            )
        q_values: list[float] = self.network(inputs).tolist()
        return q_values

    def predict(self, observation: Any) -> int:
        """Return the best action: 0 to do nothing, 1 to push left, 2 for the main engine, 3 to push right."""
        q_values = self.values(observation)
        return q_values.index(max(q_values))

    def get_training_stages(self) -> dict[str, tuple[int, Network]]:
        """Return the step count and network at the early, middle and late stages of training.

        Learning slows over time, so the middle is that of a logarithmic scale.
        """
        final_stage, snapshots = (self.metadata["steps"], self.network), sorted(self.snapshots.items())
        if not snapshots:
            return {"late": final_stage}
        return {"early": snapshots[0], "middle": snapshots[len(snapshots) // 2], "late": final_stage}

    def to_archive(self) -> Archive:
        header = {"sizes": LAYER_SIZES, "snapshot_steps": list(self.snapshots), "training": self.metadata}
        arrays = {
            "parameters": self.network.parameters,
            "snapshots": stack_parameters(list(self.snapshots.values())),
            "scores": self.scores,
        }
        return Archive(self.kind, header, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        metadata = dict(archive.header["training"])
        metadata["seed"] = int(metadata["seed"])
        metadata["steps"] = int(metadata["steps"])
        metadata["recipe"] = str(metadata["recipe"])[:MAX_RECIPE_NAME_LENGTH]
        network = load_network(archive.arrays["parameters"], "parameters")
        return cls(network, load_snapshots(archive), load_float_list(archive, "scores"), metadata)


@cache
def load_pretrained() -> LanderModel:
    return LanderModel.from_archive(unpack_archive(PRETRAINED_PATH.read_bytes()))


def stack_parameters(networks: Sequence[Network]) -> NDArray[np.float32]:
    """Return a matrix with a row of parameters for each network."""
    return np.array([network.parameters for network in networks], np.float32)


def load_network(parameters: NDArray[Any], array_name: str) -> Network:
    """Validate stored `parameters`, and return a Q-network with a copy of them."""
    if parameters.dtype != np.float32:
        raise ValueError(f"{array_name} must have dtype float32; got {parameters.dtype}")
    if not (magnitude := np.abs(parameters).max(initial=0)) < MAX_PARAMETER_MAGNITUDE:
        raise ValueError(
            f"{array_name} must have magnitudes below {MAX_PARAMETER_MAGNITUDE:g}; got {magnitude}"
        )
    return Network(LAYER_SIZES, parameters.copy())


def load_snapshots(archive: Archive) -> dict[int, Network]:
    step_counts = archive.header["snapshot_steps"]
    if len(step_counts) > MAX_SNAPSHOTS:
        raise ValueError(f"snapshot_steps must have at most {MAX_SNAPSHOTS} items; got {len(step_counts)}")
    return {
        int(step_count): load_network(parameters, "snapshots")
        for step_count, parameters in zip(step_counts, archive.arrays["snapshots"], strict=True)
    }


def load_float_list(archive: Archive, array_name: str) -> list[float]:
    array = archive.arrays[array_name]
    if array.ndim != 1 or array.dtype.kind != "f":
        raise ValueError(f"{array_name} must be a 1-D float array; got {array.dtype} of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{array_name} must be finite; got {array[~np.isfinite(array)][0]}")
    values: list[float] = array.tolist()
    return values
