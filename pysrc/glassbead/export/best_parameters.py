"""The best parameters of a search, as a module that defines `best` and `cost`."""

from typing import TYPE_CHECKING

from glassbead.export.literals import format_literal
from glassbead.export.renderer import ModuleSpec

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.best_parameters import BestParameters

VALUE_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}


def describe_module(model: BestParameters, language: Language) -> ModuleSpec:
    extremum = "highest" if model.maximise else "lowest"
    summary = (
        f"The parameters with the {extremum} cost in {model.evaluations:,} evaluations: {model.cost:.6g}."
    )
    fields = "".join(
        f"  {format_literal(name, 'js')}: {VALUE_TYPES.get(type(value), 'unknown')};\n"
        for name, value in model.best.items()
    )
    values = {"best": model.best, "cost": model.cost}
    return ModuleSpec("best_parameters", [summary], values, types={"BestParameters": f"{{\n{fields}}}"})
