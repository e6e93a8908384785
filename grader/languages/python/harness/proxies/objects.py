"""The objects and classes that the two ends know by number."""

from __future__ import annotations

import sys
from _abc import _abc_register  # type: ignore[import-not-found]
from abc import ABCMeta
from types import BuiltinFunctionType, FunctionType, ModuleType

from . import arrays, copies, mirrors, subclasses
from .mirrors import Description

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .peer import Peer

KINDS = copies.KINDS | arrays.KINDS
# To a test runner, their exceptions mean that a test is skipped, or is over.
RUNNERS = ("unittest", "_pytest", "pytest", "pluggy", "bdb", "doctest")
_kind_names: dict[type, str] = {}


def look_up(module: str, qualified_name: str) -> Any:
    """What a module that is loaded has under a name, or None."""
    found: Any = sys.modules.get(module)
    if type(found) is not ModuleType:
        return None
    for name in qualified_name.split(".") if qualified_name else ():
        found = vars(found).get(name) if isinstance(found, ModuleType | type) else None
    return found


def copied_as(kind: type) -> str:
    """The key in `KINDS` of a class whose values cross as copies, or ""."""
    if type(kind) is not type and isinstance(kind, mirrors.Mirror):
        return ""
    if kind not in _kind_names:
        name = copies.kind_name(kind)
        is_real = kind.__module__ == "builtins" or look_up(kind.__module__, kind.__qualname__) is kind
        _kind_names[kind] = name if name in KINDS and is_real else arrays.family(kind)
    return _kind_names[kind]


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields") and hasattr(kind, "_make")


