"""Loads a game from its source, from a Gymnasium id or from a Python object."""

import linecache
import re
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from importlib import import_module
from typing import Any

from glassbead.errors import InputError
from glassbead.inputs.games.environment import GameEnvironment
from glassbead.inputs.games.gymnasium_spaces import is_gymnasium_environment
from glassbead.inputs.games.python_runner import PythonRunner
from glassbead.inputs.games.runner import CONTRACT_HELP
from glassbead.inputs.games.source import GameSource
from glassbead.inputs.user_code import UserFunction
from glassbead.inputs.user_javascript import JAVASCRIPT_EXTENSIONS

GYMNASIUM_PREFIX = "gymnasium:"
DEFAULT_TIMEOUT_SECONDS = 10.0
PYTHON_PATTERN = re.compile(
    r"^[ \t]*(?:def \w+\(|class \w+(?:\(.*\))?:|from \S+ import |import [\w.]+(?: as \w+)?\r?$)", re.MULTILINE
)


def load_game_source(
    text: str,
    filename: str = "your code",
    directory: str = "",
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
) -> GameEnvironment:
    """Load the `Game` in `text`. Its language is that of the extension of `filename`, or else is detected."""
    source, lowercase_name = GameSource(filename, text), filename.lower()
    if lowercase_name.endswith(JAVASCRIPT_EXTENSIONS) or not (
        lowercase_name.endswith(".py") or PYTHON_PATTERN.search(text)
    ):
        from glassbead.inputs.games.javascript_runner import JavaScriptRunner

        return GameEnvironment(partial(JavaScriptRunner, source, directory, timeout_seconds))
    shared_class: Callable[[], Any] | None = None

    def create_game() -> Any:
        """Execute the module again, since a game may keep its state in globals. Gymnasium's never do."""
        nonlocal shared_class
        game_class = shared_class or UserFunction(text, "Game", filename, directory).function
        game = game_class()
        shared_class = game_class if is_gymnasium_environment(game) else None
        return game

    return GameEnvironment(partial(PythonRunner, create_game, source, timeout_seconds))


def load_game_object(game: Any, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS) -> GameEnvironment:
    """Load "gymnasium:ID", a class or a function that returns a game, or a game, which is copied."""
    if isinstance(game, str):
        create_game, source = partial(_make_gymnasium_environment, game), GameSource(game)
    elif isinstance(game, type) or (callable(game) and not hasattr(game, "step")):
        create_game, source = partial(game), _find_source(game)
    elif hasattr(game, "step"):
        create_game, source = partial(_copy_game, game), _find_source(getattr(game, "unwrapped", game))
    else:
        raise InputError(
            f"game is a {type(game).__name__}; expected a path, a game, its class or a Gymnasium environment. "
            f"{CONTRACT_HELP}"
        )
    return GameEnvironment(partial(PythonRunner, create_game, source, timeout_seconds))


def _make_gymnasium_environment(reference: str) -> Any:
    try:
        gymnasium = import_module("gymnasium")
    except ImportError:
        raise InputError(f"{reference} needs Gymnasium. Install it: pip install gymnasium") from None
    try:
        return gymnasium.make(reference.removeprefix(GYMNASIUM_PREFIX), disable_env_checker=True)
    except (gymnasium.error.Error, ImportError, ValueError) as error:
        raise InputError(f"{reference:.100} could not be created. {error}") from error


def _copy_game(game: Any) -> Any:
    try:
        return deepcopy(game)
    except Exception as error:
        raise InputError(
            f"Training needs several instances, and this {type(game).__name__} cannot be copied ({error}). "
            "Pass its class, or a function that creates one."
        ) from error


def _find_source(game: Any) -> GameSource:
    code = getattr(getattr(game, "step", game), "__code__", None)
    if code is None:
        return GameSource("the game")
    return GameSource(code.co_filename, "".join(linecache.getlines(code.co_filename)))
