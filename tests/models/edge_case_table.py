"""A table for the tests of regression models and their exports."""

import numpy as np

NUMBER_COLUMN, DATE_COLUMN, LABEL_COLUMN = 'size "m²" */ \\', "__proto__", "</script> {kind}"
TARGET_COLUMN = 'price """ */ ${x}'
LABELS = ["constructor", "it's", "Café", "2.5"]


def create_edge_case_table(row_count=80):
    """Return synthetic rows whose names and labels need escaping in source code."""
    rng = np.random.default_rng(0)
    size, day, kind = (
        rng.uniform(1, 9, row_count),
        rng.integers(0, 400, row_count),
        rng.integers(0, 4, row_count),
    )
    return {
        NUMBER_COLUMN: [None if row % 9 == 0 else value for row, value in enumerate(size.tolist())],
        DATE_COLUMN: [str(np.datetime64("2023-01-01") + np.timedelta64(value, "D")) for value in day],
        LABEL_COLUMN: [None if row % 7 == 0 else LABELS[value] for row, value in enumerate(kind)],
        TARGET_COLUMN: (size**2 + 0.01 * day + 3 * kind + rng.normal(size=row_count)).tolist(),
    }
