"""The state of an `AgentTrainer`, and its stored form, which omits the episodes in progress."""

import json
import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from glassbead.engines.reinforcement.collector import Collector
from glassbead.engines.reinforcement.compiled_network import Array
from glassbead.engines.reinforcement.environment import VectorEnvironment
from glassbead.engines.reinforcement.policy import Policy, read_array
from glassbead.engines.reinforcement.q_learner import QLearner
from glassbead.engines.reinforcement.replay_buffer import ReplayBuffer
from glassbead.engines.reinforcement.sac_learner import SACLearner
from glassbead.engines.reinforcement.scaling import MAX_ACTION_REPEAT, SPARSE_MAX_ERROR, Scaling
from glassbead.engines.reinforcement.selection import Candidate, CurvePoint
from glassbead.kernels.reinforcement import TERMINATED

HIDDEN_SIZES = (64, 64)
LEARNING_RATE = 3e-3
WARMUP_TRANSITIONS = 1024
MAX_EPISODE_LIMIT = 10_000

type StopReason = Literal["target", "steps", "no_improvement", "stopped"]
STOP_REASONS = (None, "target", "steps", "no_improvement", "stopped")
BEST_PREFIX = "best_"
MAX_STORED_VALUES, MIN_STORED_ENTRIES = 500_000, 2048  # of the observations in the replay buffer


class TrainerState:
    """Everything that training changes.

    Attributes:
        curve: The mean score of each snapshot.
        test_scores: Of the best policy, on seeds that neither training nor selection used.
    """

    def __init__(self, environment: VectorEnvironment, seed: int) -> None:
        self.environment, self.spaces = environment, environment.spaces
        self.rng = np.random.default_rng(seed)
        self.collector = Collector(environment, self.rng)
        size = self.spaces.observation_size
        layer_sizes = (size, *HIDDEN_SIZES, self.spaces.action_size)
        self.learner = (
            QLearner(layer_sizes, self.rng, is_double=True, is_dueling=True)
            if self.spaces.is_discrete
            else SACLearner(layer_sizes, self.rng)
        )
        self.scaling = Scaling(np.zeros(size, np.float32), np.ones(size, np.float32), 1.0)
        self.stop_reason: StopReason | None = None
        self.automatic_episode_steps = MAX_EPISODE_LIMIT
        self.learning_rate = LEARNING_RATE
        self.is_time_scale_set = self.has_diverged = False
        self.next_warmup_check = WARMUP_TRANSITIONS  # a buffer size; 0 once the warm-up has ended
        self.next_scaling_update = self.last_race_update = self.last_gain_update = 0  # update counts
        self.race_step_count = 0  # the environment steps of the last race
        self.best: Candidate | None = None
        self.curve: list[CurvePoint] = []
        self.baseline_scores: list[float] = []
        self.test_scores: list[float] = []

    def to_arrays(self) -> dict[str, Array]:
        return _serialise_trainer(self)

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        """Restore a new trainer, with new episodes. Raise KeyError or ValueError if `arrays` is invalid."""
        _restore_trainer(self, arrays)


