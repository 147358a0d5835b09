"""The exported linear and formula models, executed in both languages."""

import numpy as np
import pytest

import glassbead
from tests.models.edge_case_table import DATE_COLUMN, LABEL_COLUMN, NUMBER_COLUMN, create_edge_case_table
from tests.support import run_export

EDGE_CASE_ROWS = [
    {NUMBER_COLUMN: 4.5, DATE_COLUMN: "2023-06-01", LABEL_COLUMN: "it's"},
    {NUMBER_COLUMN: "12", DATE_COLUMN: "2023-06-01T18:30:00+02:00", LABEL_COLUMN: " CAFÉ "},
    {NUMBER_COLUMN: None, DATE_COLUMN: None, LABEL_COLUMN: None},
    {NUMBER_COLUMN: "$1,250.50", DATE_COLUMN: "2031-01-01 06:00", LABEL_COLUMN: "toString"},
    {NUMBER_COLUMN: "unknown", DATE_COLUMN: "n/a", LABEL_COLUMN: 2.5},
    {NUMBER_COLUMN.upper(): 0, DATE_COLUMN: "1969-12-31", LABEL_COLUMN: "constructor", "other": 1},
    {NUMBER_COLUMN: 1, DATE_COLUMN: "1969-12-31", LABEL_COLUMN: "Constructor."},
]


def assert_export_matches(result, rows, language, directory):
    exported = run_export(result.export(language), language, "predict", [[row] for row in rows], directory)
    expected = [result.predict(row) for row in rows]
    assert [np.nan if value is None else value for value in exported] == pytest.approx(
        expected, nan_ok=True, rel=1e-10
    )
    return exported


@pytest.mark.parametrize("language", ["js", "py"])
@pytest.mark.parametrize(
    "settings",
    [{"gaps": "skip"}, {"gaps": "fill", "degree": 3}, {"gaps": "skip", "intercept": False, "degree": 2}],
)
def test_linear_export_matches_model(language, settings, tmp_path):
    result = glassbead.fit(create_edge_case_table(), **settings)
    assert result.columns == [NUMBER_COLUMN, DATE_COLUMN, LABEL_COLUMN]
    assert len(set(assert_export_matches(result, EDGE_CASE_ROWS, language, tmp_path))) == len(EDGE_CASE_ROWS)


@pytest.mark.parametrize("language", ["js", "py"])
def test_formula_export_matches_model(language, tmp_path):
    formula = f"class * `{NUMBER_COLUMN}`^lambda - -Math * sin(pi * __proto__ / 9000) + row"
    result = glassbead.fit(create_edge_case_table(), formula=formula, start={"lambda": 2})
    assert_export_matches(result, EDGE_CASE_ROWS, language, tmp_path)


@pytest.mark.parametrize("language", ["js", "py"])
def test_formula_export_handles_overflow_and_undefined_values(language, tmp_path):
    x = np.arange(1.0, 9)
    table = {"x": x, "y": 3 / (1 + np.exp(x)) + 2 / (1 + 1 / x) + np.sqrt(x) ** 3 - np.exp(np.log(x))}
    result = glassbead.fit(table, formula="a/(1+exp(x)) + b/(1+1/x) + x^1.5 - exp(log(x))")
    exported = assert_export_matches(result, [{"x": value} for value in (2, 0, 5000, -1)], language, tmp_path)
    assert exported[1] == pytest.approx(1.5)
    assert exported[3] is None


def test_javascript_export_has_jsdoc_types():
    assert "@param {Row} row" in glassbead.fit().export("js")
    assert "@returns {number | null}" in glassbead.fit(formula="a*age").export("js")


@pytest.mark.parametrize("language", ["js", "py"])
def test_formula_parameters_do_not_shadow_template_names(language, tmp_path):
    x = np.arange(1.0, 9)
    formula = "readNumber + readCell*x + normaliseText*x^2 + Any*x^3 + Mapping/x + str*log(x)"
    result = glassbead.fit({"x": x, "y": x**2}, formula=formula)
    assert_export_matches(result, [{"X": 2.5}], language, tmp_path)
