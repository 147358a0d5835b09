"""Real-time episodes: a trained policy alone, beside its earlier snapshots, or against the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from glassbead.engines.lander import IDLE, MAIN
from glassbead.engines.supervised.mlp import Network
from glassbead.models.lander import LanderModel
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.lander.episode import Episode
from glassbead.tasks.lander.evaluation import EpisodeResult, EvaluationState, EvaluationTask
from glassbead.tasks.lander.settings import LanderSettings

MAX_RESULT_COUNT = 1000
COMPARISON_TIMEOUT_STEPS = 200  # for the snapshots' episodes, after the final network's has ended
COUNTDOWN_STEPS = 150  # before a manual episode starts without a key press
MAIN_ENGINE_WEIGHT = 3  # its steps for each step of a side engine, while both keys are held


@dataclass
class PlaybackState(EvaluationState):
    episodes: list[Episode] = field(default_factory=list)
    held_actions: list[int] = field(default_factory=list)
    pending_action: int = IDLE  # pressed since the last step, even if it has been released
    countdown_step_count: int = 0


class PlaybackTask(EvaluationTask):
    """An endless sequence of episodes. A step is one environment step."""

    state: PlaybackState
    #: The steps that the constructor takes, so that the first frame is in mid-episode.
    initial_step_count = 60

    def __init__(
        self, settings: LanderSettings, inputs: TaskInputs, model: LanderModel | None = None
    ) -> None:
        super().__init__(settings, inputs, model)
        self.state = PlaybackState(settings.seed)
        self.start_episodes(settings.seed)
        for _ in range(self.initial_step_count):
            self.step()

    @property
    def done(self) -> bool:
        return False

    def get_progress(self) -> None:
        return None

    def get_networks(self) -> Sequence[Network | None]:
        """Return a network for each parallel episode, or None for the user. Only the last one is scored."""
        return [self.model.network]

    def start_episodes(self, seed: int) -> None:
        gravity, wind = self.settings.gravity, self.settings.wind
        self.state.seed = seed
        self.state.episodes = [Episode(network, seed, gravity, wind) for network in self.get_networks()]

    def step(self) -> None:
        self._step_episodes(IDLE)
        if all(episode.is_expired for episode in self.state.episodes):
            self.start_episodes(self.state.seed + 1)

    def apply_physics_settings(self) -> None:
        """Apply `gravity` and `wind` in mid-episode, and discard the results under the old values."""
        for episode in self.state.episodes:
            episode.lander.gravity, episode.lander.wind = self.settings.gravity, self.settings.wind
        self.state.results = []

    def _step_episodes(self, user_action: int) -> None:
        state = self.state
        for episode in state.episodes:
            episode.step(user_action)
        scored_episode = state.episodes[-1]
        if scored_episode.lander.ending and not scored_episode.post_episode_step_count:
            result = EpisodeResult(scored_episode.seed, scored_episode.lander.ending, scored_episode.score)
            state.results = [*state.results[1 - MAX_RESULT_COUNT :], result]


class ComparisonTask(PlaybackTask):
    """The model's training stages, in parallel episodes with the same seed."""

    def get_networks(self) -> Sequence[Network | None]:
        return [network for _, network in self.model.get_training_stages().values()]

    def step(self) -> None:
        super().step()
        if self.state.episodes[-1].post_episode_step_count > COMPARISON_TIMEOUT_STEPS:
            self.start_episodes(self.state.seed + 1)


class ManualControlTask(PlaybackTask):
    """The model's episode and the user's, with the same seed. Both wait for a key press or the countdown."""

    deterministic = False
    initial_step_count = 0

    @property
    def done(self) -> bool:
        model_episode, user_episode = self.state.episodes
        return user_episode.is_expired and bool(model_episode.lander.ending)

    def get_networks(self) -> Sequence[Network | None]:
        return [self.model.network, None]

    def step(self) -> None:
        """Only one engine fires in a step, so held actions alternate."""
        state = self.state
        step_count = state.episodes[-1].lander.step_count
        if not (state.pending_action or step_count or state.countdown_step_count >= COUNTDOWN_STEPS):
            state.countdown_step_count += 1
            return
        schedule = [
            action
            for action in state.held_actions
            for _ in range(MAIN_ENGINE_WEIGHT if action == MAIN else 1)
        ] or [IDLE]
        self._step_episodes(state.pending_action or schedule[step_count % len(schedule)])
        state.pending_action, state.countdown_step_count = IDLE, 0

    def hold_action(self, action: int) -> None:
        """Fire an engine until `release_action`. If the episodes are done, restart them first."""
        self.release_action(action)
        if self.done:
            self.start_episodes(self.state.seed)
        self.state.held_actions.append(action)
        self.state.pending_action = action

    def release_action(self, action: int) -> None:
        if action in self.state.held_actions:
            self.state.held_actions.remove(action)
