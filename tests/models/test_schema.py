"""A model parses new cells in the formats of its training table, and returns labels in their own type."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import glassbead
from glassbead import InputError
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive
from tests.inputs.table_support import build_workbook, read_column, serialise_workbook
from tests.support import run_export

DECIMAL_COMMA = b"kg;price\n1,250;2,5\n2,500;5,0\n0,75;1,5\n3,125;6,25\n4,5;9\n"
MILEAGES = b"km;price\n104.406;104,406\n20.000;20,0\n55.500;55,5\n900;0,9\n"
MONTH_FIRST = b"day,count\n01/31/2024,31\n02/15/2024,46\n01/13/2024,13\n03/20/2024,80\n"
KILOGRAMS = b"weight,cost\n1 kg,10\n2 kg,20\n3 kg,30\n4 kg,40\n"
PERCENTAGES = b"rate,cost\n10%,100\n20%,200\n35%,350\n5%,50\n"
FRACTIONS = serialise_workbook(
    build_workbook(rates=[["rate", "cost"], [0.1, 100], [0.2, 200], [0.35, 350], [0.05, 50]])
)


def reload_model(model):
    return load_model(pack_archive(model.to_archive()))


def fit_model(source, **settings):
    """Return a fitted model after a round trip through its file."""
    return reload_model(glassbead.fit(source, **settings).trained)


@pytest.mark.parametrize(
    ("source", "row", "expected"),
    [
        (DECIMAL_COMMA, {"kg": "1,250"}, 2.5),
        (DECIMAL_COMMA, {"kg": "1.5"}, 3),
        (DECIMAL_COMMA, {"kg": 1.125}, 2.25),
        (MILEAGES, {"km": "85.000"}, 85),
        (MONTH_FIRST, {"day": "03.04.2024"}, 64),
        (MONTH_FIRST, {"day": "03/04/2024"}, 64),
        (MONTH_FIRST, {"day": "25/01/2024"}, 25),
        (KILOGRAMS, {"weight": "5kg"}, 50),
        (KILOGRAMS, {"weight": "5"}, 50),
        (PERCENTAGES, {"rate": "12%"}, 120),
        (PERCENTAGES, {"rate": 12}, 120),
        pytest.param(FRACTIONS, {"rate": "12%"}, 120, id="workbook"),
    ],
)
def test_row_is_parsed_by_training_formats(source, row, expected):
    assert fit_model(source).predict(row) == pytest.approx(expected)
    assert glassbead.fit(source, at=row).at["prediction"] == pytest.approx(expected)


@pytest.mark.parametrize("settings", [{"formula": "a*kg"}, {"model": "tree"}, {"model": "network"}])
def test_every_model_kind_stores_schema(settings):
    result = glassbead.fit(DECIMAL_COMMA, **settings)
    for model in (result.trained, reload_model(result.trained), pickle.loads(pickle.dumps(result.trained))):
        assert model.get_schema().columns[0].decimal_mark == ","


def test_new_file_can_show_other_formats():
    assert fit_model(DECIMAL_COMMA).predict(b"kg\n1.250\n2.5\n") == pytest.approx([2.5, 5])
    assert fit_model(MONTH_FIRST).predict(b"day\n03/01/2024\n25/01/2024\n") == pytest.approx([3, 25])
    model = fit_model(b"a;b;y\n1,5;1,5;3\n2,5;0,5;3\n1;4,5;5,5\n7;1;8\n")
    assert model.predict(b"a,b\n1.250,0.5\n") == pytest.approx([1.75])
    assert model.predict(b"a;b;version\n1.250;1;1.10\n") == pytest.approx([1251])
    assert model.predict(glassbead.read_table(b"a;b\n1.250;1\n", decimal="point")) == pytest.approx([2.25])


@pytest.mark.parametrize("source", [PERCENTAGES, FRACTIONS], ids=["csv", "workbook"])
def test_percentages_agree_between_csv_and_workbook(source):
    model = fit_model(source)
    workbook = serialise_workbook(build_workbook(new=[["rate", "id"], [0.12, "a"], [0.3, "b"]]))
    assert model.predict(workbook) == model.predict(b"rate\n12%\n30%\n") == pytest.approx([120, 300])


def create_percent_workbook(rates, number_format):
    workbook = build_workbook(Notes=[["see the next sheet"]])
    sheet = workbook.create_sheet("R&D")
    for row in [["id", "rate", "cost"], *(["a", rate, 1000 * rate] for rate in rates)]:
        sheet.append(row)
        sheet.cell(sheet.max_row, 2).number_format = number_format
    return serialise_workbook(workbook)


@pytest.mark.parametrize("number_format", ["0%", "0.0%;[Red]-0.0%"])
def test_percent_format_decides_scale_of_large_percentages(number_format):
    workbook = create_percent_workbook([1.5, 2.5, 4], number_format)
    assert fit_model(workbook).predict({"rate": "300%"}) == pytest.approx(3000)
    assert fit_model(PERCENTAGES).predict(workbook) == pytest.approx([1500, 2500, 4000])


def test_literal_percent_sign_is_not_percent_format():
    assert fit_model(PERCENTAGES).predict(create_percent_workbook([12], '0"%"')) == pytest.approx([120])


def test_missing_marker_is_remembered():
    model = fit_model(b"x,y\n1,2\n2,4\n-999,5\n3,6\n4,8\n5,10\n", missing="-999")
    assert model.predict({"x": -999}) == model.predict({"x": "-999"}) == model.predict({"x": None})


def test_version_labels_are_not_parsed_as_numbers():
    model = fit_model(b"version,ms\n" + b"1.1,10\n1.10,50\nbeta,30\n" * 3)
    assert model.predict(b"version\n1.1\n1.10\n") == pytest.approx([10, 50])


@pytest.mark.parametrize(
    ("source", "row", "message"),
    [
        (KILOGRAMS, {"weight": "5 lb"}, "5 lb.*weight.*in lb.*trained on kg"),
        (KILOGRAMS, {"weight": "abc"}, "abc.*weight.*not a number"),
        (KILOGRAMS, {"weight": float("inf")}, "infinity.*weight.*not a number"),
        (KILOGRAMS, {"other": 1}, "no column called 'weight'"),
        (KILOGRAMS, "5 kg", "Cannot read 5 kg"),
        (MONTH_FIRST, {"day": "2024-02-30"}, "2024-02-30.*day.*not a date"),
    ],
)
def test_unreadable_row_raises(source, row, message):
    with pytest.raises(InputError, match=message):
        fit_model(source).predict(row)


def test_unreadable_row_among_many_has_no_prediction():
    with pytest.warns(UserWarning, match="1 of 2 rows.*index 1.*5 lb"):
        predictions = fit_model(KILOGRAMS).predict([{"weight": "5 kg"}, {"weight": "5 lb"}])
    assert predictions == [pytest.approx(50), None]


def test_data_frame_row_is_one_row():
    row = pd.DataFrame({"weight": [5], "other": ["a"]}).iloc[0]
    assert fit_model(KILOGRAMS).predict(row) == pytest.approx([50])


def create_csv(labels):
    return ("x,label\n" + "".join(f"{x},{labels[x >= 10]}\n" for x in range(20))).encode()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([0, 1], [0, 1]),
        ([False, True], [False, True]),
        ([0.5, 2.0], [0.5, 2.0]),
        (["0", "1"], ["0", "1"]),
        (["false", "true"], ["false", "true"]),
        (create_csv(["0", "1"]), [0, 1]),
        (create_csv(["FALSE", "TRUE"]), [False, True]),
        (create_csv(["01", "02"]), ["01", "02"]),
        (create_csv(["1.1", "1.10"]), ["1.1", "1.10"]),
    ],
    ids=str,
)
def test_labels_keep_their_type(given, expected, tmp_path):
    source = (
        given if isinstance(given, bytes) else {"x": range(20), "label": [given[x >= 10] for x in range(20)]}
    )
    result = glassbead.classify(source, x="x", y="label", model="tree", at={"x": 18})
    model, rows = reload_model(result.trained), [{"x": 1}, {"x": 18}]
    outputs = [model.predict(rows), sorted(model.probabilities(rows[0])), sorted(result.classes)]
    outputs.append([expected[0], result.at["prediction"]])
    outputs.append(run_export(model.export("py"), "py", "predict", [[row] for row in rows], tmp_path))
    assert {repr(labels) for labels in outputs} == {repr(expected)}
    exported = run_export(model.export("js"), "js", "predict", [[row] for row in rows], tmp_path)
    assert exported == expected and isinstance(exported[0], bool) == isinstance(expected[0], bool)


@pytest.mark.parametrize("outcomes", [[0, 1, 1], [False, True, True], ["0", "1", "1"]], ids=str)
@pytest.mark.parametrize("chain", [False, True])
def test_chance_outcomes_keep_their_type(outcomes, chain, tmp_path):
    result = glassbead.chance({"outcome": outcomes * 5}, chain=chain)
    model = reload_model(result.trained)
    draws = [*result.draws, *model.draw(5, start=outcomes[0]), *model.predict(outcomes[0])]
    options = {"count": 5, "start": outcomes[0]}
    for language in ("js", "py"):
        draws += run_export(model.export(language), language, "draw", [[options]], tmp_path)[0]
    assert set(map(repr, draws)) == set(map(repr, outcomes))


@pytest.mark.slow
def test_many_classes_need_memory_for_one_batch_only():
    class_count, row_count = 200, 60_000
    labels = np.arange(class_count).repeat(3)
    model = glassbead.classify({"x": labels + 0.5, "label": labels}, x="x", y="label", model="tree").trained
    tracemalloc.start()
    predictions = model.predict({"x": np.linspace(0, class_count, row_count)})
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(predictions) == row_count and peak_bytes < row_count * class_count * 8


def test_suppressed_values_are_missing():
    column = read_column(["50", "[c]", "140", "20", "(D)", "60", "310", "[x]"])
    assert (column.kind, np.nansum(column.values), column.missing_mask.sum()) == ("number", 580, 3)


def test_zone_names_are_offsets():
    column = read_column(["2020-06-21 01:00 CEST", "2020-01-21 1:00 PM EST", "2020-06-21 12:00 GMT+02:00"])
    assert column.cells() == ["2020-06-20T23:00:00", "2020-01-21T18:00:00", "2020-06-21T10:00:00"]
