"""Tree growing, boosting and prediction, against exhaustive search, naive traversal and scikit-learn."""

from itertools import combinations

import numpy as np
import pytest

from glassbead.engines.supervised import decision_tree
from glassbead.engines.supervised.boosting import BoostingParameters, GradientBoosting
from glassbead.engines.supervised.decision_tree import DecisionTree
from glassbead.engines.supervised.losses import LogLoss, SquaredError
from glassbead.engines.supervised.sparse_matrix import SparseRows
from glassbead.engines.supervised.tree_builder import GrowthLimits, TreeBuilder
from glassbead.engines.supervised.trees import SplitValues, compute_forest_scores
from glassbead.kernels.runtime import interpret_kernels
from glassbead.kernels.tree_rows import EQUAL, IN_SET, LESS_EQUAL_OR_MISSING

ALL_ROWS = slice(None)
IS_CATEGORICAL = [False, False, False, True]
CATEGORY_COUNT, TOKEN_COUNT = 6, 3


def generate_table(row_count, seed=0):
    """Return two numbers, a count, a category and three tokens, and a score. Features 1 and 3 have NaNs."""
    rng = np.random.default_rng(seed)
    counts, tokens = (
        rng.integers(0, CATEGORY_COUNT, (2, row_count)),
        rng.random((TOKEN_COUNT, row_count)) < 0.3,
    )
    values = np.vstack([rng.normal(size=(2, row_count)).round(1), counts, tokens])
    score = (
        values[0] * values[1]
        + values[2] / 4
        + (values[3] % 3 == 0)
        + values[5]
        + rng.normal(0, 0.2, row_count)
    )
    values[1, rng.random(row_count) < 0.15] = values[3, rng.random(row_count) < 0.1] = np.nan
    return values, score


def create_split_values(values):
    has_token = values[-TOKEN_COUNT:].T > 0
    tokens = SparseRows(has_token.nonzero()[1], has_token.sum(axis=1), TOKEN_COUNT)
    return SplitValues(values[:-TOKEN_COUNT], tokens)


def create_builder(values, train_count=None):
    return TreeBuilder(create_split_values(values), IS_CATEGORICAL, train_count or values.shape[1], 255)


def convert_to_classes(score, class_count):
    return np.argsort(np.argsort(score)) * class_count // len(score)


def train_boosting(builder, targets, loss, round_count, max_leaves=12):
    limits = GrowthLimits(max_leaves=max_leaves, max_depth=8, l2_penalty=1, min_weight=0.2)
    parameters = BoostingParameters(learning_rate=0.3, limits=limits, row_fraction=0.7, feature_fraction=0.75)
    learner = GradientBoosting(builder, targets, loss, np.random.default_rng(0), parameters)
    for _ in range(round_count):
        learner.step()
    return learner


def iterate_nodes(tree, row):
    """Yield the nodes on the path of `row`."""
    yield (node := 0)
    while tree.left_child[node]:
        value, split_type, threshold = row[tree.feature[node]], tree.split_type[node], tree.threshold[node]
        if np.isnan(value):
            goes_left = split_type == LESS_EQUAL_OR_MISSING
        elif split_type == IN_SET:
            goes_left = value in tree.get_categories(node)
        else:
            goes_left = value == threshold if split_type == EQUAL else value <= threshold
        yield (node := tree.left_child[node] + (not goes_left))


def compute_naive_scores(trees, values):
    return np.array(
        [sum(tree.value[list(iterate_nodes(tree, row))[-1]] for tree in trees) for row in values.T]
    )


def list_splits(values, max_subset_size):
    """Return the mask of the left child of every possible split."""
    subsets = [
        subset for size in range(max_subset_size) for subset in combinations(range(CATEGORY_COUNT), size + 1)
    ]
    return [np.isin(values[3], subset) for subset in subsets] + [
        (feature <= threshold) | (np.isnan(feature) & is_missing_left)
        for feature in np.delete(values, 3, axis=0)
        for threshold in [-99, *np.unique(feature)]
        for is_missing_left in (False, True)
    ]


