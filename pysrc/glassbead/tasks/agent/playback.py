"""The page's real-time episodes: played by a model, or by the user."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from glassbead.engines.reinforcement.environment import Action
from glassbead.models.agent import MAX_EPISODE_STEPS, AgentModel
from glassbead.tasks.agent.base import GameTask
from glassbead.tasks.agent.episode import Episode, EpisodeRunner, draw_random_action
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import DataTable, TaskInputs

IDLE_SECONDS = 0.7  # between episodes
DISTURBANCE_SECONDS = 0.5
DEFAULT_MAX_EPISODE_STEPS = 1000


@dataclass
class PlaybackState:
    episode: Episode
    episode_count: int = 1
    scores: tuple[float, ...] = ()
    #: How many of the next actions are random.
    random_action_count: int = 0


class PlaybackTask(GameTask):
    """Plays one episode after another with `model`, or at random if that is None."""

    state: PlaybackState

    def __init__(self, settings: AgentSettings, inputs: TaskInputs, model: AgentModel | None) -> None:
        super().__init__(settings, inputs)
        self.runner = EpisodeRunner(self.environment)
        with self.close_on_error():
            self.set_model(model)

    @property
    def done(self) -> bool:
        return False

    def set_model(self, model: AgentModel | None) -> None:
        """Start again from the first episode."""
        if model:
            model.verify_game(self.environment.interface)
        self.model = model
        self.state = PlaybackState(self.runner.start_episode(self.get_episode_seed(0)))

    def step(self) -> None:
        state = self.state
        if state.episode.idle_step_count >= IDLE_SECONDS * self.runner.fps:
            self.start_next_episode()
        elif self.model and not state.random_action_count:
            self._take_action(self.model.policy.predict(state.episode.observations[-1]))
        else:
            state.random_action_count = max(0, state.random_action_count - 1)
            self._take_action(draw_random_action(self.environment.spaces, state.episode))

    def disturb_agent(self) -> None:
        self.state.random_action_count = max(1, round(DISTURBANCE_SECONDS * self.runner.fps))

    def start_next_episode(self) -> None:
        self.state.episode = self.runner.start_episode(self.get_episode_seed(self.state.episode_count))
        self.state.episode_count += 1

    def get_result(self) -> dict[str, Any]:
        scores = self.state.scores
        return {"score": fmean(scores) if scores else None, "episodes": len(scores)}

    def has_model(self) -> bool:
        return self.model is not None

    def get_model(self) -> AgentModel | None:
        return self.model

    def get_data_table(self) -> DataTable:
        return DataTable(["episode", "score"], [range(1, len(self.state.scores) + 1), self.state.scores])

    def _take_action(self, action: Action) -> None:
        state, was_over = self.state, self.state.episode.is_over
        state.episode = self.runner.advance_episode(state.episode, action, self._get_max_episode_steps())
        if state.episode.is_over and not was_over:
            state.scores += (state.episode.score,)

    def _get_max_episode_steps(self) -> int:
        return self.model.record.max_episode_steps if self.model else DEFAULT_MAX_EPISODE_STEPS


class ManualControlTask(PlaybackTask):
    """Plays one episode with the actions that the user holds.

    Attributes:
        held_action: The action of each step until the user changes it.
        pending_action: Replaces it for one step, so that a tap between two steps counts.
    """

    held_action: Action = 0
    pending_action: Action | None = None

    @property
    def done(self) -> bool:
        return self.state.episode.is_over

    def step(self) -> None:
        action, self.pending_action = self.pending_action, None
        self._take_action(self.held_action if action is None else action)

    def _get_max_episode_steps(self) -> int:
        return self.model.record.max_episode_steps if self.model else MAX_EPISODE_STEPS
