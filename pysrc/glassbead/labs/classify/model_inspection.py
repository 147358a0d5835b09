"""Views of a model's parameters: its weights, splits, latest tree or neurons."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from glassbead.engines.supervised.base import Array
from glassbead.engines.supervised.mlp import Network
from glassbead.engines.supervised.trees import Tree
from glassbead.formatting import format_count, format_list, format_number, format_percent, truncate_text
from glassbead.inputs.table import format_iso_dates
from glassbead.kernels.tree_rows import IN_SET, LESS_EQUAL_OR_MISSING
from glassbead.preprocessing.embeddings import EncoderTransformer
from glassbead.preprocessing.transformers import (
    CategoryTransformer,
    NumberTransformer,
    TextTransformer,
    Transformer,
)
from glassbead.views import BarList, Chart, Code, Scene, TableView, View
from glassbead.views.marks import (
    DecisionRegions,
    Heatmap,
    Label,
    Line,
    Mark,
    Rectangles,
    Segments,
    get_series_colour,
)

if TYPE_CHECKING:
    from glassbead.labs.classify.decision_boundary import DecisionBoundary
    from glassbead.models.learner import LearnerModel

MAX_WEIGHT_BARS, MAX_DRAWN_SPLITS, MAX_RULE_LINES, MAX_LISTED_LABELS = 10, 8, 120, 8
MAX_TILES_PER_ROW, MAX_TILES_PER_LAYER, MAX_DRAWN_CONNECTIONS = 16, 64, 40
DATE_PART_LABELS = {
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "hour": [f"{hour}:00" for hour in range(24)],
}


def build_weights_view(model: LearnerModel) -> View:
    """Return the largest weights of a linear model."""
    assert isinstance(model.estimator, Network)
    weights, classes, transformers = (
        model.estimator.layers[0][0],
        model.classes,
        model.preprocessor.transformers,
    )
    inputs = [(transformer, index) for transformer in transformers for index in range(transformer.width)]
    is_listed = [not isinstance(transformer, EncoderTransformer) for transformer, _ in inputs]
    weights, inputs = weights[is_listed], list(compress(inputs, is_listed))
    is_single_column = len(model.preprocessor.column_names) == 1
    has_numbers = any(isinstance(transformer, NumberTransformer) for transformer in transformers)
    note = "A number's weight is for one standard deviation more." if has_numbers else ""
    if names := model.embedded_column_names:
        note = (
            f"{note} The meaning of {format_list(names)} counts too, so similar words have an effect.".strip()
        )

    def format_input(input_index: int) -> str:
        return _format_input_name(*inputs[input_index], is_single_column)

    if len(classes) > 2:
        rows = []
        for label, class_weights in zip(classes[:30], weights.T, strict=False):
            top_indices = [
                index for index in np.argsort(-class_weights, kind="stable")[:4] if class_weights[index] > 0
            ]
            terms = [f"{format_input(index)} {class_weights[index]:+.1f}" for index in top_indices]
            rows.append([truncate_text(label), ", ".join(terms)])
        return TableView(
            ["Class", "What counts most toward it"], rows, title="The weights", note=note, span=12
        )
    indices = np.argsort(-abs(weights[:, 0]), kind="stable")[:MAX_WEIGHT_BARS]
    if len(weights) <= MAX_WEIGHT_BARS:
        indices = np.sort(indices)
    values = weights[indices, 0].tolist()
    return BarList(
        [format_input(index) for index in indices],
        values,
        [f"{value:+.2f}" for value in values],
        colours=[get_series_colour(value > 0) for value in values],
        title="The weights",
        note=f"Plus counts toward {truncate_text(classes[1])}, and minus toward {truncate_text(classes[0])}. {note}",
        span=12,
    )


def build_tree_diagram(model: LearnerModel) -> Scene:
    """Return the first splits of a decision tree. Each node is a stacked bar of its class probabilities."""
    assert isinstance(model.estimator, tuple)
    tree, split_features = model.estimator[0], model.preprocessor.get_split_features()
    probabilities = model.apply_inverse_link(tree.value)
    marks: list[Mark] = []
    leaf_heights: list[float] = []

    def draw_node(node: int, y: float) -> float:
        """Add the marks of a subtree, and return its root's x coordinate."""
        left_child = int(tree.left_child[node])
        if 0 < left_child < 2 * MAX_DRAWN_SPLITS:
            left_x, right_x = draw_node(left_child, y + 0.8), draw_node(left_child + 1, y + 0.8)
            x = (left_x + right_x) / 2
            is_latest_split = left_child == tree.node_count - 2
            start_x, end_x = [left_x, left_x, right_x], [right_x, left_x, right_x]
            end_y = [y + 0.55, y + 0.74, y + 0.74]
            marks.append(
                Segments(start_x, y + 0.55, end_x, end_y, colour="purple" if is_latest_split else "faint")
            )
            feature_name, condition = _describe_split(tree, node, *split_features[tree.feature[node]])
            title, subtitle = truncate_text(feature_name, 18), truncate_text(condition, 18)
        else:
            x = len(leaf_heights) + 0.5
            leaf_heights.append(y)
            title = truncate_text(model.classes[probabilities[node].argmax()], 10)
            subtitle = format_percent(probabilities[node].max()) + (" …" if left_child else "")
        edges = x - 0.4 + 0.8 * np.append(0, probabilities[node].cumsum())
        for index in np.flatnonzero(probabilities[node] > 0.02).tolist():
            marks.append(
                Rectangles(
                    edges[index], y - 0.06, edges[index + 1], y + 0.06, colour=get_series_colour(index)
                )
            )
        marks.append(Label(x, y + 0.21, title, height=0.17, bold=True))
        marks.append(Label(x, y + 0.4, subtitle, height=0.17, colour="muted"))
        return x

    draw_node(0, 0)
    split_count, margin = tree.node_count // 2, (MAX_DRAWN_SPLITS + 1.4 - len(leaf_heights)) / 2
    note = "Yes goes left, and no goes right. Each bar shows the classes that get that far."
    if split_count > MAX_DRAWN_SPLITS:
        note += f" These are the first {MAX_DRAWN_SPLITS} of {split_count} splits."
    return Scene(
        marks,
        (-margin, max(*leaf_heights, 1.6) + 0.6, len(leaf_heights) + margin, -0.2),
        title="The tree",
        alt=f"A decision tree with {format_count(split_count, 'split')}. It is also given as if and else.",
        note=note,
        span=12,
    )


