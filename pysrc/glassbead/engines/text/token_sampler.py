"""Generation of one token at a time, where the caller may override each sample."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.text.corpus import END
from glassbead.engines.text.ngrams import MAX_ORDER

if TYPE_CHECKING:
    from glassbead.engines.text.generation import GenerationConstraints
    from glassbead.engines.text.ngrams import NGramModel
    from glassbead.engines.text.prompt_matching import PromptMatch

MAX_WORDS = 200


@dataclass
class TokenSampler:
    """`words` is the output so far, and `context` holds the last tokens of the current sentence."""

    seed: int
    attempt: int = 0
    words: list[str] = field(default_factory=list)
    context: list[int] = field(default_factory=list)
    length: int = 0
    finished: bool = False

    @property
    def next_uniform(self) -> float:
        """The number in [0, 1) that selects the next token."""
        return np.random.default_rng([self.seed, self.attempt, len(self.words)]).random()

    def initialise(self, ngram_model: NGramModel, prompt: PromptMatch | None) -> None:
        if prompt:
            self.context = prompt.sample_contexts(np.array([self.next_uniform]))[0].tolist()
            self.words = prompt.format_words(self.context)
        else:
            self.context = ngram_model.create_start_contexts(1)[0].tolist()
            self.words = []
        self.length = len(self.words)

    def step(self, ngram_model: NGramModel, constraints: GenerationConstraints) -> None:
        tokens, _, distribution = ngram_model.get_candidates(self.context)
        self.append_token(int(tokens[distribution.sample(self.next_uniform)]), ngram_model, constraints)

    def append_token(self, token: int, ngram_model: NGramModel, constraints: GenerationConstraints) -> None:
        corpus = ngram_model.corpus
        self.words.append(corpus.token_strings[token])
        if token == END:
            self.context = ngram_model.create_start_contexts(1)[0].tolist()
        else:
            self.context = [*self.context, token][-MAX_ORDER:]
            self.length += 1
        can_stop = token == END or corpus.is_unsegmented
        max_length = min(constraints.max_length, MAX_WORDS * corpus.tokens_per_word)
        self.finished = (can_stop and self.length >= constraints.min_length) or self.length >= max_length
