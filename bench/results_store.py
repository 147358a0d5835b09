"""The latest output of each benchmark, as JSON files in bench/results/."""

import json
from dataclasses import fields
from pathlib import Path

from bench.measure import Measurement

RESULTS_DIRECTORY = Path(__file__).parent / "results"


def encode_measurement(measurement):
    """One line of JSON, without the fields that have their default value."""
    values = {
        field.name: value
        for field in fields(measurement)
        if (value := getattr(measurement, field.name)) != field.default
    }
    return json.dumps(values, ensure_ascii=False, default=lambda scalar: scalar.item())


def save_results(source, measurements):
    """Replace the results of `source`, which is MODULE.timings or MODULE.studies."""
    lines = ",\n".join(map(encode_measurement, measurements))
    (RESULTS_DIRECTORY / f"{source}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def load_results(source):
    text = (RESULTS_DIRECTORY / f"{source}.json").read_text(encoding="utf-8")
    return [Measurement(**values) for values in json.loads(text)]
