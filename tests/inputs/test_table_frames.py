"""Data frames, series and masked arrays are read as their library means them."""

import datetime

import numpy as np
import pytest

import glassbead
from glassbead.inputs.table_reader import convert_to_table
from tests.inputs.table_support import get_cells_by_name

pandas = pytest.importorskip("pandas")  # WebAssembly has neither
polars = pytest.importorskip("polars")


def read_cells(source):
    return get_cells_by_name(convert_to_table(source))


@pytest.mark.parametrize("library", [pandas, polars])
def test_series_is_one_column(library):
    values = ["sun", "rain", "sun", "sun"]
    series = library.DataFrame({"sky": values})["sky"]
    assert read_cells(series) == {"sky": values}
    assert str(glassbead.chance(series)) == str(glassbead.chance({"sky": values}))


def test_frame_row_is_one_record():
    frame = pandas.DataFrame({"a": [1], "b": [2]})
    assert read_cells(frame.iloc[0]) == {"a": ["1"], "b": ["2"]}


def test_categorical_numbers_are_labels():
    values = pandas.Categorical([1, 2, None])
    for source in (values, {"v": values}, pandas.DataFrame({"v": values}), pandas.Series(values)):
        (column,) = convert_to_table(source).columns
        assert (column.kind, column.cells()) == ("category", ["1", "2", ""])
    assert convert_to_table({"v": values}, kind="v=number").column("v").kind == "number"


def test_named_or_date_index_is_column():
    frame = pandas.DataFrame({"v": [1, 2]}, pandas.date_range("2024-01-01", periods=2))
    assert read_cells(frame) == {"date": ["2024-01-01", "2024-01-02"], "v": ["1", "2"]}
    assert read_cells(frame.set_axis(pandas.Index(["a", "b"], name="shop")))["shop"] == ["a", "b"]
    assert list(frame.columns) == ["v"]


def test_column_names_can_be_attribute_names_or_duplicates():
    frame = pandas.DataFrame([[1, 2, 3, 4, 5]], columns=["read", "column_names", "a", "a", 7])
    assert read_cells(frame) == {"read": ["1"], "column_names": ["2"], "a": ["3"], "a 2": ["4"], "7": ["5"]}


def test_masked_values_are_missing():
    assert read_cells(np.ma.array([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]]))["column 2"] == ["", "4"]
    assert read_cells({"v": np.ma.array(["a", "b"], mask=[1, 0])}) == {"v": ["", "b"]}


def test_durations_are_seconds():
    columns = {"v": [datetime.timedelta(minutes=1.5), None]}
    arrays = {"v": np.array([90_000, "NaT"], "m8[ms]")}
    for source in (columns, arrays, pandas.DataFrame(columns), polars.LazyFrame(columns)):
        assert read_cells(source) == {"v": ["90", ""]}
