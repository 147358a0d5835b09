"""Groups near-duplicates, and assigns folds that never split a group."""

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul

#: Resized and recompressed copies of a photo are above this cosine. Distinct photos of a class rarely are.
DUPLICATE_SIMILARITY = 0.94
BLOCK_SIZE = 128
NO_FOLD = -1


def merge_duplicate_groups(embeddings: Array, groups: Array, first_new_row: int) -> Array:
    """Return `groups`, with those that hold near-duplicates merged. Two old rows are not compared."""
    groups = groups.copy()
    for start in range(first_new_row, len(embeddings), BLOCK_SIZE):
        end = start + BLOCK_SIZE
        is_duplicate = matmul(embeddings[start:end], embeddings[:end].T) > DUPLICATE_SIMILARITY
        for offset in np.flatnonzero(is_duplicate.sum(axis=1) > 1):
            duplicate_groups = groups[:end][is_duplicate[offset]]
            if duplicate_groups.min() != duplicate_groups.max():
                groups[np.isin(groups, duplicate_groups)] = duplicate_groups.min()
    return groups


def assign_group_folds(labels: Array, groups: Array, fold_count: int, rng: np.random.Generator) -> Array:
    """Return each row's fold. The groups of each class are shuffled, and dealt to the folds in turn.

    A class with one group gets NO_FOLD, since holding it out would leave nothing to learn it from.
    """
    folds = np.full(len(labels), NO_FOLD)
    for label in np.unique(labels):
        rows = labels == label
        class_groups, group_indices = np.unique(groups[rows], return_inverse=True)
        if len(class_groups) > 1:
            folds[rows] = (rng.permutation(len(class_groups)) % fold_count)[group_indices]
    return folds
