"""The scores of Fit and Classify hold on new data. Every table here is synthetic."""

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError, PrivacyWarning
from glassbead.inputs.table_reader import convert_to_table
from glassbead.model_selection.dataset import SupervisedDataset
from glassbead.model_selection.split_plan import plan_split
from glassbead.serialization.archive import pack_archive
from tests.models.learner_support import generate_blobs

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def generate_dates(row_count):
    return (np.datetime64("2022-01-01") + np.arange(row_count).astype("m8[D]")).astype(str)


def generate_patients(patient_count=40, visit_count=8):
    """Return columns that identify the patient, and say nothing about the diagnosis."""
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(patient_count), visit_count)
    a, b = rng.normal(size=(2, patient_count))[:, patients] + rng.normal(0, 0.01, (2, len(patients)))
    diagnosis = rng.choice(["ill", "well"], patient_count)[patients]
    return {"patient_id": [f"P{index:03}" for index in patients], "a": a, "b": b, "diagnosis": diagnosis}


def generate_random_walk(row_count=200):
    return {
        "date": generate_dates(row_count),
        "price": np.random.default_rng(1).normal(size=row_count).cumsum(),
    }


def get_split_kind(columns, **options):
    table = convert_to_table(columns)
    return plan_split(table, table.columns[-1], **options).kind


def test_auto_split_follows_dates_and_repeated_identifiers():
    rng, walk, patients = np.random.default_rng(0), generate_random_walk(), generate_patients()
    order, noise = rng.permutation(200), rng.normal(size=200)
    assert get_split_kind(walk) == "time"
    assert get_split_kind({name: values[::-1] for name, values in walk.items()}) == "time"
    assert get_split_kind({name: values[order] for name, values in walk.items()}) == "time"
    assert get_split_kind({"date": walk["date"][order], "y": noise}) == "random"
    assert get_split_kind({"date of birth": walk["date"], "y": noise}) == "random"
    assert get_split_kind({"category_id": order % 25, "y": noise}) == "random"
    assert get_split_kind({"id": order, "y": noise}) == "random"
    assert get_split_kind({"subject": order % 20, "y": noise}) == "group"
    assert get_split_kind({"date": generate_dates(320), **patients}) == "group"
    assert get_split_kind({"store_id": order % 20, **walk}) == "time"
    assert get_split_kind(patients, kind="random") == "random"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["time", "group"])
def test_no_split_trains_on_a_held_out_group_or_on_the_future(kind, seed):
    rng = np.random.default_rng(seed)
    keys = rng.integers(0, 30, 150)
    table = convert_to_table({"key": keys, "x": rng.normal(size=150), "y": rng.choice(["a", "b"], 150)})
    _, x, y = table.columns
    plan = plan_split(table, y, **{f"{kind}_name": "key"})
    dataset = SupervisedDataset([x], y, seed, split_plan=plan, cross_validate=True)
    scoring_splits = [split for _, split in dataset.create_scoring_splits()]
    assert len(scoring_splits) >= 4
    for split in [dataset.test_split, *dataset.create_folds(600), *scoring_splits]:
        training_keys, held_out_keys = (
            keys[split.train_rows],
            keys[[*split.validation_rows, *split.test_rows]],
        )
        assert not set(training_keys) & set(held_out_keys)
        assert kind == "group" or training_keys.max() < held_out_keys.min()


def test_repeated_patients_do_not_inflate_accuracy():
    settings = {"model": "tree", "x": ["a", "b"]}
    result = glassbead.classify(generate_patients(), **settings)
    assert (result.split, result.split_column) == ("group", "patient_id")
    assert (
        result.accuracy
        < 0.7
        < 0.85
        < glassbead.classify(generate_patients(), split="random", **settings).accuracy
    )
    assert result.interval[1] - result.interval[0] > 0.2  # 40 patients, not 320 independent rows
    assert "Whole groups of patient_id" in repr(result)


def test_linear_time_score_is_that_of_a_fit_to_the_past():
    walk, days = generate_random_walk(), np.arange(200)
    errors = np.polyval(np.polyfit(days[:160], walk["price"][:160], 1), days[160:]) - walk["price"][160:]
    result = glassbead.fit(walk, model="linear")
    assert (result.split, result.held_out["rows"]) == ("time", 40)
    assert result.held_out["loss"] == pytest.approx(np.square(errors).mean())
    assert glassbead.fit(walk, formula="a*date+b").held_out["loss"] == pytest.approx(np.square(errors).mean())


