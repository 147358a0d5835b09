"""Kernels of the table reader: find cells, group equal cells, and parse their digits."""

from glassbead.kernels.bits import prefetch_byte
from glassbead.kernels.runtime import Float64Array, Int32Array, UInt8Array, kernel

LINE_FEED = 10
CARRIAGE_RETURN = 13
QUOTE = 34
ASCII_ZERO = 48
ASCII_NINE = 57
HASH_MASK = 0xFFFFFF  # small enough that hash * 33 fits in 32 bits
PREFETCH_DISTANCE = 16  # in cells; a column's cells are a row apart, so each one is a cache miss
MAX_EXACT_DIGITS = 15  # float64 represents every integer of this length exactly
MAX_EXPONENT = 250  # beyond it, double-double arithmetic could overflow or underflow
RELATIVE_ERROR_BOUND = 1e-27  # the error of double-double scaling is about 1e-30


@kernel(data="size")
def count_lone_carriage_returns(data: UInt8Array, size: int) -> int:
    """Count the carriage returns that no line feed follows."""
    count = 0
    for offset in range(size - 1):
        count += int(data[offset] == CARRIAGE_RETURN) & int(data[offset + 1] != LINE_FEED)
    return count + int(size > 0 and data[size - 1] == CARRIAGE_RETURN)


@kernel(data="max(size, end)", is_token="256", offsets="end - start", row_ends="end - start", state="3")
def find_delimiters(
    data: UInt8Array,
    size: int,
    start: int,
    end: int,
    is_token: UInt8Array,
    newline: int,
    offsets: Int32Array,
    row_ends: Int32Array,
    state: Int32Array,
) -> int:
    """Write the offsets of the unquoted delimiters in `data[start:end]`, and return their count.

    Return -1 if a quote violates RFC 4180. `is_token` marks the separator, the newline and, if cells can
    be quoted, the quote. `state` holds whether a quote is open, the cell count so far, and this call's
    row count. `row_ends` receives the cell count at the end of each row.
    """
    token_count = 0
    for offset in range(start, end):
        offsets[token_count] = offset  # overwritten unless this is a token, which avoids a branch
        token_count += is_token[data[offset]]
    is_quoted = state[0] == 1
    count = 0
    row_count = 0
    for index in range(token_count):
        token_offset = offsets[index]
        if data[token_offset] == QUOTE:
            outer_offset = token_offset + 1 if is_quoted else token_offset - 1
            if 0 <= outer_offset < size:
                outer_byte = data[outer_offset]
                if is_token[outer_byte] == 0 and outer_byte != CARRIAGE_RETURN:
                    return -1
            is_quoted = not is_quoted
        elif not is_quoted:
            offsets[count] = token_offset
            count += 1
            if data[token_offset] == newline:
                row_ends[row_count] = state[1] + count
                row_count += 1
    state[0] = int(is_quoted)
    state[1] += count
    state[2] = row_count
    return count


@kernel(
    offsets="row_bounds[row_count] + 1",
    row_bounds="row_count + 1",
    rows="count",
    starts="count",
    lengths="count",
)
def find_spans(
    offsets: Int32Array,
    row_bounds: Int32Array,
    row_count: int,
    rows: Int32Array,
    count: int,
    column: int,
    starts: Int32Array,
    lengths: Int32Array,
) -> None:
    """Write the start offset and the length of the cell in `column` of each row. An absent cell is empty."""
    for index in range(count):
        row = rows[index]
        if 0 <= row < row_count and 0 <= column < row_bounds[row + 1] - row_bounds[row]:
            cell = row_bounds[row] + column
            starts[index] = offsets[cell] + 1
            lengths[index] = offsets[cell + 1] - offsets[cell] - 1
        else:
            starts[index] = 0
            lengths[index] = 0


def prefetch_cell(data: UInt8Array, starts: Int32Array, count: int, index: int) -> None:
    """Prefetch the cell that is PREFETCH_DISTANCE after `index`. It may span two cache lines."""
    start = starts[min(index + PREFETCH_DISTANCE, count - 1)]
    prefetch_byte(data, start)
    prefetch_byte(data, start + 12)


def are_keys_equal(keys: UInt8Array, first_start: int, second_start: int, length: int) -> bool:
    index = 0
    while index < length and keys[first_start + index] == keys[second_start + index]:
        index += 1
    return index == length


