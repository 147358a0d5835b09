"""Locate a table's header, and read its column names."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from glassbead.errors import InputError
from glassbead.inputs.tables.cell_index import CellIndex
from glassbead.inputs.tables.messages import describe_dropped_rows, format_line_numbers
from glassbead.inputs.tables.row_profile import Row, RowProfile, build_profile

MAX_LEADING_ROWS = 300
MAX_PREAMBLE_ROWS = 40
YEAR_REGEX = r"(18|19|20|21)\d\d"


class Header(NamedTuple):
    """`row_index` is None if the table has no header. The data start at the row `data_start`."""

    row_index: int | None
    names: list[str]
    data_start: int
    profile: RowProfile
    notes: list[str]


def find_header(cell_index: CellIndex, line_number: int | None) -> Header:
    """Return the header at `line_number` (0 for no header), or detect it if `line_number` is None."""
    start = cell_index.find_row(line_number) if line_number else 0
    rows = _read_leading_rows(cell_index, start)
    if line_number and (not rows or rows[0].index != start):
        raise InputError(
            f"The header row is set to line {line_number}, which is empty or past the end of the file. "
            "Set it to the line that holds the column names."
        )
    if not rows:
        raise InputError("There is no table here: the file is empty.")
    table_start = 0 if line_number else _skip_smaller_table(rows)
    profile = build_profile(rows[table_start:])
    if line_number:
        preamble = [row for row in _read_leading_rows(cell_index, 0) if row.index < start]
        return Header(start, cell_index.get_row(start), start + 1, profile, _describe_preamble(preamble))
    position, is_header = (table_start, True) if table_start else _find_first_row(rows, profile)
    preamble, first_row = rows[:position], rows[position]
    notes = _describe_preamble(preamble)
    if line_number == 0:
        return Header(None, [], first_row.index, profile, notes)
    if not is_header:
        if preamble and _is_commented_header(preamble[-1], first_row):
            row_index = preamble[-1].index
            names = _strip_comment_prefix(cell_index.get_row(row_index))
            return Header(row_index, names, first_row.index, profile, _describe_preamble(preamble[:-1]))
        notes.append("There is no header, so the columns are numbered.")
        return Header(None, [], first_row.index, profile, notes)
    names = cell_index.get_row(first_row.index)
    has_upper_row = preamble and preamble[-1].index == first_row.index - 1 and not table_start
    if has_upper_row and not preamble[-1].is_annotation:
        names = _merge_group_names(names, cell_index.get_row(preamble[-1].index))
    if profile.compare_kinds(first_row).matches:
        notes.append(
            f"Took {format_line_numbers(cell_index, [first_row.index])} as the header, "
            "though it has numbers. Set the header row to override this."
        )
    return Header(first_row.index, names, first_row.index + 1, profile, notes)


def count_header_block_rows(header: Header, rows: list[Row], has_units: bool) -> int:
    """Return how many of `rows`, which follow the header, describe the columns: questions, IDs, units."""
    profile = header.profile
    if header.row_index is None or len(header.names) < 2:
        return 0
    block_size = 0
    for position, row in enumerate(rows[:MAX_PREAMBLE_ROWS]):
        has_key = profile.is_first_column_numeric and row.kinds[0] == "text"
        if row.cells == header.names or not (has_key or profile.is_header_like(row)):
            break
        continues_block = has_key and profile.kinds[0] == "date" and (has_units or position > 0)
        if continues_block or (profile.is_header_like(row) and _describes_columns(row, header)):
            block_size = position + 1
    return block_size


def _describes_columns(row: Row, header: Header) -> bool:
    """Return whether the text in number and date columns is metadata, unlike "absent" in a data row."""
    texts = [
        cell
        for cell, kind, column_kind in zip(row.cells, row.kinds, header.profile.kinds, strict=False)
        if kind == "text" and column_kind in ("number", "date")
    ]
    repeats_name = any(
        cell and cell.replace(" ", "").lower() == name.replace(" ", "").lower()
        for cell, name in zip(row.cells, header.names, strict=False)
    )
    has_key = header.profile.is_first_column_numeric and row.kinds[0] == "text"
    are_distinct = len(set(texts)) == len(texts)
    return (
        repeats_name
        or (has_key and len(set(texts)) > 1)
        or (are_distinct and (len(texts) > 2 or all(text.endswith(("?", "}")) for text in texts)))
    )


def is_table_start(rows: list[Row]) -> bool:
    """Return whether `rows` start with a row of names above two equally wide rows with numbers or dates."""
    if len(rows) < 3 or rows[0].non_empty_count < 2 or rows[0].is_annotation:
        return False
    return {"text", ""}.issuperset(rows[0].kinds) and all(
        row.width == rows[0].width and {"number", "date"}.intersection(row.kinds) for row in rows[1:3]
    )


def _skip_smaller_table(rows: list[Row]) -> int:
    """Return the position of a header directly below a narrower table with fewer cells, or else 0."""
    max_width = cell_count = 0
    for position, row in enumerate(rows):
        if (
            position > 2
            and row.width > max_width
            and row.index == rows[position - 1].index + 1
            and is_table_start(rows[position : position + 3])
            and any(is_table_start(rows[start:position]) for start in range(position))
            and (len(row.cell_index) - row.index) * row.width > cell_count
        ):
            return position
        if not row.is_annotation:
            max_width = max(max_width, row.width)
        cell_count += row.width
    return 0


def _read_leading_rows(cell_index: CellIndex, start: int) -> list[Row]:
    """Return the non-blank rows from `start`, stopping after a run of data rows longer than any preamble."""
    for end in (start + 2 * MAX_LEADING_ROWS, None):
        row_starts, widths = cell_index.row_starts[start:end], cell_index.row_widths[start:end]
        content_bytes = cell_index.offsets[row_starts + widths] - cell_index.offsets[row_starts] - widths
        indices = ((content_bytes > 0).nonzero()[0][:MAX_LEADING_ROWS] + start).tolist()
        if len(indices) == MAX_LEADING_ROWS:
            break
    rows: list[Row] = []
    run_length = 0
    for index in indices:
        row = Row(cell_index, index)
        if row.non_empty_cells or any(cell_index.get_row(index)):
            rows.append(row)
            run_length = run_length + 1 if row.non_empty_count > 2 and not row.is_annotation else 0
        if run_length > MAX_PREAMBLE_ROWS:
            break
    return rows


def _find_first_row(rows: list[Row], profile: RowProfile) -> tuple[int, bool]:
    """Return the position in `rows` of the table's first row, and whether that row is a header.

    The header is the best candidate above the first data row.
    """
    start = _skip_preamble(rows, profile)
    if profile.is_all_text:
        return _find_first_text_row(rows, start, profile)
    best_position = None
    for position, row in enumerate(rows[start:], start):
        rows_below = rows[position + 1 :]
        matches, mismatches = profile.compare_kinds(row)
        if row.is_comment:
            continue
        if row.is_annotation and not _has_only_names(row, profile) and (best_position is None or not matches):
            continue
        if best_position is None:
            is_data = (
                not mismatches
                and (matches > 0 or _has_recurring_label(row, rows_below))
                and not _is_numeric_header(row, rows_below)
            )
            if is_data and (
                profile.is_full_width(row) or (row.non_empty_count > 1 and row.kinds[0] != "text")
            ):
                if position > start and _is_sparse_header(rows[position - 1], profile):
                    return position - 1, True
                return position, False
            if profile.is_full_width(row) and not is_data:
                best_position = position
        elif matches >= mismatches and not _is_numeric_header(row, rows_below):
            break
        elif profile.is_full_width(row) and _is_better_header(row, rows[best_position], rows_below, profile):
            best_position = position
    return start if best_position is None else best_position, True


def _has_only_names(row: Row, profile: RowProfile) -> bool:
    """Return whether a row that starts like an annotation is a header: "Name:,Age:" but not "Author:,Ann"."""
    cells = row.non_empty_cells
    return profile.is_header_like(row) and cells[0].endswith(":") == cells[-1].endswith(":")


def _is_sparse_header(row: Row, profile: RowProfile) -> bool:
    """Return whether a row that is not full width can still be a header."""
    return row.non_empty_count > 1 and not row.is_annotation and not profile.compare_kinds(row).matches


def _has_recurring_label(row: Row, rows_below: list[Row]) -> bool:
    """Return whether the first text cell of `row` recurs in its column, in a row that is not a duplicate."""
    if "text" not in row.kinds:
        return False
    column = row.kinds.index("text")
    return any(
        other_row.cells[column : column + 1] == [row.cells[column]] and other_row.cells != row.cells
        for other_row in rows_below
    )


def _skip_preamble(rows: list[Row], profile: RowProfile) -> int:
    """Return the position of a header that follows a blank row and has no table above it, or else 0."""
    start = data_row_count = 0
    for position, (previous_row, row) in enumerate(pairwise(rows[:MAX_PREAMBLE_ROWS]), 1):
        matches, mismatches = profile.compare_kinds(previous_row)
        if profile.is_full_width(previous_row) and not previous_row.is_annotation:
            data_row_count += matches > mismatches or profile.is_all_text
        if data_row_count > 1:
            break
        if (
            row.index > previous_row.index + 1
            and all(row.cells != other_row.cells for other_row in rows[:position])
            and profile.is_header_like(row)
            and row.non_empty_count >= profile.non_empty_count
        ):
            start = position
    return start


def _find_first_text_row(rows: list[Row], start: int, profile: RowProfile) -> tuple[int, bool]:
    """In an all-text table, the first complete row is the header, unless all of its cells recur below."""

    def is_candidate(row: Row) -> bool:
        cells = row.non_empty_cells
        return (
            profile.is_full_width(row)
            and len(cells) >= profile.non_empty_count - (not row.cells[0])
            and not row.is_comment
            and not (cells[0].endswith(":") and not cells[-1].endswith(":"))
        )

    position = next((position for position in range(start, len(rows)) if is_candidate(rows[position])), start)
    first_cells = rows[position].cells
    cells_below = [
        row.cells for row in rows[position + 1 :] if row.cells != first_cells or len(first_cells) == 1
    ]
    all_cells_recur = all(
        any(cells[column : column + 1] == [cell] for cells in cells_below)
        for column, cell in enumerate(first_cells)
    )
    return position, not all_cells_recur


def _is_better_header(row: Row, best_row: Row, rows_below: list[Row], profile: RowProfile) -> bool:
    """Return whether `row` is a better header than the earlier `best_row`, and is neither units nor data."""
    if _has_recurring_label(row, rows_below) or _has_data_values(row, rows_below, profile):
        return False
    if best_row.is_annotation or _has_data_values(best_row, [row, *rows_below], profile):
        return profile.is_header_like(row)
    if any(cell and not name for cell, name in zip_longest(row.cells[1:], best_row.cells[1:])):
        return True
    start = 0 if row.cells[0] and best_row.cells[0] else 1  # the first column is often unnamed
    return len({*row.cells[start:]} - {""}) > len({*best_row.cells[start:]} - {""})


def _has_data_values(row: Row, rows_below: list[Row], profile: RowProfile) -> bool:
    """Return whether `row` has numbers or dates that match their columns and are not column names."""
    return profile.compare_kinds(row).matches > 0 and not _is_numeric_header(row, rows_below)


def _is_numeric_header(row: Row, rows_below: list[Row]) -> bool:
    """Return whether the numbers in `row` are column names.

    They are if they are monotonic years, or evenly spaced integers above other kinds of number,
    such as pandas's default names 0, 1, 2.
    """
    columns = [column for column, kind in enumerate(row.kinds) if kind == "number"]
    if not rows_below or not columns:
        return False
    if not all(re.fullmatch("[0-9]{1,4}", row.cells[column]) for column in columns):
        return False
    numbers = [int(row.cells[column]) for column in columns]
    steps = {current - previous for previous, current in pairwise(numbers)}
    next_cells = [cell for column, cell in enumerate(rows_below[0].cells) if column in columns]
    if steps and all(re.fullmatch(YEAR_REGEX, str(number)) for number in numbers):
        is_monotonic = min(steps) > 0 or max(steps) < 0
        return is_monotonic and not all(re.fullmatch(YEAR_REGEX, cell) for cell in next_cells)
    if not steps and re.fullmatch(YEAR_REGEX, str(numbers[0])) and row.kinds[0] == "text":
        column_cells = [cell for other_row in rows_below for cell in other_row.cells[columns[0] :][:1]]
        return "number" in rows_below[0].kinds and not any(
            re.fullmatch("[0-9]{4}", cell) for cell in column_cells
        )
    if not row.cells[0] and numbers == list(range(len(row.cells) - 1)):
        return True
    return len(numbers) > 2 and len(steps) == 1 and min(steps) > 0 and all("." in cell for cell in next_cells)


def _is_commented_header(comment_row: Row, first_row: Row) -> bool:
    """Return whether the comment just above the data names the columns, as `numpy.savetxt` writes it."""
    cell_index = comment_row.cell_index
    names = _strip_comment_prefix(cell_index.get_row(comment_row.index))
    return (
        comment_row.cells[0].startswith("#")
        and len(names) == int(cell_index.row_widths[first_row.index])
        and all(0 < len(name) < 40 for name in names)
    )


def _strip_comment_prefix(names: list[str]) -> list[str]:
    first_name = re.sub("^#+ *(?! |of )", "", names[0])
    return [first_name, *names[1:]] if first_name else names[1:]


def _merge_group_names(names: list[str], groups: list[str]) -> list[str]:
    """Merge a two-row header. The upper row, `groups`, fills blank names and prefixes duplicate names."""
    if len(groups) != len(names) or not any(groups[1:]):
        return names
    name_counts = Counter(names)
    forward_filled_groups: Iterable[str] = accumulate(groups, lambda previous, group: group or previous)
    merged_names = []
    for name, group, prefix in zip(names, groups, forward_filled_groups, strict=True):
        if name and name_counts[name] > 1:
            merged_names.append(f"{prefix} {name}".strip())
        else:
            merged_names.append(name or group)
    return merged_names


def _describe_preamble(rows: list[Row]) -> list[str]:
    if not rows:
        return []
    return describe_dropped_rows(rows[0].cell_index, [row.index for row in rows], "above the table")
