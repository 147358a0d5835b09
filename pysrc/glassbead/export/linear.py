"""A linear model as JavaScript or Python: a table of its columns, and a loop that sums their terms."""

from typing import TYPE_CHECKING, Any

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.export.columns import format_column_lines, format_row_type
from glassbead.export.renderer import ModuleSpec
from glassbead.export.schema import get_reader_values
from glassbead.inputs.table import MISSING_CODE, UNKNOWN_CODE
from glassbead.models.design_matrix import CategoricalFeature, NumericFeature

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.linear import LinearModel

CONSTANT_NAMES = {"number": "NUMBERS", "date": "DATES", "category": "CATEGORIES"}


def describe_module(model: LinearModel, language: Language) -> ModuleSpec:
    design = model.design
    values: dict[str, Any] = {"INTERCEPT": float(model.weights[0]) if design.has_intercept else 0.0}
    flags = set()
    if model.is_log_target:
        flags.add("log")
        values["INTERCEPT"] += model.log_offset
    for feature, term_slice in zip(design.features, design.term_slices, strict=True):
        flags.add(feature.kind)
        if isinstance(feature, CategoricalFeature):
            entry = _describe_categorical_feature(feature, model.weights[term_slice])
        else:
            entry = _describe_numeric_feature(feature, model.weights[term_slice])
            flags.add("polynomial")
        values.setdefault(CONSTANT_NAMES[feature.kind], []).append(entry)
    header = [
        f"Predicts {model.target_name} with a linear model.",
        "",
        *model.format_equation().split("\n"),
        "",
        *format_column_lines(model, language),
    ]
    values |= get_reader_values(model, language)
    return ModuleSpec("linear", header, values, flags=flags, types={"Row": format_row_type(model)})


def _describe_categorical_feature(feature: CategoricalFeature, weights: FloatArray) -> dict[str, Any]:
    level_weights = weights @ feature.encoding_matrix
    return {
        "name": feature.name,
        "labels": feature.labels,
        "weights": level_weights[:UNKNOWN_CODE],
        "other": level_weights[UNKNOWN_CODE],
        "missing": level_weights[MISSING_CODE],
    }


def _describe_numeric_feature(feature: NumericFeature, weights: FloatArray) -> dict[str, Any]:
    if feature.has_missing_indicator:
        missing_weight = weights[-1]
    else:
        scaled_mean = (feature.mean - feature.centre) / feature.scale
        missing_weight = sum(weight * scaled_mean**power for power, weight in enumerate(weights, 1))
    scale, coefficients = feature.scale, weights[: feature.degree]
    if feature.degree == 1:  # the scale is a power of two, so the unscaled slope is exact
        scale, coefficients = 1, coefficients / scale
    return {
        "name": feature.name,
        "centre": feature.centre,
        "scale": scale,
        "weights": coefficients,
        "missing": missing_weight,
    }
