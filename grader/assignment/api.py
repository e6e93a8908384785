"""The `api` block → `Api`."""

import ast
import re
from typing import NamedTuple

from grader.model.api import Api, Attribute, Parameter, Signature, bare_name
from grader.model.errors import Location, suggest
from grader.model.text import compose_accents
from grader.model.values import ANY, NONE, TypeKind, ValueType
from grader.parsing.nodes import Node, Problems, YamlError
from grader.visibility.syntax import syntax_tree

_KINDS_BY_NAME = {kind.value: kind for kind in TypeKind if kind not in (TypeKind.OPTIONAL, TypeKind.OBJECT)}
_ITEM_COUNTS = {TypeKind.LIST: 1, TypeKind.SET: 1, TypeKind.DICT: 2, TypeKind.TUPLE: 1}
_CODE = re.compile(r"""^(?:"[^"]*"|'[^']*'|[^#])*""")  # a line up to its comment; a default may hold a `#`


class _Line(NamedTuple):
    """One declaration of the `api` block, without its comment."""

    where: Location
    code: str

    @property
    def name(self) -> str:
        """The declared name, like `area` or `Jar.size`."""
        return re.split(r"[(:]", self.code, maxsplit=1)[0].strip()

    @property
    def is_attribute(self) -> bool:
        """Whether it is like `Jar.size: int`, and not a function."""
        return self.code.removeprefix(self.name).lstrip().startswith(":")


def parse_api(node: Node, problems: Problems) -> tuple[Api, set[str]]:
    """Parse the `api` block. Return its declarations, and the names on the lines that have errors."""
    lines = _split_lines(node)
    classes = _find_classes(lines)
    functions: dict[str, Signature] = {}
    attributes: dict[str, Attribute] = {}
    unreadable = set()
    for line in lines:
        known = len(problems)
        with problems.collect():
            module, name = _split_name(line, classes)
            key = name if name.partition(".")[0] in classes or not module else f"{module}.{name}"
            if key in functions or key in attributes:
                raise YamlError(line.where, f"`{key}` is declared twice. Remove one of them.")
            if line.is_attribute:
                attributes[key] = Attribute(name, _parse_attribute_type(line, set(classes)), module)
            else:
                functions[key] = _parse_signature(name, line, set(classes))._replace(module=module)
        if len(problems) > known:
            unreadable.add(line.name)
    return Api(functions, attributes), unreadable - {*functions, *attributes}


def _split_lines(node: Node) -> list[_Line]:
    """Return the lines of the `api` block, which is a text or a list, without comments and blank lines."""
    if isinstance(node.value, list):
        rows = [(item.where, compose_accents(item.text())) for item in node.value]
    else:
        first = node.line + ("\n" in node.text())  # A block's text starts on the line after its `|`.
        texts = compose_accents(node.text()).split("\n")
        rows = [(Location(node.file, number), row) for number, row in enumerate(texts, first)]
    lines = [_Line(where, " ".join(_CODE.findall(row)[0].split())) for where, row in rows]
    return [line for line in lines if line.code]


def _find_classes(lines: list[_Line]) -> dict[str, str]:
    """Map each class that has a line for its constructor to its module, which is empty for the entry."""
    owners = {line.name.rpartition(".")[0] for line in lines}
    classes = {}
    for line in lines:
        module, _, name = line.name.rpartition(".")
        is_capitalised = name[:1].isupper() and "->" not in line.code and not module[:1].isupper()
        if not line.is_attribute and (is_capitalised or (not module and name in owners)):
            classes[name] = module
    return classes


def _split_name(line: _Line, classes: dict[str, str]) -> tuple[str, str]:
    """Split a line's dotted name into its module, which is empty for the entry, and the name within that."""
    if not all(part.isidentifier() for part in line.name.split(".")):
        raise _syntax_error(line)
    prefix, _, name = line.name.rpartition(".")
    owner = bare_name(prefix)
    if owner in classes:
        return classes[owner], f"{owner}.{name}"
    if owner[:1].isupper():
        advice = f"Add a line for its constructor, like `{owner}()`."
        raise YamlError(line.where, f"The class `{owner}` is not declared. {advice}")
    return prefix, name


def _syntax_error(line: _Line) -> YamlError:
    """Return the error that a line of `api` cannot be read, with an example of its kind."""
    example = "Jar.size: int" if line.is_attribute else "area(width: int, height: int) -> int"
    return YamlError(line.where, f"Cannot read `{line.code}`. Write it like `{example}`.")


def _parse_attribute_type(line: _Line, classes: set[str]) -> ValueType:
    """Parse the type in a declaration like `Jar.size: int`."""
    try:
        expression = syntax_tree(line.code.partition(":")[2].strip(), mode="eval").body
    except SyntaxError:
        raise _syntax_error(line) from None
    declared = _parse_type(expression, classes, line.where)
    if declared.kind is TypeKind.INPUT:
        raise YamlError(line.where, "`Input` is for a parameter. Use `str`.")
    return declared


