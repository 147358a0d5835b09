"""The words and charts of experiments by hand, and the description of the command `suggest`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glassbead.engines.optimisers.bayesian import count_initial_points
from glassbead.formatting import format_count, format_list, format_number
from glassbead.labs.base import FileInput, Lab, Presenter
from glassbead.labs.optimise.report import format_parameter_value
from glassbead.tasks.optimise.experiment_log import format_range_spec
from glassbead.tasks.optimise.experiment_suggestions import (
    INTERVAL_DEVIATIONS,
    Suggestion,
    SuggestSettings,
    SuggestTask,
)
from glassbead.views import Axis, Chart, Frame, Metric, MetricRow, Paragraph, TableView, View
from glassbead.views.marks import Mark, Points

MAX_EFFECT_CHARTS = 8
REASON_TEXTS = {
    "spread": "It is unlike anything tried yet. The first tries spread out, to see the whole range.",
    "refine": "It is close to the best so far, where a small change may do better.",
    "explore": "It is away from the best so far, but the model is unsure there, and it could be better.",
}
METHOD_SUMMARY = ("A Gaussian process", "The result that you measure", "Bayesian: try where it may be best")


def format_assignments(parameters: Mapping[str, Any]) -> str:
    assignments = [f"{name} = {format_parameter_value(value)}" for name, value in parameters.items()]
    return format_list(assignments, max_items=len(assignments))


def describe_suggestion(task: SuggestTask, suggestion: Suggestion) -> str:
    text = REASON_TEXTS[suggestion.reason]
    if suggestion.interval:
        low, high = (format_number(bound, 3) for bound in suggestion.interval)
        text += f" The model expects {task.log.result_name} between {low} and {high}."
    return text


def build_summary(task: SuggestTask) -> list[View]:
    """Return the best trial, whether more are likely to help, and the rows that were not used."""
    log = task.log
    views: list[View] = []
    if task.best_row is not None:
        finite_costs = task.costs[np.isfinite(task.costs)]
        failure_count = len(task.costs) - len(finite_costs)
        direction = "Highest" if task.settings.maximise else "Lowest"
        metrics = [
            Metric(
                f"{direction} {log.result_name}",
                format_number(log.results[task.best_row], 7),
                f"row {task.best_row + 1}",
            ),
            Metric("First try", format_number(task.sign * finite_costs[0], 7), "for comparison"),
            Metric("Tries", f"{len(task.costs):,}", f"{failure_count:,} failed" if failure_count else ""),
        ]
        best_text = format_assignments(log.get_parameters(task.best_row))
        views += [MetricRow(metrics), Paragraph(f"The best so far: {best_text}.")]
    views.append(Paragraph(_describe_progress(task), "good" if task.has_converged else "quiet"))
    if names := task.names_at_bound:
        note = f"The best try is at an end of the range of {format_list(names)}. A wider range may do better."
        views.append(Paragraph(note, "warn"))
    if len(task.skipped_rows):
        numbers = format_list([str(row + 1) for row in task.skipped_rows])
        noun = "Row" if len(task.skipped_rows) == 1 else "Rows"
        views.append(
            Paragraph(
                f"{noun} {numbers}: not used, since a setting is blank or is not one of its values.", "warn"
            )
        )
    return views


def _describe_progress(task: SuggestTask) -> str:
    if not task.suggestions:
        return "Every combination has been tried."
    if task.has_converged:
        return "More tries within these ranges are unlikely to help: the model expects almost no gain."
    if task.cost_model:
        return "More tries may still help."
    missing_count = count_initial_points(task.space) - len(task.costs)
    if missing_count <= 0:
        return "No two results differ yet, so there is nothing to model."
    return f"After {format_count(missing_count, 'more result')}, a model will guide the suggestions."


def build_parameter_table(task: SuggestTask) -> TableView:
    rows: list[list[str | float | None]] = []
    for axis, parameter in enumerate(task.space.parameters):
        rows.append([parameter.name, format_range_spec(parameter).partition("=")[2]])
        if model := task.cost_model:
            coordinates, costs = model.predict_profile(task.points[task.costs.argmin()], axis)
            best_value = parameter.decode_coordinate(float(coordinates[costs.argmin()]))
            rows[-1] += [format_parameter_value(best_value), format_number(task.effects[parameter.name], 2)]
    if not task.cost_model:
        return TableView(["Setting", "Range"], rows)
    note = f"Effect is how much the model expects {task.log.result_name} to change over that setting's range."
    return TableView(["Setting", "Range", "Best near", "Effect"], rows, note, title="What each setting does")


def build_effect_charts(task: SuggestTask) -> list[View]:
    """Plot the modelled result along each parameter, with the others at the best trial."""
    from glassbead.labs.optimise.charts import build_belief_marks, build_parameter_axis, convert_to_axis_units

    model, name = task.cost_model, task.log.result_name
    has_succeeded = np.isfinite(task.costs)
    if not has_succeeded.any():
        return []
    results = task.sign * task.costs[has_succeeded]
    margin = 0.3 * float(np.ptp(results)) or 1.0
    low, high = float(results.min()) - margin, float(results.max()) + margin
    axes = sorted(range(len(task.space)), key=lambda axis: -task.effects.get(task.space.names[axis], 0))
    charts: list[View] = []
    for axis in sorted(axes[:MAX_EFFECT_CHARTS]):
        parameter = task.space.parameters[axis]
        marks: list[Mark] = []
        if model:
            profiles = [
                model.predict_profile(task.points[task.costs.argmin()], axis, sign * INTERVAL_DEVIATIONS)
                for sign in (0, -1, 1)
            ]
            x = convert_to_axis_units(parameter, profiles[0][0])
            curves = [(task.sign * costs).clip(low, high) for _, costs in profiles]
            if parameter.is_categorical:  # Draw a step for each choice.
                x, curves = (x[:, None] + [-0.5, 0.5]).ravel(), [curve.repeat(2) for curve in curves]
            marks += build_belief_marks(x, *curves)
        tried_x = convert_to_axis_units(parameter, task.points[has_succeeded, axis])
        best_index = (task.sign * results).argmin()
        marks += [
            Points(tried_x, results, size=6, colour="muted", label="Tried"),
            Points(
                [tried_x[best_index]],
                [results[best_index]],
                size=12,
                shape="bead",
                colour="orange",
                label="Best",
            ),
        ]
        alt_text = f"{name} against {parameter.name}, for each try."
        charts.append(
            Chart(marks, build_parameter_axis(parameter), Axis(name, low, high), 1.7, alt=alt_text, span=6)
        )
    return charts


class SuggestPresenter(Presenter[SuggestTask]):
    def build_report(self) -> Sequence[View]:
        task = self.task
        views: list[View] = [
            Paragraph(
                f"Try {format_assignments(suggestion.parameters)}.\n{describe_suggestion(task, suggestion)}"
            )
            for suggestion in task.suggestions
        ]
        return [*views, *build_summary(task), build_parameter_table(task)]

    def render_frame(self) -> Frame:
        return Frame("What to try next.", METHOD_SUMMARY, build_effect_charts(self.task), self.build_report())


#: It has no page of its own: there, it is a tab of Optimise.
SUGGEST_LAB = Lab(
    name="suggest",
    category="decide",
    question="What should I try next?",
    try_this="Add the result to the table, and ask again.",
    settings_class=SuggestSettings,
    create_task=SuggestTask,
    create_presenter=SuggestPresenter,
    file_inputs=[FileInput("file", "Open a file", [".csv"], max_megabytes=(10, 10))],
)
