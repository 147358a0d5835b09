"""Extract a table from HTML, which many web applications export under the extension .xls."""

from html.parser import HTMLParser

from glassbead.inputs.tables.options import check_size

MAX_SPAN = 1000  # HTML's limit for colspan
LINE_BREAK_TAGS = ("br", "p", "div", "li")


def extract_html_rows(text: str, notes: list[str]) -> list[list[str]]:
    """Return the rows of the table with the most cells, or none. Append to `notes`."""
    parser = TableParser()
    parser.feed(text)
    parser.close()
    tables = [table.rows for table in parser.tables if any(table.rows)]
    if len(tables) > 1:
        notes.append(f"Read the largest of the {len(tables):,} tables in the document.")
    rows = max(tables, key=lambda rows: sum(map(len, rows)), default=[])
    return [[" ".join("".join(fragments).split()) for fragments in row] for row in rows]


class HtmlTable:
    """The cells of one <table>, each a list of text fragments. A cell counts for each row that it spans."""

    def __init__(self) -> None:
        self.rows: list[list[list[str]]] = []
        self.open_cell: list[str] | None = None
        self._row_spans: dict[int, tuple[int, list[str]]] = {}  # by column: the end row, and the cell

    def add_row(self) -> None:
        self.rows.append([])
        self.open_cell = None
        self._append_spanning_cells()

    def add_cell(self, column_span: int, row_span: int) -> None:
        if not self.rows:
            self.add_row()
        row = self.rows[-1]
        self.open_cell = []
        for cell in [self.open_cell, *([] for _ in range(column_span - 1))]:
            self._row_spans[len(row)] = len(self.rows) - 1 + row_span, cell
            row.append(cell)
        self._append_spanning_cells()
        check_size(len(self.rows), len(row))

    def _append_spanning_cells(self) -> None:
        row = self.rows[-1]
        while (span := self._row_spans.get(len(row))) and span[0] >= len(self.rows):
            row.append(span[1])


class TableParser(HTMLParser):
    """Collects every table of a document, including nested ones."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[HtmlTable] = []
        self._open_tables: list[HtmlTable] = []
        self._is_in_script = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_in_script = tag in ("script", "style")
        if tag == "table":
            self.tables.append(HtmlTable())
            self._open_tables.append(self.tables[-1])
        elif tag in LINE_BREAK_TAGS:
            self.handle_data(" ")
        elif self._open_tables and tag == "tr":
            self._open_tables[-1].add_row()
        elif self._open_tables and tag in ("td", "th"):
            spans = dict(attrs)
            self._open_tables[-1].add_cell(
                _parse_span(spans.get("colspan")), _parse_span(spans.get("rowspan"))
            )

    def handle_endtag(self, tag: str) -> None:
        self._is_in_script = False
        if self._open_tables and tag == "table":
            self._open_tables.pop()
        elif self._open_tables and tag in ("td", "th", "tr"):
            self._open_tables[-1].open_cell = None

    def handle_data(self, data: str) -> None:
        if self._open_tables and not self._is_in_script:
            cell = self._open_tables[-1].open_cell
            if cell is not None:
                cell.append(data)


def _parse_span(text: str | None) -> int:
    return min(max(int(text[:9]), 1), MAX_SPAN) if text and text.isdecimal() else 1
