"""The base classes of trained models, and their loading from files."""

import copy
import os
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, overload

import numpy as np

from glassbead.errors import PACKAGE_DIRECTORY, InputError, PrivacyWarning
from glassbead.serialization.archive import Archive, pack_archive, translate_load_errors, unpack_archive
from glassbead.serialization.registry import MODEL_LOADERS, PRETRAINED_LOADERS, import_object

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.preprocessing.schema import TableSchema

#: The languages that have templates. TypeScript is converted from JavaScript.
Language = Literal["js", "py"]
ExportLanguage = Literal["js", "ts", "py"]
ROWS_PER_BATCH = 8192  # bounds the memory for a classifier's probabilities


class Model(ABC):
    #: The stored kind: a key of MODEL_LOADERS. Each subclass also has a `from_archive` class method.
    kind: ClassVar[str]
    #: A sentence on how the model scored when it was trained; "" if that is unknown.
    score_summary: str = ""

    @abstractmethod
    def to_archive(self) -> Archive:
        """Return everything that `from_archive` needs, under explicit keys."""

    def to_bytes(self) -> bytes:
        """Return the content of the model file."""
        archive = self.to_archive()
        if self.score_summary:
            archive.header = archive.header | {"score_summary": self.score_summary}
        return pack_archive(archive)

    def with_score_summary(self, score_summary: str) -> Self:
        """Return a shallow copy with another `score_summary`, since a task may share its model."""
        model = copy.copy(self)
        vars(model)["score_summary"] = score_summary  # some subclasses are frozen
        return model

    def get_privacy_warning(self) -> str:
        """Return what the model reveals of the user's data, for whoever saves or exports it; or ""."""
        return ""

    @overload
    def export(self, language: ExportLanguage) -> str: ...

    @overload
    def export(
        self,
        language: ExportLanguage | Literal["onnx"],
        output: str | os.PathLike[str],
        *,
        force: bool = False,
    ) -> list[str]: ...

    def export(self, language: Any, output: Any = None, *, force: bool = False) -> str | list[str]:
        """Return the model as one readable module that imports only the language's standard library.

        With `output`, write what `glassbead export --output` does, and return the paths of the files. For an
        Images model, that is a directory or a zip file with everything that the module needs.
        """
        from glassbead.export import export_files, export_model

        self._warn_about_privacy()
        if output is not None:
            return export_files(self, language, os.fspath(output), force)
        if language == "onnx":
            raise InputError(
                "language='onnx' needs output: a directory, or the name of a .zip or .onnx file."
            )
        return export_model(self, language)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model file atomically. An existing file that is not a model file needs `force`."""
        from glassbead.serialization import output_files

        output_files.check_writable(path)
        if not force and output_files.has_content(path):
            output_files.check_replaceable(path, output_files.is_model_file(path), "a model file")
        output_files.write_file(path, self.to_bytes())
        self._warn_about_privacy()

    def _warn_about_privacy(self) -> None:
        if warning := self.get_privacy_warning():
            warnings.warn(warning, PrivacyWarning, skip_file_prefixes=(PACKAGE_DIRECTORY,))


class TableModel(Model):
    """A model that predicts from the rows of a table.

    A subclass sets `schema` from its training columns, and adds `store_schema()` to its archive's header.
    `predict` then parses new rows by it, and passes only parsed columns to the methods that take a Table.
    """

    #: None for a model that release 0.1.0 saved.
    schema: TableSchema | None = None

    @abstractmethod
    def get_input_kinds(self) -> dict[str, str]:
        """Return the kind of each column that the model reads, by name."""

    @abstractmethod
    def predict_columns(self, table: Table) -> Mapping[str, Sequence[Any]]:
        """Return the columns to add to `table`, "prediction" first, with a value for every row."""

    def predict_values(self, table: Table) -> Sequence[Any]:
        """Return the "prediction" column. Override it if the other columns are expensive."""
        return self.predict_columns(table)["prediction"]

    def get_schema(self) -> TableSchema:
        """Return the schema of exactly the columns that the model reads."""
        from glassbead.preprocessing.schema import TableSchema

        return (self.schema or TableSchema(())).select_columns(self.get_input_kinds())

    def store_schema(self) -> dict[str, Any]:
        """Return the header keys that `load_schema` reads."""
        return {"schema": self.get_schema().to_dict()} if self.schema else {}

    def convert_predictions(self, values: Sequence[Any]) -> list[Any]:
        """Convert predictions to built-in values, with labels in the type of the training labels."""
        from glassbead.preprocessing.schema import convert_labels

        if self.schema and self.schema.label_type != "string":
            return convert_labels(values, self.schema.label_type)
        return [value.item() if hasattr(value, "item") else value for value in values]

    def predict(self, rows: Any) -> Any:
        """Return one prediction for a mapping of columns to values, or a list for a table or many rows.

        An unreadable cell raises InputError. If other rows are readable, its row's prediction is None
        instead, with a warning.
        """
        return self.map_rows(rows, lambda table: self.convert_predictions(self.predict_values(table)))

    def map_rows(self, rows: Any, compute: Callable[[Table], Sequence[Any]]) -> Any:
        """Parse `rows` as `predict` does, and return the result of `compute` for each, in batches."""
        from glassbead.inputs.table_reader import convert_to_table
        from glassbead.preprocessing.schema_reader import parse_rows

        schema = self.get_schema()
        rows = _name_positional_values(rows, [column.name for column in schema.columns])
        is_single_row = isinstance(rows, Mapping) and all(
            isinstance(value, str | bytes | Mapping) or not hasattr(value, "__len__")
            for value in rows.values()
        )
        is_series = getattr(rows, "ndim", 0) == 1 and hasattr(rows, "keys")
        if is_series and schema.columns[0].name in rows:  # one row of a pandas DataFrame
            rows = [dict(rows.items())]
        parsed = parse_rows(convert_to_table([rows] if is_single_row else rows, verbatim=True), schema)
        unreadable_rows = parsed.errors.nonzero()[0].tolist()
        if len(unreadable_rows) == parsed.table.rows:
            parsed.raise_first_error()
        results = [
            value for _, batch in parsed.table.iterate_batches(ROWS_PER_BATCH) for value in compute(batch)
        ]
        for row in unreadable_rows:
            results[row] = None
        if unreadable_rows:
            warnings.warn(
                f"No prediction for {len(unreadable_rows):,} of {len(results):,} rows. "
                f"At index {unreadable_rows[0]}, {parsed.errors[unreadable_rows[0]]}.",
                skip_file_prefixes=(PACKAGE_DIRECTORY,),
            )
        return results[0] if is_single_row else results


def _name_positional_values(rows: Any, column_names: Sequence[str]) -> Any:
    """Return a list or an array as a mapping, if the model learnt from unnamed columns, as in `fit(X, y)`.

    The table reader would take a first row of text for a header. One dimension is a column if the model has
    only the first column, and otherwise a row.
    """
    is_unnamed = all(re.fullmatch(r"column \d+", name) for name in column_names)
    if not (is_unnamed and isinstance(rows, list | tuple | np.ndarray)):
        return rows
    matrix = rows if isinstance(rows, np.ndarray) else np.array(rows, object)
    if matrix.ndim not in (1, 2) or not matrix.size or matrix.dtype.names:
        return rows
    first_value = matrix.flat[0]
    if isinstance(first_value, Mapping | list | tuple | np.ndarray) or str(first_value).startswith("column "):
        return rows  # records, rows of unequal length, or a header
    columns = [matrix] if matrix.ndim == 1 and list(column_names) == ["column 1"] else list(matrix.T)
    return {f"column {number}": column for number, column in enumerate(columns, 1)}


def load_schema(archive: Archive) -> TableSchema | None:
    from glassbead.preprocessing.schema import TableSchema

    return TableSchema.from_dict(archive.header["schema"]) if "schema" in archive.header else None


def load_model(data: bytes, name: str = "The file") -> Model:
    """Return the model in a model file's bytes."""
    archive = unpack_archive(data, name)
    if archive.kind not in MODEL_LOADERS:
        raise InputError(f"{name} has kind={archive.kind!r}, which is not a model that this glassbead knows.")
    loader = import_object(MODEL_LOADERS[archive.kind])
    with translate_load_errors(name):
        model: Model = loader(archive)
    return model.with_score_summary(str(archive.header.get("score_summary", "")))


def load_pretrained(kind: str) -> Model:
    model: Model = import_object(PRETRAINED_LOADERS[kind])()
    return model
