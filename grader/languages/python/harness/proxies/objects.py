"""The objects and classes that the two ends know by number."""

import sys
from _abc import _abc_register  # type: ignore[import-not-found]
from abc import ABCMeta
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

from ..values import Handles
from . import arrays, classes, copies, subclasses
from .classes import ClassDescription
from .endpoint import Endpoint
from .shared import SharedValues

CODECS = copies.CODECS | arrays.CODECS
# To a test runner, their exceptions mean that a test is skipped, or is over.
TEST_RUNNERS = ("unittest", "_pytest", "pytest", "pluggy", "bdb", "doctest")
_MARKERS = (("enum", "Enum"), ("enum", "Flag"))  # A proxy class lists these in its MRO without deriving from them.
_ABSTRACT_MODULES = ("abc", "collections.abc", "numbers", "io")
_codec_keys: dict[type, str] = {}


def find_loaded(module: str, qualified_name: str) -> Any:
    """Return the object of that qualified name in a module that is already imported, or None. No code runs."""
    found: Any = sys.modules.get(module)
    if type(found) is not ModuleType:
        return None
    for name in qualified_name.split(".") if qualified_name else ():
        found = vars(found).get(name) if isinstance(found, ModuleType | type) else None
    return found


def find_codec_key(kind: type) -> str:
    """Return the key in `CODECS` of a class whose values cross as copies, or "" if they do not."""
    if type(kind) is not type and isinstance(kind, classes.ProxyType):
        return ""
    if kind not in _codec_keys:
        package = str(kind.__module__).partition(".")[0]
        name = f"{package}.{kind.__name__}"
        is_real = kind.__module__ == "builtins" or find_loaded(kind.__module__, kind.__qualname__) is kind
        _codec_keys[kind] = name if name in CODECS and is_real else arrays.family(kind)
    return _codec_keys[kind]


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields") and hasattr(kind, "_make")


class LocalObjects(Handles):
    """This end's objects that the other end has proxies for. They live as long as the connection."""

    def __init__(self, peer: Endpoint) -> None:
        super().__init__()
        self._peer = peer
        self._described: set[int] = set()
        self.real_bases: dict[int, type | None] = {}  # by the number of each described class
        self.contents = subclasses.SentItems()

    def library_name(self, value: Any) -> list[str]:
        """Return [module, name] if `value` is a library's class, function or module, and otherwise [].

        With those, the other end can use its own copy in place of a proxy.
        """
        if type(value) is ModuleType:
            name = [str(vars(value).get("__name__")), ""]
        elif type(value) in (FunctionType, BuiltinFunctionType) or issubclass(type(value), type):
            name = [str(value.__module__), value.__qualname__]
        else:
            return []
        return name if find_loaded(*name) is value and not self._peer.is_own_module(name[0]) else []

    def describe(self, kind: type, descriptions: list[Any]) -> int:
        """Return the number of a class. If it is new to the other end, add it and its bases to `descriptions`."""
        number = self.number(kind)
        if number in self._described:
            return number
        self._described.add(number)
        bases = [base for base in kind.__bases__ if base is not object and not self._peer.is_proxy(base)]
        numbers = [self.describe(base, descriptions) for base in bases]
        fields = list(kind._fields) if is_named_tuple(kind) else None  # type: ignore[attr-defined]
        is_copied = fields is not None or issubclass(kind, BaseException)  # Its built-in bases are on both ends.
        built_in = [base for base in kind.__mro__ if is_copied and base.__module__ == "builtins"]
        real_base = None if is_copied or self._peer.is_guarded else subclasses.real_base(kind, classes.SPECIAL_METHODS)
        self.real_bases[number] = real_base
        description = ClassDescription(
            module=str(kind.__module__),
            qualified_name=kind.__qualname__.removesuffix(kind.__name__) + kind.__name__,
            is_library=kind.__module__ == "builtins" or bool(self.library_name(kind)),
            bases=numbers,
            specials=classes.list_special_methods(kind, without=built_in),
            class_specials=classes.list_special_methods(type(kind), without=[type]),
            metaclass=type(kind).__name__,
            fields=fields,
            real_base_name=real_base.__name__ if real_base else "",
        )
        descriptions.append([number, *description])
        return number


