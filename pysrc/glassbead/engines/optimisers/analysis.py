"""Estimates from a trial history: the best point, its noise, and the sensitivity to each parameter."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.history import PROBE, SEARCH, TrialHistory
from glassbead.engines.optimisers.space import Parameter, SearchSpace

# Both are fractions of a parameter's range.
MIN_PROBE_DISTANCE = 0.15  # A smaller change does not show whether the parameter has an effect.
BOUND_TOLERANCE = 1e-4

MIN_MODELLED_EFFECT = 0.1  # of the largest effect


@dataclass(eq=False, repr=False)
class BestTrial:
    """The best point. With noise, `cost` is the mean of `sample_count` evaluations after its selection."""

    point: Array
    cost: float
    is_deterministic: bool | None  # None until a point has been evaluated twice
    standard_error: float = 0.0
    sample_count: int = 1

    @property
    def is_noisy(self) -> bool:
        return self.is_deterministic is False


@dataclass(eq=False, repr=False)
class Sensitivity:
    """The result of varying one parameter, with the others fixed.

    Attributes:
        effect: The largest change in cost. It is NaN if the parameter was never varied, and infinity
            if varying it only made the function fail.
        is_significant: Whether `effect` exceeds the noise; None if that is unknown.
        active_bound: "low" or "high" if the best value is at that bound; otherwise "".
    """

    effect: float
    is_significant: bool | None
    active_bound: str


def find_best_trial(history: TrialHistory, trial_count: int) -> BestTrial | None:
    """Return the best of the first `trial_count` trials, or None if all of them failed."""
    best_index = history.get_best_index(trial_count)
    if best_index is None:
        return None
    if history.first_noisy_index >= trial_count:
        is_deterministic = True if history.first_repeat_index < trial_count else None
        return BestTrial(history.get_point(best_index), history.costs[best_index], is_deterministic)
    indices = history.find_remeasurements(trial_count)
    if not indices:  # The search stopped before remeasuring, so use all trials of the best point.
        indices = [index for index in range(trial_count) if history.keys[index] == history.keys[best_index]]
    mean, standard_error = compute_mean_and_error([history.costs[index] for index in indices])
    return BestTrial(history.get_point(indices[0]), mean, False, standard_error, len(indices))


def compute_mean_and_error(costs: Sequence[float]) -> tuple[float, float]:
    """Return the mean of the finite `costs`, and its standard error."""
    finite_costs = [cost for cost in costs if cost < math.inf]
    sample_count = len(finite_costs)
    if sample_count < 2:
        return (finite_costs[0] if finite_costs else math.inf), math.nan
    mean = sum(cost / sample_count for cost in finite_costs)
    residual_norm = math.hypot(*(cost - mean for cost in finite_costs))
    return mean, residual_norm / math.sqrt(sample_count * (sample_count - 1))


def select_candidates(space: SearchSpace, history: TrialHistory, trial_count: int, max_count: int) -> Array:
    """Return up to `max_count` candidates for the minimum of a noisy function.

    The first is the centroid of the best recent points, which averages out their noise. The previously
    selected point follows, and then the points with the lowest mean costs.
    """
    search_indices = [
        index
        for index in range(trial_count)
        if history.purposes[index] == SEARCH and history.costs[index] < math.inf
    ]
    window_size = max(20, len(search_indices) // 2)
    recent_indices = sorted(search_indices[-window_size:], key=history.costs.__getitem__)
    elite_indices = recent_indices[: len(recent_indices) // 3 + 1]
    elite_points = np.array([history.get_point(index) for index in elite_indices])
    centroid = elite_points.mean(axis=0)
    for axis in np.flatnonzero(space.level_counts):  # A discrete axis takes the mode.
        centroid[axis] = Counter(elite_points[:, axis].tolist()).most_common(1)[0][0]
    costs_by_key: dict[bytes, list[float]] = {}
    for index in search_indices:
        costs_by_key.setdefault(history.keys[index], []).append(history.costs[index])
    ranked_keys = sorted(costs_by_key, key=lambda key: sum(costs_by_key[key]) / len(costs_by_key[key]))
    incumbent_keys = [history.keys[index] for index in history.find_remeasurements(trial_count)[:1]]
    keys = list(dict.fromkeys([centroid.tobytes(), *incumbent_keys, *ranked_keys[:max_count]]))
    return np.array([np.frombuffer(key) for key in keys[:max_count]])


def build_probe_points(space: SearchSpace, best_point: Array, probes_per_parameter: int) -> Array:
    """Return `best_point` with one coordinate changed: to the far bound, towards it, or to the near bound."""
    far_bounds = np.where(best_point > 0.5, 0.0, 1.0)
    # The golden section is unlikely to be a multiple of a periodic function's period.
    intermediate_coordinates = best_point + 0.382 * (far_bounds - best_point)
    probe_coordinates = [far_bounds, intermediate_coordinates, 1 - far_bounds][:probes_per_parameter]
    diagonal_mask = np.eye(len(best_point), dtype=bool)
    points = space.snap_points(
        np.vstack([np.where(diagonal_mask, coordinates, best_point) for coordinates in probe_coordinates])
    )
    distinct_points: Array = points[(points != best_point).any(axis=1)]
    return distinct_points


def compute_sensitivities(
    space: SearchSpace, history: TrialHistory, trial_count: int, best_trial: BestTrial
) -> list[Sensitivity]:
    """Return each parameter's sensitivity, from all trials that differ from the probed point only in it."""
    points = history.get_points(slice(trial_count))
    costs = np.array(history.costs[:trial_count])
    if best_trial.is_noisy:
        base_point, base_cost = best_trial.point, best_trial.cost
        noise_threshold = 3 * best_trial.standard_error * math.sqrt(best_trial.sample_count + 1)
    else:  # The best trial may be a probe, so find the point that was probed.
        non_probe_costs = np.where(np.array(history.purposes[:trial_count]) == PROBE, np.inf, costs)
        base_point, base_cost = points[non_probe_costs.argmin()], float(non_probe_costs.min())
        noise_threshold = 1e-12 * abs(best_trial.cost)
    differs_on_one_axis = (points != base_point).sum(axis=1) == 1
    distances = np.abs(points[differs_on_one_axis] - base_point)
    cost_changes = np.abs(costs[differs_on_one_axis] - base_cost)
    sensitivities = []
    for axis, parameter in enumerate(space.parameters):
        min_distance = 0 if parameter.is_categorical else MIN_PROBE_DISTANCE
        effect = _compute_effect(cost_changes[distances[:, axis] > min_distance])
        is_significant = None if math.isnan(effect + noise_threshold) else effect > noise_threshold
        active_bound = "" if is_significant is False else find_active_bound(parameter, best_trial.point[axis])
        sensitivities.append(Sensitivity(effect, is_significant, active_bound))
    return sensitivities


