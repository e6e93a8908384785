"""Lists, dicts and the like of which both ends hold a copy. What one end changes is changed on the other."""

from __future__ import annotations

from _operator import is_
from sys import getrefcount

from .copies import ContainerCodec, ValueCodec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# Each message costs a look at all that is shared. Past this many items, they are shared for one call only.
MAX_ITEMS = 50_000
_OVERHEAD = 10  # of looking at one more value, in items
_BYTES_PER_ITEM = 100
_UNUSED = 2  # references to a value that nothing else holds: its entry's, and that of `getrefcount`'s argument


class SharedValue:
    __slots__ = ("kind", "name", "parts", "size", "value")

    def __init__(self, value: Any, name: str, kind: ContainerCodec | ValueCodec, parts: Sequence[Any]) -> None:
        self.value = value
        self.name = name
        self.kind = kind
        self.parts = parts  # as the other end knows them
        self.size = _OVERHEAD + (len(parts) if type(kind) is ContainerCodec else _size(parts))

    def has_changed(self) -> bool:
        if isinstance(self.kind, ValueCodec) and not self.kind.update:
            return False
        now = list(self.kind.split(self.value))
        if type(self.kind) is ContainerCodec:
            return len(now) != len(self.parts) or not all(map(is_, now, self.parts))
        return not _are_same(now, self.parts)


class SharedValues:
    def __init__(self) -> None:
        self.entries: dict[int, SharedValue] = {}
        self.numbers: dict[int, int] = {}  # by the id of each value
        self.size = 0

    def note(self, number: int, entry: SharedValue) -> None:
        if number in self.entries:
            self.size -= self.entries[number].size
        self.entries[number] = entry
        self.numbers[id(entry.value)] = number
        self.size += entry.size

    def forget(self, number: int) -> None:
        entry = self.entries.pop(number)
        if self.numbers.get(id(entry.value)) == number:  # Two may have been joined into one value, like `()`.
            del self.numbers[id(entry.value)]
        self.size -= entry.size

    def forget_all(self) -> list[int]:
        numbers = list(self.entries)
        for number in numbers:
            self.forget(number)
        return numbers

    def forget_unused(self) -> list[int]:
        """Forget what this end no longer holds. An outer value comes first, and frees those inside it."""
        numbers = []
        for number in list(self.entries):
            if getrefcount(self.entries[number].value) <= _UNUSED:
                self.forget(number)
                numbers.append(number)
        return numbers

    def changed(self) -> list[int]:
        return [number for number, entry in self.entries.items() if entry.has_changed()]


def _size(parts: Sequence[Any]) -> int:
    size = len(parts)
    for part in parts:
        if type(part) is tuple:
            size += _size(part)
        elif type(part) is bytes:
            size += len(part) // _BYTES_PER_ITEM
    return size


def _are_same(these: Sequence[Any], those: Sequence[Any]) -> bool:
    return len(these) == len(those) and all(map(_is_same, these, those))


def _is_same(one: Any, other: Any) -> bool:
    """It calls no `__eq__` that could be the student's."""
    kind = type(one)
    if one is other or kind is not type(other):
        return one is other
    if kind is tuple:
        return _are_same(one, other)
    if kind is float:
        return bool(one == other or (one != one and other != other))
    return kind in (bytes, str, int) and bool(one == other)
