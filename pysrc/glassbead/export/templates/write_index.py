"""A suffix array, which finds each occurrence of a sequence of tokens by binary search."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

SORT_DEPTH = 32  # Suffixes are sorted by this many tokens, which bounds the memory for sorting.


class _Index:
    """Each distinct key becomes one character, so that a comparison of strings compares many tokens."""

    def __init__(self, keys: Sequence[object]) -> None:
        self.characters = {key: chr(number) for number, key in enumerate(dict.fromkeys(keys), 1)}
        self.text = text = "".join(map(self.characters.__getitem__, keys))
        self.suffixes = array(
            "i", sorted(range(len(text)), key=lambda start: text[start : start + SORT_DEPTH])
        )

    def find_occurrences(self, keys: Sequence[object]) -> Sequence[int]:
        """Return the start of each occurrence of `keys`, in no particular order."""
        text, suffixes = self.text, self.suffixes
        pattern = "".join([self.characters.get(key, "\0") for key in keys])
        prefix = pattern[:SORT_DEPTH]
        depth = len(prefix)

        def get_prefix(start: int) -> str:
            return text[start : start + depth]

        first = bisect_left(suffixes, prefix, key=get_prefix)
        limit = first + 1  # Most patterns occur once or not at all.
        if limit >= len(suffixes) or get_prefix(suffixes[limit]) == prefix:
            limit = len(suffixes)
        starts = suffixes[first : bisect_right(suffixes, prefix, first, limit, key=get_prefix)]
        return starts if prefix == pattern else [start for start in starts if text.startswith(pattern, start)]
