"""The presenter for the command and the Python calls, which imports the page's charts only on request."""

from collections.abc import Sequence

from glassbead.labs.chance.report import ReportPresenter
from glassbead.tasks.chance.sampling import MarkovTask, SamplingTask
from glassbead.views import BarList, View, select_charts
from glassbead.views.marks import get_series_colour


class CommandPresenter(ReportPresenter[SamplingTask]):
    def build_charts(self) -> Sequence[View]:
        """The command samples in one batch, so a tally replaces the page's chart of convergence."""
        from glassbead.labs.chance.charts import MAX_VISIBLE_OUTCOMES, build_distribution_views
        from glassbead.labs.chance.presenter import MarkovPresenter

        task = self.task
        if isinstance(task, MarkovTask):
            return MarkovPresenter(task).build_charts()
        outcomes = task.model.distribution.find_top_outcomes(MAX_VISIBLE_OUTCOMES)
        tally = BarList(
            [task.model.outcomes[outcome] for outcome in outcomes],
            task.state.tallies[0].counts[outcomes].tolist(),
            colours=[get_series_colour(outcome) for outcome in outcomes],
            title="Times drawn",
        )
        return select_charts([*build_distribution_views(task, 0), tally])
