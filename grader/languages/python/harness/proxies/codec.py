"""Encoding values as the JSON members of a message, and decoding them."""

from collections.abc import Iterable, Sequence
from typing import Any

from . import exceptions, subclasses
from .classes import Proxy, ProxyType
from .copies import ContainerCodec
from .endpoint import Endpoint
from .objects import CODECS, ObjectTables, find_codec_key, is_named_tuple
from .shared import SharedValue

_PLAIN = frozenset({type(None), bool, float, str})
_PLAIN_OR_INT = _PLAIN | {int}
_MAX_INT_BITS = 2000  # bits; Python refuses to write much more in decimal
_EXCEPTION, _NAMED_TUPLE = "exception", "named tuple"
_IMMUTABLE, _CONTENTS = "immutable", "contents"  # see `subclasses`


class MessageEncoder:
    """Encodes the values of a message with these `args`. It does not recurse, so data may be nested to any depth."""

    def __init__(self, peer: Endpoint, tables: ObjectTables, args: Sequence[Any]) -> None:
        self._peer = peer
        self._argument_ids = set(map(id, args))
        self._local, self._remote, self._shared = tables.local, tables.remote, tables.shared
        self._numbers: dict[int, int] = {}  # of this message's copies, by id
        self._pending: list[tuple[int, str, Any]] = []
        self._finished = 0
        self._table: list[Any] = []
        self._classes: list[Any] = []

    def add_changed_values(self) -> None:
        """Have the message carry each shared value that has changed since the other end saw it."""
        for number, entry in self._shared.entries.items():
            if entry.has_changed():
                self._pending.append((number, entry.name, entry.value))
        for value in self._local.contents.changed():
            self._add_contents(value)

    def _add_contents(self, value: object) -> None:
        """Have the message carry the items of an object whose proxy is a real list or dict."""
        self._pending.append((self._shared.next_number(), _CONTENTS, [value, *self._local.contents.take(value)]))

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        """Return the wire form of each value. A sequence of plain scalars is returned as it is."""
        kinds = set(map(type, values))
        if kinds <= _PLAIN or (kinds == {int} and _are_short(values)):
            return values
        return list(map(self.encode, values))

    def encode(self, value: Any) -> Any:
        """Return a value's wire form: a JSON scalar, or a tagged list that refers to a copy, an object or a class."""
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is int:
            return value if value.bit_length() < _MAX_INT_BITS else ["int", f"{value:x}"]
        if id(value) in self._remote.numbers:
            return ["yours", self._remote.numbers[id(value)]]
        if number := self._numbers.get(id(value)) or self._shared.numbers.get(id(value)):
            return ["copy", number]
        if issubclass(kind, type):
            return ["class", self._local.describe(value, self._classes)]
        if name := self._codec_key(kind):
            return self._copy(name, value)
        number, class_number = self._local.number(value), self._local.describe(kind, self._classes)
        base = self._local.real_bases[class_number]
        if base in subclasses.IMMUTABLE:
            return self._copy(_IMMUTABLE, value)
        if base and self._local.contents.is_due(value):
            self._add_contents(value)
        return ["object", number, class_number, *self._local.library_name(value)]

    def _copy(self, name: str, value: object) -> list[Any]:
        """Queue a value to be sent as a copy, and return the reference to it."""
        number = self._numbers[id(value)] = self._shared.next_number()
        self._pending.append((number, name, value))
        return ["copy", number]

    def _codec_key(self, kind: type) -> str:
        """Return the name under which values of this class cross as copies, or "" if they cross as proxies."""
        if issubclass(kind, BaseException):
            return _EXCEPTION
        if issubclass(kind, tuple) and kind is not tuple and (isinstance(kind, ProxyType) or is_named_tuple(kind)):
            return _NAMED_TUPLE
        return find_codec_key(kind)

    def finish_pending(self) -> None:
        """Encode the parts of every queued copy, including the copies that those parts queue in turn."""
        while self._finished < len(self._pending):  # The list grows meanwhile.
            number, name, value = self._pending[self._finished]
            self._finished += 1
            parts = self._split(number, name, value)
            self._peer.on_send(parts)
            self._table.append([number, name, self.encode_all(parts)])

    def finish(self) -> dict[str, Any]:
        """Return the message's tables of classes and copies, to which the encoded values refer."""
        self.finish_pending()
        self._pending.clear()
        members = {"classes": self._classes, "copies": self._table}
        return {name: member for name, member in members.items() if member}

    def _split(self, number: int, name: str, value: Any) -> list[Any]:
        """Return the parts from which the other end rebuilds a copy. A mutable one or an argument is shared."""
        if name == _EXCEPTION:
            return [self._local.number(value), type(value), *exceptions.split(value, not self._peer.holds_code)]
        if name == _NAMED_TUPLE:
            return [type(value), *tuple.__iter__(value)]
        if name == _IMMUTABLE:
            return [self._local.number(value), self._local.number(type(value)), subclasses.data_of(value)]
        if name == _CONTENTS:
            return list(value)
        kind = CODECS[name]
        parts = list(kind.split(value))
        if _can_change(name) or id(value) in self._argument_ids:  # An argument must come back as the same object.
            self._shared.note(number, SharedValue(value, name, kind, parts if _can_change(name) else ()))
        return parts


