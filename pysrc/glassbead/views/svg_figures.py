"""Draws one figure as SVG, from the same draw commands that the page's canvas executes."""

import base64
import html
import re
import struct
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from glassbead.formatting import truncate_text
from glassbead.views import BarList, Chart, Chart3D, Figure
from glassbead.views.layout.figures import ViewportState, lay_out_figure
from glassbead.views.layout.scales import WIDTH
from glassbead.views.marks import PALETTE

#: The light and the dark value of each theme colour, as in web/styles/base.css.
THEME_COLOURS = {
    "paper": ("#fbfaf7", "#15171b"),
    "wash": ("#f0eee8", "#24282f"),
    "faint": ("#d6d3ca", "#3a3f49"),
    "muted": ("#5f6168", "#a4aab5"),
    "ink": ("#1d2127", "#e9e7e2"),
}
COLOURS = {
    "": "none",
    **{name: light for name, (light, _) in THEME_COLOURS.items()},
    **{name: "#" + bytes(channels).hex() for name, channels in PALETTE.items()},
}
#: Paths relative to a marker's centre, for a radius of 1. An arc's flags are integers, so are not scaled.
MARKER_PATHS = {
    "circle": "m-1.0 0a1.0 1.0 0 1 0 2.0 0a1.0 1.0 0 1 0 -2.0 0",
    "square": "m-0.88 -0.88h1.76v1.76h-1.76z",
    "triangle": "m0 -1.2l1.15 2.05h-2.3z",
    "diamond": "m0 -1.25l1.25 1.25l-1.25 1.25l-1.25 -1.25z",
    "cross": "m-0.85 -0.85l1.7 1.7m0 -1.7l-1.7 1.7",
    "plus": "m0 -1.1v2.2m-1.1 -1.1h2.2",
    "line": "m-1.6 0h3.2",
    "dash": "m-1.6 0h1.0m0.8 0h1.0",
}
TEXT_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
INVALID_XML_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The sizes below are in pixels.
MIN_PLOT_HEIGHT, MAX_PLOT_HEIGHT = 130, 380
CHARACTER_WIDTH = 6.6  # an estimate for 12-pixel text, since the viewer chooses the font
LINE_HEIGHT, BAR_ROW_HEIGHT = 17, 22


class Block(NamedTuple):
    """SVG elements whose top left corner is the origin, and their height in pixels."""

    markup: str
    height: float


def escape_text(text: str) -> str:
    return html.escape(INVALID_XML_CHARACTERS.sub("\ufffd", text))


def translate_markup(markup: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f})">{markup}</g>'


def draw_view(view: Figure | BarList, width: float) -> Block:
    """Return a figure or a list of bars, with its title, legend and note."""
    # The note of an interactive view tells the user what to click or drag.
    if isinstance(view, BarList):
        blocks, note = [_draw_bars(view, width)], "" if view.actions else view.note
    else:
        is_interactive = view.interaction or isinstance(view, Chart3D)
        layout = _lay_out_plot(replace(view, note="") if is_interactive else view, width)
        blocks, note = [_draw_plot(layout, width), _draw_legend(layout["legend"], width)], layout["note"]
    markup, top = "", 0.0
    for block in [_draw_paragraph(view.title, width, is_title=True), *blocks, _draw_paragraph(note, width)]:
        markup += translate_markup(block.markup, 0, top) if block.markup else ""
        top += block.height
    return Block(markup, top)


def _draw_text(
    text: str,
    x: float,
    y: float,
    colour: str = "muted",
    size: float = 12,
    anchor: str = "left",
    bold: bool = False,
) -> str:
    """Return text that is vertically centred on `y`."""
    weight = ' font-weight="600"' if bold else ""
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size:.1f}" text-anchor="{TEXT_ANCHORS[anchor]}" '
        f'fill="{COLOURS.get(colour, "gray")}"{weight}>{escape_text(text)}</text>'
    )


def _draw_path(data: str, fill: str, outline: str, line_width: float, attributes: str = "") -> str:
    return (
        f'<path d="{data}" fill="{COLOURS.get(fill, "gray")}" stroke="{COLOURS.get(outline, "gray")}" '
        f'stroke-width="{line_width:.2f}"{attributes}/>'
    )


def _draw_paragraph(text: str, width: float, is_title: bool = False) -> Block:
    size, colour = (14, "ink") if is_title else (12, "muted")
    lines = textwrap.wrap(text, int(width / (CHARACTER_WIDTH * (1.35 if is_title else 1))))
    markup = "".join(
        _draw_text(line, 0, (index + 0.6) * LINE_HEIGHT, colour, size, bold=is_title)
        for index, line in enumerate(lines)
    )
    return Block(markup, len(lines) * LINE_HEIGHT + 6 * bool(lines))


