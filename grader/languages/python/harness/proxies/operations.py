"""The operations that either end can request on the other's objects."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from .classes import DATA_TYPES, IMITATED_TYPES, SPECIAL_METHODS
from .copies import import_library


def _get(target: object, name: str) -> object:
    """Return an attribute. For the `__dict__` of a module or class, return a copy without Python's internals."""
    if name == "__dict__" and isinstance(target, ModuleType | type):
        return {name: value for name, value in vars(target).items() if name not in ("__builtins__", "__loader__")}
    return getattr(target, name)


def _call(function: Any, names: tuple[str, ...] | None, *args: object) -> object:
    """Call a function. The last `len(names)` arguments are passed as keywords, under those names."""
    if not names:
        return function(*args)
    return function(*args[: -len(names)], **dict(zip(names, args[-len(names) :], strict=True)))


def _operate(target: object, name: str, *args: object) -> object:
    """Call a special method as Python would: it is looked up on the class."""
    for kind in type(target).__mro__ if type(name) is str and name in SPECIAL_METHODS else ():
        if name in vars(kind):
            method = vars(kind)[name]
            bound = method.__get__(target, type(target)) if hasattr(type(method), "__get__") else method
            return bound(*args)
    raise TypeError(f"'{type(target).__name__}' object has no {name}")


def _plain(target: Any) -> tuple[object, ...]:
    """Return, in a tuple, the built-in value of an object of a subclass of `list`, `int` or the like.

    Return () for any other object, or if the subclass overrides `__eq__`.
    """
    for kind in DATA_TYPES:
        if issubclass(type(target), kind) and type(target).__eq__ is kind.__eq__:
            if kind is str:
                return (str.__str__(target),)
            return (dict(dict.items(target)) if kind is dict else kind(target),)
    return ()


def _convert(target: object, kind: str) -> tuple[object, ...]:
    """Return, in a tuple, `target` converted to the built-in data type named `kind`; or () if that fails."""
    try:
        return (IMITATED_TYPES[kind](target),) if IMITATED_TYPES[kind] in DATA_TYPES else ()
    except Exception:
        return ()


def _equals_anything(target: object) -> bool:
    """Return whether an object claims to equal an object of an unrelated class."""
    try:
        return bool(target == type("Unrelated", (), {})())
    except Exception:
        return False


def _named_values(holder: object, names: str, unset: object) -> tuple[tuple[str, object], ...]:
    """Return each of these attributes of `holder` as a name and a value, unless its value is `unset`."""
    return tuple([(name, getattr(holder, name)) for name in names.split() if getattr(holder, name) is not unset])


def _split_signature(target: Any) -> tuple[object, ...]:
    """Return a callable's parameters and its return annotation as plain tuples, for `join_signature`."""
    signature = import_library("inspect").signature(target)
    empty = signature.empty
    parameters = [
        (each.name, int(each.kind), _named_values(each, "default", empty), _named_values(each, "annotation", empty))
        for each in signature.parameters.values()
    ]
    return tuple(parameters), _named_values(signature, "return_annotation", empty)


def join_signature(parts: Any) -> object:
    """Build an `inspect.Signature` from the parts that `_split_signature` gives."""
    inspect = import_library("inspect")
    parameters = [inspect.Parameter(name, kind, **dict(default + hint)) for name, kind, default, hint in parts[0]]
    return inspect.Signature(parameters, **dict(parts[1]))


def _split_fields(target: object) -> tuple[object, ...]:
    """Return the name, type, defaults and other options of each field of a dataclass, for `join_fields`."""
    dataclasses = import_library("dataclasses")
    fields = []
    for each in dataclasses.fields(target):
        defaults = _named_values(each, "default default_factory", dataclasses.MISSING)
        fields.append((each.name, each.type, defaults, _named_values(each, "init repr compare kw_only", None)))
    return tuple(fields)


def join_fields(fields: Any) -> dict[str, object]:
    """Build a dataclass's `__dataclass_fields__` from the parts that `_split_fields` gives."""
    dataclasses = import_library("dataclasses")
    joined = {}
    for name, kind, defaults, options in fields:
        field = joined[name] = dataclasses.field(**dict(defaults + options))
        field.name, field.type, field._field_type = name, kind, dataclasses._FIELD
    return joined


# Each takes the object first.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "get": _get,
    "set": setattr,
    "delete": delattr,
    "dir": lambda target: tuple(dir(target)),
    "call": _call,
    "operate": _operate,
    "copy": lambda target: import_library("copy").copy(target),
    "deepcopy": lambda target: import_library("copy").deepcopy(target),
    "plain": _plain,
    "convert": _convert,
    "equals anything": _equals_anything,
    "signature": _split_signature,
    "fields": _split_fields,
}
