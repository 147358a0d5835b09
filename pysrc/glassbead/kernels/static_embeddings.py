"""The loops of the text encoder that run once for each word or token."""

from glassbead.kernels.runtime import Float32Array, Int8Array, Int32Array, UInt8Array, kernel

SPACE = 32
HASH_MASK = 0xFFFFFF  # small enough that hash * 101 fits in 32 bits


@kernel(data="size", buckets="bucket_count", codes="chunk_count", starts="chunk_count", ends="chunk_count")
def factorise_chunks(
    data: UInt8Array, size: int, buckets: Int32Array, bucket_count: int, chunk_count: int, codes: Int32Array,
    starts: Int32Array, ends: Int32Array,
) -> int:  # fmt: skip
    """Number the distinct chunks of `data`, each of which a space terminates, and return their count.

    Chunk `code` is `data[starts[code] : ends[code]]`. `buckets` holds -1, and `bucket_count` is a power of two
    above `chunk_count`, the number of spaces.
    """
    distinct_count = 0
    start = 0
    for chunk in range(chunk_count):
        end = start
        chunk_hash = 0
        while end < size and data[end] != SPACE:
            chunk_hash = (chunk_hash * 33 + int(data[end])) & HASH_MASK
            end += 1
        bucket = (chunk_hash * 101 ^ chunk_hash >> 11) & (bucket_count - 1)
        code = int(buckets[bucket])
        while code >= 0 and not are_ranges_equal(data, start, end, int(starts[code]), int(ends[code])):
            bucket = (bucket + 1) & (bucket_count - 1)
            code = int(buckets[bucket])
        if code < 0:
            code = distinct_count
            distinct_count += 1
            buckets[bucket] = code
            starts[code] = start
            ends[code] = end
        codes[chunk] = code
        start = end + 1
    return distinct_count


def are_ranges_equal(data: UInt8Array, start: int, end: int, other_start: int, other_end: int) -> bool:
    if end - start != other_end - other_start:
        return False
    offset = 0
    while start + offset < end and data[start + offset] == data[other_start + offset]:
        offset += 1
    return start + offset == end


@kernel(
    token_indices="text_offsets[text_count]",
    factors="text_offsets[text_count]",
    text_offsets="text_count + 1",
    vectors="token_count * width",
    embeddings="text_count * width",
)
def add_token_vectors(
    token_indices: Int32Array, factors: Float32Array, text_offsets: Int32Array, text_count: int,
    vectors: Int8Array, token_count: int, width: int, embeddings: Float32Array,
) -> None:  # fmt: skip
    """Add each token's vector, times its entry of `factors`, to its text's embedding."""
    for text in range(text_count):
        for entry in range(text_offsets[text], text_offsets[text + 1]):
            start = int(token_indices[entry]) * width
            factor = factors[entry]
            for column in range(width):
                embeddings[text * width + column] += factor * vectors[start + column]
