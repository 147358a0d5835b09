import pickle
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.engines.lander import Lander
from glassbead.engines.lander_dqn import FAST_CONFIG, LONG_CONFIG
from glassbead.engines.reinforcement.policy_evaluation import run_episode
from glassbead.errors import InputError
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive
from glassbead.tasks.lander.dqn_checkpoint import serialise_config

SAMPLE_DIRECTORY = Path(__file__).parent.parent / "samples"


def compute_mean_score(network, environment, episode_count):
    return np.mean([run_episode(network, environment, seed) for seed in range(episode_count)])


@pytest.mark.slow
def test_pretrained_model_scores_280_in_gymnasium_and_within_10_here():
    import gymnasium

    network = glassbead.load("lander").network
    reference_score = compute_mean_score(network, gymnasium.make("LunarLander-v3"), 200)
    assert reference_score >= 280
    assert abs(compute_mean_score(network, Lander(), 200) - reference_score) <= 10


def test_pretrained_model_records_current_long_preset():
    metadata = glassbead.load("lander").metadata
    assert (metadata["recipe"], metadata["details"]) == ("long", serialise_config(LONG_CONFIG))
    assert len(serialise_config(FAST_CONFIG)) == len(vars(FAST_CONFIG))


def test_pretrained_model_scores_increase_with_training_stage():
    stages = glassbead.load("lander").get_training_stages().values()
    early_score, middle_score, late_score = (
        compute_mean_score(network, Lander(), 5) for _, network in stages
    )
    assert early_score + 30 < middle_score < late_score - 30


@pytest.mark.parametrize("observation", [[0] * 7, [np.nan] * 8, "left", None])
def test_predict_rejects_invalid_observation(observation):
    with pytest.raises(InputError, match="8 finite numbers"):
        glassbead.load("lander").predict(observation)


def test_v1_model_file_loads():
    model = glassbead.load(SAMPLE_DIRECTORY / "lander-v1.npz")
    assert compute_mean_score(model.network, Lander(), 10) > 150
    assert list(model.get_training_stages()) == ["early", "middle", "late"]


def test_model_survives_pickling():
    model = glassbead.load("lander")
    assert pack_archive(pickle.loads(pickle.dumps(model)).to_archive()) == pack_archive(model.to_archive())


def test_open_model_rejects_missing_or_invalid_array():
    model = glassbead.load(SAMPLE_DIRECTORY / "lander-v1.npz")
    for array_name, array in model.to_archive().arrays.items():
        for replacement in array[None], np.full(array.shape, np.nan, np.float32), None:
            archive = model.to_archive()
            del archive.arrays[array_name]
            if replacement is not None:
                archive.arrays[array_name] = replacement
            with pytest.raises(InputError, match="damaged"):
                load_model(pack_archive(archive))
