"""An exported agent has no imports, and plays as its model does."""

import json
import re
import subprocess

import gymnasium
import numpy as np
import pytest

import glassbead
from tests.game_support import write_game
from tests.support import run_export

PLAY_SCRIPT = """
import { Game } from "./game.js";
import { predict } from "./agent.mjs";
let total = 0;
for (let episode = 0; episode < 200; episode++) {
  const game = new Game();
  for (let observation = game.reset(), reward, done; !done; total += reward) {
    [observation, reward, done] = game.step(predict(observation));
  }
}
console.log(total / 200);
"""


def test_javascript_export_plays_its_game_in_node(tmp_path):
    result = glassbead.agent("train", write_game(tmp_path, "js"), target=2.9)
    (tmp_path / "agent.mjs").write_text(result.export("js"))
    score = json.loads(
        subprocess.check_output(["node", "--input-type=module", "-e", PLAY_SCRIPT], cwd=tmp_path)
    )
    assert score == pytest.approx(result.score, abs=0.1) and score > 2.85


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "Blackjack-v1"])
def test_exports_take_the_same_actions_as_the_model(name, tmp_path):
    environment = gymnasium.make(name)
    model = glassbead.agent("train", environment, steps=1500, episode_steps=30).trained
    observations, observation = [], environment.reset(seed=0)[0]
    for _ in range(100):
        observations.append(np.asarray(observation).tolist())
        observation, _, terminated, truncated, _ = environment.step(model.predict(observation))
        if terminated or truncated:
            observation = environment.reset()[0]
    expected_actions = [model.predict(observation) for observation in observations]
    for language in ("js", "py"):
        source = model.export(language)
        assert not re.search(r"(?m)^\s*(import|from) ", source)
        actions = run_export(source, language, "predict", [[item] for item in observations], tmp_path)
        np.testing.assert_allclose(actions, expected_actions, atol=1e-4)
    with pytest.raises(ValueError, match="finite numbers"):
        run_export(source, "py", "predict", [[[1.0]]], tmp_path)
