"""A projectile over level ground. Drag is linear in velocity, so the trajectory has a closed form."""

from dataclasses import dataclass
from typing import Any

import numpy as np

GRAVITY = 9.81  # m/s²
ScalarOrArray = Any  # An array describes many trajectories at once.


@dataclass(eq=False, repr=False)
class ProjectileEnvironment:
    """Lengths are in metres. `wind_std` is the standard deviation of the wind speed, in m/s."""

    drag: float = 0.0
    wall_distance: float = 0.0
    wall_height: float = 0.0
    wind_std: float = 0.0


class Trajectory:
    """A launch at `angle` degrees and `speed` m/s, in a constant horizontal wind of `wind_speed` m/s."""

    def __init__(
        self,
        environment: ProjectileEnvironment,
        angle: ScalarOrArray,
        speed: ScalarOrArray,
        wind_speed: ScalarOrArray = 0.0,
    ) -> None:
        self.environment = environment
        self.wind_speed = wind_speed
        self.velocity_x = speed * np.cos(np.radians(angle))
        self.velocity_y = speed * np.sin(np.radians(angle))

    def compute_position(self, time: ScalarOrArray) -> tuple[ScalarOrArray, ScalarOrArray]:
        """Return the horizontal distance and the height at `time`."""
        drag = self.environment.drag
        velocity_factor = -np.expm1(-drag * time) / drag if drag else time
        gravity_factor = (time - velocity_factor) / drag if drag else time**2 / 2
        x = (self.velocity_x - self.wind_speed) * velocity_factor + self.wind_speed * time
        y = self.velocity_y * velocity_factor - GRAVITY * gravity_factor
        return x, y

    def compute_flight_time(self) -> ScalarOrArray:
        """Return the time of impact with the ground or the wall, by Newton's method."""
        environment, drag = self.environment, self.environment.drag
        ground_time = 2 * self.velocity_y / GRAVITY  # exact without drag; otherwise the initial estimate
        if drag:
            for _ in range(5):
                velocity_y = (self.velocity_y + GRAVITY / drag) * np.exp(-drag * ground_time) - GRAVITY / drag
                height = self.compute_position(ground_time)[1]
                ground_time = ground_time - height / np.minimum(velocity_y, -1e-6)
        if not environment.wall_height:
            return ground_time
        wall_time = 0 * ground_time
        for _ in range(5):
            velocity_x = (self.velocity_x - self.wind_speed) * np.exp(-drag * wall_time) + self.wind_speed
            remaining_distance = environment.wall_distance - self.compute_position(wall_time)[0]
            wall_time = np.minimum(wall_time + remaining_distance / np.maximum(velocity_x, 1e-6), ground_time)
        hits_wall = self.compute_position(wall_time)[1] < environment.wall_height
        return np.where(hits_wall, wall_time, ground_time)

    def compute_miss_distance(self, target_distance: float) -> ScalarOrArray:
        """Return the cost: the horizontal distance from the point of impact to the target.

        Every shot that the wall blocks has the same cost, which is at least the wall's height.
        """
        environment = self.environment
        impact_x, impact_y = self.compute_position(self.compute_flight_time())
        is_blocked = (np.abs(impact_x - environment.wall_distance) < 1e-3) & (impact_y > 1e-3)
        blocked_cost = max(abs(environment.wall_distance - target_distance), environment.wall_height)
        return np.where(is_blocked, blocked_cost, np.abs(impact_x - target_distance))
