"""Parsing the values of a step: arguments, which may hold `!ref`, and expected results, which may hold objects."""

from collections.abc import Iterator, Mapping
from typing import Any

from grader.model.api import Api
from grader.model.errors import suggest
from grader.model.graphs import reachable
from grader.model.objects import Object, attributes_of
from grader.model.values import Ref, TypeKind, ValueType
from grader.parsing.nodes import Node, Problems
from grader.parsing.values import ValueParser


class CallArgumentParser(ValueParser):
    """Parses arguments. `names` has the type of each earlier result; any other `!ref` must come from a generator."""

    def __init__(self, names: Mapping[str, ValueType], is_generated: bool) -> None:
        self._names = names
        self._is_generated = is_generated

    def parse_ref(self, node: Node, declared: ValueType) -> Ref:
        """Parse `!ref NAME`, and check that the result which it names has the `declared` type."""
        name = Node(node.file, node.line, node.value).word()
        if name not in self._names and not self._is_generated:
            raise node.error(f"No earlier step has `as: {name}`. {suggest(name, self._names)}")
        held = self._names.get(name, declared)
        if held.required != declared.required and not _mentions_any(held) and not _mentions_any(declared):
            raise node.error(f"`{name}` is of type {held}, but this argument is of type {declared}.")
        return Ref(name, declared)


class ResultParser(ValueParser):
    """Parses expected results, in which an object is written as a mapping of its declared attributes."""

    def __init__(self, api: Api, problems: Problems) -> None:
        self._api = api
        self._problems = problems
        self._heap: list[dict[str, Any]] = []

    def parse(self, node: Node, declared: ValueType, hashable: bool = False) -> Any:
        """Parse an expected value. A dict whose keys are objects is an error, as it cannot be compared."""
        value = super().parse(node, declared, hashable)
        if declared.kind is TypeKind.DICT and declared.items[0].classes and value:
            raise node.error(why_not_comparable(declared, self._api))
        return value

    def parse_object(self, node: Node, declared: ValueType) -> Object:
        """Parse a mapping of some of a class's declared attributes into an expected object."""
        types = self._api.attributes_of(declared.name)
        if not types:
            raise node.error(_no_attributes_error(declared.name))
        if not node.is_mapping:
            raise node.mismatch(f"the attributes of a {declared}, like {{{next(iter(types))}: …}}")
        given = self._problems.fields(node, types, "attribute")
        if not given and not node.pairs():
            raise node.error(f"Give at least one attribute of the {declared}: {', '.join(types)}.")
        made = Object(declared.name, self._heap)
        for name, item in given.items():
            attributes_of(made)[name] = self.parse(item, types[name])
        return made


def why_not_comparable(declared: ValueType, api: Api) -> str:
    """Say why two values of this type cannot be compared; empty if they can."""
    for each in _nested_types(declared, api):
        if each.kind is TypeKind.INPUT:
            return "`Input` is a stream, and cannot be compared. Remove it."
        if each.kind is TypeKind.DICT and each.items[0].classes:
            return f"A {each} cannot be compared, as its keys are objects. Use a checker."
        if each.kind is TypeKind.OBJECT and not api.attributes_of(each.name):
            return _no_attributes_error(each.name)
    return ""


def _no_attributes_error(class_name: str) -> str:
    """Return the message that objects of a class cannot be compared, with advice."""
    return (
        f"An object is compared by its attributes, and `api` declares none for `{class_name}`. "
        f"Add a line like `{class_name}.size: int`, or name the object with `as` and call its methods."
    )


def may_hold_float(declared: ValueType, api: Api) -> bool:
    """Return whether a value of this type can have a float in it, at any depth."""
    return any(each.kind in (TypeKind.FLOAT, TypeKind.ANY) for each in _nested_types(declared, api))


def _nested_types(declared: ValueType, api: Api) -> Iterator[ValueType]:
    """Yield a type, and once each the types of its items and of its classes' attributes, at any depth."""
    return reachable([declared], lambda each: api.attributes_of(each.name).values() if each.name else each.items)


def _mentions_any(declared: ValueType) -> bool:
    """Return whether a type is `Any`, or has `Any` among its items."""
    return declared.kind is TypeKind.ANY or any(map(_mentions_any, declared.items))
