"""Labels of category and text columns, and missing-value markers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glassbead.inputs.tables.column_types import MISSING_CODE, get_label_key
from glassbead.inputs.tables.options import ReaderOptions

if TYPE_CHECKING:
    from numpy.typing import NDArray

SPREADSHEET_ERRORS = (
    "#N/A",
    "#NA",
    "#NV",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#WERT!",
)
# "None" and "unknown" are valid labels, so they mark missing values only in numeric columns.
LABEL_MISSING_MARKERS = frozenset(SPREADSHEET_ERRORS) | {
    *("NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "\\N"),
    *("?", "-", "--", "–", "—", "."),
}
NUMERIC_MISSING_MARKERS = frozenset(marker.lower() for marker in LABEL_MISSING_MARKERS) | {
    *("none", "nil", "nat", "missing", "unknown", "undefined", "(null)", "(blank)", "not available"),
    *(
        "no data",
        "n.d.",
        "nd",
        "n/d",
        "k.a.",
        "s/o",
        "nv",
        "suppressed",
        "withheld",
        "confidential",
        "redacted",
    ),
}
# Punctuation alone, or a statistical office's symbol for a suppressed value: [c], [x], (D), (NA).
NUMERIC_MISSING_REGEX = re.compile(r"[-−‐‑–—_.…*?:/ ]*|\[[a-z]{1,2}\]|\([a-z]{1,2}\)")
REGION_CODES = {"EMEA", "APAC", "LATAM"}  # in a column with these, NA is North America
CASE_INSENSITIVE_SHORT_LABELS = {"m", "f", "y", "n", "t", "no", "ok"}
MIN_TEXT_LABEL_COUNT = 21


def is_missing_marker(text: str) -> bool:
    """Return whether a cell in a number or date column denotes a missing value."""
    return text.lower() in NUMERIC_MISSING_MARKERS or bool(NUMERIC_MISSING_REGEX.fullmatch(text.lower()))


def find_missing_markers(texts: Sequence[str], options: ReaderOptions) -> set[str]:
    """Return the missing-value markers among a label column's distinct `texts`.

    A marker of one or two characters is a label if at least half of the other labels have the same
    character classes: NA among country codes, or - with +.
    """
    markers = set(LABEL_MISSING_MARKERS.intersection(texts))
    if markers:
        labels = [text for text in texts[:1000] if text and text not in markers]
        signatures = [_get_signature(label) for label in labels if label.lower() != "no" or len(labels) > 2]
        markers = {
            marker
            for marker in markers
            if len(marker) > 2 or 2 * signatures.count(_get_signature(marker)) < max(len(labels), 1)
        }
        if REGION_CODES.intersection(labels):
            markers.discard("NA")
    return (markers | set(options.missing).intersection(texts)) - set(options.not_missing)


def is_text_column(label_count: int, value_count: int) -> bool:
    """Return whether a column has too many distinct labels to be a category."""
    return label_count >= MIN_TEXT_LABEL_COUNT and label_count > value_count / 2


def find_canonical_labels(counts: dict[str, int]) -> dict[str, str]:
    """Map each label to the most frequent label with the same comparison key, if that is another one.

    If all labels have at most two characters, case is significant (AA, Aa and aa), and none are merged.
    """
    all_short = all(len(label) <= 2 for label in counts)
    if all_short and not CASE_INSENSITIVE_SHORT_LABELS.issuperset(map(str.lower, counts)):
        return {}
    prefers_lower_case = 2 * sum(map(str.islower, counts)) > len(counts)

    def get_rank(label: str) -> tuple[int, bool, bool, str]:
        """Sort by frequency, and break ties in favour of the column's predominant case."""
        return -counts[label], label.islower() != prefers_lower_case, label.isupper(), label

    labels_by_key = defaultdict(list)
    for label in sorted(counts, key=get_rank):
        if not label.lstrip("-").replace(".", "").isdecimal():  # version 1.10 differs from 1.1
            labels_by_key[get_label_key(label)].append(label)
    return {variant: canonical for canonical, *variants in labels_by_key.values() for variant in variants}


def remap_codes(codes: NDArray[np.int32], texts: Sequence[str], labels: Sequence[str]) -> NDArray[np.int32]:
    """Convert indices into `texts` to indices into `labels`. A text that is not a label is missing."""
    codes_by_label = {label: code for code, label in enumerate(labels)}
    return np.array([codes_by_label.get(text, MISSING_CODE) for text in texts], np.int32).take(codes)


def _get_signature(text: str) -> str:
    """Replace each of the first 8 characters by its class: A, a or +."""
    return re.sub("[A-Z]", "A", re.sub("[a-z]", "a", re.sub(r"[-+]", "+", text[:8])))
