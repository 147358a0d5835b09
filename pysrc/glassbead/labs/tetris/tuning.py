"""The Tune tab, and the report of `tetris tune`."""

from collections.abc import Collection

from glassbead.formatting import format_number
from glassbead.labs.base import Event
from glassbead.labs.tetris.feature_editor import (
    build_feature_toggles,
    create_bot_settings,
    handle_editor_event,
)
from glassbead.labs.tetris.presenter import BotPresenter
from glassbead.labs.tetris.report import build_weights_table, get_method_summary
from glassbead.tasks.tetris.settings import METHOD_LABELS
from glassbead.tasks.tetris.tuning import TuningTask
from glassbead.views import Button, ButtonRow, Changes, Frame, Metric, MetricRow, Paragraph, View


class TuningPresenter(BotPresenter[TuningTask]):
    steps_per_second = None
    autorun = True
    # Other tabs change these when they select a bot. Only this tab's toggles and Reset restart the search.
    ignored_settings = ("features", "weight", "file")

    def __init__(self, task: TuningTask) -> None:
        super().__init__(task)
        self._charts: list[View] = []
        self._chart_cache_key: object = None
        self._handed_over_changes: Changes = {}

    def on_settings_changed(self, names: Collection[str]) -> None:
        super().on_settings_changed(names)
        if "budget" in names:
            self.autorun = True

    def on_activated(self) -> None:
        self.autorun = True

    def hand_over_result(self) -> Changes:
        """Select each tuned bot once, so that a bot which the user selects afterwards stays selected."""
        if not self.task.has_model():
            return {}
        changes = create_bot_settings(self.task.state.compute_best_weights(), self.task.lookahead_width)
        previous_changes, self._handed_over_changes = self._handed_over_changes, changes
        return {} if changes["weight"] == previous_changes.get("weight") else changes

    def handle_event(self, event: Event) -> Changes | None:
        task = self.task
        if event.kind == "action" and event.name in ("play", "rate"):
            bot_settings = create_bot_settings(task.state.compute_best_weights(), task.lookahead_width)
            return {"mode": event.name, **bot_settings}
        changes = handle_editor_event(task, event)
        if changes:
            task.restart_with_features(task.settings.with_changes(changes))
            self.autorun = True
        return changes

    def render_frame(self) -> Frame:
        from glassbead.labs.tetris import charts

        task, tuner = self.task, self.task.state
        cache_key = (tuner.config, len(tuner.history))
        if cache_key != self._chart_cache_key:
            self._chart_cache_key = cache_key
            self._charts = [charts.build_population_chart(tuner), charts.build_score_chart(tuner)]
        main_views = list(self._charts)
        if not task.done:
            main_views.append(charts.build_candidate_thumbnails(tuner))
        result_views = self._build_summary()
        if tuner.history:
            result_views.append(ButtonRow([Button("Watch it play", "play"), Button("Rate it", "rate")]))
        return Frame(
            "Each dot is one weight of one candidate bot, chosen at first by pure chance. "
            "They practise on a short board, and the next generation gathers around those that last. "
            "Switch features off below to find which matter.",
            get_method_summary(task.bot, METHOD_LABELS[task.settings.method]),
            main_views,
            result_views,
            build_feature_toggles(task),
            task.format_generation(),
        )

    def build_report(self) -> list[View]:
        return [*self._build_summary(), build_weights_table(self.task.state.compute_best_weights())]

    def _build_summary(self) -> list[View]:
        tuner = self.task.state
        medians = tuner.compute_score_quantiles()
        if not len(medians):
            return [Paragraph("The first generation, whose weights are pure chance, is still at practice.")]
        metrics = MetricRow(
            [
                Metric(
                    "Lines a practice game",
                    format_number(medians[-1], 3),
                    f"from {format_number(medians[0], 2)} by chance",
                ),
                Metric("Pieces played", f"{tuner.piece_count:,}"),
            ]
        )
        if tuner.done and self.task.settings.method == "random":
            warning = "Random search never learns from a generation, so most of its candidates stay poor."
            return [metrics, Paragraph(warning, "warn")]
        if tuner.done and medians[-1] < 2 * medians[0] + 1:
            return [metrics, Paragraph("Little was learned. Try more features, or a larger budget.", "warn")]
        text = f"That is the median candidate on 10 × {tuner.config.height}"
        if tuner.config.s_z_piece_weight > 1:
            text += f", with S and Z {tuner.config.s_z_piece_weight} times as often"
        return [metrics, Paragraph(f"{text}. Rate it on the real game.")]
