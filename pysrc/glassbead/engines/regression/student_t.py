"""The critical value of Student's t distribution for a two-sided 95% interval.

Both formulas are from Abramowitz and Stegun, Handbook of Mathematical Functions, section 26.7.
"""

import math
from functools import cache

NORMAL_CRITICAL_VALUE = 1.959963984540054  # the limit for infinite degrees of freedom


@cache
def compute_t_critical_value(degrees_of_freedom: int) -> float:
    """Return the 97.5th percentile of t, or NaN if `degrees_of_freedom` is below 1."""
    if degrees_of_freedom < 1:
        return math.nan
    if degrees_of_freedom > 40:
        z = NORMAL_CRITICAL_VALUE
        corrections = (
            (z**3 + z) / 4,
            (5 * z**5 + 16 * z**3 + 3 * z) / 96,
            (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
            (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        )
        return z + sum(term / degrees_of_freedom**power for power, term in enumerate(corrections, 1))
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        if _compute_central_probability(angle, degrees_of_freedom) < 0.95:
            low = angle
        else:
            high = angle
    return math.sqrt(degrees_of_freedom) * math.tan(angle)


def _compute_central_probability(angle: float, degrees_of_freedom: int) -> float:
    """Return the probability that |t| < √degrees_of_freedom · tan(angle)."""
    parity = degrees_of_freedom % 2
    term, total = math.cos(angle) ** parity, 0.0
    for power in range(parity, degrees_of_freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if parity else total
