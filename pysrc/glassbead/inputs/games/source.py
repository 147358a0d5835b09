"""The text of a game, searched for the lines that an error message should quote."""

import re
from dataclasses import dataclass

from glassbead.inputs.user_code import format_error_location

MAX_QUOTED_LINES = 3
GAME_DECLARATION = re.compile(r"\b(?:class|def|function|const) Game\b")
RETURN_STATEMENT = re.compile(r"^(?!\s*(?:#|//)).*\breturn\b")
FUNCTION_CALL = re.compile(r"(\w+)\(")


@dataclass(frozen=True)
class GameSource:
    """`text` is empty if the game has no source of the user's own. The search reads indentation, not syntax."""

    filename: str
    text: str = ""

    def quote_returns(self, summary: str, function_name: str, follow_calls: bool = False) -> str:
        """Return `summary` followed by the return statements of a function.

        With `follow_calls`, those of the functions that they call are quoted too.
        """
        lines = self._split_lines()
        indices = self._find_returns(lines, function_name)
        if follow_calls:
            called_names = [name for index in indices for name in FUNCTION_CALL.findall(lines[index])]
            indices += [index for name in called_names for index in self._find_returns(lines, name)]
        return self._quote_lines(summary, list(dict.fromkeys(indices)))

    def quote_assignment(self, summary: str, name: str) -> str:
        """Return `summary` followed by the first line that assigns `name`."""
        pattern = re.compile(rf"\b{name}\s*[=:]")
        indices = [index for index, line in enumerate(self._split_lines()) if pattern.search(line)]
        return self._quote_lines(summary, indices[:1])

    def _split_lines(self) -> list[str]:
        return re.split(r"\r\n?|\n", self.text)

    def _quote_lines(self, summary: str, indices: list[int]) -> str:
        if not indices:
            return f"{summary}."
        prefixes = [summary, *["See also the return"] * (MAX_QUOTED_LINES - 1)]
        return "\n".join(
            format_error_location(prefix, index + 1, self.filename, self.text)
            for prefix, index in zip(prefixes, indices, strict=False)
        )

    def _find_returns(self, lines: list[str], function_name: str) -> list[int]:
        """Return the indices of a function's return statements; or of its first line, if it has none."""
        definition = re.compile(
            rf"\b(?:def|function) {function_name}\s*\(|(?<![\w.]){function_name}\([^()]*\)\s*\{{"
            rf"|\b{function_name}\s*[:=]\s*(?:function\b|(?:\([^()]*\)|\w+)\s*=>)"
        )
        starts = [index for index, line in enumerate(lines) if definition.search(line[:500])]
        if not starts:
            return []
        game_index = next((index for index, line in enumerate(lines) if GAME_DECLARATION.search(line)), 0)
        start = next((index for index in starts if index >= game_index), starts[0])
        end = start + 1
        while end < len(lines) and (
            not lines[end].strip() or _measure_indentation(lines[end]) > _measure_indentation(lines[start])
        ):
            end += 1
        return [index for index in range(start, end) if RETURN_STATEMENT.match(lines[index])] or [start]


def _measure_indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
