"""The closed-form trajectory, against the range equation and numerical integration."""

import math

import numpy as np
import pytest

from glassbead.engines.optimisers.cannon import GRAVITY, ProjectileEnvironment, Trajectory


def test_range_without_drag_matches_range_equation():
    expected_range = 400 * math.sin(math.radians(60)) / GRAVITY
    assert Trajectory(ProjectileEnvironment(), 30, 20).compute_miss_distance(0) == pytest.approx(
        expected_range
    )


@pytest.mark.parametrize(
    ("angle", "speed", "wind_speed"), [(60, 40, 0), (20, 45, 3), (80, 30, -6), (50, 15, 5), (0, 30, 0)]
)
def test_range_with_drag_matches_euler_integration(angle, speed, wind_speed):
    position, velocity = 0j, speed * np.exp(1j * math.radians(angle))
    time_step = 0.001
    while position.imag >= 0 and not (35 <= position.real < 35.1 and position.imag < 22):
        velocity += time_step * (-1j * GRAVITY - 0.1 * (velocity - wind_speed))
        position += time_step * velocity
    trajectory = Trajectory(ProjectileEnvironment(0.1, 35, 22), angle, speed, wind_speed)
    assert trajectory.compute_miss_distance(0) == pytest.approx(abs(position.real), abs=0.1)


@pytest.mark.parametrize("target_distance", [34, 35, 35.5, 70])
def test_blocked_shot_is_a_miss_at_every_target_distance(target_distance):
    trajectory = Trajectory(ProjectileEnvironment(0.1, 35, 22), np.array([20.0, 30.0]), 40.0)
    assert (trajectory.compute_position(trajectory.compute_flight_time())[1] > 5).all()
    first_cost, second_cost = trajectory.compute_miss_distance(target_distance)
    assert first_cost == second_cost >= 22
