"""Chance: a distribution or a Markov chain from weights, observations or a table, and samples from it."""

from collections.abc import Collection
from typing import Any

from glassbead.inputs.file import File
from glassbead.labs.base import Lab, Presenter, TaskLookup
from glassbead.labs.chance.command_presenter import CommandPresenter
from glassbead.labs.tables import TABLE_INPUT, load_dropped_table
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.chance import create_task
from glassbead.tasks.chance.settings import ChanceSettings
from glassbead.views import Changes


def create_tab(settings: ChanceSettings, inputs: TaskInputs, _: TaskLookup) -> Presenter[Any]:
    from glassbead.labs.chance.presenter import create_page_presenter

    return create_page_presenter(settings, inputs)


def derive_settings(settings: ChanceSettings, changed_names: Collection[str]) -> Changes:
    """Return the changes that clear every source but the one that was selected last."""
    if "example" in changed_names:
        return {"weights": (), "observed": (), "start": "", "chain": settings.example == "weather"}
    if "weights" in changed_names and settings.weights:
        return {"observed": (), "chain": False}
    if "observed" in changed_names:
        return {"weights": (), "start": ""}
    return {"start": ""} if "column" in changed_names else {}


def score_file_match(file: File) -> float:
    """Score a table weakly, since Fit and Classify are likelier. A text must repeat lines to be outcomes."""
    table = load_dropped_table(file)
    if table and file.name.lower().endswith(".txt"):
        samples = (column.cells() for column in table.select_rows(slice(2000)).columns)
        return 0.05 if any(len(set(values)) <= len(values) / 2 for values in samples) else 0.0
    return 0.05 if table else 0.0


LAB = Lab(
    name="chance",
    category="generate",
    question="What is likely to come up next?",
    try_this=(
        "Throw the two dice ten times, then a million, and see how soon the loaded one gives itself away."
    ),
    lesson=(
        "The simplest model is a list of probabilities, and the simplest learning is counting. "
        "Draw from such a model, and it makes new data like the old."
    ),
    settings_class=ChanceSettings,
    create_task=create_task,
    create_presenter=CommandPresenter,
    create_tab=create_tab,
    source_modules=["glassbead.engines.probability.distribution", "glassbead.engines.probability.markov"],
    file_inputs=[TABLE_INPUT],
    derive_settings=derive_settings,
    score_file_match=score_file_match,
)
