"""Tokenisation of text columns, and selection of a vocabulary."""

import re
import unicodedata
from itertools import chain
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.sparse_matrix import SparseRows

if TYPE_CHECKING:
    from glassbead.inputs.table import Column

# A token is a run of letters and digits, a symbol such as £ or !, an emoji, or a Chinese or Japanese
# character. The pattern has the same meaning in JavaScript, and saved models depend on it.
TOKEN_PATTERN = (
    "[0-9a-z\u00df-\u00f6\u00f8-\u1fff\uac00-\ud7a3]+"
    "|[!?$%\u00a3\u20ac\u2600-\u27bf\u3041-\u9fff\U0001f300-\U0001faff]"
)

_token_cache: WeakKeyDictionary[Column, tuple[SparseRows, dict[str, int]]] = WeakKeyDictionary()


def tokenise_column(column: Column) -> tuple[SparseRows, dict[str, int]]:
    """Return each row's distinct tokens, and the index of each token. The result is cached by column."""
    if column not in _token_cache:
        text_column = column.convert_kind("text") if column.is_numeric else column
        find_tokens = re.compile(TOKEN_PATTERN).findall
        documents = [
            dict.fromkeys(find_tokens(unicodedata.normalize("NFKC", text).lower()))
            for text in text_column.labels
        ]
        tokens = list(chain.from_iterable(documents))
        vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
        token_indices = np.fromiter(map(vocabulary.__getitem__, tokens), np.intp, len(tokens))
        # The last, empty document is for the missing code, -1.
        document_rows = SparseRows(token_indices, np.array([*map(len, documents), 0]), len(vocabulary))
        _token_cache[column] = document_rows.take(text_column.codes), vocabulary
    return _token_cache[column]


def select_tokens_by_chi_squared(column: Column, rows: Array, targets: Array, max_tokens: int) -> list[str]:
    """Return, sorted, the `max_tokens` tokens of `rows` that are most associated with `targets`."""
    documents, vocabulary = tokenise_column(column)
    documents = documents.take(rows)
    counts = np.bincount(documents.column_indices, minlength=documents.width)
    selected = np.flatnonzero(counts >= (1 if len(rows) < 2000 else 2))
    if len(selected) > max_tokens:
        chi_squared = np.zeros(len(selected))
        for residuals in (targets - targets.mean(axis=0)).T:
            sums = documents.sum_by_column(residuals)[selected]
            chi_squared += sums**2 / (counts[selected] + 5) / (residuals.var() + 1e-9)
        selected = selected[np.argsort(-chi_squared, kind="stable")[:max_tokens]]
    tokens = list(vocabulary)
    return sorted(tokens[index] for index in selected)
