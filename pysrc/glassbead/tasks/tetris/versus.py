"""The Play it yourself tab: the user and the bot play separate boards with the same piece sequence."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from glassbead.engines.tetris.board import WIDTH
from glassbead.engines.tetris.pieces import SHAPES, Shape
from glassbead.serialization.archive import Archive
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.tetris.base import BotTask
from glassbead.tasks.tetris.game import Game
from glassbead.tasks.tetris.settings import TetrisSettings

SPAWN_ROW_COUNT = 4  # the rows above the board in which a piece spawns


class MoveRanking(NamedTuple):
    """The bot's ranking of a move by the user. `rank` starts at 1, and is None for an invalid move."""

    rank: int | None
    valid_move_count: int
    is_best: bool


@dataclass(eq=False)
class VersusState:
    """Both games, and the rotation, leftmost column and top row of the user's falling piece."""

    user_game: Game
    bot_game: Game
    rotation: int = 0
    column: int = 0
    row: int = 0
    is_hint_requested: bool = False
    matching_move_count: int = 0  # the user's moves that have the bot's best value
    last_ranking: MoveRanking | None = None

    @property
    def move(self) -> int:
        return self.rotation * WIDTH + self.column

    @property
    def shapes(self) -> list[Shape]:
        """The rotations of the user's piece."""
        return SHAPES[self.user_game.piece]


class VersusTask(BotTask):
    """A step moves the user's piece down one row. The bot moves whenever the user's piece lands."""

    checkpoint_kind = "tetris-duel"
    state: VersusState

    def __init__(self, settings: TetrisSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs, accept_code_file=False)
        self._reset_state()

    def apply_settings(self, changed_names: Collection[str]) -> None:
        """Start again for another preset or height. Other changes to the bot apply to the current game."""
        super().apply_settings(changed_names)
        if "weights" in changed_names or "height" in changed_names:
            self._reset_state()

    def _reset_state(self) -> None:
        settings = self.settings
        self.state = VersusState(
            user_game=Game.create_empty(settings.height, settings.seed),
            bot_game=Game.create_empty(settings.height, settings.seed),
        )
        self._reset_piece()

    @property
    def done(self) -> bool:
        return self.state.user_game.is_lost

    def step(self) -> None:
        if self.state.row < self.state.user_game.get_landing_row(self.state.move):
            self.state.row += 1
        else:
            self.drop_piece()

    def rotate_piece(self) -> None:
        self._move_piece((self.state.rotation + 1) % len(self.state.shapes), self.state.column)

    def shift_piece(self, target_column: int) -> None:
        """Move the piece toward `target_column` one column at a time, stopping at any collision."""
        state = self.state
        for _ in range(WIDTH):
            direction = (target_column > state.column) - (target_column < state.column)
            self._move_piece(state.rotation, state.column + direction)

    def drop_piece(self) -> None:
        """Hard-drop the user's piece, rank that move, and make the bot's move."""
        state = self.state
        move_scores = state.user_game.score_moves(self.bot)
        moves = move_scores.rank_moves()
        rank = moves.index(state.move) + 1 if state.move in moves else None
        is_best = rank is not None and bool(move_scores.values[state.move] == move_scores.values.max())
        state.last_ranking = MoveRanking(rank, len(moves), is_best)
        state.matching_move_count += is_best
        state.user_game.apply_move(state.move)
        if not state.bot_game.is_lost:
            state.bot_game.apply_move(state.bot_game.score_moves(self.bot).best_move)
        self._reset_piece()

    def compute_hint(self) -> int:
        """Return the bot's move on the user's board."""
        return self.state.user_game.score_moves(self.bot).best_move

    def _move_piece(self, rotation: int, column: int) -> None:
        """Set `rotation` and `column`, unless the piece is already below its landing row there."""
        state = self.state
        shape = state.shapes[rotation]
        column = min(max(column, 0), WIDTH - len(shape[0]))
        row = min(state.row, -len(shape)) if state.row < 0 else state.row
        if row <= state.user_game.get_landing_row(rotation * WIDTH + column):
            state.rotation, state.column, state.row = rotation, column, row

    def _reset_piece(self) -> None:
        state = self.state
        state.rotation = 0
        state.column = (WIDTH - len(state.shapes[0][0])) // 2
        state.row = -SPAWN_ROW_COUNT
        state.is_hint_requested = False

    def get_result(self) -> dict[str, Any]:
        user_game, bot_game = self.state.user_game, self.state.bot_game
        return {"lines": [user_game.line_count, bot_game.line_count], "pieces": user_game.turn}

    def get_data_table(self) -> DataTable:
        games = {"you": self.state.user_game, "the bot": self.state.bot_game}
        rows = [(player, game.turn, game.line_count) for player, game in games.items()]
        return DataTable.from_rows(("player", "pieces", "lines"), rows)

    def get_identity(self) -> dict[str, Any]:
        """Exclude the weights, which may change during a game."""
        return {"height": self.settings.height, "bot": self.settings.weights}

    def create_checkpoint(self) -> Archive:
        state = self.state
        progress = {
            "yours": state.user_game.to_record(),
            "theirs": state.bot_game.to_record(),
            "agreed": state.matching_move_count,
        }
        return self._create_archive(progress)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        self._verify_checkpoint(checkpoint)
        header, settings = checkpoint.header, self.settings
        self.state = VersusState(
            user_game=Game.from_record(header["yours"], settings.height, settings.seed),
            bot_game=Game.from_record(header["theirs"], settings.height, settings.seed),
            matching_move_count=int(header["agreed"]),
        )
        self._reset_piece()
