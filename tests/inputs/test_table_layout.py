"""Detection of separators, headers and non-data rows."""

import json

import numpy as np
import pytest

from glassbead.errors import InputError
from glassbead.inputs.table_reader import convert_to_table
from glassbead.inputs.tables import options
from tests.inputs.table_support import get_cells_by_name, read_content

EXPECTED_CELLS = {"x": ["1", "3", "5"], "y": ["2.5", "4", "6"]}


def test_published_tables(reference_data):
    for name, expected in json.loads((reference_data / "tables/expected.json").read_text("utf-8")).items():
        table = convert_to_table(reference_data / "tables" / name)
        column = table.column(expected["column"])
        assert (table.rows, len(table.columns)) == (expected["rows"], expected["columns"]), name
        assert (~column.missing_mask).sum() == expected["count"], name
        assert np.nansum(column.values) == pytest.approx(expected["sum"]), name


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2.5\n3,4\n5,6",
        "\ufeffx,y\r\n1,2.5\r\n3,4\r\n5,6\r\n",
        '\ufeff"x","y"\r"1","2.5"\r"3","4"\r"5","6"\r',
        "x,y\r\r\n1,2.5\r\r\n3,4\r\r\n5,6\r\r\n\x1a",
        "x;y\n1;2,5\n3;4\n5;6\n",
        "x\ty\n1\t2,5\n3\t4\n5\t6\n",
        'x,y\n1,"2,5"\n3,4\n5,6\n',
        '"x", "y"\n "1", "2.5" \n3 , 4\n5,6\n',
        "  x    y\n  1  2.5 \n  3    4\n  5    6\n",
        "# x y\n1 2.5\n3 4\n5 6\n",
        "# x,y\n1,2.5\n3,4\n5,6\n",
        "| x | y |\n|---|--:|\n| 1 | 2.5 |\n| 3 | 4 |\n| 5 | 6 |\n",
        "```csv\nx,y\n1,2.5\n3,4\n5,6\n```\n",
        "sep=;\nx;y\n1;2.5\n3;4\n5;6\n",
        ",,,\n,x,y,\n,1,2.5,\n,,,\n,3,4,\n,5,6,\n,,,\n",
        '\n\nx,y\n1,2.5\n  \n"",""\n3,4\n\n5,6\n\n\n',
        "x,y\n1,2.5,\n3,4,,\n5,6,\n",
        "x,y\n\n1,2.5\n\n3,4\n\n5,6\n",
    ],
)
def test_dialects_give_same_table(text):
    assert get_cells_by_name(read_content(text)) == EXPECTED_CELLS


