"""`tetris tune`: optimise the weights of the selected features."""

import operator
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from glassbead.engines.optimisers.base import Optimiser
from glassbead.engines.optimisers.cross_entropy import CrossEntropy
from glassbead.engines.optimisers.random_search import RandomSearch
from glassbead.engines.optimisers.swarm import ParticleSwarm
from glassbead.engines.tetris.board import Array
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.tuning import (
    INITIAL_NOISE,
    INITIAL_STD,
    GenerationEvaluation,
    TuningConfig,
    WeightTuner,
    normalise_weights,
)
from glassbead.formatting import format_number
from glassbead.models.tetris import TetrisBot
from glassbead.serialization.archive import Archive
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.executor import WorkerPool
from glassbead.tasks.tetris.base import IDENTITY_KEY, BotTask
from glassbead.tasks.tetris.settings import TetrisSettings

# In pieces. A custom feature is a Python call per placement, so it gets less.
DEFAULT_BUDGET = 4_000_000
CUSTOM_FEATURE_BUDGET = 400_000
DEFAULT_PIECES_PER_STEP = 50_000
PIECES_PER_SHARD = 300_000
CUSTOM_FEATURE_PIECES_PER_SHARD = 3_000
DEFAULT_SHARD_COUNT = 4
SPARKLINE_CHARACTERS = " ▁▂▃▄▅▆▇█"


