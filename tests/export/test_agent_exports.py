import numpy as np
import pytest

import glassbead
from glassbead.engines.lander import Lander
from tests.support import run_export


def collect_observations(model, seeds):
    for seed in seeds:
        lander = Lander(wind=10)
        lander.reset(seed=seed)
        while not lander.ending:
            yield list(lander.observation)
            lander.step(model.predict(lander.observation))


@pytest.mark.parametrize("language", ["js", "py"])
def test_lander_export_matches_model(language, tmp_path):
    model = glassbead.load("lander")
    observations = list(collect_observations(model, range(2)))[::2]
    source, calls = model.export(language), [[observation] for observation in observations]
    expected = np.array([model.values(observation) for observation in observations])
    np.testing.assert_allclose(run_export(source, language, "values", calls, tmp_path), expected, atol=2e-3)
    actions = run_export(source, language, "predict", calls, tmp_path)
    assert set(actions) == {0, 1, 2, 3}
    np.testing.assert_allclose(expected[np.arange(len(calls)), actions], expected.max(axis=1), atol=2e-3)


@pytest.mark.parametrize("language", ["js", "py"])
def test_maze_export_matches_model(language, tmp_path):
    result = glassbead.maze(example="cliff")
    positions = [[row, column] for row in range(-1, 6) for column in range(-1, 10)]
    actions = run_export(result.export(language), language, "predict", positions, tmp_path)
    assert actions == [result.predict(*position) for position in positions]
    assert sum(action is not None for action in actions) == 39
