"""Formats values as JavaScript or Python literals, with users' text escaped."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glassbead.models.base import Language

LINE_WIDTH = 100
KEYWORDS = {
    "js": {"None": "null", "True": "true", "False": "false", "nan": "NaN", "inf": "Infinity"},
    "py": {"None": "None", "True": "True", "False": "False", "nan": 'float("nan")', "inf": 'float("inf")'},
}


def format_literal(value: Any, language: Language, indent: str = "") -> str:
    """Format a number, string, list, array or mapping, wrapped at LINE_WIDTH.

    In JavaScript, look users' keys up with `Object.hasOwn` or a Map: "constructor" is a valid column name.
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return _format_string(value, language)
    if value is None or isinstance(value, bool):
        return KEYWORDS[language][str(value)]
    if isinstance(value, int | float):
        if math.isfinite(value):
            return repr(value)
        return "-" * (value < 0) + KEYWORDS[language][repr(abs(value))]
    inner_indent = indent + ("  " if language == "js" else "    ")
    if isinstance(value, Mapping):
        pairs = [
            f"{_format_key(key, language)}: {format_literal(item, language, inner_indent)}"
            for key, item in value.items()
        ]
        return _wrap_items("{", pairs, "}", indent, inner_indent, fill=False)
    items = [format_literal(item, language, inner_indent) for item in value]
    return _wrap_items("[", items, "]", indent, inner_indent, fill=not any(item[0] in "[{" for item in items))


def format_union(values: Iterable[Any]) -> str:
    """Return the TypeScript type whose members are `values`, which are strings, finite numbers or booleans."""
    members = [format_literal(value, "js") for value in values]
    is_short = sum(len(member) + 3 for member in members) <= LINE_WIDTH - 20
    return (" | " if is_short else "\n  | ").join(members)


def shorten_floats(values: Any) -> Any:
    """Return the shortest decimals that round to the same values as the float32 array `values`."""
    return values.astype(str).astype(float)


def escape_comment(text: str) -> str:
    """Escape `text` for use inside a one-line comment, a block comment or a docstring."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    for unsafe, safe in (("*/", "* /"), ("</", "< /"), ("<!", "< !"), ("\\", "∖"), ('"', "'")):
        printable = printable.replace(unsafe, safe)
    return printable


def _format_string(text: str, language: Language) -> str:
    if language == "py":
        return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
    # "<" is escaped so that the module can be pasted into a script element.
    is_printable = text.replace("\n", "").isprintable()
    return json.dumps(text, ensure_ascii=not is_printable).replace("<", "\\u003c")


def _format_key(key: Any, language: Language) -> str:
    text = format_literal(key, language)
    return f"[{text}]" if language == "js" and key == "__proto__" else text


def _wrap_items(
    opening: str, items: list[str], closing: str, indent: str, inner_indent: str, fill: bool
) -> str:
    if len(indent) + sum(len(item) + 2 for item in items) <= LINE_WIDTH - 20:
        return opening + ", ".join(items) + closing
    lines: list[str] = []
    for item in items:
        if fill and lines and len(lines[-1]) + len(item) + 2 <= LINE_WIDTH:
            lines[-1] += f" {item},"
        else:
            lines.append(f"{inner_indent}{item},")
    return "\n".join([opening, *lines, indent + closing])
