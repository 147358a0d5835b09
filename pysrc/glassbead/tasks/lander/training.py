"""Train a lander policy from random weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glassbead.engines.lander import SOLVED_SCORE
from glassbead.engines.lander_dqn import (
    PRESETS,
    TEXTBOOK_CONFIG,
    LanderDQNConfig,
    LanderTrainer,
)
from glassbead.engines.reinforcement.policy_evaluation import SCORE_WINDOW, compute_moving_average
from glassbead.formatting import format_count
from glassbead.models.lander import LanderModel
from glassbead.serialization.archive import Archive
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.lander import dqn_checkpoint
from glassbead.tasks.lander.episode import Episode
from glassbead.tasks.lander.settings import LanderSettings

ENVIRONMENT_STEPS_PER_STEP = 32
# A newer network replaces the preview's after this many steps, or this many after its episode ends.
MAX_PREVIEW_STEPS, MAX_PREVIEW_POST_EPISODE_STEPS = 400, 20

#: The field of LanderDQNConfig that each improvement setting controls.
IMPROVEMENT_FIELDS = {
    "double": "double_q",
    "lookahead": "n_step",
    "hold": "action_repeat",
    "mirror": "mirror_augmentation",
    "scale": "normalise",
    "impatience": "step_penalty",
}


def create_config(settings: LanderSettings) -> LanderDQNConfig:
    """Return the preset that `recipe` names, with the textbook value for each disabled improvement."""
    preset = PRESETS[settings.recipe]
    overrides = {
        field_name: getattr(TEXTBOOK_CONFIG, field_name)
        for setting_name, field_name in IMPROVEMENT_FIELDS.items()
        if not getattr(settings, setting_name)
    }
    if not settings.hold:  # keep the number of environment steps between updates
        overrides["transitions_per_iteration"] = preset.transitions_per_iteration * preset.action_repeat
    return replace(preset, max_episodes=settings.most_episodes or preset.max_episodes, **overrides)


@dataclass
class TrainingState:
    trainer: LanderTrainer


class TrainingTask(Task[LanderSettings]):
    """A step is about ENVIRONMENT_STEPS_PER_STEP environment steps, with their updates."""

    state: TrainingState

    def __init__(self, settings: LanderSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        trainer = LanderTrainer(create_config(settings), settings.seed, settings.gravity, settings.wind)
        self.state = TrainingState(trainer)

    @property
    def trainer(self) -> LanderTrainer:
        return self.state.trainer

    @property
    def done(self) -> bool:
        return self.trainer.done

    def step(self) -> None:
        trainer = self.trainer
        if trainer.done:
            return
        steps_per_iteration = trainer.config.transitions_per_iteration * trainer.config.action_repeat
        for _ in range(max(1, ENVIRONMENT_STEPS_PER_STEP // steps_per_iteration)):
            trainer.run_iteration()

    def get_progress(self) -> float:
        trainer = self.trainer
        if trainer.done:
            return 1.0
        if trainer.config.candidate_count:
            return 0.97 * trainer.step_count / trainer.config.max_steps
        recent_total = sum(max(0.0, score) for score in trainer.scores[-SCORE_WINDOW:])
        return min(0.99, recent_total / (SOLVED_SCORE * SCORE_WINDOW))

    def get_status(self) -> str:
        trainer = self.trainer
        if trainer.is_learning_done and not trainer.done:
            return "choosing the best of its later selves"
        average = f", average {np.mean(trainer.scores[-SCORE_WINDOW:]):z.0f}" if trainer.scores else ""
        return format_count(len(trainer.scores), "episode") + average

    def get_result(self) -> dict[str, Any]:
        trainer = self.trainer
        return {
            "solved": trainer.solved_episode is not None,
            "episodes": len(trainer.scores),
            "scores": list(trainer.scores),
            "solved_at": trainer.solved_episode,
            "steps": trainer.step_count,
            "updates": trainer.update_count,
        }

    def has_model(self) -> bool:
        return self.trainer.step_count > 0

    def get_model(self) -> LanderModel:
        trainer = self.trainer
        metadata = {
            **self._get_identity(),
            "steps": trainer.step_count,
            "episodes": len(trainer.scores),
            "solved_at": trainer.solved_episode,
            "details": dqn_checkpoint.serialise_config(trainer.config),
        }
        return LanderModel(trainer.get_best_network(), trainer.snapshots, trainer.scores, metadata)

    def get_data_table(self) -> DataTable:
        scores, epsilons = list(self.trainer.scores), list(self.trainer.epsilons)
        return DataTable(
            ["episode", "score", "average of 100", "exploration"],
            [range(1, len(scores) + 1), scores, compute_moving_average(scores), epsilons],
        )

    def create_checkpoint(self) -> Archive | None:
        if not self.trainer.step_count:
            return None
        return dqn_checkpoint.create_checkpoint(self.trainer, self._get_identity())

    def load_checkpoint(self, checkpoint: Archive) -> None:
        dqn_checkpoint.load_checkpoint(self.trainer, self._get_identity(), checkpoint)

    def _get_identity(self) -> dict[str, Any]:
        """Return the settings that the training depends on, under their stored keys."""
        settings = self.settings
        return {
            "recipe": settings.recipe,
            "seed": settings.seed,
            "gravity": settings.gravity,
            "wind": settings.wind,
            "double": settings.double,
            "lookahead": settings.lookahead,
            "hold": settings.hold,
            "mirror": settings.mirror,
            "scale": settings.scale,
            "impatience": settings.impatience,
        }


@dataclass
class PreviewTrainingState(TrainingState):
    preview: Episode


class PreviewTrainingTask(TrainingTask):
    """The same training, with a preview episode of a recent network that advances once per step.

    After training, the final network runs one more preview. `gravity` and `wind` may change at any time.
    `on_close` receives the task when it is closed.
    """

    state: PreviewTrainingState

    def __init__(
        self, settings: LanderSettings, inputs: TaskInputs, on_close: Callable[[TrainingTask], None]
    ) -> None:
        super().__init__(settings, inputs)
        self.state = PreviewTrainingState(self.trainer, self._create_preview(settings.seed))
        self._on_close = on_close

    @property
    def done(self) -> bool:
        return self.trainer.done and self.state.preview.is_expired

    def step(self) -> None:
        was_training, preview = not self.trainer.done, self.state.preview
        super().step()
        preview.step()
        is_outdated = (
            preview.post_episode_step_count > MAX_PREVIEW_POST_EPISODE_STEPS
            or preview.lander.step_count > MAX_PREVIEW_STEPS
        )
        if was_training and (is_outdated or self.trainer.done):
            self.state.preview = self._create_preview(preview.seed + 1)

    def apply_physics_settings(self) -> None:
        """Apply `gravity` and `wind` in mid-episode. The networks and the replay buffer are unchanged."""
        self.trainer.base_wind = self.settings.wind
        for lander in self.trainer.environment, self.state.preview.lander:
            lander.gravity, lander.wind = self.settings.gravity, self.settings.wind

    def apply_episode_limit(self) -> None:
        """Apply `most_episodes`. If it has been raised, a training that had reached it can continue."""
        self.trainer.config = create_config(self.settings)

    def load_checkpoint(self, checkpoint: Archive) -> None:
        """Accept any stored `gravity` and `wind`, since they can change after the checkpoint is created."""
        stored_identity = checkpoint.header.get(dqn_checkpoint.IDENTITY_KEY, {})
        stored_physics = {"gravity": stored_identity.get("gravity"), "wind": stored_identity.get("wind")}
        dqn_checkpoint.load_checkpoint(self.trainer, self._get_identity() | stored_physics, checkpoint)
        self.state.preview = self._create_preview(self.settings.seed)

    def close(self) -> None:
        self._on_close(self)

    def _create_preview(self, seed: int) -> Episode:
        return Episode(self.trainer.get_best_network(), seed, self.settings.gravity, self.settings.wind)
