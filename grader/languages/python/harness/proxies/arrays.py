"""numpy's arrays and pandas' frames as copies. Neither library is imported until one of its values arrives."""

from __future__ import annotations

import sys

from .copies import ValueCodec, import_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Parts = tuple[Any, ...]


def _split_dtype(dtype: Any) -> Parts:
    if dtype.names:
        return tuple([(name, _split_dtype(dtype[name].base), dtype[name].shape) for name in dtype.names])
    return ("T" if dtype.kind == "T" else dtype.str,)


def _join_dtype(*parts: Any) -> Any:
    dtype = import_library("numpy").dtype
    if type(parts[0]) is str:
        return dtype(parts[0])
    return dtype([(name, _join_dtype(*inner), shape) for name, inner, shape in parts])


def _split_array(array: Any) -> Parts:
    dtype = _split_dtype(array.dtype)
    if array.dtype.hasobject:
        return dtype, array.shape, tuple(array.ravel().tolist())
    return dtype, array.shape, array.astype(_join_dtype(*dtype), copy=False).tobytes()  # Fields lose their padding.


def _join_array(dtype: Parts, shape: Parts, data: Any) -> Any:
    numpy = import_library("numpy")
    kind = _join_dtype(*dtype)
    if not kind.hasobject:  # Bytes must never be taken for pointers.
        return numpy.frombuffer(bytearray(memoryview(data)), kind).reshape(shape).copy()
    array = numpy.empty(len(data), kind)
    for index, item in enumerate(data):
        array[index] = item
    return array.reshape(shape).copy()  # The copy has no `base`.


def _split_view(view: Any) -> Parts:
    """Of an array that both ends have."""
    base = view.base
    offset = view.ctypes.data - base.ctypes.data if _is_plain_memory(base) else None
    return base, offset, view.strides, *_split_array(view)


def _join_view(base: Any, offset: int | None, strides: Parts, *parts: Any) -> Any:
    """numpy checks that it lies inside its base."""
    copy = _join_array(*parts)
    if offset is None or not _is_plain_memory(base) or copy.dtype.hasobject:
        return copy
    return import_library("numpy").ndarray(copy.shape, copy.dtype, base, offset, strides)


def _is_plain_memory(array: Any) -> bool:
    return type(array) is import_library("numpy").ndarray and array.flags.c_contiguous and not array.dtype.hasobject


def _update_array(old: Any, new: Any) -> None:
    if old.shape != new.shape:
        old.shape = new.shape
    old[...] = new


def _split_masked(array: Any) -> Parts:
    return _split_array(array.data), _split_array(import_library("numpy").ma.getmaskarray(array))


def _join_masked(data: Parts, mask: Parts) -> Any:
    return import_library("numpy.ma").array(_join_array(*data), mask=_join_array(*mask))


def _split_column(column: Any) -> Parts:
    """The values of a series or an index."""
    pandas = import_library("pandas")
    dtype = column.dtype
    if isinstance(dtype, import_library("numpy").dtype):
        return "numpy", _split_array(column.to_numpy())
    values = getattr(column, "array", column)
    if isinstance(dtype, pandas.CategoricalDtype):
        return "category", _split_array(values.codes), _split_index(values.categories), bool(dtype.ordered)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return "zoned", _split_array(values.tz_convert(None).to_numpy()), _zone(dtype.tz)
    if isinstance(dtype, pandas.StringDtype):
        return "text", tuple(values.tolist()), dtype.storage, dtype.na_value
    return "other", tuple(values.tolist()), str(dtype)


def _join_column(how: str, *parts: Any) -> Any:
    pandas = import_library("pandas")
    if how == "numpy":
        return _join_array(*parts[0])
    if how == "category":
        codes, categories, ordered = parts
        return pandas.Categorical.from_codes(_join_array(*codes), _join_index(*categories), ordered)
    if how == "zoned":
        return pandas.DatetimeIndex(_join_array(*parts[0])).tz_localize("UTC").tz_convert(parts[1]).array
    if how == "text":
        items, storage, missing = parts
        options = {} if missing is pandas.NA else {"na_value": missing}  # Only newer releases have the choice.
        return pandas.array(list(items), pandas.StringDtype(storage, **options))
    return pandas.array(list(parts[0]), str(parts[1]))


def _zone(zone: Any) -> Any:
    """pytz's zones do not cross, but their names do."""
    return getattr(zone, "zone", zone)


def _split_index(index: Any) -> Parts:
    pandas = import_library("pandas")
    if isinstance(index, pandas.RangeIndex):
        return "range", index.name, index.start, index.stop, index.step
    if isinstance(index, pandas.MultiIndex):
        return (
            "multi",
            tuple(index.names),
            tuple(map(_split_index, index.levels)),
            tuple(map(_split_array, index.codes)),
        )
    is_periodic = isinstance(index, pandas.DatetimeIndex | pandas.TimedeltaIndex)
    return "plain", index.name, _split_column(index), index.freqstr if is_periodic else None


