"""Classification of a table's rows: column selection, model selection, metrics and column importance."""

from glassbead.tasks.base import TaskInputs
from glassbead.tasks.classify.settings import ClassifySettings, reject_inapplicable_settings
from glassbead.tasks.classify.task import ClassifyTask


def create_task(settings: ClassifySettings, inputs: TaskInputs) -> ClassifyTask:
    reject_inapplicable_settings(settings)
    return ClassifyTask(settings, inputs)
