"""Verbatim overlap between generated text and its corpus, and the limit on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.text.corpus import END, Corpus

if TYPE_CHECKING:
    from glassbead.engines.text.suffix_array import IntArray

# Most of any short name occurs in another name, so up to this length only a complete match is a copy.
ALLOWED_OVERLAP_LETTERS = 12
MIN_SPAN_WORDS = 5


@dataclass(frozen=True)
class OverlapLimit:
    """A sentence is a copy if one span of the corpus exceeds `max_ratio` of it, or `max_words` words."""

    max_ratio: float = 0.7
    max_words: int = 15

    def compute_max_overlaps(self, corpus: Corpus, lengths: IntArray) -> IntArray:
        """Return the longest allowed overlap for each sentence length. It is always below that length."""
        limits = np.minimum(np.floor(self.max_ratio * lengths + 0.5), self.max_words * corpus.tokens_per_word)
        if corpus.is_character_level:
            limits = np.maximum(limits, ALLOWED_OVERLAP_LETTERS)
        max_overlaps: IntArray = np.minimum(limits.astype(np.intp), lengths - 1)
        return max_overlaps


@dataclass(frozen=True)
class CopiedSpan:
    """The tokens [start, stop) of a generated text, which occur at `source_position` in the corpus."""

    start: int
    stop: int
    source_position: int


def measure_sentence_overlaps(corpus: Corpus, sequences: IntArray, lengths: IntArray) -> IntArray:
    """Return the length of the longest corpus span in the first `lengths` tokens of each sequence."""
    padded = np.zeros((len(sequences), sequences.shape[1] + 1), np.int32)
    padded[:, :-1] = sequences
    padded[np.arange(len(sequences)), lengths] = corpus.unknown_token
    return _measure_overlaps(corpus, padded[np.arange(padded.shape[1]) <= lengths[:, None]], lengths)


def measure_text_overlaps(corpus: Corpus, texts: Sequence[Sequence[int]]) -> IntArray:
    """Return the length of the longest corpus span in each text. A span may cross sentence boundaries."""
    tokens = np.fromiter(chain.from_iterable((*text, corpus.unknown_token) for text in texts), np.int32)
    return _measure_overlaps(corpus, tokens, np.array([len(text) for text in texts]))


def find_copied_spans(corpus: Corpus, tokens: Sequence[int]) -> list[CopiedSpan]:
    """Return the longest copied span, and disjoint ones of at least MIN_SPAN_WORDS, sorted by start."""
    lengths, positions = corpus.suffix_array.find_longest_matches(np.array([*tokens, corpus.unknown_token]))
    is_uncovered = np.ones(len(lengths), bool)
    spans: list[CopiedSpan] = []
    for start in np.argsort(-lengths, kind="stable").tolist():
        stop = start + int(lengths[start])
        if stop - start < (MIN_SPAN_WORDS * corpus.tokens_per_word if spans else 2):
            break
        if tokens[start] != END and is_uncovered[start:stop].all():
            is_uncovered[start:stop] = False
            spans.append(CopiedSpan(start, stop - (tokens[stop - 1] == END), int(positions[start])))
    return sorted(spans, key=lambda span: span.start)


def _measure_overlaps(corpus: Corpus, tokens: IntArray, lengths: IntArray) -> IntArray:
    """Return each text's longest match, not counting END.

    `tokens` concatenates texts of these `lengths`, each followed by the unknown token.
    """
    match_lengths, _ = corpus.suffix_array.find_longest_matches(tokens)
    word_offsets = np.concatenate([[0], (tokens != END).cumsum()])
    word_counts = word_offsets[np.arange(len(tokens)) + match_lengths] - word_offsets[:-1]
    overlaps: IntArray = np.maximum.reduceat(word_counts, (lengths + 1).cumsum() - lengths - 1)
    return overlaps
