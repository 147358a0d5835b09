"""Text generation by rejection sampling: sample many sentences, reject the copies, and join the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glassbead.engines.text.corpus import END, Corpus
from glassbead.engines.text.source_overlap import (
    OverlapLimit,
    measure_sentence_overlaps,
    measure_text_overlaps,
)

if TYPE_CHECKING:
    from glassbead.engines.text.ngrams import NGramModel
    from glassbead.engines.text.prompt_matching import PromptMatch

MAX_SENTENCE_WORDS = 120
UNSEGMENTED_CHUNK_WORDS = 25  # words generated at a time from a corpus without sentences
MAX_BATCH_SIZE = 2048
MAX_LENGTH_ATTEMPTS = 40  # to find a sentence that fits, before one is truncated
MAX_DUPLICATE_ATTEMPTS = 5  # to find a sentence that the passage does not already contain
MAX_REGENERATIONS = 3
DEFAULT_TOKEN_BUDGET = 80_000
UNMEASURED = -1  # the overlap of a sentence that has been truncated or concatenated


@dataclass(frozen=True)
class GenerationConstraints:
    """A text's length in tokens, its line count if fixed, and the limit on overlap with the corpus.

    `token_budget` is the number of tokens to sample in search of a first original sentence before copies
    are accepted. Each accepted sentence adds 1/20 of it, so the search always terminates.
    """

    min_length: int = 1
    max_length: int = 10**9
    line_count: int | None = None
    overlap_limit: OverlapLimit = field(default_factory=OverlapLimit)
    reject_copies: bool = True
    token_budget: int = DEFAULT_TOKEN_BUDGET


class Sentence(NamedTuple):
    """`prompt_words` is the text of its first tokens, if they come from a prompt."""

    tokens: list[int]
    overlap: int
    is_copy: bool
    prompt_words: Sequence[str] = ()


@dataclass(eq=False)
class Passage:
    """Sentences separated by END. `overlap` is the length of its longest span that is in the corpus."""

    tokens: list[int]
    prompt_words: Sequence[str] = ()
    overlap: int = 0
    is_copy: bool = False

    @property
    def length(self) -> int:
        return len(self.tokens) - self.tokens.count(END)

    def decode_words(self, token_strings: Sequence[str]) -> list[str]:
        return [*self.prompt_words, *map(token_strings.__getitem__, self.tokens[len(self.prompt_words) :])]


class OverlapEstimate(NamedTuple):
    """The mean ratio of a sentence's overlap to its length, and the fraction of sentences that are copies."""

    mean_ratio: float
    copy_rate: float


