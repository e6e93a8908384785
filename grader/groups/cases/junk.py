"""Values of the right type, and of no sense."""

from typing import Any

from grader.model.api import Api
from grader.model.objects import Foreign, Object, attributes_of
from grader.model.values import Kind, ValueType

OUTPUTS = ("", "junk\n", "0\n-1 9e99\n\n\0Ü\n")
_SCALARS: dict[Kind, list[Any]] = {
    Kind.BOOL: [False, True],
    Kind.INT: [0, 1, -987654321, 10**30],
    Kind.FLOAT: [0.0, 1.0, -9e99, float("nan")],
    Kind.STR: ["", "junk", "Ü #\0\n"],
    Kind.ANY: [None, 0, "junk", [], {"junk": [1]}],
}
_DEEPEST_OBJECT = 3


def junk(declared: ValueType, api: Api, depth: int = 0) -> list[Any]:
    """A few values of the type, the emptiest first. `depth` counts the objects that they will be inside of."""
    if declared.kind is Kind.OBJECT:
        return _objects(declared.name, api, depth)
    if declared.classes and depth >= _DEEPEST_OBJECT and declared.kind in (Kind.OPTIONAL, Kind.LIST):
        return [None if declared.kind is Kind.OPTIONAL else []]
    inner = [junk(item, api, depth) for item in declared.items]
    match declared.kind:
        case Kind.OPTIONAL:
            return [None, *inner[0]]
        case Kind.LIST:
            return [[], *([each] for each in inner[0]), inner[0] * 2]
        case Kind.SET:
            return [set(), *({each} for each in inner[0] if not isinstance(each, list | set | dict))]
        case Kind.DICT:
            return [{}, *({key: each} for key in inner[0][1:3] for each in inner[1] if not isinstance(key, set))]
        case Kind.TUPLE if declared.open_ended:
            return [(), *((each,) for each in inner[0]), tuple(inner[0] * 2)]
        case Kind.TUPLE:
            return [tuple(values[at % len(values)] for values in inner) for at in range(4)]
    return _SCALARS.get(declared.kind, [None])


def _objects(class_name: str, api: Api, depth: int) -> list[Any]:
    types = api.attributes_of(class_name)
    if not types or depth > _DEEPEST_OBJECT:
        return [Foreign("an object")]
    choices = {name: junk(declared, api, depth + 1) for name, declared in types.items()}
    objects = []
    for position in (0, -1):
        made = Object(class_name, [])
        attributes_of(made).update({name: values[position] for name, values in choices.items()})
        objects.append(made)
    return objects
