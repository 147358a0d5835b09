"""The Tetris kernels and engines, compared with the cell-by-cell reference implementation."""

import math
import random
from copy import deepcopy

import numpy as np
import pytest

from glassbead.engines.optimisers.cross_entropy import CrossEntropy
from glassbead.engines.tetris.board import Placements, create_empty_boards, encode_grid
from glassbead.engines.tetris.bot import SCORE_ALL_MARGIN, Bot
from glassbead.engines.tetris.features import FEATURES
from glassbead.engines.tetris.games import GameBatch
from glassbead.engines.tetris.pieces import sample_pieces
from glassbead.engines.tetris.presets import PRESETS
from glassbead.engines.tetris.splitting_estimator import ENSEMBLE_COUNT, SplittingEstimator, WeightedEnsemble
from glassbead.engines.tetris.tuning import TuningConfig, WeightTuner
from tests.engines.tetris import reference


def create_random_grids(height, board_count=14):
    rng = random.Random(height)
    return [(reference.generate_random_board(rng, height), index % 7) for index in range(board_count)]


def create_tuner(budget):
    optimiser = CrossEntropy(
        np.zeros(3), 10, np.random.default_rng(0), population_size=30, elite_count=5, noise=4
    )
    config = TuningConfig(
        feature_names=["landing_height", "holes", "row_transitions"],
        height=8,
        s_z_piece_weight=1,
        budget=budget,
        generation_count=6,
        seed=0,
    )
    return WeightTuner(config, optimiser)


@pytest.mark.parametrize("height", [4, 10, 15, 16, 20, 24])
def test_placements_and_features_match_reference(height, kernel_mode):
    for grid, piece in create_random_grids(height):
        placements = Placements(encode_grid(grid), piece, height)
        expected = reference.enumerate_placements(grid, piece)
        assert (placements.top_rows >= 0).nonzero()[0].tolist() == list(expected)
        for move, placement in expected.items():
            assert placements.decode_afterstate(move) == placement[0]
            actual = {name: placements.features[move, index] for name, index in FEATURES.items()}
            assert actual == {name: feature(*placement) for name, feature in reference.FEATURES.items()}


def test_placement_clears_non_adjacent_rows(kernel_mode):
    grid = [[1] * 9 + [0], [0] + [1] * 8 + [0], [1] * 9 + [0], [1] * 9 + [0]]
    placements = Placements(encode_grid(grid), 0, 4)
    assert placements.features[19, FEATURES["eroded_cells"]] == 9
    assert placements.decode_afterstate(19) == [[0] * 10] * 3 + [[0] + [1] * 9]


def test_overflow_loses_game_before_line_clears(kernel_mode):
    board = encode_grid([[1] * 9 + [0]] * 3 + [[0] + [1] * 9])
    initial_board = board.copy()
    results = PRESETS["glassbead"].play_turns(board, np.array([[0]]), 4)
    assert (results.line_counts[0], results.loss_counts[0]) == (0, 1)
    assert (board == initial_board).all()


@pytest.mark.parametrize("lookahead_width", [1, 3])
def test_custom_feature_receives_each_afterstate(lookahead_width):
    built_in = Bot({"wells": -1.0, "holes": -4.0}, lookahead_width)
    custom = Bot(
        {"wells": -1.0, "own": -4.0},
        lookahead_width,
        custom_feature=lambda board: len(reference.find_holes(board)),
    )
    for grid, piece in create_random_grids(8, 5):
        expected = built_in.score_moves(encode_grid(grid), piece, 8)
        np.testing.assert_array_equal(custom.score_moves(encode_grid(grid), piece, 8), expected)


@pytest.mark.parametrize("name", ["dellacherie", "dt10", "simple"])
def test_games_match_reference(name, kernel_mode):
    batch = GameBatch(3, 6, seed=4)
    batch.play_turns(PRESETS[name], 60)
    expected = [
        reference.play_game(PRESETS[name].weights, sample_pieces(4, game_index, range(60)).tolist(), 6)
        for game_index in range(3)
    ]
    assert list(zip(batch.line_counts, batch.piece_counts, strict=True)) == expected


@pytest.mark.parametrize("height", [4, 9, 24])
def test_pruning_keeps_the_best_move_and_bounds_all_scores(height, kernel_mode):
    rng = random.Random(height)
    pruned_count = 0
    for grid, piece in create_random_grids(height, 40):
        if rng.random() < 0.1:
            grid[-1] = [1] * 10
        # Few features make the bounds tight, and integer weights make ties.
        names = rng.sample(list(FEATURES), rng.choice([1, 2, 3, len(FEATURES)]))
        weights = {name: rng.choice([rng.randint(-3, 2), rng.gauss(0, 1)]) for name in names}
        board = encode_grid(grid)
        bounds = Bot(weights).play_turns(board, np.array([[piece]]), height).last_scores
        placements = reference.enumerate_placements(grid, piece)
        scores = {
            move: reference.score_placement(placement, weights) for move, placement in placements.items()
        }
        assert all(bounds[move] >= score for move, score in scores.items())
        pruned_count += sum(bounds[move] > score for move, score in scores.items())
        if scores:
            assert (board == encode_grid(placements[max(scores, key=scores.get)][0])).all()
    assert pruned_count > 50


def test_pruning_does_not_change_lookahead_games():
    pieces = sample_pieces(0, np.arange(20), np.arange(200)[:, None])
    pruned_boards, expected_boards = create_empty_boards(20, 10), create_empty_boards(20, 10)
    PRESETS["glassbead"].play_turns(pruned_boards, pieces, 10)
    PRESETS["glassbead"].play_turns(expected_boards, pieces, 10, margin=SCORE_ALL_MARGIN)
    assert (pruned_boards == expected_boards).all()


