"""Layouts that other programs export: header blocks, totals, stacked tables, formulas, HTML and durations."""

import datetime

import numpy as np
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from glassbead.errors import InputError
from tests.inputs.table_support import build_workbook, get_cells_by_name, read_content, serialise_workbook

DATED_ROWS = "".join(f"2024-05-0{day},{10 * day},{day}\n" for day in range(1, 6))


@pytest.mark.parametrize(
    "block",
    [
        'Start Date,Duration,How many cups?\n"{""Id"":""start""}","{""Id"":""time""}","{""Id"":""Q1""}"\n',
        "Unit,000 Hours,000 Hours\nCollection Month,3,3\nNo. Obs,5,5\nSeries ID,A111K,A222L\n",
        "Series ID,A111K,A222L\nNo. Obs,5,5\n",
    ],
)
def test_header_block_is_not_data(block):
    table = read_content(f"StartDate,Duration,Q1\n{block}{DATED_ROWS}")
    assert (table.rows, table.column("Duration").values.sum()) == (5, 150)


@pytest.mark.parametrize("first_row", ["Ann,absent,absent", "Ann,absent,ill"])
def test_first_row_with_words_is_data(first_row):
    assert read_content(f"name,a,b\n{first_row}\n" + "Bo,1,2\nCy,3,4\n" * 4).rows == 9


@pytest.mark.parametrize(
    ("text", "row_count"),
    [
        (f"day,a,b\n{DATED_ROWS}\nEUR total,,15\n", 5),
        (f"day,a,b\n{DATED_ROWS},150,\n", 5),
        ("region,sales\nNorth,120\nSouth,75\nEast,31\nWorld,226\n", 3),
        ("region;sales\nNorth;1.200,5\nSouth;-75,25\nEast;31\nΣύνολο;1.156,25\n", 3),
        ("a,b\n11,5\n20,7\n32,9\n63,21\n", 3),
        ("name,n\na,1\nb,2\nc,3\nd,6\n", 4),
        ("name,n\na,100\nb,200\nc,300\na,600\n", 4),
        ("x,y\n1,1\n2,2\n3,4\n4,7\n", 4),
        (f"day,a,b\n{DATED_ROWS}2024-05-06,150,15\n", 6),
    ],
)
def test_last_row_is_total_unless_sum_is_coincidence(text, row_count):
    assert read_content(text).rows == row_count


@pytest.mark.parametrize("is_small_table_first", [True, False])
def test_adjacent_tables_are_separated(is_small_table_first):
    tables = ["month,year\n1,2018\n2,2007\n3,2009\n", f"day,a,b\n{DATED_ROWS}"]
    table = read_content("Site: hilltop\n" + "".join(tables if is_small_table_first else tables[::-1]))
    assert (table.names, table.rows, table.column("a").values.sum()) == (["day", "a", "b"], 5, 150)


def test_text_formulas_are_unwrapped():
    table = read_content('="code",="fee",name\n="0017",="1.50",="Lee, Ann"\n"=""0027""",="2.50",=""\n')
    assert get_cells_by_name(table) == {
        "code": ["0017", "0027"],
        "fee": ["1.5", "2.5"],
        "name": ["Lee, Ann", ""],
    }


@pytest.mark.parametrize(
    "cells", [["red", "blue", "pink", "blue;green", "red;pink", "red;green"], ["a|b", "b|c", "c|a", "a"]]
)
def test_multiple_choice_answers_are_one_column(cells):
    assert get_cells_by_name(read_content("\n".join(["colour", *cells]))) == {"colour": cells}


def test_html_fragment_is_read():
    table = read_content(
        "<div><table><tr><td>Menu</td></tr></table><table>\n<tr><th>Shop<th>Net<br>amount\n"
        "<tr><td rowspan=2><b>A &amp; B</b></td><td>1,010.5</td></tr><tr><td>20</td></tr></table></div>"
    )
    assert get_cells_by_name(table) == {"Shop": ["A & B", "A & B"], "Net amount": ["1010.5", "20"]}
    with pytest.raises(InputError, match="a document, not a table"):
        read_content("<div>\n<p>Sign in</p>\n</div>")
    assert read_content("<DATE>,<OPEN>\n2024-01-02,1\n").names == ["<DATE>", "<OPEN>"]


@pytest.mark.parametrize("last_value", [2, 1e12])
def test_workbook_durations_are_seconds(last_value):
    book = build_workbook(Data=[["n", "time"], [1, 0.25], [2, 1.5], [3, last_value]])
    for row in (2, 3, 4):
        book["Data"].cell(row, 2).number_format = "[h]:mm"
    values = read_content(serialise_workbook(book)).column("time").values
    np.testing.assert_array_equal(values, [21_600, 129_600, 172_800 if last_value == 2 else last_value])


def test_serial_dates_follow_1904_origin():
    day = datetime.date(2024, 1, 31)
    book = build_workbook(Data=[["date", "end"], [(day - datetime.date(1904, 1, 1)).days, day]])
    book.epoch = CALENDAR_MAC_1904
    table = read_content(serialise_workbook(book))
    assert get_cells_by_name(table) == {"date": ["2024-01-31"], "end": ["2024-01-31"]}
