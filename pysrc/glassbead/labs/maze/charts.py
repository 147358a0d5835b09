"""Each solver's state, drawn on the maze. A cell is a unit square, and y increases downward."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.engines.reinforcement.maze import ACTION_OFFSETS, GOAL, PIT, WALL, Maze
from glassbead.engines.reinforcement.maze_planning import BreadthFirstSearch, ValueIteration
from glassbead.engines.reinforcement.q_learning import QLearning
from glassbead.formatting import format_count
from glassbead.views import Axis, Chart
from glassbead.views.marks import Circles, Heatmap, Label, Line, Mark, Points, Polygon, Rectangles, Segments

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.tasks.maze.task import Solver

    Array = NDArray[Any]

ACTION_DY, ACTION_DX = np.array(ACTION_OFFSETS).T
# Above these cell counts, each kind of mark is too small to see.
MAX_CELLS_FOR_LABELS = 100
MAX_CELLS_FOR_TRIANGLES = 400
MAX_CELLS_FOR_ARROWS = 2500
MAX_GOAL_LABELS = 20
MAX_PLOTTED_EPISODES = 150
INTENSITY_LEVELS = 8
MAX_ALPHA = 0.6


class MazeRenderer:
    """Draws one maze. Only a scene with `is_full_width` has space for value labels."""

    def __init__(self, maze: Maze, is_full_width: bool) -> None:
        self.maze = maze
        self.has_labels = is_full_width and maze.cell_count <= MAX_CELLS_FOR_LABELS
        rows, columns = np.divmod(np.arange(maze.cell_count), maze.column_count)
        self.x, self.y = columns + 0.5, rows + 0.5
        self.bounds = (-0.05, maze.row_count + 0.05, maze.column_count + 0.05, -0.05)
        longest_side = max(maze.row_count, maze.column_count)
        self.line_scale = min(1.0, max(0.35, (22 if is_full_width else 11) / longest_side))
        cell_types = np.array(list(maze.cell_types))
        self.static_marks: list[Mark] = [
            *self._draw_grid(),
            self._draw_walls(cell_types == WALL),
            *self._draw_pits(np.flatnonzero(cell_types == PIT)),
            Rectangles(0, 0, maze.column_count, maze.row_count, colour="muted", outline="muted", hollow=True),
        ]
        start, goals = maze.start_cell, np.flatnonzero(cell_types == GOAL)
        self.endpoint_marks: list[Mark] = [
            Circles(self.x[[start]], self.y[[start]], 0.17 if self.has_labels else 0.36, colour="ink"),
            Circles(self.x[goals], self.y[goals], 0.4, colour="green"),
            self._draw_letter(start, "A", 0.22 if self.has_labels else 0.48),
            *(self._draw_letter(goal, "B", 0.5) for goal in goals[:MAX_GOAL_LABELS].tolist()),
        ]

    def draw_solver(self, solver: Solver, path: Sequence[int] | None) -> list[Mark]:
        if isinstance(solver, BreadthFirstSearch):
            return self._draw_search(solver, path)
        if isinstance(solver, ValueIteration):
            return self._draw_value_iteration(solver, path)
        return self._draw_q_learning(solver, path)

    def draw_highlight(self, cell: int) -> Mark:
        return self._draw_squares([cell], colour="purple", outline="purple", hollow=True)

    def _draw_search(self, search: BreadthFirstSearch, path: Sequence[int] | None) -> list[Mark]:
        """Draw the visited cells, each joined to its predecessor, and the frontier."""
        distances = search.distances
        visited_cells = np.flatnonzero(distances > 0).tolist()
        intensities = (distances >= 0) * (0.3 + 0.7 * distances / max(1, search.step_count))
        marks = [self._draw_heatmap(intensities, "blue")]
        if not search.done:
            marks.append(self._draw_squares(search.frontier, colour="orange", alpha=0.8))
        if self.has_labels:
            marks += [self._draw_value(cell, distances[cell], 0.3, -0.3, 0.2) for cell in visited_cells]
        if self.maze.cell_count <= MAX_CELLS_FOR_ARROWS:
            predecessors = [search.predecessors[cell] for cell in visited_cells]
            edges = self.x[predecessors], self.y[predecessors], self.x[visited_cells], self.y[visited_cells]
            marks.append(Segments(*edges, width=1.5 * self.line_scale, colour="muted"))
        return [*marks, *self.static_marks, *self._draw_path(path), *self.endpoint_marks]

    def _draw_value_iteration(self, planner: ValueIteration, path: Sequence[int] | None) -> list[Mark]:
        """Draw the value and best action of each cell to which a terminal reward has propagated."""
        has_value = self.maze.has_actions & (planner.relative_values != 0)
        heatmap = self._draw_heatmap(_compute_intensities(planner.relative_values, has_value), "teal")
        marks = [heatmap, *self.static_marks, *self._draw_path(path)]
        marks += self._draw_arrows(has_value, planner.relative_q_values.argmax(axis=0), 0.22)
        if self.has_labels:
            values = planner.relative_values + planner.baseline_value
            for cell in np.flatnonzero(has_value).tolist():
                marks.append(self._draw_value(cell, values[cell], 0.27, -0.33, 0.19))
        return marks + self.endpoint_marks

    def _draw_q_learning(self, agent: QLearning, path: Sequence[int] | None) -> list[Mark]:
        """Draw the Q-values and best action of each visited cell, and the current episode."""
        q_values = agent.get_q_values()
        is_updated = (q_values != agent.config.initial_q_value) & self.maze.has_actions[:, None]
        is_visited, max_values = is_updated.any(axis=1), q_values.max(axis=1)
        if self.maze.cell_count <= MAX_CELLS_FOR_TRIANGLES:
            marks = self._draw_triangles(q_values, is_updated)
        else:
            marks = [self._draw_heatmap(_compute_intensities(max_values, is_visited), "teal")]
        marks += [*self.static_marks, *self._draw_path(path)]
        has_unique_best = is_visited & ((q_values == max_values[:, None]).sum(axis=1) == 1)
        marks += self._draw_arrows(
            has_unique_best, q_values.argmax(axis=1), 0.14 if self.has_labels else 0.22
        )
        if self.has_labels:
            for cell, action in np.argwhere(is_updated).tolist():
                dx, dy = 0.33 * ACTION_DX[action], 0.36 * ACTION_DY[action]
                marks.append(self._draw_value(cell, q_values[cell, action], dx, dy, 0.16))
        marks += self.endpoint_marks
        if not agent.done:
            recent_cells = list(agent.recent_cells)
            x, y = self.x[recent_cells], self.y[recent_cells]
            marks += [
                Line(x, y, width=4 * self.line_scale, colour="orange", alpha=0.55),
                Circles(x[-1:], y[-1:], 0.2 if self.has_labels else 0.3, outline="ink", colour="orange"),
            ]
        return marks

    def _draw_grid(self) -> list[Mark]:
        if self.maze.cell_count > MAX_CELLS_FOR_ARROWS:
            return []
        height, width = self.maze.row_count, self.maze.column_count
        x, y = np.arange(1, width), np.arange(1, height)
        return [
            Segments(x, 0, x, height, width=self.line_scale, colour="faint"),
            Segments(0, y, width, y, width=self.line_scale, colour="faint"),
        ]

    def _draw_walls(self, is_wall: Array) -> Mark:
        """Draw one box for each run of consecutive wall cells in a row."""
        grid = is_wall.reshape(self.maze.row_count, -1).astype(np.int8)
        edges = np.diff(grid, axis=1, prepend=0, append=0)
        rows, start_columns = np.nonzero(edges > 0)
        _, end_columns = np.nonzero(edges < 0)
        return Rectangles(start_columns, rows, end_columns, rows + 1, colour="muted")

    def _draw_pits(self, cells: Array) -> list[Mark]:
        """Draw a red circle with a cross in each of `cells`."""
        x, y = np.tile(self.x[cells], 2), np.tile(self.y[cells], 2)
        dy = np.repeat([0.15, -0.15], len(cells))
        crosses = Segments(x - 0.15, y - dy, x + 0.15, y + dy, width=2.5 * self.line_scale, colour="paper")
        return [Circles(self.x[cells], self.y[cells], 0.36, colour="red", alpha=0.85), crosses]

    def _draw_squares(self, cells: list[int], **style: Any) -> Mark:
        x, y = self.x[cells], self.y[cells]
        return Rectangles(x - 0.5, y - 0.5, x + 0.5, y + 0.5, **style)

    def _draw_heatmap(self, intensities: Array, colour: str) -> Mark:
        grid = intensities.reshape(self.maze.row_count, -1)[::-1]
        extent = (0, self.maze.row_count, self.maze.column_count, 0)
        return Heatmap(grid, extent, limits=(0, 1), smooth=False, colour=colour, alpha=MAX_ALPHA)

    def _draw_triangles(self, q_values: Array, is_updated: Array) -> list[Mark]:
        """Draw a triangle for each updated Q-value, with one mark for each intensity level."""
        min_cell_value = q_values.max(axis=1)[is_updated.any(axis=1)].min(initial=q_values.max())
        clipped_values = np.maximum(q_values, min_cell_value - 5)
        levels = np.ceil(_compute_intensities(clipped_values, is_updated) * INTENSITY_LEVELS)
        marks: list[Mark] = []
        for level in range(1, INTENSITY_LEVELS + 1):
            cells, actions = np.nonzero(levels == level)
            dx, dy = ACTION_DX[actions, None] / 2, ACTION_DY[actions, None] / 2
            x = self.x[cells, None] + dx * (0, 1, 1) + dy * (0, 1, -1)
            y = self.y[cells, None] + dy * (0, 1, 1) + dx * (0, 1, -1)
            if len(cells):
                marks.append(Polygon(x, y, colour="teal", alpha=MAX_ALPHA * level / INTENSITY_LEVELS))
        return marks

    def _draw_arrows(self, mask: Array, actions: Array, half_length: float) -> list[Mark]:
        if self.maze.cell_count > MAX_CELLS_FOR_ARROWS:
            return []
        dx, dy = half_length * ACTION_DX[actions[mask], None], half_length * ACTION_DY[actions[mask], None]
        axial_offsets, lateral_offsets = (1, -0.8, -0.35, -0.8), (0, 0.75, 0, -0.75)
        x = self.x[mask, None] + dx * axial_offsets + dy * lateral_offsets
        y = self.y[mask, None] + dy * axial_offsets + dx * lateral_offsets
        return [Polygon(x, y, colour="ink", alpha=0.7)] if len(x) else []

    def _draw_path(self, path: Sequence[int] | None) -> list[Mark]:
        if not path:
            return []
        width = (3 if self.has_labels else 5) * self.line_scale
        return [Line(self.x[list(path)], self.y[list(path)], width=width, colour="orange", alpha=0.9)]

    def _draw_letter(self, cell: int, letter: str, height: float) -> Mark:
        x, y = float(self.x[cell]), float(self.y[cell])
        return Label(x, y, letter, height=height, bold=True, colour="paper")

    def _draw_value(self, cell: int, value: float, dx: float, dy: float, height: float) -> Mark:
        text = f"{value:.0f}" if abs(value) >= 10 or value == int(value) else f"{value:.1f}"
        return Label(float(self.x[cell] + dx), float(self.y[cell] + dy), text, height=height)


def build_episode_chart(agent: QLearning, shortest_path_length: int | None) -> Chart:
    """Plot the length of each episode, or of an evenly spaced sample of them."""
    stride = 1 + agent.episode_count // MAX_PLOTTED_EPISODES
    lengths = np.array(agent.episode_lengths[::stride])
    is_success = np.array(agent.final_cell_types[::stride], str) == GOAL
    episodes = 1 + stride * np.arange(len(lengths))
    x_max = max(10, agent.episode_count)
    marks: list[Mark] = [
        Points(episodes[is_success], lengths[is_success], size=5, colour="green", label="arrived"),
        Points(
            episodes[~is_success], lengths[~is_success], size=6, shape="cross", colour="red", label="did not"
        ),
    ]
    if shortest_path_length:
        marks.append(
            Line([0, x_max], [shortest_path_length] * 2, dash=True, width=1, colour="muted", label="shortest")
        )
    return Chart(
        marks,
        Axis("walk" if stride == 1 else f"walk (one in {stride} shown)", 0, x_max),
        Axis("moves", 1, agent.max_episode_steps, log=True),
        aspect=2.4,
        alt=f"The length of each of Q-learning's {format_count(agent.episode_count, 'walk')}.",
        title="The walks",
        span=6,
    )


def _compute_intensities(values: Array, mask: Array) -> Array:
    """Scale the `values` in `mask` linearly to [0.1, 1]. All others become 0."""
    if not mask.any():
        return np.zeros(values.shape)
    min_value, value_range = values[mask].min(), np.ptp(values[mask])
    intensities: Array = mask * (0.1 + 0.9 * ((values - min_value) / value_range if value_range else 0.5))
    return intensities