def estimate_sensitivities(
    space: SearchSpace, history: TrialHistory, trial_count: int, best_trial: BestTrial
) -> list[Sensitivity]:
    """Return each parameter's sensitivity from a model of the trials, which cannot show that it has none."""
    from glassbead.engines.optimisers.bayesian import CostModel, can_fit_model

    costs = np.array(history.costs[:trial_count])
    if not can_fit_model(space, costs):
        return compute_sensitivities(space, history, trial_count, best_trial)
    model = CostModel(space, history.get_points(slice(trial_count)), costs, is_descriptive=True)
    effects = model.estimate_effects(best_trial.point)
    threshold = max(MIN_MODELLED_EFFECT * max(effects), 2 * history.estimate_noise(trial_count))
    return [
        Sensitivity(effect, True, find_active_bound(parameter, coordinate))
        if effect > threshold
        else Sensitivity(effect, None, "")
        for parameter, coordinate, effect in zip(space.parameters, best_trial.point, effects, strict=True)
    ]


def _compute_effect(cost_changes: Array) -> float:
    finite_changes = cost_changes[np.isfinite(cost_changes)]
    if finite_changes.any():
        return float(finite_changes.max())
    return float(cost_changes.max()) if len(cost_changes) else math.nan


def find_active_bound(parameter: Parameter, coordinate: float) -> str:
    """Return "low" or "high" if `coordinate` is at or beyond that end of a numeric range; otherwise an empty string."""
    if parameter.is_categorical or parameter.level_count in (1, 2):
        return ""
    tolerance = 1 / parameter.level_count if parameter.level_count else BOUND_TOLERANCE
    if coordinate < tolerance:
        return "low"
    return "high" if coordinate > 1 - tolerance else ""
