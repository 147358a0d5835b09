"""Sampling from a discrete distribution or a Markov chain."""

from glassbead.tasks.base import TaskInputs
from glassbead.tasks.chance.sampling import DEFAULT_OPTIONS, MarkovTask, SamplingOptions, SamplingTask
from glassbead.tasks.chance.settings import ChanceSettings


def create_task(
    settings: ChanceSettings, inputs: TaskInputs, options: SamplingOptions = DEFAULT_OPTIONS
) -> SamplingTask:
    task_class = MarkovTask if settings.chain else SamplingTask
    return task_class(settings, inputs, options)