def test_game_is_independent_of_batch_size():
    single_game = GameBatch(1, 6, seed=2)
    large_batch = GameBatch(1200, 6, seed=2)
    single_game.play_turns(PRESETS["glassbead"], 5)
    single_game.play_turns(PRESETS["glassbead"], 7)
    large_batch.play_turns(PRESETS["glassbead"], 12)
    assert (single_game.boards[:, 0] == large_batch.boards[:, 0]).all()


def test_sample_pieces_is_uniform_and_independent():
    pieces = sample_pieces(0, np.arange(70), np.arange(700)[:, None])
    for first, second in ((pieces[1:], pieces[:-1]), (pieces[:, 1:], pieces[:, :-1])):
        pair_counts = np.bincount((7 * first + second).ravel())
        chi_squared = ((pair_counts - pair_counts.mean()) ** 2 / pair_counts.mean()).sum()
        assert chi_squared < 85  # the critical value for 48 degrees of freedom at p = 0.001


def test_sample_pieces_applies_s_z_piece_weight():
    frequencies = np.bincount(sample_pieces(0, 0, range(11_000), s_z_piece_weight=3)) / 1000
    assert frequencies == pytest.approx([1, 1, 1, 3, 3, 1, 1], abs=0.15)


def test_lookahead_increases_mean_lines():
    lookahead_batch = GameBatch(150, 5, seed=0)
    greedy_batch = GameBatch(150, 5, seed=0)
    lookahead_batch.play_turns(PRESETS["glassbead"], 120)
    greedy_batch.play_turns(Bot(PRESETS["glassbead"].weights), 120)
    assert lookahead_batch.line_counts.mean() > 1.2 * greedy_batch.line_counts.mean()


def test_resampling_preserves_bin_probabilities():
    ensemble = WeightedEnsemble(200, 12, np.random.default_rng(0))
    for _ in range(40):
        ensemble.step(PRESETS["dt20"])
    PRESETS["dt20"].play_turns(ensemble.boards, sample_pieces(0, range(200), [[0]]), 12)
    expected = np.bincount(ensemble.assign_bins(), ensemble.probabilities)
    ensemble.resample_boards()
    assert expected[expected > 0].min() < 1 / 2000
    assert np.bincount(ensemble.assign_bins(), ensemble.probabilities) == pytest.approx(expected, rel=1e-9)


def test_resampling_drops_a_bin_whose_probability_underflows():
    ensemble = WeightedEnsemble(8, 12, np.random.default_rng(0))
    ensemble.boards[1:8, -2:] |= 0xFF0
    ensemble.probabilities[:] = [1 / 6] * 6 + [5e-324, 0]
    ensemble.resample_boards()
    assert ensemble.probabilities == pytest.approx([1 / 8] * 8)


@pytest.mark.slow
@pytest.mark.parametrize(("height", "seed"), [(20, 0), (20, 65), (24, 1)])
def test_one_ensemble_of_default_bot_has_losses_within_min_budget(height, seed):
    """An estimate needs a loss in only one of the eight ensembles."""
    estimator = SplittingEstimator(height, 0, seed)
    ensemble = estimator.ensembles[0].run_steps(
        PRESETS["glassbead"], estimator.max_step_count // ENSEMBLE_COUNT
    )
    assert 1e6 < ensemble.weighted_lines / ensemble.weighted_losses < math.inf
    assert ensemble.probabilities.sum() == pytest.approx(1)


def test_estimator_exceeds_budget_until_first_loss():
    estimator = SplittingEstimator(20, 0, seed=0)
    estimator.step_count = estimator.max_step_count
    for ensemble in estimator.ensembles:
        ensemble.weighted_lines = 100.0
    assert not estimator.done
    estimator.ensembles[3].weighted_losses = 1e-6
    assert estimator.done
    mean_lines, lower_bound, upper_bound = estimator.estimate_mean_lines()
    assert mean_lines == pytest.approx(8e8)
    assert 0 < 10 * lower_bound < mean_lines < upper_bound / 10 < math.inf


def test_splitting_estimate_matches_direct_simulation():
    estimator = SplittingEstimator(6, 0, seed=0)
    batch = GameBatch(1000, 6, seed=0)
    assert math.isnan(estimator.estimate_mean_lines()[0])
    while not estimator.done:
        estimator.step(PRESETS["dt20"])
    while len(batch.active_indices):
        batch.play_turns(PRESETS["dt20"], 100)
    mean_lines, lower_bound, upper_bound = estimator.estimate_mean_lines()
    assert lower_bound < mean_lines < upper_bound < 1.4 * lower_bound
    assert mean_lines == pytest.approx(batch.line_counts.mean(), rel=0.15)


def test_tuner_improves_scores_within_budget():
    tuner = create_tuner(40_000)
    while not tuner.done:
        tuner.complete_generation(tuner.evaluation.play_turns(Bot({}), 10**6).compute_scores())
    assert 36_000 < tuner.piece_count <= 40_000
    assert all(weight < 0 for weight in tuner.compute_best_weights().values())
    assert np.median(tuner.history[-1][1]) > 20 > np.median(tuner.history[0][1])


def test_evaluation_is_independent_of_sharding_and_step_size():
    serial = create_tuner(100_000).evaluation
    sharded = deepcopy(serial)
    serial.play_turns(Bot({}), 50)
    for turn_count in (20, 30):
        sharded.merge_shards([shard.play_turns(Bot({}), turn_count) for shard in sharded.split_shards(4)])
    assert serial.line_counts.any()
    assert (sharded.compute_scores() == serial.compute_scores()).all()
