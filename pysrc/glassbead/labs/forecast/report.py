"""Forecast's results as text, metrics and tables."""

from glassbead.formatting import format_count, format_list, format_number, format_percent
from glassbead.tasks.forecast.settings import METHOD_LABELS
from glassbead.tasks.forecast.task import ForecastTask
from glassbead.views import Metric, MetricRow, Paragraph, TableView, Tone, View

MAX_FORECAST_ROWS = 60
MAX_SERIES_ROWS = 30
SERIES_ACTION_PREFIX = "series:"


def format_periods(task: ForecastTask, count: int) -> str:
    """Format a number of periods: "12 months", "96 periods of 30 minutes"."""
    name = task.dataset.grid.get_name()
    return f"{format_count(count, 'period')} of {name}" if name[0].isdigit() else format_count(count, name)


def get_baseline_name(task: ForecastTask) -> str:
    period_count = task.dataset.values.shape[1]
    has_season = any(1 < period < period_count for period in task.dataset.seasonality.periods)
    return "last season" if has_season else "the last value"


def build_summary(task: ForecastTask, series_index: int = 0) -> list[View]:
    """Return the next value of one series, the backtest of them all, and the notes."""
    dataset, score = task.dataset, task.get_backtest()
    value, low, high = (
        format_number(float(array[0])) for array in task.get_series_result(series_index).forecast
    )
    subject = ", ".join(filter(None, [dataset.target_name, dataset.series_names[series_index]]))
    next_time = str(dataset.grid.format_times(dataset.next_index, 1)[0]).replace("T", " ")
    metrics = [Metric(f"{subject}, {next_time}", value, f"95% interval {low} to {high}")]
    baseline_name, warnings = get_baseline_name(task), []
    if score.origin_count:
        is_worse = score.error > score.baseline * (1 + 1e-9) + 1e-9 * abs(
            float(task.get_series_result(series_index).forecast.value[0])
        )
        scope = f"in {format_count(score.origin_count, 'backtest')} of {format_periods(task, score.horizon)}"
        scope += ", over all series" * (task.series_count > 1)
        tone: Tone = "warn" if is_worse else "good" if score.error < score.baseline else ""
        metrics += [
            Metric("Typical miss", format_number(score.error, 3), scope, tone),
            Metric(f"Repeating {baseline_name}", format_number(score.baseline, 3), "misses by this much"),
            Metric("Inside the interval", format_percent(score.coverage), "of the backtests' values"),
        ]
        if is_worse:
            warnings.append(
                f"In the backtests, repeating {baseline_name} did better. The series may have no steady trend "
                "to learn, or its pattern may have changed. The method Last season gives that forecast."
            )
        if score.horizon < task.horizon:
            warnings.append(
                f"The history is too short to test more than {format_periods(task, score.horizon)} ahead."
            )
    else:
        warnings.append("The history is too short for a backtest, so this forecast is untested.")
    views: list[View] = [MetricRow(metrics), Paragraph(_describe_model(task))]
    if warnings:
        views.append(Paragraph(" ".join(warnings), "warn"))
    if notes := task.get_notes():
        views.append(Paragraph("\n".join(notes), "quiet"))
    return views


def _describe_model(task: ForecastTask) -> str:
    period_count = task.dataset.values.shape[1]
    seasonality = task.dataset.seasonality.restrict_to_length(period_count)
    seasons = [f"every {format_periods(task, period)}" for period in seasonality.periods]
    seasons += ["every year"] * bool(seasonality.year_length)
    history = f"{METHOD_LABELS[task.get_method()]}, fitted to {format_periods(task, period_count)}"
    if task.series_count > 1:
        history += f" of {task.state.completed_count:,} series"
    return f"{history}, allowing for a pattern {format_list(seasons)}." if seasons else f"{history}."


def build_forecast_table(task: ForecastTask, series_index: int = 0) -> TableView:
    count = min(task.horizon, MAX_FORECAST_ROWS)
    times = task.dataset.grid.format_times(task.dataset.next_index, count)
    columns = [array[:count].tolist() for array in task.get_series_result(series_index).forecast]
    rows = [[str(time).replace("T", " "), *values] for time, *values in zip(times, *columns, strict=True)]
    note = f"The first {count} of {task.horizon:,}. The CSV has them all." if count < task.horizon else ""
    return TableView(["Time", "Forecast", "95% from", "to"], rows, note, title="The forecast")


def build_series_table(task: ForecastTask, selected_index: int | None = None) -> TableView:
    """Return a row for each of the first series. With `selected_index`, a click selects a row."""
    count = min(task.state.completed_count, MAX_SERIES_ROWS)
    rows: list[list[str | float | None]] = []
    for index, name in enumerate(task.dataset.series_names[:count]):
        result = task.get_series_result(index)
        rows.append(
            [
                name,
                float(result.forecast.value[0]),
                float(result.forecast.value.mean()),
                result.score.error,
                result.score.baseline,
            ]
        )
    return TableView(
        ["Series", "Next", "Mean ahead", "Typical miss", f"Repeating {get_baseline_name(task)}"],
        rows,
        f"The first {count} of {task.series_count:,}. The CSV has them all."
        if count < task.series_count
        else "",
        highlighted_rows=[] if selected_index is None else [selected_index],
        actions=[]
        if selected_index is None
        else [f"{SERIES_ACTION_PREFIX}{index}" for index in range(count)],
        title="Each series",
    )
