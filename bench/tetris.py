"""Tetris: throughput against a cell-by-cell Python bot, and the quality of the bots, estimates and tuning."""

import shlex
import statistics
from functools import partial
from pathlib import Path

import glassbead
from bench.measure import (
    COMMAND,
    Measurement,
    compare_processes,
    measure_peak_megabytes,
    measure_process,
    measure_seconds,
)
from glassbead.engines.tetris.features import INCREMENTAL_FEATURES
from glassbead.engines.tetris.pieces import sample_pieces
from glassbead.engines.tetris.presets import DEFAULT_BOT_TUNING_FLAGS, PRESETS
from tests.engines.tetris import reference

BASELINE_NAME = "a plain cell-by-cell Python bot"
BASELINE_SCRIPT = f"""
import random, sys
sys.path.insert(0, {str(Path(reference.__file__).parent)!r})
import reference
reference.play_game({dict(PRESETS["dt20"].weights)!r}, random.choices(range(7), k=int(sys.argv[1])), 20)
"""
HOLDOUT_SEED = 2027  # not used to select the glassbead bot


def run_timings():
    pieces = sample_pieces(5, 0, range(500)).tolist()
    baseline_rate = len(pieces) / measure_seconds(
        lambda: reference.play_game(PRESETS["dt20"].weights, pieces, 20)
    )
    for bot_name, game_count, turn_count, target in (
        ("dt20", 1, 300_000, "1,000,000"),
        ("dt20", 1500, 200, "1,000,000"),
        ("glassbead", 1, 100_000, ""),
    ):
        play_games = partial(
            glassbead.tetris, "play", weights=bot_name, games=game_count, pieces=turn_count, seed=5
        )
        label = f"Tetris, {bot_name}, {game_count:,} at once"
        rate = game_count * turn_count / measure_seconds(play_games)
        peak_megabytes = measure_peak_megabytes(play_games)
        yield Measurement(
            label, "Python", rate, "pieces/s", BASELINE_NAME, baseline_rate, True, target, peak_megabytes
        )
    for piece_count in (200,):
        label = f"Tetris, one game of {piece_count:,} pieces"
        arguments = ["tetris", "play", "--weights", "dt20", "--pieces", piece_count]
        yield compare_processes(label, arguments, BASELINE_NAME, BASELINE_SCRIPT, piece_count)
    for flags, target in (
        ("rate --weights dt20 --budget 2400000", ""),
        ("tune", "under a minute"),
    ):
        duration, peak_megabytes = measure_process(
            [*COMMAND, "tetris", *flags.split(), "--seed", 5], repeats=1
        )
        yield Measurement(f"tetris {flags}", "command", duration, target=target, megabytes=peak_megabytes)
    for language in ("js", "py"):
        duration = measure_seconds(lambda language=language: glassbead.load("tetris").export(language))
        yield Measurement(f"Export the Tetris bot to {language}", "Python", duration)


def run_studies():
    label = "glassbead on 10 × 20, which weighs the seven possible next pieces as published bots do not"
    yield estimate_lines(label, 51e6, "500 million", budget=12_000_000, seed=HOLDOUT_SEED)
    yield estimate_lines("dt20 on 10 × 20", 51e6, "within 25%", weights="dt20")
    yield simulate_games("dt10 on 10 × 10", 5000, "within 10%", weights="dt10", height=10, games=2000)
    yield estimate_lines("dt10 on 10 × 10", 5000, "agrees with the games", weights="dt10", height=10)
    for seed in range(10):
        settings = create_bot_settings(glassbead.tetris("tune", seed=seed).weights)
        yield estimate_lines(
            f"Tuned with seed {seed}", target="a million", budget=1_500_000, seed=100, **settings
        )
    yield simulate_games("simple on 10 × 20", weights="simple", games=2000)
    for bot_name, published_lines in (("bcts", 31e6), ("dt10", 29e6), ("dellacherie", None)):
        yield estimate_lines(f"{bot_name} on 10 × 20", published_lines, weights=bot_name, budget=6_000_000)
    label = "glassbead's weights with no look-ahead"
    yield estimate_lines(label, look_ahead=1, budget=6_000_000, seed=HOLDOUT_SEED)
    yield from evaluate_incremental_bots()
    yield reproduce_default_bot()


def estimate_lines(label, published_lines=None, target="", **settings):
    result = glassbead.tetris("rate", **settings)
    lower_bound, upper_bound = result.interval
    label = f"{label}, estimated (95% interval {lower_bound:,.0f} to {upper_bound:,.0f})"
    return create_lines_row(label, result.lines, published_lines, target)


def simulate_games(label, published_lines=None, target="", **settings):
    line_counts = glassbead.tetris("play", **settings).lines
    standard_error = statistics.stdev(line_counts) / len(line_counts) ** 0.5
    label = f"{label}, {len(line_counts):,} games (standard error {standard_error:.3g})"
    return create_lines_row(label, statistics.mean(line_counts), published_lines, target)


def create_lines_row(label, mean_lines, published_lines, target):
    baseline_name = "published" if published_lines else ""
    return Measurement(label, "Python", mean_lines, "lines", baseline_name, published_lines, True, target)


def create_bot_settings(weights):
    return {"features": list(weights), "weight": weights, "look_ahead": 1}


def evaluate_incremental_bots():
    for feature_count in range(1, len(INCREMENTAL_FEATURES) + 1):
        names = INCREMENTAL_FEATURES[:feature_count]
        weights = glassbead.tetris(
            "tune", features=names, budget=2_000_000, generations=15, practice_height=20, awkward=1
        ).weights
        label = f"The ladder up to {names[-1]}, tuned"
        yield estimate_lines(label, budget=1_000_000, **create_bot_settings(weights))


def reproduce_default_bot():
    tokens = shlex.split(DEFAULT_BOT_TUNING_FLAGS)
    settings = {
        flag[2:].replace("-", "_"): value for flag, value in zip(tokens[::2], tokens[1::2], strict=True)
    }
    weights = glassbead.tetris("tune", **settings).weights
    match_count = sum(weights[name] == weight for name, weight in PRESETS["glassbead"].weights.items())
    label = f"Weights of glassbead that tune {DEFAULT_BOT_TUNING_FLAGS} finds again"
    return Measurement(label, "Python", match_count, "of 9", target="9")
