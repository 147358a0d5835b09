import pickle
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive

WEIGHTS = {"never": 0, "__proto__": 6, '</script>"': 3, "é": 1, "nor this": 0}


def test_restored_model_reproduces_task_samples():
    for settings in ({"weights": WEIGHTS}, {"example": "weather", "start": "sun"}):
        result = glassbead.chance(draws=50, seed=3, **settings)
        assert load_model(pack_archive(result.trained.to_archive())).draw(50, seed=3) == result.draws
        assert pickle.loads(pickle.dumps(result.trained)).draw(50, seed=3) == result.draws


@pytest.mark.parametrize(
    "arrays", [{"weights": np.zeros(3)}, {"weights": np.array([1, -1, 1])}, {"counts": np.ones((2, 3))}]
)
def test_from_archive_rejects_invalid_arrays(arrays):
    archive = glassbead.chance(example="weather").trained.to_archive()
    archive.arrays.update(arrays)
    with pytest.raises(InputError, match="damaged"):
        load_model(pack_archive(archive))


def test_version_1_model_file_loads():
    model = glassbead.load(Path(__file__).parent.parent / "samples" / "chance-v1.npz")
    assert model.probabilities == {"sun": 0.6, "rain": 0.4}
    assert model.predict("sun") == model.predict() == {"sun": 0.5, "rain": 0.5}
