"""`tetris rate`: estimate the bot's mean lines per game with the splitting estimator."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from glassbead.engines.tetris.splitting_estimator import (
    TURNS_PER_RESAMPLING,
    SplittingEstimator,
    WeightedEnsemble,
)
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import CheckpointMismatchError
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.tetris.base import BotTask
from glassbead.tasks.tetris.formatting import format_estimate
from glassbead.tasks.tetris.settings import TetrisSettings

DEFAULT_BUDGET = 24_000_000  # pieces, at STANDARD_HEIGHT with no lookahead
STANDARD_HEIGHT = 20
LOOKAHEAD_BUDGET_DIVISOR = 8
PIECES_PER_JOB = 80_000


class EvaluationTask(BotTask):
    """`budget_divisor` reduces the default budget. It has no effect if `settings.budget` is set."""

    checkpoint_kind = "tetris-rate"
    supports_jobs = True
    state: SplittingEstimator

    def __init__(
        self,
        settings: TetrisSettings,
        inputs: TaskInputs,
        *,
        accept_code_file: bool = True,
        budget_divisor: int = 1,
    ) -> None:
        super().__init__(settings, inputs, accept_code_file=accept_code_file)
        self._budget_divisor = budget_divisor
        self.state = self._create_estimator()

    def apply_settings(self, changed_names: Collection[str]) -> None:
        """Restart the estimate, unless the bot, the height and the number of boards are unchanged."""
        checkpoint = self.create_checkpoint()
        super().apply_settings(changed_names)
        self.state = self._create_estimator()
        with suppress(CheckpointMismatchError):
            self.load_checkpoint(checkpoint)

    def _create_estimator(self) -> SplittingEstimator:
        settings = self.settings
        if settings.budget:
            budget = settings.budget
        elif self.custom_feature:
            budget = 0  # the estimator raises this to its minimum
        else:
            divisor = self._budget_divisor * (LOOKAHEAD_BUDGET_DIVISOR if self.bot.lookahead_width > 1 else 1)
            budget = int(DEFAULT_BUDGET * min(1, settings.height / STANDARD_HEIGHT) ** 2) // divisor
        return SplittingEstimator(settings.height, budget, settings.seed)

    @property
    def done(self) -> bool:
        return self.state.done

    def step(self) -> None:
        self.state.step(self.bot)

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        step_count = self._count_steps_per_job()
        jobs = [partial(ensemble.run_steps, self.bot, step_count) for ensemble in self.state.ensembles]
        return jobs if step_count > 0 else ()

    def apply_job_results(self, results: Sequence[WeightedEnsemble]) -> None:
        self.state.step_count += self._count_steps_per_job() * len(results)
        self.state.ensembles = list(results)

    def _count_steps_per_job(self) -> int:
        """Return the steps that every ensemble can take within the budget and within PIECES_PER_JOB."""
        state = self.state
        step_cost = state.board_count * TURNS_PER_RESAMPLING * self.bot.lookahead_width**2
        remaining_rounds = (state.max_step_count - state.step_count) // len(state.ensembles)
        return min(1 + PIECES_PER_JOB // step_cost, remaining_rounds)

    def get_progress(self) -> float:
        return min(1.0, self.state.step_count / self.state.max_step_count)

    def get_status(self) -> str:
        mean_lines = self.state.estimate_mean_lines()[0]
        return "settling" if math.isnan(mean_lines) else f"an estimated {format_estimate(mean_lines)} lines"

    def get_result(self) -> dict[str, Any]:
        mean_lines, lower_bound, upper_bound = self.state.estimate_mean_lines()
        return {
            "lines": mean_lines,
            "interval": [lower_bound, upper_bound],
            "pieces": self.state.piece_count,
            "weights": dict(self.bot.weights),
            "look_ahead": self.bot.lookahead_width,
        }

    def get_data_table(self) -> DataTable:
        header = ("filled cells", "estimated chance of at least that many")
        return DataTable(header, self.state.compute_tail_probabilities())

    def get_identity(self) -> dict[str, Any]:
        return super().get_identity() | {"height": self.state.height, "boards": self.state.board_count}

    def create_checkpoint(self) -> Archive:
        ensembles = self.state.ensembles
        records = [
            {
                "turn": ensemble.turn,
                "lines": ensemble.weighted_lines,
                "losses": ensemble.weighted_losses,
                "random": ensemble.rng.bit_generator.state,
            }
            for ensemble in ensembles
        ]
        arrays = {
            "boards": np.array([ensemble.boards for ensemble in ensembles]),
            "chances": np.array([ensemble.probabilities for ensemble in ensembles]),
        }
        return self._create_archive({"steps": self.state.step_count, "runs": records}, arrays)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        self._verify_checkpoint(checkpoint)
        probabilities = checkpoint.arrays["chances"]
        if not (probabilities > 0).all():
            raise ValueError(f"probabilities must be positive; got a minimum of {probabilities.min()}")
        if not np.allclose(probabilities.sum(axis=1), 1):
            raise ValueError(f"probabilities must sum to 1 per ensemble; got {probabilities.sum(axis=1)}")
        self.state.step_count = int(checkpoint.header["steps"])
        for index, ensemble in enumerate(self.state.ensembles):
            record = checkpoint.header["runs"][index]
            ensemble.turn = int(record["turn"])
            ensemble.weighted_lines = float(record["lines"])
            ensemble.weighted_losses = float(record["losses"])
            ensemble.rng.bit_generator.state = record["random"]
            ensemble.boards |= checkpoint.arrays["boards"][index]
            ensemble.probabilities[:] = probabilities[index]
