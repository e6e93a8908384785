"""Values to and from the members of a message."""

from __future__ import annotations

from . import arrays, exceptions, subclasses
from .classes import Proxy, ProxyType
from .copies import ContainerCodec
from .objects import CODECS, find_codec_key, is_named_tuple
from .shared import SharedValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .peer import Peer

_PLAIN = frozenset({type(None), bool, float, str})
_PLAIN_OR_INT = _PLAIN | {int}
_MAX_INT_BITS = 2000  # bits; Python refuses to write much more in decimal
_EXCEPTION, _NAMED_TUPLE = "exception", "named tuple"
_IMMUTABLE, _CONTENTS = "immutable", "contents"  # see `subclasses`


class MessageEncoder:
    """For one message. It needs no recursion, so data may be nested to any depth."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._numbers: dict[int, int] = {}  # of this message's copies, by id
        self._pending: list[tuple[int, str, Any]] = []
        self._finished = 0
        self._table: list[Any] = []
        self._classes: list[Any] = []
        self._kept: list[int] = []

    def resend(self, number: int) -> None:
        entry = self._peer.shared.entries[number]
        self._pending.append((number, entry.name, entry.value))

    def send_contents(self, value: object) -> None:
        """Have the message carry the items of an object whose proxy is a real list or dict."""
        self._pending.append(
            (self._peer.next_copy_number(), _CONTENTS, [value, *self._peer.local.contents.take(value)])
        )

    def keep_identity(self, values: Sequence[Any]) -> None:
        """These values, which have been encoded, come back as themselves even if they cannot change."""
        for value in values:
            name = find_codec_key(type(value)) if id(value) in self._numbers else ""
            if name and not _can_change(name):
                self._kept.append(self._numbers[id(value)])
                self._peer.shared.note(self._kept[-1], SharedValue(value, name, CODECS[name], ()))

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        kinds = set(map(type, values))
        if kinds <= _PLAIN or (kinds == {int} and _are_short(values)):
            return values
        return list(map(self.encode, values))

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is int:
            return value if value.bit_length() < _MAX_INT_BITS else ["int", f"{value:x}"]
        peer = self._peer
        if (number := peer.remote.numbers.get(id(value))) is not None:
            return ["yours", number]
        if number := self._numbers.get(id(value)) or peer.shared.numbers.get(id(value)):
            return ["copy", number]
        if issubclass(kind, type):
            return ["class", peer.local.describe(value, self._classes)]
        if name := self._kind_name(kind):
            if name == arrays.ARRAY and id(value.base) in peer.shared.numbers:
                name = arrays.VIEW
            return self._copy(name, value)
        number, class_number = peer.local.number(value), peer.local.describe(kind, self._classes)
        base = peer.local.real_bases[class_number]
        if base in subclasses.IMMUTABLE:
            return self._copy(_IMMUTABLE, value)
        if base and peer.local.contents.is_due(value):
            self.send_contents(value)
        return ["object", number, class_number, *peer.local.library_name(value)]

    def _copy(self, name: str, value: object) -> list[Any]:
        number = self._numbers[id(value)] = self._peer.next_copy_number()
        self._pending.append((number, name, value))
        return ["copy", number]

    def _kind_name(self, kind: type) -> str:
        if issubclass(kind, BaseException):
            return _EXCEPTION
        if issubclass(kind, tuple) and kind is not tuple and (isinstance(kind, ProxyType) or is_named_tuple(kind)):
            return _NAMED_TUPLE
        return find_codec_key(kind)

    def finish_pending(self) -> None:
        """Encode the parts of all copies so far."""
        while self._finished < len(self._pending):  # The list grows meanwhile.
            number, name, value = self._pending[self._finished]
            self._finished += 1
            parts = self._split(number, name, value)
            self._peer.on_send(parts)
            self._table.append([number, name, self.encode_all(parts)])

    def finish(self) -> dict[str, Any]:
        """The members that the encoded values refer to."""
        self.finish_pending()
        self._pending.clear()
        members = {"classes": self._classes, "copies": self._table, "keep": self._kept}
        return {name: member for name, member in members.items() if member}

    def _split(self, number: int, name: str, value: Any) -> list[Any]:
        if name == _EXCEPTION:
            return [self._peer.local.number(value), type(value), *self._peer.split_exception(value)]
        if name == _NAMED_TUPLE:
            return [type(value), *tuple.__iter__(value)]
        if name == _IMMUTABLE:
            return [self._peer.local.number(value), self._peer.local.number(type(value)), subclasses.data_of(value)]
        if name == _CONTENTS:
            return list(value)
        kind = CODECS[name]
        parts = list(kind.split(value))
        if _can_change(name):
            self._peer.shared.note(number, SharedValue(value, name, kind, parts))
        return parts


def _can_change(name: str) -> bool:
    kind = CODECS.get(name)
    return isinstance(kind, ContainerCodec) or bool(kind and kind.update)


def _are_short(numbers: Iterable[int]) -> bool:
    return all(map(_MAX_INT_BITS.__gt__, map(int.bit_length, numbers)))


class MessageDecoder:
    """For one message, which may be forged. Whatever it raises means that the message makes no sense."""

    def __init__(self, peer: Peer, message: dict[str, Any]) -> None:
        self._peer = peer
        self._values: dict[int, Any] = {}
        for description in message.get("classes", ()):
            peer.remote.learn(*description)
        if table := {number: (name, parts) for number, name, parts in message.get("copies", ())}:
            self._build(table)
        for number in message.get("keep", ()):
            name = table[number][0]
            if not _can_change(name):
                peer.shared.note(number, SharedValue(self._values[number], name, CODECS[name], ()))

    def decode_all(self, values: list[Any]) -> list[Any]:
        if type(values) is not list:
            raise TypeError("not a list")
        decoded = values if set(map(type, values)) <= _PLAIN_OR_INT else list(map(self.decode, values))
        self._peer.on_receive(decoded)
        return decoded

    def decode(self, data: Any) -> Any:
        if type(data) in _PLAIN_OR_INT:
            return data
        tag, first, *rest = data
        if tag == "copy":
            return self._values[first] if first in self._values else self._peer.shared.entries[first].value
        if tag == "yours":
            return self._peer.local[first]
        if tag == "object":
            return self._peer.remote.object_(first, *rest)
        if tag == "class":
            return self._peer.remote.class_(first)
        if tag == "int":
            return int(first, 16)
        raise ValueError(tag)

    def _build(self, table: dict[int, tuple[str, list[Any]]]) -> None:
        shared = self._peer.shared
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
            if _can_change(name):
                kind, value = CODECS[name], self._values[number]
                shared.note(number, SharedValue(value, name, kind, list(kind.split(value))))

    def _join_with_its_parts(self, first: int, table: dict[int, tuple[str, list[Any]]]) -> None:
        stack = [first]
        begun = set()
        while stack:
            number = stack[-1]
            if number in self._values:
                stack.pop()
                continue
            name, parts = table[number]
            inner = [part[1] for part in parts if type(part) is list and part[0] == "copy"]
            if unbuilt := [each for each in inner if each in table and each not in self._values]:
                if number in begun:
                    raise ValueError("a value that cannot change contains itself")
                begun.add(number)
                stack += unbuilt
            else:
                self._values[number] = self._join(number, name, self.decode_all(parts))

    def _join(self, number: int, name: str, parts: list[Any]) -> Any:
        if name == _EXCEPTION:
            handle, *rest = parts
            return self._peer.remote.remember(handle, exceptions.join(*rest))
        if name == _NAMED_TUPLE:
            if issubclass(parts[0], Proxy):
                raise TypeError("not a named tuple")
            return tuple.__new__(parts[0], parts[1:])
        if name == _IMMUTABLE:
            return self._peer.remote.immutable(*parts)
        if name == _CONTENTS:
            if not self._peer.is_proxy(parts[0]):
                raise TypeError("not a proxy")
            return subclasses.fill(parts[0], parts[1:])
        kind = CODECS[name]
        assert not isinstance(kind, ContainerCodec)
        value = kind.join(*parts)
        if number not in self._peer.shared.entries:
            return value
        assert kind.update
        old = self._peer.shared.entries[number].value
        kind.update(old, value)
        return old
