"""Exports a Chance model. The JavaScript and Python modules give the same samples for the same seed."""

from typing import TYPE_CHECKING, Any

from glassbead.export.literals import format_union
from glassbead.export.renderer import ModuleSpec
from glassbead.formatting import format_list

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.chance import ChanceModel

USAGE = {"js": "  draw({ count: 10, seed: 1 });", "py": "    draw(count=10, seed=1)"}


def describe_module(model: ChanceModel, language: Language) -> ModuleSpec:
    values: dict[str, Any] = {"OUTCOMES": model.labels}
    if model.chain:
        template_name, description = "chance_markov", "a Markov chain"
        values["TRANSITIONS"] = model.chain.transition_matrix
        values["START"] = model.labels[model.start_state]
    else:
        template_name, description = "chance_distribution", "a distribution"
        values["PROBABILITIES"] = model.distribution.probabilities
    header = [f"Draws from {description} over {format_list(model.outcomes)}.", "", USAGE[language]]
    return ModuleSpec(template_name, header, values, types={"Outcome": format_union(model.labels)})
