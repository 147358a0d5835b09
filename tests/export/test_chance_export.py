from collections import Counter
from itertools import pairwise

import pytest

import glassbead
from tests.support import run_export

WEIGHTS = {"never": 0, "__proto__": 6, '</script>"': 3, "é": 1, "nor this": 0}


def run_both_exports(model, function_name, calls, directory):
    """Assert that both languages give the same results, and return them."""
    js_results, py_results = (
        run_export(model.export(language), language, function_name, calls, directory)
        for language in ("js", "py")
    )
    assert js_results == [
        pytest.approx(result) if isinstance(result, dict) else result for result in py_results
    ]
    return js_results


def test_exported_distribution_samples_in_proportion(tmp_path):
    model = glassbead.chance(weights=WEIGHTS).trained
    first, second = run_both_exports(
        model, "draw", [[{"count": 20_000, "seed": seed}] for seed in (1, 2)], tmp_path
    )
    frequencies = {name: count / 20_000 for name, count in Counter(first).items()}
    assert frequencies == pytest.approx(
        {name: weight / 10 for name, weight in WEIGHTS.items() if weight}, abs=0.012
    )
    assert first != second
    assert run_both_exports(model, "probabilities", [[]], tmp_path) == [model.probabilities]


def test_exported_chain_matches_model_transitions_and_forecast(tmp_path):
    result = glassbead.chance(example="weather")
    (path,) = run_both_exports(result, "draw", [[{"count": 30_000, "seed": 1, "start": "sun"}]], tmp_path)
    pairs, visits = Counter(pairwise(path)), Counter(path)
    for state, row in result.transitions.items():
        assert {target: pairs[state, target] / visits[state] for target in row} == pytest.approx(
            row, abs=0.02
        )
    assert run_both_exports(result, "probabilities", [["sun", 4]], tmp_path) == [
        pytest.approx(result.predict("SUN", 4))
    ]
