"""The lunar lander environment: a craft with three engines and two folding legs, above a landing pad.

Observations, actions, rewards and the reset/step contract are those of Gymnasium's LunarLander-v3,
by Oleg Klimov, and a seed gives the same terrain and initial state. The physics is simpler than its
Box2D world: one rigid body on massless legs. The legs must fold; otherwise a hard touchdown has no
penalty and a policy learns to dive. Contacts are solved by sequential impulses (Catto, "Iterative
Dynamics with Temporal Coherence", 2005). Units are metres, kilograms, seconds and radians; y is up.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import cos, hypot, pi, sin, tanh
from typing import Any, NamedTuple

import numpy as np

from glassbead.engines.reinforcement.environment import Spaces

#: x, y, their velocities, angle, angular velocity, and a ground contact flag for each foot.
Observation = tuple[float, ...]
Point = tuple[float, float]

OBSERVATION_SIZE, ACTION_COUNT = 8, 4
LAYER_SIZES = (OBSERVATION_SIZE, 64, 64, ACTION_COUNT)  # of a Q-network for this environment
IDLE, LEFT, MAIN, RIGHT = range(ACTION_COUNT)
FUEL_COSTS = (0.0, 0.03, 0.3, 0.03)  # by action
TIME_STEP = 0.02
MAX_EPISODE_STEPS = 1000
SOLVED_SCORE = 200.0  # the mean episode score at which the environment counts as solved
WIDTH, HEIGHT = 20.0, 40 / 3
PAD_LEFT, PAD_RIGHT, PAD_HEIGHT = 8.0, 12.0, 3.3

# The craft's coordinates are relative to the hinge that both legs share.
MASS, INERTIA = 4.95889, 0.91231
MASS_CENTRE_HEIGHT, HULL_CENTRE_HEIGHT = 0.08867, 0.101307  # centres of mass: whole craft, and hull only
HULL_CENTRE_OFFSET = HULL_CENTRE_HEIGHT - MASS_CENTRE_HEIGHT
HULL_VERTICES = [(x / 30, y / 30) for x, y in [(-17, -10), (17, -10), (17, 0), (14, 17), (-14, 17), (-17, 0)]]
FOOT_VERTICES = [(18 / 30, -26 / 30), (22 / 30, -26 / 30)]  # of the right foot, at a leg angle of 0
BOUNDING_RADIUS = 1.2
MIN_LEG_ANGLE, MAX_LEG_ANGLE = 0.345, 0.85
LEG_MOTOR_SPEED, LEG_MOTOR_TORQUE = 0.3, 40.0
FRICTION = 0.1414
REST_DISTANCE, CONTACT_DISTANCE, CRASH_DISTANCE = 0.015, 0.02, 0.01
SOLVER_ITERATIONS = 8
STEPS_TO_SLEEP = 25


class Terrain:
    """Eleven heights, two metres apart and joined by straight segments. The middle three are the pad."""

    def __init__(self, rng: np.random.Generator) -> None:
        samples = rng.uniform(0, HEIGHT / 2, 12).tolist()
        samples[3:8] = [HEIGHT / 4] * 5
        self.heights: list[float] = [0.33 * (samples[i - 1] + samples[i] + samples[i + 1]) for i in range(11)]
        self.max_height = max(self.heights)
        rises = [right - left for left, right in pairwise(self.heights)]
        self.normals = [(-rise / hypot(2, rise), 2 / hypot(2, rise)) for rise in rises]

    def compute_clearance(self, x: float, y: float) -> tuple[float, int]:
        """Return a point's signed distance from the segment below it, and that segment's index."""
        segment_index = int(x * 0.5) if 0 <= x < WIDTH else 0 if x < 0 else 9
        nx, ny = self.normals[segment_index]
        return (x - 2 * segment_index) * nx + (y - self.heights[segment_index]) * ny, segment_index


@dataclass(slots=True)
class Leg:
    """A leg that a motor drives to MIN_LEG_ANGLE, and that a hard landing forces open."""

    side: int  # 1 on the right, -1 on the left
    angle: float = 0.492
    normal_impulse: float = 0.0  # from the ground, in the last step
    friction_impulse: float = 0.0
    is_overloaded: bool = False
    segment_index: int | None = None  # of the terrain segment that the foot touches
    ground_contact: bool = False  # the flag in the observation


class Contact(NamedTuple):
    """The velocity constraint between one foot and the ground. (nx, ny) is the ground's normal."""

    leg: Leg
    nx: float
    ny: float
    normal_arm: float
    tangent_arm: float
    normal_bias: float
    tangent_bias: float
    max_impulse: float


