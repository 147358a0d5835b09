"""Removal of addresses and one-off codes from a column, so that no model or export can hold them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glassbead.formatting import format_list
from glassbead.inputs.table import MISSING_CODE, Column
from glassbead.preprocessing.column_filters import CODE_REGEX, find_one_off_codes
from glassbead.preprocessing.transformers import CategoryTransformer, TextTransformer, Transformer

EMAIL_REGEX = re.compile(r"\w@[\w-]+\.\w")
MAX_PUBLIC_LABELS = 50  # a category with more labels is likely to be of names
MIN_SHARED_COUNT = 3  # a code that occurs this often, such as an error number, is part of the vocabulary


def redact_column(column: Column) -> Column:
    """Return `column` without its email addresses and rare codes. Such a category label becomes missing."""
    if column.is_numeric:
        return column
    if column.kind == "category":
        return _redact_labels(column)
    codes_by_label = [CODE_REGEX.findall(label) for label in column.labels]
    counts = Counter(code for codes in codes_by_label for code in {*map(_get_code_key, codes)})
    private_keys = {
        key for key, count in counts.items() if count < MIN_SHARED_COUNT or EMAIL_REGEX.search(key)
    }
    if not private_keys:
        return column

    def redact_match(match: re.Match[str]) -> str:
        return " " if _get_code_key(match[0]) in private_keys else match[0]

    labels = [
        CODE_REGEX.sub(redact_match, label) if codes else label
        for label, codes in zip(column.labels, codes_by_label, strict=True)
    ]
    return replace(column, labels=labels, source=None)


def describe_stored_words(transformers: Sequence[Transformer]) -> str:
    """Return a warning if `transformers` hold words of free text, or labels that may name people; or ""."""
    names = [
        item.column_name
        for item in transformers
        if (isinstance(item, TextTransformer) and item.vocabulary)
        or (
            isinstance(item, CategoryTransformer)
            and (len(item.labels) > MAX_PUBLIC_LABELS or any(map(EMAIL_REGEX.search, item.labels)))
        )
    ]
    if not names:
        return ""
    return (
        f"The model holds words from {format_list(names)} in your table. "
        "Anyone who has the model file or the exported code can read them."
    )


def _redact_labels(column: Column) -> Column:
    private_codes = find_one_off_codes(column)
    if not private_codes:
        return column
    codes = np.where(np.isin(column.codes, private_codes), MISSING_CODE, column.codes).astype(np.int32)
    return replace(column, codes=codes, source=None)


def _get_code_key(code: str) -> str:
    return code.lower().rstrip(".")
