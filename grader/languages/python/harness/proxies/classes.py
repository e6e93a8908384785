"""The classes of proxies: one for each class on the other end, with the same name, bases and special methods."""

import sys
import types
from abc import ABCMeta
from collections import namedtuple
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

from .endpoint import Endpoint
from .subclasses import BASES, IMMUTABLE, TEXT_METHODS, base_of

__tracebackhide__ = True  # pytest leaves this file out of the tracebacks that it shows.


def _dunder_names(names: str) -> list[str]:
    return [f"__{name}__" for name in names.split()]


_BINARY = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor"
ARITHMETIC = frozenset(
    [f"__{prefix}{name}__" for name in _BINARY.split() for prefix in ("", "r", "i")] + _dunder_names("divmod rdivmod")
)
ORDER = frozenset(_dunder_names("lt le gt ge"))
_ITEMS = _dunder_names("len iter reversed getitem setitem delitem contains")
SPECIAL_METHODS = (
    ARITHMETIC
    | ORDER
    | frozenset(_ITEMS)
    | frozenset(_dunder_names("eq ne hash bool call next enter exit aenter aexit aiter anext await fspath bytes"))
    | frozenset(_dunder_names("neg pos abs invert int float complex index round floor ceil trunc repr str format get"))
)
DATA_TYPES: tuple[type, ...] = (bytes, str, int, float, complex, list, tuple, dict, set, frozenset)
# `isinstance` takes a proxy for an instance of one of these, if the remote object is one.
_CALLABLE = (types.FunctionType, types.BuiltinFunctionType, types.MethodType, property, staticmethod, classmethod)
_ITERATORS = (types.GeneratorType, types.AsyncGeneratorType, map, filter, zip, enumerate, reversed)
_OTHERS = (types.CodeType, types.MappingProxyType, types.SimpleNamespace)
_ALL: tuple[type, ...] = (*_CALLABLE, *_ITERATORS, *_OTHERS, *DATA_TYPES)
IMITATED_TYPES = {kind.__name__: kind for kind in _ALL}
# Through these, a library would read the other end's raw memory, or hand it every operand.
_NEVER_FORWARDED = frozenset(
    _dunder_names("array_interface array_struct array_ufunc array_function array_wrap array_prepare array_finalize")
)
_LOCAL_ON_OBJECTS = SPECIAL_METHODS | frozenset(_dunder_names("class reduce reduce_ex copy deepcopy dir"))
_LOCAL_ON_CLASSES = frozenset([*_dunder_names("name qualname module subclasses weakref mro_entries copy"), "mro"])
_LOCAL_ON_MODULES = frozenset(_dunder_names("name spec loader package path file cached class"))
_class_attribute = type.__getattribute__


def peer_of(proxy: object) -> Endpoint:
    """Return the end of the connection that a proxy or a proxy class belongs to."""
    kind = proxy if issubclass(type(proxy), ProxyType) else type(proxy)
    peer: Endpoint = _class_attribute(kind, "_peer")
    return peer


def _get(proxy: object, name: str) -> Any:
    """Fetch an attribute of a proxy from the other end, unless it is one that is never forwarded."""
    if name in _NEVER_FORWARDED:
        raise AttributeError(name)
    return peer_of(proxy).get(proxy, name)


def _forwarder(name: str) -> Callable[..., Any]:
    """Return a special method of that name, which forwards each call to the remote object."""

    def forward(self: object, *args: object) -> Any:
        return peer_of(self).operate(name, self, *args)

    forward.__name__ = name
    return forward


def _call(self: object, /, *args: object, **keywords: object) -> Any:
    """Implement `__call__` for a proxy, by calling the remote object."""
    return peer_of(self).call(self, args, keywords)


def _bind(self: Any, instance: object, owner: object = None) -> object:
    """Implement `__get__` for a proxy in a class body: bind a function here, and forward any other descriptor."""
    if isinstance(self, types.FunctionType):
        return self if instance is None else types.MethodType(self, instance)
    return peer_of(self).operate("__get__", self, instance, owner) if peer_of(self).is_active() else self


def _await(self: object) -> Generator[None, None, Any]:
    """Implement `__await__` for a proxy, by polling the other end. Several can be awaited together."""
    while not (result := peer_of(self).ask("await", self)):
        yield
    return result[0]


async def as_coroutine(proxy: object) -> Any:
    """Wrap the proxy for a remote coroutine in a real one, as asyncio and `inspect` require."""
    return await proxy  # type: ignore[misc]


