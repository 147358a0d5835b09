"""Detects an embedding that is unlike every class.

A class's prototype is the direction of its mean embedding. Familiarity is the cosine with the nearest
prototype, minus most of the mean cosine with all of them. The subtraction cancels what the classes share,
such as the background behind a camera's subject. The remainder rejects an image that is far from every
class, though much closer to one than to the others, which is common with two or three classes.
"""

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul

REJECTED_FRACTION = 0.1
#: The next two constants are interpolated between these numbers of groups in a class. A few bursts
#: understate how much a class and its background vary, so they give a more lenient detector.
GROUP_COUNTS = (1, 10)
#: The limit on the threshold, as a fraction of the training rows' median familiarity.
MAX_THRESHOLD_FRACTIONS = (0.5, 0.75)
#: The fraction of the mean cosine that is not subtracted, times the number of classes.
SHARED_WEIGHTS = (0.0, 0.5)


def sum_classes(embeddings: Array, labels: Array, class_count: int) -> Array:
    """Return the sum of each class's embeddings, shaped (class_count, width)."""
    return np.array([embeddings[labels == label].sum(axis=0) for label in range(class_count)], float)


def fit_prototypes(class_sums: Array, groups_per_class: float) -> Array:
    """Return the centred prototypes, shaped (width, class_count)."""
    directions = class_sums / np.maximum(np.linalg.norm(class_sums, axis=1, keepdims=True), 1e-12)
    shared_weight = np.interp(groups_per_class, GROUP_COUNTS, SHARED_WEIGHTS) / len(class_sums)
    prototypes: Array = (directions - (1 - shared_weight) * directions.mean(axis=0)).T.astype(np.float32)
    return prototypes


def compute_familiarity(embeddings: Array, prototypes: Array) -> Array:
    familiarity: Array = matmul(embeddings, prototypes).max(axis=1)
    return familiarity


def select_threshold(
    training_embeddings: Array, prototypes: Array, held_out_familiarity: Array, groups_per_class: float
) -> float:
    """Return the familiarity below which an embedding is "none of these"."""
    fraction = np.interp(groups_per_class, GROUP_COUNTS, MAX_THRESHOLD_FRACTIONS)
    scores = matmul(training_embeddings, prototypes)
    # The limit is a fraction of the distance from an average class's score to the nearest class's.
    limit = float(np.median(fraction * scores.max(axis=1) + (1 - fraction) * scores.mean(axis=1)))
    if not len(held_out_familiarity):
        return limit
    return min(limit, float(np.quantile(held_out_familiarity, REJECTED_FRACTION, method="weibull")))
