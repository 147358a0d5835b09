"""Tables from features and a target that come separately, as `X` and `y` do in scikit-learn."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from glassbead.api.files import is_file_source
from glassbead.api.functions import read_table
from glassbead.errors import InputError
from glassbead.inputs.table import Table
from glassbead.inputs.tables.frames import is_frame
from glassbead.tasks.settings import get_controls
from glassbead.tasks.tables import TableSettings

DEFAULT_TARGET_NAME = "target"
MAX_DENSIFIED_CELLS = 100_000_000
#: The reader's options that apply to the target's values too.
TARGET_OPTION_NAMES = ("decimal", "missing", "not_missing", "exact_labels")


def join_target(features: Any, target: Any, settings: Mapping[str, Any]) -> Table:
    """Return the table of `features`, read by the options among `settings`, with `target` as its last column."""
    if features is None:
        raise InputError("y holds values, but source is None. Pass the features first, as in fit(X, y).")
    options = {name: settings[name] for name in get_controls(TableSettings) if name in settings}
    table = read_table(_split_matrix(features), **options)
    target_options = {name: options[name] for name in TARGET_OPTION_NAMES if name in options}
    target_table = read_table(_split_target(target), **target_options)
    if len(target_table.columns) != 1:
        raise InputError(f"y must be one column; got {len(target_table.columns)}. Learn a model for each.")
    if target_table.rows != table.rows:
        raise InputError(
            f"X and y must have the same number of rows; got {table.rows:,} and {target_table.rows:,}."
        )
    (column,) = target_table.columns
    if getattr(target, "name", None) == column.name and column.name in table.names:
        raise InputError(f"X also has y's column {column.name!r}. Drop it from X, or pass y={column.name!r}.")
    column = replace(column, name=choose_target_name(column.name, table))
    return replace(table, columns=[*table.columns, column])


def choose_target_name(name: object, features: Table) -> str:
    """Return `name` if it is a usable string, or else a default; with a suffix if `features` has that column."""
    unique_name = " ".join(name.split()) if isinstance(name, str) and name.strip() else DEFAULT_TARGET_NAME
    while features.find_column(unique_name):
        unique_name += "_"
    return unique_name


def convert_to_dense(matrix: Any) -> Any:
    """Return a SciPy sparse matrix as an array, and anything else unchanged."""
    if not hasattr(type(matrix), "toarray"):
        return matrix
    if np.prod(matrix.shape, dtype=float) > MAX_DENSIFIED_CELLS:
        raise InputError(
            f"A sparse X may have up to {MAX_DENSIFIED_CELLS:,} cells; got shape {matrix.shape}. "
            "Pass its text and category columns unencoded."
        )
    return matrix.toarray()


def _split_matrix(features: Any) -> Any:
    """Return an array or a list of rows as columns, so that no row is read as a header or a total."""
    if isinstance(features, Table | Mapping) or is_frame(features) or is_file_source(features):
        return features
    matrix = convert_to_dense(features)
    if not isinstance(matrix, np.ndarray):
        matrix = np.array(matrix, object)
    if matrix.dtype.names or (matrix.ndim == 1 and matrix.size and isinstance(matrix[0], Mapping)):
        return features
    if matrix.ndim not in (1, 2) or not matrix.size or np.ndim(matrix.flat[0]):
        raise InputError(f"X must be a table, or rows of equal length; got shape {matrix.shape}.")
    columns = np.asarray(matrix).reshape(len(matrix), -1).T
    return {f"column {number}": column for number, column in enumerate(columns, 1)}


def _split_target(target: Any) -> Any:
    if is_frame(target) and len(getattr(target, "shape", ())) == 2:
        return target.reset_index(drop=True) if hasattr(type(target), "reset_index") else target
    name = getattr(target, "name", None)
    if not hasattr(target, "dtype"):
        target = np.array(target, object)
    if len(target.shape) == 2 and target.shape[1] == 1:
        target = np.asarray(target).ravel()
    if len(target.shape) != 1:
        raise InputError(f"y must be a column's name, or one value for each row; got shape {target.shape}.")
    return {name if isinstance(name, str) and name else DEFAULT_TARGET_NAME: target}
