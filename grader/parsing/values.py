"""Parsing nodes into values: by a type that `api` declares, as numbers with units, or as paths."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.model.text import pluralize
from grader.model.values import ANY, TypeKind, ValueType
from grader.parsing.nodes import Node

_BOOLS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INT = re.compile(r"[-+]?[0-9]{1,4000}|0o[0-7]+|0x[0-9a-fA-F]+")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_QUANTITY = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,15})?|\.[0-9]{1,15})\s*([a-z%]*)")
SECONDS = {"ms": Fraction(1, 1000), "s": 1, "": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_BYTES = {"b": 1} | {p + unit: 1024**n for n, p in enumerate("kmg", 1) for unit in ("", "b", "ib")}


class ValueParser:
    """Parses plain data. Subclasses give `!ref` and objects a meaning where those are allowed."""

    def parse(self, node: Node, declared: ValueType, hashable: bool = False) -> Any:
        """Parse a node as a value of the `declared` type. With `hashable`, it will be a key or a member of a set."""
        if node.tag == "!ref":
            return self.parse_ref(node, declared)
        if node.tag and not node.tag.startswith("!!"):
            raise node.error(f"Unknown tag `{node.tag}`. Did you mean `!ref`? Text that starts with `!` needs quotes.")
        match declared.kind:
            case TypeKind.OPTIONAL:
                return None if node.is_null else self.parse(node, declared.items[0], hashable)
            case TypeKind.LIST:
                return [self.parse(item, declared.items[0]) for item in node.items()]
            case TypeKind.TUPLE:
                items = node.items()
                if not declared.open_ended and len(items) != len(declared.items):
                    raise node.error(
                        f"A {declared} has {pluralize(len(declared.items), 'item')}, but this has {len(items)}."
                    )
                return tuple(self.parse(item, declared.item(index), hashable) for index, item in enumerate(items))
            case TypeKind.SET:
                members = self._parse_unique(_set_members(node), declared.items[0])
                return frozenset(members) if hashable else set(members)
            case TypeKind.DICT:
                return self._parse_dict(node, *declared.items)
            case TypeKind.OBJECT:
                return self.parse_object(node, declared)
            case TypeKind.ANY:
                return self._parse_untyped(node, hashable)
        return _parse_scalar(node, declared.kind)

    def parse_ref(self, node: Node, declared: ValueType) -> Any:
        """Parse `!ref NAME`, which stands for a value of the `declared` type. Here it is an error."""
        raise node.error("`!ref` can only be used in an argument.")

    def parse_object(self, node: Node, declared: ValueType) -> Any:
        """Parse an object of a declared class that is written out. Here it is an error."""
        raise node.mismatch(f"`!ref NAME`, for a {declared} that an earlier step made")

    def _parse_unique(self, nodes: list[Node], declared: ValueType) -> list[Any]:
        """Parse the members of a set, or the keys of a dict. A duplicate is an error."""
        values: dict[Any, None] = {}
        for node in nodes:
            value = self.parse(node, declared, hashable=True)
            if value in values:
                raise node.error(f"{value!r} is here twice. Remove one of them.")
            values[value] = None
        return list(values)

    def _parse_dict(self, node: Node, key_type: ValueType, item_type: ValueType) -> dict[Any, Any]:
        """Parse a mapping into a dict whose keys and values have these types."""
        keys = self._parse_unique([key for key, _ in node.pairs()], key_type)
        return {key: self.parse(item, item_type) for key, (_, item) in zip(keys, node.pairs(), strict=True)}

    def _parse_untyped(self, node: Node, hashable: bool) -> Any:
        """Parse a node whose declared type is `Any`, by its shape."""
        if isinstance(node.value, list):
            items = [self.parse(item, ANY, hashable) for item in node.value]
            return tuple(items) if hashable else items
        if node.is_mapping:
            if hashable:
                raise node.error("A mapping cannot be a key, or a member of a set.")
            return self._parse_dict(node, ANY, ANY)
        return _infer_scalar(node)


parse_value = ValueParser().parse


def _parse_scalar(node: Node, kind: TypeKind) -> Any:
    """Parse a scalar as an int, a bool, a float, None or text, as `kind` says."""
    match kind:
        case TypeKind.INT:
            return parse_int(node)
        case TypeKind.BOOL:
            return parse_bool(node)
        case TypeKind.FLOAT:
            if (number := _try_float(node)) is None:
                raise node.mismatch("a number")
            return number
        case TypeKind.NONE:
            if not node.is_null:
                raise node.mismatch("null, as `api` declares None here")
            return None
    if node.plain and not node.value:
        raise node.mismatch('text (empty text is "")')
    return node.text()


def _set_members(node: Node) -> list[Node]:
    """Return the members of a set that is written as a list, or as `{a, b}`, which YAML reads as keys only."""
    if isinstance(node.value, tuple) and all(value.plain and not value.value for _, value in node.value):
        return [key for key, _ in node.value]
    return node.items()


def _infer_scalar(node: Node) -> Any:
    """Parse a scalar of no declared type by YAML 1.2's core rules: null, a bool, a number, or else text."""
    assert isinstance(node.value, str)
    if not node.plain or node.value == "None":
        return node.value
    if node.is_null:
        return None
    if node.value in _BOOLS:
        return _BOOLS[node.value]
    if _INT.fullmatch(node.value):
        return parse_int(node)
    number = _try_float(node)
    return node.value if number is None else number


