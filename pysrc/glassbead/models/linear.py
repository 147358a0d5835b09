"""The linear model: a weighted sum of polynomial and one-hot terms."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_number
from glassbead.models.base import load_schema
from glassbead.models.design_matrix import DesignMatrix, NumericFeature
from glassbead.models.regression import FitUncertainty, RegressionModel

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.preprocessing.schema import TableSchema
    from glassbead.serialization.archive import Archive

MAX_LOG_PREDICTION = 300.0  # the square of a larger prediction would overflow
MAX_SINGLE_LINE_LENGTH = 70  # a longer equation has one term per line


class LinearModel(RegressionModel):
    """With `is_log_target`, the terms sum to the target's logarithm, and the prediction is its mean."""

    kind = "linear"
    is_log_target = False

    def __init__(
        self,
        target_name: str,
        design: DesignMatrix,
        weights: FloatArray,
        uncertainty: FitUncertainty,
        schema: TableSchema | None = None,
    ) -> None:
        super().__init__(target_name, design.features, weights, uncertainty, schema)
        self.design = design

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        target_name, features, weights, uncertainty = cls._load_common_fields(archive)
        design = DesignMatrix(features, bool(archive.header["intercept"]))
        if not design.term_names:
            raise ValueError("inputs must define at least 1 term; got 0")
        if len(weights) != len(design.term_names):
            raise ValueError(f"weights has length {len(weights)}; expected {len(design.term_names)} terms")
        model = cls(target_name, design, weights, uncertainty, load_schema(archive))
        model.is_log_target = bool(archive.header.get("log_target"))
        return model

    def to_archive(self) -> Archive:
        archive = self._create_archive({"intercept": self.design.has_intercept})
        if self.is_log_target:
            archive.header["log_target"], archive.format_version = True, 2
        return archive

    @property
    def log_offset(self) -> float:
        """The logarithm of the ratio of a log-normal target's mean to its median."""
        return float(np.nan_to_num(self.uncertainty.residual_std**2 / 2))

    def predict_columns(self, table: Table) -> Mapping[str, Sequence[Any]]:
        columns = dict(super().predict_columns(table))
        if self.is_log_target:
            for name, offset in (("prediction", self.log_offset), ("low", 0), ("high", 0)):
                logarithms: FloatArray = np.add(columns[name], offset)
                columns[name] = np.exp(logarithms.clip(max=MAX_LOG_PREDICTION)).tolist()
        return columns

    def predict_with_jacobian(self, feature_values: Sequence[Any]) -> tuple[FloatArray, FloatArray]:
        matrix = self.design.build_matrix(feature_values)
        return matrix @ self.weights, matrix

    def get_parameters(self) -> list[dict[str, Any]]:
        """A redundant term has the value 0."""
        unscaling_matrix = self.design.unscaling_matrix
        with np.errstate(all="ignore"):
            coefficients = unscaling_matrix @ self.weights
        return self._describe_parameters(self.design.term_names, coefficients, unscaling_matrix)

    def get_display_coefficients(self) -> FloatArray:
        """Return the parameters' values, with zero for any that is within rounding error of zero."""
        unscaling_matrix = self.design.unscaling_matrix
        with np.errstate(all="ignore"):
            coefficients = unscaling_matrix @ self.weights
            tolerances = 1e-14 * abs(self.weights).max() * abs(unscaling_matrix).sum(axis=1)
        cleaned: FloatArray = np.where(abs(coefficients) <= tolerances, 0.0, coefficients)
        return cleaned

    def format_equation(self) -> str:
        digit_count = self._count_significant_digits()
        factors = [
            f" × {name}" if " " not in name or name[0] == "(" else f" × ({name})"
            for name in self.design.term_names
        ]
        if self.design.has_intercept:
            factors[0] = ""
        terms = [
            f"{'−' if coefficient < 0 else '+'} {format_number(abs(coefficient), digit_count)}{factor}"
            for factor, coefficient in zip(factors, self.get_display_coefficients().tolist(), strict=True)
            if coefficient
        ]
        is_single_line = len(self.target_name) + sum(map(len, terms)) <= MAX_SINGLE_LINE_LENGTH
        right_side = (" " if is_single_line else "\n  ").join(terms or ["0"]).removeprefix("+ ")
        right_side = "−" + right_side[2:] if right_side[0] == "−" else right_side
        if self.is_log_target:
            right_side = (
                f"{format_number(math.exp(min(self.log_offset, MAX_LOG_PREDICTION)))} × exp({right_side})"
            )
        return f"{self.target_name} = {right_side}"

    def _count_significant_digits(self) -> int:
        """Return the precision that keeps the equation accurate if large terms cancel, as with years."""
        term_magnitudes = np.ones(len(self.weights))
        with np.errstate(all="ignore"):
            for feature, term_slice in zip(self.features, self.design.term_slices, strict=True):
                if isinstance(feature, NumericFeature):
                    magnitude = max(
                        abs(feature.minimum - feature.origin), abs(feature.maximum - feature.origin)
                    )
                    powers = np.arange(1.0, feature.degree + 1)
                    term_magnitudes[term_slice][: feature.degree] = magnitude**powers
            max_term = (abs(self.get_display_coefficients()) * term_magnitudes).max()
            cancellation_ratio = max_term / abs(self.weights[self.design.has_intercept :]).max(initial=0)
        if not 0 < cancellation_ratio < math.inf:
            return 4
        return min(max(4, 3 + int(math.log10(cancellation_ratio))), 15)
