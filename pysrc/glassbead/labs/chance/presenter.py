"""The Chance page: single samples at first, and then growing batches."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from glassbead.errors import InputError
from glassbead.formatting import format_count, truncate_text
from glassbead.labs.base import Event
from glassbead.labs.chance.charts import (
    build_convergence_chart,
    build_count_table,
    build_distribution_views,
    build_forecast_chart,
)
from glassbead.labs.chance.examples import get_distribution_description, get_markov_description
from glassbead.labs.chance.report import (
    ReportPresenter,
    build_distribution_summary,
    build_forecast_table,
    build_markov_metrics,
    build_note_views,
    build_transition_table,
    get_visible_states,
)
from glassbead.labs.chance.state_diagram import StateDiagram
from glassbead.labs.cumulative_chart import build_cumulative_chart, clip_to_unit_interval
from glassbead.labs.tables import build_table_preview
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.chance import create_task
from glassbead.tasks.chance.sampling import (
    DEFAULT_SAMPLE_COUNT,
    SINGLE_SAMPLE_STEPS,
    MarkovTask,
    SamplingOptions,
    SamplingTask,
)
from glassbead.tasks.chance.settings import ChanceSettings
from glassbead.tasks.chance.sources import ConflictingSourcesError
from glassbead.views import Changes, Frame, Group, Paragraph, View

PAGE_OPTIONS = SamplingOptions(use_large_sample=True, ramp_up_batch_size=True, store_samples=False)
MAX_VISIBLE_PATH_LENGTH = 8


class SamplingPresenter[T: SamplingTask](ReportPresenter[T]):
    """The base of both pages. The table reader's notes are in `details`, so the result omits them."""

    def __init__(self, task: T) -> None:
        super().__init__(task)
        self.details = [build_table_preview(task.data.table)] if task.data.table else []

    @property
    def steps_per_second(self) -> float:  # type: ignore[override]
        return 3.0 if self.task.state.sample_count < SINGLE_SAMPLE_STEPS else 10.0

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        model, table = self.task.model, self.task.data.table
        choices = {"start": model.outcomes} if model.chain else {}
        if table:
            numeric_names = [column.name for column in table.columns if column.kind == "number"]
            choices |= {"column": table.names, "counts": numeric_names, "sheet": list(table.sheets)}
        return choices

    def get_hidden_settings(self) -> Collection[str]:
        is_applicable = {"example": bool(self.task.data.example_name), "chain": self.task.data.is_observed}
        return [name for name, is_visible in is_applicable.items() if not is_visible]


class DistributionPresenter(SamplingPresenter[SamplingTask]):
    def render_frame(self) -> Frame:
        task = self.task
        titles = ["Loaded die", "Fair die"] if task.has_fair_die else [""]
        main_views: list[View] = [
            Group(build_distribution_views(task, index), title=title) for index, title in enumerate(titles)
        ]
        if task.state.sample_count:
            main_views += [build_convergence_chart(task), build_count_table(task)]
        if task.data.is_observed:
            cost = "How unlikely the observations would be"
            search = "Counting, which makes them likeliest"
        else:
            cost = "The gap between the tally and the truth"
            search = "None: the weights are given, and more draws close the gap"
        return Frame(
            description=get_distribution_description(task.data.example_name),
            method_summary=("A probability for each outcome", cost, search),
            main_views=main_views,
            result_views=[*build_distribution_summary(task), *build_note_views(task.get_model_notes())],
            detail_views=self.details,
            status=format_count(task.state.sample_count, "draw"),
        )

    def handle_event(self, event: Event) -> Changes | None:
        target, _, argument = event.name.partition(" ")
        if event.kind == "down" and target == "bar":
            self.task.state.probe_uniform = clip_to_unit_interval(event.x)
        elif event.kind == "action" and target == "add":
            model = self.task.model
            weights = model.distribution.weights.copy()
            weights[int(argument)] += 1
            return {
                "weights": [f"{name}={weight:.12g}" for name, weight in model.label_values(weights).items()]
            }
        return None


class MarkovPresenter(SamplingPresenter[MarkovTask]):
    def __init__(self, task: MarkovTask) -> None:
        super().__init__(task)
        self.diagram = StateDiagram(
            task.model.outcomes, task.chain.transition_matrix, get_visible_states(task)
        )
        self.forecast_chart = build_forecast_chart(task)

    def render_frame(self) -> Frame:
        task = self.task
        path, outcomes = task.get_recent_states(), task.model.outcomes
        uniforms = task.state.tallies[0].recent_uniforms
        previous_state = path[-2] if len(path) > 1 else None
        source_state = path[-1] if previous_state is None else previous_state
        cumulative_chart = build_cumulative_chart(
            task.chain.distributions[source_state],
            outcomes.__getitem__,
            uniforms[-1] if uniforms else None,
            title=f"The draw after {truncate_text(outcomes[source_state])}",
        )
        path_text = " → ".join(
            truncate_text(outcomes[state], 12) for state in path[-MAX_VISIBLE_PATH_LENGTH:]
        )
        return Frame(
            description=get_markov_description(task.data.example_name),
            method_summary=(
                "A table of the chances of each next state",
                "How unlikely the sequence would be",
                "Counting pairs, which makes it likeliest",
            ),
            main_views=[
                self.diagram.build_scene(previous_state, path[-1]),
                Group(
                    [
                        build_transition_table(task, source_state),
                        cumulative_chart,
                        Paragraph(path_text, "quiet"),
                    ],
                    span=6,
                ),
                self.forecast_chart,
                build_forecast_table(task),
            ],
            result_views=[build_markov_metrics(task), *build_note_views(task.get_model_notes())],
            detail_views=self.details,
            status=format_count(task.state.sample_count, "step"),
        )

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind != "down":
            return None
        if event.name == "states":
            return {"start": self.task.model.outcomes[self.diagram.find_nearest_state(event.x, event.y)]}
        return {"ahead": min(max(1, round(event.x)), len(self.task.forecasts) - 1)}

    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task.update_forecasts()
        self.forecast_chart = build_forecast_chart(self.task)


def create_page_presenter(settings: ChanceSettings, inputs: TaskInputs) -> SamplingPresenter[Any]:
    """Return the page's presenter, with the first samples already taken so that it opens with a chart."""
    try:
        task = create_task(settings, inputs, PAGE_OPTIONS)
    except ConflictingSourcesError as error:  # Flags cannot express this fix, so only the page suggests it.
        raise InputError(str(error), {"Leave out what was typed": {"weights": [], "observed": []}}) from error
    initial_steps = DEFAULT_SAMPLE_COUNT if settings.draws is None else 1
    for _ in range(min(task.target_count, initial_steps)):
        task.step()
    return MarkovPresenter(task) if isinstance(task, MarkovTask) else DistributionPresenter(task)
