"""The text encoder's kernels, against plain Python and numpy."""

import numpy as np

from glassbead.encoders.text_tokeniser import MAX_TOKENS, WordPieceTokeniser
from glassbead.kernels.static_embeddings import add_token_vectors, factorise_chunks


def test_equal_chunks_get_equal_codes(kernel_mode):
    rng = np.random.default_rng(0)
    chunks = ["".join(rng.choice(list("abé"), rng.integers(5))).encode() for _ in range(255)]
    data = b" ".join([*chunks, b""])
    codes, starts, ends = np.empty((3, len(chunks)), np.int32)
    buckets = np.full(256, -1, np.int32)
    count = factorise_chunks(np.frombuffer(data, np.uint8), len(data), buckets, 256, 255, codes, starts, ends)
    assert count == len(set(chunks))
    assert [data[starts[code] : ends[code]] for code in codes] == chunks


def test_token_vectors_are_summed_by_text(kernel_mode):
    vectors = np.random.default_rng(0).integers(-127, 128, (4, 19)).astype(np.int8)
    embeddings = np.zeros((3, 19), np.float32)
    tokens, factors, offsets = np.int32([3, 0, 3]), np.float32([0.5, 2, 1]), np.int32([0, 2, 2, 3])
    add_token_vectors(tokens, factors, offsets, 3, vectors, 4, 19, embeddings)
    np.testing.assert_array_equal(embeddings, [[2, 0, 0, 0.5], [0, 0, 0, 0], [0, 0, 0, 1]] @ vectors)


def test_each_text_is_truncated_separately(kernel_mode):
    rows = WordPieceTokeniser(["a", "##b", "c"]).tokenise_texts(["c\ud800 c", "AB " * 300, "", " c\ta"])
    assert rows.row_lengths.tolist() == [1, MAX_TOKENS, 0, 2]
    assert rows.column_indices.tolist() == [2, *[0, 1] * (MAX_TOKENS // 2), 2, 0]