class TuningTask(BotTask):
    """Tunes the features that the bot has when the search starts.

    Args:
        pieces_per_step: The size of a step without workers. It does not affect the result.
        restore_features: Whether `load_checkpoint` adopts the checkpoint's features, instead of requiring
            them to equal the bot's.
    """

    checkpoint_kind = "tetris-tune"
    identity_settings = ("awkward", "budget", "generations", "seed", "method", "population")
    supports_jobs = True
    state: WeightTuner

    def __init__(
        self,
        settings: TetrisSettings,
        inputs: TaskInputs,
        *,
        accept_code_file: bool = True,
        pieces_per_step: int = DEFAULT_PIECES_PER_STEP,
        restore_features: bool = False,
    ) -> None:
        super().__init__(settings, inputs, accept_code_file=accept_code_file)
        self._pieces_per_step = pieces_per_step
        self._restore_features = restore_features
        self.workers = WorkerPool(settings, inputs.objects.get("executor"))
        self.state = self._create_tuner()

    def apply_settings(self, changed_names: Collection[str]) -> None:
        """Restart the search if the budget has changed. The tuned features do not follow the bot's."""
        if self._get_budget() != self.state.config.budget:
            self.state = self._create_tuner()

    def restart_with_features(self, settings: TetrisSettings) -> None:
        """Start a new search over the features of the bot that `settings` describes."""
        self.bot = self._build_bot(settings)
        self.state = self._create_tuner()

    def _get_budget(self) -> int:
        return self.settings.budget or (CUSTOM_FEATURE_BUDGET if self.custom_feature else DEFAULT_BUDGET)

    def _create_tuner(self) -> WeightTuner:
        settings = self.settings
        config = TuningConfig(
            feature_names=list(self.bot.weights),
            height=settings.practice_height,
            s_z_piece_weight=settings.awkward,
            budget=self._get_budget(),
            generation_count=settings.generations,
            seed=settings.seed,
        )
        return WeightTuner(
            config, self._create_optimiser(), origin=0.5 if settings.method == "random" else 0.0
        )

    def _create_optimiser(self) -> Optimiser:
        settings = self.settings
        mean = np.zeros(len(self.bot.weights))
        rng = np.random.default_rng(settings.seed)
        population_size = settings.population or (40 if settings.method == "swarm" else 100)
        if settings.method == "swarm":
            return ParticleSwarm(mean, INITIAL_STD, rng, population_size=population_size)
        if settings.method == "random":
            return RandomSearch(len(mean), rng, population_size)
        elite_count = max(2, population_size // 10)
        return CrossEntropy(
            mean,
            INITIAL_STD,
            rng,
            population_size=population_size,
            elite_count=elite_count,
            noise=INITIAL_NOISE,
        )

    @property
    def done(self) -> bool:
        return self.state.done

    @property
    def lookahead_width(self) -> int:
        """The lookahead width of the tuned bot. Candidates are evaluated with none."""
        return self.settings.look_ahead or 1

    def step(self) -> None:
        if self.workers.is_parallel:
            shard_count = self.settings.workers if self.settings.workers > 1 else DEFAULT_SHARD_COUNT
            self.apply_job_results(list(self.workers.map(operator.call, self.create_jobs(shard_count))))
            return
        evaluation = self.state.evaluation
        piece_count = 0 if self.custom_feature else self._pieces_per_step
        evaluation.play_turns(
            Bot({}, custom_feature=self.custom_feature), 1 + piece_count // evaluation.board_count
        )
        self._complete_generation_if_played()

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        bot = Bot({}, custom_feature=self.custom_feature)
        shards = self.state.evaluation.split_shards(worker_count)
        piece_count = CUSTOM_FEATURE_PIECES_PER_SHARD if self.custom_feature else PIECES_PER_SHARD
        max_turns = 1 + piece_count // shards[0].board_count
        return [partial(shard.play_turns, bot, max_turns) for shard in shards]

    def apply_job_results(self, results: Sequence[GenerationEvaluation]) -> None:
        self.state.evaluation.merge_shards(results)
        self._complete_generation_if_played()

    def _complete_generation_if_played(self) -> None:
        evaluation = self.state.evaluation
        if evaluation.turn == evaluation.turn_count:
            self.state.complete_generation(evaluation.compute_scores())

    def close(self) -> None:
        self.workers.close()

    def get_progress(self) -> float:
        return 1.0 if self.done else min(1.0, self.state.piece_count / self.state.config.budget)

    def format_generation(self) -> str:
        generation_count = self.state.config.generation_count
        return f"Generation {min(len(self.state.history) + 1, generation_count)} of {generation_count}"

    def get_status(self) -> str:
        """Return sparklines of the median score and of each weight's distribution over the candidates."""
        tuner = self.state
        medians = tuner.compute_score_quantiles()
        lines = [self.format_generation()]
        if len(medians):
            lines.append(f"{'score':<19}{_format_sparkline(medians[-24:])} {format_number(medians[-1], 3)}")
        weights_by_feature = normalise_weights(tuner.evaluation.weights).T
        for name, weights in zip(tuner.config.feature_names, weights_by_feature, strict=True):
            histogram = _format_sparkline(np.histogram(weights.clip(-50, 50), 24, (-50, 50))[0])
            lines.append(f"{name:<19}{histogram[:12]}│{histogram[12:]}")
        return "\n".join(lines)

    def get_result(self) -> dict[str, Any]:
        return {
            "weights": self.state.compute_best_weights(),
            "pieces": self.state.piece_count,
            "look_ahead": self.lookahead_width,
            "scores": self.state.compute_score_quantiles().tolist(),
        }

    def has_model(self) -> bool:
        return bool(self.state.history)

    def get_model(self) -> TetrisBot:
        bot = replace(
            self.bot, weights=self.state.compute_best_weights(), lookahead_width=self.lookahead_width
        )
        return TetrisBot(bot, self.feature_source)

    def get_data_table(self) -> DataTable:
        history = self.state.history
        header = ["generation", "lines a practice game", *self.state.config.feature_names]
        if not history:
            return DataTable.from_rows(header, [])
        generations = np.arange(1, len(history) + 1).repeat([len(scores) for _, scores in history])
        all_scores = np.concatenate([scores for _, scores in history])
        all_weights = np.concatenate([normalise_weights(weights) for weights, _ in history])
        return DataTable(header, [generations, all_scores, *all_weights.T])

    def get_identity(self) -> dict[str, Any]:
        config = self.state.config
        return {
            "features": list(config.feature_names),
            "height": config.height,
            "awkward": config.s_z_piece_weight,
            "budget": config.budget,
            "generations": config.generation_count,
            "seed": config.seed,
            "method": self.settings.method,
            "population": len(self.state.evaluation.weights),
            "source": self.feature_source,
        }

    def create_checkpoint(self) -> Archive:
        """Store only the scores: the optimiser is deterministic, so replaying them restores its state."""
        return self._create_archive({}, {"scores": np.array([scores for _, scores in self.state.history])})

    def load_checkpoint(self, checkpoint: Archive) -> None:
        self._verify_checkpoint(checkpoint, ignored_keys=["features"] if self._restore_features else [])
        feature_names = checkpoint.header[IDENTITY_KEY]["features"]
        if feature_names != self.state.config.feature_names:
            self.restart_with_features(self.settings.with_changes({"features": feature_names, "weight": ()}))
        for scores in checkpoint.arrays["scores"][: self.settings.generations]:
            self.state.complete_generation(np.abs(np.nan_to_num(scores.astype(float))))


def _format_sparkline(values: Array) -> str:
    levels = np.ceil(values / (values.max() or 1) * 8).astype(int)
    return "".join(SPARKLINE_CHARACTERS[level] for level in levels)
