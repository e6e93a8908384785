"""Codecs for numpy and pandas. Each `_split_` function gives the plain parts from which a `_join_` one makes a copy.

Neither library is imported until one of its values arrives.
"""

import sys
from contextlib import suppress
from typing import Any

from .copies import ValueCodec, attribute_codec, import_library

Parts = tuple[Any, ...]


def _split_dtype(dtype: Any) -> Parts:
    """Return a numpy dtype as plain data: its code, or the name, dtype and shape of each field."""
    if dtype.names:
        return tuple([(name, _split_dtype(dtype[name].base), dtype[name].shape) for name in dtype.names])
    return ("T" if dtype.kind == "T" else dtype.str,)


def _join_dtype(*parts: Any) -> Any:
    """Build a numpy dtype from the code, or the fields, that `_split_dtype` gives."""
    dtype = import_library("numpy").dtype
    if type(parts[0]) is str:
        return dtype(parts[0])
    return dtype([(name, _join_dtype(*inner), shape) for name, inner, shape in parts])


def _split_array(array: Any) -> Parts:
    """Return an array's dtype, shape and data, which is bytes unless the array holds objects."""
    dtype = _split_dtype(array.dtype)
    if array.dtype.hasobject:
        return dtype, array.shape, tuple(array.ravel().tolist())
    return dtype, array.shape, array.astype(_join_dtype(*dtype), copy=False).tobytes()  # Fields lose their padding.


def _join_array(dtype: Parts, shape: Parts, data: Any) -> Any:
    """Build a numpy array from the parts that `_split_array` gives."""
    numpy = import_library("numpy")
    kind = _join_dtype(*dtype)
    if not kind.hasobject:  # Bytes must never be taken for pointers.
        return numpy.frombuffer(bytearray(memoryview(data)), kind).reshape(shape).copy()
    array = numpy.empty(len(data), kind)
    for index, item in enumerate(data):
        array[index] = item
    return array.reshape(shape).copy()  # The copy has no `base`.


def _update_array(old: Any, new: Any) -> None:
    """Change the array `old` in place to equal `new`."""
    if old.shape != new.shape:
        old.shape = new.shape
    old[...] = new


def _split_masked(array: Any) -> Parts:
    return _split_array(array.data), _split_array(import_library("numpy").ma.getmaskarray(array))


def _join_masked(data: Parts, mask: Parts) -> Any:
    return import_library("numpy.ma").array(_join_array(*data), mask=_join_array(*mask))


def _split_column(column: Any) -> Parts:
    """Return the values of a pandas series or index as a tag for their dtype, followed by plain parts."""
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
    """Build an array of values for pandas from the tag and the parts that `_split_column` gives."""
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
    """Return a time zone in a form that can cross: its name if it is from pytz, or else the zone itself."""
    return getattr(zone, "zone", zone)


def _split_index(index: Any) -> Parts:
    """Return a pandas index as a tag for its kind, its name, and plain parts."""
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
    """Build a pandas index from the parts that `_split_index` gives."""
    pandas = import_library("pandas")
    if how == "range":
        return pandas.RangeIndex(*parts, name=name)
    if how == "multi":
        levels = [_join_index(*level) for level in parts[0]]
        return pandas.MultiIndex(levels, [_join_array(*codes) for codes in parts[1]], names=name)
    values = _join_column(*parts[0])
    index = pandas.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    if parts[1]:
        with suppress(ValueError):  # The name of a custom frequency leaves out its holidays.
            index.freq = parts[1]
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
    """Build a DataFrame from the parts of its columns, of its row index and of its column labels."""
    pandas = import_library("pandas")
    rows = _join_index(*index)
    arrays = [_join_column(*column) for column in columns]
    series = {position: pandas.Series(array, dtype=array.dtype) for position, array in enumerate(arrays)}
    frame = pandas.DataFrame(series, index=pandas.RangeIndex(len(rows)))
    frame.index = rows
    frame.columns = _join_index(*labels)
    return frame


def _initialize_again(old: Any, new: Any) -> None:
    """Change a DataFrame or a Series in place to equal `new`."""
    old.__init__(new)


def _join_timestamp(moment: Any, zone: Any) -> Any:
    """Build a pandas `Timestamp` from a `datetime64`, which is in UTC if there is a time zone."""
    stamp = import_library("pandas").Timestamp(moment)
    return stamp if zone is None else stamp.tz_localize("UTC").tz_convert(zone)


CODECS = {
    "numpy.ndarray": ValueCodec(_split_array, _join_array, _update_array),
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
    "pandas.Interval": attribute_codec("pandas", "Interval", "left", "right", "closed"),
    "pandas.NAType": ValueCodec(lambda _: [], lambda: import_library("pandas").NA),
    "pandas.NaTType": ValueCodec(lambda _: [], lambda: import_library("pandas").NaT),
}


def family(kind: type) -> str:
    """Return the key in `CODECS` for a subclass of a numpy scalar or dtype, or of a pandas index or array; else ""."""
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
