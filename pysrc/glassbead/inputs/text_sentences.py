"""Sentence segmentation, and classification of a text as prose or lines.

Each distinct word is examined once; all other work is vectorised.
"""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.engines.text.suffix_array import IntArray

FULL_STOPS = ".。．｡।॥۔։።။។"
TERMINATORS = FULL_STOPS + "!?…‼⁇⁈⁉！？؟፧"
CLOSING_MARKS = "\"'”’“‘»«›‹)]}*_」』）】〉》〕］"
OPENING_MARKS = "\"'“‘„«»‹›([{*_¿¡"
FINAL_CHARACTERS = frozenset(TERMINATORS + CLOSING_MARKS + " ")

# Whether a word ends a sentence. The last two depend on the next word's first character.
NO_END, DEFINITE_END, END_UNLESS_LOWERCASE, END_UNLESS_DIGIT = range(4)
TITLES = frozenset(
    """mr mrs ms messrs dr prof st mt ft sgt capt lt cmdr supt atty mme mlle sra srta dra hr
    vs v cf viz approx bzw ca vgl ggf""".split()  # noqa: SIM905
)
CAPITALISED_TITLES = frozenset("Gen Gov Sen Rep Rev Hon Col Maj Adm Pres Fr Sr".split())  # noqa: SIM905
FINAL_ABBREVIATIONS = frozenset(
    "etc inc ltd co corp bros jr al dept univ ave blvd rd esq usw a.m p.m lb lbs oz".split()  # noqa: SIM905
)
NUMBER_ABBREVIATIONS = frozenset(
    "no nos nr vol fig p pp ch art sec jan feb mar apr jun jul aug sep sept oct nov dec".split()  # noqa: SIM905
)
DOTTED_ABBREVIATION = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")  # U.S, e.g, Ph.D

MAX_MEAN_WRAPPED_LINE_WORDS = 25  # above this, each line is a paragraph
MAX_MEAN_LYRIC_LINE_WORDS = 9
MAX_VERSE_LINES = 40


def classify_ending(word: str) -> int:
    """Return NO_END, DEFINITE_END, END_UNLESS_LOWERCASE or END_UNLESS_DIGIT for `word`."""
    stripped = word.rstrip(CLOSING_MARKS + " ")
    if not stripped or stripped[-1] not in TERMINATORS:
        return NO_END
    if stripped.endswith(("..", "…")) or (stripped[-1] in "!?" and stripped != word.rstrip()):
        return END_UNLESS_LOWERCASE  # "Who is there?" she asked.
    if stripped[-1] != ".":
        return DEFINITE_END
    body = stripped[:-1].lstrip(OPENING_MARKS)
    lowercase_body = body.lower()
    if lowercase_body in FINAL_ABBREVIATIONS:
        return END_UNLESS_LOWERCASE
    if lowercase_body in NUMBER_ABBREVIATIONS:
        return END_UNLESS_DIGIT
    is_initial = len(body) == 1 and body.isupper() and body != "I"
    is_title = lowercase_body in TITLES or body in CAPITALISED_TITLES
    if is_initial or is_title or ("." in body and DOTTED_ABBREVIATION.fullmatch(body)):
        return NO_END
    return DEFINITE_END


def classify_endings(vocabulary: Sequence[str]) -> NDArray[np.uint8]:
    """Return `classify_ending` for every word, skipping the majority that have no final punctuation."""
    punctuated_tokens = [token for token, word in enumerate(vocabulary) if word[-1] in FINAL_CHARACTERS]
    endings = np.zeros(len(vocabulary), np.uint8)
    endings[punctuated_tokens] = [classify_ending(vocabulary[token]) for token in punctuated_tokens]
    return endings


