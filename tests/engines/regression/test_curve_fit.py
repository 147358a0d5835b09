"""Non-linear least squares: derivatives, NIST's certified values, and the initial guess search."""

import numpy as np
import pytest

from glassbead.engines.regression.curve_fit import CurveFitProblem, fit_curve
from glassbead.engines.regression.expression import FUNCTIONS, OPERATORS, evaluate_expression
from glassbead.engines.regression.initial_guess import InitialGuessSearch, find_linear_parameters
from glassbead.inputs.formula import parse_formula
from tests.engines.regression import nist


@pytest.mark.parametrize("operation", [*FUNCTIONS, *OPERATORS])
def test_derivatives_match_finite_differences(operation):
    operands = [("*", "a", "x")] if operation in FUNCTIONS else [("*", "a", "x"), ("+", "a", "b")]
    expression, values = (operation, *operands), {"a": 0.7, "b": 1.3, "x": np.array([0.2, 0.9])}
    for name, derivative in evaluate_expression(expression, values, "ab")[1].items():
        upper_value, lower_value = (
            evaluate_expression(expression, values | {name: values[name] + offset})[0]
            for offset in (1e-6, -1e-6)
        )
        assert derivative * np.ones(2) == pytest.approx((upper_value - lower_value) / 2e-6, rel=1e-6)


def create_problem(certified):
    return CurveFitProblem(
        parse_formula(certified.formula)[1],
        certified.names,
        {"x": certified.columns["x"]},
        certified.columns["y"],
    )


def find_initial_guess(problem, seed=0):
    search = InitialGuessSearch(problem, {}, seed)
    while not search.done:
        search.step(problem)
    return search.best_parameters


@pytest.mark.parametrize("name", nist.NONLINEAR_DATASETS)
def test_fit_curve_matches_nist_from_both_starts(reference_data, name):
    certified = nist.load_dataset(reference_data, name)
    for start in certified.starts:
        solver = fit_curve(create_problem(certified), start, 1000)
        assert solver.converged
        assert nist.count_correct_digits(solver.parameters, certified.values) >= 6


@pytest.mark.parametrize("name", ["BoxBOD", "Eckerle4", "MGH09", "Misra1a", "Rat43"])
def test_fit_curve_matches_nist_without_start_values(reference_data, name):
    certified = nist.load_dataset(reference_data, name)
    problem = create_problem(certified)
    assert (
        nist.count_correct_digits(
            fit_curve(problem, find_initial_guess(problem), 1000).parameters, certified.values
        )
        >= 6
    )


@pytest.mark.parametrize(
    ("formula", "expected", "low", "high"),
    [
        ("a*exp(-b*x)+c", {"a": 5e4, "b": 2e-5, "c": -300}, 0, 2e5),
        ("a/(1+exp(-k*(x-m)))", {"a": 80, "k": 0.3, "m": 1995}, 1960, 2024),
        ("a*sin(w*x)+c", {"a": 2, "w": 7.3, "c": 1}, 0, 10),
        ("a*x^b", {"a": 3, "b": 0.5}, 0, 9),
    ],
)
def test_initial_guess_search_is_scale_invariant(formula, expected, low, high):
    expression, x = parse_formula(formula)[1], np.linspace(low, high, 60)
    problem = CurveFitProblem(
        expression, list(expected), {"x": x}, evaluate_expression(expression, expected | {"x": x})[0]
    )
    assert fit_curve(problem, find_initial_guess(problem), 1000).parameters == pytest.approx(
        list(expected.values())
    )


def test_find_linear_parameters_excludes_products():
    problem = CurveFitProblem(parse_formula("a*(x+b) + c/x + exp(d*x)")[1], list("abcd"), {}, np.zeros(1))
    assert find_linear_parameters(problem, {}) == ["a", "c"]
    assert find_linear_parameters(problem, {"a": 1}) == ["b", "c"]