def _get_marker_path(shape: str, radius: float) -> str:
    path = MARKER_PATHS.get(shape, MARKER_PATHS["circle"])
    return re.sub(r"\d\.\d+", lambda match: f"{float(match[0]) * radius:.1f}", path)


def _get_margins(axes: Any) -> tuple[float, float, float, float]:
    """Return the left, right, top and bottom margins of the plot area."""
    if not axes:
        return 0, 0, 0, 0
    x_label, _, y_label, y_ticks = axes
    tick_width = CHARACTER_WIDTH * max([2, *(len(text) for _, text in y_ticks)])
    return 10 + tick_width + (18 if y_label else 0), 12, 8, 42 if x_label else 24


def _lay_out_plot(view: Figure, width: float) -> dict[str, Any]:
    """Lay out `view`. A chart whose aspect ratio is free gets one that keeps its height within the limits."""
    layout = lay_out_figure(view, ViewportState())
    left, right, _, _ = _get_margins(layout["axes"])
    plot_width = max(40, width - left - right)
    natural_height = plot_width * layout["height"] / WIDTH
    height = min(max(natural_height, min(MIN_PLOT_HEIGHT, plot_width / 6)), MAX_PLOT_HEIGHT)
    if isinstance(view, Chart) and not layout["rigid"] and height != natural_height:
        return lay_out_figure(replace(view, aspect=plot_width / height), ViewportState())
    return layout


def _draw_plot(layout: dict[str, Any], width: float) -> Block:
    left, right, top, bottom = _get_margins(layout["axes"])
    figure_height = max(1, layout["height"])
    scale = min(max(40, width - left - right) / WIDTH, MAX_PLOT_HEIGHT / figure_height)
    plot_width, plot_height = WIDTH * scale, figure_height * scale
    marks = "".join(_draw_command(command, scale) for command in layout["strokes"])
    markup = (
        f"<desc>{escape_text(layout['alt'])}</desc>"
        + (_draw_axes(layout["axes"], scale, plot_height, left) if layout["axes"] else "")
        # A nested element clips its content, and needs no id, which could clash in a notebook.
        + f'<svg width="{plot_width:.1f}" height="{plot_height:.1f}" viewBox="0 0 {WIDTH} {figure_height}">'
        + f"{marks}</svg>"
    )
    x = left + max(0, width - left - right - plot_width) / 2
    return Block(translate_markup(markup, x, top), top + plot_height + bottom + 4)


def _draw_axes(axes: Any, scale: float, plot_height: float, left_margin: float) -> str:
    x_label, x_ticks, y_label, y_ticks = axes
    plot_width = WIDTH * scale
    grid = [f"M0 {y * scale:.1f}H{plot_width:.1f}" for y, _ in y_ticks]
    grid += [f"M{x * scale:.1f} 0V{plot_height:.1f}" for x, _ in x_ticks]
    parts = [
        _draw_path("".join(grid), "", "faint", 1, ' opacity="0.45"'),
        _draw_path(f"M0 0V{plot_height:.1f}H{plot_width:.1f}", "", "faint", 1),
    ]
    for y, text in _subsample_ticks(y_ticks, scale, 12):
        parts.append(_draw_text(text, -6, y, size=11, anchor="right"))
    max_label_width = CHARACTER_WIDTH * max([0, *(len(text) for _, text in x_ticks)])
    for x, text in _subsample_ticks(x_ticks, scale, max_label_width + 5):
        x = min(x, plot_width + 12 - CHARACTER_WIDTH * len(text) / 2)
        parts.append(_draw_text(text, x, plot_height + 12, size=11, anchor="center"))
    x_label = truncate_text(x_label, max(8, int(plot_width / CHARACTER_WIDTH)))
    y_label = truncate_text(y_label, max(8, int((plot_height + 40) / CHARACTER_WIDTH)))
    parts.append(_draw_text(x_label, plot_width / 2, plot_height + 31, anchor="center"))
    rotated_label = _draw_text(y_label, -plot_height / 2, 8 - left_margin, anchor="center")
    return "".join([*parts, f'<g transform="rotate(-90)">{rotated_label}</g>'])


def _subsample_ticks(ticks: Sequence[Any], scale: float, min_spacing: float) -> Iterator[tuple[float, str]]:
    """Yield the position in pixels and the text of every nth tick, so that the labels do not overlap."""
    spacing = min(
        (abs(first[0] - second[0]) * scale for first, second in pairwise(ticks)), default=min_spacing
    )
    for position, text in ticks[:: int(min_spacing / max(0.5, spacing)) + 1]:
        yield position * scale, text


