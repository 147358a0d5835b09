"""A parser for arithmetic formulas. Links can carry formulas, so a formula is never executed as code."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple, NoReturn

from glassbead.engines.regression.expression import (
    FUNCTIONS,
    Expression,
    get_variable_names,
    substitute_variables,
)
from glassbead.errors import InputError

MAX_FORMULA_LENGTH = 2000  # characters
MAX_FORMULA_DEPTH = 100  # nested operations
TOKEN_PATTERN = re.compile(
    r"""\s*(?:
        (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<superscript>⁻?[⁰¹²³⁴-⁹]+)
      | (?:(?:np|numpy|[Mm]ath)\.)?(?P<name>[^\W\d⁰¹²³⁴-⁹][^\W⁰¹²³⁴-⁹]*(?:\.[^\W⁰¹²³⁴-⁹]+)*)
      | (?P<quoted>`[^`]+`|"[^"]+"|'[^']+'|“[^”]+”|‘[^’]+’)
      | (?P<symbol>\*\*|\S)
    )""",
    re.VERBOSE,
)
SYMBOL_ALIASES = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "~": "="}
SUPERSCRIPT_TO_ASCII = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
BRACKET_PAIRS = {"(": ")", "[": "]", "{": "}"}
FUNCTION_ALIASES = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTION_NAMES = [name for name in FUNCTIONS if name != "negative"]


def parse_formula(text: str) -> tuple[str, Expression]:
    """Return the name to the left of an equals sign ("" if there is none), and the expression."""
    if len(text) > MAX_FORMULA_LENGTH:
        raise InputError(
            f"The formula has {len(text):,} characters, which exceeds the limit of {MAX_FORMULA_LENGTH:,}."
        )
    parser = _FormulaParser(text)
    target_name = parser.parse_target()
    expression = parser.parse_sum()
    if parser.next_token.kind != "end":
        parser.raise_syntax_error()
    return target_name, expression


def substitute_constants(expression: Expression, bound_names: Collection[str]) -> Expression:
    """Replace pi by its value, and e^x by exp(x) if e occurs only as the base of a power.

    Names in `bound_names`, which belong to a column or have a start value, are not replaced.
    """
    constants = {
        name: math.pi
        for name in get_variable_names(expression)
        if name.lower() in ("pi", "π") and name not in bound_names
    }
    rewritten = _replace_powers_of_e(expression)
    if "e" not in bound_names and "e" not in get_variable_names(rewritten):
        expression = rewritten
    return substitute_variables(expression, constants)


def _replace_powers_of_e(expression: Expression) -> Expression:
    if not isinstance(expression, tuple):
        return expression
    operands = [_replace_powers_of_e(child) for child in expression[1:]]
    return ("exp", operands[1]) if expression[:2] == ("^", "e") else (expression[0], *operands)


def _compute_depth(expression: Expression) -> int:
    return 1 + max(map(_compute_depth, expression[1:])) if isinstance(expression, tuple) else 0


def _check_depth(depth: int) -> None:
    if depth > MAX_FORMULA_DEPTH:
        raise InputError(f"The formula's nesting depth exceeds the limit of {MAX_FORMULA_DEPTH} operations.")


def _create_node(operation: str, *operands: Expression) -> Expression:
    node = (operation, *operands)
    _check_depth(_compute_depth(node))
    return node


class _Token(NamedTuple):
    kind: str
    text: str
    position: int  # counted from 1


def _tokenise_formula(text: str) -> list[_Token]:
    tokens = []
    for match in TOKEN_PATTERN.finditer(text.rstrip()):
        kind = str(match.lastgroup)
        lexeme, position = match[kind], match.start(kind) + 1
        if kind == "superscript":
            tokens.append(_Token("symbol", "^", position))
            tokens.append(_Token("number", lexeme.translate(SUPERSCRIPT_TO_ASCII), position))
        elif kind == "quoted":
            tokens.append(_Token("name", lexeme[1:-1], position))
        else:
            tokens.append(_Token(kind, SYMBOL_ALIASES.get(lexeme, lexeme), position))
    return [*tokens, _Token("end", "", len(text))]


class _FormulaParser:
    """A recursive-descent parser, with a method for each precedence level from lowest to highest."""

    def __init__(self, text: str) -> None:
        self.token_stack = _tokenise_formula(text)[::-1]
        self.depth = 0

    @property
    def next_token(self) -> _Token:
        return self.token_stack[-1]

    def accept_symbol(self, *symbols: str) -> str:
        """Consume and return the next token if it is one of `symbols`; otherwise return ""."""
        token = self.next_token
        return self.token_stack.pop().text if token.kind == "symbol" and token.text in symbols else ""

    def parse_target(self) -> str:
        name = ""
        if self.next_token.kind == "name" and self.token_stack[-2][:2] == ("symbol", "="):
            name = self.token_stack.pop().text
        self.accept_symbol("=")
        return name

    def parse_sum(self) -> Expression:
        node = self.parse_product()
        while operator := self.accept_symbol("+", "-"):
            node = _create_node(operator, node, self.parse_product())
        return node

    def parse_product(self) -> Expression:
        node = self.parse_unary()
        while operator := self.accept_symbol("*", "/"):
            node = _create_node(operator, node, self.parse_unary())
        return node

    def parse_unary(self) -> Expression:
        self.depth += 1
        _check_depth(self.depth)
        if sign := self.accept_symbol("+", "-"):
            node = self.parse_unary() if sign == "+" else _create_node("negative", self.parse_unary())
        else:
            node = self.parse_atom()
            if self.accept_symbol("^"):
                node = _create_node("^", node, self.parse_unary())
        self.depth -= 1
        return node

    def parse_atom(self) -> Expression:
        if opening_bracket := self.accept_symbol(*BRACKET_PAIRS):
            return self.parse_group(opening_bracket)
        if self.next_token.kind not in ("number", "name"):
            self.raise_syntax_error("a number or a name")
        kind, text, _ = self.token_stack.pop()
        if kind == "number":
            if not math.isfinite(float(text)):
                raise InputError(f"The number {text} in the formula is too large for a 64-bit float.")
            return float(text)
        if not (opening_bracket := self.accept_symbol(*BRACKET_PAIRS)):
            return text
        function_name = FUNCTION_ALIASES.get(text.lower(), text.lower())
        if function_name not in FUNCTION_NAMES:
            raise InputError(
                f"The formula calls {text}(…), which is not one of its functions: "
                f"{', '.join(FUNCTION_NAMES)}. To multiply, write {text}*(…)."
            )
        return _create_node(function_name, self.parse_group(opening_bracket))

    def parse_group(self, opening_bracket: str) -> Expression:
        node = self.parse_sum()
        if not self.accept_symbol(BRACKET_PAIRS[opening_bracket]):
            self.raise_syntax_error(f"a closing {BRACKET_PAIRS[opening_bracket]}")
        return node

    def raise_syntax_error(self, expected: str = "") -> NoReturn:
        kind, text, position = self.next_token
        if kind == "end":
            raise InputError(
                f"The formula ends unexpectedly; expected {expected}. A complete formula is a*exp(-b*x)+c."
            )
        hint = "It may contain numbers, names, + - * / ^, brackets and functions such as exp."
        if kind != "symbol" or text in BRACKET_PAIRS:
            hint = 'Write * to multiply, and quote a name that contains spaces: a*"body mass".'
        elif text == ",":
            hint = "Write decimals with a point, and powers with ^."
        elif text == "=":
            hint = "Only the target column's name may precede an equals sign."
        elif text in BRACKET_PAIRS.values():
            hint = "Check that the brackets match, and that no pair is empty."
        raise InputError(f"The formula has an unexpected {text!r} at character {position}. {hint}")
