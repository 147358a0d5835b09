"""What an export says about a table model's columns: in its header, its `Row` type and its example row."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.export.literals import format_literal
from glassbead.inputs.table import format_iso_dates
from glassbead.preprocessing.schema import convert_labels, infer_label_type

if TYPE_CHECKING:
    from glassbead.models.base import Language, TableModel

KIND_TYPES = {"number": "number", "date": "Date | string", "text": "string", "category": "string"}
#: By label type. A category also takes labels that are new to the model, so its type is not a union of them.
CATEGORY_TYPES = {"integer": "number | string", "number": "number | string", "boolean": "boolean | string"}
MAX_SUGGESTED_LABELS = 30
EXAMPLE_TEXT = "Any text"


def format_column_lines(model: TableModel, language: Language) -> list[str]:
    """Return the header's lines that list the input columns."""
    return [
        f"A row maps these columns to values, with {format_literal(None, language)} for a missing value:",
        *(f"  {name}: {kind}" for name, kind in model.get_input_kinds().items()),
    ]


def format_row_type(model: TableModel) -> str:
    """Return the TypeScript type of a row. Dotted column names may also be given as nested objects."""
    types = {
        name: f"{_format_cell_type(model, name, kind)} | null"
        for name, kind in model.get_input_kinds().items()
    }
    nested_types: dict[str, Any] = {}
    for name, cell_type in types.items():
        *parents, key = name.split(".")
        has_column_as_parent = any(".".join(parents[: index + 1]) in types for index in range(len(parents)))
        if has_column_as_parent or not all([*parents, key]):
            return _format_object_type(types)
        target = nested_types
        for parent in parents:
            target = target.setdefault(parent, {})
        target[key] = cell_type
    return " | ".join(dict.fromkeys([_format_object_type(types), _format_object_type(nested_types)]))


def create_example_row(model: TableModel) -> dict[str, Any]:
    """Return a valid row, from the training means and labels that the model holds."""
    row: dict[str, Any] = {}
    for name, kind in model.get_input_kinds().items():
        mean = _get_feature_attribute(model, name, "mean") or 0.0
        if kind == "number":
            value = round(mean) if 100 <= abs(mean) < 1e15 else float(f"{mean:.3g}")
            row[name] = int(value) if abs(value) < 1e15 and value == int(value) else value
        elif kind == "date":
            row[name] = format_iso_dates(np.array([math.floor(mean)], float))[0]
        else:
            labels = _get_feature_attribute(model, name, "labels") or [EXAMPLE_TEXT]
            row[name] = convert_labels(labels[:1], infer_label_type(labels))[0]
    return row


def _get_feature_attribute(model: Any, column_name: str, attribute: str) -> Any:
    """Return `attribute` of the first of a column's features that has it, or None."""
    if model.kind == "learner":
        features = [item for item in model.preprocessor.transformers if item.column_name == column_name]
    else:
        features = [feature for feature in model.features if feature.name == column_name]
    return next((getattr(feature, attribute) for feature in features if hasattr(feature, attribute)), None)


def _format_cell_type(model: TableModel, name: str, kind: str) -> str:
    labels = _get_feature_attribute(model, name, "labels") if kind == "category" else None
    if not labels:
        return KIND_TYPES[kind]
    if (label_type := infer_label_type(labels)) != "string":
        return CATEGORY_TYPES[label_type]
    if len(labels) > MAX_SUGGESTED_LABELS:
        return "string"
    # `string & {}` accepts any string, and keeps the known labels as an editor's suggestions.
    return " | ".join([*(format_literal(label, "js") for label in labels), "(string & {})"])


def _format_object_type(types: Mapping[str, Any], indent: str = "") -> str:
    lines = [
        f"{indent}  {format_literal(name, 'js')}: "
        f"{value if isinstance(value, str) else _format_object_type(value, indent + '  ')};\n"
        for name, value in types.items()
    ]
    return "{\n" + "".join(lines) + indent + "}"
