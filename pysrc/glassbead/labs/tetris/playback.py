"""The Watch tab: the board, the ranked moves, and the terms of the selected move's score."""

from collections.abc import Collection

import numpy as np

from glassbead.engines.tetris.board import WIDTH
from glassbead.engines.tetris.features import MOVE_FEATURES
from glassbead.engines.tetris.pieces import PIECE_NAMES
from glassbead.formatting import format_count, format_number
from glassbead.labs.base import Event
from glassbead.labs.tetris import board_view
from glassbead.labs.tetris.feature_editor import build_feature_editor, handle_editor_event
from glassbead.labs.tetris.feature_marks import draw_feature
from glassbead.labs.tetris.presenter import BotPresenter
from glassbead.labs.tetris.report import (
    FEATURE_DESCRIPTIONS,
    build_benchmark_paragraph,
    get_bot_name,
    get_feature_label,
    get_method_summary,
)
from glassbead.tasks.tetris.playback import ROTATION_NAMES, PlaybackTask
from glassbead.views import BarList, Changes, Frame, Group, Metric, MetricRow, Scene, TableView, View
from glassbead.views.marks import Circles, Label, Mark

TOP_MOVE_COUNT = 4
NO_MOVE = -1


class PlaybackPresenter(BotPresenter[PlaybackTask]):
    """A clicked move stays selected for one turn. A hovered move or feature overrides a clicked one."""

    steps_per_second = 3.0

    def __init__(self, task: PlaybackTask) -> None:
        super().__init__(task)
        self._feature_editor = build_feature_editor(task)
        self._clear_selection()

    def _clear_selection(self) -> None:
        self._clicked_move = NO_MOVE
        self._clicked_turn = -1
        self._clicked_feature = ""
        self._hovered_action = ""

    def on_settings_changed(self, names: Collection[str]) -> None:
        super().on_settings_changed(names)
        self._feature_editor = build_feature_editor(self.task)
        if "weights" in names or "height" in names:
            self._clear_selection()

    def on_activated(self) -> None:
        self._clear_selection()

    def handle_event(self, event: Event) -> Changes | None:
        action, _, argument = event.name.partition(":")
        if event.kind == "point":
            self._hovered_action = event.name
        elif event.kind == "down":
            self._select_move(self._find_next_move_in_column(min(max(int(event.x), 0), WIDTH - 1)))
        elif action == "move":
            self._select_move(int(argument))
        elif action == "feature":
            self._clicked_feature = "" if argument == self._clicked_feature else argument
            self._hovered_action = ""
        else:
            return handle_editor_event(self.task, event)
        return None

    def _select_move(self, move: int) -> None:
        self._clicked_move = move
        self._clicked_turn = self.task.state.game.turn

    def _find_next_move_in_column(self, column: int) -> int:
        """Cycle through the moves that occupy `column`, in rank order, starting after the selected move."""
        state = self.task.state
        moves = [
            move
            for move in state.move_scores.rank_moves()
            if any(x == column for _, x in state.game.get_piece_cells(move))
        ]
        selected_move = self._get_selected_move()
        if selected_move in moves:
            return moves[(moves.index(selected_move) + 1) % len(moves)]
        return moves[0] if moves else NO_MOVE

    def _get_selected_move(self) -> int:
        state = self.task.state
        action, _, argument = self._hovered_action.partition(":")
        if action == "move":
            move = int(argument)
        else:
            move = self._clicked_move if self._clicked_turn == state.game.turn else NO_MOVE
        return move if move in state.move_scores.rank_moves() else state.move_scores.best_move

    def _get_selected_feature(self) -> str:
        action, _, argument = self._hovered_action.partition(":")
        name = argument if action == "feature" else self._clicked_feature
        return name if name in self.task.bot.weights else ""

    def render_frame(self) -> Frame:
        game = self.task.state.game
        ranked_moves = self.task.state.move_scores.rank_moves()
        move = self._get_selected_move()
        feature_name = self._get_selected_feature()
        explanation = [
            self._build_score_bars(move, feature_name, ranked_moves),
            self._build_move_table(ranked_moves[:TOP_MOVE_COUNT], move, min_row_count=TOP_MOVE_COUNT),
        ]
        full_table = self._build_move_table(ranked_moves, move)
        return Frame(
            "The bot tries every drop, scores each as a sum of weight × feature, and takes the best. "
            "Point at a feature to see what it counts, or at a rival drop to see why it lost. "
            "Then press Run, and try the simple bot.",
            get_method_summary(self.task.bot),
            [self._build_board(move, feature_name, ranked_moves), Group(explanation, span=7)],
            self.build_report(),
            [
                Group([full_table], title="Every drop of this piece, ranked", collapsed=True),
                *self._feature_editor,
            ],
            f"Game {game.game_index + 1:,}, piece {game.turn + 1:,}",
        )

    def _build_board(self, move: int, feature_name: str, ranked_moves: list[int]) -> Scene:
        game = self.task.state.game
        marks = board_view.draw_background(game.height)
        note = "Press a column to see the drops there."
        alt = (
            f"The board after {format_count(game.turn, 'piece')} and {format_count(game.line_count, 'line')}."
        )
        if game.is_lost:
            marks += board_view.draw_stack(game, 0.5) + board_view.draw_game_over(game)
        elif feature_name:
            marks += self._draw_feature(move, feature_name)
            note = f"{get_feature_label(feature_name)}. {FEATURE_DESCRIPTIONS[feature_name]}"
            if feature_name not in MOVE_FEATURES and game.get_cleared_line_count(move):
                note += " Full rows go first."
        else:
            marks += self._draw_move(move, rank=ranked_moves.index(move) + 1)
            alt += f" The {PIECE_NAMES[game.piece]} piece is shown landing in column {move % WIDTH + 1}."
        extent = board_view.get_board_extent(game.height)
        return Scene(marks, extent, alt=alt, note=note, id="board", interaction="click", span=5)

    def _draw_move(self, move: int, rank: int) -> list[Mark]:
        game = self.task.state.game
        marks = board_view.draw_stack(game) + board_view.draw_ghost_piece(game, move)
        if game.get_landing_row(move) > 4:  # the falling piece cannot overlap the ghost piece
            colour = board_view.PIECE_COLOURS[game.piece]
            marks.append(board_view.draw_cells(game.get_piece_cells(move, top_row=0), colour))
        y, x = np.mean(game.get_piece_cells(move), axis=0) + 0.5
        marks.append(Circles(x, y, 0.42, colour="ink"))
        marks.append(Label(x, y, str(rank), height=0.55, bold=True, colour="paper"))
        return marks

    def _draw_feature(self, move: int, feature_name: str) -> list[Mark]:
        """Draw a move feature on the board before line clears, and any other feature on the afterstate."""
        game = self.task.state.game
        if feature_name in MOVE_FEATURES:
            marks = board_view.draw_stack(game, 0.3)
            marks.append(board_view.draw_cells(game.get_piece_cells(move), "ink", 0.7))
        else:
            marks = [board_view.draw_cells(np.argwhere(game.compute_next_grid(move)), "muted", 0.55)]
        return marks + draw_feature(feature_name, game.placements, move)

    def _build_move_table(self, moves: list[int], selected_move: int, min_row_count: int = 0) -> TableView:
        """List `moves` in order, padded to `min_row_count` rows to prevent layout shifts."""
        move_scores = self.task.state.move_scores
        used_lookahead = move_scores.used_lookahead
        column_count = 5 if self.task.bot.lookahead_width > 1 else 4
        rows = []
        for rank, move in enumerate(moves, 1):
            rotation, column = divmod(move, WIDTH)
            value = move_scores.values[move]
            score_text = f"{move_scores.scores[move]:,.1f}"
            value_text = f"{value:,.1f}" if used_lookahead and value > -np.inf else "–"
            rows.append(
                [str(rank), str(column + 1), ROTATION_NAMES[rotation], score_text, value_text][:column_count]
            )
        padding_count = max(0, min_row_count - len(moves))
        return TableView(
            ("Rank", "Column", "Turn", "Score", "Looking ahead")[:column_count],
            rows + [["–"] * column_count] * padding_count,
            title=f"The best drops of this {PIECE_NAMES[self.task.state.game.piece]}"
            if min_row_count
            else "",
            highlighted_rows=[moves.index(selected_move)] if selected_move in moves else (),
            actions=[f"move:{move}" for move in moves + [NO_MOVE] * padding_count],
        )

    def _build_score_bars(self, move: int, selected_feature: str, ranked_moves: list[int]) -> BarList:
        """Plot each term's difference from the best alternative move, since all moves share most of a score."""
        weights = self.task.bot.weights
        if ranked_moves:
            baseline_move = next((other for other in ranked_moves if other != move), move)
            values = self.task.compute_feature_values([move, baseline_move])
            score = self.task.state.move_scores.scores[move]
            title = f"Drop {ranked_moves.index(move) + 1} scores {score:,.1f}: the sum of weight × feature"
            baseline_rank = ranked_moves.index(baseline_move) + 1
            note = f"Bars show what it gains (right) or loses (left) against drop {baseline_rank}."
        else:
            values = {name: [0.0, 0.0] for name in weights}
            title, note = "No drop fits", ""
        differences = [weights[name] * (value - baseline) for name, (value, baseline) in values.items()]
        return BarList(
            [get_feature_label(name) for name in weights],
            differences,
            [
                f"{format_number(weights[name])} × {format_number(value)}"
                for name, (value, _) in values.items()
            ],
            colours=[_get_bar_colour(difference) for difference in differences],
            centred=True,
            title=title,
            note=note,
            highlighted_rows=[index for index, name in enumerate(weights) if name == selected_feature],
            actions=[f"feature:{name}" for name in weights],
        )

    def build_report(self) -> list[View]:
        state = self.task.state
        metrics = [
            Metric("Lines", f"{state.game.line_count:,}", f"from {format_count(state.game.turn, 'piece')}")
        ]
        if game_count := state.completed_game_count:
            mean_lines = format_number(state.total_line_count / game_count, 3)
            note = "lately " + ", ".join(f"{line_count:,}" for line_count in state.recent_line_counts)
            metrics.append(Metric(f"Mean of {format_count(game_count, 'game')}", mean_lines, note))
        return [MetricRow(metrics), build_benchmark_paragraph(get_bot_name(self.task))]


def _get_bar_colour(difference: float) -> str:
    if difference > 0:
        return "green"
    return "orange" if difference < 0 else "faint"