def _draw_command(command: Sequence[Any], scale: float) -> str:
    """Return a draw command as an element in figure units. `scale` is the pixels per unit."""
    match command[:-1]:
        case ["path", data, fill, outline, line_width, is_dashed]:
            dashes = f' stroke-dasharray="{5 / scale:.1f}"' if is_dashed else ""
            markup = _draw_path(data, fill, outline, line_width / scale, dashes)
        case ["points", data, fill, outline, size, shape]:
            data = data.replace("|", _get_marker_path(shape, size / 2 / scale))
            markup = _draw_path(data, fill, outline, (1 if fill else 1.6) / scale)
        case ["text", text, x, y, colour, pixel_size, unit_size, anchor, bold]:
            text = text.replace(" ", "\u00a0")  # SVG would collapse the spaces that pad a label
            markup = _draw_text(text, x, y, colour, unit_size or pixel_size / scale, anchor, bold)
        case ["image", *arguments]:
            markup = _draw_image(*arguments)
        case _:
            raise ValueError(f"there is no draw command of type {command[0]!r}")
    return markup if command[-1] == 1 else f'<g opacity="{command[-1]:.3g}">{markup}</g>'


def _draw_image(data: str, x: float, y: float, width: float, height: float, smooth: bool) -> str:
    signature = base64.b64decode(data[:32])
    is_png = signature.startswith(b"\x89PNG")
    column_count, row_count = struct.unpack(">II", signature[16:24]) if is_png else (1, 1)
    # The outermost samples of an interpolated image lie on its edges.
    inset = 0.5 if smooth and min(column_count, row_count) > 1 else 0
    style = "" if smooth else ' image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
    return (
        f'<svg x="{min(x, x + width)}" y="{min(y, y + height)}" width="{abs(width)}" height="{abs(height)}" '
        f'viewBox="{inset} {inset} {column_count - 2 * inset} {row_count - 2 * inset}" preserveAspectRatio="none">'
        f'<image width="{column_count}" height="{row_count}" preserveAspectRatio="none"{style} '
        f'href="data:image/{"png" if is_png else "jpeg"};base64,{data}"/></svg>'
    )


def _draw_legend(entries: Sequence[Any], width: float) -> Block:
    markup, x, y = "", 0.0, LINE_HEIGHT / 2
    for label, colour, shape, fill_style in entries:
        text = truncate_text(label, int((width - 20) / CHARACTER_WIDTH))
        entry_width = 20 + CHARACTER_WIDTH * len(text)
        if x + entry_width > width:
            x, y = 0, y + LINE_HEIGHT
        is_hollow = fill_style == "hollow" or shape in ("cross", "plus")
        fill, outline = ("", colour) if is_hollow else (colour, "")
        opacity = ' opacity="0.4"' if fill_style == "pale" else ""
        markup += _draw_path(f"M{x + 8:.1f} {y:.1f}{_get_marker_path(shape, 5)}", fill, outline, 2, opacity)
        markup += _draw_text(text, x + 20, y)
        x += entry_width + 14
    return Block(markup, y + LINE_HEIGHT / 2 if entries else 0)


def _draw_bars(bars: BarList, width: float) -> Block:
    labels = [truncate_text(label, int(0.45 * width / CHARACTER_WIDTH)) for label in bars.labels]
    value_labels, lengths = bars.get_value_labels(), bars.compute_lengths()
    label_width, value_width = (
        12 + CHARACTER_WIDTH * max(map(len, texts), default=0) for texts in (labels, value_labels)
    )
    track_width = max(20, width - label_width - value_width)
    negative_extent = 1 if bars.centred else -min(0, *lengths)
    full_length = track_width / (1 + negative_extent)
    origin = label_width + negative_extent * full_length
    markup = ""
    for index, (label, value_label, length) in enumerate(zip(labels, value_labels, lengths, strict=True)):
        y = (index + 0.5) * BAR_ROW_HEIGHT
        colour = bars.colours[index] if index < len(bars.colours) else "orange" if length < 0 else "blue"
        bar_width = max(1, abs(length) * full_length) * (-1 if length < 0 else 1)
        markup += _draw_text(label, 0, y, "ink", bold=index in bars.highlighted_rows)
        markup += _draw_path(f"M{origin:.1f} {y - 5.5}h{bar_width:.1f}v11H{origin:.1f}z", colour, "", 0)
        markup += _draw_text(value_label, width, y, anchor="right")
    return Block(markup, len(labels) * BAR_ROW_HEIGHT)
