"""Tables from JSON and from Python objects."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from glassbead.errors import InputError
from glassbead.inputs.tables.cell_index import NUMERIC_PREFIX, RECORD_SEPARATOR, UNIT_SEPARATOR, CellIndex
from glassbead.inputs.tables.cells import Cells
from glassbead.inputs.tables.frames import extract_frame_columns, is_frame, normalise_column
from glassbead.inputs.tables.options import JSON_PADDING_REGEX, check_size

MAX_DEPTH = 50
SUPPORTED_LAYOUTS = "a list of records, a list of rows, or a mapping of names to columns"
ColumnsByName = dict[str, Any]


def serialise_cell(value: Any) -> str:
    """Return the cell text that the column parser converts back to `value`."""
    if isinstance(value, float):
        return NUMERIC_PREFIX + float.__repr__(value).removesuffix(".0") if value == value else ""
    if isinstance(value, str):
        if value.isprintable():
            return value
        return value.replace(UNIT_SEPARATOR, " ").replace(RECORD_SEPARATOR, " ").strip(NUMERIC_PREFIX)
    if isinstance(value, bool | np.bool_):
        return NUMERIC_PREFIX + ("true" if value else "false")
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return NUMERIC_PREFIX + str(value)
    if isinstance(value, np.floating):
        return serialise_cell(float(value))
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return ""
    if isinstance(value, datetime.timedelta):
        return serialise_cell(value.total_seconds())
    if isinstance(value, np.timedelta64):
        return serialise_cell(float(value.astype("m8[us]") / np.timedelta64(1, "s")))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    if isinstance(value, bytes):
        return serialise_cell(value.decode(errors="replace"))
    return NUMERIC_PREFIX + str(value) if type(value).__name__ == "Decimal" else serialise_cell(str(value))


def index_rows(rows: Iterable[Iterable[Any]]) -> CellIndex:
    """Serialise and index rows of Python values."""
    return CellIndex.from_rows(map(serialise_cell, row) for row in rows)


def index_column(values: Any) -> Cells:
    """Serialise and index one column of Python values."""
    if hasattr(values, "iloc"):  # iterating over a pandas Series is slow
        values = values.tolist()
    cell_index = CellIndex.from_column(map(serialise_cell, values))
    return Cells(cell_index, np.arange(len(cell_index)), 0)


def parse_json(data: bytes, filename: str) -> Any:
    """Parse one JSON value, or a list of consecutive values, as in JSON Lines."""
    if (depth := _measure_depth(data)) > MAX_DEPTH:
        raise InputError(f"{filename} has a nesting depth of {depth:,}, over the limit of {MAX_DEPTH}.")
    text = data.decode()
    decoder = json.JSONDecoder(strict=False)
    match_padding: Any = re.compile(JSON_PADDING_REGEX).match
    values = []
    offset = match_padding(text).end()
    try:
        while offset < len(text):
            value, offset = decoder.raw_decode(text, offset)
            values.append(value)
            offset = match_padding(text, offset).end()
    except json.JSONDecodeError as error:
        raise InputError(
            f"{filename} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except ValueError:
        raise InputError(
            f"{filename} contains an integer with thousands of digits, too long to parse."
        ) from None
    return values[0] if len(values) == 1 else values


def _measure_depth(data: bytes) -> int:
    """Return JSON's maximum nesting depth without parsing it: a stack overflow is fatal in a browser."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    tokens = np.frombuffer(unescaped.translate(None, bytes(set(range(256)) - set(b'[]{}"'))), np.uint8)
    is_quote = tokens == ord('"')
    brackets = tokens[~np.logical_xor.accumulate(is_quote) & ~is_quote]
    depth_changes = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    return int(depth_changes.cumsum(dtype=np.int32).max(initial=0))


def extract_table(value: Any, notes: list[str]) -> Any:
    """Return the table inside a JSON document, such as the list under "data". Append to `notes`."""
    for _ in range(MAX_DEPTH):
        if not isinstance(value, dict) or not value:
            break
        if isinstance(value.get("columns"), list) and _is_list_of(value.get("data"), list):
            columns = zip_longest(*filter(_is_sequence, value["data"]))  # pandas's orient="split"
            return _collect_columns(zip_longest(value["columns"], columns))
        table_keys = [key for key, item in value.items() if _is_list_of(item, dict | list)]
        object_keys = [key for key, item in value.items() if isinstance(item, dict)]
        if table_keys:
            key = max(table_keys, key=lambda key: len(value[key]))
        elif len(object_keys) == len(value) > 1:
            return _convert_keyed_objects(value)
        elif all(isinstance(item, list) for item in value.values()):
            return value
        else:
            nested_keys = [
                key
                for key in object_keys
                if any(isinstance(item, list | dict) for item in value[key].values())
            ]
            if not nested_keys and not (object_keys and len(value) == 1):
                return [value]
            key = (nested_keys or object_keys)[0]
        if len(value) > 1:
            notes.append(f"Read the records under {key[:60]!r}, and nothing else in the file.")
        value = value[key]
    return value


