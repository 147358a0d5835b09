"""Parsing of numbers, dates, labels and missing values."""

import numpy as np
import pytest

from glassbead.errors import InputError
from glassbead.inputs.table import MISSING_CODE, UNKNOWN_CODE
from glassbead.inputs.table_reader import convert_to_table
from tests.inputs.table_support import get_cells_by_name, read_column, read_content

NAN = float("nan")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3,5", "0,25", "12,0"], [3.5, 0.25, 12]),
        (["4,1E+13", "8,2e-3"], [4.1e13, 8.2e-3]),
        (["-.17", "+.5", "5.", "−2"], [-0.17, 0.5, 5, -2]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["0.125", "1.234"], [0.125, 1.234]),
        (["1 234,5", "1\xa0234", "1\u202f234"], [1234.5, 1234, 1234]),
        (["1'234.5", "1’234"], [1234.5, 1234]),
        (["12%", "-3.5 %"], [12, -3.5]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "$ (6)", "7"], [1200.5, -3, -4, -5, -6, 7]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["12 kg", "3kg", "5-"], [12, 3, -5]),
        (["１２．５", "3"], [12.5, 3]),
        (["1", "n/a", "NULL", "-", "***", "#DIV/0!", "", "?", "None"], [1, *[NAN] * 8]),
        (["1e999", "inf", *"123456789"], [NAN, NAN, *range(1, 10)]),
    ],
)
def test_number_formats(cells, values):
    column = read_column(cells)
    assert column.kind == "number"
    np.testing.assert_array_equal(column.values, values)


def test_ambiguous_decimal_mark_is_inferred_or_raises():
    assert read_column(["1.309", "2.500"], ",").cells() == ["1.309", "2.5"]
    assert read_column(["1,309", "2,500"], ",").cells() == ["1309", "2500"]
    assert read_content("a;b\n1.309;2,5").column("a").cells() == ["1309"]
    assert read_content("a;b\n1.309;2.5").column("a").cells() == ["1.309"]
    assert convert_to_table({"a": ["12.500"], "b": ["2,5"]}).column("a").cells() == ["12500"]
    assert convert_to_table({"a": ["12.500"]}).column("a").cells() == ["12.5"]
    with pytest.raises(InputError, match="Set the decimal mark"):
        read_content('a,b\n12.500,"2,5"')
    for separator in ";\t":
        with pytest.raises(InputError, match=r"“1\.309”.*Set the decimal mark") as error_info:
            read_column(["1.309", "12"], separator)
        results = [
            read_column(["1.309"], separator, **fix).values[0]
            for fix in error_info.value.suggested_fixes.values()
        ]
        assert results == [1.309, 1309]
    with pytest.raises(InputError, match="Set the decimal mark"):
        read_column(["1.5", "2,5", "1,234"])


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2024-01-31",
            "2024/1/31",
            "2024.01.31",
            "31/01/2024",
            "1/31/24",
            "31.1.2024",
            "31.01.24",
            "31-01-2024",
        ),
        *(
            "31 Jan 2024",
            "31-JAN-24",
            "31JAN2024",
            "January 31st, 2024",
            "Wed, 31 Jan 2024",
            "31. Januar 2024",
        ),
        *(
            "31 janv. 2024",
            "31 de enero de 2024",
            "2024年1月31日",
            "2024-01-31T00:00:00Z",
            "1/31/2024 12:00 AM",
        ),
        *("2024-01-31 05:30:00.000+05:30", "2024-01-30T19:00-0500"),
    ],
)
def test_date_formats(text):
    column = read_column([text])
    assert (column.kind, column.cells(), column.values[0]) == ("date", ["2024-01-31"], 19753)


def test_numbers_parse_as_dates_by_column_name_or_kind():
    table = read_content("Start date,date_2,date,price\n45322,20240131,3,45322\n,20240201,45322,45323")
    assert list(get_cells_by_name(table).values()) == [
        ["2024-01-31", ""],
        ["2024-01-31", "2024-02-01"],
        ["3", "45322"],
        ["45322", "45323"],
    ]
    forced_column = read_column(["45322.5", "20240230", "2024-02-01"], kind="v=date")
    assert forced_column.cells() == ["2024-01-31T12:00:00", "", "2024-02-01T00:00:00"]


def test_times_months_and_two_digit_years():
    assert read_column(["1/31/2024 1:05:09 pm", ""]).cells() == ["2024-01-31T13:05:09", ""]
    assert read_column(["1969-12-31 23:59:59.25"]).cells() == ["1969-12-31T23:59:59.250"]
    assert read_column(["2024-02", "Mar 2024"]).cells() == ["2024-02-01", "2024-03-01"]
    assert read_column(["1/21/69", "1/21/68"]).cells() == ["1969-01-21", "2068-01-21"]
    column = read_column(["2023-02-29", "2024-02-29", "2024-03-01", "2024-03-02"])
    assert (column.cells()[:2], column.unparsed_rows.tolist()) == (["", "2024-02-29"], [0])


