"""Columns from the data frames and series of pandas, Polars, Arrow and others, through narwhals."""

from typing import Any

FRAME_ATTRIBUTES = ("__arrow_c_stream__", "__arrow_c_array__", "collect_schema", "iloc")


class CategoryValues(list[Any]):
    """The values of a column whose dtype is categorical, so that 1, 2 and 3 are labels."""


def is_frame(source: Any) -> bool:
    """Return whether `source` is a data frame or a series. An instance's attributes can be its columns."""
    return any(hasattr(type(source), name) for name in FRAME_ATTRIBUTES)


def extract_frame_columns(source: Any) -> list[tuple[Any, Any]] | None:
    """Return the (name, values) pairs of a frame or a series, or None if narwhals does not support it."""
    import narwhals

    names = None
    if narwhals.dependencies.is_pandas_like_series(source) and _is_record(source):
        return list(source.items())
    if narwhals.dependencies.is_pandas_like_series(source):
        source = source.to_frame("column 1" if source.name is None else source.name)
    if narwhals.dependencies.is_pandas_like_dataframe(source):
        source = _move_index_to_columns(source)
        # narwhals requires unique names, and pandas allows duplicates and tuples.
        names = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in source.columns]
        source = source.set_axis([str(index) for index in range(len(names))], axis=1)
    frame = narwhals.from_native(source, pass_through=True, allow_series=True)
    if isinstance(frame, narwhals.Series):
        return [(frame.name or "column 1", _extract_values(frame))]
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        return None
    return list(zip(names or frame.columns, map(_extract_values, frame.iter_columns()), strict=True))


def normalise_column(column: Any) -> Any:
    """Return a series, a categorical or a masked array as a list or a plain array. Return others as is."""
    if str(getattr(getattr(column, "dtype", None), "name", "")) == "category":
        return CategoryValues(column)
    if type(column).__name__ == "MaskedArray":
        return list(column) if column.dtype.kind in "mM" else column.tolist()
    if is_frame(column):
        import narwhals

        series = narwhals.from_native(column, pass_through=True, allow_series=True)
        if isinstance(series, narwhals.Series):
            return _extract_values(series)
        return column.to_pylist() if hasattr(type(column), "to_pylist") else column
    return column


def _is_record(series: Any) -> bool:
    """Return whether a pandas Series is one row of a frame, as `frame.iloc[0]` is, rather than a column."""
    index = series.index
    if index.name is not None or index.inferred_type != "string" or not index.is_unique:
        return False
    return not isinstance(series.name, str) or len({isinstance(value, str) for value in series}) > 1


def _move_index_to_columns(frame: Any) -> Any:
    """Convert the index levels that are named or hold dates to columns, unless a column has that name."""
    for level in reversed(range(frame.index.nlevels)):
        values = frame.index.get_level_values(level)
        name = values.name
        if values.inferred_type in ("datetime64", "datetime", "date", "period"):
            name = "date" if name is None else name
            values = values.to_timestamp() if values.inferred_type == "period" else values
        if name is not None and name not in frame.columns:
            frame = frame.copy(deep=False)
            frame.insert(0, name, values)
    return frame


def _extract_values(series: Any) -> Any:
    import narwhals

    dtype = series.dtype
    if dtype in (narwhals.Categorical, narwhals.Enum):
        return CategoryValues(series.to_list())
    # With nulls, numpy would convert integers to floats, which rounds those above 2**53.
    if dtype.is_float() or (dtype.is_integer() and not series.null_count()):
        return series.to_numpy()
    return series.to_list()
