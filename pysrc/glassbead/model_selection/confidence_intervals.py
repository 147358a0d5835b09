"""Confidence intervals for a measured proportion."""

import math

Z_95 = 1.959964


def compute_wilson_interval(proportion: float, trial_count: int) -> tuple[float, float]:
    """Return the 95% score interval for a `proportion` of `trial_count` trials (Wilson, 1927)."""
    z_squared = Z_95**2
    denominator = trial_count + z_squared
    midpoint = (proportion * trial_count + z_squared / 2) / denominator
    variance = proportion * (1 - proportion) * trial_count
    half_width = math.sqrt(z_squared * (variance + z_squared / 4)) / denominator
    lower, upper = max(midpoint - half_width, 0.0), min(midpoint + half_width, 1.0)
    return min(lower, proportion), max(upper, proportion)
