import pytest

from glassbead.model_selection.confidence_intervals import compute_wilson_interval


def test_wilson_interval_matches_known_values():
    assert compute_wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert compute_wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
