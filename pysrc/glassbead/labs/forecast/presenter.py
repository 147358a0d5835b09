"""The Forecast lab's frames, report and events."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glassbead.formatting import format_number
from glassbead.labs.base import Event, Presenter
from glassbead.labs.forecast import report
from glassbead.labs.forecast.charts import FORECAST_FIGURE_ID, SeriesCharts, build_cost_chart, format_cost
from glassbead.labs.tables import build_table_preview
from glassbead.tasks.forecast.interactive import WEIGHT_NAMES, InteractiveForecastTask, RewoundForecast
from glassbead.tasks.forecast.task import ForecastTask
from glassbead.views import Button, ButtonRow, Changes, Frame, Paragraph, View

if TYPE_CHECKING:
    from glassbead.engines.forecasting.fitting import SmootherFit

REPLAY_STEPS_PER_SECOND = 12.0
INSTRUCTIONS = (
    "Drag today into the past to check the forecast against what happened. Below it, one smoother learns the "
    "level, trend and season, a period at a time: drag its weights and watch the cost."
)
EXAMPLE_DESCRIPTION = f"Seven years of a made-up bike shop's monthly sales. {INSTRUCTIONS}"
METHOD_SUMMARY = (
    "a level, a trend and a season",
    "the squared miss, one period ahead",
    "compass search of the weights",
)
MAX_PLOTTED_SERIES = 6


class SeriesViews(NamedTuple):
    """What the settings determine, and the replay does not change."""

    charts: SeriesCharts
    forecast_views: list[View]
    weight_views: list[View]
    fit: SmootherFit | None
    forecast_table: View


class ForecastPresenter(Presenter[ForecastTask]):
    def __init__(self, task: ForecastTask) -> None:
        super().__init__(task)
        self.autorun = True
        self._series_views: SeriesViews | None = None
        self._summary: tuple[int, list[View]] | None = None

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        return None if self.task.state.completed_count < self.task.series_count else REPLAY_STEPS_PER_SECOND

    @cached_property
    def _interactive_task(self) -> InteractiveForecastTask:
        """The task itself in the page. For the command's task, a twin that draws its first series."""
        task = self.task
        return (
            task
            if isinstance(task, InteractiveForecastTask)
            else InteractiveForecastTask(task.settings, task.inputs)
        )

    @cached_property
    def _table_preview(self) -> list[View]:
        return [] if self.task.is_example else [build_table_preview(self.task.table)]

    def render_frame(self) -> Frame:
        task = self._interactive_task
        series_index = task.get_selected_index()
        views = self._series_views = self._series_views or self._build_series_views(series_index)
        main_views = list(views.forecast_views)
        if views.fit and (experiment := task.get_experiment(series_index)):
            progress = min(1, task.state.replay_step / task.replay_step_count)
            main_views += views.charts.build_component_views(experiment.problem, views.fit, progress)
        if not self._summary or self._summary[0] != task.state.completed_count:
            summary = report.build_summary(task, series_index)
            summary += [report.build_series_table(task, series_index)] if task.series_count > 1 else []
            self._summary = task.state.completed_count, summary
        return Frame(
            EXAMPLE_DESCRIPTION if task.is_example else INSTRUCTIONS,
            METHOD_SUMMARY,
            main_views + views.weight_views,
            self._summary[1],
            [views.forecast_table, *self._table_preview],
            task.get_status(),
        )

    def build_charts(self) -> Sequence[View]:
        """Return the forecast of each of the first series, without the page's experiment on the weights."""
        series_count = min(self.task.state.completed_count, MAX_PLOTTED_SERIES)
        return [
            SeriesCharts(self.task, index).build_forecast_chart(None, None) for index in range(series_count)
        ]

    def build_report(self) -> Sequence[View]:
        task = self.task
        table = (
            report.build_series_table(task) if task.series_count > 1 else report.build_forecast_table(task)
        )
        notes = [Paragraph("\n".join(task.table.notes), "quiet")] if task.table.notes else []
        return [*report.build_summary(task), *notes, table]

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "action" and event.name.startswith(report.SERIES_ACTION_PREFIX):
            names = self.task.dataset.series_names[
                int(event.name.removeprefix(report.SERIES_ACTION_PREFIX)) :
            ]
            return {"series": names[0]} if names else None
        if event.kind not in ("down", "move"):
            return None
        if event.name == FORECAST_FIGURE_ID:
            task = self._interactive_task
            return {"rewind": SeriesCharts(task, task.get_selected_index()).find_rewind(event.x)}
        return {event.name: round(min(1.0, max(0.0, event.x)), 2)} if event.name in WEIGHT_NAMES else None

    def on_settings_changed(self, names: Collection[str]) -> None:
        self._series_views = self._summary = None

    def get_choices(self) -> Mapping[str, Sequence[str]]:
        columns = self.task.table.columns
        return {
            "y": [column.name for column in columns if column.kind == "number"],
            "time": self.task.table.names,
            "by": [column.name for column in columns if column.kind != "date"],
            "series": self.task.dataset.series_names if self.task.settings.by else [],
        }

    def get_hidden_settings(self) -> Collection[str]:
        return () if self.task.settings.by else ("series",)

    def _build_series_views(self, series_index: int) -> SeriesViews:
        task = self._interactive_task
        charts, experiment = SeriesCharts(task, series_index), task.get_experiment(series_index)
        weight_views: list[View] = []
        fit = manual_forecast = None
        if experiment:
            fractions = experiment.resolve_fractions(task.settings)
            fit = experiment.evaluate(fractions)
            for name, fraction in fractions.items():
                curve = experiment.compute_cost_curve(fractions, name)
                weight_views.append(build_cost_chart(name, curve, fraction, fit, 12 // len(fractions)))
            cost, best_cost = (
                format_cost(item.loss**0.5, fit.smoother.multiplicative)
                for item in (fit, experiment.best_fit)
            )
            if fractions == experiment.best_fractions:
                weight_views.append(
                    Paragraph(
                        f"The search found these weights, which cost {cost}. Drag a bead to try your own."
                    )
                )
            else:
                manual_forecast = fit.smoother.forecast(task.horizon)[0]
                text = f"Your weights cost {cost}; the search's cost {best_cost}. They change only the dashed forecast."
                button = Button("Use the search's weights", changes=dict.fromkeys(WEIGHT_NAMES, ""))
                weight_views += [Paragraph(text, span=8), ButtonRow([button], span=4)]
        rewound = task.compute_rewound_forecast(series_index)
        forecast_views: list[View] = [charts.build_forecast_chart(rewound, manual_forecast)]
        if rewound:
            button = Button("Back to today", changes={"rewind": 0})
            forecast_views += [
                Paragraph(self._describe_rewind(rewound, len(charts.values)), span=8),
                ButtonRow([button], span=4),
            ]
        return SeriesViews(
            charts, forecast_views, weight_views, fit, report.build_forecast_table(task, series_index)
        )

    def _describe_rewind(self, rewound: RewoundForecast, value_count: int) -> str:
        when = f"From {report.format_periods(self.task, value_count - rewound.origin)} ago"
        if np.isnan(rewound.error):
            return f"{when}, there is no known value to compare the forecast with."
        error, baseline_error = format_number(rewound.error, 3), format_number(rewound.baseline_error, 3)
        baseline_name = report.get_baseline_name(self.task)
        return f"{when}, the forecast missed by {error} on average; repeating {baseline_name} missed by {baseline_error}."