@pytest.mark.parametrize(
    ("text", "expected_note"),
    [
        ("Results\nx,y\n1,2.5\n3,4\n5,6", "Results"),
        ("Results,\n,\nx,y\n1,2.5\n3,4\n5,6", "Results"),
        ("Results, 2024\nx,y\n1,2.5\n3,4\n5,6", "Results"),
        ("Results, by day\n\nx,y\n1,2.5\n3,4\n5,6", "Results"),
        ("# rig 2, Monday, dry, calm\nx;y\n1;2,5\n3;4\n5;6", "rig 2"),
        ("# rig 2, Monday\nx,y\n1,2.5\n3,4\n5,6", "rig 2"),
        ('# a 5" pipe\nx,y\n1,2.5\n3,4\n5,6', "pipe"),
        ("Rig,north\nRows,3\nDay,2024-01-31\n\nx,y\n1,2.5\n3,4\n5,6", "Rig"),
        ("Exported by:,Ann\nRows:,3\nx,y\n1,2.5\n3,4\n5,6", "Exported"),
        ("Size,Size\nx,y\n1,2.5\n3,4\n5,6", "Size"),
        ("Size,\nx,y\n1,2.5\n3,4\n5,6", "Size"),
        ("# note\n" * 120 + "x,y\n1,2.5\n3,4\n5,6", "117 more"),
        ("x,y\ns,kg\n1,2.5\n3,4\n5,6", "units"),
        ("x,y\n-,-\n1,2.5\n3,4\n5,6", "units"),
        ("x,y\n1,2.5\n3,4\nSubtotal,6.5\n5,6", "Subtotal"),
        ("x,y\n,(kg)\n1,2.5\n3,4\n5,6", "units"),
        ("x,y\n1,2.5\nx,y\n3,4\n\nX,Y\n5,6", "lines 3 and 6"),
        ("x,y\n1,2.5\n# paused, briefly\n3,4\n5,6", "paused"),
        ("x,y\n1,2.5\nAfternoon\n3,4\n5,6", "Afternoon"),
        ("x,y\n1,2.5\n3,4\n5,6\nTotal,12.5", "Total"),
        ("x,y\n1,2.5\n3,4\n5,6\n\nTotal,12.5\n\nSource: a survey, by post", "Source"),
        ("x,y\n1,2.5\n3,4\n5,6\n(3 rows)", "3 rows"),
        ("x,y\n1,2.5\n3,4\n5,6\n\np,q\n7,8\n9,10", "another table"),
    ],
)
def test_non_data_rows_are_dropped_with_note(text, expected_note):
    table = read_content(text)
    assert get_cells_by_name(table) == EXPECTED_CELLS
    assert expected_note in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Height (cm, bare feet);Mass (kg, dry, net)\n170;65\n182;80",
            {"Height (cm, bare feet)": ["170", "182"], "Mass (kg, dry, net)": ["65", "80"]},
        ),
        (
            "id,score,score\n1,10,20\n2,30,40",
            {"id": ["1", "2"], "score": ["10", "30"], "score 2": ["20", "40"]},
        ),
        ("a,a,a 2,\n1,2,3,4", {"a": ["1"], "a 3": ["2"], "a 2": ["3"], "column 4": ["4"]}),
        ("id,tags\n1,a;b;c\n2,d;e;f", {"id": ["1", "2"], "tags": ["a;b;c", "d;e;f"]}),
        ("1,2\n3,4", {"column 1": ["1", "3"], "column 2": ["2", "4"]}),
        ("0,1,2\n3,4,5", {"column 1": ["0", "3"], "column 2": ["1", "4"], "column 3": ["2", "5"]}),
        ("1;3,5\n2;0,25", {"column 1": ["1", "2"], "column 2": ["3.5", "0.25"]}),
        ("cat,1\ndog,2", {"column 1": ["cat", "dog"], "column 2": ["1", "2"]}),
        ("cat,?\ndog,2\ncat,3", {"column 1": ["cat", "dog", "cat"], "column 2": ["", "2", "3"]}),
        ("a,u\nb,u\na,v", {"column 1": ["a", "b", "a"], "column 2": ["u", "u", "v"]}),
        ("town,land\nOslo,Norway\nRome,Italy", {"town": ["Oslo", "Rome"], "land": ["Norway", "Italy"]}),
        (
            "Towns\ntown,land\nOslo,Norway\nRome,Italy",
            {"town": ["Oslo", "Rome"], "land": ["Norway", "Italy"]},
        ),
        (
            "land,2019,2020\nPeru,5,6\nChad,7,8",
            {"land": ["Peru", "Chad"], "2019": ["5", "7"], "2020": ["6", "8"]},
        ),
        (
            "a,1990,1995\nb,1991,1999",
            {"column 1": ["a", "b"], "column 2": ["1990", "1991"], "column 3": ["1995", "1999"]},
        ),
        (",0,1\n0,5,6\n1,7,8", {"column 1": ["0", "1"], "0": ["5", "7"], "1": ["6", "8"]}),
        (",v\n0,5\n1,7", {"column 1": ["0", "1"], "v": ["5", "7"]}),
        ('"v"\t"w"\n"1"\t5\t6\n"2"\t7\t8', {"column 1": ["1", "2"], "v": ["5", "7"], "w": ["6", "8"]}),
        ("#,v\n1,5\n2,7", {"#": ["1", "2"], "v": ["5", "7"]}),
        ("# of rooms,v\n1,5\n2,7", {"# of rooms": ["1", "2"], "v": ["5", "7"]}),
        ("Name:,Age:\nAnn,5\nBo,7", {"Name:": ["Ann", "Bo"], "Age:": ["5", "7"]}),
        ("ink,v\n#ff0000,5\n#00ff00,", {"ink": ["#ff0000", "#00ff00"], "v": ["5", ""]}),
        ("x\n1,5\n2,25\n3", {"x": ["1.5", "2.25", "3"]}),
        ("x\n1,5\n2,25", {"x": ["1.5", "2.25"]}),
        ("x\n1 500\n2 250", {"x": ["1500", "2250"]}),
        ("pet name\nMr Tibbs\nOld Tom", {"pet name": ["Mr Tibbs", "Old Tom"]}),
        ("name\nLee, Ann\nDay, Bo", {"name": ["Lee, Ann", "Day, Bo"]}),
        ("cat\ndog\ncat", {"column 1": ["cat", "dog", "cat"]}),
        ('x\n1\n""\n\n3', {"x": ["1", "", "3"]}),
        ("town,2020\nOslo,5\nRome,7", {"town": ["Oslo", "Rome"], "2020": ["5", "7"]}),
        ("who,v\nAnn,2000\nBo,5", {"who": ["Ann", "Bo"], "v": ["2000", "5"]}),
        ("x,y\n1900,2000\n5,6", {"x": ["1900", "5"], "y": ["2000", "6"]}),
        ("land,Size,Size\n,2019,2020\nPeru,5,6", {"land": ["Peru"], "2019": ["5"], "2020": ["6"]}),
        ("x,y\n", {"x": [], "y": []}),
        ("x,y\n1,", {"x": ["1"], "y": [""]}),
        ("x,y,z\n1,2\n3,4,5", {"x": ["1", "3"], "y": ["2", "4"], "z": ["", "5"]}),
        ("x,y\n1,2\n3,4,5\n6,7", {"x": ["1", "3", "6"], "y": ["2", "4", "7"], "column 3": ["", "5", ""]}),
        (
            'part,n\n5" nail,1\n6" nail,2\n"a, b",3',
            {"part": ['5" nail', '6" nail', "a, b"], "n": ["1", "2", "3"]},
        ),
        ('part,n\n"open,1\nshut,2', {"part": ['"open', "shut"], "n": ["1", "2"]}),
        ('say,n\n"a \\"b\\", c",1\nd,2', {"say": ['a "b", c', "d"], "n": ["1", "2"]}),
        ("firm,v\nShell,5\nBP,7\nTotal,9", {"firm": ["Shell", "BP", "Total"], "v": ["5", "7", "9"]}),
        ("firm,v\nShell,5\nBP,7\nTotal,12", {"firm": ["Shell", "BP"], "v": ["5", "7"]}),
        ("who,v\nAnn,5\nBo,7\nCy", {"who": ["Ann", "Bo", "Cy"], "v": ["5", "7", ""]}),
        (
            "who,v\nAnn,absent\nBo,7\nCy,8\nDi,9",
            {"who": ["Ann", "Bo", "Cy", "Di"], "v": ["", "7", "8", "9"]},
        ),
        (
            "who,v,w\nAnn,absent,absent\nBo,7,1\nCy,8,2\nDi,9,3",
            {"who": ["Ann", "Bo", "Cy", "Di"], "v": ["", "7", "8", "9"], "w": ["", "1", "2", "3"]},
        ),
        (
            "land,May,,June,\n,low,high,low,high\nPeru,1,2,3,4",
            {"land": ["Peru"], "May low": ["1"], "May high": ["2"], "June low": ["3"], "June high": ["4"]},
        ),
        (
            "text,label\nit was a very fine day,good\nNote: this one has no label,",
            {"text": ["it was a very fine day", "Note: this one has no label"], "label": ["good", ""]},
        ),
    ],
)
def test_layouts(text, expected):
    assert get_cells_by_name(read_content(text)) == expected


