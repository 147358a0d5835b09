"""Fit's results as text, metrics and tables."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from glassbead.formatting import format_count, format_number, format_percent
from glassbead.models.design_matrix import NumericFeature
from glassbead.tasks.fit.example import PREDICTION_AGE
from glassbead.tasks.fit.metrics import FOLD_COUNT, RegressionMetrics
from glassbead.views import BarList, Metric, MetricRow, Paragraph, TableView, View

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.models.linear import LinearModel
    from glassbead.models.regression import RegressionModel

MAX_PARAMETER_ROWS = 200
MAX_EXPLAINED_FEATURES = 3
MAX_RANKED_FEATURES = 12


def build_metric_views(metrics: RegressionMetrics) -> list[View]:
    """Return the main metrics, and a warning if the model overfits or does not beat the baseline."""
    has_test_rows = metrics.test_row_count > 0
    if has_test_rows:
        loss, baseline_loss = metrics.test_loss, metrics.test_baseline_loss
        scope = f"on {format_count(metrics.test_row_count, 'held-out row')}"
    else:
        loss, baseline_loss = metrics.loss, metrics.target_variance
        scope = "on the rows fitted"
    if metrics.test_row_count == metrics.row_count >= FOLD_COUNT:
        scope = "on every row, held out in turn"
        scope += f"; the median of {metrics.repeat_count} repeats" if metrics.repeat_count > 1 else ""
    rmse, baseline_rmse = (
        format_number(math.sqrt(metrics.snap_to_zero(value)), 3) for value in (loss, baseline_loss)
    )
    fails_baseline = not loss < baseline_loss and metrics.snap_to_zero(loss) > 0
    training_scope = f"mean squared error on {format_count(metrics.row_count, 'row')}"
    figures = [
        Metric("Typical miss", rmse, scope, "warn" if fails_baseline else "good" if has_test_rows else ""),
        Metric("Always guessing the mean", baseline_rmse, "misses by this much"),
        Metric("Cost", format_number(metrics.snap_to_zero(metrics.loss)), training_scope),
        Metric("R²", format_percent(min(metrics.r2, 1.0), 1), "of the variation explained"),
    ]
    warnings = []
    if has_test_rows and fails_baseline:
        warnings.append(
            "On rows that it has not seen, this model does no better than always guessing the mean."
        )
    generalises_badly = fails_baseline or loss > 10 * metrics.loss + 0.01 * baseline_loss
    if has_test_rows and metrics.loss < metrics.target_variance / 2 and generalises_badly:
        warnings.append(
            "It fits the rows that it saw far better than new ones: try a simpler model, or more rows."
        )
    return [MetricRow(figures), *([Paragraph(" ".join(warnings), "warn")] if warnings else [])]


def build_parameter_table(model: RegressionModel) -> list[View]:
    """Return the parameters with their confidence intervals, or no view if none has a standard error."""
    parameters = model.get_parameters()
    rows: list[list[str | float | None]] = []
    for parameter in parameters[:MAX_PARAMETER_ROWS]:
        value, standard_error = parameter["value"], parameter["error"]
        row: list[str | float | None] = [parameter["name"], format_number(value, 6), None, None, None]
        if math.isfinite(standard_error):
            margin = model.uncertainty.critical_value * standard_error
            row[2:] = [format_number(standard_error, 3), *_format_interval(value - margin, value + margin)]
        rows.append(row)
    if all(row[2] is None for row in rows):
        return []
    note = f"The first {len(rows)} of {len(parameters)}." if len(rows) < len(parameters) else ""
    return [
        TableView(["Parameter", "Value", "Standard error", "95% from", "to"], rows, note, title="Parameters")
    ]


def build_prediction_views(output: Mapping[str, Any], target_name: str, target_std: float) -> list[View]:
    """Return the views of a model's `output` for one row."""
    prediction = output["prediction"]
    figures = [
        Metric(
            f"Predicted {target_name}", format_number(prediction, _count_digits(prediction, target_std / 5))
        )
    ]
    if math.isfinite(output.get("low", math.nan)):
        interval = " to ".join(_format_interval(output["low"], output["high"]))
        figures.append(Metric("95% interval", interval, "where 19 in 20 such rows should fall"))
    warning = output.get("warning") or output.get("note")
    return [MetricRow(figures), *([Paragraph(f"Take care: {warning}.", "warn")] if warning else [])]


