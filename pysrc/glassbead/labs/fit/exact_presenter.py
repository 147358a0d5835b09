"""The presenter of the exact least-squares fit."""

from typing import Any

from glassbead.formatting import format_number
from glassbead.labs.fit.linear_presenter import LinearPresenter
from glassbead.labs.fit.report import build_importance_bars
from glassbead.tasks.fit.linear import LeastSquaresTask
from glassbead.views import Button, ButtonRow, Code, Paragraph, View


class LeastSquaresPresenter(LinearPresenter[LeastSquaresTask]):
    def _get_result_cache_key(self) -> Any:
        return None

    def _get_method_summary(self) -> tuple[str, str]:
        return self._get_model_name(), "algebra: go straight to where the cost is level"

    def _get_description(self) -> str:
        if not self.task.is_example:
            return (
                "This is the best fit to all your rows, found by algebra. If the residuals still have a "
                "pattern in them, raise the degree or try another model, and see whether the miss on "
                "held-out rows falls."
            )
        if self.task.settings.degree > 1:
            return (
                "A higher degree lets the curve bend, so its cost can only fall. That does not make it a "
                "better guide to age 14: nudge one point, and see how far the prediction swings."
            )
        return (
            "At the bottom of the bowl the ground is level, so both gradients are zero. That is two "
            "equations, and algebra solves them with no search at all. Drag a point, and the best line "
            "follows at once."
        )

    def _build_main_views(self) -> list[View]:
        task, charts, cache = self.task, self._charts, self._cache
        model = task.get_model()
        demo_model = task.state.search.create_current_model() if task.state.search else None
        if charts.is_univariate:
            overlay = (
                [charts.build_dashed_curve(demo_model, "purple", "descent, learning")] if demo_model else []
            )
            fit_chart = cache.get_or_compute(
                "fit_chart",
                (model, demo_model),
                lambda: charts.build_fit_chart(model, show_interval=True, foreground=overlay),
            )
        else:
            displayed_model = demo_model or model
            fit_chart = cache.get_or_compute(
                "fit_chart", displayed_model, lambda: charts.build_fit_chart(displayed_model)
            )
        if task.is_example and task.is_straight_line:
            return [fit_chart, self._build_derivation()]
        return [
            fit_chart,
            cache.get_or_compute("residuals", model, lambda: charts.build_residual_chart(model)),
        ]

    def _build_derivation(self) -> Code:
        x, y = self.task.dataset.input_columns[0].values, self.task.dataset.target.values
        mean_x, mean_y = x.mean(), y.mean()
        covariance, variance = ((x - mean_x) * (y - mean_y)).mean(), x.var()
        intercept, slope = self.task.get_model().get_display_coefficients().tolist()
        lines = [
            "error = k·x + b − y",
            "",
            "Level along b and along k:",
            "  mean(error)     = 0",
            "  mean(error · x) = 0",
            "",
            f"With mx = mean(x) = {format_number(mean_x)}",
            f" and my = mean(y) = {format_number(mean_y)},",
            "",
            "k = mean((x − mx)(y − my))",
            "    / mean((x − mx)²)",
            f"  = {format_number(covariance)} / {format_number(variance)} = {format_number(slope)}",
            "",
            f"b = my − k·mx = {format_number(intercept)}",
        ]
        return Code("\n".join(lines), title="The algebra", span=5)

    def _build_detail_views(self) -> list[View]:
        if self.task.is_example and self.task.is_straight_line:
            return self._build_wide_residual_views()
        model, sample_table = self.task.get_model(), self.task.dataset.sample_table
        if len(model.features) == 1:
            return []
        return [
            self._cache.get_or_compute(
                "importance", model, lambda: build_importance_bars(model, sample_table, 8)
            )
        ]

    def _build_interpretation(self) -> list[View]:
        views = [self._build_effect_summary()]
        if self.task.get_model().uncertainty.degrees_of_freedom < 1:
            warning = (
                "There are as many parameters as rows, so a perfect fit is certain and proves nothing. "
                "No row can be held out to test it."
            )
            views.append(Paragraph(warning, "warn"))
        return views

    def _build_result_views(self) -> list[View]:
        views = super()._build_result_views()
        if self.is_tutorial and self.task.is_straight_line:
            equation, effect_summary = views[:2]
            views = [self._build_line_summary(), equation, effect_summary, self._build_validation_summary()]
            if self.task.dataset.row_count == 4:
                views.append(ButtonRow([Button("Try a curve through every point", changes={"degree": 3})]))
        elif self.is_tutorial and self.task.settings.degree > 1:
            views.append(ButtonRow([Button("Back to a straight line", changes={"degree": 1})]))
        return views

    def _build_validation_summary(self) -> Paragraph:
        metrics = self.task.get_metrics()
        if not metrics.test_row_count:
            return Paragraph("Add a third point, and some can be held out to test the line.", "quiet")
        rmse, baseline_rmse = (
            format_number(metrics.snap_to_zero(loss) ** 0.5, 3)
            for loss in (metrics.test_loss, metrics.test_baseline_loss)
        )
        return Paragraph(
            f"On points held out of the fit, the line typically misses by {rmse} cm, and always guessing the "
            f"mean misses by {baseline_rmse} cm. Now open a table of your own."
        )
