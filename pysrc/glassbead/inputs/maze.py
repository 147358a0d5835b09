"""The maze text format: S is the start, G a goal, # a wall, O a pit and . the floor."""

import re
from typing import Any, NamedTuple

from glassbead.engines.reinforcement.maze import FLOOR, GOAL, MAX_MAZE_SIZE, START
from glassbead.errors import InputError
from glassbead.inputs.file import File

CELL_TYPES = frozenset("SG#O.")
# An editor may replace three dots with an ellipsis. F and H are FrozenLake's floor and hole.
CHARACTER_REPLACEMENTS = str.maketrans({"…": "...", "F": ".", "H": "O", "\xa0": " ", '"': None})
DELIMITER = re.compile(r"[,;\t|]")
FORMAT_HINT = "Use S for the start, G for the goal, # for a wall, O (the letter) for a pit and . for floor."
MAX_LINE_COUNT = 10_000
MAX_LINE_LENGTH = 10 * MAX_MAZE_SIZE


class MazeLayout(NamedTuple):
    """The rows of a maze, and a note for each correction that the parser made."""

    rows: list[str]
    notes: list[str]


def read_maze(file: File, encoding: str = "") -> MazeLayout:
    from glassbead.inputs.decode import decode_file

    return parse_maze(decode_file(file, encoding), file.name)


def parse_grid(rows: Any) -> MazeLayout:
    """Parse a Python caller's rows of characters."""
    try:
        text = "\n".join("".join(map(str, row)) for row in rows)
    except TypeError:
        raise InputError(
            f"A maze must be a path, bytes, or a list of lists of letters; got {rows!r:.60}."
        ) from None
    return parse_maze(text)


def parse_maze(text: str, source_name: str = "The maze") -> MazeLayout:
    """Parse `text`, ignoring case. Cells may be delimited, as in a CSV file."""
    raw_lines = text.upper().translate(CHARACTER_REPLACEMENTS).splitlines()
    if len(raw_lines) > MAX_LINE_COUNT:
        raise _make_size_error(source_name, f"{len(raw_lines):,} lines")
    lines = {number: line for number, line in enumerate(raw_lines, 1) if DELIMITER.sub("", line).strip()}
    notes = []
    for line_numbers in list(lines), list(reversed(lines)):
        for line_number in line_numbers:
            if line_number not in lines or not _is_comment(lines[line_number]):
                break
            del lines[line_number]
            notes.append(f"Line {line_number} is words, not maze, and was skipped.")
    if not lines:
        raise InputError(f"{source_name} contains no maze rows. {FORMAT_HINT}")
    if len(lines) > MAX_MAZE_SIZE:
        raise _make_size_error(source_name, f"{len(lines):,} rows")
    if (line_length := max(map(len, lines.values()))) > MAX_LINE_LENGTH:
        raise _make_size_error(source_name, f"a line of {line_length:,} characters")
    rows = dict(zip(lines, _extract_cells(list(lines.values())), strict=True))
    _validate_rows(rows, source_name)
    if any(" " in row for row in rows.values()):
        notes.append("Blank cells were read as floor.")
    return MazeLayout([row.replace(" ", FLOOR) for row in rows.values()], notes)


def _is_comment(line: str) -> bool:
    """Return whether `line` is a title or a comment, rather than a row with an invalid cell."""
    characters = "".join(DELIMITER.sub("", line).split())
    invalid_characters = [character for character in characters if character not in CELL_TYPES]
    return len(set(invalid_characters)) > 1 and 2 * len(invalid_characters) >= len(characters)


def _extract_cells(lines: list[str]) -> list[str]:
    """Return each line with one character per cell, and without empty margins."""
    if any(DELIMITER.search(line.strip()) for line in lines):
        lines = ["".join(cell.strip() or " " for cell in DELIMITER.split(line)) for line in lines]
        width = max(len(line.rstrip()) for line in lines)
        lines = [line[:width] for line in lines]
        margin = min(len(line) - len(line.lstrip()) for line in lines)
        return [line[margin:] for line in lines]
    if all(len(token) == 1 for line in lines for token in line.split()):
        return ["".join(line.split()) for line in lines]
    stripped_lines = [line.strip() for line in lines]
    has_blank_edge_cells = len(set(map(len, lines))) == 1 < len(set(map(len, stripped_lines)))
    return lines if has_blank_edge_cells else stripped_lines


def _validate_rows(rows: dict[int, str], source_name: str) -> None:
    """Raise InputError unless `rows`, which are keyed by line number, form a valid maze."""
    first_line_number, width = next((line_number, len(row)) for line_number, row in rows.items())
    for line_number, row in rows.items():
        if invalid_cell := next((cell for cell in row if cell not in CELL_TYPES and cell != " "), None):
            position = f"line {line_number}, cell {row.index(invalid_cell) + 1}"
            raise InputError(f"{source_name} has {invalid_cell!r} in {position}. {FORMAT_HINT}")
        if len(row) != width:
            raise InputError(
                f"{source_name} has {width} cells in line {first_line_number} but {len(row)} in line "
                f"{line_number}. Make every row the same length, with . for floor."
            )
    if width > MAX_MAZE_SIZE:
        raise _make_size_error(source_name, f"{width:,} columns")
    cells = "".join(rows.values())
    if (start_count := cells.count(START)) != 1:
        raise InputError(f"{source_name} has {start_count or 'no'} starts. Mark exactly one cell with S.")
    if GOAL not in cells:
        raise InputError(f"{source_name} has no goal. Mark a cell with G.")


def _make_size_error(source_name: str, actual_size: str) -> InputError:
    return InputError(
        f"{source_name} has {actual_size}, which exceeds the limit of {MAX_MAZE_SIZE} by {MAX_MAZE_SIZE} "
        "cells. Use a smaller maze."
    )
