"""The tables that the tests of a Python suite share, and the keys with which its code reads them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from grader.authoring.leaks.python_keys import KeyTracer, literal_key
from grader.authoring.leaks.rows import Keys, RowTree, sequence_table
from grader.visibility.syntax import Function, last_name, names_in

_LISTINGS = {"glob", "rglob", "iglob", "iterdir", "listdir", "scandir"}
_MAX_DEPTH = 4  # from a name to its value, through variables and helpers


class ExternalTable(Enum):
    """Where the rows of a table are, if they are not in the source."""

    DOCUMENT = auto()
    FOLDER = auto()


class TableName(NamedTuple):
    file: str
    owner: str  # the class, if any
    name: str


class PythonTables:
    """The tables in some Python files, which are given by path, and the keys with which those files read them."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._tracer = tracer = KeyTracer(texts)
        self._values: dict[TableName, ast.expr] = {}
        self._mentions: defaultdict[str, list[tuple[str, ast.expr]]] = defaultdict(list)
        for file, node in tracer.nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._mentions[last_name(node)].append((file, node))
            for name, value in self._shared_values(node):
                self._values[TableName(file, tracer.class_of(node), name)] = value
        self._names = {each.name for each in self._values}

    def tables(self) -> Iterator[tuple[TableName, RowTree | ExternalTable]]:
        """Yield the dicts and lists of test data in the suite, each with the variable or function that provides it.

        A table has the rows of its literal, and those that a later `TABLE[key] = ...` adds.
        """
        for name, value in self._values.items():
            table = self._resolve_table(name.file, value, _MAX_DEPTH)
            for file, node in self._mentions[name.name]:
                match self._tracer.parents[node], self._tracer.parents.get(self._tracer.parents[node]):
                    case ast.Subscript(slice=key, ctx=ast.Store()), ast.Assign(value=row) if isinstance(table, RowTree):
                        table.rows[literal_key(key)] = self._parse_row(file, row)
            yield name, table

    def uses(self, name: str) -> list[Keys]:
        """Return the keys of each read of anything with this name."""
        return [keys for _, node in self._mentions[name] for keys in self._tracer.keys(node)]

    def uses_of(self, table: TableName) -> list[Keys]:
        """Return the keys of each read of a table, but for reads in a scope where the name means something else."""
        found = []
        for file, node in self._mentions[table.name]:
            scopes = [TableName(file, self._tracer.class_of(node), table.name), TableName(file, "", table.name)]
            nearest = next((each for each in scopes if each in self._values), table)
            if nearest == table and not self._tracer.assigned_values(node):
                found += self._tracer.keys(node)
        return found

    def _shared_values(self, node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        """Yield the name and value of the global, attribute or function result that a node defines, if any."""
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                is_global = isinstance(target, ast.Name) and not self._tracer.function_of(node)
                if is_global or isinstance(target, ast.Attribute):
                    yield last_name(target), node.value
        elif isinstance(node, Function) and (value := _returned_value(node)):
            yield node.name, value

    def _resolve_table(self, file: str, value: ast.expr, depth: int) -> RowTree | ExternalTable:
        """Return the table that an expression stands for, following up to `depth` variables and helper calls."""
        match value:
            case ast.Call(ast.Attribute(ast.Name("json" | "yaml"), function)) if "load" in function:
                return ExternalTable.DOCUMENT
            case ast.DictComp() if _LISTINGS & names_in(ast.walk(value)):
                return ExternalTable.FOLDER
            case ast.Name() if depth and len(values := self._tracer.assigned_values(value)) == 1:
                return self._resolve_table(file, values[0], depth - 1)
            case ast.Call(ast.Name(helper)) if depth:
                for name, result in self._values.items():
                    if name.name == helper:
                        return self._resolve_table(name.file, result, depth - 1)
        return self._parse_row(file, value)

    def _parse_row(self, file: str, node: ast.expr) -> RowTree:
        """Convert an expression to a row. A dict, list or tuple display has rows inside it."""
        match node:
            case ast.Dict([_, *_] as keys, values):
                pairs = zip(keys, values, strict=True)
                return RowTree(
                    file, node.lineno, {literal_key(key): self._parse_row(file, value) for key, value in pairs}
                )
            case ast.Call(ast.Name("dict"), [], keywords):
                return RowTree(file, node.lineno, {each.arg: self._parse_row(file, each.value) for each in keywords})
            case ast.List(items) | ast.Tuple(items) if items and ast.Starred not in map(type, items):
                return sequence_table(file, node.lineno, (self._parse_row(file, item) for item in items))
        parts = list(ast.walk(node))
        has_data = any(isinstance(part, ast.Constant) or last_name(part) in self._names for part in parts)
        return RowTree(file, node.lineno, has_data=has_data)


def _returned_value(function: Function) -> ast.expr | None:
    """Return what a function returns or yields, if it does so in one place."""
    results = [node.value for node in ast.walk(function) if isinstance(node, ast.Return | ast.Yield)]
    return results[0] if len(results) == 1 else None
