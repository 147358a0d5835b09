"""Renders views and progress in a terminal. This is the only module that imports rich."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from glassbead.formatting import format_cell
from glassbead.views import BarList, Code, Group, MetricRow, Paragraph, Span, TableView, View

TONE_STYLES = {"": "", "good": "green", "warn": "yellow", "bad": "red", "quiet": "dim"}
SPAN_STYLES = {"": "", "strong": "bold", "code": "cyan", "mark": "underline", "quiet": "dim", "link": ""}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
BAR_WIDTH = 24
NON_TERMINAL_WIDTH = 10_000  # wide enough that a file or pipe gets unwrapped lines


def print_views(views: Sequence[View], stream: TextIO) -> None:
    console = Console(file=stream, highlight=False, width=None if stream.isatty() else NON_TERMINAL_WIDTH)
    for index, (title, body) in enumerate(_iterate_blocks(views)):
        if index:
            console.print()
        if title:
            console.print(_create_text(title, "bold"))
        for renderable in body:
            console.print(renderable, soft_wrap=isinstance(renderable, Text) and bool(renderable.no_wrap))


@contextmanager
def open_progress_bar() -> Iterator[Callable[[float | None, str], None]]:
    """Show a bar on standard error, and yield a callback that takes the completed fraction and a status."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    status_column = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), status_column)
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=None)

        def update_progress(fraction: float | None, status: str) -> None:
            total = None if fraction is None else 1
            bar.update(
                task, completed=fraction, total=total, description=_create_text(status).plain, refresh=True
            )

        yield update_progress


def _create_text(text: str, style: str = "") -> Text:
    """Return `text` with control characters replaced and no markup interpreted."""
    return Text(CONTROL_CHARACTERS.sub("�", text), style)


def _iterate_blocks(views: Sequence[View]) -> Iterator[tuple[str, list[RenderableType]]]:
    for view in views:
        match view:
            case Group():
                if view.title:
                    yield view.title, []
                yield from _iterate_blocks(view.views)
            case Paragraph():
                yield view.title, [_render_paragraph(view)]
            case Code():
                code = _create_text(view.text, "cyan")
                code.no_wrap = True
                yield view.title, [code]
            case MetricRow():
                yield view.title, [_render_metrics(view)]
            case TableView() | BarList():
                table = _render_table(view) if isinstance(view, TableView) else _render_bars(view)
                yield view.title, [table, _create_text(view.note, "dim")] if view.note else [table]


def _render_paragraph(paragraph: Paragraph) -> Text:
    spans = [paragraph.text] if isinstance(paragraph.text, str) else paragraph.text
    parts = (
        _create_text(span.text, SPAN_STYLES[span.style]) if isinstance(span, Span) else _create_text(span)
        for span in spans
    )
    return Text.assemble(*parts, style=TONE_STYLES[paragraph.tone])


def _render_metrics(row: MetricRow) -> Table:
    table = Table.grid(padding=(0, 2))
    for metric in row.metrics:
        value = _create_text(metric.value, f"bold {TONE_STYLES[metric.tone]}")
        table.add_row(_create_text(metric.label), value, _create_text(metric.note, "dim"))
    return table


def _render_table(grid: TableView) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, is_numeric in zip(grid.header, grid.find_numeric_columns(), strict=True):
        table.add_column(_create_text(name), justify="right" if is_numeric else "left", overflow="fold")
    for index, row in enumerate(grid.rows):
        table.add_row(
            *(_create_text(format_cell(value)) for value in row),
            style="bold" if index in grid.highlighted_rows else "",
        )
    return table


def _render_bars(bars: BarList) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(justify="right")
    for label, text, fraction in zip(
        bars.labels, bars.get_value_labels(), bars.compute_lengths(), strict=True
    ):
        table.add_row(
            _create_text(label),
            _create_text(text),
            _create_text("█" * round(BAR_WIDTH * abs(fraction)), "red" if fraction < 0 else "blue"),
        )
    return table
