"""The reader against the csv module, float() and datetime, on random input."""

import contextlib
import csv
import datetime
import io
import random
from decimal import Decimal

import numpy as np
import pytest

from glassbead.errors import InputError
from glassbead.inputs.tables import cell_index, cells
from glassbead.inputs.tables.cell_index import CellIndex
from glassbead.inputs.tables.cells import Cells
from glassbead.labs.tables import build_table_preview
from glassbead.tasks.tables import summarise_table, to_data_table
from tests.inputs.table_support import get_cells_by_name, read_column, read_content


def format_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("chunk_bytes", [7, 1 << 18])
def test_cell_index_matches_csv_module(chunk_bytes, monkeypatch):
    monkeypatch.setattr(cell_index, "CHUNK_BYTES", chunk_bytes)
    rng = random.Random(chunk_bytes)
    for _ in range(200):
        separator = rng.choice(",;\t")
        rows = [
            ["".join(rng.choices('ab1é ,;\t"\n\\', k=rng.randrange(6))) for _ in range(rng.randint(1, 4))]
            for _ in range(rng.randint(1, 6))
        ]
        quoting, line_ending = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), rng.choice(["\n", "\r\n"])
        text = format_csv(rows, delimiter=separator, quoting=quoting, lineterminator=line_ending)
        text += rng.choice(["", 'a 5" nail'])  # an unpaired quote forces the regex fallback
        expected = [
            [cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=separator)
        ]
        index = CellIndex(text.encode(), separator)
        assert [index.get_row(row) for row in range(len(index))] == expected, text


def test_factorise_is_exact_across_blocks(monkeypatch):
    monkeypatch.setattr(cells, "BLOCK_SIZE", 500)
    rng = random.Random(0)
    for max_length in (1, 7, 8, 9, 63, 64, 65, 90):
        texts = ["x" * rng.randrange(max_length) + rng.choice(["", "a", "b"]) for _ in range(1200)] + ["z"]
        assert Cells(CellIndex("\n".join(texts).encode(), ","), np.arange(len(texts)), 0).get_texts() == texts


@pytest.mark.parametrize(
    "format_string", ["{!r}", "{:.3f}", "{:.15g}", "{:.18e}", "{:.25g}", "{:.40e}", "{:,.2f}"]
)
def test_numbers_match_float(format_string):
    rng = np.random.default_rng(1)
    samples = [
        rng.normal(size=3000) * 10.0 ** rng.integers(-max_exponent, max_exponent, 3000)
        for max_exponent in (3, 30, 307)
    ]
    edge_cases = [0.0, -0.0, 5e-324, 2.2250738585072014e-308, 1.7e308, 1e22, 1e23, 0.1]
    texts = [
        format_string.format(value)
        for value in [*np.concatenate(samples[: 2 if "f" in format_string else 3]).tolist(), *edge_cases]
    ]
    expected = np.array([float(text.replace(",", "")) for text in texts])
    assert read_column(texts).values.tobytes() == expected.tobytes()
    decimal_comma_texts = [text.translate(str.maketrans(".,", ",.")) for text in texts]
    assert read_column(decimal_comma_texts).values.tobytes() == expected.tobytes()


def test_numbers_near_rounding_ties_match_float():
    rng = random.Random(2)
    texts = []
    for _ in range(1000):
        midpoint = Decimal(rng.randrange(2**52, 2**53) * 2 + 1) / 2 ** rng.randrange(8)
        texts += [f"{midpoint + offset:.10f}" for offset in (0, Decimal("1e-10"), Decimal("-1e-10"))]
    assert read_column(texts).values.tolist() == list(map(float, texts))


