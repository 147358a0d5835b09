"""The presenter of the grid search."""

from collections.abc import Collection

from glassbead.formatting import format_number
from glassbead.labs.fit.linear_presenter import SearchPresenter
from glassbead.labs.fit.report import build_importance_bars
from glassbead.tasks.fit.optimisers import ZoomingGridSearch
from glassbead.tasks.fit.search import GridSearchTask
from glassbead.views import Button, ButtonRow, Paragraph, View


class GridSearchPresenter(SearchPresenter[GridSearchTask]):
    next_stage = "Next: roll the bead", "descent"
    search_steps_per_second = 25.0

    @property
    def _search(self) -> ZoomingGridSearch:
        search: ZoomingGridSearch = self.task.state.search
        return search

    def on_settings_changed(self, names: Collection[str]) -> None:
        super().on_settings_changed(names)
        while "points" in names and not self.task.done:  # so that the result follows a dragged point
            self.task.step()

    def _get_applicable_settings(self) -> Collection[str]:
        return {*super()._get_applicable_settings(), "grid"}

    def _get_method_summary(self) -> tuple[str, str]:
        return self._get_model_name(), "try every point of a grid"

    def _get_description(self) -> str:
        if self.task.is_factorising or not self._search.is_integer_grid:
            return (
                "The computer tries every point of a grid, keeps the cheapest, and lays a finer grid round "
                "it. Nothing could be simpler, but each further parameter multiplies the work."
            )
        return (
            "A computer need not be clever. Press Run, and it tries every whole k and b from 1 to 100, "
            "which is 10,000 lines, and keeps the cheapest. The colour is strong where the cost is low: see "
            "how few of the tries were anywhere near."
        )

    def _build_main_views(self) -> list[View]:
        task, search, cache = self.task, self._search, self._cache
        model = task.get_model()
        if task.is_factorising or not task.is_straight_line:
            return [
                self._charts.build_fit_chart(model),
                build_importance_bars(model, task.dataset.sample_table, 5),
            ]
        from glassbead.labs.fit.loss_surface_charts import build_grid_chart, compute_grid_intensities

        intensities = cache.get_or_compute(
            "intensities", (search.surface, search.grid_count), lambda: compute_grid_intensities(search)
        )
        fit_chart = cache.get_or_compute(
            "fit_chart", model, lambda: self._charts.build_fit_chart(model, 6, 1.25)
        )
        return [fit_chart, build_grid_chart(search, intensities)]

    def _build_search_summary(self) -> list[View]:
        search = self._search
        if not search.evaluation_count:
            return [Paragraph("Nothing is tried yet. This is the first line of the grid.")]
        if not search.done:
            return [Paragraph(f"The best of {search.evaluation_count:,} tries so far.")]
        exact_metrics = self.task.exact_fit.metrics
        min_loss = format_number(exact_metrics.snap_to_zero(exact_metrics.loss))
        summary = f"The best of {search.evaluation_count:,} tries. The exact answer costs {min_loss}."
        if not search.is_integer_grid:
            return [Paragraph(summary)]
        if search.is_best_on_boundary:
            return [
                Paragraph(
                    f"{summary} This is on the grid's edge, so a better answer may lie outside it.", "warn"
                ),
                ButtonRow([Button("Fit the grid to the data", changes={"grid": "zoom"})]),
            ]
        limitation = "A grid cannot see between its points, and a third parameter would need a million."
        return [Paragraph(f"{summary} {limitation}")]
