import random
from collections import Counter

import pytest

import glassbead
from glassbead.export.renderer import ModuleSpec, render_module
from glassbead.models.base import load_model
from glassbead.serialization.archive import pack_archive
from tests.models.write_cases import LAND_TEXT, MODEL_CASES, SEA_TEXT, train_model
from tests.support import run_export


@pytest.mark.parametrize("name", MODEL_CASES)
def test_exports_and_archive_preserve_probabilities(name, tmp_path):
    model, contexts = train_model(name), MODEL_CASES[name][2]
    expected = [pytest.approx(model.probabilities(context)) for context in contexts]
    for language in ("js", "py"):
        calls = [[context] for context in contexts]
        assert run_export(model.export(language), language, "probabilities", calls, tmp_path) == expected
    restored = load_model(pack_archive(model.to_archive()))
    assert [restored.probabilities(context) for context in contexts] == expected
    assert restored.generate(seed=5) == model.generate(seed=5)


@pytest.mark.parametrize("name", MODEL_CASES)
def test_exports_generate_identical_text_from_seed(name, tmp_path):
    model, calls = train_model(name), [[{"seed": seed}] for seed in range(4)]
    js_texts, py_texts = (
        run_export(model.export(language), language, "generate", calls, tmp_path) for language in ("js", "py")
    )
    assert js_texts == py_texts
    assert len(set(js_texts)) > 1
    assert all(text and text.startswith(model.config.start) for text in js_texts)
    assert "</script" not in model.export("js")


@pytest.mark.parametrize("settings", [{"allow_copies": True}, {"start": "GULL", "temperature": 0.5}, {}])
def test_exported_text_distribution_matches_model(settings, tmp_path):
    sample_count = 4000
    result = glassbead.write(
        [SEA_TEXT, LAND_TEXT], order=1, weights=[3, 1], min_words=1, count=sample_count, **settings
    )
    exported_texts = run_export(
        result.export("js"), "js", "generate", [[{"seed": seed}] for seed in range(sample_count)], tmp_path
    )
    expected_counts, actual_counts = Counter(text["text"] for text in result.texts), Counter(exported_texts)
    z_scores = [
        (expected_counts[text] - actual_counts[text]) / (expected_counts[text] + actual_counts[text]) ** 0.5
        for text in expected_counts | actual_counts
    ]
    assert expected_counts.most_common(1)[0][1] > 80
    assert max(map(abs, z_scores)) < 4.5


@pytest.mark.parametrize("language", ["js", "py"])
def test_suffix_array_matches_naive_search(language, tmp_path):
    """Patterns are longer and shorter than SORT_DEPTH, in a text that repeats itself."""
    rng = random.Random(0)
    text = "ab" * 40 + "".join(rng.choices("abc", k=100)) + "ab" * 30
    patterns = [text[start : start + rng.randrange(1, 50)] for start in range(0, len(text), 3)] + ["z", "cz"]
    source = (
        render_module(ModuleSpec("write_index", []), language)
        + {
            "js": f"export const find = (keys) => [...findOccurrences(createIndex([...{text!r}]), [...keys])];",
            "py": f"find = _Index({text!r}).find_occurrences",
        }[language]
    )
    actual = run_export(source, language, "find", [[pattern] for pattern in patterns], tmp_path)
    expected = [
        [start for start in range(len(text)) if text.startswith(pattern, start)] for pattern in patterns
    ]
    assert list(map(sorted, actual)) == expected
