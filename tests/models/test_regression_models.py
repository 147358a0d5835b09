"""Linear and formula models: their exported code and their model files."""

from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive
from tests.models.edge_case_table import NUMBER_COLUMN, create_edge_case_table

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"


@pytest.mark.parametrize("settings", [{"degree": 2, "gaps": "fill"}, {"formula": f"a*`{NUMBER_COLUMN}`^b"}])
def test_saved_model_round_trips(settings, tmp_path):
    result = glassbead.fit(create_edge_case_table(), **settings)
    result.save(tmp_path / "model.npz")
    loaded, table = glassbead.load(tmp_path / "model.npz"), glassbead.read_table(create_edge_case_table())
    assert loaded.predict_columns(table) == result.predict_columns(table)
    assert loaded.export("js") == result.export("js")


def test_version_1_files_load():
    linear = glassbead.load(
        SAMPLE_DIRECTORY / "linear-v1.npz"
    )  # fitted to rent = 100 + 2·area² + 50 in the north + 0.5 a day
    assert linear.predict({"area": 10, "side": "North", "since": "2024-01-11"}) == pytest.approx(355)
    formula = glassbead.load(
        SAMPLE_DIRECTORY / "formula-v1.npz"
    )  # fitted to heat = 70·exp(−0.1·minutes) + 20
    assert formula.predict({"minutes": 10}) == pytest.approx(70 / np.e + 20)


@pytest.mark.parametrize(
    ("formula", "corrupt_archive"),
    [
        ("", lambda archive: archive.arrays.update(weights=np.zeros(3))),
        ("", lambda archive: archive.header["inputs"][0].update(degree=10**9)),
        ("", lambda archive: archive.header["inputs"][0].update(scale=0)),
        ("a*age", lambda archive: archive.header.update(tree=["alert(1)//", "a", "age"])),
        ("a*age", lambda archive: archive.header.update(tree=["*", "a", "other"])),
    ],
)
def test_corrupt_archive_is_rejected(formula, corrupt_archive):
    archive = glassbead.fit(formula=formula).to_archive()
    corrupt_archive(archive)
    with pytest.raises(InputError, match="damaged"):
        load_model(pack_archive(archive))
