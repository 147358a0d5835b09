"""The values of the `learner_embeddings` templates: the vocabulary, and tables with an integer for each token."""

import string
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.encoders.text import load_text_encoder
from glassbead.encoders.text_tokeniser import IDEOGRAPH_RANGES, MAX_TOKENS, MAX_WORD_LENGTH
from glassbead.preprocessing.embeddings import MAX_TOKEN_SCORE, ProjectionTransformer

if TYPE_CHECKING:
    from glassbead.encoders.registry import Encoder
    from glassbead.engines.supervised.base import Array

DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def get_encoder_values(encoder: Encoder) -> dict[str, Any]:
    text_encoder = load_text_encoder(encoder)
    return {
        "DIGITS": DIGITS,
        "TABLE_OFFSET": MAX_TOKEN_SCORE,
        "IDEOGRAPH_RANGES": IDEOGRAPH_RANGES,
        "MAX_TOKENS": MAX_TOKENS,
        "MAX_WORD_LENGTH": MAX_WORD_LENGTH,
        "WORD_PIECES": " ".join(text_encoder.tokens),
        "TOKEN_WEIGHTS": _encode_table(text_encoder.weights),
    }


def describe_projection(transformer: ProjectionTransformer) -> dict[str, Any]:
    scores = _encode_table(transformer.compute_token_scores())
    return {"mean": 0, "scale": 1, "scoreStep": transformer.score_step, "tokenScores": scores}


def _encode_table(values: Array) -> str:
    """Return each value plus MAX_TOKEN_SCORE as two base-64 digits."""
    digits = np.stack(np.divmod(values.astype(np.intp) + MAX_TOKEN_SCORE, len(DIGITS)), axis=1)
    return np.frombuffer(DIGITS.encode(), np.uint8)[digits].tobytes().decode()
