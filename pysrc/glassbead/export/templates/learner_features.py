"""The features of a linear model, network or forest. Flags: `number`, `category`, `date`, `text`, `projection`."""

from collections.abc import Mapping
from typing import Any

# @if projection
from .learner_embeddings import _project_text

# @endif
from .learner_readers import _read_date_part, _read_tokens
from .row_readers import _read_cell, _read_days, _read_level, _read_number

FEATURES: list[dict[str, Any]] = []  # @value
# @if text
_TOKEN_INDICES = {
    feature["column"]: {token: index for index, token in enumerate(feature["vocabulary"])}
    for feature in FEATURES
    if feature["type"] == "words"
}
# @endif


def _read_feature(row: Mapping[str, Any], feature: dict[str, Any]) -> Any:
    """Return a number, the index of a label, or the indices of a text's tokens; None if it is missing."""
    column, feature_type = feature["column"], feature["type"]
    # @if number
    if feature_type == "number":
        return _read_number(row, column)
    # @endif
    # @if category
    if feature_type == "label":
        index = _read_level(row, column, feature["labels"])
        if index == -1 and feature["hasMissing"]:
            return len(feature["labels"])
        return index if index >= 0 else None
    # @endif
    # @if date
    if feature_type == "date":
        return _read_days(row, column)
    if feature_type in ("weekday", "month", "hour"):
        return _read_date_part(row, column, feature_type)
    # @endif
    # @if projection
    if feature_type == "projection":
        return _project_text(_read_cell(row, column) or "", feature["tokenScores"], feature["scoreStep"])
    # @endif
    # @if text
    if feature_type == "words":
        token_indices = _TOKEN_INDICES[column]
        return sorted(token_indices[token] for token in _read_tokens(row, column) if token in token_indices)
    # @endif
    return None
