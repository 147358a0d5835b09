"""A LearnerModel as one JavaScript or Python module, with only the readers that its columns need."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.supervised.mlp import Network
from glassbead.engines.supervised.trees import Tree
from glassbead.export.columns import format_column_lines, format_row_type
from glassbead.export.learner_embeddings import describe_projection, get_encoder_values
from glassbead.export.literals import escape_comment, format_literal, format_union
from glassbead.export.renderer import ModuleSpec, SourceCode
from glassbead.export.schema import get_reader_values
from glassbead.inputs.table import format_iso_dates
from glassbead.kernels.tree_rows import IN_SET, LESS_EQUAL_OR_MISSING
from glassbead.models.learner_familiarity import MIN_PROBABILITY
from glassbead.preprocessing.embeddings import ProjectionTransformer
from glassbead.preprocessing.tokens import TOKEN_PATTERN
from glassbead.preprocessing.transformers import (
    MAX_Z_SCORE,
    CategoryTransformer,
    DatePartTransformer,
    NumberTransformer,
    TextTransformer,
    Transformer,
)

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.learner import LearnerModel

METHOD_DESCRIPTIONS = {
    "linear": "a linear model",
    "tree": "a decision tree",
    "boosting": "gradient-boosted trees",
    "network": "a neural network",
}
#: The expressions of a decision tree's conditions. They call functions in the templates.
EXPRESSIONS = {
    "js": {
        "lacks_token": "!readTokens(row, {name}).has({token})",
        "equals_label": "readLabel(row, {name}) === {label}",
        "in_labels": "[{labels}].some((label) => label === readLabel(row, {name}))",
        "date_part": 'readDatePart(row, {name}, "{date_part}")',
        "number": "readNumber(row, {name})",
        "date": "readDays(row, {name})",
        "is_missing": "{value} === null",
        "less_equal": "({value} ?? {sign}Infinity) <= {threshold}",
    },
    "py": {
        "lacks_token": "{token} not in _read_tokens(row, {name})",
        "equals_label": "_read_label(row, {name}) == {label}",
        "in_labels": "_read_label(row, {name}) in [{labels}]",
        "date_part": '_read_date_part(row, {name}, "{date_part}")',
        "number": "_read_number(row, {name})",
        "date": "_read_days(row, {name})",
        "is_missing": "{value} is None",
        "less_equal": "_fill_missing({value}, {sign}math.inf) <= {threshold}",
    },
}


def describe_module(model: LearnerModel, language: Language) -> ModuleSpec:
    transformers, estimator = model.preprocessor.transformers, model.estimator
    flags = set(model.get_input_kinds().values())
    values: dict[str, Any] = {
        **get_reader_values(model, language),
        "CLASSES": model.convert_predictions(model.classes),
        "TARGET_MEAN": model.target_mean,
        "IS_LOG_TARGET": model.is_log_target,
        "TARGET_SCALE": model.target_scale,
        "TOKEN_PATTERN": TOKEN_PATTERN,
        "MAX_Z_SCORE": MAX_Z_SCORE,
        "FEATURES": [_describe_feature(item, isinstance(estimator, Network)) for item in transformers],
    }
    code = {}
    if isinstance(estimator, Network):
        flags |= {"network", estimator.activation}
        values["LAYERS"] = _format_list([_format_layer(*layer) for layer in estimator.layers])
    elif model.method == "boosting":
        flags.add("forest")
        values["TREES"] = _format_list([_format_node(tree, 0, language) for tree in estimator])
    else:
        flags.add("tree")
        values["LABELS"] = {
            transformer.column_name: transformer.labels
            for transformer in transformers
            if isinstance(transformer, CategoryTransformer)
        }
        code["branches"] = _generate_branches(model, estimator[0], language)
    header = [
        f"Predicts {model.target} with {METHOD_DESCRIPTIONS[model.method]}.",
        "",
        *format_column_lines(model, language),
    ]
    if encoder := next(
        (item.encoder for item in transformers if isinstance(item, ProjectionTransformer)), None
    ):
        flags.add("projection")
        values |= get_encoder_values(encoder)
        header += ["", "Its tokens and their scores derive from", *encoder.format_credit().splitlines()]
    if model.detector:
        detector = model.detector.to_dict()
        flags |= {"detector", detector["type"]}
        values["DETECTOR"] = detector | {"minProbability": MIN_PROBABILITY, "maxZScore": MAX_Z_SCORE}
    template_name = "learner_classifier" if model.classes else "learner_regressor"
    types = {"Row": format_row_type(model), "Label": format_union(values["CLASSES"])}
    return ModuleSpec(template_name, header, values, code, flags, types)


def _describe_feature(transformer: Transformer, is_standardised: bool) -> dict[str, Any]:
    description: dict[str, Any] = {"column": transformer.column_name, "type": transformer.feature_type}
    if isinstance(transformer, NumberTransformer) and is_standardised:
        description |= {"mean": transformer.mean, "scale": transformer.scale}
    elif isinstance(transformer, CategoryTransformer):
        description["labels"] = transformer.labels
    elif isinstance(transformer, TextTransformer):
        description["vocabulary"] = transformer.vocabulary
    elif isinstance(transformer, ProjectionTransformer):
        description |= describe_projection(transformer)
    return description | {"hasMissing": transformer.has_missing, "width": transformer.width}


def _format_list(items: list[str]) -> SourceCode:
    return SourceCode("[\n" + "".join(f"    {item},\n" for item in items) + "]")


def _format_layer(weights: Any, biases: Any) -> str:
    """Return a literal that is valid in both languages, with a line of weights for each input."""
    weight_lines = "".join(f"        {row},\n" for row in weights.tolist())
    return f'{{"biases": {biases.tolist()}, "weights": [\n{weight_lines}    ]}}'


def _format_node(tree: Tree, node: int, language: Language) -> str:
    """Return [scores] for a leaf, and otherwise [feature, split_type, operand, left, right]."""
    left_child = int(tree.left_child[node])
    if not left_child:
        return f"[{tree.value[node].tolist()}]"
    is_set = tree.split_type[node] == IN_SET
    operand = str(tree.get_categories(node)) if is_set else format_literal(tree.threshold[node], language)
    split = f"{tree.feature[node]}, {tree.split_type[node]}, {operand}"
    left, right = _format_node(tree, left_child, language), _format_node(tree, left_child + 1, language)
    return f"[{split}, {left}, {right}]"


def _generate_branches(model: LearnerModel, tree: Tree, language: Language) -> str:
    """Return a decision tree as nested if and else statements."""
    split_features = model.preprocessor.get_split_features()
    predictions = model.apply_inverse_link(tree.value)
    indent, comment_prefix, terminator = ("  ", " // ", ";") if language == "js" else ("    ", "  # ", "")

    def generate_lines(node: int) -> list[str]:
        left_child = int(tree.left_child[node])
        if not left_child:
            suffix = (
                comment_prefix + escape_comment(model.classes[predictions[node].argmax()])
                if model.classes
                else ""
            )
            return [f"return {predictions[node].tolist()}{terminator}{suffix}"]
        transformer, token = split_features[tree.feature[node]]
        threshold = float(tree.threshold[node])
        condition = _generate_condition(transformer, token, tree, node, language)
        is_date = transformer.feature_type == "date" and math.isfinite(threshold)
        suffix = comment_prefix + format_iso_dates(np.array([threshold]))[0] if is_date else ""
        left = [indent + line for line in generate_lines(left_child)]
        right = [indent + line for line in generate_lines(left_child + 1)]
        if language == "js":
            return [f"if ({condition}) {{{suffix}", *left, "} else {", *right, "}"]
        return [f"if {condition}:{suffix}", *left, "else:", *right]

    return "\n".join(generate_lines(0))


def _generate_condition(
    transformer: Transformer, token: str, tree: Tree, node: int, language: Language
) -> str:
    """Return the expression that is true for the rows which go to the left child."""
    split_type, threshold = tree.split_type[node], float(tree.threshold[node])
    expressions, name = EXPRESSIONS[language], format_literal(transformer.column_name, language)
    if isinstance(transformer, TextTransformer):
        return expressions["lacks_token"].format(name=name, token=format_literal(token, language))
    if isinstance(transformer, CategoryTransformer):
        categories = tree.get_categories(node) if split_type == IN_SET else [int(threshold)]
        labels = [format_literal([*transformer.labels, ""][index], language) for index in categories]
        if len(labels) == 1:
            return expressions["equals_label"].format(name=name, label=labels[0])
        return expressions["in_labels"].format(name=name, labels=", ".join(labels))
    if isinstance(transformer, DatePartTransformer):
        value = expressions["date_part"].format(name=name, date_part=transformer.feature_type)
    else:
        value = expressions[transformer.feature_type].format(name=name)
    if threshold == -math.inf:
        return expressions["is_missing"].format(value=value)
    sign = "-" if split_type == LESS_EQUAL_OR_MISSING else ""
    return expressions["less_equal"].format(value=value, sign=sign, threshold=threshold)
