"""The exact linear fit of a dataset, and its cross-validated metrics, from one pass over the rows."""

import math
from functools import cached_property

import numpy as np

from glassbead.engines.regression.least_squares import (
    FloatArray,
    compute_cross_validation_error,
    compute_r_factor,
    compute_squared_error,
    refine_weights,
    solve_least_squares,
)
from glassbead.errors import InputError
from glassbead.formatting import format_count, format_list
from glassbead.model_selection.split_plan import MAX_REPEATED_ROWS, REPEAT_COUNT
from glassbead.models.design_matrix import CategoricalFeature, DesignMatrix, Feature, NumericFeature
from glassbead.models.linear import LinearModel
from glassbead.models.regression import FitUncertainty
from glassbead.tasks.fit.dataset import RegressionDataset
from glassbead.tasks.fit.metrics import (
    FOLD_COUNT,
    RegressionMetrics,
    can_cross_validate,
    select_median_repeat,
)
from glassbead.tasks.fit.settings import FitSettings

MAX_TERMS = 1000
# The number of labels that get a term: by default, and when the user names the input columns.
MAX_LABELS, MAX_LABELS_IF_NAMED = 100, 500
MAX_REFINED_CELLS = 50_000  # rows times terms. Above this, rounding errors are far below the standard errors
MAX_VARIANCE_INFLATION = 1000  # a larger variance inflation factor gets a note
MAX_EXPLAINED_REDUNDANCIES = 5


def create_design(dataset: RegressionDataset, settings: FitSettings, check_size: bool = True) -> DesignMatrix:
    features: list[Feature] = []
    max_labels = MAX_LABELS_IF_NAMED if settings.x else MAX_LABELS
    spans_constant = settings.intercept  # whether the terms so far can sum to a constant
    for column in dataset.input_columns:
        if column.is_numeric:
            features.append(NumericFeature.from_column(column, settings.degree, centred=settings.intercept))
        else:
            features.append(CategoricalFeature.from_column(column, max_labels, drop_first=spans_constant))
            spans_constant = True
    design = DesignMatrix(features, settings.intercept)
    term_count = len(design.term_names)
    if not check_size or term_count <= min(dataset.row_count, MAX_TERMS):
        return design
    if term_count > MAX_TERMS:
        limit = f"the limit is {MAX_TERMS:,}"
    else:
        limit = f"there are only {format_count(dataset.row_count, 'row')}"
    fixes: dict[str, dict[str, object]] = {}
    if settings.degree > 1:
        fixes["Fit a straight line"] = {"degree": 1}
    elif len(features) > 1:
        smallest_feature = min(features, key=lambda feature: len(feature.term_names))
        fixes[f"Use only {smallest_feature.name}"] = {"x": [smallest_feature.name]}
    raise InputError(
        f"The model has {term_count:,} parameters to fit, and {limit}. Use fewer columns or a lower degree.",
        fixes,
    )


