"""Draws a figure on a canvas. The worker computes the layout; this module scales it, colours it and adds axes."""

import js
from jsffi import to_js

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FIGURE_WIDTH = 4000  # in figure units
FONT_SUFFIX = 'px system-ui, -apple-system, "Segoe UI", Roboto, sans-serif'
TICK_FONT_SIZE = 11
MIN_TICK_LABEL_GAP = 10
AXIS_LABEL_FONT_SIZE = 12
MIN_PLOT_HEIGHT = 150
SOLID_PATTERN, DASHED_PATTERN = to_js([]), to_js([5, 5])
Path2D = js.Path2D
# The x and y of each vertex, for markers of radius 1. "cross" and "plus" are degenerate polygons.
MARKER_VERTICES = {
    "square": (-0.88, -0.88, 0.88, -0.88, 0.88, 0.88, -0.88, 0.88),
    "triangle": (0, -1.2, 1.15, 0.85, -1.15, 0.85),
    "diamond": (0, -1.25, 1.25, 0, 0, 1.25, -1.25, 0),
    "cross": (-0.85, -0.85, 0.85, 0.85, 0, 0, 0.85, -0.85, -0.85, 0.85, 0, 0),
    "plus": (0, -1.1, 0, 1.1, 0, 0, 1.1, 0, -1.1, 0, 0, 0),
}
_colour_cache: dict[str, str] = {}


def get_colour(name: str) -> str:
    """Return the value of a CSS colour variable in the current theme."""
    if name not in _colour_cache:
        _colour_cache[name] = (
            js.getComputedStyle(js.document.body).getPropertyValue("--" + name).strip() or "gray"
        )
    return _colour_cache[name]


def clear_colour_cache() -> None:
    _colour_cache.clear()


