"""Human-readable formatting of numbers and lists."""

import math
from collections.abc import Sequence


def format_number(value: float, digits: int = 4) -> str:
    """Format with `digits` significant digits, but integers in full: 0.3, 4.612, 12,345, 1.2e-07."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 10 ** (digits - 1)):
        return f"{round(value):,}"
    return f"{value:.{digits}g}"


def format_percent(fraction: float, decimals: int = 0) -> str:
    """Format as a percentage that is rounded to 0% or 100% only if it is exactly that."""
    if not math.isfinite(fraction):
        return "–"
    resolution = 10.0**-decimals
    if 0 < fraction * 100 < resolution / 2:
        return f"<{resolution:.{decimals}f}%"
    if 0 < 100 - fraction * 100 <= resolution / 2:
        return f">{100 - resolution:.{decimals}f}%"
    return f"{fraction:.{decimals}%}"


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Format a count with its noun: 1 row, 2 rows."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_cell(value: str | float | None) -> str:
    """Format a table cell. None is empty."""
    return "" if value is None else value if isinstance(value, str) else format_number(float(value))


def truncate_text(text: str, max_length: int = 28) -> str:
    """Truncate to `max_length` characters, the last of which is then an ellipsis."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_list(
    names: Sequence[str], conjunction: str = "and", max_items: int = 8, total_count: int | None = None
) -> str:
    """Format as "a, b and c" or "a, b and 7 more". Pass `total_count` if `names` is only a prefix."""
    items, total_count = list(names[:max_items]), len(names) if total_count is None else total_count
    if total_count > len(items):
        items.append(f"{total_count - len(items):,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
