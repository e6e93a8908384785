"""The types that `api` declares, the values that have them, and how both are shown."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from grader.model.objects import Foreign, Object, attributes_of, class_of
from grader.model.text import clip, escape_unprintable, one_line

_MAX_NESTED_OBJECTS = 30  # that are shown
_MAX_OBJECT_SORT_KEY = 300  # characters, in sorting; one object may lead to thousands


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
    """A type that `api` declares, like `list[int]` or `Node | None`."""

    kind: TypeKind
    items: tuple["ValueType", ...] = ()
    open_ended: bool = False  # tuple[int, ...]
    name: str = ""  # of a declared class

    def item(self, index: int) -> "ValueType":
        """Return the type of the element at `index` of a list, set or tuple."""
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
    """A `!ref NAME` in an argument: a placeholder for an earlier step's result, or for a generated value."""

    name: str
    wanted: ValueType = ANY  # the type that is declared where it stands


def replace_refs(value: Any, resolve: Callable[[Ref], Any]) -> Any:
    """Return a copy of `value` in which each `Ref`, at any depth, is replaced by `resolve(ref)`."""
    match value:
        case Ref():
            return resolve(value)
        case list() | tuple():
            return type(value)(replace_refs(item, resolve) for item in value)
        case set() | frozenset():
            return type(value)(_hashable(replace_refs(item, resolve)) for item in value)
        case dict():
            return {_hashable(replace_refs(key, resolve)): replace_refs(item, resolve) for key, item in value.items()}
    return value


def _hashable(value: Any) -> Any:
    """Convert lists to tuples and sets to frozensets, so that the value can be a key or a member of a set."""
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def find_refs(value: Any) -> list[Ref]:
    """Return each `Ref` in `value`, at any depth."""
    found: list[Ref] = []
    replace_refs(value, found.append)
    return found


def sorted_members(values: Iterable[Any]) -> list[Any]:
    """Return a set's members in an order that does not depend on the hash seed, even if their types differ."""
    members = list(values)
    if {type(member) for member in members} in ({int}, {str}):
        return sorted(members)
    return sorted(
        members, key=lambda member: show(member, _MAX_OBJECT_SORT_KEY if _contains_object(member) else 10_000)
    )


def _contains_object(member: object) -> bool:
    """Return whether a set's member is a student's object, or a tuple with one in it."""
    return isinstance(member, Object) or (isinstance(member, tuple) and any(map(_contains_object, member)))


def describe_type(value: object) -> str:
    """Name a value's type for a message, like "an int" or "an object of the class Jar"."""
    if isinstance(value, Foreign):
        return value.description
    if isinstance(value, Object):
        return f"an object of the class {class_of(value)}"
    if value is None:
        return "None"
    name = "set" if isinstance(value, frozenset) else type(value).__name__
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"


def show(value: object, length: int = 400) -> str:
    """Format a value as Python would write it, with white space visible, cut to about `length` characters."""
    text = ""
    for piece in _repr_pieces(value, length):
        text += piece
        if len(text) > length:
            if isinstance(value, list | tuple | set | frozenset | dict | str):
                return f"{clip(text, length)} ({len(value):,} {'characters' if isinstance(value, str) else 'items'})"
            return clip(text, length)
    return text


def _repr_pieces(value: object, length: int, outer: tuple[Object, ...] = ()) -> Iterator[str]:
    """Yield the text of `value` in pieces, so that the caller can stop early on a huge value.

    `outer` holds the objects that `value` is inside of, to cut cycles short.
    """
    pieces = partial(_repr_pieces, length=length, outer=(*outer, value) if isinstance(value, Object) else outer)
    match value:
        case str():
            yield '"' + escape_unprintable(value[: length + 1].replace("\\", "\\\\").replace('"', '\\"')) + '"'
        case Foreign():
            yield f"<{one_line(value.description)}>"
        case Object() if value in outer or len(outer) == _MAX_NESTED_OBJECTS:
            yield f"{class_of(value)}(…)"
        case Object():
            attributes = (chain([f"{name}="], pieces(item)) for name, item in attributes_of(value).items())
            yield from _bracketed(f"{class_of(value)}(", attributes, ")")
        case Ref():
            yield value.name
        case int() if value.bit_length() > 4000:
            yield f"<a number of about {int(value.bit_length() * 0.30103):,} digits>"
        case dict():
            yield from _bracketed("{", (chain(pieces(key), [": "], pieces(item)) for key, item in value.items()), "}")
        case list():
            yield from _bracketed("[", map(pieces, value), "]")
        case tuple():
            yield from _bracketed("(", map(pieces, value), ",)" if len(value) == 1 else ")")
        case set() | frozenset() if not value:
            yield "set()"
        case set() | frozenset():
            # Sorting shows each member, which would never end for objects that hold each other in sets.
            may_loop = outer and any(isinstance(each, Object | tuple) for each in value)
            yield from _bracketed("{", map(pieces, value if may_loop else sorted_members(value)), "}")
        case _:
            yield repr(value)


def _bracketed(opening: str, items: Iterable[Iterable[str]], closing: str) -> Iterator[str]:
    """Yield the pieces of text of each item, with commas between the items, and two brackets around them."""
    yield opening
    for index, pieces in enumerate(items):
        yield ", " if index else ""
        yield from pieces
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
_PLAIN_CLASSES = {cls for classes in _CLASSES.values() for cls in classes}


class TypeMismatch(NamedTuple):
    path: str  # like `["ann"][0]`; empty for the value itself
    found: object
    wanted: ValueType


def find_type_mismatch(value: Any, declared: ValueType) -> TypeMismatch | None:
    """Return the first part of `value` that is not of its declared type, or None. It does not look inside objects."""
    kind = declared.kind
    if kind is TypeKind.OPTIONAL:
        return None if value is None else find_type_mismatch(value, declared.items[0])
    if kind is TypeKind.OBJECT:
        return None if isinstance(value, Foreign | Object) else TypeMismatch("", value, declared)
    if type(value) not in (_PLAIN_CLASSES if kind is TypeKind.ANY else _CLASSES[kind]):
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
