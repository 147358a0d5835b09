import csv
import io
import pickle

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.classify import create_task
from glassbead.tasks.classify.settings import ClassifySettings
from tests.models.learner_support import generate_blobs
from tests.support import run_command, run_command_json

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("example", ["circles", "xor", "spirals"])
def test_network_outperforms_linear_model_on_nonlinear_example(example):
    assert glassbead.classify(example=example, model="linear").accuracy < 0.78
    assert glassbead.classify(example=example, model="network").accuracy > 0.95


def test_auto_rejects_linear_model_on_xor_and_gives_reason():
    result = glassbead.classify(example="xor")
    assert result.model != "linear"
    assert "cross-validat" in result.reason
    assert "no straight line" in repr(glassbead.classify(example="xor", model="linear"))


def test_metrics_match_scikit_learn():
    from sklearn import metrics

    task = create_task(ClassifySettings(example="penguins", model="tree", rounds=2), TaskInputs())
    while not task.done:
        task.step()
    table, result = pickle.loads(pickle.dumps(task.get_data_table())), task.get_result()
    test_rows = [
        dict(zip(table.header, row, strict=True)) for row in table.iterate_rows() if row[-1] == "testing"
    ]
    labels, predictions = [row["species"] for row in test_rows], [row["prediction"] for row in test_rows]
    assert result["accuracy"] == metrics.accuracy_score(labels, predictions) < 1
    assert result["confusion"] == metrics.confusion_matrix(labels, predictions).tolist()
    assert (
        list(result["precision"].values())
        == metrics.precision_score(labels, predictions, average=None).tolist()
    )
    assert list(result["recall"].values()) == metrics.recall_score(labels, predictions, average=None).tolist()
    assert result["baseline"] == labels.count("Adelie") / len(labels)
    species = task.column_selection.table.column("species").cells()
    assert all(species[error["row"] - 1] == error["label"] for error in result["worst"])


@pytest.mark.parametrize("is_low_cardinality", [False, True])
def test_duplicate_rows_do_not_inflate_accuracy(is_low_cardinality):
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 4, (8, 200)) if is_low_cardinality else rng.normal(size=(8, 200))
    table = {f"x{index}": np.tile(column, 6) for index, column in enumerate(noise)}
    table["id"] = np.arange(1200) % (200 if is_low_cardinality else 1200)
    table["label"] = np.tile(rng.choice(["yes", "no"], 200), 6)
    result = glassbead.classify(table, model="boosting", rounds=60)
    assert result.accuracy < 0.7
    assert result.test_rows <= 200
    assert result.left_out == {"id": "an identifier"}
    assert any("duplicate" in note for note in result.notes)


@pytest.mark.parametrize("name", ["id", "customer"])
@pytest.mark.parametrize("template", ["{}", "C-{:04}"])
def test_identifier_is_excluded_and_reported(name, template):
    table = {name: [template.format(row) for row in range(200)], **generate_blobs()}
    result = glassbead.classify(table, model="linear")
    assert result.columns == ["a", "b"]
    assert f"Left out as an identifier: {name}." in result.notes
    assert result.predict({"b": 0, "a": 3}) == "dog"


@pytest.mark.parametrize("leak", [{"cat": "meow", "dog": "woof"}.get, {"dog": 12.5}.get, "shifted"])
def test_target_leak_is_reported(leak):
    table = generate_blobs()
    shifted = [b / 10 + (label == "dog") for b, label in zip(table["b"], table["label"], strict=True)]
    table = {"sound": shifted if leak == "shifted" else [*map(leak, table["label"])], **table}
    result = glassbead.classify(table, model="linear")
    assert result.giveaways == ["sound"]
    assert "gives the answer away" in repr(result)


def test_single_row_class_is_trained_and_reported_as_untested():
    extra_row = {"a": 9, "b": 9, "label": "eel"}
    result = glassbead.classify(
        {name: [*cells, extra_row[name]] for name, cells in generate_blobs(20).items()}
    )
    assert result.classes == ["cat", "dog", "eel"]
    assert any("eel has one row and cannot be tested" in note for note in result.notes)


def test_label_spellings_are_merged_and_unlabelled_rows_dropped():
    table = generate_blobs()
    table["label"][:5] = " Cat", "DOG ", "cat ", "Dog", ""
    result = glassbead.classify(table, model="linear")
    assert (result.classes, result.rows) == (["cat", "dog"], 199)


def test_short_labels_are_merged_unless_exact_labels():
    table = {**generate_blobs(), "label": ["N", "Y"] * 98 + ["n", "y"] * 2}
    assert glassbead.classify(table, model="linear").classes == ["N", "Y"]
    assert len(glassbead.classify(table, model="linear", exact_labels=True).classes) == 4


def test_class_imbalance_is_reported_and_balance_raises_recall():
    rng = np.random.default_rng(0)
    is_fraud = rng.random(6000) < 0.05
    table = {"a": rng.normal(1.2 * is_fraud), "label": np.where(is_fraud, "fraud", "fine")}
    unbalanced = glassbead.classify(table, model="boosting")
    balanced = glassbead.classify(table, model="boosting", balance=True)
    assert "unbalanced" in repr(unbalanced)
    assert unbalanced.recall["fraud"] < 0.3 < 0.55 < balanced.recall["fraud"]


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ({"a": [1, 2, 3], "label": ["cat", "cat", "Cat"]}, {}, "only one class"),
        ({"c": list("xyxy"), "label": ["cat"] * 4}, {}, "only one class"),
        ({"label": ["cat", "dog"] * 5}, {}, "no input column"),
        ({"a": np.arange(50) / 7, "b": np.arange(50) / 3}, {}, "use Fit"),
        (generate_blobs(), {"y": "a"}, "too many to be classes"),
        (generate_blobs(), {"y": "lable"}, "a, b and label"),
        (generate_blobs(), {"x": ["a", "LABEL"]}, "cannot also be an input"),
        (generate_blobs(), {"at": ["c=1"]}, "a, b"),
        ({"a": [1, 2], "label": [None, None]}, {}, "empty"),
    ],
)
def test_invalid_input_raises_input_error(table, settings, message):
    with pytest.raises(InputError, match=message):
        glassbead.classify(table, **settings)


@pytest.mark.parametrize("settings", [{"rounds": 3}, {"model": "tree", "layers": "4"}, {"depth": 2}])
def test_inapplicable_setting_is_rejected(settings):
    with pytest.raises(InputError, match="has no setting for"):
        glassbead.classify(**settings)


def test_command_saves_model_that_predicts_second_file(tmp_path):
    rows = zip(*generate_blobs(separation=5).values(), strict=True)
    text = "\n".join(";".join(map(str, row)).replace(".", ",") for row in rows)
    model_path = tmp_path / "model.npz"
    result = run_command_json(
        "classify", "-", "--model", "tree", "--save", model_path, stdin=f"a;b;label\n{text}"
    )
    assert (result["model"], result["rows"]) == ("tree", 200)
    assert result["accuracy"] > 0.9 > 0.6 > result["baseline"]
    output = run_command("predict", model_path, "-", stdin="name,B,a\nRex,0,6\nTom,,-1\n").stdout
    dog_row, cat_row = csv.DictReader(io.StringIO(output))
    assert (dog_row["prediction"], cat_row["prediction"]) == ("dog", "cat")
    assert float(dog_row["probability of dog"]) > 0.9
