"""Fit: predict a number from a table."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from glassbead.errors import InputError
from glassbead.labs.base import Lab
from glassbead.labs.fit.factory import create_presenter, create_tab
from glassbead.labs.prediction_form import PREDICT_INPUT
from glassbead.labs.split_choices import derive_split_settings
from glassbead.labs.tables import TABLE_INPUT
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit import create_task
from glassbead.tasks.fit.dataset import find_target_candidates
from glassbead.tasks.fit.settings import MODEL_SETTINGS, FitSettings
from glassbead.tasks.tables import load_table
from glassbead.views import Changes

if TYPE_CHECKING:
    from glassbead.inputs.file import File

#: The settings whose change invalidates the start point that the user clicked.
START_POINT_SETTINGS = ("y", "x", "degree", "intercept", "start", "k", "b")


def derive_settings(settings: FitSettings, changed_names: Collection[str]) -> Changes:
    changes = derive_split_settings(settings, changed_names)
    if any(name in changed_names for name in START_POINT_SETTINGS):
        changes["bead"] = ()
    if "y" in changed_names and settings.y in settings.x:
        changes["x"] = [name for name in settings.x if name != settings.y]
    if any(name in changed_names for name in MODEL_SETTINGS):
        changes["stage"] = "exact"
    if "method" in changed_names:
        changes["stage"] = settings.method
    if "model" in changed_names and settings.model not in ("auto", "linear"):
        changes["formula"] = ""
    return changes


def score_file_match(file: File) -> float:
    """Score a table highest if its last column is numeric and has too many distinct values to be codes."""
    try:
        table = load_table(TaskInputs({"file": [file]}), FitSettings())
    except InputError:
        return 0.0 if file.name.lower().endswith(".txt") else 0.5  # the lab will report the error
    candidates = find_target_candidates(table) if table and len(table.columns) > 1 else []
    if not table or not candidates:
        return 0.0
    target = candidates[-1]
    values = target.values[~target.missing_mask][:2000].tolist()
    if len(set(values)) <= min(10, len(values) / 2):
        return 0.3
    return 0.9 if target is table.columns[-1] else 0.45


LAB = Lab(
    name="fit",
    category="predict",
    question="What number comes next, given the others?",
    try_this="Guess a line by hand, then drop the bead and watch it find a better one.",
    lesson=(
        "Learning has three parts: a model with settings, a cost that says how wrong it is, and a search "
        "for better settings. Every other lab is these three again."
    ),
    settings_class=FitSettings,
    create_task=create_task,
    create_presenter=create_presenter,
    create_tab=create_tab,
    tab_setting="stage",
    source_modules=[
        "glassbead.engines.regression.quadratic_loss",
        "glassbead.engines.optimisers.grid_search",
        "glassbead.engines.optimisers.descent",
        "glassbead.engines.regression.least_squares",
        "glassbead.engines.regression.curve_fit",
        "glassbead.engines.regression.initial_guess",
        "glassbead.engines.regression.expression",
    ],
    file_inputs=[TABLE_INPUT, PREDICT_INPUT],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
    export_warning="The model holds the labels in your table, and a tree or a network can hold words from its text.",
)
