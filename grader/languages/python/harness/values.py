"""Values to and from JSON."""

import collections
import io
import sys
from collections.abc import Callable, Sequence

from .hints import Any

MAX_ITEMS, MAX_CHARACTERS, MAX_DEPTH = 500_000, 6_000_000, 100
_DICTS = (dict, collections.defaultdict, collections.OrderedDict, collections.Counter)


class _Grammar:
    """The settings that the C scanner asks for; the `json` package itself would make every fork slower."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float, parse_int, parse_constant = float, int, float


try:
    import _json

    _scan: Any = _json.make_scanner(_Grammar)  # type: ignore[arg-type]
    quote: Callable[[str], str] = _json.encode_basestring_ascii
except (ImportError, AttributeError, TypeError):  # The module is private, so any release of Python may change it.
    import json

    _scan, quote = json.JSONDecoder().raw_decode, json.dumps


def parse(text: str) -> Any:
    return _scan(text, 0)[0]


class Handles:
    """Numbers the objects that the grader may refer to again. An object keeps its number."""

    def __init__(self) -> None:
        self.objects: list[object] = []
        self._numbers: dict[int, int] = {}

    def number(self, value: object) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return self._numbers[id(value)]


class ValueTooLarge(Exception):
    pass


def encode(value: object, handles: Handles, classes: Sequence[str] = ()) -> str:
    """Return the JSON for a value. A named tuple of one of the `classes` is an object, and any other is a tuple."""
    try:
        return _Encoder(handles, classes).encode(value)
    except ValueTooLarge as error:
        description = str(error) or "a value too large to compare"
        return f'{{"foreign":{quote(description)}}}'


class _Encoder:
    """Encodes one value within the size limits. It goes by exact types, so no student's method is ever called."""

    def __init__(self, handles: Handles, classes: Sequence[str]) -> None:
        self.handles = handles
        self.classes = classes
        self.items = MAX_ITEMS
        self.characters = MAX_CHARACTERS
        self.path: list[int] = []

    def encode(self, value: Any) -> str:
        """Return the JSON for a value. One that is not plain data is sent as a handle."""
        kind = type(value)
        if value is None:
            return "null"
        if kind is bool:
            return "true" if value else "false"
        if kind is int:
            return str(value) if value.bit_length() < 64 else f'{{"int":"{self._count_characters(f"{value:x}")}"}}'
        if kind is float:
            return repr(value) if value - value == 0 else f'{{"float":"{value!r}"}}'
        if kind is str:
            return quote(self._count_characters(value))
        if kind is list:
            return self._encode_items(value, value, self.encode)
        if kind is tuple or (_is_named_tuple(kind) and kind.__name__ not in self.classes):
            return f'{{"tuple":{self._encode_items(value, tuple.__iter__(value), self.encode)}}}'
        if kind is set or kind is frozenset:
            return f'{{"set":{self._encode_items(value, value, self.encode)}}}'
        if any(kind is each for each in _DICTS):
            return f'{{"dict":{self._encode_items(value, value.items(), self._encode_pair)}}}'
        if any(base is getattr(sys.modules.get("numpy"), "generic", None) for base in kind.__mro__):
            return self.encode(float(value) if type(value.item()) is kind else value.item())
        return f'{{"object":[{self.handles.number(value)},{quote(kind.__name__)}]}}'

    def _encode_pair(self, pair: tuple[Any, Any]) -> str:
        return f"[{self.encode(pair[0])},{self.encode(pair[1])}]"

    def _count_characters(self, text: str) -> str:
        """Count `text` against the limit on characters, and return it. Raise `ValueTooLarge` past the limit."""
        self.characters -= len(text)
        if self.characters < 0:
            raise ValueTooLarge
        return text

    def _encode_items(self, holder: Any, members: Any, encode: Callable[[Any], str]) -> str:
        """Return a JSON array of a container's items. Raise `ValueTooLarge` for a cycle, or past a limit."""
        self.items -= len(holder)
        if self.items < 0:
            raise ValueTooLarge
        if id(holder) in self.path:
            raise ValueTooLarge(f"a {type(holder).__name__} that contains itself")
        if len(self.path) >= MAX_DEPTH:
            raise ValueTooLarge(f"a value nested more than {MAX_DEPTH} deep")
        self.path.append(id(holder))
        text = ",".join([encode(member) for member in members])
        self.path.pop()
        return f"[{text}]"


def _is_named_tuple(kind: type) -> bool:
    return kind.__bases__ == (tuple,) and "_fields" in vars(kind)


def decode(data: Any, handles: Handles, hashable: bool = False) -> Any:
    """Return the value that parsed JSON stands for. With `hashable`, sets in it become frozen sets."""
    if type(data) is list:
        return [decode(item, handles) for item in data]
    if type(data) is not dict:
        return data
    ((tag, inner),) = data.items()
    if tag == "tuple":
        return tuple([decode(item, handles, hashable) for item in inner])
    if tag == "set":
        members = [decode(item, handles, hashable=True) for item in inner]
        return frozenset(members) if hashable else set(members)
    if tag == "dict":
        return {decode(key, handles, hashable=True): decode(item, handles) for key, item in inner}
    if tag == "ref":
        return handles.objects[inner]
    if tag == "input":
        return io.StringIO(inner)
    return int(inner, 16) if tag == "int" else float(inner)
