"""The picture of a game, the values of its actions, and the learning curve."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.formatting import format_count, format_number, truncate_text
from glassbead.inputs.games.environment import GameEnvironment
from glassbead.inputs.games.interface import GameInterface
from glassbead.labs.agent.shapes import MAX_COORDINATE, Bounds, compute_bounds, convert_shapes, parse_shapes
from glassbead.tasks.agent.episode import Episode
from glassbead.views import Axis, BarList, Chart, Paragraph, Scene, View
from glassbead.views.marks import Label, Line, Mark, Points, Rectangles, get_series_colour

if TYPE_CHECKING:
    from glassbead.engines.reinforcement.policy import Policy
    from glassbead.engines.reinforcement.trainer import AgentTrainer

MIN_SCENE_ASPECT, MAX_SCENE_ASPECT = 1.0, 2.5
MAX_CHARTED_OBSERVATIONS = 8
MAX_ACTION_BARS = 10
MAX_PLOTTED_EPISODES = 400
MIN_STEP_AXIS_LENGTH, MIN_EPISODE_AXIS_LENGTH = 10_000, 20


class EpisodeRenderer:
    """Draws episodes through the game's `draw`, or else charts their observations.

    Without the game's `width` and `height`, the scene grows to hold every shape that it has shown.
    """

    def __init__(self, environment: GameEnvironment) -> None:
        self._source = environment.source
        width, height = environment.description.width, environment.description.height
        self._has_size = all(
            isinstance(size, Real) and 0 < float(size) <= MAX_COORDINATE for size in (width, height)
        )
        self._bounds: Bounds | None = (0, 0, width, height) if self._has_size else None

    def render_episode(self, episode: Episode, message: str = "", **view_options: Any) -> list[View]:
        """Return the figure, followed by the error from `draw` if there is one."""
        error_message = episode.draw_error
        view_options["note"] = (
            f"Score {format_number(episode.score, 3)}. {view_options.get('note', '')}".strip()
        )
        if episode.drawing is not None:
            try:
                return [self._build_scene(episode, message, view_options)]
            except ValueError as error:
                error_message = self._source.quote_returns(str(error), "draw")
        view_options["note"] += f" {message}." * bool(message)
        chart = _build_observation_chart(episode, view_options)
        return [chart, Paragraph(error_message, "warn")] if error_message else [chart]

    def _build_scene(self, episode: Episode, message: str, view_options: dict[str, Any]) -> Scene:
        shapes = parse_shapes(episode.drawing)
        if self._has_size and self._bounds and (drawn := compute_bounds(shapes, None)):
            # A grid game's width and height may count cells while it draws in pixels.
            self._has_size = min(drawn[2] / self._bounds[2], drawn[3] / self._bounds[3]) < 4
        if not self._has_size:
            self._bounds = compute_bounds(shapes, self._bounds)
        left, top, right, bottom = bounds = self._bounds or (0, 0, 1, 1)
        width = max(right - left, MIN_SCENE_ASPECT * (bottom - top)) or 1
        height = max(bottom - top, width / MAX_SCENE_ASPECT)
        x, y = (left + right) / 2, (top + bottom) / 2
        extent = (x - width / 2, y + height / 2, x + width / 2, y - height / 2)
        backdrop = (left, top, right, bottom) if self._has_size else extent
        marks = [Rectangles(*backdrop, colour="wash"), *convert_shapes(shapes, bounds)]
        if message:
            marks.append(Label(x, y, message, 18, bold=True))
        return Scene(marks, extent, alt=f"The game at step {len(episode.actions):,}.", **view_options)


def build_action_bars(
    interface: GameInterface, policy: Policy | None, episode: Episode, **view_options: Any
) -> BarList:
    """Return the policy's value of each action in the episode's state, or its continuous action."""
    values = policy.compute_action_values(episode.observations[-1]) if policy else None
    if bounds := interface.action_bounds:
        values = values or [(low + high) / 2 for low, high in bounds]
        return BarList(
            [f"action[{index}]" for index in range(len(bounds))],
            [2 * (value - low) / (high - low) - 1 for value, (low, high) in zip(values, bounds, strict=True)],
            [f"{value:z.2f}" if policy else "…" for value in values],
            1,
            centred=True,
            title="The value it gives each action",
            **view_options,
        )
    values = values or [0.0] * len(interface.action_names)
    ranked_indices = sorted(range(len(values)), key=lambda index: -values[index])
    shown_indices = sorted(ranked_indices[:MAX_ACTION_BARS])
    mean_value = sum(values) / len(
        values
    )  # The values are close, so each bar is a difference from their mean.
    return BarList(
        [truncate_text(interface.action_names[index]) for index in shown_indices],
        [values[index] - mean_value for index in shown_indices],
        [format_number(values[index], 3) if policy else "…" for index in shown_indices],
        max(0.1 * abs(mean_value), *(abs(value - mean_value) for value in values)),
        centred=True,
        highlighted_rows=[shown_indices.index(ranked_indices[0])] if policy else [],
        title="What each action is worth",
        **view_options,
    )


def build_learning_curve(trainer: AgentTrainer, **view_options: Any) -> Chart:
    x_max = max(MIN_STEP_AXIS_LENGTH, trainer.step_count)
    stride = 1 + len(trainer.episode_scores) // MAX_PLOTTED_EPISODES
    end_steps, scores = trainer.episode_end_steps[::stride], trainer.episode_scores[::stride]
    marks: list[Mark] = [Points(end_steps, scores, size=3.5, alpha=0.4, label="training episode")]
    for label, colour, level in (
        ("random play", "muted", trainer.baseline_score),
        ("target", "green", trainer.target_score),
    ):
        if level is not None:
            marks.append(Line([0, x_max], [level, level], width=1, dash=True, colour=colour, label=label))
    x, y = [point.step_count for point in trainer.curve], [point.score for point in trainer.curve]
    marks.append(Line(x, y, width=2.5, colour="orange", label="fresh episodes"))
    alt = f"The score over {format_count(trainer.step_count, 'step')} of training."
    return Chart(
        marks, Axis("steps", 0, x_max), Axis("score"), alt=alt, title="Learning curve", **view_options
    )


def _build_observation_chart(episode: Episode, view_options: dict[str, Any]) -> Chart:
    rows = np.array(episode.observations)[:, :MAX_CHARTED_OBSERVATIONS]
    last_step = len(episode.actions)
    first_step = last_step + 1 - len(rows)
    steps = np.arange(first_step, last_step + 1)
    marks: list[Mark] = []
    for index, column in enumerate(rows.T):
        colour = get_series_colour(index)
        marks += [
            Line(steps, column, colour=colour, label=f"[{index}]"),
            Points(last_step, column[-1], colour=colour),
        ]
    return Chart(
        marks,
        Axis("step", first_step, max(last_step, MIN_EPISODE_AXIS_LENGTH)),
        Axis("observation"),
        aspect=1.33,
        alt="The numbers that the game returns, step by step. A draw() method would show the game itself.",
        **view_options,
    )
