"""Mutable values, such as lists, of which both ends hold a copy. What one end changes is changed on the other."""

from _operator import is_
from collections.abc import Sequence
from sys import getrefcount
from typing import Any

from .copies import ContainerCodec, ValueCodec

# Each message costs a look at all that is shared. Past this many items, they are shared for one call only.
MAX_ITEMS = 50_000
_OVERHEAD = 10  # of looking at one more value, in items
_BYTES_PER_ITEM = 100
_UNUSED = 2  # references to a value that nothing else holds: its entry's, and that of `getrefcount`'s argument


class SharedValue:
    """A value that both ends hold, with a snapshot of its parts as the other end knows them."""

    def __init__(self, value: Any, name: str, kind: ContainerCodec | ValueCodec, parts: Sequence[Any]) -> None:
        self.value = value
        self.name = name
        self.kind = kind
        self.parts = parts
        self.size = _OVERHEAD + (len(parts) if type(kind) is ContainerCodec else _size(parts))

    def has_changed(self) -> bool:
        """Return whether the value differs from the snapshot."""
        if isinstance(self.kind, ContainerCodec):
            return not are_identical(self.kind.split(self.value), self.parts)
        return bool(self.kind.update) and not _is_same(tuple(self.kind.split(self.value)), tuple(self.parts))


class SharedValues:
    """The values that are kept in sync, by the number that both ends use for each."""

    def __init__(self, first_number: int) -> None:
        self._last_number = first_number
        self.entries: dict[int, SharedValue] = {}
        self.numbers: dict[int, int] = {}  # by the id of each value
        self.size = 0

    def next_number(self) -> int:
        """Return an unused number for a copy. One end's are odd and the other's even, so they never collide."""
        self._last_number += 2
        return self._last_number

    def note(self, number: int, entry: SharedValue) -> None:
        """Record a value under its number, replacing any earlier snapshot."""
        if number in self.entries:
            self.size -= self.entries[number].size
        self.entries[number] = entry
        self.numbers[id(entry.value)] = number
        self.size += entry.size

    def forget(self, number: int) -> None:
        """Stop keeping the value of that number in sync."""
        entry = self.entries.pop(number)
        if self.numbers.get(id(entry.value)) == number:  # Two may have been joined into one value, like `()`.
            del self.numbers[id(entry.value)]
        self.size -= entry.size

    def forget_all(self) -> list[int]:
        """Stop keeping any value in sync, and return their numbers."""
        numbers = list(self.entries)
        for number in numbers:
            self.forget(number)
        return numbers

    def forget_unused(self) -> list[int]:
        """Stop syncing the values that nothing on this end refers to, and return their numbers.

        An outer value comes first, so forgetting it frees those inside it.
        """
        numbers = []
        for number in list(self.entries):
            if getrefcount(self.entries[number].value) <= _UNUSED:
                self.forget(number)
                numbers.append(number)
        return numbers


def _size(parts: Sequence[Any]) -> int:
    """Estimate the cost of comparing these parts, in items."""
    size = len(parts)
    for part in parts:
        if type(part) is tuple:
            size += _size(part)
        elif type(part) is bytes:
            size += len(part) // _BYTES_PER_ITEM
    return size


def are_identical(these: Sequence[Any], those: Sequence[Any]) -> bool:
    """Return whether two sequences hold the very same objects, in the same order."""
    return len(these) == len(those) and all(map(is_, these, those))


def _is_same(one: Any, other: Any) -> bool:
    """Return whether two parts are identical, or equal plain data. It calls no `__eq__` of the student's."""
    kind = type(one)
    if one is other or kind is not type(other):
        return one is other
    if kind is tuple:
        return len(one) == len(other) and all(map(_is_same, one, other))
    if kind is float:
        return bool(one == other or (one != one and other != other))
    return kind in (bytes, str, int) and bool(one == other)
