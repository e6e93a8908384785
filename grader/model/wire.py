"""Values as JSON, the only form in which they travel to and from a harness.

docs/contributors/protocol.md has the forms.
"""

import math
from collections.abc import Callable
from typing import Any

from grader.model.objects import Foreign, Handle, Object, attributes_of, class_of
from grader.model.values import sorted_members

MAX_DEPTH = 100


def _raise_not_plain(value: object) -> Any:
    raise TypeError(f"{type(value).__name__} is not plain data")


def encode(value: object, other: Callable[[object], Any] = _raise_not_plain) -> Any:
    """Convert a value to its JSON form. `other` converts each part that is not plain data."""
    match value:
        case None | bool() | str():
            return value
        case int():
            return value if value.bit_length() < 64 else {"int": f"{value:x}"}
        case float():
            return value if math.isfinite(value) else {"float": repr(value)}
        case list():
            return [encode(item, other) for item in value]
        case tuple():
            return {"tuple": [encode(item, other) for item in value]}
        case set() | frozenset():
            return {"set": [encode(item, other) for item in sorted_members(value)]}
        case dict():
            return {"dict": [[encode(key, other), encode(item, other)] for key, item in value.items()]}
    return other(value)


def decode(data: Any, objects: list[Object] | None = None, depth: int = 0, hashable: bool = False) -> Any:
    """Convert a JSON form back to its value. Student code may have written it, so nonsense raises `ValueError`.

    `objects` is the table that "copy" forms refer to. With `hashable`, lists and sets become tuples and frozensets.
    """
    if not isinstance(data, list | dict):
        return data
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    depth += 1
    match data:
        case list():
            items = [decode(item, objects, depth, hashable) for item in data]
            return tuple(items) if hashable else items
        case {"tuple": list(items)}:
            return tuple(decode(item, objects, depth, hashable) for item in items)
        case {"set": list(items)}:
            members = {decode(item, objects, depth, True) for item in items}
            return frozenset(members) if hashable else members
        case {"dict": list(pairs)} if all(isinstance(pair, list) for pair in pairs):
            if hashable:
                return Foreign("a dict used as a key")
            return {decode(key, objects, depth, True): decode(item, objects, depth) for key, item in pairs}
        case {"int": str(digits)}:
            return int(digits, 16)
        case {"float": str(name)}:
            return float(name)
        case {"object": [int(number), str(class_name)]}:
            return Handle(f"an object of the class {class_name[:170]}", number)
        case {"foreign": str(description)}:
            return Foreign(description[:200])
        case {"copy": int(index)} if objects:
            return objects[index]
    raise ValueError("not a value")


def encode_with_objects(value: object) -> Any:
    """Like `encode`, for a value that may hold copies of objects. They go into a table, as they may form cycles."""
    indexes: dict[Object, int] = {}
    objects: list[Object] = []

    def other(part: object) -> Any:
        """Encode an object as its index in the table, which it joins if it is new."""
        if isinstance(part, Foreign):
            return {"foreign": part.description}
        if not isinstance(part, Object):
            return _raise_not_plain(part)
        if part not in indexes:
            indexes[part] = len(objects)
            objects.append(part)
        return {"copy": indexes[part]}

    encoded = encode(value, other)
    table = [[class_of(each), encode(attributes_of(each), other)] for each in objects]  # The list grows meanwhile.
    return {"value": encoded, "objects": table} if table else encoded


def decode_with_objects(data: Any) -> Any:
    """Convert what `encode_with_objects` returned back to its value."""
    if not isinstance(data, dict) or "objects" not in data:
        return decode(data)
    heap: list[dict[str, Any]] = []
    objects = [Object(class_name, heap) for class_name, _ in data["objects"]]
    for each, (_, attributes) in zip(objects, data["objects"], strict=True):
        attributes_of(each).update(decode(attributes, objects))
    return decode(data["value"], objects)
