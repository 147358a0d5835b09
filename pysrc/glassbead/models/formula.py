"""The formula model: a user's expression with fitted parameter values."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.regression.expression import (
    FUNCTIONS,
    OPERATORS,
    Expression,
    evaluate_expression,
    get_variable_names,
)
from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_number
from glassbead.inputs.table import serialise_number
from glassbead.models.base import load_schema
from glassbead.models.design_matrix import NumericFeature
from glassbead.models.regression import FitUncertainty, RegressionModel

if TYPE_CHECKING:
    from glassbead.preprocessing.schema import TableSchema
    from glassbead.serialization.archive import Archive

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 3, "^": 4}


class FormulaModel(RegressionModel):
    """The variables of `expression` are the features and `parameter_names`, whose values are `weights`."""

    kind = "formula"
    features: Sequence[NumericFeature]

    def __init__(
        self,
        target_name: str,
        features: Sequence[NumericFeature],
        weights: FloatArray,
        uncertainty: FitUncertainty,
        expression: Expression,
        parameter_names: Sequence[str],
        schema: TableSchema | None = None,
    ) -> None:
        super().__init__(target_name, features, weights, uncertainty, schema)
        self.expression = expression
        self.parameter_names = parameter_names

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        target_name, features, weights, uncertainty = cls._load_common_fields(archive)
        expression = _load_expression(archive.header["tree"], depth=0)
        parameter_names = [str(name) for name in archive.header["parameters"]]
        numeric_features = [feature for feature in features if isinstance(feature, NumericFeature)]
        if len(numeric_features) != len(features):
            raise ValueError(f"inputs must be numbers or dates; got {[feature.kind for feature in features]}")
        if not parameter_names:
            raise ValueError("parameters must not be empty")
        if len(weights) != len(parameter_names):
            raise ValueError(f"weights has length {len(weights)}; expected {len(parameter_names)} parameters")
        variable_names = sorted(get_variable_names(expression))
        expected_names = sorted([*parameter_names, *(feature.name for feature in features)])
        if variable_names != expected_names:
            raise ValueError(f"tree has the variables {variable_names}; expected {expected_names}")
        return cls(
            target_name,
            numeric_features,
            weights,
            uncertainty,
            expression,
            parameter_names,
            load_schema(archive),
        )

    def to_archive(self) -> Archive:
        return self._create_archive({"tree": self.expression, "parameters": list(self.parameter_names)})

    def predict_with_jacobian(self, feature_values: Sequence[Any]) -> tuple[FloatArray, FloatArray]:
        names = self.parameter_names
        values = {
            **bind_features(self.features, feature_values),
            **dict(zip(names, self.weights, strict=True)),
        }
        predictions, derivatives = evaluate_expression(self.expression, values, names)
        columns = np.array([np.broadcast_to(derivatives[name], predictions.shape) for name in names])
        return predictions, np.where(np.isfinite(columns), columns, 0.0).T

    def get_parameters(self) -> list[dict[str, Any]]:
        return self._describe_parameters(self.parameter_names, self.weights, np.eye(len(self.weights)))

    def format_formula(self) -> str:
        """Return the formula as it was parsed."""
        identifiers = {
            name: name if name.isidentifier() else f'"{name}"' for name in get_variable_names(self.expression)
        }
        return f"{self.target_name} = {format_expression(self.expression, identifiers, _get_function_name)}"

    def format_equation(self) -> str:
        lines = [self.format_formula()]
        for name, value in zip(self.parameter_names, self.weights, strict=True):
            lines.append(f"{name} = {format_number(value, 6)}")
        for feature in self.features:
            if feature.kind == "date":
                lines.append(f"{feature.name} is in days from {feature.format_value(feature.origin)}")
        return "\n  ".join(lines)


def bind_features(
    features: Sequence[NumericFeature], feature_values: Sequence[FloatArray]
) -> dict[str, FloatArray]:
    """Return each feature's values by name, with the mean imputed and dates counted from the origin."""
    return {
        feature.name: np.where(np.isnan(values), feature.mean, values) - feature.origin
        for feature, values in zip(features, feature_values, strict=True)
    }


def format_expression(
    expression: Expression, identifiers: Mapping[str, str], get_function_name: Callable[[Any], str]
) -> str:
    """Return `expression` as text, with the minimum of brackets.

    Args:
        expression: The expression to format.
        identifiers: The text for each variable.
        get_function_name: Returns the function to call for a node, or "" to write it with an operator.
    """

    def format_node(node: Expression, min_precedence: int = 0) -> str:
        if isinstance(node, str):
            return identifiers[node]
        if not isinstance(node, tuple):
            return "pi" if node == math.pi else serialise_number(node)
        if function_name := get_function_name(node):
            return f"{function_name}({', '.join(format_node(child) for child in node[1:])})"
        operator, precedence = node[0], PRECEDENCE[node[0]]
        if operator == "negative":
            text = f"-{format_node(node[1], precedence + 1)}"
        elif operator == "^":  # right-associative
            text = f"{format_node(node[1], precedence + 1)}^{format_node(node[2], precedence)}"
        else:
            text = f"{format_node(node[1], precedence)} {operator} {format_node(node[2], precedence + 1)}"
        return text if precedence >= min_precedence else f"({text})"

    return format_node(expression)


def _get_function_name(node: Any) -> str:
    return "" if node[0] in PRECEDENCE else str(node[0])


def _load_expression(stored: Any, depth: int) -> Expression:
    """Convert nested JSON lists to an expression. Exports are generated from it, so it is validated."""
    from glassbead.inputs.formula import MAX_FORMULA_DEPTH

    if isinstance(stored, str):
        return stored
    if not isinstance(stored, list):
        if not 0 <= stored < math.inf:
            raise ValueError(f"a constant in tree must be finite and non-negative; got {stored}")
        return float(stored)
    operation, *operands = stored
    if operation not in FUNCTIONS and operation not in OPERATORS:
        raise ValueError(f"tree has the unknown operation {operation!r}")
    arity = 1 if operation in FUNCTIONS else 2
    if len(operands) != arity:
        raise ValueError(f"operation {operation!r} has {len(operands)} operands; expected {arity}")
    if depth > MAX_FORMULA_DEPTH:
        raise ValueError(f"tree has depth {depth}; the limit is {MAX_FORMULA_DEPTH}")
    return (operation, *(_load_expression(operand, depth + 1) for operand in operands))