def test_ambiguous_date_order_is_inferred_or_raises():
    assert read_column(["01/02/2024", "13/02/2024"]).cells()[0] == "2024-02-01"
    assert read_column(["01/02/2024", "02/13/2024"]).cells()[0] == "2024-01-02"
    assert read_column(["01.02.2024"]).cells() == ["2024-02-01"]
    assert read_column(["01/01/2024"]).cells() == ["2024-01-01"]
    assert read_content("a,b\n01/02/2024,02/13/2024").column("a").cells() == ["2024-01-02"]
    with pytest.raises(InputError, match="Set the date order") as error_info:
        read_column(["01/02/2024"])
    results = [
        read_column(["01/02/2024"], **fix).cells() for fix in error_info.value.suggested_fixes.values()
    ]
    assert results == [["2024-02-01"], ["2024-01-02"]]
    with pytest.raises(InputError, match="both orders"):
        read_column(["01/02/2024", "13/02/2024", "02/13/2024"])


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["1234567890123456789", "1234567890123456790"],
        ["DE", "NA", "FR"],
        ["EMEA", "NA", "APAC"],
        ["+", "-"],
        ["None", "Mild", "unknown"],
        ["AA", "Aa", "aa"],
        ["1.2.3", "1.10", "1.1", "2.0.1"],
        ["2024-25", "2023-24"],
        ["$5", "€5"],
        ["0", "1", "2", "0", "1"] * 5 + ["3+"] * 4,
        ["10²", "12:30"],
    ],
)
def test_labels_and_identifiers_are_preserved(cells):
    column = read_column(cells)
    assert (column.kind, column.cells()) == ("category", cells)


def test_missing_markers_in_label_columns():
    assert read_column(["male", "NA", "female", "?"]).cells() == ["male", "", "female", ""]
    assert read_column(["cat", "dog", "nan"]).cells() == ["cat", "dog", ""]
    assert read_column(["YES", "NO", "NA"]).cells() == ["YES", "NO", ""]
    assert read_column(["male", "NA"], not_missing="NA").cells() == ["male", "NA"]
    assert read_column(["DE", "NA"], missing="NA").cells() == ["DE", ""]
    assert read_column(["1", "-999.0", "absent"], missing=[-999, "absent"]).cells() == ["1", "", ""]
    assert read_column(["2024-01-31", "1900-01-01"], missing="1900-01-01").cells() == ["2024-01-31", ""]


def test_label_variants_are_merged_with_note():
    cells = ["Café au lait", "CAFÉ  au lait", "Cafe\u0301\xa0au lait", "Café au lait", "tea"]
    table = read_content("\n".join(["n,v", *(f"1,{cell}" for cell in cells)]))
    assert table.column("v").labels == ["Café au lait", "tea"]
    assert len(read_column(["M", "m", "F", "f"]).labels) == 2
    assert read_column(["North", "North.", "North", "hm", "hm..."]).labels == ["North", "hm", "hm..."]
    assert "CAFÉ" in table.notes[0]
    assert len(read_column(cells, exact_labels=True).labels) == 3


def test_kind_overrides():
    assert read_column(["007", "12"], kind={"V": "number"}).cells() == ["7", "12"]
    assert read_column(["1.50", "2"], kind="v=category").cells() == ["1.50", "2"]
    assert read_column([f"w{index}" for index in range(30)]).kind == "text"
    assert read_column([f"w{index}" for index in range(30)], kind="v=category").kind == "category"


def test_inference_uses_all_rows():
    row_count = 70_000
    table = read_content(
        "a;b;c;d;e\n" + "1.250;01/02/2024;7;;3\n" * row_count + "2,5;13/02/2024;007;late;oops\n"
    )
    first_row, last_row = (
        list(get_cells_by_name(table.select_rows([row])).values()) for row in (0, row_count)
    )
    assert first_row == [["1250"], ["2024-02-01"], ["7"], [""], ["3"]]
    assert last_row == [["2.5"], ["2024-02-13"], ["007"], ["late"], [""]]
    assert "“oops” (line 70002)" in " ".join(table.notes)


def test_kind_conversion_and_label_matching():
    table = read_content("a;b;c\n1.250;2,5;NA\nlots;1,0;male")
    reparsed = table.column("a").convert_kind("number")
    assert (reparsed.cells(), reparsed.unparsed_rows.tolist()) == (["1250", ""], [1])
    assert reparsed.select_rows([1, 0]).unparsed_rows.tolist() == [0]
    assert table.column("c").match_labels(["Male", "NA"]).tolist() == [1, 0]
    assert table.column("c").match_labels(["female"]).tolist() == [MISSING_CODE, UNKNOWN_CODE]
    assert convert_to_table({"n": [3.0, 2.5, None]}).column("n").match_labels(["2.50", "3"]).tolist() == [
        1,
        0,
        MISSING_CODE,
    ]
    assert read_content("n\n1\n2.0").column("n").match_labels(["2", "1"]).tolist() == [1, 0]


def test_column_lookup_ignores_case_and_whitespace():
    table = read_content("Body  Mass,x,X\n1,2,3")
    assert [table.column(name).values[0] for name in (" body mass ", "x", "X")] == [1, 2, 3]
    assert table.find_column("mass") is None
    with pytest.raises(InputError, match="Body Mass, x and X"):
        table.column("mass")
