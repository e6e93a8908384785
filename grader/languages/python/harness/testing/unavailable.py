"""What a test file gets while it is imported, in place of something that the code under test could not give."""

import dis
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType
from typing import Any

from ..standins.mirrors import SPECIALS


class Unavailable:
    """Whatever is done with it gives itself, so that the import goes on. Any use in a test fails that test."""

    def __init__(self, use: Any) -> None:
        """`use` is called at each use."""
        vars(self)["_use"] = use

    def __getattr__(self, name: str) -> "Unavailable":
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        return _used(self)

    def __setattr__(self, name: str, value: object) -> None:
        _used(self)

    def __iter__(self) -> Iterator[object]:
        _used(self)
        return iter(())

    def __bool__(self) -> bool:
        _used(self)
        return True

    def __repr__(self) -> str:
        return "<missing>"

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()

    def __instancecheck__(self, instance: object) -> bool:
        return bool(self)


def _used(self: Unavailable, /, *args: object, **keywords: object) -> Unavailable:
    vars(self)["_use"]()
    return self


_OWN = {"__iter__", "__bool__", "__repr__", "__str__", "__format__", "__hash__", "__get__"}
for _name in SPECIALS - _OWN:
    setattr(Unavailable, _name, _used)


def use_those_named_by(test: Any, owner: type | None, parameters: dict[str, object]) -> None:
    """`assert missing is not None` uses a name without doing anything with its value. `owner` is the test's class."""
    values: list[Any] = [test, *parameters.values()]
    home = getattr(inspect.unwrap(test), "__globals__", None)
    seen = set()
    for value in values:  # The list grows meanwhile, by what the test and its helpers name.
        if type(value) is Unavailable:
            _used(value)
        function = inspect.unwrap(value) if type(value) in (FunctionType, MethodType) else None
        if function and function.__globals__ is home and function not in seen:
            seen.add(function)
            for kind, name in _names(function.__code__):
                is_global = kind == "LOAD_GLOBAL"
                values.append(home.get(name) if is_global else inspect.getattr_static(owner, name, None))


def _names(code: CodeType) -> Iterator[tuple[str, str]]:
    for each in dis.get_instructions(code):
        if each.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD"):
            yield each.opname, each.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
