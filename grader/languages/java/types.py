"""How the types of `api` look in Java."""

from typing import Any

from grader.model.actions import Call
from grader.model.api import Attribute, bare_name
from grader.model.values import TypeKind, ValueType

_PLAIN = {TypeKind.BOOL: "boolean", TypeKind.INT: "int", TypeKind.FLOAT: "double", TypeKind.NONE: "void"}
_BOXED = {
    TypeKind.BOOL: "Boolean",
    TypeKind.INT: "Integer",
    TypeKind.FLOAT: "Double",
    TypeKind.STR: "String",
    TypeKind.INPUT: "Scanner",
}
_GENERIC = {TypeKind.LIST: "List", TypeKind.TUPLE: "List", TypeKind.SET: "Set", TypeKind.DICT: "Map"}


def _type(declared: ValueType, boxed: bool = False) -> str:
    if declared.kind is TypeKind.OPTIONAL:
        return _type(declared.items[0], boxed=True)
    if declared.kind in _GENERIC:
        items = [_type(item, boxed=True) for item in declared.items]
        if declared.kind is TypeKind.TUPLE:
            items = items[:1] if len(set(items)) == 1 else ["Object"]
        return f"{_GENERIC[declared.kind]}<{', '.join(items)}>"
    return (_BOXED if boxed else _BOXED | _PLAIN).get(declared.kind, declared.name or "Object")


def method_declaration(call: Call, is_static: bool) -> str:
    """It has only the parameters that are passed, as an overload stands in for default values."""
    signature = call.signature
    parameters = ", ".join(f"{_type(signature.types[name])} {name}" for name in call.args)
    heading = f"{bare_name(signature.name)}({parameters})"
    if signature.constructs:
        return f"public {heading}"
    return f"{_modifiers(is_static)} {_type(signature.returns)} {heading}"


def field_declaration(attribute: Attribute, is_static: bool) -> str:
    return f"{_modifiers(is_static)} {_type(attribute.type)} {bare_name(attribute.name)}"


def _modifiers(is_static: bool) -> str:
    return "public static" if is_static else "public"


def module_class(module: str) -> str:
    """The class that stands for a module: `shop.PriceList` for `shop.price_list`."""
    package, dot, name = module.rpartition(".")
    return package + dot + "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def with_tuples(value: Any, declared: ValueType) -> Any:
    """Java has no tuples, so a list or an array stands for one."""
    if declared.kind is TypeKind.OPTIONAL:
        return with_tuples(value, declared.items[0])
    if isinstance(value, dict) and declared.kind is TypeKind.DICT:
        return {key: with_tuples(item, declared.items[1]) for key, item in value.items()}
    if not isinstance(value, list | tuple) or declared.kind not in (TypeKind.LIST, TypeKind.TUPLE):
        return value
    if declared.kind is TypeKind.TUPLE and not declared.open_ended and len(value) != len(declared.items):
        return tuple(value)
    items = [with_tuples(item, declared.item(index)) for index, item in enumerate(value)]
    return tuple(items) if declared.kind is TypeKind.TUPLE else items
