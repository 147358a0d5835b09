"""Most-significant-digit radix sort of a text's suffixes (Sedgewick and Wayne, "Algorithms", 5.1)."""

from glassbead.kernels.runtime import Int32Array, UInt8Array, kernel

RADIX = 256
MAX_INSERTION_SORT_SIZE = 24


def is_less(text: UInt8Array, first: int, second: int, depth: int, max_depth: int) -> bool:
    """Compare the bytes from `depth` up to `max_depth` after two offsets."""
    while depth < max_depth and text[first + depth] == text[second + depth]:
        depth += 1
    return bool(depth < max_depth and text[first + depth] < text[second + depth])


def sort_by_insertion(
    text: UInt8Array, offsets: Int32Array, start: int, stop: int, depth: int, max_depth: int
) -> None:
    for index in range(start + 1, stop):
        offset, position = int(offsets[index]), index
        while position > start and is_less(text, offset, offsets[position - 1], depth, max_depth):
            offsets[position] = offsets[position - 1]
            position -= 1
        offsets[position] = offset


def sort_by_byte(
    text: UInt8Array,
    offsets: Int32Array,
    start: int,
    stop: int,
    depth: int,
    keys: UInt8Array,
    scratch: Int32Array,
    ends: Int32Array,
) -> None:
    """Sort a range stably by the byte at `depth`, by counting. Store the end of each byte's bucket in `ends`."""
    for key in range(RADIX):
        ends[key] = 0
    for index in range(start, stop):
        keys[index] = text[offsets[index] + depth]
        scratch[index] = offsets[index]
        ends[keys[index]] += 1
    bucket_start = start
    for key in range(RADIX):
        bucket_size = int(ends[key])
        ends[key] = bucket_start
        bucket_start += bucket_size
    for index in range(start, stop):
        offsets[ends[keys[index]]] = scratch[index]
        ends[keys[index]] += 1


@kernel(
    text="suffix_count * stride + max_depth",
    offsets="suffix_count",
    keys="suffix_count",
    scratch="suffix_count",
    ends="RADIX",
    stack="3 * RADIX * max_depth",
)
def sort_suffixes(
    text: UInt8Array,
    suffix_count: int,
    stride: int,
    max_depth: int,
    offsets: Int32Array,
    keys: UInt8Array,
    scratch: Int32Array,
    ends: Int32Array,
    stack: Int32Array,
) -> None:
    """Store the offsets 0, `stride`, 2 × `stride`…, stably sorted by the `max_depth` bytes after each.

    `stack` holds the start, stop and depth of each range that is sorted only up to that depth.
    """
    for index in range(suffix_count):
        offsets[index] = index * stride
    stack[0], stack[1], stack[2] = 0, suffix_count, 0
    top = 3
    while top:
        top -= 3
        start, stop, depth = int(stack[top]), int(stack[top + 1]), int(stack[top + 2])
        if stop - start <= MAX_INSERTION_SORT_SIZE:
            sort_by_insertion(text, offsets, start, stop, depth, max_depth)
            continue
        sort_by_byte(text, offsets, start, stop, depth, keys, scratch, ends)
        for key in range(RADIX):
            if ends[key] - start > 1 and depth + 1 < max_depth:
                stack[top], stack[top + 1], stack[top + 2] = start, ends[key], depth + 1
                top += 3
            start = int(ends[key])
