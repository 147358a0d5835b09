"""Export a lander policy."""

from typing import TYPE_CHECKING

from glassbead.export.literals import shorten_floats
from glassbead.export.renderer import ModuleSpec

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.lander import LanderModel

HEADER = (
    "A lunar lander policy: a deep Q-network (8-64-64-4, ReLU).",
    "",
    "An observation is Gymnasium's: x, y, their velocities, angle, angular velocity, and a",
    "ground contact flag for each foot.",
)


def describe_module(model: LanderModel, language: Language) -> ModuleSpec:
    layers = [
        {"weights": shorten_floats(weights), "biases": shorten_floats(biases)}
        for weights, biases in model.network.layers
    ]
    return ModuleSpec("lander", HEADER, {"LAYERS": layers})
