"""The Write model: a corpus, and the configuration with which text is generated from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from glassbead.engines.text.corpus import END, Corpus, join_words
from glassbead.engines.text.generation import (
    DEFAULT_TOKEN_BUDGET,
    GenerationConstraints,
    Passage,
    TextGenerator,
)
from glassbead.engines.text.ngrams import MAX_ORDER, NGramModel
from glassbead.engines.text.prompt_matching import PromptMatch
from glassbead.engines.text.source_overlap import OverlapLimit
from glassbead.errors import InputError
from glassbead.inputs.text import tokenise_prompt
from glassbead.models.base import Model
from glassbead.serialization.archive import Archive

DEFAULT_MIN_PROSE_WORDS = 20
MAX_TEXT_WORDS = 100_000
MAX_PROMPT_TOKENS = 1000
#: The inclusive bounds of GenerationConfig's numeric fields. An integer lower bound requires an integer.
PRIVACY_WARNING = (
    "A Write model holds its whole source text. "
    "Anyone who has the model file or the exported code can read it."
)
CONFIG_BOUNDS: dict[str, tuple[float, float]] = {
    "order": (1, MAX_ORDER),
    "temperature": (0.1, 5),
    "min_words": (1, MAX_TEXT_WORDS),
    "max_words": (1, MAX_TEXT_WORDS),
    "verse_lines": (1, 100),
    "copy_share": (0.1, 1),
    "copy_words": (2, 1000),
}
OPTIONAL_FIELDS = ("min_words", "max_words", "verse_lines")


@dataclass(frozen=True)
class GenerationConfig:
    """The keywords of `WriteModel.generate`. WriteSettings documents the settings of the same names."""

    order: int = 2
    temperature: float = 1.0
    weights: Sequence[float] = ()
    start: str = ""
    min_words: int | None = None
    max_words: int | None = None
    verse_lines: int | None = None
    copy_share: float = 0.7
    copy_words: int = 15
    allow_copies: bool = False

    def __post_init__(self) -> None:
        values = self.to_dict()
        for name, (low, high) in CONFIG_BOUNDS.items():
            value, is_integer = values[name], isinstance(low, int)
            if value is None and name in OPTIONAL_FIELDS:
                continue
            if not (isinstance(value, int if is_integer else int | float) and low <= value <= high):
                type_name = "an integer" if is_integer else "a number"
                raise InputError(f"{name} must be {type_name} from {low} to {high:,}; got {value!r}.")
        if self.min_words and self.max_words and self.min_words > self.max_words:
            raise InputError(
                f"The minimum length, {self.min_words:,}, is above the maximum, {self.max_words:,}. "
                "Change one of them."
            )

    def to_dict(self) -> dict[str, Any]:
        """Return the values under their stored keys, which are also the constructor's keywords."""
        return {
            "order": self.order,
            "temperature": self.temperature,
            "weights": self.weights,
            "start": self.start,
            "min_words": self.min_words,
            "max_words": self.max_words,
            "verse_lines": self.verse_lines,
            "copy_share": self.copy_share,
            "copy_words": self.copy_words,
            "allow_copies": self.allow_copies,
        }


