"""A small model of every kind, and of every combination of templates that a kind can select."""

from functools import cache, partial
from pathlib import Path

import glassbead
from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.features import FEATURES
from glassbead.models.base import load_model
from glassbead.models.learner import METHOD_NAMES
from glassbead.models.tetris import TetrisBot
from glassbead.serialization.archive import unpack_archive
from glassbead.serialization.registry import MODEL_LOADERS
from tests.models import write_cases
from tests.models.learner_support import generate_blobs, train_ticket_model
from tests.models.synthetic_tickets import INPUT_COLUMNS, generate_tickets

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "samples"
#: Text that would end a comment, a string or a line, or that looks like a directive or a JSDoc type.
UNSAFE_TEXTS = [
    "a */ b",
    'say "hi"\nnow',
    "__proto__",
    "x[0] // @value",
    "/** @type {any} */ (x) `${y}`\u2028",
]


def train_unsafe_classifier(model):
    columns = {
        text: [float(row % (index + 3)) for row in range(60)] for index, text in enumerate(UNSAFE_TEXTS)
    }
    columns["label"] = [UNSAFE_TEXTS[row % 5] for row in range(60)]
    return glassbead.classify(columns, y="label", model=model, rounds=8).trained


def train_nested_classifier():
    records = [{"user": {"age": 20 + row, "pro": row % 3 == 0}, "churned": row > 20} for row in range(40)]
    return glassbead.classify(records, y="churned", model="linear").trained


def train_grouped_forecast():
    rows = [
        {"t": time, "shop": shop, "sales": time % 4} for shop in UNSAFE_TEXTS[:3] for time in range(1, 20)
    ]
    return glassbead.forecast(rows, y="sales", time="t", by="shop", horizon=2).trained


MODEL_FACTORIES = {
    **{
        f"{method}_{target}": partial(train_ticket_model, method, target, round_count=6)
        for method in METHOD_NAMES
        for target in ("label", "amount")
    },
    **{
        f"{method}_column_{index}": partial(train_ticket_model, method, inputs=[column], round_count=3)
        for method in ("tree", "boosting", "linear")
        for index, column in enumerate(INPUT_COLUMNS[:4])
    },
    "blobs": lambda: glassbead.classify(generate_blobs(), model="linear").trained,
    "unsafe_tree": partial(train_unsafe_classifier, "tree"),
    "nested": train_nested_classifier,
    "least_squares": lambda: (
        glassbead.fit(generate_tickets(100), y="amount", x=INPUT_COLUMNS[:3], model="linear").trained
    ),
    "line": lambda: glassbead.fit().trained,
    "formula": lambda: glassbead.fit(formula="as_ * age^type + pi").trained,
    "parameters": lambda: (
        glassbead.minimise(lambda x, mode: x, {"x": (0.0, 1.0), "mode": ["a", "b"]}, budget=5).trained
    ),
    "forecast": lambda: glassbead.forecast().trained,
    "grouped_forecast": train_grouped_forecast,
    "distribution": lambda: glassbead.chance({"outcome": UNSAFE_TEXTS, "weight": [1, 2, 3, 4, 5]}).trained,
    "write": partial(write_cases.train_model, "markup"),
    "maze": lambda: glassbead.maze().trained,
    "continuous_agent": lambda: glassbead.agent(example="puck.py", steps=1, episode_steps=20).trained,
    "one_hot_agent": lambda: glassbead.agent("train", "gymnasium:Blackjack-v1", steps=1).trained,
    "lander": lambda: glassbead.load("lander"),
    "tetris": lambda: glassbead.load("tetris"),
    **{f"tetris_{name}": partial(TetrisBot, Bot({name: -1.0})) for name in FEATURES},
    # Files that earlier releases saved, which hold no score. A new stored kind joins the tests by its sample.
    **{
        f"sample_{path.stem.replace('-', '_')}": partial(load_model, path.read_bytes())
        for path in sorted(SAMPLE_DIRECTORY.glob("*.npz"))
        if unpack_archive(path.read_bytes()).kind in MODEL_LOADERS
    },
}


@cache
def get_model(name):
    return MODEL_FACTORIES[name]()
