import numpy as np
import pytest

from glassbead.engines.probability.distribution import Distribution


def test_probabilities_and_cdf_are_exact():
    distribution = Distribution([10, 1, 1, 1, 1, 1])
    assert distribution.probabilities[0] == 2 / 3
    assert distribution.cdf.tolist() == [total / 15 for total in range(10, 16)]


@pytest.mark.parametrize(
    "weights", [[0, 1, 0, 0, 2, 0], [0.1] * 10 + [0], [0, 1e308, 1e308, 0], [0, 5e-324, 0]]
)
def test_zero_weight_outcome_is_never_sampled(weights):
    distribution = Distribution(weights)
    boundaries = np.concatenate([[0], distribution.cdf, np.nextafter(distribution.cdf, 0)])
    assert set(distribution.sample(boundaries[boundaries < 1]).tolist()) == set(
        np.flatnonzero(weights).tolist()
    )
    assert distribution.probabilities.sum() == pytest.approx(1)


def test_frequencies_converge_to_probabilities():
    distribution, rng = Distribution([10, 1, 1, 1, 1, 1]), np.random.default_rng(0)
    assert (
        distribution.compute_max_deviation(
            distribution.count_outcomes(distribution.sample(rng.random(200_000)))
        )
        < 0.004
    )
