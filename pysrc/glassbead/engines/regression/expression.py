"""Expression trees, evaluated on whole columns with exact derivatives.

Each operation is defined beside its derivative, and the chain rule propagates derivatives up the tree
with the values: forward-mode automatic differentiation (Wengert, 1964).
"""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

#: A constant, a variable name, or an operation followed by its operands: ("*", "k", ("exp", "x")).
type Expression = float | str | tuple[Any, ...]

# name: (the function, its derivative given the operand x and the result y)
FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "negative": (np.negative, lambda x, y: -1.0),
    "exp": (np.exp, lambda x, y: y),
    "log": (np.log, lambda x, y: 1 / x),
    "log10": (np.log10, lambda x, y: 1 / (x * math.log(10))),
    "log2": (np.log2, lambda x, y: 1 / (x * math.log(2))),
    "sqrt": (np.sqrt, lambda x, y: 0.5 / y),
    "abs": (np.abs, lambda x, y: np.sign(x)),
    "sin": (np.sin, lambda x, y: np.cos(x)),
    "cos": (np.cos, lambda x, y: -np.sin(x)),
    "tan": (np.tan, lambda x, y: 1 + y * y),
    "asin": (np.arcsin, lambda x, y: 1 / np.sqrt(1 - x * x)),
    "acos": (np.arccos, lambda x, y: -1 / np.sqrt(1 - x * x)),
    "atan": (np.arctan, lambda x, y: 1 / (1 + x * x)),
    "sinh": (np.sinh, lambda x, y: np.cosh(x)),
    "cosh": (np.cosh, lambda x, y: np.sinh(x)),
    "tanh": (np.tanh, lambda x, y: 1 - y * y),
}
# symbol: (the operator, its partial derivatives with respect to a and to b), given a, b and the result y
OPERATORS: dict[str, tuple[np.ufunc, Callable[..., Any], Callable[..., Any]]] = {
    "+": (np.add, lambda a, b, y: 1.0, lambda a, b, y: 1.0),
    "-": (np.subtract, lambda a, b, y: 1.0, lambda a, b, y: -1.0),
    "*": (np.multiply, lambda a, b, y: b, lambda a, b, y: a),
    "/": (np.divide, lambda a, b, y: np.divide(1, b), lambda a, b, y: -y / b),
    "^": (np.power, lambda a, b, y: b * np.power(a, b - 1), lambda a, b, y: y * np.log(a)),
}


def evaluate_expression(
    expression: Expression, values: Mapping[str, Any], with_respect_to: Collection[str] = ()
) -> tuple[Any, dict[str, Any]]:
    """Return the value, and the partial derivative for each name in `with_respect_to`. Arrays broadcast."""
    with np.errstate(all="ignore"):
        return _evaluate_node(expression, values, with_respect_to)


def _evaluate_node(
    node: Expression, values: Mapping[str, Any], with_respect_to: Collection[str]
) -> tuple[Any, dict[str, Any]]:
    if isinstance(node, str):
        return np.asarray(values[node], dtype=float), {node: 1.0} if node in with_respect_to else {}
    if not isinstance(node, tuple):
        return np.float64(node), {}
    operation, *derivative_rules = FUNCTIONS.get(node[0]) or OPERATORS[node[0]]
    children = [_evaluate_node(child, values, with_respect_to) for child in node[1:]]
    operands = [value for value, _ in children]
    result = operation(*operands)
    derivatives: dict[str, Any] = {}
    for derivative_rule, (_, inner_derivatives) in zip(derivative_rules, children, strict=True):
        outer_derivative = derivative_rule(*operands, result) if inner_derivatives else 0.0
        for name, inner_derivative in inner_derivatives.items():
            product = outer_derivative * inner_derivative
            derivatives[name] = derivatives[name] + product if name in derivatives else product
    return result, derivatives


def get_variable_names(expression: Expression) -> list[str]:
    """Return the distinct variable names, from left to right."""
    if isinstance(expression, tuple):
        return list(dict.fromkeys(name for child in expression[1:] for name in get_variable_names(child)))
    return [expression] if isinstance(expression, str) else []


def substitute_variables(expression: Expression, replacements: Mapping[str, Expression]) -> Expression:
    """Return `expression` with each variable in `replacements` replaced."""
    if isinstance(expression, tuple):
        return (expression[0], *(substitute_variables(child, replacements) for child in expression[1:]))
    return replacements.get(expression, expression) if isinstance(expression, str) else expression


def compute_degree(expression: Expression, variable_names: Collection[str]) -> float:
    """Return 0 if `expression` is constant in `variable_names`, 1 if it is linear, and otherwise more."""
    if not isinstance(expression, tuple):
        return expression in variable_names
    operation = expression[0]
    degrees = [compute_degree(child, variable_names) for child in expression[1:]]
    if operation in ("+", "-", "negative"):
        return max(degrees)
    if operation == "*" or (operation == "/" and not degrees[1]):
        return sum(degrees)
    return math.inf if any(degrees) else 0
