"""The linear fit of the target's logarithm. Its metrics are in the target's own units."""

import math
from dataclasses import replace

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray, compute_r_factor, solve_least_squares
from glassbead.errors import InputError
from glassbead.inputs.table import Column
from glassbead.models.linear import MAX_LOG_PREDICTION
from glassbead.tasks.fit.dataset import RegressionDataset
from glassbead.tasks.fit.least_squares import IncrementalQR
from glassbead.tasks.fit.linear import LeastSquaresTask
from glassbead.tasks.fit.metrics import RegressionMetrics, can_cross_validate

MIN_SKEWNESS = 0.75


def is_positive_and_skewed(values: FloatArray) -> bool:
    """Return whether `values` have a long right tail, which a logarithm would shorten."""
    if values.min() <= 0 or values.min() == values.max():
        return False
    return bool((((values - values.mean()) / values.std()) ** 3).mean() > MIN_SKEWNESS)


def require_positive_target(target: Column) -> None:
    if (minimum := target.values.min()) <= 0:
        raise InputError(
            f"The logarithm needs a positive target; {target.name} has the value {minimum:g}.",
            {"Fit it as it is": {"transform": "none"}},
        )


def predict_from_factor(
    training_factor: FloatArray, row_count: int, matrix: FloatArray, is_log: bool
) -> FloatArray:
    """Return the predictions for the terms in `matrix`, from the R factor of `row_count` training rows."""
    solution = solve_least_squares(training_factor)
    predictions: FloatArray = matrix @ solution.weights
    if not is_log:
        return predictions
    residuals = training_factor @ np.append(solution.weights, -1)
    variance = float(residuals @ residuals) / max(row_count - len(solution.independent_indices), 1)
    return np.exp(np.minimum(predictions + variance / 2, MAX_LOG_PREDICTION))


class LogLinearTask(LeastSquaresTask):
    def _get_fitted_dataset(self) -> RegressionDataset:
        target = self.dataset.target
        require_positive_target(target)
        return replace(self.dataset, target=replace(target, values=np.log(target.values)), is_log_target=True)

    def get_metrics(self) -> RegressionMetrics:
        return self._cache.get_or_compute(
            "metrics", self.exact_fit, lambda: self._compute_metrics(self.factorisation)
        )

    def _compute_metrics(self, factorisation: IncrementalQR) -> RegressionMetrics:
        """While a large table is being factorised, the metrics are those of its first block."""
        fit = self.exact_fit
        row_count = min(fit.row_count, factorisation.block_size) if self.is_factorising else fit.row_count
        target, fold_ids = self.dataset.target.values[:row_count], fit.fold_ids[:row_count]
        can_validate = can_cross_validate(
            fold_ids, fit.scored_fold_count, len(fit.solution.independent_indices)
        )
        training_factors = [
            compute_r_factor(*fit.fold_factors[:fold], *fit.fold_factors[fold + 1 :])
            for fold in range(fit.scored_fold_count if can_validate else 0)
        ]
        training_counts = fit.row_count - np.bincount(fit.fold_ids, minlength=fit.scored_fold_count)
        training_errors, test_errors = [], []
        for start in range(0, row_count, factorisation.block_size):
            rows = slice(start, min(start + factorisation.block_size, row_count))
            matrix = factorisation.build_augmented_matrix(rows)[:, :-1]
            errors = predict_from_factor(fit.r_factor, fit.row_count, matrix, True) - target[rows]
            training_errors.append(errors @ errors)
            for fold, factor in enumerate(training_factors):
                mask = fold_ids[rows] == fold
                errors = (
                    predict_from_factor(factor, int(training_counts[fold]), matrix[mask], True)
                    - target[rows][mask]
                )
                test_errors.append(errors @ errors)
        metrics = RegressionMetrics.from_loss(target, math.fsum(training_errors) / row_count)
        if not can_validate:
            return metrics
        return metrics.with_cross_validation(target, fold_ids, math.fsum(test_errors), fit.scored_fold_count)
