"""One column of a CellIndex, and its two operations: factorisation and digit extraction.

A cell's pattern is its text with each digit replaced by 9, except a 0 that starts a run of digits:
the pattern of -12.05 is -99.09. A million numbers have a few dozen patterns, so the number and date
grammars are applied to patterns, and kernels extract the digits of all cells with one pattern.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.inputs.tables.cell_index import NUMERIC_PREFIX, QUOTE, CellIndex
from glassbead.kernels import table_scanner
from glassbead.kernels.table_scanner import ASCII_NINE, ASCII_ZERO, MAX_EXPONENT
from glassbead.kernels.table_scanner import MAX_EXACT_DIGITS as MAX_EXACT_DIGITS

if TYPE_CHECKING:
    from numpy.typing import NDArray

BLOCK_SIZE = 1 << 15  # in cells; small enough that the temporary arrays fit in the CPU cache
REPLACED_DIGIT_REGEX = re.compile(rb"[1-8]|(?<=[0-9])0")
FULL_WIDTH_DIGIT_REGEX = re.compile(rb"\xef\xbc([\x90-\x99])")
# Maps full-width forms, and the dashes, spaces and apostrophes that word processors put in numbers.
CHARACTER_TRANSLATIONS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–‐‑\xa0\u2009\u202f’￥", "----   '¥"
)
POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(23)])  # all exact in float64
# Lookup tables by byte, for `factorise_cells`. A translation's second half applies after a digit.
DIGIT_SCALES = np.array([10.0 if ASCII_ZERO <= byte <= ASCII_NINE else 1.0 for byte in range(256)])
DIGIT_VALUES = np.where(DIGIT_SCALES > 1, np.arange(256.0) - ASCII_ZERO, 0)
IDENTITY_TRANSLATIONS = np.frombuffer(bytes(range(256)) * 2, np.uint8)
PATTERN_TRANSLATIONS = np.frombuffer(
    bytes.maketrans(b"12345678", b"9" * 8) + bytes.maketrans(b"012345678", b"9" * 9), np.uint8
)


def to_pattern(text: str) -> str:
    """Return the pattern of a cell's text."""
    if not text.isascii():
        text = text.translate(CHARACTER_TRANSLATIONS)
    return REPLACED_DIGIT_REGEX.sub(b"9", text.encode()).decode()


