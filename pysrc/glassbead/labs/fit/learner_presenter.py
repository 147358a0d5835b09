"""The presenter of a tree, boosted trees or a network."""

from collections.abc import Collection
from dataclasses import replace

from glassbead.formatting import format_count, format_list
from glassbead.labs.fit.presenter import FitPresenter
from glassbead.model_selection.learner_specs import LEARNER_SPECS
from glassbead.tasks.fit.learner import LearnerTask
from glassbead.views import Paragraph, View

MAX_THROTTLED_ROWS = 1000


class LearnerPresenter(FitPresenter[LearnerTask]):
    def __init__(self, task: LearnerTask) -> None:
        super().__init__(task)
        self.steps_per_second = 30.0 if task.dataset.row_count <= MAX_THROTTLED_ROWS else None

    def _get_applicable_settings(self) -> Collection[str]:
        return ["x", "model", "rounds", "layers" if self.task.settings.model == "network" else "depth"]

    def _get_method_summary(self) -> tuple[str, str]:
        return LEARNER_SPECS[self.task.settings.model].descriptions

    def _get_description(self) -> str:
        return (
            "This model needs no formula: it finds bends and interactions by itself. It can also learn the "
            "noise, so it stops when the cost on held-out rows no longer falls. Compare its miss with the "
            "linear model's."
        )

    def _build_interpretation(self) -> list[View]:
        task = self.task
        if not task.done:
            return [Paragraph("Still learning: this is the best so far.")]
        learner_spec = LEARNER_SPECS[task.settings.model]
        input_names = format_list([column.name for column in task.dataset.input_columns])
        rounds = format_count(task.state.best_candidate.best_round, learner_spec.round_noun)
        return [
            Paragraph(
                f"{learner_spec.descriptions[0].capitalize()} predicts {task.dataset.target.name} from {input_names}, "
                f"after {rounds}. It has no equation, and it is not to be trusted outside the range of these "
                "rows."
            )
        ]

    def _build_main_views(self) -> list[View]:
        from glassbead.labs.fit.charts import SIDE_ASPECT
        from glassbead.labs.loss_chart import build_loss_chart

        fit_chart = self._charts.build_fit_chart(self.task.get_current_model(), show_interval=self.task.done)
        return [fit_chart, replace(build_loss_chart(self.task.state, 5), aspect=SIDE_ASPECT)]

    def _build_detail_views(self) -> list[View]:
        return self._build_wide_residual_views()
