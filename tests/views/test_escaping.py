"""Users' text in a spreadsheet, in exported code and in a terminal."""

import csv
import io
import math

import numpy as np
import pytest

from glassbead.export.literals import escape_comment, format_literal
from glassbead.views import Paragraph, TableView
from glassbead.views.csv_writer import write_csv
from glassbead.views.terminal import print_views
from tests.support import run_export

SPECIAL_STRINGS = [
    '"; alert(1); "',
    "</script><!--",
    "*/ x",
    "a\nb\r",
    "\u2028",
    "\\",
    "__proto__",
    "😀",
    '"""',
    "${x}",
]


def round_trip_row(row, **options):
    text = io.StringIO()
    write_csv(text, ["=head"] * len(row), [row], **options)
    return list(csv.reader(io.StringIO(text.getvalue(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =A1", "\t=A1", "-A1", "\r=A1"])
def test_csv_escapes_formulas(text):
    assert round_trip_row([text]) == [["'=head"], [f"'{text}"]]
    assert round_trip_row([text], raw=True)[1] == [text]


def test_csv_leaves_numbers_and_plain_text_unchanged():
    row = [-3, -0.25, np.float32(-1.5), 2.0, math.nan, None, "-4.5", "-1e-05", "+13%", "-", "a=b", "x\ry"]
    assert round_trip_row(row)[1] == [
        "-3",
        "-0.25",
        "-1.5",
        "2",
        "",
        "",
        "-4.5",
        "-1e-05",
        "+13%",
        "-",
        "a=b",
        "x\ry",
    ]


@pytest.mark.parametrize("language", ["js", "py"])
def test_literal_evaluates_to_the_original_value(language, tmp_path):
    value = {text: [text, 0.1, None, True, list(range(60))] for text in SPECIAL_STRINGS}
    comment_text = escape_comment(" ".join(SPECIAL_STRINGS))
    source = {
        "js": f"/* {comment_text} */\n// {comment_text}\nexport const get = () => ({format_literal(value, 'js')});",
        "py": f'"""{comment_text}"""\n# {comment_text}\nget = lambda: {format_literal(value, "py")}',
    }[language]
    assert run_export(source, language, "get", [[]], tmp_path) == [value]
    assert "</script" not in source or language == "py"


def test_terminal_ignores_markup_and_escape_codes():
    text = io.StringIO()
    print_views([Paragraph("[bold]a[/] \x1b[2J"), TableView(["[red]h"], [["[/x] :smile:"]])], text)
    assert all(part in text.getvalue() for part in ("[bold]a[/]", "[red]h", "[/x] :smile:"))
    assert "\x1b" not in text.getvalue()
