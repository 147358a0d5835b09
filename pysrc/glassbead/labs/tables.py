"""The file input and the preview that all labs with a table share."""

import numpy as np

from glassbead.formatting import format_count, format_number, truncate_text
from glassbead.inputs.file import File
from glassbead.inputs.table import Column, Table
from glassbead.labs.base import FileInput
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.tables import TableSettings, load_table
from glassbead.views import Button, ButtonRow, Group, Paragraph, TableView, View

TABLE_EXTENSIONS = (
    ".csv",
    ".xlsx",
    ".json",
    ".tsv",
    ".tab",
    ".txt",
    ".jsonl",
    ".ndjson",
    ".xlsm",
    ".xls",
    ".ods",
)
TABLE_INPUT = FileInput("file", "Open a file", TABLE_EXTENSIONS, paste_name="pasted cells.tsv")
MAX_PREVIEW_ROWS = 6
MAX_PREVIEW_COLUMNS = 40
MAX_REPORT_COLUMNS = 200
MAX_REPORT_NOTES = 30
MAX_REPORT_LABELS = 3
MAX_SHEET_BUTTONS = 20


def load_dropped_table(file: File) -> Table | None:
    """Return the table in `file` for `Lab.score_file_match`, or None if it has no rows, as prose may not."""
    table = load_table(TaskInputs({"file": [file]}), TableSettings())
    return table if table and table.columns and len(table.columns[0]) else None


def build_table_preview(table: Table) -> View:
    """Return the table's report and first rows, in a group that starts expanded if there are notes."""
    columns = table.select_rows(slice(MAX_PREVIEW_ROWS)).columns[:MAX_PREVIEW_COLUMNS]
    header = [truncate_text(column.name) for column in columns]
    cells_by_column = [column.cells() for column in columns]
    rows = [[truncate_text(cell) or None for cell in row] for row in zip(*cells_by_column, strict=True)]
    views = [*build_table_report(table), TableView(header, rows, title="The first rows")]
    if len(table.sheets) > 1:
        buttons = [Button(name, changes={"sheet": name}) for name in table.sheets[:MAX_SHEET_BUTTONS]]
        views.append(ButtonRow(buttons, title="Read the sheet"))
    views.append(Paragraph("If any of this is wrong, overrule it under More settings.", "quiet"))
    return Group(views, collapsed=not table.notes, title="How the table was read")


def build_table_report(table: Table) -> list[View]:
    """Return views of the table's shape and format, the reader's notes, and a summary of each column."""
    shape = f"{format_count(table.rows, 'row')} and {format_count(len(table.columns), 'column')}."
    views: list[View] = [Paragraph(f"{shape} {table.format}".strip())]
    notes = [*table.notes[:MAX_REPORT_NOTES]]
    if len(table.notes) > MAX_REPORT_NOTES:
        notes.append(f"There are {format_count(len(table.notes) - MAX_REPORT_NOTES, 'more note')}.")
    if notes:
        views.append(Paragraph("\n".join(notes), "warn"))
    rows: list[list[str | float | None]] = [
        [column.name, column.kind, int(column.missing_mask.sum()), _describe_values(column)]
        for column in table.columns[:MAX_REPORT_COLUMNS]
    ]
    truncation_note = f"The first {len(rows)} columns." if len(rows) < len(table.columns) else ""
    views.append(TableView(["Column", "Kind", "Gaps", "Values"], rows, note=truncation_note))
    return views


def _describe_values(column: Column) -> str:
    """Describe a column's range, or its most frequent labels."""
    if column.missing_mask.all():
        return "empty"
    if column.is_numeric:
        extremes = column.select_rows([np.nanargmin(column.values), np.nanargmax(column.values)])
        if column.kind == "date":
            minimum, maximum = extremes.cells()
        else:
            minimum, maximum = (format_number(value, 6) for value in extremes.values)
        return minimum if minimum == maximum else f"{minimum} to {maximum}"
    frequencies = np.bincount(column.codes[column.codes >= 0])
    label_count = int(np.count_nonzero(frequencies))
    top_codes = np.argsort(-frequencies, kind="stable")[: min(MAX_REPORT_LABELS, label_count)]
    description = ", ".join(truncate_text(column.labels[code]) for code in top_codes.tolist())
    if label_count > MAX_REPORT_LABELS:
        description += f" and {label_count - MAX_REPORT_LABELS:,} more"
    return description