def build_tree_rules(model: LearnerModel) -> Code:
    """Return a decision tree as pseudocode."""
    assert isinstance(model.estimator, tuple)
    tree, split_features = model.estimator[0], model.preprocessor.get_split_features()
    probabilities = model.apply_inverse_link(tree.value)

    def iterate_lines(node: int, indent: str, keyword: str = "if") -> Iterator[str]:
        left_child = int(tree.left_child[node])
        if not left_child:
            yield f"{indent}{model.classes[probabilities[node].argmax()]} ({format_percent(probabilities[node].max())})"
            return
        feature_name, condition = _describe_split(tree, node, *split_features[tree.feature[node]])
        yield f"{indent}{keyword} {feature_name} {condition}:"
        yield from iterate_lines(left_child, indent + "  ")
        if tree.left_child[left_child + 1]:
            yield from iterate_lines(left_child + 1, indent, "else if")
        else:
            yield f"{indent}else:"
            yield from iterate_lines(left_child + 1, indent + "  ")

    lines = list(iterate_lines(0, ""))
    if (omitted_count := len(lines) - MAX_RULE_LINES) > 0:
        lines[MAX_RULE_LINES:] = [
            f"… and {format_count(omitted_count, 'more line')}, which the exported code has."
        ]
    return Code("\n".join(lines), title="The tree as if and else")


def build_latest_tree_chart(model: LearnerModel, boundary: DecisionBoundary) -> Chart:
    """Return the contribution of a forest's last tree over the slice."""
    assert isinstance(model.estimator, tuple)
    features = boundary.grid.get_features(model.preprocessor)
    scores = replace(model, estimator=model.estimator[-1:]).compute_scores(features)
    probabilities = model.apply_inverse_link(2 * scores / (abs(scores).max() or 1))
    return Chart(
        [DecisionRegions(probabilities.reshape(*boundary.grid.shape, -1), boundary.extent)],
        x=boundary.x_axis.build_axis(),
        y=boundary.y_axis.build_axis(),
        aspect=1.8,
        title=f"Tree {len(model.estimator) - 1:,} alone",
        alt="The regions that the newest tree nudges toward each class.",
        note="Each tree nudges a few boxes toward a class. The model is the sum of them all.",
        span=12,
    )


def build_neuron_diagram(model: LearnerModel, boundary: DecisionBoundary) -> Scene:
    """Return each hidden neuron's activation over the slice, and the largest weights between layers."""
    network, grid = model.estimator, boundary.thumbnail_grid
    assert isinstance(network, Network)
    inputs = model.preprocessor.build_matrix(grid.get_features(model.preprocessor)).to_dense()
    hidden_sizes = network.sizes[1:-1]
    tiles_per_row = min(max(8, *hidden_sizes), MAX_TILES_PER_ROW)
    marks: list[Mark] = []
    top, previous_centres = 0.0, np.zeros(0)
    for layer_index, activations in enumerate(network.forward(inputs)[1:-1]):
        normalised = activations / np.maximum(abs(activations).max(axis=0), 1e-9)
        tiles = normalised.T[:MAX_TILES_PER_LAYER].reshape(-1, *grid.shape)
        is_single_row = len(tiles) <= tiles_per_row
        for start in range(0, len(tiles), tiles_per_row):
            row_tiles = tiles[start : start + tiles_per_row]
            left_edges = (tiles_per_row - len(row_tiles)) / 2 + np.arange(len(row_tiles))
            if len(previous_centres) and is_single_row:
                weights = network.layers[layer_index][0]
                marks += _build_connection_marks(weights, previous_centres, top + 0.9, left_edges + 0.5, top)
            marks += _build_tile_marks(row_tiles, left_edges, top)
            top -= 1
        previous_centres = left_edges + 0.5 if is_single_row else np.zeros(0)
        top -= 0.9
    note = (
        "Each tile is one neuron over the same slice, purple where it fires. The first layer, on top, draws "
        "straight edges; later ones combine them. Dashed links count against."
    )
    if max(hidden_sizes) > MAX_TILES_PER_LAYER:
        note += f" The first {MAX_TILES_PER_LAYER} of a layer are shown."
    return Scene(
        marks,
        (0, top + 0.85, tiles_per_row, 0.05),
        title="What each neuron sees",
        alt=f"A small picture for each neuron in hidden layers of {', '.join(map(str, hidden_sizes))}.",
        note=note,
        span=12,
    )


