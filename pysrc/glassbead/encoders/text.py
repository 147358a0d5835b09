"""The text encoder: a table with a static embedding for each WordPiece token."""

import io
from functools import cache

import numpy as np

from glassbead.encoders.registry import Encoder
from glassbead.encoders.text_tokeniser import WordPieceTokeniser

EMBEDDING_WIDTH = 256
WEIGHTS_FILE_NAME = "model.npz"


class TextEncoder:
    """A token's embedding is proportional to `weights[index] * scales[index] * vectors[index]`.

    Attributes:
        vectors: Each token's direction, as int8.
        scales: The factor that gives each of `vectors` unit length.
        weights: Twice the length of each embedding, as a positive integer. Frequent tokens have low weights.
    """

    def __init__(self, content: bytes) -> None:
        with np.load(io.BytesIO(content)) as arrays:
            self.tokens: list[str] = arrays["vocabulary"].tobytes().decode().split("\n")
            self.vectors = arrays["vectors"]
            self.scales = arrays["scales"].astype(float)
            self.weights = np.maximum(np.rint(2 * arrays["norms"].astype(float)), 1)
        self.tokeniser = WordPieceTokeniser(self.tokens)


@cache
def load_text_encoder(encoder: Encoder) -> TextEncoder:
    return TextEncoder(encoder.read_file(WEIGHTS_FILE_NAME))
