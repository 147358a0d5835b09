"""Regression metrics, each with the baseline of predicting the mean."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray

FOLD_COUNT = 5


@dataclass(eq=False, repr=False)
class RegressionMetrics:
    """Mean squared errors of the model and of the baseline, on the training rows and on held-out rows.

    Attributes:
        target_variance: The baseline's loss on the training rows.
        loss_tolerance: A loss up to this value is rounding error.
    """

    row_count: int
    loss: float
    target_variance: float
    r2: float
    loss_tolerance: float
    test_row_count: int = 0
    test_loss: float = math.nan
    test_baseline_loss: float = math.nan
    repeat_count: int = 1

    @classmethod
    def from_loss(cls, target: FloatArray, loss: float, has_intercept: bool = True) -> Self:
        """Without an intercept, R² is uncentred, as is conventional."""
        variance = float(target.var())
        mean_square = float(target @ target) / len(target)
        null_loss = variance if has_intercept else mean_square
        tolerance = 1e-28 * mean_square
        r2 = 1 - loss / null_loss if null_loss > tolerance else math.nan
        return cls(len(target), loss, variance, r2, tolerance)

    def with_cross_validation(
        self, target: FloatArray, fold_ids: Any, squared_error: float, scored_fold_count: int = FOLD_COUNT
    ) -> Self:
        """Add test metrics, given the total `squared_error` of the first `scored_fold_count` folds."""
        centred = target - target.mean()
        row_counts, sums, square_sums = (
            np.bincount(fold_ids, weights, FOLD_COUNT)[:scored_fold_count]
            for weights in (None, centred, centred**2)
        )
        training_means = -sums / (len(target) - row_counts)
        baseline_error = float(
            (square_sums - 2 * training_means * sums + row_counts * training_means**2).sum()
        )
        test_row_count = int(row_counts.sum())
        return replace(
            self,
            test_row_count=test_row_count,
            test_loss=squared_error / test_row_count,
            test_baseline_loss=baseline_error / test_row_count,
        )

    @property
    def test_rmse(self) -> float:
        """The root mean squared error on the held-out rows, or 0 if there is no finite one."""
        return math.sqrt(self.test_loss) if 0 < self.test_loss < math.inf else 0.0

    def snap_to_zero(self, loss: float) -> float:
        """Return `loss`, or 0 if it is only rounding error."""
        return 0.0 if loss <= self.loss_tolerance else loss

    def to_dict(self) -> dict[str, Any]:
        held_out = {"loss": self.test_loss, "baseline": self.test_baseline_loss, "rows": self.test_row_count}
        return {
            "loss": self.loss,
            "r2": self.r2,
            "rows": self.row_count,
            "held_out": held_out if self.test_row_count else None,
        }


def select_median_repeat(repeats: list[RegressionMetrics]) -> RegressionMetrics:
    """Return the repeat of a cross-validation that has the median held-out loss."""
    median = sorted(repeats, key=lambda metrics: metrics.test_loss)[len(repeats) // 2]
    return replace(median, repeat_count=len(repeats))


def can_cross_validate(fold_ids: Any, scored_fold_count: int, parameter_count: int) -> bool:
    """Return whether a scored fold has rows, and every training split has at least one row per parameter."""
    max_fold_size = int(np.bincount(fold_ids, minlength=FOLD_COUNT)[:scored_fold_count].max())
    return max_fold_size > 0 and len(fold_ids) - max_fold_size >= max(parameter_count, 1)