def compute_squared_error(targets, goes_left):
    children = [child for child in (targets[goes_left], targets[~goes_left]) if len(child)]
    return sum(np.square(child - child.mean(axis=0)).sum() for child in children)


@pytest.mark.parametrize("seed", range(4))
def test_every_split_matches_exhaustive_search(kernel_mode, seed):
    """This covers histogram subtraction, on which every node below the root depends."""
    values, score = generate_table(150, seed)
    values[3] = np.nan_to_num(values[3])  # sorting finds the best subset only if no category is unknown
    limits = GrowthLimits(max_leaves=8, max_depth=8, category_smoothing=0, category_penalty=0)
    builder = create_builder(values)
    binned_tree, row_leaves = builder.grow_tree(np.column_stack([score, np.ones(150)]), limits)
    (tree,) = builder.convert_trees([binned_tree], [np.zeros(0)])
    paths = [list(iterate_nodes(tree, row)) for row in values.T]
    assert tree.node_count == 15 and [path[-1] for path in paths] == row_leaves.tolist()
    node_masks = [np.array([node in path for path in paths]) for node in range(15)]
    gains = []
    for node, mask in enumerate(node_masks):
        splits = list_splits(values[:, mask], CATEGORY_COUNT)
        min_error = min(compute_squared_error(score[mask], split) for split in splits)
        gains.append(score[mask].var() * mask.sum() - min_error)
        if left_child := tree.left_child[node]:
            assert compute_squared_error(score[mask], node_masks[left_child][mask]) == pytest.approx(
                min_error
            )
    for node in np.flatnonzero(tree.left_child):  # each split was the best of the leaves at that time
        count = tree.left_child[node]
        leaves = [leaf for leaf in range(count) if not 0 < tree.left_child[leaf] < count]
        assert gains[node] == pytest.approx(max(gains[leaf] for leaf in leaves))


@pytest.mark.parametrize("seed", range(4))
def test_first_split_minimises_gini_impurity(kernel_mode, seed):
    values, score = generate_table(60, seed)
    loss = LogLoss(3)
    targets = loss.encode_targets(convert_to_classes(score, 3))
    learner = DecisionTree(create_builder(values), targets, loss, 2, 1)
    learner.step()
    (tree,) = learner.get_parameters()
    goes_left = np.array([1 in iterate_nodes(tree, row) for row in values.T])
    min_impurity = min(compute_squared_error(targets, split) for split in list_splits(values, 1))
    assert compute_squared_error(targets, goes_left) <= min_impurity + 1e-9


@pytest.mark.parametrize("class_count", [2, 3, 5, 15])
@pytest.mark.parametrize("is_boosted", [False, True])
def test_trees_generalise_and_thresholds_match_bins(is_boosted, class_count):
    values, score = generate_table(900)
    classes, loss = convert_to_classes(score, class_count), LogLoss(class_count)
    builder, targets = create_builder(values, 700), loss.encode_targets(classes[:700])
    if is_boosted:
        learner = train_boosting(builder, targets, loss, 30)
    else:
        learner = DecisionTree(builder, targets, loss, 12, 3)
        for _ in range(30):
            learner.step()
    trees, scores = learner.get_parameters(), learner.compute_scores(ALL_ROWS)
    assert compute_forest_scores(trees, create_split_values(values)) == pytest.approx(scores)
    assert compute_naive_scores(trees, values[:, -40:]) == pytest.approx(scores[-40:])
    is_correct = loss.compute_probabilities(scores[700:]).argmax(axis=1) == classes[700:]
    assert is_correct.mean() > {2: 0.7, 3: 0.5, 5: 0.33, 15: 0.1}[class_count]


