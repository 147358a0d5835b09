"""Train a deep Q-network on the lunar lander, or evaluate a trained one."""

from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.lander.settings import LanderSettings


def create_task(settings: LanderSettings, inputs: TaskInputs) -> Task[LanderSettings]:
    if settings.mode == "train":
        from glassbead.tasks.lander.training import TrainingTask

        return TrainingTask(settings, inputs)
    from glassbead.tasks.lander.evaluation import EvaluationTask

    return EvaluationTask(settings, inputs)
