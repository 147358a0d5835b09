"""The cannon's figures: the scene with the trajectories, and the cost function with the trials."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from glassbead.engines.optimisers.base import Array
from glassbead.engines.optimisers.cannon import ProjectileEnvironment, Trajectory
from glassbead.formatting import format_count
from glassbead.labs.optimise.charts import build_convergence_chart, build_parameter_axis, build_trial_marks
from glassbead.labs.optimise.report import get_method_label
from glassbead.tasks.optimise.cannon import DEFAULT_LAUNCH_SPEED, CannonTask
from glassbead.tasks.optimise.snapshot import SearchSnapshot, find_best_snapshot
from glassbead.views import Axis, Chart, Scene, View
from glassbead.views.marks import (
    Circles,
    Contours,
    Heatmap,
    Label,
    Line,
    Mark,
    Points,
    Polygon,
    Rectangles,
    Segments,
    get_series_colour,
    get_series_marker,
)

SCENE_EXTENT = (-7.0, -6.0, 107.0, 46.0)
MAX_TRAJECTORIES = 600
POINTS_PER_TRAJECTORY = 25
CHART_ASPECT = 1.7


def build_cannon_views(task: CannonTask, snapshots: Sequence[SearchSnapshot]) -> list[View]:
    scene, cost_chart = _build_scene(task, snapshots), _build_cost_chart(task, snapshots)
    if task.settings.stage != "few" or [run.method for run in task.runs] != ["bayes"]:
        return [scene, cost_chart, build_convergence_chart(snapshots, "miss (m)", CHART_ASPECT)]
    from glassbead.labs.optimise.cannon_belief import build_belief_views

    belief_marks, gain_chart = build_belief_views(snapshots[0], cost_chart.y.high or 0, CHART_ASPECT)
    cost_chart.marks = [*belief_marks, *cost_chart.marks]
    cost_chart.alt += " A line and a band show the model's belief and its uncertainty."
    return [scene, cost_chart, gain_chart]


def _build_cost_chart(task: CannonTask, snapshots: Sequence[SearchSnapshot]) -> Chart:
    environment, target_distance, parameters = task.environment, task.settings.distance, task.space.parameters
    if len(parameters) == 2:
        marks = [*_build_cost_surface(environment, target_distance), *build_trial_marks(snapshots, 0, 1)]
        x_axis = Axis("angle (°)", 0, 90)
        y_axis = Axis("force (m/s)", parameters[1].low, parameters[1].high)
        alt_text = "The miss for every angle and force, with the shots tried. A curved valley holds the hits."
        note = "Deeper colour is a smaller miss" + (" in still air." if environment.wind_std else ".")
    else:
        marks = build_trial_marks(snapshots, 0, None)
        x_axis = build_parameter_axis(parameters[0])
        x_axis.label = "angle (°)"
        y_axis = Axis("miss (m)", 0, max(target_distance, 100 - target_distance) * 1.05)
        alt_text = "The miss at each angle tried."
        note = ""
        if not parameters[0].is_categorical:
            angles = np.linspace(0, 90, 361)
            trajectories = Trajectory(environment, angles, DEFAULT_LAUNCH_SPEED)
            marks.insert(0, Line(angles, trajectories.compute_miss_distance(target_distance), colour="faint"))
            note = "The search cannot see the grey curve: only its own shots."
    return Chart(marks, x_axis, y_axis, CHART_ASPECT, alt=alt_text, note=note, title="The cost", span=6)


@lru_cache(maxsize=1)
def _build_cost_surface(environment: ProjectileEnvironment, target_distance: float) -> list[Mark]:
    angles, speeds = np.meshgrid(np.linspace(0, 90, 73), np.linspace(10, 50, 49))
    miss_distances = Trajectory(environment, angles, speeds).compute_miss_distance(target_distance)
    extent = (0.0, 10.0, 90.0, 50.0)
    return [
        Heatmap(-np.log(3 + miss_distances), extent, colour="teal", alpha=0.9),
        Contours(miss_distances, extent, [5, 15, 30], colour="teal", alpha=0.6),
    ]


def _build_scene(task: CannonTask, snapshots: Sequence[SearchSnapshot]) -> Scene:
    environment, target_distance = task.environment, task.settings.distance
    best_snapshot = find_best_snapshot(snapshots)
    marks = _build_ground()
    highlight_marks: list[Mark] = []
    barrel_angle = 45.0
    for run_index, snapshot in enumerate(snapshots):
        if snapshot.best_trial is None:
            continue
        marks += _build_shot_marks(task, snapshot, run_index)
        if snapshot is not best_snapshot:
            continue
        latest_index = snapshot.trial_count - 1
        highlight_marks = _build_highlight_marks(task, snapshot, run_index)
        if _is_finished(snapshot):
            barrel_angle = snapshot.best_parameters["angle"]
        else:
            barrel_angle = snapshot.get_trial_parameters(latest_index)["angle"]
        if environment.wind_std:
            marks += _build_wind_arrow(task.wind_speeds[run_index][latest_index])
    if environment.wall_height:
        wall_x = environment.wall_distance
        marks.append(Rectangles(wall_x, 0, wall_x + 2, environment.wall_height, colour="muted"))
    shot_count = best_snapshot.trial_count
    is_truncated = shot_count * len(snapshots) > MAX_TRAJECTORIES
    return Scene(
        [*marks, *highlight_marks, *_build_cannon(barrel_angle), *_build_target_flag(target_distance)],
        SCENE_EXTENT,
        alt=f"A cannon, a target {target_distance:g} metres away, and the arcs of {format_count(shot_count, 'shot')}.",
        note="Drag the target." + (" Only the latest shots are drawn." if is_truncated else ""),
        id="field",
        interaction="drag",
    )


def _is_finished(snapshot: SearchSnapshot) -> bool:
    return bool(snapshot.run.stop_reason) and snapshot.trial_count == len(snapshot.history)


def _build_shot_marks(task: CannonTask, snapshot: SearchSnapshot, run_index: int) -> list[Mark]:
    """Return the trajectories and impact points of a run's most recent trials."""
    run_count = len(task.runs)
    trial_indices = range(max(0, snapshot.trial_count - MAX_TRAJECTORIES // run_count), snapshot.trial_count)
    x, y = _compute_trajectories(task, snapshot, run_index, trial_indices)
    alpha = max(0.2, min(0.7, 2 / len(trial_indices) ** 0.45))
    line_width = 1.2 if len(trial_indices) < 100 else 0.8
    colour = get_series_colour(run_index)
    label = get_method_label(snapshot) if run_count > 1 else ""
    return [
        Line(x.ravel(), y.ravel(), width=line_width, colour=colour, alpha=alpha),
        Points(
            x[:, -2],
            y[:, -2],
            size=5,
            shape=get_series_marker(run_index),
            colour=colour,
            alpha=0.6,
            label=label,
        ),
    ]


def _build_highlight_marks(task: CannonTask, snapshot: SearchSnapshot, run_index: int) -> list[Mark]:
    """Return the latest trajectory of an unfinished run, and the best one; with noise, its remeasurements."""
    is_race = len(task.runs) > 1
    latest_indices = [snapshot.trial_count - 1]
    marks: list[Mark] = []
    if not _is_finished(snapshot):
        x, y = _compute_trajectories(task, snapshot, run_index, latest_indices)
        marks.append(
            Line(x[0], y[0], colour=get_series_colour(run_index), label="" if is_race else "Latest shot")
        )
    if snapshot.best_trial and snapshot.best_trial.is_noisy:
        best_indices = snapshot.history.find_remeasurements(snapshot.trial_count)[:12]
        line_width, label = 1.3, "Best aim, fired again"
    else:
        best_indices = snapshot.history.get_improvement_indices(snapshot.trial_count)[-1:]
        line_width, label = 3, "Best shot"
    x, y = _compute_trajectories(task, snapshot, run_index, best_indices or latest_indices)
    marks.append(
        Line(x.ravel(), y.ravel(), width=line_width, colour="ink" if is_race else "orange", label=label)
    )
    return marks


def _compute_trajectories(
    task: CannonTask, snapshot: SearchSnapshot, run_index: int, trial_indices: Sequence[int]
) -> tuple[Array, Array]:
    """Return x and y with one row per trial. Each row ends in NaN, which separates it from the next in a Line."""
    launches = []
    for trial_index in trial_indices:
        parameters = snapshot.get_trial_parameters(trial_index)
        launch_speed = parameters.get("force", DEFAULT_LAUNCH_SPEED)
        launches.append([parameters["angle"], launch_speed, task.wind_speeds[run_index][trial_index]])
    trajectories = Trajectory(task.environment, *np.array(launches).T[:, :, None])
    times = trajectories.compute_flight_time() * np.linspace(0, 1, POINTS_PER_TRAJECTORY)
    x, y = trajectories.compute_position(times)
    separator = np.full((len(trial_indices), 1), np.nan)
    return np.hstack([x, separator]), np.hstack([y, separator])


def _build_ground() -> list[Mark]:
    left, bottom, right, _ = SCENE_EXTENT
    return [
        Rectangles(left, bottom, right, 0, colour="wash"),
        Segments(left, 0, right, 0, colour="muted"),
        *(Label(distance, -3.4, f"{distance} m", 11, colour="muted") for distance in range(20, 101, 20)),
    ]


def _build_wind_arrow(wind_speed: float) -> list[Mark]:
    return [
        Segments(8, 40, 8 + wind_speed, 40, arrow=True, colour="muted"),
        Label(8, 43, "wind", colour="muted"),
    ]


def _build_cannon(angle: float) -> list[Mark]:
    rotation = np.exp(1j * np.radians(angle))
    barrel_vertices = np.array([-1.6 - 1.1j, 5.5 - 0.7j, 5.5 + 0.7j, -1.6 + 1.1j]) * rotation
    return [
        Polygon(barrel_vertices.real, barrel_vertices.imag, colour="ink"),
        Circles(0, 0, 1.9, colour="muted", outline="paper"),
        Circles(0, 0, 0.5, colour="paper"),
    ]


def _build_target_flag(distance: float) -> list[Mark]:
    return [
        Segments(distance, 0, distance, 8, width=2, colour="ink"),
        Polygon([distance, distance + 5, distance], [8, 6.4, 4.8], colour="red"),
        Points([distance], [0], size=14, colour="red", hollow=True),
    ]
