"""A function compiled from the user's Python source, with error messages that quote the user's line."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache
from types import ModuleType
from typing import Any

from glassbead.errors import InputError

MAX_SOURCE_LENGTH = 1_000_000  # characters
USER_MODULE_NAME = "glassbead_user_code"


class UserFunction:
    """The function `name` in `source`. The constructor executes the module, but does not call the function.

    It is pickled as its source, so it can be sent to other processes and machines. As with
    `python FILE`, the source can import the modules in `directory`.
    """

    def __init__(self, source: str, name: str, filename: str = "your code", directory: str = "") -> None:
        self.source = source
        self.name = name
        self.filename = filename
        self.directory = directory
        self.function = self._load_function()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_function, (self.source, self.name, self.filename, self.directory)

    def __deepcopy__(self, memo: Any) -> UserFunction:
        return self

    def format_exception(self, error: BaseException) -> str:
        """Format an exception that the function raised, with its innermost line in `source`."""
        return format_exception(error, self.filename, self.source)

    def _load_function(self) -> Callable[..., Any]:
        check_source_length(self.source, self.filename)
        if self.directory and self.directory not in sys.path:
            sys.path.insert(0, self.directory)
        module = ModuleType(USER_MODULE_NAME)
        module.__file__ = os.path.join(self.directory, self.filename)
        sys.modules[USER_MODULE_NAME] = module  # `dataclass` looks up the module of its class.
        namespace = vars(module)
        try:
            exec(compile(self.source, self.filename, "exec", dont_inherit=True), namespace)
        except (Exception, SystemExit) as error:
            raise InputError(f"The code could not be loaded. {self.format_exception(error)}") from error
        function: Callable[..., Any] | None = namespace.get(self.name)
        if not callable(function):
            defined_names = [
                name
                for name, value in namespace.items()
                if getattr(value, "__module__", "") == USER_MODULE_NAME
            ]
            hint = f" It defines {', '.join(defined_names[:10])}: rename one." if defined_names else ""
            raise InputError(f"There is no function called {self.name} in {self.filename}.{hint}")
        return function


@lru_cache(maxsize=4)
def _unpickle_function(source: str, name: str, filename: str, directory: str) -> UserFunction:
    """Cached, so that a worker executes the module once, however often it receives the function."""
    return UserFunction(source, name, filename, directory)


def format_exception(error: BaseException, filename: str, source: str | None = None) -> str:
    """Return the type and message of `error`, and the innermost line of its traceback in `filename`."""
    line_number, message = 0, str(error)
    if isinstance(error, SyntaxError) and error.filename == filename:
        line_number, message = error.lineno or 0, error.msg
    traceback = error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == filename:
            line_number = traceback.tb_lineno
        traceback = traceback.tb_next
    summary = f"{type(error).__name__}: {message[:500]}".removesuffix(": ")
    if source is None:
        import linecache

        source = "".join(linecache.getlines(filename))
    return format_error_location(summary, line_number, filename, source)


def format_error_location(summary: str, line_number: int, filename: str, source: str) -> str:
    """Return `summary` followed by that line of `source`, or alone if `line_number` is 0."""
    if not line_number:
        return summary
    lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    line = lines[line_number - 1].strip()[:200] if line_number <= len(lines) else ""
    return f"{summary}, at line {line_number} of {filename}" + (f":\n    {line}" if line else "")


def check_source_length(source: str, filename: str) -> None:
    if len(source) > MAX_SOURCE_LENGTH:
        raise InputError(f"{filename} has {len(source):,} characters; the limit is {MAX_SOURCE_LENGTH:,}.")
