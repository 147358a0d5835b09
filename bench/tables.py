"""Benchmark the table reader against pandas and Polars, on synthetic files."""

import csv
import json
import os
from functools import partial

import numpy as np

from bench.measure import (
    Measurement,
    compare_processes,
    get_temporary_path,
    measure_interleaved,
)
from glassbead.inputs.table_reader import convert_to_table

PANDAS_EXPRESSIONS = {
    "numbers": "pandas.read_csv(path)",
    "mixed": "pandas.read_csv(path, parse_dates=['day'])",
    "JSON": "pandas.read_json(path).astype({'day': 'M8[s]'})",
    "workbook": "pandas.read_excel(path, engine='calamine', parse_dates=['day'])",
}
POLARS_EXPRESSIONS = {
    "numbers": "polars.read_csv(path)",
    "mixed": "polars.read_csv(path, schema_overrides={'day': polars.Date})",
}
CASES = [
    ("numbers", 1_000_000, 12),
    ("mixed", 1_000_000, 20),
    ("mixed", 500, 20),
    ("JSON", 20_000, 12),
    ("workbook", 10_000, 12),
]
MAX_UNIQUE_ROWS = 50_000  # a longer file repeats these rows


def generate_rows(file_format, row_count, column_count):
    """Return the column names, and the rows of random values."""
    rng = np.random.default_rng(row_count)
    numbers = rng.normal(size=(column_count, row_count)) * 10.0 ** rng.integers(0, 4, (column_count, 1))
    columns = {f"x{index}": column.round(4) for index, column in enumerate(numbers)}
    if "numbers" not in file_format:
        days = (rng.integers(10_000, 20_000, row_count).astype("M8[D]")).tolist()
        mixed_columns = {
            "day": np.array([day.isoformat() for day in days]),
            "town": rng.choice(["Oslo", "São Paulo", "Washington, D.C.", "Pune", ""], row_count),
            "shop": np.char.add("shop ", rng.integers(0, 300, row_count).astype(str)),
            "count": rng.poisson(40, row_count),
            "sparse": np.where(rng.random(row_count) < 0.2, None, numbers[0].round(2)),
        }
        columns = mixed_columns | dict(list(columns.items())[len(mixed_columns) :])
    return list(columns), list(zip(*(column.tolist() for column in columns.values()), strict=True))


def write_table_file(file_format, row_count, column_count):
    names, records = generate_rows(file_format, min(row_count, MAX_UNIQUE_ROWS), column_count)
    path = get_temporary_path({"JSON": "table.json", "workbook": "table.xlsx"}.get(file_format, "table.csv"))
    if file_format == "JSON":
        path.write_text(json.dumps([dict(zip(names, row, strict=True)) for row in records]))
    elif file_format == "workbook":
        import pandas

        pandas.DataFrame(records, columns=names).to_excel(path, index=False)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([names, *records])
        header, _, lines = path.read_bytes().partition(b"\n")
        path.write_bytes(header + b"\n" + lines * (row_count // len(records)))
    return path


def run_timings():
    """Each made-up file is read from the disk cache on one thread, in turns with the peer; times are medians of three.

    pandas and Polars are told the date column, which glassbead infers.
    """
    os.environ["POLARS_MAX_THREADS"] = "1"  # read once, on import
    import pandas
    import polars

    for file_format, row_count, column_count in CASES:
        path = write_table_file(file_format, row_count, column_count)
        label = f"Read {row_count:,} × {column_count}, {file_format}"
        table = convert_to_table(path)
        assert (table.rows, len(table.columns)) == (row_count, column_count)
        del table
        for peer, expressions in (("pandas", PANDAS_EXPRESSIONS), ("Polars", POLARS_EXPRESSIONS)):
            if peer == "pandas" or row_count == 1_000_000:
                namespace = {"pandas": pandas, "polars": polars, "path": path}
                duration, peer_duration = measure_interleaved(
                    partial(convert_to_table, path), partial(eval, expressions[file_format], namespace)
                )
                target = "1.5×" if peer == "pandas" and row_count == 1_000_000 else ""
                yield Measurement(label, "Python", duration, "s", peer, peer_duration, target=target)
        if row_count < 1000:
            expression = PANDAS_EXPRESSIONS[file_format]
            script = f"import sys, pandas; path = sys.argv[1]; print({expression}.sum(numeric_only=True))"
            yield compare_processes(label, ["table", path, "--json"], "pandas", script, path)
