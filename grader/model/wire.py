"""Values as JSON, the only form in which they travel to and from a harness.

None, booleans, text, lists and ordinary numbers are themselves. Everything else is an object with one key: `tuple`,
`set`, `dict` (of pairs), `int` (hexadecimal), `float` (`nan`, `inf`, `-inf`), `ref`, `input` or `foreign`.
"""

import math
from typing import Any

from grader.model.values import Foreign, Ref, ordered

DEEPEST = 100


def encode(value: object) -> Any:
    match value:
        case None | bool() | str():
            return value
        case int():
            return value if value.bit_length() < 64 else {"int": f"{value:x}"}
        case float():
            return value if math.isfinite(value) else {"float": repr(value)}
        case list():
            return [encode(item) for item in value]
        case tuple():
            return {"tuple": [encode(item) for item in value]}
        case set() | frozenset():
            return {"set": [encode(item) for item in ordered(value)]}
        case dict():
            return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
        case Ref():
            return {"ref": value.name}
        case Foreign():
            return {"foreign": value.description}
    raise TypeError(f"{type(value).__name__} is not plain data")


def decode(data: Any, depth: int = 0, hashable: bool = False) -> Any:
    """The value that `data` stands for. Student code may have written it, so nonsense raises `ValueError`."""
    if not isinstance(data, list | dict):
        return data
    if depth > DEEPEST:
        raise ValueError("nested too deeply")
    match data:
        case list():
            items = [decode(item, depth + 1, hashable) for item in data]
            return tuple(items) if hashable else items
        case {"tuple": list(items)}:
            return tuple(decode(item, depth + 1, hashable) for item in items)
        case {"set": list(items)}:
            members = {decode(item, depth + 1, True) for item in items}
            return frozenset(members) if hashable else members
        case {"dict": list(pairs)} if all(isinstance(pair, list) for pair in pairs):
            if hashable:
                return Foreign("a dict used as a key")
            return {decode(key, depth + 1, True): decode(item, depth + 1) for key, item in pairs}
        case {"int": str(digits)}:
            return int(digits, 16)
        case {"float": str(name)}:
            return float(name)
        case {"foreign": str(description)}:
            return Foreign(description[:200])
    raise ValueError("not a value")
