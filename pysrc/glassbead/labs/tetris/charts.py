"""The charts of the Rate and Tune tabs. Only the page imports this module."""

import math
from collections.abc import Sequence

import numpy as np

from glassbead.engines.tetris.board import WIDTH, Array, decode_columns
from glassbead.engines.tetris.splitting_estimator import SplittingEstimator
from glassbead.engines.tetris.tuning import WeightTuner, normalise_weights
from glassbead.formatting import format_number
from glassbead.labs.tetris.report import get_feature_label
from glassbead.views import Axis, Chart, Scene, View
from glassbead.views.marks import Label, Line, Mark, Points, Polygon, Rectangles, Segments

THUMBNAIL_COUNT = 8
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def build_estimator_views(estimator: SplittingEstimator) -> list[View]:
    """Return a sample of the first ensemble's boards, and the tail distribution of filled cells."""
    ensemble = estimator.ensembles[0]
    cell_counts, probabilities = estimator.compute_tail_probabilities()
    bins = ensemble.assign_bins()
    indices = bins.argsort(kind="stable")[np.linspace(0, len(bins) - 1, THUMBNAIL_COUNT).astype(int)]
    thumbnails = _build_thumbnails(
        ensemble.boards[:, indices],
        ensemble.height,
        [_format_probability(probabilities[bins[index]]) for index in indices],
        alt="Boards from nearly empty to nearly lost, each with how rarely play gets that full.",
        note="Some of the boards in play, and the chance of one so full.",
    )
    chart = Chart(
        [Line(cell_counts, probabilities), Points(cell_counts, probabilities, size=5)],
        Axis("At least this many filled cells", 0, WIDTH * ensemble.height),
        Axis("Chance", high=2, log=True),
        aspect=3.2,
        alt=f"The chance falls steadily as the board fills, to {probabilities[-1]:.0e} at {cell_counts[-1]} cells.",
    )
    return [thumbnails, chart]


def build_candidate_thumbnails(tuner: WeightTuner) -> Scene:
    evaluation = tuner.evaluation
    return _build_thumbnails(
        evaluation.boards[:, :THUMBNAIL_COUNT, 0],
        tuner.config.height,
        [f"{line_count:,}" for line_count in evaluation.line_counts[:THUMBNAIL_COUNT, 0]],
        alt="Small boards, each played by one candidate.",
        note="A few candidates at practice, and their lines so far.",
    )


def build_population_chart(tuner: WeightTuner) -> Chart:
    """Return a strip plot of the candidates' normalised weights, with one row per feature."""
    names = tuner.config.feature_names
    weights = normalise_weights(tuner.history[-1][0] if tuner.done else tuner.evaluation.weights)
    best_weights = tuner.compute_best_weights()
    rows = np.arange(len(names))[::-1]
    jittered_rows = rows + np.linspace(-0.25, 0.25, len(weights))[:, None]
    marks: list[Mark] = [
        Segments(0, -0.5, 0, len(names) - 0.5, width=1, colour="muted"),
        Points(weights.ravel(), jittered_rows.ravel(), size=4, alpha=0.45, label="Candidates"),
    ]
    if tuner.history:
        x = list(best_weights.values())
        marks.append(Points(x, rows, size=11, shape="diamond", colour="orange", label="The best few"))
    axis_limit = min(100, max(50, 150 / len(names)))
    return Chart(
        marks,
        Axis("Weight (sizes add up to 100)", -axis_limit, axis_limit),
        Axis("", -0.5, len(names) - 0.5, categories=[get_feature_label(name) for name in reversed(names)]),
        aspect=1.25,
        title="The swarm",
        span=7,
        alt="The weights of every candidate, by feature. The best few average "
        + ", ".join(f"{get_feature_label(name)} {weight}" for name, weight in best_weights.items()),
    )


def build_score_chart(tuner: WeightTuner) -> Chart:
    """Return the median and the interquartile range of the scores, by generation."""
    lower_quartiles = tuner.compute_score_quantiles(0.25)
    medians = tuner.compute_score_quantiles(0.5)
    upper_quartiles = tuner.compute_score_quantiles(0.75)
    generations = np.arange(1, len(medians) + 1)
    band = Polygon(
        np.r_[generations, generations[::-1]],
        np.r_[lower_quartiles, upper_quartiles[::-1]],
        alpha=0.2,
        label="Middle half",
    )
    return Chart(
        [band, Line(generations, medians, label="Median")] if len(generations) else [],
        Axis("Generation", 0, tuner.config.generation_count),
        Axis("Lines a practice game", 0, None if upper_quartiles.any() else 1),
        aspect=1.0,
        title="The score",
        span=5,
        alt=f"Lines a practice game by generation: the median is {format_number(medians[-1:].sum())} now.",
    )


def _build_thumbnails(boards: Array, height: int, captions: Sequence[str], alt: str, note: str) -> Scene:
    """Draw `boards` in one row that has space for THUMBNAIL_COUNT boards."""
    stride = WIDTH + 2
    board_indices, y, columns = decode_columns(boards[1:-1], height).nonzero()
    x = columns + board_indices * stride
    left_edges = np.arange(boards.shape[1]) * stride
    marks: list[Mark] = [
        Rectangles(left_edges, 0, left_edges + WIDTH, height, colour="wash"),
        Rectangles(x, y, x + 1, y + 1, alpha=0.85),
    ]
    marks += [
        Label(index * stride + WIDTH / 2, height + 2.4, caption, size=11, colour="muted")
        for index, caption in enumerate(captions)
    ]
    return Scene(marks, (-1, height + 4.5, THUMBNAIL_COUNT * stride - 1, -0.5), alt=alt, note=note)


def _format_probability(probability: float) -> str:
    """Format `probability` to fit under a thumbnail: as a percentage, or as a power of 10."""
    if probability >= 0.005:
        return f"{probability:.0%}"
    return "10" + str(round(math.log10(probability))).translate(SUPERSCRIPTS)
