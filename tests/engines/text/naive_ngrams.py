"""Brute-force reference implementations, against which the suffix array is tested."""

from collections import Counter

import numpy as np

from glassbead.engines.text.corpus import END, Corpus


def create_corpus(*texts, **options):
    """Return a corpus of `texts`. A text is a list of sentences, and a sentence a list of tokens from 1."""
    segments = [[token for sentence in text for token in (*sentence, END)] for text in texts]
    tokens = np.array([END, *(token for segment in segments for token in segment)], np.int32)
    vocabulary = ["", *(f"w{token} " for token in range(1, tokens.max() + 1))]
    text_names = [str(index) for index in range(len(texts))]
    text_ends = 1 + np.cumsum([len(segment) for segment in segments])
    return Corpus(vocabulary, tokens, text_names, text_ends, text_ends[:0], **options)


def generate_random_text(rng, sentence_count, vocabulary_size, max_length=9):
    return [
        rng.integers(1, vocabulary_size + 1, rng.integers(1, max_length + 1)).tolist()
        for _ in range(sentence_count)
    ]


def compute_next_probabilities(texts, weights, context, temperature=1.0, get_stem=lambda token: token):
    """Return the probability of each token after `context`, by a linear scan."""
    counts, context_stems = Counter(), list(map(get_stem, context))
    for text, weight in zip(texts, weights, strict=True):
        for sentence in text:
            tokens = [END, *sentence, END]
            for position in range(len(context), len(tokens)):
                if (
                    weight
                    and list(map(get_stem, tokens[position - len(context) : position])) == context_stems
                ):
                    counts[tokens[position]] += weight
    powers = {token: count ** (1 / temperature) for token, count in counts.items()}
    return {token: power / sum(powers.values()) for token, power in powers.items()}


def serialise_tokens(tokens):
    return "".join(f"<{token}>" for token in tokens)


def measure_overlap(tokens, source):
    """Return the length of the longest contiguous subsequence of both `tokens` and `source`."""
    source_text, length = serialise_tokens(source), 0
    for start in range(len(tokens)):
        while (
            start + length < len(tokens)
            and serialise_tokens(tokens[start : start + length + 1]) in source_text
        ):
            length += 1
    return length
