"""The home page. The build writes its HTML; this module draws each lab's thumbnail on its card."""

import json

import js

from shell.components.canvas_renderer import clear_colour_cache
from shell.components.figure import FigureElement
from shell.dom import add_listener, get_element, query_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_THUMBNAIL_HEIGHT = 140


class HomePage:
    def __init__(self) -> None:
        self._thumbnails: list[FigureElement] = []
        add_listener(js.window, "resize", self._draw_thumbnails)
        add_listener(js.matchMedia("(prefers-color-scheme: dark)"), "change", self._draw_thumbnails)

    async def render(self) -> None:
        if not self._thumbnails:
            views = json.loads(await js.glassbead.fetchText("thumbnails.json"))
            for element in query_all(get_element("home"), "[data-thumbnail]"):
                if view := views.get(element.dataset.thumbnail):
                    thumbnail = FigureElement(element, MAX_THUMBNAIL_HEIGHT)
                    thumbnail.set_view(view)
                    self._thumbnails.append(thumbnail)
        self._draw_thumbnails()

    def _draw_thumbnails(self, *_: Any) -> None:
        clear_colour_cache()
        for thumbnail in self._thumbnails:
            thumbnail.measure_width()
            thumbnail.draw_figure()
