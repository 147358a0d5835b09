"""The values of templates/row_readers.*: a model's schema, and the table reader's own grammars."""

import re
from typing import TYPE_CHECKING, Any

from glassbead.inputs.tables import dates, labels, numbers

if TYPE_CHECKING:
    from glassbead.models.base import Language, TableModel
    from glassbead.preprocessing.schema import ColumnSchema


def get_reader_values(model: TableModel, language: Language) -> dict[str, Any]:
    """Return the values that every template which imports `row_readers` needs."""
    return {
        "SCHEMA": {column.name: _describe_column(column) for column in model.get_schema().columns},
        "LABEL_MISSING_MARKERS": sorted(labels.LABEL_MISSING_MARKERS),
        "NUMERIC_MISSING_MARKERS": sorted(labels.NUMERIC_MISSING_MARKERS),
        "NUMERIC_MISSING_PATTERN": _translate_regex(labels.NUMERIC_MISSING_REGEX.pattern, language),
        "NUMBER_PATTERN": _translate_regex(re.sub(r"\?P<\w+>", "", numbers.NUMBER_REGEX.pattern), language),
        "DATE_PATTERNS": [_translate_regex(regex, language) for regex in dates.DATE_REGEXES],
        "TIME_PATTERN": _translate_regex(
            f"(?:{dates.WEEKDAY_REGEX})?(?P<date>.*?)(?:{dates.TIME_REGEX})?", language
        ),
        "MONTH_NAMES": dates.MONTH_NAMES,
        "ZONE_NAMES": list(dates.ZONE_OFFSETS),
        "ZONE_OFFSETS": list(dates.ZONE_OFFSETS.values()),
    }


def _describe_column(column: ColumnSchema) -> dict[str, Any]:
    unit_key = numbers.get_unit_key(column.unit)
    synonyms = {unit for unit, key in numbers.UNIT_SYNONYMS.items() if key == unit_key}
    description = {
        "kind": column.kind,
        "decimalMark": column.decimal_mark,
        "units": [column.unit, *sorted({unit_key, *synonyms} - {column.unit})] if column.unit else [],
        "holdsFractions": column.holds_fractions,
        "dateOrder": column.date_order,
        "missingMarkers": column.missing_markers,
        "missingNumbers": numbers.parse_missing_numbers(column.missing_markers),
        "notMissing": column.not_missing,
    }
    return {key: value for key, value in description.items() if value}


def _translate_regex(pattern: str, language: Language) -> str:
    """Return a Python regex as one that matches a whole string in `language`."""
    if language == "py":
        return pattern
    pattern = pattern.replace("(?P<", "(?<").replace(r"[^\W\d]", r"\p{L}")
    return "^(?:" + re.sub(r"\(\?P=(\w+)\)", r"\\k<\1>", pattern) + ")$"
