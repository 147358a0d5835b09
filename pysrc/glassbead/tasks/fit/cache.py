"""Memoisation of the latest value of each named computation."""

from collections.abc import Callable
from typing import Any


class LatestValueCache:
    """Holds one value per name. Returning the same object lets the page skip views that are unchanged."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[Any, Any]] = {}

    def get_or_compute[T](self, name: str, key: Any, compute_value: Callable[[], T]) -> T:
        """Return the value for `name`, recomputing it only if `key` differs from the previous call's."""
        if name not in self._entries or self._entries[name][0] != key:
            self._entries[name] = key, compute_value()
        value: T = self._entries[name][1]
        return value

    def clear(self) -> None:
        self._entries.clear()
