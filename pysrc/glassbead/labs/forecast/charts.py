"""The charts of one series: its forecast, a smoother's components, and the cost of each weight."""

import numpy as np

from glassbead.engines.forecasting.fitting import SmootherFit, SmoothingProblem
from glassbead.engines.forecasting.methods import Forecast
from glassbead.engines.forecasting.time_grid import DAY
from glassbead.formatting import format_number, format_percent
from glassbead.kernels.runtime import Float64Array
from glassbead.tasks.forecast.interactive import CURVE_POSITIONS, MAX_REPLAY_STEPS, RewoundForecast
from glassbead.tasks.forecast.task import ForecastTask
from glassbead.views import Axis, Chart, Paragraph, View
from glassbead.views.marks import Label, Line, Mark, Points, Polygon, Segments

FORECAST_FIGURE_ID = "forecast"
MIN_VISIBLE_COUNT = 150
WEIGHT_STYLES = {"alpha": ("Level", "blue"), "beta": ("Trend", "green"), "gamma": ("Season", "purple")}


class SeriesCharts:
    """`x` has the position of each of the series' values, and then of each forecast period."""

    def __init__(self, task: ForecastTask, series_index: int) -> None:
        dataset = task.dataset
        self.values = dataset.get_series(series_index)
        self.forecast = task.get_series_result(series_index).forecast
        self.outlier_indices = np.array(task.get_series_result(series_index).outlier_indices, np.intp)
        self.title = ", ".join(filter(None, [dataset.target_name, dataset.series_names[series_index]]))
        count = len(self.values)
        self.is_date = dataset.grid.unit != "count"
        self.x = dataset.grid.to_times(dataset.next_index - count, count + task.horizon) / (
            DAY if self.is_date else 1
        )
        seasonality = dataset.seasonality.restrict_to_length(count)
        self._longest_period = max(seasonality.periods, default=1)
        self.first_visible = max(
            0, count - max(MIN_VISIBLE_COUNT, 3 * self._longest_period, 4 * task.horizon)
        )

    def find_rewind(self, x: float) -> int:
        """Return the number of values after the one that is nearest to `x`."""
        count = len(self.values)
        return count - 1 - max(1, int(np.abs(self.x[:count] - x).argmin()))

    def build_forecast_chart(self, rewound: RewoundForecast | None, manual: Float64Array | None) -> Chart:
        count = len(self.values)
        origin, forecast = (rewound.origin, rewound.forecast) if rewound else (count, self.forecast)
        start = min(self.first_visible, origin - 1)
        x, values = self.x[start:count], self.values[start:]
        past = slice(origin - start)
        marks = [
            *self._draw_band(origin, forecast),
            Line(x[past], values[past], colour="ink", width=1.5, label="Known"),
        ]
        is_isolated = (
            np.convolve(np.isnan(np.concatenate([[np.nan], values, [np.nan]])), [1, 0, 1], "valid") == 2
        )
        marks.append(Points(x[is_isolated], values[is_isolated], colour="ink", size=4))
        if rewound:
            later = slice(origin - start - 1, None)
            marks.append(Line(x[later], values[later], colour="orange", label="What happened"))
        marks.append(self._draw_ahead(origin, forecast.value, Line([], [], width=2.5, label="Forecast")))
        if manual is not None and not rewound:
            marks.append(
                self._draw_ahead(
                    count, manual, Line([], [], colour="pink", dash=True, label="With your weights")
                )
            )
        if len(outliers := self.outlier_indices[self.outlier_indices >= start]):
            marks.append(
                Points(self.x[outliers], self.values[outliers], colour="red", hollow=True, label="Outlier")
            )
        extremes = np.concatenate([values, self.forecast.low, self.forecast.high])
        bottom, top, today = float(np.nanmin(extremes)), float(np.nanmax(extremes)), float(self.x[origin - 1])
        top += 0.08 * (top - bottom)
        marks += [
            Segments(today, bottom, today, top, colour="muted", dash=True),
            Points(today, top, shape="bead", colour="orange", size=16),
            Label(today, top, "today    ", anchor="right"),
        ]
        first, last = (format_number(float(forecast.value[index])) for index in (0, -1))
        return Chart(
            marks,
            Axis(low=float(x[0]), high=float(self.x[-1]), is_date=self.is_date),
            Axis(),
            aspect=2.5,
            title=self.title,
            alt=f"The history of {self.title}, and a forecast that runs from {first} to {last}, with its interval.",
            note="Drag today into the past: the forecast then uses only what was known.",
            id=FORECAST_FIGURE_ID,
            interaction="drag",
        )

    def _draw_band(self, origin: int, forecast: Forecast) -> list[Mark]:
        x = self.x[origin : origin + len(forecast.value)]
        if len(x) == 1:
            return [Segments(x, forecast.low, x, forecast.high, width=8, alpha=0.3, label="95% interval")]
        outline = np.concatenate([x, x[::-1]]), np.concatenate([forecast.low, forecast.high[::-1]])
        return [Polygon(*outline, alpha=0.2, label="95% interval")]

    def _draw_ahead(self, origin: int, values: Float64Array, line: Line) -> Line:
        line.x, line.y = (
            self.x[origin - 1 : origin + len(values)],
            np.concatenate([self.values[origin - 1 : origin], values]),
        )
        return line

    def build_component_views(
        self, problem: SmoothingProblem, fit: SmootherFit, progress: float
    ) -> list[View]:
        """Return the level, trend and season, in bold up to the fraction `progress` of the replay."""
        count = min(len(fit.trace), max(MAX_REPLAY_STEPS, 2 * self._longest_period))
        x, trace, values = self.x[: len(self.values)][-count:], fit.trace[-count:], problem.values[-count:]
        cursor = max(1, round(progress * count))
        adjusted = values / trace[:, 3] if problem.multiplicative else values - trace[:, 3]
        views: list[View] = []
        columns = [1, 2, 3] if problem.periods[0] > 1 else [1, 2]
        for column, (name, colour) in zip(columns, WEIGHT_STYLES.values(), strict=False):
            y = trace[:, column]
            marks: list[Mark] = [
                *([Points(x, adjusted, colour="muted", size=3, alpha=0.6)] if column == 1 else []),
                Line(x, y, colour="faint", width=1),
                Line(x[:cursor], y[:cursor], colour=colour),
                Points(x[cursor - 1], y[cursor - 1], shape="bead", colour=colour, size=11),
            ]
            latest = "×" * (column == 3 and problem.multiplicative) + format_number(float(y[cursor - 1]), 3)
            views.append(
                Chart(
                    marks,
                    Axis(is_date=self.is_date),
                    aspect=1.6,
                    title=f"{name}: {latest}",
                    alt=f"The {name.lower()} over time. It is now {latest}.",
                    span=12 // len(columns),
                )
            )
        return [
            *views,
            Paragraph(
                _describe_update(problem, float(values[cursor - 1]), float(trace[cursor - 1, 0])), "quiet"
            ),
        ]


