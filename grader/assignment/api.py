"""The `api` block → signatures."""

import ast

from grader.assignment.nodes import Node, Problems, Slip
from grader.model.errors import Where, suggest
from grader.model.values import ANY, NONE, Kind, Signature, ValueType

_NAMED = {kind.value: kind for kind in Kind if kind not in (Kind.OPTIONAL, Kind.OBJECT)}
_ITEM_COUNTS = {Kind.LIST: 1, Kind.SET: 1, Kind.DICT: 2, Kind.TUPLE: 1}


def read_api(node: Node, problems: Problems) -> tuple[dict[str, Signature], set[str]]:
    """The signatures by name, and the names on lines that could not be read."""
    if isinstance(node.value, list):
        rows = [(item.where, item.text()) for item in node.value]
    else:
        first = node.line + ("\n" in node.text())  # A block's text starts on the line after its `|`.
        rows = [(Where(node.file, first + index), row) for index, row in enumerate(node.text().split("\n"))]
    rows = [(where, code) for where, row in rows if (code := " ".join(row.partition("#")[0].split()))]
    names = [code.partition("(")[0].strip() for _, code in rows]
    owners = {name.partition(".")[0] for name in names if "." in name}
    classes = {name for name, (_, code) in zip(names, rows, strict=True) if "->" not in code and name[:1].isupper()}
    classes |= owners & set(names)
    api: dict[str, Signature] = {}
    for name, (where, code) in zip(names, rows, strict=True):
        with problems.collect():
            if name in api:
                raise Slip(where, f"`{name}` is declared twice. Remove one of them.")
            api[name] = _signature(name, code, classes, where)
    return api, set(names) - set(api)


def _signature(name: str, code: str, classes: set[str], where: Where) -> Signature:
    unreadable = Slip(where, f"Cannot read `{code}`. Write it like `area(width: int, height: int) -> int`.")
    try:
        (function,) = ast.parse(f"def f({code.partition('(')[2]}: ...").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise unreadable from None
    owner, _, method = name.rpartition(".")
    if not isinstance(function, ast.FunctionDef) or not method.isidentifier():
        raise unreadable
    if owner and owner not in classes:
        raise Slip(where, f"The class `{owner}` is not declared. Add a line for its constructor, like `{owner}()`.")
    given = function.args
    if given.vararg or given.kwarg or given.kwonlyargs or given.defaults or given.posonlyargs:
        raise Slip(where, "Arguments are passed by position: leave out defaults, `*` and `/`.")
    parameters = {}
    for parameter in given.args:
        if parameter.annotation is None:
            advice = "Leave it out." if parameter.arg == "self" else f"Write it like `{parameter.arg}: int`."
            raise Slip(where, f"`{parameter.arg}` has no type. {advice}")
        if parameter.arg in parameters:
            raise Slip(where, f"Two parameters are called `{parameter.arg}`. Rename one.")
        parameters[parameter.arg] = _type(parameter.annotation, classes, where)
    if name in classes:
        return Signature(name, tuple(parameters.items()), ValueType(Kind.OBJECT, name=name), constructs=True)
    if function.returns is None:
        raise Slip(where, f"`{name}` has no result type. Add one, like `-> int` or `-> None`.")
    return Signature(name, tuple(parameters.items()), _type(function.returns, classes, where))


def _type(node: ast.expr, classes: set[str], where: Where) -> ValueType:
    match node:
        case ast.Constant(value=None):
            return NONE
        case ast.BinOp(inner, ast.BitOr(), ast.Constant(value=None)) | ast.BinOp(
            ast.Constant(value=None), ast.BitOr(), inner
        ):
            return ValueType(Kind.OPTIONAL, (_type(inner, classes, where),))
        case ast.Name(name) if name in classes:
            return ValueType(Kind.OBJECT, name=name)
        case ast.Name(name) if name in _NAMED:
            kind = _NAMED[name]
            return ValueType(kind, (ANY,) * _ITEM_COUNTS.get(kind, 0), open_ended=kind is Kind.TUPLE)
        case ast.Subscript(ast.Name(name), inner) if _NAMED.get(name) in _ITEM_COUNTS:
            return _container(_NAMED[name], inner.elts if isinstance(inner, ast.Tuple) else [inner], classes, where)
        case ast.Name(name) | ast.Subscript(ast.Name(name)) if name not in _NAMED:
            advice = "Write `X | None`." if name == "Optional" else suggest(name, [*_NAMED, *sorted(classes)])
            raise Slip(where, f"Unknown type `{name}`. {advice}")
    raise Slip(
        where, f"`{ast.unparse(node)}` is not a type that cases can use. The only union is `X | None`; try `Any`."
    )


def _container(kind: Kind, nodes: list[ast.expr], classes: set[str], where: Where) -> ValueType:
    open_ended = kind is Kind.TUPLE and len(nodes) == 2 and ast.unparse(nodes[1]) == "..."
    items = tuple(_type(item, classes, where) for item in nodes[: 1 if open_ended else None])
    if not items or (kind is not Kind.TUPLE and len(items) != _ITEM_COUNTS[kind]):
        raise Slip(where, f"Write this type like `{'dict[str, int]' if kind is Kind.DICT else f'{kind}[int]'}`.")
    if kind in (Kind.SET, Kind.DICT) and not _hashable(items[0]):
        raise Slip(where, f"A {items[0]} cannot be a key, or a member of a set. Use a tuple.")
    if any(item.kind is Kind.INPUT for item in items):
        raise Slip(where, "`Input` must be a whole parameter. Use `str` inside a collection.")
    return ValueType(kind, items, open_ended)


def _hashable(declared: ValueType) -> bool:
    return declared.kind not in (Kind.LIST, Kind.DICT) and all(map(_hashable, declared.items))
