"""Sorts the arguments of a lab's Python call into files, objects and settings."""

from collections.abc import Mapping
from typing import Any

from glassbead import labs
from glassbead.api.files import is_file_source
from glassbead.api.result import Result
from glassbead.api.runner import run_lab
from glassbead.errors import InputError
from glassbead.labs.base import Lab, Subcommand
from glassbead.tasks.settings import get_controls

#: The labs whose call also takes features and a target separately, as `fit(X, y)`.
LABS_WITH_TARGET = ("fit", "classify")


def call_lab(lab_name: str, arguments: Mapping[str, Any]) -> Result:
    """Run a lab with the `arguments` of its function in lab_functions. None stands for the default."""
    lab = labs.load_lab(lab_name)
    changes = {name: value for name, value in arguments.items() if value is not None}
    changes |= changes.pop("other_settings")
    show_progress = changes.pop("progress")
    checkpoint_path = changes.pop("checkpoint", None)
    force = changes.pop("force")
    if lab.subcommands:
        subcommand = _find_subcommand(lab, changes.pop("subcommand", None))
        changes = {**subcommand.fixed_settings, **_bind_arguments(subcommand, changes)}
    elif "source" in changes:
        changes["file"] = changes.pop("source")

    if lab_name in LABS_WITH_TARGET:
        _resolve_target(changes)

    sources, objects = {}, {}
    for file_input in lab.file_inputs:
        if file_input.name in get_controls(lab.settings_class):
            continue
        value = changes.pop(file_input.name, None)
        if value is None:
            continue
        items = value if isinstance(value, list | tuple) and value else [value]
        if file_input.accepts_objects and not all(map(is_file_source, items)):
            objects[file_input.name] = value
        else:
            sources[file_input.name] = items
    return run_lab(lab, sources, changes, objects, show_progress, checkpoint_path, force)


def _resolve_target(changes: dict[str, Any]) -> None:
    """Make `changes["y"]` a column's name. If the caller passed values, they become a column of the table."""
    if "target" in changes:
        if "y" in changes:
            raise InputError("The target was passed twice: as the second argument, and as y. Remove one.")
        changes["y"] = changes.pop("target")
    if hasattr(changes.get("y"), "__len__") and not isinstance(changes["y"], str):
        from glassbead.api.features import join_target

        changes["file"] = join_target(changes.get("file"), changes["y"], changes)
        changes["y"] = changes["file"].names[-1]


def _bind_arguments(subcommand: Subcommand, changes: dict[str, Any]) -> dict[str, Any]:
    """Return `changes` with the subcommand's arguments, positional or named, under their input names."""
    values, names = changes.pop("sources", ()), [argument.name for argument in subcommand.arguments]
    if len(values) > len(names):
        raise InputError(
            f"{subcommand.name} takes {', '.join(names)}; got {len(values)} positional arguments."
        )
    input_names = {argument.name: argument.input_name for argument in subcommand.arguments}
    changes = changes | dict(zip(names, values, strict=False))
    return {input_names.get(name, name): value for name, value in changes.items()}


def _find_subcommand(lab: Lab, subcommand_name: Any) -> Subcommand:
    for subcommand in lab.subcommands:
        if subcommand_name is None or subcommand_name == subcommand.name:
            return subcommand
    names = ", ".join(subcommand.name for subcommand in lab.subcommands)
    raise InputError(f"subcommand must be one of {names}; got {subcommand_name!r}.")