def _describe_update(problem: SmoothingProblem, value: float, prediction: float) -> str:
    if np.isnan(value):
        return "This period has no usable value, so the smoother follows its own prediction."
    scope = "Apart from the yearly pattern, it" if problem.year_length else "It"
    direction = "up" if value > prediction else "down"
    comparison = f"expected {format_number(prediction)} and saw {format_number(value)}"
    return f"{scope} {comparison}, so each part moves {direction} by its share of the miss."


def format_cost(cost: float, multiplicative: bool) -> str:
    return format_percent(cost, 2) if multiplicative else format_number(cost)


def build_cost_chart(name: str, curve: Float64Array, fraction: float, fit: SmootherFit, span: int) -> Chart:
    """Return the cost along one weight, with a bead to drag."""
    label, colour = WEIGHT_STYLES[name]
    multiplicative, cost = fit.smoother.multiplicative, fit.loss**0.5
    scale = 100 if multiplicative else 1
    curve = np.minimum(curve, 5 * cost)
    return Chart(
        [
            Line(CURVE_POSITIONS, curve * scale, colour=colour),
            Points(fraction, cost * scale, shape="bead", colour="orange", size=16),
        ],
        Axis(low=-0.06, high=1.06),  # The margin fits the bead at either limit.
        Axis("cost, %" if multiplicative else "cost"),
        aspect=1.9,
        title=f"{label} weight: {fraction:.2f}",
        alt=f"The cost for each {label.lower()} weight. At {fraction:.2f} it is {format_cost(cost, multiplicative)}.",
        id=name,
        interaction="drag",
        span=span,
    )
