"""One optimiser's run on one function: the budget, the noise checks and the final sensitivity probes.

A run proposes batches of points and receives their costs one at a time. It reads no clock and never
calls the function. To resume, give a new run the old history: the schedule is replayed from its costs.
"""

import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glassbead.engines.optimisers.analysis import (
    build_probe_points,
    compute_mean_and_error,
    select_candidates,
)
from glassbead.engines.optimisers.base import Array, Optimiser
from glassbead.engines.optimisers.grid_search import GridSearch
from glassbead.engines.optimisers.history import (
    COMPARE,
    PROBE,
    REMEASURE,
    SEARCH,
    SENTINEL_INDEX,
    TrialHistory,
)
from glassbead.engines.optimisers.registry import DEFAULT_BATCH_SIZE, create_optimiser
from glassbead.engines.optimisers.space import SearchSpace

type Schedule[T] = Generator[None, float, T]  # It receives one cost at each `yield`.

MIN_BUDGET_FOR_NOISE_CHECK = 8  # A smaller budget is used only for the search.
MIN_BAYESIAN_BUDGET_FOR_NOISE_CHECK = 20
MIN_SLOW_CALL_SECONDS = 0.05  # A faster call takes about as long as a Bayesian proposal.
MAX_STALLED_BATCHES = 300  # An optimiser has stalled after this many batches without a new point.


@dataclass(eq=False, repr=False)
class SearchConfig:
    """The limits of a run.

    Attributes:
        budget: The maximum number of evaluations.
        grid_budget: The maximum number of evaluations for the method "exhaustive".
        timeout_seconds: The time after which no evaluation starts.
        target_cost: The cost at or below which the run stops.
        repeat_count: The number of evaluations that are averaged for each point.
        parallelism: The number of points that can be evaluated concurrently.
    """

    budget: int
    grid_budget: int
    timeout_seconds: float = math.inf
    target_cost: float = -math.inf
    repeat_count: int = 1
    parallelism: int = 1


def get_max_bayesian_budget(space: SearchSpace) -> int:
    """Return the largest budget for which "auto" is Bayesian optimisation. Above it, BFGS can converge."""
    return min(25 + 25 * len(space), 200) if len(space) <= 30 else 0


class BudgetExhausted(Exception):
    """The current phase has no evaluations left."""


class TargetReached(Exception):
    """A cost is at or below `target_cost`."""