def _unquoted_text(node: Node) -> str:
    """Return the stripped text of an unquoted scalar; empty for any other node."""
    return node.value.strip() if node.plain and isinstance(node.value, str) else ""


def _try_float(node: Node) -> float | None:
    """Parse an unquoted scalar as a float; None if it is not one."""
    text = _unquoted_text(node)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return float(text) if _FLOAT.fullmatch(text) else None


def parse_bool(node: Node) -> bool:
    if _unquoted_text(node) not in _BOOLS:
        raise node.mismatch("true or false")
    return _BOOLS[_unquoted_text(node)]


def parse_int(node: Node, minimum: int | None = None, maximum: int | None = None) -> int:
    """Parse an unquoted whole number, which must lie within the bounds that are given."""
    if not _INT.fullmatch(text := _unquoted_text(node)):
        raise node.mismatch("a whole number")
    number = int(text, 0 if text[:2] in ("0o", "0x") else 10)
    if minimum is not None and number < minimum:
        raise node.mismatch(f"a whole number from {minimum} up")
    if maximum is not None and number > maximum:
        raise node.mismatch(f"a whole number up to {maximum:,}")
    return number


def parse_bound(node: Node) -> float:
    """Parse one bound of a tolerance: a float from 0 up."""
    number: float = parse_value(node, ValueType(TypeKind.FLOAT))
    if not number >= 0:  # Also for NaN.
        raise node.mismatch("a number from 0 up, like 1e-6")
    return number


def parse_quantity(node: Node, units: dict[str, Any], wanted: str) -> Fraction:
    """Parse a number with a unit, like `2s`, and multiply it by `units[unit]`. `wanted` describes it in an error."""
    found = _QUANTITY.fullmatch(node.value.strip().lower()) if isinstance(node.value, str) else None
    if not found or found[2] not in units:
        raise node.mismatch(wanted)
    return Fraction(Fraction(found[1]) * units[found[2]])


def parse_points(node: Node) -> Fraction:
    return parse_quantity(node, {"": 1}, "a number of points from 0 up, like 5 or 2.5")


def parse_signed_points(node: Node) -> Fraction:
    """Parse a number of points that may have a sign, like -5 or +2.5."""
    text = node.value.strip().replace("−", "-") if isinstance(node.value, str) else ""
    found = _QUANTITY.fullmatch(text[1:] if text.startswith(("-", "+")) else text)
    if not found or found[2]:
        raise node.mismatch("a number of points, like -5 or 2.5")
    return -Fraction(found[1]) if text.startswith("-") else Fraction(found[1])


def parse_seconds(node: Node) -> float:
    """Parse a time above 0, like `2s` or `500ms`, into seconds."""
    wanted = "a time above 0, like 2s or 500ms"
    if not (value := parse_quantity(node, SECONDS, wanted)):
        raise node.mismatch(wanted)
    return float(value)


def parse_size(node: Node) -> int:
    """Parse a size with its unit, like `512MB`, into bytes."""
    wanted = "a size above 0 with its unit, like 512MB or 64KB"
    if not 0 < (value := int(parse_quantity(node, _BYTES, wanted))) < 2**50:
        raise node.mismatch(wanted)
    return value


def parse_file_name(node: Node) -> str:
    """Parse the name of a file in a case's working folder. It must have no folder in it."""
    name = node.word()
    if name in (".", "..") or any(character in name for character in "/\\:\0"):
        raise node.mismatch("a file's name, without a folder")
    return name


def parse_inner_path(node: Node) -> str:
    """Parse a relative path that stays inside the assignment's folder, and return it with forward slashes."""
    name = node.word().replace("\\", "/")
    path = Path(name)
    if path.is_absolute() or path.anchor or ".." in path.parts:
        raise node.error(f"`{name}` is outside the assignment's folder. Move it to data/.")
    return name