@pytest.mark.parametrize("model", ["linear", "tree", "boosting"])
def test_class_that_occurs_only_in_the_future_counts_as_an_error(model):
    table = {"date": generate_dates(60), "x": np.arange(60) % 2, "y": ["a", "b"] * 24 + ["c"] * 12}
    result = glassbead.classify(table, model=model, balance=True, x=["x"])
    assert result.confusion[2][2] <= 6  # the first of its two periods follows no row of class c


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split": "group"}, "needs a group column"),
        ({"group": "a", "time": "b"}, "not by both"),
        ({"split": "random", "time": "a"}, "does not use"),
        ({"group": "label"}, "cannot also be"),
        ({"time": "c"}, "no column called"),
    ],
)
def test_invalid_split_raises_input_error(settings, message):
    with pytest.raises(InputError, match=message):
        glassbead.classify(generate_blobs(), **settings)


def test_small_table_is_scored_on_every_row():
    classes = np.arange(80) % 8
    table = {"x": np.random.default_rng(0).normal(classes, 0.3), "y": [f"class {index}" for index in classes]}
    result = glassbead.classify(table, model="tree")
    assert (result.test_rows, result.repeats, result.baseline) == (80, 3, 0.125)
    assert np.trace(result.confusion) / 80 == result.accuracy < 1


def test_score_without_leaking_column_equals_score_of_other_columns():
    table = generate_blobs(60)
    table = {"sound": [{"cat": "meow", "dog": "woof"}[label] for label in table["label"]], **table}
    expected = glassbead.classify(table, model="linear", x=["a", "b"]).accuracy
    assert glassbead.classify(table, model="linear").without_giveaways["accuracy"] == expected < 1
    area, noise = np.random.default_rng(0).uniform(30, 90, (2, 60))
    table = {"area": area, "tax": 0.2 * (3 * area + noise), "price": 3 * area + noise}
    result, expected = glassbead.fit(table, model="linear"), glassbead.fit(table, model="linear", x=["area"])
    assert result.giveaways == ["tax"]
    assert result.without_giveaways["held_out"] == expected.held_out
    assert "Without it" in repr(result)


def test_gap_in_a_category_drops_no_row():
    area = np.arange(40.0) + 50
    garage = ["attached", "detached", "attached", "detached", "NA"] * 8
    table = {"area": area, "garage": garage, "price": 3 * area + 200 * (np.array(garage) != "NA")}
    result = glassbead.fit(table, at=["area=100", "garage=NA"])
    assert (result.rows, result.at["prediction"]) == (40, pytest.approx(300))


@pytest.mark.parametrize("function", [glassbead.fit, glassbead.classify])
def test_guessed_target_is_named_in_the_first_line(function):
    table = {"x": [1.5, 2, 3, 4.5] * 2, "size": [1, 1, 2, 2] * 2}
    assert repr(function(table, model="linear")).startswith("Predicting size: a guess")
    assert "a guess" not in repr(function(table, model="linear", y="size"))


@pytest.mark.slow
def test_result_is_independent_of_worker_count():
    results = [glassbead.classify(generate_blobs(340, separation=1), workers=count) for count in (1, 3, 8)]
    assert len({(repr(result), str(result.compared), result.export("js")) for result in results}) == 1


def test_addresses_and_one_off_codes_stay_out_of_the_model():
    names = ["ann", "bob", "eve", "max", "zoe", "kim", "lee", "sam"]
    records = [
        {
            "email": f"{names[index % 8]}.{names[index // 8]}@example.org",
            "note": f"please {['refund', 'repair'][index % 2]} order QX{7000 + index} for buyer@shop.example",
            "team": ["billing", "support"][index % 2],
        }
        for index in range(64)
    ]
    result = glassbead.classify(records, model="linear")
    with pytest.warns(PrivacyWarning, match="words from note"):
        source = result.export("js").lower()
    assert result.columns == ["note"]
    # The table's words are string literals. The text encoder's public vocabulary is one long string.
    assert '"refund"' in source
    assert not any(f'"{word}' in source for word in ("qx70", "buyer", "zoe"))
    assert b"qx70" not in pack_archive(result.trained.to_archive())


def test_one_off_code_in_a_category_stays_out_of_the_linear_equation():
    vouchers = ["none", "staff"] * 20 + ["QX7001", "buyer@shop.example"]
    prices = [10 + 5 * (voucher == "staff") + index % 3 for index, voucher in enumerate(vouchers)]
    source = glassbead.fit({"voucher": vouchers, "price": prices}, model="linear").export("js")
    assert "staff" in source and "QX7001" not in source and "buyer" not in source


@pytest.mark.parametrize(("start", "expected_split"), [(1949, "time"), (0, "random")])
def test_column_named_time_orders_the_rows_only_if_it_holds_years(start, expected_split):
    table = {"time": start + np.arange(60) / 12, "value": np.random.default_rng(0).normal(size=60)}
    assert glassbead.fit(table, model="linear").split == expected_split
