"""How the types of `api` look in Java."""

from typing import Any

from grader.model.values import Kind, Signature, ValueType

_PLAIN = {Kind.BOOL: "boolean", Kind.INT: "int", Kind.FLOAT: "double", Kind.NONE: "void"}
_BOXED = {Kind.BOOL: "Boolean", Kind.INT: "Integer", Kind.FLOAT: "Double", Kind.STR: "String", Kind.INPUT: "Scanner"}
_GENERIC = {Kind.LIST: "List", Kind.TUPLE: "List", Kind.SET: "Set", Kind.DICT: "Map"}


def _type(declared: ValueType, boxed: bool = False) -> str:
    if declared.kind is Kind.OPTIONAL:
        return _type(declared.items[0], boxed=True)
    if declared.kind in _GENERIC:
        items = [_type(item, boxed=True) for item in declared.items]
        if declared.kind is Kind.TUPLE:
            items = items[:1] if len(set(items)) == 1 else ["Object"]
        return f"{_GENERIC[declared.kind]}<{', '.join(items)}>"
    return (_BOXED if boxed else _BOXED | _PLAIN).get(declared.kind, declared.name or "Object")


def declaration(signature: Signature) -> str:
    owner, _, name = signature.name.rpartition(".")
    result = "" if signature.constructs else f"{'' if owner else 'static '}{_type(signature.returns)} "
    return f"public {result}{name}({', '.join(f'{_type(each)} {key}' for key, each in signature.parameters)})"


def with_tuples(value: Any, declared: ValueType) -> Any:
    """Java has no tuples, so a list or an array stands for one."""
    if declared.kind is Kind.OPTIONAL:
        return with_tuples(value, declared.items[0])
    if isinstance(value, dict) and declared.kind is Kind.DICT:
        return {key: with_tuples(item, declared.items[1]) for key, item in value.items()}
    if not isinstance(value, list | tuple) or declared.kind not in (Kind.LIST, Kind.TUPLE):
        return value
    if declared.kind is Kind.TUPLE and not declared.open_ended and len(value) != len(declared.items):
        return tuple(value)
    items = [with_tuples(item, declared.item(index)) for index, item in enumerate(value)]
    return tuple(items) if declared.kind is Kind.TUPLE else items
