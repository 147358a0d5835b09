"""The charts of a search: its convergence, and its trials in parameter space."""

from collections.abc import Sequence

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.history import SEARCH
from glassbead.engines.optimisers.space import Parameter
from glassbead.formatting import format_count, format_number
from glassbead.labs.optimise.report import format_parameter_value, get_method_label
from glassbead.tasks.optimise.snapshot import SearchSnapshot, find_best_snapshot
from glassbead.views import Axis, Chart
from glassbead.views.marks import Line, Mark, Points, Polygon, get_series_colour, get_series_marker

MAX_PLOTTED_TRIALS = 1500
MAX_TICK_LABELS = 12
DENSE_TRIAL_COUNT = 50  # From this many trials, markers are smaller and outliers are omitted.


def build_convergence_chart(
    snapshots: Sequence[SearchSnapshot], value_label: str, aspect: float = 1.25
) -> Chart:
    """Plot the best observed value against the number of evaluations."""
    marks: list[Mark] = []
    is_race = len(snapshots) > 1
    plotted_values: list[float] = []
    for run_index, snapshot in enumerate(snapshots):
        history, trial_count = snapshot.history, snapshot.trial_count
        improvement_indices = history.get_improvement_indices(trial_count)
        if not improvement_indices:
            continue
        best_values = snapshot.sign * np.array([history.costs[index] for index in improvement_indices])
        plotted_values += [best_values.min(), best_values.max()]
        if is_race:
            line_label, marker_label = "", get_method_label(snapshot)
        else:
            line_label = "Luckiest so far" if history.first_noisy_index < trial_count else "Best so far"
            marker_label = ""
            trial_numbers, values = _sample_trial_values(snapshot)
            marker_size = _get_marker_size(snapshot) - 1
            marks.append(
                Points(trial_numbers, values, size=marker_size, colour="muted", alpha=0.45, label="Calls")
            )
            plotted_values += values.tolist()
        colour = get_series_colour(run_index)
        step_x = np.append(np.repeat(improvement_indices, 2)[1:] + 1, trial_count)
        marks += [
            Line(step_x, best_values.repeat(2), colour=colour, label=line_label),
            Points(
                [trial_count],
                best_values[-1:],
                shape=get_series_marker(run_index),
                colour=colour,
                label=marker_label,
            ),
        ]
    best_snapshot = find_best_snapshot(snapshots)
    note = ""
    if not is_race and best_snapshot.trial_count >= DENSE_TRIAL_COUNT:
        note = "The worst tenth of the calls is left out." + _get_sampling_note(snapshots)
    return Chart(
        marks,
        Axis("evaluations", 0, None if best_snapshot.trial_count > 10 else 10),
        _build_value_axis(value_label, plotted_values),
        aspect,
        alt=f"The best {value_label} so far: {format_number(best_snapshot.best_observed_value)} "
        f"after {format_count(best_snapshot.trial_count, 'evaluation')}.",
        note=note,
        title="Progress",
        span=6,
    )


def _sample_trial_values(snapshot: SearchSnapshot) -> tuple[Array, Array]:
    """Return the numbers and values of the sampled successful trials; if dense, without the worst tenth."""
    sample_slice = _get_sample_slice(snapshot)
    costs = np.array(snapshot.history.costs[sample_slice])
    cutoff_index = len(costs) * 9 // 10 if snapshot.trial_count >= DENSE_TRIAL_COUNT else -1
    is_plotted = np.isfinite(costs) & (costs <= np.sort(costs)[cutoff_index])
    trial_numbers = np.arange(snapshot.trial_count, dtype=float)[sample_slice] + 1
    return trial_numbers[is_plotted], snapshot.sign * costs[is_plotted]


def _build_value_axis(label: str, values: Sequence[float]) -> Axis:
    """Return a logarithmic axis, of at most 12 decades, if `values` are positive and span a factor of 30."""
    if not (values and 0 < 30 * min(values) < max(values)):
        return Axis(label)
    lower_limit = max(values) * 1e-12
    return Axis(label, lower_limit if min(values) < lower_limit else None, log=True)


def build_trial_chart(snapshots: Sequence[SearchSnapshot], x_index: int, y_index: int | None) -> Chart:
    """Plot the trials by two parameters; if `y_index` is None, by one parameter and the cost."""
    parameters = snapshots[0].run.space.parameters
    x_axis = build_parameter_axis(parameters[x_index])
    y_axis = Axis("cost") if y_index is None else build_parameter_axis(parameters[y_index])
    hint = "Choose other parameters under More settings." if len(parameters) > 2 else ""
    return Chart(
        build_trial_marks(snapshots, x_index, y_index),
        x_axis,
        y_axis,
        1.25,
        alt=f"The points tried, by {x_axis.label} and {y_axis.label}.",
        note=(hint + _get_sampling_note(snapshots)).strip(),
        title="Where it looked",
        span=6,
    )


