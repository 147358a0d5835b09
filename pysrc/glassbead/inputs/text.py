"""Tokenises texts into a Corpus of words or letters, with sentence boundaries marked."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.text.corpus import END, Corpus
from glassbead.engines.text.prompt_matching import strip_punctuation
from glassbead.engines.text.suffix_array import expand_ranges
from glassbead.errors import InputError
from glassbead.inputs.text_sentences import TextLayout, classify_endings

if TYPE_CHECKING:
    from glassbead.engines.text.suffix_array import IntArray

CHUNK_SIZE = 1 << 16  # characters split at a time, so that few words are held as strings
LINE_BREAK = "\0"  # represents a line break in a list of words
MAX_CHARACTERS = 200_000_000
MAX_VOCABULARY_SIZE = 16_000_000
WORD_END = re.compile(r"\S(?=\s)")

# Scripts written without spaces: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Chinese characters.
UNSPACED_CHARACTERS = (
    "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# Characters that attach to the preceding one in those scripts: vowel and tone marks, and closing punctuation.
TRAILING_MARKS = (
    "\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u0f0b\u0f0d\u0f71-\u0fbc\u102b-\u103e\u104a\u104b"
    "\u17b6-\u17d5\ufe00-\ufe0f々ー、。，．｡！？：；…」』）】〉》〕］”’.,!?:;)"
)
_SPACED_CHARACTER = rf"[^\s{UNSPACED_CHARACTERS}]"
# In those scripts a word is one character, with its trailing marks and any other letters directly before it.
WORD_PATTERN = (
    rf"{_SPACED_CHARACTER}*[{UNSPACED_CHARACTERS}][{TRAILING_MARKS}]*(?: (?=\S))?" rf"|{_SPACED_CHARACTER}+"
)


def build_corpus(
    texts: Iterable[tuple[str, str]], unit: str = "auto", form: str = "auto", lowercase: bool = False
) -> Corpus:
    """Return the corpus of (name, text) pairs. `unit` is "word" or "letter"; `form` is "prose" or "lines"."""
    token_ids: defaultdict[str, int] = defaultdict(count(1).__next__, {LINE_BREAK: END})
    encoded_texts = [(name, *_encode_text(name, text, token_ids)) for name, text in texts]
    words = list(token_ids)
    del token_ids
    endings = classify_endings(words)
    layouts = [TextLayout(words, endings, tokens, line_breaks) for _, tokens, line_breaks in encoded_texts]
    line_based_flags = [form == "lines" or (form == "auto" and layout.is_line_based()) for layout in layouts]
    is_character_level = unit == "letter" or (
        unit == "auto" and all(layout.is_name_list() for layout in layouts)
    )

    segments, line_starts, offset = [np.full(1, END, np.int32)], [], 1
    for (_, tokens, line_breaks), layout, is_line_based in zip(
        encoded_texts, layouts, line_based_flags, strict=True
    ):
        boundaries = layout.find_sentence_ends(is_line_based) + 1
        segments.append(np.insert(tokens, boundaries, END))
        starts = np.append(0, line_breaks[line_breaks < len(tokens)])
        line_starts.append(offset + starts + boundaries.searchsorted(starts, "right"))
        offset += len(segments[-1])
    verse_lengths = []
    if all(line_based_flags) and not is_character_level:
        verse_lengths = [length for layout in layouts for length in layout.find_verse_lengths()]
    corpus = Corpus(
        vocabulary=["", *_append_spaces(words[1:])],
        tokens=np.concatenate(segments, dtype=np.int32),
        text_names=[name for name, _, _ in encoded_texts],
        text_ends=np.cumsum([len(segment) for segment in segments])[1:],
        line_starts=np.concatenate(line_starts),
        is_line_based=all(line_based_flags),
        verse_lengths=verse_lengths,
    )
    if lowercase:
        vocabulary, merged_ids = _factorise_strings(word.lower() for word in corpus.vocabulary)
        corpus = replace(corpus, vocabulary=vocabulary, tokens=merged_ids[corpus.tokens])
    return _split_into_letters(corpus) if is_character_level else corpus


def stem_corpus(corpus: Corpus, language: str) -> Corpus:
    """Return a copy of `corpus` with `stem_ids`, so that words of one stem are equal in a context."""
    import snowballstemmer

    if language.lower() not in snowballstemmer.algorithms():
        languages = ", ".join(snowballstemmer.algorithms())
        raise InputError(f"There is no stemmer for language {language!r}. Choose one of: {languages}.")
    stem_word = cache(snowballstemmer.stemmer(language.lower()).stemWord)

    def get_stem_key(word: str) -> str:
        """Return the stem and trailing punctuation, since "dogs." and "dog" have different successors."""
        if not word:
            return ""
        body = strip_punctuation(word)
        punctuation = word.lower().replace("’", "'").rpartition(body)[2]
        return f"{stem_word(body)} {punctuation}"

    return replace(corpus, stem_ids=_factorise_strings(map(get_stem_key, corpus.vocabulary))[1])


def tokenise_prompt(text: str, is_character_level: bool) -> list[str]:
    """Split a short phrase into strings of the same form as a corpus's vocabulary."""
    words = _append_spaces([word for word in _split_words(text) if word != LINE_BREAK])
    return list("".join(words).rstrip()) if is_character_level else words


