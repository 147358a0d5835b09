"""The scikit-learn estimators, and `classify(X, y)` and `fit(X, y)`."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import glassbead
from tests.support import run_export

ROW_COUNT = 120


def generate_matrix():
    matrix = np.random.default_rng(0).normal(size=(ROW_COUNT, 3))
    return matrix, matrix @ [2.0, -1.0, 0.0] + 5


def generate_frame(library):
    """Return made-up columns of every kind with missing values, and the class that the text gives away."""
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=ROW_COUNT)
    frame = pd.DataFrame(
        {
            "size": rng.normal(classes),
            "town": pd.Categorical(rng.choice(["a", "b", "c"], ROW_COUNT)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(99, size=ROW_COUNT), "D"),
            "note": [f"a {['bad', 'good'][value]} time in room {rng.integers(60)}" for value in classes],
        },
        index=pd.Index(range(ROW_COUNT, 0, -1), name="key"),
    )
    for index in range(4):
        frame.iloc[index, index] = None
    if library == "polars":
        columns = frame.astype(object).where(frame.notna(), None).to_dict("list")
        frame = pl.DataFrame(columns).with_columns(
            pl.col("town").cast(pl.Categorical), pl.col("day").dt.date()
        )
    return frame, classes


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [glassbead.Classifier("tree"), glassbead.Regressor("linear")], ids=repr)
def test_estimator_checks_pass(estimator):
    results = check_estimator(estimator)
    # scikit-learn skips this check for its own estimators too, unless SCIPY_ARRAY_API is set.
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {
        "check_array_api_input"
    }
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_linear_regressor_matches_scikit_learn():
    matrix, target = generate_matrix()
    matrix[:, 0] = np.arange(ROW_COUNT)  # a feature, though it looks like a row number
    expected = LinearRegression().fit(matrix, target).predict(matrix)
    assert glassbead.Regressor("linear").fit(matrix, target).predict(matrix) == pytest.approx(expected)


def test_pipeline_grid_search_and_cross_validation():
    matrix, target = generate_matrix()
    pipeline = make_pipeline(StandardScaler(), glassbead.Classifier("tree"))
    search = GridSearchCV(
        pipeline, {"classifier__depth": np.array([1, 4])}, cv=2, scoring="roc_auc", error_score="raise"
    )
    assert search.fit(matrix, target > 5).best_params_ == {"classifier__depth": 4}
    assert cross_val_score(glassbead.Regressor("linear"), matrix, target, cv=2) == pytest.approx(1)


def test_sparse_output_of_a_transformer_is_accepted():
    frame, _ = generate_frame("pandas")
    encoder = make_column_transformer((OneHotEncoder(), ["town"]), sparse_threshold=1)
    target = frame["town"] == "a"
    assert make_pipeline(encoder, glassbead.Classifier("linear")).fit(frame, target).score(frame, target) == 1


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frame_with_every_kind_of_column(library, tmp_path):
    frame, classes = generate_frame(library)
    classifier = glassbead.Classifier("linear", words_only=True).fit(frame, classes)
    assert classifier.model_.get_input_kinds() == {
        "size": "number",
        "town": "category",
        "day": "date",
        "note": "text",
    }
    assert classifier.score(frame, classes) > 0.97
    restored = pickle.loads(pickle.dumps(classifier))
    assert restored.predict_proba(frame[:1]) == pytest.approx(classifier.predict_proba(frame)[:1])
    classifier.save(tmp_path / "model.npz")
    assert glassbead.load(tmp_path / "model.npz").predict(frame) == classifier.predict(frame).tolist()
    regressor = glassbead.Regressor("boosting", rounds=40, words_only=True).fit(frame, 10.0 * classes)
    assert regressor.score(frame, 10.0 * classes) > 0.8


@pytest.mark.parametrize(
    "labels", [[False, True], [10, 9], [1.0, 2.0], ["1", "0"], ["NA", "na"], ["", "b"]], ids=str
)
def test_labels_keep_their_type(labels, tmp_path):
    matrix, target = generate_matrix()
    expected = np.array(labels)[(target > 5).astype(int)]
    classifier = glassbead.Classifier("tree").fit(matrix, expected)
    actual = classifier.predict(matrix)
    assert actual.dtype == expected.dtype and (actual == expected).mean() > 0.85
    row = {f"column {index + 1}": value for index, value in enumerate(matrix[0].tolist())}
    (exported,) = run_export(classifier.export("py"), "py", "predict", [[row]], tmp_path)
    assert exported == actual[0] and type(exported) is type(labels[0])


def test_nullable_labels_keep_their_type_and_missing_ones_raise():
    matrix, target = generate_matrix()
    labels = pd.Series(target > 5).astype("Int64")
    assert glassbead.Classifier("tree").fit(matrix, labels).predict(matrix).dtype == np.int64
    with pytest.raises(glassbead.InputError, match="no missing values; got 1"):
        glassbead.Classifier("tree").fit(matrix, [None, *labels[1:].astype(str)])


def test_result_predicts_from_unnamed_values_as_it_learnt_from_them():
    colours, labels = ["red", "blue"] * 20, [0, 1] * 20
    assert glassbead.classify(colours, labels, model="tree").predict(["blue", "red"]) == [1, 0]
    rows = [[index % 3, colour] for index, colour in enumerate(colours)]
    result = glassbead.classify(rows, labels, model="tree")
    assert result.predict([[0, "blue"], [None, "red"]]) == [1, 0]
    assert result.predict([0, "blue"]) == result.predict({"column 1": 0, "column 2": "blue"}) == 1


def test_unreadable_cell_raises():
    frame, classes = generate_frame("pandas")
    classifier = glassbead.Classifier("linear").fit(frame[["size"]], classes)
    with pytest.raises(glassbead.InputError, match="huge"):
        classifier.predict(pd.DataFrame({"size": [1.0, "huge"]}))


@pytest.mark.parametrize("convert", [np.asarray, np.ndarray.tolist, pd.DataFrame, pl.DataFrame])
def test_calls_take_features_and_target_separately(convert):
    matrix, target = generate_matrix()
    features, labels = convert(matrix), np.where(target > 5, "high", "low")
    assert glassbead.fit(features, target.tolist(), model="linear").predict(features) == pytest.approx(target)
    result = glassbead.classify(features, pd.Series(labels, name="level"), model="linear")
    assert (result.target, result.rows) == ("level", ROW_COUNT)
    assert (result.predict(features) == labels).mean() > 0.95


def test_target_may_be_a_keyword_a_name_or_a_frame():
    columns = {"x": [1, 2, 3, 4], "height": [3, 5, 7, 9]}
    results = [
        glassbead.fit(columns, "height"),
        glassbead.fit(columns["x"], y=columns["height"]),
        glassbead.fit({"x": columns["x"]}, pd.DataFrame(columns)[["height"]]),
        glassbead.fit({"target": columns["x"]}, pl.Series(columns["height"])),
    ]
    assert [result.parameters[1]["value"] for result in results] == pytest.approx([2] * 4)


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (([[1], [2], [3]], [1, 2]), {}, "same number of rows; got 3 and 2"),
        (([[1], [2]], [[1, 2], [3, 4]]), {}, "one value for each row"),
        (([[1], [2, 3]], [1, 2]), {}, "rows of equal length"),
        (([[1], [2]], [1, 2]), {"y": "a"}, "passed twice"),
        ((None, [1, 2]), {}, "features first"),
        (({"a": [1, 2], "b": [3, 4]}, pd.Series([3, 4], name="b")), {}, "also has y's column"),
    ],
)
def test_bad_features_or_target_raise_input_error(arguments, settings, message):
    with pytest.raises(glassbead.InputError, match=message):
        glassbead.fit(*arguments, **settings)


def test_scikit_learn_is_optional_and_import_is_lazy():
    script = """if True:
        import sys
        sys.modules["sklearn"] = None
        import glassbead
        assert "numpy" not in sys.modules
        from glassbead import *
        assert round(fit([1, 2, 3], [2, 4, 6]).predict([[4]])[0]) == 8
        glassbead.Classifier
    """
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install scikit-learn" in process.stderr.splitlines()[-1]