def _build_tile_marks(tiles: Array, left_edges: Array, top: float) -> list[Mark]:
    """Return a row of tiles as one heat map, and their borders."""
    inset = 1 / (tiles.shape[1] + 2)
    tiles = np.sign(tiles) * np.sqrt(abs(tiles))  # makes small activations visible
    image = np.hstack(list(np.pad(tiles, ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)))
    extent = left_edges[0], top - 1, left_edges[-1] + 1, top
    border_x = (left_edges[:, None] + [inset, 1 - inset, 1 - inset, inset, inset, np.nan]).ravel()
    border_y = np.tile(top - np.array([inset, inset, 1 - inset, 1 - inset, inset, np.nan]), len(left_edges))
    return [
        Heatmap(image, extent, negative_colour="yellow", limits=(-1, 1), smooth=False, colour="purple"),
        Line(border_x, border_y, width=1, colour="faint"),
    ]


def _build_connection_marks(
    weights: Array, source_x: Array, source_y: float, target_x: Array, target_y: float
) -> list[Mark]:
    """Return a segment for each of the largest weights. Negative weights are dashed."""
    largest = np.argsort(-abs(weights), axis=None)[:MAX_DRAWN_CONNECTIONS]
    sources, targets = np.unravel_index(largest, weights.shape)
    is_negative = weights[sources, targets] < 0
    return [
        Segments(
            source_x[sources[mask]],
            source_y,
            target_x[targets[mask]],
            target_y,
            1,
            is_dashed,
            colour="muted",
            alpha=0.5,
        )
        for mask, is_dashed in ((~is_negative, False), (is_negative, True))
    ]


def _format_input_name(transformer: Transformer, index: int, is_single_column: bool) -> str:
    """Return the name of input `index` in range(transformer.width)."""
    column_name = truncate_text(transformer.column_name, 24)
    if transformer.has_missing and index == transformer.width - 1:
        return f"{column_name} is a gap"
    if isinstance(transformer, TextTransformer):
        prefix = "" if is_single_column else f"{column_name} has "
        return f"{prefix}“{truncate_text(transformer.vocabulary[index], 20)}”"
    if isinstance(transformer, NumberTransformer):
        return column_name
    if isinstance(transformer, CategoryTransformer):
        return f"{column_name}: {truncate_text(transformer.labels[index], 20)}"
    return f"{column_name}: {DATE_PART_LABELS[transformer.feature_type][index]}"


def _describe_split(tree: Tree, node: int, transformer: Transformer, token: str) -> tuple[str, str]:
    """Return the name of a node's feature, and the condition for its left child."""
    name, threshold = transformer.feature_name, float(tree.threshold[node])
    if token:
        return name, f"lacks “{token}”"
    if isinstance(transformer, CategoryTransformer):
        categories = tree.get_categories(node) if tree.split_type[node] == IN_SET else [int(threshold)]
        *labels, last_label = ([*transformer.labels, "a gap"][index] for index in categories)
        if len(labels) >= MAX_LISTED_LABELS:
            labels, last_label = (
                labels[: MAX_LISTED_LABELS - 1],
                f"{len(categories) - MAX_LISTED_LABELS + 1} others",
            )
        return name, f"is {', '.join(labels)} or {last_label}" if labels else f"is {last_label}"
    if threshold == -math.inf:
        return name, "is a gap"
    if not isinstance(transformer, NumberTransformer):
        threshold_text = DATE_PART_LABELS[transformer.feature_type][int(threshold)]
    elif transformer.feature_type == "date":
        threshold_text = format_iso_dates(np.array([threshold]))[0]
    else:
        digits = 4 + max(0, int(math.log10(abs(threshold) / transformer.scale + 1)))
        threshold_text = format_number(threshold, digits)
    is_missing_left = transformer.has_missing and tree.split_type[node] == LESS_EQUAL_OR_MISSING
    return name, f"≤ {threshold_text} or a gap" if is_missing_left else f"≤ {threshold_text}"
