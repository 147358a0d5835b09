"""Decides which text columns get embeddings, by leave-one-out cross-validation of ridge regression."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glassbead.encoders.optional_assets import is_asset_installed
from glassbead.encoders.registry import POTION_BASE_8M
from glassbead.encoders.text import WEIGHTS_FILE_NAME
from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import matmul
from glassbead.preprocessing.embeddings import (
    EMBEDDING_SCALE,
    EmbeddingTransformer,
    ProjectionTransformer,
    embed_column,
)
from glassbead.preprocessing.tokens import tokenise_column
from glassbead.preprocessing.transformers import Transformer

if TYPE_CHECKING:
    from glassbead.inputs.table import Column

MAX_EMBEDDED_ROWS, MAX_EMBEDDED_COLUMNS = 20_000, 2
MIN_VALIDATED_ROWS, MAX_VALIDATED_ROWS = 6, 500
RIDGE_PENALTIES = (0.3, 1.5, 10.0)
MIN_GAIN = 0.005


def is_encoder_installed() -> bool:
    return is_asset_installed(POTION_BASE_8M.get_asset_name(WEIGHTS_FILE_NAME))


def find_embeddable_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.kind == "text" and len(column) <= MAX_EMBEDDED_ROWS]


def select_embedded_columns(columns: Sequence[Column], rows: Array, targets: Array) -> list[Column]:
    """Return the text `columns` whose embeddings most reduce the error of their words alone."""
    if len(rows) < MIN_VALIDATED_ROWS:
        return []
    sample = np.random.default_rng(0).permutation(len(rows))[:MAX_VALIDATED_ROWS]
    gains = {column: _measure_gain(column, rows[sample], targets[sample]) for column in columns}
    best_columns = sorted(gains, key=lambda column: -gains[column])[:MAX_EMBEDDED_COLUMNS]
    return [column for column in best_columns if gains[column] >= MIN_GAIN]


def fit_embedding_transformers(
    method: str, columns: Sequence[Column], rows: Array, targets: Array
) -> list[Transformer]:
    """Return the whole embedding for a linear model; or, for one output, a ridge regression's prediction."""
    if method == "linear":
        return [EmbeddingTransformer(column.name, "embedding") for column in columns]
    if method == "tree" or targets.shape[1] > 1:
        return []
    return [_fit_projection(column, rows, targets) for column in columns]


def _fit_projection(column: Column, rows: Array, targets: Array) -> ProjectionTransformer:
    embeddings = embed_column(column, rows)
    embeddings -= embeddings.mean(axis=0)
    transposed = np.ascontiguousarray(embeddings.T)
    gram = matmul(transposed, embeddings) + np.eye(len(transposed))
    coefficients = np.linalg.solve(gram, matmul(transposed, targets.astype(float)))[:, 0]
    return ProjectionTransformer.from_coefficients(column.name, coefficients, POTION_BASE_8M)


def _measure_gain(column: Column, rows: Array, targets: Array) -> float:
    """Return the increase in leave-one-out R squared that embeddings give."""
    _, distinct_indices = np.unique(column.codes[rows], return_index=True)  # A copy would leak its target.
    if len(distinct_indices) < MIN_VALIDATED_ROWS:
        return 0.0
    rows, targets = rows[distinct_indices], targets[distinct_indices].astype(float)
    word_kernel = _compute_word_kernel(column, rows)
    embeddings = EMBEDDING_SCALE * embed_column(column.select_rows(rows), slice(None))
    combined_kernel = word_kernel + matmul(embeddings, np.ascontiguousarray(embeddings.T))
    word_error = _compute_leave_one_out_error(word_kernel, targets)
    combined_error = _compute_leave_one_out_error(combined_kernel, targets)
    total_squares = float(np.square(targets - targets.mean(axis=0)).sum())
    return (word_error - combined_error) / total_squares if total_squares else 0.0


def _compute_word_kernel(column: Column, rows: Array) -> Array:
    """Return the dot products of the rows' TF-IDF vectors."""
    documents = tokenise_column(column)[0].take(rows)
    counts = np.bincount(documents.column_indices, minlength=documents.width)
    idf = (1 + np.log((len(rows) + 1) / (counts + 1))) / (np.log(len(rows) + 1) / 2)
    values = idf[documents.column_indices] * documents.row_scales[documents.row_indices]
    is_shared = counts[documents.column_indices] > 1  # Any other token adds only to the diagonal.
    shared_tokens, indices = np.unique(documents.column_indices[is_shared], return_inverse=True)
    matrix = np.zeros((len(rows), len(shared_tokens) + 1))
    matrix[documents.row_indices[is_shared], indices] = values[is_shared]
    kernel: Array = matmul(matrix, np.ascontiguousarray(matrix.T))
    np.fill_diagonal(kernel, np.bincount(documents.row_indices, values**2, len(rows)))
    return kernel


def _compute_leave_one_out_error(kernel: Array, targets: Array) -> float:
    """Return the least squared error over RIDGE_PENALTIES, in closed form. The added 1 is the intercept."""
    errors = []
    for penalty in RIDGE_PENALTIES:
        inverse = np.linalg.inv(kernel + 1 + penalty * np.eye(len(kernel)))
        errors.append(float(np.square(matmul(inverse, targets) / inverse.diagonal()[:, None]).sum()))
    return min(errors)
