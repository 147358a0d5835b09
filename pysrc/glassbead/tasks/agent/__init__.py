"""Train an agent on the user's game, or evaluate a trained one."""

from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import Task, TaskInputs


def create_task(settings: AgentSettings, inputs: TaskInputs) -> Task[AgentSettings]:
    if settings.mode == "train":
        from glassbead.tasks.agent.training import TrainingTask

        return TrainingTask(settings, inputs)
    from glassbead.tasks.agent.evaluation import EvaluationTask

    return EvaluationTask(settings, inputs)
