"""Fit's choice of model, its log target and its intervals. Every table here is synthetic."""

import copy

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.table_reader import convert_to_table
from glassbead.models.learner_intervals import ConformalIntervals
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.fit import create_task
from glassbead.tasks.fit.settings import FitSettings
from tests.labs.test_fit_presenters import extract_text, open_session, run_to_completion
from tests.support import run_export

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SHAPES = {
    "line": lambda x, noise: 3 * x + noise,
    "growth": lambda x, noise: np.exp(x + noise),
    "step": lambda x, noise: 5 * (abs(x - 2) < 1) + noise,
}


def generate_table(shape, row_count=60, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 4, row_count)
    return {"x": x, "y": SHAPES[shape](x, rng.normal(0, 0.2, row_count))}


def test_auto_keeps_the_equation_for_a_line():
    result = glassbead.fit(generate_table("line"))
    assert result.equation == glassbead.fit(generate_table("line"), model="linear").equation
    assert [item["model"] for item in result.compared] == ["linear", "tree", "boosting", "network"]
    assert "no model is clearly better" in result.reason


def test_auto_abandons_hopeless_learners_but_finds_a_slight_bend():
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(-2, 2, 100), rng.normal(0, 0.1, 100)
    compared = glassbead.fit({"x": x, "y": 9 * x + noise}).compared
    assert max(item["rounds"] for item in compared[1:]) <= 25
    assert glassbead.fit({"x": x, "y": 3 * x + np.maximum(x, 0) + noise}).model != "linear"


def test_auto_fits_the_logarithm_of_a_skewed_target():
    table = generate_table("growth")
    result = glassbead.fit(table)
    assert (result.model, result.transform) == ("linear", "log")
    expected = np.polyfit(table["x"], np.log(table["y"]), 1)[::-1]
    assert [parameter["value"] for parameter in result.parameters] == pytest.approx(expected)
    predictions = np.array(result.predict({"x": table["x"]}))
    assert result.loss == pytest.approx(np.square(predictions - table["y"]).mean())


@pytest.mark.parametrize(
    "settings", [{"degree": 2}, {"intercept": False}, {"gaps": "skip"}, {"method": "descent"}]
)
def test_linear_option_implies_the_linear_model(settings):
    assert glassbead.fit(generate_table("step"), **settings).model == "linear"


@pytest.mark.slow
def test_auto_resumes_from_a_checkpoint_and_from_a_copy():
    def create_step_task():
        return create_task(FitSettings(), TaskInputs(objects={"file": generate_table("step")}))

    def finish_task(task):
        while not task.done:
            task.step()
        return task.get_result()

    task, resumed_task = create_step_task(), create_step_task()
    for _ in range(10):
        task.step()
    state = copy.deepcopy(task.state)
    expected = finish_task(task)
    assert expected["model"] in ("tree", "boosting")
    resumed_task.load_checkpoint(task.create_checkpoint())
    assert resumed_task.done
    assert resumed_task.get_result() == expected
    task.state = state
    assert finish_task(task) == expected


@pytest.mark.parametrize("model", ["linear", "tree", "boosting", "network"])
def test_log_model_has_intervals_and_survives_saving_and_export(model, tmp_path):
    result = glassbead.fit(generate_table("growth", 1100), model=model, transform="log", rounds=30)
    result.save(tmp_path / "model.npz")
    new_rows = generate_table("growth", 2000, seed=1)
    columns = glassbead.load(tmp_path / "model.npz").predict_columns(convert_to_table(new_rows))
    assert min(columns["low"]) > 0
    assert 0.91 < ((columns["low"] <= new_rows["y"]) & (new_rows["y"] <= columns["high"])).mean() < 0.98
    assert np.mean(columns["prediction"]) == pytest.approx(new_rows["y"].mean(), rel=0.05)
    for language in ("js", "py"):
        calls = [[{"x": x}] for x in new_rows["x"][:3].tolist()]
        exported = run_export(result.export(language), language, "predict", calls, tmp_path)
        assert exported == pytest.approx(columns["prediction"][:3])


def test_conformal_intervals_follow_the_spread():
    rng = np.random.default_rng(0)
    predictions = rng.uniform(1, 10, 8000)
    intervals = ConformalIntervals.fit(predictions, rng.normal(predictions, predictions))
    assert intervals.build_columns(np.array([2.8, 9.4]), False)["high"] == pytest.approx([8.3, 27.8], rel=0.1)


def test_page_shows_the_split_and_the_choice():
    table = generate_table("step")
    session = open_session("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(*table.values(), strict=True)))
    run_to_completion(session)
    text = extract_text(session.active_player.presenter.render_frame().result_views)
    assert text.startswith("Predicting y: a guess")
    assert "held out at random" in text
    assert "clearly better than the linear model" in text


def test_log_target_must_be_positive():
    with pytest.raises(InputError, match="positive target"):
        glassbead.fit({"x": [1, 2, 3], "y": [0, 1, 4]}, transform="log")


def test_formula_parameter_cancels_a_tiny_constant():
    x = np.arange(10) / 10
    result = glassbead.fit({"x": x, "y": 500 + 200 * np.exp(-2.5 * x)}, formula="c+a*exp(-x*s/2e-16)")
    assert result.parameters[2]["value"] == pytest.approx(5e-16, rel=1e-6, abs=0)


def test_formula_names_that_resemble_columns_are_reported():
    flats = {"rooms": [2, 3, 4, 2], "area": [50, 72, 90, 61], "price": [210, 305, 380, 250]}
    with pytest.raises(InputError, match="Did you mean area"):
        glassbead.fit(flats, formula="a*aera+b*rooms")
    assert glassbead.fit(flats, formula="aera+b*rooms", start={"aera": 1}).columns == ["rooms"]
    with pytest.raises(InputError, match="a as the column A and c as the column c"):
        glassbead.fit({"c": [1, 2, 3, 4], "A": [9, 5, 3, 2]}, formula="a*exp(-b*x)+c")
