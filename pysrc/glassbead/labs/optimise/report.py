"""The summary, race table and diagnostics of a search, as text and tables."""

import math
from collections.abc import Sequence
from typing import Any

from glassbead.engines.optimisers.analysis import BestTrial, Sensitivity
from glassbead.engines.optimisers.registry import METHOD_LABELS
from glassbead.engines.optimisers.space import Parameter
from glassbead.formatting import format_count, format_list, format_number
from glassbead.tasks.optimise.search import SearchTask
from glassbead.tasks.optimise.snapshot import SearchSnapshot, find_best_snapshot
from glassbead.views import Code, Group, Metric, MetricRow, Paragraph, TableView, View

METHOD_DESCRIPTIONS = {
    "auto": "Auto: follow the slope, then cast wider",
    "exhaustive": "Exhaustive: try every one",
    "random": "Random: try anywhere",
    "descent": "Gradient descent: feel the slope and step down it",
    "quasi-newton": "Quasi-Newton: learn the curve and jump to its bottom",
    "nelder-mead": "Nelder–Mead: tumble a triangle downhill",
    "swarm": "Particle swarm: fly toward the best places found",
    "cross-entropy": "Cross-entropy: keep the best few and draw more like them",
    "cma": "CMA-ES: a cloud that learns the valley's shape",
    "bayes": "Bayesian: model the cost, and try where it may be best",
}


def get_method_label(snapshot: SearchSnapshot) -> str:
    return METHOD_LABELS[snapshot.method]


def describe_method(snapshots: Sequence[SearchSnapshot]) -> str:
    if len(snapshots) > 1:
        return f"A race of {len(snapshots)} methods"
    return METHOD_DESCRIPTIONS[snapshots[0].run.method]


def format_parameter_value(value: Any) -> str:
    from glassbead.inputs.objective_function import to_builtin

    return f"{value:.7g}" if isinstance(value, float) else str(to_builtin(value))[:60]


def build_summary(task: SearchTask, snapshots: Sequence[SearchSnapshot]) -> list[View]:
    """Return the best cost beside the first, the best parameters, and why the search stopped."""
    best_snapshot = find_best_snapshot(snapshots)
    best_trial, history = best_snapshot.best_trial, best_snapshot.history
    if best_trial is None:
        error_views = [Code(task.first_error_message)] if task.first_error_message else []
        return [Paragraph("No call has worked yet.", "warn"), *error_views]
    cost_note = ""
    if best_trial.is_noisy:
        cost_note = f"the mean of {format_count(best_trial.sample_count, 'fresh call')}"
        if math.isfinite(best_trial.standard_error):
            cost_note = f"± {format_number(best_trial.standard_error, 2)}, {cost_note}"
    if len(snapshots) > 1:
        method_note = f"{get_method_label(best_snapshot)} won"
    else:
        method_note = METHOD_LABELS[best_snapshot.run.method]
    if failure_count := sum(snapshot.failure_count for snapshot in snapshots):
        method_note += f"; {failure_count:,} failed"
    first_value = task.sign * history.costs[history.improvement_indices[0]]
    metrics = [
        Metric(
            "Highest cost" if task.sign < 0 else "Lowest cost",
            format_number(best_snapshot.best_value, 4 if best_trial.is_noisy else 7),
            cost_note,
        ),
        Metric("First try", format_number(first_value), "for comparison"),
        Metric("Evaluations", f"{task.trial_count:,}", method_note),
    ]
    assignments = [
        f"{name} = {format_parameter_value(value)}" for name, value in best_snapshot.best_parameters.items()
    ]
    prefix = "The best settings found" if task.done else "The best settings so far"
    stop_description = _describe_stop_reason(task, best_snapshot) if task.done else ""
    return [
        MetricRow(metrics),
        Paragraph(f"{prefix}: {format_list(assignments)}. {stop_description}".strip()),
    ]


def _describe_stop_reason(task: SearchTask, snapshot: SearchSnapshot) -> str:
    target_value, run = task.settings.target, snapshot.run
    if target_value is not None:
        meets_target = task.sign * snapshot.best_value <= task.sign * target_value
        return f"That {'meets' if meets_target else 'does not meet'} the target of {format_number(target_value, 7)}."
    if run.stop_reason == "settled":
        if len(run.history.first_index_by_key) >= run.space.point_count:
            return "Every combination was tried."
        if run.method == "exhaustive":
            return "The whole grid was tried."
        return "The search had nothing new to try."
    if _is_still_improving(snapshot):
        return "It was still improving, so a larger budget may do better."
    return ""


