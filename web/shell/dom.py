"""Helpers for the DOM and other browser APIs."""

import asyncio

import js
from jsffi import create_proxy, to_js

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine
    from typing import Any

OBJECT_URL_LIFETIME_SECONDS = 60
_dom_document = js.document


def get_element(element_id: str) -> Any:
    return _dom_document.getElementById(element_id)


def create_element(tag_name: str) -> Any:
    return _dom_document.createElement(tag_name)


def query_all(root: Any, selector: str) -> list[Any]:
    nodes = root.querySelectorAll(selector)
    return [nodes.item(index) for index in range(nodes.length)]


def to_list(js_array: Any) -> list[Any]:
    return [js_array[index] for index in range(js_array.length)]


def add_listener(target: Any, event_types: str, handler: Callable[[Any], object]) -> None:
    """Call `handler` for each of the space-separated `event_types`."""
    for event_type in event_types.split():
        target.addEventListener(event_type, create_proxy(handler))


def set_text(element: Any, text: str) -> None:
    if element.textContent != text:
        element.textContent = text


def create_options(**values: Any) -> Any:
    """Return a JavaScript object with these properties."""
    return to_js(values)


def call_method(target: Any, path: str, *arguments: Any) -> Any:
    """Call the method at `path`, such as "sessionStorage.getItem". Raise OSError if it throws."""
    error_message, result = to_list(js.glassbead.tryCall(target, path, *arguments))
    if error_message:
        raise OSError(error_message)
    return result


def create_blob(content: Any) -> Any:
    return js.Blob.new(js.Array.of(content))


def exceeds_size(blob: Any, max_bytes: float) -> bool:
    """Return whether `blob` is larger than `max_bytes`. Its `size` is not read, since it may exceed 32 bits."""
    return bool(blob.slice(max_bytes, max_bytes + 1).size)


def download_blob(file_name: str, blob: Any) -> None:
    anchor = create_element("a")
    anchor.href = js.URL.createObjectURL(blob)
    anchor.download = file_name
    anchor.click()
    Timer(lambda: js.URL.revokeObjectURL(anchor.href)).start(OBJECT_URL_LIFETIME_SECONDS)


def run_in_background(coroutine: Coroutine[Any, Any, object]) -> None:
    """Start `coroutine` as a task. If it raises, the exception is shown as a warning."""

    async def report_errors() -> None:
        try:
            await coroutine
        except Exception as error:
            show_warning("The operation failed: " + format_error(error))

    asyncio.create_task(report_errors())  # noqa: RUF006


def format_error(error: Exception) -> str:
    """Return the text of `error`. The `args` of a JavaScript error are the object, its name and its message."""
    return ": ".join([argument for argument in error.args if argument and isinstance(argument, str)])


def show_warning(text: str) -> None:
    """Show a problem that concerns the whole app rather than one lab. An empty `text` hides the warning."""
    get_element("warning").hidden = not text
    set_text(get_element("warning-text"), text)


def announce_text(text: str) -> None:
    """Have screen readers speak `text`."""
    get_element("announcer").textContent = text


class Timer:
    """A restartable one-shot timer."""

    def __init__(self, callback: Callable[[], object]) -> None:
        self._callback = callback
        self._timeout_id = 0
        self._deadline_ms = 0.0

    def is_pending(self) -> bool:
        return bool(self._timeout_id)

    def start(self, delay_seconds: float) -> None:
        """Schedule the callback after `delay_seconds`, unless it is already scheduled for an earlier time."""
        deadline_ms = js.performance.now() + delay_seconds * 1000
        if not self._timeout_id or deadline_ms < self._deadline_ms:
            self.cancel()
            self._timeout_id = js.setTimeout(self._handle_timeout, delay_seconds * 1000)
            self._deadline_ms = deadline_ms

    def cancel(self) -> None:
        js.clearTimeout(self._timeout_id)
        self._timeout_id = 0

    def _handle_timeout(self, *_: Any) -> None:
        self._timeout_id = 0
        self._callback()