class TextLayout:
    """The structure of one text. `line_breaks` holds the number of `tokens` before each line break.

    Attributes:
        line_ends: The position of the last word of each line.
        paragraph_ends: The position of the last word of each paragraph.
        is_terminal: Whether the punctuation of the word at each position ends a sentence.
    """

    def __init__(
        self, vocabulary: Sequence[str], endings: NDArray[np.uint8], tokens: IntArray, line_breaks: IntArray
    ) -> None:
        self.vocabulary = vocabulary
        self.tokens = tokens
        breaks = line_breaks[(line_breaks > 0) & (line_breaks < len(tokens))]
        is_repeated = breaks[1:] == breaks[:-1]
        distinct_breaks = breaks[np.append(True, ~is_repeated)[: len(breaks)]]
        self.line_ends = np.append(distinct_breaks - 1, len(tokens) - 1)
        self.paragraph_ends = np.append(breaks[1:][is_repeated] - 1, len(tokens) - 1)
        self.is_terminal = self._resolve_endings(endings[tokens])
        if self._is_double_spaced():
            self.paragraph_ends = np.append(breaks[2:][breaks[2:] == breaks[:-2]] - 1, len(tokens) - 1)

    def is_line_based(self) -> bool:
        """Return whether each line should be read as a sentence.

        Prose has full stops. If it is hard-wrapped, they fall inside lines, and lines start in lower case.
        """
        line_count = len(self.line_ends)
        unterminated_ends = self.line_ends[~self.is_terminal[self.line_ends]]
        if line_count < 2 or len(unterminated_ends) < line_count / 4:
            return False
        terminals = np.flatnonzero(self.is_terminal)
        is_full_stop = self._test_words(
            terminals, lambda word: word.rstrip(CLOSING_MARKS + " ")[-1] in FULL_STOPS
        )
        midline_count = len(terminals) - (line_count - len(unterminated_ends))
        is_lyric = (
            midline_count < line_count / 10 and len(self.tokens) < MAX_MEAN_LYRIC_LINE_WORDS * line_count
        )
        if is_full_stop.sum() < line_count / (4 if is_lyric else 10):
            return True
        is_continued = self._test_words(unterminated_ends + 1, lambda word: word[0].islower())
        return bool(midline_count < line_count / 6 and is_continued.mean() < 0.5)

    def is_name_list(self) -> bool:
        """Return whether most lines have one word."""
        return len(self.line_ends) > 1 and len(self.tokens) < 1.5 * len(self.line_ends)

    def find_sentence_ends(self, is_line_based: bool) -> IntArray:
        """Return the position of each sentence's last word."""
        if is_line_based:
            return self.line_ends
        is_end = self.is_terminal.copy()
        is_wrapped = len(self.tokens) < MAX_MEAN_WRAPPED_LINE_WORDS * len(self.line_ends)
        is_end[self.paragraph_ends if is_wrapped else self.line_ends] = True
        return np.flatnonzero(is_end)

    def find_verse_lengths(self) -> list[int]:
        """Return the number of lines in each verse, if blank lines divide the text into verses."""
        line_counts = np.diff(self.line_ends.searchsorted(self.paragraph_ends), prepend=-1)
        verse_lengths: list[int] = line_counts[(line_counts > 1) & (line_counts <= MAX_VERSE_LINES)].tolist()
        has_verses = np.count_nonzero(line_counts) > 1 and 2 * sum(verse_lengths) > len(self.line_ends)
        return verse_lengths if has_verses else []

    def _is_double_spaced(self) -> bool:
        """Return whether a blank line follows every line, even inside sentences."""
        if len(self.paragraph_ends) < len(self.line_ends) or len(self.line_ends) < 4:
            return False
        is_paragraph_end = np.zeros(len(self.tokens), bool)
        is_paragraph_end[self.paragraph_ends] = True
        return bool(is_paragraph_end[self.line_ends].all() and self.is_terminal[self.line_ends].mean() < 0.5)

    def _resolve_endings(self, endings: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """Return whether each word ends a sentence, deciding conditional endings from the next word."""
        is_terminal: NDArray[np.bool_] = endings != NO_END
        positions = np.flatnonzero(endings[:-1] == END_UNLESS_LOWERCASE)
        is_terminal[positions] = ~self._test_words(positions + 1, lambda word: word[0].islower())
        positions = np.flatnonzero(endings[:-1] == END_UNLESS_DIGIT)
        is_terminal[positions] = ~self._test_words(positions + 1, lambda word: word[0].isdigit())
        return is_terminal

    def _test_words(self, positions: IntArray, predicate: Callable[[str], bool]) -> NDArray[np.bool_]:
        """Return `predicate` for the word at each position, calling it once for each distinct word."""
        tokens = self.tokens.take(positions, mode="clip")
        results = np.zeros(len(self.vocabulary), bool)
        results[tokens] = True
        distinct_tokens = np.flatnonzero(results)
        results[distinct_tokens] = [predicate(self.vocabulary[token]) for token in distinct_tokens.tolist()]
        return results[tokens]
