"""Text generation from an n-gram model of the user's texts."""

from glassbead.tasks.base import TaskInputs
from glassbead.tasks.write.generation import GenerationTask
from glassbead.tasks.write.settings import WriteSettings


def create_task(settings: WriteSettings, inputs: TaskInputs) -> GenerationTask:
    return GenerationTask(settings, inputs)
