"""python -m bench.publish: fill the tables of figures in the docs from bench/results/.

A doc marks a table with `<!-- figures NAME -->` and `<!-- end -->`, and bench/published.toml selects its rows.
"""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

from bench.results_store import load_results

ROOT = Path(__file__).parents[1]
TABLE_MARKERS = re.compile(r"(<!-- figures ([\w.]+) -->\n).*?(<!-- end -->)", re.DOTALL)
OMITTED_HEADINGS = {"readme": ("through", "target")}


def format_value(value, unit, megabytes=None):
    if value is None:
        return ""
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    text = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    text += unit if unit in "%×" else f" {unit}"
    return text if megabytes is None else f"{text}, {megabytes:,.{0 if megabytes >= 10 else 1}f} MB"


def format_ratio(ratio):
    """The ratio, in italics where the peer wins."""
    if ratio is None:
        return ""
    text = f"{ratio:,.{0 if ratio >= 20 else 2}f}×"
    return f"*{text}*" if round(ratio, 2) < 1 else text


def format_cells(row):
    """The text of each column that a table can show, by heading."""
    peer_value = format_value(row.peer_value, row.unit, row.peer_megabytes)
    return {
        "what": row.description,
        "through": row.interface,
        "glassbead": format_value(row.value, row.unit, row.megabytes),
        "peer": f"{row.peer}: {peer_value}" if peer_value else "",
        "ratio": format_ratio(row.ratio),
        "target": row.target,
    }


def select_rows(selector):
    """The measurements that `selector` names: "SOURCE" for all, or "SOURCE: REGEX" for some.

    REGEX is searched for in "description | interface | peer". A pair [PREFIX, SELECTOR] also prefixes the
    descriptions.
    """
    if not isinstance(selector, str):
        prefix, selector = selector
        return [replace(row, description=f"{prefix}: {row.description}") for row in select_rows(selector)]
    source, _, pattern = selector.partition(": ")
    rows = [
        row
        for row in load_results(source)
        if re.search(pattern, f"{row.description} | {row.interface} | {row.peer}")
    ]
    if not rows:
        raise LookupError(f"The selector {selector!r} in bench/published.toml matches no measurement.")
    return rows


def format_table(selectors, omitted_headings=()):
    """A Markdown table of the selected rows, without the columns that would be empty."""
    rows = [format_cells(row) for selector in selectors for row in select_rows(selector)]
    headings = [
        heading
        for heading in rows[0]
        if heading not in omitted_headings and any(row[heading] for row in rows)
    ]
    lines = [headings, ["---"] * len(headings), *([row[heading] for heading in headings] for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def render_documents():
    """The up-to-date text of each doc that has a table of figures, by path."""
    tables = tomllib.loads((ROOT / "bench/published.toml").read_text(encoding="utf-8"))
    texts = {
        path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    }

    def fill_table(match):
        return match[1] + format_table(tables[match[2]], OMITTED_HEADINGS.get(match[2], ())) + match[3]

    return {
        path: TABLE_MARKERS.sub(fill_table, text)
        for path, text in texts.items()
        if TABLE_MARKERS.search(text)
    }


def publish_figures():
    for path, text in render_documents().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    publish_figures()
