"""The time of each future period."""

# @if month
from calendar import monthrange

# @endif
# @if second
from datetime import datetime, timedelta

# @endif
from typing import Any

GRID: dict[str, Any] = {}  # @value


def format_time(offset: int) -> Any:
    """Return the time of the period that is `offset` after the first one of the forecast."""
    cycles, position = divmod(GRID["next"] + offset, len(GRID["slots"]))
    time = GRID["origin"] + (cycles * GRID["cycle"] + GRID["slots"][position]) * GRID["step"]
    # @if month
    year, month = 1970 + time // 12, time % 12 + 1
    return f"{year:04}-{month:02}-{min(GRID['day'], monthrange(year, month)[1]):02}"
    # @endif
    # @if second
    return (datetime(1970, 1, 1) + timedelta(seconds=time)).isoformat()[: 19 if GRID["step"] % 86400 else 10]
    # @endif
    # @if count
    return time
    # @endif