class WriteModel(Model):
    """An n-gram text generator. It contains its whole source text."""

    kind = "write"

    def __init__(self, corpus: Corpus, config: GenerationConfig) -> None:
        _validate_text_weights(config.weights, len(corpus.text_names))
        self.corpus = corpus
        self.config = config
        self.ngram_model = NGramModel(corpus, config.order, config.temperature, config.weights)
        self.constraints = _create_constraints(corpus, config)
        self.prompt = self._match_prompt(config.start)

    def generate(self, seed: int = 0, **settings: Any) -> str:
        """Return one new text. `settings` override the model's own, such as order=3 or start="We must"."""
        valid_names = self.config.to_dict().keys()
        if unknown_names := settings.keys() - valid_names:
            raise InputError(
                f"generate has no setting {min(unknown_names)!r}. It has: seed, {', '.join(valid_names)}."
            )
        model = WriteModel(self.corpus, replace(self.config, **settings)) if settings else self
        return self.decode_passage(model.create_generator(seed).generate_passages(1)[0])

    def probabilities(self, words: str = "") -> dict[str, float]:
        """Return the probability of each word after `words`, the case-sensitive start of a sentence.

        The key "" is the end of the sentence.
        """
        token_ids = {word: token for token, word in enumerate(self.corpus.vocabulary)}
        context = self.ngram_model.create_start_contexts(1)[0].tolist()
        for word in tokenise_prompt(words, self.corpus.is_character_level):
            if word in token_ids:
                context.append(token_ids[word])
            else:
                context.clear()
        tokens, _, distribution = self.ngram_model.get_candidates(context)
        probabilities: dict[str, float] = {}
        for token, probability in zip(tokens.tolist(), distribution.probabilities.tolist(), strict=True):
            word = self.corpus.vocabulary[token]
            key = word.strip() or word
            probabilities[key] = probabilities.get(key, 0.0) + probability
        return probabilities

    def create_generator(self, seed: int, token_budget: int = DEFAULT_TOKEN_BUDGET) -> TextGenerator:
        constraints = replace(self.constraints, token_budget=token_budget)
        return TextGenerator(self.ngram_model, constraints, np.random.default_rng(seed), self.prompt)

    def decode_passage(self, passage: Passage) -> str:
        return join_words(passage.decode_words(self.corpus.token_strings))

    def get_privacy_warning(self) -> str:
        return PRIVACY_WARNING

    def to_archive(self) -> Archive:
        corpus = self.corpus
        header = {
            "names": corpus.text_names,
            "by_letter": corpus.is_character_level,
            "in_lines": corpus.is_line_based,
            "recipe": self.config.to_dict(),
        }
        vocabulary_bytes = "\0".join(corpus.vocabulary).encode("utf-8", "surrogatepass")
        arrays: dict[str, Any] = {
            "vocabulary": np.frombuffer(vocabulary_bytes, np.uint8),
            "tokens": corpus.tokens.astype(np.min_scalar_type(corpus.unknown_token)),
            "text_ends": corpus.text_ends.astype(np.int64),
            "verses": np.array(corpus.verse_lengths, np.uint8),
        }
        if corpus.stem_ids is not None:
            arrays["stems"] = corpus.stem_ids
        return Archive(self.kind, header, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        corpus = _load_corpus(archive)
        stored_config = archive.header["recipe"]
        if not isinstance(stored_config["start"], str):
            raise ValueError(f"recipe.start must be a string; got {stored_config['start']!r}")
        try:
            return cls(corpus, GenerationConfig(**stored_config))
        except InputError as error:  # The file is invalid, not the user's input.
            raise ValueError(f"recipe is invalid: {error}") from error

    def _match_prompt(self, text: str) -> PromptMatch | None:
        words, unit = tokenise_prompt(text, self.corpus.is_character_level), self.corpus.unit
        if len(words) > MAX_PROMPT_TOKENS:
            raise InputError(
                f"The opening has {len(words):,} {unit}s; the limit is {MAX_PROMPT_TOKENS:,}. Shorten it."
            )
        if len(words) > self.constraints.max_length:
            raise InputError(
                f"The opening has {len(words)} {unit}s, more than the maximum length of "
                f"{self.constraints.max_length}. Raise the maximum, or shorten the opening."
            )
        return PromptMatch(self.ngram_model, words) if words else None


def _validate_text_weights(weights: Sequence[float], text_count: int) -> None:
    if not weights:
        return
    if len(weights) != text_count:
        raise InputError(f"weights must have {text_count} values, one for each text; got {len(weights)}.")
    if not any(weights):
        raise InputError(f"weights must have a value above zero; got {list(weights)}.")
    if not all(0 <= weight < math.inf for weight in weights):
        raise InputError(f"weights must be finite and not negative; got {list(weights)}.")


def _create_constraints(corpus: Corpus, config: GenerationConfig) -> GenerationConstraints:
    max_length = config.max_words or MAX_TEXT_WORDS * corpus.tokens_per_word
    default_min_length = 1 if corpus.is_line_based else DEFAULT_MIN_PROSE_WORDS * corpus.tokens_per_word
    return GenerationConstraints(
        min_length=config.min_words or min(default_min_length, (max_length + 1) // 2),
        max_length=max_length,
        line_count=config.verse_lines if corpus.is_line_based else None,
        overlap_limit=OverlapLimit(config.copy_share, config.copy_words),
        reject_copies=not config.allow_copies,
    )


def _load_corpus(archive: Archive) -> Corpus:
    header, arrays = archive.header, archive.arrays
    for name in ("tokens", "text_ends", "verses"):
        if arrays[name].ndim != 1:
            raise ValueError(f"{name} must be one-dimensional; got shape {arrays[name].shape}")
    corpus = Corpus(
        vocabulary=arrays["vocabulary"].tobytes().decode("utf-8", "surrogatepass").split("\0"),
        tokens=arrays["tokens"].astype(np.int32),
        text_names=list(map(str, header["names"])),
        text_ends=arrays["text_ends"].astype(np.int32),
        line_starts=np.zeros(0, np.int32),
        is_character_level=bool(header["by_letter"]),
        is_line_based=bool(header["in_lines"]),
        verse_lengths=arrays["verses"].astype(np.int32).tolist(),
        stem_ids=arrays["stems"].astype(np.int32) if "stems" in arrays else None,
    )
    _validate_vocabulary(corpus)
    _validate_boundaries(corpus)
    return corpus


def _validate_vocabulary(corpus: Corpus) -> None:
    vocabulary, tokens, stem_ids = corpus.vocabulary, corpus.tokens, corpus.stem_ids
    size = len(vocabulary)
    if vocabulary[END]:
        raise ValueError(f"vocabulary[{END}] must be empty; got {vocabulary[END]!r}")
    if not all(vocabulary[1:]):
        raise ValueError(f"vocabulary[{vocabulary.index('', 1)}] must not be empty")
    if not 0 <= tokens.min() < tokens.max() < size:
        raise ValueError(f"tokens must vary within [0, {size}); got {tokens.min()} to {tokens.max()}")
    if stem_ids is None:
        return
    if stem_ids.shape != (size,):
        raise ValueError(f"stems must have shape ({size},); got {stem_ids.shape}")
    if stem_ids[END] != END:
        raise ValueError(f"stems[{END}] must be {END}; got {stem_ids[END]}")
    if not 0 < stem_ids[1:].min() <= stem_ids.max() < size:
        raise ValueError(f"stems[1:] must be in [1, {size}); got {stem_ids[1:].min()} to {stem_ids.max()}")


def _validate_boundaries(corpus: Corpus) -> None:
    tokens, text_ends = corpus.tokens, corpus.text_ends
    is_end = tokens == END
    if not is_end[0]:
        raise ValueError(f"tokens[0] must be END ({END}); got {tokens[0]}")
    if (is_empty := is_end[1:] & is_end[:-1]).any():
        raise ValueError(f"tokens has an empty sentence at position {is_empty.argmax()}")
    if len(text_ends) != len(corpus.text_names):
        raise ValueError(
            f"text_ends must have {len(corpus.text_names)} values, as names has; got {len(text_ends)}"
        )
    if text_ends[-1] != len(tokens):
        raise ValueError(f"text_ends[-1] must be the token count, {len(tokens)}; got {text_ends[-1]}")
    if not (np.diff(text_ends, prepend=1) > 0).all():
        raise ValueError(f"text_ends must be above 1 and strictly increasing; got {text_ends}")
    if not is_end[text_ends - 1].all():
        raise ValueError(f"each text's last token must be END ({END}); got {tokens[text_ends - 1]}")
    for length in corpus.verse_lengths:
        if not 0 < length < 256:
            raise ValueError(f"verses must be in [1, 255]; got {length}")
