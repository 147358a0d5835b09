"""Case-insensitive search for a prompt in the corpus, with backoff to its longest known suffix."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.probability.distribution import Distribution

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.engines.text.ngrams import NGramModel
    from glassbead.engines.text.suffix_array import IntArray

WORD_BODY = re.compile(r"\w(?:.*\w)?")


def normalise_word(word: str) -> str:
    """Return `word` in lower case, with straight apostrophes and no surrounding whitespace."""
    return word.strip().lower().replace("’", "'") or word


def strip_punctuation(word: str) -> str:
    """Return the normalised word without surrounding punctuation, unless it is only punctuation."""
    body = WORD_BODY.search(normalise_word(word))
    return body[0] if body else normalise_word(word)


class PromptMatch:
    """A prompt's `words`, of which the last `match_length` occur in the corpus, ending at `positions`."""

    def __init__(self, ngram_model: NGramModel, words: Sequence[str]) -> None:
        self.ngram_model = ngram_model
        self.words = words
        self.match_length = 0
        self.positions: IntArray = np.zeros(0, np.intp)
        corpus = ngram_model.corpus
        self._token_ids = {word: token for token, word in enumerate(corpus.vocabulary)}
        self._folded_vocabulary = "\0".join(corpus.vocabulary).lower().replace("’", "'").split("\0")
        for word in reversed(words[-ngram_model.order :]):
            is_match = self._match_vocabulary(word)
            if self.match_length:
                positions = self.positions[is_match[corpus.tokens[self.positions - self.match_length]]]
            else:
                positions = np.flatnonzero(is_match[corpus.tokens])
                positions = positions[ngram_model.get_weights(positions) > 0]
            if not len(positions):
                break
            self.match_length += 1
            self.positions = positions

    def sample_contexts(self, uniforms: NDArray[np.float64]) -> IntArray:
        """Return the tokens of one occurrence of the matched words for each uniform number in [0, 1)."""
        if not self.match_length:
            return np.zeros((len(uniforms), 0), np.int32)
        distribution = Distribution(self.ngram_model.get_weights(self.positions))
        last_positions = self.positions[distribution.sample(uniforms)]
        positions: IntArray = last_positions[:, None] + np.arange(1 - self.match_length, 1)
        return self.ngram_model.corpus.tokens[positions]

    def format_words(self, context: Sequence[int]) -> list[str]:
        """Return the prompt's words, with the trailing punctuation that the last one has in `context`."""
        if not self.match_length:
            return list(self.words)
        last_word = self.words[-1]
        corpus_word = self.ngram_model.corpus.vocabulary[context[-1]]
        body = WORD_BODY.search(corpus_word)
        if normalise_word(last_word) == strip_punctuation(last_word) and body:
            last_word = last_word.rstrip() + corpus_word[body.end() :]
        return [*self.words[:-1], last_word]

    def encode_words(self, words: Sequence[str], context: Sequence[int]) -> list[int]:
        """Return each word's token: its own, or else that in `context`, or else the unknown token."""
        fallbacks = [self.ngram_model.corpus.unknown_token] * (len(words) - len(context)) + list(context)
        return [self._token_ids.get(word, fallback) for word, fallback in zip(words, fallbacks, strict=True)]

    def _match_vocabulary(self, word: str) -> NDArray[np.bool_]:
        """Return a mask of the tokens that match `word`. Its punctuation must match if any token's does."""
        vocabulary, body = self.ngram_model.corpus.vocabulary, strip_punctuation(word)
        candidates = [token for token, folded in enumerate(self._folded_vocabulary) if body in folded]
        matches = [token for token in candidates if token and strip_punctuation(vocabulary[token]) == body]
        exact_matches = [
            token for token in matches if normalise_word(vocabulary[token]) == normalise_word(word) != body
        ]
        is_match = np.zeros(len(vocabulary), bool)
        is_match[exact_matches or matches] = True
        return is_match
