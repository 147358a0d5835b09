import numpy as np
import pytest

from glassbead.inputs.table_reader import convert_to_table
from glassbead.model_selection.dataset import SupervisedDataset
from glassbead.model_selection.duplicates import find_original_rows
from glassbead.model_selection.splitters import TEST, TRAIN_ONLY, Splitter, StratifiedSplitter
from tests.models.learner_support import generate_blobs


@pytest.mark.parametrize("seed", range(5))
def test_partitions_are_stratified_and_group_duplicates(seed):
    rng = np.random.default_rng(seed)
    classes, column = np.repeat([0, 1, 2, 3], [200, 40, 2, 1]), rng.normal(size=243)
    rows = np.append(np.arange(243), rng.integers(243, size=300))
    original_rows = find_original_rows([column[rows]], classes[rows], ["number"])
    partitions = StratifiedSplitter(seed).assign_partitions(classes[rows], original_rows, True)
    assert (original_rows == rows).all()
    assert (partitions == partitions[rows]).all()
    assert np.bincount(classes[partitions[:243] == TEST], minlength=4) == pytest.approx([50, 10, 0, 0], abs=1)
    assert sorted(classes[partitions[:243] == TRAIN_ONLY]) == [0, 1, 2, 3]


def test_chance_collisions_are_not_duplicates():
    rng = np.random.default_rng(0)
    age, sex = rng.integers(18, 80, 3000).astype(float), rng.integers(2, size=3000).astype(float)
    is_ill, expected = rng.random(3000) < age / 100, np.arange(3000)
    assert (find_original_rows([age, sex], is_ill, ["number", "category"]) == expected).all()
    town, county = age, age // 10
    for target_values in is_ill, town % 2:
        assert (find_original_rows([town, county], target_values, ["category"] * 2) == expected).all()


def test_dataset_uses_custom_splitter():
    class SequentialSplitter(Splitter):
        def assign_partitions(self, target_values, original_rows, is_classification):
            return original_rows // 10

        def iterate_folds(self, partitions):
            yield np.flatnonzero(partitions < 2), np.flatnonzero(partitions == 2)

    *inputs, target = convert_to_table(generate_blobs(60)).columns
    [fold] = SupervisedDataset(inputs, target, splitter=SequentialSplitter()).create_folds(600)
    assert fold.train_rows.tolist() == list(range(20))
    assert fold.validation_rows.tolist() == list(range(20, 30))
    assert fold.test_rows.tolist() == list(range(50, 60))
