"""The presenter of a formula's fit."""

from collections.abc import Collection

from glassbead.formatting import format_count, format_list
from glassbead.labs.fit.presenter import FitPresenter
from glassbead.tasks.fit.formula import FormulaTask
from glassbead.views import Paragraph, View

ANIMATED_STEP_COUNT = 20  # the solver's later steps are unthrottled


class FormulaPresenter(FitPresenter[FormulaTask]):
    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        state = self.task.state
        is_animated = state.phase == "fit" and state.solver and state.solver.step_count < ANIMATED_STEP_COUNT
        return 12.0 if is_animated else None

    def _get_applicable_settings(self) -> Collection[str]:
        return ["start", "formula", *(["x"] if self.task.settings.x else [])]

    def _get_method_summary(self) -> tuple[str, str]:
        return "your formula", "Levenberg–Marquardt: solve the nearest linear problem, and repeat"

    def _get_description(self) -> str:
        return (
            "The names in your formula that are not columns are fitted. Its cost may have many valleys, so "
            "hundreds of starts are tried first. If the curve is not the one that you expected, give start "
            "values."
        )

    def _build_interpretation(self) -> list[View]:
        task = self.task
        if not task.done:
            return [
                Paragraph(
                    "Still searching: this is the best so far."
                    if task.has_model()
                    else "Looking for a start."
                )
            ]
        start = "the start values given" if task.has_all_start_values else "a start that it found"
        rows = format_count(task.dataset.row_count, "row")
        return [Paragraph(f"Fitted {format_list(task.parameter_names)} to {rows}, from {start}.")]

    def _build_main_views(self) -> list[View]:
        charts, model, is_done = self._charts, self.task.get_model(), self.task.done

        def build_charts() -> list[View]:
            fit_chart = charts.build_fit_chart(model, show_interval=is_done)
            return [fit_chart, charts.build_residual_chart(model)] if model else [fit_chart]

        return list(self._cache.get_or_compute("main_views", (model, is_done), build_charts))
