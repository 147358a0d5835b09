"""The CSV writer, against the csv module."""

import csv
import io
import math
import random

import numpy as np
import pytest

from glassbead.views import csv_writer

NUMBERS = [(10, "10"), (10.0, "10"), (-0.0, "-0"), (1.05, "1.05"), (1e22, "1e+22"), (-math.inf, "-inf")]
MISSING_VALUES = [(None, ""), (math.nan, "")]
TEXTS = [(text, text) for text in ("", "nan", "None", "1.0, 2", 'a "b"', "a\nb", "a\rb", " é ")]
OTHERS = [(True, "True"), (np.int8(1), "1"), (np.float64(2), "2"), (np.str_("=1"), "'=1")]


@pytest.mark.parametrize("cells_per_chunk", [1, 7, 1000])
def test_cells_round_trip_through_csv_reader(cells_per_chunk, monkeypatch):
    monkeypatch.setattr(csv_writer, "CELLS_PER_CHUNK", cells_per_chunk)
    rng = random.Random(cells_per_chunk)
    for _ in range(100):
        pools = rng.choices(
            [NUMBERS + MISSING_VALUES, TEXTS + MISSING_VALUES[:1], NUMBERS + MISSING_VALUES + TEXTS + OTHERS],
            k=3,
        )
        widths = rng.choices(range(4), [1, 2, 1, 9], k=rng.randrange(12))
        rows = [[rng.choice(pool) for pool in pools[:width]] for width in widths]
        text = io.StringIO()
        csv_writer.write_csv(text, "abc", ([value for value, _ in row] for row in rows))
        parsed_rows = list(csv.reader(io.StringIO(text.getvalue(), newline="")))
        assert parsed_rows == [list("abc"), *([cell for _, cell in row] for row in rows)]
