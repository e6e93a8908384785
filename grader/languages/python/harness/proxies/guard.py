"""Access control for an end with secrets: the other end may call its objects and use their public attributes."""

import io
import sys
import types
from typing import Any

from .endpoint import Endpoint
from .objects import ObjectTables
from .operations import OPERATIONS

# Their public attributes lead to globals, to code, or to the test itself.
_CLOSED = (types.FrameType, types.TracebackType, types.CodeType, types.CellType)
_CLOSED_PACKAGES = ("_pytest", "pytest", "pluggy", "logging", "harness", "importlib", "_frozen_importlib")
_CLOSED_CLASSES = ("unittest.case", "unittest.result", "unittest.suite")
_NAMES = ("__name__", "__qualname__", "__module__")
# `format` follows any path of attributes that it is given.
_NEVER = {str: ("format", "format_map"), type: ("mro",)}
_MOCK_RECORDS = ("method_calls", "await_count", "await_args", "await_args_list")


class _View:
    """The dict that the other end gets for an object's `__dict__`, and what it held when they were last in sync."""

    def __init__(self, target: object, attributes: dict[str, object]) -> None:
        self.target = target
        self.known = attributes
        self.shared = dict(attributes)


class Guard:
    """Filters the other end's requests. `opens_modules` is for a solution, whose own modules are being tested."""

    def __init__(self, peer: Endpoint, tables: ObjectTables, opens_modules: bool) -> None:
        self._tables = tables
        self._peer = peer
        self._opens_modules = opens_modules
        self._private_attributes: dict[tuple[int, str], object] = {}  # that the other end has set
        self._views: dict[int, _View] = {}  # by the id of each object whose `__dict__` the other end holds

    def perform(self, op: str, target: Any, *args: Any) -> Any:
        """Run an operation on a local object if it is allowed, and strip secrets from its result."""
        if self._is_closed(target):
            error = AttributeError if op == "get" else TypeError
            raise error(f"this {type(target).__name__} cannot be used here")
        if op == "get" and args[0] == "__dict__":
            if id(target) not in self._views:
                self._views[id(target)] = _View(target, self._attributes(target))
            return self._views[id(target)].shared
        if op == "get" and args[0] == "__doc__":  # A solution's is part of its source.
            return None if self._opens_modules else target.__doc__
        if op in ("get", "set", "delete") and not self._allows(op, target, args[0]):
            return self._use_private_attribute(op, target, *args)
        result = OPERATIONS[op](target, *args)
        if op == "dir":
            return tuple([name for name in result if self._is_public(target, name)])
        if op == "signature":  # A default may be an expected value.
            masked = (("default", ...),)
            return tuple([(name, kind, masked if default else (), ()) for name, kind, default, _ in result[0]]), ()
        if op == "fields":
            return tuple([(name, None, (), options) for name, _, _, options in result if self._is_public(target, name)])
        return result

    def update_views(self) -> None:
        """Bring each `__dict__` that the other end holds up to date with its object."""
        for view in self._views.values():
            view.known = self._attributes(view.target)
            view.shared.clear()
            view.shared.update(view.known)

    def apply_views(self) -> None:
        """Copy the other end's changes to each shared `__dict__` into its object, as far as assignment could."""
        for key, view in list(self._views.items()):
            for name in view.known.keys() - view.shared.keys():
                self._store(view.target, name)
            for name, value in view.shared.items():
                if type(name) is str and (name not in view.known or view.known[name] is not value):
                    self._store(view.target, name, value)
            view.known = dict(view.shared)
            if id(view.shared) not in self._tables.shared.numbers:
                del self._views[key]

    def _attributes(self, target: object) -> dict[str, object]:
        """Return what the other end may see of an object's `__dict__`."""
        public = {name: value for name, value in vars(target).items() if self._is_public(target, name)}
        return public | {name: value for (key, name), value in self._private_attributes.items() if key == id(target)}

    def _store(self, target: object, name: str, *value: object) -> None:
        """Set an entry of an object's `__dict__` or, without a value, remove it. A private name is stored apart."""
        holder: Any
        key: Any
        if self._allows("set", target, name) and type(vars(target)) is dict:
            holder, key = vars(target), name
        elif not self._opens_modules:
            holder, key = self._private_attributes, (id(target), name)
        else:
            return
        if value:
            holder[key] = value[0]
        else:
            holder.pop(key, None)

    def _use_private_attribute(self, op: str, target: object, name: str, *value: object) -> object:
        """Get, set or delete a private attribute that the other end has added, like `node._seen`.

        These are stored apart from the object, so its real private attributes stay out of reach.
        """
        key = id(target), name
        if op == "set" and not self._opens_modules:
            self._private_attributes[key] = value[0]
            return None
        if key not in self._private_attributes:
            raise AttributeError(f"the attribute '{name}' cannot be used here: only public names can")
        return self._private_attributes[key] if op == "get" else self._private_attributes.pop(key)

    def _is_closed(self, target: Any) -> bool:
        """Return whether an object is off limits altogether, as frames, modules and pytest's objects are."""
        kind = type(target)
        if issubclass(kind, types.ModuleType):
            return not (self._opens_modules and self._peer.is_own_module(target.__name__))
        if issubclass(kind, _CLOSED):
            return True
        if issubclass(kind, type):
            return not self._peer.is_own_module(target.__module__) or _comes_from_a_runner(target)
        # The other end has its own `open` and `eval`.
        if self._tables.local.library_name(target):
            return True
        return _comes_from_a_runner(kind) and not issubclass(kind, io.IOBase)

    def _allows(self, op: str, target: Any, name: str) -> bool:
        """Return whether the other end may get, set or delete this attribute of a local object."""
        if op == "get":
            return name in _NAMES or self._is_public(target, name)
        return self._is_public(target, name) and (self._opens_modules or not issubclass(type(target), type))

    def _is_public(self, target: Any, name: str) -> bool:
        """Return whether an attribute is safe to expose: it has no underscore, and leads to no expected value."""
        if type(name) is not str or name.startswith("_"):
            return False
        for kind, names in _NEVER.items():
            is_such = issubclass(type(target), kind) or (issubclass(type(target), type) and issubclass(target, kind))
            if is_such and name in names:
                return False
        if type(target).__module__ == "functools":  # A partial's arguments are the test's own business.
            return name in ("cache_info", "cache_clear")
        mock = sys.modules.get("unittest.mock")
        if mock and issubclass(type(target), mock.NonCallableMock):
            return not hasattr(mock.AsyncMock, name) and name not in _MOCK_RECORDS
        return not _is_autospec_function(target)


def _comes_from_a_runner(kind: type) -> bool:
    """Return whether a class, or a base of it, belongs to pytest, unittest or the harness."""
    modules = [str(base.__module__) for base in kind.__mro__]
    return any(module in _CLOSED_CLASSES or module.partition(".")[0] in _CLOSED_PACKAGES for module in modules)


def _is_autospec_function(target: object) -> bool:
    """Return whether `target` is a function from `create_autospec`, whose attributes are a mock's."""
    return type(target) is types.FunctionType and "_mock_delegate" in vars(vars(target).get("mock", Guard))