class SearchRun:
    """Schedules the evaluations of one method, and records them in `history`."""

    def __init__(self, method: str, space: SearchSpace, config: SearchConfig, seed: int) -> None:
        space_fits_budget = space.point_count * config.repeat_count <= config.grid_budget
        if method == "auto" and space_fits_budget:
            method = "exhaustive"
        elif method == "auto" and config.budget // config.repeat_count <= get_max_bayesian_budget(space):
            method = "bayes"
        self.method = method
        self.space = space
        self.config = config
        self.seed = seed
        self.history = TrialHistory(len(space))
        #: The caller updates this.
        self.elapsed_seconds = 0.0
        #: "" until the run ends; then "budget", "target", or "settled" if it ended with budget left.
        self.stop_reason = ""
        #: The pending points. Each batch is a new array object.
        self.batch: Array = np.zeros((0, len(space)))
        self._cursor = 0  # the number of trials in `history` that the schedule has consumed
        self._schedule: Schedule[None] | None = None

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def is_noisy(self) -> bool:
        return self.history.first_noisy_index < self._cursor

    def ask(self) -> Array:
        """Return `batch`. Tell its costs in order, until `batch` is replaced or `stop_reason` is set."""
        if self._schedule is None:
            self._schedule = self._run_schedule()
            next(self._schedule, None)
        return self.batch

    def tell(self, cost: float) -> None:
        """Record the cost of the next pending point. A non-finite cost is a failed trial."""
        assert self._schedule is not None
        try:  # noqa: SIM105 (`suppress` is slower, and this runs for every evaluation)
            self._schedule.send(cost if math.isfinite(cost) else math.inf)
        except StopIteration:
            pass

    def _run_schedule(self) -> Schedule[None]:
        stop_reason = "budget"
        with suppress(BudgetExhausted):
            if self.method == "auto" and self.config.timeout_seconds < math.inf:
                yield from self._select_method_by_duration()
            stop_reason = yield from (
                self._run_bayesian_search() if self.method == "bayes" else self._run_search()
            )
        self._cursor = len(self.history)
        if stop_reason != "target" and self.history.improvement_indices:
            with suppress(BudgetExhausted):
                yield from (
                    self._remeasure_model_best() if self.method == "bayes" else self._probe_sensitivity()
                )
        self.stop_reason = stop_reason

    def _select_method_by_duration(self) -> Schedule[None]:
        """Time the centre, with which both methods start, and switch to "bayes" if few such calls fit."""
        centre = self.space.snap_points(np.full((1, len(self.space)), 0.5))
        with suppress(TargetReached):  # Either method finds the trial in the history.
            yield from self._evaluate_points(centre, SEARCH, use_cache=True)
        is_slow = self.elapsed_seconds >= MIN_SLOW_CALL_SECONDS * len(self.history)
        if is_slow and self._get_effective_budget() <= get_max_bayesian_budget(self.space):
            self.method = "bayes"

    def _run_bayesian_search(self) -> Schedule[str]:
        """Propose from the whole history, which needs no replay. One call is repeated, to detect noise."""
        from glassbead.engines.optimisers.bayesian import propose_points

        history, config = self.history, self.config
        self._cursor = len(history)
        while True:
            best_index = history.get_best_index(self._cursor)
            if best_index is not None and history.costs[best_index] <= config.target_cost:
                if history.first_repeat_index == SENTINEL_INDEX or self.is_noisy:
                    yield from self._confirm_target(best_index)
                if not self.is_noisy or self._is_target_confirmed():
                    return "target"
            remaining_budget = self._get_remaining_budget(SEARCH)
            if remaining_budget <= 0:
                return "budget"
            points, costs = history.get_points(slice(None)), np.array(history.costs)
            count = min(config.parallelism, math.ceil(remaining_budget / config.repeat_count))
            needs_repeat = (
                config.repeat_count == 1
                and history.first_repeat_index == SENTINEL_INDEX
                and COMPARE not in history.purposes
                and len(history) >= MIN_BAYESIAN_BUDGET_FOR_NOISE_CHECK * 3 // 4
                and len(history) + remaining_budget >= MIN_BAYESIAN_BUDGET_FOR_NOISE_CHECK
            )
            if needs_repeat and best_index is not None:
                yield from self._evaluate_points(points[best_index][None], COMPARE)
                continue
            new_points = propose_points(self.space, points, costs, points[:0], count, self.seed)
            if not len(new_points):
                return "settled"
            with suppress(TargetReached):
                yield from self._evaluate_with_repeats(new_points)

    def _confirm_target(self, index: int) -> Schedule[None]:
        """Repeat a trial that met the target, unless that was done: once, and twice more if it is noisy."""
        history = self.history
        if any(
            history.keys[other] == history.keys[index] for other in history.find_remeasurements(self._cursor)
        ):
            return
        with suppress(BudgetExhausted):
            yield from self._evaluate_points(history.get_point(index)[None], REMEASURE)
            if self.is_noisy:
                yield from self._evaluate_points(np.tile(history.get_point(index), (2, 1)), REMEASURE)

    def _remeasure_model_best(self) -> Schedule[None]:
        """With noise, select the point with the lowest modelled cost, and measure it without selection bias."""
        if self.is_noisy:
            from glassbead.engines.optimisers.bayesian import CostModel

            model = CostModel(self.space, self.history.get_points(slice(None)), np.array(self.history.costs))
            count = self._get_reserved_budget(self._get_effective_budget())
            yield from self._evaluate_points(model.ranked_points[:1].repeat(count, axis=0), REMEASURE)

    def _run_search(self) -> Schedule[str]:
        """Run the optimiser, with noise checks at geometric intervals. Return the stop reason."""
        optimiser = self._create_optimiser()
        assumes_noise = False
        stalled_batches = 0
        checks_noise = self.config.budget >= MIN_BUDGET_FOR_NOISE_CHECK and self.method != "exhaustive"
        next_check_index = 1 if checks_noise else SENTINEL_INDEX
        while not optimiser.done and stalled_batches < MAX_STALLED_BATCHES:
            points = self.space.snap_points(optimiser.ask())
            start_index = self._cursor
            try:
                optimiser.tell((yield from self._evaluate_with_repeats(points)))
            except TargetReached:
                with suppress(BudgetExhausted):
                    yield from self._remeasure_best()
                if not self.is_noisy:
                    return "target"
            new_trial_count = self._cursor - start_index
            if new_trial_count:
                stalled_batches = max(0, stalled_batches - 3 * new_trial_count)
            else:
                stalled_batches += 1
            if self._cursor >= next_check_index and optimiser.best_point is not None:
                yield from self._remeasure_best()
                next_check_index = max(self._cursor * (2 if self.is_noisy else 4), 40)
                if self.is_noisy and self._is_target_confirmed():
                    return "target"
            has_stalled = stalled_batches >= MAX_STALLED_BATCHES
            if self.method == "auto" and (self.is_noisy != assumes_noise or has_stalled):
                if len(self.history.first_index_by_key) >= self.space.point_count:
                    break
                if has_stalled:
                    optimiser = create_optimiser("random", self.space, self.rng)
                else:
                    optimiser = self._create_optimiser()
                assumes_noise, stalled_batches = self.is_noisy, 0
        return "settled"

    def _create_optimiser(self) -> Optimiser:
        method, config = self.method, self.config
        if method == "exhaustive":
            search_budget = config.grid_budget - self._get_reserved_budget(config.grid_budget)
            return GridSearch(self.space.build_grid(search_budget // config.repeat_count), DEFAULT_BATCH_SIZE)
        if method == "auto" and config.budget < len(self.space) + 4:
            method = "random"  # The budget does not cover one gradient estimate and a line search.
        return create_optimiser(method, self.space, self.rng, self.is_noisy, config.parallelism)

    def _evaluate_with_repeats(self, points: Array) -> Schedule[list[float]]:
        """Return each point's mean cost over `repeat_count` evaluations."""
        repeat_count = self.config.repeat_count
        if repeat_count == 1:
            return (yield from self._evaluate_points(points, SEARCH, use_cache=not self.is_noisy))
        costs = yield from self._evaluate_points(points.repeat(repeat_count, axis=0), SEARCH)
        return [
            compute_mean_and_error(costs[start : start + repeat_count])[0]
            for start in range(0, len(costs), repeat_count)
        ]

    def _remeasure_best(self) -> Schedule[None]:
        """Evaluate the best point again to detect noise. Once noise is known, select the best by repeats."""
        if self.is_noisy:
            yield from self._run_successive_halving(max(10, self._cursor // 20))
        elif (best_index := self.history.get_best_index(self._cursor)) is not None:
            yield from self._evaluate_points(self.history.get_point(best_index)[None], REMEASURE)

    def _is_target_confirmed(self) -> bool:
        """Return whether the remeasured mean is at least two standard errors below `target_cost`."""
        indices = self.history.find_remeasurements(self._cursor)
        mean, standard_error = compute_mean_and_error([self.history.costs[index] for index in indices])
        return len(indices) >= 3 and mean + 2 * standard_error <= self.config.target_cost

    def _probe_sensitivity(self) -> Schedule[None]:
        """Select the final point, and then vary its parameters one at a time."""
        if not self.is_noisy:
            yield from self._remeasure_best()
        probes_per_parameter = self._get_probes_per_parameter(self._get_effective_budget())
        if self.is_noisy:
            remaining_budget = self._get_effective_budget() - self._cursor
            probes_per_parameter = min(probes_per_parameter, remaining_budget // 3 // len(self.space))
            remaining_budget -= probes_per_parameter * len(self.space)
            # With fewer evaluations, a new estimate would be less precise than the current one.
            if remaining_budget >= len(self.history.find_remeasurements(self._cursor)):
                yield from self._run_successive_halving(remaining_budget)
        indices = self.history.find_remeasurements(self._cursor)
        if indices and probes_per_parameter:
            points = build_probe_points(self.space, self.history.get_point(indices[0]), probes_per_parameter)
            yield from self._evaluate_points(points, PROBE, use_cache=not self.is_noisy)

    def _run_successive_halving(self, budget: int) -> Schedule[None]:
        """Select a point by successive halving (Karnin, Koren and Somekh, 2013), and remeasure it.

        The costs that selected it are biased low, so only the later evaluations estimate its cost.
        """
        candidates = select_candidates(self.space, self.history, self._cursor, min(max(budget // 10, 3), 64))
        if budget < 8:  # too small for a comparison
            candidates = self.history.get_point(self.history.get_improvement_indices(self._cursor)[-1])[None]
        centroid = candidates[0]
        round_count = math.ceil(math.log2(len(candidates)))
        candidate_costs: list[list[float]] = [[] for _ in candidates]
        remaining_budget = budget
        for _ in range(round_count):
            repeat_count = max(1, int(0.6 * budget / round_count / len(candidates)))
            new_costs = yield from self._evaluate_points(np.repeat(candidates, repeat_count, axis=0), COMPARE)
            remaining_budget -= len(new_costs)
            for index, costs in enumerate(candidate_costs):
                costs.extend(new_costs[index * repeat_count : (index + 1) * repeat_count])
            means = [compute_mean_and_error(costs)[0] for costs in candidate_costs]
            if self.space.continuous_count and (candidates[0] == centroid).all():
                # The centroid is the most probable minimum, so only a significantly lower mean outranks it.
                means[0] -= 2 * self.history.estimate_noise(self._cursor) / math.sqrt(len(candidate_costs[0]))
            promoted_indices = np.sort(np.argsort(means, kind="stable")[: (len(candidates) + 1) // 2])
            candidates = candidates[promoted_indices]
            candidate_costs = [candidate_costs[index] for index in promoted_indices]
        yield from self._evaluate_points(
            np.repeat(candidates[:1], max(remaining_budget, 0), axis=0), REMEASURE
        )

    def _evaluate_points(self, points: Array, purpose: int, use_cache: bool = False) -> Schedule[list[float]]:
        """Return each point's cost: from the cache if allowed, from a restored history, or from `tell`."""
        history, config = self.history, self.config
        keys = [point.tobytes() for point in points]
        costs: list[float] = []
        pending_count = 0
        has_timeout = config.timeout_seconds < math.inf
        for point_index, key in enumerate(keys):
            trial_index = history.first_index_by_key.get(key, SENTINEL_INDEX) if use_cache else SENTINEL_INDEX
            if trial_index >= self._cursor and self._cursor < len(history):
                if history.keys[self._cursor] == key and history.purposes[self._cursor] == purpose:
                    trial_index = self._cursor
                    self._cursor += 1
                else:  # The schedule has diverged from the restored history, which is now only a cache.
                    self._cursor = len(history)
            if trial_index >= self._cursor:
                if not pending_count or (has_timeout and self._get_remaining_budget(purpose) <= 0):
                    self._queue_batch(points[point_index:], keys[point_index:], purpose, use_cache)
                    pending_count = len(self.batch)
                history.add_trial(key, (yield), purpose)
                trial_index = self._cursor
                self._cursor += 1
                pending_count -= 1
            costs.append(history.costs[trial_index])
            is_latest_trial = trial_index == self._cursor - 1
            if costs[-1] <= config.target_cost and purpose == SEARCH and use_cache and is_latest_trial:
                raise TargetReached
        if purpose == SEARCH and not (use_cache or self.is_noisy) and min(costs) <= config.target_cost:
            raise TargetReached
        return costs

    def _queue_batch(self, points: Array, keys: list[bytes], purpose: int, use_cache: bool) -> None:
        """Set `batch` to the `points` that need an evaluation, truncated to the remaining budget."""
        remaining_budget = self._get_remaining_budget(purpose)
        if remaining_budget <= 0:
            raise BudgetExhausted
        if use_cache and len(keys) > 1:
            uncached_indices: dict[bytes, int] = {}
            for index, key in enumerate(keys):
                if key not in self.history.first_index_by_key:
                    uncached_indices.setdefault(key, index)
            points = points[list(uncached_indices.values())]
        self.batch = points[:remaining_budget]

    def _get_remaining_budget(self, purpose: int) -> int:
        """Return the number of evaluations left for `purpose`. SEARCH excludes the reserved budget."""
        budget = self._get_effective_budget()
        if purpose == SEARCH and self.method != "exhaustive" and self.history.improvement_indices:
            budget -= self._get_reserved_budget(budget)
        return budget - len(self.history)

    def _get_effective_budget(self) -> int:
        """Return `budget`, limited to the evaluations that fit in `timeout_seconds` at the rate so far."""
        config = self.config
        if self.elapsed_seconds <= 0 or config.timeout_seconds == math.inf:
            return config.budget
        projected_count = len(self.history) * config.timeout_seconds / self.elapsed_seconds
        return int(min(config.budget, max(1, projected_count)))

    def _get_reserved_budget(self, budget: int) -> int:
        """Return the part of `budget` that is reserved for the final remeasurement and the probes."""
        if budget < MIN_BUDGET_FOR_NOISE_CHECK:
            return 0
        if self.method == "bayes":
            return max(budget // 10, 3) if self.is_noisy else 0
        remeasurement_count = budget // 5 if self.is_noisy else 1
        return self._get_probes_per_parameter(budget) * len(self.space) + remeasurement_count

    def _get_probes_per_parameter(self, budget: int) -> int:
        """Return 3, or fewer if the probes would take more than a sixth of `budget`."""
        if self.method == "exhaustive" and not self.space.continuous_count:
            return 3
        return min(3, budget // 6 // len(self.space))
