"""The stages of the table reader, in the order in which they run.

1. `dialect`, `workbook` and `records` build a `CellIndex`.
2. `header` and `data_rows` locate the table in it.
3. `column_parser` infers each column's kind and parses it, using `numbers`, `dates` and `labels`.

No stage creates a Python object per cell of a text file: Python code handles each distinct label or
pattern once, and numpy does the per-cell work. No module here imports `glassbead.inputs.table`.
"""
