"""Tokenised texts, concatenated into one array of token ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.text.suffix_array import SuffixArray

if TYPE_CHECKING:
    from glassbead.engines.text.suffix_array import IntArray

END = 0  # the token before and after every sentence
LETTERS_PER_WORD = 5
MAX_MEAN_NAME_LETTERS = 20
MAX_MEAN_SENTENCE_WORDS = 80  # above this, a corpus is unsegmented


@dataclass(eq=False, repr=False)
class Corpus:
    """`tokens` index `vocabulary`, whose words include their punctuation and trailing space.

    Attributes:
        text_ends: The position after the last token of each text.
        line_starts: The position at which each line of the source files begins.
        is_line_based: Whether each line is a sentence.
        verse_lengths: The number of lines in each verse, if there are verses.
        stem_ids: For each word, an id that it shares with the other words of its stem.
    """

    vocabulary: list[str]
    tokens: IntArray
    text_names: Sequence[str]
    text_ends: IntArray
    line_starts: IntArray
    is_character_level: bool = False
    is_line_based: bool = False
    verse_lengths: Sequence[int] = ()
    stem_ids: IntArray | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Omit the suffix arrays, whose overlapping views pickle would expand. They are rebuilt on use."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, SuffixArray)}

    @property
    def unknown_token(self) -> int:
        """The token for an out-of-vocabulary word."""
        return len(self.vocabulary)

    @property
    def unit(self) -> str:
        return "letter" if self.is_character_level else "word"

    @property
    def tokens_per_word(self) -> int:
        """The approximate number of tokens in a word."""
        return LETTERS_PER_WORD if self.is_character_level else 1

    @cached_property
    def token_count(self) -> int:
        """The number of tokens other than END."""
        return int(np.count_nonzero(self.tokens))

    @property
    def sentence_count(self) -> int:
        return len(self.tokens) - self.token_count - 1

    @property
    def is_unsegmented(self) -> bool:
        """Whether the text lacks sentence boundaries, so that generation may start and stop anywhere."""
        return self.token_count > MAX_MEAN_SENTENCE_WORDS * self.tokens_per_word * self.sentence_count

    @property
    def is_name_list(self) -> bool:
        """Whether it is a list of names, where an output cannot be lengthened by appending another."""
        has_short_lines = self.token_count < MAX_MEAN_NAME_LETTERS * self.sentence_count
        return self.is_character_level and self.is_line_based and has_short_lines

    @cached_property
    def suffix_array(self) -> SuffixArray:
        return SuffixArray(self.tokens, self.unknown_token)

    @cached_property
    def context_suffix_array(self) -> SuffixArray:
        """The index for context lookups: that of the stem ids, if there are any."""
        if self.stem_ids is None:
            return self.suffix_array
        return SuffixArray(self.stem_ids[self.tokens], self.unknown_token)

    @cached_property
    def token_strings(self) -> list[str]:
        """The vocabulary, with END as the separator between two sentences."""
        separator = "\n" if self.is_line_based else " " * self.is_character_level
        return [separator, *self.vocabulary[1:]]

    def get_text_index(self, positions: IntArray | int) -> IntArray:
        """Return the index of the text that contains each position."""
        return np.searchsorted(self.text_ends, positions, "right")

    def get_line_number(self, position: int) -> int:
        """Return the 1-based number, within its own text, of the line that contains `position`."""
        text_index = int(self.get_text_index(position))
        line_offset = np.searchsorted(self.line_starts, self.text_ends[text_index - 1]) if text_index else 0
        return int(np.searchsorted(self.line_starts, position, "right") - line_offset)


def join_words(words: Iterable[str]) -> str:
    """Concatenate vocabulary words, without trailing spaces on any line."""
    return "".join(words).replace(" \n", "\n").strip()
