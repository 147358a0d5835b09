"""Models as source code: one module with no dependencies, in JavaScript, TypeScript or Python."""

from typing import TYPE_CHECKING

from glassbead.errors import InputError
from glassbead.export.renderer import render_module
from glassbead.serialization.registry import import_object

if TYPE_CHECKING:
    from glassbead.models.base import ExportLanguage, Model

LANGUAGES = ("js", "ts", "py")

#: By model kind: a callable from a model and a template language to a ModuleSpec. TypeScript uses "js".
EXPORTERS = {
    "linear": "glassbead.export.linear:describe_module",
    "formula": "glassbead.export.formula:describe_module",
    "learner": "glassbead.export.learner:describe_module",
    "images": "glassbead.export.images:describe_module",
    "settings": "glassbead.export.best_parameters:describe_module",
    "forecast": "glassbead.export.forecast:describe_module",
    "chance": "glassbead.export.chance:describe_module",
    "write": "glassbead.export.write:describe_module",
    "tetris": "glassbead.export.tetris:describe_module",
    "maze": "glassbead.export.maze:describe_module",
    "lander": "glassbead.export.lander:describe_module",
    "agent": "glassbead.export.agent:describe_module",
}


def export_model(model: Model, language: ExportLanguage) -> str:
    if language not in LANGUAGES:
        raise InputError(f"language must be one of {', '.join(LANGUAGES)}; got {language!r}.")
    spec = import_object(EXPORTERS[model.kind])(model, "py" if language == "py" else "js")
    return render_module(spec, language, model.score_summary)


def export_files(model: Model, language: str, path: str, force: bool) -> list[str]:
    """Write the export to `path`, and return the paths of its files. The writer is loaded as the exporters are."""
    paths: list[str] = import_object("glassbead.export.files:write_export")(model, language, path, force, {})
    return paths
