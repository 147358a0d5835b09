"""An objective function in JavaScript: `cost` takes one object, and `space` holds the ranges."""

import re
from functools import lru_cache
from typing import Any

from glassbead.errors import InputError
from glassbead.inputs.objective_function_call import CallError
from glassbead.inputs.objective_function_ranges import parse_range_text
from glassbead.inputs.user_javascript import JavaScriptModule

ADAPTER = """({ cost, space }) => ({
  describe: () => ({ hasCost: typeof cost === "function", space }),
  cost: (parameters) => cost(parameters),
})"""
PYTHON_PATTERN = re.compile(r"^\s*def \w+\(|^from \S+ import ", re.MULTILINE)
JAVASCRIPT_PATTERN = re.compile(
    r"^\s*(export|const|let|var|(async )?function) |^module\.exports", re.MULTILINE
)
SPACE_EXAMPLE = 'export const space = { x: "0.0..1.5", n: "1..9", mode: ["fast", "small"] }'


def is_javascript(source: str) -> bool:
    return bool(JAVASCRIPT_PATTERN.search(source)) and not PYTHON_PATTERN.search(source)


class JavaScriptFunction:
    """Calls `cost` in `source`. Several threads may call it: each concurrent call has its own Node process."""

    def __init__(self, source: str, filename: str, directory: str, timeout_seconds: float) -> None:
        self.source = source
        self._arguments = source, filename, directory, timeout_seconds
        self._modules: list[JavaScriptModule] = []
        self._is_closed = False
        module = self._load_module()
        self._idle_modules = [module]
        description = module.call_method("describe")
        self._space = description.get("space") or {}
        if not description["hasCost"]:
            self.close()
            raise InputError(
                f"There is no function called cost in {filename}. Write `export function cost({{ x }})`."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_function, self._arguments

    def get_ranges(self) -> dict[str, Any]:
        """Return the module's `space` as Python ranges."""
        if not isinstance(self._space, dict):
            raise InputError(f"space must be an object, as in: {SPACE_EXAMPLE}")
        return {name: _convert_range(name, domain) for name, domain in self._space.items()}

    def __call__(self, /, **parameters: Any) -> Any:
        try:
            module = self._idle_modules.pop()
        except IndexError:
            module = self._load_module()
        try:
            if self._is_closed:  # by another thread, while the module was loading
                module.close()
                raise CallError("The search has ended.")
            value, error_message = module.call_batch("cost", [[parameters]])[0]
        finally:
            self._idle_modules.append(module)
        if error_message:
            raise CallError(error_message)
        if value is None:
            raise CallError("It returned undefined or null, which is not a number. Is a return missing?")
        if value != value:
            raise CallError(f"It returned NaN. cost takes one object: cost({{ {', '.join(parameters)} }}).")
        return value

    def close(self) -> None:
        self._is_closed = True
        for module in self._modules:
            module.close()

    def _load_module(self) -> JavaScriptModule:
        source, filename, directory, timeout_seconds = self._arguments
        module = JavaScriptModule(
            source, ["cost", "space"], filename, directory, adapter=ADAPTER, timeout_seconds=timeout_seconds
        )
        self._modules.append(module)
        return module


@lru_cache(maxsize=1)
def _unpickle_function(*arguments: Any) -> JavaScriptFunction:
    """Cached, so that a worker starts Node once, however often it receives the function."""
    return JavaScriptFunction(*arguments)


def _convert_range(name: str, domain: Any) -> Any:
    """JavaScript has no tuples, so an array of two numbers, with or without "log", is an interval."""
    if isinstance(domain, str):
        return parse_range_text(name, domain)
    if not isinstance(domain, list):
        raise InputError(f"space.{name} must be a string or an array, as in: {SPACE_EXAMPLE}")
    has_bounds = len(domain) >= 2 and all(type(bound) in (int, float) for bound in domain[:2])
    return tuple(domain) if has_bounds and domain[2:] in ([], ["log"]) else domain
