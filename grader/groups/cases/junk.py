"""Nonsense values of a declared type, for testing checkers."""

from typing import Any

from grader.model.api import Api
from grader.model.objects import Foreign, Object, attributes_of
from grader.model.values import TypeKind, ValueType

OUTPUTS = ("", "junk\n", "0\n-1 9e99\n\n\0Ü\n")
_SCALARS: dict[TypeKind, list[Any]] = {
    TypeKind.BOOL: [False, True],
    TypeKind.INT: [0, 1, -987654321, 10**30],
    TypeKind.FLOAT: [0.0, 1.0, -9e99, float("nan")],
    TypeKind.STR: ["", "junk", "Ü #\0\n"],
    TypeKind.ANY: [None, 0, "junk", [], {"junk": [1]}],
}
_MAX_OBJECT_DEPTH = 3


def junk_values(declared: ValueType, api: Api, depth: int = 0) -> list[Any]:
    """Return a few nonsense values of a type, the emptiest first. `depth` counts the enclosing objects."""
    if declared.kind is TypeKind.OBJECT:
        return _junk_objects(declared.name, api, depth)
    if declared.classes and depth >= _MAX_OBJECT_DEPTH and declared.kind in (TypeKind.OPTIONAL, TypeKind.LIST):
        return [None if declared.kind is TypeKind.OPTIONAL else []]
    inner = [junk_values(item, api, depth) for item in declared.items]
    match declared.kind:
        case TypeKind.OPTIONAL:
            return [None, *inner[0]]
        case TypeKind.LIST:
            return [[], *([each] for each in inner[0]), inner[0] * 2]
        case TypeKind.SET:
            return [set(), *({each} for each in inner[0] if not isinstance(each, list | set | dict))]
        case TypeKind.DICT:
            return [{}, *({key: each} for key in inner[0][1:3] for each in inner[1] if not isinstance(key, set))]
        case TypeKind.TUPLE if declared.open_ended:
            return [(), *((each,) for each in inner[0]), tuple(inner[0] * 2)]
        case TypeKind.TUPLE:
            return [tuple(values[at % len(values)] for values in inner) for at in range(4)]
    return _SCALARS.get(declared.kind, [None])


def _junk_objects(class_name: str, api: Api, depth: int) -> list[Any]:
    """Return two objects of a class with nonsense attributes; an opaque one if it has none, or is too deep."""
    types = api.attributes_of(class_name)
    if not types or depth > _MAX_OBJECT_DEPTH:
        return [Foreign("an object")]
    choices = {name: junk_values(declared, api, depth + 1) for name, declared in types.items()}
    objects = []
    for position in (0, -1):
        made = Object(class_name, [])
        attributes_of(made).update({name: values[position] for name, values in choices.items()})
        objects.append(made)
    return objects