class SentenceSampler:
    """An infinite source of sentences: original ones within the budget, then those with least overlap."""

    def __init__(
        self,
        ngram_model: NGramModel,
        constraints: GenerationConstraints,
        rng: np.random.Generator,
        prompt: PromptMatch | None = None,
    ) -> None:
        self.ngram_model = ngram_model
        self.constraints = constraints
        self.rng = rng
        self.prompt = prompt
        self.sample_count = self.copy_count = self.accepted_count = self.token_count = 0
        #: The approximate number of sentences still to be requested, which sets the batch size.
        self.expected_demand = 1
        self._pending: Iterator[Sentence] = iter(())

    @property
    def remaining_budget(self) -> float:
        return self.constraints.token_budget * (1 + self.accepted_count / 20) - self.token_count

    @property
    def is_exhausted(self) -> bool:
        return self.remaining_budget <= 0

    def sample_sentence(self, max_length: int) -> Sentence:
        """Return the next sentence of at most `max_length` tokens, or a truncated one if none is found."""
        for _ in range(MAX_LENGTH_ATTEMPTS):
            while (sentence := next(self._pending, None)) is None:
                self._pending = self._sample_batch()
            if len(sentence.tokens) <= max_length or self.ngram_model.corpus.is_unsegmented:
                break
        assert sentence is not None
        if len(sentence.tokens) <= max_length:
            return sentence
        tokens = sentence.tokens[: max(max_length, len(sentence.prompt_words))]
        return sentence._replace(tokens=tokens, overlap=UNMEASURED)

    def _sample_batch(self) -> Iterator[Sentence]:
        """Sample and filter a batch of sentences, which is much faster than one at a time."""
        constraints, prompt, corpus = self.constraints, self.prompt, self.ngram_model.corpus
        batch_size = self._choose_batch_size()
        if prompt:
            contexts = prompt.sample_contexts(self.rng.random(batch_size))
        else:
            contexts = self.ngram_model.create_start_contexts(batch_size)
        prompt_length = len(prompt.words) if prompt else 0
        max_length = max(1, min(get_max_sentence_length(corpus), constraints.max_length - prompt_length))
        min_length = 0
        if corpus.is_name_list and not constraints.line_count:
            min_length = constraints.min_length - prompt_length
        sequences, lengths = self.ngram_model.sample_sequences(contexts, max_length, self.rng)
        has_valid_length = (lengths >= min_length) & (lengths <= max_length) | corpus.is_unsegmented
        lengths = np.minimum(lengths, max_length)

        # Only the part of a prompt that matched the corpus counts towards the overlap.
        match_length = prompt.match_length if prompt else 0
        total_lengths = lengths + match_length
        full_sequences = np.hstack([contexts, sequences]) if match_length else sequences
        overlaps = measure_sentence_overlaps(corpus, full_sequences, total_lengths)
        is_copy = overlaps > constraints.overlap_limit.compute_max_overlaps(corpus, total_lengths)
        is_accepted = has_valid_length & ~(is_copy & constraints.reject_copies)

        self.sample_count += batch_size
        self.copy_count += int(is_copy.sum())
        self.accepted_count += int(is_accepted.sum())
        self.token_count += int(lengths.sum()) + batch_size
        rows = np.flatnonzero(is_accepted)
        if self.is_exhausted:
            rejected_rows = np.flatnonzero(~is_accepted)
            penalties = overlaps / total_lengths + ~has_valid_length
            rows = np.concatenate([rows, rejected_rows[penalties[rejected_rows].argsort(kind="stable")]])
        for row in rows.tolist():
            tokens = sequences[row, : lengths[row]].tolist()
            sentence = Sentence(tokens, int(overlaps[row]), bool(is_copy[row]))
            yield _prepend_prompt(prompt, contexts[row].tolist(), sentence) if prompt else sentence

    def _choose_batch_size(self) -> int:
        """Return a size that meets the demand at the current acceptance rate, and barely exceeds the budget."""
        if self.is_exhausted or not self.sample_count:
            return min(MAX_BATCH_SIZE, self.expected_demand + 24)
        demand_size = 1.2 * (self.expected_demand + 2) * self.sample_count / (self.accepted_count + 0.5)
        budget_size = self.remaining_budget * self.sample_count / self.token_count + 16
        return int(min(MAX_BATCH_SIZE, demand_size, budget_size)) + 1


