"""Machine-level operations for kernels. The build replaces each body with the compiler's intrinsic."""

from glassbead.kernels.runtime import UInt8Array


def count_bits(value: int) -> int:
    """Return the number of set bits of an integer from 0 to 2**31 - 1."""
    return value.bit_count()


def prefetch_byte(data: UInt8Array, offset: int) -> None:
    """Start to load `data[offset]` into the CPU cache. This has no other effect, for any `offset`."""
