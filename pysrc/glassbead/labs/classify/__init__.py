"""Classify: from a labelled table to a model in the user's own app."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from glassbead.errors import InputError
from glassbead.labs.base import Lab, TaskLookup
from glassbead.labs.classify.presenter import ClassifyPresenter
from glassbead.labs.prediction_form import PREDICT_INPUT
from glassbead.labs.split_choices import derive_split_settings
from glassbead.labs.tables import TABLE_INPUT, load_dropped_table
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.classify import create_task
from glassbead.tasks.classify.column_selection import is_label_column
from glassbead.tasks.classify.settings import ClassifySettings
from glassbead.tasks.classify.task import ClassifyTask

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.views import Changes

SOURCE_MODULES = (
    "glassbead.engines.supervised.logistic",
    "glassbead.engines.supervised.decision_tree",
    "glassbead.engines.supervised.trees",
    "glassbead.engines.supervised.boosting",
    "glassbead.engines.supervised.tree_builder",
    "glassbead.kernels.tree_growth",
    "glassbead.kernels.tree_histograms",
    "glassbead.kernels.tree_nodes",
    "glassbead.kernels.tree_splits",
    "glassbead.kernels.tree_rows",
    "glassbead.engines.supervised.mlp",
    "glassbead.engines.supervised.mlp_trainer",
    "glassbead.kernels.backpropagation",
    "glassbead.engines.supervised.losses",
    "glassbead.model_selection.splitters",
)


def create_tab(settings: ClassifySettings, inputs: TaskInputs, _tabs: TaskLookup) -> ClassifyPresenter:
    """Return the page's presenter. An example is stepped to round 1, so that its first frame has a model."""
    task = ClassifyTask(
        settings, inputs, record_history=True, predict_at=False, checkpoint_unfinished_examples=False
    )
    while task.example_name and task.state.selection.candidates[0].round_index < 1 and not task.done:
        task.step()
    return ClassifyPresenter(task)


def derive_settings(settings: ClassifySettings, changed_names: Collection[str]) -> Changes:
    """Clear the settings that refer to the previous example's columns, or to the new target as an input."""
    if "example" in changed_names:
        return {"x": (), "y": "", "across": "", "up": "", "at": (), "points": "", "brush": 0}
    if "y" in changed_names:
        return {"x": tuple(name for name in settings.x if name != settings.y), "at": ()}
    return derive_split_settings(settings, changed_names)


def score_file_match(file: File) -> float:
    """Return a high score if a table's last column holds labels, and a lower one if another column does."""
    try:
        table = load_dropped_table(file)
    except InputError:
        return 0.0
    if table is None or len(table.columns) < 2:
        return 0.0
    if is_label_column(table.columns[-1]):
        return 0.95
    return 0.4 if any(map(is_label_column, table.columns)) else 0.1


LAB = Lab(
    name="classify",
    category="predict",
    question="Which kind is this one? Learn labels from a table: spam or not, which team, which species.",
    try_this="Open Circles and choose the linear model: no line will do. Then watch a network bend round "
    "them.",
    lesson="To predict a label, a model draws a boundary between the classes. The more it can bend, the more "
    "it can learn by heart, so it is judged on rows that it never saw.",
    settings_class=ClassifySettings,
    create_task=create_task,
    create_presenter=ClassifyPresenter,
    create_tab=create_tab,
    source_modules=SOURCE_MODULES,
    file_inputs=[TABLE_INPUT, PREDICT_INPUT],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
    export_warning="The model holds the labels and many of the words in your table. Share it as you would "
    "the table.",
)
