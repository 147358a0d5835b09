"""Detect the columns that are excluded from a model's features by default."""

import re

import numpy as np

from glassbead.inputs.table import Column

IDENTIFIER_NAME_REGEX = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^unnamed|^rownames$)|[a-z](Id|ID)$"
)
POSSIBLE_IDENTIFIER_NAME_REGEX = re.compile(
    r"(?i)^(#|index|idx|row)?$|(^|[\W_])(no|nr|num|number|key|code|serial)\.?$"
)

#: Names of the things that a table has several rows about.
ENTITY_NAME_REGEX = re.compile(
    r"(?i)^(patient|subject|participant|user|customer|client|person|speaker|student|account|member|device|session)"
    r"([\W_]?(id|no|nr|num|number|key|code|name))?$"
)
#: Names of categories, whose codes recur in new rows.
CATEGORY_NAME_REGEX = re.compile(
    r"(?i)type|categ|class|status|kind|level|grade|model|zip|post|region|country|state|city|brand|genre|colou?r"
    r"|week|month|quarter|diagnos|version"
)
#: An email address, a UUID, or a phone number in international form.
PERSONAL_LABEL_REGEX = re.compile(
    r"(?i)[^\s@]+@[^\s@]+\.\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\+\d[\d ()-]{7,}"
)
CODE_LABEL_REGEX = re.compile(r"(?i)[a-z]{1,10}[-_#]?\d{2,}|(?=.*\d)(?=.*[a-z])[0-9a-z_-]{8,}")
#: A run of characters that may be a code: it has a digit, an @, or several capitals.
CODE_REGEX = re.compile(r"(?<![\w@.+-])(?=[\w.+-]*?(?:[\d@]|[A-Z]{5}|[a-z][A-Z]))[\w@.+-]{4,}", re.ASCII)
# Fewer distinct values than these are a category: with an entity's name, and without.
MIN_ENTITY_GROUPS, MIN_GROUPS = 5, 20


def find_one_off_codes(column: Column) -> list[int]:
    """Return the index of each label that occurs once and looks like a code or an address."""
    counts = np.bincount(column.codes + 1, minlength=len(column.labels) + 1)[1:]
    return [code for code in np.flatnonzero(counts == 1).tolist() if CODE_REGEX.search(column.labels[code])]


def is_repeated_identifier(column: Column) -> bool:
    """Return whether a column names something that has several rows, such as a patient."""
    if column.kind == "date":
        return False
    is_entity = bool(ENTITY_NAME_REGEX.search(column.name))
    has_identifier_name = bool(IDENTIFIER_NAME_REGEX.search(column.name))
    is_coded = _match_labels(column, CODE_LABEL_REGEX) or _match_labels(column, PERSONAL_LABEL_REGEX)
    if not (is_entity or has_identifier_name or is_coded) or CATEGORY_NAME_REGEX.search(column.name):
        return False
    values = (column.values if column.is_numeric else column.codes)[~column.missing_mask]
    if len(values) < len(column) / 2 or not (values == np.rint(values)).all():
        return False
    is_named_code = (is_entity or column.name.lower() == "id") and (
        has_identifier_name or is_coded or column.is_numeric
    )
    if not (has_identifier_name or is_coded) and _is_prose(column):
        return False
    min_groups = MIN_ENTITY_GROUPS if is_named_code else MIN_GROUPS
    return min_groups <= len(np.unique(values)) <= 0.9 * len(values)


def is_personal(column: Column) -> bool:
    """Return whether a column holds email addresses, phone numbers or UUIDs, however often they repeat."""
    return _match_labels(column, PERSONAL_LABEL_REGEX)


def is_identifier(column: Column) -> bool:
    """Return whether a column only identifies the rows.

    A number column also needs a matching name, because 1, 2, 3… can be a feature such as the day.
    """
    if column.kind == "date":
        return False
    if is_personal(column):
        return True
    has_identifier_name = bool(IDENTIFIER_NAME_REGEX.search(column.name))
    if (
        column.is_numeric
        and not has_identifier_name
        and not POSSIBLE_IDENTIFIER_NAME_REGEX.search(column.name)
    ):
        return False
    values = np.sort((column.values if column.is_numeric else column.codes)[~column.missing_mask])
    distinct_count = 1 + int(np.count_nonzero(np.diff(values)))
    if column.is_numeric and not (values == np.rint(values)).all():
        return False
    if has_identifier_name or _match_labels(column, CODE_LABEL_REGEX):
        return distinct_count > len(values) / 2
    if column.is_numeric:
        return distinct_count == len(values)
    return distinct_count > 0.95 * len(values) and not _is_prose(column)


def is_constant(column: Column) -> bool:
    """Return whether a column has at most one distinct non-missing value."""
    values = (column.values if column.is_numeric else column.codes)[~column.missing_mask]
    return bool((values == values[:1]).all())


def _is_prose(column: Column) -> bool:
    labels = column.labels[:100]
    return bool(labels) and sum(label.count(" ") for label in labels) >= 2 * len(labels)


def _match_labels(column: Column, regex: re.Pattern[str]) -> bool:
    """Return whether `regex` matches the whole of nearly every label in a sample."""
    labels = column.labels[:100]
    match_count = sum(len(label) <= 100 and bool(regex.fullmatch(label)) for label in labels)
    return match_count > 0.8 * len(labels)
