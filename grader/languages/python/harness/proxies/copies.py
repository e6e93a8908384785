"""The types whose values cross as copies. A value is split into parts, and joined again on the other side.

Only exact types count, so that no method of a student's subclass runs. The parts may be forged: a `join` must do no
more with them than build a value.
"""

import sys
from binascii import a2b_base64, b2a_base64
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple


class ValueCodec(NamedTuple):
    """Copies a value that is made from its parts."""

    split: Callable[[Any], Iterable[Any]]
    join: Callable[..., Any]
    update: Callable[[Any, Any], object] | None = None  # changes an old value in place to equal a new one


class ContainerCodec(NamedTuple):
    """Copies a value that is made empty and filled later, so that it may contain itself."""

    split: Callable[[Any], list[Any]]
    make: Callable[[Sequence[Any]], Any]  # gets the parts as they are on the wire
    fill: Callable[[Any, list[Any]], object]


def import_library(name: str) -> Any:
    """Import and return a module, without `importlib`, which a test may have patched."""
    __import__(name)
    return sys.modules[name]


def attribute_codec(module: str, kind: str, *names: str) -> ValueCodec:
    """Return the codec for a class whose constructor takes these attributes of a value."""
    return ValueCodec(
        lambda value: [getattr(value, name) for name in names],
        lambda *parts: getattr(import_library(module), kind)(*parts),
    )


def _text_codec(module: str, kind: str) -> ValueCodec:
    """Return the codec for a class whose constructor takes `str(value)`."""
    return ValueCodec(lambda value: [str(value)], lambda text: getattr(import_library(module), kind)(str(text)))


def _time_codec(kind: str, *names: str) -> ValueCodec:
    """Return the codec for `datetime.time` or `datetime.datetime`: these attributes, and `fold`."""
    return ValueCodec(
        lambda value: [value.fold, *[getattr(value, name) for name in names]],
        lambda fold, *parts: getattr(import_library("datetime"), kind)(*parts, fold=fold),
    )


def _replace_items(old: Any, new: Any) -> None:
    old[:] = new


def _keys_then_values(mapping: Any) -> list[Any]:
    return [*mapping, *mapping.values()]


def _fill_dict(mapping: Any, parts: list[Any]) -> None:
    """Replace a mapping's items. `parts` has all the keys, and then all the values."""
    middle = len(parts) // 2
    mapping.clear()
    for key, item in zip(parts[:middle], parts[middle:], strict=True):
        mapping[key] = item


def _fill_defaultdict(mapping: Any, parts: list[Any]) -> None:
    """Replace a defaultdict's factory and items. `parts` has the factory, the keys, and the values."""
    mapping.default_factory = parts[0]
    _fill_dict(mapping, parts[1:])


def _fill_set(members: Any, parts: list[Any]) -> None:
    members.clear()
    members.update(parts)


def _fill_deque(items: Any, parts: list[Any]) -> None:
    """Replace a deque's items with `parts`, except the first, which is its maximum length."""
    items.clear()
    items.extend(parts[1:])


_DATE = ("year", "month", "day")
_TIME = ("hour", "minute", "second", "microsecond", "tzinfo")

# By the top-level package and the name of each type.
CODECS: dict[str, ValueCodec | ContainerCodec] = {
    "builtins.list": ContainerCodec(list, lambda _: [], _replace_items),
    "builtins.dict": ContainerCodec(_keys_then_values, lambda _: {}, _fill_dict),
    "builtins.set": ContainerCodec(list, lambda _: set(), _fill_set),
    "collections.OrderedDict": ContainerCodec(_keys_then_values, lambda _: OrderedDict(), _fill_dict),
    "collections.Counter": ContainerCodec(_keys_then_values, lambda _: Counter(), _fill_dict),
    "collections.defaultdict": ContainerCodec(
        lambda mapping: [mapping.default_factory, *_keys_then_values(mapping)],
        lambda _: defaultdict(),
        _fill_defaultdict,
    ),
    "collections.deque": ContainerCodec(
        lambda items: [items.maxlen, *items], lambda parts: deque(maxlen=parts[0]), _fill_deque
    ),
    "builtins.tuple": ValueCodec(list, lambda *items: items),
    "builtins.frozenset": ValueCodec(list, lambda *members: frozenset(members)),
    "builtins.bytes": ValueCodec(lambda data: [b2a_base64(data, newline=False).decode()], a2b_base64),
    "builtins.bytearray": ValueCodec(
        lambda data: [bytes(data)], lambda data: bytearray(memoryview(data)), _replace_items
    ),
    "builtins.complex": attribute_codec("builtins", "complex", "real", "imag"),
    "builtins.range": attribute_codec("builtins", "range", "start", "stop", "step"),
    "builtins.slice": attribute_codec("builtins", "slice", "start", "stop", "step"),
    "builtins.ellipsis": ValueCodec(lambda _: [], lambda: ...),
    "builtins.NotImplementedType": ValueCodec(lambda _: [], lambda: NotImplemented),
    "builtins.dict_keys": ValueCodec(list, lambda *keys: dict.fromkeys(keys).keys()),
    "builtins.dict_values": ValueCodec(list, lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": ValueCodec(list, lambda *pairs: dict(pairs).items()),
    "array.array": ValueCodec(
        lambda items: [items.typecode, items.tobytes()],
        lambda code, data: import_library("array").array(code, bytes(memoryview(data))),
        _replace_items,
    ),
    "decimal.Decimal": _text_codec("decimal", "Decimal"),
    "fractions.Fraction": attribute_codec("fractions", "Fraction", "numerator", "denominator"),
    "uuid.UUID": _text_codec("uuid", "UUID"),
    "datetime.date": attribute_codec("datetime", "date", *_DATE),
    "datetime.time": _time_codec("time", *_TIME),
    "datetime.datetime": _time_codec("datetime", *_DATE, *_TIME),
    "datetime.timedelta": attribute_codec("datetime", "timedelta", "days", "seconds", "microseconds"),
    "datetime.timezone": ValueCodec(
        lambda zone: zone.__getinitargs__(), lambda *parts: import_library("datetime").timezone(*parts)
    ),
    "zoneinfo.ZoneInfo": attribute_codec("zoneinfo", "ZoneInfo", "key"),
    "pathlib.PosixPath": _text_codec("pathlib", "Path"),
    "pathlib.WindowsPath": _text_codec("pathlib", "Path"),
    "pathlib.PurePosixPath": _text_codec("pathlib", "PurePosixPath"),
    "pathlib.PureWindowsPath": _text_codec("pathlib", "PureWindowsPath"),
    "_pytest.LocalPath": _text_codec("pathlib", "Path"),
}
