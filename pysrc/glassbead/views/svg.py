"""Arranges a result's charts in one SVG image, for `--plot` and for notebooks."""

from collections.abc import Sequence
from dataclasses import replace

from glassbead.views import BarList, Figure, View, select_charts
from glassbead.views.svg_figures import COLOURS, THEME_COLOURS, draw_view, escape_text, translate_markup

#: The start of every image. `--plot` replaces only a file that has it.
SVG_PREFIX = '<svg xmlns="http://www.w3.org/2000/svg" class="glassbead-charts"'
IMAGE_WIDTH, PADDING, GAP = 900, 16, 24  # in pixels
COLUMN_COUNT, MIN_SPAN = 12, 4
FONT_FAMILY = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
#: The ancestors by which JupyterLab, VS Code, Colab and marimo mark a dark theme.
DARK_NOTEBOOK_SELECTOR = ":is([data-jp-theme-light=false],.vscode-dark,[theme=dark],.dark)"


def render_svg(views: Sequence[View], is_embedded: bool = False) -> str:
    """Return the figures and bars among `views` as one image, or "" if there are none.

    The image has its own background, so it is legible even where its style sheet is ignored. It turns
    dark with the viewer's system or, if `is_embedded`, with the notebook that it is in.
    """
    charts = [replace(view, span=max(MIN_SPAN, view.span)) for view in select_charts(views)]
    if not charts:
        return ""
    markup, top = "", float(PADDING)
    for row in _split_rows(charts):
        width_per_span = (IMAGE_WIDTH - 2 * PADDING - GAP * (len(row) - 1)) / sum(view.span for view in row)
        left, row_height = float(PADDING), 0.0
        for view in row:
            block = draw_view(view, view.span * width_per_span)
            markup += translate_markup(block.markup, left, top) + "\n"
            left += view.span * width_per_span + GAP
            row_height = max(row_height, block.height)
        top += row_height + PADDING
    description = " ".join(view.alt if isinstance(view, Figure) else view.title for view in charts)
    dark_rules = "".join(
        f'{DARK_NOTEBOOK_SELECTOR * is_embedded} .glassbead-charts [{paint}="{light}"]{{{paint}:{dark}}}'
        for light, dark in THEME_COLOURS.values()
        for paint in ("fill", "stroke")
    )
    return (
        f'{SVG_PREFIX} width="{IMAGE_WIDTH}" height="{top:.0f}" viewBox="0 0 {IMAGE_WIDTH} {top:.0f}" '
        + ('style="max-width:100%;height:auto;margin-bottom:.9em" ' if is_embedded else "")
        + f'role="img" aria-label="{escape_text(description)}" font-family="{FONT_FAMILY}" '
        + 'stroke-linecap="round" stroke-linejoin="round">\n'
        + f"<style>{dark_rules if is_embedded else f'@media (prefers-color-scheme:dark){{{dark_rules}}}'}</style>\n"
        + f'<rect width="100%" height="100%" fill="{COLOURS["paper"]}"/>\n{markup}</svg>\n'
    )


def _split_rows(charts: Sequence[Figure | BarList]) -> list[list[Figure | BarList]]:
    rows: list[list[Figure | BarList]] = [[]]
    for chart in charts:
        if sum(view.span for view in rows[-1]) + chart.span > COLUMN_COUNT:
            rows.append([])
        rows[-1].append(chart)
    return rows
