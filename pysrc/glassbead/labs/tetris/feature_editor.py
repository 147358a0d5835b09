"""The controls that toggle features, edit weights and select a predefined bot."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glassbead.engines.tetris.features import INCREMENTAL_FEATURES, PUBLISHED_FEATURES
from glassbead.labs.base import Event
from glassbead.labs.tetris.bot_estimates import INCREMENTAL_BOT_LINES
from glassbead.labs.tetris.report import build_benchmark_table, get_bot_name, get_feature_label
from glassbead.tasks.tetris.base import BotTask
from glassbead.tasks.tetris.bot_loader import parse_weight
from glassbead.tasks.tetris.formatting import format_estimate
from glassbead.views import Button, ButtonRow, Changes, FormField, Group, InputForm, TableView, View

CUSTOM_FEATURE_TEMPLATE = '''\
def feature(board):
    """Filled cells in the two middle columns. A board is rows of 0 and 1, top row first."""
    return sum(row[4] + row[5] for row in board)
'''


class IncrementalBot(NamedTuple):
    """A bot that was tuned on a prefix of INCREMENTAL_FEATURES.

    `motivation` describes the failure mode that the prefix's last feature addresses.
    """

    motivation: str
    weights: Sequence[float]


INCREMENTAL_BOTS = (
    IncrementalBot("A bot needs something to want.", (100.0,)),
    IncrementalBot("Few moves clear a line, so it built towers.", (65.63, -34.37)),
    IncrementalBot("It saw only the tallest column.", (-38.99, -46.35, -14.66)),
    IncrementalBot("Height counted a hole only as one more cell.", (-12.71, -44.22, -28.29, 14.78)),
    IncrementalBot("Burying a hole deeper cost nothing.", (22.39, -48.39, -15.41, -13.58, -0.22)),
    IncrementalBot(
        "It left spikes and shafts that few pieces fit.", (-12.09, -12.0, -7.52, -17.57, -21.3, -29.52)
    ),
    IncrementalBot(
        "A staircase looked as good as one step.", (-7.52, -15.74, -5.75, -24.52, -19.12, -25.93, 1.42)
    ),
)


def build_feature_toggles(task: BotTask) -> list[View]:
    def build_buttons(names: Sequence[str]) -> list[Button]:
        return [
            Button(get_feature_label(name), f"switch:{name}", pressed=name in task.bot.weights)
            for name in names
        ]

    incremental_buttons = build_buttons(INCREMENTAL_FEATURES)
    if not task.custom_feature:
        incremental_buttons.append(Button("Write your own", changes={"own_feature": CUSTOM_FEATURE_TEMPLATE}))
    return [
        ButtonRow(incremental_buttons, title="Features of the ladder"),
        ButtonRow(build_buttons(PUBLISHED_FEATURES), title="Features of the published bots"),
    ]


def build_feature_editor(task: BotTask) -> list[View]:
    """Return the toggles, a field for each weight, and the tables of predefined bots."""
    weights = task.bot.weights
    fields = [FormField(get_feature_label(name), f"{weight:.12g}") for name, weight in weights.items()]
    indices = range(len(INCREMENTAL_BOTS))
    incremental_table = TableView(
        ("Add", "The weakness that it mends", "Estimated lines"),
        [
            (get_feature_label(name), bot.motivation, format_estimate(INCREMENTAL_BOT_LINES[name]))
            for name, bot in zip(INCREMENTAL_FEATURES, INCREMENTAL_BOTS, strict=True)
        ],
        title="The ladder",
        note="Press a rung for a bot tuned on the features up to it. "
        "Holes and overhang gain nothing here: the leap comes once the outline counts too.",
        highlighted_rows=[index for index in indices if tuple(weights) == INCREMENTAL_FEATURES[: index + 1]],
        actions=[f"rung:{index}" for index in indices],
    )
    return [
        Group([*build_feature_toggles(task), InputForm("weights", fields, title="Weights")]),
        incremental_table,
        build_benchmark_table(get_bot_name(task), is_selectable=not task.inputs.get_file()),
    ]


def handle_editor_event(task: BotTask, event: Event) -> Changes | None:
    """Return the changes to the settings for an event from the feature editor."""
    weights = dict(task.bot.weights)
    if event.kind == "entry":
        for name in weights:
            if (weight := parse_weight(event.values.get(get_feature_label(name), ""))) is not None:
                weights[name] = weight
        return {"weight": _format_weights(weights)}
    if event.kind != "action":
        return None
    action, _, argument = event.name.partition(":")
    if action == "bot":
        return {"weights": argument, "features": (), "weight": (), "look_ahead": None}
    if action == "rung":
        bot = INCREMENTAL_BOTS[int(argument)]
        return create_bot_settings(dict(zip(INCREMENTAL_FEATURES, bot.weights, strict=False)))
    if action == "switch":
        added_names = [] if argument in weights else [argument]
        weights.pop(argument, None)
        if weights or added_names:  # the last feature cannot be disabled
            return {
                "features": [*weights, *added_names],
                "weight": _format_weights(weights) if task.settings.weight else (),
            }
    return None


def create_bot_settings(weights: Mapping[str, float], lookahead_width: int = 1) -> Changes:
    """Return the changes to the settings that select a bot with exactly these `weights`."""
    return {"features": list(weights), "weight": _format_weights(weights), "look_ahead": lookahead_width}


def _format_weights(weights: Mapping[str, float]) -> list[str]:
    return [f"{name}={weight:.12g}" for name, weight in weights.items()]
