"""The stored kinds of model. A kind is part of the file format; the code that it maps to can move freely.

Each value is "module:attribute", and is imported on first use.
"""

from importlib import import_module
from operator import attrgetter
from typing import Any

#: Callables from an Archive to a Model. They validate every shape and range, and may raise any exception.
MODEL_LOADERS = {
    "linear": "glassbead.models.linear:LinearModel.from_archive",
    "formula": "glassbead.models.formula:FormulaModel.from_archive",
    "learner": "glassbead.models.learner:LearnerModel.from_archive",
    "images": "glassbead.models.images:ImageModel.from_archive",
    "settings": "glassbead.models.best_parameters:BestParameters.from_archive",
    "forecast": "glassbead.models.forecast:ForecastModel.from_archive",
    "chance": "glassbead.models.chance:ChanceModel.from_archive",
    "write": "glassbead.models.write:WriteModel.from_archive",
    "tetris": "glassbead.models.tetris:TetrisBot.from_archive",
    "maze": "glassbead.models.maze:MazeModel.from_archive",
    "lander": "glassbead.models.lander:LanderModel.from_archive",
    "agent": "glassbead.models.agent:AgentModel.from_archive",
}

#: Callables that return the model which ships with glassbead.
PRETRAINED_LOADERS = {
    "lander": "glassbead.models.lander:load_pretrained",
    "tetris": "glassbead.models.tetris:load_pretrained",
}


def import_object(reference: str) -> Any:
    """Import and return the object that a "module:attribute" reference names."""
    module_name, _, attribute_path = reference.partition(":")
    return attrgetter(attribute_path)(import_module(module_name))
