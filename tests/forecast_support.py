"""Made-up series for the Forecast tests."""

import numpy as np

MONTHS = np.arange("2020-01", "2024-01", dtype="M8[M]")
MONTH_ENDS = np.arange("2020-02", "2024-02", dtype="M8[M]").astype("M8[D]") - np.timedelta64(1, "D")
DAYS = np.arange("2024-01-01", "2024-05-20", dtype="M8[D]")
HOURS = np.arange("2024-01-01T00", "2024-01-22T00", dtype="M8[h]").astype("M8[m]")


def create_values(count, period=12, seed=0):
    steps = np.arange(count)
    noise = np.random.default_rng(seed).normal(0, 2, count)
    return np.rint(200 + steps / 2 + 30 * np.sin(steps * 2 * np.pi / period) + noise)


def create_csv(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]).encode()


def create_shops_csv(names=("north", "south", "east")):
    values = np.concatenate([create_values(48, seed=seed) * (seed + 1) for seed in range(len(names))])
    return create_csv("month,shop,sold", np.tile(MONTHS, len(names)), np.repeat(names, 48), values)
