"""The Play it yourself tab: both boards, and the keyboard and pointer controls."""

from typing import Any

from glassbead.engines.tetris.board import WIDTH
from glassbead.engines.tetris.pieces import PIECE_NAMES
from glassbead.formatting import format_count, format_percent
from glassbead.labs.base import Event
from glassbead.labs.tetris import board_view
from glassbead.labs.tetris.presenter import BotPresenter
from glassbead.labs.tetris.report import get_method_summary
from glassbead.tasks.tetris.game import Game
from glassbead.tasks.tetris.versus import SPAWN_ROW_COUNT, MoveRanking, VersusTask
from glassbead.views import Changes, Frame, KeyBinding, Metric, MetricRow, Paragraph, Scene, View
from glassbead.views.marks import Label, Mark

KEY_BINDINGS = (
    KeyBinding("ArrowLeft", "Left"),
    KeyBinding("ArrowUp", "Turn"),
    KeyBinding("ArrowRight", "Right"),
    KeyBinding("ArrowDown", "Drop"),
    KeyBinding("h", "Hint"),
)


class VersusPresenter(BotPresenter[VersusTask]):
    steps_per_second = 3.0

    def handle_event(self, event: Event) -> Changes | None:
        if self.task.done:
            return None
        if event.kind == "press":
            self._handle_key(event.name)
        elif event.kind in ("down", "move"):
            state = self.task.state
            piece_width = len(state.shapes[state.rotation][0])
            self.task.shift_piece(round(event.x - piece_width / 2))
        return None

    def _handle_key(self, key: str) -> None:
        state = self.task.state
        match key:
            case "ArrowDown":
                self.task.drop_piece()
            case "ArrowUp":
                self.task.rotate_piece()
            case "ArrowLeft":
                self.task.shift_piece(state.column - 1)
            case "ArrowRight":
                self.task.shift_piece(state.column + 1)
            case "h":
                state.is_hint_requested = not state.is_hint_requested

    def render_frame(self) -> Frame:
        return Frame(
            "You and the bot get the same pieces, and neither sees the next. "
            "Use the arrow keys or the buttons, or drag across your board; H gives a hint. "
            "Take your time, or press Run to make the pieces fall.",
            get_method_summary(self.task.bot),
            [self._build_user_board(), self._build_bot_board()],
            self.build_report(),
            status=f"Piece {self.task.state.user_game.turn + 1:,}",
            key_bindings=KEY_BINDINGS,
        )

    def _build_user_board(self) -> Scene:
        state = self.task.state
        game = state.user_game
        marks = _draw_game(game)
        alt = f"Your board, with {format_count(game.line_count, 'line')} cleared."
        if not game.is_lost:
            colour = board_view.PIECE_COLOURS[game.piece]
            marks.append(board_view.draw_cells(game.get_piece_cells(state.move), colour, 0.25))
            marks.append(board_view.draw_cells(game.get_piece_cells(state.move, state.row), colour))
            alt += f" Your {PIECE_NAMES[game.piece]} piece is at {_format_move(state.move)}."
        if state.is_hint_requested:
            hint_cells = game.get_piece_cells(self.task.compute_hint())
            marks.append(board_view.draw_cells(hint_cells, "ink", outline_only=True))
        return _build_scene("You", game, marks, alt=alt, id="yours", interaction="drag")

    def _build_bot_board(self) -> Scene:
        game = self.task.state.bot_game
        alt = f"The bot's board, with {format_count(game.line_count, 'line')} cleared."
        return _build_scene("The bot", game, _draw_game(game), alt=alt)

    def build_report(self) -> list[View]:
        state = self.task.state
        game = state.user_game
        metrics = [
            Metric("Your lines", f"{game.line_count:,}"),
            Metric("The bot's lines", f"{state.bot_game.line_count:,}"),
            Metric(
                "Moves like the bot's",
                format_percent(state.matching_move_count / game.turn) if game.turn else "–",
            ),
        ]
        if game.is_lost:
            text = f"Game over after {format_count(game.turn, 'piece')}. Reset to try the same pieces again."
        elif state.is_hint_requested:
            text = f"Hint: drop it in the outline, at {_format_move(self.task.compute_hint())}."
        else:
            text = _format_ranking(state.last_ranking)
        return [MetricRow(metrics), Paragraph(text)]


def _format_ranking(ranking: MoveRanking | None) -> str:
    if ranking is None:
        return "Drop your first piece."
    if ranking.is_best:
        return "The bot would have made your last move too."
    return f"The bot ranked your last move {ranking.rank} of {ranking.valid_move_count}."


def _format_move(move: int) -> str:
    rotation, column = divmod(move, WIDTH)
    return f"column {column + 1} after {format_count(rotation, 'turn')}"


def _draw_game(game: Game) -> list[Mark]:
    marks = board_view.draw_background(game.height) + board_view.draw_stack(game)
    if game.is_lost:
        marks += board_view.draw_game_over(game)
    return marks


def _build_scene(player_name: str, game: Game, marks: list[Mark], **scene_options: Any) -> Scene:
    left, bottom, right, top = board_view.get_board_extent(game.height, SPAWN_ROW_COUNT)
    caption = Label(
        WIDTH / 2, bottom + 0.8, f"{player_name}: {format_count(game.line_count, 'line')}", size=14, bold=True
    )
    return Scene([*marks, caption], (left, bottom + 1.5, right, top), span=6, phone_span=6, **scene_options)
