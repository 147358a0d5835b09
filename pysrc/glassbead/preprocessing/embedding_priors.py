"""Prior weights for a classifier's embeddings, from the names of its classes."""

import re
from collections.abc import Sequence

import numpy as np

from glassbead.encoders.registry import Encoder
from glassbead.encoders.text import EMBEDDING_WIDTH, load_text_encoder
from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul
from glassbead.preprocessing.embeddings import EmbeddingTransformer, TokenisedTexts
from glassbead.preprocessing.transformers import Transformer

#: The length of a class's prior weights, if the names point exactly where the classes' texts do.
MAX_PRIOR_LENGTH = 5.5
_WORD_BOUNDARY = re.compile(r"[_\-./]+|(?<=[a-z])(?=[A-Z])")


def compute_prior_weights(
    transformers: Sequence[Transformer], dense_inputs: Array, labels: Array, class_names: Sequence[str]
) -> Array:
    """Return the prior mean of the weights of the embeddings, which are the first columns of `dense_inputs`."""
    encoders = [item.encoder for item in transformers if isinstance(item, EmbeddingTransformer)]
    blocks = np.hsplit(dense_inputs[: len(labels), : len(encoders) * EMBEDDING_WIDTH], len(encoders))
    return np.vstack(
        [
            _compute_name_weights(encoder, embeddings, labels, class_names)
            for encoder, embeddings in zip(encoders, blocks, strict=True)
        ]
    )


def _compute_name_weights(
    encoder: Encoder, embeddings: Array, labels: Array, class_names: Sequence[str]
) -> Array:
    """Return weights shaped (width, outputs) that favour the class whose name is closest to a text.

    They are proportional to the mean cosine between each name and its class's mean embedding, both centred.
    Names such as "3" or "B", which say nothing about their texts, therefore give weights near zero.
    """
    phrases = [_WORD_BOUNDARY.sub(" ", name) for name in class_names]
    names = _normalise_rows(TokenisedTexts(phrases, load_text_encoder(encoder)).embeddings)
    names -= names.mean(axis=0)
    present_labels, counts = np.unique(labels, return_counts=True)
    means = matmul((present_labels[:, None] == labels) / counts[:, None], embeddings)
    cosines = (_normalise_rows(means - means.mean(axis=0)) * _normalise_rows(names[present_labels])).sum(1)
    weights: Array = MAX_PRIOR_LENGTH * max(float(cosines.mean()), 0) * names.T
    return np.diff(weights) if len(class_names) == 2 else weights  # LogLoss has one output for two classes.


def _normalise_rows(rows: Array) -> Array:
    unit_rows: Array = rows.astype(float) / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return unit_rows
