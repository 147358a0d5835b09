"""Bayesian optimisation (Jones, Schonlau and Welch, 1998): model the costs, and maximise the expected improvement.

The proposals depend only on the trials and the seed, so trials can be added, corrected and resumed freely.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.gaussian_process import GaussianProcess
from glassbead.engines.optimisers.space import SearchSpace

MAX_TRAINING_POINTS = 200
CANDIDATE_COUNT = 320
REFINEMENT_RADII = (0.15, 0.06, 0.02, 0.005)
REFINEMENT_COUNT = 64
PARENT_COUNT = 4
INITIAL_BOX_WIDTH = 0.6  # The initial trials avoid the ends of each range, which are seldom best.
OFFSET_QUANTILE = 0.4  # of the excesses
TAIL_QUANTILE = 0.75
TAIL_COMPRESSION = 4.0
OUTLIER_FACTOR = 30.0  # times the excess at TAIL_QUANTILE
FAILURE_DEVIATIONS = 1.0  # A failed trial is imputed this far above its prediction.
# A fitted Gaussian process is overconfident, so all but every third proposal inflate its deviations.
EXPLORATION_FACTOR = 2.3
EXPLOITATION_FACTOR = 0.7
EXPLOITATION_PERIOD = 3
# The penalties are subtracted from the logarithm of the expected improvement.
BOUNDARY_PENALTY = 0.8  # for each coordinate at 0 or 1
SMALL_STEP_PENALTY = 3.0  # for an exploratory point within MIN_EXPLORATORY_STEP of a known one
MIN_EXPLORATORY_STEP = 0.03
FAILURE_PENALTY = 4.0  # times the negative logarithm of the probability of success


class CostModel:
    """A Gaussian process on the logarithm of each cost's excess over the lowest.

    The logarithm stops a few very high costs from hiding the differences among the low ones. A second
    logarithm compresses the worst quarter, where a diverged call can cost 1e12. A failed trial, whose
    cost is infinity, counts as worse than predicted. One cost must be finite.

    With `is_descriptive`, only outliers are compressed. That estimates effects and intervals better,
    and the position of the minimum worse.
    """

    def __init__(
        self, space: SearchSpace, points: Array, costs: Array, *, is_descriptive: bool = False
    ) -> None:
        self.space = space
        if len(costs) > MAX_TRAINING_POINTS:  # Keep the best, and an even sample of the others.
            half = MAX_TRAINING_POINTS // 2
            ranks = np.append(np.arange(half), np.linspace(half, len(costs) - 1, half).astype(int))
            indices = costs.argsort(kind="stable")[ranks]
            points, costs = points[indices], costs[indices]
        has_succeeded = np.isfinite(costs)
        self._trial_points, self._has_succeeded = points, has_succeeded
        targets = self._fit_warping(costs[has_succeeded].clip(-1e290, 1e290), is_descriptive)
        is_categorical = np.array([parameter.is_categorical for parameter in space.parameters])
        self.process = GaussianProcess(points[has_succeeded], targets, is_categorical)
        means = self.process.predict(points[has_succeeded])[0]
        #: The successful trials' points, by increasing predicted cost, which discounts lucky results.
        self.ranked_points = points[has_succeeded][means.argsort(kind="stable")]
        self._best_target = float(means.min())
        if (
            not has_succeeded.all()
        ):  # Near successful trials the deviation is small, so a flaky call is harmless.
            means, deviations = self.process.predict(points[~has_succeeded])
            imputed_targets = np.maximum(means, self._best_target) + FAILURE_DEVIATIONS * deviations
            self.process.add_observations(points[~has_succeeded], imputed_targets)

    def _fit_warping(self, costs: Array, is_descriptive: bool) -> Array:
        """Return the targets for finite `costs`, which have minimum 0 and unit variance."""
        self._lowest_cost = float(costs.min())
        excesses = costs - self._lowest_cost
        positive_excesses = np.sort(excesses[excesses > 0]) if excesses.any() else np.ones(1)
        self._offset, tail_excess = (
            float(positive_excesses[int((len(positive_excesses) - 1) * quantile)])
            for quantile in (OFFSET_QUANTILE, TAIL_QUANTILE)
        )
        if is_descriptive:
            self._offset = tail_excess = OUTLIER_FACTOR * tail_excess
        self._tail_start = math.log(tail_excess + self._offset) - math.log(self._offset)
        logarithms = np.log(excesses + self._offset) - math.log(self._offset)
        self._max_logarithm = float(logarithms.max()) + 0.7  # The exponential must not extrapolate far.
        tails = np.maximum(logarithms - self._tail_start, 0)
        warped_costs = logarithms - tails + np.log1p(TAIL_COMPRESSION * tails) / TAIL_COMPRESSION
        self._scale = float(warped_costs.std()) or 1.0
        targets: Array = warped_costs / self._scale
        return targets

    def predict_costs(self, points: Array, deviation_count: float = 0.0) -> Array:
        """Return the median cost at each point, or the cost `deviation_count` standard deviations above it."""
        means, deviations = self.process.predict(points)
        warped_costs = (means + deviation_count * deviations) * self._scale
        tails = np.maximum(warped_costs - self._tail_start, 0)
        logarithms = (
            warped_costs - tails + np.expm1(np.minimum(TAIL_COMPRESSION * tails, 20)) / TAIL_COMPRESSION
        )
        costs: Array = self._lowest_cost + self._offset * np.expm1(
            np.minimum(logarithms, self._max_logarithm)
        )
        return costs

    def predict_profile(self, point: Array, axis: int, deviation_count: float = 0.0) -> tuple[Array, Array]:
        """Return coordinates that span `axis`, and `predict_costs` there with the rest of `point` fixed."""
        level_count = self.space.parameters[axis].level_count
        sample_count = min(level_count or 41, 41)
        points = np.tile(point, (sample_count, 1))
        points[:, axis] = np.linspace(0, 1, sample_count)
        if level_count:
            points = self.space.snap_points(points)
        return points[:, axis], self.predict_costs(points, deviation_count)

    def estimate_effects(self, point: Array) -> list[float]:
        """Return, for each axis, the range of the predicted cost along it through `point`."""
        return [float(np.ptp(self.predict_profile(point, axis)[1])) for axis in range(len(point))]

    def compute_log_improvement(self, points: Array) -> Array:
        """Return the logarithm of the expected improvement on the lowest modelled cost of a trial."""
        means, deviations = self.process.predict(points)
        return _compute_log_improvement(self._best_target - means, deviations)

    def compute_expected_gain(self, points: Array) -> Array:
        """Return the expected improvement in units of cost, to first order."""
        return self._offset * self._scale * np.exp(self.compute_log_improvement(points))

    def compute_acquisition(self, points: Array, known_count: int) -> Array:
        """Return the scores that the proposal after `known_count` trials maximises, on a log scale."""
        is_exploratory = (known_count + 1) % EXPLOITATION_PERIOD != 0
        means, deviations = self.process.predict(points)
        deviations *= EXPLORATION_FACTOR if is_exploratory else EXPLOITATION_FACTOR
        scores = _compute_log_improvement(-means, deviations)  # The lowest cost has the target 0.
        squared_offsets = (2 * points[:, ~self.process.is_categorical] - 1) ** 2
        scores -= BOUNDARY_PENALTY * (squared_offsets**2).sum(axis=1)
        if is_exploratory:
            known_points = self.process.points
            squared_distances = (known_points**2).sum(axis=1) - 2 * points @ known_points.T
            min_squared_distances = squared_distances.min(axis=1) + (points**2).sum(axis=1)
            scores -= SMALL_STEP_PENALTY * (min_squared_distances < MIN_EXPLORATORY_STEP**2)
        if not self._has_succeeded.all():
            scores += FAILURE_PENALTY * np.log(self._success_process.predict(points)[0].clip(0.01, 1))
        return scores

    @cached_property
    def _success_process(self) -> GaussianProcess:
        """A regression of whether each trial succeeded, whose mean estimates the probability of success."""
        targets = self._has_succeeded.astype(float)
        return GaussianProcess(self._trial_points, targets, self.process.is_categorical)

    def add_pending_points(self, points: Array) -> None:
        """Assume that `points` will not improve on the best, so that further proposals go elsewhere."""
        self.process.add_observations(points, np.maximum(self.process.predict(points)[0], self._best_target))


def _compute_log_improvement(mean_gains: Array, deviations: Array) -> Array:
    """Return log E[max(gain, 0)] for normal gains, without underflow (Ament et al., 2023)."""
    z_scores = mean_gains / deviations
    table_z_scores, table_values = _build_improvement_table()
    values = np.interp(z_scores, table_z_scores, table_values)
    values -= (np.minimum(z_scores, table_z_scores[0]) ** 2 - table_z_scores[0] ** 2) / 2
    values += np.log(np.maximum(z_scores / table_z_scores[-1], 1))
    log_improvements: Array = np.log(deviations) + values
    return log_improvements


@cache
def _build_improvement_table() -> tuple[Array, Array]:
    """Return z and log(φ(z) + z Φ(z)), for the standard normal density φ and distribution function Φ."""
    z_scores = np.linspace(-8, 6, 561)
    probabilities = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in z_scores])
    return z_scores, np.log(np.exp(-(z_scores**2) / 2) / math.sqrt(2 * math.pi) + z_scores * probabilities)


def count_initial_points(space: SearchSpace) -> int:
    """Return the number of trials that spread over the space before a model is fitted."""
    return min(max(len(space) + 1, 4), 10)


def can_fit_model(space: SearchSpace, costs: Array) -> bool:
    """Return whether the initial trials are complete, and the costs are not all equal."""
    return len(costs) >= count_initial_points(space) and bool(costs.min() < costs.max())


def propose_points(
    space: SearchSpace, points: Array, costs: Array, pending_points: Array, count: int, seed: int
) -> Array:
    """Return `count` new points, or fewer if the space has no more. `pending_points` await their costs."""
    known_points = np.vstack([points, pending_points])
    known_count = len(known_points)
    rng = np.random.default_rng([seed, known_count])
    model = CostModel(space, points, costs) if can_fit_model(space, costs) else None
    if model and len(pending_points):
        model.add_pending_points(pending_points)
    for index in range(count):
        if model and index:
            model.add_pending_points(known_points[-1:])
        known_keys = {point.tobytes() for point in known_points}
        point = None
        if model:
            compute_scores = partial(model.compute_acquisition, known_count=len(known_points))
            point = _maximise_scores(compute_scores, model, known_keys, rng)
        if point is None:
            point = _select_distant_point(space, known_points, known_keys, rng)
        if point is None:
            break
        known_points = np.vstack([known_points, point])
    return known_points[known_count:]


def estimate_max_gain(model: CostModel, seed: int) -> float:
    """Return the greatest expected improvement of an untried point, in units of cost."""
    known_keys = {point.tobytes() for point in model.process.points}
    point = _maximise_scores(model.compute_log_improvement, model, known_keys, np.random.default_rng(seed))
    return 0.0 if point is None else float(model.compute_expected_gain(point[None])[0])


def _remove_known_points(points: Array, known_keys: set[bytes]) -> Array:
    return points[np.array([point.tobytes() not in known_keys for point in points], dtype=bool)]


def _select_distant_point(
    space: SearchSpace, known_points: Array, known_keys: set[bytes], rng: np.random.Generator
) -> Array | None:
    """Return the centre at first; then a new point whose every coordinate is far from the known ones."""
    if not len(known_points):
        return space.snap_points(np.full(len(space), 0.5))
    is_categorical = np.array([parameter.is_categorical for parameter in space.parameters])
    candidates = rng.random((48, len(space)))
    if len(known_points) < count_initial_points(space):
        candidates = np.where(is_categorical, candidates, 0.5 + INITIAL_BOX_WIDTH * (candidates - 0.5))
    candidates = _remove_known_points(space.snap_points(candidates), known_keys)
    if not len(candidates):  # Few points are left, so enumerate them.
        axes = space.build_grid(20 * len(known_keys))
        if math.prod(map(len, axes)) <= 1000 * len(known_keys):
            grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(space))
            candidates = _remove_known_points(space.snap_points(grid), known_keys)[:48]
    if not len(candidates):
        return None
    differences = np.abs(candidates[:, None] - known_points[-MAX_TRAINING_POINTS:])
    differences = np.where(is_categorical, 0.5 * (differences > 0), differences)
    crowding = (1 / (differences + 0.1)).mean(axis=2) ** 3
    point: Array = candidates[crowding.sum(axis=1).argmin()]
    return point


def _maximise_scores(
    compute_scores: Callable[[Array], Array],
    model: CostModel,
    known_keys: set[bytes],
    rng: np.random.Generator,
) -> Array | None:
    """Score uniform points and neighbours of the best trials, and then refine the best of those."""
    space = model.space

    def perturb_points(parents: Array, count: int, radius: float) -> Array:
        points = parents[np.arange(count) % len(parents)]
        radii = np.maximum(radius, 0.6 / np.where(space.level_counts > 0, space.level_counts, np.inf))
        moved = points + radii * rng.standard_normal(points.shape)
        moved = np.where(model.process.is_categorical, rng.random(points.shape), moved)
        is_moved = rng.random(points.shape) < rng.uniform(0.5 / len(space), 1, (count, 1))
        return np.where(is_moved, moved, points).clip(0, 1)

    uniform_points = rng.random((CANDIDATE_COUNT // 2, len(space)))
    neighbours = perturb_points(model.ranked_points[:PARENT_COUNT], CANDIDATE_COUNT // 2, 0.2)
    candidates = _remove_known_points(space.snap_points(np.vstack([uniform_points, neighbours])), known_keys)
    if not len(candidates):
        return None
    scores = compute_scores(candidates)
    for radius in REFINEMENT_RADII:
        elite_indices = (-scores).argsort(kind="stable")[:PARENT_COUNT]
        parents = np.vstack([candidates[elite_indices], model.ranked_points[:1]])
        children = _remove_known_points(
            space.snap_points(perturb_points(parents, REFINEMENT_COUNT, radius)), known_keys
        )
        candidates = np.vstack([candidates[elite_indices], children])
        scores = np.append(scores[elite_indices], compute_scores(children))
    point: Array = candidates[scores.argmax()]
    return point
