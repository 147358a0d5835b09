"""The presenter for the command and the Python calls, which imports the page's chart only on request."""

from collections.abc import Sequence

from glassbead.engines.text.ngrams import MAX_ORDER
from glassbead.labs.write.report import ReportPresenter
from glassbead.tasks.write.generation import GenerationTask
from glassbead.views import View


class CommandPresenter(ReportPresenter[GenerationTask]):
    def build_charts(self) -> Sequence[View]:
        from glassbead.labs.write.charts import build_overlap_chart

        estimates = {order: self.task.get_overlap_estimate(order) for order in range(1, MAX_ORDER + 1)}
        return [build_overlap_chart(self.task.model, estimates)]
