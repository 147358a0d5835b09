"""A plane through the embeddings, for drawing them."""

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul

MAX_SAMPLE_SIZE = 40
SAMPLE_WEIGHT = 0.2


def fit_plane(embeddings: Array, means: Array) -> tuple[Array, Array]:
    """Return the origin and two orthonormal axes, shaped (width, 2), along which class `means` spread most.

    A sample of the rows, with a small weight, decides any axis that too few classes leave open.
    """
    class_count, origin = len(means), means.mean(axis=0)
    sample = embeddings[:: -(-len(embeddings) // MAX_SAMPLE_SIZE)]
    rows = np.vstack([means - origin, (sample - origin) * SAMPLE_WEIGHT * (class_count / len(sample)) ** 0.5])
    _, eigenvectors = np.linalg.eigh(matmul(rows, rows.T))
    axes = matmul(rows.T, eigenvectors[:, :-3:-1])
    axes /= np.maximum(np.linalg.norm(axes, axis=0), 1e-12)
    # The signs are fixed, so that the map does not flip when a row is added.
    return origin, axes * np.where(matmul(rows[:1] + 0.5 * rows[1:2], axes) > 0, -1, 1)
