"""Images in the command and Python, with the real encoder."""

import csv
import io
import json
import runpy
import shutil
import tracemalloc

import numpy as np
import onnx
import pytest

import glassbead
from glassbead.cli import main
from glassbead.encoders import images as image_encoder
from glassbead.site.shapes import draw_shape
from glassbead.tasks.images import embedding
from tests.image_support import encode_image, sample_embeddings, write_shape_directory

pytest.importorskip("onnxruntime")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = write_shape_directory(tmp_path_factory.mktemp("images") / "shapes")
    (directory / "circle/notes.txt").write_text("not an image")
    return directory


@pytest.fixture(scope="module")
def model_path(directory):
    path = str(directory.parent / "model.npz")
    assert main(["images", str(directory), "--size", "84", "--save", path]) == 0
    return path


def test_zip_trains_as_its_directory_does(directory, model_path, tmp_path, capsys):
    zip_path = shutil.make_archive(tmp_path / "shapes", "zip", directory)
    assert main(["images", zip_path, "--size", "84", "--json", "--save", str(tmp_path / "model.npz")]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["classes"], result["rows"]) == (["circle", "triangle"], 6)
    assert [item["file"] for item in result["skipped"]] == ["shapes.zip/circle/notes.txt"]
    assert glassbead.load(tmp_path / "model.npz").export("js") == glassbead.load(model_path).export("js")


def test_mapping_of_arrays_trains_a_model():
    result = glassbead.images({name: [draw_shape(name, 0, 84)] for name in ("star", "circle")}, size=84)
    assert result.predict([draw_shape(name, 7, 84) for name in ("circle", "star")]) == ["circle", "star"]


def test_predict_searches_directories_and_names_skipped_files(directory, model_path, capsys):
    assert main(["predict", model_path, str(directory), str(directory / "triangle/0.png")]) == 0
    output = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(output.out)))
    assert [row["prediction"] for row in rows] == ["circle"] * 3 + ["triangle"] * 4
    assert list(rows[0])[2:] == ["probability of circle", "probability of triangle", "none of these"]
    assert "notes.txt: not a JPEG" in output.err


def test_export_matches_the_model_and_keeps_an_edited_page(directory, model_path, tmp_path):
    command = ["export", model_path, "--to", "onnx", "--output", str(tmp_path)]
    assert main(command) == main(command) == 0
    onnx.checker.check_model(tmp_path / "model.onnx")
    module, model = runpy.run_path(str(tmp_path / "model.py")), glassbead.load(model_path)
    for image in (directory / "circle/1.png", draw_shape("star", 0, 200)):
        assert module["probabilities"](image) == pytest.approx(model.probabilities(image), abs=1e-5)
        assert module["is_unfamiliar"](image) == model.is_unfamiliar(image)
    (tmp_path / "index.html").write_text("edited")
    assert main(command) == 2
    assert (tmp_path / "index.html").read_text() == "edited"


def test_python_exports_the_same_directory_as_the_command(model_path, tmp_path):
    assert main(["export", model_path, "--to", "onnx", "--output", str(tmp_path / "command")]) == 0
    model = glassbead.load(model_path)
    paths = model.export("onnx", tmp_path / "python")
    assert sorted(paths) == sorted(map(str, (tmp_path / "python").iterdir()))
    for path in (tmp_path / "command").iterdir():
        assert (tmp_path / "python" / path.name).read_bytes() == path.read_bytes()
    with pytest.raises(glassbead.InputError, match="needs output"):
        model.export("onnx")


@pytest.mark.slow
def test_photos_are_not_kept_in_memory(tmp_path, monkeypatch):
    embeddings = iter(sample_embeddings(0, 600))
    monkeypatch.setattr(embedding, "embed_pixels", lambda encoder, pixels: next(embeddings))
    photo = encode_image(np.random.default_rng(0).integers(256, size=(160, 160, 3), dtype=np.uint8), "BMP")
    for index in range(600):
        path = tmp_path / "ab"[index % 2] / f"{index}.bmp"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(photo)
    tracemalloc.start()
    try:
        assert glassbead.images(tmp_path).rows == 600
        assert tracemalloc.get_traced_memory()[1] < 600 * len(photo) / 4
    finally:
        tracemalloc.stop()


def test_checkpoint_avoids_embedding_again(directory, tmp_path, monkeypatch):
    expected = glassbead.images(directory, size=56, checkpoint=tmp_path / "run.npz")
    monkeypatch.setattr(embedding, "embed_pixels", None)
    assert (
        glassbead.images(directory, size=56, checkpoint=tmp_path / "run.npz").numbers() == expected.numbers()
    )


def test_one_class_is_refused(directory):
    with pytest.raises(glassbead.InputError, match="found only the class circle"):
        glassbead.images(directory / "circle")


def test_missing_runtime_names_the_extra(directory, monkeypatch, capsys):
    monkeypatch.setattr(image_encoder, "find_spec", lambda name: None)
    assert main(["images", str(directory)]) == 2
    assert "glassbead[images]" in capsys.readouterr().err
