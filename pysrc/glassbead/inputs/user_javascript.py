"""A module loaded from the user's JavaScript source, with error messages that quote the user's line.

It runs in a persistent Node process; or, in the page, in the sandboxed worker's own engine.
"""

import json
import math
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from glassbead.errors import InputError
from glassbead.inputs.user_code import check_source_length, format_error_location

JAVASCRIPT_EXTENSIONS = (".js", ".mjs", ".cjs")
RUNTIME_PATH = Path(__file__).with_suffix(".js")
REPLY_MARKER = b"\x1eglassbead:"  # It separates replies from what the user's code prints.
IDENTITY_ADAPTER = "(exports) => exports"


class CallResult(NamedTuple):
    """The return value as JSON types, with NaN and infinities; or None and a non-empty `error_message`."""

    value: Any
    error_message: str


class JavaScriptModule:
    """An ES or CommonJS module, whose state persists between calls. The constructor executes it.

    What it prints goes to `sys.stdout`. An instance serves one thread, and must be closed.

    Args:
        names: The top-level names to take from the module, exported or not. A missing one is undefined.
        adapter: The source of a JavaScript function that maps an object of those names to the object
            whose methods are called. It can hold state, such as instances of the user's class.
        directory: The base of the module's imports. The page has no imports.
        timeout_seconds: The limit for each batch, in Node. After a timeout or an exit, the next call
            loads the module again.
    """

    def __init__(
        self,
        source: str,
        names: Sequence[str],
        filename: str = "your code",
        directory: str = "",
        *,
        adapter: str = IDENTITY_ADAPTER,
        timeout_seconds: float | None = None,
    ) -> None:
        check_source_length(source, filename)
        self.source = source
        self.filename = filename
        path = os.path.abspath(os.path.join(directory, filename))
        self._load_request = {"source": source, "names": list(names), "adapter": f"({adapter})", "path": path}
        self._timeout_seconds = timeout_seconds
        self._engine: _NodeEngine | _SandboxEngine | None = None
        self._copy_count = 0
        self._load_module()

    @property
    def is_closed(self) -> bool:
        """Whether the module's state is gone, after `close`, a timeout or an exit."""
        return self._engine is None

    def load_copy(self) -> None:
        """Execute the module again, and pass its exports to the adapter's `receiveCopy` method."""
        self._copy_count += 1
        self._send_load_request(self._load_request | {"copyNumber": self._copy_count})

    def call_batch(self, name: str, argument_lists: Sequence[Sequence[Any]]) -> list[CallResult]:
        """Call the method `name` once for each list of JSON arguments, in order, in one round trip."""
        if self._engine is None:
            self._load_module()
        request = {"name": name, "calls": argument_lists}
        return self._send_request(request, len(argument_lists), self._timeout_seconds)

    def call_method(self, name: str, *arguments: Any) -> Any:
        """Return the result of one call, or raise InputError."""
        value, error_message = self.call_batch(name, [arguments])[0]
        if error_message:
            raise InputError(error_message)
        return value

    def close(self) -> None:
        """Kill the Node process, even in mid-call. Another thread may call this."""
        engine, self._engine = self._engine, None
        if engine:
            engine.close()

    def __deepcopy__(self, memo: Any) -> JavaScriptModule:
        return self

    def _load_module(self) -> None:
        self._engine = _SandboxEngine() if sys.platform == "emscripten" else _NodeEngine()
        self._send_load_request(self._load_request)

    def _send_load_request(self, request: dict[str, Any]) -> None:
        if error_message := self._send_request(request, 1, None)[0].error_message:
            self.close()
            raise InputError(f"The code could not be loaded. {error_message}")

    def _send_request(
        self, request: dict[str, Any], call_count: int, timeout_seconds: float | None
    ) -> list[CallResult]:
        assert self._engine is not None
        try:
            replies = json.loads(self._engine.send_request(json.dumps(request), timeout_seconds))
        except ChildProcessError as error:
            self.close()
            return [CallResult(None, str(error))] * call_count
        except KeyboardInterrupt:  # The unread reply would answer the next request.
            self.close()
            raise
        return [
            CallResult(
                None, format_error_location(reply["error"][:500], reply["line"], self.filename, self.source)
            )
            if "error" in reply
            else CallResult(reply.get("value"), "")
            for reply in replies
        ]


class _SandboxEngine:
    def __init__(self) -> None:
        from pyodide.code import run_js
        from pyodide.ffi import create_proxy

        self._output: list[str] = []
        self._print = create_proxy(self._output.append)
        self._handler = run_js(RUNTIME_PATH.read_text(encoding="utf-8")).createHandler(self._print)

    def send_request(self, text: str, timeout_seconds: float | None) -> str:
        """Output is written after the call, when Pyodide's own stream can reach the native console again."""
        reply = str(self._handler(text))
        if self._output:
            sys.stdout.write("".join(self._output))
            self._output.clear()
        return reply

    def close(self) -> None:
        self._print.destroy()


class _NodeEngine:
    def __init__(self) -> None:
        from subprocess import PIPE
        from threading import Event

        from glassbead.inputs.child_process import start_process

        self._deadline = math.inf
        self._has_timed_out = self._has_timer_thread = False
        self._closed_event = Event()
        script = RUNTIME_PATH.read_text(encoding="utf-8") + ".serveRequests()"
        try:
            self._process = start_process(["node", "--eval", script], stdin=PIPE, stdout=PIPE)
        except OSError as error:
            raise InputError(
                f"JavaScript needs Node.js 26 or later on PATH, and node could not start: {error.strerror}. "
                "Install it from nodejs.org, or open the file in the page."
            ) from error

    def send_request(self, text: str, timeout_seconds: float | None) -> bytes:
        """Return the reply, or raise ChildProcessError if Node ends without one."""
        process = self._process
        assert process.stdin is not None and process.stdout is not None
        if timeout_seconds is not None:
            self._start_deadline(timeout_seconds)
        try:
            with suppress(BrokenPipeError, ValueError):  # ValueError: another thread has closed the pipes.
                process.stdin.write(text.encode() + b"\n")
                process.stdin.flush()
                for line in process.stdout:
                    output, marker, reply = line.partition(REPLY_MARKER)
                    if output:
                        sys.stdout.write(output.decode(errors="replace"))
                    if marker and reply.endswith(b"\n"):
                        return reply
        finally:
            self._deadline = math.inf
        if self._has_timed_out:
            raise ChildProcessError(f"It exceeded the timeout of {timeout_seconds:g} seconds.")
        raise ChildProcessError(f"Node exited with status {process.wait()} during the call.")

    def _start_deadline(self, timeout_seconds: float) -> None:
        """One thread serves every request, since starting one takes longer than a short call."""
        self._deadline = monotonic() + timeout_seconds
        if not self._has_timer_thread:
            from threading import Thread

            self._has_timer_thread = True
            Thread(target=self._enforce_deadlines, args=[timeout_seconds], daemon=True).start()

    def _enforce_deadlines(self, timeout_seconds: float) -> None:
        while (remaining_seconds := self._deadline - monotonic()) > 0:
            if self._closed_event.wait(min(remaining_seconds, timeout_seconds)):
                return
        self._has_timed_out = True
        self._kill_process()

    def _kill_process(self) -> None:
        from glassbead.inputs.child_process import kill_process

        kill_process(self._process)

    def close(self) -> None:
        self._closed_event.set()
        self._kill_process()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