class Lander:
    """Call `reset`, then `step` until the episode ends. `gravity` and `wind` may change between steps."""

    spaces = Spaces(OBSERVATION_SIZE, ACTION_COUNT)

    def __init__(self, gravity: float = 10.0, wind: float = 0.0) -> None:
        self.gravity = gravity
        self.wind = wind  # the maximum wind force, in newtons; the maximum torque is a tenth of it
        self.rng = np.random.default_rng(0)

    def reset(self, *, seed: int | None = None) -> tuple[Observation, dict[str, Any]]:
        """Generate new terrain, and put the craft at the top of the world with a random impulse."""
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self.terrain = Terrain(self.rng)
        impulse_x, impulse_y = self.rng.uniform(-1, 1, 2).tolist()
        self.wind_phases = self.rng.integers(-9999, 9999, 2).tolist() if self.wind else [0, 0]
        self.wind_force = 0.0
        self.angle, self.angular_velocity = -0.00925 * impulse_x, -0.457877 * impulse_x
        self.x = WIDTH / 2 + 0.079827 * impulse_x - MASS_CENTRE_HEIGHT * sin(self.angle)
        self.y = 13.335469 + 0.080663 * impulse_y + MASS_CENTRE_HEIGHT * cos(self.angle)
        self.vx = 4.04280 * impulse_x + self.angular_velocity * HULL_CENTRE_OFFSET
        self.vy = 4.03316 * impulse_y - self.gravity * TIME_STEP
        self.legs = (Leg(1), Leg(-1))
        self.step_count = self.stationary_step_count = 0
        self.ending = ""  # becomes "landed", "crashed", "lost" or "timed out"
        self.rng.random(2)  # Gymnasium's reset takes an idle step, which draws two numbers
        self._apply_wind()
        self.observation = self._compute_observation()
        self.potential = sum(compute_potentials(self.observation))
        return self.observation, {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Advance by TIME_STEP. Return the observation, reward, terminated, truncated and info."""
        self._fire_engine(action)
        self._apply_wind()
        self.vy -= self.gravity * TIME_STEP
        is_near_ground = self.y < self.terrain.max_height + BOUNDING_RADIUS - self.vy * TIME_STEP
        if is_near_ground:
            self._solve_contacts(self._prepare_contacts())
        self.x += self.vx * TIME_STEP
        self.y += self.vy * TIME_STEP
        self.angle += self.angular_velocity * TIME_STEP
        self._move_legs(is_near_ground)
        self.step_count += 1

        self.observation = self._compute_observation()
        previous_potential, self.potential = self.potential, sum(compute_potentials(self.observation))
        if is_near_ground and self._has_hull_contact():
            self.ending = "crashed"
        elif abs(self.observation[0]) >= 1:
            self.ending = "lost"
        elif self._update_sleep_state():
            self.ending = "landed"
        if self.ending:
            return self.observation, 100.0 if self.ending == "landed" else -100.0, True, False, {}
        if self.step_count >= MAX_EPISODE_STEPS:
            self.ending = "timed out"
        reward = self.potential - previous_potential - FUEL_COSTS[action]
        return self.observation, reward, False, bool(self.ending), {}

    def get_hinge_position(self) -> Point:
        return self.x + MASS_CENTRE_HEIGHT * sin(self.angle), self.y - MASS_CENTRE_HEIGHT * cos(self.angle)

    def apply_impulse(self, impulse_x: float, impulse_y: float, x: float, y: float) -> None:
        """Apply an impulse at the world point (x, y)."""
        self.vx += impulse_x / MASS
        self.vy += impulse_y / MASS
        self.angular_velocity += ((x - self.x) * impulse_y - (y - self.y) * impulse_x) / INERTIA

    def _fire_engine(self, action: int) -> None:
        """Apply the impulse opposite to an engine's exhaust, with noise in its magnitude and direction."""
        axial_noise, lateral_noise = (self.rng.random() - 0.5) / 15, (self.rng.random() - 0.5) / 15
        if action == IDLE:
            return
        sine, cosine = sin(self.angle), cos(self.angle)
        x, y = self.get_hinge_position()
        if action == MAIN:
            power, local_x, local_y = 13.0, -lateral_noise, -4 / 30 - 2 * axial_noise
        else:
            power, local_x, local_y = 0.6, -0.4 * (action - MAIN) - 3 * lateral_noise, -axial_noise
            x, y = x - 17 / 30 * sine, y + 14 / 30 * cosine
        dx, dy = local_x * cosine - local_y * sine, local_x * sine + local_y * cosine
        self.apply_impulse(-power * dx, -power * dy, x + dx, y + dy)

    def _apply_wind(self) -> None:
        """Apply the wind's force and torque, unless a foot has ground contact."""
        self.wind_force = 0.0
        if self.wind and not (self.legs[0].ground_contact or self.legs[1].ground_contact):
            force_factor, torque_factor = (
                tanh(sin(0.02 * phase) + sin(0.01 * pi * phase)) for phase in self.wind_phases
            )
            self.wind_phases = [phase + 1 for phase in self.wind_phases]
            self.wind_force = self.wind * force_factor
            hull_centre_y = self.y + HULL_CENTRE_OFFSET * cos(self.angle)
            self.apply_impulse(self.wind_force * TIME_STEP, 0.0, self.x, hull_centre_y)
            self.angular_velocity += 0.1 * self.wind * torque_factor * TIME_STEP / INERTIA

    def _locate_foot(self, leg: Leg) -> tuple[float, int, float, float]:
        """Return the clearance, segment index, and offset from the hinge of a foot's lower vertex."""
        x, y = self.get_hinge_position()
        rotation = self.angle + leg.side * leg.angle
        sine, cosine = sin(rotation), cos(rotation)
        vertices = []
        for local_x, local_y in FOOT_VERTICES:
            dx = leg.side * local_x * cosine - local_y * sine
            dy = leg.side * local_x * sine + local_y * cosine
            vertices.append((*self.terrain.compute_clearance(x + dx, y + dy), dx, dy))
        return min(vertices)

    def _prepare_contacts(self) -> list[Contact]:
        """Return a constraint for each foot near the ground, and warm start it with its last impulses."""
        hinge_x, hinge_y = self.get_hinge_position()
        contacts = []
        for leg in self.legs:
            clearance, segment_index, dx, dy = self._locate_foot(leg)
            if clearance > 0.05 + 2 * TIME_STEP * (abs(self.vx) + abs(self.vy) + abs(self.angular_velocity)):
                leg.normal_impulse = leg.friction_impulse = 0.0
                continue
            nx, ny = self.terrain.normals[segment_index]
            x, y = hinge_x + dx, hinge_y + dy
            impulse_x = leg.normal_impulse * nx + leg.friction_impulse * ny
            impulse_y = leg.normal_impulse * ny - leg.friction_impulse * nx
            self.apply_impulse(impulse_x, impulse_y, x, y)
            motor_velocity = -leg.side * min(LEG_MOTOR_SPEED, (leg.angle - MIN_LEG_ANGLE) / TIME_STEP)
            lever_arm = dx * ny - dy * nx
            normal_arm = (x - self.x) * ny - (y - self.y) * nx
            tangent_arm = -(x - self.x) * nx - (y - self.y) * ny
            normal_bias = max(clearance - REST_DISTANCE, 0.0) / TIME_STEP + motor_velocity * lever_arm
            tangent_bias = motor_velocity * (-dx * nx - dy * ny)
            can_open = leg.angle < MAX_LEG_ANGLE
            max_impulse = LEG_MOTOR_TORQUE * TIME_STEP / max(abs(lever_arm) * can_open, 1e-6)
            contacts.append(
                Contact(leg, nx, ny, normal_arm, tangent_arm, normal_bias, tangent_bias, max_impulse)
            )
        return contacts

    def _solve_contacts(self, contacts: list[Contact]) -> None:
        """Apply the impulses that stop penetration and sliding, within the motor and friction limits."""
        vx, vy, angular_velocity = self.vx, self.vy, self.angular_velocity
        for _ in range(SOLVER_ITERATIONS):
            total_change = 0.0
            for leg, nx, ny, normal_arm, tangent_arm, normal_bias, tangent_bias, max_impulse in contacts:
                approach_speed = -(vx * nx + vy * ny + angular_velocity * normal_arm + normal_bias)
                impulse = leg.normal_impulse + approach_speed / (1 / MASS + normal_arm * normal_arm / INERTIA)
                leg.is_overloaded = impulse > max_impulse
                impulse = max_impulse if leg.is_overloaded else impulse if impulse > 0 else 0.0
                normal_change = impulse - leg.normal_impulse
                leg.normal_impulse += normal_change
                vx += normal_change * nx / MASS
                vy += normal_change * ny / MASS
                angular_velocity += normal_change * normal_arm / INERTIA

                slip_speed = vx * ny - vy * nx + angular_velocity * tangent_arm + tangent_bias
                impulse = leg.friction_impulse - slip_speed / (1 / MASS + tangent_arm * tangent_arm / INERTIA)
                limit = FRICTION * leg.normal_impulse
                impulse = limit if impulse > limit else -limit if impulse < -limit else impulse
                friction_change = impulse - leg.friction_impulse
                leg.friction_impulse += friction_change
                vx += friction_change * ny / MASS
                vy -= friction_change * nx / MASS
                angular_velocity += friction_change * tangent_arm / INERTIA
                total_change += abs(normal_change) + abs(friction_change)
            if total_change < 1e-4:
                break
        self.vx, self.vy, self.angular_velocity = vx, vy, angular_velocity

    def _move_legs(self, is_near_ground: bool) -> None:
        """Close the legs. A foot that then penetrates opens its leg if overloaded, or else lifts the craft."""
        for leg in self.legs:
            if leg.angle > MIN_LEG_ANGLE:
                leg.angle = max(MIN_LEG_ANGLE, leg.angle - LEG_MOTOR_SPEED * TIME_STEP)
            if not is_near_ground:
                leg.normal_impulse = leg.friction_impulse = 0.0
                leg.segment_index, leg.ground_contact = None, False
                continue
            clearance, segment_index, dx, dy = self._locate_foot(leg)
            penetration = REST_DISTANCE - clearance
            if penetration > 0 and leg.normal_impulse > 0:
                nx, ny = self.terrain.normals[segment_index]
                if leg.is_overloaded:
                    lever_arm = max(leg.side * (dx * ny - dy * nx), 0.1)
                    leg.angle = min(MAX_LEG_ANGLE, leg.angle + penetration / lever_arm)
                else:
                    self.x += 0.2 * penetration * nx
                    self.y += 0.2 * penetration * ny
            contact_index = segment_index if clearance < CONTACT_DISTANCE else None
            # As in Gymnasium, sliding on to the next segment clears `ground_contact`.
            if contact_index != leg.segment_index:
                leg.ground_contact, leg.segment_index = leg.segment_index is None, contact_index

    def _has_hull_contact(self) -> bool:
        x, y = self.get_hinge_position()
        sine, cosine = sin(self.angle), cos(self.angle)
        compute_clearance = self.terrain.compute_clearance
        return any(
            compute_clearance(x + dx * cosine - dy * sine, y + dx * sine + dy * cosine)[0] < CRASH_DISTANCE
            for dx, dy in HULL_VERTICES
        )

    def _update_sleep_state(self) -> bool:
        """Return whether the craft and its legs have been stationary on the ground for STEPS_TO_SLEEP steps."""
        is_stationary = (
            hypot(self.vx, self.vy) < 0.01
            and abs(self.angular_velocity) < 0.0349
            and all(leg.angle == MIN_LEG_ANGLE and leg.segment_index is not None for leg in self.legs)
        )
        self.stationary_step_count = self.stationary_step_count + 1 if is_stationary else 0
        return self.stationary_step_count >= STEPS_TO_SLEEP

    def _compute_observation(self) -> Observation:
        x, y = self.get_hinge_position()
        tangential_speed = self.angular_velocity * HULL_CENTRE_OFFSET
        return (
            x / 10 - 1,
            (y - HEIGHT / 4 - 0.6) * 0.15,
            (self.vx - tangential_speed * cos(self.angle)) * 0.2,
            (self.vy - tangential_speed * sin(self.angle)) / 7.5,
            self.angle,
            self.angular_velocity * 0.4,
            float(self.legs[0].ground_contact),
            float(self.legs[1].ground_contact),
        )


def compute_potentials(observation: Observation) -> tuple[float, float, float, float]:
    """Return the shaping terms for distance, speed, angle and ground contact.

    A step's reward is the change in their sum, minus the fuel cost.
    """
    x, y, vx, vy, angle, _, right_contact, left_contact = observation
    return -100 * hypot(x, y), -100 * hypot(vx, vy), -100 * abs(angle), 10 * (right_contact + left_contact)
