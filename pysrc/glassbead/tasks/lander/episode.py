"""One episode that advances a step at a time, and records what an animation needs."""

from collections import deque

import numpy as np

from glassbead.engines.lander import FUEL_COSTS, IDLE, Lander, compute_potentials
from glassbead.engines.supervised.mlp import Network

POST_EPISODE_STEPS = 70  # between the end of an episode and its expiry
USER_IMPULSE = 8.0
TRAJECTORY_STRIDE, MAX_TRAJECTORY_LENGTH = 4, 100


class Episode:
    """An episode under the greedy policy of `network` or, if that is None, the actions passed to `step`.

    Attributes:
        reward_components: The totals for distance, speed, angle, ground contact, fuel and termination.
        trajectory: The craft's recent positions.
        post_episode_step_count: The calls to `step` since the episode ended.
        wind_displacement: The distance that the wind has moved a particle.
        last_impulse: The direction (x, y) and step count of the latest `apply_impulse`.
    """

    def __init__(self, network: Network | None, seed: int, gravity: float, wind: float) -> None:
        self.network, self.seed = network, seed
        self.lander = Lander(gravity, wind)
        self.lander.reset(seed=seed)
        self.action = IDLE
        self.score = 0.0
        self.reward_components = [0.0] * 6
        self.trajectory = deque([self.lander.get_hinge_position()], maxlen=MAX_TRAJECTORY_LENGTH)
        self.post_episode_step_count = 0
        self.wind_displacement = 0.0
        self.last_impulse: tuple[float, float, int] | None = None

    @property
    def is_expired(self) -> bool:
        return self.post_episode_step_count >= POST_EPISODE_STEPS

    def compute_q_values(self) -> list[float]:
        """Return each action's Q-value for the current observation; empty if there is no network."""
        if not self.network:
            return []
        q_values: list[float] = self.network(np.array(self.lander.observation, np.float32)).tolist()
        return q_values

    def step(self, action: int = IDLE) -> None:
        lander = self.lander
        if lander.ending:
            self.action = IDLE
            self.post_episode_step_count += 1
            return
        if q_values := self.compute_q_values():
            action = q_values.index(max(q_values))
        previous_potentials = compute_potentials(lander.observation)
        observation, reward, terminated, _, _ = lander.step(action)
        if terminated:
            self.reward_components[-1] += reward
        else:
            for index, potential in enumerate(compute_potentials(observation)):
                self.reward_components[index] += potential - previous_potentials[index]
            self.reward_components[-2] -= FUEL_COSTS[action]
        self.action = action
        self.score += reward
        self.wind_displacement += 0.012 * lander.wind_force
        if lander.step_count % TRAJECTORY_STRIDE == 0:
            self.trajectory.append(lander.get_hinge_position())

    def apply_impulse(self, dx: float, dy: float) -> None:
        """Apply USER_IMPULSE in the direction (dx, dy), above the centre of mass so that it adds torque."""
        lander, norm = self.lander, float(np.hypot(dx, dy))
        if norm and not lander.ending:
            lander.apply_impulse(
                USER_IMPULSE * dx / norm, USER_IMPULSE * dy / norm, lander.x, lander.y + 0.04
            )
            self.last_impulse = dx / norm, dy / norm, lander.step_count

    def apply_impulse_from(self, x: float, y: float) -> None:
        """Apply USER_IMPULSE away from the world point (x, y)."""
        self.apply_impulse(self.lander.x - x, self.lander.y - y)
