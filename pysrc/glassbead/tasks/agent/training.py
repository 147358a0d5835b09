"""Checks a game, trains an agent on it, and scores the best policy on fresh episodes."""

import zlib
from dataclasses import dataclass
from typing import Any

from glassbead.engines.reinforcement.trainer import AgentTrainer
from glassbead.errors import WorkerDiedError
from glassbead.formatting import format_count, format_number
from glassbead.inputs.games.interface import GameInterface
from glassbead.inputs.games.runner import GameTimeoutError
from glassbead.models.agent import AgentModel, TrainingRecord
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import verify_checkpoint
from glassbead.tasks.agent.base import GameTask
from glassbead.tasks.agent.diagnosis import explain_failure
from glassbead.tasks.agent.game_check import GameCheck
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import DataTable, TaskInputs

CHECKPOINT_KIND = "agent-training"


@dataclass
class TrainingState:
    """`revision` differs from the task's own after Step back or an error, when the games are out of step."""

    check: GameCheck
    trainer: AgentTrainer
    revision: int = 0


class TrainingTask(GameTask):
    state: TrainingState

    def __init__(self, settings: AgentSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        self.environment.max_episode_steps = settings.episode_steps
        self._revision = 0
        with self.close_on_error():
            trainer = AgentTrainer(
                self.environment,
                seed=settings.seed,
                max_steps=settings.steps,
                target_score=settings.target,
                max_episode_steps=settings.episode_steps,
            )
            self.state = TrainingState(
                GameCheck(self.environment, settings.seed, settings.check_reward), trainer
            )

    @property
    def trainer(self) -> AgentTrainer:
        return self.state.trainer

    @property
    def done(self) -> bool:
        return self.trainer.done

    @property
    def score(self) -> float | None:
        """The mean score in the final test; before that, in the episodes that selected the best policy."""
        return self.trainer.score if self.trainer.done else self.trainer.best_score

    def step(self) -> None:
        state = self.state
        if state.revision != self._revision:
            state.check.restart_episodes()
            state.trainer.restart_episodes()
            self._apply_limits()
        self._revision += 1
        try:
            if state.check.done:
                state.trainer.step()
            else:
                state.check.step()
        except GameTimeoutError as error:
            if state.trainer.best_score is None:
                raise
            raise WorkerDiedError(str(error)) from error
        state.revision = self._revision

    def update_limits(self) -> None:
        """Apply `steps` and `target`. A finished training continues if the limit that ended it is raised."""
        self._resume_if_extended(self.trainer.target_score)

    def get_progress(self) -> float | None:
        return self.trainer.get_progress()

    def get_status(self) -> str:
        trainer = self.trainer
        if not self.state.check.done:
            return "checking the game" if self.state.check.round_count else ""
        if trainer.phase == "baseline":
            return "playing at random"
        status = format_count(trainer.step_count, "step")
        if trainer.phase == "testing":
            return f"{status}, testing"
        return status if self.score is None else f"{status}, score {format_number(self.score, 3)}"

    def get_result(self) -> dict[str, Any]:
        trainer = self.trainer
        return {
            "score": self.score,
            "baseline": trainer.baseline_score,
            "steps": trainer.step_count,
            "episodes": len(trainer.test_scores) if trainer.done else 0,
            "episode_steps": trainer.max_episode_steps,
            "stop_reason": trainer.stop_reason if trainer.done else "stopped",
            "diagnosis": self.explain_failure(),
        }

    def explain_failure(self) -> list[str]:
        """Return why a finished training did not beat random play or reach its target; [] if it did."""
        return explain_failure(self.trainer, self.environment) if self.trainer.done else []

    def has_model(self) -> bool:
        return self.trainer.step_count > 0

    def get_model(self) -> AgentModel | None:
        if not self.has_model():
            return None
        trainer = self.trainer
        record = TrainingRecord(
            trainer.step_count, trainer.max_episode_steps, self.score, trainer.baseline_score
        )
        return AgentModel(trainer.get_best_policy(), self.environment.interface, record)

    def get_data_table(self) -> DataTable:
        return DataTable.from_rows(
            ["steps", "score"], [(point.step_count, point.score) for point in self.trainer.curve]
        )

    def create_checkpoint(self) -> Archive | None:
        if not self.has_model():
            return None
        header = {
            "identity": self._get_identity(),
            "interface": self.environment.interface.to_dict(),
            "target": self.trainer.target_score,
            "longest_episode": self.environment.longest_episode_steps,
        }
        return Archive(CHECKPOINT_KIND, header, self.trainer.to_arrays())

    def load_checkpoint(self, checkpoint: Archive) -> None:
        verify_checkpoint(
            checkpoint, CHECKPOINT_KIND, "identity", self._get_identity(), ("seed", "episode_steps")
        )
        self.trainer.load_arrays(checkpoint.arrays)
        self.environment.set_action_values(
            GameInterface.from_dict(checkpoint.header["interface"]).action_values
        )
        self.environment.longest_episode_steps = int(checkpoint.header["longest_episode"])
        self.state.check.done = True
        self._resume_if_extended(checkpoint.header["target"])

    def _apply_limits(self) -> None:
        self.trainer.max_steps, self.trainer.target_score = self.settings.steps, self.settings.target

    def _resume_if_extended(self, previous_target: float | None) -> None:
        trainer, steps, target = self.trainer, self.settings.steps, self.settings.target
        self._apply_limits()
        has_steps_left = steps is None or steps > trainer.step_count
        is_target_raised = previous_target is not None and (target is None or target > previous_target)
        is_extended = trainer.stop_reason == "steps" or (trainer.stop_reason == "target" and is_target_raised)
        if trainer.done and has_steps_left and is_extended:
            trainer.resume_training()

    def _get_identity(self) -> dict[str, Any]:
        """Return what the training depends on, under its stored keys."""
        source = self.environment.source
        return {
            "game": f"CRC {zlib.crc32(source.text.encode(errors='replace')):08x}"
            if source.text
            else source.filename,
            "seed": self.settings.seed,
            "episode_steps": self.settings.episode_steps,
        }
