"""Typed records to JSON data and back. The reader follows their annotations, so a new field needs no code here."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
_Reader = Callable[[Any], Any]
_FRACTION = re.compile(r"-?[0-9]{1,1000}(/[1-9][0-9]{0,999})?")


class Mismatch(ValueError):
    """The data does not have the shape of the type."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.path: list[str] = []

    def __str__(self) -> str:
        if not self.path:
            return self.problem
        return f"{self.problem} at {'/'.join(self.path)}"


def to_data(value: Any) -> Any:
    """Return what `json.dumps` can write. Raise TypeError for a value that has no such form."""
    return _writer(value.__class__)(value)


def from_data(kind: type[T], data: object) -> T:
    """Return the `kind` that `data` describes. Raise Mismatch for a missing key, an unknown one or a wrong type."""
    return cast(T, _reader(cast(Any, kind))(data))


@cache
def _writer(kind: Any) -> Callable[[Any], Any]:
    if issubclass(kind, Enum):
        return attrgetter("value")
    if issubclass(kind, (NoneType, str, int, float)):
        return lambda value: value
    if issubclass(kind, Fraction):
        return str
    if issubclass(kind, datetime):
        return datetime.isoformat
    if _field_names(kind):
        return partial(_write_record, _defaults(kind))
    if issubclass(kind, (tuple, list)):
        return lambda items: list(map(to_data, items))
    if issubclass(kind, Mapping):
        return lambda mapping: {key: to_data(item) for key, item in mapping.items()}
    raise TypeError(f"A {kind.__name__} cannot be stored.")


def _write_record(defaults: Mapping[str, object], record: object) -> dict[str, Any]:
    """A field that was left at its default is left out, which is most of a result."""
    return {
        name: to_data(value) for name, default in defaults.items() if (value := getattr(record, name)) is not default
    }


@cache
def _defaults(kind: Any) -> dict[str, object]:
    if dataclasses.is_dataclass(kind):
        return {field.name: field.default for field in dataclasses.fields(kind)}
    return {name: kind._field_defaults.get(name, dataclasses.MISSING) for name in kind._fields}


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    """Return the fields of a dataclass or a named tuple, and nothing for any other type."""
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return getattr(kind, "_fields", ())


@cache
def _reader(kind: Any) -> _Reader:
    origin = get_origin(kind)
    arguments = get_args(kind)
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return partial(_read_optional, _reader(arguments[0]))
    if origin is list or (origin is tuple and arguments[-1] is Ellipsis):
        return partial(_read_sequence, origin, _reader(arguments[0]))
    if origin is tuple:
        return partial(_read_fixed_tuple, [_reader(argument) for argument in arguments])
    if origin in (dict, Mapping) and arguments[0] is str:
        return partial(_read_mapping, _reader(arguments[1]))
    if kind in (str, int, bool):
        return partial(_expect, kind)
    if kind is float:
        return _read_float
    if kind is Fraction:
        return _read_fraction
    if kind is datetime:
        return lambda data: datetime.fromisoformat(_expect(str, data))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return partial(_read_enum, kind)
    if names := _field_names(kind):
        hints = get_type_hints(kind)
        required = {name for name, default in _defaults(kind).items() if default is dataclasses.MISSING}
        return partial(_read_record, kind, {name: _reader(hints[name]) for name in names}, required)
    raise TypeError(f"{kind} cannot be stored.")


def _expect(kind: type[T], data: object) -> T:
    if type(data) is not kind:
        raise Mismatch(f"{data!r:.40} is not a {kind.__name__}")
    return data


def _read_float(data: object) -> float:
    if type(data) is int:
        return data
    return _expect(float, data)


def _read_fraction(data: object) -> Fraction:
    text = _expect(str, data)
    if not _FRACTION.fullmatch(text):
        raise Mismatch(f"{text!r:.40} is not a whole number or a fraction")
    return Fraction(text)


def _read_enum(kind: type[Enum], data: object) -> Enum:
    try:
        return kind(data)
    except ValueError:
        raise Mismatch(f"{data!r:.40} is not a {kind.__name__}") from None


def _read_optional(read: _Reader, data: object) -> object:
    return None if data is None else read(data)


def _read_sequence(container: _Reader, read: _Reader, data: object) -> object:
    return container(map(read, _expect(list, data)))


def _read_fixed_tuple(readers: list[_Reader], data: object) -> tuple[object, ...]:
    items = _expect(list, data)
    if len(items) != len(readers):
        raise Mismatch(f"a list has {len(items)} items instead of {len(readers)}")
    return tuple(read(item) for read, item in zip(readers, items, strict=True))


def _read_mapping(read: _Reader, data: object) -> dict[str, object]:
    return {key: _read_entry(key, read, item) for key, item in _expect(dict, data).items()}


def _read_record(kind: Callable[..., T], readers: dict[str, _Reader], required: set[str], data: object) -> T:
    fields = _expect(dict, data)
    if unknown := fields.keys() - readers.keys():
        raise Mismatch(f"the key `{min(unknown)}` is unknown")
    if missing := required - fields.keys():
        raise Mismatch(f"the key `{min(missing)}` is missing")
    return kind(**{name: _read_entry(name, readers[name], item) for name, item in fields.items()})


def _read_entry(key: str, read: _Reader, data: object) -> object:
    try:
        return read(data)
    except Mismatch as error:
        error.path.insert(0, key)
        raise
