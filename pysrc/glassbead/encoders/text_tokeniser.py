"""BERT's uncased WordPiece tokeniser (Devlin and others, 2019), without special or unknown tokens.

Saved models depend on its output. The `learner_embeddings` templates mirror it.
"""

import string
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, islice

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.sparse_matrix import SparseRows
from glassbead.kernels.static_embeddings import factorise_chunks

MAX_TOKENS, MAX_WORD_LENGTH = 512, 100
TEXTS_PER_BATCH = 4096  # bounds the memory for the chunks of long texts
#: The first and last code points of each block of CJK ideographs. Each ideograph is a word.
IDEOGRAPH_RANGES = (
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x2A6DF),
    (0x2A700, 0x2CEAF),
    (0x2F800, 0x2FA1F),
)


class WordPieceTokeniser:
    def __init__(self, tokens: Sequence[str]) -> None:
        self._indices = {token: index for index, token in enumerate(tokens)}
        self._tokenise_chunk = lru_cache(maxsize=100_000)(self._match_chunk)

    def tokenise_texts(self, texts: Sequence[str]) -> SparseRows:
        """Return a row for each text, whose `column_indices` are those of its first MAX_TOKENS tokens."""
        starts = range(0, max(len(texts), 1), TEXTS_PER_BATCH)
        batches = [self._tokenise_batch(texts[start : start + TEXTS_PER_BATCH]) for start in starts]
        token_indices, token_counts = map(np.concatenate, zip(*batches, strict=True))
        return SparseRows(token_indices, token_counts, len(self._indices))

    def _tokenise_batch(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """Return the tokens, and each text's token count. A space ends a word, so chunks match singly."""
        data = " ".join([*texts, ""]).encode(errors="surrogatepass")
        chunk_offsets = np.cumsum([0, *(text.count(" ") + 1 for text in texts)])
        chunk_count = int(chunk_offsets[-1])
        codes, starts, ends = np.empty((3, chunk_count), np.int32)
        buckets = np.full(2 << chunk_count.bit_length(), -1, np.int32)
        distinct_count = factorise_chunks(
            np.frombuffer(data, np.uint8), len(data), buckets, len(buckets), chunk_count, codes, starts, ends
        )
        bounds = zip(starts[:distinct_count].tolist(), ends[:distinct_count].tolist(), strict=True)
        pieces = [self._tokenise_chunk(data[start:end]) for start, end in bounds]
        chunks = SparseRows(
            np.fromiter(chain.from_iterable(pieces), np.int32), np.fromiter(map(len, pieces), np.intp), 0
        ).take(codes)
        token_indices, token_offsets = chunks.column_indices, chunks.row_offsets[chunk_offsets]
        token_counts = np.diff(token_offsets)
        if token_counts.max(initial=0) > MAX_TOKENS:
            positions = np.arange(len(token_indices)) - token_offsets[:-1].repeat(token_counts)
            token_indices = token_indices[positions < MAX_TOKENS]
        return token_indices, token_counts.clip(max=MAX_TOKENS)

    def _match_chunk(self, chunk: bytes) -> tuple[int, ...]:
        text = unicodedata.normalize("NFD", chunk.decode(errors="surrogatepass"))
        words = "".join(map(_normalise_character, text)).split()
        return tuple(islice(chain.from_iterable(map(self._match_pieces, words)), MAX_TOKENS))

    def _match_pieces(self, word: str) -> tuple[int, ...]:
        """Match the longest token repeatedly. A word with an unmatched part has no tokens."""
        if len(word) > MAX_WORD_LENGTH:
            return ()
        indices, start = [], 0
        while start < len(word):
            for end in range(len(word), start, -1):
                if (piece := ("##" if start else "") + word[start:end]) in self._indices:
                    break
            else:
                return ()
            indices.append(self._indices[piece])
            start = end
        return tuple(indices)


@cache
def _normalise_character(character: str) -> str:
    """Drop accents and control characters, pad punctuation and ideographs, and convert to lower case."""
    category = unicodedata.category(character)
    if character in "\t\n\r" or category[0] == "Z":
        return " "
    if category in ("Cc", "Cf", "Co", "Mn") or character == "\ufffd":
        return ""
    is_ideograph = any(first <= ord(character) <= last for first, last in IDEOGRAPH_RANGES)
    if is_ideograph or category[0] == "P" or character in string.punctuation:
        return f" {character} "
    return character.lower()
