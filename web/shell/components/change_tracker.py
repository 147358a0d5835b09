"""Lets a component skip DOM updates for values that have not changed, since each call to JavaScript is slow."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ChangeTracker:
    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def update_value(self, key: str, value: Any) -> bool:
        """Store `value` under `key`, and return whether it is the first or differs from the previous one."""
        has_changed = key not in self._values or self._values[key] != value
        self._values[key] = value
        return has_changed
