"""Splits JavaScript or TypeScript into tokens, so that a rewrite never touches a string or a comment."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(
    r"""(?P<space>\s+)
    |(?P<comment>//[^\n]*|/\*.*?\*/)
    |(?P<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')
    |(?P<template>`(?:[^`\\]|\\.)*`)
    |(?P<word>[\w$]+)
    |(?P<punctuation>\?\.|.)""",
    re.VERBOSE | re.DOTALL,
)
REGEX_LITERAL = re.compile(r"/(?P<regex>(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)/\w*")
#: After one of these words, "[" starts an array and "/" starts a regular expression.
PREFIX_KEYWORDS = {"await", "case", "const", "else", "in", "let", "of", "return", "throw", "typeof", "yield"}


class Token(NamedTuple):
    """`follows_operand` tells a subscript from an array literal, and a division from a regular expression."""

    kind: str
    text: str
    end: int
    follows_operand: bool


def iterate_tokens(source: str) -> Iterator[Token]:
    """Yield tokens whose texts concatenate to `source`. Template literals must not be nested."""
    position, follows_operand = 0, False
    while match := (not follows_operand and _match_regex(source, position)) or TOKEN.match(source, position):
        kind, text, position = str(match.lastgroup), match[0], match.end()
        yield Token(kind, text, position, follows_operand)
        if kind == "punctuation":
            follows_operand = text in (")", "]", "?.")
        elif kind not in ("space", "comment"):
            follows_operand = text not in PREFIX_KEYWORDS


def find_identifiers(source: str) -> set[str]:
    """Return every word of `source` outside its comments and quoted strings."""
    words = (token.text for token in iterate_tokens(source) if token.kind in ("word", "template"))
    return set(re.findall(r"[\w$]+", " ".join(words)))


def _match_regex(source: str, position: int) -> re.Match[str] | None:
    return None if source.startswith("/*", position) else REGEX_LITERAL.match(source, position)
