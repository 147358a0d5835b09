"""Helpers that build and read tables in tests."""

import io

from openpyxl import Workbook

from glassbead.inputs.file import File
from glassbead.inputs.table import Column, Table
from glassbead.inputs.table_reader import read_table


def read_content(data: str | bytes, **options) -> Table:
    return read_table(File("synthetic.csv", data.encode() if isinstance(data, str) else data), **options)


def get_cells_by_name(table):
    return {column.name: column.cells() for column in table.columns}


def read_column(cells: list[str], separator: str = ";", **options) -> Column:
    """Read `cells` as the second column of a delimited file."""
    rows = (f'{row}{separator}"{cell}"' for row, cell in enumerate(cells))
    return read_content("\n".join([f"row{separator}v", *rows]), **options).column("v")


def build_workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def serialise_workbook(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