class RemoteObjects:
    """The proxies for the other end's objects and classes."""

    def __init__(self, peer: Endpoint) -> None:
        self._peer = peer
        self.numbers: dict[int, int] = {}  # by the id of each proxy
        self._proxies: dict[int, Any] = {}
        self._descriptions: dict[int, ClassDescription] = {}
        self._proxy_classes: dict[int, type] = {}
        self._alive: list[object] = []  # so that no id in `numbers` is used again

    def learn(self, number: int, module: object, qualified_name: object, *rest: Any) -> None:
        """Record the description of a remote class. Raise if it is invalid, or its bases are not known yet."""
        description = ClassDescription(str(module), str(qualified_name), *rest)
        if number in self._descriptions or not all(base in self._descriptions for base in description.bases):
            raise ValueError("classes out of order")
        if description.real_base_name not in ("", *subclasses.BASES):
            raise ValueError("an unknown built-in base")
        self._descriptions[number] = description

    def note(self, number: int, proxy: object) -> None:
        """Record that `proxy` is to be sent back as the remote object of that number."""
        self.numbers[id(proxy)] = number
        self._alive.append(proxy)

    def remember(self, number: int, proxy: Any) -> Any:
        """Record and return the proxy that every later mention of this number gives."""
        self._proxies[number] = proxy
        self.note(number, proxy)
        return proxy

    def class_(self, number: int) -> Any:
        """Return the class for a remote class's number: the library's own if allowed, or else a proxy class."""
        description = self._descriptions[number]
        found = self._peer.resolve(description.module, description.qualified_name) if description.is_library else None
        return found if isinstance(found, type) else self.proxy_class(number)

    def proxy_class(self, number: int) -> type:
        """Return the proxy class for a remote class's number, building it on first use."""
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
        """Return this end's copy of a remote library class, for its proxies to imitate, or None.

        Classes whose values cross as copies are excluded: code that took a proxy for such a value would hand it the
        other operand of a comparison.
        """
        found = find_loaded(description.module, description.qualified_name) if description.is_library else None
        if not isinstance(found, type) or issubclass(found, type | BaseException | ModuleType) or find_codec_key(found):
            return None
        if description.module.partition(".")[0] in TEST_RUNNERS or self._peer.is_own_module(description.module):
            return None
        return found

    def _base(self, number: int) -> type:
        """Return the class that a proxy class derives from in place of the remote base of that number."""
        description = self._descriptions[number]
        # A datetime takes only a real subclass of this.
        is_time_zone = (description.module, description.name) == ("datetime", "tzinfo")
        found: type = copies.import_library("datetime").tzinfo if is_time_zone else self.class_(number)
        return found if is_time_zone or issubclass(found, BaseException) else self.proxy_class(number)

    def _library_ancestors(self, number: int) -> list[ClassDescription]:
        """Return the descriptions of the library classes among a remote class and all its bases."""
        numbers = [number]
        for each in numbers:  # The list grows meanwhile.
            numbers += [base for base in self._descriptions[each].bases if base not in numbers]
        return [self._descriptions[each] for each in numbers if self._descriptions[each].is_library]

    def object_(self, number: int, class_number: int, module: str = "", name: str = "") -> Any:
        """Return the proxy for a remote object or, for a library's function or module, this end's own if allowed."""
        if number in self._proxies:
            return self._proxies[number]
        if module and (own := self._peer.resolve(module, name)) is not None:
            return own
        description = self._descriptions[class_number]
        if (description.module, description.name) == ("builtins", "module"):
            return self.remember(number, type("module", (classes.ModuleProxy,), {"_peer": self._peer})(module))
        proxy_class = self.proxy_class(class_number)
        proxy: object = subclasses.base_of(proxy_class).__new__(proxy_class)
        if (description.module, description.name) == ("builtins", "coroutine"):
            self.note(number, proxy)
            proxy = classes.as_coroutine(proxy)
        return self.remember(number, proxy)

    def immutable(self, number: int, class_number: int, data: object) -> Any:
        """Return the proxy for an object of a subclass of `str`, `int` or the like. It really holds `data`."""
        proxy_class = self.proxy_class(class_number)
        base = subclasses.base_of(proxy_class)
        make = base.__new__
        if base not in subclasses.IMMUTABLE or type(data) is not base:
            raise TypeError("data of the wrong type")
        if number not in self._proxies:
            self.remember(number, make(proxy_class, data))
        return self._proxies[number]


class ObjectTables(NamedTuple):
    """All that one end knows by number."""

    local: LocalObjects
    remote: RemoteObjects
    shared: SharedValues
