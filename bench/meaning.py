"""Text embeddings on Banking77: accuracy from ten texts a class, "none of these", and an export's size."""

import csv
import gzip
import os
import string
import warnings
from pathlib import Path

import numpy as np

import glassbead
from bench.measure import Measurement, measure_interleaved
from glassbead.encoders.registry import POTION_BASE_8M
from glassbead.encoders.text import load_text_encoder
from glassbead.preprocessing.embeddings import TokenisedTexts
from glassbead.site.lazy_assets import download_source

EXAMPLES_PER_CLASS, DRAW_COUNT = 10, 4
#: A substitution cipher makes a language that the encoder does not know.
CIPHER = str.maketrans(string.ascii_lowercase, string.ascii_lowercase[13:] + string.ascii_lowercase[:13])


def read_rows(file_name):
    path = Path(os.environ["GLASSBEAD_REFERENCE_DATA"], "banking77", file_name)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def select_classes(rows, classes):
    return [row for row in rows if row["category"] in classes]


def train_model(rows, **settings):
    return glassbead.classify(rows, y="category", model="linear", **settings).trained


def measure_accuracy(model, rows):
    return 100 * np.mean(np.array(model.predict(rows)) == [row["category"] for row in rows])


def load_peer():
    from model2vec import StaticModel
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    vectors = load_file(download_source(POTION_BASE_8M, "model.safetensors"))["embeddings"]
    tokeniser = Tokenizer.from_file(str(download_source(POTION_BASE_8M, "tokenizer.json")))
    return StaticModel(vectors, tokeniser, normalize=True)


def measure_peer_accuracy(train_rows, test_rows):
    from sklearn.linear_model import LogisticRegression

    peer = load_peer()
    train_inputs, test_inputs = (
        peer.encode([row["text"] for row in rows]) for rows in (train_rows, test_rows)
    )
    head = LogisticRegression(alpha=1 / 30, max_iter=300).fit(
        train_inputs, [row["category"] for row in train_rows]
    )
    return 100 * head.score(test_inputs, [row["category"] for row in test_rows])


def run_timings():
    """The texts are Banking77's training set. model2vec runs in Rust. The figures are medians of five runs, so
    they leave out loading, and both tokenisers' caches are warm.
    """
    texts, peer = [row["text"] for row in read_rows("train.csv")], load_peer()
    encoder = load_text_encoder(POTION_BASE_8M)
    embed_functions = (lambda: TokenisedTexts(texts, encoder).embeddings, lambda: peer.encode(texts))
    duration, peer_duration = measure_interleaved(*embed_functions, repeats=5)
    yield Measurement(f"embed {len(texts):,} texts", "Python", duration, "s", "model2vec", peer_duration)


def draw_training_rows(all_rows, seed):
    """Return the classes in a random order, and EXAMPLES_PER_CLASS random rows of each."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(sorted({row["category"] for row in all_rows})).tolist()
    rows_by_class = (rng.permutation(select_classes(all_rows, [label])) for label in classes)
    return classes, [row for rows in rows_by_class for row in rows[:EXAMPLES_PER_CLASS]]


def run_studies():
    """Classify's `linear`, on 10 texts a class from Banking77 (Casanueva and others, 2020), scored on its 3,080
    test texts. Accuracy and "none of these" are means of four random draws; the constants were chosen on other
    draws, scored on unused training texts. The made-up language is the same texts under a substitution cipher.
    """
    all_rows, test_rows = read_rows("train.csv"), read_rows("test.csv")
    draws = [draw_training_rows(all_rows, seed) for seed in range(DRAW_COUNT)]
    accuracy = np.mean([measure_accuracy(train_model(rows), test_rows) for _, rows in draws])
    peer_accuracy = np.mean([measure_peer_accuracy(rows, test_rows) for _, rows in draws])
    title, peer_name = "accuracy, 77 classes", "model2vec + scikit-learn"
    yield Measurement(title, "Python", accuracy, "%", peer_name, peer_accuracy, True, "82%, then 84%")

    for class_count in 39, 10:
        rates = []
        for classes, train_rows in draws:
            model = train_model(select_classes(train_rows, classes[:class_count]))
            is_known = np.array([row["category"] in classes[:class_count] for row in test_rows])
            is_rejected = np.array(model.is_unfamiliar(test_rows))
            rates.append((is_rejected[~is_known].mean(), is_rejected[is_known].mean()))
        title = f"none of these, trained on {class_count} classes"
        caught_rate, false_rate = 100 * np.mean(rates, axis=0)
        yield Measurement(f"{title}: other classes", "Python", caught_rate, "%", target="at least 70%")
        yield Measurement(f"{title}: its own classes", "Python", false_rate, "%", target="at most 10%")
    with warnings.catch_warnings(action="ignore"):
        size = len(gzip.compress(model.export("js").encode())) / 1e6
    yield Measurement("model.js, 10 classes, gzip", "Python", size, "MB", target="under 1 MB")

    classes, train_rows = draws[0]
    train_rows, test_rows = (
        [row | {"text": row["text"].lower().translate(CIPHER)} for row in select_classes(rows, classes[:20])]
        for rows in (train_rows, test_rows)
    )
    accuracy, word_accuracy = (
        measure_accuracy(train_model(train_rows, words_only=flag), test_rows) for flag in (False, True)
    )
    title = "accuracy, 20 classes, in a made-up language"
    yield Measurement(title, "Python", accuracy, "%", "`--words-only`", word_accuracy, True, "no worse")
