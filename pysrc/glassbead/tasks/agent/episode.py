"""One displayed episode, as immutable data that Step back can restore."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from glassbead.engines.reinforcement.environment import Action, Spaces
from glassbead.errors import InputError
from glassbead.inputs.games.environment import DISPLAY_INDEX, GameEnvironment

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_HISTORY_LENGTH = 150
DEFAULT_FPS, MIN_FPS, MAX_FPS = 30.0, 1.0, 120.0


@dataclass(frozen=True, eq=False)
class Episode:
    """
    Attributes:
        observations: The most recent ones, as the policy receives them.
        drawing: What `draw` returned; None if the game has no `draw`, or if it raised `draw_error`.
        idle_step_count: How many steps it has been shown for since it ended.
    """

    seed: int
    observations: tuple[NDArray[np.float32], ...]
    actions: tuple[Action, ...] = ()
    score: float = 0.0
    is_over: bool = False
    drawing: Any = None
    draw_error: str = ""
    idle_step_count: int = 0

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class EpisodeRunner:
    """Advances episodes on the game's display instance, replaying their actions if it is elsewhere."""

    def __init__(self, environment: GameEnvironment) -> None:
        self._environment = environment
        self._current_episode: Episode | None = None
        fps = environment.description.fps
        #: The game's steps per second, if it states them.
        self.declared_fps = min(MAX_FPS, max(MIN_FPS, fps)) if isinstance(fps, int | float) else None
        self.fps = self.declared_fps or DEFAULT_FPS

    def start_episode(self, seed: int) -> Episode:
        self._current_episode = None
        return self._draw_episode(Episode(seed, (self._environment.reset([DISPLAY_INDEX], [seed])[0],)))

    def advance_episode(self, episode: Episode, action: Action, max_steps: int) -> Episode:
        if episode.is_over:
            return replace(episode, idle_step_count=episode.idle_step_count + 1)
        is_current, self._current_episode = episode is self._current_episode, None
        if not is_current:
            self._environment.reset([DISPLAY_INDEX], [episode.seed])
            for previous_action in episode.actions:
                self._environment.step([DISPLAY_INDEX], [previous_action])
        result = self._environment.step([DISPLAY_INDEX], [action])
        actions = (*episode.actions, action)
        return self._draw_episode(
            Episode(
                episode.seed,
                (*episode.observations[1 - MAX_HISTORY_LENGTH :], result.observations[0]),
                actions,
                episode.score + float(result.rewards[0]),
                bool(result.terminated[0] or result.truncated[0]) or len(actions) >= max_steps,
            )
        )

    def _draw_episode(self, episode: Episode) -> Episode:
        if self._environment.description.has_draw:
            try:
                episode = replace(episode, drawing=self._environment.draw_game(DISPLAY_INDEX) or [])
            except InputError as error:  # Training does not need the picture.
                episode = replace(episode, draw_error=str(error))
        self._current_episode = episode
        return episode


def draw_random_action(spaces: Spaces, episode: Episode) -> Action:
    """Return a uniformly random action, which depends only on the episode's seed and length."""
    rng = np.random.default_rng([episode.seed, len(episode.actions)])
    if spaces.is_discrete:
        return int(rng.integers(spaces.action_count))
    action: Action = spaces.scale_actions(rng.uniform(-1, 1, (1, spaces.action_size)))[0]
    return action
