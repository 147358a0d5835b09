"""A figure in the page: its title, canvas, legend and note."""

import js

from shell.components import markup
from shell.components.canvas_renderer import CanvasRenderer, get_colour
from shell.components.markup import render_tag
from shell.dom import create_element, create_options, run_in_background, set_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEYBOARD_HINTS = {  # by interaction mode
    "click": " Arrow keys move a cross-hair, and Enter presses there.",
    "drag": " Arrow keys move a cross-hair. Enter presses there; Space picks up, and puts down.",
    "turn": " Arrow keys turn it.",
}
EXPORT_PIXEL_RATIO = 2
EXPORT_PADDING = 16


class FigureElement:
    """A `max_height` of 0 derives the limit from the height of the window."""

    def __init__(self, element: Any, max_height: float = 0) -> None:
        plot_content = render_tag("canvas", role="img") + render_tag("i", class_="cross-hair")
        element.innerHTML = (
            render_tag("h2", class_="title")
            + render_tag("div", plot_content, class_="plot")
            + render_tag("ul", class_="legend")
            + render_tag("p", class_="note")
        )
        self.element = element
        self.title, self.plot, self.legend, self.note = [element.children.item(index) for index in range(4)]
        self.canvas = self.plot.firstChild
        self.renderer = CanvasRenderer(self.canvas)
        self.view: Any = None
        #: The decoded images, by their PNG data in base 64.
        self.images: dict[str, Any] = {}
        self.available_width = 0
        self._max_height = max_height
        self._rendered_properties: Any = None
        self._is_decoding = False

    def set_view(self, view: Any) -> None:
        self.view = view
        properties = (view["title"], view["note"], view["legend"], view["touch"])
        if properties != self._rendered_properties:
            self._rendered_properties = properties
            set_text(self.title, view["title"])
            set_text(self.note, view["note"])
            self.title.hidden = not view["title"]
            self.legend.innerHTML = markup.render_legend(view["legend"])
            self.canvas.className = markup.sanitise_identifier(view["touch"])
            if view["touch"]:
                self.canvas.tabIndex = 0
            else:
                self.canvas.removeAttribute("tabindex")
        self.canvas.setAttribute("aria-label", view["alt"] + KEYBOARD_HINTS.get(view["touch"], ""))

    def measure_width(self) -> bool:
        """Update `available_width`, and return whether it has changed."""
        previous_width, self.available_width = self.available_width, self.element.clientWidth
        return bool(previous_width != self.available_width)

    def draw_figure(self) -> None:
        if not self.available_width or self._is_decoding:
            return
        encoded_images = [stroke[1] for stroke in self.view["strokes"] if stroke[0] == "image"]
        if all(png in self.images for png in encoded_images):
            self._draw_view(self.view)
        else:
            self._is_decoding = True
            run_in_background(self._decode_and_draw(self.view, encoded_images))

    def _draw_view(self, view: Any) -> None:
        max_height = self._max_height or max(300, min(640, js.innerHeight * 0.6))
        self.renderer.draw_figure(view, self.images, self.available_width, max_height)

    async def _decode_and_draw(self, view: Any, encoded_images: list[str]) -> None:
        images = {png: self.images.get(png) or js.Image.new() for png in encoded_images}
        try:
            for png, image in images.items():
                if png not in self.images:
                    image.src = "data:image/png;base64," + png
            for image in images.values():
                await image.decode()
        finally:
            self._is_decoding = False
        self.images = images
        self._draw_view(view)
        if view is not self.view:
            self.draw_figure()


def compose_figures(figures: list[FigureElement]) -> Any:
    """Return a canvas with `figures` arranged as in the page, including their titles and legends."""
    rects = [figure.element.getBoundingClientRect() for figure in figures]
    left = min(rect.left for rect in rects) - EXPORT_PADDING
    top = min(rect.top for rect in rects) - EXPORT_PADDING
    scale = EXPORT_PIXEL_RATIO
    canvas = create_element("canvas")
    canvas.width = scale * (max(rect.right for rect in rects) + EXPORT_PADDING - left)
    canvas.height = scale * (max(rect.bottom for rect in rects) + EXPORT_PADDING - top)
    context = canvas.getContext("2d", create_options(alpha=False))
    context.fillStyle = get_colour("paper")
    context.fillRect(0, 0, canvas.width, canvas.height)
    context.setTransform(scale, 0, 0, scale, -scale * left, -scale * top)
    context.textBaseline = "middle"
    for figure in figures:
        renderer = CanvasRenderer(create_element("canvas"), EXPORT_PIXEL_RATIO)
        renderer.axis_margin = figure.renderer.axis_margin
        renderer.draw_figure(figure.view, figure.images, figure.available_width, figure.renderer.height)
        rect = figure.canvas.getBoundingClientRect()
        context.drawImage(renderer.canvas, rect.left, rect.top, rect.width, rect.height)
        _draw_element_text(context, figure.title, 0)
        _draw_legend(context, figure)
    return canvas


def _draw_element_text(context: Any, element: Any, indent: float) -> None:
    rect, style = element.getBoundingClientRect(), js.getComputedStyle(element)
    context.font = f"{style.fontWeight} {style.fontSize} {style.fontFamily}"
    context.fillStyle = style.color
    context.fillText(element.textContent, rect.left + indent, rect.top + rect.height / 2, rect.width)


def _draw_legend(context: Any, figure: FigureElement) -> None:
    for index, (_, colour, shape, fill_style) in enumerate(figure.view["legend"]):
        entry_element = figure.legend.children.item(index)
        _draw_element_text(context, entry_element, 20)
        rect = entry_element.getBoundingClientRect()
        context.save()
        context.translate(rect.left + 8, rect.top + rect.height / 2)
        context.fillStyle = context.strokeStyle = get_colour(colour)
        context.lineWidth = 2
        context.globalAlpha = 0.4 if fill_style == "pale" else 1
        marker = js.Path2D.new(markup.get_marker_path(shape))
        if fill_style == "hollow" or shape in markup.UNFILLED_SHAPES:
            context.stroke(marker)
        else:
            context.fill(marker)
        context.restore()
