"""The report of `tetris play`."""

import math

from glassbead.engines.tetris.board import WIDTH, decode_columns
from glassbead.engines.tetris.games import GameBatch
from glassbead.formatting import format_count, format_number
from glassbead.labs.tetris.presenter import BotPresenter
from glassbead.labs.tetris.report import build_weights_table, get_bot_name, get_method_summary
from glassbead.tasks.tetris.simulation import SimulationTask
from glassbead.views import BarList, Code, Frame, Metric, MetricRow, Paragraph, View


class SimulationPresenter(BotPresenter[SimulationTask]):
    def render_frame(self) -> Frame:
        summary = get_method_summary(self.task.bot)
        return Frame("Many games at once.", summary, [], self.build_report(), status=self.task.get_status())

    def build_charts(self) -> list[View]:
        from glassbead.labs.episode_chart import build_episode_chart

        weights = self.task.bot.weights
        return [
            build_episode_chart(self.task.state.line_counts.tolist(), "game", "lines", span=7),
            BarList(list(weights), list(weights.values()), centred=True, title="The weights", span=5),
        ]

    def build_report(self) -> list[View]:
        batch = self.task.state
        views: list[View] = [_build_metrics(batch), _build_summary(batch, get_bot_name(self.task))]
        if batch.game_count == 1 and len(batch.active_indices):
            views.append(Code(_format_board(batch)))
        return [*views, build_weights_table(self.task.bot.weights)]


def _build_metrics(batch: GameBatch) -> MetricRow:
    line_counts = batch.line_counts
    if batch.game_count == 1:
        metrics = [Metric("Lines", f"{line_counts[0]:,}")]
    else:
        note = ""
        if not len(batch.active_indices):
            note = f"standard error {format_number(line_counts.std(ddof=1) / math.sqrt(batch.game_count), 2)}"
        metrics = [
            Metric("Mean lines", format_number(line_counts.mean()), note),
            Metric("Least to most", f"{line_counts.min():,} to {line_counts.max():,}"),
        ]
    return MetricRow([*metrics, Metric("Pieces", f"{batch.piece_counts.sum():,}")])


def _build_summary(batch: GameBatch, bot_name: str) -> Paragraph:
    text = f"{format_count(batch.game_count, 'game')} by {bot_name} on 10 × {batch.height}"
    active_count = len(batch.active_indices)
    if not active_count:
        return Paragraph(f"{text}, played to the end.")
    verb = "was" if active_count == 1 else "were"
    subject = "It" if batch.game_count == 1 else f"{active_count:,} of them"
    return Paragraph(
        f"{text}. {subject} {verb} still going after {format_count(batch.turn, 'piece')}; "
        "`glassbead tetris rate` estimates the length of a whole game."
    )


def _format_board(batch: GameBatch) -> str:
    """Draw the first board's non-empty rows, below one empty row, with box-drawing characters."""
    grid = decode_columns(batch.boards[1:-1, 0], batch.height).tolist()
    rows = [[0] * WIDTH, *(row for row in grid if any(row))]
    lines = ["│" + "".join("██" if cell else "  " for cell in row) + "│" for row in rows]
    return "\n".join([*lines, "└" + "──" * WIDTH + "┘"])
