"""`tetris play`: simulate a batch of games."""

import math
from typing import Any

import numpy as np

from glassbead.engines.tetris.games import GameBatch
from glassbead.formatting import format_count
from glassbead.serialization.archive import Archive
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.tetris.base import BotTask
from glassbead.tasks.tetris.settings import TetrisSettings

DEFAULT_MAX_TURNS = 10_000
PIECES_PER_STEP = 50_000


class SimulationTask(BotTask):
    checkpoint_kind = "tetris-play"
    state: GameBatch

    def __init__(self, settings: TetrisSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        self.state = GameBatch(settings.games or 1, settings.height, settings.seed)
        self.max_turns = settings.pieces or (math.inf if settings.games else DEFAULT_MAX_TURNS)

    @property
    def done(self) -> bool:
        return not len(self.state.active_indices) or self.state.turn >= self.max_turns

    def step(self) -> None:
        batch = self.state
        if self.custom_feature:
            turn_count = 1
        else:
            turn_count = 1 + PIECES_PER_STEP // (len(batch.active_indices) * self.bot.lookahead_width**2)
        batch.play_turns(self.bot, int(min(turn_count, self.max_turns - batch.turn)))

    def get_progress(self) -> float:
        batch = self.state
        return max(batch.turn / self.max_turns, 1 - len(batch.active_indices) / batch.game_count)

    def get_status(self) -> str:
        line_count = int(self.state.line_counts.sum())
        return f"{format_count(line_count, 'line')}, {format_count(len(self.state.active_indices), 'game')} still going"

    def get_result(self) -> dict[str, Any]:
        batch = self.state
        is_lost = np.ones(batch.game_count, bool)
        is_lost[batch.active_indices] = False
        return {
            "lines": batch.line_counts.tolist(),
            "pieces": int(batch.piece_counts.sum()),
            "lost": is_lost.tolist(),
            "weights": dict(self.bot.weights),
            "look_ahead": self.bot.lookahead_width,
        }

    def get_data_table(self) -> DataTable:
        batch = self.state
        columns = [range(1, batch.game_count + 1), batch.line_counts.copy(), batch.piece_counts.copy()]
        return DataTable(("game", "lines", "pieces"), columns)

    def get_identity(self) -> dict[str, Any]:
        return super().get_identity() | {"games": self.state.game_count}

    def create_checkpoint(self) -> Archive:
        batch = self.state
        arrays = {
            "alive": batch.active_indices,
            "boards": batch.boards,
            "lines": batch.line_counts,
            "pieces": batch.piece_counts,
        }
        return self._create_archive({"turn": batch.turn}, arrays)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        self._verify_checkpoint(checkpoint)
        batch, arrays = self.state, checkpoint.arrays
        batch.turn = abs(int(checkpoint.header["turn"]))
        batch.active_indices = batch.active_indices[arrays["alive"]]
        batch.line_counts[:] = arrays["lines"]
        batch.piece_counts[:] = arrays["pieces"]
        # The union with the empty boards guarantees the walls and the floor.
        batch.boards = batch.boards.take(batch.active_indices, axis=1)
        batch.boards |= arrays["boards"].astype(batch.boards.dtype)
