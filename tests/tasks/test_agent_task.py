"""Training and evaluating an agent, through the Python calls and the command."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest

import glassbead
from glassbead.errors import InputError
from glassbead.inputs.games.loader import load_game_object, load_game_source
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive
from glassbead.tasks.agent import game_check
from glassbead.tasks.agent.examples import EXAMPLE_SOURCES
from tests.game_support import PYTHON_GAME, edit_source, write_game
from tests.support import run_command, run_command_json


@pytest.fixture(scope="module")
def training_result():
    return glassbead.agent("train", PYTHON_GAME.encode(), target=2.9)


def run_check(environment):
    with closing(environment):
        check = game_check.GameCheck(environment, 0, check_reward=True)
        while not check.done:
            check.step()
    return check


def test_agent_learns_from_pixel_coordinates(training_result):
    assert training_result.score > 2.9 and training_result.baseline == pytest.approx(1.5, abs=0.4)
    assert (training_result.stop_reason, training_result.diagnosis, training_result.episodes) == (
        "target",
        [],
        100,
    )
    assert [training_result.predict([x, 1]) for x in (100, 500)] == ["left", "right"]
    assert "It learnt to play" in str(training_result)


@pytest.mark.slow
def test_command_trains_and_plays_javascript_reproducibly(tmp_path):
    game_path = write_game(tmp_path, "js", {"this.time += 1": "this.time += 1; console.log(this)"})
    result = run_command_json("agent", "train", game_path, "--target", 2.9, "--save", tmp_path / "model.npz")
    assert result["score"] > 2.9 > result["baseline"] and result["steps"] > 0
    assert glassbead.agent("train", game=game_path, target=2.9).to_dict() == result
    played = run_command_json("agent", "play", tmp_path / "model.npz", game_path, "--episodes", 40)
    assert played["score"] > 2.9 > played["baseline"] and played["steps"] == 120


def test_model_plays_a_game_that_takes_indices(training_result):
    game = edit_source(PYTHON_GAME, {'== "right")': "== 1)"}).encode()
    assert glassbead.agent("play", training_result, game).score > 2.9


@pytest.mark.parametrize(
    ("replacements", "expected_message", "expected_fix"),
    [
        ({"self.time == 3": "False"}, "never ends", {"episode_steps": 1000}),
        ({"(), reward,": "(), 0,"}, "never varies: it was 0", {"check_reward": False}),
        ({"(), reward,": "(), 1,"}, "every episode lasted 3 steps", {"check_reward": False}),
    ],
)
def test_check_refuses_a_game_that_cannot_teach(replacements, expected_message, expected_fix, monkeypatch):
    monkeypatch.setattr(game_check, "MAX_ROUNDS", 200)
    game = edit_source(PYTHON_GAME, replacements).encode()
    with pytest.raises(InputError, match=f"{expected_message}.*line 18") as error_info:
        glassbead.agent("train", game)
    assert list(error_info.value.suggested_fixes.values()) == [expected_fix]


def test_endless_game_trains_with_an_episode_limit():
    game = edit_source(PYTHON_GAME, {"self.time == 3": "False"}).encode()
    assert glassbead.agent("train", game, episode_steps=4, target=3.8).score > 3.7


@pytest.mark.parametrize("name", ["CartPole-v1", "MountainCar-v0", "FrozenLake-v1"])
def test_check_accepts_constant_and_sparse_rewards(name):
    assert run_check(load_game_object(f"gymnasium:{name}")).round_count < game_check.MAX_ROUNDS / 2


@pytest.mark.parametrize("filename", EXAMPLE_SOURCES)
def test_examples_pass_the_check(filename):
    assert run_check(load_game_source(EXAMPLE_SOURCES[filename])).done


def test_failure_is_explained_beside_random_play():
    blind_game = edit_source(PYTHON_GAME, {"[self.x, self.time]": "[0, 0]"}).encode()
    report = " ".join(str(glassbead.agent("train", blind_game, steps=10_000)).split())
    assert "did not learn to beat random play" in report and "observation never changed" in report


def test_checkpoint_resumes_and_rejects_another_game(tmp_path):
    game, path = PYTHON_GAME.encode(), tmp_path / "run.npz"
    first = glassbead.agent("train", game, steps=1500, checkpoint=path)
    assert glassbead.agent("train", game, steps=1500, checkpoint=path).to_dict() == first.to_dict()
    resumed = glassbead.agent("train", game, steps=3000, checkpoint=path)
    assert resumed.steps >= 3000 and resumed.numbers()[: len(first.numbers())] == first.numbers()
    assert resumed.predict([500, 0]) == "right"
    with pytest.raises(InputError, match="The checkpoint has game="):
        glassbead.agent("train", game + b"# edited", checkpoint=path)


def test_timeout_during_training_keeps_the_best_policy(tmp_path):
    counter = "import sys\nsys.glassbead_test_steps = getattr(sys, 'glassbead_test_steps', 0) + 1\n"
    loop = "while sys.glassbead_test_steps > 12_000: pass\n"
    body = "".join(f"        {line}\n" for line in (counter + loop).splitlines())
    path = write_game(tmp_path, "py", {"        self.time += 1\n": f"{body}        self.time += 1\n"})
    process = run_command(
        "agent", "train", path, "--timeout", 0.3, "--target", 99, "--save", tmp_path / "model.npz"
    )
    assert process.returncode == 0 and "endless loop, at line 19" in process.stderr
    assert glassbead.load(tmp_path / "model.npz").predict([500, 0]) == "right"


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
@pytest.mark.slow
def test_interrupt_ends_an_endless_loop_and_its_node_process(tmp_path):
    path = write_game(tmp_path, "js", {"this.time += 1": "console.log(process.pid); while (true)"})
    command_line = [sys.executable, "-m", "glassbead", "agent", "train", path, "--json"]
    with subprocess.Popen(command_line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        node_process_id = int(process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert "Stopped early" in process.communicate()[1]
    with pytest.raises(ProcessLookupError):
        os.kill(node_process_id, 0)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["train", "gymnasium:Nothing-v9"], "could not be created"),
        (["train", 3], "game is a int"),
        (["train", b" "], "The game is empty"),
        (["train", "a", "b"], "train takes game"),
        (["play"], "no model"),
        (["play", b"damaged"], "is damaged"),
        (["play", glassbead.load("lander")], "expected kind='agent'"),
    ],
)
def test_bad_arguments_raise_input_error(arguments, expected_message):
    with pytest.raises(InputError, match=expected_message):
        glassbead.agent(*arguments)


def test_model_rejects_another_game_and_a_bad_observation(training_result):
    with pytest.raises(InputError, match=r"observation length 2 .* observation length 4"):
        glassbead.agent("play", training_result, gymnasium.make("CartPole-v1"))
    with pytest.raises(InputError, match="observation has length 3; expected length 2"):
        training_result.predict([1, 2, 3])


@pytest.mark.parametrize(
    "damage_archive",
    [
        lambda archive: archive.arrays.update(parameters=archive.arrays["parameters"][1:]),
        lambda archive: archive.arrays.update(observation_scales=np.full(2, np.nan, np.float32)),
        lambda archive: archive.header["interface"].update(observation_length=3),
        lambda archive: archive.header["interface"].update(action_values=[{}, {}]),
        lambda archive: archive.header.update(episode_steps=0),
    ],
)
def test_damaged_model_is_rejected(training_result, damage_archive):
    archive = training_result.trained.to_archive()
    damage_archive(archive)
    with pytest.raises(InputError, match="is damaged"):
        load_model(pack_archive(archive))
