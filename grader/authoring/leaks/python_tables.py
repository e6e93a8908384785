"""The tables that the tests of a Python suite share, and the keys with which its code reads them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from grader.authoring.leaks.python_keys import Code, literal
from grader.authoring.leaks.rows import Keys, Row, sequence
from grader.visibility.syntax import Function, last_name, names_in

_LISTINGS = {"glob", "rglob", "iglob", "iterdir", "listdir", "scandir"}
_MAX_STEPS = 4  # from a name to its value, through variables and helpers


class Loaded(Enum):
    """Where the rows of a table are, if they are not in the source."""

    DOCUMENT = auto()
    FOLDER = auto()


class Name(NamedTuple):
    file: str
    owner: str  # the class, if any
    name: str


class PythonSuite:
    """Some Python files, by their paths."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._code = code = Code(texts)
        self._values: dict[Name, ast.expr] = {}
        self._mentions: defaultdict[str, list[tuple[str, ast.expr]]] = defaultdict(list)
        for file, node in code.nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._mentions[last_name(node)].append((file, node))
            for name, value in self._definitions(node):
                self._values[Name(file, code.class_of(node), name)] = value
        self._names = {each.name for each in self._values}

    def tables(self) -> Iterator[tuple[Name, Row | Loaded]]:
        """Yield each global, attribute, fixture and helper with its rows, also those that `TABLE[key] = ...` adds."""
        for name, value in self._values.items():
            table = self._table(name.file, value, _MAX_STEPS)
            for file, node in self._mentions[name.name]:
                match self._code.parents[node], self._code.parents.get(self._code.parents[node]):
                    case ast.Subscript(slice=key, ctx=ast.Store()), ast.Assign(value=row) if isinstance(table, Row):
                        table.rows[literal(key)] = self._row(file, row)
            yield name, table

    def uses(self, name: str) -> list[Keys]:
        """Return the keys of each read of anything with this name."""
        return [keys for _, node in self._mentions[name] for keys in self._code.keys(node)]

    def uses_of(self, table: Name) -> list[Keys]:
        """Return the keys of each read of a table, but for reads in a scope where the name means something else."""
        found = []
        for file, node in self._mentions[table.name]:
            scopes = [Name(file, self._code.class_of(node), table.name), Name(file, "", table.name)]
            nearest = next((each for each in scopes if each in self._values), table)
            if nearest == table and not self._code.assigned_values(node):
                found += self._code.keys(node)
        return found

    def _definitions(self, node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                is_global = isinstance(target, ast.Name) and not self._code.function_of(node)
                if is_global or isinstance(target, ast.Attribute):
                    yield last_name(target), node.value
        elif isinstance(node, Function) and (value := _result(node)):
            yield node.name, value

    def _table(self, file: str, value: ast.expr, steps: int) -> Row | Loaded:
        match value:
            case ast.Call(ast.Attribute(ast.Name("json" | "yaml"), function)) if "load" in function:
                return Loaded.DOCUMENT
            case ast.DictComp() if _LISTINGS & names_in(ast.walk(value)):
                return Loaded.FOLDER
            case ast.Name() if steps and len(values := self._code.assigned_values(value)) == 1:
                return self._table(file, values[0], steps - 1)
            case ast.Call(ast.Name(helper)) if steps:
                for name, result in self._values.items():
                    if name.name == helper:
                        return self._table(name.file, result, steps - 1)
        return self._row(file, value)

    def _row(self, file: str, node: ast.expr) -> Row:
        match node:
            case ast.Dict([_, *_] as keys, values):
                pairs = zip(keys, values, strict=True)
                return Row(file, node.lineno, {literal(key): self._row(file, value) for key, value in pairs})
            case ast.Call(ast.Name("dict"), [], keywords):
                return Row(file, node.lineno, {each.arg: self._row(file, each.value) for each in keywords})
            case ast.List(items) | ast.Tuple(items) if items and ast.Starred not in map(type, items):
                return sequence(file, node.lineno, (self._row(file, item) for item in items))
        parts = list(ast.walk(node))
        has_data = any(isinstance(part, ast.Constant) or last_name(part) in self._names for part in parts)
        return Row(file, node.lineno, has_data=has_data)


def _result(function: Function) -> ast.expr | None:
    """Return what a function returns or yields, if it does so in one place."""
    results = [node.value for node in ast.walk(function) if isinstance(node, ast.Return | ast.Yield)]
    return results[0] if len(results) == 1 else None
