import numpy as np
import pytest

from glassbead.engines.probability.markov import MarkovChain, count_transitions

# The weather of the Land of Oz: Grinstead and Snell, "Introduction to Probability", example 11.1.
OZ_COUNTS = np.array([[2, 1, 1], [2, 0, 2], [1, 1, 2]], float)


def test_missing_value_breaks_transition_counts():
    assert count_transitions(np.array([0, 0, 1, -1, 0, 1, 1]), 2).tolist() == [[1, 2], [0, 1]]


def test_chain_matches_land_of_oz_example():
    chain = MarkovChain(OZ_COUNTS, np.ones(3))
    assert chain.compute_forecasts(0, 2)[2].tolist() == [7 / 16, 3 / 16, 3 / 8]
    assert chain.compute_limiting_distributions() == pytest.approx(np.array([[0.4, 0.2, 0.4]] * 3))
    path = np.array(chain.sample_path(0, np.random.default_rng(0).random(30_000).tolist()))
    assert MarkovChain(count_transitions(path, 3), np.ones(3)).transition_matrix == pytest.approx(
        OZ_COUNTS / 4, abs=0.02
    )
    assert count_transitions(path, 3)[1, 1] == 0


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([[0, 1, 0], [0, 0, 1], [1, 0, 0]], [1 / 3] * 3),  # periodic
        ([[2, 1, 3], [0, 1, 0], [0, 0, 1]], [0, 0.25, 0.75]),  # two absorbing states
        ([[10**9, 1], [3, 10**9]], [0.75, 0.25]),  # slowly mixing
        ([[1, 1], [0, 0]], [0.5, 0.5]),  # a state with no outgoing transition
    ],
)
def test_limiting_distribution_of_edge_case_chains(counts, expected):
    chain = MarkovChain(np.array(counts, float), np.ones(len(counts)))
    assert chain.compute_limiting_distributions()[0] == pytest.approx(expected, abs=1e-6)
