"""A fitted formula as JavaScript or Python, generated from the parsed expression and never from its text."""

import keyword
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glassbead.engines.regression.expression import get_variable_names
from glassbead.export.columns import format_column_lines, format_row_type
from glassbead.export.literals import format_literal
from glassbead.export.renderer import ModuleSpec
from glassbead.export.schema import get_reader_values
from glassbead.models.formula import PRECEDENCE, FormulaModel, format_expression

if TYPE_CHECKING:
    from glassbead.models.base import Language
    from glassbead.models.design_matrix import NumericFeature

#: JavaScript's reserved words, and the global names that the templates use in either language.
RESERVED_NAMES = """
    arguments case catch const debugger default delete do enum eval export extends false function
    implements instanceof interface let new null package private protected public static super switch
    this throw true typeof undefined var void Infinity Math NaN Number Object String Date Row
    normaliseText readCell readDays readNumber Any Mapping OverflowError ValueError
    abs datetime float math next object pi predict re result row str unicodedata
    Cell JSON RangeError RegExp TypeError findValue readText parseNumber parseDate parseSeconds countDays
    convertNumberToDays SCHEMA LABEL_MISSING_MARKERS NUMERIC_MISSING_MARKERS NUMERIC_MISSING_PATTERN
    NUMERIC_MISSING_REGEX NUMBER_PATTERN NUMBER_REGEX INTEGER_PART_PATTERN INTEGER_PART_REGEX DATE_PATTERNS
    DATE_REGEXES TIME_PATTERN TIME_REGEX MONTH_NAMES ZONE_NAMES ZONE_OFFSETS
    all bool dict enumerate filter hasattr int isinstance len list type"""
#: The functions for which templates/ieee_math.py has a version that returns infinity instead of raising.
IEEE_FUNCTIONS = ("divide", "power", "exp", "cosh", "sinh", "log", "log2", "log10")
READER_NAMES = {
    "js": {"number": "readNumber", "date": "readDays"},
    "py": {"number": "_read_number", "date": "_read_days"},
}
ASSIGNMENT_FORMATS = {"js": "const {} = {};", "py": "{} = {}"}


def describe_module(model: FormulaModel, language: Language) -> ModuleSpec:
    identifiers = _create_identifiers(get_variable_names(model.expression))
    get_function_name = _get_javascript_function if language == "js" else _get_python_function
    expression_source = format_expression(model.expression, identifiers, get_function_name)
    constants = [
        (identifiers[name], format_literal(value, language))
        for name, value in zip(model.parameter_names, model.weights, strict=True)
    ]
    if re.search(r"\bpi\b", expression_source):
        constants.append(("pi", "Math.PI" if language == "js" else "math.pi"))
    variables = [
        assignment
        for feature in model.features
        for assignment in _generate_assignments(feature, identifiers[feature.name], language)
    ]
    assignments = {"constants": constants, "variables": variables, "result": [("result", expression_source)]}
    code = {
        directive: "\n".join(ASSIGNMENT_FORMATS[language].format(*pair) for pair in pairs)
        for directive, pairs in assignments.items()
    }
    flags = {feature.kind for feature in model.features}
    flags.update(name for name in IEEE_FUNCTIONS if f"_{name}(" in expression_source)
    header = [
        f"Predicts {model.target_name} with a fitted formula.",
        "",
        model.format_formula(),
        "",
        *format_column_lines(model, language),
    ]
    values = get_reader_values(model, language)
    return ModuleSpec("formula", header, values, code, flags, {"Row": format_row_type(model)})


def _generate_assignments(
    feature: NumericFeature, identifier: str, language: Language
) -> list[tuple[str, str]]:
    """Return the (name, value) pairs that read a feature, impute its mean and subtract its origin."""
    call = f"{READER_NAMES[language][feature.kind]}(row, {format_literal(feature.name, language)})"
    if language == "js":
        assignments, value = [], f"{call} ?? {feature.mean!r}"
    else:
        assignments, value = (
            [(identifier, call)],
            f"{feature.mean!r} if {identifier} is None else {identifier}",
        )
    return [*assignments, (identifier, f"({value}) - {feature.origin!r}" if feature.origin else value)]


def _create_identifiers(names: Sequence[str]) -> dict[str, str]:
    """Return a unique identifier for each name: the name itself, if it is valid in both languages."""
    used_identifiers = {*RESERVED_NAMES.split(), *keyword.kwlist}
    identifiers = {}
    for name in names:
        identifier = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        if not identifier[:1].isalpha():
            identifier = f"v{identifier}"
        while identifier in used_identifiers:
            identifier += "_"
        used_identifiers.add(identifier)
        identifiers[name] = identifier
    return identifiers


def _get_javascript_function(node: Any) -> str:
    if node[0] == "^":
        return "Math.pow"
    return "" if node[0] in PRECEDENCE else f"Math.{node[0]}"


def _get_python_function(node: Any) -> str:
    operation = node[0]
    if operation == "^":
        return "_power"
    if operation == "/":
        is_nonzero_constant = isinstance(node[2], float) and node[2] != 0
        return "" if is_nonzero_constant else "_divide"
    if operation in PRECEDENCE:
        return ""
    if operation in IEEE_FUNCTIONS:
        return f"_{operation}"
    return "abs" if operation == "abs" else f"math.{operation}"
