"""Classify's settings, and their mapping to hyperparameters."""

import re
from dataclasses import dataclass

from glassbead.errors import InputError
from glassbead.model_selection.dataset import Hyperparameters
from glassbead.tasks.settings import define_setting, get_controls
from glassbead.tasks.supervised import SupervisedSettings

EXAMPLE_TITLES = {
    "requests": "Merge requests",
    "circles": "Circles",
    "xor": "XOR",
    "spirals": "Spirals",
    "penguins": "Penguins",
    "paint": "Paint your own",
}
MODEL_TITLES = {
    "auto": "Auto: compare all four",
    "linear": "Linear",
    "tree": "Tree",
    "boosting": "Boosting",
    "network": "Network",
}
MAX_HIDDEN_LAYERS, MAX_LAYER_SIZE = 6, 256
EXAMPLE_LAYER_SIZES = (12, 12)


@dataclass(frozen=True, kw_only=True)
class ClassifySettings(SupervisedSettings):
    example: str = define_setting(
        "requests",
        "Example",
        "What to learn when no file is given.",
        choices=EXAMPLE_TITLES,
        widget="tabs",
        when={"file": [False]},
    )
    model: str = define_setting(
        "auto",
        "Model",
        "What kind of model to learn. Auto compares them by cross-validation.",
        choices=MODEL_TITLES,
        primary=True,
    )
    y: str = define_setting(
        "",
        "Predict",
        "The column of labels. By default, the last that suits.",
        primary=True,
        file_specific=True,
    )
    x: tuple[str, ...] = define_setting(
        (), "From", "The columns to learn from. By default, all but identifiers.", file_specific=True
    )
    across: str = define_setting(
        "",
        "Across",
        "The column that runs across the picture.",
        primary=True,
        live=True,
        interface="page",
        file_specific=True,
    )
    up: str = define_setting(
        "",
        "Up",
        "The column that runs up the picture.",
        primary=True,
        live=True,
        interface="page",
        file_specific=True,
    )
    layers: str = define_setting(
        "",
        "Layers",
        "The neurons in each hidden layer, such as 8, 4. By default 32, 16; in the examples 12, 12.",
        primary=True,
        when={"model": ["network"]},
    )
    activation: str = define_setting(
        "relu",
        "Bend",
        "How each neuron bends its sum.",
        choices={"relu": "ReLU", "tanh": "tanh"},
        when={"model": ["network"]},
    )
    depth: int | None = define_setting(
        None,
        "Depth",
        "The most questions from a tree's root to a leaf. By default 16, and 12 for boosting.",
        minimum=1,
        maximum=30,
        when={"model": ["tree", "boosting"]},
    )
    rate: float | None = define_setting(
        None,
        "Learning rate",
        "How far each round moves. By default about 0.1 for boosting and 0.005 for a network.",
        minimum=1e-5,
        maximum=1,
        when={"model": ["boosting", "network"]},
    )
    penalty: float | None = define_setting(
        None,
        "Penalty",
        "How hard weights are pulled toward zero. By default, held-out rows decide.",
        minimum=1e-6,
        maximum=1e6,
        when={"model": ["linear"]},
    )
    rounds: int | None = define_setting(
        None,
        "Rounds",
        "Take this many steps, splits, trees or rounds, even if it overfits. By default it stops by itself.",
        minimum=1,
        maximum=5000,
        when={"model": ["linear", "tree", "boosting", "network"]},
    )
    balance: bool = define_setting(
        False,
        "Balance the classes",
        "Treat rare classes as if they were common: it finds more of them, with more false alarms.",
    )
    brush: int = define_setting(
        0,
        "Brush",
        "What a touch does: paint that class, or -1 to place a new point, or -2 to erase.",
        minimum=-2,
        maximum=2,
        widget="hidden",
        live=True,
        interface="page",
    )
    points: str = define_setting(
        "",
        "Painted points",
        "x,y,class for each point, parted by semicolons.",
        widget="hidden",
        interface="page",
        private=True,
    )


def reject_inapplicable_settings(settings: ClassifySettings) -> None:
    """Raise InputError for a non-default setting that the model ignores. The page hides those instead."""
    for name, control in get_controls(ClassifySettings).items():
        applicable_models = control.when.get("model", [settings.model])
        value = getattr(settings, name)
        if settings.model not in applicable_models and value != control.default:
            raise InputError(
                f"The {settings.model} model has no setting for {name}; got {name}={value!r}. "
                "Remove it, or choose another model.",
                {f"Use {model}": {"model": model} for model in applicable_models},
            )


def build_hyperparameters(settings: ClassifySettings, is_example: bool) -> Hyperparameters:
    """Return the hyperparameters. A setting that does not apply to `settings.model` has no effect."""
    is_auto, is_network = settings.model == "auto", settings.model == "network"
    layer_sizes = _parse_layer_sizes(settings.layers) if is_network else ()
    return Hyperparameters(
        round_count=None if is_auto else settings.rounds,
        max_depth=None if is_auto else settings.depth,
        learning_rate=None if is_auto else settings.rate,
        hidden_layer_sizes=layer_sizes
        or (EXAMPLE_LAYER_SIZES if is_example else Hyperparameters.hidden_layer_sizes),
        activation=settings.activation if is_network else Hyperparameters.activation,
        l2_penalty=settings.penalty if settings.model == "linear" else None,
        balance_classes=settings.balance,
        random_start=is_example,
    )


def _parse_layer_sizes(text: str) -> tuple[int, ...]:
    tokens = [token for token in re.split(r"[\s,;x×()\[\]]+|(?<=\d)-(?=\d)", text) if token]
    is_valid = all(re.fullmatch("[0-9]{1,3}", token) and 0 < int(token) <= MAX_LAYER_SIZE for token in tokens)
    if len(tokens) > MAX_HIDDEN_LAYERS or not is_valid:
        raise InputError(
            f"Layers must be at most {MAX_HIDDEN_LAYERS} integers from 1 to {MAX_LAYER_SIZE}, such as 8, 4; "
            f"got {text[:60]!r}."
        )
    return tuple(map(int, tokens))
