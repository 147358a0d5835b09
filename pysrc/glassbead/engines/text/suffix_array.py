"""One index for every n-gram order: all positions in a text, sorted by the suffix that starts there.

In that order the occurrences of any phrase are adjacent, so a binary search finds them all (Manber and
Myers, "Suffix arrays", 1993). Unlike theirs, this sort compares only the first PREFIX_BYTES bytes, which
keeps it fast on repetitive text; longer matches are extended in the text itself.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.kernels import suffix_sort

if TYPE_CHECKING:
    from numpy.typing import NDArray

    IntArray = NDArray[np.integer[Any]]

PREFIX_BYTES = 30  # 30 letters, 15 words, or 10 words of a vocabulary above 65,535
BLOCK_SIZE = 1 << 15  # rows processed at a time, which bounds temporary memory
MAX_EXTENDED_MATCHES = 256  # occurrences of one full prefix that are extended in search of a longer match


class SuffixArray:
    """An index of `tokens`, which are integers below `unknown_token`.

    Attributes:
        positions: Every position but the last, in suffix order. An index into it is a rank.
        prefixes: The first PREFIX_BYTES bytes of the suffix at each position.
        prefix_length: The number of tokens in a prefix.
    """

    def __init__(self, tokens: IntArray, unknown_token: int) -> None:
        self.tokens = tokens
        self.bytes_per_token = max(1, (unknown_token.bit_length() + 7) // 8)
        self.prefix_length = PREFIX_BYTES // self.bytes_per_token
        encoded = self._encode_tokens(tokens)
        self.prefixes = self._view_prefixes(encoded, len(tokens) - 1)
        self.positions = sort_suffixes(encoded, len(tokens) - 1, self.bytes_per_token)

    def find_ranges(self, phrases: IntArray) -> tuple[IntArray, IntArray]:
        """Return the half-open range of ranks whose suffixes start with each row of `phrases`."""
        phrase_count, length = phrases.shape
        bounds = np.zeros((phrase_count, 2, PREFIX_BYTES), np.uint8)
        bounds[:, 1] = 255
        phrase_bytes = _to_bytes(phrases, self.bytes_per_token).reshape(phrase_count, 1, -1)
        bounds[:, :, : length * self.bytes_per_token] = phrase_bytes
        ranks = self.prefixes.searchsorted(bounds.view(f"S{PREFIX_BYTES}").ravel(), sorter=self.positions)
        return ranks[0::2], ranks[1::2]

    def find_longest_matches(self, query: IntArray) -> tuple[IntArray, IntArray]:
        """Return the length and text position of the longest match that starts at each index of `query`.

        `query` must end with the unknown token. The longest match is a neighbour in suffix order.
        """
        query_prefixes = self._view_prefixes(self._encode_tokens(query), len(query)).copy()
        ranks = self.prefixes.searchsorted(query_prefixes, sorter=self.positions)
        predecessors = self.positions.take(ranks - 1, mode="clip")
        successors = self.positions.take(ranks, mode="clip")
        predecessor_lengths = self._count_common_tokens(query_prefixes, predecessors)
        successor_lengths = self._count_common_tokens(query_prefixes, successors)
        lengths = np.maximum(predecessor_lengths, successor_lengths)
        positions = np.where(predecessor_lengths > successor_lengths, predecessors, successors)
        full_matches = np.flatnonzero(lengths == self.prefix_length)
        for offset in range(0, len(full_matches), BLOCK_SIZE // 8):
            starts = full_matches[offset : offset + BLOCK_SIZE // 8]
            end_ranks = self.prefixes.searchsorted(query_prefixes[starts], "right", sorter=self.positions)
            self._extend_matches(query, starts, ranks[starts], end_ranks, lengths, positions)
        if len(full_matches):
            _propagate_matches(lengths, positions)
        return np.minimum(lengths, len(self.tokens) - positions), positions

    def _extend_matches(
        self,
        query: IntArray,
        starts: IntArray,
        low: IntArray,
        high: IntArray,
        match_lengths: IntArray,
        match_positions: IntArray,
    ) -> None:
        """Extend left-maximal matches of a full prefix, updating `match_lengths` and `match_positions`."""
        range_indices, ranks = expand_ranges(low, np.minimum(high, low + MAX_EXTENDED_MATCHES))
        starts, positions = starts[range_indices], self.positions[ranks]
        is_left_maximal = (query[starts - 1] != self.tokens[positions - 1]) | (positions == 0)
        starts, positions = starts[is_left_maximal], positions[is_left_maximal]
        length = self.prefix_length
        while len(starts):
            match_lengths[starts], match_positions[starts] = length, positions
            is_equal = query[starts + length] == self.tokens.take(positions + length, mode="clip")
            starts, positions = starts[is_equal], positions[is_equal]
            length += 1

    def _count_common_tokens(self, query_prefixes: NDArray[np.bytes_], positions: IntArray) -> IntArray:
        """Return the common prefix length of each query prefix and the suffix at its position."""
        differs = np.ones((len(query_prefixes), PREFIX_BYTES + 1), bool)
        text_bytes = self.prefixes[positions].view(np.uint8).reshape(-1, PREFIX_BYTES)
        query_bytes = query_prefixes.view(np.uint8).reshape(-1, PREFIX_BYTES)
        np.not_equal(query_bytes, text_bytes, out=differs[:, :PREFIX_BYTES])
        lengths: IntArray = differs.argmax(axis=1) // self.bytes_per_token
        return lengths

    def _encode_tokens(self, tokens: IntArray) -> NDArray[np.uint8]:
        """Return `tokens` as bytes with the same sort order, padded for reads past the end."""
        encoded = np.zeros(len(tokens) * self.bytes_per_token + PREFIX_BYTES + 16, np.uint8)
        for start in range(0, len(tokens), BLOCK_SIZE):
            block = _to_bytes(tokens[start : start + BLOCK_SIZE], self.bytes_per_token).ravel()
            encoded[start * self.bytes_per_token :][: len(block)] = block
        return encoded

    def _view_prefixes(self, encoded: NDArray[np.uint8], token_count: int) -> NDArray[np.bytes_]:
        """Return the prefix at each token, as overlapping views that allocate no memory."""
        return np.ndarray(token_count, f"S{PREFIX_BYTES}", encoded, strides=(self.bytes_per_token,))


def sort_suffixes(encoded: NDArray[np.uint8], suffix_count: int, bytes_per_token: int) -> IntArray:
    """Return the positions 0 to `suffix_count` - 1, stably sorted by their prefixes."""
    offsets = np.empty(suffix_count, np.int32)
    keys, scratch = np.empty(suffix_count, np.uint8), np.empty(suffix_count, np.int32)
    ends, stack = (
        np.empty(suffix_sort.RADIX, np.int32),
        np.empty(3 * suffix_sort.RADIX * PREFIX_BYTES, np.int32),
    )
    suffix_sort.sort_suffixes(
        encoded, suffix_count, bytes_per_token, PREFIX_BYTES, offsets, keys, scratch, ends, stack
    )
    del keys, scratch
    offsets //= bytes_per_token
    return offsets.astype(np.intp, copy=False)  # searchsorted would convert any other type on every call


def expand_ranges(low: IntArray, high: IntArray) -> tuple[IntArray, IntArray]:
    """Return the range index and the value of every integer in the half-open ranges [low, high)."""
    sizes = high - low
    range_indices = np.repeat(np.arange(len(sizes)), sizes)
    return range_indices, np.arange(len(range_indices)) + (high - sizes.cumsum())[range_indices]


def _propagate_matches(lengths: IntArray, positions: IntArray) -> None:
    """A suffix of a match is also a match: assign it, in place, to each index inside a long match."""
    starts = np.arange(len(lengths))
    ends = np.maximum.accumulate(starts + lengths)
    origins = np.maximum.accumulate(np.where(starts + lengths == ends, starts, 0))
    positions[:] = positions[origins] + starts - origins
    lengths[:] = ends - starts


def _to_bytes(tokens: IntArray, bytes_per_token: int) -> NDArray[np.uint8]:
    """Return the big-endian bytes of each token along a new last axis."""
    if bytes_per_token == 3:
        return tokens.astype(">u4")[..., None].view(np.uint8)[..., 1:]
    return tokens.astype(f">u{bytes_per_token}")[..., None].view(np.uint8)
