"""Telling that a test has left no trace in its process, so that the next needs no new fork.

It errs on one side: if a suite can reach anything whose state is not watched, every test counts as leaving a trace.
"""

import dis
import re
import sys
import types
from collections.abc import Callable, Iterable
from operator import is_
from typing import Any

import pytest

from ..standins.copies import KINDS, Container, kind_name
from .connection import Connection
from .unavailable import Unavailable

# Libraries that keep nothing from one test to the next, or whose state is put back.
_STATELESS = frozenset(
    re.findall(
        r"\w+",
        """pytest _pytest unittest gradescope_utils harness builtins __future__ abc cmath collections contextlib copy
        dataclasses datetime enum fractions functools inspect io _io itertools json math operator _operator random re
        string textwrap types typing""",
    )
)
_CONSTANT = (type(None), bool, int, float, str, bytes, re.Pattern, types.GetSetDescriptorType, Unavailable)
_PYTESTS = ("Mark", "MarkDecorator", "FixtureFunctionDefinition", "FixtureFunctionMarker")
_NOT_THE_SUITES = frozenset(
    ["__builtins__", "__loader__", "__spec__", "_abc_impl", "_class_cleanups", "tearDown_exceptions", "__annotate__"]
)
_MOST_ITEMS = 50_000  # Looking at more would cost as much as a fork.
_IMPORT = dis.opmap["IMPORT_NAME"]
Parts = Callable[[Any], list[Any]]


class _Unwatchable(Exception):
    pass


class Traces:
    """What the suite's modules and its tests' parameters hold now."""

    def __init__(self, items: Iterable[pytest.Item], connection: Connection) -> None:
        self._connection = connection
        self._watched: list[tuple[object, Parts, list[Any]]] | None = []
        self._process = self._state_of_process()
        modules = [each for name, each in sys.modules.items() if type(each) is types.ModuleType and self._is_own(name)]
        parameters = [value for item in items if hasattr(item, "callspec") for value in item.callspec.params.values()]
        try:
            self._watch_all([*modules, *parameters])
        except _Unwatchable:
            self._watched = None

    def are_none(self) -> bool:
        if self._watched is None or self._process != self._state_of_process():
            return False
        for value, parts_of, parts in self._watched:
            now = parts_of(value)
            if len(now) != len(parts) or not all(map(is_, now, parts)):
                return False
        return True

    def _state_of_process(self) -> tuple[object, ...]:
        return len(sys._current_frames()), sys.getrecursionlimit(), self._connection.surroundings()

    def _is_own(self, module: str) -> bool:
        return module in sys.modules and self._connection.is_own_module(module)

    def _watch_all(self, values: list[Any]) -> None:
        seen = set()
        for value in values:  # The list grows meanwhile.
            if len(values) > _MOST_ITEMS:
                raise _Unwatchable
            if type(value) not in _CONSTANT and id(value) not in seen and not self._connection.is_stand_in(value):
                seen.add(id(value))
                values += self._inner(value)

    def _watch(self, value: object, parts_of: Parts) -> list[Any]:
        assert self._watched is not None
        self._watched.append((value, parts_of, parts_of(value)))
        return self._watched[-1][2]

    def _inner(self, value: Any) -> list[Any]:
        """What a value holds. If it can change, it is watched."""
        kind = type(value)
        if kind is types.ModuleType:
            return self._watch(value, _members) if self._is_own(value.__name__) else _library(value.__name__)
        if isinstance(value, type):
            is_own = self._is_own(value.__module__)
            return [*self._watch(value, _members), kind, *value.__bases__] if is_own else _library(value.__module__)
        if kind is types.FunctionType:
            return self._of_function(value)
        if kind in (types.BuiltinFunctionType, types.MethodType):
            owner = value.__self__
            return [] if type(owner).__module__ == "random" else [owner, getattr(value, "__func__", None)]
        if kind in (staticmethod, classmethod, property):
            return [getattr(value, name, None) for name in ("__func__", "fget", "fset")]
        if copied := KINDS.get(kind_name(kind)):
            if isinstance(copied, Container):
                return self._watch(value, copied.split)
            if not copied.update and kind_name(kind) not in ("builtins.dict_keys", "builtins.dict_values"):
                return list(copied.split(value))
        if kind.__module__.startswith("_pytest"):
            return _of_pytest(value)
        if self._is_own(kind.__module__) and kind.__bases__ == (object,) and "__slots__" not in vars(kind):
            return [*self._watch(value, _members), kind]
        raise _Unwatchable

    def _of_function(self, function: types.FunctionType) -> list[Any]:
        home = function.__globals__.get("__name__", "")
        if not self._is_own(home):
            return [*_library(home), vars(function).get("__wrapped__"), *_replacements(function)]
        if _imports(function.__code__):
            raise _Unwatchable
        return self._watch(function, _state_of_function)


def _library(name: str) -> list[Any]:
    if name.partition(".")[0] not in _STATELESS:
        raise _Unwatchable
    return []


def _members(holder: object) -> list[Any]:
    return [value for name, value in vars(holder).items() if name not in _NOT_THE_SUITES]


def _state_of_function(function: types.FunctionType) -> list[Any]:
    try:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # One is empty.
        raise _Unwatchable from None
    return [function.__defaults__, function.__kwdefaults__, *cells, *_members(function)]


def _replacements(function: types.FunctionType) -> list[Any]:
    """What `@patch` was given to put in place, which all calls of a test share."""
    patches = vars(function).get("patchings", ())
    given = [each.new for each in patches if type(each.new).__name__ != "_SentinelObject"]
    return [*given, *(each.kwargs for each in patches)]


def _of_pytest(value: Any) -> list[Any]:
    name = type(value).__name__
    if name == "ParameterSet":
        return list(value.values)
    if name.startswith("Approx"):
        return [value.expected]
    if name in _PYTESTS:
        return list(vars(value).values())
    raise _Unwatchable


def _imports(code: types.CodeType) -> bool:
    inner = [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return _IMPORT in code.co_code[::2] or any(map(_imports, inner))
