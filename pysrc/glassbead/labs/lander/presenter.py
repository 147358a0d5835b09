"""The presenters for the command and the Python calls, which import charts only on request."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glassbead.labs.base import Presenter
from glassbead.labs.lander.report import (
    METHOD_SUMMARY,
    build_episode_table,
    build_evaluation_summary,
    build_training_summary,
)
from glassbead.tasks.lander.evaluation import EvaluationTask
from glassbead.views import Frame, View

if TYPE_CHECKING:
    from glassbead.tasks.lander.training import TrainingTask


class EvaluationPresenter(Presenter[EvaluationTask]):
    def render_frame(self) -> Frame:
        return Frame("", METHOD_SUMMARY, [], self.build_report())

    def build_charts(self) -> Sequence[View]:
        from glassbead.labs.episode_chart import build_episode_chart

        return [build_episode_chart([result.score for result in self.task.state.results], "episode", "score")]

    def build_report(self) -> Sequence[View]:
        return [*build_episode_table(self.task), *build_evaluation_summary(self.task)]


class TrainingPresenter(Presenter[Any]):
    task: TrainingTask  # imported only for typing, so that `lander fly` does not load the trainer

    def render_frame(self) -> Frame:
        return Frame("", METHOD_SUMMARY, [], self.build_report())

    def build_charts(self) -> Sequence[View]:
        from glassbead.labs.lander.charts import build_score_chart

        return [build_score_chart(self.task.trainer.scores, {}, title="Scores")]

    def build_report(self) -> Sequence[View]:
        return build_training_summary(self.task.trainer)