def build_line_summary(model: LinearModel, metrics: RegressionMetrics) -> MetricRow:
    """Return the slope, intercept, loss and prediction of the worked example's line."""
    intercept, slope = model.get_display_coefficients().tolist()
    loss = format_number(metrics.snap_to_zero(metrics.loss))
    baseline_note = f"always guessing the mean costs {format_number(metrics.target_variance)}"
    prediction = format_number(slope * PREDICTION_AGE + intercept)
    return MetricRow(
        [
            Metric("Slope k", format_number(slope)),
            Metric("Intercept b", format_number(intercept)),
            Metric("Cost", loss, baseline_note, "good" if metrics.r2 > 0 else "warn"),
            Metric(f"Height at age {format_number(PREDICTION_AGE)}", prediction, "the line's prediction"),
        ]
    )


def build_importance_bars(model: LinearModel, sample_table: Table, span: int) -> BarList:
    ranking = _rank_features(model, sample_table)
    top_features = ranking[:MAX_RANKED_FEATURES]
    suffix = f" The first {len(top_features)} of {len(ranking)}." if len(top_features) < len(ranking) else ""
    return BarList(
        [model.features[index].name for index, _ in top_features],
        [importance for _, importance in top_features],
        [f"±{format_number(importance, 3)}" for _, importance in top_features],
        title="What matters",
        note=f"How far each column typically moves the predicted {_get_response_name(model)}.{suffix}",
        span=span,
    )


def build_effect_summary(model: LinearModel, sample_table: Table) -> Paragraph:
    """Describe the effects of the most important features."""
    parameters, coefficients = model.get_parameters(), model.get_display_coefficients()
    target_name = _get_response_name(model)
    sentences = []
    for index, _ in _rank_features(model, sample_table)[:MAX_EXPLAINED_FEATURES]:
        feature, term_slice = model.features[index], model.design.term_slices[index]
        if not coefficients[term_slice].any():
            continue
        if not isinstance(feature, NumericFeature):
            effects = (model.weights[term_slice] @ feature.encoding_matrix)[: len(feature.labels)]
            max_label, min_label = (
                feature.labels[int(effects.argmax())],
                feature.labels[int(effects.argmin())],
            )
            difference = format_number(effects.max() - effects.min())
            sentences.append(
                f"Where {feature.name} is {max_label}, {target_name} is {difference} more than where it is "
                f"{min_label}."
            )
        elif feature.degree > 1:
            sentences.append(f"{target_name} follows a curve in {feature.name}, of degree {feature.degree}.")
        else:
            sentences.append(_describe_slope(model, feature, parameters[term_slice.start]))
    if len(model.features) > 1 and sentences:
        sentences.append("That is with the other columns held still, and shows a pattern, not a cause.")
    return Paragraph(" ".join(sentences) or f"No column changes the predicted {target_name}.")


def _get_response_name(model: LinearModel) -> str:
    """Return the name of what is linear in the columns."""
    return f"log({model.target_name})" if model.is_log_target else model.target_name


def _rank_features(model: LinearModel, sample_table: Table) -> list[tuple[int, float]]:
    """Return each feature's index and the standard deviation of its contribution, in descending order."""
    matrix = model.design.build_matrix(model.read_features(sample_table))
    importances = [
        float((matrix[:, term_slice] @ model.weights[term_slice]).std())
        for term_slice in model.design.term_slices
    ]
    return sorted(enumerate(importances), key=lambda pair: -pair[1])


def _describe_slope(model: LinearModel, feature: NumericFeature, parameter: dict[str, Any]) -> str:
    slope, margin = parameter["value"], model.uncertainty.critical_value * parameter["error"]
    subject = (
        f"Each day later in {feature.name}" if feature.kind == "date" else f"Each extra 1 of {feature.name}"
    )
    effect = f"adds {format_number(slope)} to" if slope >= 0 else f"takes {format_number(-slope)} from"
    sentence = f"{subject} {effect} {_get_response_name(model)}"
    if math.isfinite(margin) and margin > 1e-9 * abs(slope):
        sentence += f", give or take {format_number(margin, 2)}"
    if margin > abs(slope):
        sentence += ", so that may be chance"
    return f"{sentence}."


def _format_interval(low: float, high: float) -> list[str]:
    return [format_number(bound, _count_digits(bound, high - low)) for bound in (low, high)]


def _count_digits(value: float, resolution: float) -> int:
    """Return the significant digits that locate `value` within `resolution`, however far it is from zero."""
    ratio = abs(value) / float(resolution) if resolution > 1e-12 * abs(value) else 1.0
    return max(4, 3 + int(math.log10(ratio))) if ratio > 1 else 4
