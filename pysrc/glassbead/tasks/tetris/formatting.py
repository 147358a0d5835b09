"""The number format for estimated line counts, which status text and reports share."""

import math

from glassbead.formatting import format_number


def format_estimate(line_count: float) -> str:
    """Format `line_count` with two significant digits: 25, 4,300, 51 million."""
    if not math.isfinite(line_count):
        return "–"
    rounded = float(f"{line_count:.2g}")
    for scale, scale_name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if rounded >= scale:
            return f"{format_number(rounded / scale)} {scale_name}"
    return format_number(rounded)
