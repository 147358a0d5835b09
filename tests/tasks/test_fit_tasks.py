"""Fit through the command and the Python call."""

import pickle

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.table_reader import convert_to_table
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit import create_task
from glassbead.tasks.fit.settings import FitSettings
from tests.engines.regression import nist
from tests.support import run_command, run_command_json


def get_parameter_values(result, key="value"):
    return [parameter[key] for parameter in result["parameters"]]


def create_house_table(row_count=200, seed=0):
    """Synthetic data: price = 50 + 3·area − 2·age + 20 in town, plus noise."""
    rng = np.random.default_rng(seed)
    area, age, is_town = (
        rng.uniform(30, 200, row_count),
        rng.uniform(0, 60, row_count),
        rng.random(row_count) < 0.4,
    )
    price = 50 + 3 * area - 2 * age + 20 * is_town + rng.normal(0, 5, row_count)
    return {"area": area, "age": age, "place": np.where(is_town, "town", "country").tolist(), "price": price}


def test_worked_example_has_known_solution():
    exact, grid = run_command_json("fit"), run_command_json("fit", "--method", "grid")
    assert [*get_parameter_values(exact), exact["loss"], exact["rows"]] == pytest.approx(
        [84.6, 4.6, 0.3, 4], rel=1e-12
    )
    assert [*get_parameter_values(grid), grid["loss"], grid["at"]["prediction"]] == pytest.approx(
        [80, 5, 0.5, 150]
    )


def test_command_fits_saves_and_predicts(tmp_path):
    (tmp_path / "new.csv").write_text("note,X\na,4\nb,\nc,40\n")
    process = run_command(
        "fit", "-", "--save", tmp_path / "m.npz", "--at", "x=2.5", stdin="x;y\n1;3\n2;5\n3;7\n5;11\n"
    )
    assert "y = 1 + 2 × x" in process.stdout
    rows = [
        line.split(",")
        for line in run_command("predict", tmp_path / "m.npz", tmp_path / "new.csv").stdout.splitlines()
    ]
    assert [float(row[2]) for row in rows[1:]] == pytest.approx([9, 6.5, 81])
    assert ["extrapolates" in row[-1] for row in rows[1:]] == [False, False, True]


@pytest.mark.parametrize("name", nist.LINEAR_DATASETS)
def test_linear_fit_matches_nist(reference_data, name):
    certified, (degree, intercept) = nist.load_dataset(reference_data, name), nist.LINEAR_DATASETS[name]
    result = glassbead.fit(certified.columns, y="y", model="linear", degree=degree, intercept=intercept)
    assert nist.count_correct_digits(get_parameter_values(result), certified.values) >= 10
    assert nist.count_correct_digits(get_parameter_values(result, "error"), certified.errors) >= 7


@pytest.mark.parametrize("name", nist.NONLINEAR_DATASETS)
def test_formula_fit_matches_nist(reference_data, name):
    certified = nist.load_dataset(reference_data, name)
    start = dict(zip(certified.names, certified.starts[0], strict=True))
    result = glassbead.fit(certified.columns, formula=certified.formula, start=start)
    actual = {parameter["name"]: parameter for parameter in result.parameters}
    assert nist.count_correct_digits([actual[name]["value"] for name in start], certified.values) >= 6
    assert nist.count_correct_digits([actual[name]["error"] for name in start], certified.errors) >= 5
    assert not result.notes


def test_high_degree_polynomial_is_scale_invariant():
    x = np.arange(300.0, 521, 20)
    y = ((x - 400) / 100) ** 7
    unscaled_result, scaled_result = (glassbead.fit({"x": x / unit, "y": y}, degree=7) for unit in (1, 100))
    assert unscaled_result.predict({"x": x}) == pytest.approx(y, abs=1e-13)
    assert scaled_result.predict({"x": x / 100}) == pytest.approx(y, abs=1e-13)
    assert [unscaled_result.predict({"x": 533}), scaled_result.predict({"x": 5.33})] == pytest.approx(
        [1.33**7] * 2, rel=1e-11
    )


