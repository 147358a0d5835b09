"""N-gram text generation, with rejection of sentences that copy the source."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from .prng import create_rng, sample_index  # @prepend
from .write_index import _Index  # @prepend

# Lengths count letters if IS_CHARACTER_LEVEL, and otherwise words.
DEFAULTS: dict[str, Any] = {}  # @value

# A sentence is a copy if one span of the source exceeds this fraction of it, or this length.
MAX_OVERLAP_RATIO = 0.0  # @value
MAX_OVERLAP_LENGTH = 0  # @value

# A span of up to this length is allowed, unless it is the whole sentence.
ALLOWED_OVERLAP_LENGTH = 0  # @value

# Sampling a sentence stops at this length.
MAX_SENTENCE_LENGTH = 0  # @value

# Whether each word is a single letter.
IS_CHARACTER_LEVEL = False  # @value

# Whether the source has no sentences, so that generation may start and stop anywhere.
IS_UNSEGMENTED = False  # @value

# Whether the source is a list of names, each of which must reach the minimum length.
IS_NAME_LIST = False  # @value

SENTENCE_SEPARATOR = ""  # @value

# The number of lines in each verse of the source.
VERSE_LENGTHS: list[int] = []  # @value

# Matches one word of a prompt, in any script.
WORD_PATTERN = ""  # @value

# Pairs of a word and its stem id. Words with the same stem id are equal in a context.
STEMS: list[Any] = []  # @value

# The source. A word ends with its space, or at a tab if it has none.
TEXTS: list[dict[str, Any]] = []  # @value

END = ""  # the word before and after every sentence
MAX_ATTEMPTS = 200  # to sample a sentence that is not a copy
MAX_DUPLICATE_ATTEMPTS = 5  # to sample a sentence that the text does not already contain
MIN_CACHED_OCCURRENCES = 16  # of a context, for its distribution to be cached
WORD_BODY = re.compile(r"\w(?:.*\w)?")


def _load_corpus() -> tuple[list[str], list[float]]:
    """Return the words of all texts, and the weight of each word's text."""
    words, weights = [END], [0.0]
    for text in TEXTS:
        for sentence in text["sentences"]:
            words += [*(sentence if IS_CHARACTER_LEVEL else re.findall(r"[^ \t]+ ?", sentence)), END]
        weights += [text["weight"]] * (len(words) - len(weights))
    return words, weights


def _normalise_word(word: str) -> str:
    """Return `word` in lower case, without surrounding punctuation."""
    body = WORD_BODY.search(word)
    return (body[0] if body else word.strip() or word).lower().replace("’", "'")


def _group_spellings(normalised_words: dict[str, str]) -> dict[str, list[str]]:
    """Return the words that normalise to each key."""
    spellings: dict[str, list[str]] = {}
    for word, key in normalised_words.items():
        spellings.setdefault(key, []).append(word)
    return spellings


_stem_ids: dict[str, int] = dict(STEMS)
_corpus_words, _corpus_weights = _load_corpus()
_word_index = _Index(_corpus_words)
_stem_index = _Index([_stem_ids.get(word, word) for word in _corpus_words]) if STEMS else _word_index
_normalised_words = {word: _normalise_word(word) for word in set(_corpus_words)}
_spellings = _group_spellings(_normalised_words)
# By context: the temperature, and the distribution at it.
_distribution_cache: dict[tuple[object, ...], tuple[float, tuple[list[str], list[float], list[float]]]] = {}


def _get_distribution(
    context: list[str], options: dict[str, Any]
) -> tuple[list[str], list[float], list[float]]:
    """Return the words that can follow `context`, their weights and cumulative weights. It backs off if need be."""
    stems = tuple([_stem_ids.get(word, word) for word in context[-options["order"] :]])
    temperature = options["temperature"]
    counts: dict[str, float] = {}
    while True:
        if (cached := _distribution_cache.get(stems)) and cached[0] == temperature:
            return cached[1]
        starts = _stem_index.find_occurrences(stems)
        for start in sorted(starts):
            position = start + len(stems)
            if position < len(_corpus_words) and (stems or _corpus_words[position] != END):
                word = _corpus_words[position]
                counts[word] = counts.get(word, 0) + _corpus_weights[position]
        if counts:
            break
        stems = stems[1:]
    max_count = max(counts.values())
    weights = [(count / max_count) ** (1 / temperature) for count in counts.values()]
    distribution = list(counts), weights, list(accumulate(weights))
    if len(starts) >= MIN_CACHED_OCCURRENCES:
        _distribution_cache[stems] = temperature, distribution
    return distribution


def _tokenise_prompt(text: str) -> list[str]:
    normalised = " ".join(unicodedata.normalize("NFC", text).split())
    if IS_CHARACTER_LEVEL or not normalised:
        return list(normalised)
    *words, last_word = re.findall(f"(?:{WORD_PATTERN}) ?", normalised)
    needs_space = len(re.findall(WORD_PATTERN, last_word + "a")[0]) > len(last_word)
    return [*words, last_word + " " if needs_space else last_word]


