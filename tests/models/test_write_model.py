import pickle
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive
from tests.models.write_cases import train_model


def test_pickle_omits_suffix_arrays():
    model = glassbead.write().trained
    data = pickle.dumps(model)
    assert len(data) < 2 * len(pack_archive(model.to_archive())) + 2 * model.corpus.tokens.nbytes
    assert pickle.loads(data).generate(seed=5) == model.generate(seed=5)


def test_generate_applies_and_validates_overrides():
    model = train_model("weighted")
    assert model.generate(start="A fox", min_words=30, max_words=30).split()[:2] == ["A", "fox"]
    for settings in ({"order": 9}, {"order": 1.5}, {"colour": 1}, {"weights": [0, 0]}, {"weights": [1]}):
        with pytest.raises(InputError):
            model.generate(**settings)


@pytest.mark.parametrize(
    "corrupt_archive",
    [
        lambda archive: archive.arrays.update(tokens=archive.arrays["tokens"][:-1]),
        lambda archive: archive.arrays.update(tokens=archive.arrays["tokens"] * 9),
        lambda archive: archive.arrays.update(stems=np.zeros(3)),
        lambda archive: archive.arrays.update(verses=np.zeros(1)),
        lambda archive: archive.header["recipe"].update(order=99),
        lambda archive: archive.header["recipe"].update(weights=[-1, 2]),
        lambda archive: archive.header.pop("names"),
    ],
)
def test_from_archive_rejects_corrupt_data(corrupt_archive):
    archive = train_model("stemmed").to_archive()
    corrupt_archive(archive)
    with pytest.raises(InputError, match="damaged"):
        load_model(pack_archive(archive))


def test_version_1_model_file_loads():
    model = glassbead.load(Path(__file__).parent.parent / "samples" / "write-v1.npz")
    assert model.probabilities("the boat") == {"sails": 0.5, "sail": 0.5}
    assert model.probabilities("") == pytest.approx({"the": 11 / 15, "a": 4 / 15})
    assert len(model.generate().split()) >= 20
