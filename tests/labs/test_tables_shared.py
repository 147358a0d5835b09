"""The reader's settings, its preview, and `glassbead table`."""

from glassbead.inputs.file import File
from glassbead.labs.tables import build_table_preview
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.tables import TableSettings, load_table, to_data_table
from tests.inputs.table_support import read_content
from tests.support import run_command, run_command_json


def test_table_is_cached_until_reader_settings_change():
    inputs = TaskInputs({"file": [File("a.csv", b"5,6\n1,2")], "second": [File("b.csv", b"Title\nx,y\n1,2")]})
    table = load_table(inputs, TableSettings())
    assert load_table(inputs, TableSettings(seed=3)) is table
    assert load_table(inputs, TableSettings(header_row=1)).names == ["5", "6"]
    assert load_table(inputs, TableSettings(header_row=1), "second").names == ["x", "y"]
    assert load_table(TaskInputs(), TableSettings()) is None
    assert load_table(TaskInputs(objects={"file": {"z": [1]}}), TableSettings()).names == ["z"]


def test_secondary_table_uses_overrides_only_when_required():
    settings = TableSettings(decimal="comma", date_order="day-first")
    inputs = TaskInputs(
        {
            "unambiguous": [File("a.csv", b"x,y\n1.309,2.5")],
            "ambiguous": [File("b.csv", b"x;y\n1.309;1/2/2024")],
        }
    )
    assert list(to_data_table(load_table(inputs, settings, "unambiguous")).iterate_rows()) == [(1.309, 2.5)]
    assert list(to_data_table(load_table(inputs, settings, "ambiguous")).iterate_rows()) == [
        (1309, "2024-02-01")
    ]


def test_data_table_preserves_unparsed_cells_and_long_integers():
    table = read_content(
        "code;n;day;pet\n007;1,5;31.01.2024;cat\n8;-2;;\n9;lots;01.02.2024;dog\n1;1234567890123456789;;cat\n"
    )
    data_table = to_data_table(table)
    assert data_table.header == ["code", "n", "day", "pet"]
    assert [list(map(repr, row)) for row in data_table.iterate_rows()] == [
        ["'007'", "1.5", "'2024-01-31'", "'cat'"],
        ["'8'", "-2", "None", "None"],
        ["'9'", "'lots'", "'2024-02-01'", "'dog'"],
        ["'1'", "1234567890123456789", "None", "'cat'"],
    ]


def test_preview_describes_inferred_format():
    view = build_table_preview(
        read_content("A title\nTag;Regen\n31.01.2024;3,5\n01.02.2024;n/a".encode("utf-16"))
    )
    text = " ".join(child.text for child in view.views if hasattr(child, "text"))
    for expected in ("2 rows", "UTF-16", "semicolons", "comma", "day first", "n/a", "A title"):
        assert expected in text
    assert not view.collapsed
    assert build_table_preview(read_content("x,y\n1,2")).collapsed


def test_command_reports_ambiguity_and_accepts_flag():
    text = "day;rain\n01/02/2024;3,5\n02/03/2024;n/a\n"
    process = run_command("table", "-", stdin=text)
    assert process.returncode == 2
    assert "--day-first" in process.stderr
    result = run_command_json("table", "-", "--day-first", stdin=text)
    assert result["columns"][1] == {"name": "rain", "kind": "number", "missing": 1, "sum": 3.5}
    output = run_command("table", "-", "--month-first", "--csv", stdin=text).stdout
    assert output.split() == ["day,rain", "2024-01-02,3.5", "2024-02-03,"]
