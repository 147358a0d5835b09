"""The task that generates whole texts, and diagnoses texts that copy the corpus."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from glassbead.engines.text.corpus import join_words
from glassbead.engines.text.generation import DEFAULT_TOKEN_BUDGET, OverlapEstimate, Passage, estimate_overlap
from glassbead.engines.text.ngrams import NGramModel
from glassbead.errors import InputError
from glassbead.formatting import format_count, truncate_text
from glassbead.inputs.weights import parse_text_weights
from glassbead.models.write import GenerationConfig, WriteModel
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.write.corpus_cache import load_corpus_cache
from glassbead.tasks.write.settings import WriteSettings

TOKENS_PER_STEP = 100_000
ESTIMATED_TOKENS_PER_LINE = 8
MAX_SUGGESTED_COPY_RATE = 0.9  # an order with a higher copy rate is not suggested


@dataclass(frozen=True)
class GenerationLimits:
    """Bounds on a task's input, output and search.

    Attributes:
        max_megabytes: The total size of the source texts.
        max_total_tokens: The estimated total length of the output. More is an error.
        max_text_count: If set, a larger `count` setting is reduced to this.
        token_budget: See GenerationConstraints.
    """

    max_megabytes: int = 200
    max_total_tokens: int = 50_000_000
    max_text_count: int | None = None
    token_budget: int = DEFAULT_TOKEN_BUDGET


DEFAULT_LIMITS = GenerationLimits()


class Diagnostic(NamedTuple):
    """Why the texts do not meet the settings, and the change of settings that would help, if any."""

    message: str
    suggested_fix: Mapping[str, Any] | None = None


class GenerationTask(Task[WriteSettings]):
    """Generates `text_count` texts, one batch for each step. The constructor generates the first batch."""

    def __init__(
        self, settings: WriteSettings, inputs: TaskInputs, limits: GenerationLimits = DEFAULT_LIMITS
    ) -> None:
        super().__init__(settings, inputs)
        self.limits = limits
        self.cache = load_corpus_cache(settings, inputs, limits.max_megabytes)
        self.corpus = self.cache.corpus
        if settings.stem and not self.corpus.is_character_level:
            self.corpus = self.cache.get_stemmed_corpus(settings.language)
        self.restart_generation()

    def restart_generation(self) -> None:
        """Build the model from the current settings, discard the texts, and generate the first batch."""
        settings, corpus, limits = self.settings, self.corpus, self.limits
        self.model = WriteModel(corpus, self._create_config())
        self.overlap_estimates = self.cache.get_overlap_estimates(self.model, settings.language)
        self.generator = self.model.create_generator(settings.seed, limits.token_budget)
        self.passages: list[Passage] = []
        self.texts: list[str] = []

        constraints = self.model.constraints
        line_count = constraints.line_count or max(corpus.verse_lengths, default=1)
        self.is_single_line = (
            corpus.is_line_based and line_count == 1 and (constraints.min_length == 1 or corpus.is_name_list)
        )
        self.text_count = settings.count or (12 if self.is_single_line else 1 if line_count > 1 else 3)
        if limits.max_text_count:
            self.text_count = min(self.text_count, limits.max_text_count)
        text_length = max(constraints.min_length, ESTIMATED_TOKENS_PER_LINE * line_count)
        if self.text_count * text_length > limits.max_total_tokens:
            raise InputError(
                f"The output, {format_count(self.text_count, 'text')} of {text_length:,} {corpus.unit}s, exceeds the "
                f"limit of {limits.max_total_tokens:,} {corpus.unit}s in total. Ask for fewer or shorter texts."
            )
        self._batch_size = 1 + TOKENS_PER_STEP // text_length
        self._generate_batch()

    @property
    def done(self) -> bool:
        return len(self.passages) == self.text_count

    @property
    def has_user_text(self) -> bool:
        return bool(self.inputs.get_file() or self.settings.text.strip())

    def step(self) -> None:
        self._generate_batch()

    def get_progress(self) -> float | None:
        return len(self.passages) / self.text_count

    def get_result(self) -> dict[str, Any]:
        return {
            "texts": [
                {"text": text, "copied": passage.overlap, "mostly_copied": passage.is_copy}
                for text, passage in zip(self.texts, self.passages, strict=True)
            ],
            "notes": [diagnostic.message for diagnostic in self.get_diagnostics()],
            "unit": self.corpus.unit,
            "order": self.settings.order,
        }

    def has_model(self) -> bool:
        return True

    def get_model(self) -> WriteModel:
        return self.model

    def get_data_table(self) -> DataTable:
        columns = [
            self.texts.copy(),
            [passage.length for passage in self.passages],
            [passage.overlap for passage in self.passages],
            [passage.is_copy for passage in self.passages],
        ]
        return DataTable(["text", f"{self.corpus.unit}s", "longest copied run", "mostly copied"], columns)

    def get_overlap_estimate(self, order: int) -> OverlapEstimate:
        """Return the estimate for `order` at temperature 1, computing it on first use."""
        if order not in self.overlap_estimates:
            ngram_model = NGramModel(self.corpus, order, 1.0, self.model.config.weights)
            limit = self.model.constraints.overlap_limit
            self.overlap_estimates[order] = estimate_overlap(ngram_model, limit, np.random.default_rng(0))
        return self.overlap_estimates[order]

    def get_diagnostics(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in (self._diagnose_prompt(), self._diagnose_copies()) if diagnostic]

    def _create_config(self) -> GenerationConfig:
        settings = self.settings
        return GenerationConfig(
            order=settings.order,
            temperature=settings.temperature,
            weights=parse_text_weights(settings.weights, self.corpus.text_names),
            start=settings.start.lower() if settings.lower else settings.start,
            min_words=settings.min_words,
            max_words=settings.max_words,
            verse_lines=settings.verse_lines,
            copy_share=settings.copy_share,
            copy_words=settings.copy_words,
            allow_copies=settings.allow_copies,
        )

    def _generate_batch(self) -> None:
        passages = self.generator.generate_passages(
            min(self.text_count - len(self.passages), self._batch_size)
        )
        self.passages += passages
        self.texts += map(self.model.decode_passage, passages)

    def _diagnose_prompt(self) -> Diagnostic | None:
        """Report a prompt whose context does not occur in the corpus."""
        prompt = self.model.prompt
        if not prompt or prompt.match_length >= min(len(prompt.words), self.settings.order):
            return None
        unmatched_phrase = truncate_text(join_words(prompt.words[-prompt.match_length - 1 :]), 60)
        if prompt.match_length:
            fallback = f"“{join_words(prompt.words[-prompt.match_length :])}” alone"
        else:
            fallback = f"a {self.corpus.unit} drawn at random"
        return Diagnostic(f"“{unmatched_phrase}” is not in the source, so the text goes on from {fallback}.")

    def _diagnose_copies(self) -> Diagnostic | None:
        """Report copies that the settings do not allow."""
        copy_count = sum(passage.is_copy for passage in self.passages)
        if not copy_count or self.settings.allow_copies:
            return None
        summary = f"{self._describe_copy_cause()}. {format_count(copy_count, 'text is', 'texts are')} marked as copied."
        if lower_order := self._find_lower_order():
            return Diagnostic(f"{summary} Try a lower order: {lower_order}.", {"order": lower_order})
        if self.corpus.is_character_level:
            return Diagnostic(f"{summary} A lower order would not help: add more text.")
        return Diagnostic(
            f"{summary} A lower order would not help: add more text, or learn by letter.", {"unit": "letter"}
        )

    def _describe_copy_cause(self) -> str:
        order, sampler = self.settings.order, self.generator.sentence_sampler
        if (
            self.model.prompt
            and self.generator.first_sentence_sampler.is_exhausted
            and not sampler.is_exhausted
        ):
            return (
                f"The source is too short for anything new to follow those opening {self.corpus.unit}s "
                f"at order {order}"
            )
        if self.settings.max_words and self.get_overlap_estimate(order).copy_rate < 0.5:
            return f"At order {order}, little that is new fits in the maximum length"
        if sampler.accepted_count:
            return f"The source is too short for order {order}: it can seldom do more than repeat"
        return f"The source is too short for order {order}: it can only repeat"

    def _find_lower_order(self) -> int | None:
        """Return the highest order below the current one up to which the copy rate is acceptable."""
        best_order = None
        for order in range(1, self.settings.order):
            if self.get_overlap_estimate(order).copy_rate > MAX_SUGGESTED_COPY_RATE:
                break
            best_order = order
        return best_order
