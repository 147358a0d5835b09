"""The formula parser: accepted notations, syntax errors and round trips."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassbead.engines.regression.expression import OPERATORS, evaluate_expression
from glassbead.errors import InputError
from glassbead.inputs.formula import FUNCTION_NAMES, parse_formula, substitute_constants
from glassbead.models.formula import format_expression


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*x - 6/x/2", 6),
        ("-x^2", -9),
        ("2**x**2", 512),
        ("2^-1 * x", 1.5),
        ("x² − 2×x + x⁻¹", 3 + 1 / 3),
        ("y = .5e1*[x + {1}]", 20),
        ("LN(np.exp(x)) + Math.sqrt(abs(-4))", 5),
        ("cos(2*PI) + e^x", 1 + math.exp(3)),
        ('`body mass` * "body mass" + Sepal.Length\n', 7),
    ],
)
def test_parse_formula_accepts_notation(text, expected):
    expression = substitute_constants(parse_formula(text)[1], ())
    assert evaluate_expression(expression, {"x": 3, "body mass": 2, "Sepal.Length": 3})[0] == pytest.approx(
        expected
    )


def test_e_is_constant_only_as_base_of_power():
    assert substitute_constants(parse_formula("e + e^x")[1], ()) == ("+", "e", ("^", "e", "x"))
    assert substitute_constants(parse_formula("e^pi")[1], ["e", "pi"]) == ("^", "e", "pi")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("2x", r"Write \* to multiply"),
        ("a*(x", r"closing \)"),
        ("a*x)", "brackets match"),
        ("a*", "ends unexpectedly; expected a number"),
        ("0,5*x", "decimals with a point"),
        ("a(x+1)", r"write a\*\("),
        ("log(y) = a*x", "equals sign"),
        ("__import__('os').getcwd()", "not one of its functions"),
        ("x if a else b", "character 3"),
        ("1e999*x", "too large"),
        ("(" * 500 + "x" + ")" * 500, "limit of 100"),
        ("-" * 1500 + "x", "limit of 100"),
        ("x" + "+x" * 900, "limit of 100"),
        ("x" * 3000, "limit of 2,000"),
    ],
)
def test_syntax_error_names_cause(text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        parse_formula(text)


@pytest.mark.slow
@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text("ax1.e+-*/^()[]=,'\" ²⁻é\n", max_size=12) | st.text(max_size=8))
def test_arbitrary_text_parses_or_raises_input_error(text):
    try:
        expression = parse_formula(text)[1]
    except InputError as error:
        assert "formula" in str(error)
    else:
        assert isinstance(expression, float | str | tuple)


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "x", 2.0, 0.125, 1e-9]),
    lambda children: (
        st.tuples(st.sampled_from(list(OPERATORS)), children, children)
        | st.tuples(st.sampled_from(["negative"] * 9 + FUNCTION_NAMES), children)
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(EXPRESSIONS)
def test_format_expression_round_trips(expression):
    text = format_expression(
        expression, {"a": "a", "x": "x"}, lambda node: node[0] if node[0] in FUNCTION_NAMES else ""
    )
    assert parse_formula(text)[1] == expression
