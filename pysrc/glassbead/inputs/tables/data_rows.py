"""Select the data rows below the header, with a note for each dropped row."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.tables.cell_index import QUOTE, CellIndex
from glassbead.inputs.tables.cells import CellPatterns, Cells
from glassbead.inputs.tables.header import Header, count_header_block_rows, is_table_start
from glassbead.inputs.tables.messages import describe_dropped_rows, format_line_numbers, quote_row
from glassbead.inputs.tables.options import ReaderOptions, check_size
from glassbead.inputs.tables.row_profile import HORIZONTAL_RULE_REGEX, Row, infer_cell_kind
from glassbead.inputs.tables.totals import TOTAL_REGEX, is_labelled_aggregate, is_sum_row

if TYPE_CHECKING:
    from numpy.typing import NDArray

    RowIndices = NDArray[Any]

CAN_START_TOTAL = np.array([byte in b'"GSTgst' for byte in range(256)])  # indexed by a row's first byte
MAX_DECODED_ROWS = 200  # per check
SECOND_TABLE_REASON = "which seem to be another table (set the header row to read it)"
LONG_ROW_FIXES = {"Leave such rows out": {"long_rows": "skip"}, "Keep them": {"long_rows": "keep"}}


class DataRows:
    """The indices of the data rows (`rows`), their `column_count`, and `notes` on the other rows."""

    def __init__(self, cell_index: CellIndex, header: Header, options: ReaderOptions) -> None:
        self.cell_index = cell_index
        self.header = header
        self.profile = header.profile
        self.options = options
        self.notes: list[str] = []
        self.rows: RowIndices = np.arange(header.data_start, len(cell_index), dtype=np.int32)
        leading_widths = cell_index.row_widths[self.rows[:MAX_DECODED_ROWS]]
        self.column_count = len(header.names) or int(np.bincount(leading_widths).argmax())
        check_size(0, self.column_count)
        single_cell_rows = self._find_rows_blank_from(self.rows, 1)
        is_blank = Cells(cell_index, single_cell_rows, 0).get_blank_mask()
        if self.column_count == 1:  # the csv module writes a single missing value as ""
            is_blank &= cell_index.get_first_bytes(single_cell_rows) != QUOTE
        if options.verbatim:  # a blank row of full width is a row of missing values
            is_blank &= cell_index.row_widths[single_cell_rows] < self.column_count
        self.blank_rows = single_cell_rows[is_blank]
        self._drop_rows(self.blank_rows)
        if not options.keep_rows:
            self._drop_units()
            self._drop_header_block(has_units=bool(self.notes))
            self._drop_repeated_headers()
            self._drop_second_table()
            self._drop_adjacent_table()
            self._drop_footer()
            self._drop_comments(single_cell_rows[~is_blank])
            self._drop_subtotals()
            self._drop_totals()
        if len(self.rows):
            is_interior = (self.blank_rows > self.rows[0]) & (self.blank_rows < self.rows[-1])
            if is_interior.any():
                line_numbers = format_line_numbers(cell_index, self.blank_rows[is_interior])
                self.notes.append(f"Left out the blank {line_numbers}.")
            self._handle_ragged_rows()

    def _drop_rows(self, rows: Any, reason: str = "") -> None:
        """Remove `rows` from the data rows, with a note if there is a `reason`."""
        if not len(rows):
            return
        is_dropped = np.zeros(len(self.cell_index), bool)
        is_dropped[rows] = True
        is_dropped = is_dropped[self.rows]
        if reason:
            self.notes += describe_dropped_rows(self.cell_index, self.rows[is_dropped], reason)
        self.rows = self.rows[~is_dropped]

    def _find_rows_blank_from(self, rows: RowIndices, column: int) -> RowIndices:
        """Return the `rows` that are blank in `column` and in all later columns."""
        blank_rows = []
        while len(rows):
            has_ended = self.cell_index.row_widths.take(rows) <= column
            blank_rows.append(rows[has_ended])
            rows = rows[~has_ended]
            check_size(0, column + 1 if len(rows) else 0)
            rows = rows[Cells(self.cell_index, rows, column).get_blank_mask()]
            column += 1
        return np.sort(np.concatenate([*blank_rows, rows]))

    def _drop_units(self) -> None:
        """Drop up to two rows of units or dashes directly below the header."""
        if self.header.row_index is None:
            return
        for _ in range(2):
            if len(self.rows) > 1:
                row = Row(self.cell_index, self.rows[0])
                if row.is_horizontal_rule:
                    self._drop_rows([row.index])
                elif (
                    self.profile.is_units_row(row)
                    and self.column_count > 1
                    and row.cells != self.header.names
                ):
                    self._drop_rows([row.index], "which holds units")

    def _drop_header_block(self, has_units: bool) -> None:
        rows = [Row(self.cell_index, index) for index in self.rows[:-1][:MAX_DECODED_ROWS].tolist()]
        row_count = count_header_block_rows(self.header, rows, has_units)
        self._drop_rows(self.rows[:row_count], "where the columns are described")

    def _drop_repeated_headers(self) -> None:
        names = [] if self.header.row_index is None else self.cell_index.get_row(self.header.row_index)
        if not any(infer_cell_kind(name) == "text" for name in names) or self.profile.kinds == ["text"]:
            return
        # Filter by first byte and length, so that few cells need decoding.
        rows = self.rows
        buffer = self.cell_index.buffer
        for column, name in [(column, name) for column, name in enumerate(names) if name][:20]:
            starts, lengths = Cells(self.cell_index, rows, column).get_spans()
            first_bytes = buffer.take(starts, mode="clip")
            has_same_initial = first_bytes | 32 == name.encode()[0] | 32  # bit 5 is the ASCII case bit
            is_candidate = has_same_initial | (first_bytes <= QUOTE) | (first_bytes > 127)
            rows = rows[is_candidate & (lengths >= len(name))]
            if not len(rows):
                return
        for column, name in enumerate(names):
            codes, texts = Cells(self.cell_index, rows, column).factorise()
            rows = rows[np.array([text.lower() == name.lower() for text in texts], bool)[codes]]
        self._drop_rows(rows, "where the header comes again")

    def _drop_second_table(self) -> None:
        """Drop everything after a blank row that is followed by another header."""
        for position in dict.fromkeys(
            np.searchsorted(self.rows, self.blank_rows[:MAX_DECODED_ROWS]).tolist()
        ):
            if position <= 1:
                continue
            for index in self.rows[position : position + 3][:-1].tolist():
                row = Row(self.cell_index, index)
                if (
                    self.profile.is_header_like(row)
                    and not row.is_annotation
                    and self.profile.compare_kinds(row).mismatches > 1
                ):
                    self._drop_rows(self.rows[position:], SECOND_TABLE_REASON)
                    return
                if row.non_empty_count > 1:
                    break

    def _drop_adjacent_table(self) -> None:
        """Drop everything from a header at which the rows change to another width for good."""
        is_full_width = self.cell_index.row_widths.take(self.rows) == self.column_count
        start = len(self.rows) - int(np.argmax(is_full_width[::-1])) if is_full_width.any() else 0
        if start > 1:
            rows = [Row(self.cell_index, index) for index in self.rows[start : start + 5].tolist()]
            if any(
                is_table_start(rows[position:]) and self.profile.compare_kinds(row).mismatches
                for position, row in enumerate(rows)
            ):
                self._drop_rows(self.rows[start:], SECOND_TABLE_REASON)

    def _drop_footer(self) -> None:
        """Among the trailing rows that hold no data, drop the first annotation and all rows after it."""
        footer_start = None
        first_column = 0
        if not self.profile.kinds[0]:  # the table has empty leading columns
            first_column = next((column for column, name in enumerate(self.header.names) if name), 0)
        first_texts = Cells(self.cell_index, self.rows[:-1][:5], first_column).get_texts()
        has_short_values = all(text.count(" ") < 4 for text in first_texts)
        for position in range(len(self.rows) - 1, max(len(self.rows) - MAX_DECODED_ROWS, 0), -1):
            row = Row(self.cell_index, self.rows[position])
            if not any(row.cells[: first_column + 1]) or self._is_data_row(row):
                break
            space_count = row.non_empty_cells[0].count(" ")
            is_ragged = len(row.cells) != self.column_count
            is_single_cell = self._is_single_cell_row(row)
            is_detached = row.index > self.rows[position - 1] + 1 and (is_ragged or space_count > 1)
            is_sentence = has_short_values and space_count >= 4 and (is_single_cell or is_ragged)
            is_annotation = row.is_annotation and (has_short_values or is_ragged)
            if is_annotation or is_sentence or (is_single_cell and is_detached):
                footer_start = position
        if footer_start is not None:
            self._drop_rows(self.rows[footer_start:], "below the table")

    def _is_single_cell_row(self, row: Row) -> bool:
        return row.non_empty_count == 1 and self.column_count > 1

    def _is_data_row(self, row: Row) -> bool:
        matches, mismatches = self.profile.compare_kinds(row)
        if re.fullmatch(TOTAL_REGEX, row.non_empty_cells[0]):
            return True
        if matches or ({"number", "date"}.intersection(row.kinds) and not row.is_annotation):
            return not row.non_empty_cells[0].endswith(":")
        return self.profile.is_full_width(row) and not (self._is_single_cell_row(row) or mismatches)

    def _drop_comments(self, single_cell_rows: RowIndices) -> None:
        """Drop comments, horizontal rules, and single text cells in a numeric first column."""
        if self.column_count == 1 and self.profile.kinds[:1] == ["text"]:
            return
        comment_rows = []
        hash_rows = self.rows[self.cell_index.get_first_bytes(self.rows) == ord("#")]
        if len(hash_rows):
            patterns = CellPatterns(Cells(self.cell_index, hash_rows, 0))
            candidates = hash_rows[
                patterns.find_rows([text[1:2] in ("", " ", "#") for text in patterns.texts])
            ]
            is_ragged = self.cell_index.row_widths[candidates] != self.column_count
            comment_rows += [*candidates[is_ragged | self.profile.is_first_column_numeric]]
        if len(single_cell_rows) and self.column_count > 1:
            patterns = CellPatterns(Cells(self.cell_index, single_cell_rows, 0))
            is_comment = [
                (self.profile.is_first_column_numeric and infer_cell_kind(text) == "text")
                or bool(HORIZONTAL_RULE_REGEX.fullmatch(text))
                or text.startswith("# ")
                for text in patterns.texts
            ]
            comment_rows += [*single_cell_rows[patterns.find_rows(is_comment)]]
        self._drop_rows(np.array(comment_rows, np.intp), "among the rows but not data")

    def _drop_subtotals(self) -> None:
        """Drop rows labelled Subtotal, and rows labelled Total in a numeric first column."""
        rows = self.rows[CAN_START_TOTAL.take(self.cell_index.get_first_bytes(self.rows))]
        _, lengths = Cells(self.cell_index, rows, 0).get_spans()
        rows = rows[np.isin(lengths, range(3, 14))]
        if len(rows) and self.column_count > 1:
            patterns = CellPatterns(Cells(self.cell_index, rows, 0))
            regex = re.compile(TOTAL_REGEX if self.profile.is_first_column_numeric else "(?i)sub[- ]?total:?")
            positions = patterns.find_rows([bool(regex.fullmatch(text)) for text in patterns.texts])
            self._drop_rows(rows[positions], "where others are summed up")

    def _drop_totals(self) -> None:
        """Drop trailing aggregates with a unique label such as Total, and a last row that sums the rest."""
        total_rows: list[int] = []
        for index in self.rows[:0:-1][:3].tolist():
            cells = Row(self.cell_index, index).non_empty_cells
            if not cells or infer_cell_kind(cells[0]) != "text" or not re.fullmatch(TOTAL_REGEX, cells[0]):
                break
            total_rows.insert(0, index)
        data_rows = self.rows[: len(self.rows) - len(total_rows)]
        for index in total_rows:
            row = Row(self.cell_index, index)
            label = row.non_empty_cells[0]
            _, column_labels = Cells(self.cell_index, data_rows, row.cells.index(label)).factorise()
            if label not in column_labels and is_labelled_aggregate(row, data_rows, self.profile):
                self._drop_rows([index], "which sums up the others")
        if len(data_rows):
            last_row = Row(self.cell_index, data_rows[-1])
            if is_sum_row(last_row, data_rows[:-1], self.profile):
                self._drop_rows([last_row.index], "which sums up the others")

    def _handle_ragged_rows(self) -> None:
        """Note short rows, which end in missing values. Add columns for long rows that are not shifted."""
        cell_index = self.cell_index
        widths = cell_index.row_widths.take(self.rows)
        short_rows, long_rows = self.rows[widths < self.column_count], self.rows[widths > self.column_count]
        if len(short_rows):
            line_numbers = format_line_numbers(cell_index, short_rows)
            self.notes.append(f"There are too few cells on {line_numbers}; the last are read as gaps.")
        if len(long_rows):
            padded_rows = self._find_rows_blank_from(long_rows, self.column_count)
            long_rows = np.setdiff1d(long_rows, padded_rows, assume_unique=True)
        if not len(long_rows):
            return
        if self.options.long_rows == "skip":
            self._drop_rows(long_rows, "with more cells than the header")
            return
        all_rows_long = len(long_rows) == len(self.rows)
        if all_rows_long and (widths == self.column_count + 1).all() and self._has_row_names():
            self.header.names.insert(0, "")
            self.column_count += 1
            self.notes.append("The header has no name for the first column, which names the rows.")
            return
        if not self.options.long_rows:
            self._check_long_rows(long_rows, all_rows_long)
        self.notes.append(
            f"Kept the extra cells on {format_line_numbers(cell_index, long_rows)} in a new column."
        )
        self.column_count = int(cell_index.row_widths[long_rows].max())

    def _check_long_rows(self, long_rows: RowIndices, all_rows_long: bool) -> None:
        cell_index = self.cell_index
        for index in long_rows[:MAX_DECODED_ROWS]:
            if self._has_unquoted_separator(Row(cell_index, index), all_rows_long):
                location = f"{format_line_numbers(cell_index, [index])} ({quote_row(cell_index, index)})"
                raise InputError(
                    f"There are {cell_index.row_widths[index]} cells on {location}, but the table has "
                    f"{self.column_count} columns, so values may be in the wrong columns. Quote each cell "
                    "that contains the separator, or choose whether to skip or keep rows with extra cells.",
                    LONG_ROW_FIXES,
                )

    def _has_unquoted_separator(self, row: Row, all_rows_long: bool) -> bool:
        """Return whether a long row seems to contain a split value: Smith, John or 1,200 or 3,5."""
        split_number_regex = r",\d+,\d+$" if all_rows_long else r",\W?\d{1,3},\d{3}(\.\d+)?(,|$)"
        if self.cell_index.separator == "," and re.search(split_number_regex, ",".join(["", *row.cells])):
            return True
        kinds = self.profile.kinds[: self.column_count]
        has_mismatch = any(
            expected and actual and expected != actual
            for expected, actual in zip(kinds, row.kinds, strict=False)
        )
        return not all_rows_long and (has_mismatch or ("text" in kinds[:-1] and kinds[-1] == "text"))

    def _has_row_names(self) -> bool:
        """Return whether the first column holds R's row names, which are quoted and unique."""
        names = Cells(self.cell_index, self.rows[:MAX_DECODED_ROWS], 0).get_texts()
        is_quoted = self.cell_index.get_first_bytes(self.rows[:1])[0] == QUOTE
        return bool(self.header.names) and bool(is_quoted) and len(set(names)) == len(names)
