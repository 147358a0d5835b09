"""The stored form of a DQN training run. A resumed run is identical to an uninterrupted one."""

import json
from typing import Any

import numpy as np

from glassbead.engines.lander import ACTION_COUNT, MAX_EPISODE_STEPS
from glassbead.engines.lander_dqn import LanderDQNConfig, LanderTrainer
from glassbead.kernels.reinforcement import TERMINATED
from glassbead.models.lander import load_float_list, load_network, load_snapshots, stack_parameters
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import verify_checkpoint

CHECKPOINT_KIND = "lander-training"
IDENTITY_KEY = "origin"


def serialise_config(config: LanderDQNConfig) -> dict[str, Any]:
    """Return the hyperparameters under the keys that a model file stores."""
    return {
        "double": config.double_q,
        "hold": config.action_repeat,
        "lookahead": config.n_step,
        "mirror": config.mirror_augmentation,
        "scale": config.normalise,
        "impatience": config.step_penalty,
        "gamma": config.gamma,
        "rate": config.learning_rate,
        "last_rate": config.final_learning_rate,
        "batch": config.batch_size,
        "round_decisions": config.transitions_per_iteration,
        "round_updates": config.updates_per_iteration,
        "coasting_updates": config.reduced_update_count,
        "follow": config.tau,
        "warm_up": config.warmup_steps,
        "memory": config.buffer_capacity,
        "exploring_steps": config.epsilon_decay_steps,
        "exploration_decay": config.epsilon_decay,
        "least_exploration": config.min_epsilon,
        "stormy": config.wind_probability,
        "most_episodes": config.max_episodes,
        "most_steps": config.max_steps,
        "entrants": config.candidate_count,
    } | ({"huber_threshold": config.huber_threshold} if config.huber_threshold else {})


def create_checkpoint(trainer: LanderTrainer, identity: dict[str, Any]) -> Archive:
    """The environment's state is not stored: the episode's seed and the buffer's actions reproduce it."""
    buffer = trainer.buffer
    header = {
        IDENTITY_KEY: identity,
        "random": json.dumps(trainer.rng.bit_generator.state),
        "steps": trainer.step_count,
        "updates": trainer.update_count,
        "solved_at": trainer.solved_episode,
        "flight_seed": trainer.episode_seed,
        "flight_steps": trainer.episode_step_count,
        "newest": buffer.latest_index,
        "snapshot_steps": list(trainer.snapshots),
        "contest_scores": trainer.selection.scores,
    }
    arrays = {
        **trainer.learner.critic.get_vectors(),
        "seen": buffer.observations[: buffer.size],
        "actions": buffer.actions[: buffer.size].astype(np.int8),
        "rewards": buffer.rewards[: buffer.size],
        "scores": np.array(trainer.scores, float),
        "explorations": np.array(trainer.epsilons, float),
        "snapshots": stack_parameters(list(trainer.snapshots.values())),
        "entrants": stack_parameters(trainer.selection.candidates),
    }
    return Archive(CHECKPOINT_KIND, header, arrays)


def load_checkpoint(trainer: LanderTrainer, identity: dict[str, Any], checkpoint: Archive) -> None:
    """Restore a new `trainer` from a `checkpoint` that was created with the settings in `identity`."""
    verify_checkpoint(checkpoint, CHECKPOINT_KIND, IDENTITY_KEY, identity, setting_names=identity.keys())
    header, arrays = checkpoint.header, checkpoint.arrays
    for array_name, vector in trainer.learner.critic.get_vectors().items():
        vector[:] = load_network(arrays[array_name], array_name).parameters
    if (min_square := arrays["adam_square"].min()) < 0:
        raise ValueError(f"adam_square must be non-negative; got {min_square}")
    trainer.rng.bit_generator.state = json.loads(header["random"])
    trainer.step_count = _read_integer(header, "steps")
    trainer.learner.critic.optimiser.step_count = _read_integer(header, "updates")
    trainer.solved_episode = None if header["solved_at"] is None else _read_integer(header, "solved_at")
    trainer.scores = load_float_list(checkpoint, "scores")
    trainer.epsilons = load_float_list(checkpoint, "explorations")
    if len(trainer.scores) != len(trainer.epsilons):
        raise ValueError(f"scores has {len(trainer.scores)} items; explorations has {len(trainer.epsilons)}")
    trainer.snapshots = load_snapshots(checkpoint)
    for parameters, scores in zip(arrays["entrants"], header["contest_scores"], strict=True):
        trainer.selection.add_candidate(load_network(parameters, "entrants"))
        trainer.selection.scores[-1] += map(float, scores)
    _load_buffer(trainer, checkpoint)
    trainer.episode_seed = _read_integer(header, "flight_seed")
    _replay_episode(trainer, min(_read_integer(header, "flight_steps"), MAX_EPISODE_STEPS - 1))


def _load_buffer(trainer: LanderTrainer, checkpoint: Archive) -> None:
    buffer, arrays = trainer.buffer, checkpoint.arrays
    buffer.size = size = len(arrays["actions"])
    buffer.latest_index = _read_integer(checkpoint.header, "newest")
    buffer.observations[:size] = arrays["seen"]
    buffer.actions[:size] = arrays["actions"]
    buffer.rewards[:size] = arrays["rewards"]
    if buffer.latest_index >= size:
        raise ValueError(f"newest must be below the buffer size {size}; got {buffer.latest_index}")
    for array_name, array in ("seen", buffer.observations), ("rewards", buffer.rewards):
        if not np.isfinite(array).all():
            raise ValueError(f"{array_name} must be finite; got {array[~np.isfinite(array)][0]}")
    min_action, max_action = buffer.actions.min(), buffer.actions.max()
    if min_action < TERMINATED or max_action >= ACTION_COUNT:
        raise ValueError(
            f"actions must be in [{TERMINATED}, {ACTION_COUNT}); got {min_action} to {max_action}"
        )
    if (max_action >= 0) != (trainer.step_count > 0):
        raise ValueError(f"steps={trainer.step_count} does not match a maximum action of {max_action}")


def _replay_episode(trainer: LanderTrainer, step_count: int) -> None:
    """Reset the environment, and repeat the first `step_count` steps of the current episode."""
    buffer = trainer.buffer
    trainer.reset_environment()
    for offset in range(step_count // trainer.config.action_repeat, 0, -1):
        trainer.repeat_action(max(0, int(buffer.actions[buffer.latest_index - offset])))


def _read_integer(header: dict[str, Any], key: str) -> int:
    value = header[key]
    if not isinstance(value, int) or not 0 <= value < 2**53:
        raise ValueError(f"{key} must be an integer in [0, 2**53); got {value!r}")
    return value
