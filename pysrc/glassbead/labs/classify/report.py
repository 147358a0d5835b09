"""A classifier's metrics, diagnostics and predictions as text and tables."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.formatting import format_count, format_list, format_percent, truncate_text
from glassbead.model_selection.cross_validation import ModelSelection
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.models.learner_familiarity import UNFAMILIAR_COLUMN_NAME
from glassbead.views import BarList, Button, ButtonRow, Metric, MetricRow, Paragraph, Span, TableView, View
from glassbead.views.marks import get_series_colour

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.model_selection.dataset import SupervisedDataset
    from glassbead.model_selection.metrics import ClassificationMetrics
    from glassbead.tasks.classify.column_selection import ColumnSelection

UNFAMILIAR_TEXT = "None of these: this row is unlike the examples of every class."
MAX_MATRIX_CLASSES, MAX_IMPORTANCE_BARS, MAX_PROBABILITY_BARS = 12, 12, 6
MIN_CONCLUSIVE_TEST_ROWS = 20


def iterate_accuracy_views(metrics: ClassificationMetrics) -> Iterator[View]:
    dataset = metrics.dataset
    if not metrics.test_count:
        yield Paragraph(
            f"It has learnt {dataset.target_name}, but there are too few rows to score it. Add more.", "warn"
        )
        return
    lower, upper = metrics.accuracy_interval
    majority_label = truncate_text(dataset.classes[metrics.majority_class])
    title = LEARNER_SPECS[metrics.snapshot.raw_model.method].title
    yield MetricRow(
        [
            Metric(
                "Accuracy",
                format_percent(metrics.accuracy, 1),
                f"95% interval {format_percent(lower)} to {format_percent(upper)}",
            ),
            Metric(
                "Baseline", format_percent(metrics.baseline_accuracy, 1), f"always guessing {majority_label}"
            ),
            Metric("Model", title, f"predicts {truncate_text(dataset.target_name)}"),
        ]
    )
    score_text = f"{metrics.correct_count:,} of {format_count(metrics.test_count, 'test row')}"
    if metrics.repeat_count and dataset.split_plan.kind == "time":
        method_text = (
            "The table is small, so each period of its later half was predicted from the rows before it."
        )
    elif metrics.repeat_count:
        repeat_text = f", the median of {metrics.repeat_count} repeats" if metrics.repeat_count > 1 else ""
        method_text = (
            f"The table is small, so each row was held out in turn, by cross-validation{repeat_text}."
        )
    else:
        method_text = "Neither its training nor the choice of model saw them."
    yield Paragraph(f"It gets {score_text} right. {method_text}")


def iterate_diagnostics(metrics: ClassificationMetrics, selection: ModelSelection) -> Iterator[View]:
    """Yield the cause of a poor result, if there is one, with a suggested fix."""
    is_balanced, support = selection.hyperparameters.balance_classes, metrics.support
    has_low_recall = (metrics.recall < 0.3) & (support >= 3)
    is_minority = support < support.max() / 3
    if (has_low_recall & is_minority).any() and not is_balanced:
        missed_labels = [metrics.dataset.classes[index] for index in np.flatnonzero(has_low_recall)]
        yield Paragraph(
            f"The classes are unbalanced, and it misses most rows of {format_list(missed_labels)}. Accuracy hides "
            f"that: the mean recall is {format_percent(metrics.mean_recall)}. Balancing finds more of the rare ones, "
            "with more false alarms.",
            "warn",
        )
        yield ButtonRow([Button("Balance the classes", changes={"balance": True})])
    elif is_balanced and metrics.test_count:
        yield Paragraph(
            f"With the classes balanced, judge it by mean recall: {format_percent(metrics.mean_recall)}, "
            f"against {format_percent(1 / np.count_nonzero(support))} for guessing."
        )
    elif metrics.accuracy_interval[0] <= metrics.baseline_accuracy:
        is_single_method = len(selection.candidates) == 1
        is_conclusive = metrics.test_count >= MIN_CONCLUSIVE_TEST_ROWS
        if not is_conclusive:
            cause = "So few test rows cannot show it either way. Add more rows."
        elif not is_single_method:
            cause = f"These columns may say little about {metrics.dataset.target_name}."
        elif selection.best_candidate.method == "linear":
            cause = "Perhaps no straight line parts these classes: try another model."
        else:
            cause = "This model may not suit these classes: try another."
        yield Paragraph(f"That is not clearly better than guessing. {cause}", "warn")
        if is_single_method and is_conclusive:
            yield ButtonRow([Button("Compare all four models", changes={"model": "auto"})])


def iterate_class_tables(metrics: ClassificationMetrics) -> Iterator[View]:
    """Yield the confusion matrix, and each class's precision and recall."""
    if not metrics.test_count:
        return
    classes, support = metrics.dataset.classes, metrics.support
    class_indices = np.sort(np.argsort(-support, kind="stable")[:MAX_MATRIX_CLASSES])
    labels = [truncate_text(classes[index]) for index in class_indices]
    counts = metrics.confusion_matrix[np.ix_(class_indices, class_indices)]
    fractions = counts / np.maximum(support[class_indices, None], 1)
    note = "Each row is a true class, and each column what was predicted."
    if len(labels) < len(classes):
        note += f" Only the {len(labels)} commonest classes are shown."
    span = 6 if len(labels) <= 4 else 12
    yield TableView(
        ["Really", *labels],
        [[label, *row] for label, row in zip(labels, counts.tolist(), strict=True)],
        shades=[[0, *row] for row in fractions.tolist()],
        title="Confusion matrix",
        note=note,
        span=span,
    )
    class_metrics = zip(classes, metrics.precision, metrics.recall, support.tolist(), strict=True)
    yield TableView(
        ["Class", "Precision", "Recall", "Test rows"],
        [
            [truncate_text(label), format_percent(precision), format_percent(recall), row_count]
            for label, precision, recall, row_count in class_metrics
        ],
        title="By class",
        note="Precision: how often that prediction is right. Recall: how much of the class is found.",
        span=span,
    )