def test_redundant_column_is_reported_without_changing_predictions():
    a, b, y = np.arange(1, 6), np.array([2, 1, 5, 3, 9]), [3, 4, 9, 6, 15]
    table = {"a": a, "b": b, "d": b - a, "y": y}
    result = glassbead.fit(table)
    assert result.predict(table) == pytest.approx(glassbead.fit(table, x=["a", "b"]).predict(table))
    assert result.redundant == ["d"]
    assert "d is redundant: it follows from a and b" in repr(result)


@pytest.mark.slow
@pytest.mark.parametrize("row_count", [200, 45_000])
def test_errors_intervals_and_test_loss_match_reference(row_count):
    from scipy.stats import t
    from sklearn.dummy import DummyRegressor
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    from glassbead.model_selection.folds import assign_folds

    table = create_house_table(row_count)
    result, y = glassbead.fit(table, at={"area": 100, "age": 70, "place": "town"}), table["price"]
    x = np.column_stack([np.ones(row_count), table["area"], table["age"], np.equal(table["place"], "town")])
    weights, (squared_error,), *_ = np.linalg.lstsq(x, y)
    noise, inverse, new_row = (
        squared_error / (row_count - 4),
        np.linalg.inv(x.T @ x),
        np.array([1, 100, 70, 1]),
    )
    assert get_parameter_values(result) == pytest.approx(weights)
    assert get_parameter_values(result, "error") == pytest.approx(np.sqrt(noise * inverse.diagonal()))
    assert result.r2 == pytest.approx(1 - squared_error / row_count / y.var())
    margin = t.ppf(0.975, row_count - 4) * np.sqrt(noise * (1 + new_row @ inverse @ new_row))
    assert [result.at["low"], result.at["high"]] == pytest.approx(new_row @ weights + [-margin, margin])
    assert result.at["warning"].startswith("age is outside")

    def compute_loss(reference_model, seed):
        folds = PredefinedSplit(assign_folds(row_count, 5, seed))
        return ((cross_val_predict(reference_model, x, y, cv=folds) - y) ** 2).mean()

    seeds = sorted(
        range(3 if row_count <= 300 else 1), key=lambda seed: compute_loss(LinearRegression(), seed)
    )
    median_seed = seeds[len(seeds) // 2]
    assert result.held_out["loss"] == pytest.approx(compute_loss(LinearRegression(), median_seed))
    assert result.held_out["baseline"] == pytest.approx(compute_loss(DummyRegressor(), median_seed))


def test_parameters_are_ordered_by_column_and_power():
    result = glassbead.fit(create_house_table(), degree=2, x=["age", "place", "AREA "])
    assert get_parameter_values(result, "name") == [
        "intercept",
        "age",
        "age^2",
        "place is town",
        "area",
        "area^2",
    ]


def test_first_category_keeps_all_levels_without_intercept():
    result = glassbead.fit({"side": ["l", "l", "r", "r"], "y": [1, 3, 7, 9]}, intercept=False)
    assert get_parameter_values(result) == pytest.approx([2, 8])


def test_dates_are_days_from_minimum():
    result = glassbead.fit({"day": ["2024-02-27", "2024-02-28", "2024-03-01"], "sold": [10, 12, 16]})
    assert get_parameter_values(result) == pytest.approx([10, 2])
    assert result.predict({"day": "2024-03-11"}) == pytest.approx(36)


def test_missing_values_are_skipped_or_imputed_by_frequency():
    table = create_house_table()
    table["age"][:10] = table["price"][-1] = np.nan
    skipped_result = glassbead.fit(table, model="linear")
    assert skipped_result.rows == 189
    assert skipped_result.notes == ["Left out: 1 row with no price.", "Left out: 10 rows with a gap in age."]
    table["age"][:80] = np.nan
    imputed_result = glassbead.fit(table, model="linear")
    row = {"area": 100, "age": None, "place": "country"}
    coefficients = dict(
        zip(get_parameter_values(imputed_result, "name"), get_parameter_values(imputed_result), strict=True)
    )
    assert imputed_result.rows == 199
    assert imputed_result.predict(row) == pytest.approx(
        coefficients["intercept"] + 100 * coefficients["area"] + coefficients["age is missing"]
    )


def test_unknown_label_predicts_mean_with_warning():
    result = glassbead.fit({"side": ["l", "l", "l", "r", "r"], "y": [1, 2, 3, 6, 8]})
    actual = result.predict_columns(convert_to_table({"side": ["R", "middle"]}))
    assert actual["prediction"] == pytest.approx([7, 4])
    assert [bool(warning) for warning in actual["warning"]] == [False, True]


def test_uninformative_columns_are_excluded_with_notes():
    row_count = 200
    extra_columns = {
        "name": [f"h{index}" for index in range(row_count)],
        "one": [1] * row_count,
        "house_id": range(row_count),
    }
    result = glassbead.fit(create_house_table(row_count) | extra_columns, model="linear")
    assert (result.target, result.columns) == ("price", ["area", "age", "place"])
    assert result.notes == [
        "Left out, only naming the rows: name and house_id.",
        "Left out, never varying: one.",
    ]


def test_year_column_is_not_default_target():
    assert glassbead.fit({"sold": [3, 5, 8], "Year": [2021, 2022, 2023]}).target == "sold"


def test_unnamed_index_column_is_excluded(tmp_path):
    (tmp_path / "saved.csv").write_text(",x,y\n0,5,11\n1,2,5\n2,9,19\n3,4,9\n")
    assert glassbead.fit(tmp_path / "saved.csv").columns == ["x"]


def test_noise_triggers_baseline_warning():
    noise = np.random.default_rng(0).normal(size=(13, 20))
    assert "no better than always guessing" in " ".join(repr(glassbead.fit(dict(enumerate(noise)))).split())


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("descent", {}),
        ("descent", {"degree": 3}),
        ("descent", {"intercept": False}),
        ("grid", {}),
        ("grid", {"x": "area"}),
    ],
)
def test_search_converges_to_exact_solution(method, settings):
    exact, actual = (
        glassbead.fit(create_house_table(), method=name, **settings) for name in ("exact", method)
    )
    assert actual.loss == pytest.approx(exact.loss, rel=1e-4)
    assert get_parameter_values(actual) == pytest.approx(
        get_parameter_values(exact), rel=1e-2 if method == "grid" else 1e-3, abs=1e-6
    )


