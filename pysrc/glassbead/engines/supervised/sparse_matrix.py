"""A feature matrix with dense and sparse columns. A text contains few of its vocabulary's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy
from glassbead.engines.supervised.mlp import matmul
from glassbead.kernels.sparse_products import add_product, add_transposed_product


@dataclass(frozen=True, eq=False, repr=False)
class SparseRows(SharedOnCopy):
    """A binary matrix of `width` columns. `column_indices` lists its nonzero entries in row order."""

    column_indices: Array
    row_lengths: Array
    width: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "column_indices", np.ascontiguousarray(self.column_indices, np.int32))

    @cached_property
    def row_offsets(self) -> Array:
        """The index in `column_indices` of each row's first entry, and then the entry count."""
        return np.append([0], self.row_lengths.cumsum()).astype(np.int32)

    @cached_property
    def row_indices(self) -> Array:
        """The row of each entry in `column_indices`."""
        return np.arange(len(self.row_lengths)).repeat(self.row_lengths)

    @cached_property
    def row_scales(self) -> Array:
        """The factor that gives each row unit L2 norm, so that long and short texts have equal weight."""
        scales: Array = 1 / np.sqrt(np.maximum(self.row_lengths, 1))
        return scales

    def take(self, rows: Array) -> SparseRows:
        lengths = self.row_lengths[rows]
        shifts = (self.row_offsets[:-1][rows] - (lengths.cumsum() - lengths)).repeat(lengths)
        return SparseRows(self.column_indices[shifts + np.arange(len(shifts))], lengths, self.width)

    def transpose(self) -> SparseRows:
        row_indices = self.row_indices[np.argsort(self.column_indices, kind="stable")]
        column_counts = np.bincount(self.column_indices, minlength=self.width)
        return SparseRows(row_indices, column_counts, len(self.row_lengths))

    def sum_by_column(self, row_weights: Array) -> Array:
        """Return each column's weighted sum over the first `len(row_weights)` rows."""
        entry_count = int(self.row_lengths[: len(row_weights)].sum())
        entry_weights = row_weights.take(self.row_indices[:entry_count])
        return np.bincount(self.column_indices[:entry_count], entry_weights, self.width)

    def remap_columns(self, new_indices: Array, width: int) -> SparseRows:
        """Move each column to its index in `new_indices`, or drop it where that is -1."""
        column_indices = new_indices[self.column_indices]
        is_retained = column_indices >= 0
        row_lengths = np.bincount(self.row_indices[is_retained], minlength=len(self.row_lengths))
        return SparseRows(column_indices[is_retained], row_lengths, width)


def join_columns(blocks: Sequence[SparseRows]) -> SparseRows:
    """Return the blocks side by side, as one matrix."""
    if len(blocks) == 1:
        return blocks[0]
    offsets = np.cumsum([0, *(block.width for block in blocks)])
    columns = np.concatenate([block.column_indices + offsets[index] for index, block in enumerate(blocks)])
    order = np.argsort(np.concatenate([block.row_indices for block in blocks]), kind="stable")
    return SparseRows(
        columns[order], np.sum([block.row_lengths for block in blocks], axis=0), int(offsets[-1])
    )


class FeatureMatrix(SharedOnCopy):
    """The `dense` columns, followed by the columns of each sparse block, scaled by its `row_scales`."""

    def __init__(self, dense: Array, sparse_blocks: Sequence[SparseRows] = ()) -> None:
        self.dense, self.sparse_blocks = dense, sparse_blocks
        self.block_offsets = np.cumsum([dense.shape[1], *(block.width for block in sparse_blocks)])
        self.width = int(self.block_offsets[-1])

    def multiply_weights(self, weights: Array) -> Array:
        """Return self @ weights."""
        weights = np.ascontiguousarray(weights, float)
        dense_product = matmul(self.dense, weights[: self.block_offsets[0]])
        result: Array = np.ascontiguousarray(dense_product)
        for block, offset in zip(self.sparse_blocks, self.block_offsets, strict=False):
            matrix = block.column_indices, block.row_offsets, block.row_scales, len(result), block.width
            add_product(*matrix, weights[offset:], weights.shape[1], result)
        return result

    def multiply_transposed(self, values: Array) -> Array:
        """Return self[: len(values)].T @ values."""
        result = np.zeros((self.width, values.shape[1]))
        result[: self.block_offsets[0]] = matmul(self._dense_transposed[:, : len(values)], values)
        for block, offset in zip(self.sparse_blocks, self.block_offsets, strict=False):
            matrix = block.column_indices, block.row_offsets, block.row_scales, len(values), block.width
            add_transposed_product(*matrix, np.ascontiguousarray(values), values.shape[1], result[offset:])
        return result

    def sum_squares(self, row_count: int) -> Array:
        """Return each column's sum of squares over the first `row_count` rows."""
        dense = self.dense[:row_count]
        sparse_sums = [block.sum_by_column(block.row_scales[:row_count] ** 2) for block in self.sparse_blocks]
        return np.concatenate([np.einsum("ij,ij->j", dense, dense), *sparse_sums])

    def compute_penalty_factors(self, row_count: int) -> Array:
        """Return a factor for each column's L2 penalty, from the first `row_count` rows.

        It is 1, except for tokens, where it increases with document frequency. That has the effect of
        weighting by inverse document frequency.
        """
        factors = [np.ones(self.block_offsets[0])]
        for block in self.sparse_blocks:
            idf = 1 + np.log((row_count + 1) / (block.sum_by_column(np.ones(row_count)) + 1))
            is_text = block.row_lengths[:row_count].max() > 1
            factors.append((np.log(row_count + 1) / 2 / idf) ** 2 if is_text else np.ones(block.width))
        return np.concatenate(factors)

    def to_dense(self) -> Array:
        """Return the matrix as a float32 array."""
        matrix = np.zeros((len(self.dense), self.width), np.float32)
        matrix[:, : self.block_offsets[0]] = self.dense
        for block, offset in zip(self.sparse_blocks, self.block_offsets, strict=False):
            matrix[block.row_indices, offset + block.column_indices] = block.row_scales[block.row_indices]
        return matrix

    @cached_property
    def _dense_transposed(self) -> Array:
        return np.ascontiguousarray(self.dense.T)
