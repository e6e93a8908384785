"""The types that `api` declares, the values that have them, and how both are shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from grader.model.text import clip, one_line


class Kind(StrEnum):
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
    kind: Kind
    items: tuple["ValueType", ...] = ()
    open_ended: bool = False  # tuple[int, ...]
    name: str = ""  # of a declared class

    def item(self, index: int) -> "ValueType":
        """The type of a list's, set's or tuple's element."""
        return self.items[index if self.kind is Kind.TUPLE and not self.open_ended else 0]

    def __str__(self) -> str:
        if self.kind is Kind.OPTIONAL:
            return f"{self.items[0]} | None"
        inner = ", ".join(map(str, self.items)) + (", ..." if self.open_ended else "")
        return f"{self.kind}[{inner}]" if inner else self.name or self.kind


ANY = ValueType(Kind.ANY)
NONE = ValueType(Kind.NONE)
TEXT = ValueType(Kind.STR)


class Signature(NamedTuple):
    name: str  # `parse`, `Stack` or `Stack.push`
    parameters: tuple[tuple[str, ValueType], ...]
    returns: ValueType
    constructs: bool = False

    def __str__(self) -> str:
        inner = ", ".join(f"{name}: {declared}" for name, declared in self.parameters)
        return f"{self.name}({inner})" + ("" if self.constructs else f" -> {self.returns}")


@dataclass(frozen=True)
class Ref:
    """Stands for what an earlier step returned, or for a generated value."""

    name: str


@dataclass(frozen=True, eq=False)
class Foreign:
    """A result that is no plain data, and so equals nothing."""

    description: str


def ordered(values: Iterable[Any]) -> list[Any]:
    """A set's members in an order that no hash seed changes."""
    members = list(values)
    if {type(member) for member in members} in ({int}, {str}):
        return sorted(members)
    return sorted(members, key=lambda member: show(member, 10_000))


def type_name(value: object) -> str:
    if isinstance(value, Foreign):
        return value.description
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


def _pieces(value: object, length: int) -> Iterator[str]:
    match value:
        case str():
            yield '"' + one_line(value[: length + 1].replace("\\", "\\\\").replace('"', '\\"')) + '"'
        case Foreign():
            yield f"<{one_line(value.description)}>"
        case Ref():
            yield value.name
        case int() if value.bit_length() > 4000:
            yield f"<a number of about {int(value.bit_length() * 0.30103):,} digits>"
        case dict():
            yield "{"
            for index, (key, item) in enumerate(value.items()):
                yield ", " if index else ""
                yield from _pieces(key, length)
                yield ": "
                yield from _pieces(item, length)
            yield "}"
        case list():
            yield from _sequence("[", value, "]", length)
        case tuple():
            yield from _sequence("(", value, ",)" if len(value) == 1 else ")", length)
        case set() | frozenset():
            yield from _sequence("{", ordered(value), "}", length) if value else ["set()"]
        case _:
            yield repr(value)


def _sequence(opening: str, items: Iterable[object], closing: str, length: int) -> Iterator[str]:
    yield opening
    for index, item in enumerate(items):
        yield ", " if index else ""
        yield from _pieces(item, length)
    yield closing


_CLASSES: dict[Kind, tuple[type, ...]] = {
    Kind.BOOL: (bool,),
    Kind.INT: (int,),
    Kind.FLOAT: (float, int),
    Kind.STR: (str,),
    Kind.INPUT: (str,),
    Kind.NONE: (type(None),),
    Kind.LIST: (list,),
    Kind.TUPLE: (tuple,),
    Kind.SET: (set, frozenset),
    Kind.DICT: (dict,),
}
_PLAIN = {cls for classes in _CLASSES.values() for cls in classes}


class Misfit(NamedTuple):
    """The first part of a value that is not of its declared type."""

    path: str  # like `["ann"][0]`; empty for the value itself
    found: object
    wanted: ValueType


def misfit(value: Any, declared: ValueType) -> Misfit | None:
    kind = declared.kind
    if kind is Kind.OPTIONAL:
        return None if value is None else misfit(value, declared.items[0])
    if kind is Kind.OBJECT:
        return None if isinstance(value, Foreign) else Misfit("", value, declared)
    if type(value) not in (_PLAIN if kind is Kind.ANY else _CLASSES[kind]):
        return Misfit("", value, declared)
    if kind is Kind.TUPLE and not declared.open_ended and len(value) != len(declared.items):
        return Misfit("", value, declared)
    if isinstance(value, dict):
        key_type, item_type = declared.items or (ANY, ANY)
        for key, item in value.items():
            if found := misfit(key, key_type):
                return found._replace(path=" (a key)")
            if found := misfit(item, item_type):
                return found._replace(path=f"[{show(key, 40)}]{found.path}")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            if found := misfit(item, declared.item(index) if declared.items else ANY):
                return found._replace(path=f"[{index}]{found.path}")
    elif isinstance(value, set | frozenset):
        for item in ordered(value):
            if found := misfit(item, declared.item(0) if declared.items else ANY):
                return found._replace(path=" (a member)")
    return None
