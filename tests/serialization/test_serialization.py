"""The model file, and the file of all saved work."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import glassbead
from glassbead import InputError
from glassbead.host import backup
from glassbead.models.base import load_model
from glassbead.serialization import archive as archive_module
from glassbead.serialization.archive import Archive, pack_archive, unpack_archive
from glassbead.serialization.registry import MODEL_LOADERS

SAMPLES = Path(__file__).parents[1] / "samples"
quick_settings = settings(max_examples=60, deadline=None, derandomize=True)
json_values = st.recursive(st.none() | st.text() | st.floats(allow_nan=False), st.lists, max_leaves=5)
numbers = arrays(st.sampled_from(["f4", "f8", "i4", "u1", "?"]), array_shapes(min_dims=0, min_side=0))


@quick_settings
@given(st.dictionaries(st.text(), json_values, max_size=3), st.dictionaries(st.sampled_from("abc"), numbers))
def test_archive_round_trips_and_numpy_can_read_it(header, named_arrays):
    data = pack_archive(Archive("kind", header, named_arrays))
    restored, numpy_archive = unpack_archive(data), np.load(io.BytesIO(data), allow_pickle=False)
    assert (restored.kind, restored.header, restored.arrays.keys()) == ("kind", header, named_arrays.keys())
    for name, array in named_arrays.items():
        np.testing.assert_array_equal(restored.arrays[name], array, strict=True)
        np.testing.assert_array_equal(numpy_archive[name], array, strict=True)


@quick_settings
@given(st.data())
def test_corrupted_model_file_is_rejected_or_unchanged(data):
    original = (SAMPLES / "linear-v1.npz").read_bytes()
    offset = data.draw(st.integers(0, len(original) - 1))
    corrupted = original[:offset] + data.draw(
        st.sampled_from([b"", bytes([original[offset] ^ 255]) + original[offset + 1 :]])
    )
    try:
        model = load_model(corrupted)
    except InputError as error:
        assert "damaged" in str(error) or "limit" in str(error)
    else:
        assert model.export("py") == load_model(original).export("py")


@pytest.mark.parametrize("kind", MODEL_LOADERS)
def test_format_1_sample_loads_saves_and_exports(kind, tmp_path):
    model = glassbead.load(SAMPLES / f"{kind}-v1.npz")
    model.save(tmp_path / "copy.npz")
    assert glassbead.load(tmp_path / "copy.npz").export("js") == model.export("js")


@pytest.mark.parametrize("kind", MODEL_LOADERS)
def test_model_with_missing_keys_is_rejected(kind):
    archive = unpack_archive((SAMPLES / f"{kind}-v1.npz").read_bytes())
    with pytest.raises(InputError):
        load_model(pack_archive(Archive(kind, {}, dict(list(archive.arrays.items())[1:]))))


def create_npz(**named_arrays):
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **named_arrays)
    return buffer.getvalue()


def encode_header(**values):
    return np.frombuffer(json.dumps({"format": 1, "kind": "linear", "model": {}} | values).encode(), np.uint8)


def test_newer_unknown_pickled_and_oversized_files_are_rejected(monkeypatch):
    with pytest.raises(InputError, match="newer glassbead"):
        load_model(create_npz(header=encode_header(format=3)))
    with pytest.raises(InputError, match="not a model"):
        load_model(create_npz(header=encode_header(kind="os")))
    with pytest.raises(InputError, match="damaged"):
        unpack_archive(create_npz(header=encode_header(), weights=np.array([print], dtype=object)))
    monkeypatch.setattr(archive_module, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(InputError, match="limit"):
        unpack_archive(create_npz(header=encode_header(), weights=np.zeros(10**6)))


def test_format_1_backup_round_trips():
    works, blobs = backup.unpack_backup((SAMPLES / "work-v1.zip").read_bytes())
    fit = next(work for work in works if work["lab"] == "fit")
    assert (fit["changes"]["degree"], fit["files"][0]["name"]) == ("2", "growth.csv")
    assert blobs[fit["files"][0]["id"]].startswith(b"week,height")
    assert backup.unpack_backup(backup.pack_backup(works, blobs)) == (works, blobs)


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        ({"format": 2, "work": []}, "newer glassbead"),
        ({"format": 1, "work": [{"lab": "fit"}]}, "damaged"),
        ([], "damaged"),
    ],
)
def test_invalid_backup_is_rejected(index, cause):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("work.json", json.dumps(index))
    with pytest.raises(InputError, match=cause):
        backup.unpack_backup(buffer.getvalue())


def test_oversized_backup_is_rejected(monkeypatch):
    data = backup.pack_backup([], [bytes(2_000_000)])
    monkeypatch.setattr(backup, "MAX_BACKUP_BYTES", 1_000_000)
    with pytest.raises(InputError, match="limit"):
        backup.unpack_backup(data)
