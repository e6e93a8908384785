"""How the types of `api` look in Java."""

from typing import Any

from grader.model.actions import Call
from grader.model.api import Attribute, bare_name
from grader.model.values import TypeKind, ValueType

_PRIMITIVE = {TypeKind.BOOL: "boolean", TypeKind.INT: "int", TypeKind.FLOAT: "double", TypeKind.NONE: "void"}
_BOXED = {
    TypeKind.BOOL: "Boolean",
    TypeKind.INT: "Integer",
    TypeKind.FLOAT: "Double",
    TypeKind.STR: "String",
    TypeKind.INPUT: "Scanner",
}
_GENERIC = {TypeKind.LIST: "List", TypeKind.TUPLE: "List", TypeKind.SET: "Set", TypeKind.DICT: "Map"}


def _java_type(declared: ValueType, boxed: bool = False) -> str:
    """Return the Java type to suggest for a declared one. With `boxed`, it is `Integer` in place of `int`."""
    if declared.kind is TypeKind.OPTIONAL:
        return _java_type(declared.items[0], boxed=True)
    if declared.kind in _GENERIC:
        items = [_java_type(item, boxed=True) for item in declared.items]
        if declared.kind is TypeKind.TUPLE:
            items = items[:1] if len(set(items)) == 1 else ["Object"]
        return f"{_GENERIC[declared.kind]}<{', '.join(items)}>"
    if declared.kind in _PRIMITIVE and not boxed:
        return _PRIMITIVE[declared.kind]
    return _BOXED.get(declared.kind, declared.name or "Object")


def method_declaration(call: Call, is_static: bool) -> str:
    """Return the heading of a method that would take this call, like `public static int f(int n)`.

    It has only the parameters that are passed, as Java has overloads in place of default values.
    """
    signature = call.signature
    parameters = ", ".join(f"{_java_type(signature.types[name])} {name}" for name in call.args)
    heading = f"{bare_name(signature.name)}({parameters})"
    if signature.constructs:
        return f"public {heading}"
    return f"{_modifiers(is_static)} {_java_type(signature.returns)} {heading}"


def field_declaration(attribute: Attribute, is_static: bool) -> str:
    """Return the declaration of a field for an attribute, like `public int size`."""
    return f"{_modifiers(is_static)} {_java_type(attribute.type)} {bare_name(attribute.name)}"


def _modifiers(is_static: bool) -> str:
    return "public static" if is_static else "public"


def module_class(module: str) -> str:
    """Return the class that stands for a module: `shop.PriceList` for `shop.price_list`."""
    package, dot, name = module.rpartition(".")
    return package + dot + "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def with_tuples(value: Any, declared: ValueType) -> Any:
    """Return the value with a tuple for each list whose declared type is a tuple, as Java has none."""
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
