"""Training, scoring and editing, on made-up embeddings."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import glassbead
from glassbead import InputError, labs
from glassbead.host.session import Session
from glassbead.serialization.archive import pack_archive, unpack_archive
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.images import edits
from glassbead.tasks.images.collection import ImageCollection
from glassbead.tasks.images.settings import ImageSettings
from glassbead.tasks.images.task import ImageTask
from tests.image_support import add_embeddings, create_collection, normalise_rows, sample_embeddings

SAMPLES = Path(__file__).parents[1] / "samples"


def train_task(collection):
    task = ImageTask(ImageSettings(), TaskInputs(), collection)
    while not task.done:
        task.step()
    return task


def pack_batch(paths, embeddings):
    manifest = {"paths": paths, "thumbnail_sizes": [1] * len(paths), "unreadable_paths": []}
    return [json.dumps(manifest).encode(), embeddings.tobytes(), b"x" * len(paths)]


@pytest.mark.parametrize("count", [10, 200])  # With 600 images, the final learner continues from a fold's.
def test_probabilities_match_scikit_learn(count):
    collection, queries = create_collection(count=count), sample_embeddings(1, 5, seed=1)
    peer = LogisticRegression(alpha=ImageSettings().penalty, tol=1e-9, max_iter=1000)
    expected = peer.fit(collection.embeddings.astype(float), collection.labels).predict_proba(queries)
    model = train_task(collection).get_model()
    actual = [list(model.classify_embedding(query)["probabilities"].values()) for query in queries]
    np.testing.assert_allclose(actual, expected, atol=0.01)


def test_near_duplicates_do_not_inflate_the_score():
    rng, collection = np.random.default_rng(0), ImageCollection()
    for name in "ab":  # The classes have one distribution, and each image has five noisy copies.
        copies = rng.normal(size=(40, 1, 384)) + 0.1 * rng.normal(size=(40, 5, 384))
        collection = add_embeddings(
            collection, name, rng.permutation(normalise_rows(copies).reshape(-1, 384))
        )
    assert len(set(collection.groups)) == 80
    assert train_task(collection).get_result()["accuracy"] < 0.7


def test_single_bursts_give_a_model_but_no_score():
    collection = ImageCollection()
    for label in range(2):
        collection = add_embeddings(collection, f"c{label}", sample_embeddings(label, 10), np.zeros(10, int))
    task = train_task(collection)
    assert (task.get_result()["accuracy"], task.get_result()["untested_classes"]) == (None, ["c0", "c1"])
    assert task.get_model().classify_embedding(sample_embeddings(1, 1, seed=1)[0])["prediction"] == "c1"


@pytest.mark.parametrize("class_count", [2, 4])
def test_unseen_class_is_unfamiliar(class_count):
    model = train_task(create_collection(class_count)).get_model()
    known, unseen = (
        np.mean([model.classify_embedding(row)["is_unfamiliar"] for row in sample_embeddings(label, 50, 1)])
        for label in (0, 9)
    )
    assert known <= 0.1 and unseen >= 0.9


def test_image_far_from_both_classes_is_unfamiliar_even_if_closer_to_one():
    first, second, shared, other = np.eye(4, 384)
    rng, collection = np.random.default_rng(0), ImageCollection()
    for name, direction in ("a", first), ("b", second):
        rows = normalise_rows(direction + 2 * shared + rng.normal(0, 0.05, (10, 384)))
        collection = add_embeddings(collection, name, rows)
    model = train_task(collection).get_model()
    assert not model.classify_embedding(rows[0])["is_unfamiliar"]
    assert model.classify_embedding(normalise_rows(first + 1.5 * other))["is_unfamiliar"]


def test_held_out_fold_of_a_large_collection_is_not_trained_on():
    rng, collection = np.random.default_rng(0), ImageCollection()
    for name in "ab":  # The labels are random, and 384 dimensions can memorise them.
        collection = add_embeddings(collection, name, normalise_rows(rng.normal(size=(260, 384))))
    result = train_task(collection).get_result()
    assert result["tested"] == 104 and result["accuracy"] < 0.65


def test_moved_image_is_the_only_suspect():
    moved = edits.apply_edit(create_collection(), {"type": "move", "class_index": 2}, [], np.array([3]))
    assert train_task(moved).get_result()["suspects"] == [{"file": "c0/3", "prediction": "c0"}]


def test_deleting_a_class_keeps_the_other_labels():
    collection = edits.apply_edit(create_collection(), {"type": "delete_class", "class_index": 1}, [], None)
    names = [collection.class_names[label] for label in collection.labels]
    assert names == [path[:2] for path in collection.paths] == ["c0"] * 10 + ["c2"] * 10


@pytest.mark.parametrize(("name", "expected_message"), [("c1", "Another class"), (" ", "1 to 100")])
def test_invalid_class_name_is_refused(name, expected_message):
    with pytest.raises(InputError, match=expected_message):
        edits.apply_edit(create_collection(), {"type": "rename", "class_index": 0, "name": name}, [], None)


def test_images_past_the_page_limit_are_named_and_skipped(monkeypatch):
    monkeypatch.setattr(edits, "MAX_PAGE_IMAGE_COUNT", 31)
    blobs = pack_batch(["d/a.png", "d/b.png"], sample_embeddings(5, 2))
    collection = edits.apply_edit(create_collection(), {"type": "add", "class_index": None}, blobs, None)
    assert (len(collection), collection.class_names[-1]) == (31, "d")
    assert collection.skipped_files == [("d/b.png", "over the page's limit of 31 images")]


def test_every_stage_of_a_collection_renders():
    session = Session(labs.load_lab("images"))
    steps = [({"type": "clear"}, [])]
    steps += [
        ({"type": "add", "class_index": index}, pack_batch([""], sample_embeddings(index, 1)))
        for index in (0, 2)
    ]
    for edit, blobs in [
        *steps,
        ({"type": "add_class"}, []),
        ({"type": "delete_class", "class_index": 0}, []),
    ]:
        session.set_files("file", [session.active_player.presenter.edit_file(edit, blobs)])
        session.active_player.step()
        session.dispatch_event("action", "select:0", (), {})
        assert "NaN" not in str(session.render_frame())
    assert session.active_player.task.collection.class_names == ["Class 2", "Class 3", "Class 4"]


def test_stored_collection_and_model_still_open():
    archive = unpack_archive((SAMPLES / "image-collection-v1.npz").read_bytes())
    collection, model = ImageCollection.from_archive(archive), glassbead.load(SAMPLES / "images-v1.npz")
    assert [model.classify_embedding(row)["prediction"] for row in collection.embeddings] == ["c0"] * 3 + [
        "c1"
    ] * 3


def test_model_with_unknown_encoder_revision_is_refused():
    archive = unpack_archive((SAMPLES / "images-v1.npz").read_bytes())
    archive.header["revision"] = "0" * 40
    with pytest.raises(InputError, match="Update glassbead"):
        glassbead.load(pack_archive(archive))
