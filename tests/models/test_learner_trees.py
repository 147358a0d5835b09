"""Stored trees: a damaged model file is refused or is safe for the kernels, and old files keep their format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import glassbead
from glassbead.inputs.table_reader import convert_to_table
from glassbead.kernels.runtime import interpret_kernels
from glassbead.models.learner import LearnerModel

INDEX_VALUES = [-(2**31), -2, -1, 0, 1, 2, 3, 4, 5, 7, 255, 256, 2**31 - 1, 2**32 + 1]


def generate_table(row_count=240):
    """Return made-up rows whose label depends on a number, on a subset of twelve categories and on a word."""
    rng = np.random.default_rng(0)
    size, kind = rng.normal(size=row_count).round(2), rng.integers(12, size=row_count)
    words = rng.choice(
        ["red", "green", "blue", "old", "new", "big", "small", "flat", "round"], (row_count, 6)
    )
    score = size + 3 * (kind % 3 == 0) + 2 * (words == "red").any(axis=1)
    return {
        "size": size,
        "note": [" ".join(row) for row in words],
        "kind": [f"kind {index}" for index in kind],
        "label": np.where(score > 2, "yes", "no"),
    }


@pytest.fixture(scope="module", params=["tree", "boosting"])
def model(request):
    return glassbead.classify(generate_table(), model=request.param, rounds=6).trained


def corrupt_array(array, rng):
    """Return a copy with one item changed or two swapped, or with another shape or dtype."""
    array, (first, second) = array.copy(), rng.integers(array.size, size=2)
    match rng.integers(8):
        case 0:
            return [array[:-1], array[:0], array[None], np.concatenate([array, array])][rng.integers(4)]
        case 1:
            return array.astype(rng.choice(["f4", "u1", ">i4", "?"])) if array.dtype.kind != "f" else array.T
        case 2:
            array.flat[[first, second]] = array.flat[[second, first]]
        case _ if array.dtype == np.uint8:
            array.flat[first] ^= 1 << rng.integers(8)
        case _ if array.dtype.kind == "f":
            array.flat[first] = rng.choice([np.nan, np.inf, -np.inf, -1, 0.5, 300])
        case _:
            array = array.astype(np.int64)
            array.flat[first] = rng.choice(INDEX_VALUES)
    return array


def test_corrupted_trees_are_refused_or_stay_in_bounds(model):
    """The interpreter checks upper bounds but wraps negative indices, so those are asserted separately."""
    archive, rng = model.to_archive(), np.random.default_rng(0)
    table, accepted_count = convert_to_table(generate_table(8)), 0
    for _ in range(300):
        key = rng.choice(list(archive.arrays))
        arrays = archive.arrays | {key: corrupt_array(archive.arrays[key], rng)}
        try:
            loaded = LearnerModel.from_archive(replace(archive, arrays=arrays))
        except ValueError:
            continue
        accepted_count += 1
        assert all(min(tree.feature.min(), tree.left_child.min()) >= 0 for tree in loaded.estimator)
        with interpret_kernels():
            expected = loaded.predict_array(table)
        assert (loaded.predict_array(table) == expected).all()
    assert 10 < accepted_count < 250


@pytest.mark.filterwarnings("ignore:The model holds words")
def test_category_sets_need_format_2_and_survive_saving(model, tmp_path):
    assert model.to_archive().format_version == 2
    model.save(tmp_path / "model.npz")
    table = convert_to_table(generate_table())
    assert (glassbead.load(tmp_path / "model.npz").predict_array(table) == model.predict_array(table)).all()
    namespace = {}
    exec(model.export("py"), namespace)
    for kind in [*(f"kind {index}" for index in range(13)), None]:
        row = {"size": 0.1, "note": "old red", "kind": kind}
        assert namespace["probabilities"](row) == pytest.approx(model.probabilities(row))


def test_trees_without_category_sets_keep_format_1():
    table = {name: values for name, values in generate_table().items() if name != "kind"}
    assert glassbead.classify(table, model="tree", rounds=3).trained.to_archive().format_version == 1


def test_format_2_sample_predicts_the_same_number():
    model = glassbead.load(Path(__file__).parents[1] / "samples/learner-trees-v2.npz")
    row = {"size": 0.1, "note": "old red", "kind": "kind 3"}
    assert model.probabilities(row)["yes"] == pytest.approx(0.583766980)
