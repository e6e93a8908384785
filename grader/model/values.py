"""The types that `api` declares, the values that have them, and how both are shown."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from grader.model.objects import Foreign, Object, attributes_of, class_of
from grader.model.text import clip, escape_unprintable, one_line

_MAX_NESTED_OBJECTS = 30  # that are shown
_LONGEST_OBJECT_KEY = 300  # characters, in sorting; one object may lead to thousands


class TypeKind(StrEnum):
    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    STR = "str"
    NONE = "None"
    LIST = "list"
    TUPLE = "tuple"
    SET = "set"
    DICT = "dict"
    OPTIONAL = "optional"
    INPUT = "Input"
    ANY = "Any"
    OBJECT = "object"


class ValueType(NamedTuple):
    kind: TypeKind
    items: tuple["ValueType", ...] = ()
    open_ended: bool = False  # tuple[int, ...]
    name: str = ""  # of a declared class

    def item(self, index: int) -> "ValueType":
        """The type of a list's, set's or tuple's element."""
        return self.items[index if self.kind is TypeKind.TUPLE and not self.open_ended else 0]

    @property
    def required(self) -> "ValueType":
        """The type without its `| None`."""
        return self.items[0] if self.kind is TypeKind.OPTIONAL else self

    @property
    def classes(self) -> list[str]:
        """The declared classes that it mentions."""
        if self.kind is TypeKind.OBJECT:
            return [self.name]
        return [name for item in self.items for name in item.classes]

    def __str__(self) -> str:
        if self.kind is TypeKind.OPTIONAL:
            return f"{self.items[0]} | None"
        inner = ", ".join(map(str, self.items)) + (", ..." if self.open_ended else "")
        return f"{self.kind}[{inner}]" if inner else self.name or self.kind


ANY = ValueType(TypeKind.ANY)
NONE = ValueType(TypeKind.NONE)
TEXT = ValueType(TypeKind.STR)


@dataclass(frozen=True)
class Ref:
    """Stands for what an earlier step returned, or for a generated value."""

    name: str
    wanted: ValueType = ANY  # the type that is declared where it stands


def replace_refs(value: Any, resolve: Callable[[Ref], Any]) -> Any:
    """A copy of `value`, with what `resolve` gives for each `Ref` in it."""
    match value:
        case Ref():
            return resolve(value)
        case list() | tuple():
            return type(value)(replace_refs(item, resolve) for item in value)
        case set() | frozenset():
            return type(value)(_frozen(replace_refs(item, resolve)) for item in value)
        case dict():
            return {_frozen(replace_refs(key, resolve)): replace_refs(item, resolve) for key, item in value.items()}
    return value


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return frozenset(value) if isinstance(value, set) else value


def find_refs(value: Any) -> list[Ref]:
    found: list[Ref] = []
    replace_refs(value, found.append)
    return found


def sorted_members(values: Iterable[Any]) -> list[Any]:
    """A set's members in an order that no hash seed changes."""
    members = list(values)
    if {type(member) for member in members} in ({int}, {str}):
        return sorted(members)
    return sorted(members, key=lambda member: show(member, _LONGEST_OBJECT_KEY if _holds_object(member) else 10_000))


def _holds_object(member: object) -> bool:
    return isinstance(member, Object) or (isinstance(member, tuple) and any(map(_holds_object, member)))


def describe_type(value: object) -> str:
    if isinstance(value, Foreign):
        return value.description
    if isinstance(value, Object):
        return f"an object of the class {class_of(value)}"
    if value is None:
        return "None"
    name = "set" if isinstance(value, frozenset) else type(value).__name__
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"


def show(value: object, length: int = 400) -> str:
    """A value as Python would write it, with white space visible, cut to about `length` characters."""
    text = ""
    for piece in _pieces(value, length):
        text += piece
        if len(text) > length:
            if isinstance(value, list | tuple | set | frozenset | dict | str):
                return f"{clip(text, length)} ({len(value):,} {'characters' if isinstance(value, str) else 'items'})"
            return clip(text, length)
    return text


