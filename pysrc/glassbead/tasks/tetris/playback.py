"""The Watch tab: the bot plays an unbounded sequence of games, one move per step."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from glassbead.engines.tetris.board import WIDTH
from glassbead.engines.tetris.bot import MoveScores
from glassbead.serialization.archive import Archive
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.tetris.base import BotTask
from glassbead.tasks.tetris.game import Game
from glassbead.tasks.tetris.settings import TetrisSettings

WARM_UP_STEPS = 58  # at height 20; they run immediately, so that the first frame's board is not empty
MAX_RECENT_GAMES = 6
ROTATION_NAMES = ("none", "right", "twice", "left")


@dataclass(eq=False)
class PlaybackState:
    """The current game, and the statistics of the completed games."""

    game: Game
    move_scores: MoveScores
    completed_game_count: int = 0
    total_line_count: int = 0
    recent_line_counts: list[int] = field(default_factory=list)


class PlaybackTask(BotTask):
    checkpoint_kind = "tetris-watch"
    state: PlaybackState

    def __init__(self, settings: TetrisSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs, accept_code_file=False)
        self._reset_state()

    def _reset_state(self) -> None:
        game = Game.create_empty(self.settings.height, self.settings.seed)
        self.state = PlaybackState(game, game.score_moves(self.bot))
        for _ in range(WARM_UP_STEPS * self.settings.height // 20):
            self.step()

    def apply_settings(self, changed_names: Collection[str]) -> None:
        """Start again for another preset or height. Other changes to the bot apply to the current game."""
        super().apply_settings(changed_names)
        if "weights" in changed_names or "height" in changed_names:
            self._reset_state()
        else:
            self.state.move_scores = self.state.game.score_moves(self.bot)

    @property
    def done(self) -> bool:
        return False

    def step(self) -> None:
        state = self.state
        if state.game.is_lost:
            state.completed_game_count += 1
            state.total_line_count += state.game.line_count
            state.recent_line_counts = [*state.recent_line_counts, state.game.line_count][-MAX_RECENT_GAMES:]
            state.game = Game.create_empty(
                self.settings.height, self.settings.seed, state.completed_game_count
            )
        else:
            state.game.apply_move(state.move_scores.best_move)
        state.move_scores = state.game.score_moves(self.bot)

    def compute_feature_values(self, moves: list[int]) -> dict[str, list[float]]:
        """Return the value of each of the bot's features for each of `moves`."""
        placements = self.state.game.placements
        return {
            name: [self.bot.evaluate_feature(name, placements, move) for move in moves]
            for name in self.bot.weights
        }

    def get_result(self) -> dict[str, Any]:
        game = self.state.game
        return {"lines": [game.line_count], "pieces": game.turn, "weights": dict(self.bot.weights)}

    def get_data_table(self) -> DataTable:
        moves = self.state.move_scores.rank_moves()
        columns = [
            [move % WIDTH + 1 for move in moves],
            [ROTATION_NAMES[move // WIDTH] for move in moves],
            self.state.move_scores.scores[moves],
            *self.compute_feature_values(moves).values(),
        ]
        return DataTable(["column", "turn", "score", *self.bot.weights], columns)

    def get_identity(self) -> dict[str, Any]:
        """Exclude the weights, which may change during a game."""
        return {"height": self.settings.height, "bot": self.settings.weights}

    def create_checkpoint(self) -> Archive:
        state = self.state
        return self._create_archive(
            {
                "game": state.game.to_record(),
                "total": state.total_line_count,
                "recent": state.recent_line_counts,
            }
        )

    def load_checkpoint(self, checkpoint: Archive) -> None:
        self._verify_checkpoint(checkpoint)
        header = checkpoint.header
        game = Game.from_record(header["game"], self.settings.height, self.settings.seed)
        self.state = PlaybackState(
            game,
            game.score_moves(self.bot),
            completed_game_count=game.game_index,
            total_line_count=int(header["total"]),
            recent_line_counts=[int(line_count) for line_count in header["recent"]],
        )
