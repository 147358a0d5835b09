"""The bar charts beside an episode, and the learning curves."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.lander import SOLVED_SCORE
from glassbead.engines.reinforcement.policy_evaluation import compute_moving_average
from glassbead.tasks.lander.episode import Episode
from glassbead.views import Axis, BarList, Chart, Group
from glassbead.views.marks import Line, Mark, Points, get_series_colour

if TYPE_CHECKING:
    from numpy.typing import NDArray

OBSERVATION_LABELS = ("Across", "Height", "Drift", "Climb", "Tilt", "Spin", "Right foot", "Left foot")
ACTION_LABELS = ("Do nothing", "Push left", "Main engine", "Push right")
REWARD_LABELS = ("Nearer", "Slower", "More level", "Feet down", "Fuel", "Ending")
MIN_PLOTTED_SCORE = -400
MAX_PLOTTED_EPISODES = 600
MIN_EPISODE_AXIS_LENGTH = 150


def build_telemetry_group(episode: Episode, **view_options: Any) -> Group:
    """Return bar charts of the Q-values, if the episode has a network, the observation and the rewards."""
    q_value_bars = [build_q_value_bars(episode)] if episode.network else []
    return Group(
        [*q_value_bars, _build_observation_bars(episode), _build_reward_bars(episode)], **view_options
    )


def build_q_value_bars(episode: Episode, **view_options: Any) -> BarList:
    """The four Q-values are close, so each bar is the difference from their mean."""
    q_values = episode.compute_q_values()
    mean_value = sum(q_values) / len(q_values)
    return BarList(
        ACTION_LABELS,
        [max(-3, min(3, value - mean_value)) for value in q_values],
        [f"{value:z.1f}" for value in q_values],
        3,
        centred=True,
        highlighted_rows=[q_values.index(max(q_values))],
        title="What each action is worth",
        **view_options,
    )


def _build_observation_bars(episode: Episode) -> BarList:
    observation = episode.lander.observation
    value_labels = [f"{value:z.2f}" for value in observation]
    return BarList(OBSERVATION_LABELS, observation, value_labels, 1.5, centred=True, title="What it sees")


def _build_reward_bars(episode: Episode) -> BarList:
    rewards = list(episode.reward_components)
    return BarList(
        REWARD_LABELS,
        rewards,
        [f"{reward:z.0f}" for reward in rewards],
        150,
        colours=["green" if reward >= 0 else "red" for reward in rewards],
        centred=True,
        title="The reward so far",
    )


def build_score_chart(
    scores: Sequence[float], other_runs: Mapping[str, Sequence[float]], **view_options: Any
) -> Chart:
    """Plot `scores` and their moving average, with the moving average of each of `other_runs`."""
    x_max = max(MIN_EPISODE_AXIS_LENGTH, len(scores), *map(len, other_runs.values()))
    stride = 1 + x_max // MAX_PLOTTED_EPISODES

    def downsample_series(values: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        return np.arange(1, len(values) + 1, stride), np.maximum(values[::stride], MIN_PLOTTED_SCORE)

    points_label = "episode" if stride == 1 else f"one episode in {stride}"
    marks: list[Mark] = [
        Line([0, x_max], [SOLVED_SCORE] * 2, width=1, dash=True, colour="muted", label="solved"),
        Points(*downsample_series(scores), size=3.5, alpha=0.45, label=points_label),
        Line(*downsample_series(compute_moving_average(scores)), width=2.5, label="average of 100"),
    ]
    for index, (label, run_scores) in enumerate(other_runs.items(), 1):
        x, y = downsample_series(compute_moving_average(run_scores))
        marks.append(Line(x, y, width=1.5, dash=True, colour=get_series_colour(index), label=label))
    return Chart(
        marks,
        Axis("episode", 0, x_max),
        Axis("score", MIN_PLOTTED_SCORE, 350),
        alt=f"The scores of {len(scores):,} episodes of training.",
        **view_options,
    )


def build_epsilon_chart(epsilons: Sequence[float], **view_options: Any) -> Chart:
    percentages = 100 * np.array([1, *epsilons])
    stride = 1 + len(epsilons) // MAX_PLOTTED_EPISODES
    return Chart(
        [Line(np.arange(len(percentages))[::stride], percentages[::stride], colour="purple")],
        Axis("episode", 0, max(MIN_EPISODE_AXIS_LENGTH, len(percentages))),
        Axis("% at random", 0, 100),
        alt="The share of actions taken at random, which falls as training goes on.",
        **view_options,
    )