class CanvasRenderer:
    """After `draw_figure`, `left`, `top`, `x_scale` and `y_scale` map figure units to CSS pixels.

    A `pixel_ratio` of 0 selects that of the screen.
    """

    def __init__(self, canvas: Any, pixel_ratio: float = 0) -> None:
        self.canvas = canvas
        self.left = self.top = 0.0
        self.x_scale = self.y_scale = 1.0
        self.width = self.height = 0
        self.axis_margin = 0.0
        self._context = canvas.getContext("2d")
        self._requested_pixel_ratio = pixel_ratio
        self._pixel_ratio = 0.0
        self._font = ""
        self._transform: list[float] = []
        self._transform_matrix: Any = None

    def draw_figure(
        self, view: Any, images: dict[str, Any], available_width: float, max_height: float
    ) -> None:
        plot_width, plot_height = self._update_layout(view, available_width, max_height)
        context = self._context
        context.clearRect(0, 0, self.width, self.height)
        if view["axes"]:
            self._draw_axes(view["axes"], plot_width, plot_height)
        context.save()
        context.beginPath()
        context.rect(self.left, self.top, plot_width, plot_height)
        context.clip()
        for stroke in view["strokes"]:  # its type, its arguments and its opacity
            context.globalAlpha = stroke[-1]
            if stroke[0] == "path":
                self._draw_path(*stroke[1:-1])
            elif stroke[0] == "points":
                self._draw_points(*stroke[1:-1])
            elif stroke[0] == "text":
                self._draw_text(*stroke[1:-1])
            else:
                self._draw_image(images[stroke[1]], *stroke[2:-1])
        context.restore()
        self._font = ""

    def _update_layout(self, view: Any, available_width: float, max_height: float) -> tuple[float, float]:
        """Size the canvas and set the transform. Return the plot area's width and height in CSS pixels."""
        figure_height = max(1, int(view["height"]))
        left, right, top, bottom = (
            self._compute_margins(view["axes"]) if view["axes"] else (0.0, 0.0, 0.0, 0.0)
        )
        plot_width = max(40.0, available_width - left - right)
        plot_height = min(plot_width * figure_height / FIGURE_WIDTH, max_height - top - bottom)
        if view["rigid"]:
            plot_width = plot_height * FIGURE_WIDTH / figure_height
        else:
            min_height = min(MIN_PLOT_HEIGHT, plot_width * 0.35 if figure_height < 1000 else plot_width)
            plot_height = max(plot_height, min_height)
        self._resize_canvas(int(left + plot_width + right), int(top + plot_height + bottom + 0.99))
        self.left, self.top = left, top
        self.x_scale, self.y_scale = plot_width / FIGURE_WIDTH, plot_height / figure_height
        transform = [self.x_scale, 0, 0, self.y_scale, left, top]
        if transform != self._transform:
            self._transform = transform
            self._transform_matrix = js.DOMMatrix.new(to_js(transform))
        return plot_width, plot_height

    def _compute_margins(self, axes: Any) -> tuple[float, float, float, float]:
        """Return the left, right, top and bottom margins in CSS pixels."""
        x_label, _, y_label, y_ticks = axes
        required_margin = 10 + 6.4 * max([2] + [len(text) for _, text in y_ticks]) + (18 if y_label else 0)
        # The hysteresis stops the plot from shifting whenever a tick label changes length.
        if not required_margin <= self.axis_margin < required_margin + 20:
            self.axis_margin = required_margin
        return self.axis_margin, 12, 8, 40 if x_label else 22

    def _resize_canvas(self, width: int, height: int) -> None:
        pixel_ratio = self._requested_pixel_ratio or js.devicePixelRatio
        if (width, height, pixel_ratio) == (self.width, self.height, self._pixel_ratio):
            return
        self.width, self.height, self._pixel_ratio = width, height, pixel_ratio
        canvas, context = self.canvas, self._context
        canvas.width, canvas.height = round(width * pixel_ratio), round(height * pixel_ratio)
        canvas.style.width = f"{width}px"
        context.scale(pixel_ratio, pixel_ratio)
        context.lineJoin = context.lineCap = "round"
        context.textBaseline = "middle"
        self._font = ""

    def _set_font(self, size: float, bold: bool = False) -> None:
        font = ("600 " if bold else "") + f"{size:.1f}" + FONT_SUFFIX
        if font != self._font:
            self._font = self._context.font = font

    def _draw_axes(self, axes: Any, plot_width: float, plot_height: float) -> None:
        x_label, x_ticks, y_label, y_ticks = axes
        context, left, top = self._context, self.left, self.top
        figure_height = plot_height / self.y_scale
        grid_lines = [f"M0 {int(y)}H{FIGURE_WIDTH}" for y, _ in y_ticks]
        grid_lines += [f"M{int(x)} 0V{figure_height:.0f}" for x, _ in x_ticks]
        context.globalAlpha = 0.45
        self._draw_path("".join(grid_lines), "", "faint", 1, False)
        context.globalAlpha = 1
        self._draw_path(f"M0 0V{figure_height:.0f}H{FIGURE_WIDTH}", "", "faint", 1, False)
        context.fillStyle = get_colour("muted")
        self._set_font(TICK_FONT_SIZE)
        context.textAlign = "right"
        for y, text in _subsample_ticks(y_ticks, self.y_scale, TICK_FONT_SIZE + 1):
            context.fillText(text, left - 6, top + y * self.y_scale)
        context.textAlign = "center"
        longest_label = max([""] + [text for _, text in x_ticks], key=len)
        min_spacing = context.measureText(longest_label).width + MIN_TICK_LABEL_GAP
        for x, text in _subsample_ticks(x_ticks, self.x_scale, min_spacing):
            context.fillText(
                text, min(left + x * self.x_scale, self.width - 3.2 * len(text)), top + plot_height + 12
            )
        self._set_font(AXIS_LABEL_FONT_SIZE)
        context.fillText(x_label, left + plot_width / 2, top + plot_height + 31, plot_width)
        context.save()
        context.rotate(-1.5708)
        context.fillText(y_label, -top - plot_height / 2, 8, plot_height + 16)
        context.restore()

    def _draw_path(self, path_data: str, fill: str, outline: str, line_width: float, dashed: bool) -> None:
        context, path = self._context, Path2D.new()
        path.addPath(Path2D.new(path_data), self._transform_matrix)
        if fill:
            context.fillStyle = get_colour(fill)
            context.fill(path)
        if outline:
            context.strokeStyle = get_colour(outline)
            context.lineWidth = line_width
            if dashed:
                context.setLineDash(DASHED_PATTERN)
            context.stroke(path)
            if dashed:
                context.setLineDash(SOLID_PATTERN)

    def _draw_points(self, path_template: str, fill: str, outline: str, diameter: float, shape: str) -> None:
        """Draw a marker at each "|" in `path_template`."""
        x_radius, y_radius = diameter / 2 / self.x_scale, diameter / 2 / self.y_scale
        marker = _build_marker_path(shape, x_radius, y_radius)
        self._draw_path(path_template.replace("|", marker), fill, outline, 1 if fill else 1.6, False)
        if shape == "bead":
            highlight = f"m{-x_radius * 0.3:.1f} {-y_radius * 0.35:.1f}"
            highlight += _build_marker_path("circle", x_radius * 0.3, y_radius * 0.3)
            self._draw_path(path_template.replace("|", highlight), "glint", "", 0, False)

    def _draw_text(
        self,
        text: str,
        x: float,
        y: float,
        fill: str,
        pixel_size: float,
        unit_size: float,
        anchor: str,
        bold: bool,
    ) -> None:
        """The font size is `unit_size` in figure units or, if that is 0, `pixel_size` in CSS pixels."""
        context = self._context
        self._set_font(unit_size * self.y_scale or pixel_size, bold)
        context.fillStyle = get_colour(fill)
        context.textAlign = anchor
        context.fillText(text, self.left + x * self.x_scale, self.top + y * self.y_scale)

    def _draw_image(self, image: Any, x: float, y: float, width: float, height: float, smooth: bool) -> None:
        inset = 0.5 if smooth else 0  # The outermost samples of an interpolated image lie on its edges.
        source_rect = (inset, inset, image.width - 2 * inset, image.height - 2 * inset)
        left, top = self.left + x * self.x_scale, self.top + y * self.y_scale
        target_rect = (left, top, width * self.x_scale, height * self.y_scale)
        self._context.imageSmoothingEnabled = smooth
        self._context.drawImage(image, *(source_rect + target_rect))