def _join_index(how: str, name: Any, *parts: Any) -> Any:
    pandas = import_library("pandas")
    if how == "range":
        return pandas.RangeIndex(*parts, name=name)
    if how == "multi":
        levels = [_join_index(*level) for level in parts[0]]
        return pandas.MultiIndex(levels, [_join_array(*codes) for codes in parts[1]], names=name)
    values = _join_column(*parts[0])
    index = pandas.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    if parts[1]:
        try:  # noqa: SIM105
            index.freq = parts[1]
        except ValueError:  # The name of a custom frequency leaves out its holidays.
            pass
    return index


def _split_series(series: Any) -> Parts:
    return _split_column(series), _split_index(series.index), series.name


def _join_series(column: Parts, index: Parts, name: Any) -> Any:
    values = _join_column(*column)
    return import_library("pandas").Series(values, _join_index(*index), values.dtype, name)


def _split_frame(frame: Any) -> Parts:
    columns = tuple([_split_column(column) for _, column in frame.items()])
    return columns, _split_index(frame.index), _split_index(frame.columns)


def _join_frame(columns: Parts, index: Parts, labels: Parts) -> Any:
    pandas = import_library("pandas")
    rows = _join_index(*index)
    arrays = [_join_column(*column) for column in columns]
    series = {position: pandas.Series(array, dtype=array.dtype) for position, array in enumerate(arrays)}
    frame = pandas.DataFrame(series, index=pandas.RangeIndex(len(rows)))
    frame.index = rows
    frame.columns = _join_index(*labels)
    return frame


def _initialize_again(old: Any, new: Any) -> None:
    old.__init__(new)


def _join_timestamp(moment: Any, zone: Any) -> Any:
    stamp = import_library("pandas").Timestamp(moment)
    return stamp if zone is None else stamp.tz_localize("UTC").tz_convert(zone)


ARRAY, VIEW = "numpy.ndarray", "numpy view"
CODECS = {
    ARRAY: ValueCodec(_split_array, _join_array, _update_array),
    VIEW: ValueCodec(_split_view, _join_view),
    "numpy.matrix": ValueCodec(_split_array, lambda *parts: _join_array(*parts).view(import_library("numpy").matrix)),
    "numpy.MaskedArray": ValueCodec(_split_masked, _join_masked, _update_array),
    "numpy.generic": ValueCodec(
        lambda scalar: _split_array(import_library("numpy").array(scalar)), lambda *parts: _join_array(*parts)[()]
    ),
    "numpy.dtype": ValueCodec(_split_dtype, _join_dtype),
    "pandas.DataFrame": ValueCodec(_split_frame, _join_frame, _initialize_again),
    "pandas.Series": ValueCodec(_split_series, _join_series, _initialize_again),
    "pandas.Index": ValueCodec(_split_index, _join_index),
    "pandas.ExtensionArray": ValueCodec(_split_column, _join_column),
    "pandas.Timestamp": ValueCodec(lambda stamp: [stamp.to_datetime64(), _zone(stamp.tz)], _join_timestamp),
    "pandas.Timedelta": ValueCodec(
        lambda delta: [delta.to_timedelta64()], lambda delta: import_library("pandas").Timedelta(delta)
    ),
    "pandas.Period": ValueCodec(
        lambda period: [period.ordinal, period.freqstr],
        lambda ordinal, freq: import_library("pandas").Period(ordinal=ordinal, freq=freq),
    ),
    "pandas.Interval": ValueCodec(
        lambda interval: [interval.left, interval.right, interval.closed],
        lambda *parts: import_library("pandas").Interval(*parts),
    ),
    "pandas.NAType": ValueCodec(lambda _: [], lambda: import_library("pandas").NA),
    "pandas.NaTType": ValueCodec(lambda _: [], lambda: import_library("pandas").NaT),
}


def family(kind: type) -> str:
    """The key in `CODECS` of a class that one of the libraries derives from a base of its own, or ""."""
    package = str(kind.__module__).partition(".")[0]
    if package == "numpy":
        numpy = sys.modules["numpy"]
        bases = [numpy.generic, numpy.dtype]
    elif package == "pandas":
        pandas = sys.modules["pandas"]
        is_wrapper = issubclass(kind, pandas.arrays.NumpyExtensionArray) and kind is not pandas.arrays.StringArray
        bases = [] if is_wrapper else [pandas.Index, pandas.api.extensions.ExtensionArray]
    else:
        return ""
    return next((f"{package}.{base.__name__}" for base in bases if issubclass(kind, base)), "")
