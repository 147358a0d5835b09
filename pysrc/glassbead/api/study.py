"""Bayesian optimisation as ask and tell, for a program that runs the trials itself."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.bayesian import propose_points
from glassbead.errors import InputError
from glassbead.inputs.objective_function import build_search_space
from glassbead.tasks.settings import Settings


class Trial(dict[str, Any]):
    """The parameter values by name.

    Attributes:
        id: Its index in `Study.trials`.
        cost: None until it is told; NaN if it failed.
    """

    id: int
    cost: float | None = None
    _key: bytes  # its first coordinates, by which a copy is recognised after its values change


class Study:
    """Proposes trials, and takes their costs in any order. It can be pickled.

    Args:
        space: The range of each parameter, as for `minimise`.
        maximise: Look for the highest cost, not the lowest.
        seed: The same seed and calls give the same trials.

    Attributes:
        trials: Every trial that was asked for or told.
    """

    def __init__(
        self, space: Mapping[str, Any] | Sequence[str], *, maximise: bool = False, seed: int = 0
    ) -> None:
        self._space = build_search_space(space)
        if not len(self._space):
            raise InputError('space is empty. Give each parameter a range, as in {"x": (0, 1)}.')
        self._sign = -1.0 if maximise else 1.0
        self._seed = Settings().with_changes({"seed": seed}).seed
        self._points: list[Array] = []
        self.trials: list[Trial] = []

    @property
    def best(self) -> Trial | None:
        """The trial with the best cost, or None until one has succeeded."""
        costs = self._get_costs()
        return self.trials[int(np.nanargmin(costs))] if np.isfinite(costs).any() else None

    def ask(self) -> Trial:
        """Return a new trial, away from those that are pending. If none is left, it repeats the best."""
        points, costs = np.array(self._points).reshape(-1, len(self._space)), self._get_costs()
        is_pending = np.isnan(costs)
        new_points = propose_points(
            self._space, points[~is_pending], costs[~is_pending], points[is_pending], 1, self._seed
        )
        point = new_points[0] if len(new_points) else points[(self.best or self.trials[0]).id]
        return self._add_trial(self._space.decode_point(point), point)

    def tell(self, trial: Mapping[str, Any] | int, cost: float | None) -> None:
        """Record the cost of a trial, of its id, or of any other parameter values.

        None, NaN or infinity records a failure. Telling a trial again corrects its cost.
        """
        try:
            value = math.nan if cost is None else float(cost)
        except (TypeError, ValueError) as error:
            raise InputError(f"cost must be a number, or None for a failure; got {cost!r}.") from error
        recorded_trial = self._find_trial(trial)
        recorded_trial.cost = value if math.isfinite(value) else math.nan

    def _find_trial(self, trial: Mapping[str, Any] | int) -> Trial:
        """Return the recorded trial that `trial` refers to, with its values updated; or else a new one."""
        if not isinstance(trial, Mapping):
            if not (isinstance(trial, int | np.integer) and 0 <= trial < len(self.trials)):
                raise InputError(f"trial must be a trial, its id, or a mapping of values; got {trial!r}.")
            return self.trials[trial]
        point = self._encode_parameters(trial)
        if isinstance(trial, Trial) and trial.id < len(self.trials):
            recorded_trial = self.trials[trial.id]
            if recorded_trial._key == trial._key:
                if (
                    self._space.decode_point(self._points[trial.id]) != trial
                ):  # The caller has changed a value.
                    self._points[trial.id] = point
                recorded_trial.update(trial)
                return recorded_trial
        pending_trial = next((other for other in self.trials if other.cost is None and other == trial), None)
        return pending_trial or self._add_trial(trial, point)

    def _encode_parameters(self, parameters: Mapping[str, Any]) -> Array:
        if set(parameters) != set(self._space.names):
            raise InputError(f"trial must have the keys {self._space.names}; got {list(parameters)}.")
        coordinates = []
        for parameter in self._space.parameters:
            value = parameters[parameter.name]
            try:
                coordinates.append(parameter.encode_value(value))
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"{parameter.name}={value!r} is not a value of that parameter's range."
                ) from error
        return np.array(coordinates).clip(-100, 100)

    def _add_trial(self, parameters: Mapping[str, Any], point: Array) -> Trial:
        trial = Trial(parameters)
        trial.id, trial._key = len(self.trials), point.tobytes()
        self.trials.append(trial)
        self._points.append(point)
        return trial

    def _get_costs(self) -> Array:
        """Return the costs to minimise: NaN for a pending trial, and infinity for a failed one."""
        return np.array(
            [
                math.nan
                if trial.cost is None
                else math.inf
                if math.isnan(trial.cost)
                else self._sign * trial.cost
                for trial in self.trials
            ]
        )