class IncrementalQR:
    """Reduces the rows to one R factor per fold, in blocks, which bounds the memory and each step's time."""

    def __init__(self, dataset: RegressionDataset, design: DesignMatrix, seed: int) -> None:
        self.dataset = dataset
        self.design = design
        self.feature_values = [
            feature.read_values(column)
            for feature, column in zip(design.features, dataset.input_columns, strict=True)
        ]
        self.seed = seed
        self.fold_ids, self.scored_fold_count = dataset.split_plan.assign_folds(
            dataset.row_count, FOLD_COUNT, seed
        )
        column_count = len(design.term_names) + 1
        self.block_size = FOLD_COUNT * max(min(1_000_000 // column_count**2, 4096), 3 * column_count)
        self.block_count = math.ceil(dataset.row_count / self.block_size)
        self.fold_factors = [np.empty((0, column_count))] * FOLD_COUNT
        self.processed_row_count = 0
        self._fit: LeastSquaresFit | None = None

    def build_augmented_matrix(self, rows: slice) -> FloatArray:
        feature_values = [values[rows] for values in self.feature_values]
        return self.design.build_matrix(feature_values, self.dataset.target.values[rows])

    def process_blocks(self, block_count: int) -> None:
        """Process whichever of the first `block_count` blocks have not been processed yet."""
        while self.processed_row_count < min(block_count * self.block_size, self.dataset.row_count):
            rows = slice(self.processed_row_count, self.processed_row_count + self.block_size)
            columns, fold_ids = self.build_augmented_matrix(rows).T, self.fold_ids[rows]
            self.fold_factors = [
                compute_r_factor(np.hstack([r_factor.T, columns.compress(fold_ids == fold_id, axis=1)]).T)
                for fold_id, r_factor in enumerate(self.fold_factors)
            ]
            self.processed_row_count += len(fold_ids)
            self._fit = None

    def get_fit(self) -> LeastSquaresFit:
        """Return the fit to the rows processed so far."""
        self._fit = self._fit or LeastSquaresFit(self)
        return self._fit


class LeastSquaresFit:
    """The exact solution for the rows that `factorisation` has processed, with its diagnostics."""

    def __init__(self, factorisation: IncrementalQR) -> None:
        self.dataset = factorisation.dataset
        self.design = factorisation.design
        self.row_count = factorisation.processed_row_count
        self.fold_factors = factorisation.fold_factors
        self.fold_ids = factorisation.fold_ids[: self.row_count]
        self.seed, self.scored_fold_count = factorisation.seed, factorisation.scored_fold_count
        self.r_factor = compute_r_factor(*self.fold_factors)
        self.solution = solve_least_squares(self.r_factor)
        self._augmented_matrix = self.r_factor
        weights = self.solution.weights
        if self.row_count * len(weights) <= MAX_REFINED_CELLS:
            self._augmented_matrix = factorisation.build_augmented_matrix(slice(self.row_count))
            weights = refine_weights(self._augmented_matrix, self.solution)
        self._weights = weights
        self.model = self.create_model(weights, is_optimal=True)

    def create_model(self, weights: FloatArray, is_optimal: bool) -> LinearModel:
        """Standard errors and intervals are valid only for optimal weights, and are otherwise NaN."""
        error = float(compute_squared_error(self._augmented_matrix, weights)) if is_optimal else math.nan
        uncertainty = FitUncertainty.from_squared_error(self.solution.covariance_root, error, self.row_count)
        if is_optimal and self.dataset.split_plan.kind != "random":
            uncertainty.held_out_std = self.metrics.test_rmse
        model = LinearModel(self.dataset.target.name, self.design, weights, uncertainty, self.dataset.schema)
        model.is_log_target = self.dataset.is_log_target
        return model

    def compute_training_metrics(self, weights: FloatArray) -> RegressionMetrics:
        """Return metrics without the cross-validated ones, which apply only to the optimal weights."""
        loss = float(compute_squared_error(self._augmented_matrix, weights)) / self.row_count
        target = self.dataset.target.values[: self.row_count]
        return RegressionMetrics.from_loss(target, loss, self.design.has_intercept)

    @cached_property
    def metrics(self) -> RegressionMetrics:
        metrics = self.compute_training_metrics(self._weights)
        if not can_cross_validate(
            self.fold_ids, self.scored_fold_count, len(self.solution.independent_indices)
        ):
            return metrics
        target = self.dataset.target.values[: self.row_count]
        fold_count, plan = self.scored_fold_count, self.dataset.split_plan
        squared_error = compute_cross_validation_error(self.fold_factors, fold_count)
        repeats = [metrics.with_cross_validation(target, self.fold_ids, squared_error, fold_count)]
        is_small = FOLD_COUNT < self.dataset.row_count == len(self._augmented_matrix) <= MAX_REPEATED_ROWS
        for repeat_index in range(1, REPEAT_COUNT if is_small and fold_count == FOLD_COUNT else 1):
            fold_ids, _ = plan.assign_folds(self.row_count, FOLD_COUNT, (self.seed + repeat_index) % 2**32)
            factors = [
                compute_r_factor(self._augmented_matrix[fold_ids == fold]) for fold in range(FOLD_COUNT)
            ]
            repeats.append(
                metrics.with_cross_validation(target, fold_ids, compute_cross_validation_error(factors))
            )
        return select_median_repeat(repeats)

    @cached_property
    def redundant_indices(self) -> list[int]:
        return sorted(set(range(len(self.design.term_names))) - set(self.solution.independent_indices))

    @cached_property
    def notes(self) -> list[str]:
        design, redundant_indices = self.design, self.redundant_indices
        notes = [self._explain_redundancy(index) for index in redundant_indices[:MAX_EXPLAINED_REDUNDANCIES]]
        if other_names := [
            design.term_names[index] for index in redundant_indices[MAX_EXPLAINED_REDUNDANCIES:]
        ]:
            notes.append(f"Redundant too: {format_list(other_names)}.")
        collinear_names = []
        for feature, term_slice in zip(design.features, design.term_slices, strict=True):
            if isinstance(feature, CategoricalFeature) and feature.frequencies[-2]:
                notes.append(
                    f"Only the {len(feature.labels)} commonest labels of {feature.name} have their own weights."
                )
            elif isinstance(feature, NumericFeature) and feature.degree == 1 and design.has_intercept:
                centred_column = self.r_factor[1:, term_slice.start]
                root_row = self.solution.covariance_root[term_slice.start]
                if (centred_column @ centred_column) * (root_row @ root_row) > MAX_VARIANCE_INFLATION:
                    collinear_names.append(feature.name)
        if collinear_names:
            notes.append(
                f"Nearly redundant, given the other columns: {format_list(collinear_names)}. "
                "The predictions stand, but such a column's own weight means little."
            )
        if self.row_count < self.dataset.row_count:
            notes.append(f"So far, this is fitted to only the first {format_count(self.row_count, 'row')}.")
        return notes

    def _explain_redundancy(self, term_index: int) -> str:
        terms, root, names = self.r_factor[:, :-1], self.solution.covariance_root, self.design.term_names
        norms = np.sqrt((terms * terms).sum(axis=0))
        contributions = abs(root @ (terms[:, term_index] @ terms @ root)) * norms
        source_indices = np.flatnonzero(contributions > 1e-6 * norms[term_index])
        source_names = [names[index] for index in source_indices if index >= self.design.has_intercept]
        reason = f"it follows from {format_list(source_names)}" if source_names else "it never varies"
        return f"{names[term_index]} is redundant: {reason}. The fit is the same without it."
