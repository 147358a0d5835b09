"""The form that predicts with any TableModel, for a manually entered row and for a second file."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.formatting import format_count
from glassbead.labs.base import Event, FileInput
from glassbead.labs.tables import MAX_SHEET_BUTTONS, TABLE_EXTENSIONS
from glassbead.tasks.base import DataTable, TaskInputs
from glassbead.tasks.prediction import (
    FILE_OPTION_NAMES,
    PredictedTable,
    PredictSettings,
    format_file_options,
    get_file_options,
    load_prediction_table,
    parse_assignments,
    predict_row,
)
from glassbead.views import (
    Button,
    ButtonRow,
    Changes,
    Download,
    FilePicker,
    FormField,
    Group,
    InputForm,
    Paragraph,
    TableView,
    View,
)

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.models.base import TableModel

PREDICT_INPUT = FileInput("predict", "Predict for a second file", TABLE_EXTENSIONS, live=True)
FORM_NAME = "predict"
PREDICTIONS_FILENAME = "predictions.csv"
MAX_PREVIEW_ROWS = 8
MAX_PREVIEW_COLUMNS = 6


def handle_form_event(event: Event) -> Changes | None:
    """Return the settings change for an edit of the input row, or None for any other event."""
    if event.kind != "entry" or event.name != FORM_NAME:
        return None
    return {"at": tuple(f"{name}={text}" for name, text in event.values.items())}


def get_input_row(
    settings: PredictSettings, fields: Sequence[FormField], strict: bool = False
) -> dict[str, str]:
    """Return each field's text from `settings.at`, defaulting to the field's `value`.

    If `strict`, an unassigned field is missing instead, and an unknown name raises InputError.
    """
    values = parse_assignments(settings.at, [field.name for field in fields], "column" if strict else "")
    return {field.name: values.get(field.name, "" if strict else field.value) for field in fields}


class PredictionForm:
    """The "Predict" section of a frame. Its views are cached until the model or the input changes.

    Args:
        describe: Builds the views of the model's outputs for the input row.
    """

    def __init__(self, describe: Callable[[Mapping[str, Any]], Sequence[View]]) -> None:
        self._describe_outputs = describe
        self._row_cache_key: object = None
        self._row_views: list[View] = []
        self._file_cache_key: object = None
        self._file_views: list[View] = []

    def build_view(
        self, model: TableModel, fields: Sequence[FormField], settings: PredictSettings, inputs: TaskInputs
    ) -> View:
        """Return the input form, the file picker, and the predictions for each."""
        row = get_input_row(settings, fields)
        if self._row_cache_key != (model, row):
            form = InputForm(
                FORM_NAME,
                [FormField(field.name, row[field.name], field.choices, field.hint) for field in fields],
            )
            views = _build_views_or_error(lambda: self._describe_outputs(predict_row(model, row)))
            self._row_cache_key = model, row
            self._row_views = [form, *views]
        file = inputs.get_file(PREDICT_INPUT.name)
        if self._file_cache_key != (model, file, settings.predict_options):
            self._file_cache_key = model, file, settings.predict_options
            self._file_views = [FilePicker(PREDICT_INPUT.name), *_build_file_views(model, settings, inputs)]
        return Group([*self._row_views, *self._file_views], title="Predict")


def build_predictions_table(model: TableModel, settings: PredictSettings, inputs: TaskInputs) -> DataTable:
    """Return the content of predictions.csv: the second file with the model's output columns appended."""
    table = load_prediction_table(inputs, settings, PREDICT_INPUT.name)
    if table is None:
        raise InputError("Open a second file to predict for.")
    return PredictedTable(model, table)


def _build_file_views(model: TableModel, settings: PredictSettings, inputs: TaskInputs) -> list[View]:
    """Return the second file's predictions or error, with buttons for the reader's questions and sheets."""
    file = inputs.get_file(PREDICT_INPUT.name)
    if file is None:
        return []
    options = get_file_options(inputs, settings, PREDICT_INPUT.name)

    def create_button(label: str, changes: Changes) -> Button:
        return Button(label, changes={"predict_options": format_file_options(file, {**options, **changes})})

    table = None
    try:
        table = load_prediction_table(inputs, settings, PREDICT_INPUT.name)
        assert table is not None
        views = _build_file_preview(model, table)
    except InputError as error:
        views = [Paragraph(str(error), "bad")]
        fixes = [item for item in error.suggested_fixes.items() if item[1].keys() <= set(FILE_OPTION_NAMES)]
        if fixes:
            views.append(ButtonRow([create_button(*fix) for fix in fixes]))
    if table and len(table.sheets) > 1:
        buttons = [create_button(name, {"sheet": name}) for name in table.sheets[:MAX_SHEET_BUTTONS]]
        views.append(ButtonRow(buttons, title="Predict for the sheet"))
    if options:
        views.append(ButtonRow([Button("Undo my choices for this file", changes={"predict_options": ()})]))
    return views


def _build_file_preview(model: TableModel, table: Table) -> list[View]:
    output, column_count = PredictedTable(model, table), len(table.columns)
    head = islice(output.iterate_rows(MAX_PREVIEW_ROWS), MAX_PREVIEW_ROWS)
    header, *rows = [
        [*row[column_count:], *row[: min(column_count, MAX_PREVIEW_COLUMNS)]]
        for row in (output.header, *head)
    ]
    notes = list(table.notes)
    if output.errors:
        notes.append(f"No prediction for {format_count(len(output.errors), 'row')}: {output.errors[0]}.")
    row_count_text = format_count(table.rows, "row")
    truncation_note = (
        f"The first {MAX_PREVIEW_ROWS} of {row_count_text}." if table.rows > MAX_PREVIEW_ROWS else ""
    )
    return [
        *([Paragraph("\n".join(notes), "warn")] if notes else []),
        TableView(header, rows, note=truncation_note),
        Download(f"Save {row_count_text} with predictions", PREDICTIONS_FILENAME),
    ]


def _build_views_or_error(build_views: Callable[[], Sequence[View]]) -> Sequence[View]:
    """Show an InputError inline, so that invalid prediction input does not replace the model's frame."""
    try:
        return build_views()
    except InputError as error:
        return [Paragraph(str(error), "bad")]