def _pieces(value: object, length: int, outer: tuple[Object, ...] = ()) -> Iterator[str]:
    """`outer` holds the objects that `value` is inside of."""
    match value:
        case str():
            yield '"' + escape_unprintable(value[: length + 1].replace("\\", "\\\\").replace('"', '\\"')) + '"'
        case Foreign():
            yield f"<{one_line(value.description)}>"
        case Object() if value in outer or len(outer) == _MAX_NESTED_OBJECTS:
            yield f"{class_of(value)}(…)"
        case Object():
            yield f"{class_of(value)}("
            for index, (name, item) in enumerate(attributes_of(value).items()):
                yield f", {name}=" if index else f"{name}="
                yield from _pieces(item, length, (*outer, value))
            yield ")"
        case Ref():
            yield value.name
        case int() if value.bit_length() > 4000:
            yield f"<a number of about {int(value.bit_length() * 0.30103):,} digits>"
        case dict():
            yield "{"
            for index, (key, item) in enumerate(value.items()):
                yield ", " if index else ""
                yield from _pieces(key, length, outer)
                yield ": "
                yield from _pieces(item, length, outer)
            yield "}"
        case list():
            yield from _sequence("[", value, "]", length, outer)
        case tuple():
            yield from _sequence("(", value, ",)" if len(value) == 1 else ")", length, outer)
        case set() | frozenset() if not value:
            yield "set()"
        case set() | frozenset():
            # Sorting shows each member, which would never end for objects that hold each other in sets.
            members = (
                value if outer and any(isinstance(each, Object | tuple) for each in value) else sorted_members(value)
            )
            yield from _sequence("{", members, "}", length, outer)
        case _:
            yield repr(value)


def _sequence(
    opening: str, items: Iterable[object], closing: str, length: int, outer: tuple[Object, ...]
) -> Iterator[str]:
    yield opening
    for index, item in enumerate(items):
        yield ", " if index else ""
        yield from _pieces(item, length, outer)
    yield closing


_CLASSES: dict[TypeKind, tuple[type, ...]] = {
    TypeKind.BOOL: (bool,),
    TypeKind.INT: (int,),
    TypeKind.FLOAT: (float, int),
    TypeKind.STR: (str,),
    TypeKind.INPUT: (str,),
    TypeKind.NONE: (type(None),),
    TypeKind.LIST: (list,),
    TypeKind.TUPLE: (tuple,),
    TypeKind.SET: (set, frozenset),
    TypeKind.DICT: (dict,),
}
_PLAIN = {cls for classes in _CLASSES.values() for cls in classes}


class TypeMismatch(NamedTuple):
    """The first part of a value that is not of its declared type."""

    path: str  # like `["ann"][0]`; empty for the value itself
    found: object
    wanted: ValueType


def find_type_mismatch(value: Any, declared: ValueType) -> TypeMismatch | None:
    """It does not look inside objects."""
    kind = declared.kind
    if kind is TypeKind.OPTIONAL:
        return None if value is None else find_type_mismatch(value, declared.items[0])
    if kind is TypeKind.OBJECT:
        return None if isinstance(value, Foreign | Object) else TypeMismatch("", value, declared)
    if type(value) not in (_PLAIN if kind is TypeKind.ANY else _CLASSES[kind]):
        return TypeMismatch("", value, declared)
    if kind is TypeKind.TUPLE and not declared.open_ended and len(value) != len(declared.items):
        return TypeMismatch("", value, declared)
    if isinstance(value, dict):
        key_type, item_type = declared.items or (ANY, ANY)
        for key, item in value.items():
            if found := find_type_mismatch(key, key_type):
                return found._replace(path=" (a key)")
            if found := find_type_mismatch(item, item_type):
                return found._replace(path=f"[{show(key, 40)}]{found.path}")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            if found := find_type_mismatch(item, declared.item(index) if declared.items else ANY):
                return found._replace(path=f"[{index}]{found.path}")
    elif isinstance(value, set | frozenset):
        for item in sorted_members(value):
            if found := find_type_mismatch(item, declared.item(0) if declared.items else ANY):
                return found._replace(path=" (a member)")
    return None
