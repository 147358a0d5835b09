"""Optimisation of a bot's weights from a random start, with any ask/tell optimiser.

A strong bot's games are too long to compare, so candidates are evaluated on a harder game: a short board
with extra S and Z pieces. The candidates of a generation share their piece sequences (common random
numbers). The budget per generation grows linearly, because the score differences shrink.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from glassbead.engines.tetris.board import Array, create_empty_boards
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.pieces import sample_pieces

if TYPE_CHECKING:
    from glassbead.engines.optimisers.base import Optimiser

INITIAL_STD = 10.0  # of the first generation's weights, whose mean is zero
INITIAL_NOISE = 4.0  # the cross-entropy method's extra variance, which decays linearly to zero
MIN_TURNS_PER_BOARD = 60
TARGET_TURNS_PER_BOARD = 300
MAX_BOARD_COUNT = 1024


@dataclass(frozen=True, kw_only=True)
class TuningConfig:
    """The features to tune, the evaluation game, and the total `budget` in pieces."""

    feature_names: Sequence[str]
    height: int
    s_z_piece_weight: int
    budget: int
    generation_count: int
    seed: int


@dataclass(eq=False)
class GenerationEvaluation:
    """The games of one generation. The counts have shape (candidate, game). A lost board is reset."""

    config: TuningConfig
    weights: Array
    game_indices: Array  # selects the piece sequences that all candidates share
    turn_count: int
    boards: Array
    line_counts: Array
    loss_counts: Array
    turn: int = 0

    @property
    def board_count(self) -> int:
        return self.line_counts.size

    def play_turns(self, bot: Bot, max_turns: int) -> Self:
        """Play up to `max_turns` turns, with each candidate's weights replacing those of `bot`."""
        config = self.config
        bot = replace(bot, weights=dict(zip(config.feature_names, self.weights.T, strict=True)))
        turns = np.arange(self.turn, min(self.turn + max_turns, self.turn_count))
        pieces = sample_pieces(config.seed, self.game_indices, turns[:, None], config.s_z_piece_weight)
        results = bot.play_turns(self.boards, pieces, config.height, restart=True)
        self.line_counts += results.line_counts.reshape(self.line_counts.shape)
        self.loss_counts += results.loss_counts.reshape(self.loss_counts.shape)
        self.turn += len(turns)
        return self

    def compute_scores(self) -> Array:
        """Return each candidate's lines per game. Its unfinished games together count as one game."""
        scores: Array = self.line_counts.sum(axis=1) / (self.loss_counts.sum(axis=1) + 1)
        return scores

    def split_shards(self, max_shard_count: int) -> list[Self]:
        """Return copies for disjoint subsets of the candidates, which workers can play independently."""
        candidate_count = len(self.weights)
        return [
            replace(
                self,
                weights=self.weights[indices],
                boards=self.boards.take(indices, axis=1),
                line_counts=self.line_counts[indices],
                loss_counts=self.loss_counts[indices],
            )
            for indices in np.array_split(np.arange(candidate_count), min(max_shard_count, candidate_count))
        ]

    def merge_shards(self, shards: Sequence[Self]) -> None:
        """Copy the progress of the `shards` that `split_shards` returned."""
        self.boards = np.concatenate([shard.boards for shard in shards], axis=1)
        self.line_counts = np.concatenate([shard.line_counts for shard in shards])
        self.loss_counts = np.concatenate([shard.loss_counts for shard in shards])
        self.turn = shards[0].turn


class WeightTuner:
    """Runs `optimiser` one generation at a time.

    Attributes:
        origin: The optimiser's coordinate for a weight of zero; 0.5 if it searches the unit cube.
        history: The candidates' weights and scores, for each completed generation.
        evaluation: The current generation.
    """

    def __init__(self, config: TuningConfig, optimiser: Optimiser, origin: float = 0.0) -> None:
        self.config = config
        self.optimiser = optimiser
        self.origin = origin
        self.history: list[tuple[Array, Array]] = []
        self._completed_piece_count = 0
        self.evaluation = self._create_evaluation()

    @property
    def done(self) -> bool:
        return len(self.history) >= self.config.generation_count

    @property
    def piece_count(self) -> int:
        return self._completed_piece_count + self.evaluation.turn * self.evaluation.board_count

    def complete_generation(self, scores: Array) -> None:
        """Tell the optimiser the current generation's `scores`, and ask it for the next generation."""
        self._completed_piece_count += self.evaluation.turn_count * self.evaluation.board_count
        self.history.append((self.evaluation.weights, scores))
        if hasattr(self.optimiser, "noise"):
            self.optimiser.noise = INITIAL_NOISE * (1 - len(self.history) / self.config.generation_count)
        self.optimiser.tell(-np.log1p(scores))
        self.evaluation = self._create_evaluation()

    def compute_best_weights(self) -> dict[str, float]:
        """Return the mean of the last generation's elite, which has less selection noise than its best member."""
        weights = np.zeros(len(self.config.feature_names))
        if self.history:
            candidates, scores = self.history[-1]
            elite = candidates[(-scores).argsort(kind="stable")[: max(3, len(scores) // 10)]]
            weights = normalise_weights(normalise_weights(elite).mean(axis=0))
            weights = weights.round(2) + 0.0  # the addition converts -0.0 to 0.0
        return dict(zip(self.config.feature_names, weights.tolist(), strict=True))

    def compute_score_quantiles(self, quantile: float = 0.5) -> Array:
        """Return the `quantile` of each completed generation's scores, without interpolation."""
        return np.array([np.sort(scores)[int(quantile * len(scores))] for _, scores in self.history])

    def _create_evaluation(self) -> GenerationEvaluation:
        config = self.config
        weights = self.optimiser.ask() - self.origin
        candidate_count = len(weights)
        generation = len(self.history) + 1
        generation_sum = config.generation_count * (config.generation_count + 1) // 2
        pieces_per_candidate = config.budget * generation // (generation_sum * candidate_count)
        game_limits = (
            pieces_per_candidate // MIN_TURNS_PER_BOARD,
            max(3, pieces_per_candidate // TARGET_TURNS_PER_BOARD),
            MAX_BOARD_COUNT // candidate_count,
        )
        game_count = max(1, min(game_limits))
        shape = (candidate_count, game_count)
        return GenerationEvaluation(
            config,
            weights,
            game_indices=generation * 10_000 + np.arange(game_count),
            turn_count=max(pieces_per_candidate // game_count, 1),
            boards=create_empty_boards(candidate_count * game_count, config.height).reshape(-1, *shape),
            line_counts=np.zeros(shape, np.int64),
            loss_counts=np.zeros(shape, np.int64),
        )


def normalise_weights(weights: Array) -> Array:
    """Scale the last axis to an L1 norm of 100. A bot's moves are invariant to the scale of its weights."""
    norms = np.abs(weights).sum(axis=-1, keepdims=True)
    normalised: Array = 100 * weights / np.where(norms > 0, norms, 1)
    return normalised