def _parse_signature(name: str, line: _Line, classes: set[str]) -> Signature:
    """Parse a line like `area(width: int) -> int`, which declares the function or constructor `name`."""
    try:
        (function,) = syntax_tree(f"def f({line.code.partition('(')[2]}: ...").body
    except (SyntaxError, ValueError):
        raise _syntax_error(line) from None
    parameters = _parse_parameters(function.args, classes, line.where)
    if name in classes:
        return Signature(name, parameters, ValueType(TypeKind.OBJECT, name=name), constructs=True)
    if function.returns is None:
        raise YamlError(line.where, f"`{name}` has no result type. Add one, like `-> int` or `-> None`.")
    return Signature(name, parameters, _parse_type(function.returns, classes, line.where))


def _parse_parameters(given: ast.arguments, classes: set[str], where: Location) -> tuple[Parameter, ...]:
    """Convert a declaration's parameters. Each must have a type, and be neither `*args` nor keyword-only."""
    if given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs:
        raise YamlError(where, "Arguments are passed by position: leave out `*` and `/`.")
    defaults = [""] * (len(given.args) - len(given.defaults)) + [ast.unparse(each) for each in given.defaults]
    parameters = {}
    for argument, default in zip(given.args, defaults, strict=True):
        name = argument.arg
        if argument.annotation is None:
            advice = "Leave it out." if name == "self" else f"Write it like `{name}: int`."
            raise YamlError(where, f"`{name}` has no type. {advice}")
        if name in parameters:
            raise YamlError(where, f"Two parameters are called `{name}`. Rename one.")
        parameters[name] = Parameter(name, _parse_type(argument.annotation, classes, where), default)
    return tuple(parameters.values())


def _parse_type(node: ast.expr, classes: set[str], where: Location) -> ValueType:
    """Convert a type annotation to a `ValueType`. `classes` are the names of the declared classes."""
    match node:
        case ast.Constant(value=None):
            return NONE
        case ast.BinOp(inner, ast.BitOr(), ast.Constant(None)) | ast.BinOp(ast.Constant(None), ast.BitOr(), inner):
            return ValueType(TypeKind.OPTIONAL, (_parse_type(inner, classes, where),))
        case ast.Name(name) if name in classes:
            return ValueType(TypeKind.OBJECT, name=name)
        case ast.Name(name) if name in _KINDS_BY_NAME:
            kind = _KINDS_BY_NAME[name]
            return ValueType(kind, (ANY,) * _ITEM_COUNTS.get(kind, 0), open_ended=kind is TypeKind.TUPLE)
        case ast.Subscript(ast.Name(name), inner) if _KINDS_BY_NAME.get(name) in _ITEM_COUNTS:
            return _parse_container(
                _KINDS_BY_NAME[name], inner.elts if isinstance(inner, ast.Tuple) else [inner], classes, where
            )
        case ast.Name(name) | ast.Subscript(ast.Name(name)) if name not in _KINDS_BY_NAME:
            advice = "Write `X | None`." if name == "Optional" else suggest(name, [*_KINDS_BY_NAME, *sorted(classes)])
            raise YamlError(where, f"Unknown type `{name}`. {advice}")
    raise YamlError(
        where, f"`{ast.unparse(node)}` is not a type that cases can use. The only union is `X | None`; try `Any`."
    )


def _parse_container(kind: TypeKind, nodes: list[ast.expr], classes: set[str], where: Location) -> ValueType:
    """Convert a list, set, dict or tuple type. `nodes` are the types between its square brackets."""
    open_ended = kind is TypeKind.TUPLE and len(nodes) == 2 and ast.unparse(nodes[1]) == "..."
    items = tuple(_parse_type(item, classes, where) for item in nodes[: 1 if open_ended else None])
    if not items or (kind is not TypeKind.TUPLE and len(items) != _ITEM_COUNTS[kind]):
        example = "dict[str, int]" if kind is TypeKind.DICT else f"{kind}[int]"
        raise YamlError(where, f"Write this type like `{example}`.")
    if kind in (TypeKind.SET, TypeKind.DICT) and not _is_hashable(items[0]):
        raise YamlError(where, f"A {items[0]} cannot be a key, or a member of a set. Use a tuple.")
    if any(item.kind is TypeKind.INPUT for item in items):
        raise YamlError(where, "`Input` must be a whole parameter. Use `str` inside a collection.")
    return ValueType(kind, items, open_ended)


def _is_hashable(declared: ValueType) -> bool:
    """Return whether values of this type can be a dict's keys or a set's members."""
    return declared.kind not in (TypeKind.LIST, TypeKind.DICT) and all(map(_is_hashable, declared.items))
