"""The table scanner's kernels agree with the csv module and with `float`."""

import csv
import io
import random

import numpy as np
import pytest

from glassbead.inputs.tables import cell_index, cells
from glassbead.inputs.tables.cells import CellPatterns, Cells, to_pattern
from glassbead.inputs.tables.dialect import index_text
from glassbead.inputs.tables.numbers import infer_number_format, parse_numbers

pytestmark = pytest.mark.usefixtures("kernel_mode")


def build_cells(texts):
    return Cells(cell_index.CellIndex.from_column(texts), np.arange(len(texts)), 0)


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_cells_match_csv_module(line_ending, monkeypatch):
    monkeypatch.setattr(cell_index, "CHUNK_BYTES", 7)
    rng = random.Random(0)
    rows = [[f"a{''.join(rng.choices('1é,"\n', k=3))}z" for _ in range(rng.randint(1, 3))] for _ in range(30)]
    text = io.StringIO()
    csv.writer(text, lineterminator=line_ending, quoting=csv.QUOTE_ALL).writerows(rows)
    index, _ = index_text(text.getvalue().encode(), ",")
    for column in range(3):
        expected = [row[column] if column < len(row) else "" for row in rows]
        assert Cells(index, np.arange(len(rows)), column).get_texts() == expected


@pytest.mark.parametrize("order", [1, -1])
def test_offsets_grow_when_cell_density_changes(order, monkeypatch):
    monkeypatch.setattr(cell_index, "CHUNK_BYTES", 16)
    rows = [["x" * 100], ["y" * 9] * 5, [""] * 200][::order]
    index = cell_index.CellIndex("\n".join(map(",".join, rows)).encode(), ",")
    assert [index.get_row(row) for row in range(len(index))] == rows


def test_cells_with_equal_hashes_get_different_codes():
    texts = ["ab", "bA", "ab", "", "bA"]  # 97 * 33 + 98 == 98 * 33 + 65
    assert build_cells(texts).factorise()[0].tolist() == [0, 1, 0, 2, 1]


def test_patterns_and_numbers_match_oracles(monkeypatch):
    monkeypatch.setattr(cells, "BLOCK_SIZE", 64)
    rng = random.Random(1)
    values = [rng.gauss() * 10.0 ** rng.randint(-limit, limit) for limit in (3, 300) for _ in range(40)]
    texts = [template.format(value) for value in values for template in ("{!r}", "{:.4g}", "{:.25e}")]
    texts += ["0", "-0.0", "9007199254740993", "5e-324", "1e23", "１２.５"]
    patterns = CellPatterns(build_cells(texts))
    assert [patterns.texts[code] for code in patterns.codes[:-1]] == list(map(to_pattern, texts[:-1]))
    assert patterns.counts == np.bincount(patterns.codes).tolist()
    parsed = parse_numbers(patterns, list(map(infer_number_format, patterns.texts)), ".")
    assert parsed.tobytes() == np.array(list(map(float, texts))).tobytes()
