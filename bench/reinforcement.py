"""The agent's trainer on Gymnasium's classic tasks, against Stable-Baselines3."""

import statistics
import time

from bench.measure import Measurement
from bench.reinforcement_peers import JUDGING_SEEDS, ZOO_SETTINGS, compute_mean_score, measure_peer
from glassbead.engines.reinforcement.environment import SerialVectorEnvironment, Spaces
from glassbead.engines.reinforcement.trainer import AgentTrainer

TARGET_SCORES = {
    "CartPole-v1": 475,
    "Acrobot-v1": -90,
    "MountainCar-v0": -110,
    "Pendulum-v1": -170,
    "LunarLander-v3": 200,
}
TRAINING_SEEDS = range(10, 15)  # the defaults were chosen on seeds below these


def create_environment(environment_id):
    import gymnasium

    environment = gymnasium.make(environment_id, disable_env_checker=True)
    size, actions = environment.observation_space.shape[0], environment.action_space
    if isinstance(actions, gymnasium.spaces.Discrete):
        environment.spaces = Spaces(size, int(actions.n))
    else:
        environment.spaces = Spaces(
            size, 0, tuple(zip(actions.low.tolist(), actions.high.tolist(), strict=True))
        )
    return environment


def train_agent(environment_id, seed):
    """Return the CPU seconds until training stops, and the mean score of the result on JUDGING_SEEDS."""
    environment = SerialVectorEnvironment(lambda: create_environment(environment_id))
    start_time = time.process_time()
    trainer = AgentTrainer(environment, seed, target_score=TARGET_SCORES[environment_id])
    while trainer.stop_reason is None:
        trainer.step()
    seconds = time.process_time() - start_time
    score = compute_mean_score(environment_id, trainer.get_best_policy().predict_batch, JUDGING_SEEDS)
    print(
        f"{environment_id}, seed {seed}: {score:.1f} after {seconds:.1f} s ({trainer.stop_reason})",
        flush=True,
    )
    return seconds, score


def run_studies():
    """Each task is trained to its target with the same defaults on five seeds, and judged on 100 fresh episodes.

    Stable-Baselines3 has RL Baselines3 Zoo's settings for the task, and one seed. It stops at the first
    periodic evaluation that reaches the target, or after 120 s. Our CPU time includes our evaluations; theirs does not.
    """
    runs = {name: [train_agent(name, seed) for seed in TRAINING_SEEDS] for name in TARGET_SCORES}
    for name, target_score in TARGET_SCORES.items():
        durations, scores = zip(*runs[name], strict=True)
        pass_count = sum(score >= target_score for score in scores)
        label = (
            f"{name}: seeds that reach {target_score}, of 5 (median score {statistics.median(scores):.0f})"
        )
        yield Measurement(label, "Python", pass_count, "seeds", higher_is_better=True, target="4")
        peer = measure_peer(name, target_score)
        peer_name = f"Stable-Baselines3 {ZOO_SETTINGS[name][0]}"
        if peer["score"] < target_score:
            peer_name += f", stopped at a score of {peer['score']:.0f}"
        label = f"{name}: median CPU time to reach {target_score}"
        yield Measurement(
            label, "Python", statistics.median(durations), "s", peer_name, peer["seconds"], target="5× less"
        )