@pytest.mark.parametrize("format_string", ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p"])
def test_dates_match_datetime(format_string):
    rng, epoch = random.Random(3), datetime.datetime(1970, 1, 1)
    seconds = [rng.randrange(-(10**10), 10**10) for _ in range(1000)]
    texts = [(epoch + datetime.timedelta(seconds=second)).strftime(format_string) for second in seconds]
    assert read_column(texts).values.tolist() == [second / 86_400 for second in seconds]


def test_round_trip_across_dialects_and_encodings():
    rng = random.Random(4)
    generators = [
        lambda: str(rng.randrange(-50, 5000)),
        lambda: str(rng.randrange(1, 10**5, 2) / 4),
        lambda: rng.choice(["León", "año nuevo", 'a "b"', "c, d", "e;f", "two\nlines"]),
        lambda: f"20{rng.randrange(10, 30)}-0{rng.randint(1, 9)}-{rng.randint(13, 28)}",
    ]
    for _ in range(250):
        column_generators = [generators[0], *rng.choices(generators, k=rng.randint(1, 4))]
        rng.shuffle(column_generators)
        names = [f"näme {index}" for index in range(len(column_generators))]
        rows = [[generate_cell() for generate_cell in column_generators] for _ in range(rng.randint(1, 12))]
        for row in rows[1:]:
            row[rng.randrange(len(row))] *= rng.random() < 0.8
        decimal_mark, padding = rng.choice(".,"), rng.choice([[], [""]])
        file_rows = [[cell.replace(".", decimal_mark) for cell in row] + padding for row in [names, *rows]]
        file_rows.insert(rng.randrange(len(file_rows) + 1), rng.choice([[], [""] * len(names)]))
        file_rows = rng.choice([[], [["A title"]], [["A title"], []]]) + file_rows
        quoting, line_ending = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), rng.choice(["\n", "\r\n"])
        text = format_csv(
            file_rows, delimiter=rng.choice(",;\t|"), quoting=quoting, lineterminator=line_ending
        )
        table = read_content(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
        assert get_cells_by_name(table) == dict(
            zip(names, map(list, zip(*rows, strict=True)), strict=True)
        ), text


@pytest.mark.slow
def test_clean_file_keeps_header_and_all_rows():
    """Values and names that look like years, annotations, totals, units and missing-value markers."""
    rng = random.Random(6)
    names = [
        "x",
        "Date",
        "Total",
        "Note",
        "Source",
        "unit",
        "Na",
        "mean",
        "generated text",
        "No.",
        "%",
        "may",
    ]
    labels = [
        "cat",
        "Note: late",
        "kg",
        "Generated by hand",
        "a rather long piece of text",
        "#1",
        "None",
        "x",
    ]
    generators = [
        lambda: str(rng.randrange(4)),
        lambda: str(rng.randrange(1990, 2000)),
        lambda: rng.choice(["1", "2", "1950", "2000", "2.5"]),
        lambda: rng.choice(labels),
        lambda: f"2024-01-{rng.randint(10, 28)}",
    ]
    for _ in range(1000):
        column_generators = [rng.choice(generators[:3]), *rng.choices(generators, k=rng.randint(1, 4))]
        rng.shuffle(column_generators)
        header = rng.sample(names, len(column_generators))
        rows = [[generate_cell() for generate_cell in column_generators] for _ in range(rng.randint(1, 6))]
        text = format_csv([header, *rows], delimiter=rng.choice(",;\t"))
        assert get_cells_by_name(read_content(text)) == dict(
            zip(header, map(list, zip(*rows, strict=True)), strict=True)
        ), text


@pytest.mark.slow
def test_random_text_gives_table_or_input_error():
    rng = random.Random(5)
    tokens = [
        *',,,;\t|\n\n\n\n\r"" #.-%0129é５٣²\0\x1d[]{}:',
        "x",
        "NA",
        "Total",
        "1/2/2024",
        "1e5",
        "---",
        "1,234",
    ]
    table_count = 0
    for _ in range(1500):
        reader_options = rng.choice(
            [{}, {}, {"header_row": rng.randrange(3)}, {"keep_rows": True}, {"separator": " "}]
        )
        with contextlib.suppress(InputError):
            table = read_content("".join(rng.choices(tokens, k=rng.randrange(40))), **reader_options)
            assert len(list(to_data_table(table).iterate_rows())) == summarise_table(table)["rows"]
            assert len(set(table.names)) == len(table.columns)
            build_table_preview(table)
            for column in table.columns:
                assert len(column.convert_kind(rng.choice(["number", "date", "text"]))) == table.rows
            table_count += 1
    assert table_count > 750


def test_numbers_are_independent_of_leading_padding():
    rng = random.Random(8)
    for _ in range(60):
        texts, expected = [], []
        for _ in range(40):
            integer_part, fraction_digits = rng.randrange(10 ** rng.randint(1, 9)), rng.randint(1, 6)
            sign, fraction = rng.choice(["", "-"]), f"{rng.randrange(10**fraction_digits):0{fraction_digits}}"
            texts.append(f"{' ' * rng.randrange(rng.choice([2, 70]))}{sign}{integer_part:,}.{fraction}")
            expected.append(float(f"{sign}{integer_part}.{fraction}"))
        text = "x;y\n" + "".join(f"{cell};1\n" for cell in texts)
        assert read_content(text, decimal="point").column("x").values.tolist() == expected


def test_cells_support_arbitrary_row_selections():
    rows = [["a", "b"], ["c", "d"], ["e", "f"], ["g", "h"], ["i"], ["j", "k", "l"]]
    index = CellIndex.from_rows(rows)
    for row_indices in ([0, 1, 2, 3], [0, 2, 1, 3], [1, 1, 3], [3, 4, 5], [3, 2], [5], []):
        for column in range(4):
            expected = ["".join(rows[row][column : column + 1]) for row in row_indices]
            assert Cells(index, np.array(row_indices, np.int32), column).get_texts() == expected
