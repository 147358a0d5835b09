import numpy as np
import pytest

from glassbead.engines.text import suffix_array
from glassbead.engines.text.suffix_array import SuffixArray
from tests.engines.text.naive_ngrams import serialise_tokens

# The maximum token determines bytes_per_token: 1, 2 or 3.
MAX_TOKENS = [3, 254, 255, 256, 65_535, 70_000]


def generate_repetitive_tokens(rng, max_token, size=300):
    """Return tokens with long repeats, the worst case for the sort."""
    alphabet = np.array([1, 2, max_token - 1, max_token])
    repeat = rng.choice(alphabet, 45)
    tokens = np.concatenate(
        [rng.choice(alphabet, size), repeat, [1], repeat, [2], repeat, np.full(50, max_token)]
    )
    return np.concatenate([[0], tokens, [0]]).astype(np.int32)


@pytest.mark.parametrize("max_token", MAX_TOKENS)
def test_positions_are_stably_sorted_by_prefix(max_token, kernel_mode, monkeypatch):
    monkeypatch.setattr(suffix_array, "BLOCK_SIZE", 16)
    tokens = generate_repetitive_tokens(np.random.default_rng(max_token), max_token)
    index = SuffixArray(tokens, max_token + 1)
    padded = [*tokens.tolist(), *[0] * index.prefix_length]
    expected = sorted(
        range(len(tokens) - 1), key=lambda position: padded[position : position + index.prefix_length]
    )
    assert index.positions.tolist() == expected


@pytest.mark.parametrize("max_token", MAX_TOKENS)
def test_find_ranges_returns_every_occurrence(max_token):
    rng = np.random.default_rng(max_token)
    tokens = generate_repetitive_tokens(rng, max_token)
    index, token_list = SuffixArray(tokens, max_token + 1), tokens.tolist()
    for length in (1, 2, 5, 8):
        phrases = rng.choice([1, 2, max_token - 1, max_token], (20, length))
        for phrase, low, high in zip(phrases.tolist(), *index.find_ranges(phrases), strict=True):
            expected = [
                position
                for position in range(len(token_list))
                if token_list[position : position + length] == phrase
            ]
            assert sorted(index.positions[low:high].tolist()) == expected


@pytest.mark.parametrize("max_token", MAX_TOKENS)
def test_longest_matches_are_exact_beyond_prefix_length(max_token):
    rng = np.random.default_rng(max_token)
    tokens = generate_repetitive_tokens(rng, max_token)
    index, source_text = SuffixArray(tokens, max_token + 1), serialise_tokens(tokens.tolist())
    segments = [
        tokens[start : start + rng.integers(1, 120)] for start in rng.integers(1, len(tokens) - 121, 4)
    ]
    query = np.concatenate([*segments, np.full(70, max_token), [max_token + 1]])
    lengths, positions = index.find_longest_matches(query)
    assert lengths.max() > index.prefix_length
    for start, (length, position) in enumerate(zip(lengths.tolist(), positions.tolist(), strict=True)):
        assert query[start : start + length].tolist() == tokens[position : position + length].tolist()
        assert serialise_tokens(query[start : start + length + 1].tolist()) not in source_text
