"""Renders a report as HTML for a notebook. Its text inherits the notebook's colours, so it suits any theme."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from glassbead.formatting import format_cell
from glassbead.views import BarList, Code, Group, MetricRow, Paragraph, Span, TableView, View
from glassbead.views.svg import render_svg
from glassbead.views.svg_figures import COLOURS, escape_text

QUIET_STYLE = "opacity:.75"
TONE_STYLES = {
    "quiet": QUIET_STYLE,
    "warn": f"border-left:3px solid {COLOURS['orange']};padding-left:.6em",
    "bad": f"border-left:3px solid {COLOURS['red']};padding-left:.6em",
}
SPAN_TAGS = {"strong": "strong", "code": "code", "mark": "u"}
TABLE_STYLE = "margin:0;color:inherit"
MAX_BAR_WIDTH = 160  # pixels


def render_html(report: Sequence[View], charts: Sequence[View]) -> str:
    """Return the opening summary of `report`, then the `charts` that it lacks as SVG, then its details."""
    summary = list(takewhile(lambda view: isinstance(view, Paragraph | MetricRow | Code), report))
    bar_titles = {view.title for view in report if isinstance(view, BarList) and view.title}
    svg = render_svg([chart for chart in charts if chart.title not in bar_titles], is_embedded=True)
    content = "".join([*_render_views(summary), svg, *_render_views(report[len(summary) :])])
    # The classes stop MathJax from reading the text between two prices as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _create_element(tag: str, content: str, style: str = "") -> str:
    return f'<{tag} style="{style}">{content}</{tag}>' if style else f"<{tag}>{content}</{tag}>"


def _render_views(views: Sequence[View]) -> Iterator[str]:
    for view in views:
        match view:
            case Group():
                content = "".join(_render_views(view.views))
            case Paragraph():
                content = _render_paragraph(view)
            case Code():
                content = _create_element("pre", escape_text(view.text), "white-space:pre-wrap")
            case MetricRow():
                content = _render_metrics(view)
            case TableView() | BarList():
                content = _render_table(view) if isinstance(view, TableView) else _render_bars(view)
                content += _create_element("div", escape_text(view.note), QUIET_STYLE) if view.note else ""
            case _:
                continue
        title = _create_element("div", escape_text(view.title), "font-weight:600") if view.title else ""
        yield _create_element("div", title + content, "margin:0 0 .9em;max-width:900px;overflow-x:auto")


def _render_paragraph(paragraph: Paragraph) -> str:
    items = [paragraph.text] if isinstance(paragraph.text, str) else paragraph.text
    spans = [item if isinstance(item, Span) else Span(item) for item in items]
    content = "".join(
        _create_element(SPAN_TAGS.get(span.style, "span"), escape_text(span.text)) for span in spans
    )
    return _create_element("div", content, f"white-space:pre-wrap;{TONE_STYLES.get(paragraph.tone, '')}")


def _render_metrics(row: MetricRow) -> str:
    cards = [
        _create_element("div", escape_text(metric.label), QUIET_STYLE)
        + _create_element("div", escape_text(metric.value), "font-size:1.5em;font-weight:600")
        + _create_element("div", escape_text(metric.note), f"font-size:.85em;{QUIET_STYLE}")
        for metric in row.metrics
    ]
    content = "".join(_create_element("div", card, "max-width:18em") for card in cards)
    return _create_element("div", content, "display:flex;flex-wrap:wrap;gap:.5em 2em")


def _render_row(
    tag: str, cells: Sequence[str], is_numeric: Sequence[bool], is_highlighted: bool = False
) -> str:
    content = "".join(
        _create_element(tag, cell, f"padding:.2em .6em;text-align:{'right' if is_right else 'left'}")
        for cell, is_right in zip(cells, is_numeric, strict=True)
    )
    return _create_element("tr", content, "font-weight:600" if is_highlighted else "")


def _render_table(table: TableView) -> str:
    is_numeric = table.find_numeric_columns()
    header = _render_row("th", [*map(escape_text, table.header)], is_numeric)
    rows = "".join(
        _render_row(
            "td",
            [escape_text(format_cell(value)) for value in row],
            is_numeric,
            index in table.highlighted_rows,
        )
        for index, row in enumerate(table.rows)
    )
    return _create_element("table", f"<thead>{header}</thead><tbody>{rows}</tbody>", TABLE_STYLE)


def _render_bars(bars: BarList) -> str:
    rows = ""
    for label, text, length in zip(bars.labels, bars.get_value_labels(), bars.compute_lengths(), strict=True):
        colour = COLOURS["orange" if length < 0 else "blue"]
        bar = _create_element(
            "div", "", f"width:{MAX_BAR_WIDTH * abs(length):.0f}px;height:.7em;background:{colour}"
        )
        rows += _render_row("td", [escape_text(label), escape_text(text), bar], [False, True, False])
    return _create_element("table", f"<tbody>{rows}</tbody>", TABLE_STYLE)