@kernel(
    data="0",
    starts="count",
    lengths="count",
    translations="512",
    digit_scales="256",
    digit_values="256",
    buckets="bucket_count",
    keys="key_capacity",
    key_bounds="count + 2",
    codes="count",
    integers="count",
)
def factorise_cells(
    data: UInt8Array,
    starts: Int32Array,
    lengths: Int32Array,
    count: int,
    translations: UInt8Array,
    digit_scales: Float64Array,
    digit_values: Float64Array,
    buckets: Int32Array,
    bucket_count: int,
    keys: UInt8Array,
    key_capacity: int,
    key_bounds: Int32Array,
    codes: Int32Array,
    integers: Float64Array,
) -> int:
    """Number the distinct keys of cells with a hash table, and return their count.

    A cell's key is its bytes, mapped through `translations`, whose upper half applies after a digit.
    Key k is `keys[key_bounds[k] : key_bounds[k + 1]]`. `integers` receives the integer that each cell's
    digits form. `bucket_count` is a power of two above `count`, and `key_capacity` is the sum of `lengths`.
    """
    for index in range(bucket_count):
        buckets[index] = -1
    key_count = 0
    key_start = 0
    key_bounds[0] = 0
    for index in range(count):
        prefetch_cell(data, starts, count, index)
        start = starts[index]
        length = lengths[index]
        key_hash = 0
        table_start = 0
        integer = 0.0
        for position in range(length):
            byte = data[start + position]
            key_byte = translations[table_start + byte]
            keys[key_start + position] = key_byte
            key_hash = (key_hash * 33 + key_byte) & HASH_MASK
            table_start = 256 * (int(byte >= ASCII_ZERO) & int(byte <= ASCII_NINE))
            integer = integer * digit_scales[byte] + digit_values[byte]
        integers[index] = integer
        bucket = (key_hash * 101 ^ key_hash >> 11) & (bucket_count - 1)
        code = buckets[bucket]
        while code >= 0 and not (
            key_bounds[code + 1] - key_bounds[code] == length
            and are_keys_equal(keys, key_bounds[code], key_start, length)
        ):
            bucket = (bucket + 1) & (bucket_count - 1)
            code = buckets[bucket]
        if code < 0:
            buckets[bucket] = key_count
            codes[index] = key_count
            key_count += 1
            key_start += length
            key_bounds[key_count] = key_start
        else:
            codes[index] = code
    return key_count


@kernel(codes="count", new_codes="0", code_counts="0")
def renumber_codes(codes: Int32Array, count: int, new_codes: Int32Array, code_counts: Int32Array) -> None:
    """Replace each code with `new_codes[code]`, and increment that code's entry in `code_counts`."""
    for index in range(count):
        codes[index] = code = new_codes[codes[index]]
        code_counts[code] += 1


@kernel(integers="count", codes="count", divisors="0", quotients="count")
def divide_by_code(
    integers: Float64Array, codes: Int32Array, count: int, divisors: Float64Array, quotients: Float64Array
) -> None:
    """Divide each integer by the divisor that its code indexes."""
    for index in range(count):
        quotients[index] = integers[index] / divisors[codes[index]]


def read_integer(data: UInt8Array, start: int, digit_offsets: Int32Array, first: int, end: int) -> float:
    """Return the integer that a cell's digits `first:end` form. A digit's value is its low four bits."""
    integer = 0.0
    for index in range(first, end):
        integer = integer * 10 + (data[start + digit_offsets[index]] & 15)
    return integer


@kernel(data="0", starts="count", digit_offsets="end", values="count")
def parse_integers(
    data: UInt8Array,
    starts: Int32Array,
    count: int,
    digit_offsets: Int32Array,
    first: int,
    end: int,
    values: Float64Array,
) -> None:
    """Parse the digits `first:end` of cells that all have their digits at `digit_offsets`."""
    for index in range(count):
        prefetch_cell(data, starts, count, index)
        values[index] = read_integer(data, starts[index], digit_offsets, first, end)


def get_high_half(value: float) -> float:
    """Return the leading 26 bits of a float (Veltkamp)."""
    scaled = value * 134217729.0
    return scaled - (scaled - value)


def compute_product_error(first: float, second: float) -> float:
    """Return the exact rounding error of `first * second` (Dekker, 1971)."""
    first_high = get_high_half(first)
    second_high = get_high_half(second)
    first_low = first - first_high
    second_low = second - second_high
    error = first_high * second_high - first * second
    return error + first_high * second_low + first_low * second_high + first_low * second_low


def scale_mantissa(leading: float, trailing: float, power: float, power_error: float) -> float:
    """Return (`leading` × 1e15 + `trailing`) × `power`, correctly rounded, or -1 if it is too near a tie."""
    upper = leading * 1e15
    mantissa = upper + trailing
    mantissa_error = trailing - (mantissa - upper) + compute_product_error(leading, 1e15)
    high = mantissa * power
    low = compute_product_error(mantissa, power) + (mantissa * power_error + mantissa_error * power)
    error_bound = high * RELATIVE_ERROR_BOUND
    value = high + (low + error_bound)
    return value if value == high + (low - error_bound) else -1.0


@kernel(
    data="0",
    starts="count",
    digit_offsets="digit_count",
    exponents="count",
    powers="4 * MAX_EXPONENT + 2",
    values="count",
)
def parse_decimals(
    data: UInt8Array,
    starts: Int32Array,
    count: int,
    digit_offsets: Int32Array,
    digit_count: int,
    exponents: Int32Array,
    powers: Float64Array,
    values: Float64Array,
) -> None:
    """Write each cell's first `digit_count` digits × 10**exponent, or -1 if the rounding is uncertain.

    `powers` holds each power of ten from -MAX_EXPONENT, followed by its rounding error.
    """
    split_index = max(digit_count - MAX_EXACT_DIGITS, 0)
    for index in range(count):
        prefetch_cell(data, starts, count, index)
        values[index] = -1.0
        if split_index <= MAX_EXACT_DIGITS and -MAX_EXPONENT <= exponents[index] <= MAX_EXPONENT:
            leading = read_integer(data, starts[index], digit_offsets, 0, split_index)
            trailing = read_integer(data, starts[index], digit_offsets, split_index, digit_count)
            power_index = 2 * (exponents[index] + MAX_EXPONENT)
            values[index] = scale_mantissa(leading, trailing, powers[power_index], powers[power_index + 1])
