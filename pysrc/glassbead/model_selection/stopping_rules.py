"""When a candidate's cross-validation stops, and which candidate wins."""

from collections.abc import Sequence
from dataclasses import dataclass

from glassbead.model_selection.candidate import CrossValidation
from glassbead.model_selection.dataset import Hyperparameters
from glassbead.model_selection.learner_specs import LEARNER_SPECS

SELECTION_TOLERANCE = 0.01  # a simpler method wins if its loss is within this fraction of the minimum
MAX_EXTRA_TREES = 40
MIN_PRUNING_ROUND, MIN_EXTERNAL_PRUNING_ROUND = 100, 9


@dataclass(frozen=True, eq=False, repr=False)
class StoppingRules:
    hyperparameters: Hyperparameters
    loss_tolerance: float  # a smaller difference in the loss is negligible

    def uses_early_stopping(self, candidate: CrossValidation) -> bool:
        has_fixed_penalty = candidate.method == "linear" and self.hyperparameters.l2_penalty is not None
        return not (self.hyperparameters.round_count or has_fixed_penalty)

    def should_stop(self, candidate: CrossValidation) -> bool:
        spec = LEARNER_SPECS[candidate.method]
        if candidate.round_index >= (self.hyperparameters.round_count or spec.max_rounds):
            return True
        stalled_rounds = candidate.round_index - candidate.last_improvement_round
        max_stalled_rounds = spec.early_stopping_rounds + candidate.last_improvement_round // 8
        return self.uses_early_stopping(candidate) and stalled_rounds >= max_stalled_rounds

    def estimate_progress(self, candidate: CrossValidation) -> float:
        """Return the estimated fraction of the candidate's rounds that have run."""
        estimated_rounds = candidate.round_index + 3 * LEARNER_SPECS[candidate.method].early_stopping_rounds
        round_count = self.hyperparameters.round_count or estimated_rounds
        return 1.0 if candidate.done else candidate.round_index / round_count

    def count_refit_rounds(self, candidate: CrossValidation, row_ratio: float) -> int:
        """Return the round limit of a refit on `row_ratio` times as many rows as the first fold has."""
        if self.hyperparameters.round_count:
            return candidate.best_round
        if not self.uses_early_stopping(candidate):  # it runs to convergence
            return LEARNER_SPECS[candidate.method].max_rounds
        if candidate.method != "boosting":
            return candidate.best_round
        extra_rounds = round(candidate.best_round * max(row_ratio - 1, 0))  # more rows overfit later
        return candidate.best_round + min(extra_rounds, MAX_EXTRA_TREES)

    def should_prune(self, candidate: CrossValidation, candidates: list[CrossValidation]) -> bool:
        """Return whether three times its improvement since the middle round would not make it the best."""
        improvement = max(candidate.validation_curve[candidate.round_index // 2] - candidate.best_loss, 0)
        if candidate.round_index < MIN_PRUNING_ROUND:
            return False
        rival = self.select_candidate(candidates[: candidates.index(candidate) + 1])
        return candidate.best_loss - 3 * improvement > rival.best_loss

    def cannot_reach_loss(self, candidate: CrossValidation, loss: float) -> bool:
        """Return whether the latest loss stays above `loss` after four more thirds like its last one.

        Each third is assumed to multiply the loss by the same factor, although real learning curves flatten.
        """
        round_index, curve = candidate.round_index, candidate.validation_curve
        if round_index < MIN_EXTERNAL_PRUNING_ROUND or curve[-1] <= loss:
            return False
        factor = curve[-1] / max(curve[2 * round_index // 3], curve[-1])
        return curve[-1] * factor**4 > loss

    def select_candidate(self, candidates: Sequence[CrossValidation]) -> CrossValidation:
        min_loss = min(candidate.best_loss for candidate in candidates)
        max_loss = min_loss * (1 + SELECTION_TOLERANCE) + self.loss_tolerance
        return next(candidate for candidate in candidates if candidate.best_loss <= max_loss)
