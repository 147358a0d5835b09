"""Predictions of a TableModel for a manually entered row and for a second table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.inputs.table import MAX_LISTED_NAMES, Table, find_name_index
from glassbead.inputs.table_reader import convert_to_table
from glassbead.models.base import ROWS_PER_BATCH, TableModel
from glassbead.preprocessing.schema_reader import parse_rows
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.settings import define_setting
from glassbead.tasks.tables import TableSettings, get_written_cells, load_table

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.preprocessing.schema import TableSchema

#: The reader's options that the page can set for the second file.
FILE_OPTION_NAMES = ("sheet", "separator", "decimal", "date_order", "encoding", "long_rows")


@dataclass(frozen=True, kw_only=True)
class PredictSettings(TableSettings):
    """Stores the input row in `at`, so that it survives a reload. Clear `at` when the columns change."""

    at: tuple[str, ...] = define_setting(
        (),
        "Predict at",
        "A row to predict for, as COLUMN=VALUE.",
        widget="hidden",
        live=True,
        file_specific=True,
        private=True,
    )
    predict_options: tuple[str, ...] = define_setting(
        (),
        "Second file's options",
        "How to read the file to predict for, as OPTION=VALUE.",
        widget="hidden",
        interface="page",
        live=True,
        file_specific=True,
        private=True,
    )


def parse_assignments(assignments: Sequence[str], names: Sequence[str], noun: str = "") -> dict[str, str]:
    """Parse NAME=VALUE `assignments` into a mapping. Either side may contain an equals sign.

    An assignment whose name is not in `names` is ignored, unless `noun` is set: then it raises an
    InputError that uses `noun` (such as "column") for the names.
    """
    values_by_name = {}
    for assignment in assignments:
        split_offsets = [offset for offset, character in enumerate(assignment) if character == "="]
        for offset in reversed(split_offsets):
            if (index := find_name_index(names, assignment[:offset])) is not None:
                values_by_name[names[index]] = assignment[offset + 1 :]
                break
        else:
            if noun:
                raise InputError(
                    f"{assignment!r} should be NAME=VALUE, for a {noun} of the model: "
                    f"{', '.join(names[:MAX_LISTED_NAMES])}."
                )
    return values_by_name


def parse_input_row(row: Mapping[str, str], schema: TableSchema) -> Table:
    """Parse an input row into a one-row table. Raise InputError if a cell is unreadable."""
    parsed = parse_rows(convert_to_table({name: [text] for name, text in row.items()}, verbatim=True), schema)
    parsed.raise_first_error()
    return parsed.table


def predict_row(model: TableModel, row: Mapping[str, str]) -> dict[str, Any]:
    """Return the model's outputs for one input row: "prediction", and any other output columns."""
    outputs = model.predict_columns(parse_input_row(row, model.get_schema()))
    return {name: values[0] for name, values in outputs.items()}


def load_prediction_table(inputs: TaskInputs, settings: PredictSettings, input_name: str) -> Table | None:
    """Return the unparsed table of the second file, or None."""
    return load_table(
        inputs, settings, input_name, verbatim=True, **get_file_options(inputs, settings, input_name)
    )


def get_file_options(inputs: TaskInputs, settings: PredictSettings, input_name: str) -> dict[str, str]:
    """Return the reader's options for the second file, unless they were chosen for an earlier file."""
    file = inputs.get_file(input_name)
    options = parse_assignments(settings.predict_options, ["file", *FILE_OPTION_NAMES])
    return options if file and options.pop("file", "") == _identify_file(file) else {}


def format_file_options(file: File, options: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the value of `predict_options` that applies `options` to `file`."""
    return tuple(f"{name}={value}" for name, value in {"file": _identify_file(file), **options}.items())


def _identify_file(file: File) -> str:
    return f"{len(file.data)} {file.name}"


class PredictedTable(DataTable):
    """Every row and cell of `table` as written, then the model's outputs, which are computed in batches.

    A row with an unreadable cell has no outputs, except the reason in its warning or note.
    """

    def __init__(self, model: TableModel, table: Table) -> None:
        self._model, self._table = model, table
        self._parsed = parse_rows(table, model.get_schema())
        first_row = slice(1)
        output_names = self._compute_outputs(first_row, self._parsed.table.select_rows(first_row))
        self.header = [*table.names, *make_unique_names(output_names, table)]
        self.errors: list[str] = list(filter(None, self._parsed.errors))

    @cached_property
    def columns(self) -> Sequence[Any]:  # type: ignore[override]
        return DataTable.from_rows(self.header, self.iterate_rows()).columns

    def iterate_rows(self, batch_size: int = ROWS_PER_BATCH) -> Iterator[Sequence[Any]]:
        for rows, batch in self._parsed.table.iterate_batches(batch_size):
            cells = [get_written_cells(column.select_rows(rows)) for column in self._table.columns]
            yield from zip(*cells, *self._compute_outputs(rows, batch).values(), strict=True)

    def compute_typed_outputs(self) -> dict[str, list[Any]]:
        """Return the output columns, with labels in the type of the training labels."""
        return self._compute_outputs(slice(None), self._parsed.table, convert_types=True)

    def _compute_outputs(
        self, rows: slice, batch: Table, convert_types: bool = False
    ) -> dict[str, list[Any]]:
        outputs = {name: list(values) for name, values in self._model.predict_columns(batch).items()}
        if convert_types:
            outputs["prediction"] = self._model.convert_predictions(outputs["prediction"])
        messages = outputs.setdefault("warning" if "warning" in outputs else "note", [""] * batch.rows)
        errors = self._parsed.errors[rows]
        for row in errors.nonzero()[0].tolist():
            for values in outputs.values():
                values[row] = None
            messages[row] = errors[row]
        return outputs


def make_unique_names(names: Mapping[str, Any], table: Table) -> list[str]:
    """Return `names`, each prefixed with "new " until no column of `table` has that name."""
    unique_names = []
    for name in names:
        while table.find_column(name):
            name = f"new {name}"
        unique_names.append(name)
    return unique_names