@pytest.mark.parametrize("row", ["Lee, Ann,30", "Ann,1,200"])
def test_unquoted_separator_raises_with_fixes(row):
    text = f"who,age\nBo,5\n{row}\nCy,7\nDi,8"
    with pytest.raises(InputError, match="line 3") as error_info:
        read_content(text)
    table_without_row, table_with_row = (
        read_content(text, **fix) for fix in error_info.value.suggested_fixes.values()
    )
    assert get_cells_by_name(table_without_row) == {"who": ["Bo", "Cy", "Di"], "age": ["5", "7", "8"]}
    assert "line 3" in table_without_row.notes[0]
    assert (table_with_row.rows, len(table_with_row.columns)) == (4, 3)


def test_unquoted_decimal_commas_raise():
    with pytest.raises(InputError, match="4 cells on line 2"):
        read_content("x,y\n1,5,2,5\n3,5,4,5")


def test_layout_overrides():
    assert read_content("a;b,c\n1;2,3", separator="comma").names == ["a;b", "c"]
    assert read_content("a¦b\n1¦2", separator="¦").names == ["a", "b"]
    assert read_content("a,b\nc,d", separator="none").names == ["a,b"]
    assert get_cells_by_name(read_content("5,6\n1,2", header_row=1)) == {"5": ["1"], "6": ["2"]}
    assert get_cells_by_name(read_content('"two\nlines"\n\np,q\n1,2', header_row=4)) == {
        "p": ["1"],
        "q": ["2"],
    }
    assert read_content("a,b\nc,d", header_row=0).rows == 2
    assert read_content("x,y\ns,kg\n1,2\nx,y\n3,4\nTotal,6", keep_rows=True).rows == 5


@pytest.mark.parametrize(
    ("data", "reader_options", "message"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        ("x\n1", {"header_row": 9}, "line 9"),
        ("x\n1", {"header_row": -1}, "header row"),
        ("x\n1", {"separator": "::"}, "one character"),
        ("x\n1", {"decimal": "dash"}, "point or comma"),
        ("x\n1", {"kind": ["y=text"]}, "no column called 'y'"),
        ("x\n1", {"kind": ["x=colour"]}, "number or date"),
        ("x\n1", {"kind": ["x"]}, "COLUMN=KIND"),
        ("x\n1", {"sep": ","}, "separator"),
        ("<!DOCTYPE html><p>Not found", {}, "not a table"),
        (b"\x89PNG\r\n\x1a\n\x00\x81\x8d", {}, "not text"),
        ("x," * 30_000, {}, "limit is 20,000"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_invalid_input_error_messages(data, reader_options, message):
    with pytest.raises(InputError, match=message):
        read_content(data, **reader_options)


def test_cell_limit_counts_padding_of_short_rows(monkeypatch):
    monkeypatch.setattr(options, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="1,000 cells"):
        read_content(",".join(f"c{index}" for index in range(50)) + "\n1,2" * 30)