def _is_list_of(value: Any, item_type: Any) -> bool:
    """Return whether `value` is a list whose first item is an `item_type`."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], item_type)


def _convert_keyed_objects(objects: dict[str, Any]) -> list[dict[str, Any]]:
    """Return records from {key: record}, or from pandas's default {column: {row number: value}}."""
    if all(key.isdecimal() for column in objects.values() for key in column):
        row_keys = dict.fromkeys(key for column in objects.values() for key in column)
        check_size(len(row_keys), len(objects))
        return [{name: column.get(key) for name, column in objects.items()} for key in row_keys]
    return [{"key": key, **record} for key, record in objects.items()]


def to_columns_or_rows(source: Any) -> ColumnsByName | list[Any]:
    """Return equally long named columns, or a list of rows in which a header is yet to be detected."""
    if is_frame(source):
        if (frame_columns := extract_frame_columns(source)) is not None:
            return _collect_columns(frame_columns)
        if hasattr(source, "to_pylist"):  # an Arrow array or record batch
            source = source.to_pylist()
    if str(getattr(source, "dtype", "")) == "category":
        return _collect_columns([("column 1", source)])
    if hasattr(source, "items"):
        return _collect_columns(source.items())
    if hasattr(source, "columns") or getattr(getattr(source, "dtype", None), "names", None):
        names = getattr(source, "columns", None) or source.dtype.names
        return _collect_columns((name, source[name]) for name in names)
    if isinstance(source, np.ndarray) and source.ndim in (1, 2) and source.dtype.kind in "iuf":
        columns = source.T if source.ndim == 2 else [source]
        return _collect_columns((f"column {number}", column) for number, column in enumerate(columns, 1))
    if not isinstance(source, Iterable):
        raise InputError(f"Cannot read a table from type {type(source).__name__}. Pass {SUPPORTED_LAYOUTS}.")
    if (ndim := getattr(source, "ndim", 1)) not in (1, 2):
        raise InputError(f"Cannot read a table from an array with ndim={ndim}. Pass {SUPPORTED_LAYOUTS}.")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
    rows = [vars(row) if hasattr(row, "__dataclass_fields__") else row for row in rows]
    record_count = sum(isinstance(row, Mapping) for row in rows)
    if not record_count:
        return [row if _is_sequence(row) else [row] for row in rows]
    if record_count < sum(row is not None for row in rows):
        raise InputError(
            f"The list has {len(rows):,} items, with records in only {record_count:,}. "
            f"Pass {SUPPORTED_LAYOUTS}."
        )
    return dict(_flatten_records(rows, "", 0))


def _flatten_records(records: list[Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    """Yield (name, column) pairs. Nested records yield dotted names, such as address.town."""
    if depth > MAX_DEPTH:
        raise InputError(f"The records' nesting depth is over the limit of {MAX_DEPTH}.")
    records = [record if isinstance(record, (dict, Mapping)) else {} for record in records]
    keys = dict.fromkeys(chain.from_iterable(records))
    check_size(len(records), len(keys))
    for key in keys:
        name = f"{prefix}{key}"
        column = [record.get(key) for record in records]
        if dict in set(map(type, column)):
            for nested_name, nested_column in _flatten_records(column, f"{name}.", depth + 1):
                yield f"{nested_name} 2" if nested_name in keys else nested_name, nested_column
            column = [None if isinstance(value, dict) else value for value in column]
            if all(value is None for value in column):
                continue
        yield name, column


def _collect_columns(pairs: Iterable[tuple[Any, Any]]) -> ColumnsByName:
    """Collect (name, column) pairs under unique names, and validate the columns' lengths."""
    columns: ColumnsByName = {}
    for key, column in pairs:
        name = str(key)
        while name in columns:
            name += " 2"
        columns[name] = normalise_column(column) if _is_sequence(column) else [column]
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1:
        raise InputError(f"The columns differ in length, from {min(lengths):,} to {max(lengths):,} values.")
    check_size(max(lengths, default=0), len(columns))
    return columns


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def to_float_array(column: Any) -> Any:
    """Return `column` as float64, or None if it has non-numbers or integers that would lose precision."""
    if isinstance(column, list | tuple):
        if not set(map(type, column)) <= {float, int, type(None)}:
            return None
    elif getattr(getattr(column, "dtype", None), "kind", "O") not in "iuf":
        return None
    try:
        values = np.array(column, np.float64)
    except OverflowError, TypeError, ValueError:
        return None
    if values.ndim != 1 or ((np.abs(values) >= 2**53).any() and _has_integers(column)):
        return None
    return values


def _has_integers(column: Any) -> bool:
    return int in set(map(type, column)) if isinstance(column, list | tuple) else column.dtype.kind != "f"