def test_unscaled_descent_reports_slow_convergence():
    assert glassbead.fit(method="descent").steps < 100
    unscaled_result = glassbead.fit(method="descent", scale=False, steps=1000)
    assert not unscaled_result.converged
    assert unscaled_result.loss > 10
    assert "crawls" in repr(unscaled_result)


@pytest.mark.parametrize("model", ["tree", "boosting", "network"])
def test_learner_fits_nonlinear_target(model):
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 300)
    table = {"x": x, "y": 10 * abs(x) + rng.normal(size=300)}
    result = glassbead.fit(table, model=model, at="x=9")
    assert "extrapolates" in result.at["note"]
    assert result.held_out["loss"] < glassbead.fit(table, model="linear").held_out["loss"] / 10
    assert result.predict({"x": -2}) == pytest.approx(20, abs=2.5)
    assert (result.rows, result.parameters) == (300, [])


def test_formula_binds_columns_and_finds_initial_guess():
    minutes = np.arange(0.0, 60, 2)
    table = {"heat": 70 * np.exp(-0.1 * minutes) + 20, "Time Taken": minutes}
    for formula, y in (
        ("a*exp(-b*time_taken)+c", ""),
        ("a*e^(-b*x)+c", "heat"),
        ("HEAT = a*exp(-b*x)+c", ""),
    ):
        assert get_parameter_values(glassbead.fit(table, formula=formula, y=y)) == pytest.approx(
            [70, 0.1, 20]
        )


