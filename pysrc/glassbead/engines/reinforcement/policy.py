"""A trained player: a network from observations to actions, with the scaling of both."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.reinforcement.compiled_network import Array, CompiledNetwork
from glassbead.engines.reinforcement.environment import Action, Spaces
from glassbead.engines.supervised.mlp import Network

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Policy:
    """The outputs are `network((observation - observation_offsets) * observation_scales)`.

    For discrete actions they are Q-values in the environment's units, and the highest is taken. For
    continuous actions, their tanh is mapped from [-1, 1] to the bounds.
    """

    def __init__(
        self, spaces: Spaces, network: Network, observation_offsets: Array, observation_scales: Array
    ) -> None:
        self.spaces = spaces
        self.network = CompiledNetwork.from_network(network)
        self.observation_offsets = observation_offsets.astype(np.float32)
        self.observation_scales = observation_scales.astype(np.float32)

    def predict(self, observation: ArrayLike) -> Action:
        action: Action = self.predict_batch([observation])[0]
        return action

    def predict_batch(self, observations: Any) -> list[Any]:
        outputs = self._compute_outputs(observations)
        if self.spaces.is_discrete:
            return list(outputs.argmax(axis=1).tolist())
        return self.spaces.scale_actions(np.tanh(outputs))

    def compute_action_values(self, observation: ArrayLike) -> list[float]:
        """Return the Q-value of each discrete action, or the components of the continuous action."""
        if self.spaces.is_discrete:
            return list(self._compute_outputs([observation])[0].tolist())
        return list(self.predict_batch([observation])[0])

    def to_arrays(self) -> dict[str, Array]:
        return {
            "layer_sizes": np.array(self.network.sizes, np.int32),
            "parameters": self.network.parameters,
            "observation_offsets": self.observation_offsets,
            "observation_scales": self.observation_scales,
            "action_bounds": np.array(self.spaces.action_bounds, float).reshape(-1, 2),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Raise KeyError or ValueError if `arrays` is not a result of `to_arrays`."""
        sizes = read_array(arrays, "layer_sizes", np.int32, (None,)).tolist()
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"layer_sizes must be two or more positive integers; got {sizes}")
        network = Network(sizes, read_array(arrays, "parameters", np.float32, (None,)))
        bounds = read_array(arrays, "action_bounds", np.float64, (None, 2))
        if len(bounds) not in (0, sizes[-1]) or (bounds[:, 0] > bounds[:, 1]).any():
            raise ValueError(
                f"action_bounds must be 0 or {sizes[-1]} pairs (low, high); got {bounds.tolist()}"
            )
        spaces = Spaces(sizes[0], 0 if len(bounds) else sizes[-1], tuple(map(tuple, bounds.tolist())))
        offsets = read_array(arrays, "observation_offsets", np.float32, (sizes[0],))
        scales = read_array(arrays, "observation_scales", np.float32, (sizes[0],))
        return cls(spaces, network, offsets, scales)

    def _compute_outputs(self, observations: Any) -> Array:
        inputs = np.ascontiguousarray(observations, np.float32)
        if inputs.shape[1:] != self.observation_scales.shape:
            raise ValueError(
                f"an observation has shape {inputs.shape[1:]}; expected {self.observation_scales.shape}"
            )
        return self.network.compute_outputs((inputs - self.observation_offsets) * self.observation_scales)


def read_array(arrays: Mapping[str, Array], key: str, dtype: Any, shape: tuple[int | None, ...]) -> Array:
    """Return a stored array after checking that it is finite and has this dtype and shape. None is any length."""
    array = arrays[key]
    is_shape_valid = array.ndim == len(shape) and all(
        expected in (None, length) for length, expected in zip(array.shape, shape, strict=True)
    )
    if array.dtype != dtype or not is_shape_valid:
        raise ValueError(
            f"{key} must be {np.dtype(dtype)} of shape {shape}; got {array.dtype} of shape {array.shape}"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"{key} must be finite; got {array[~np.isfinite(array)][0]}")
    return array
