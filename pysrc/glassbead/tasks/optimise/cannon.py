"""The cannon example: a discrete, a smooth, a partly flat, a noisy and an expensive objective function."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from glassbead.engines.optimisers.cannon import ProjectileEnvironment, ScalarOrArray, Trajectory
from glassbead.engines.optimisers.space import Parameter, SearchSpace
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.optimise.search import EvaluationResults, SearchTask
from glassbead.tasks.optimise.settings import OptimiseSettings

DEFAULT_LAUNCH_SPEED = 31.0  # m/s, for the problems that have no parameter "force"
HIT_TOLERANCE = 0.05  # metres
VALIDATION_SHOT_COUNT = 200
ANGLE_AND_FORCE = [Parameter("angle", 0, 90), Parameter("force", 10, 50)]


@dataclass(eq=False, repr=False)
class CannonProblem:
    """`default_budget` is per method. The search stops early at a miss distance of `target_value`."""

    parameters: Sequence[Parameter]
    environment: ProjectileEnvironment
    default_budget: int
    target_value: float | None = None


#: By the value of the setting `stage`.
PROBLEMS = {
    "angles": CannonProblem([Parameter("angle", values=[10, 25, 40, 55, 70])], ProjectileEnvironment(), 5),
    "aim": CannonProblem([Parameter("angle", 0, 90)], ProjectileEnvironment(), 200, HIT_TOLERANCE),
    "wall": CannonProblem(ANGLE_AND_FORCE, ProjectileEnvironment(0.1, 35, 22), 600, HIT_TOLERANCE),
    "wind": CannonProblem(ANGLE_AND_FORCE, ProjectileEnvironment(0.1, 35, 22, wind_std=4), 400),
    "few": CannonProblem([Parameter("angle", 0, 90)], ProjectileEnvironment(), 18, 0.5),
}


class CannonTask(SearchTask):
    """Minimises the miss distance of a shot at a target that is `settings.distance` metres away.

    Args:
        force_exhaustive: Whether to evaluate every point, instead of using `settings.method` and
            `settings.budget`.
        ignore_target_setting: Whether to use the problem's `target_value` even if `settings.target` is set.
    """

    def __init__(
        self,
        settings: OptimiseSettings,
        inputs: TaskInputs,
        *,
        force_exhaustive: bool = False,
        ignore_target_setting: bool = False,
    ) -> None:
        problem = PROBLEMS[settings.stage]
        method = "exhaustive" if force_exhaustive else settings.method
        super().__init__(settings, inputs, SearchSpace(problem.parameters), method)
        self.environment = problem.environment
        budget = problem.default_budget * len(self.methods)
        if settings.budget and not force_exhaustive:
            budget = settings.budget
        target_value = problem.target_value
        if settings.target is not None and not ignore_target_setting:
            target_value = settings.target
        repeat_count = settings.repeats if self.environment.wind_std else 1
        self.create_runs(budget, target_value=target_value, repeat_count=repeat_count)
        self._wind_rng = Random(settings.seed)
        #: The wind speed of each trial, by run index.
        self.wind_speeds: list[list[float]] = [[] for _ in self.runs]

    def evaluate_batch(self, batch: Iterator[dict[str, Any]], run_index: int) -> EvaluationResults:
        for parameters in batch:
            wind_speed = self._wind_rng.gauss(0, self.environment.wind_std)
            self.wind_speeds[run_index].append(wind_speed)
            yield float(self._compute_miss_distance(parameters, wind_speed)), ""

    def estimate_mean_miss(self, parameters: Mapping[str, Any]) -> float:
        """Return the mean miss distance of VALIDATION_SHOT_COUNT shots, with winds independent of the search."""
        rng = Random(self.settings.seed + 1)
        wind_speeds = np.array(
            [rng.gauss(0, self.environment.wind_std) for _ in range(VALIDATION_SHOT_COUNT)]
        )
        return float(self._compute_miss_distance(parameters, wind_speeds).mean())

    def _compute_miss_distance(
        self, parameters: Mapping[str, Any], wind_speed: ScalarOrArray
    ) -> ScalarOrArray:
        launch_speed = parameters.get("force", DEFAULT_LAUNCH_SPEED)
        trajectory = Trajectory(self.environment, parameters["angle"], launch_speed, wind_speed)
        return trajectory.compute_miss_distance(self.settings.distance)
