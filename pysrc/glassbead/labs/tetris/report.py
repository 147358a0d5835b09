"""The text and tables that describe features and bots."""

import math
from collections.abc import Mapping

from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.features import CUSTOM_FEATURE_NAME
from glassbead.engines.tetris.presets import PRESETS
from glassbead.formatting import format_count
from glassbead.labs.tetris.bot_estimates import ESTIMATED_LINES
from glassbead.tasks.tetris.base import BotTask
from glassbead.tasks.tetris.formatting import format_estimate
from glassbead.views import Paragraph, TableView

#: The published mean lines per game on 10 × 20.
PUBLISHED_LINES = {"dt20": 51_000_000, "dt10": 29_000_000, "bcts": 31_000_000}
CITATIONS = {
    "dt20": "Gabillon, Ghavamzadeh and Scherrer, 2013",
    "dt10": "Gabillon, Ghavamzadeh and Scherrer, 2013",
    "bcts": "Thiery and Scherrer, 2009",
    "dellacherie": "Pierre Dellacherie, 2003",
}
RECORD_SENTENCE = f"The published record is {format_estimate(max(PUBLISHED_LINES.values()))}."
LOOKAHEAD_CAVEAT = "weighs the seven pieces that might come next, which the published bots do not"

FEATURE_LABELS = {CUSTOM_FEATURE_NAME: "Your own", "lines": "Lines cleared"}
FEATURE_DESCRIPTIONS = {
    "lines": "Rows that the move clears.",
    "greatest_height": "The height of the tallest column.",
    "summed_height": "The heights of all ten columns, added up.",
    "holes": "Empty cells with a filled cell somewhere above.",
    "overhang": "Filled cells with a hole somewhere below. The papers call it hole depth.",
    "transitions": "Edges where solid meets gap, across or down: the length of the outline.",
    "bends": "Right-angled bends in the outline between solid and gap.",
    "landing_height": "How high the middle of the piece comes to rest.",
    "eroded_cells": "Rows cleared, times the piece's own cells that go with them.",
    "row_transitions": "Changes between solid and gap along the rows. The walls are solid.",
    "column_transitions": "Changes between solid and gap down the columns. The floor is solid.",
    "wells": "Shafts one cell wide. A well that is three deep counts 1 + 2 + 3.",
    "rows_with_holes": "Rows that hold at least one hole.",
    "diversity": "How many of the steps −2, −1, 0, 1 and 2 occur between neighbouring columns.",
    CUSTOM_FEATURE_NAME: "What your function returns.",
}


def get_feature_label(feature_name: str) -> str:
    return FEATURE_LABELS.get(feature_name) or feature_name.replace("_", " ").capitalize()


def get_bot_name(task: BotTask) -> str:
    """Return the selected preset's name if the task's bot equals that preset; otherwise "your bot"."""
    preset = PRESETS[task.settings.weights]
    is_preset = task.bot.weights == preset.weights and task.bot.lookahead_width == preset.lookahead_width
    return task.settings.weights if is_preset else "your bot"


def get_method_summary(bot: Bot, search_label: str = "") -> tuple[str, str, str]:
    """Return the labels of the model, the cost and the search."""
    lookahead_text = ", and looking ahead when the stack is high" if bot.lookahead_width > 1 else ""
    model_label = f"A weighted sum of {format_count(len(bot.weights), 'feature')}"
    return model_label, "How soon the game is lost", search_label or f"Trying every drop{lookahead_text}"


def build_benchmark_paragraph(bot_name: str) -> Paragraph:
    """Compare the bot's estimated lines per game with the published figures."""
    if bot_name not in ESTIMATED_LINES:
        return Paragraph(f"Rate your bot to estimate how long its games last. {RECORD_SENTENCE}")
    estimate = format_estimate(ESTIMATED_LINES[bot_name])
    text = f"On the full board, {bot_name} clears an estimated {estimate} lines a game"
    if bot_name == "glassbead":
        return Paragraph(f"{text}. {RECORD_SENTENCE} But glassbead {LOOKAHEAD_CAVEAT}.")
    if bot_name == "simple":
        return Paragraph(f"{text}: it sees no holes, and soon buries itself. {RECORD_SENTENCE}")
    if bot_name in PUBLISHED_LINES:
        text += f"; the published mean is {format_estimate(PUBLISHED_LINES[bot_name])}"
    return Paragraph(f"{text}. By {CITATIONS[bot_name]}.")


def build_benchmark_table(selected_name: str, is_selectable: bool) -> TableView:
    rows = [
        (name, format_estimate(lines), format_estimate(PUBLISHED_LINES.get(name, math.nan)))
        for name, lines in ESTIMATED_LINES.items()
    ]
    citations = " ".join(f"{name}: {citation}." for name, citation in CITATIONS.items())
    return TableView(
        ("Bot", "Estimated lines", "Published"),
        rows,
        title="The bots",
        note=f"Mean lines a game on 10 × 20. The glassbead bot {LOOKAHEAD_CAVEAT}. {citations}",
        highlighted_rows=[index for index, name in enumerate(ESTIMATED_LINES) if name == selected_name],
        actions=[f"bot:{name}" for name in ESTIMATED_LINES] if is_selectable else (),
    )


def build_weights_table(weights: Mapping[str, float]) -> TableView:
    return TableView(("Feature", "Weight"), list(weights.items()))
