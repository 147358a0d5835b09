"""The page's training, with an episode of the current policy that plays in real time beside it."""

from dataclasses import dataclass
from time import monotonic

from glassbead.engines.reinforcement.policy import Policy
from glassbead.serialization.archive import Archive
from glassbead.tasks.agent.episode import Episode, EpisodeRunner, draw_random_action
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.agent.training import TrainingState, TrainingTask
from glassbead.tasks.base import TaskInputs

MAX_PREVIEW_SECONDS = 30.0
FINAL_PREVIEW_SECONDS = 5.0
IDLE_SECONDS = 0.3  # between episodes
MAX_CATCH_UP_STEPS = 4


@dataclass(kw_only=True)
class PreviewState(TrainingState):
    episode: Episode
    episode_count: int = 1
    final_step_count: int = 0


class PreviewTrainingTask(TrainingTask):
    """The preview has its own instance and seeds, so the training is the same as without it.

    After training, the best policy plays for a few seconds, one step of the game to each step of the task.
    """

    state: PreviewState

    def __init__(self, settings: AgentSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        self.runner = EpisodeRunner(self.environment)
        with self.close_on_error():
            episode = self.runner.start_episode(self.get_episode_seed(0))
        self.state = PreviewState(self.state.check, self.state.trainer, episode=episode)
        self._next_preview_time = 0.0

    @property
    def done(self) -> bool:
        return self.trainer.done and self.state.final_step_count >= FINAL_PREVIEW_SECONDS * self.runner.fps

    def step(self) -> None:
        if self.trainer.done:
            self.state.final_step_count += 1
            self._advance_preview()
            return
        self.state.final_step_count = 0
        super().step()
        now, interval = monotonic(), 1 / self.runner.fps
        self._next_preview_time = max(self._next_preview_time, now - (MAX_CATCH_UP_STEPS - 1) * interval)
        while self._next_preview_time <= now:
            self._next_preview_time += interval
            self._advance_preview()

    def get_preview_policy(self) -> Policy | None:
        """Return the policy that plays the preview; None, for random play, until training has begun."""
        if not self.has_model():
            return None
        is_training = self.trainer.phase == "training"
        return self.trainer.get_current_policy() if is_training else self.trainer.get_best_policy()

    def start_next_episode(self) -> None:
        self.state.episode = self.runner.start_episode(self.get_episode_seed(self.state.episode_count))
        self.state.episode_count += 1

    def load_checkpoint(self, checkpoint: Archive) -> None:
        super().load_checkpoint(checkpoint)
        self.state.final_step_count = round(FINAL_PREVIEW_SECONDS * self.runner.fps) + 1

    def _advance_preview(self) -> None:
        episode, fps = self.state.episode, self.runner.fps
        if episode.idle_step_count >= IDLE_SECONDS * fps:
            self.start_next_episode()
            return
        policy = self.get_preview_policy()
        spaces = self.environment.spaces
        action = policy.predict(episode.observations[-1]) if policy else draw_random_action(spaces, episode)
        self.state.episode = self.runner.advance_episode(episode, action, round(MAX_PREVIEW_SECONDS * fps))