def _is_still_improving(snapshot: SearchSnapshot) -> bool:
    """Return whether the last quarter of the trials reduced a deterministic cost by a significant fraction."""
    history = snapshot.history
    earlier_index = history.get_best_index(snapshot.trial_count * 3 // 4)
    if snapshot.best_trial is None or snapshot.best_trial.is_noisy or earlier_index is None:
        return False
    first_cost = history.costs[history.improvement_indices[0]]
    best_cost = history.costs[history.improvement_indices[-1]]
    earlier_cost = history.costs[earlier_index]
    return earlier_cost - best_cost > 0.003 * min(first_cost - best_cost, abs(earlier_cost)) > 1e-9


def build_race_table(snapshots: Sequence[SearchSnapshot]) -> list[View]:
    """Return a table that compares the methods, or no view if there is only one."""
    if len(snapshots) < 2:
        return []
    rows: list[list[str | float | None]] = []
    for snapshot in snapshots:
        best_index = snapshot.history.get_best_index(snapshot.trial_count)
        is_noisy = snapshot.best_trial and snapshot.best_trial.is_noisy
        trial_number = None if best_index is None or is_noisy else best_index + 1
        rows.append(
            [
                get_method_label(snapshot),
                format_number(snapshot.best_value, 7),
                trial_number,
                snapshot.trial_count,
            ]
        )
    header = ["Method", "Best cost", "Found at", "Evaluations"]
    return [
        TableView(
            header, rows, highlighted_rows=[snapshots.index(find_best_snapshot(snapshots))], title="The race"
        )
    ]


def build_diagnostics(
    snapshot: SearchSnapshot, error_message: str, show_sensitivities: bool = True
) -> list[View]:
    """Return whether the function is deterministic, a table of its parameters, and any failures."""
    best_trial = snapshot.best_trial
    if best_trial is None:
        return []
    parameters = snapshot.run.space.parameters
    if show_sensitivities:
        sensitivities = snapshot.sensitivities
    else:
        sensitivities = [Sensitivity(math.nan, None, "")] * len(parameters)
    rows: list[list[str | float | None]] = [
        [
            parameter.name,
            format_parameter_value(value),
            _describe_sensitivity(sensitivity, best_trial.is_noisy) if show_sensitivities else "",
            format_number(sensitivity.effect, 3),
            _format_range(parameter),
        ]
        for parameter, value, sensitivity in zip(
            parameters, snapshot.best_parameters.values(), sensitivities, strict=True
        )
    ]
    note = "Effect is the most that the cost changed when that parameter alone was moved from the best."
    if snapshot.run.method == "bayes":
        note = (
            "Effect is how much a model of the calls expects the cost to change over that parameter's range."
        )
    views: list[View] = [
        _describe_determinism(best_trial, snapshot.best_observed_value),
        TableView(["Parameter", "Best", "Verdict", "Effect", "Range"], rows, note),
    ]
    names_at_bound = [
        parameter.name
        for parameter, sensitivity in zip(parameters, sensitivities, strict=True)
        if sensitivity.active_bound
    ]
    if names_at_bound:
        views.append(
            Paragraph(f"On a bound: {format_list(names_at_bound)}. A wider range may do better.", "warn")
        )
    if failure_count := snapshot.failure_count:
        warning = (
            f"{format_count(failure_count, 'call')} failed, and the search went round. The first to fail:"
        )
        views += [Paragraph(warning, "warn"), Code(error_message)]
    return [Group(views, title="Is it optimisable?")]


def _describe_determinism(best_trial: BestTrial, best_observed_value: float) -> Paragraph:
    if best_trial.is_deterministic is None:
        return Paragraph("Not checked for noise: no point has been called twice.", "quiet")
    if best_trial.is_deterministic:
        return Paragraph("It is deterministic: the same settings gave the same cost again.")
    return Paragraph(
        "It is noisy: the same settings gave different costs. The best single call, "
        f"{format_number(best_observed_value)}, owes something to luck, so the cost above was measured afresh.",
        "warn",
    )


def _format_range(parameter: Parameter) -> str:
    if parameter.is_categorical:
        return format_count(parameter.level_count, "choice")
    low, high = parameter.decode_coordinate(0), parameter.decode_coordinate(1)
    return f"{format_parameter_value(low)} to {format_parameter_value(high)}"


def _describe_sensitivity(sensitivity: Sensitivity, is_noisy: bool) -> str:
    descriptions = {
        None: "not tested" if math.isnan(sensitivity.effect) else "too small to tell",
        True: "matters",
        False: "lost in the noise" if is_noisy else "does nothing here",
    }
    bound_note = f"; at its {sensitivity.active_bound} end" if sensitivity.active_bound else ""
    return descriptions[sensitivity.is_significant] + bound_note