def _encode_text(name: str, text: str, token_ids: defaultdict[str, int]) -> tuple[IntArray, IntArray]:
    """Return the tokens of `text`, and the number of them before each line break. `token_ids` grows."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Use a part of it."
        )
    token_chunks = [np.zeros(0, np.int32)]
    for chunk in _iterate_chunks(text):
        words = _split_words(chunk)
        token_chunks.append(np.fromiter(map(token_ids.__getitem__, words), np.int32, len(words)))
        if len(token_ids) > MAX_VOCABULARY_SIZE:
            raise InputError(
                f"{name} exceeds the limit of {MAX_VOCABULARY_SIZE:,} distinct words. Use a part of it."
            )
    tokens = np.concatenate(token_chunks)
    line_breaks = np.flatnonzero(tokens == END)
    if len(line_breaks) == len(tokens):
        raise InputError(f"{name} has no words. Choose a plain text file, or paste text.")
    return tokens[tokens != END], line_breaks - np.arange(len(line_breaks))


def _iterate_chunks(text: str) -> Iterator[str]:
    """Yield chunks of one to two times CHUNK_SIZE characters, ending at a word boundary if there is one."""
    start = 0
    while start < len(text):
        word_end = WORD_END.search(text, start + CHUNK_SIZE, start + 2 * CHUNK_SIZE)
        stop = word_end.end() if word_end else start + 2 * CHUNK_SIZE
        yield text[start:stop]
        start = stop


def _split_words(text: str) -> list[str]:
    """Return the words with their punctuation, and LINE_BREAK for each line break."""
    text = text.replace(LINE_BREAK, " ")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u2028", "\n")
        if _has_unspaced_script(text):
            return re.findall(WORD_PATTERN, text.replace("\n", f"\n{LINE_BREAK}\n"))
    return text.replace("\n", f" {LINE_BREAK} ").split()


def _append_spaces(words: list[str]) -> list[str]:
    """Append a space to each word. In an unspaced script, a word already includes any space after it."""
    if not _has_unspaced_script("".join(words)):
        return [word + " " for word in words]
    return [word if _has_unspaced_script(word) else word + " " for word in words]


def _has_unspaced_script(text: str) -> bool:
    return not text.isascii() and re.search(f"[{UNSPACED_CHARACTERS}]", text) is not None


def _factorise_strings(strings: Iterable[str]) -> tuple[list[str], IntArray]:
    """Return the distinct strings in order of first occurrence, and each string's index among them."""
    string_ids: defaultdict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(string_ids.__getitem__, strings), np.int32)
    return list(string_ids), codes


def _split_into_letters(corpus: Corpus) -> Corpus:
    """Convert a word-level corpus to character level, dropping the space at the end of each sentence."""
    words = [LINE_BREAK, *corpus.vocabulary[1:]]
    alphabet, letters = _factorise_strings("".join(words))
    letters = letters.astype(np.min_scalar_type(len(alphabet)))
    word_lengths = np.array([len(word) for word in words], np.int32)
    word_offsets = (word_lengths.cumsum() - word_lengths).astype(np.int32)
    token_lengths = word_lengths[corpus.tokens]
    sentence_ends = np.flatnonzero(corpus.tokens[1:] == END)
    has_trailing_space = np.array([word[-1] == " " for word in words])
    token_lengths[sentence_ends] -= has_trailing_space[corpus.tokens[sentence_ends]]
    chunks = []
    for start in range(0, len(token_lengths), CHUNK_SIZE):
        offsets = word_offsets[corpus.tokens[start : start + CHUNK_SIZE]]
        _, letter_indices = expand_ranges(offsets, offsets + token_lengths[start : start + CHUNK_SIZE])
        chunks.append(letters[letter_indices])
    letter_positions = np.append(np.int32(0), token_lengths.cumsum(dtype=np.int32))
    return replace(
        corpus,
        vocabulary=["", *alphabet[1:]],
        tokens=np.concatenate(chunks),
        text_ends=letter_positions[corpus.text_ends],
        line_starts=letter_positions[corpus.line_starts],
        is_character_level=True,
    )
