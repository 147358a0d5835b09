"""The worked example: a made-up shop's monthly sales."""

import numpy as np

from glassbead.inputs.table import Column, Table

SEASONAL_FACTORS = (0.62, 0.66, 0.84, 1.02, 1.2, 1.36, 1.44, 1.34, 1.06, 0.86, 0.72, 0.88)
FIRST_MONTH, MONTH_COUNT = "2019-01", 84


def create_example_table(seed: int) -> Table:
    """Return sales with a drifting level, growth that speeds up, a summer peak and noise."""
    rng = np.random.default_rng(seed)
    months = np.arange(MONTH_COUNT)
    level = 300 + 1.5 * months + 3.0 * np.maximum(months - 36, 0) + np.cumsum(rng.normal(0, 9, MONTH_COUNT))
    sales = np.rint(level * np.resize(SEASONAL_FACTORS, MONTH_COUNT) * rng.normal(1, 0.03, MONTH_COUNT))
    days = (np.datetime64(FIRST_MONTH) + months.astype("m8[M]")).astype("M8[D]").astype(float)
    return Table([Column("month", "date", days), Column("bikes sold", "number", sales)])
