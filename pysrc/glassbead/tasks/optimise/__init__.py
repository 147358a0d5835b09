"""Black-box optimisation of the user's function, or of the cannon example."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glassbead.tasks.base import Task, TaskInputs
    from glassbead.tasks.optimise.settings import OptimiseSettings


def create_task(settings: OptimiseSettings, inputs: TaskInputs) -> Task[OptimiseSettings]:
    if (
        settings.stage == "own"
        or settings.command
        or settings.space
        or inputs.get_file()
        or "file" in inputs.objects
    ):
        from glassbead.tasks.optimise.user_function import UserFunctionTask

        return UserFunctionTask(settings, inputs)
    if settings.stage == "hand":
        from glassbead.tasks.optimise.experiment_editor import ExperimentTask

        return ExperimentTask(settings, inputs)
    from glassbead.tasks.optimise.cannon import CannonTask

    return CannonTask(settings, inputs)
