"""Create the task that the command and the Python calls run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glassbead.tasks.base import Task, TaskInputs
    from glassbead.tasks.tetris.settings import TetrisSettings


def create_task(settings: TetrisSettings, inputs: TaskInputs) -> Task[TetrisSettings]:
    """Return the task for `settings.mode`. Only that mode's modules are imported."""
    if settings.mode == "rate":
        from glassbead.tasks.tetris.evaluation import EvaluationTask

        return EvaluationTask(settings, inputs)
    if settings.mode == "tune":
        from glassbead.tasks.tetris.tuning import TuningTask

        return TuningTask(settings, inputs)
    from glassbead.tasks.tetris.simulation import SimulationTask

    return SimulationTask(settings, inputs)
