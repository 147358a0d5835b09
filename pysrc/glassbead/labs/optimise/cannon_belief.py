"""The charts of Bayesian optimisation on the cannon: the model's belief, and where it will shoot next."""

import numpy as np

from glassbead.engines.optimisers.bayesian import CostModel, can_fit_model
from glassbead.labs.optimise.charts import build_belief_marks
from glassbead.tasks.optimise.snapshot import SearchSnapshot
from glassbead.views import Axis, Chart
from glassbead.views.marks import Mark, Polygon, Segments

BAND_DEVIATIONS = 2.0
SAMPLE_COUNT = 361
GAIN_AXIS_MAX = 110.0


def find_next_angle(snapshot: SearchSnapshot) -> float | None:
    """Return the angle of the next shot, or None if the search has ended."""
    run, trial_count = snapshot.run, snapshot.trial_count
    if trial_count < len(run.history):
        return float(snapshot.get_trial_parameters(trial_count)["angle"])
    return None if run.stop_reason else float(run.space.decode_point(run.ask()[0])["angle"])


def build_belief_views(snapshot: SearchSnapshot, max_miss: float, aspect: float) -> tuple[list[Mark], Chart]:
    """Return the marks to draw over the cost, and the chart of the acquisition function."""
    space, trial_count = snapshot.run.space, snapshot.trial_count
    costs = np.array(snapshot.history.costs[:trial_count])
    grid = np.linspace(0, 1, SAMPLE_COUNT)[:, None]
    angles = space.parameters[0].decode_coordinates(grid[:, 0])
    belief_marks: list[Mark] = []
    gain_marks: list[Mark] = []
    note = "The first shots spread out. Then there is enough to fit a model."
    if can_fit_model(space, costs):
        points = snapshot.history.get_points(slice(trial_count))
        model = CostModel(space, points, costs, is_descriptive=True)
        curves = [model.predict_costs(grid, sign * BAND_DEVIATIONS).clip(0, max_miss) for sign in (0, -1, 1)]
        belief_marks = build_belief_marks(angles, *curves)
        scores = CostModel(space, points, costs).compute_acquisition(grid, trial_count)
        gains = 100 * np.exp(scores - scores.max())
        note = "It shoots at the peak: where the belief is low, or unsure."
        gain_marks = [
            Polygon(np.r_[angles[0], angles, angles[-1]], np.r_[0, gains, 0], colour="purple", alpha=0.5)
        ]
    if (next_angle := find_next_angle(snapshot)) is not None:
        for marks, height in ((belief_marks, max_miss), (gain_marks, GAIN_AXIS_MAX)):
            marks.append(
                Segments(next_angle, 0, next_angle, height, dash=True, colour="red", label="Next shot")
            )
    chart = Chart(
        gain_marks,
        Axis("angle (°)", 0, 90),
        Axis("promise (% of peak)", 0, GAIN_AXIS_MAX),
        aspect,
        alt="How promising a shot at each angle is, by its expected gain on the best so far.",
        note=note,
        title="Where to shoot next",
        span=6,
    )
    return belief_marks, chart
