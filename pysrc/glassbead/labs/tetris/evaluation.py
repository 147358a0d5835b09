"""The Rate tab, and the report of `tetris rate`."""

import math
from collections.abc import Collection

from glassbead.formatting import format_percent
from glassbead.labs.base import Event
from glassbead.labs.tetris.feature_editor import build_feature_editor, handle_editor_event
from glassbead.labs.tetris.presenter import BotPresenter
from glassbead.labs.tetris.report import LOOKAHEAD_CAVEAT, RECORD_SENTENCE, get_bot_name, get_method_summary
from glassbead.tasks.tetris.evaluation import STANDARD_HEIGHT, EvaluationTask
from glassbead.tasks.tetris.formatting import format_estimate
from glassbead.views import Changes, Frame, Metric, MetricRow, Paragraph, View


class EvaluationPresenter(BotPresenter[EvaluationTask]):
    steps_per_second = None
    autorun = True

    def __init__(self, task: EvaluationTask) -> None:
        super().__init__(task)
        self._feature_editor = build_feature_editor(task)

    def on_settings_changed(self, names: Collection[str]) -> None:
        super().on_settings_changed(names)
        self._feature_editor = build_feature_editor(self.task)
        self.autorun = True

    def on_activated(self) -> None:
        self.autorun = True

    def handle_event(self, event: Event) -> Changes | None:
        return handle_editor_event(self.task, event)

    def render_frame(self) -> Frame:
        from glassbead.labs.tetris.charts import build_estimator_views

        return Frame(
            "A good bot's game is too long to play, so its length is estimated. "
            "Boards in trouble are copied and share their chance, so the rare road to a loss is travelled "
            "all the time. Try a shorter board, or another bot.",
            get_method_summary(self.task.bot),
            build_estimator_views(self.task.state),
            self.build_report(),
            self._feature_editor,
            self.task.get_status().capitalize(),
        )

    def build_report(self) -> list[View]:
        task = self.task
        mean_lines, lower_bound, upper_bound = task.state.estimate_mean_lines()
        if math.isnan(mean_lines):
            if task.done:
                return [Paragraph("There is no estimate: no board was lost. Raise the budget.", "warn")]
            progress = format_percent(task.get_progress())
            return [Paragraph(f"No estimate yet: the boards are still settling. {progress} is played.")]
        metrics = [
            Metric("Estimated lines a game", format_estimate(mean_lines), "" if task.done else "so far"),
            Metric("95% interval", f"{format_estimate(lower_bound)} to {format_estimate(upper_bound)}"),
        ]
        height = task.settings.height
        text = (
            f"This is an estimate for {get_bot_name(task)} on 10 × {height}, "
            f"from {task.state.piece_count:,} pieces."
        )
        if upper_bound > 3 * lower_bound and task.done:
            text += " A larger budget would narrow it."
        if height == STANDARD_HEIGHT:
            text += f" {RECORD_SENTENCE}"
            if task.bot.lookahead_width > 1:
                text += f" This bot {LOOKAHEAD_CAVEAT}."
        return [MetricRow(metrics), Paragraph(text)]