def test_formula_on_large_table_has_test_loss():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 5, 20_000)
    result = glassbead.fit({"x": x, "y": 3 * np.exp(-x) + rng.normal(0, 0.1, len(x))}, formula="a*exp(-b*x)")
    assert get_parameter_values(result) == pytest.approx([3, 1], rel=0.01)
    assert result.held_out["loss"] == pytest.approx(0.01, rel=0.1)


def test_stalled_start_values_trigger_search_with_note():
    x = np.arange(1.0, 20)
    result = glassbead.fit({"x": x, "y": 5 * np.exp(-0.2 * x)}, formula="a*exp(-b*x)", start="a=1, b=5000")
    assert get_parameter_values(result) == pytest.approx([5, 0.2])
    assert "got stuck" in result.notes[0]


def test_unidentifiable_parameters_are_reported():
    assert "cannot settle b" in glassbead.fit(formula="a*b*age").notes[0]


@pytest.mark.parametrize(
    ("table", "settings", "expected_message"),
    [
        ({"x": [1], "y": [2]}, {}, "at least 2 rows"),
        ({"y": [1, 2, 3]}, {}, "no column to predict y from"),
        ({"a": ["p", "q"], "b": ["r", "s"]}, {}, "use Classify"),
        ({"x": [1, 2, 3], "y": [1e200, 2, 3]}, {}, "beyond the limits"),
        (None, {"y": "weight"}, "no column called 'weight'"),
        (None, {"y": "age", "x": "age"}, "from itself"),
        (None, {"degree": 4}, "5 parameters .* only 4 rows"),
        (None, {"at": "weight=3"}, "column of the model: age"),
        (None, {"method": "descent", "rate": 1.5}, "rate 1.5 is too high"),
        (None, {"method": "descent", "rate": 1}, "too high"),
        (create_house_table(), {"method": "grid", "degree": 2}, "up to 4 parameters"),
        (create_house_table(), {"y": "place"}, "holds words"),
        (create_house_table(), {"formula": "a*x"}, "none of the table's columns"),
        (create_house_table(), {"formula": "a*place"}, "holds words"),
        (None, {"formula": "2*age"}, "0 parameters"),
        (None, {"formula": "a*log(-age)"}, "no value where age = 10"),
        (None, {"formula": "a*age", "start": "z=1"}, "parameter of the model: a"),
        (None, {"formula": "a*age", "start": "a=much"}, "must be a number"),
        (None, {"formula": "a*age", "model": "tree"}, "cannot be combined with"),
    ],
)
def test_invalid_input_raises_specific_error(table, settings, expected_message):
    with pytest.raises(InputError, match=expected_message):
        glassbead.fit(table, **settings)


def test_rounding_level_coefficient_is_not_explained(tmp_path):
    rows = np.random.default_rng(3).integers(1, 900, (60, 3))
    (tmp_path / "t.csv").write_text(
        "a,idle,c,y\n" + "".join(f"{a},{b},{c},{a - 3 * c}\n" for a, b, c in rows)
    )
    report = run_command("fit", tmp_path / "t.csv").stdout
    assert "Each extra 1 of c takes 3 from y" in report
    assert "of idle" not in report


@pytest.mark.parametrize("changes", [{}, {"formula": "a*area + b"}, {"model": "tree"}])
def test_model_and_data_table_can_be_pickled(changes):
    table = convert_to_table(create_house_table())
    task = create_task(FitSettings().with_changes(changes), TaskInputs(objects={"file": table}))
    while not task.done:
        task.step()
    model, data_table = pickle.loads(pickle.dumps((task.get_model(), task.get_data_table())))
    assert [row[-2] for row in data_table.iterate_rows()] == model.predict(table)
