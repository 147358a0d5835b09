"""Embeddings and "none of these" in Classify and Fit, with their model files and exports."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.encoders import optional_assets
from glassbead.encoders.registry import POTION_BASE_8M
from glassbead.encoders.text import load_text_encoder
from glassbead.errors import InputError
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.labs import load_lab
from glassbead.models.base import load_model
from glassbead.preprocessing.embedding_priors import compute_prior_weights
from glassbead.preprocessing.embeddings import EmbeddingTransformer, TokenisedTexts
from glassbead.serialization.archive import pack_archive
from tests.support import run_export
from tests.text_support import DIFFICULT_TEXTS, TOPIC_WORDS, UNSEEN_WORDS, create_topic_rows, format_topic_csv

pytestmark = pytest.mark.filterwarnings("ignore::glassbead.errors.PrivacyWarning")
UNSEEN_ROWS = create_topic_rows(words_by_topic=UNSEEN_WORDS)
EXPORT_ROWS = [*UNSEEN_ROWS, *({"text": text} for text in (*DIFFICULT_TEXTS, "dog " * 512 + "car", "", None))]
PRICES = {"animal": 500, "food": 10, "vehicle": 2000}


def assert_exports_match(model, method_name, rows, directory):
    expected = getattr(model, method_name)(rows)
    assert getattr(load_model(pack_archive(model.to_archive())), method_name)(rows) == expected
    for language, name in ("py", method_name), ("js", method_name.replace("_u", "U")):
        actual = run_export(model.export(language), language, name, [[row] for row in rows], directory)
        assert actual == [pytest.approx(value, rel=1e-9, abs=1e-12) for value in expected]


def create_price_rows():
    return [
        {"text": row["text"], "size": index % 7, "price": PRICES[row["topic"]] + index % 7}
        for index, row in enumerate(create_topic_rows())
    ]


@pytest.fixture(scope="module")
def topic_result():
    return glassbead.classify(create_topic_rows(), y="topic")


def test_unseen_words_are_classified_by_meaning(topic_result):
    assert topic_result.embedded == ["text"]
    assert topic_result.predict(UNSEEN_ROWS) == [row["topic"] for row in UNSEEN_ROWS]
    word_result = glassbead.classify(create_topic_rows(), y="topic", model="linear", words_only=True)
    assert word_result.embedded == []
    assert word_result.accuracy < 0.5 < 0.85 < topic_result.accuracy


def test_class_names_give_a_prior_only_if_they_describe_the_texts():
    rows = create_topic_rows()
    names, labels = np.unique([row["topic"] for row in rows], return_inverse=True)
    embeddings = TokenisedTexts([row["text"] for row in rows], load_text_encoder(POTION_BASE_8M)).embeddings
    transformers = [EmbeddingTransformer("text", "embedding")]
    weights = compute_prior_weights(transformers, embeddings, labels, [f"is_{name}" for name in names])
    assert np.mean((embeddings @ weights).argmax(axis=1) == labels) > 0.7
    for other_names in np.roll(names, 1), ["0", "1", "2"], ["🐙", "🦑", "🦐"]:
        other_weights = compute_prior_weights(transformers, embeddings, labels, other_names)
        assert np.linalg.norm(other_weights) < 0.25 * np.linalg.norm(weights)


def test_embeddings_are_dropped_when_only_word_identity_matters():
    rng, words = np.random.default_rng(0), " ".join(TOPIC_WORDS.values()).split()
    rows = [  # The encoder drops both symbols as unknown.
        {"text": f"{'🐙🦑'[index % 2]} {' '.join(rng.choice(words, 5))}", "label": "ab"[index % 2]}
        for index in range(80)
    ]
    result = glassbead.classify(rows, y="label", model="linear")
    assert (result.embedded, result.accuracy) == ([], 1)


def test_unrelated_text_is_unfamiliar_and_still_gets_a_label(topic_result):
    rows = [{"text": text} for text in ("we saw the dog today", "quarterly tax law", "")]
    assert topic_result.is_unfamiliar(rows) == [False, True, True]
    assert set(topic_result.predict(rows)) <= set(TOPIC_WORDS)


@pytest.mark.parametrize("method_name", ["probabilities", "is_unfamiliar"])
def test_classifier_exports_match_model(topic_result, method_name, tmp_path):
    assert_exports_match(topic_result.trained, method_name, EXPORT_ROWS, tmp_path)


@pytest.mark.parametrize("method", ["boosting", "network"])
@pytest.mark.slow
def test_fit_generalises_by_meaning(method, tmp_path):
    model = glassbead.fit(create_price_rows(), y="price", x=["text"], model=method).trained
    animal, food, vehicle = np.reshape(model.predict(UNSEEN_ROWS), (3, 2)).mean(axis=1)
    assert max(food, animal) + 300 < vehicle
    assert_exports_match(model, "predict", EXPORT_ROWS, tmp_path)


def test_distant_numbers_are_unfamiliar(tmp_path):
    model = glassbead.classify(example="penguins", model="tree").trained
    row = {"island": "Biscoe", "sex": None, "bill_length_mm": 47.5, "bill_depth_mm": 15}
    row |= {"flipper_length_mm": 218, "body_mass_g": 4950}
    # The last row is within every column's range, but mixes two species.
    changes = [
        {},
        {"body_mass_g": None},
        {"body_mass_g": 30_000},
        {"bill_length_mm": 33, "bill_depth_mm": 21},
    ]
    rows = [row | change for change in changes]
    assert model.is_unfamiliar(rows) == [False, False, True, True]
    assert_exports_match(model, "is_unfamiliar", rows, tmp_path)


@pytest.mark.slow
def test_ten_class_export_is_under_one_megabyte():
    topics = {f"{topic} {index}": words for topic, words in TOPIC_WORDS.items() for index in range(4)}
    rows = create_topic_rows(list(topics)[:10], topics)
    rows = [row | {"text": f"{row['text']} {'ABCD'[int(row['topic'][-1])]}"} for row in rows]
    model = glassbead.classify(rows, y="topic", model="linear").trained
    assert model.embedded_column_names == ["text"]
    for language in "js", "py":
        assert len(gzip.compress(model.export(language).encode(), 6)) < 1_000_000


@pytest.mark.parametrize(
    "change", [{"revision": "0" * 40}, {"encoder": "other"}, {"direction": [1]}, {"step": 0}]
)
def test_model_file_with_invalid_projection_is_refused(topic_result, change):
    archive = topic_result.trained.to_archive()
    entry = archive.header["features"][0]
    assert (entry["encoder"], entry["revision"]) == (POTION_BASE_8M.name, POTION_BASE_8M.revision)
    entry |= change
    with pytest.raises(InputError):
        load_model(pack_archive(archive))


def test_sample_model_predicts_as_when_it_was_saved():
    model = glassbead.load(Path(__file__).parents[1] / "samples/learner-embeddings-v2.npz")
    assert model.probabilities({"text": "a limousine"})["vehicle"] == pytest.approx(
        0.9940152488087657, abs=1e-12
    )
    assert model.is_unfamiliar([{"text": "a limousine"}, {"text": ""}]) == [False, True]


def open_file(lab_name, text, checkpoint=None):
    session = Session(load_lab(lab_name))
    session.files = {"file": [File("table.csv", text.encode())]}
    session.restore_progress(checkpoint, 0, False)
    return session


@pytest.mark.slow
def test_checkpoint_resumes_with_and_without_the_encoder(monkeypatch, tmp_path):
    def complete_task(session):
        while not session.player.task.done:
            session.player.task.step()
        session.render_frame()
        return session.player.task.get_result()

    session = open_file("classify", format_topic_csv())
    expected, checkpoint = complete_task(session), session.create_checkpoint()
    assert complete_task(open_file("classify", format_topic_csv(), checkpoint)) == expected
    monkeypatch.setattr(optional_assets, "SITE_DIRECTORY", tmp_path)
    result = complete_task(open_file("classify", format_topic_csv(), checkpoint))
    assert result["embedded"] == [] and "text encoder" in result["notes"][0]


@pytest.mark.parametrize("lab_name", ["classify", "fit"])
def test_encoder_is_requested_only_for_a_text_column(lab_name, monkeypatch, tmp_path):
    monkeypatch.setattr(optional_assets, "SITE_DIRECTORY", tmp_path)
    rows = [(row["text"], row["size"], row["price"], row["price"] > 100) for row in create_price_rows()]
    columns = [1, 3] if lab_name == "classify" else [1, 2]

    def format_csv(indices):
        return "\n".join(",".join(str(row[index]) for index in indices) for row in ["abcd", *rows])

    with optional_assets.allow_asset_requests(()):
        open_file(lab_name, format_csv(columns))
        with pytest.raises(optional_assets.AssetRequest, match="potion"):
            open_file(lab_name, format_csv([0, *columns]))
