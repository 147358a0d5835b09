"""The base of the linear and formula models: parameters with standard errors, and prediction intervals."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.engines.regression.student_t import compute_t_critical_value
from glassbead.models.base import TableModel
from glassbead.models.design_matrix import Feature, load_feature
from glassbead.serialization.archive import Archive

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.preprocessing.schema import TableSchema

CELLS_PER_BLOCK = 500_000  # rows times terms


@dataclass(eq=False, repr=False)
class FitUncertainty:
    """The weights' covariance is `covariance_root` times its transpose, times `residual_std` squared.

    Attributes:
        held_out_std: The root mean squared error on held-out groups or on the latest rows, or 0 for a random
            split. Such rows are not independent, so the residuals understate the error on new ones.
    """

    covariance_root: FloatArray
    residual_std: float
    degrees_of_freedom: int
    held_out_std: float = 0.0

    @classmethod
    def from_squared_error(cls, covariance_root: FloatArray, squared_error: float, row_count: int) -> Self:
        degrees_of_freedom = row_count - covariance_root.shape[1]
        residual_std = math.sqrt(squared_error / degrees_of_freedom) if degrees_of_freedom > 0 else math.nan
        return cls(covariance_root, residual_std, degrees_of_freedom)

    @property
    def critical_value(self) -> float:
        """The half-width of a 95% interval, in standard errors."""
        return compute_t_critical_value(self.degrees_of_freedom)

    def compute_margins(self, jacobian: FloatArray) -> FloatArray:
        """Return the half-width of each row's 95% prediction interval."""
        error_stds = np.hypot(self.residual_std, self.compute_standard_errors(jacobian))
        margins: FloatArray = self.critical_value * np.maximum(error_stds, self.held_out_std)
        return margins

    def compute_standard_errors(self, combinations: FloatArray) -> FloatArray:
        """Return the standard error of the linear combination of weights in each row of `combinations`."""
        with np.errstate(all="ignore"):
            projected = combinations @ self.covariance_root
            standard_errors: FloatArray = self.residual_std * np.sqrt((projected * projected).sum(axis=1))
        return standard_errors


class RegressionModel(TableModel):
    def __init__(
        self,
        target_name: str,
        features: Sequence[Feature],
        weights: FloatArray,
        uncertainty: FitUncertainty,
        schema: TableSchema | None = None,
    ) -> None:
        self.schema = schema
        self.target_name = target_name
        self.features = features
        self.weights = weights
        self.uncertainty = uncertainty

    @abstractmethod
    def predict_with_jacobian(self, feature_values: Sequence[Any]) -> tuple[FloatArray, FloatArray]:
        """Return the predictions, and their Jacobian with respect to the weights."""

    @abstractmethod
    def get_parameters(self) -> list[dict[str, Any]]:
        """Return each parameter's "name", "value" and standard "error", which is NaN if it is redundant."""

    @abstractmethod
    def format_equation(self) -> str:
        """Return the model as an equation, with rounded parameters."""

    def get_input_kinds(self) -> dict[str, str]:
        return {feature.name: feature.kind for feature in self.features}

    def read_features(self, table: Table) -> list[Any]:
        return [feature.read_values(table.column(feature.name)) for feature in self.features]

    def predict_columns(self, table: Table) -> Mapping[str, Sequence[Any]]:
        """Return each row's prediction, its 95% prediction interval, and any warnings about its inputs."""
        feature_values = self.read_features(table)
        predictions, margins = np.empty((2, table.rows))
        block_size = CELLS_PER_BLOCK // len(self.weights)
        with np.errstate(all="ignore"):
            for start in range(0, table.rows, block_size):
                rows = slice(start, start + block_size)
                block_values = [values[rows] for values in feature_values]
                predictions[rows], jacobian = self.predict_with_jacobian(block_values)
                margins[rows] = self.uncertainty.compute_margins(jacobian)
        warnings = np.full(table.rows, "", dtype=object)
        for feature, values in zip(self.features, feature_values, strict=True):
            for affected_rows, message in feature.find_warnings(table.column(feature.name), values):
                warnings[affected_rows] = _append_warning(warnings[affected_rows].tolist(), message)
        undefined_mask = ~np.isfinite(predictions)
        predictions[undefined_mask] = math.nan
        warnings[undefined_mask] = _append_warning(
            warnings[undefined_mask].tolist(), "the model has no value here"
        )
        return {
            "prediction": predictions.tolist(),
            "low": (predictions - margins).tolist(),
            "high": (predictions + margins).tolist(),
            "warning": warnings.tolist(),
        }

    def _describe_parameters(
        self, names: Sequence[str], values: FloatArray, combinations: FloatArray
    ) -> list[dict[str, Any]]:
        """Return `get_parameters` for `values`, which are the given linear `combinations` of the weights."""
        is_identifiable = self.uncertainty.covariance_root.any(axis=1)
        errors = np.where(is_identifiable, self.uncertainty.compute_standard_errors(combinations), math.nan)
        return [
            {"name": name, "value": value, "error": error}
            for name, value, error in zip(names, values.tolist(), errors.tolist(), strict=True)
        ]

    def _create_archive(self, extra_header: Mapping[str, Any]) -> Archive:
        header = {
            "target": self.target_name,
            "inputs": [feature.to_dict() for feature in self.features],
            "spare": self.uncertainty.degrees_of_freedom,
            **self.store_schema(),
            **extra_header,
        }
        arrays = {
            "weights": self.weights,
            "root": self.uncertainty.covariance_root,
            "noise": np.array(self.uncertainty.residual_std),
        }
        if self.uncertainty.held_out_std:
            arrays["held_out_noise"] = np.array(self.uncertainty.held_out_std)
        return Archive(self.kind, header, arrays)

    @staticmethod
    def _load_common_fields(archive: Archive) -> tuple[str, list[Feature], FloatArray, FitUncertainty]:
        """Return the constructor arguments that `_create_archive` stored, after validating them."""
        weights = archive.arrays["weights"].astype(float)
        covariance_root = archive.arrays["root"].astype(float)
        features = [load_feature(stored) for stored in archive.header["inputs"]]
        if not features:
            raise ValueError("inputs must not be empty")
        if covariance_root.ndim != 2 or weights.shape != covariance_root.shape[:1]:
            raise ValueError(f"root has shape {covariance_root.shape}; weights has shape {weights.shape}")
        if not np.isfinite(weights).all():
            raise ValueError(f"weights must be finite; got {weights[~np.isfinite(weights)][0]}")
        residual_std, degrees_of_freedom = float(archive.arrays["noise"]), int(archive.header["spare"])
        held_out_std = float(archive.arrays.get("held_out_noise", 0.0))
        uncertainty = FitUncertainty(covariance_root, residual_std, degrees_of_freedom, held_out_std)
        return str(archive.header["target"]), features, weights, uncertainty


def _append_warning(warnings: list[str], message: str) -> list[str]:
    """Append `message` to each row's warning. Rows with equal warnings share one string."""
    extended = {warning: f"{warning}; {message}" if warning else message for warning in set(warnings)}
    return [extended[warning] for warning in warnings]
