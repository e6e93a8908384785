"""The objects and classes that the two ends know by number."""

from __future__ import annotations

import sys
from _abc import _abc_register  # type: ignore[import-not-found]
from abc import ABCMeta
from types import BuiltinFunctionType, FunctionType, ModuleType

from . import arrays, classes, copies, subclasses
from .classes import ClassDescription

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .peer import Peer

CODECS = copies.CODECS | arrays.CODECS
# To a test runner, their exceptions mean that a test is skipped, or is over.
TEST_RUNNERS = ("unittest", "_pytest", "pytest", "pluggy", "bdb", "doctest")
_kind_names: dict[type, str] = {}


def find_loaded(module: str, qualified_name: str) -> Any:
    """What a module that is loaded has under a name, or None."""
    found: Any = sys.modules.get(module)
    if type(found) is not ModuleType:
        return None
    for name in qualified_name.split(".") if qualified_name else ():
        found = vars(found).get(name) if isinstance(found, ModuleType | type) else None
    return found


def find_codec_key(kind: type) -> str:
    """The key in `CODECS` of a class whose values cross as copies, or ""."""
    if type(kind) is not type and isinstance(kind, classes.ProxyType):
        return ""
    if kind not in _kind_names:
        name = copies.codec_key(kind)
        is_real = kind.__module__ == "builtins" or find_loaded(kind.__module__, kind.__qualname__) is kind
        _kind_names[kind] = name if name in CODECS and is_real else arrays.family(kind)
    return _kind_names[kind]


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields") and hasattr(kind, "_make")


