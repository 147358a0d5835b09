"""Least squares, the quadratic loss, folds and Student's t, against independent implementations."""

from fractions import Fraction

import numpy as np
import pytest

from glassbead.engines.regression.least_squares import (
    compute_cross_validation_error,
    compute_r_factor,
    compute_squared_error,
    refine_weights,
    solve_least_squares,
)
from glassbead.engines.regression.quadratic_loss import QuadraticLoss
from glassbead.engines.regression.student_t import compute_t_critical_value
from glassbead.model_selection.folds import assign_folds, sample_rows

EXAMPLE_MATRIX = np.array([[1, 10, 131], [1, 11, 135], [1, 12, 139], [1, 13, 145]], dtype=float)


def create_random_matrix(seed, row_count=40, term_count=5):
    return np.random.default_rng(seed).normal(size=(row_count, term_count + 1))


@pytest.mark.parametrize("seed", range(5))
def test_merged_r_factors_match_full_solution(seed):
    rows = create_random_matrix(seed)
    merged = compute_r_factor(*(compute_r_factor(block) for block in np.split(rows, [0, 2, 3, 20])))
    solution = solve_least_squares(merged)
    weights, errors, *_ = np.linalg.lstsq(rows[:, :-1], rows[:, -1])
    assert solution.weights == pytest.approx(weights)
    assert compute_squared_error(merged, solution.weights) == pytest.approx(errors[0])
    assert solution.covariance_root @ solution.covariance_root.T == pytest.approx(
        np.linalg.inv(rows[:, :-1].T @ rows[:, :-1])
    )


def test_later_dependent_columns_get_zero_weight():
    rows = create_random_matrix(1)
    a, b, c = rows.T[:3]
    padded = np.column_stack([a, 0 * a, b, 1e6 * (b - a), c, a + c, rows[:, -1]])
    solution = solve_least_squares(compute_r_factor(padded))
    assert solution.independent_indices == [0, 2, 4]
    assert solution.weights[[0, 2, 4]] == pytest.approx(np.linalg.lstsq(rows[:, :3], rows[:, -1])[0])
    assert not solution.weights[[1, 3, 5]].any()


def test_cross_validation_error_matches_refitting():
    rows, fold_ids = create_random_matrix(2), assign_folds(40, 5, 0)
    expected = 0
    for fold_id in range(5):
        weights = np.linalg.lstsq(rows[fold_ids != fold_id, :-1], rows[fold_ids != fold_id, -1])[0]
        expected += ((rows[fold_ids == fold_id] @ np.append(weights, -1)) ** 2).sum()
    assert compute_cross_validation_error(
        [compute_r_factor(rows[fold_ids == fold_id]) for fold_id in range(5)]
    ) == pytest.approx(expected)


def test_refined_weights_match_rational_arithmetic():
    x = np.arange(1000.0, 1021)
    y = np.random.default_rng(0).integers(-(10**6), 10**6, 21).astype(float)
    xs, ys = [Fraction(value) for value in x], [Fraction(value) for value in y]
    slope = sum((a - 1010) * b for a, b in zip(xs, ys, strict=True)) / sum((a - 1010) ** 2 for a in xs)
    rows = np.column_stack([np.ones(21), x, y])
    assert refine_weights(rows, solve_least_squares(compute_r_factor(rows))).tolist() == [
        float(sum(ys) / 21 - 1010 * slope),
        float(slope),
    ]


def test_quadratic_loss_on_worked_example():
    loss, parameters = QuadraticLoss(EXAMPLE_MATRIX, 4), np.array([15.0, 10.0])
    errors = 10 * EXAMPLE_MATRIX[:, 1] + 15 - EXAMPLE_MATRIX[:, 2]
    assert loss.compute_loss(np.array([parameters, [80, 5], loss.minimiser])) == pytest.approx([93, 0.5, 0.3])
    assert loss.minimiser == pytest.approx([84.6, 4.6])
    assert loss.compute_gradient(parameters) == pytest.approx(
        [2 * errors.mean(), 2 * (errors * EXAMPLE_MATRIX[:, 1]).mean()]
    )
    assert loss.hessian_eigenvalues == pytest.approx(
        np.linalg.eigvalsh(EXAMPLE_MATRIX[:, :2].T @ EXAMPLE_MATRIX[:, :2] / 2)[::-1]
    )


def test_folds_are_balanced_and_aperiodic():
    fold_ids = assign_folds(5003, 5, 7)
    assert np.ptp(np.bincount(fold_ids)) == 1
    assert np.bincount(fold_ids[::5]).min() > 150
    assert (fold_ids != assign_folds(5003, 5, 8)).mean() > 0.7


def test_sample_indices_are_strictly_increasing():
    rows = sample_rows(3_000_000, 1500)
    assert len(rows) == 1500
    assert (np.diff(rows) > 0).all()
    assert 2_998_000 <= rows[-1] < 3_000_000


@pytest.mark.native
def test_t_critical_value_matches_scipy():
    from scipy.stats import t

    for degrees_of_freedom in [*range(1, 50), 1000, 10**6]:
        assert compute_t_critical_value(degrees_of_freedom) == pytest.approx(
            t.ppf(0.975, degrees_of_freedom), rel=1e-7
        )
