import pickle
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive

SAMPLE_PATH = Path(__file__).parent.parent / "samples" / "maze-v1.npz"


def test_v1_model_file_loads():
    model = glassbead.load(SAMPLE_PATH)
    assert [model.predict(0, 0), model.predict(1, 1), model.predict(0, 1)] == ["down", "right", None]


def test_model_survives_pickling():
    model = glassbead.load(SAMPLE_PATH)
    assert pack_archive(pickle.loads(pickle.dumps(model)).to_archive()) == pack_archive(model.to_archive())


def test_open_model_rejects_missing_or_invalid_policy():
    archive = glassbead.load(SAMPLE_PATH).to_archive()
    policy = archive.arrays["policy"]
    invalid_policies = policy[None], np.full(policy.shape, np.nan, np.float32), policy + 4
    for arrays in {}, *({"policy": invalid_policy} for invalid_policy in invalid_policies):
        archive.arrays = arrays
        with pytest.raises(InputError, match="damaged"):
            load_model(pack_archive(archive))
