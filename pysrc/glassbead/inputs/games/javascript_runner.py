"""Runs JavaScript games, a batch to each round trip: in Node, or in the page's sandbox."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glassbead.errors import InputError
from glassbead.inputs.games.runner import (
    CONTRACT_HELP,
    GameDescription,
    GameRunner,
    GameTimeoutError,
    make_call_error,
)
from glassbead.inputs.games.source import GameSource
from glassbead.inputs.user_javascript import JavaScriptModule

ADAPTER_PATH = Path(__file__).with_suffix(".js")
CANVAS_RECORDER_PATH = ADAPTER_PATH.with_name("canvas_recorder.js")
DEFAULT_EXPORT_NAME = "defaultExport"
NAMED_EXPORT = re.compile(
    r"^[ \t]*export\s+(?:default\s+(?:class|function)\s+(?!extends\b)(\w+)|\{[^}]*?(\w+)\s+as\s+(?:Game|default)\b)",
    re.MULTILINE,
)
DEFAULT_EXPORT = re.compile(r"^([ \t]*)export[ \t]+default\b", re.MULTILINE)
CLASS_DECLARATION = re.compile(r"^(?:export )?class (\w+)", re.MULTILINE)


class JavaScriptRunner(GameRunner):
    """Each instance has its own copy of the module, so a game may keep its state in top-level variables."""

    def __init__(self, source: GameSource, directory: str, timeout_seconds: float) -> None:
        self.source = source
        if match := NAMED_EXPORT.search(source.text):
            text, export_name = source.text, match[1] or match[2]
        else:
            export_name = DEFAULT_EXPORT_NAME
            text = DEFAULT_EXPORT.sub(rf"\1const {export_name} =", source.text, count=1)
        recorder, adapter = (
            path.read_text(encoding="utf-8") for path in (CANVAS_RECORDER_PATH, ADAPTER_PATH)
        )
        self._module = JavaScriptModule(
            text,
            ["Game", export_name, "module"],
            source.filename,
            directory,
            adapter=f"({adapter})({recorder})",
            timeout_seconds=timeout_seconds,
        )
        self._created_indices = {0}
        try:
            self.description = self._describe_game()
        except BaseException:
            self.close()
            raise

    def reset_games(self, indices: Sequence[int], seeds: Sequence[int]) -> list[Any]:
        for index, seed in zip(indices, seeds, strict=True):
            if index not in self._created_indices:
                self._call_games("Game", "seedRandom", [[seed]])
                self._module.load_copy()
                self._call_games("Game", "createGame", [[index]])
                self._created_indices.add(index)
        return self._call_games("reset", "resetGame", list(zip(indices, seeds, strict=True)))

    def step_games(self, indices: Sequence[int], actions: Sequence[Any], repeat_count: int) -> list[Any]:
        calls = [(index, action, repeat_count) for index, action in zip(indices, actions, strict=True)]
        return self._call_games("step", "stepGame", calls)

    def draw_game(self, index: int) -> Any:
        return self._call_games("draw", "drawGame", [[index]])[0]

    def close(self) -> None:
        self._module.close()

    def _describe_game(self) -> GameDescription:
        members = self._call_games("Game", "createGame", [[0]])[0]
        if members is None:
            class_names = CLASS_DECLARATION.findall(self.source.text)
            fix = (
                f"Rename the class {class_names[-1]} to Game."
                if class_names
                else "Write export class Game { … }."
            )
            raise InputError(f"There is no class or function called Game in {self.source.filename}. {fix}")
        if members["missingMethods"]:
            raise InputError(f"The game has no {members['missingMethods'][0]} method. {CONTRACT_HELP}")
        return GameDescription(*map(members.get, ("actions", "hasDraw", "width", "height", "fps")))

    def _call_games(self, function_name: str, method_name: str, calls: Sequence[Sequence[Any]]) -> list[Any]:
        """Call the adapter's `method_name`. An error is reported against the game's `function_name`."""
        results = self._module.call_batch(method_name, calls)
        for call, (_, message) in zip(calls, results, strict=True):
            if message and self._module.is_closed:
                advice = " It may be in an endless loop." if "timeout" in message else ""
                raise GameTimeoutError(f"The game's {function_name}() did not return. {message}{advice}")
            if message:
                raise make_call_error(function_name, call[1:2] if function_name == "step" else (), message)
        return [result.value for result in results]
