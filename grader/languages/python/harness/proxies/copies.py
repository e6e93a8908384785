"""The types whose values cross as copies. A value is split into parts, and joined again on the other side.

Only exact types count, so that no method of a student's subclass runs. The parts may be forged: a `join` must do no
more with them than build a value.
"""

from __future__ import annotations

import sys
from binascii import a2b_base64, b2a_base64
from collections import Counter, OrderedDict, defaultdict, deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any


class ValueCodec:
    """A kind of value that is made from its parts. One with `update` can be changed in place."""

    def __init__(
        self,
        split: Callable[[Any], Iterable[Any]],
        join: Callable[..., Any],
        update: Callable[[Any, Any], object] | None = None,
    ) -> None:
        self.split = split
        self.join = join
        self.update = update


class ContainerCodec:
    """A kind of value that is made empty and filled later, so that it may contain itself.

    `make` gets the parts as they are on the wire.
    """

    def __init__(
        self,
        split: Callable[[Any], list[Any]],
        make: Callable[[Sequence[Any]], Any],
        fill: Callable[[Any, list[Any]], object],
    ) -> None:
        self.split = split
        self.make = make
        self.fill = fill


def import_library(name: str) -> Any:
    __import__(name)
    return sys.modules[name]


def _attributes(module: str, kind: str, *names: str) -> ValueCodec:
    """A value whose constructor takes these attributes."""
    return ValueCodec(
        lambda value: [getattr(value, name) for name in names],
        lambda *parts: getattr(import_library(module), kind)(*parts),
    )


def _text(module: str, kind: str) -> ValueCodec:
    return ValueCodec(lambda value: [str(value)], lambda text: getattr(import_library(module), kind)(str(text)))


def _clock(kind: str, *names: str) -> ValueCodec:
    return ValueCodec(
        lambda value: [value.fold, *[getattr(value, name) for name in names]],
        lambda fold, *parts: getattr(import_library("datetime"), kind)(*parts, fold=fold),
    )


def _replace(old: Any, new: Any) -> None:
    old[:] = new


def _flat(mapping: Any) -> list[Any]:
    return [*mapping, *mapping.values()]


def _fill_dict(mapping: Any, parts: list[Any]) -> None:
    middle = len(parts) // 2
    mapping.clear()
    for key, item in zip(parts[:middle], parts[middle:], strict=True):
        mapping[key] = item


def _fill_defaultdict(mapping: Any, parts: list[Any]) -> None:
    mapping.default_factory = parts[0]
    _fill_dict(mapping, parts[1:])


def _fill_set(members: Any, parts: list[Any]) -> None:
    members.clear()
    members.update(parts)


def _fill_deque(items: Any, parts: list[Any]) -> None:
    items.clear()
    items.extend(parts[1:])


_DATE = ("year", "month", "day")
_TIME = ("hour", "minute", "second", "microsecond", "tzinfo")

# By the top-level package and the name of each type.
CODECS: dict[str, ValueCodec | ContainerCodec] = {
    "builtins.list": ContainerCodec(list, lambda _: [], _replace),
    "builtins.dict": ContainerCodec(_flat, lambda _: {}, _fill_dict),
    "builtins.set": ContainerCodec(list, lambda _: set(), _fill_set),
    "collections.OrderedDict": ContainerCodec(_flat, lambda _: OrderedDict(), _fill_dict),
    "collections.Counter": ContainerCodec(_flat, lambda _: Counter(), _fill_dict),
    "collections.defaultdict": ContainerCodec(
        lambda mapping: [mapping.default_factory, *_flat(mapping)], lambda _: defaultdict(), _fill_defaultdict
    ),
    "collections.deque": ContainerCodec(
        lambda items: [items.maxlen, *items], lambda parts: deque(maxlen=parts[0]), _fill_deque
    ),
    "builtins.tuple": ValueCodec(list, lambda *items: items),
    "builtins.frozenset": ValueCodec(list, lambda *members: frozenset(members)),
    "builtins.bytes": ValueCodec(lambda data: [b2a_base64(data, newline=False).decode()], a2b_base64),
    "builtins.bytearray": ValueCodec(lambda data: [bytes(data)], lambda data: bytearray(memoryview(data)), _replace),
    "builtins.complex": _attributes("builtins", "complex", "real", "imag"),
    "builtins.range": _attributes("builtins", "range", "start", "stop", "step"),
    "builtins.slice": _attributes("builtins", "slice", "start", "stop", "step"),
    "builtins.ellipsis": ValueCodec(lambda _: [], lambda: ...),
    "builtins.NotImplementedType": ValueCodec(lambda _: [], lambda: NotImplemented),
    "builtins.dict_keys": ValueCodec(list, lambda *keys: dict.fromkeys(keys).keys()),
    "builtins.dict_values": ValueCodec(list, lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": ValueCodec(list, lambda *pairs: dict(pairs).items()),
    "array.array": ValueCodec(
        lambda items: [items.typecode, items.tobytes()],
        lambda code, data: import_library("array").array(code, bytes(memoryview(data))),
        _replace,
    ),
    "decimal.Decimal": _text("decimal", "Decimal"),
    "fractions.Fraction": _attributes("fractions", "Fraction", "numerator", "denominator"),
    "uuid.UUID": _text("uuid", "UUID"),
    "datetime.date": _attributes("datetime", "date", *_DATE),
    "datetime.time": _clock("time", *_TIME),
    "datetime.datetime": _clock("datetime", *_DATE, *_TIME),
    "datetime.timedelta": _attributes("datetime", "timedelta", "days", "seconds", "microseconds"),
    "datetime.timezone": ValueCodec(
        lambda zone: zone.__getinitargs__(), lambda *parts: import_library("datetime").timezone(*parts)
    ),
    "zoneinfo.ZoneInfo": _attributes("zoneinfo", "ZoneInfo", "key"),
    "pathlib.PosixPath": _text("pathlib", "Path"),
    "pathlib.WindowsPath": _text("pathlib", "Path"),
    "pathlib.PurePosixPath": _text("pathlib", "PurePosixPath"),
    "pathlib.PureWindowsPath": _text("pathlib", "PureWindowsPath"),
    "_pytest.LocalPath": _text("pathlib", "Path"),
}


def codec_key(kind: type) -> str:
    """A class's key in `CODECS`. It may have none there."""
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"
