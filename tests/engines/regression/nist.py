"""The NIST Statistical Reference Datasets, parsed according to their headers."""

import re
from dataclasses import dataclass

import numpy as np

# name: (degree, intercept)
LINEAR_DATASETS = {
    "Filip": (10, True),
    "Longley": (1, True),
    "NoInt1": (1, False),
    "NoInt2": (1, False),
    "Norris": (1, True),
    "Pontius": (2, True),
    **{f"Wampler{number}": (5, True) for number in range(1, 6)},
}
NONLINEAR_DATASETS = "BoxBOD Chwirut2 DanWood Eckerle4 Gauss1 MGH09 Misra1a Rat42 Rat43 Thurber".split()  # noqa: SIM905


@dataclass
class CertifiedDataset:
    columns: dict  # y first
    names: list
    values: np.ndarray
    errors: np.ndarray
    starts: list
    formula: str


def load_dataset(directory, name):
    text = (directory / ("nist" if name in LINEAR_DATASETS else "nist-nonlinear") / f"{name}.dat").read_text()
    first_line, last_line = map(int, re.search(r"Data +\(lines (\d+) to +(\d+)\)", text).groups())
    lines = text.splitlines()
    data = np.array([line.split() for line in lines[first_line - 1 : last_line]], dtype=float)
    input_names = ["x"] if data.shape[1] == 2 else [f"x{number}" for number in range(1, data.shape[1])]
    parameter_rows = [
        line.replace("=", "").split() for line in lines if re.match(r" +[Bb]\d+ +(= +)?-?\d", line)
    ]
    parameter_columns = np.array([fields[1:] for fields in parameter_rows], dtype=float).T
    formula = "" if name in LINEAR_DATASETS else re.search(r"\n +y += (.*?)\+ +e\s", text, re.DOTALL)[1]
    columns = dict(zip(["y", *input_names], data.T, strict=True))
    return CertifiedDataset(
        columns,
        [fields[0] for fields in parameter_rows],
        *parameter_columns[-2:],
        list(parameter_columns[:-2]),
        formula,
    )


def count_correct_digits(actual, certified):
    """Return the least number of correct significant digits in `actual`, up to the 15 that are certified."""
    relative_errors = abs(np.asarray(actual, dtype=float) - certified) / np.where(
        certified == 0, 1, abs(certified)
    )
    return float(-np.log10(max(relative_errors.max(), 1e-15)))
