import numpy as np
import pytest

from glassbead.engines.lander import (
    IDLE,
    LEFT,
    MAIN,
    MASS_CENTRE_HEIGHT,
    MIN_LEG_ANGLE,
    RIGHT,
    Lander,
    compute_potentials,
)


def record_episode(lander, seed, actions):
    trajectory = [lander.reset(seed=seed)[0]]
    for action in actions:
        trajectory.append(lander.step(action)[:4])
        if lander.ending:
            break
    return trajectory


def simulate_touchdown(speed):
    """Drop a level craft on to the pad at `speed`. Return it, its last step, and its maximum leg angle."""
    lander = Lander()
    lander.reset(seed=0)
    lander.x, lander.y, lander.vy = 10.0, 3.928 + MASS_CENTRE_HEIGHT, -speed
    lander.vx = lander.angular_velocity = lander.angle = 0.0
    for leg in lander.legs:
        leg.angle = MIN_LEG_ANGLE
    max_leg_angle = 0
    while not lander.ending:
        last_step = lander.step(IDLE)
        max_leg_angle = max(max_leg_angle, lander.legs[0].angle)
    return lander, last_step, max_leg_angle


@pytest.mark.parametrize("wind", [0, 15])
def test_reset_clears_previous_episode_state(wind):
    actions = np.random.default_rng(0).integers(4, size=200).tolist()
    lander = Lander(wind=wind)
    expected = record_episode(Lander(wind=wind), 3, actions)
    assert record_episode(lander, 3, actions) == record_episode(lander, 3, actions) == expected
    assert record_episode(lander, 4, actions) != record_episode(lander, 3, actions)


def test_slow_touchdown_folds_legs_and_lands():
    lander, (observation, reward, terminated, truncated, _), max_leg_angle = simulate_touchdown(1.8)
    assert (lander.ending, reward, terminated, truncated) == ("landed", 100, True, False)
    assert max_leg_angle > 0.55 and lander.legs[0].angle == MIN_LEG_ANGLE
    assert lander.get_hinge_position()[1] == pytest.approx(3.927, abs=0.002)
    assert observation[6:] == (1, 1)


def test_fast_touchdown_crashes():
    lander, (_, reward, terminated, _, _), _ = simulate_touchdown(2.2)
    assert (lander.ending, reward, terminated) == ("crashed", -100, True)


def test_out_of_bounds_terminates_episode():
    lander = Lander()
    lander.reset(seed=0)
    lander.x, lander.vx = 19.99, 3.0
    assert lander.step(IDLE)[1:4] == (-100, True, False)
    assert lander.ending == "lost"


def test_step_limit_truncates_without_terminal_reward():
    lander = Lander(gravity=0)
    lander.reset(seed=0)
    lander.vx = lander.vy = lander.angular_velocity = 0.0
    outcomes = [lander.step(IDLE)[1:4] for _ in range(1000)]
    assert outcomes[-2:] == [(0, False, False), (0, False, True)]


@pytest.mark.parametrize(("action", "fuel_cost"), [(IDLE, 0), (LEFT, 0.03), (MAIN, 0.3), (RIGHT, 0.03)])
def test_reward_is_potential_change_minus_fuel_cost(action, fuel_cost):
    lander = Lander()
    observation, _ = lander.reset(seed=1)
    next_observation, reward, *_ = lander.step(action)
    potential_change = sum(compute_potentials(next_observation)) - sum(compute_potentials(observation))
    assert reward == pytest.approx(potential_change - fuel_cost)


def test_random_episodes_stay_finite_and_above_terrain():
    rng = np.random.default_rng(1)
    for seed in range(25):
        lander = Lander(rng.uniform(1, 12), rng.uniform(0, 20))
        trajectory = record_episode(lander, seed, rng.choice(4, 1000, p=rng.dirichlet([1] * 4)).tolist())
        assert lander.ending
        assert np.isfinite([step[0] for step in trajectory[1:]]).all()
        assert lander.terrain.compute_clearance(lander.x, lander.y)[0] > -0.1


@pytest.mark.native
@pytest.mark.parametrize(("gravity", "wind"), [(10, 0), (10, 15), (4, 0)])
def test_free_flight_matches_gymnasium(gravity, wind):
    import gymnasium

    reference = gymnasium.make(
        "LunarLander-v3",
        gravity=-gravity,
        enable_wind=bool(wind),
        wind_power=wind,
        turbulence_power=wind / 10,
    )
    lander = Lander(gravity, wind)
    for seed in range(10):
        assert lander.reset(seed=seed)[0] == pytest.approx(reference.reset(seed=seed)[0], abs=0.002)
        expected_heights = [segment[0][1] for segment in reference.unwrapped.sky_polys]
        assert lander.terrain.heights[:10] == pytest.approx(expected_heights)
        actual_score = expected_score = 0
        for action in np.random.default_rng(seed).integers(4, size=40).tolist():
            actual, expected = lander.step(action), reference.step(action)
            actual_score += actual[1]
            expected_score += expected[1]
            assert actual[0] == pytest.approx(expected[0], abs=0.015)
        assert actual_score == pytest.approx(expected_score, abs=1.5)


@pytest.mark.native
def test_heuristic_policy_scores_match_gymnasium():
    import gymnasium
    from gymnasium.envs.box2d.lunar_lander import heuristic

    reference = gymnasium.make("LunarLander-v3")

    def run_heuristic(environment, seed):
        observation, score, done = environment.reset(seed=seed)[0], 0, False
        while not done:
            observation, reward, terminated, truncated, _ = environment.step(
                heuristic(reference, observation)
            )
            score, done = score + reward, terminated or truncated
        return score

    errors = [abs(run_heuristic(Lander(), seed) - run_heuristic(reference, seed)) for seed in range(30)]
    assert np.median(errors) < 5