class Ours:
    """This end's, which live as long as the connection."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._described: set[int] = set()
        self.real_bases: dict[int, type | None] = {}  # by the number of each described class
        self.contents = subclasses.Contents()

    def __getitem__(self, number: int) -> Any:
        return self._objects[number]

    def number(self, value: object) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._objects)
            self._objects.append(value)
        return self._numbers[id(value)]

    def library_name(self, value: Any) -> list[str]:
        """The module and name under which the other end would find its own of a class, function or module."""
        if type(value) is ModuleType:
            name = [str(vars(value).get("__name__")), ""]
        elif type(value) in (FunctionType, BuiltinFunctionType) or issubclass(type(value), type):
            name = [str(value.__module__), value.__qualname__]
        else:
            return []
        return name if look_up(*name) is value and not self._peer.is_own_module(name[0]) else []

    def describe(self, kind: type, descriptions: list[Any]) -> int:
        """The number of a class. If the other end does not know it yet, it is added to `descriptions`."""
        number = self.number(kind)
        if number in self._described:
            return number
        self._described.add(number)
        bases = [base for base in kind.__bases__ if base is not object and not self._peer.is_stand_in(base)]
        numbers = [self.describe(base, descriptions) for base in bases]
        fields = list(kind._fields) if is_named_tuple(kind) else None  # type: ignore[attr-defined]
        is_copied = fields is not None or issubclass(kind, BaseException)  # Its built-in bases are on both ends.
        built_in = [base for base in kind.__mro__ if is_copied and base.__module__ == "builtins"]
        specials = mirrors.specials_of(kind, without=built_in)
        class_specials = mirrors.specials_of(type(kind), without=[type])
        is_library = kind.__module__ == "builtins" or bool(self.library_name(kind))
        name = [str(kind.__module__), kind.__qualname__.removesuffix(kind.__name__) + kind.__name__]
        real_base = None if is_copied or self._peer.guard else subclasses.real_base(kind, mirrors.SPECIALS)
        self.real_bases[number] = real_base
        shape = [
            numbers,
            specials,
            class_specials,
            type(kind).__name__,
            fields,
            real_base.__name__ if real_base else "",
        ]
        descriptions.append([number, *name, is_library, *shape])
        return number


class Theirs:
    """What stands in here for the other end's."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self.numbers: dict[int, int] = {}  # by the id of each stand-in
        self._stand_ins: dict[int, Any] = {}
        self._descriptions: dict[int, Description] = {}
        self._mirrors: dict[int, type] = {}
        self._kept: list[object] = []  # so that no id in `numbers` is used again

    def learn(self, number: int, *description: Any) -> None:
        about = Description(*description)
        if number in self._descriptions or not all(base in self._descriptions for base in about.bases):
            raise ValueError("classes out of order")
        self._descriptions[number] = about

    def note(self, number: int, stand_in: object) -> None:
        self.numbers[id(stand_in)] = number
        self._kept.append(stand_in)

    def known(self, number: int) -> Any:
        return self._stand_ins.get(number)

    def remember(self, number: int, stand_in: Any) -> Any:
        self._stand_ins[number] = stand_in
        self.note(number, stand_in)
        return stand_in

    def class_(self, number: int) -> Any:
        """This end's own class of a library, if it may be used, and otherwise a mirror."""
        about = self._descriptions[number]
        found = self._peer.resolve(about.module, about.qualified_name) if about.is_library else None
        return found if isinstance(found, type) else self.mirror(number)

    def mirror(self, number: int) -> type:
        if number not in self._mirrors:
            about = self._descriptions[number]
            ancestors = self._library_ancestors(number)
            names = [each.name for each in ancestors if each.module in ("builtins", "types")]
            lookalike = next((mirrors.LOOKALIKES[name] for name in names if name in mirrors.LOOKALIKES), None)
            lookalike = lookalike or self._own_library_class(about)
            claimed = [look_up(each.module, each.name) for each in ancestors if (each.module, each.name) in _MARKERS]
            bases = [self._base(base) for base in about.bases]
            mirror = mirrors.build(self._peer, about, bases, lookalike, list(filter(None, claimed)))
            for each in ancestors:
                abstract = look_up(each.module, each.qualified_name)
                if type(abstract) is ABCMeta and each.module in _ABSTRACT_MODULES:
                    _abc_register(abstract, mirror)
            self._mirrors[number] = mirror
            self.note(number, mirror)
        return self._mirrors[number]

    def _own_library_class(self, about: Description) -> type | None:
        """Not one whose values are copies: code that takes a stand-in for one of those would hand it the other."""
        found = look_up(about.module, about.qualified_name) if about.is_library else None
        if not isinstance(found, type) or issubclass(found, type | BaseException | ModuleType) or copied_as(found):
            return None
        return None if about.module.partition(".")[0] in RUNNERS or self._peer.is_own_module(about.module) else found

    def _base(self, number: int) -> type:
        about = self._descriptions[number]
        is_time_zone = (about.module, about.name) == ("datetime", "tzinfo")  # A datetime takes only a real subclass.
        found: type = copies.library("datetime").tzinfo if is_time_zone else self.class_(number)
        return found if is_time_zone or issubclass(found, BaseException) else self.mirror(number)

    def _library_ancestors(self, number: int) -> list[Description]:
        numbers = [number]
        for each in numbers:  # The list grows meanwhile.
            numbers += [base for base in self._descriptions[each].bases if base not in numbers]
        return [self._descriptions[each] for each in numbers if self._descriptions[each].is_library]

    def object_(self, number: int, class_number: int, module: str = "", name: str = "") -> Any:
        """A stand-in or, for a function or module of a library, perhaps this end's own."""
        if number in self._stand_ins:
            return self._stand_ins[number]
        if module and (own := self._peer.resolve(module, name)) is not None:
            return own
        about = self._descriptions[class_number]
        if (about.module, about.name) == ("builtins", "module"):
            return self.remember(number, type("module", (mirrors.ModuleStandIn,), {"_peer": self._peer})(module))
        stand_in: object = subclasses.base_of(mirror := self.mirror(class_number)).__new__(mirror)
        if (about.module, about.name) == ("builtins", "coroutine"):
            self.note(number, stand_in)
            stand_in = mirrors.as_coroutine(stand_in)
        return self.remember(number, stand_in)

    def immutable(self, number: int, class_number: int, data: object) -> Any:
        """Return a stand-in that is a real string, number or tuple."""
        mirror = self.mirror(class_number)
        base = subclasses.base_of(mirror)
        make = base.__new__
        if base not in subclasses.IMMUTABLE or type(data) is not base:
            raise TypeError("data of the wrong type")
        if number not in self._stand_ins:
            self.remember(number, make(mirror, data))
        return self._stand_ins[number]


_MARKERS = (("enum", "Enum"), ("enum", "Flag"))
_ABSTRACT_MODULES = ("abc", "collections.abc", "numbers", "io")