def _match_prompt(prompt: list[str], order: int) -> tuple[int, Sequence[int]]:
    """Return the length of the longest suffix of `prompt` in the source, and the position after each match."""
    words = [_normalise_word(word) for word in reversed(prompt[-order:])]
    if not words or words[0] not in _spellings:
        return 0, ()
    positions = sorted(
        start + 1 for word in _spellings[words[0]] for start in _word_index.find_occurrences([word])
    )
    match_length = 1
    for word in words[1:]:
        offset = match_length + 1
        matches = [
            position for position in positions if _normalised_words[_corpus_words[position - offset]] == word
        ]
        if not matches:
            break
        match_length += 1
        positions = matches
    return match_length, positions


def _punctuate_prompt(prompt: list[str], source_word: str) -> list[str]:
    """Return `prompt` with the trailing punctuation of `source_word`, unless its last word has its own."""
    last_word = prompt[-1].rstrip()
    body = WORD_BODY.search(source_word)
    if not body or not WORD_BODY.fullmatch(last_word):
        return prompt
    return [*prompt[:-1], last_word + source_word[body.end() :]]


def _exceeds_overlap_limit(words: list[str]) -> bool:
    max_overlap = min(int(MAX_OVERLAP_RATIO * len(words) + 0.5), MAX_OVERLAP_LENGTH)
    span_length = min(max(max_overlap, ALLOWED_OVERLAP_LENGTH) + 1, len(words))
    starts = range(len(words) - span_length + 1) if words else ()
    return any(_word_index.find_occurrences(words[start : start + span_length]) for start in starts)


def _sample_sentence(
    prompt: list[str], max_length: int, options: dict[str, Any], rng: Callable[[], float]
) -> tuple[list[str], bool]:
    """Return a sentence of at most `max_length` words that continues `prompt`, and whether it is truncated.

    It is a copy only if MAX_ATTEMPTS samples find no original one.
    """
    match_length, positions = _match_prompt(prompt, options["order"])
    cdf = list(accumulate(_corpus_weights[position - 1] for position in positions)) if match_length else []
    max_sampled = min(max_length - len(prompt), MAX_SENTENCE_LENGTH)
    attempts = []
    for _ in range(MAX_ATTEMPTS):
        prefix = prompt
        context = [] if prompt or IS_UNSEGMENTED else [END]
        if match_length:
            position = positions[sample_index(cdf, rng())]
            context = _corpus_words[position - match_length : position]
            prefix = _punctuate_prompt(prompt, context[-1])
        sampled: list[str] = []
        while len(sampled) <= max_sampled:
            candidates, _, word_cdf = _get_distribution(context + sampled, options)
            word = candidates[sample_index(word_cdf, rng())]
            if word == END:
                break
            sampled.append(word)
        continuation = sampled[: max(max_sampled, 0)]
        words = prefix + continuation
        is_truncated = not IS_UNSEGMENTED and len(sampled) > max_sampled
        is_copy = not options["allow_copies"] and _exceeds_overlap_limit(
            context[:match_length] + continuation
        )
        is_too_short = IS_NAME_LIST and not options["verse_lines"] and len(words) < options["min_words"]
        penalty = 2 * (is_truncated or is_too_short) + is_copy
        attempts.append((penalty, words, is_truncated))
        if not penalty:
            break
    return min(attempts, key=lambda attempt: attempt[0])[1:]


def _resolve_options(options: dict[str, Any] | None, overrides: dict[str, Any]) -> dict[str, Any]:
    options = {**DEFAULTS, **(options or {}), **overrides}
    for name in ("order", "max_words"):
        if not options[name] >= 1:
            raise ValueError(f"{name} must be >= 1; got {options[name]}.")
    if not options["temperature"] > 0:
        raise ValueError(f"temperature must be > 0; got {options['temperature']}.")
    return options


def probabilities(
    text: str = "", options: dict[str, Any] | None = None, **overrides: Any
) -> dict[str, float]:
    """Return the probability of each word after `text`, the case-sensitive start of a sentence.

    The key "" is the end of the sentence.
    """
    context = ([] if IS_UNSEGMENTED else [END]) + _tokenise_prompt(text)
    candidates, weights, _ = _get_distribution(context, _resolve_options(options, overrides))
    total_weight = sum(weights)
    result: dict[str, float] = {}
    for word, weight in zip(candidates, weights, strict=True):
        key = word.strip() or word
        result[key] = result.get(key, 0) + weight / total_weight
    return result


def generate(options: dict[str, Any] | None = None, **overrides: Any) -> str:
    """Return one new text. It is a copy only if no original sentence is found."""
    options = _resolve_options(options, overrides)
    rng = create_rng(options["seed"])
    min_length, max_length = options["min_words"], options["max_words"]
    line_count = options["verse_lines"] or (
        VERSE_LENGTHS[int(rng() * len(VERSE_LENGTHS))] if VERSE_LENGTHS else 1
    )
    words, _ = _sample_sentence(_tokenise_prompt(options["start"]), max_length, options, rng)
    sentences, length = [words], len(words)
    while length < max_length and (length < min_length or len(sentences) < line_count):
        for _attempt in range(1 if options["allow_copies"] else MAX_DUPLICATE_ATTEMPTS):
            words, is_truncated = _sample_sentence([], max_length - length, options, rng)
            if words not in sentences:
                break
        if is_truncated and length >= min_length:
            break
        sentences.append(words)
        length += len(words)
    return SENTENCE_SEPARATOR.join(map("".join, sentences)).replace(" \n", "\n").strip()


# This caches the commonest contexts during the import, so that the first call is no slower than the others.
for _seed in range(5):
    _sample_sentence([], 50, DEFAULTS, create_rng(_seed))
