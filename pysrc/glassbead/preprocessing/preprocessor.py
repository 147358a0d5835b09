"""From a table's columns to a learner's input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy
from glassbead.engines.supervised.sparse_matrix import FeatureMatrix, SparseRows, join_columns
from glassbead.engines.supervised.trees import SplitValues
from glassbead.preprocessing.embeddings import load_encoder_transformer
from glassbead.preprocessing.transformers import (
    CategoryTransformer,
    DatePartTransformer,
    FeatureValues,
    NumberTransformer,
    TextTransformer,
    Transformer,
    load_transformer,
)

if TYPE_CHECKING:
    from glassbead.inputs.table import Column, Table


@dataclass(frozen=True, eq=False, repr=False)
class Preprocessor(SharedOnCopy):
    """The transformers of a model: first the dense ones, then the sparse ones."""

    transformers: Sequence[Transformer]

    @classmethod
    def fit(
        cls, columns: Sequence[Column], rows: Array, targets: Array, max_labels: int, max_tokens: int
    ) -> Self:
        """Fit on `rows`. `max_labels` is for each category column; all text columns share `max_tokens`."""
        transformers: list[Transformer] = []
        text_column_count = sum(column.kind == "text" for column in columns)
        tokens_per_column = max(1, max_tokens // max(1, text_column_count))
        for column in columns:
            if column.is_numeric:
                transformers.append(NumberTransformer.fit(column, rows))
                if column.kind == "date":
                    transformers += DatePartTransformer.fit(column, rows)
            elif column.kind == "text":
                transformers.append(TextTransformer.fit(column, rows, targets, tokens_per_column))
            else:
                transformers.append(CategoryTransformer.fit(column, rows, max_labels))
        return cls(sorted(transformers, key=lambda transformer: transformer.is_sparse))

    @classmethod
    def from_archive(cls, entries: Sequence[Mapping[str, Any]]) -> Self:
        transformers = [
            (load_encoder_transformer if "encoder" in entry else load_transformer)(entry) for entry in entries
        ]
        if not transformers:
            raise ValueError("features must not be empty")
        is_sparse = [transformer.is_sparse for transformer in transformers]
        if is_sparse != sorted(is_sparse):
            raise ValueError(f"sparse features must come last; got is_sparse={is_sparse}")
        return cls(transformers)

    def to_archive(self) -> list[dict[str, Any]]:
        return [transformer.to_archive() for transformer in self.transformers]

    @property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys(transformer.column_name for transformer in self.transformers))

    @property
    def width(self) -> int:
        """The width of the matrix that `build_matrix` returns."""
        return sum(transformer.width for transformer in self.transformers)

    def transform(self, table: Table, rows: Array | slice = slice(None)) -> list[FeatureValues]:
        """Return each transformer's values for `rows` of `table`."""
        columns_by_name = {column.name: column for column in table.columns}
        features = []
        for transformer in self.transformers:
            column = columns_by_name.get(transformer.column_name) or table.column(transformer.column_name)
            features.append(transformer.transform(column, rows))
        return features

    def get_split_features(self) -> list[tuple[Transformer, str]]:
        """Return the transformer and the token ("" if none) of each feature that a tree can split on."""
        return [
            (transformer, token)
            for transformer in self.transformers
            for token in (transformer.vocabulary if isinstance(transformer, TextTransformer) else [""])
        ]

    def build_split_values(self, features: Sequence[FeatureValues]) -> SplitValues:
        """Return the input of trees. Tokens stay sparse."""
        dense_rows = [values for values in features if not isinstance(values, SparseRows)]
        token_blocks = [values for values in features if isinstance(values, SparseRows)]
        if not token_blocks:
            return SplitValues(np.array(dense_rows))
        tokens = join_columns(token_blocks)
        dense = np.array(dense_rows).reshape(len(dense_rows), len(tokens.row_lengths))
        is_token = np.repeat(
            [isinstance(values, SparseRows) for values in features],
            [values.width if isinstance(values, SparseRows) else 1 for values in features],
        )
        return SplitValues(dense, tokens, np.argsort(is_token, kind="stable"))

    def build_matrix(self, features: Sequence[FeatureValues]) -> FeatureMatrix:
        """Return the input of a linear model or network: z-scores, and a column for each label or token."""
        dense_blocks: list[Array] = []
        sparse_blocks: list[SparseRows] = []
        for transformer, values in zip(self.transformers, features, strict=True):
            encoded = transformer.encode_values(values)
            if isinstance(encoded, SparseRows):
                sparse_blocks.append(encoded)
            else:
                dense_blocks += encoded
        if dense_blocks:
            dense_columns = np.vstack(dense_blocks, dtype=float)
        else:
            dense_columns = np.empty((0, len(sparse_blocks[0].row_lengths)))
        return FeatureMatrix(dense_columns.T, sparse_blocks)
