"""Build the bot that the settings describe: a preset or a file, with overrides and a custom feature."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.features import CUSTOM_FEATURE_NAME, FEATURES, CustomFeature
from glassbead.engines.tetris.presets import PRESETS
from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.models.base import load_model
from glassbead.models.tetris import MAX_ABS_WEIGHT, TetrisBot
from glassbead.serialization.archive import Archive, translate_load_errors
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.tetris.settings import TetrisSettings

FEATURE_ALIASES = {"hole_depth": "overhang", "max_height": "greatest_height", "lines_cleared": "lines"}
# An added feature's default weight is positive for these, and negative for all others.
POSITIVE_FEATURES = ("lines", "eroded_cells", "diversity")
MAX_QUOTED_SOURCE_LENGTH = 2000


class ValidatedFeature:
    """Wraps the user's function, and raises InputError if it fails. It can be pickled if the function can."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, board: list[list[int]]) -> float:
        try:
            value = self.function(board)
        except (Exception, SystemExit) as error:
            format_error = getattr(self.function, "format_exception", repr)
            raise InputError(f"feature(board) raised an exception. {format_error(error)}") from error
        is_scalar = hasattr(value, "__float__") and not getattr(value, "ndim", 0)
        if is_scalar and abs(value) <= MAX_ABS_WEIGHT:
            return float(value)
        raise InputError(
            f"feature(board) must return a number of magnitude at most {MAX_ABS_WEIGHT:,.0f}; got {value!r:.80}."
        )


def load_custom_feature(
    settings: TetrisSettings, inputs: TaskInputs, accept_code_file: bool
) -> tuple[str, ValidatedFeature | None]:
    """Return the custom feature's source ("" if it has none) and function (None if there is no feature)."""
    if (function := inputs.objects.get("code")) is not None:
        if not callable(function):
            raise InputError(f"code must be a function of the board or a file path; got {function!r:.80}.")
        return "", ValidatedFeature(function)
    if accept_code_file and (file := inputs.get_file("code")):
        from glassbead.inputs.decode import decode_file

        source, file_name = decode_file(file), file.name
    elif settings.own_feature.strip():
        source, file_name = settings.own_feature, "your feature"
    else:
        return "", None
    from glassbead.inputs.user_code import UserFunction

    return source, ValidatedFeature(UserFunction(source, "feature", file_name))


def build_bot(
    settings: TetrisSettings, file: File | None, custom_feature: CustomFeature | None, accept_code_file: bool
) -> Bot:
    """Apply the overrides in `settings` to the bot in `file`, or to the preset if `file` is None.

    A weight named "own" with no `custom_feature` is an error if the user can supply the code, either from
    the model file or, with `accept_code_file`, from a code file. Otherwise that weight is dropped.
    """
    base_model = read_bot_file(file) if file else TetrisBot(PRESETS[settings.weights])
    base_bot = base_model.bot
    overrides = dict(map(_parse_named_weight, settings.weight))
    names = [
        *(map(parse_feature_name, settings.features) if settings.features else base_bot.weights),
        *overrides,
    ]
    if custom_feature:
        names.append(CUSTOM_FEATURE_NAME)
    elif CUSTOM_FEATURE_NAME in names:
        if base_model.feature_source:
            raise _create_untrusted_source_error(base_model.feature_source)
        if accept_code_file:
            raise InputError(
                f"The feature {CUSTOM_FEATURE_NAME!r} requires Python code that defines feature(board). "
                "Pass it with --code FILE."
            )
        names = [name for name in names if name != CUSTOM_FEATURE_NAME]
    if not names:
        raise InputError(
            f"The bot needs at least one usable feature; got features={list(settings.features)}.",
            {"Use the bot's own": {"features": (), "weight": ()}},
        )
    # Half the mean absolute weight, to one significant digit.
    default_magnitude = float(f"{base_bot.weight_norm / len(base_bot.weights) / 2 or 1:.1g}")
    explicit_weights = base_model.weights | overrides
    weights = {
        name: explicit_weights.get(
            name, default_magnitude if name in POSITIVE_FEATURES else -default_magnitude
        )
        for name in names
    }
    lookahead_width = settings.look_ahead or base_bot.lookahead_width
    return replace(base_bot, weights=weights, lookahead_width=lookahead_width, custom_feature=custom_feature)


def read_bot_file(file: File) -> TetrisBot:
    """Read a model file, or JSON that maps features to weights at its top level or under "weights"."""
    if file.data.startswith(b"PK") or file.name.lower().endswith(".npz"):
        model = load_model(file.data, file.name)
        if not isinstance(model, TetrisBot):
            raise InputError(
                f"{file.name} has a model of kind {model.to_archive().kind!r}, not a Tetris bot."
            )
        return model
    try:
        document = json.loads(file.data)
        weight_items = document.get("weights", document).items()
    except (ValueError, AttributeError, RecursionError) as error:
        cause = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f'{file.name} is not a bot{cause}. Use a model file, or JSON such as {{"holes": -4}}.'
        ) from error
    default_bot = Bot(dict(_parse_named_weight(f"{name}={weight}") for name, weight in weight_items))
    header = {
        "weights": default_bot.weights,
        "look_ahead": document.get("look_ahead", default_bot.lookahead_width),
        "headroom": document.get("headroom", default_bot.lookahead_headroom),
        "source": "",
    }
    with translate_load_errors(file.name):
        return TetrisBot.from_archive(Archive(TetrisBot.kind, header))


def parse_feature_name(text: str) -> str:
    """Return the canonical feature name for `text`, ignoring case and the choice of word separator."""
    name = re.sub(r"[\s_-]+", "_", text.strip(" ,").lower())
    name = FEATURE_ALIASES.get(name, name)
    if name not in FEATURES and name != CUSTOM_FEATURE_NAME:
        raise InputError(f"Unknown feature {text[:80]!r}. The features are: {', '.join(FEATURES)}.")
    return name


def parse_weight(text: str) -> float | None:
    """Return the number in `text`, or None if it is malformed or its magnitude exceeds MAX_ABS_WEIGHT."""
    try:
        weight = float(text.replace("−", "-"))
    except ValueError:
        return None
    return weight if abs(weight) <= MAX_ABS_WEIGHT else None


def _parse_named_weight(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    weight = parse_weight(value)
    if weight is None:
        raise InputError(
            f"A weight must have the form holes=-4.5, with a magnitude of at most {MAX_ABS_WEIGHT:,.0f}; "
            f"got {text[:80]!r}."
        )
    return parse_feature_name(name), weight


def _create_untrusted_source_error(source: str) -> InputError:
    is_fully_quoted = len(source) <= MAX_QUOTED_SOURCE_LENGTH
    return InputError(
        "The bot's file contains a feature written in Python, which is never executed automatically. "
        f"To use it, pass it as your own feature:\n\n{source[:MAX_QUOTED_SOURCE_LENGTH]}",
        {"Run this code": {"own_feature": source}} if is_fully_quoted else None,
    )