@pytest.mark.parametrize("class_count", [2, 3, 4, 5])
def test_compiled_and_interpreted_boosting_are_identical(class_count):
    values, score = generate_table(120)
    loss = LogLoss(class_count)
    targets = loss.encode_targets(convert_to_classes(score, class_count)[:100])
    compiled = train_boosting(create_builder(values, 100), targets, loss, 3, max_leaves=6)
    with interpret_kernels():
        interpreted = train_boosting(create_builder(values, 100), targets, loss, 3, max_leaves=6)
        predictions = compute_forest_scores(interpreted.get_parameters(), create_split_values(values))
    assert (compiled.scores == interpreted.scores).all() and (predictions == compiled.scores).all()


def test_one_split_separates_subset_and_unknown_category_joins_heavier_child(kernel_mode):
    categories = np.arange(200.0) % 20
    targets = np.isin(categories, [1, 4, 9, 16])[:, None].astype(float)
    learner = DecisionTree(
        TreeBuilder(SplitValues(categories[None]), [True], 200, 255), targets, SquaredError(0, 1), 9, 1
    )
    learner.step()
    trees = learner.get_parameters()
    assert learner.done and trees[0].get_categories(0) == [1, 4, 9, 16]
    queries = SplitValues(np.array([[4, 5, np.nan, 300, -1]]))
    assert compute_forest_scores(trees, queries).ravel().tolist() == [1, 0, 0, 0, 0]


def test_tree_learns_exclusive_or(kernel_mode):
    values, loss = np.array([[0.0, 0, 1, 1], [0, 1, 0, 1]]), LogLoss(2)
    builder = TreeBuilder(SplitValues(values), [False, False], 4, 255)
    learner = DecisionTree(builder, loss.encode_targets(np.array([0, 1, 1, 0])), loss, 9, 1)
    while not learner.done:
        learner.step()
    assert (learner.compute_scores(ALL_ROWS).ravel() > 0).tolist() == [False, True, True, False]


def test_tree_does_not_depend_on_how_far_it_grows_ahead(monkeypatch):
    values, score = generate_table(300)
    results = []
    for initial_leaves in 2, 256:
        monkeypatch.setattr(decision_tree, "INITIAL_LEAVES", initial_leaves)
        learner = DecisionTree(create_builder(values), score[:, None], SquaredError(0, 1), 16, 1)
        for _ in range(40):
            learner.step()
        results.append(learner.compute_scores(ALL_ROWS))
    assert results[0] == pytest.approx(results[1]) and len(np.unique(results[0])) == 41


def test_bins_separate_adjacent_floats_and_ignore_a_frequent_value(kernel_mode):
    adjacent = 1 + np.arange(300) % 3 * np.finfo(float).eps
    mostly_zero = np.maximum(np.arange(300.0) - 269, 0)
    builder = TreeBuilder(SplitValues(np.array([adjacent, mostly_zero])), [False, False], 300, 16)
    assert builder.feature_bins[0].tolist() == [1, 2, 3] * 100
    assert len(np.unique(builder.feature_bins[1])) >= 12


@pytest.mark.native
def test_boosting_matches_scikit_learn():
    from sklearn.ensemble import HistGradientBoostingRegressor

    values, score = generate_table(400)
    values, score = values[:3], score - score.mean()
    limits = GrowthLimits(max_leaves=8, max_depth=4, l2_penalty=1, min_weight=10)
    builder = TreeBuilder(SplitValues(values), [False] * 3, 400, 255)
    parameters = BoostingParameters(learning_rate=0.2, limits=limits)
    learner = GradientBoosting(
        builder, score[:, None], SquaredError(0, 1), np.random.default_rng(0), parameters
    )
    learner.scores[:] = 0  # scikit-learn starts from the mean, with no pseudo-count
    for _ in range(10):
        learner.step()
    reference = HistGradientBoostingRegressor(
        learning_rate=0.2,
        max_iter=10,
        max_leaf_nodes=8,
        max_depth=4,
        min_samples_leaf=10,
        l2_regularization=1,
    ).fit(values.T, score)
    assert learner.scores.ravel() == pytest.approx(reference.predict(values.T), abs=1e-5)
