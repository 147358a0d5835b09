"""The presenter for the command and the Python calls, which imports charts only on request."""

from collections.abc import Sequence
from typing import Any

from glassbead.labs.agent.report import build_evaluation_summary, build_training_summary, describe_method
from glassbead.labs.base import Presenter
from glassbead.views import Frame, View


class ReportPresenter(Presenter[Any]):
    def render_frame(self) -> Frame:
        return Frame("", describe_method(self.task.environment.spaces), [], self.build_report())

    def build_charts(self) -> Sequence[View]:
        from glassbead.labs.agent.charts import build_learning_curve
        from glassbead.labs.episode_chart import build_episode_chart

        if self.task.settings.mode == "train":
            return [build_learning_curve(self.task.trainer)]
        return [build_episode_chart(self.task.evaluation.scores, "episode", "score")]

    def build_report(self) -> Sequence[View]:
        is_training = self.task.settings.mode == "train"
        return build_training_summary(self.task) if is_training else build_evaluation_summary(self.task)