def _can_change(name: str) -> bool:
    """Return whether the values that cross under this codec name are mutable."""
    kind = CODECS.get(name)
    return isinstance(kind, ContainerCodec) or bool(kind and kind.update)


def _are_short(numbers: Iterable[int]) -> bool:
    """Return whether all these integers are small enough to be written in decimal."""
    return all(map(_MAX_INT_BITS.__gt__, map(int.bit_length, numbers)))


class MessageDecoder:
    """Decodes one message, which may be forged. Any exception that it raises means a bad message."""

    def __init__(self, peer: Endpoint, tables: ObjectTables, message: dict[str, Any]) -> None:
        self._peer = peer
        self._local, self._remote, self._shared = tables.local, tables.remote, tables.shared
        self._values: dict[int, Any] = {}
        for description in message.get("classes", ()):
            self._remote.learn(*description)
        if table := {number: (name, parts) for number, name, parts in message.get("copies", ())}:
            self._build(table, {each[1] for each in message["args"] if type(each) is list and each[0] == "copy"})

    def decode_all(self, values: list[Any]) -> list[Any]:
        """Return the values for a list of wire forms, after showing them to this end's `on_receive`."""
        if type(values) is not list:
            raise TypeError("not a list")
        decoded = values if set(map(type, values)) <= _PLAIN_OR_INT else list(map(self.decode, values))
        self._peer.on_receive(decoded)
        return decoded

    def decode(self, data: Any) -> Any:
        """Return the value for a wire form: a scalar, a copy, a local object, or a proxy for a remote one."""
        if type(data) in _PLAIN_OR_INT:
            return data
        tag, first, *rest = data
        if tag == "copy":
            return self._values[first] if first in self._values else self._shared.entries[first].value
        if tag == "yours":
            return self._local.objects[first]
        if tag == "object":
            return self._remote.object_(first, *rest)
        if tag == "class":
            return self._remote.class_(first)
        if tag == "int":
            return int(first, 16)
        raise ValueError(tag)

    def _build(self, table: dict[int, tuple[str, list[Any]]], arguments: set[int]) -> None:
        """Build the copies in a message's table, and update in place those that are shared already.

        Containers are made empty first and filled last, as they may contain themselves. The copies with the numbers
        `arguments` are shared even if they cannot change.
        """
        shared = self._shared
        containers = {}
        for number, (name, parts) in table.items():
            if number in shared.entries and shared.entries[number].name != name:
                raise TypeError("a value cannot change its type")
            if isinstance(kind := CODECS.get(name), ContainerCodec):
                containers[number] = kind
                self._values[number] = shared.entries[number].value if number in shared.entries else kind.make(parts)
        for number in reversed(table):
            self._join_with_its_parts(number, table)
        # Inner ones first, as hashing a key may look at what it holds.
        for number in reversed(containers):
            containers[number].fill(self._values[number], self.decode_all(table[number][1]))
        for number, (name, _) in table.items():
            if _can_change(name) or (name in CODECS and number in arguments):
                kind, value = CODECS[name], self._values[number]
                shared.note(
                    number, SharedValue(value, name, kind, list(kind.split(value)) if _can_change(name) else ())
                )

    def _join_with_its_parts(self, first: int, table: dict[int, tuple[str, list[Any]]]) -> None:
        """Build the copy numbered `first`, after the copies that it contains, without recursion."""
        stack = [first]
        visited = set()
        while stack:
            number = stack[-1]
            if number in self._values:
                stack.pop()
                continue
            name, parts = table[number]
            inner = [part[1] for part in parts if type(part) is list and part[0] == "copy"]
            if unbuilt := [each for each in inner if each in table and each not in self._values]:
                if number in visited:
                    raise ValueError("a value that cannot change contains itself")
                visited.add(number)
                stack += unbuilt
            else:
                self._values[number] = self._join(number, name, self.decode_all(parts))

    def _join(self, number: int, name: str, parts: list[Any]) -> Any:
        """Return the value made from decoded parts. If it is shared already, update and return the existing one."""
        if name == _EXCEPTION:
            handle, *rest = parts
            return self._remote.remember(handle, exceptions.join(*rest))
        if name == _NAMED_TUPLE:
            if issubclass(parts[0], Proxy):
                raise TypeError("not a named tuple")
            return tuple.__new__(parts[0], parts[1:])
        if name == _IMMUTABLE:
            return self._remote.immutable(*parts)
        if name == _CONTENTS:
            if not self._peer.is_proxy(parts[0]):
                raise TypeError("not a proxy")
            return subclasses.fill(parts[0], parts[1:])
        kind = CODECS[name]
        assert not isinstance(kind, ContainerCodec)
        value = kind.join(*parts)
        if number not in self._shared.entries:
            return value
        assert kind.update
        old = self._shared.entries[number].value
        kind.update(old, value)
        return old
