"""The tokeniser and the 8-bit embeddings, against model2vec."""

import numpy as np
import pytest

from glassbead.encoders.registry import POTION_BASE_8M
from glassbead.encoders.text import load_text_encoder
from glassbead.preprocessing.embeddings import TokenisedTexts
from glassbead.site.lazy_assets import download_source
from tests.text_support import DIFFICULT_TEXTS, create_topic_rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def oracle():
    model2vec = pytest.importorskip("model2vec")
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    vectors = load_file(download_source(POTION_BASE_8M, "model.safetensors"))["embeddings"]
    tokeniser = Tokenizer.from_file(str(download_source(POTION_BASE_8M, "tokenizer.json")))
    return model2vec.StaticModel(vectors, tokeniser, normalize=True)


def test_tokens_match_model2vec(oracle):
    rng, alphabet = np.random.default_rng(0), list("".join(DIFFICULT_TEXTS[:5]))
    texts = [*DIFFICULT_TEXTS, *("".join(rng.choice(alphabet, 30)) for _ in range(500))]
    encoder = load_text_encoder(POTION_BASE_8M)
    rows = encoder.tokeniser.tokenise_texts(texts)
    documents = np.split(rows.column_indices, rows.row_offsets[1:-1])
    for text, indices, expected in zip(texts, documents, oracle.tokenize(texts), strict=True):
        actual = [encoder.tokens[index] for index in indices]
        assert actual == [oracle.tokens[index] for index in expected], text


def test_embedding_directions_match_model2vec(oracle):
    texts = [*DIFFICULT_TEXTS, *(row["text"] for row in create_topic_rows())]
    actual = TokenisedTexts(texts, load_text_encoder(POTION_BASE_8M)).embeddings
    cosines = (actual * oracle.encode(texts)).sum(axis=1) / np.linalg.norm(actual, axis=1)
    assert cosines.min() > 0.999
