"""Objects whose class derives from a built-in type. C code, as in `re` and `json`, reads their data directly.

So the proxy of one is a real string, list or the like, with the same data. An end with secrets sends no such data.
"""

from collections.abc import Collection, Sequence
from typing import Any

from .shared import are_identical

IMMUTABLE: tuple[type, ...] = (str, bytes, int, float, tuple)
MUTABLE: tuple[type, ...] = (list, dict)
BASES = {base.__name__: base for base in IMMUTABLE + MUTABLE}
TEXT_METHODS = frozenset(["__repr__", "__str__", "__format__"])
# A list is sent again after each change. Past this many items in all, only its methods see further changes.
_MAX_ITEMS_SENT = 20_000
_OVERHEAD = 20  # of sending one more list, in items


def real_base(kind: type, specials: Collection[str]) -> type | None:
    """Return the built-in type of which the proxies for a class's objects are real instances, if any.

    An immutable one must behave as its data does, since a string that is checked must be the string that is used.
    """
    base = next((each for each in BASES.values() if issubclass(kind, each) and kind is not each), None)
    if base is None or base in MUTABLE:
        return base
    names = {name for name in vars(base) if not name.startswith("_")}.union(specials) - TEXT_METHODS
    owners = [next((each for each in kind.__mro__ if name in vars(each)), object) for name in names]
    return base if set(owners) <= {base, object} else None


def base_of(kind: type) -> Any:
    """Return the type in `BASES` that a class really derives from, or `object`."""
    return next((each for each in BASES.values() if issubclass(kind, each)), object)


def data_of(value: object) -> Any:
    """Return the plain value of an immutable object, without running a method of its class."""
    return base_of(type(value)).__getnewargs__(value)[0]


def items_of(value: Any) -> list[Any]:
    """Return the items of a list, or the keys and then the values of a dict, without running a method of its class."""
    return list.copy(value) if issubclass(type(value), list) else [*dict.keys(value), *dict.values(value)]


def fill(proxy: Any, items: list[Any]) -> None:
    """Give a proxy the data that `items_of` has returned on the other end."""
    if issubclass(type(proxy), list):
        list.__setitem__(proxy, slice(None), items)
    else:
        middle = len(items) // 2
        filled = dict(zip(items[:middle], items[middle:], strict=True))
        dict.clear(proxy)
        dict.update(proxy, filled)


class SentItems:
    """Tracks the items last sent for each local `list` or `dict` subclass object, whose proxy holds a copy."""

    def __init__(self) -> None:
        self._sent: dict[int, tuple[object, Sequence[Any]]] = {}  # each one and its items, by its id
        self._allowance = _MAX_ITEMS_SENT

    def is_due(self, value: object) -> bool:
        """Return whether an object's items are to be sent for the first time."""
        return self._allowance > 0 and id(value) not in self._sent

    def take(self, value: object) -> list[Any]:
        """Return an object's items, and note that they are being sent."""
        items = items_of(value)
        self._sent[id(value)] = value, items
        self._allowance -= _OVERHEAD + len(items)
        return items

    def changed(self) -> list[object]:
        """Return the objects whose items have changed since they were sent, while the allowance of items lasts."""
        watched = self._sent.values() if self._allowance > 0 else ()
        return [value for value, items in watched if not are_identical(items_of(value), items)]