def iterate_error_analysis(
    metrics: ClassificationMetrics, importances: Mapping[str, float], source_table: Table
) -> Iterator[View]:
    """Yield the columns' importances, and the worst errors with their most important cells."""
    ranked_names = sorted(importances, key=lambda name: -importances[name])
    if len(ranked_names) > 1:
        values = [max(importances[name], 0) for name in ranked_names[:MAX_IMPORTANCE_BARS]]
        yield BarList(
            [*map(truncate_text, ranked_names[:MAX_IMPORTANCE_BARS])],
            values,
            [f"{100 * value:.1f}" for value in values],
            title="The columns that matter",
            note="Points of probability that the right class loses when the column is shuffled. Columns "
            "that say the same thing cover for each other.",
        )
    if errors := metrics.worst_errors:
        names = (ranked_names or metrics.dataset.table.names)[:4]
        error_table = source_table.select_rows([error["row"] - 1 for error in errors])
        cell_rows = zip(*(error_table.column(name).cells() for name in names), strict=True)
        yield TableView(
            ["Row", "Really", "Predicted", "Sure", *map(truncate_text, names)],
            [
                [
                    error["row"],
                    *map(
                        truncate_text,
                        (error["label"], error["prediction"], format_percent(error["probability"])),
                    ),
                    *(truncate_text(cell, 120 // len(names)) or None for cell in cells),
                ]
                for error, cells in zip(errors, cell_rows, strict=True)
            ],
            title="The rows that it gets most wrong",
            note="Check their labels: some may be mistakes. Rows count from the first below the header.",
        )


def iterate_leak_warnings(
    column_selection: ColumnSelection, leak_free_metrics: ClassificationMetrics | None
) -> Iterator[View]:
    dataset, leaking_columns = column_selection.dataset, column_selection.leaking_columns
    if leaking_columns:
        score_text = (
            f" Without it, the accuracy is {format_percent(leak_free_metrics.accuracy, 1)}."
            if leak_free_metrics
            else ""
        )
        yield Paragraph(
            f"{format_list(leaking_columns)} gives the answer away: alone, it all but settles {dataset.target_name}. "
            f"If it will not be known when you predict, the score means nothing.{score_text}",
            "warn",
        )
        if remaining_names := [name for name in dataset.table.names if name not in leaking_columns]:
            yield ButtonRow(
                [
                    Button(
                        f"Leave out {truncate_text(format_list(leaking_columns))}",
                        changes={"x": remaining_names},
                    )
                ]
            )


def build_comparison_table(selection: ModelSelection) -> TableView:
    rows: list[list[str | None]] = []
    for candidate in selection.candidates:
        title = LEARNER_SPECS[candidate.method].title
        if candidate.best_snapshot:
            rows.append([title, f"{candidate.best_loss:.3f}", format_percent(candidate.accuracy, 1)])
        else:
            rows.append([title, None, None])
    validation_count = sum(len(split.validation_rows) for split in selection.folds)
    return TableView(
        ["Model", "Log loss", "Accuracy"],
        rows,
        highlighted_rows=[selection.candidates.index(selection.best_candidate)],
        title="The four models compared",
        note=f"Cross-validated on {format_count(validation_count, 'row')} in {format_count(len(selection.folds), 'fold')}. "
        "Log loss is lower when sure and right.",
        span=12,
    )


def build_prediction_views(dataset: SupervisedDataset, prediction: Mapping[str, Any]) -> list[View]:
    """Return one row's predicted class, its input warnings, and the highest class probabilities."""
    probabilities = [prediction[f"probability of {label}"] for label in dataset.classes]
    class_indices = sorted(np.argsort(probabilities)[-MAX_PROBABILITY_BARS:].tolist())
    confidence_text = f", {format_percent(max(probabilities))} sure."
    return [
        Paragraph(
            [
                f"{truncate_text(dataset.target_name)}: ",
                Span(prediction["prediction"], "strong"),
                confidence_text,
            ]
        ),
        *([Paragraph(UNFAMILIAR_TEXT, "warn")] if prediction.get(UNFAMILIAR_COLUMN_NAME) else []),
        *([Paragraph(f"{prediction['note']}.", "warn")] if prediction["note"] else []),
        BarList(
            [truncate_text(dataset.classes[index]) for index in class_indices],
            [probabilities[index] for index in class_indices],
            [format_percent(probabilities[index]) for index in class_indices],
            max_value=1,
            colours=[*map(get_series_colour, class_indices)],
        ),
    ]
