"""The presenter of the line that the user sets with sliders, with each squared error drawn as a square."""

import numpy as np

from glassbead.engines.regression.least_squares import FloatArray
from glassbead.formatting import format_number
from glassbead.labs.fit.charts import ERROR_COLOUR, MAIN_ASPECT
from glassbead.labs.fit.linear_presenter import SearchPresenter
from glassbead.tasks.fit.example import AGE_RANGE, HEIGHT_RANGE
from glassbead.tasks.fit.manual import ManualFitTask, RandomSearchBaseline
from glassbead.views import Paragraph, TableView, View
from glassbead.views.marks import Label, Mark, Rectangles

MAX_LABELLED_POINTS = 8  # with more points, the squares are not labelled with their areas


class ManualFitPresenter(SearchPresenter[ManualFitTask]):
    next_stage = "Next: try everything", "grid"
    search_steps_per_second = 12.0

    def _get_method_summary(self) -> tuple[str, str]:
        return self._get_model_name(), "you, with two sliders"

    def _get_description(self) -> str:
        return (
            "How tall will this child be at 14? Move the slope k and the intercept b to shrink the red "
            "squares, whose mean area is the cost. Then press Run, and see whether blind guessing beats "
            "you."
        )

    def _build_main_views(self) -> list[View]:
        model, charts = self.task.get_model(), self._charts
        baseline: RandomSearchBaseline = self.task.state.search
        ages, heights, predictions = charts.x_column.values, charts.targets, charts.predict_rows(model)
        errors = (predictions - heights).round(9)
        # Each square extends to the side of its error bar that the line does not cross.
        direction = 1 if self.task.settings.k >= 0 else -1
        widths = (
            errors
            * (AGE_RANGE[1] - AGE_RANGE[0])
            / (HEIGHT_RANGE[1] - HEIGHT_RANGE[0])
            / MAIN_ASPECT
            * direction
        )
        background: list[Mark] = [
            Rectangles(ages, heights, ages + widths, predictions, colour=ERROR_COLOUR, alpha=0.14)
        ]
        labels: list[Mark] = [
            Label(
                age + width / 2,
                height + error / 2,
                format_number(error**2, 3),
                13,
                bold=True,
                colour=ERROR_COLOUR,
            )
            for age, height, error, width in zip(ages, heights, errors, widths, strict=True)
            if len(ages) <= MAX_LABELLED_POINTS and abs(error) >= 5
        ]
        if baseline.evaluation_count:
            best_model = baseline.surface.create_model(baseline.best_point)
            background.append(charts.build_dashed_curve(best_model, "purple", "best blind guess"))
        if baseline.evaluation_count and not baseline.done:
            latest_model = baseline.surface.create_model(baseline.latest_point)
            background.insert(0, charts.build_dashed_curve(latest_model, "faint"))
        return [
            charts.build_fit_chart(model, background=background, foreground=labels),
            _build_error_table(ages, heights, predictions, errors),
        ]

    def _build_search_summary(self) -> list[View]:
        surface, point = self.task.get_best_point()
        baseline: RandomSearchBaseline = self.task.state.search
        loss, exact_metrics = float(surface.compute_loss(point)), self.task.exact_fit.metrics
        if loss <= exact_metrics.loss * 1.001 + 1e-9:
            summary = "No line does better than yours."
        elif loss < exact_metrics.target_variance:
            min_loss = format_number(exact_metrics.snap_to_zero(exact_metrics.loss))
            summary = f"Your line beats guessing the mean. The best line costs {min_loss}."
        else:
            summary = "Your line does worse than ignoring age and guessing the mean height."
        if baseline.evaluation_count:
            baseline_loss = float(surface.compute_loss(baseline.best_point))
            comparison = "You are ahead." if loss < baseline_loss else "It is ahead of you."
            summary += (
                f" The best of {self.task.get_status()} costs {format_number(baseline_loss)}. {comparison}"
            )
        return [Paragraph(summary)]


def _build_error_table(
    ages: FloatArray, heights: FloatArray, predictions: FloatArray, errors: FloatArray
) -> TableView:
    rows: list[list[str | float | None]] = [
        [
            ages[index],
            heights[index],
            round(predictions[index], 9),
            _format_signed(errors[index]),
            errors[index] ** 2,
        ]
        for index in np.argsort(ages)
    ]
    rows.append(["mean", None, None, None, (errors**2).mean()])
    return TableView(
        ["age", "height", "line", "error", "error²"],
        rows,
        "Squaring makes every error count, and big ones count most. The mean of the squares is the cost.",
        highlighted_rows=[len(rows) - 1],
        title="The cost, worked out",
        span=5,
    )


def _format_signed(value: float) -> str:
    return f"{'+' if value > 0 else '−' if value < 0 else ''}{format_number(abs(value), 3)}"