def build_trial_marks(snapshots: Sequence[SearchSnapshot], x_index: int, y_index: int | None) -> list[Mark]:
    """Return each run's trials as points, its improvements as a line, and its best point."""
    marks: list[Mark] = []
    for run_index, snapshot in enumerate(snapshots):
        if snapshot.trial_count:
            marks += _build_run_marks(snapshot, run_index, x_index, y_index, is_race=len(snapshots) > 1)
    return marks


def _build_run_marks(
    snapshot: SearchSnapshot, run_index: int, x_index: int, y_index: int | None, is_race: bool
) -> list[Mark]:
    history, parameters, best_trial = snapshot.history, snapshot.run.space.parameters, snapshot.best_trial
    colour, marker = get_series_colour(run_index), get_series_marker(run_index)

    def project_points(points: Array, costs: Array) -> tuple[Array, Array]:
        x = convert_to_axis_units(parameters[x_index], points[:, x_index])
        if y_index is None:
            return x, snapshot.sign * costs
        return x, convert_to_axis_units(parameters[y_index], points[:, y_index])

    sample_slice = _get_sample_slice(snapshot)
    costs = np.array(history.costs[sample_slice])
    x, y = project_points(history.get_points(sample_slice), costs)
    has_failed = ~np.isfinite(costs)
    is_plotted = ~has_failed & (np.array(history.purposes[sample_slice]) == SEARCH)
    marks: list[Mark] = [
        Points(
            x[is_plotted],
            y[is_plotted],
            size=_get_marker_size(snapshot),
            shape=marker,
            colour=colour,
            alpha=0.8 if snapshot.trial_count < DENSE_TRIAL_COUNT else 0.4,
            label="" if is_race else "Tried",
        )
    ]
    if has_failed.any() and not is_race and y_index is not None:
        marks.append(
            Points(x[has_failed], y[has_failed], size=6, shape="cross", colour="red", label="Failed")
        )
    if best_trial is None:
        return marks
    if y_index is not None and not best_trial.is_noisy:
        improvement_indices = history.get_improvement_indices(snapshot.trial_count)[-MAX_PLOTTED_TRIALS:]
        path = project_points(np.array([history.get_point(index) for index in improvement_indices]), costs)
        line_colour, line_label = (colour, "") if is_race else ("ink", "Improvements")
        marks.append(Line(*path, width=1.5, colour=line_colour, label=line_label))
    best_position = project_points(best_trial.point[None], np.array([best_trial.cost]))
    if is_race:
        marks.append(
            Points(*best_position, size=12, shape=marker, colour=colour, label=get_method_label(snapshot))
        )
    else:
        marks.append(Points(*best_position, size=14, shape="bead", colour="orange", label="Best"))
    return marks


def build_parameter_axis(parameter: Parameter) -> Axis:
    if parameter.is_categorical:
        labelled_values = parameter.values if parameter.level_count <= MAX_TICK_LABELS else []
        tick_labels = [format_parameter_value(value) for value in labelled_values]
        return Axis(parameter.name, -0.5, parameter.level_count - 0.5, categories=tick_labels)
    low, high = float(parameter.decode_coordinate(0)), float(parameter.decode_coordinate(1))
    if parameter.is_log:
        return Axis(parameter.name, low / (high / low) ** 0.03, high * (high / low) ** 0.03, log=True)
    margin = (high - low) * 0.03 or 0.5
    return Axis(parameter.name, low - margin, high + margin)


def convert_to_axis_units(parameter: Parameter, coordinates: Array) -> Array:
    """Convert `coordinates` in [0, 1] to the parameter's values; for a categorical one, to value indices."""
    values = parameter.values
    if not values:
        return parameter.decode_coordinates(coordinates)
    level_indices = np.floor(coordinates * float(parameter.level_count))
    return (
        float(values.start) + float(values.step) * level_indices
        if isinstance(values, range)
        else level_indices
    )


def _get_sample_slice(snapshot: SearchSnapshot) -> slice:
    """Return the trials to plot: all, or an evenly spaced sample of at most MAX_PLOTTED_TRIALS."""
    return slice(0, snapshot.trial_count, 1 + snapshot.trial_count // MAX_PLOTTED_TRIALS)


def _get_marker_size(snapshot: SearchSnapshot) -> int:
    return 8 if snapshot.trial_count < DENSE_TRIAL_COUNT else 5


def _get_sampling_note(snapshots: Sequence[SearchSnapshot]) -> str:
    is_sampled = any(_get_sample_slice(snapshot).step > 1 for snapshot in snapshots)
    return " The dots are a sample." if is_sampled else ""


def build_belief_marks(x: Array, median: Array, first_bound: Array, second_bound: Array) -> list[Mark]:
    """Return a model's prediction as a line, in the band between two bounds."""
    band_x, band_y = np.append(x, x[::-1]), np.append(first_bound, second_bound[::-1])
    return [
        Polygon(band_x, band_y, colour="teal", alpha=0.2, label="Uncertainty"),
        Line(x, median, colour="teal", label="Belief"),
    ]
