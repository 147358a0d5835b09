"""Workbooks, JSON and Python objects."""

import datetime
import io
import json
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pytest

from glassbead.errors import InputError
from glassbead.inputs.table_reader import convert_to_table
from tests.inputs.table_support import build_workbook, get_cells_by_name, read_content, serialise_workbook

RECORDS = [{"x": 1.309, "pet": "cat"}, {"x": None, "pet": "dog"}]
EXPECTED = {"x": ["1.309", ""], "pet": ["cat", "dog"]}


def test_workbook_uses_text_parsing_rules():
    rows = [
        [],
        [None, "Made-up sales"],
        [None, "day", "price", "typed", "code", "paid"],
        [None, datetime.date(2024, 1, 2), 1.309, "2,5", "007", True],
        [None, datetime.date(2024, 2, 1), "#N/A", 1.309, 12, False],
        [None, "Total", 1.309],
    ]
    table = read_content(serialise_workbook(build_workbook(Sales=rows)))
    assert get_cells_by_name(table) == {
        "day": ["2024-01-02", "2024-02-01"],
        "price": ["1.309", ""],
        "typed": ["2.5", "1.309"],
        "code": ["007", "12"],
        "paid": ["true", "false"],
    }
    assert "row 2" in table.notes[0]
    assert read_content(serialise_workbook(build_workbook(Sales=rows)), header_row=4).names[1] == "1.309"


def test_sheet_selection():
    data = serialise_workbook(
        build_workbook(Empty=[], Notes=[["a", "b"], ["c", "d"]], May=[["x", "y"], [1, 2]], June=[["z"], [3]])
    )
    table = read_content(data)
    assert (table.names, table.sheets) == (["x", "y"], ["Empty", "Notes", "May", "June"])
    assert "June" in table.notes[0]
    assert read_content(data, sheet="june").names == read_content(data, sheet=4).names == ["z"]
    with pytest.raises(InputError, match="no sheet called") as error_info:
        read_content(data, sheet="July")
    assert {"sheet": "June"} in error_info.value.suggested_fixes.values()


def test_vertically_merged_cells_fill_each_row():
    book = build_workbook(Data=[["pet", "n"], ["cat", 1], [None, 2], [None, 3]])
    book["Data"].merge_cells("A2:A3")
    assert read_content(serialise_workbook(book)).column("pet").cells() == ["cat", "cat", ""]


def test_rejects_corrupt_empty_and_oversized_workbooks():
    book = build_workbook(Data=[["x"], [1]])
    for corrupt_data in (serialise_workbook(book)[:900], b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(InputError, match="cannot be opened"):
            read_content(corrupt_data)
    with pytest.raises(InputError, match="empty"):
        read_content(serialise_workbook(build_workbook(Data=[])))
    book["Data"]["CV600000"].number_format = "0.0"
    assert read_content(serialise_workbook(book)).rows == 1
    book["Data"]["CV600000"] = 1
    with pytest.raises(InputError, match="cells far outside"):
        read_content(serialise_workbook(book))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        "\n".join(map(json.dumps, RECORDS)) + "\n",
        f"```json\n// made up\n{json.dumps(RECORDS)}\n```",
        json.dumps({"count": 2, "data": RECORDS}),
        json.dumps({"ok": True, "result": {"records": RECORDS}}),
        json.dumps({"x": [1.309, None], "pet": ["cat", "dog"]}),
        json.dumps({"x": {"0": 1.309, "1": None}, "pet": {"0": "cat", "1": "dog"}}),
        json.dumps({"columns": ["x", "pet"], "index": [0, 1], "data": [[1.309, "cat"], [None, "dog"]]}),
        json.dumps([["x", "pet"], [1.309, "cat"], [None, "dog"]]),
        '[{"x": "1.309", "pet": "cat"}, {"pet": "dog"}]',
    ],
)
def test_json_layouts(text):
    assert (
        get_cells_by_name(read_content(text))
        == get_cells_by_name(read_content(text.encode("utf-16")))
        == EXPECTED
    )


def test_nested_json_and_long_integers():
    table = read_content('[{"id": 1234567890123456789, "at": {"town": "Oslo"}, "tags": ["a", "b"]}]')
    assert get_cells_by_name(table) == {
        "id": ["1234567890123456789"],
        "at.town": ["Oslo"],
        "tags": ['["a", "b"]'],
    }
    assert read_content(json.dumps([{"a": '\\"' + "[" * 99}])).rows == 1
    assert read_content("[a],[b]\n1,2").names == ["[a]", "[b]"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"x": 1},\n{"x": }]', "line 2"),
        ("[]", "no table"),
        ('[{"x": 1}, 2]', "records in only 1"),
        ('{"x": [1], "y": [1, 2]}', "differ in length"),
        ("[" * 100_000, "limit of 50"),
        ("[" + '{"a":' * 60 + "1" + "}" * 60 + "]", "limit of 50"),
    ],
    ids=lambda text: text[:12],
)
def test_rejects_invalid_json(text, message):
    with pytest.raises(InputError, match=message):
        read_content(text)


def test_python_objects(tmp_path):
    (tmp_path / "pets.csv").write_text("x,pet\n1.309,cat\n,dog")
    Pet = namedtuple("Pet", "x pet")
    for source in (
        RECORDS,
        iter(RECORDS),
        [Pet(Decimal("1.309"), "cat"), Pet(np.nan, "dog")],
        {"x": np.array([1.309, np.nan]), "pet": np.array(["cat", "dog"])},
        np.array([(1.309, "cat"), (np.nan, "dog")], [("x", float), ("pet", "U3")]),
        tmp_path / "pets.csv",
        io.StringIO("x,pet\n1.309,cat\n,dog"),
    ):
        assert get_cells_by_name(convert_to_table(source)) == EXPECTED
    assert get_cells_by_name(convert_to_table(np.eye(2))) == {"column 1": ["1", "0"], "column 2": ["0", "1"]}
    assert convert_to_table({"day": np.array(["2024-01-31", "NaT"], "M8[ns]")}).column("day").cells() == [
        "2024-01-31",
        "",
    ]
    assert convert_to_table([{"x": None}, {"x": ""}]).rows == 2


def test_infinity_is_missing_with_note():
    table = convert_to_table({"x": np.array([1, np.inf])})
    assert (table.column("x").cells(), "inf" in table.notes[0]) == (["1", ""], True)


@pytest.mark.parametrize("source", [5, None, [], np.zeros((2, 2, 2)), "no such file.csv"], ids=repr)
def test_rejects_non_tabular_sources(source):
    with pytest.raises(InputError):
        convert_to_table(source)


def test_pandas_data_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {
            "n": pandas.array([1, None], "Int64"),
            "pet": pandas.Categorical(["cat", None]),
            "day": pandas.to_datetime(["2024-01-31 01:00+01:00", None]),
        }
    ).set_axis([7, 3])
    assert get_cells_by_name(convert_to_table(frame)) == {
        "n": ["1", ""],
        "pet": ["cat", ""],
        "day": ["2024-01-31", ""],
    }
