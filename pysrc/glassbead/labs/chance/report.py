"""The terminal report of a distribution or a Markov chain, and the tables and metrics that the page shares."""

from collections.abc import Sequence

import numpy as np

from glassbead.formatting import format_count, format_number, format_percent, truncate_text
from glassbead.labs.base import Presenter
from glassbead.model_selection.confidence_intervals import compute_wilson_interval
from glassbead.tasks.chance.examples import HEADS_PROBABILITY
from glassbead.tasks.chance.sampling import MarkovTask, SamplingTask
from glassbead.views import Frame, Metric, MetricRow, Paragraph, TableView, View

MAX_REPORTED_OUTCOMES = 50
MAX_LISTED_SAMPLES = 1000
MAX_VISIBLE_STATES = 8


class ReportPresenter[T: SamplingTask](Presenter[T]):
    """The report, which the presenters of the command and of the page share."""

    def render_frame(self) -> Frame:
        raise NotImplementedError("ReportPresenter renders no frames; use Lab.create_tab")

    def build_report(self) -> Sequence[View]:
        task = self.task
        notes = build_note_views(task.get_all_notes())
        if isinstance(task, MarkovTask):
            walk = Paragraph(_format_samples(task), title="A walk")
            return [
                build_transition_table(task),
                build_forecast_table(task),
                walk,
                build_markov_metrics(task),
                *notes,
            ]
        samples = [] if task.has_fair_die else [Paragraph(_format_samples(task), title="Draws")]
        return [_build_distribution_table(task), *samples, *build_distribution_summary(task), *notes]


def build_note_views(notes: Sequence[str]) -> list[View]:
    return [Paragraph("\n".join(notes), "quiet")] if notes else []


def describe_omitted_outcomes(task: SamplingTask, visible_count: int) -> str:
    omitted_count = len(task.model.outcomes) - visible_count
    return f"And {format_count(omitted_count, 'rarer outcome')}." if omitted_count else ""


def build_distribution_summary(task: SamplingTask) -> list[View]:
    """Return one outcome's probability, its relative frequency so far, and its confidence interval."""
    distribution, example_name, state = task.model.distribution, task.data.example_name, task.state
    outcome = 0 if example_name in ("rain", "coin") else int(distribution.probabilities.argmax())
    probability = distribution.probabilities[outcome]
    metrics = [
        Metric(
            f"Chance of {truncate_text(task.model.outcomes[outcome])}",
            format_percent(probability, int(probability < 0.1)),
            f"{format_percent(1 / len(distribution.weights))} if all were equally likely",
        )
    ]
    if state.sample_count:
        standard_error = (probability * (1 - probability) / state.sample_count) ** 0.5
        metrics.append(
            Metric(
                f"Its share of {format_count(state.sample_count, 'draw')}",
                format_percent(state.tallies[0].counts[outcome] / state.sample_count, 1),
                f"chance alone is typically off by {format_number(100 * standard_error, 2)} points",
            )
        )
    views: list[View] = [MetricRow(metrics)]
    if task.data.is_observed:
        observation_count = int(distribution.weights.sum())
        low, high = compute_wilson_interval(probability, observation_count)
        text = (
            f"That is {format_number(distribution.weights[outcome])} of {format_count(observation_count, 'observation')}, "
            f"so the true chance probably lies between {format_percent(low)} and {format_percent(high)}."
        )
        if example_name == "coin":
            text += f" The coin was made with a {format_percent(HEADS_PROBABILITY)} chance of heads."
        views.append(Paragraph(text))
    if task.has_fair_die and state.sample_count:
        views.append(Paragraph(f"{_describe_die(task, 0, 'Loaded')}\n{_describe_die(task, 1, 'Fair')}"))
    return views


def get_visible_states(task: MarkovTask) -> list[int]:
    return task.model.distribution.find_top_outcomes(MAX_VISIBLE_STATES)


def build_transition_table(task: MarkovTask, highlighted_state: int | None = None) -> View:
    states, outcomes = get_visible_states(task), task.model.outcomes
    labels = [truncate_text(outcomes[state], 12) for state in states]
    matrix = task.chain.transition_matrix[np.ix_(states, states)].tolist()
    return TableView(
        ["Now", *(f"→ {label}" for label in labels)],
        [[label, *map(format_percent, row)] for label, row in zip(labels, matrix, strict=True)],
        note=f"The {len(states)} commonest of {len(outcomes)} states." if len(states) < len(outcomes) else "",
        highlighted_rows=[index for index, state in enumerate(states) if state == highlighted_state],
        shades=[[0, *row] for row in matrix],
        title="What comes next",
    )


def build_forecast_table(task: MarkovTask) -> View:
    visit_frequencies = task.state.tallies[0].counts / max(1, task.state.sample_count)
    columns = (task.forecast, task.limiting_distribution, visit_frequencies)
    rows = [
        [truncate_text(task.model.outcomes[state]), *(format_percent(column[state], 1) for column in columns)]
        for state in get_visible_states(task)
    ]
    header = ["State", f"In {format_count(task.settings.ahead, 'step')}", "Long run", "The walk so far"]
    return TableView(header, rows, title="Forecast and long-run shares", span=6)


def build_markov_metrics(task: MarkovTask) -> View:
    outcomes, predicted_state = task.model.outcomes, int(task.forecast.argmax())
    accuracy, baseline_accuracy = task.chain.compute_training_accuracy()
    return MetricRow(
        [
            Metric(
                f"{format_count(task.settings.ahead, 'step')} after {truncate_text(outcomes[task.model.start_state])}",
                f"{truncate_text(outcomes[predicted_state])}, {format_percent(task.forecast[predicted_state])}",
                f"{format_percent(task.limiting_distribution[predicted_state])} in the long run",
            ),
            Metric(
                "Next state guessed right",
                format_percent(accuracy),
                f"on the sequence it learnt from; {format_percent(baseline_accuracy)} ignoring the state",
            ),
        ]
    )


def _build_distribution_table(task: SamplingTask) -> View:
    distribution = task.model.distribution
    rows: list[list[str | float | None]] = [
        [
            task.model.outcomes[outcome],
            distribution.weights[outcome],
            format_percent(distribution.probabilities[outcome], 1),
            f"{distribution.cdf[outcome]:.3f}",
            int(task.state.tallies[0].counts[outcome]),
        ]
        for outcome in distribution.find_top_outcomes(MAX_REPORTED_OUTCOMES)
    ]
    header = ["Outcome", "Weight", "Probability", "Cumulative", "Drawn"]
    return TableView(header, rows, note=describe_omitted_outcomes(task, len(rows)))


def _format_samples(task: SamplingTask) -> str:
    """Return all stored samples, or only the first few if there are more than MAX_LISTED_SAMPLES."""
    if not task.sample_batches:
        return "None."
    if task.state.sample_count > MAX_LISTED_SAMPLES:
        first_samples = task.state.tallies[0].first_samples
        omitted_count = task.state.sample_count - len(first_samples)
        return f"{task.format_outcomes(first_samples)} and {omitted_count:,} more (--json lists them all)"
    return task.format_outcomes(task.sample_batches[0].tolist())


def _describe_die(task: SamplingTask, die_index: int, label: str) -> str:
    tally, sample_count = task.state.tallies[die_index], task.state.sample_count
    return (
        f"{label} die, first {len(tally.first_samples)}: {task.format_outcomes(tally.first_samples)}. "
        f"It showed 1 in {format_percent(tally.counts[0] / sample_count, 2)} of {format_count(sample_count, 'throw')}; "
        f"the truth is {format_percent(task.distributions[die_index].probabilities[0], 2)}."
    )
