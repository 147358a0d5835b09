"""Chance's charts: a distribution in three forms, the convergence of its samples, and a chain's forecast."""

import numpy as np

from glassbead.formatting import format_count, format_percent, truncate_text
from glassbead.labs.chance.report import describe_omitted_outcomes
from glassbead.labs.cumulative_chart import build_cumulative_chart
from glassbead.tasks.chance.sampling import MarkovTask, SamplingTask
from glassbead.views import Axis, BarList, Chart, TableView, View
from glassbead.views.marks import Line, Mark, Points, Segments, get_series_colour, get_series_marker

MAX_VISIBLE_OUTCOMES = 10
MAX_VISIBLE_SAMPLES = 10
MIN_SAMPLE_AXIS_END = 10


def build_distribution_views(task: SamplingTask, distribution_index: int) -> list[View]:
    """Return the weights, probabilities and cumulative chart of one of the task's distributions."""
    distribution, tally = task.distributions[distribution_index], task.state.tallies[distribution_index]
    is_model = distribution_index == 0
    outcomes = task.model.distribution.find_top_outcomes(MAX_VISIBLE_OUTCOMES)
    labels = [truncate_text(task.model.outcomes[outcome]) for outcome in outcomes]
    colours = [get_series_colour(outcome) for outcome in outcomes]
    uniform = task.state.probe_uniform
    if uniform is None and tally.recent_uniforms:
        uniform = tally.recent_uniforms[-1]
    selected_outcome = None if uniform is None else int(distribution.sample(uniform))

    is_editable = is_model and not task.data.table and not task.settings.observed
    weight_bars = BarList(
        labels,
        distribution.weights[outcomes].tolist(),
        colours=colours,
        actions=[f"add {outcome}" for outcome in outcomes] if is_editable else (),
        note=describe_omitted_outcomes(task, len(outcomes))
        or ("Press one to add to it." if is_editable else ""),
        title="Counts" if task.data.is_observed else "Weights",
        span=3,
    )
    probabilities = distribution.probabilities[outcomes].tolist()
    probability_bars = BarList(
        labels,
        probabilities,
        [format_percent(probability, int(probability < 0.1)) for probability in probabilities],
        colours=colours,
        highlighted_rows=[index for index, outcome in enumerate(outcomes) if outcome == selected_outcome],
        title="Probabilities",
        span=3,
    )
    if task.state.probe_uniform is None:
        note = "Press the bar to try a number of your own."
    else:
        note = "Your own number is not tallied."
    cumulative_chart = build_cumulative_chart(
        distribution,
        task.model.outcomes.__getitem__,
        uniform,
        tally.recent_uniforms[:-1],
        id=f"bar {distribution_index}",
        title="Cumulative bar",
        note=note if is_model else "",
        span=6,
    )
    return [weight_bars, probability_bars, cumulative_chart]


def build_convergence_chart(task: SamplingTask) -> View:
    """Return each tracked outcome's relative frequency against its probability; for two dice, that of 1."""
    sample_counts, axis_end = task.state.sample_count_history, max(task.target_count, MIN_SAMPLE_AXIS_END)
    if task.has_fair_die:
        series = [(0, 0, "1 on the loaded die", 0), (1, 0, "1 on the fair die", 1)]
    else:
        series = [
            (0, tracked_index, truncate_text(task.model.outcomes[outcome]), outcome)
            for tracked_index, outcome in enumerate(task.tracked_outcomes)
        ]
    marks: list[Mark] = []
    for distribution_index, tracked_index, label, style_index in series:
        history = task.state.tallies[distribution_index].frequency_history
        percentages = [100 * frequencies[tracked_index] for frequencies in history]
        expected = (
            100 * task.distributions[distribution_index].probabilities[task.tracked_outcomes[tracked_index]]
        )
        colour = get_series_colour(style_index)
        marks += [
            Segments(1, expected, axis_end, expected, dash=True, width=1, colour=colour),
            Line(sample_counts, percentages, colour=colour),
            Points(
                sample_counts[-1],
                percentages[-1],
                shape=get_series_marker(style_index),
                colour=colour,
                label=label,
            ),
        ]
    max_deviation = task.model.distribution.compute_max_deviation(task.state.tallies[0].counts)
    return Chart(
        marks,
        Axis("Draws", 1, axis_end, log=True),
        Axis("Share of the draws, per cent", 0, 100),
        aspect=1.9,
        alt=(
            f"After {format_count(sample_counts[-1], 'draw')}, every outcome’s share is within "
            f"{format_percent(max_deviation, 2)} of its probability."
        ),
        note="The dashed lines are the probabilities.",
        title="Closing in",
        span=7,
    )


def build_count_table(task: SamplingTask) -> View:
    outcomes, tallies = task.model.distribution.find_top_outcomes(MAX_VISIBLE_OUTCOMES), task.state.tallies
    rows: list[list[str | float | None]] = [
        [truncate_text(task.model.outcomes[outcome])] for outcome in outcomes
    ]
    for tally in tallies:
        for row, outcome_count in zip(rows, tally.counts[outcomes].tolist(), strict=True):
            row += [outcome_count, format_percent(outcome_count / task.state.sample_count, 1)]
    if task.has_fair_die:
        header, note = ["Face", "Loaded", "Share", "Fair", "Share"], ""
    else:
        latest_samples = task.format_outcomes(tallies[0].recent_samples[::-1][:MAX_VISIBLE_SAMPLES])
        header, note = ["Outcome", "Drawn", "Share"], f"Latest: {truncate_text(latest_samples, 200)}"
    return TableView(header, rows, note=note, title="The tally", span=5)


def build_forecast_chart(task: MarkovTask) -> View:
    ahead, horizon = task.settings.ahead, len(task.forecasts) - 1
    start_label = truncate_text(task.model.outcomes[task.model.start_state])
    steps = np.unique(np.append(np.arange(min(horizon, 100)), np.linspace(0, horizon, 200).astype(int)))
    marks: list[Mark] = [Segments(ahead, 0, ahead, 100, colour="faint")]
    for state in task.tracked_outcomes:
        limit, label = 100 * task.limiting_distribution[state], truncate_text(task.model.outcomes[state])
        marks += [
            Segments(0, limit, horizon, limit, dash=True, width=1, colour=get_series_colour(state)),
            Line(steps, 100 * task.forecasts[steps, state], colour=get_series_colour(state)),
            Points(
                ahead,
                100 * task.forecast[state],
                shape=get_series_marker(state),
                colour=get_series_colour(state),
                label=label,
            ),
        ]
    return Chart(
        marks,
        Axis("Steps ahead", 0, horizon),
        Axis("Chance, per cent", 0, 100),
        aspect=1.8,
        alt=(
            f"The chance of each state up to {horizon} steps after {start_label}. The table beside it gives "
            "the numbers."
        ),
        note="The dashed lines are the long-run shares. Press to choose how far ahead.",
        id="forecast",
        interaction="click",
        title=f"The forecast after {start_label}",
        span=6,
    )
