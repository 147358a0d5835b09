"""Transformers that map a text to its static embedding, or to one linear function of that embedding.

A text's embedding is the sum of its tokens' embeddings, divided by the root of the sum of their squared
lengths. Unlike the L2 norm of the sum, that divisor needs one number for each token. A linear function of
the embedding therefore needs only two numbers for each token, which keeps an export small.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from glassbead.encoders.registry import POTION_BASE_8M, Encoder, get_encoder
from glassbead.encoders.text import EMBEDDING_WIDTH, TextEncoder, load_text_encoder
from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul
from glassbead.kernels.static_embeddings import add_token_vectors
from glassbead.preprocessing.transformers import MAX_Z_SCORE, Transformer

if TYPE_CHECKING:
    from glassbead.inputs.table import Column

#: The factor on embeddings in a linear model, in which the bag of words has unit length.
EMBEDDING_SCALE = 1.5
MAX_DIRECTION_COMPONENT = 32767
MAX_TOKEN_SCORE = 2047


class TokenisedTexts:
    """The tokens of some texts. `weights` has an entry for each occurrence of a token, and `divisors` for each text."""

    def __init__(self, texts: Sequence[str], encoder: TextEncoder) -> None:
        self.encoder, self.text_count = encoder, len(texts)
        self.tokens = encoder.tokeniser.tokenise_texts(texts)
        self.weights = encoder.weights.take(self.tokens.column_indices)
        squared_norms = np.bincount(self.tokens.row_indices, self.weights**2, len(texts))
        self.divisors = np.sqrt(np.maximum(squared_norms, 1))

    @cached_property
    def distinct_tokens(self) -> Array:
        return np.flatnonzero(np.bincount(self.tokens.column_indices))

    @cached_property
    def _distinct_indices(self) -> Array:
        return self.distinct_tokens.searchsorted(self.tokens.column_indices)

    def pool_values(self, token_values: Array) -> Array:
        """Return each text's normalised, weighted sum, given a value for each of `distinct_tokens`."""
        entries = self.weights * token_values[self._distinct_indices]
        sums: Array = np.bincount(self.tokens.row_indices, entries, self.text_count) / self.divisors
        return sums

    @cached_property
    def embeddings(self) -> Array:
        tokens, vectors = self.tokens, self.encoder.vectors
        scales = self.encoder.scales.take(tokens.column_indices)
        factors = (self.weights * scales / self.divisors.repeat(tokens.row_lengths)).astype(np.float32)
        embeddings = np.zeros((self.text_count, EMBEDDING_WIDTH), np.float32)
        entries = tokens.column_indices, factors, tokens.row_offsets
        add_token_vectors(*entries, self.text_count, vectors, len(vectors), EMBEDDING_WIDTH, embeddings)
        return embeddings


_text_cache: WeakKeyDictionary[Column, dict[Encoder, tuple[TokenisedTexts, Array]]] = WeakKeyDictionary()


def tokenise_texts(column: Column, encoder: Encoder) -> tuple[TokenisedTexts, Array]:
    """Return the distinct texts of `column`, and each row's index among them. A missing text is empty."""
    results = _text_cache.setdefault(column, {})
    if encoder not in results:
        text_column = column.convert_kind("text") if column.is_numeric else column
        codes, indices = np.unique(text_column.codes, return_inverse=True)
        texts = [text_column.labels[code] if code >= 0 else "" for code in codes.tolist()]
        results[encoder] = TokenisedTexts(texts, load_text_encoder(encoder)), indices
    return results[encoder]


def embed_column(column: Column, rows: Array | slice, encoder: Encoder = POTION_BASE_8M) -> Array:
    """Return the embeddings of `rows`, shaped (rows, EMBEDDING_WIDTH)."""
    texts, indices = tokenise_texts(column, encoder)
    embeddings: Array = texts.embeddings[indices[rows]].astype(float)
    return embeddings


@dataclass(frozen=True, eq=False, repr=False)
class EncoderTransformer(Transformer):
    """The base class of the transformers that need a pretrained encoder."""

    encoder: Encoder = field(default=POTION_BASE_8M, kw_only=True)

    @property
    def feature_name(self) -> str:
        return f"meaning of {self.column_name}"

    def to_archive(self) -> dict[str, Any]:
        return super().to_archive() | {"encoder": self.encoder.name, "revision": self.encoder.revision}


