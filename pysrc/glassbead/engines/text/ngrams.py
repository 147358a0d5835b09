"""An n-gram model: the next token is sampled from those that follow the same context in the corpus.

This is Shannon's method ("A Mathematical Theory of Communication", 1948, section 3): find a random
occurrence of the last tokens generated, and copy the token after it. The suffix array makes that search
fast, so no table of counts is built, and any order can be used immediately.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glassbead.engines.probability.distribution import Distribution, invert_cdf
from glassbead.engines.text.corpus import END, Corpus
from glassbead.engines.text.suffix_array import expand_ranges

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.engines.text.suffix_array import IntArray

MAX_ORDER = 8
CACHE_THRESHOLD = 400  # the candidates of a context with more occurrences than this are cached


class Candidates(NamedTuple):
    """The tokens that can follow a context, most probable first, with their weighted counts."""

    tokens: IntArray
    counts: NDArray[np.float64]
    distribution: Distribution


class NGramModel:
    """A token's probability is proportional to its count after the context, to the power 1 / `temperature`.

    A context is the last `order` tokens of the current sentence, including its leading END. Each
    occurrence is weighted by its text's entry in `text_weights`.
    """

    def __init__(
        self, corpus: Corpus, order: int, temperature: float = 1.0, text_weights: Sequence[float] = ()
    ) -> None:
        self.corpus = corpus
        self.order = order
        self.temperature = temperature
        self.text_weights = np.array(text_weights or [1.0] * len(corpus.text_names), float)
        if self.text_weights.max() > 1e100:  # Weighted counts must stay finite.
            self.text_weights /= self.text_weights.max()
        self._is_unweighted = temperature == 1 and len(set(text_weights)) <= 1
        self._candidate_cache: dict[tuple[int, int], Candidates] = {}

    def create_start_contexts(self, count: int) -> IntArray:
        """Return `count` sentence-initial contexts. They are empty for an unsegmented corpus."""
        return np.full((count, 0 if self.corpus.is_unsegmented else 1), END, np.int32)

    def find_backoff_context(self, context: Sequence[int]) -> Sequence[int]:
        """Return the longest suffix of `context`, up to `order`, that occurs in a text of non-zero weight."""
        for length in range(min(len(context), self.order), 0, -1):
            (low,), (high,) = self._find_ranges(np.array([context[-length:]]))
            if self.get_weights(self.corpus.context_suffix_array.positions[low:high] + length).any():
                return context[-length:]
        return []

    def get_candidates(self, context: Sequence[int]) -> Candidates:
        """Return the candidates after `context`, backing off if it does not occur."""
        contexts = np.array([self.find_backoff_context(context)], np.int32)
        (low,), (high,) = self._find_ranges(contexts)
        return self._compute_candidates(int(low), int(high), contexts.shape[1])

    def sample_tokens(self, contexts: IntArray, uniforms: NDArray[np.float64]) -> IntArray:
        """Return the next token after each row of `contexts`, selected by a uniform number in [0, 1)."""
        low, high = self._find_ranges(contexts)
        context_length = contexts.shape[1]
        if self._is_unweighted:  # A random occurrence selects each token in proportion to its count.
            ranks = low + (uniforms * (high - low)).astype(np.intp)
            positions: IntArray = self.corpus.context_suffix_array.positions[ranks] + context_length
            return self.corpus.tokens[positions]
        sampled = np.empty(len(low), np.int32)
        is_frequent = high - low > CACHE_THRESHOLD
        for first_rank in set(low[is_frequent].tolist()):
            rows = np.flatnonzero(low == first_rank)
            tokens, _, distribution = self._compute_candidates(first_rank, int(high[rows[0]]), context_length)
            sampled[rows] = tokens[distribution.sample(uniforms[rows])]
        if not is_frequent.all():
            is_rare = ~is_frequent
            sampled[is_rare] = self._sample_ranges(
                low[is_rare], high[is_rare], context_length, uniforms[is_rare]
            )
        return sampled

    def sample_sequences(
        self, contexts: IntArray, max_length: int, rng: np.random.Generator
    ) -> tuple[IntArray, IntArray]:
        """Continue every context in parallel, until END or for `max_length` + 1 tokens.

        Returns one row of tokens for each context, padded with END, and the length of each row.
        """
        row_count, context_length = contexts.shape
        buffer = np.full((row_count, context_length + max_length + 1), END, np.int32)
        buffer[:, :context_length] = contexts
        active_rows = np.arange(row_count)
        for column in range(context_length, buffer.shape[1]):
            active_contexts = buffer[active_rows, max(0, column - self.order) : column]
            tokens = self.sample_tokens(active_contexts, rng.random(len(active_rows)))
            buffer[active_rows, column] = tokens
            active_rows = active_rows[tokens != END]
            if not len(active_rows):
                break
        sequences = buffer[:, context_length : column + 1]
        return sequences, np.count_nonzero(sequences, axis=1)

    def get_weights(self, positions: IntArray) -> NDArray[np.float64]:
        """Return the weight of the text that contains each position."""
        weights: NDArray[np.float64] = self.text_weights[self.corpus.get_text_index(positions)]
        return weights

    def _find_ranges(self, contexts: IntArray) -> tuple[IntArray, IntArray]:
        """Return the range of suffix array ranks at which each context occurs."""
        suffix_array, stem_ids = self.corpus.context_suffix_array, self.corpus.stem_ids
        if not contexts.shape[1]:  # An empty context matches every word. The ranks of END come first.
            low = np.full(len(contexts), self.corpus.sentence_count)
            return low, np.full(len(contexts), len(suffix_array.positions))
        return suffix_array.find_ranges(contexts if stem_ids is None else stem_ids[contexts])

    def _compute_candidates(self, low: int, high: int, context_length: int) -> Candidates:
        """Return the candidates for the ranks [low, high)."""
        if (low, context_length) in self._candidate_cache:
            return self._candidate_cache[low, context_length]
        _, tokens, counts = self._count_successors(np.array([low]), np.array([high]), context_length)
        sort_order = np.argsort(-counts, kind="stable")
        tokens, counts = tokens[sort_order], counts[sort_order]
        candidates = Candidates(tokens, counts, Distribution((counts / counts[0]) ** (1 / self.temperature)))
        if high - low > CACHE_THRESHOLD:
            self._candidate_cache[low, context_length] = candidates
        return candidates

    def _sample_ranges(
        self, low: IntArray, high: IntArray, context_length: int, uniforms: NDArray[np.float64]
    ) -> IntArray:
        """Sample from many ranges at once, by concatenating their CDFs: range i covers [i, i + 1)."""
        low, first_rows, row_ranges = np.unique(low, return_index=True, return_inverse=True)
        range_indices, tokens, counts = self._count_successors(low, high[first_rows], context_length)
        offsets = range_indices.searchsorted(np.arange(len(low) + 1))
        max_counts = np.maximum.reduceat(counts, offsets[:-1])
        weights = (counts / max_counts[range_indices]) ** (1 / self.temperature)
        cdf = (weights / np.add.reduceat(weights, offsets[:-1])[range_indices]).cumsum()
        indices: IntArray = invert_cdf(cdf, row_ranges + uniforms)
        indices = indices.clip(offsets[row_ranges], offsets[row_ranges + 1] - 1)
        return tokens[indices]

    def _count_successors(
        self, low: IntArray, high: IntArray, context_length: int
    ) -> tuple[IntArray, IntArray, NDArray[np.float64]]:
        """Return the range index, token and weighted count of each distinct successor in each range."""
        corpus = self.corpus
        range_indices, ranks = expand_ranges(low, high)
        positions = corpus.context_suffix_array.positions[ranks] + context_length
        keys = range_indices.astype(np.int64) * corpus.unknown_token + corpus.tokens[positions]
        sort_order = keys.argsort(kind="stable")
        keys, positions = keys[sort_order], positions[sort_order]
        group_starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        counts = np.add.reduceat(self.get_weights(positions), group_starts)
        group_starts = group_starts[counts > 0]
        return range_indices[group_starts], corpus.tokens[positions[group_starts]], counts[counts > 0]
