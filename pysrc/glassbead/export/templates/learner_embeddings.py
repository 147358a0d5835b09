"""A linear function of a text's embedding. It mirrors `glassbead.preprocessing.embeddings`."""

import math
import string
import unicodedata
from functools import lru_cache

DIGITS = ""  # @value
TABLE_OFFSET = 0  # @value
IDEOGRAPH_RANGES: list[list[int]] = []  # @value
MAX_TOKENS = 0  # @value
MAX_WORD_LENGTH = 0  # @value
WORD_PIECES = ""  # @value
TOKEN_WEIGHTS = ""  # @value
PIECE_INDICES = {piece: index for index, piece in enumerate(WORD_PIECES.split(" "))}


def _project_text(text: str, token_scores: str, score_step: float) -> float:
    """Return the weighted sum of the tokens' scores, divided by the L2 norm of their weights."""
    total = squared_norm = 0
    for index in _tokenise_text(text):
        weight = _decode_entry(TOKEN_WEIGHTS, index)
        total += weight * _decode_entry(token_scores, index)
        squared_norm += weight * weight
    return total / math.sqrt(squared_norm or 1) * score_step


def _decode_entry(table: str, index: int) -> int:
    """Return a token's entry in a table, which has two base-64 digits for each token."""
    return 64 * DIGITS.index(table[2 * index]) + DIGITS.index(table[2 * index + 1]) - TABLE_OFFSET


@lru_cache(maxsize=1)
def _tokenise_text(text: str) -> list[int]:
    """Return the indices of a text's WordPiece tokens."""
    words = "".join(map(_normalise_character, unicodedata.normalize("NFD", text))).split()
    pieces = [piece for word in words if len(word) <= MAX_WORD_LENGTH for piece in _split_word(word)]
    return [PIECE_INDICES[piece] for piece in pieces[:MAX_TOKENS]]


def _normalise_character(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cc", "Cf", "Co", "Mn") or character == "\ufffd":
        return " " if character in "\t\n\r" else ""
    is_word = character in string.punctuation or category.startswith("P")
    if is_word or any(first <= ord(character) <= last for first, last in IDEOGRAPH_RANGES):
        return f" {character} "
    return character.lower()


def _split_word(word: str) -> list[str]:
    """Match the longest piece repeatedly. A word with an unmatched part has no pieces."""
    pieces: list[str] = []
    while word:
        prefix = "##" if pieces else ""
        length = next((end for end in range(len(word), 0, -1) if prefix + word[:end] in PIECE_INDICES), 0)
        if not length:
            return []
        pieces.append(prefix + word[:length])
        word = word[length:]
    return pieces