@dataclass(frozen=True, eq=False, repr=False)
class EmbeddingTransformer(EncoderTransformer):
    """Gives a linear model the whole embedding. After training, `fold_embeddings` replaces it."""

    @property
    def width(self) -> int:
        return EMBEDDING_WIDTH

    def transform(self, column: Column, rows: Array | slice = slice(None)) -> Array:
        """Return a structured array with an item for each row, so that `take` selects rows."""
        embeddings = np.ascontiguousarray(EMBEDDING_SCALE * embed_column(column, rows, self.encoder))
        return embeddings.view([("vector", float, EMBEDDING_WIDTH)])[:, 0]

    def encode_values(self, values: Array) -> list[Array]:
        return [values["vector"].T]


@dataclass(frozen=True, eq=False, repr=False)
class ProjectionTransformer(EncoderTransformer):
    """Projects the embedding on `direction`. Each token's score is rounded to a multiple of `score_step`."""

    direction: Sequence[int] = ()
    score_step: float = 1.0

    @classmethod
    def from_coefficients(cls, column_name: str, coefficients: Array, encoder: Encoder) -> Self:
        """Return the transformer that approximates `embedding @ coefficients`."""
        direction = np.rint(MAX_DIRECTION_COMPONENT * coefficients / (abs(coefficients).max() or 1))
        score_step = float(np.linalg.norm(coefficients)) / MAX_TOKEN_SCORE or 1.0
        return cls(
            column_name, "projection", False, direction.astype(int).tolist(), score_step, encoder=encoder
        )

    @property
    def width(self) -> int:
        return 1

    def compute_token_scores(self, token_indices: Array | slice = slice(None)) -> Array:
        """Return integers of at most MAX_TOKEN_SCORE. The dot products are exact, so all platforms agree."""
        encoder, direction = load_text_encoder(self.encoder), np.array(self.direction, float)
        products = matmul(encoder.vectors[token_indices].astype(float), direction[:, None])[:, 0]
        factor = MAX_TOKEN_SCORE / (math.sqrt(np.square(direction).sum()) or 1)
        scores: Array = np.rint(products * encoder.scales[token_indices] * factor)
        return scores

    def transform(self, column: Column, rows: Array | slice = slice(None)) -> Array:
        texts, indices = tokenise_texts(column, self.encoder)
        values = texts.pool_values(self.compute_token_scores(texts.distinct_tokens)) * self.score_step
        text_indices: Array = indices[rows]
        row_values: Array = values[text_indices]
        return row_values

    def encode_values(self, values: Array) -> list[Array]:
        return [values.clip(-MAX_Z_SCORE, MAX_Z_SCORE)]

    def to_archive(self) -> dict[str, Any]:
        return super().to_archive() | {"direction": list(self.direction), "step": self.score_step}


def fold_embeddings(transformers: Sequence[Transformer], weights: Array) -> tuple[list[Transformer], Array]:
    """Return the same linear model with a projection for each output in place of each whole embedding."""
    new_transformers: list[Transformer] = []
    blocks = np.split(weights, np.cumsum([transformer.width for transformer in transformers])[:-1])
    for index, transformer in enumerate(transformers):
        if isinstance(transformer, EmbeddingTransformer):
            new_transformers += [
                ProjectionTransformer.from_coefficients(transformer.column_name, column, transformer.encoder)
                for column in EMBEDDING_SCALE * blocks[index].T
            ]
            blocks[index] = np.eye(weights.shape[1])
        else:
            new_transformers.append(transformer)
    return new_transformers, np.vstack(blocks)


def load_encoder_transformer(entry: Mapping[str, Any]) -> EncoderTransformer:
    """Return the transformer whose `to_archive` gave `entry`. Raise ValueError if it is invalid."""
    encoder, column_name = get_encoder(str(entry["encoder"]), str(entry["revision"])), str(entry["column"])
    if encoder.converter != POTION_BASE_8M.converter:
        raise ValueError(f"encoder must be a text encoder; got {encoder.name!r}")
    load_text_encoder(encoder)  # Fail now if it is not installed, not at the first prediction.
    if entry["part"] == "embedding":
        return EmbeddingTransformer(column_name, "embedding", encoder=encoder)
    direction, score_step = [int(value) for value in entry["direction"]], float(entry["step"])
    if len(direction) != EMBEDDING_WIDTH or max(map(abs, direction)) > MAX_DIRECTION_COMPONENT:
        raise ValueError(f"direction must be {EMBEDDING_WIDTH} 16-bit integers; got {len(direction)} values")
    if not 0 < score_step < math.inf:
        raise ValueError(f"step must be positive and finite; got {score_step}")
    return ProjectionTransformer(column_name, "projection", False, direction, score_step, encoder=encoder)