_METHODS = {name: _forwarder(name) for name in SPECIAL_METHODS} | {
    "__call__": _call,
    "__get__": _bind,
    "__await__": _await,
}


class _RemoteAttributes:
    """Forwards setting, deleting and listing attributes, for proxies of objects, classes and modules."""

    def __setattr__(self, name: str, value: object) -> None:
        peer_of(self).ask("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        peer_of(self).ask("delete", self, name)

    def __dir__(self) -> list[str]:
        return list(peer_of(self).ask("dir", self)) if peer_of(self).is_active() else []


class ProxyType(_RemoteAttributes, type):
    """The metaclass of proxy classes. Each of those is itself the proxy for a remote class."""

    __call__ = _call

    def __getattribute__(cls, name: str) -> Any:
        """Return an attribute of the remote class, except those that Python needs to find here."""
        if name in _LOCAL_ON_CLASSES or not peer_of(cls).is_proxy(cls):
            return _class_attribute(cls, name)
        if name == "__class__":
            return _class_attribute(cls, "_shown_metaclass") or type(cls)
        if name == "__mro__":
            return tuple([each for each in _class_attribute(cls, name) if each not in (Proxy, _RemoteAttributes)])
        if name == "__dict__" and (sys._getframe(1).f_globals.get("__name__") in _ABC_MODULES):
            return _class_attribute(cls, name)
        return _get(cls, name)

    def __eq__(cls, other: object) -> bool:
        """Equal the library class that this one imitates too, so that `type(result) in (list, map)` holds."""
        return cls is other or _real_class(cls) is other

    def __hash__(cls) -> int:
        return type.__hash__(_real_class(cls))

    def mro(cls) -> list[type]:
        """Return the MRO with the class's markers added, so that the proxy for an enum counts as an `Enum`."""
        order = type.mro(cls)
        markers = [
            each for each in _class_attribute(cls, "__dict__").get("_markers", ()) if id(each) not in map(id, order)
        ]
        return [*order[:-1], *markers, object]

    def __setattr__(cls, name: str, value: object) -> None:
        """Set an attribute of the remote class or, on a local subclass of a proxy class, set it here."""
        if peer_of(cls).is_proxy(cls):
            super().__setattr__(name, value)
        else:
            type.__setattr__(cls, name, value)


def _real_class(proxy_class: type) -> type:
    """Return this end's copy of the library class that a proxy class imitates, or else that proxy class."""
    real: type = _class_attribute(proxy_class, "__dict__").get("_real_class", proxy_class)
    return real


# These tell by its `__dict__` whether a class is iterable and the like, which a proxy class's own shows as well.
_ABC_MODULES = ("collections.abc", "_collections_abc", "os", "contextlib")


class Proxy(_RemoteAttributes):
    """The base class of the proxies for ordinary objects."""

    __repr__ = _METHODS["__repr__"]
    __str__ = _METHODS["__str__"]
    __format__ = _METHODS["__format__"]

    def __getattribute__(self, name: str) -> Any:
        if name in _LOCAL_ON_OBJECTS:
            return object.__getattribute__(self, name)
        return _get(self, name)

    def __copy__(self) -> Any:
        return peer_of(self).ask("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return peer_of(self).ask("deepcopy", self)


class ModuleProxy(_RemoteAttributes, types.ModuleType):
    def __getattribute__(self, name: str) -> Any:
        if name in _LOCAL_ON_MODULES:
            return object.__getattribute__(self, name)
        return _get(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in _LOCAL_ON_MODULES:
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)


def _get_remote_attribute(self: object, name: str) -> Any:
    """Implement `__getattr__` for a copied exception or named tuple, whose methods stay remote."""
    if name.startswith(("__", "_pytest")):
        raise AttributeError(name)
    return _get(self, name)


def list_special_methods(kind: type, without: Sequence[type] = ()) -> list[str]:
    """Return the names of a class's special methods, except those from `object` and `without`.

    A name starts with "-" if the class sets that method to None.
    """
    found: dict[str, object] = {}
    for base in reversed(kind.__mro__[:-1]):
        if base not in without:
            found.update({name: method for name, method in vars(base).items() if name in SPECIAL_METHODS})
    return [name if method is not None else f"-{name}" for name, method in found.items()]


class ClassDescription(NamedTuple):
    """What one end says about a class of its own. On the wire it is a list, in this order."""

    module: str
    qualified_name: str
    is_library: bool
    bases: list[int]
    specials: list[str]  # as from `list_special_methods`
    class_specials: list[str]  # of its metaclass, like an enum's `__iter__`
    metaclass: str  # its name
    fields: list[str] | None  # of a named tuple
    real_base_name: str = ""  # see `subclasses`

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2]

    @property
    def real_base(self) -> type:
        """The built-in type whose data the proxies really hold, or `object`."""
        return BASES.get(self.real_base_name, object)


def _methods(specials: list[str]) -> dict[str, Any]:
    """Return forwarding methods by name, for names as `list_special_methods` gives them."""
    return {name.removeprefix("-"): None if name[0] == "-" else _METHODS[name] for name in specials}


def _methods_of_data(base: Any, bases: list[type], specials: list[str]) -> dict[str, Any]:
    """Return the members with which a proxy that is a real string, number or tuple uses its own data.

    Raise `ValueError` if the class claims operators of its own, as those could contradict the data.
    """
    inherited = {
        name
        for each in bases
        for kind in _class_attribute(each, "__mro__")
        for name in _class_attribute(kind, "__dict__")
    }
    own = {name for name in SPECIAL_METHODS - TEXT_METHODS if any(name in vars(kind) for kind in base.__mro__)}
    if (SPECIAL_METHODS & inherited | set(specials)) - own - TEXT_METHODS:
        raise ValueError("a value with operators of its own")

    def get(self: Any, name: str) -> Any:
        """Implement `__getattribute__`: take the built-in type's public methods from here, and all else remotely."""
        if name in vars(base) and not name.startswith("_"):
            return vars(base)[name].__get__(self, base)
        return Proxy.__getattribute__(self, name)

    return {name: getattr(base, name) for name in own} | {"__getattribute__": get}


def build_class(
    peer: Endpoint, description: ClassDescription, bases: list[type], imitated: type | None, markers: list[type]
) -> type:
    """Create the proxy class for a remote class.

    `bases` are proxy classes, or real classes for an exception or a time zone. `isinstance` takes its instances for the
    `imitated` type. `markers` only appear in its MRO.
    """
    metaclasses = {"ABCMeta": ABCMeta, "EnumType": getattr(sys.modules.get("enum"), "EnumType", None)}
    members: dict[str, Any] = {
        "_peer": peer,
        "_shown_metaclass": metaclasses.get(description.metaclass),
        "__module__": description.module,
        "__qualname__": description.qualified_name,
    }
    if any(issubclass(base, BaseException) for base in bases):
        bases = [base for base in bases if issubclass(base, BaseException)]
        members |= {"__getattr__": _get_remote_attribute, "__str__": lambda self: vars(self)["_text"]}
        members |= _methods([name for name in description.specials if name == "__repr__"])
    elif description.fields is not None:
        bases = [base for base in bases if issubclass(base, tuple) and not issubclass(base, Proxy)]
        bases = bases or [namedtuple("Fields", description.fields, rename=True)]
        members |= _methods([name for name in description.specials if name not in ("__eq__", "__ne__", "__hash__")])
        members |= {"__getattr__": _get_remote_attribute}
    else:
        real = [base for base in bases if not isinstance(base, ProxyType)]
        bases = [base for base in bases if issubclass(base, Proxy) and base_of(base) in (object, description.real_base)]
        bases = (bases or [Proxy]) + real + ([] if description.real_base is object else [description.real_base])
        members |= _methods(description.specials) | {"_markers": markers}
        if description.real_base in IMMUTABLE:
            members |= _methods_of_data(description.real_base, [*bases, *markers], description.specials)
        if "__eq__" in members:
            members.setdefault("__hash__", object.__hash__)
        if imitated:
            is_data = imitated in DATA_TYPES and imitated.__name__ != description.name
            shown = type(description.name, (imitated,), {"__module__": description.module}) if is_data else imitated
            members["__class__"] = property(lambda _: shown)
            if description.is_library and imitated.__name__ == description.name and imitated not in DATA_TYPES:
                members["_real_class"] = imitated
    is_iterable = "__iter__" in description.class_specials or _IterableProxyType in map(type, bases)
    return (_IterableProxyType if is_iterable else ProxyType)(description.name, tuple(bases), members)


class _IterableProxyType(ProxyType):
    """The metaclass for a remote class that is itself a collection, such as an enum."""

    __len__ = _METHODS["__len__"]
    __iter__ = _METHODS["__iter__"]
    __reversed__ = _METHODS["__reversed__"]
    __getitem__ = _METHODS["__getitem__"]
    __contains__ = _METHODS["__contains__"]

    def __bool__(cls) -> bool:
        return True


def name_of(kind: type) -> str:
    """Return a class's name, without asking the other end if it is a proxy class."""
    return str(_class_attribute(kind, "__name__"))
