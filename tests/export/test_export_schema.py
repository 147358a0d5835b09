"""On generated rows, both exports give the model's answer, and raise exactly where the model raises."""

import datetime
import random

import pandas as pd
import pytest

import glassbead
from glassbead import InputError
from tests.support import run_export

ROW_COUNT = 200
NUMBER_CELLS = [
    *(
        "1,5",
        "0,125",
        "1,250",
        "85.000",
        "1.234,5",
        "1,234.5",
        "1 234",
        "1'234.5",
        "12,34,567",
        "1,2,3",
        "007",
    ),
    *("1e3", "1,5E-2", "1.250e2", ".5", "5.", ",5", "1e999", "0x10", "", " 7 ", "-999", "abc", "true"),
]
NUMBER_FORMATS = ["{}"] * 8 + [
    "({})",
    "−{}",
    "{}-",
    "+{}",
    "{} kg",
    "{}kg",
    "{} lb",
    "{}%",
    "${}",
    "-€{}",
    "kg {}",
]
DATE_FORMATS = [
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%Y-%m", "%d %b %Y", "%A, %B %d, %Y"),
    *("%Y年%m月%d日", "%d. März %Y", "%Y-02-30", "%Y-%m-%d %H:%M:%S+01", "%Y-%m-%dT%H:%M:%S.25Z", "453%d"),
    *(
        "%m/%d/%Y %I:%M %p",
        "%Y-%m-%d %H:%M CEST",
        "%Y-%m-%d 25:%M",
        "%Y-%m-%d %H:%M-05:30",
        "%H:%M",
        "%d jui %Y",
    ),
]
LABEL_CELLS = [
    "red",
    "RED ",
    "Blue.",
    "green",
    "NA",
    "n/a",
    "none",
    "2.50",
    2.5,
    "-999",
    -999,
    True,
    "",
    None,
]
MISSING_CELLS = [None, "NA", "n/a", "None", "***", "[c]", "#DIV/0!", "absent"]
TRAINING_FORMATS = {
    "comma": (lambda value: f"{value:.2f} kg".replace(".", ","), "%m/%d/%Y"),
    "point": (lambda value: f"{value / 100:.3f}", "%Y-%m-%d %H:%M"),
}


def create_timestamp(rng):
    return datetime.datetime(2023, 1, 1) + datetime.timedelta(minutes=rng.randrange(1_000_000))


def create_training_file(format_name):
    format_number, date_format = TRAINING_FORMATS[format_name]
    rng, lines = random.Random(0), ["Größe;day;colour;y"]
    for _ in range(80):
        size, timestamp = rng.uniform(1, 99), create_timestamp(rng)
        colour = rng.choice(["red", "blue", "2.5", "NA"])
        target = round(size + timestamp.toordinal() % 1000 / 5 + 20 * len(colour))
        lines.append(f"{format_number(size)};{timestamp.strftime(date_format)};{colour};{target}")
    return "\n".join(lines).encode()


def generate_row(rng):
    number = rng.choice(NUMBER_FORMATS).format(
        rng.choice([*NUMBER_CELLS, *(rng.randrange(99) for _ in range(9))])
    )
    row = {
        rng.choice(["Größe", "GRÖSSE", " größe"]): rng.choice([number] * 4 + [rng.uniform(0, 9), -999]),
        "day": create_timestamp(rng).strftime(rng.choice(DATE_FORMATS)),
        "colour": rng.choice(LABEL_CELLS),
    }
    if rng.random() < 0.2:
        row[rng.choice(list(row))] = rng.choice(MISSING_CELLS)
    return row


def run_export_catching_errors(model, language, rows, directory):
    """Return each row's prediction, or the message of its exception."""
    wrappers = {
        "js": "export function call(row) { try { return predict(row); } catch (error) { return error.message; } }",
        "py": "def call(row):\n try:\n  return predict(row)\n except ValueError as error:\n  return str(error)",
    }
    return run_export(
        model.export(language) + wrappers[language], language, "call", [[row] for row in rows], directory
    )


@pytest.mark.parametrize(
    ("format_name", "settings"),
    [
        ("comma", {"model": "linear", "missing": ["-999", "absent"]}),
        ("point", {"model": "linear", "not_missing": ["NA"]}),
        ("point", {"formula": "a * Größe + b * day"}),
        ("comma", {"model": "tree", "depth": 1}),
        ("point", {"model": "boosting", "rounds": 10}),
        ("comma", {"model": "network", "rounds": 3}),
    ],
)
def test_exports_match_model_on_generated_rows(format_name, settings, tmp_path):
    model = glassbead.fit(create_training_file(format_name), y="y", **settings).trained
    rng = random.Random(str(settings))
    rows, expected = [generate_row(rng) for _ in range(ROW_COUNT)], []
    for row in rows:
        try:
            expected.append(model.predict(row))
        except InputError:
            expected.append(None)
    assert 0.1 < expected.count(None) / ROW_COUNT < 0.7
    for language in ("js", "py"):
        outputs = run_export_catching_errors(model, language, rows, tmp_path)
        for row, output, prediction in zip(rows, outputs, expected, strict=True):
            if prediction is None:
                assert "in the column" in str(output), (language, row)
                assert any(str(value).strip() in output for value in row.values() if value), (language, row)
            else:
                assert output == pytest.approx(prediction, rel=1e-6), (language, row)


@pytest.mark.parametrize("language", ["js", "py"])
@pytest.mark.parametrize("method", ["linear", "tree"])
def test_export_rejects_row_without_known_key(language, method, tmp_path):
    model = glassbead.fit([{"flat": {"area": x}, "y": 2 * x} for x in range(1, 30)], model=method).trained
    rows = ["12", {}, {"other": 1}, None, [12], {"flat": {"area": 12}}]
    *messages, prediction = run_export_catching_errors(model, language, rows, tmp_path)
    assert all("with the keys flat.area" in message for message in messages)
    assert prediction == pytest.approx(model.predict(rows[-1]))


def test_python_export_reads_pandas_values(tmp_path):
    model = glassbead.fit(create_training_file("comma"), y="y", model="linear").trained
    rows = [
        {"Größe": pd.NA, "day": pd.NaT, "colour": pd.NA},
        {"Größe": 1.125, "day": pd.Timestamp("2024-03-04 12:00+01:00"), "colour": "red"},
    ]
    calls = [[row] for row in (*rows, *map(pd.Series, rows))]
    expected = [model.predict(row) for row in rows] * 2
    assert run_export(model.export("py"), "py", "predict", calls, tmp_path) == pytest.approx(expected)
