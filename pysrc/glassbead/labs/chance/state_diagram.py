"""A Markov chain's state diagram: nodes on a circle, an arrow for each transition, and the current state."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from glassbead.formatting import format_percent, truncate_text
from glassbead.views import Scene
from glassbead.views.marks import Circles, Label, Line, Mark, Points, Polygon, get_series_colour

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_STATES_WITH_EDGE_LABELS = 4  # with more, only the table gives the probabilities


class StateDiagram:
    """Draws `visible_states`. Positions are complex numbers, so that a rotation is a multiplication."""

    def __init__(
        self, labels: Sequence[str], transition_matrix: NDArray[np.float64], visible_states: Sequence[int]
    ) -> None:
        self.labels = labels
        self.transition_matrix = transition_matrix
        self.states = visible_states
        state_count = len(visible_states)
        start_angle = np.pi if state_count == 2 else np.pi / 2
        self.positions = np.exp(1j * (start_angle - 2 * np.pi * np.arange(state_count) / state_count))
        self.radius = 0.33 if state_count <= 5 else 0.26

    def find_nearest_state(self, x: float, y: float) -> int:
        return self.states[int(np.abs(self.positions - complex(x, y)).argmin())]

    def build_scene(self, previous_state: int | None, current_state: int) -> Scene:
        """Return the diagram, with the transition from `previous_state` to `current_state` highlighted."""
        nodes = list(zip(self.states, self.positions, strict=True))
        marks: list[Mark] = []
        for source, start in nodes:
            for target, end in nodes:
                if probability := float(self.transition_matrix[source, target]):
                    path = self._compute_loop(start) if source == target else self._compute_arc(start, end)
                    marks += self._draw_arrow(
                        path, probability, (source, target) == (previous_state, current_state)
                    )
        for state, position in nodes:
            marks += self._draw_node(state, position, state == current_state)
        note = "Press a state to start from it."
        if hidden_count := len(self.labels) - len(self.states):
            note += f" The {hidden_count} rarest are not drawn."
        alt = (
            f"The states as a diagram, with the walker on {self.labels[current_state]}. The table gives "
            "each arrow’s chance."
        )
        bounds = self._compute_bounds()
        return Scene(
            marks, bounds, alt=alt, note=note, id="states", interaction="click", title="The states", span=6
        )

    def _compute_bounds(self) -> tuple[float, float, float, float]:
        loop_tips, margin = self.positions * (1 + 2.6 * self.radius), 0.5 + 0.5j
        points = np.concatenate([loop_tips, self.positions - margin, self.positions + margin])
        xs, ys = points.real, points.imag
        return min(xs.min(), -1.9), min(ys.min(), -0.8) - 0.1, max(xs.max(), 1.9), max(ys.max(), 0.8) + 0.1

    def _compute_arc(self, start: complex, end: complex) -> NDArray[np.complex128]:
        """Return a path between two nodes' boundaries, curved so that it does not overlap the reverse edge."""
        fractions = np.linspace(0, 1, 60)
        path: NDArray[np.complex128] = start + (end - start) * (
            fractions + 0.45j * fractions * (1 - fractions)
        )
        return path[np.minimum(abs(path - start), abs(path - end)) > self.radius + 0.03]

    def _compute_loop(self, position: complex) -> NDArray[np.complex128]:
        rotations = np.exp(1j * np.linspace(-1.95, 1.95, 25))
        return np.asarray(position * (1 + self.radius * (1.25 + 0.55 * rotations)))

    def _draw_node(self, state: int, position: complex, is_current: bool) -> list[Mark]:
        x, y = position.real, position.imag
        marks: list[Mark] = [
            Circles(x, y, self.radius, colour=get_series_colour(state), alpha=0.5 if is_current else 0.2),
            Label(x, y - 0.07 * is_current, truncate_text(self.labels[state], 9), size=13, bold=is_current),
        ]
        if is_current:
            marks.append(Points(x, y + 0.15, size=16, shape="bead"))
        return marks

    def _draw_arrow(
        self, path: NDArray[np.complex128], probability: float, is_highlighted: bool
    ) -> list[Mark]:
        has_label = len(self.states) <= MAX_STATES_WITH_EDGE_LABELS
        if is_highlighted:
            colour, alpha = "ink", 1.0
        else:
            colour, alpha = "muted", 0.75 if has_label else 0.25 + 0.6 * probability
        tip = path[-1]
        shaft_end = int(np.flatnonzero(np.append(True, abs(path - tip) > 0.07))[-1])
        shaft = path[: max(2, shaft_end)]
        direction = (tip - shaft[-2]) / abs(tip - shaft[-2])
        arrowhead = tip + direction * (0.1 + 0.05 * probability) * np.array([0, -1 + 0.5j, -1 - 0.5j])
        marks: list[Mark] = [
            Line(shaft.real, shaft.imag, width=1 + 4 * probability, colour=colour, alpha=alpha),
            Polygon(arrowhead.real, arrowhead.imag, colour=colour, alpha=alpha),
        ]
        if has_label:
            midpoint = path[len(path) // 2]
            normal = midpoint - (path[0] + tip) / 2
            anchor = midpoint + 0.17 * normal / abs(normal)
            marks.append(
                Label(
                    anchor.real,
                    anchor.imag,
                    format_percent(probability),
                    size=12,
                    colour=colour,
                    bold=is_highlighted,
                )
            )
        return marks