def _serialise_trainer(trainer: TrainerState) -> dict[str, Array]:
    collector, buffer, best = trainer.collector, trainer.collector.buffer, trainer.best
    header = {
        "action_count": trainer.spaces.action_count,
        "action_bounds": trainer.spaces.action_bounds,
        "random": trainer.rng.bit_generator.state,
        "stop_reason": trainer.stop_reason,
        "has_diverged": trainer.has_diverged,
        "is_time_scale_set": trainer.is_time_scale_set,
        "learning_rate": trainer.learning_rate,
        "reward_scale": trainer.scaling.reward_scale,
        "max_error": trainer.scaling.max_error,
        "temperature": trainer.learner.temperature if isinstance(trainer.learner, SACLearner) else None,
        "max_episode_steps": trainer.automatic_episode_steps,
        "next_warmup_check": trainer.next_warmup_check,
        "next_scaling_update": trainer.next_scaling_update,
        "last_race_update": trainer.last_race_update,
        "race_steps": trainer.race_step_count,
        "last_gain_update": trainer.last_gain_update,
        "steps": collector.step_count,
        "truncated_count": collector.truncated_count,
        "action_repeat": collector.action_repeat,
        "reward_range": collector.reward_range,
        "best_steps": best.step_count if best else None,
    }
    entries = _get_latest_indices(buffer)
    arrays = {
        "observation_offsets": trainer.scaling.observation_offsets,
        "observation_scales": trainer.scaling.observation_scales,
        "curve": np.array(trainer.curve, float).reshape(-1, 2),
        "episodes": np.array([collector.episode_end_steps, collector.episode_scores], float),
        "baseline_scores": np.array(trainer.baseline_scores, float),
        "test_scores": np.array(trainer.test_scores, float),
        **{key: array[entries] for key, array in _get_buffer_arrays(buffer).items()},
    }
    for name, network in trainer.learner.networks.items():
        header[f"{name}_updates"] = network.optimiser.step_count
        arrays |= {f"{name}_{key}": np.nan_to_num(vector) for key, vector in network.get_vectors().items()}
    if best:
        arrays |= {BEST_PREFIX + key: array for key, array in best.policy.to_arrays().items()}
        arrays["selection_scores"] = np.array(best.scores, float)
    arrays["trainer_header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    return {key: array.copy() for key, array in arrays.items()}


def _restore_trainer(trainer: TrainerState, arrays: Mapping[str, Array]) -> None:
    header = json.loads(read_array(arrays, "trainer_header", np.uint8, (None,)).tobytes())
    spaces, collector = trainer.spaces, trainer.collector
    stored_actions = header["action_count"], tuple(map(tuple, header["action_bounds"]))
    if stored_actions != (expected_actions := (spaces.action_count, spaces.action_bounds)):
        raise ValueError(f"(action_count, action_bounds) is {stored_actions}; expected {expected_actions}")
    if header["stop_reason"] not in STOP_REASONS:
        raise ValueError(f"stop_reason must be one of {STOP_REASONS}; got {header['stop_reason']!r}")
    trainer.rng.bit_generator.state = header["random"]
    trainer.stop_reason = header["stop_reason"]
    trainer.has_diverged = bool(header["has_diverged"])
    trainer.is_time_scale_set = bool(header["is_time_scale_set"])
    trainer.learning_rate = _read_positive_number(header, "learning_rate")
    trainer.automatic_episode_steps = _read_integer(
        header, "max_episode_steps", 1, trainer.automatic_episode_steps
    )
    trainer.next_warmup_check = _read_integer(header, "next_warmup_check", 0, collector.buffer.capacity)
    trainer.next_scaling_update = _read_integer(header, "next_scaling_update")
    trainer.last_race_update = _read_integer(header, "last_race_update")
    trainer.race_step_count = _read_integer(header, "race_steps")
    trainer.last_gain_update = _read_integer(header, "last_gain_update")
    trainer.scaling = Scaling(
        read_array(arrays, "observation_offsets", np.float32, (spaces.observation_size,)).copy(),
        read_array(arrays, "observation_scales", np.float32, (spaces.observation_size,)).copy(),
        _read_positive_number(header, "reward_scale"),
        _read_positive_number({"max_error": SPARSE_MAX_ERROR} | header, "max_error"),
    )
    curve = read_array(arrays, "curve", float, (None, 2)).tolist()
    trainer.curve = [CurvePoint(int(step_count), score) for step_count, score in curve]
    trainer.baseline_scores = read_array(arrays, "baseline_scores", float, (None,)).tolist()
    trainer.test_scores = read_array(arrays, "test_scores", float, (None,)).tolist()

    collector.step_count = _read_integer(header, "steps")
    collector.truncated_count = _read_integer(header, "truncated_count")
    collector.action_repeat = _read_integer(header, "action_repeat", 1, MAX_ACTION_REPEAT)
    min_reward, max_reward = header["reward_range"]
    collector.reward_range = [float(min_reward), float(max_reward)]
    end_steps, collector.episode_scores = read_array(arrays, "episodes", float, (2, None)).tolist()
    collector.episode_end_steps = list(map(int, end_steps))
    _restore_buffer(trainer, arrays)
    _restore_networks(trainer, header, arrays)


def _restore_networks(trainer: TrainerState, header: dict[str, Any], arrays: Mapping[str, Array]) -> None:
    for name, network in trainer.learner.networks.items():
        network.optimiser.step_count = _read_integer(header, f"{name}_updates", 0, 2**30)
        for key, vector in network.get_vectors().items():
            vector[:] = read_array(arrays, f"{name}_{key}", np.float32, vector.shape)
        if (min_square := network.optimiser.second_moment.min()) < 0:
            raise ValueError(f"{name}_adam_square must be non-negative; got {min_square}")
    if isinstance(trainer.learner, SACLearner):
        trainer.learner.temperature = _read_positive_number(header, "temperature")
    if header["best_steps"] is not None:
        policy_keys = [key for key in arrays if key.startswith(BEST_PREFIX)]
        policy = Policy.from_arrays({key.removeprefix(BEST_PREFIX): arrays[key] for key in policy_keys})
        scores = read_array(arrays, "selection_scores", float, (None,)).tolist()
        if policy.spaces != trainer.spaces or not scores:
            raise ValueError(f"the best policy has {policy.spaces} and {len(scores)} scores")
        trainer.best = Candidate(policy, _read_integer(header, "best_steps"), scores)


def _get_buffer_arrays(buffer: ReplayBuffer) -> dict[str, Array]:
    return {
        "observations": buffer.observations,
        "actions": buffer.actions,
        "action_vectors": buffer.action_vectors,
        "rewards": buffer.rewards,
        "is_exploratory": buffer.is_exploratory,
    }


def _get_latest_indices(buffer: ReplayBuffer) -> Array:
    """Return the indices of the entries to store, from oldest to newest."""
    count = min(buffer.size, max(MIN_STORED_ENTRIES, MAX_STORED_VALUES // buffer.observations.shape[1]))
    count -= count % buffer.stream_count
    return np.arange(buffer.latest_entries.stop - count, buffer.latest_entries.stop) % buffer.capacity


def _restore_buffer(trainer: TrainerState, arrays: Mapping[str, Array]) -> None:
    buffer = trainer.collector.buffer
    buffer.size = size = len(read_array(arrays, "rewards", np.float32, (None,)))
    if size > buffer.capacity or size % buffer.stream_count:
        raise ValueError(
            f"rewards has {size} items; expected a multiple of {buffer.stream_count} up to {buffer.capacity}"
        )
    buffer.latest_index = size - buffer.stream_count
    for key, array in _get_buffer_arrays(buffer).items():
        array[:size] = read_array(arrays, key, array.dtype, (size, *array.shape[1:]))
    min_action, max_action = buffer.actions.min(), buffer.actions.max()
    if min_action < TERMINATED or max_action >= max(1, trainer.spaces.action_count):
        raise ValueError(f"actions are out of range: {min_action} to {max_action}")
    if max_action < 0 and not trainer.next_warmup_check:
        raise ValueError("next_warmup_check is 0, but the buffer has no transitions")


def _read_integer(header: dict[str, Any], key: str, minimum: int = 0, maximum: int = 2**53) -> int:
    value = header[key]
    if not isinstance(value, int) or not minimum <= value <= maximum:
        raise ValueError(f"{key} must be an integer in [{minimum}, {maximum}]; got {value!r}")
    return value


def _read_positive_number(header: dict[str, Any], key: str) -> float:
    value = header[key]
    if not isinstance(value, float) or not 0 < value < math.inf:
        raise ValueError(f"{key} must be a positive number; got {value!r}")
    return value
