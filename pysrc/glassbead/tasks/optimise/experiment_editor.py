"""Experiments by hand in the page, where the table is the setting `tries` and is edited row by row.

`tries` is the text of the file that was opened, a workbook as a data URL, or after an edit, JSON columns.
"""

import json
import math
import re
from base64 import b64decode
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.inputs.objective_function_ranges import parse_range_specs
from glassbead.inputs.table import Table, get_label_key, serialise_number
from glassbead.inputs.table_reader import convert_to_table
from glassbead.tasks.base import DataTable, Task, TaskInputs
from glassbead.tasks.optimise.examples import COOKIE_RANGES, COOKIE_TRIALS
from glassbead.tasks.optimise.experiment_log import format_range_spec, get_cell_texts, read_experiment_log
from glassbead.tasks.optimise.experiment_suggestions import SuggestSettings, SuggestTask
from glassbead.tasks.optimise.settings import EDITED_TABLE_PREFIX, OptimiseSettings

if TYPE_CHECKING:
    from glassbead.models.base import Model

FAILED_TEXT = "failed"


def read_tries(text: str) -> Table:
    if not text.strip():
        return Table([])
    if text.startswith(EDITED_TABLE_PREFIX):
        try:
            columns = dict(json.loads(text)["edited_columns"])
        except (ValueError, TypeError) as error:
            raise InputError("The table of tries is damaged.", {"Clear it": {"tries": ""}}) from error
        return convert_to_table(columns, keep_rows=True, decimal=".") if any(columns.values()) else Table([])
    if match := re.fullmatch(r"data:;base64,((?:[\w+/=]{4})*)", text, re.ASCII):
        return convert_to_table(File("The workbook", b64decode(match[1])))
    return convert_to_table(File("The table", text.encode(errors="replace")))


def infer_range_specs(text: str, result_name: str) -> str:
    """Return one NAME=RANGE line for each parameter of the table in `text`, or "" if it has none."""
    try:
        log = read_experiment_log(read_tries(text), (), result_name, ())
    except InputError:  # The task reports it.
        return ""
    return "\n".join(map(format_range_spec, log.space.parameters))


class ExperimentTask(Task[OptimiseSettings]):
    """It has no steps, and reads its settings on first use. An edit returns the new value of `tries`."""

    @property
    def done(self) -> bool:
        return True

    def step(self) -> None:
        """Do nothing."""

    @property
    def is_example(self) -> bool:
        return not self.settings.tries and self.settings.ranges == COOKIE_RANGES

    @cached_property
    def table(self) -> Table:
        return read_tries(COOKIE_TRIALS if self.is_example else self.settings.tries)

    @cached_property
    def analysis(self) -> SuggestTask:
        specs = tuple(filter(str.strip, self.settings.ranges.splitlines()))
        result_name = self.settings.result_column
        settings = SuggestSettings(
            y=result_name if self.table.find_column(result_name) else "",
            x=tuple(parse_range_specs(specs)),
            space=specs,
            maximise=self.settings.goal == "highest",
            seed=self.settings.seed,
        )
        return SuggestTask(settings, TaskInputs(objects={"file": self.table}))

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        """The text of every cell, by column name."""
        columns = map(get_cell_texts, self.table.columns)
        return [dict(zip(self.table.names, cells, strict=True)) for cells in zip(*columns, strict=True)]

    def save_row(self, row_index: int | None, texts: Mapping[str, str]) -> str:
        """Validate `texts`, and put them in a row; or in a new one, if `row_index` is None."""
        result_name = self.analysis.log.result_name
        cells = {}
        for parameter in self.analysis.space.parameters:
            name, text = parameter.name, texts.get(parameter.name, "").strip()
            if parameter.is_categorical:
                choices = {get_label_key(str(value)): str(value) for value in parameter.values}
                if get_label_key(text) not in choices:
                    raise InputError(
                        f"{name} must be one of {', '.join(choices.values())}. To use another, add it under Ranges."
                    )
                cells[name] = choices[get_label_key(text)]
            else:
                cells[name] = _normalise_number(name, text)
        result_text = texts.get(result_name, "").strip()
        has_number = result_text.lower() not in ("", FAILED_TEXT)
        cells[result_name] = (
            _normalise_number(result_name, result_text) if has_number else result_text.lower()
        )
        rows = list(self.rows)
        if row_index is None:
            rows.append(cells)
        else:
            rows[row_index] = rows[row_index] | cells
        return _serialise_rows(rows)

    def delete_rows(self, start: int, stop: int) -> str:
        return _serialise_rows(self.rows[:start] + self.rows[stop:])

    def get_result(self) -> dict[str, Any]:
        return self.analysis.get_result()

    def has_model(self) -> bool:
        try:
            return self.analysis.has_model()
        except InputError:
            return False

    def get_model(self) -> Model | None:
        return self.analysis.get_model()

    def get_data_table(self) -> DataTable:
        from glassbead.tasks.tables import to_data_table

        if not self.rows:
            return self.analysis.get_data_table()
        return to_data_table(self.table)


def _serialise_rows(rows: list[dict[str, str]]) -> str:
    names = dict.fromkeys(name for row in rows for name in row)
    return json.dumps({"edited_columns": {name: [row.get(name, "") for row in rows] for name in names}})


def _normalise_number(name: str, text: str) -> str:
    """Return `text` with a decimal point. Either decimal mark is accepted, unless it is ambiguous."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"{name} is ambiguous. Type {text.replace(',', '')} or {text.replace(',', '.')}.")
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not abs(number) < 1e300:
        raise InputError(f"{name} must be a number; got {text[:50]!r}.")
    return serialise_number(number)