class TextGenerator:
    """Generates passages. `first_sentence_sampler` applies the prompt; without one it is `sentence_sampler`."""

    def __init__(
        self,
        ngram_model: NGramModel,
        constraints: GenerationConstraints,
        rng: np.random.Generator,
        prompt: PromptMatch | None = None,
    ) -> None:
        self.corpus = ngram_model.corpus
        self.constraints = constraints
        self.rng = rng
        self.sentence_sampler = SentenceSampler(ngram_model, constraints, rng)
        self.first_sentence_sampler = (
            SentenceSampler(ngram_model, constraints, rng, prompt) if prompt else self.sentence_sampler
        )

    def generate_passages(self, count: int) -> list[Passage]:
        line_counts = self._sample_line_counts(count)
        mean_length = min(self.corpus.token_count / self.corpus.sentence_count, UNSEGMENTED_CHUNK_WORDS * 2)
        sentences_per_passage = max(
            sum(line_counts) / count, 1 + (self.constraints.min_length - 1) / mean_length
        )
        passages = []
        for index, line_count in enumerate(line_counts):
            self.first_sentence_sampler.expected_demand = count - index
            self.sentence_sampler.expected_demand = int((count - index) * sentences_per_passage)
            passages.append(self._generate_passage(line_count))
        self._update_overlaps(passages)
        for _ in range(MAX_REGENERATIONS if self.constraints.reject_copies else 0):
            for index, passage in enumerate(passages):
                if self._has_cross_sentence_copy(passage):
                    passages[index] = self._generate_passage(line_counts[index])
            self._update_overlaps(passages)
        for passage in passages:
            passage.is_copy |= passage.overlap == passage.length
        return passages

    def _update_overlaps(self, passages: Sequence[Passage]) -> None:
        if unmeasured := [passage for passage in passages if passage.overlap == UNMEASURED]:
            overlaps = measure_text_overlaps(self.corpus, [passage.tokens for passage in unmeasured])
            for passage, overlap in zip(unmeasured, overlaps.tolist(), strict=True):
                passage.overlap = overlap

    def _has_cross_sentence_copy(self, passage: Passage) -> bool:
        """Return whether sentences that were each accepted exceed the overlap limit once concatenated."""
        max_overlap = self.constraints.overlap_limit.max_words * self.corpus.tokens_per_word
        return passage.overlap > min(max_overlap, passage.length - 1) and not passage.is_copy

    def _sample_line_counts(self, count: int) -> list[int]:
        """Return each passage's minimum line count: the constraint's, or that of a random verse."""
        verse_lengths = self.corpus.verse_lengths
        if self.constraints.line_count or not verse_lengths:
            return [self.constraints.line_count or 1] * count
        return [verse_lengths[int(uniform * len(verse_lengths))] for uniform in self.rng.random(count)]

    def _generate_passage(self, min_line_count: int) -> Passage:
        """Append sentences until the minimum length and `min_line_count` are reached."""
        min_length, max_length = self.constraints.min_length, self.constraints.max_length
        sentence = self.first_sentence_sampler.sample_sentence(max_length)
        passage = Passage(sentence.tokens, sentence.prompt_words, sentence.overlap, sentence.is_copy)
        length, line_count = len(sentence.tokens), 1
        used_sentences = {tuple(sentence.tokens)}
        while length < max_length and (length < min_length or line_count < min_line_count):
            for _ in range(MAX_DUPLICATE_ATTEMPTS if self.constraints.reject_copies else 1):
                sentence = self.sentence_sampler.sample_sentence(max_length - length)
                if tuple(sentence.tokens) not in used_sentences:
                    break
            used_sentences.add(tuple(sentence.tokens))
            if sentence.overlap == UNMEASURED and length >= min_length:
                break  # No complete line fits, and the passage has reached min_length.
            passage.tokens += [END, *sentence.tokens]
            passage.overlap = UNMEASURED
            passage.is_copy |= sentence.is_copy
            length += len(sentence.tokens)
            line_count += 1
        return passage


def get_max_sentence_length(corpus: Corpus, max_words: int = MAX_SENTENCE_WORDS) -> int:
    """Return the number of tokens after which sampling a sentence stops."""
    return (UNSEGMENTED_CHUNK_WORDS if corpus.is_unsegmented else max_words) * corpus.tokens_per_word


def estimate_overlap(
    ngram_model: NGramModel, limit: OverlapLimit, rng: np.random.Generator, sample_count: int = 60
) -> OverlapEstimate:
    """Estimate the overlap with the corpus from `sample_count` sentences, none of which is rejected."""
    corpus = ngram_model.corpus
    contexts = ngram_model.create_start_contexts(sample_count)
    max_length = get_max_sentence_length(corpus, MAX_SENTENCE_WORDS // 2)
    sequences, lengths = ngram_model.sample_sequences(contexts, max_length, rng)
    overlaps = measure_sentence_overlaps(corpus, sequences, lengths)
    is_copy = overlaps > limit.compute_max_overlaps(corpus, lengths)
    return OverlapEstimate(float((overlaps / lengths).mean()), float(is_copy.mean()))


def _prepend_prompt(prompt: PromptMatch, context: list[int], sentence: Sentence) -> Sentence:
    """Return `sentence`, which was sampled after `context`, with the prompt's words in front."""
    words = prompt.format_words(context)
    return Sentence(
        prompt.encode_words(words, context) + sentence.tokens, UNMEASURED, sentence.is_copy, words
    )
