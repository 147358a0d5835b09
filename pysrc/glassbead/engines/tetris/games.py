"""A batch of games that are simulated in lockstep until each is lost."""

import numpy as np

from glassbead.engines.tetris.board import create_empty_boards
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.pieces import sample_pieces


class GameBatch:
    """`line_counts` and `piece_counts` cover all games; `boards` covers only those in `active_indices`."""

    def __init__(self, game_count: int, height: int, seed: int) -> None:
        self.game_count = game_count
        self.height = height
        self.seed = seed
        self.turn = 0
        self.active_indices = np.arange(game_count)
        self.boards = create_empty_boards(game_count, height)
        self.line_counts = np.zeros(game_count, np.int64)
        self.piece_counts = np.zeros(game_count, np.int64)

    def play_turns(self, bot: Bot, turn_count: int) -> None:
        """Play up to `turn_count` pieces in every active game."""
        turns = self.turn + np.arange(turn_count, dtype=np.int64)
        pieces = sample_pieces(self.seed, self.active_indices, turns[:, None])
        results = bot.play_turns(self.boards, pieces, self.height)
        self.line_counts[self.active_indices] += results.line_counts
        self.piece_counts[self.active_indices] += results.piece_counts
        self.turn += int((results.piece_counts + results.loss_counts).max(initial=0))
        if results.loss_counts.any():
            is_active = results.loss_counts == 0
            self.active_indices = self.active_indices[is_active]
            self.boards = self.boards.compress(is_active, axis=1)
