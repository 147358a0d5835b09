"""The search space: the map from the unit cube, which the optimisers search, to a function's parameters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.mixed_integer_search import snap_to_levels


@dataclass(eq=False, repr=False)
class Parameter:
    """A continuous parameter in [`low`, `high`]; or a discrete one, if `values` is a range or a list.

    A continuous one can have a log scale, and be rounded to multiples of `step` or to `significant_digits`.
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    values: Sequence[Any] = ()
    is_log: bool = False
    step: float = 0
    significant_digits: int = 0

    @property
    def level_count(self) -> int:
        """The number of values, or 0 for a continuous parameter."""
        if isinstance(self.values, range):  # len() overflows at 2**31 in WebAssembly.
            return (self.values[-1] - self.values[0]) // self.values.step + 1
        return len(self.values)

    @property
    def is_categorical(self) -> bool:
        return isinstance(self.values, list)

    def decode_coordinate(self, coordinate: float) -> Any:
        """Return the value at a `coordinate` in [0, 1]."""
        if self.values:
            level_count = self.level_count
            return self.values[min(int(coordinate * level_count), level_count - 1)]
        if self.is_log or self.step:
            value = float(self.decode_coordinates(np.array(coordinate)))
            if self.step or self.significant_digits:
                value = float(f"{value:.14g}")  # 3 × 0.1 becomes 0.3.
            return round(value) if self.step >= 1 and value.is_integer() else value
        if coordinate >= 1:
            return self.high
        return min(self.low + coordinate * (self.high - self.low), self.high)

    def decode_coordinates(self, coordinates: Array) -> Array:
        """Return the values of a continuous parameter at `coordinates`."""
        if self.is_log:
            values = self.low * np.exp(coordinates * (math.log(self.high) - math.log(self.low)))
        else:
            values = self.low + coordinates * (self.high - self.low)
        if self.significant_digits:
            units = 10.0 ** (np.floor(np.log10(values)) + 1 - self.significant_digits)
            values = np.round(values / units) * units
        if self.step:
            values = np.round(values / self.step) * self.step
        return np.where(coordinates >= 1, self.high, np.clip(values, self.low, self.high))

    def encode_numbers(self, values: Array) -> Array:
        """Return the coordinates of a numeric parameter's `values`. One out of range is outside [0, 1]."""
        if isinstance(self.values, range):
            return ((values - float(self.values.start)) / float(self.values.step) + 0.5) / float(
                self.level_count
            )
        if self.is_log:
            return (np.log(values) - math.log(self.low)) / (math.log(self.high) - math.log(self.low))
        return (values - self.low) / (self.high - self.low)

    def encode_value(self, value: Any) -> float:
        """Return the coordinate of `value`. Raise ValueError or TypeError if it has none."""
        if self.is_categorical:
            return (self.values.index(value) + 0.5) / self.level_count
        number = float(value)
        if not abs(number) < 1e300 or (self.is_log and number <= 0):
            raise ValueError(f"{self.name} must be finite, and positive on a log scale; got {value}")
        return float(self.encode_numbers(np.array(number)))


class SearchSpace:
    """An ordered set of parameters. `point_count` is infinity if any of them is continuous."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.parameters = parameters
        self.names = [parameter.name for parameter in parameters]
        self.level_counts = np.array([parameter.level_count for parameter in parameters], dtype=float)
        self.continuous_count = int((self.level_counts == 0).sum())
        self.combination_count = math.prod(parameter.level_count or 1 for parameter in parameters)
        self._rounded_axes = [
            axis
            for axis, parameter in enumerate(parameters)
            if parameter.step or parameter.significant_digits
        ]
        self.point_count = math.inf if self.continuous_count else self.combination_count

    def __len__(self) -> int:
        return len(self.parameters)

    def snap_points(self, points: Array) -> Array:
        """Return `points` with each discrete coordinate at the centre of its level, and rounding applied."""
        if self._rounded_axes:
            points = points.copy()
            for axis in self._rounded_axes:
                parameter = self.parameters[axis]
                points[..., axis] = parameter.encode_numbers(
                    parameter.decode_coordinates(points[..., axis])
                ).clip(0, 1)
        if self.continuous_count == len(self.parameters):
            return points
        return snap_to_levels(self.level_counts, points)

    def decode_point(self, point: Array) -> dict[str, Any]:
        """Return the function's keyword arguments at `point`."""
        values = map(Parameter.decode_coordinate, self.parameters, point.tolist(), strict=True)
        return dict(zip(self.names, values, strict=True))

    def build_grid(self, max_points: int) -> list[Array]:
        """Return a grid's axes: every level, and as many evenly spaced values as `max_points` allows."""
        resolution = 2
        if self.continuous_count:
            points_per_combination = max_points // self.combination_count
            resolution = max(int(points_per_combination ** (1 / self.continuous_count) + 1e-9), 2)
        return [
            (np.arange(level_count) + 0.5) / level_count if level_count else np.linspace(0, 1, resolution)
            for level_count in self.level_counts
        ]