class LocalObjects:
    """This end's, which live as long as the connection."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._described: set[int] = set()
        self.real_bases: dict[int, type | None] = {}  # by the number of each described class
        self.contents = subclasses.SentItems()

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
        return name if find_loaded(*name) is value and not self._peer.is_own_module(name[0]) else []

    def describe(self, kind: type, descriptions: list[Any]) -> int:
        """The number of a class. If the other end does not know it yet, it is added to `descriptions`."""
        number = self.number(kind)
        if number in self._described:
            return number
        self._described.add(number)
        bases = [base for base in kind.__bases__ if base is not object and not self._peer.is_proxy(base)]
        numbers = [self.describe(base, descriptions) for base in bases]
        fields = list(kind._fields) if is_named_tuple(kind) else None  # type: ignore[attr-defined]
        is_copied = fields is not None or issubclass(kind, BaseException)  # Its built-in bases are on both ends.
        built_in = [base for base in kind.__mro__ if is_copied and base.__module__ == "builtins"]
        specials = classes.list_special_methods(kind, without=built_in)
        class_specials = classes.list_special_methods(type(kind), without=[type])
        is_library = kind.__module__ == "builtins" or bool(self.library_name(kind))
        name = [str(kind.__module__), kind.__qualname__.removesuffix(kind.__name__) + kind.__name__]
        real_base = None if is_copied or self._peer.guard else subclasses.real_base(kind, classes.SPECIAL_METHODS)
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


class RemoteObjects:
    """What stands in here for the other end's."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self.numbers: dict[int, int] = {}  # by the id of each proxy
        self._proxies: dict[int, Any] = {}
        self._descriptions: dict[int, ClassDescription] = {}
        self._proxy_classes: dict[int, type] = {}
        self._kept: list[object] = []  # so that no id in `numbers` is used again

    def learn(self, number: int, *description: Any) -> None:
        description = ClassDescription(*description)
        if number in self._descriptions or not all(base in self._descriptions for base in description.bases):
            raise ValueError("classes out of order")
        self._descriptions[number] = description

    def note(self, number: int, proxy: object) -> None:
        self.numbers[id(proxy)] = number
        self._kept.append(proxy)

    def known(self, number: int) -> Any:
        return self._proxies.get(number)

    def remember(self, number: int, proxy: Any) -> Any:
        self._proxies[number] = proxy
        self.note(number, proxy)
        return proxy

    def class_(self, number: int) -> Any:
        """This end's own class of a library, if it may be used, and otherwise a mirror."""
        description = self._descriptions[number]
        found = self._peer.resolve(description.module, description.qualified_name) if description.is_library else None
        return found if isinstance(found, type) else self.proxy_class(number)

    def proxy_class(self, number: int) -> type:
        if number not in self._proxy_classes:
            description = self._descriptions[number]
            ancestors = self._library_ancestors(number)
            names = [each.name for each in ancestors if each.module in ("builtins", "types")]
            imitated = next((classes.IMITATED_TYPES[name] for name in names if name in classes.IMITATED_TYPES), None)
            imitated = imitated or self._own_library_class(description)
            claimed = [
                find_loaded(each.module, each.name) for each in ancestors if (each.module, each.name) in _MARKERS
            ]
            bases = [self._base(base) for base in description.bases]
            proxy_class = classes.build_class(self._peer, description, bases, imitated, list(filter(None, claimed)))
            for each in ancestors:
                abstract = find_loaded(each.module, each.qualified_name)
                if type(abstract) is ABCMeta and each.module in _ABSTRACT_MODULES:
                    _abc_register(abstract, proxy_class)
            self._proxy_classes[number] = proxy_class
            self.note(number, proxy_class)
        return self._proxy_classes[number]

    def _own_library_class(self, description: ClassDescription) -> type | None:
        """Not one whose values are copies: code that takes a proxy for one of those would hand it the other."""
        found = find_loaded(description.module, description.qualified_name) if description.is_library else None
        if not isinstance(found, type) or issubclass(found, type | BaseException | ModuleType) or find_codec_key(found):
            return None
        return (
            None
            if description.module.partition(".")[0] in TEST_RUNNERS or self._peer.is_own_module(description.module)
            else found
        )

    def _base(self, number: int) -> type:
        description = self._descriptions[number]
        is_time_zone = (description.module, description.name) == (
            "datetime",
            "tzinfo",
        )  # A datetime takes only a real subclass.
        found: type = copies.import_library("datetime").tzinfo if is_time_zone else self.class_(number)
        return found if is_time_zone or issubclass(found, BaseException) else self.proxy_class(number)

    def _library_ancestors(self, number: int) -> list[ClassDescription]:
        numbers = [number]
        for each in numbers:  # The list grows meanwhile.
            numbers += [base for base in self._descriptions[each].bases if base not in numbers]
        return [self._descriptions[each] for each in numbers if self._descriptions[each].is_library]

    def object_(self, number: int, class_number: int, module: str = "", name: str = "") -> Any:
        """A proxy or, for a function or module of a library, perhaps this end's own."""
        if number in self._proxies:
            return self._proxies[number]
        if module and (own := self._peer.resolve(module, name)) is not None:
            return own
        description = self._descriptions[class_number]
        if (description.module, description.name) == ("builtins", "module"):
            return self.remember(number, type("module", (classes.ModuleProxy,), {"_peer": self._peer})(module))
        proxy: object = subclasses.base_of(proxy_class := self.proxy_class(class_number)).__new__(proxy_class)
        if (description.module, description.name) == ("builtins", "coroutine"):
            self.note(number, proxy)
            proxy = classes.as_coroutine(proxy)
        return self.remember(number, proxy)

    def immutable(self, number: int, class_number: int, data: object) -> Any:
        """Return a proxy that is a real string, number or tuple."""
        proxy_class = self.proxy_class(class_number)
        base = subclasses.base_of(proxy_class)
        make = base.__new__
        if base not in subclasses.IMMUTABLE or type(data) is not base:
            raise TypeError("data of the wrong type")
        if number not in self._proxies:
            self.remember(number, make(proxy_class, data))
        return self._proxies[number]


_MARKERS = (("enum", "Enum"), ("enum", "Flag"))
_ABSTRACT_MODULES = ("abc", "collections.abc", "numbers", "io")
