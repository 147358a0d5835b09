"""Prediction intervals for rows that are not independent. The data is made up."""

import numpy as np
import pytest

import glassbead
from glassbead.inputs.table_reader import convert_to_table


def make_patients(rng, patient_count, first_id=0):
    """Ten visits a patient, with an offset of each patient's own that no column explains."""
    patients = np.repeat(np.arange(patient_count), 10)
    traits = rng.normal(size=(patient_count, 5))[patients]
    offsets = 2 * rng.normal(size=patient_count)[patients]
    return {
        "patient_id": [f"P{first_id + patient}" for patient in patients],
        **{f"z{index}": traits[:, index] for index in range(5)},
        "y": traits[:, 0] + offsets + 0.5 * rng.normal(size=len(patients)),
    }


def compute_coverage(model, rows):
    columns = model.predict_columns(convert_to_table(rows))
    return np.mean((columns["low"] <= rows["y"]) & (rows["y"] <= columns["high"]))


@pytest.mark.parametrize(
    "settings",
    [{"model": "linear"}, {"formula": "a*z0 + b*z1 + c*z2 + d*z3 + f*z4 + g"}],
    ids=["linear", "formula"],
)
def test_intervals_cover_new_groups(settings):
    coverages = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        result = glassbead.fit(make_patients(rng, 15), y="y", **settings)
        assert result.split == "group"
        coverages.append(compute_coverage(result.trained, make_patients(rng, 50, first_id=100)))
    assert 0.9 < np.mean(coverages) < 0.98  # the textbook interval covers under 80%


def test_saved_model_keeps_the_interval_from_the_latest_rows(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    dates = np.arange(200).astype("datetime64[D]").astype(str).tolist()
    table = {"date": dates, "x": x, "y": x + 0.1 * rng.normal(size=200) + 3 * (np.arange(200) >= 160)}
    result = glassbead.fit(table, y="y", x=["x"], model="linear")
    result.save(tmp_path / "model.npz")
    columns = glassbead.load(tmp_path / "model.npz").predict_columns(convert_to_table({"x": [0.0]}))
    assert result.split == "time"
    assert (columns["high"][0] - columns["low"][0]) / 2 == pytest.approx(1.97 * 3, rel=0.03)
