"""Rare-event estimation of the mean lines per game, for games that are too long to simulate.

This is the weighted ensemble method of Huber and Kim (1996). Each board has a probability weight. Boards in
rare, nearly full states are replicated and divide their weight; boards in common states are merged. A loss
that occurs once in 10^8 pieces is therefore sampled continually, with its correct weight.
"""

import math
from typing import Self

import numpy as np

from glassbead.engines.tetris.board import Array, count_filled_cells, create_empty_boards
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.pieces import PIECE_COUNT

CELLS_PER_BIN = 6
# Replication keeps a bin that no board enters occupied for ever, while its probability decays to underflow.
MIN_BIN_PROBABILITY = 1e-30
MAX_BUDGET_FACTOR = 4  # how far a run may exceed its budget while it has no loss to estimate from
TURNS_PER_RESAMPLING = 2
BURN_IN_TURNS_PER_ROW = 20
ENSEMBLE_COUNT = 8
T_CRITICAL_VALUE = 2.365  # Student's t for a 95% interval with ENSEMBLE_COUNT - 1 degrees of freedom
MIN_BOARD_COUNT = 128
MAX_BOARD_COUNT = 1536
TARGET_TURN_COUNT = 2500


class WeightedEnsemble:
    """One replicate. `weighted_lines` and `weighted_losses` are sums over boards and turns after burn-in."""

    def __init__(self, board_count: int, height: int, rng: np.random.Generator) -> None:
        self.height = height
        self.rng = rng
        self.boards = create_empty_boards(board_count, height)
        self.probabilities = np.full(board_count, 1 / board_count)
        self.turn = 0
        self.weighted_lines = 0.0
        self.weighted_losses = 0.0

    def step(self, bot: Bot) -> None:
        """Play TURNS_PER_RESAMPLING pieces on every board, then resample. A lost board is reset."""
        for _ in range(TURNS_PER_RESAMPLING):
            pieces = self.rng.integers(PIECE_COUNT, size=(1, len(self.probabilities)))
            results = bot.play_turns(self.boards, pieces, self.height, restart=True)
            self.turn += 1
            if self.turn > BURN_IN_TURNS_PER_ROW * self.height:
                self.weighted_lines += float((self.probabilities * results.line_counts).sum())
                self.weighted_losses += float((self.probabilities * results.loss_counts).sum())
        self.resample_boards()

    def run_steps(self, bot: Bot, step_count: int) -> Self:
        for _ in range(step_count):
            self.step(bot)
        return self

    def assign_bins(self) -> Array:
        """Return each board's bin index, which is proportional to its number of filled cells."""
        return count_filled_cells(self.boards, self.height) // CELLS_PER_BIN

    def resample_boards(self) -> None:
        """Resample systematically, so that occupied bins have equal board counts and keep their probability."""
        bins = self.assign_bins()
        board_count = len(bins)
        bin_probabilities = np.bincount(bins, self.probabilities)
        (occupied_bins,) = (bin_probabilities > MIN_BIN_PROBABILITY).nonzero()
        bin_sizes = np.zeros(len(bin_probabilities), np.intp)
        boundaries = board_count * np.arange(len(occupied_bins) + 1) // len(occupied_bins)
        bin_sizes[occupied_bins] = np.diff(boundaries)
        order = bins.argsort(kind="stable")
        order = order[bin_sizes[bins[order]] > 0]
        expected_copies = self.probabilities[order] / bin_probabilities[bins[order]] * bin_sizes[bins[order]]
        sample_indices = expected_copies.cumsum().searchsorted(np.arange(board_count) + self.rng.random())
        parents = order.take(sample_indices, mode="clip")
        self.boards = self.boards.take(parents, axis=1)
        self.probabilities = bin_probabilities[bins[parents]] / bin_sizes[bins[parents]]


class SplittingEstimator:
    """Steps independent ensembles round-robin for `budget` pieces. Their variance gives the standard error."""

    def __init__(self, height: int, budget: int, seed: int) -> None:
        self.height = height
        budget = max(budget, compute_min_budget(height))
        target_board_count = budget // (ENSEMBLE_COUNT * TARGET_TURN_COUNT)
        self.board_count = min(max(target_board_count, MIN_BOARD_COUNT), MAX_BOARD_COUNT)
        generators = np.random.default_rng(seed).spawn(ENSEMBLE_COUNT)
        self.ensembles = [WeightedEnsemble(self.board_count, height, rng) for rng in generators]
        self.step_count = 0
        self.max_step_count = budget // (self.board_count * TURNS_PER_RESAMPLING)

    @property
    def done(self) -> bool:
        if self.step_count < self.max_step_count:
            return False
        has_loss = any(ensemble.weighted_losses for ensemble in self.ensembles)
        return has_loss or self.step_count >= MAX_BUDGET_FACTOR * self.max_step_count

    @property
    def piece_count(self) -> int:
        return self.step_count * self.board_count * TURNS_PER_RESAMPLING

    def step(self, bot: Bot) -> None:
        self.ensembles[self.step_count % ENSEMBLE_COUNT].step(bot)
        self.step_count += 1

    def estimate_mean_lines(self) -> tuple[float, float, float]:
        """Return the mean lines per game and its 95% bounds, or NaN while there are too few losses."""
        lines = np.array([ensemble.weighted_lines for ensemble in self.ensembles])
        losses = np.array([ensemble.weighted_losses for ensemble in self.ensembles])
        if not (losses.any() if self.done else losses.all()):
            return math.nan, math.nan, math.nan
        if not lines.any():
            return 0.0, 0.0, 0.0
        mean = float(lines.sum() / losses.sum())
        residuals = lines / lines.mean() - losses / losses.mean()
        relative_error = float(residuals.std(ddof=1)) / math.sqrt(ENSEMBLE_COUNT)
        log_margin = T_CRITICAL_VALUE * relative_error
        return mean, mean * math.exp(-log_margin), mean * math.exp(log_margin)

    def compute_tail_probabilities(self) -> tuple[Array, Array]:
        """Return each bin's minimum number of filled cells, and the probability of at least that number."""
        bins = np.concatenate([ensemble.assign_bins() for ensemble in self.ensembles])
        probabilities = np.concatenate([ensemble.probabilities for ensemble in self.ensembles])
        bin_sums = np.bincount(bins, probabilities)
        tail_probabilities = bin_sums[::-1].cumsum()[::-1] / ENSEMBLE_COUNT
        return np.arange(len(bin_sums)) * CELLS_PER_BIN, tail_probabilities.clip(max=1)


def compute_min_budget(height: int) -> int:
    """Return the number of pieces at which the measurement period is as long as the burn-in."""
    return ENSEMBLE_COUNT * MIN_BOARD_COUNT * 2 * BURN_IN_TURNS_PER_ROW * height
