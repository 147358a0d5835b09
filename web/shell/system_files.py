"""Files that the operating system gives to the installed app. manifest.json declares their types."""

import js
from jsffi import create_proxy

from shell.dom import run_in_background, to_list
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from typing import Any

SHARE_URL = js.URL.new("share", js.document.baseURI)  # see web/share-target.js


def consume_launch_queue(open_files: Callable[[list[Any]], Awaitable[None]]) -> None:
    """Pass the files that the file manager launches the app with to `open_files`."""

    async def open_handles(handles: list[Any]) -> None:
        files = []
        for handle in handles:
            files.append(await handle.getFile())
        if files:
            await open_files(files)

    if not hasattr(js.window, "launchQueue"):
        return
    # Some releases of Chromium enqueue the launch again after a reload, which would duplicate the document.
    if all(entry.type != "reload" for entry in to_list(js.performance.getEntriesByType("navigation"))):
        consumer = create_proxy(lambda params: run_in_background(open_handles(to_list(params.files))))
        js.launchQueue.setConsumer(consumer)


async def take_shared_files() -> list[Any]:
    """Return the files of the latest share, and delete them from the cache. Raise RequestError if none."""
    files = []
    if hasattr(js.window, "caches"):
        cache_name = "glassbead-share " + SHARE_URL.pathname
        cache = await js.caches.open(cache_name)
        if to_list(await cache.keys()):
            response = await cache.match(SHARE_URL.href)
            files = to_list((await response.formData()).getAll("files"))
        await js.caches.delete(cache_name)
    if not files:
        raise RequestError(
            "The share held no table, text or photo that could be stored. Use Open your own file instead."
        )
    return files
