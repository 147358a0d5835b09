"""Deterministic fold assignment and row sampling, which give the same result on every platform."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray


def hash_splitmix64(keys: NDArray[np.uint64], seed: int) -> NDArray[np.uint64]:
    """Return a pseudorandom number for each key: SplitMix64 (Steele, Lea and Flood, 2014)."""
    hashes = (keys + np.uint64(seed * 2**32 + 1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(multiplier)
    return np.asarray(hashes ^ (hashes >> np.uint64(31)))


def assign_folds(row_count: int, fold_count: int, seed: int) -> NDArray[np.uint8]:
    """Return each row's fold. Every block of `fold_count` rows is a random rotation of the folds."""
    block_indices = np.arange(-(-row_count // fold_count), dtype=np.uint64)
    rotations = (hash_splitmix64(block_indices, seed) % np.uint64(fold_count)).astype(np.uint8)
    blocks = (rotations[:, None] + np.arange(fold_count, dtype=np.uint8)) % fold_count
    folds: NDArray[np.uint8] = blocks.astype(np.uint8, copy=False).ravel()[:row_count]
    return folds


def sample_rows(row_count: int, max_rows: int, seed: int = 0) -> NDArray[np.intp]:
    """Return every row index; or one random index from each of `max_rows` equal intervals, in order."""
    if row_count <= max_rows:
        return np.arange(row_count)
    edges = np.arange(max_rows + 1, dtype=np.uint64) * np.uint64(row_count) // np.uint64(max_rows)
    offsets = hash_splitmix64(edges[:-1], seed) % np.diff(edges)
    rows: NDArray[np.intp] = (edges[:-1] + offsets).astype(np.intp)
    return rows