def _build_marker_path(shape: str, x_radius: float, y_radius: float) -> str:
    """Return the path data of a marker, relative to its centre."""
    if shape not in MARKER_VERTICES:
        arc = f"a{x_radius:.1f} {y_radius:.1f} 0 1 0 "
        return f"m{-x_radius:.1f} 0{arc}{2 * x_radius:.1f} 0{arc}{-2 * x_radius:.1f} 0"
    vertices = MARKER_VERTICES[shape]
    path_data, x, y = "", 0.0, 0.0
    for index in range(0, len(vertices), 2):
        delta_x, delta_y = (vertices[index] - x) * x_radius, (vertices[index + 1] - y) * y_radius
        path_data += ("l" if index else "m") + f"{delta_x:.1f} {delta_y:.1f}"
        x, y = vertices[index], vertices[index + 1]
    return path_data + "z"


def _subsample_ticks(ticks: list[Any], scale: float, min_spacing: float) -> list[Any]:
    """Return every nth tick, with n chosen so that the labels are at least `min_spacing` pixels apart."""
    spacings = [abs(ticks[index][0] - ticks[index - 1][0]) * scale for index in range(1, len(ticks))]
    stride = int(min_spacing / max(0.5, min(spacings))) + 1 if spacings else 1
    return [tick for index, tick in enumerate(ticks) if index % stride == 0]