class Cells:
    """The cells of `column` in `rows`. A row that is too short contributes an empty cell."""

    def __init__(self, cell_index: CellIndex, rows: NDArray[Any], column: int) -> None:
        self.cell_index = cell_index
        self.rows = rows
        self.column = column

    def __len__(self) -> int:
        return len(self.rows)

    def select_rows(self, rows: Any) -> Cells:
        return Cells(self.cell_index, self.rows[rows], self.column)

    def get_spans(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return each cell's start offset and length in bytes."""
        cell_index = self.cell_index
        rows = np.ascontiguousarray(self.rows, np.int32)
        starts, lengths = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
        table_scanner.find_spans(
            cell_index.offsets,
            cell_index.row_bounds,
            len(cell_index),
            rows,
            len(rows),
            self.column,
            starts,
            lengths,
        )
        return starts, lengths

    def factorise_bytes(self) -> tuple[NDArray[np.int32], list[bytes]]:
        """Return each cell's code, and each code's bytes as the file has them."""
        return _factorise_keys(self, IDENTITY_TRANSLATIONS)[:2]

    def factorise(self) -> tuple[NDArray[np.int32], list[str]]:
        """Return each cell's code, and each code's text. Quoted and unquoted cells get different codes."""
        codes, raw_cells = self.factorise_bytes()
        return codes, list(map(self.cell_index.decode_cell, raw_cells))

    def get_texts(self) -> list[str]:
        codes, texts = self.factorise()
        return [texts[code] for code in codes.tolist()]

    def get_middle_text(self) -> str:
        (start,), (length,) = self.select_rows([len(self) // 2]).get_spans()
        return self.cell_index.decode_cell(self.cell_index.data[start : start + length])

    def get_blank_mask(self) -> NDArray[np.bool_]:
        """Return a mask of the cells that hold only padding and quotes."""
        starts, lengths = self.get_spans()
        is_blank: NDArray[np.bool_] = lengths == 0
        buffer = self.cell_index.buffer
        # Decode only the cells whose first, middle and last bytes could all be padding or quotes.
        first_bytes = buffer.take(starts, mode="clip")
        candidates = np.flatnonzero(((first_bytes <= QUOTE) | (first_bytes > 127)) & ~is_blank)
        for offsets in (starts + lengths // 2, starts + lengths - 1):
            sampled_bytes = buffer[offsets[candidates]]
            candidates = candidates[(sampled_bytes <= QUOTE) | (sampled_bytes > 127)]
        if len(candidates):
            codes, texts = self.select_rows(candidates).factorise()
            is_blank[candidates] = np.array([not text for text in texts])[codes]
        return is_blank


def _factorise_keys(
    cells: Cells, translations: NDArray[np.uint8], integers: NDArray[np.float64] | None = None
) -> tuple[NDArray[np.int32], list[bytes], NDArray[np.int32]]:
    """Return each cell's code, and each code's translated bytes and count. Fill `integers` with the digits."""
    codes, code_counts = np.empty(len(cells), np.int32), np.zeros(0, np.int32)
    codes_by_key: dict[bytes, int] = {}
    for block in _iter_blocks(len(cells)):
        starts, lengths = cells.select_rows(block).get_spans()
        count = len(starts)
        buckets = np.empty(2 << count.bit_length(), np.int32)
        keys, key_bounds = np.empty(int(lengths.sum()), np.uint8), np.empty(count + 2, np.int32)
        key_count = table_scanner.factorise_cells(
            cells.cell_index.buffer,
            starts,
            lengths,
            count,
            translations,
            DIGIT_SCALES,
            DIGIT_VALUES,
            buckets,
            len(buckets),
            keys,
            len(keys),
            key_bounds,
            codes[block],
            np.empty(count) if integers is None else integers[block],
        )
        key_bytes = keys[: key_bounds[key_count]].tobytes()
        block_codes = [
            codes_by_key.setdefault(key_bytes[start:end], len(codes_by_key))
            for start, end in pairwise(key_bounds[: key_count + 1].tolist())
        ]
        if len(codes_by_key) > len(code_counts):
            code_counts = np.concatenate([code_counts, np.zeros(len(codes_by_key), np.int32)])
        table_scanner.renumber_codes(codes[block], count, np.array(block_codes, np.int32), code_counts)
    return codes, list(codes_by_key), code_counts[: len(codes_by_key)]


class CellPatterns:
    """Cells grouped by pattern.

    Attributes:
        codes: Each cell's pattern code, which indexes the other attributes.
        texts: Each pattern's decoded text.
        counts: Each pattern's cell count.
        has_numeric_prefix: Whether the pattern's cells arrived as numbers.
        has_ascii_digits: Whether they have no full-width digits.
    """

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._integers = np.empty(len(cells))
        self.codes, raw_patterns, code_counts = _factorise_keys(cells, PATTERN_TRANSLATIONS, self._integers)
        self._raw_patterns = raw_patterns
        self.texts = [to_pattern(cells.cell_index.decode_cell(pattern)) for pattern in raw_patterns]
        self.counts: list[int] = code_counts.tolist()
        self.has_numeric_prefix = [pattern.startswith(NUMERIC_PREFIX.encode()) for pattern in raw_patterns]
        self.has_ascii_digits = [not FULL_WIDTH_DIGIT_REGEX.search(pattern) for pattern in raw_patterns]

    def find_rows(self, pattern_mask: list[bool]) -> NDArray[np.intp]:
        """Return the indices of the cells whose pattern is selected by `pattern_mask`."""
        if not any(pattern_mask):
            return np.empty(0, np.intp)
        return np.flatnonzero(np.array(pattern_mask)[self.codes])

    def get_example(self, code: int) -> str:
        """Return the text of the first cell with this pattern code."""
        return self.cells.select_rows([np.argmax(self.codes == code)]).get_texts()[0]

    def compute_quotients(self, divisors: Sequence[float]) -> NDArray[np.float64]:
        """Return the integer formed by each cell's digits, divided by its pattern's divisor.

        The result is valid for patterns of at most MAX_EXACT_DIGITS digits, all in ASCII.
        """
        values = np.empty(len(self.codes))
        assert len(divisors) == len(self.counts)
        table_scanner.divide_by_code(
            self._integers, self.codes, len(values), np.array(divisors, float), values
        )
        return values

    def iter_digits[F](
        self, formats: Sequence[F | None]
    ) -> Iterator[tuple[F, NDArray[np.intp], DigitMatrix]]:
        """Yield (format, rows, digits), block by block, for each pattern whose format is not None."""
        if not any(formats):
            return
        sorted_rows = np.argsort(self.codes.astype(np.min_scalar_type(len(formats))), kind="stable")
        groups = zip(formats, self._raw_patterns, self.counts, accumulate(self.counts), strict=True)
        for cell_format, pattern, count, end in groups:
            if cell_format is not None:
                for block in _iter_blocks(count):
                    rows = sorted_rows[end - count : end][block]
                    yield cell_format, rows, DigitMatrix(self.cells.select_rows(rows), pattern)


class DigitMatrix:
    """The digits of cells that share a pattern, indexed from the left."""

    def __init__(self, cells: Cells, pattern: bytes) -> None:
        # As in ASCII, the low four bits of a full-width digit's last byte are its value.
        pattern = FULL_WIDTH_DIGIT_REGEX.sub(b"__9", pattern)
        offsets = [offset for offset, byte in enumerate(pattern) if byte in (ASCII_ZERO, ASCII_NINE)]
        self.offsets = np.array(offsets, np.int32)
        self.buffer = cells.cell_index.buffer
        self.starts, _ = cells.get_spans()

    def parse_integers(self, start: int, end: int) -> NDArray[np.float64]:
        """Return the integer formed by digits `start:end` (at most MAX_EXACT_DIGITS) of each cell."""
        values = np.empty(len(self.starts))
        table_scanner.parse_integers(self.buffer, self.starts, len(values), self.offsets, start, end, values)
        return values

    def parse_decimals(self, digit_count: int, exponent: Any) -> NDArray[np.float64]:
        """Return the first `digit_count` digits × 10**`exponent`, as `float` rounds it. Overflow is NaN."""
        values = np.empty(len(self.starts))
        exponents = np.full(len(values), exponent, np.int32)
        table_scanner.parse_decimals(
            self.buffer,
            self.starts,
            len(values),
            self.offsets,
            digit_count,
            exponents,
            _build_power_table(),
            values,
        )
        for row in np.flatnonzero(values < 0).tolist():
            digits = self.buffer[self.starts[row] + self.offsets[:digit_count]] & 15 | ASCII_ZERO
            values[row] = float(f"{digits.tobytes().decode()}e{exponents[row]}")
        values[np.isinf(values)] = np.nan
        return values


def _iter_blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK_SIZE) for start in range(0, count, BLOCK_SIZE))


@cache
def _build_power_table() -> NDArray[np.float64]:
    """Return a row for each power of ten: the nearest float, and its rounding error."""
    pairs = []
    for exponent in range(-MAX_EXPONENT, MAX_EXPONENT + 1):
        numerator, denominator = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        power = numerator / denominator
        rounded_numerator, rounded_denominator = power.as_integer_ratio()
        error_numerator = numerator * rounded_denominator - rounded_numerator * denominator
        pairs.append((power, error_numerator / (denominator * rounded_denominator)))
    return np.array(pairs)
