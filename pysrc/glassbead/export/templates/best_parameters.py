"""The best parameters of a search."""

from typing import Any

best: dict[str, Any] = {}  # @value

cost: float = 0.0  # @value
