"""The progress bar of an encoder's download, and the list of encoders on the "Your work" page."""

import json

import js

from shell.components.markup import escape_html, render_tag
from shell.dom import add_listener, get_element, run_in_background, set_text, show_warning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class EncoderDownloads:
    def __init__(self) -> None:
        add_listener(js.window, "lazyassetprogress", self._render_progress)
        add_listener(get_element("download-encoders"), "click", lambda _: run_in_background(_download_all()))
        run_in_background(_render_list())

    def _render_progress(self, event: Any) -> None:
        progress = json.loads(event.detail)
        get_element("encoder-progress").hidden = not progress["total"]
        if not progress["total"]:
            run_in_background(_render_list())
            return
        titles = " and the ".join(progress["titles"]).lower().replace("gpu", "GPU")
        text = f"Downloading the {titles} ({_format_size(progress['total'])}). This happens once."
        set_text(get_element("encoder-progress-text"), text)
        get_element("encoder-progress-bar").value = progress["loaded"] / progress["total"]


def _format_size(byte_count: int) -> str:
    return f"{byte_count / 1e6:.0f} MB"


async def _render_list() -> None:
    groups = json.loads(await js.glassbead.lazyAssets.describeGroups())
    items = []
    for group in groups:
        state = "on this device" if group["isCached"] else "not on this device yet"
        text = f"{group['title']}, {_format_size(group['size'])}: {state}"
        items.append(render_tag("li", escape_html(text)))
    get_element("encoders").innerHTML = "".join(items)
    get_element("download-encoders").disabled = all(group["isCached"] for group in groups)


async def _download_all() -> None:
    show_warning("")
    try:
        await js.glassbead.lazyAssets.loadAll()
    except Exception:
        show_warning("The encoders could not be downloaded. Check the connection, and try again.")
