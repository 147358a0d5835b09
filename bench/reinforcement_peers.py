"""Stable-Baselines3 with the hyperparameters of RL Baselines3 Zoo 2.9.2, trained until it reaches a score."""

import json
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np

MAX_CPU_SECONDS = 120
JUDGING_SEEDS = range(100)
SCREENING_EPISODES = 10
CACHE_DIRECTORY = Path(__file__).parents[1] / "build/peers"
DQN_NETWORK = {"policy_kwargs": {"net_arch": [256, 256]}}
#: By environment: the algorithm, the environment count, the total steps, the steps between evaluations, and options.
ZOO_SETTINGS = {
    "CartPole-v1": ("DQN", 1, 50_000, 2048, {
        "learning_rate": 2.3e-3, "batch_size": 64, "buffer_size": 100_000, "learning_starts": 1000,
        "target_update_interval": 10, "train_freq": 256, "gradient_steps": 128, "exploration_fraction": 0.16,
        "exploration_final_eps": 0.04, **DQN_NETWORK,
    }),
    "Acrobot-v1": ("DQN", 1, 100_000, 2500, {
        "learning_rate": 6.3e-4, "batch_size": 128, "buffer_size": 50_000, "learning_starts": 0,
        "target_update_interval": 250, "train_freq": 4, "gradient_steps": -1, "exploration_fraction": 0.12,
        "exploration_final_eps": 0.1, **DQN_NETWORK,
    }),
    "MountainCar-v0": ("DQN", 1, 120_000, 4000, {
        "learning_rate": 4e-3, "batch_size": 128, "buffer_size": 10_000, "learning_starts": 1000, "gamma": 0.98,
        "target_update_interval": 600, "train_freq": 16, "gradient_steps": 8, "exploration_fraction": 0.2,
        "exploration_final_eps": 0.07, **DQN_NETWORK,
    }),
    "Pendulum-v1": ("SAC", 1, 20_000, 500, {"learning_rate": 1e-3}),
    "LunarLander-v3": ("PPO", 16, 1_000_000, 32_768, {
        "n_steps": 1024, "batch_size": 64, "gae_lambda": 0.98, "gamma": 0.999, "n_epochs": 4, "ent_coef": 0.01,
    }),
}  # fmt: skip


def compute_mean_score(environment_id, predict_batch, seeds):
    """Return the mean score of an episode for each seed, in Gymnasium's own environments."""
    import gymnasium

    environments = [gymnasium.make(environment_id) for _ in seeds]
    episodes = [(game, game.reset(seed=seed)[0]) for game, seed in zip(environments, seeds, strict=True)]
    total_reward = 0.0
    while episodes:
        actions = predict_batch(np.array([observation for _, observation in episodes]))
        steps = [(game, game.step(action)) for (game, _), action in zip(episodes, actions, strict=True)]
        total_reward += sum(float(step[1]) for _, step in steps)
        episodes = [(game, step[0]) for game, step in steps if not (step[2] or step[3])]
    return total_reward / len(seeds)


def train_peer(environment_id, target_score):
    """Return the CPU seconds of training, without evaluation, and the last mean score."""
    import stable_baselines3
    import torch
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    algorithm, environment_count, total_steps, interval, options = ZOO_SETTINGS[environment_id]
    environment = make_vec_env(environment_id, environment_count, seed=0)
    model = getattr(stable_baselines3, algorithm)("MlpPolicy", environment, seed=0, **options)
    result, start_time = {"seconds": 0.0, "score": None}, time.process_time()

    def predict_batch(observations):
        return model.predict(observations, deterministic=True)[0]

    def should_continue(*_):
        nonlocal start_time
        if model.num_timesteps % interval:
            return True
        result["seconds"] += time.process_time() - start_time
        result["score"] = compute_mean_score(
            environment_id, predict_batch, JUDGING_SEEDS[:SCREENING_EPISODES]
        )
        if result["score"] >= target_score - 0.1 * abs(target_score):
            result["score"] = compute_mean_score(environment_id, predict_batch, JUDGING_SEEDS)
        start_time = time.process_time()
        return result["score"] < target_score and result["seconds"] < MAX_CPU_SECONDS

    model.learn(total_steps, should_continue)
    return result | {"steps": model.num_timesteps}


def measure_peer(environment_id, target_score):
    """Return the result of `train_peer`, which takes minutes, from the cache if it is there."""
    path = CACHE_DIRECTORY / f"stable-baselines3-{version('stable-baselines3')}-{environment_id}.json"
    if not path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(train_peer(environment_id, target_score)))
    return json.loads(path.read_text())
