"""A seeded generator that gives the same numbers as prng.js, and sampling by inversion."""

import random
from bisect import bisect_right
from collections.abc import Callable


def create_rng(seed: int | None) -> Callable[[], float]:
    """Return a generator of uniform numbers in [0, 1). Without a seed, the sequence is random.

    This is Mulberry32, by Tommy Ettinger (public domain).
    """
    state = random.getrandbits(32) if seed is None else int(seed)

    def generate_uniform() -> float:
        nonlocal state
        state = (state + 0x6D2B79F5) % 2**32
        bits = (state ^ state >> 15) * (state | 1) % 2**32
        bits ^= (bits + (bits ^ bits >> 7) * (bits | 61)) % 2**32
        return (bits ^ bits >> 14) / 2**32

    return generate_uniform


def sample_index(cumulative_weights: list[float], uniform: float) -> int:
    """Return the index that `uniform`, in [0, 1), selects from `cumulative_weights`."""
    return bisect_right(cumulative_weights, uniform * cumulative_weights[-1], hi=len(cumulative_weights) - 1)
