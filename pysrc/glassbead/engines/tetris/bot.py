"""A linear policy: it scores each placement as a sum of weight × feature, and selects the maximum."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from glassbead.engines.tetris.board import Array, Placements, create_workspace, decode_columns
from glassbead.engines.tetris.features import CUSTOM_FEATURE_NAME, FEATURES, CustomFeature
from glassbead.kernels import tetris as kernels
from glassbead.kernels.runtime import call_interpreted
from glassbead.kernels.tetris_bounds import INVALID_SCORE
from glassbead.kernels.tetris_features import BOARD_SIZE, CUSTOM, FEATURE_COUNT
from glassbead.kernels.tetris_moves import MOVE_COUNT

SCORE_ALL_MARGIN = 1e299  # exceeds any difference of valid scores, and excludes INVALID_SCORE


class MoveScores(NamedTuple):
    """A bot's evaluation, by move: the weighted sums, and the values after any lookahead. -inf is invalid."""

    scores: Array
    values: Array

    @property
    def best_move(self) -> int:
        return int(self.values.argmax())

    @property
    def used_lookahead(self) -> bool:
        return not np.array_equal(self.scores, self.values)

    def rank_moves(self) -> list[int]:
        """Return the valid moves, best first."""
        order = np.lexsort((-self.scores, -self.values))
        return [move for move in order.tolist() if self.scores[move] > -np.inf]


class TurnResults(NamedTuple):
    """The counts of each game, and the evaluation of the last turn of the last game."""

    line_counts: Array
    piece_counts: Array
    loss_counts: Array
    last_scores: Array
    last_values: Array


@dataclass(frozen=True, eq=False)
class Bot:
    """A linear policy with an optional one-piece lookahead. It never observes the next piece.

    Attributes:
        weights: By feature name: scalars, or arrays with one weight for each equal, consecutive group of games.
        lookahead_width: The number of top-scoring moves that are evaluated again over all seven possible
            next pieces. 1 disables the lookahead.
        lookahead_headroom: The lookahead applies when at most this many rows are free above the stack.
        custom_feature: The function for the weight named CUSTOM_FEATURE_NAME.
    """

    weights: Mapping[str, Any]
    lookahead_width: int = 1
    lookahead_headroom: int = 13
    custom_feature: CustomFeature | None = None

    @cached_property
    def weight_norm(self) -> Any:
        """The L1 norm of the weights."""
        return np.abs(list(self.weights.values())).sum(axis=0)

    @cached_property
    def _weight_matrix(self) -> Array:
        """The weights with shape (bot, FEATURE_COUNT). An unused feature has weight 0."""
        matrix = np.zeros((np.size(self.weight_norm), FEATURE_COUNT))
        matrix[:, self._feature_indices] = np.array(list(self.weights.values()), float).T
        return matrix

    @cached_property
    def _feature_indices(self) -> Array:
        return np.array([FEATURES.get(name, CUSTOM) for name in self.weights], np.int32)

    def evaluate_feature(self, name: str, placements: Placements, move: int) -> float:
        if name == CUSTOM_FEATURE_NAME and self.custom_feature:
            return float(self.custom_feature(placements.decode_afterstate(move)))
        return float(placements.features[move, FEATURES[name]])

    def score_moves(self, board: Array, piece: int, height: int) -> MoveScores:
        """Evaluate every move of `piece` on a batch of one board."""
        results = self.play_turns(board.copy(), np.array([[piece]]), height, margin=SCORE_ALL_MARGIN)
        values = results.last_scores if np.isnan(results.last_values[0]) else results.last_values
        return MoveScores(
            *(np.where(array > INVALID_SCORE, array, -np.inf) for array in (results.last_scores, values))
        )

    def play_turns(
        self, boards: Array, pieces: Array, height: int, restart: bool = False, margin: float = 0.0
    ) -> TurnResults:
        """Play on `boards` in place. Ties go to the lowest move index.

        Args:
            boards: A batch of games.
            pieces: Piece indices with shape (turn, sequence). The games use the sequences cyclically.
            height: The number of rows.
            restart: Whether a lost game continues on an empty board, instead of stopping.
            margin: `last_scores` is exact within this distance of the best score, and otherwise an upper bound.
        """
        game_count = boards.size // BOARD_SIZE
        counts = np.zeros((3, game_count), np.int32)
        scores, values, next_scores = np.full((3, MOVE_COUNT), np.nan)
        workspace = create_workspace()
        arguments: list[Any] = [
            *(boards, game_count, height, np.ascontiguousarray(pieces, np.uint8), *pieces.shape, restart),
            *(self._weight_matrix, np.array(self.weight_norm, float, ndmin=1)),
            *(max(1, game_count // len(self._weight_matrix)), self._feature_indices, len(self.weights)),
            *(self.lookahead_width, self.lookahead_headroom, margin),
            *(*workspace, scores, values, next_scores, counts),
        ]
        if CUSTOM_FEATURE_NAME not in self.weights:
            kernels.play_games(*arguments)
        elif self.custom_feature:
            features = _CustomFeatureList(self.custom_feature, workspace.boards, height)
            call_interpreted(
                kernels.play_games, *(features if item is workspace.features else item for item in arguments)
            )
        else:
            raise ValueError(f"the bot has a weight for {CUSTOM_FEATURE_NAME!r}, but custom_feature=None")
        return TurnResults(counts[0], counts[1], counts[2], scores, values)


class _CustomFeatureList(list[float]):
    """Stands in for the kernels' `features`. A board's offset, stored at CUSTOM, is read as its custom feature."""

    def __init__(self, function: CustomFeature, boards: Array, height: int) -> None:
        super().__init__([0.0] * FEATURE_COUNT)
        self._function = function
        self._boards = boards
        self._height = height

    def __getitem__(self, index: Any) -> Any:
        value = super().__getitem__(index)
        if index != CUSTOM:
            return value
        columns = self._boards[value + 1 : value + BOARD_SIZE - 1]
        return float(self._function(decode_columns(columns, self._height).tolist()))
